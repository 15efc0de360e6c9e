"""Prose and identifiers as comparable words."""

from __future__ import annotations

import re
from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

STOP_WORDS = frozenset(
    """a about after again all also always am an and any are as at be because been before being both but by can
    could did do does doing don done each even ever every for from get gets got had has have here how i if in instead
    into is it its just keep let lets like ll make may maybe me more most must my need needs never no nor not now of
    off ok on once one only onto or other our out over own please put rather re s same shall she should so some stay
    stays still such t than that the their them then there these they this those through to too under until up upon
    us use used uses using ve very via want was way we were what when where whether which while who why will with
    within without would yet you your""".split()
)
_ENDINGS = ("ization", "isation", "ication", "ations", "ation", "ments", "ment", "ities", "ity", "ings", "ing", "ers")
_ENDINGS_SHORT = ("ies", "ied", "ize", "ise", "ate", "ed", "er", "es", "ly", "s")
_BY_LAST = {last: [end for end in _ENDINGS + _ENDINGS_SHORT if end[-1] == last] for last in "degnrsty"}
# Thai to Myanmar, Khmer, kana, Han and Hangul: scripts in which spaces do not separate words.
_UNSPACED = (("\u0e00", "\u109f"), ("\u1780", "\u17ff"), ("\u3040", "\u9fff"), ("\uac00", "\ud7af"))


def split(text: str) -> list[str]:
    """Lower-case words; `maxRetries` and `max_retries` are two each. Unspaced scripts give pairs of characters."""
    if text.isascii():
        return [word.lower() for word in re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z\d]+", text)]
    return [word for run in _runs(text) for word in (_pairs(run) if is_unspaced(run) else _split_run(run))]


def _split_run(run: str) -> list[str]:
    return split(run) if run.isascii() else [run.casefold()]


@lru_cache(20_000)
def stem(word: str) -> str:
    """A crude root that is only ever compared with other roots."""
    if len(word) < 4 or not word.isalpha() or not word.isascii():
        return word
    for _ in range(2):
        for ending in _BY_LAST.get(word[-1], ()):
            least = 3 if ending in {"s", "es", "ed", "ing", "ies", "ied"} else 4
            if word.endswith(ending) and len(word) - len(ending) >= least and not word.endswith(("ss", "us")):
                word = word[: -len(ending)] + ("y" if ending in ("ies", "ied", "ication") else "")
                break
    if len(word) > 3 and (word[-1] == "e" or (word[-1] == word[-2] and word[-1] != "s")):
        word = word[:-1]
    return word[:-2] if word.endswith(("iz", "is", "at")) and len(word) > 6 else word


def stems(text: str) -> list[str]:
    """The roots of the words that carry meaning, in order."""
    return [stem(word) for word in split(text) if word not in STOP_WORDS]


def is_unspaced(word: str) -> bool:
    return any(low <= word[0] <= high for low, high in _UNSPACED)


def shorten(text: str, width: int) -> str:
    """One line of at most `width` characters. What is cut is redacted first, as half a secret is not recognised."""
    line = " ".join(text.split())
    if len(line) > width:
        from decisis.store.redact import redact

        line = redact(line[: width + 1000])
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def printable(text: str) -> str:
    """Text that cannot act as a terminal escape."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text.replace("\r\n", "\n"))


def _runs(text: str) -> list[str]:
    import unicodedata

    from decisis.store.spelling import unaccented

    runs = [""]
    for character in unaccented(text):
        if unicodedata.category(character)[0] not in "LMN":
            runs.append("")
        elif runs[-1] and is_unspaced(runs[-1]) != is_unspaced(character):
            runs.append(character)
        else:
            runs[-1] += character
    return [run for run in runs if run]


def _pairs(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(max(1, len(run) - 1))]


def some(names: Sequence[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
