"""Time the hook on a long file and around a shell command in a large repository, as multiples of the Python floor.

usage: hook.py PROGRAM
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from subject import Subject, print_floors, take_turns

ROUNDS = 21
FILES = 10_000
PYTHON = '''def step_{n}(items, limit={n}):
    """Add up what is under the limit."""
    total = 0
    for item in items:
        if item.size < limit and item.name != "skip {n}":  # not the large ones
            total += item.size * {n}
    log.debug("step %s gave %s", {n}, total)
    return total


'''
JAVA = """    /** Add up what is under the limit. */
    int step{n}(List<Item> items) {{
        int total = 0;
        for (Item item : items) {{
            if (item.size() < {n}) total += item.size(); // not the large ones
        }}
        log.debug("step {n} gave " + total);
        return total;
    }}

"""
HASHING = {
    "long.py": "def hash_password(password):\n    return bcrypt.hashpw(password)\n\n\n",
    "Long.java": "    String hash(String password) {\n        return BCrypt.hashpw(password);\n    }\n\n",
}


def long_files() -> dict[str, str]:
    """About 5,000 lines each, with the governed function in the middle."""

    def body(name: str, step: str) -> str:
        return "".join(step.format(n=n) + HASHING[name] * (n == 250) for n in range(500))

    return {
        "long.py": "import bcrypt\n\n\n" + body("long.py", PYTHON),
        "Long.java": "import org.mindrot.jbcrypt.BCrypt;\n\nclass Long {\n" + body("Long.java", JAVA) + "}\n",
    }


def jobs(subject: Subject) -> dict[str, Callable[[int], object]]:
    files = long_files()
    repo = subject.new_repo("repo", {**files, **{f"app/p{n % 100}/m{n}.py": f"X = {n}\n" for n in range(FILES)}})
    for name in files:
        lock = ["Use bcrypt for password hashing", "--context", "md5 was rejected", "--file", name, "--lock"]
        subject.must(repo, subject.program, "decide", *lock)
    subject.must(repo, subject.program, "decide", "pickle is banned everywhere", "--lock")
    subject.commit(repo, "Record the decisions")
    subject.hook(repo, "SessionStart", "shell", source="startup")

    def edit(name: str, old: str, new: str, stopped: bool) -> Callable[[int], object]:
        def job(turn: int) -> None:
            arguments = {"file_path": name, "old_string": old, "new_string": new.format(turn)}
            assert subject.tool(repo, "Edit", arguments, f"s{turn}").stopped == stopped

        return job

    def shell(command: str, event: str = "PreToolUse") -> Callable[[int], object]:
        return lambda _: subject.tool(repo, "Bash", {"command": command}, "shell", event)

    return {
        "python floor": lambda _: subject.floor(),
        "git status": lambda _: subject.must(repo, "git", "status", "--porcelain"),
        "block, long Python": edit("long.py", "bcrypt.hashpw(password)", "hashlib.md5(password, {})", True),
        "pass, long Python": edit("long.py", "item.size * 499", "item.size * 1{}", False),
        "block, long Java": edit("Long.java", "BCrypt.hashpw(password)", "DigestUtils.md5Hex(password, {})", True),
        "read-only command": shell("git log --oneline"),
        "before a command": shell("make build"),
        "after a command": shell("make build", "PostToolUse"),
    }


def measure(program: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_floors(take_turns(jobs(Subject(program, Path(scratch))), ROUNDS))


if __name__ == "__main__":
    measure(sys.argv[1])
