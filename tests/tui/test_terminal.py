"""The installed program in a real terminal."""

import os
import re

from support.terminal import read_until, running


def test_keys_typed_ahead_of_the_palettes_answer_land_on_what_it_finds(shop):
    with running(shop) as terminal:
        read_until(terminal, "Use bcrypt")
        os.write(terminal, b":log shiper\rl")
        read_until(terminal, "Undo")
    assert shop.decision("logs").locked


def test_the_program_alone_starts_the_first_run(repo):
    with running(repo) as terminal:
        read_until(terminal, "Nothing is written until you say yes.")
    assert sorted(os.listdir(repo.root)) == [".git", "auth.py"]


def test_triage_settles_blocks_as_fast_as_keys_come_and_honours_no_color(shop):
    assert shop.use_float() and shop.swap_hash()
    with running(shop, "triage", NO_COLOR="1") as terminal:
        drawn = read_until(terminal, "Uphold")
        os.write(terminal, b"au")
        drawn += read_until(terminal, "Nothing waits for you")
    assert not re.search(r"[\[;][34]8;[25];", drawn)
    assert shop.settled() == ["allow", "uphold"]
    assert not shop.swap_hash()
