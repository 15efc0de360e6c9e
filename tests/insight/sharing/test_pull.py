import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from decisis.insight.integrity.purge import Choice, purge
from decisis.insight.questions.why import why
from decisis.insight.sharing import intake
from decisis.insight.sharing.folders import chain_files, take_folder
from decisis.insight.sharing.layout import event_line
from decisis.store.blobs import make_blob, pack_path
from decisis.store.chains import pulled_chains
from decisis.store.ledger import GENESIS, PERSON, event_hash, segments
from support.capture import add, events, stored_bytes
from support.memory import lock_bcrypt
from support.repo import AUTH, BCRYPT, MD5, denied
from support.stdio import Server
from support.team import CART, Remote

EVENTS, CONTENT = "000000000001.events", "000000000001.content"


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path, {"cart.py": CART, "auth.py": AUTH})


@pytest.fixture
def ann(remote):
    clone = remote.clone("ann")
    clone.swap("Round the total", "sum(item.cents for item in items)", "round(sum(i.cents for i in items))")
    clone.ref = clone.publish().ref
    return clone


@pytest.fixture
def bob(remote, ann):
    return remote.clone("bob")


def rehashed(files, change):
    """A chain whose hashes all hold, with its last event changed."""
    chain, prev = [json.loads(line) for line in files[EVENTS].splitlines()], GENESIS
    change(chain[-1])
    for event in chain:
        event["prev"] = prev
        prev = event["hash"] = event_hash(event)
    manifest = json.dumps({**json.loads(files["chain.json"]), "hash": prev}).encode()
    return {**files, EVENTS: b"".join(map(event_line, chain)), "chain.json": manifest}


def with_snapshot(files, content):
    name, blob = make_blob(content)
    files = rehashed(files, lambda event: event["data"].update(after=name))
    return {**files, CONTENT: blob[:16].hex().encode() + blob[16:] + b"\n"}


def test_twenty_clones_share_one_file(remote):
    clones = [remote.clone(f"dev{n}") for n in range(20)]
    for n, clone in enumerate(clones):
        clone.git("pull", "-q")
        clone.ask(f"Add rule {n}", {"cart.py": clone.read("cart.py") + f"\n\ndef rule_{n}(cart):\n    return None\n"})
        clone.publish()
    assert len(remote.refs()) == 20
    for asker in (clones[0], clones[11]):
        assert [one.status for one in asker.update()] == ["new"] * 19
        for n, clone in enumerate(clones):
            answer = why(asker.store, "cart.py", asker.line(f"def rule_{n}(") + 1)
            assert (answer.prompt, answer.session) == (f"Add rule {n}", clone.session)
            assert (answer.teammate and answer.teammate.who) == (None if clone is asker else f"dev{n}")


def test_a_pull_is_idempotent_and_changes_nothing_of_ours(remote, ann, bob):
    bob.ask("Think", {})
    own, refs = events(bob.store), bob.git("for-each-ref")
    assert "ann on" in bob.run("ledger", "pull").stdout
    assert [one["status"] for one in bob.json("ledger", "pull")["chains"]] == ["unchanged"]
    assert (events(bob.store), bob.git("for-each-ref"), bob.git("status", "--porcelain")) == (own, refs, "")
    assert b"Round the total" not in b"".join(remote.files(bob.push().ref).values())
    assert [(row["who"], row["events"]) for row in bob.json("ledger", "list")] == [("ann", 2)]


def test_pulled_events_are_found_by_id_session_and_words(ann, bob):
    bob.pull()
    answer = bob.json("why", "cart.py:2")
    name = answer["event"]
    assert bob.json("query", name)[0]["teammate"] == answer["teammate"]
    assert [row["id"] for row in bob.json("query", "round", "total")] == [answer["prompt_id"]]
    assert bob.json("query", "--chain", "own") == [] and len(bob.json("replay", "--chain", "ann")) == 2
    assert len(bob.json("replay", "--session", ann.session)) == 2 and len(bob.json("replay", "--sessions")) == 1
    assert bob.run("replay", "--at", name[:7], "--file", "cart.py").stdout == ann.read("cart.py")
    assert bob.json("impact", name)["files"] == ["cart.py"]
    assert bob.run("undo", name, "-y").returncode == 1 and "round(" in bob.read("cart.py")


