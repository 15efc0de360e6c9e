import asyncio
import json
import os

from rich.cells import cell_len

from decisis.insight.decisions import Draft
from decisis.tui.app import DecisisApp
from support.app import Person, drive


def test_the_detail_has_reason_rules_and_history(shop):
    async def story(person):
        for text in ("md5 was rejected", "auth.py:14  return bcrypt.checkpw", "a person recorded it"):
            assert text in person.screen

    drive(shop, story)


def test_the_filter_forgives_a_typo_and_escape_clears_it(shop):
    async def story(person):
        await person.type("/paymnet")
        assert "1 of 1" in person.screen and "fourth attempt" in person.screen
        await person.press("escape")
        assert "2 of 5" in person.screen

    drive(shop, story)


def test_unlocking_asks_first_and_locking_does_not(shop):
    async def story(person):
        await person.press("l", "escape")
        assert shop.decision("bcrypt").locked
        await person.press("l", *"audit", "enter")
        assert not shop.decision("bcrypt").locked and shop.log()[-1]["_note"] == "audit"
        await person.press("l")

    drive(shop, story)
    assert shop.decision("bcrypt").locked


def test_outdate_show_retired_revive_and_reaffirm(shop):
    async def story(person):
        await person.press("o", "enter")
        assert shop.decision("bcrypt").status == "outdated" and "Use bcrypt" not in person.screen
        await person.press(".", "g")
        assert "× outdated" in person.screen
        await person.press("o", "y")

    drive(shop, story)
    assert shop.decision("bcrypt").active and shop.decision("bcrypt").fields["reaffirmed_at"]


def test_an_outside_change_shows_and_keeps_the_selection(shop):
    async def story(person):
        await person.press("j")
        shop.record(Draft("Deploy on weekdays"))
        await person.sees("Deploy on weekdays")
        await person.press("y")

    drive(shop, story)
    assert shop.log()[-1]["id"] == shop.ids["retry"]


def test_a_damaged_line_is_told_and_costs_only_itself(shop):
    with open(shop.store.log, "a", encoding="utf-8") as log:
        log.write('{"id": "D1", "decis\n')

    async def story(person):
        assert "decisions.jsonl line 6 is not JSON" in person.screen and "1 of 5" in person.screen

    drive(shop, story)


def test_stored_text_stays_text_in_every_view(shop):
    odd = "[/bold] [@click=app.quit]x[/] \x1b[31m 注文は取り消せない"
    name = shop.record(Draft(odd, odd, ["[red]注文"], locked=True, rules=["forbid [/b]"], tags=["[/i]"]))

    async def story(person):
        for keys in ([], ["enter"], ["escape", "R"], ["escape", "l"], ["escape", "r"]):
            await person.press(*keys)
            assert "[/bold] [@click=app.quit]x[/] \ufffd[31m" in person.screen and "\x1b" not in person.screen
            assert {cell_len(line) for line in person.lines()} == {120}
        await person.press("escape", "enter", "tab", *"!", "ctrl+s")

    drive(shop, story)
    assert shop.decision(name).text == odd


def test_ten_thousand_decisions_are_all_reachable(shop):
    with open(shop.store.log, "a", encoding="utf-8") as log:
        for number in range(10_000):
            record = {"id": f"D{number:06}", "ts": f"2025-01-01T00:00:00.{number:06}", "decision": f"Topic {number}."}
            log.write(json.dumps(record) + "\n")

    async def story(person):
        await person.sees("1 of 10,005")
        await person.press("G")
        assert "▌ ○ Topic 0." in person.screen
        await person.type("/topci 7312.")
        assert "1 of 1 " in person.screen and "D007312" in person.screen

    drive(shop, story)


def test_a_failed_write_is_a_message(shop):
    shop.write(".codevira/decisis.toml", "format = 99\n")

    async def story(person):
        await person.press("y")
        assert "upgrade decisis" in person.screen

    drive(shop, story)
    assert len(shop.log()) == 5


def test_a_superseded_decision_leads_to_its_successor(shop):
    async def story(person):
        await person.press("r")
        await person.retype("Use argon2")
        await person.press("ctrl+s", ".", "j")
        assert "→ superseded" in person.screen
        await person.press("enter")
        assert f"╰─ → {shop.ids['bcrypt']}" in person.screen

    drive(shop, story)
    new = shop.decision(shop.decision("bcrypt").superseded_by)
    assert (new.text, new.locked, new.tags) == ("Use argon2", True, ["security"])
    assert new.context == shop.decision("bcrypt").context


def test_an_unreadable_log_is_not_shown_as_an_empty_one(shop):
    os.unlink(shop.store.log)
    os.mkdir(shop.store.log)

    async def story(person):
        assert "No decision could be read" in person.screen and "No decisions yet" not in person.screen

    drive(shop, story)


def test_a_read_that_ends_after_the_app_has_closed_is_dropped(shop):
    async def run():
        async with DecisisApp(shop.store).run_test() as pilot:
            await Person(pilot).sees("Use bcrypt")
            app, pane = pilot.app, pilot.app.screen.pane
        shown = pane.shown
        with app._context():
            await pane.reload()
        assert pane.shown is shown

    asyncio.run(run())
