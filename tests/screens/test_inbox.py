from decisis.insight import decisions, triage
from decisis.insight.cases import waiting
from decisis.insight.decisions import Draft
from support.app import AGENT, FILES, drive
from support.repo import BCRYPT, denied


def test_a_block_shows_its_diff_rule_and_reason_at_80_by_24(shop):
    shop.fill_inbox()

    async def story(person):
        marked = next(line for line in person.lines() if "▶" in line)
        assert "10 +     return hashlib.md5(password).hexdigest()" in marked
        for text in (BCRYPT, "Use bcrypt for password hashing", "md5 was rejected", "forbid md5", "Inbox (4)"):
            assert text in person.screen
        assert "u Uphold  a Allow once  r Replace  f False alarm" in person.lines()[-1]

    drive(shop, story, size=(80, 24), triage=True)


def test_one_key_upholds(shop):
    assert shop.swap_hash()

    async def story(person):
        await person.press("u")
        assert "Nothing waits for you" in person.screen

    drive(shop, story)
    assert (shop.waiting(), shop.settled()) == ([], ["uphold"])
    assert shop.swap_hash()


def test_one_key_allows_the_next_edit_and_keeps_the_lock(shop):
    assert shop.swap_hash()
    drive(shop, lambda person: person.press("a"))
    assert shop.settled() == ["allow"]
    assert shop.decision("bcrypt").binding
    assert not shop.swap_hash()


def test_replace_starts_from_the_old_decision_and_settles_the_block(shop):
    assert shop.swap_hash()

    async def story(person):
        await person.press("r", "ctrl+s")
        assert "still the old decision" in person.screen and "md5 was rejected" in person.screen
        await person.retype("Use md5 for password hashing")
        await person.press("tab")
        await person.type("legacy")
        await person.press("ctrl+s")

    drive(shop, story)
    old = shop.decision("bcrypt")
    new = shop.decision(old.superseded_by)
    assert (new.text, new.locked, new.paths) == ("Use md5 for password hashing", True, ["auth.py"])
    assert new.fields["supersede_reason"] == "legacy"
    assert shop.settled() == ["replace"]
    assert not shop.swap_hash()


def test_a_false_alarm_says_what_it_drops(shop):
    assert shop.swap_hash()

    async def story(person):
        await person.press("f")
        assert "Drop     forbid md5" in person.screen and "Stays    keep bcrypt.checkpw" in person.screen
        await person.type("etag")
        await person.press("enter")

    drive(shop, story)
    assert shop.decision("bcrypt").rules == ["keep bcrypt.checkpw"]
    assert shop.log()[-1]["_note"] == "etag"


def test_a_false_alarm_narrows_a_rule_on_several_files_or_drops_it(shop):
    assert shop.use_float()
    drive(shop, lambda person: person.press("f", "enter"))
    assert shop.decision("cents").rules == ["forbid float except orders/totals.py"]
    assert shop.use_float("orders/stock.py", "Stock.objects.select_for_update().get(sku=sku)")
    drive(shop, lambda person: person.press("f", "ctrl+t", "ctrl+g", "ctrl+t", "enter"))
    assert shop.decision("cents").rules == []


def test_one_key_puts_back_what_slipped(shop):
    shop.slip()
    drive(shop, lambda person: person.press("b"))
    assert shop.read("billing/retry.py") == FILES["billing/retry.py"]
    assert shop.waiting() == []


def test_a_restore_that_cannot_be_exact_is_a_message(shop):
    shop.slip()
    shop.write("billing/retry.py", "MAX_ATTEMPTS = 7\n")

    async def story(person):
        await person.press("b")
        assert "has changed there since" in person.screen

    drive(shop, story)
    assert (shop.read("billing/retry.py"), shop.waiting()) == ("MAX_ATTEMPTS = 7\n", ["billing/retry.py"])


def test_requests_are_approved_and_declined(shop):
    decisions.amend(shop.store, AGENT, shop.ids["retry"], Draft(locked=False))
    shop.request()

    async def story(person):
        assert "- Lock the stock row before reserving" in person.screen
        assert "+ Reserve stock with an optimistic version check" in person.screen
        await person.press("a")
        assert "+ unlocked" in person.screen
        await person.press("u")

    drive(shop, story)
    assert shop.decision("stock").status == "superseded"
    assert shop.decision("retry").binding
    assert shop.settled() == ["approve", "uphold"]


def test_tampering_cannot_be_allowed(shop):
    assert denied(shop.shell("rm .codevira/decisions.jsonl"))

    async def story(person):
        await person.press("a")
        assert "$ rm .codevira/decisions.jsonl" in person.screen and "nothing here to allow" in person.screen

    drive(shop, story)
    assert shop.settled() == []


def test_a_new_block_appears_without_moving_the_selection(shop):
    assert shop.swap_hash()

    async def story(person):
        assert shop.use_float()
        await person.sees("Inbox (2)")
        await person.press("u")

    drive(shop, story)
    assert shop.waiting() == ["orders/totals.py"]


def test_an_item_settled_elsewhere_leaves_no_other_under_the_key(shop):
    assert shop.use_float() and shop.swap_hash()

    async def story(person):
        triage.uphold(shop.store, waiting(shop.store)[0].item.id)
        await person.sees("settled elsewhere")
        await person.press("a")
        assert shop.settled() == ["uphold"]
        await person.press("j", "a")

    drive(shop, story)
    assert shop.settled() == ["uphold", "allow"]


def test_letters_typed_into_the_filter_settle_nothing(shop):
    assert shop.use_float() and shop.swap_hash()

    async def story(person):
        await person.type("/float")
        await person.press("enter", "u")

    drive(shop, story)
    assert shop.waiting() == ["auth.py"]


def test_the_mouse_selects_and_settles(shop):
    assert shop.use_float() and shop.swap_hash()

    async def story(person):
        await person.click("orders/totals.py")
        await person.click("u Uphold  a")

    drive(shop, story, size=(80, 24))
    assert shop.waiting() == ["auth.py"]


def test_enter_goes_to_the_decision(shop):
    assert shop.use_float()

    async def story(person):
        await person.press("enter")
        await person.sees("claude-code was stopped in")
        assert "Governs  orders" in person.screen

    drive(shop, story)


def test_a_long_diff_opens_on_the_offending_line(shop):
    filler = "".join(f"    step_{number} = '[/bold]\x1b[2J'\n" for number in range(200))
    assert denied(shop.edit("auth.py", f"    return {BCRYPT}", f"{filler}    return hashlib.md5(password)\n{filler}"))

    async def story(person):
        assert any("▶" in line and "hashlib.md5" in line for line in person.lines())
        assert "'[/bold]\ufffd[2J'" in person.screen

    drive(shop, story, size=(80, 24))
