"""Handing the terminal to the person's editor."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess

from textual.app import App, SuspendNotSupported

from decisis.screens.pane import host
from decisis.store.errors import Invalid
from decisis.store.project import Store

# The rest take `+LINE FILE`, but for Notepad.
_GOTO = ("code", "code-insiders", "codium", "cursor", "windsurf")
_SUFFIXED = ("subl", "zed", "hx", "helix")


def open_in_editor(app: App[None], store: Store, name: str, line: int = 1) -> None:
    """`name` is absolute, or from the project's root. Returns when the editor has ended."""
    if refusal := host(app).refusal("editor"):
        raise Invalid(refusal)
    path, line = os.path.join(store.root, name), max(line, 1)
    if not os.path.exists(path):
        raise Invalid(f"{name} does not exist, so there is nothing to open.")
    try:
        words = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "", posix=os.name == "posix")
    except ValueError as error:
        raise Invalid(f"$EDITOR cannot be read ({error}); mend it and start decisis again.") from error
    if not words:
        raise Invalid("No editor is set; set $EDITOR and start decisis again.")
    if os.name == "nt":  # there shlex keeps the quotes, and `code` is `code.cmd`
        words = [word.strip('"') for word in words]
        words[0] = shutil.which(words[0]) or words[0]
    program = os.path.splitext(os.path.basename(words[0]))[0].lower()
    place = [f"{path}:{line}"] if program in (*_GOTO, *_SUFFIXED) else [f"+{line}", path][program == "notepad" :]
    failure = None
    try:
        with app.suspend():
            try:
                subprocess.run([*words, *(["--goto"] if program in _GOTO else []), *place], check=False)
            except OSError as error:  # raised in the block, it would leave the app suspended
                failure = error
    except SuspendNotSupported as error:
        raise Invalid(f"An editor cannot be opened from here; open {path} yourself.") from error
    if failure:
        raise Invalid(f"{words[0]} did not start ({failure.strerror}); check $EDITOR.")
