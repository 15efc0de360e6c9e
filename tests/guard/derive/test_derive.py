import pytest

from decisis.guard.derive.derive import derive_from
from decisis.store.decision import Decision
from support.repo import AUTH

SERVICE = """import httpx

RETRIES = 4
CACHE_SECONDS = 600


def sync(db, account, queue):
    if not account.consented:
        raise Refused(account)
    for _ in range(RETRIES):
        rows = httpx.get(account.url, timeout=10).json()
    db.commit()
    queue.publish(rows)
"""


def derive(text, files=None, context=None, wide=False, **fields):
    files = files or {"sync.py": SERVICE}
    path = None if wide else next(iter(files))
    return derive_from(Decision({"id": "D1", "decision": text, "context": context, "file_path": path, **fields}), files)


def test_what_is_named_is_kept_and_what_is_rejected_is_forbidden():
    assert derive("Use bcrypt for password hashing", {"auth.py": AUTH}, "md5 was rejected") == [
        "forbid md5",
        "keep bcrypt",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Never use requests.",
        "requests is banned.",
        "Don't use requests here",
        "httpx over requests",
        "Use httpx instead of requests.",
        "Prefer httpx, not requests",
        "We replaced requests with httpx.",
        "Switched from requests to httpx",
        "Do not replace httpx with requests.",
        "`requests` must not be used.",
        "Removed requests and it is not coming back.",
        "We decided against requests; httpx does it all.",
    ],
)
def test_ways_to_turn_something_down(text):
    rules = derive(text)
    assert "forbid requests" in rules
    assert not any("httpx" in rule for rule in rules if rule.startswith("forbid"))


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Never remove the db.commit() call.", "keep db.commit"),
        ("RETRIES stays at 4", "value RETRIES == 4"),
        ("We try at most four times.", "value RETRIES <= 4"),
        ("Retry at most 2 times", "value RETRIES <= 2"),
        ("The timeout must never exceed 30 seconds.", "value timeout <= 30"),
        ("Cache entries live at least ten minutes.", "value CACHE_SECONDS >= 600"),
        ("db.commit() comes before queue.publish()", "order db.commit before queue.publish"),
        ("Events are published only after the commit.", "order commit before publish"),
        ("This module must not import app.web.", "no-import sync.py -> app.web"),
        ("Nobody is synced without having agreed to it.", "pin `if not account.consented`"),
        ("Queries are always parameterised.", "forbid <built SQL>"),
        ("Never log tokens or card numbers.", "forbid token | card_number in logs"),
    ],
)
def test_each_kind(text, rule):
    assert rule in derive(text)


def test_the_last_word_of_a_file_without_a_final_newline_counts():
    code = '"""Signing in."""\nfrom vault import load_pepper'
    assert derive("Always use `load_pepper`.", {"a.py": code}) == ["keep load_pepper"]


def test_a_choice_turns_its_rivals_down():
    assert any("aiohttp" in rule for rule in derive("All HTTP goes through httpx.", wide=True))


def test_alternatives_are_forbidden():
    assert "forbid sha1" in derive("Use bcrypt", {"auth.py": AUTH}, alternatives_considered=["sha1 (too fast)"])


def test_versions():
    files = {"requirements.txt": "numpy>=1.24,<2\nclick==8.1\n"}
    assert derive("Hold numpy below 2.", files) == ["dependency numpy < 2"]
    assert derive("click is pinned.", files) == ["dependency click == 8.1"]


def test_a_ban_leaves_the_named_home_open():
    files = {"src/config.ts": "const a = process.env.A;", "src/b.ts": "go();"}
    assert derive("process.env is read only in src/config.ts.", files, wide=True) == [
        "forbid process.env except **/src/config.ts"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Promoted the connector to tier 1 after an audit, fixed pagination and timeouts, 22 tests added",
        "Sprint 4: reworked sync(), raised RETRIES to 4, moved httpx.get into the loop and added 9 tests.",
        "Fixed the timeout bug in sync",
        "注文番号は再利用しない",
    ],
)
def test_a_report_of_work_is_guidance_only(text):
    assert derive(text, context="Follow-ups are on the board.") == []


def test_an_order_inside_a_report_still_binds():
    assert derive("Audited the connector, fixed paging, added 3 tests. Never use pickle here.")[0] == "forbid pickle"
