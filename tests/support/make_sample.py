"""Freezes a sample of today's formats: `PYTHONPATH=tests python -m support.make_sample NUMBER`.

Run it once for each new format, with no agent's variables set. A sample that exists is never made again.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from decisis.store.files import Appender
from support import repo as driver
from support.agents import Client
from support.repo import AUTH, Repo
from support.sample import EDITS, FOLDER, TOP, existing, packed, unpack, verdicts
from support.sample_facts import facts
from support.stdio import Server

PAY = """import time

MAX_ATTEMPTS = 3


def charge(session, orders):
    order = orders.select_for_update()
    session.commit()
    send_receipt(order)


def settle(batch):
    batch.close()
    time.sleep(0.25)
"""
FILES = {
    "auth.py": AUTH,
    "pay.py": PAY,
    "web.py": "import json\n\nPORT = 80\n",
    "legacy.py": "# Do not remove: the old tills need this limit, or they drop orders.\nLIMIT = 1\n",
    "requirements.txt": "bcrypt==4.1.2\nrequests<3  # 3 drops the proxy support that we need\nflask==3.0.0\n",
}
_LEFT_OUT = (".codevira-cache", "__pycache__", "bin", "site", "till")
_OF_GIT = ("decisis", "packed-refs", "objects/pack", "hooks", "info/exclude")


def do(repo, *words, stdin=""):
    done = repo.run(*words, "--json", stdin=stdin)
    assert done.returncode == 0, (words, done.stdout, done.stderr)
    return json.loads(done.stdout)


def decisions(shop):
    def lock(text, file, rule):
        return do(shop, "decide", text, "--file", file, "--rule", rule, "--lock")["id"]

    words = ("--why", "md5 was rejected", "--tag", "security", "--rejected", "md5", "--revisit-if", "argon2 ships")
    hashing = do(shop, "decide", "Use bcrypt for password hashing", "--file", "auth.py", "--lock", *words)["id"]
    do(shop, "amend", hashing, "--tag", "security", "--tag", "contraseñas", "-y")
    do(shop, "reaffirm", hashing)
    first = lock("Try a card three times", "pay.py", "value MAX_ATTEMPTS == 3")
    do(shop, "supersede", first, "Try a card at most three times", "--rule", "value MAX_ATTEMPTS <= 3", "--lock", "-y")
    rows = lock("Lock the order's row", "pay.py", "keep select_for_update")
    lock("Commit before the receipt", "pay.py", "order session.commit before send_receipt")
    lock("Payments know nothing of the web", "pay.py", "no-import pay -> web")
    lock("Stay on bcrypt 4.1.2", "requirements.txt", "dependency bcrypt == 4.1.2")
    lock("No new sha1", "*.py", "forbid sha1")
    do(shop, "outdate", lock("No YAML", "web.py", "forbid yaml"), "--reason", "It is allowed now", "-y")
    do(shop, "decide", "Prices are shown with tax — 税込", "--guidance")
    return rows


def papers(shop):
    words = ("--decision", "Sessions are JSON.", "--file", "web.py", "--rule", "forbid pickle", "--lock")
    do(shop, "adr", "accept", do(shop, "adr", "create", "Never pickle", *words)["id"], "-y")
    do(shop, "adr", "create", "Queue the receipts", "--decision", "Receipts go through a queue.")
    do(shop, "fence", "add", "pay.py:settle", "--why", "The bank needs the sleep after a batch closes", "--lock")
    do(shop, "context", "add", "Payments", "--purpose", "Charging cards", "--start-here", "pay.py")
    do(shop, "lesson", "add", "The bank's sandbox is down on Sundays", "--area", "Payments")
    do(shop, "feature", "create", "refunds")
    do(shop, "module", "create", "billing")
    do(shop, "roadmap", "add", "Checkout", "--number", "1")
    do(shop, "roadmap", "add", "Refunds", "--number", "2", "--after", "1")
    do(shop, "roadmap", "start", "1")
    do(shop, "roadmap", "complete", "1", "--decision", "Cards only", "--tests", "12 passed")
    do(shop, "roadmap", "next", "Write the refund form")
    do(shop, "chronicle", "--add", "Opened the shop", "--body", "The first order arrived.")
    do(shop, "document", "write", "ACTION_PLAN", stdin='{"notas_libres": "Refunds next"}')


def agent_records(shop, lock):
    with Server(shop.root) as server:
        skill = server.call("record_skill", name="Release", procedure="Tag, then push.")["skill_id"]
        server.call("apply_skill_outcome", skill_id=skill, success=True)
        server.call("promote_skill_to_playbook", skill_id=skill, task_type="commit", force=True)
        server.call("working_add", content="Refunds need the order's id")
        server.call("reflect", abstraction="Payments change most", dry_run=False)
        server.call("distill_preferences", preferences=[{"category": "style", "signal": "Short names"}], dry_run=False)
        server.call("consensus_propose_supersession", target_decision_id=lock, new_decision="No locks", reason="Speed")
        server.call("set_decision_flag", decision_id=lock, do_not_revert=False)
        server.call("record_decision", decision="Prices are never shown with tax", force=True)
        server.call("consensus_check")
        work = {"task": "Longer names", "phase": "1", "files_changed": ["auth.py"], "next_steps": ["Refunds"]}
        server.call("write_session_log", session_id="first", decisions=[], **work)


def session(shop):
    shop.hook("SessionStart", session="first", source="startup")
    agent = Client(shop, "first", "Allow longer names")
    for limit in ("48", "64"):
        agent.write("auth.py", AUTH.replace("32", limit))
    agent.write("notes.txt", "To be erased\n")
    agent.run("rm notes.txt")
    agent.run("sh test.sh")
    for name, answer in (("forbid", "uphold"), ("false alarm", "false-alarm"), ("waived", "allow"), ("value", "")):
        shop.edit(*EDITS[name], session="first")
        if answer:
            item = next(item for item in do(shop, "inbox") if item.get("path") == EDITS[name][0])
            do(shop, "inbox", answer, item["id"], "--reason", "As agreed", "-y")
    agent.send("Stop", last_assistant_message="Done.", stop_hook_active=True)
    agent.send("SessionEnd", reason="other")
    do(shop, "purge", "--file", "notes.txt", "-y")
    do(shop, "gc")


def failure(shop):
    path = ".codevira/enforcement.yaml"
    sound = shop.read(path)
    shop.write(path, sound.replace("blast_radius: block", "blast_radius: perhaps"))
    shop.edit(*EDITS["harmless"], session="first")
    shop.write(path, sound)
    shop.run("doctor", "--acknowledge", "-y")


def teammate(top, shop, lock):
    """Another clone, which words a lock differently, and whose chain this one pulls."""
    shop.git("clone", "-q", str(top / "remote.git"), str(top / "till"))
    till = existing(top / "till")
    Client(till, "second", "Add a till").write("till.py", "DRAWERS = 2\n")
    for clone, text in ((till, "Lock the row first"), (shop, "Lock the order's row first")):
        do(clone, "amend", lock, "--text", text, "-y")
        clone.commit("Say it better")
    till.git("push", "-q")
    do(till, "ledger", "push", "-y")
    subprocess.run(["git", "pull", "--no-rebase", "--no-commit", "origin", "main"], cwd=shop.root, capture_output=True)
    do(shop, "sync")  # which settles AGENTS.md
    shop.commit("Merge the till")
    do(shop, "ledger", "pull")


def story(top):
    shop = Repo(top / "shop", {**FILES, "test.sh": "echo '12 passed in 0.1s'\n"})
    for number in range(5):  # files that change together, from which a rule is learned
        shop.write("menu.txt", f"{number}\n")
        shop.write("prices.txt", f"{number}\n")
        shop.commit("Change the menu")
    shop.git("init", "-qb", "main", "--bare", str(top / "remote.git"))
    shop.git("remote", "add", "origin", str(top / "remote.git"))
    do(shop, "init", "--shared", "--test-command", "sh test.sh")
    for folder in (".agents", ".claude"):  # the workflow skills, which are only text
        shutil.rmtree(shop.root / folder)
    do(shop, "setup", "--client", "claude-code", "-y")
    do(shop, "adopt")
    for answer in ("reject", "accept"):
        do(shop, "inbox", answer, do(shop, "inbox")[-1]["id"], "-y")
    lock = decisions(shop)
    papers(shop)
    shop.commit("Record the decisions")
    session(shop)
    agent_records(shop, lock)
    failure(shop)
    do(shop, "sync")
    shop.commit("Allow longer names")
    shop.git("push", "-q", "origin", "main")
    teammate(top, shop, lock)
    Client(shop, "third", "Name the shop").write("name.txt", "Corner shop\n")
    do(shop, "ledger", "push", "-y")
    do(shop, "export", str(top / "memory.zip"))
    with Appender(str(shop.root / ".git/decisis/ledger/lock")):
        Client(shop, "fourth", "This prompt met a held lock, and waits")


def is_kept(name):
    inner = name.partition(".git/")[2]
    if "transport.git/" in name:
        return False
    is_own = not inner or inner.startswith(_OF_GIT)
    return (
        is_own
        and not name.endswith((".sample", ".idx", ".rev", ".lock"))
        and ".sqlite" not in name.replace("pack-1.sqlite", "")
    )


def freeze(top, number):
    for folder in (top / "shop", top / "remote.git"):
        for words in (("reflog", "expire", "--expire=now", "--all"), ("gc", "-q", "--prune=now")):
            subprocess.run(["git", "-c", "repack.writeBitmaps=false", *words], cwd=folder, check=True)
    paths = (path for path in sorted(top.rglob("*")) if path.is_file() and set(path.parts[3:]).isdisjoint(_LEFT_OUT))
    text = packed(top, [path for path in paths if is_kept(path.relative_to(top).as_posix())])
    (FOLDER / f"sample-{number}.txt").write_text(text, "utf-8")
    shop = unpack(number, top / "copy")
    frozen = {**facts(shop), "verdicts": verdicts(shop)}
    (FOLDER / f"sample-{number}.json").write_text(json.dumps(frozen, indent=1, ensure_ascii=False) + "\n", "utf-8")


def main(number):
    if (FOLDER / f"sample-{number}.txt").exists():
        sys.exit(f"Sample {number} is frozen; give the next number.")
    top = Path(TOP)
    for name in ("", "home", "bin", "site"):
        (top / name).mkdir()
    try:
        # So that nothing of this machine is stored: its name, its user or where decisis is installed.
        (top / "site/sitecustomize.py").write_text("import platform\nplatform.node = lambda: 'counter'\n", "utf-8")
        (top / "bin/decisis").symlink_to(driver.PROGRAM)
        driver.PROGRAM = top / "bin/decisis"
        os.environ.clear()
        os.environ.update(HOME=f"{TOP}/home", PATH=f"{TOP}/bin:/usr/bin:/bin", PYTHONPATH=f"{TOP}/site", TZ="UTC")
        for who in ("AUTHOR", "COMMITTER"):
            os.environ.update({f"GIT_{who}_NAME": "Dev", f"GIT_{who}_EMAIL": "dev@example.com"})
        story(top)
        freeze(top, number)
    finally:
        shutil.rmtree(top)


if __name__ == "__main__":
    main(int(sys.argv[1]))
