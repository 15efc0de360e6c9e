"""What the pane in view is for, what its marks mean, and its keys before those that work everywhere."""

from __future__ import annotations

from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from decisis.screens.dialog import SheetDialog
from decisis.screens.keys import GROUPS, KEYS, bind
from decisis.screens.pane import Pane, host
from decisis.screens.sheet import GAP, Row, heading
from decisis.screens.text import MUTED, fit, plain

# What each pane is for, what its tab counts, and its marks.
ABOUT = {
    "Inbox": (
        "What waits for a person: edits that were stopped, requests to loosen a lock, and proposals.",
        "everything that waits",
        "■ blocked, ▲ slipped into the file, ◆ tampering, ? a request, ▶ the line that broke the rule",
    ),
    "Decisions": (
        "What the project has decided. Agents are told these, and a locked one stops the edit that would undo it.",
        "ADRs that are only proposed, and lines of the log that cannot be read",
        "● locked, ○ unlocked, → superseded, × outdated, ? proposed",
    ),
    "Fences": (
        "Why odd code is as it is. An agent that touches fenced code is told the reason.",
        "mistakes, and fences whose file is gone",
        "● locked, ○ told but not enforced, · no constraint, ! astray",
    ),
    "Timeline": ("What agents were asked and what they did. A change or a whole session can be put back.", "", ""),
    "Roadmap": (
        "The phases of the work. Each session starts with the current one.",
        "a blocked current phase, and mistakes in the file",
        "",
    ),
    "Doctor": ("Where the memory, the code and the set-up no longer agree.", "the findings of the last check", ""),
    "Notes": (
        "Context cards, lessons, conventions and documents. Agents are told them with the tasks that they bear on.",
        "mistakes in their files",
        "",
    ),
    "Coverage": (
        "What protects each file, against how often agents edit it. The most edited without protection come first.",
        "",
        "● locked, ○ a decision that stops no edit, ▪ fenced, ◇ on a card, ! edited with none of these",
    ),
}
SHARED = ("Everywhere", "Moving", "Dialogs")


def keys_of(pane: type[Pane]) -> list[str]:
    """The names of the keys that a pane binds, without those that work everywhere."""
    bound = {
        binding.id for owner in pane.__mro__ for binding in vars(owner).get("BINDINGS", ()) if hasattr(binding, "id")
    }
    groups = sorted((group for group in GROUPS if group not in SHARED), key=lambda group: group != pane.TITLE)
    return [name for group in groups for name in GROUPS[group] if name in bound]


class Help(SheetDialog):
    BINDINGS = [*bind("down", "up", "page_down", "page_up"), Binding(f"{KEYS['help'].keys},q", "back")]
    DEFAULT_CSS = """
    Help #box { width: 80; height: 100%; max-height: 48; }
    Help #box Sheet { height: 1fr; max-height: 100%; }
    """

    def __init__(self, tabs: Sequence[str], pane: type[Pane]) -> None:
        super().__init__(pane.TITLE, {"down": "Scroll", "back": "Close"})

        self._tabs = tabs
        self._pane = pane

    def body(self) -> ComposeResult:
        yield self.sheet

    def on_mount(self) -> None:
        purpose, counts, marks = ABOUT[self._pane.TITLE]
        rows = [Row(plain(purpose)), *[GAP] * bool(counts or marks)]
        facts = {"Marks": marks, "Tab counts": counts}
        rows += [Row(plain(text), fit(plain(label, MUTED), 11)) for label, text in facts.items() if text]
        for title, names in {"Here": keys_of(self._pane), **{group: GROUPS[group] for group in SHARED}}.items():
            keys = [(KEYS[name].shown, KEYS[name].help) for name in names if not host(self).refusal(name)]
            keys += [(f"1 to {len(self._tabs)}", ", ".join(self._tabs))] * (title == "Everywhere")
            rows += heading(title) + [Row(plain(text), fit(plain(shown, "bold"), 11)) for shown, text in keys]
        self.sheet.show(rows)

    async def on_click(self, event: events.Click) -> None:
        if event.widget is self:  # beside the box
            await self.action_back()
