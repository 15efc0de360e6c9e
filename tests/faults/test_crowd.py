"""Many writers at once, and two on one record."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from decisis.insight import decisions, roadmap
from decisis.insight.decisions import Draft
from decisis.insight.memory.working import add_note
from decisis.store.agents_md import render_block
from decisis.store.indexer import open_index
from decisis.store.ledger import PERSON, read_events
from decisis.store.roadmap import read_roadmap
from decisis.store.settings import Settings
from support.app import AGENT, drive
from support.faults import HANG, size
from support.stdio import Server

LOG, ROADMAP, FENCES = ".codevira/decisions.jsonl", ".codevira/roadmap.yaml", "docs/**/*.md"
ROUNDS = size(1, 4)


def by_commands(site, name):
    """Each writer yields the files that must hold a text, once the write is acknowledged."""
    site.json("decide", f"{name} is decided")
    yield LOG, f"{name} is decided"
    site.json("adr", "create", f"{name} has an ADR", "-d", "It is written down.")
    yield "docs/**/*.md", f"{name} has an ADR"
    site.json("roadmap", "add", f"{name} is planned")
    yield ROADMAP, f"{name} is planned"
    site.json("sync")


def by_server(site, name):
    site.write(f"{name}.py", "x = 1\n")
    with Server(site.root) as server:
        server.call("record_decision", decision=f"{name} is recorded", force=True)
        yield LOG, f"{name} is recorded"
        server.call("add_fence", path=f"{name}.py", why=f"{name} is deliberate")
        yield FENCES, f"{name} is deliberate"
        server.call("add_phase", phase=name, name=f"{name} is queued", description="Later")
        yield ROADMAP, f"{name} is queued"
        facts = {"phase": "1", "files_changed": [], "decisions": [], "next_steps": []}
        server.call("write_session_log", session_id=name, task=f"{name} is logged", **facts)
        yield ".codevira/sessions.jsonl", f"{name} is logged"


def by_hooks(site, name):
    site.hook("UserPromptSubmit", session=name, prompt=f"{name} is asked")
    site.guards()
    yield from ()


def by_thread(site, name):
    site.record(Draft(f"{name} is threaded", rules=[]))
    yield LOG, f"{name} is threaded"
    add_note(site.store, AGENT, f"{name} is noted")
    yield ".git/decisis/working.jsonl", f"{name} is noted"
    roadmap.add_phase(site.store, AGENT, None, f"{name} is next")
    yield ROADMAP, f"{name} is next"


def test_a_crowd_of_writers_loses_nothing(site):
    processes = [by_commands, by_server] * size(1, 8) + [by_hooks] * size(1, 4)
    writers, written, note = [*processes, *[by_thread] * size(3, 10)], [], site.note
    site.note = lambda name, value: note(f"crowded {name}", value)

    def work(number):
        return [pair for turn in range(ROUNDS) for pair in writers[number](site, f"w{number}x{turn}")]

    async def story(person):
        with ThreadPoolExecutor(len(writers)) as pool:
            await person.press("n")
            await person.type("App0")
            running = [asyncio.wrap_future(pool.submit(work, number)) for number in range(len(writers))]
            await person.press("ctrl+s")
            for turn in range(1, ROUNDS):
                await person.press("n")
                await person.type(f"App{turn}")
                await person.press("ctrl+s")
            written.extend(pair for pairs in await asyncio.gather(*running) for pair in pairs)

    drive(site, story)
    written += [(LOG, f'"App{turn}"') for turn in range(ROUNDS)]
    for files, text in written:
        assert sum(text in path.read_text() for path in site.root.glob(files)) == 1, text
    with open_index(site.store) as index:
        assert render_block(index, Settings(site.store)) in site.read("AGENTS.md")
        assert len({adr.source.rpartition("/")[2][:8] for adr in index.adrs()}) == len(index.adrs())
    site.is_whole()
    chronicled = {name for event in read_events(site.store, ("decision",)) for name in event["data"]["decisions"]}
    assert chronicled == {line["id"] for line in site.log()} and len(site.texts()) == len(chronicled)
    assert not read_roadmap(site.store).problems
    note("writes acknowledged in the crowd", len(written))


def at_once(*jobs):
    line = threading.Barrier(len(jobs), timeout=HANG)
    with ThreadPoolExecutor(len(jobs)) as pool:
        for job in [pool.submit(lambda job=job: (line.wait(), job())) for job in jobs]:
            job.result()


def test_two_writers_of_one_record_each_keep_their_field(site):
    def amending(name, **fields):
        return lambda: decisions.amend(site.store, PERSON, site.ids[name], Draft(**fields))

    def editing(**fields):
        return lambda: roadmap.edit_phase(site.store, PERSON, 7, **fields)

    for turn in range(size(2, 25)):
        for name in ("logs", "adr"):
            at_once(amending(name, context=f"Reason {turn}"), amending(name, tags=[f"tag{turn}"]))
            assert (site.decision(name).context, site.decision(name).tags) == (f"Reason {turn}", [f"tag{turn}"])
        at_once(editing(description=f"Step {turn}"), editing(effort=f"{turn} days"))
        fields = next(phase.fields for phase in read_roadmap(site.store).phases if phase.name == "Refunds")
        assert (fields["description"], fields["effort"]) == (f"Step {turn}", f"{turn} days")
        site.note("pairs of writers on one record", 3)


def test_an_open_form_keeps_what_an_agent_changed_meanwhile(site):
    name = site.record(Draft("Prices are in cents", "Rounding", rules=[], locked=True))

    async def story(person):
        await person.press("/", *"Prices", "enter", "enter")
        await person.retype("Prices are whole cents")
        with Server(site.root) as server:
            server.call("set_decision_flag", decision_id=name, tags=["money"])
        await person.press("ctrl+s")
        assert "changed on disk" in person.screen
        await person.press("ctrl+s")

    drive(site, story)
    assert (site.decision(name).text, site.decision(name).tags) == ("Prices are whole cents", ["money"])
