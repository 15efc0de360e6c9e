from support.app import drive
from support.memory import append


def disagree(shop, name, *changes):
    """Two amendments, neither of which follows the other."""
    head = {"id": shop.ids[name], "_amendment_to_id": shop.ids[name], "_follows": []}
    append(shop.store, *({**head, "ts": f"2030-01-0{day}T00:00:00+00:00", **c} for day, c in enumerate(changes, 1)))


def test_both_values_show_and_one_key_takes_the_other(shop):
    disagree(shop, "bcrypt", {"do_not_revert": True}, {"do_not_revert": False})

    async def story(person):
        for text in ("Inbox (1)", "Side 1   locked", "Side 2   unlocked", "Holds    locked", "u Keep  a Take side 2"):
            assert text in person.screen
        await person.press("a")
        assert "Nothing waits for you" in person.screen

    drive(shop, story, size=(80, 24), triage=True)
    assert not shop.decision("bcrypt").locked


def test_where_both_values_hold_a_person_keeps_them_or_picks_one(shop):
    disagree(shop, "retry", {"rules": ["forbid [b]"]}, {"rules": ["forbid sleep"]})
    disagree(shop, "cents", {"file_path": "billing"}, {"file_path": "shop"})
    shop.write("docs/60-engineering/LESSONS.md", "# Lessons\n\n<!-- Merge clash: one side said no. -->\n")

    async def story(person):
        assert "Inbox (3)" in person.screen
        for _ in range(2):
            await person.press(*(["a", "j", "enter"] if "on the rules" in person.screen else ["u"]))
        assert "one side said no" in person.screen
        await person.press("u")
        assert "Nothing waits for you" in person.screen

    drive(shop, story, triage=True)
    assert (shop.decision("retry").rules, shop.decision("cents").paths) == (["forbid sleep"], ["billing", "shop"])
