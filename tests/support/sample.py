"""The frozen samples in tests/release: each is a folder kept as one text file, with the facts that it held.

One file, so that this repository's own tools never take a sample for a project, an ADR or source code.
"""

import base64
import contextlib
import json
import re
import subprocess
import zlib
from pathlib import Path

from click.testing import CliRunner

from decisis.headless.commands.group import root as program
from support.repo import PROGRAM, Repo, denied

FOLDER = Path(__file__).parent.parent / "release"
TOP = "/tmp/sample"  # where the samples were made
_HEADING = re.compile(r"^#### FILE (.+) \((text|script|unended|zlib)\)\n", re.MULTILINE)
# These name folders of the machine. Everything else comes back byte for byte.
_MOVED = ("home/", "shop/.claude/", "shop/.git/decisis/setup.json", "shop/.git/decisis/hooks/")
EDITS = {
    "forbid": ("auth.py", "bcrypt.hashpw(password, bcrypt.gensalt())", "hashlib.md5(password).hexdigest()"),
    "harmless": ("auth.py", "MAX_NAME = 64", "MAX_NAME = 80"),
    "value": ("pay.py", "MAX_ATTEMPTS = 3", "MAX_ATTEMPTS = 9"),
    "superseded value": ("pay.py", "MAX_ATTEMPTS = 3", "MAX_ATTEMPTS = 2"),
    "keep": ("pay.py", ".select_for_update()", ""),
    "order": (
        "pay.py",
        "    session.commit()\n    send_receipt(order)",
        "    send_receipt(order)\n    session.commit()",
    ),
    "no-import": ("pay.py", "import time", "import time\nimport web"),
    "dependency": ("requirements.txt", "bcrypt==4.1.2", "bcrypt==5.0.0"),
    "fence": ("pay.py", "    time.sleep(0.25)", "    pass"),
    "adr": ("web.py", "import json", "import json\nimport pickle"),
    "retired": ("web.py", "import json", "import json\nimport yaml"),
    "false alarm": ("legacy.py", "LIMIT = 1", "LIMIT = sha1(1)"),
    "waived": ("web.py", "PORT = 80", "PORT = sha1(80)"),
}


def packed(top, paths):
    parts = []
    for path in paths:
        data = path.read_bytes()
        if re.search("[\0-\x08\x0b-\x1f\ufffd]", data.decode("utf-8", "replace")):
            kind, text = "zlib", base64.encodebytes(zlib.compress(data, 9)).decode()
        elif data.endswith(b"\n"):
            kind, text = "script" if path.stat().st_mode & 0o100 else "text", data.decode()
        else:
            kind, text = "unended", data.decode() + "\n"
        parts.append(f"#### FILE {path.relative_to(top).as_posix()} ({kind})\n{text}")
    return "".join(parts)


def unpack(number, top):
    """Return the project. Beside it are `remote.git`, `memory.zip` and `home`."""
    parts = _HEADING.split((FOLDER / f"sample-{number}.txt").read_text("utf-8"))[1:]
    subprocess.run(["git", "init", "-qb", "main", top / "shop"], check=True)
    subprocess.run(["git", "init", "-qb", "main", "--bare", top / "remote.git"], check=True)
    for name, kind, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        text = text.replace(TOP, str(top)) if name.startswith(_MOVED) and kind != "zlib" else text
        data = zlib.decompress(base64.b64decode(text)) if kind == "zlib" else text.encode()
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_bytes(data[:-1] if kind == "unended" else data)
        (top / name).chmod(0o755 if kind == "script" else 0o644)
    for pack in top.glob("**/objects/pack/*.pack"):
        subprocess.run(["git", "index-pack", pack], check=True, capture_output=True)
    (top / "bin").mkdir()
    (top / "bin/decisis").symlink_to(PROGRAM)  # where its hooks look for the program
    shop = existing(top / "shop")
    shop.git("reset", "-q")
    shop.git("remote", "add", "origin", str(top / "remote.git"))
    return shop


def existing(folder):
    repo = Repo.__new__(Repo)
    repo.root = folder
    return repo


def ask(repo, *words):
    """A command's JSON, in process."""
    with contextlib.chdir(repo.root):
        done = CliRunner().invoke(program, [*words, "--json"], catch_exceptions=False)
    return json.loads(done.stdout)


def verdicts(repo):
    return {name: denied(repo.edit(*edit, session="later")) for name, edit in EDITS.items()}