def test_a_running_server_sees_a_pull(bob):
    with Server(bob.root) as server:
        assert server.call("why", file_path="cart.py", line_number=2)["source"] == "git blame"
        bob.pull()
        answer = server.call("why", file_path="cart.py", line_number=2)
        assert (answer["prompt"], answer["teammate"]["who"]) == ("Round the total", "ann")
        assert server.call("query", event_id=answer["event"])["events"][0]["event_id"] == answer["event"]
        assert server.call("trace", file_path="cart.py", line_number=2)["visited"][-1] == answer["prompt_id"]
        assert server.call("validate")["pulled"][0]["is_valid"]


def test_a_teammates_waiver_allows_nothing_here(ann, bob):
    lock_bcrypt(ann.store)
    assert denied(ann.edit("auth.py", BCRYPT, MD5))
    assert ann.run("inbox", "allow", events(ann.store, "verdict")[0]["id"], "--reason", "Once", "-y").returncode == 0
    ann.publish()
    assert [one.status for one in bob.update()] == ["new"]
    assert denied(bob.edit("auth.py", BCRYPT, MD5)) and not denied(ann.edit("auth.py", BCRYPT, MD5))


def test_each_bad_chain_is_refused_and_the_others_are_taken(remote, ann, bob, monkeypatch):
    monkeypatch.setattr(intake, "MOST_FILE_BYTES", 50_000)
    good = remote.files(ann.ref)
    first, second = good[EVENTS].splitlines(keepends=True)
    bad = [
        ("does not match its hash", {**good, EVENTS: good[EVENTS].replace(b"cart.py", b"card.py")}),
        ("is missing", {**good, EVENTS: second}),
        ("does not follow", {**good, EVENTS: first + first + second}),
        ("cut off", {**good, EVENTS: first, CONTENT: b""}),
        ("cannot be read", {**good, EVENTS: first + b"\xff{\n"}),
        ("cannot be read", {**good, EVENTS: b"[" * 40_000}),
        ("has no event", {**good, EVENTS: b""}),
        ("none of its events names", {**good, CONTENT: good[CONTENT].replace(b"Round", b"Floor")}),
        ("content cannot be read", {**good, CONTENT: b"00" * 16 + b"[]\n"}),
        ("too large", {**good, CONTENT: b" " * 60_000}),
        ("belongs to no chain", {**good, "run.sh": b""}),
        ("lacks a file", {"chain.json": good["chain.json"], EVENTS: good[EVENTS]}),
        ("no chain.json", {"README": b""}),
        ("chain.json cannot be read", {**good, "chain.json": b'{"v": 1, "who": 3}'}),
        ("newer decisis", {"chain.json": b'{"v": 2}'}),
        ("newer decisis", rehashed(good, lambda event: event.update(v=2))),
        ("cannot be read", rehashed(good, lambda event: event.update(agent=["x"]))),
        ("fields of its kind", rehashed(good, lambda event: event["data"].update(path="../../outside"))),
        ("fields of its kind", rehashed(good, lambda event: event["data"].update(path=7))),
        ("fields of its kind", with_snapshot(good, {"file": 7, "redacted": False})),
    ]
    expected = {}
    for n, (words, files) in enumerate(bad):
        remote.put(f"{ann.ref}-{n:08}", files)
        expected[f"{ann.ref}-{n:08}"] = words
    folder = ann.ref.rpartition("/")[0]
    remote.put(f"{folder}/{'a' * 12}", good)
    remote.put(f"{folder}/{'b' * 12}", good, mode="120000")
    remote.put(f"{folder}/deep/er", good)
    remote.git("update-ref", f"{folder}/{'c' * 12}", f"{ann.ref}:chain.json")
    expected |= {f"{folder}/{'a' * 12}": "named after", f"{folder}/{'b' * 12}": "plain files"}
    expected |= {f"{folder}/deep/er": "not the name", f"{folder}/{'c' * 12}": "no commit"}
    found = {f"{folder}/{one.chain}": one for one in bob.pull()}
    assert {ref: found[ref].reason for ref, words in expected.items() if words not in found[ref].reason} == {}
    assert [path.name for path in Path(bob.store.private, "pulled").iterdir()] == [found[ann.ref].chain]
    done = bob.run("ledger", "pull")
    assert done.returncode == 1 and "refused" in done.stdout and "Traceback" not in done.stderr


