import json
import os
import pty
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from decisis.headless.setup.reset import reset_memory
from decisis.insight.integrity.purge import Choice, purge
from decisis.insight.integrity.validate import accept, validate
from decisis.insight.sharing import layout
from decisis.insight.sharing.intake import sharing
from decisis.insight.sharing.push import Push
from decisis.insight.sharing.remotes import find_remote
from decisis.insight.sharing.transport import transport_folder
from decisis.store.errors import Invalid
from decisis.store.ledger import PERSON, Actor, segments
from support.capture import Agent, add, stored_bytes
from support.memory import opened, record
from support.repo import PROGRAM, denied
from support.team import CART, Clone, Remote


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path)


@pytest.fixture
def ann(remote):
    clone = remote.clone("ann")
    clone.swap("Round the total", "sum(item.cents for item in items)", "round(sum(i.cents for i in items))")
    return clone


def everything_in(clone):
    folder = transport_folder(clone.store)
    objects = os.path.isdir(folder) and clone.git(
        "--git-dir", folder, "cat-file", "--batch-all-objects", "--batch-check"
    )
    blobs = [line.split()[0] for line in (objects or "").splitlines() if " blob " in line]
    return stored_bytes(clone.store) + "".join(clone.git("--git-dir", folder, "show", name) for name in blobs).encode()


def test_a_push_shows_what_leaves_and_needs_a_yes(remote, ann):
    dry, unasked = ann.run("ledger", "push", "--dry-run"), ann.run("ledger", "push")
    for words in (remote.path.as_uri(), "1 prompt, 1 change", "Round the total", "cart.py", "bytes", "ann on"):
        assert words in dry.stdout and words in unasked.stdout
    assert (dry.returncode, unasked.returncode, remote.refs()) == (0, 1, [])
    shown = [json.loads(line) for line in ann.run("ledger", "push", "--show").stdout.splitlines()]
    assert list(shown[0]["blobs"].values()) == [{"text": "Round the total"}] and not remote.refs()

    state = ("status", "--porcelain"), ("for-each-ref",), ("count-objects",), ("config", "--local", "-l")
    before = [ann.git(*words) for words in state]
    sent = ann.json("ledger", "push", "-y")
    assert (sent["pushed"], sent["events"], sent["sessions"], [sent["ref"]]) == (True, 2, 1, remote.refs())
    assert [ann.git(*words) for words in state] == before
    assert "Nothing to push" in ann.run("ledger", "push").stdout


@pytest.mark.parametrize(("answer", "refs"), [(b"n\n", 0), (b"y\n", 1)])
def test_a_terminal_is_asked(remote, ann, answer, refs):
    keys, terminal = pty.openpty()
    os.write(keys, answer)
    done = subprocess.run([PROGRAM, "ledger", "push"], cwd=ann.root, stdin=terminal, capture_output=True, timeout=120)
    os.close(keys), os.close(terminal)
    assert b"Send this to origin?" in done.stderr and len(remote.refs()) == refs


def test_an_agent_cannot_push(remote, ann):
    done = ann.run("ledger", "push", "-y", env={"CLAUDECODE": "1"})
    assert done.returncode == 1 and "Only a person" in done.stderr
    assert denied(ann.shell("env -u CLAUDECODE decisis ledger push --yes"))
    assert not denied(ann.shell("decisis ledger pull"))
    with sharing(ann.store), pytest.raises(Invalid, match="Only a person"):
        Push(ann.store, find_remote(ann.store, None)).send(Actor("codex"))
    assert not remote.refs()


def test_a_later_push_adds_only_what_is_new(remote, ann):
    ref = ann.push().ref
    first, commit = remote.files(ref), remote.git("rev-parse", ref)
    ann.ask("Think", {})
    leaving = ann.push()
    assert (leaving.events, leaving.already_there, remote.git("rev-parse", f"{ref}^")) == (1, 2, commit)
    assert first.items() - remote.files(ref).items() == {("chain.json", first["chain.json"])}


