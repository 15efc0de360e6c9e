"""A program that was written against an earlier release still finds everything that it uses."""

import click
import pytest

from support.surface import broken, commands, frozen, surface


def test_nothing_public_has_gone_or_narrowed_and_nothing_is_unlisted(tmp_path):
    old, new = frozen(), surface(tmp_path)

    assert broken(old, new) == [], "Users rely on these: bring them back, and never edit surface.txt by hand."
    assert sorted(new - old) == [], "These become a promise for every later release: run `make surface` to add them."


def listing(*parameters):
    return set(commands(click.Command("pay", params=list(parameters)), "pay"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([click.Option(["-n", "--limit"])], [click.Option(["--limit"])]),
        ([], [click.Option(["--key"], required=True)]),
        ([], [click.Argument(["name"])]),
        ([click.Option(["--key"])], [click.Option(["--key"], required=True)]),
        ([click.Option(["--key"])], [click.Option(["--key"], type=int)]),
        ([click.Option(["--key"], multiple=True)], [click.Option(["--key"])]),
        ([click.Option(["--key"], is_flag=True)], [click.Option(["--key"])]),
        ([click.Option(["--key"], type=click.Choice("ab"))], [click.Option(["--key"], type=click.Choice("a"))]),
        ([click.Option(["--key"], type=click.IntRange(0, 9))], [click.Option(["--key"], type=click.IntRange(1, 9))]),
        ([click.Option(["--key"], type=click.IntRange(0, 9))], [click.Option(["--key"], type=click.IntRange(0, 8))]),
    ],
)
def test_a_narrowing_is_caught(before, after):
    assert broken(listing(*before), listing(*after))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([], [click.Option(["--key"], type=click.IntRange(1, 9))]),
        ([click.Argument(["name"])], [click.Argument(["name"], required=False)]),
        ([click.Option(["--key"], type=click.Choice("a"))], [click.Option(["--key"], type=click.Choice("ab"))]),
        ([click.Option(["--key"], type=click.IntRange(1, 8))], [click.Option(["--key"], type=click.IntRange(0, 9))]),
    ],
)
def test_a_widening_is_allowed(before, after):
    assert broken(listing(*before), listing(*after)) == []
