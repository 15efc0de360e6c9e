"""The one key map. A key means the same wherever it applies; the footer and the help are drawn from here."""

from __future__ import annotations

from typing import NamedTuple

from textual.binding import Binding, BindingType


class Key(NamedTuple):
    keys: str  # Textual's names for it; a click in the footer presses the first
    shown: str
    help: str
    needs: str = ""  # said when it is pressed where it does not apply
    changes: bool = False  # it writes something, so a read-only app hides and refuses it
    runs: bool = False  # it starts another program, so a browser hides and refuses it


_ACTIVE = "That needs an active decision."

# Each name is also the action that the key runs.
GROUPS: dict[str, dict[str, Key]] = {
    "Records": {
        "open": Key("enter", "enter", "Open it: go to what it names, or edit it", "Nothing here can be opened."),
        "new": Key("n", "n", "Add a new one", changes=True),
        "editor": Key(
            "e", "e", "Open the file in $EDITOR, at the line", "There is no file to open here.", changes=True, runs=True
        ),
        "lock": Key("l", "l", "Lock, or unlock after a confirmation", _ACTIVE, changes=True),
        "replace": Key(
            "r", "r", "Replace (supersede) the decision", "There is no decision here to replace.", changes=True
        ),
        "remove": Key("d", "d", "Remove it", "This cannot be removed.", changes=True),
        "move": Key(
            "m", "m", "Move a fence to its new path, or a phase to a column", "This has nowhere to move.", changes=True
        ),
        "mark": Key(
            "space", "space", "Mark several, to act on them at once", "Only proposals can be marked.", changes=True
        ),
        "filter": Key("slash", "/", "Filter as you type"),
        "retired": Key("full_stop", ".", "Show or hide what is retired, passed or routine"),
    },
    "Links": {
        "events": Key("T", "T", "Its events: for a decision, the blocks it caused", "This has no events."),
        "code": Key("C", "C", "The code that it governs", "This governs no file."),
        "successor": Key("greater_than_sign", ">", "What replaced it", "Nothing has replaced this."),
        "predecessor": Key("less_than_sign", "<", "What it replaced", "This replaced nothing."),
    },
    "Inbox": {
        "uphold": Key(
            "u", "u", "Say no: uphold a block, decline, reject, dismiss", "Nothing here waits for a no.", changes=True
        ),
        "allow": Key("a", "a", "Say yes: allow once, approve, accept", "There is nothing here to allow.", changes=True),
        "accept_locked": Key(
            "A", "A", "Accept a proposal and lock it", "Only a proposal can be accepted.", changes=True
        ),
        "skip": Key("s", "s", "Skip it for now"),
        "false_alarm": Key(
            "f", "f", "False alarm: narrow or drop the rule", "No rule of a decision fired here.", changes=True
        ),
        "restore": Key("b", "b", "Put back what a change replaced", "This did not change a file.", changes=True),
    },
    "Decisions": {
        "rules": Key("R", "R", "Add, change and drop rules", _ACTIVE, changes=True),
        "reaffirm": Key("y", "y", "Reaffirm: yes, it still holds", _ACTIVE, changes=True),
        "outdate": Key(
            "o", "o", "Mark it outdated, or make it active again", "A superseded decision stays so.", changes=True
        ),
        "promote": Key(
            "P", "P", "Promote it to an ADR", "Only an active decision of the log can be promoted.", changes=True
        ),
    },
    "Timeline": {
        "narrow": Key("F", "F", "Filter by agent, file, kind and time"),
        "view": Key("v", "v", "The diff, the file before, or the file after", "This event changed no file."),
        "play": Key("p", "p", "Play or pause the history"),
        "why": Key("w", "w", "Why a line is there", "This event changed no file."),
        "impact": Key("i", "i", "What reverting it would disturb", "This event changed no file."),
        "restore_session": Key(
            "B", "B", "Put back all that its session changed", "This belongs to no session.", changes=True
        ),
        "revive": Key("S", "S", "Sum up where the work stands (revive)"),
        "export": Key("E", "E", "Export a report"),
    },
    "Roadmap": {
        "earlier": Key(
            "plus", "+", "Move the phase up the queue", "Only an upcoming phase has a place in the queue.", changes=True
        ),
        "later": Key(
            "minus",
            "-",
            "Move the phase down the queue",
            "Only an upcoming phase has a place in the queue.",
            changes=True,
        ),
    },
    "Doctor": {
        "fix": Key("x", "x", "Preview the fix, then apply it", "This has no fix that decisis can apply.", changes=True),
        "recheck": Key("c", "c", "Check again"),
    },
    "Moving": {
        "down": Key("j,down", "j ↓", "Down"),
        "up": Key("k,up", "k ↑", "Up"),
        "left": Key("left", "←", "To the column on the left"),
        "right": Key("right", "→", "To the column on the right"),
        "page_down": Key("pagedown", "pgdn", "A page down"),
        "page_up": Key("pageup", "pgup", "A page up"),
        "first": Key("g,home", "g home", "To the top"),
        "last": Key("G,end", "G end", "To the end"),
        "detail_down": Key("J", "J", "Scroll the diff or the detail down"),
        "detail_up": Key("K", "K", "Scroll the diff or the detail up"),
        "next_part": Key("tab", "tab", "Next panel or field"),
        "previous_part": Key("shift+tab", "shift+tab", "Previous panel or field"),
        "next_pane": Key("right_square_bracket", "]", "Next pane"),
        "previous_pane": Key("left_square_bracket", "[", "Previous pane"),
    },
    "Dialogs": {
        "save": Key("ctrl+s", "ctrl+s", "Save a form"),
        "confirm": Key("enter", "enter", "Confirm a question"),
        "widen": Key("ctrl+t,ctrl+g", "ctrl+t", "In a false alarm: drop or narrow the rule (also ctrl+g)"),
    },
    "Everywhere": {
        "palette": Key("ctrl+p,colon", ":", "Find any record or command (also ctrl+p)"),
        "go_back": Key("backspace", "⌫", "Back to where you jumped from", "You have not jumped from anywhere."),
        "undo": Key("z", "z", "Undo your last change", "There is nothing to undo.", changes=True),
        "coverage": Key("M", "M", "Map what is protected against where agents edit"),
        "back": Key("escape", "esc", "Clear the filter, or leave a dialog"),
        "help": Key("question_mark", "?", "These keys"),
        "theme": Key("t", "t", "Light or dark"),
        "quit": Key("q,ctrl+q", "q", "Quit"),
    },
}
KEYS = {name: key for group in GROUPS.values() for name, key in group.items()}


def bind(*names: str, priority: bool = True) -> list[BindingType]:
    """With priority, an action ends before the next key is routed, so fast typing lands where it was meant to."""
    return [Binding(KEYS[name].keys, name, KEYS[name].help, priority=priority, id=name) for name in names]
