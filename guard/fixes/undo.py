"""Whether one edit undoes one hunk of a fix. `hunks.py` describes a hunk's fields."""

from __future__ import annotations

from decisis.guard.fixes.changes import Change, changes_between
from decisis.guard.fixes.code import CONTEXT, DISTINCTIVE, Code, split_words, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.fixes.code import Print
    from decisis.guard.fixes.hunks import Hunk

# Where this share of the deleted words is written elsewhere in the same edit, the code was moved and reworked.
_CARRIED_OVER = 0.6
_NEAR = 3 * CONTEXT


class Trial:
    """An edit, read once and then held against any number of hunks."""

    def __init__(self, path: str, before: str, after: str, *, exact: bool) -> None:
        self.before, self.after = Code(path, before, exact=exact), Code(path, after, exact=exact)
        self.changes = changes_between(self.before, self.after)
        self.words = words_of(self._gone(10 * CONTEXT) + b" " + self._came(10 * CONTEXT))

    def undoes(self, hunk: Hunk) -> int | None:
        """The line that shows the hunk undone: after the edit, or before it where the hunk only added code."""
        if hunk["alone"] and not self._changes_only(hunk):
            return None
        if hunk["old"][0]:
            return self._brings_back(hunk)
        return self._takes_out(hunk)

    def _brings_back(self, hunk: Hunk) -> int | None:
        places = self._restored(hunk) or [new for _, new in self._swapped(hunk)] or self._returned(hunk)
        return self.after.line(places[0]) if places else None

    def _takes_out(self, hunk: Hunk) -> int | None:
        places = [old for old, _ in self._swapped(hunk)] or [
            change.start
            for place in self._restored(hunk)
            for change in self.changes
            if change.start < change.end and change.new_start - CONTEXT <= place <= change.new_end + CONTEXT
        ]
        if not places or self._moved(hunk) or self._feature_goes(hunk):
            return None
        return self.before.line(places[0])

    def _restored(self, hunk: Hunk) -> list[int]:
        """Offsets at which the edit makes the code and both its neighbours read as they did before the fix."""
        found = self.after.find(hunk["was"], self.words)
        if not found or self.before.find(hunk["was"], self.words):
            return []
        return [place + hunk["lead"] for place in found]

    def _swapped(self, hunk: Hunk) -> list[tuple[int, int]]:
        """Offsets, before and after, at which the fix's code gives way to the old code and nothing else changes."""
        swaps = []
        for place in self._fixed_places(hunk):
            end = place + hunk["new"][0]
            change = next((each for each in self.changes if each.start <= end and each.end >= place), None)
            if change:
                new_place = place + change.new_start - change.start
                left = self.before.stream[max(place - CONTEXT, 0) : place]
                right = self.before.stream[end : end + CONTEXT]
                if (
                    self.after.holds(hunk["old"], new_place)
                    and self.after.stream.endswith(left, 0, new_place)
                    and self.after.stream.startswith(right, new_place + hunk["old"][0])
                    and not self.after.stream.startswith(self.before.stream[place:end] + right, new_place)
                ):
                    swaps.append((place, new_place))
        return swaps

    def _returned(self, hunk: Hunk) -> list[int]:
        """Offsets at which the old code comes back among other changes, where the fix's code was."""
        old, new = hunk["old"], hunk["new"]
        found = self._lines(self.after, old) if old[0] >= DISTINCTIVE else []
        if len(found) <= len(self._lines(self.before, old)):
            return []
        if new[0] and len(self.after.find(new, self.words)) >= max(hunk["copies"], 1) and hunk["apart"]:
            return []
        fixed = self._fixed_places(hunk)
        return [
            place
            for place in found
            for change in self.changes
            if change.new_start < place + old[0] and change.new_end > place
            if self._near_its_place(place, hunk) or any(_overlap(change, at, new[0]) for at in fixed)
        ]

    def _near_its_place(self, place: int, hunk: Hunk) -> bool:
        """Whether one of the fix's neighbours stands within a few lines of this offset after the edit."""
        first, last = self.after.line(max(place - _NEAR, 0)), self.after.line(place + hunk["old"][0] + _NEAR)
        return any(_same_sides(self.after, start, 0, hunk) for start in self.after.starts[first : last + 1])

    def _fixed_places(self, hunk: Hunk) -> list[int]:
        """Where the fix's own code stands before the edit, as opposed to code that only reads the same."""
        length = hunk["new"][0]
        found = self.before.find(hunk["new"], self.words)
        if len(found) == 1 and hunk["unique"] and self.before.whole_lines(found[0], length):
            return found
        needed = 1 if hunk["unique"] and len(found) == 1 else 2
        return [place for place in found if _same_sides(self.before, place, length, hunk) >= needed]

    def _moved(self, hunk: Hunk) -> bool:
        if len(self.after.find(hunk["new"], self.words)) >= hunk["copies"]:
            return True
        written = words_of(self._came(0))
        return sum(word in written for word in hunk["words"]) >= _CARRIED_OVER * len(hunk["words"])

    def _feature_goes(self, hunk: Hunk) -> bool:
        """Whether a name that the fix relied on leaves the file too."""
        names = {self.words[word] for word in hunk["needs"] if word in self.words}
        return not names <= set(split_words(b"\n".join(self.after.source)))

    def _changes_only(self, hunk: Hunk) -> bool:
        return bool(
            sum(each.end - each.start + each.new_end - each.new_start for each in self.changes) <= hunk["alone"]
        )

    def _lines(self, code: Code, mark: Print) -> list[int]:
        return [place for place in code.find(mark, self.words) if code.whole_lines(place, mark[0])]

    def _gone(self, margin: int) -> bytes:
        return b" ".join(self.before.text(each.start - margin, each.end + margin) for each in self.changes)

    def _came(self, margin: int) -> bytes:
        return b" ".join(self.after.text(each.new_start - margin, each.new_end + margin) for each in self.changes)


def _same_sides(code: Code, place: int, length: int, hunk: Hunk) -> int:
    return sum(now == then for now, then in zip(code.sides(place, length), hunk["sides"], strict=True))


def _overlap(change: Change, place: int, length: int) -> bool:
    return change.start < place + length and change.end > place