@pytest.mark.parametrize("shared", [True, False])
def test_private_things_stay(tmp_path, shared):
    remote = Remote(tmp_path, {"cart.py": CART, ".gitignore": "local.cfg\n"}, shared=shared)
    ann = remote.clone("ann")
    agent = Agent(ann.root).begin("A public prompt")
    agent.write("local.cfg", "stays-ignored\n")
    agent.write("later.cfg", "stays-ignored-later\n")
    agent.run("cat local.cfg")
    agent.run("echo a public command")
    agent.close(agent.open("mcp__decisis__working_add", content="stays-note"))
    agent.close(agent.open("Bash", command="decisis memory working"), {"stdout": "stays-note"})
    add(ann.store, "note", content={"text": "stays-vault"})
    record(ann.store, "Prices are whole cents")
    ann.write(".gitignore", "local.cfg\nlater.cfg\n")
    leaving, sent = ann.push(), remote.reachable()
    assert b"stays-" not in sent and b"A public prompt" in sent and b"a public command" in sent
    assert (b"Prices are whole cents" in sent) == shared == leaving.shares_memory
    assert [one.status for one in remote.clone("bob").pull()] == ["new"]


def test_a_snapshot_that_lost_a_secret_still_leaves_and_an_unredacted_one_does_not(remote, ann, monkeypatch):
    token = "ghp_" + "a1B2" * 9
    ann.ask("Add the client", {"client.py": f'TOKEN = "{token}"\npassword = "hunter' + '2x9"\nRETRIES = 7\n'})
    with monkeypatch.context() as older:
        older.setattr("decisis.store.ledger.redact_all", lambda value: value)
        ann.ask(f"Use {token}", {})
    ann.push()
    assert token.encode() not in remote.reachable() and b"RETRIES = 7" in remote.reachable()


def test_a_purge_is_withdrawn_from_the_remote_and_from_teammates(remote, ann):
    bob = remote.clone("bob")
    ann.ask("Mail the customer at Elm Street", {})
    ann.publish(), bob.update()
    assert b"Elm Street" in everything_in(bob)
    assert "ledger push origin" in purge(ann.store, PERSON, Choice(text="Elm Street")).left[0]
    assert b"Elm Street" not in everything_in(ann)
    assert ann.push().withdrawn == 1 and b"Elm Street" not in remote.reachable() + everything_in(ann)
    assert [(one.status, one.dropped) for one in bob.pull()] == [("updated", 1)]
    assert b"Elm Street" not in everything_in(bob) and bob.why("round(").prompt == "Round the total"
    ann.ask("Go on", {})
    assert ann.push().events == 1 == bob.pull()[0].added


def test_a_purge_of_what_never_left_sends_nothing_again(remote, ann):
    ann.push()
    ann.ask("Elm Street", {})
    purge(ann.store, PERSON, Choice(text="Elm Street"))
    assert ann.push().events == 2 and b"Elm Street" not in remote.reachable()


def test_what_is_erased_while_the_question_waits_is_not_sent(remote, ann):
    sending = Push(ann.store, find_remote(ann.store, None))
    sending.preview(prepare=True)
    add(ann.store, "purge", actor=PERSON)
    with pytest.raises(Invalid, match="nothing was sent"):
        sending.send(PERSON)
    assert not remote.refs()


def test_clones_push_at_the_same_time(remote):
    clones = [remote.clone(f"dev{n}") for n in range(4)]
    for clone in clones:
        clone.ask("Think", {})
    with ThreadPoolExecutor(4) as pool:
        assert sorted(leaving.ref for leaving in pool.map(Clone.push, clones)) == remote.refs()


def test_after_a_reset_the_earlier_chain_is_named(remote, ann):
    ref = ann.push().ref
    reset_memory(ann.store)
    ann.ask("Begin again", {})
    assert f"git push origin :{ref}" in ann.push().notes[0] and len(remote.refs()) == 2


def test_a_copied_folder_gets_a_chain_of_its_own(remote, ann, tmp_path):
    ann.push()
    copy = Clone(shutil.copytree(ann.root, tmp_path / "copy"))
    for turn in range(2):
        for clone in (copy, ann):
            clone.ask(f"Turn {turn} in {clone.root.name}", {})
            clone.push()
    assert len(remote.refs()) == 2
    assert [one.events for one in remote.clone("bob").pull()] == [4, 4] and [one.events for one in ann.pull()] == [4]


