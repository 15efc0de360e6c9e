import pytest

from decisis.tui.panes import TABS
from support.app import DRAFTS, Shop, drive
from support.commits import BROKEN
from support.doctor import PRODUCT, add, started

KEY = str(TABS.index("Doctor") + 1)


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path / "shop", {"bcrypt": DRAFTS["bcrypt"]})
    started(shop.root, shared=False)
    return shop


async def select(person, words):
    await person.press("slash")
    await person.type(words)
    await person.press("enter")


def test_a_fix_is_previewed_and_then_applied(shop):
    (shop.root / PRODUCT).unlink()

    async def story(person):
        assert "Doctor (" not in person.screen, "nothing is checked until the pane is shown"
        await person.press(KEY)
        await person.sees("1 failure")
        await person.press("x")
        await person.sees("Write the missing documents")
        await person.press("escape")
        assert not (shop.root / PRODUCT).exists()
        await person.press("x", "enter")
        await person.sees("0 failures")
        assert (shop.root / PRODUCT).exists() and "staleness" not in person.screen
        await person.press("full_stop")
        await person.sees("✓ config")

    drive(shop, story, size=(80, 40))


def test_a_finding_shows_its_line_and_leads_to_its_record_or_file(shop, opened):
    async def story(person):
        await person.press(KEY)
        await person.sees("0 failures")
        shop.write("auth.py", BROKEN + "bcrypt.checkpw(a, b)\n")
        at = add(shop, PRODUCT, "See [it](gone.md).")
        await person.press("c")
        await person.sees("1 failure")
        await person.sees("Doctor (")
        await person.press("g", "x")
        await person.sees("no fix that decisis can apply")
        await person.press("enter")
        assert opened() == [("PRODUCT.md", at)]
        await select(person, "locks")
        await person.sees("▶ 7")
        await person.press("enter")
        assert person.app.screen.pane.selected.id == shop.ids["bcrypt"]

    drive(shop, story)