def test_a_chain_that_git_cannot_deliver_keeps_no_other_out(remote, ann, bob):
    remote.put(f"{ann.ref}-00000000", {".git": b"x"})
    Path(bob.store.private, "transport.git", *f"{ann.ref}.lock".split("/")).parent.mkdir(parents=True)
    Path(bob.store.private, "transport.git", *f"{ann.ref}.lock".split("/")).touch()
    assert [one.status for one in bob.pull()] == ["new", "refused"]


def test_a_rewritten_chain_is_refused_until_a_person_forgets_the_old_one(remote, ann, bob):
    name = bob.pull()[0].chain
    remote.put(ann.ref, rehashed(remote.files(ann.ref), lambda event: event.update(agent="codex")))
    assert "was rewritten" in bob.pull()[0].reason and bob.why("round(").agent == "claude-code"
    assert bob.run("ledger", "forget", name, "-y", env={"CLAUDECODE": "1"}).returncode == 1
    assert bob.run("ledger", "forget", name[:6], "-y").returncode == 0
    assert bob.pull()[0].status == "new" and bob.why("round(").agent == "codex"


def test_a_ref_that_is_put_back_or_deleted_takes_nothing_away(remote, ann, bob):
    old = remote.git("rev-parse", ann.ref).decode().strip()
    ann.ask("Think", {})
    ann.push(), bob.pull()
    remote.git("update-ref", ann.ref, old)
    assert [(one.status, one.events) for one in bob.pull()] == [("unchanged", 3)]
    remote.git("update-ref", "-d", ann.ref)
    assert [(one.status, one.events) for one in bob.pull()] == [("gone", 3)]


def test_a_pull_that_stopped_before_its_last_step_is_done_again(ann, bob):
    bob.pull()
    manifest = Path(pulled_chains(bob.store)[0].private, "chain.json")
    earlier = manifest.read_bytes()
    ann.ask("Think", {})
    ann.push(), bob.pull()
    manifest.write_bytes(earlier)
    assert bob.pull()[0].added == 1 and bob.json("validate")["pulled"][0]["events"] == 3


@pytest.mark.parametrize("kind", ["changed", "cut-off", "altered"])
def test_validate_names_a_damaged_copy(bob, kind):
    bob.pull()
    chain = pulled_chains(bob.store)[0]
    segment = Path(segments(chain)[0])
    if kind == "altered":
        with closing(sqlite3.connect(pack_path(chain))) as db, db:
            db.execute("UPDATE blobs SET data = x'00'")
    else:
        text = segment.read_text()
        segment.write_text(text.replace("cart.py", "card.py") if kind == "changed" else text.split("\n")[0] + "\n")
    done = bob.run("validate", "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["is_valid"], found["failure_type"]) == (1, False, kind)
    assert "ledger forget" in found["description"]


def test_a_purge_reaches_pulled_content_and_no_pull_brings_it_back(ann, bob):
    ann.ask("Elm Street", {})
    ann.push(), bob.pull()
    assert purge(bob.store, PERSON, Choice(text="Round the total")).blobs == 1
    assert b"Round the total" not in stored_bytes(bob.store)
    purge(ann.store, PERSON, Choice(text="Elm Street"))
    ann.push()
    assert bob.pull()[0].dropped == 1 and bob.why("round(").prompt is None and bob.json("validate")["is_valid"]


def test_chains_travel_as_files_with_their_private_content(ann, bob, tmp_path):
    add(ann.store, "note", content={"text": "From the vault"})
    for name, data in chain_files(ann.store):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    folder = str((tmp_path / name).parent)
    assert take_folder(bob.store, folder, dry_run=True).status == "new" and not pulled_chains(bob.store)
    assert [take_folder(c.store, folder).status for c in (bob, bob, ann)] == ["new", "unchanged", "own"]
    assert len(bob.json("query", "vault")) == 1 and bob.why("round(").teammate.who == "ann"