def test_a_monorepos_projects_keep_apart(tmp_path):
    remote = Remote(tmp_path, {"my shop/a.py": "", "blog/a.py": ""}, projects=("my shop", "blog"))
    ann, bob = remote.clone("ann"), remote.clone("bob")
    for name in ("my shop", "blog"):
        Clone(ann.root / name).ask(f"Name the {name}", {"a.py": "NAME = 'the same line in both'\n"})
        Clone(ann.root / name).publish()
    blog = Clone(bob.root / "blog")
    assert len(blog.update()) == 1 and blog.why("NAME", "a.py").prompt == "Name the blog"


def test_a_long_ledger_goes_in_parts(remote, ann, monkeypatch):
    monkeypatch.setattr(layout, "PART_BYTES", 1500)
    monkeypatch.setattr("decisis.store.ledger.SEGMENT_BYTES", 2000)
    monkeypatch.setattr("decisis.insight.sharing.intake.SEGMENT_BYTES", 3000)
    bob = remote.clone("bob")
    for turn in range(3):
        for step in range(4):
            ann.ask(f"Step {turn}.{step}", {"cart.py": ann.read("cart.py") + f"STEP_{turn}_{step} = {step}\n"})
        ann.publish(), bob.update()
    assert len(remote.files(remote.refs()[0])) > 12 and bob.json("validate")["pulled"][0]["events"] == 26
    assert [bob.why(f"STEP_{turn}_1").prompt for turn in range(3)] == ["Step 0.1", "Step 1.1", "Step 2.1"]


def test_a_broken_ledger_goes_only_from_where_a_person_accepted_that(remote, ann):
    segment = Path(segments(ann.store)[0])
    segment.write_text(segment.read_text().replace("cart.py", "card.py"))
    with pytest.raises(Invalid, match="validate --accept"):
        ann.push()
    accept(ann.store, validate(ann.store))
    ann.ask("Go on", {})
    ann.push()
    bob = remote.clone("bob")
    assert [one.status for one in bob.pull()] == ["new"] and bob.json("validate")["is_valid"]


def test_a_tampered_ref_is_mended_and_a_newer_one_left_alone(remote, ann):
    ref = ann.push().ref
    files = remote.files(ref)
    remote.put(ref, {**files, "000000000001.events": b"junk\n"})
    assert ann.push().events == 2 and remote.files(ref) == files
    remote.put(ref, {"chain.json": b'{"v": 99}'})
    with pytest.raises(Invalid, match="newer decisis"):
        ann.push()


def test_the_users_git_settings_apply_and_their_hooks_do_not_run(remote, tmp_path):
    remote.git("config", "uploadpack.allowFilter", "true")
    ann, bob = remote.clone("ann", "--depth=1"), remote.clone("bob", "--filter=blob:none", "-o", "team")
    ann.git("config", f"url.{remote.path}.insteadOf", "work:shop")
    ann.git("remote", "set-url", "origin", "work:shop")
    ann.git("config", "remote.origin.mirror", "true")
    ann.write("hooks/pre-push", "#!/bin/sh\nexit 1\n").chmod(0o755)
    ann.git("config", "core.hooksPath", "hooks")
    ann.ask("Think", {})
    assert ann.push().pushed and [one.added for one in bob.pull()] == [1]
    ann.git("init", "-q", "--bare", str(tmp_path / "other.git"))
    assert ann.push(str(tmp_path / "other.git")).events == 1 and ann.push().events == 0


def test_each_trouble_with_a_remote_is_named(remote, ann, repo, tmp_path, monkeypatch):
    hook = remote.path / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho only branches here\nexit 1\n")
    hook.chmod(0o755)
    ann.git("remote", "add", "lost", str(tmp_path / "nowhere"))
    opened(repo)
    for act, words in (
        (ann.push, "origin did not take .*only branches here"),
        (lambda: ann.push("lost"), "lost cannot be reached"),
        (lambda: ann.pull("lost"), "lost cannot be reached"),
        (lambda: ann.pull("orign"), "neither a remote nor a repository"),
        (lambda: ann.pull("--upload-pack=x:y"), "neither a remote nor a repository"),
        (Clone(repo.root).pull, "has no remote"),
    ):
        with pytest.raises(Invalid, match=words):
            act()
    hook.unlink()
    assert ann.push().events == 2
    ann.git("remote", "add", "web", "https://ann:" + "pw123@example.com/shop.git")
    assert find_remote(ann.store, "web").url == "https://example.com/shop.git"
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Invalid, match="needs the git program"):
        ann.push()
