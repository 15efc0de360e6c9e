import json

import pytest

from decisis.store.deadline import within
from decisis.store.redact import cut, redact, redact_all
from decisis.store.words import shorten
from support.secrets import SHAPES, noise

# Built from parts, so that no scanner takes this file for a leak.
NOISE = "a1B2c3D4e5F6g7H8i9J0k1L2"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("key AKIA" + "X" * 16, "X" * 16),
        (f"use ghp_{NOISE} for CI", NOISE),
        (f"sk-ant-{NOISE}", NOISE),
        (f"Authorization: Bearer {NOISE}", NOISE),
        ("postgres://app:hunter2@db/x", "hunter2"),
        ("DB_PASSWORD=swordfish", "swordfish"),
        ('api_key = "correct-horse"', "correct-horse"),
        ("DB_PASS=s3cr3tPa55w0rd", "s3cr3t"),
        ("DB_PASSWORD=12345678", "12345678"),
        ("connect with password=supersecretvalue", "supersecretvalue"),
        ('password = "correct horse battery"', "horse"),
        ("mysql --password hunter2hunter2", "hunter2"),
        ("AccountName=shop;AccountKey=Zm9vYmFyYmF6==;Suffix=x", "Zm9v"),
        ("postgres://u:p@ss1word@host", "ss1word"),
        ("my api key is EUnys9MaZmoSmadroIavrC, use it", "EUnys9"),
        ("the password is hunter22", "hunter22"),
        (f'{{"client_secret": "{NOISE}"}}', NOISE),
        (f"-----BEGIN RSA PRIVATE KEY-----\n{NOISE}\n-----END RSA PRIVATE KEY-----", NOISE),
    ],
)
def test_secrets_go(text, secret):
    assert secret not in redact(text)
    assert "<redacted:" in redact(text)
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "Reverted in 3f786850e387550fdab836ed7e6dc881de23001b",
        "Use Bearer authentication, not Basic authentication",
        "The password is hashed; the token is short-lived",
        "password: argon2id",
        "The token is 256-bit random",
        "CSRF token is SHA-256 hashed",
        "The token is HMAC-SHA256 signed",
        "The password is 12-character minimum",
        "The secret is AES256-encrypted",
        "MAX_TOKEN=100000",
        "f(password=password)",
        "connect(user=name, password=hashed)",
        "token=access_token",
        "password=password",
        "first_pass=enabled",
        "Never use the --password option",
        '{"password": "Password is required"}',
        'ask("password: ") + ask("again")',
        "token = request.headers2.get(name)",
        'secret = "${APP_SECRET}"',
        'START = b"-----BEGIN OPENSSH ' + 'PRIVATE KEY-----"',
        "def sign(self, private_key: MLDSA44Ed25519PrivateKey): ...",
        'Token: "#d8dee9", NAME_TOKEN = "[a-zA-Z_][a-z0-9]*"',
        "Culture=neutral, PublicKeyToken=96d09a1eb7f44a77",
        "The token broke in 3f786850e387550fdab836ed7e6dc881de23001b; see auth 3f78a85",
        'cache_key = "a1B2c3D4e5F6g7H8i9"',
        "hf_hub_download_with_many_retries(npm_package_dependencies_of_the_app)",
        "mkdir -p build && mysql -u root -p shop && curl -u $USER:$PASS host",
        "docker run -u 1000 -p 8080:80 app && psql -U app -p 5432",
        "The token for the session is in OAuth2AccessTokenResponse",
        "12 passed in 3f786850e387",
        "task-scheduler-and-its-many-long-words",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_a_secret_that_is_a_key_goes():
    token = "ghp_" + "aB3d" * 9
    assert redact_all({"by token": {token: 1, "path": 2}}) == {"by token": {"<redacted:github-token>": 1, "path": 2}}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_goes_also_when_escaped(shape):
    for secret in map(noise, range(20)):
        text = f"before\n{shape.replace('@@', secret)}\nafter"
        for written in (text, json.dumps(text), json.dumps(json.dumps(text))):
            safe = redact(written)
            assert secret[:10] not in safe and secret[-10:] not in safe
            assert redact(safe) == safe


@pytest.mark.parametrize("before", ["\x1b[32m", "%20", "token_", "\\t"])
def test_a_token_goes_whatever_it_is_glued_to(before):
    assert NOISE not in redact(f"{before}ghp_{NOISE}")


def test_no_cut_leaves_half_a_secret():
    text = f"{'word ' * 20}ghp_{NOISE} {'word ' * 20}"
    for width in range(95, 260):
        assert NOISE[:6] not in redact(shorten(text, width) + cut(text, width))


@pytest.mark.parametrize(
    "piece",
    ["eyJ-", "token=", 'token="', "PRIVATE KEY ", "sk-", "SG.", "://a:", "curl ", "mysql ", "key a1", "AAAA\n", "a@"]
    + ["-u a -p ", "htpasswd -b ", "echo --password-stdin", "login(", "abcdefg1 as the ", "token abcdefg1 "],
)
def test_repeated_beginnings_do_not_hang(piece):
    text = "-----BEGIN " + piece * (300_000 // len(piece)) + "( PRIVATE KEY @"
    assert within(30, lambda: redact(text)).startswith("-----BEGIN ")
