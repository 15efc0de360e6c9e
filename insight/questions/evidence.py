"""Whether tests ran and passed after a session's last change of code. Light enough for the hook."""

from __future__ import annotations

import os

from decisis.guard.code.languages import is_doc, is_test
from decisis.store.files import read_exact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from decisis.store.ledger import Event
    from decisis.store.project import Store

_NOT_CODE = ("png", "jpg", "jpeg", "gif", "svg", "ico", "pdf", "log", "gitignore", "gitattributes")
_TEST_SETTINGS = ("pytest.ini", "tox.ini", "noxfile.py", "phpunit.xml", ".rspec", "Cargo.toml")
_TEST_SCRIPTS = ("test", "tests", "runtests", "run_tests", "run-tests")
_MOST_FOLDERS = 40


class Evidence:
    """Give it events, newest first. It reads as far back as the last test that passed."""

    def __init__(self, newest: Iterable[Event], session: str) -> None:
        self.tests: list[Event] = []  # run since the last change, newest first
        self.untested: dict[str, Event] = {}  # by path, the last change that no passing test has followed
        first: dict[str, Event] = {}
        passed: Event | None = None
        for event in newest:
            if event["kind"] == "test":
                # A command's changes are recorded when it ends, which may be after its test.
                own = all(change["cause"] and change["cause"] == event["cause"] for change in first.values())
                if own:
                    self.untested, first = {}, {}
                    self.tests.append(event)
                elif event["data"].get("passed"):
                    break
                passed = passed or (event if event["data"].get("passed") else None)
            elif event["kind"] == "change" and event["session"] == session and is_code_change(event):
                if passed:
                    break
                self.untested.setdefault(event["data"]["path"], event)
                first[event["data"]["path"]] = event
        self.untested = {path: last for path, last in self.untested.items() if not _cancel(first[path], last)}

    @property
    def passed(self) -> bool | None:
        """By the last run since the last change; None where there was none, or its result is not known."""
        return self.tests[0]["data"].get("passed") if self.tests else None


def is_code_change(change: Event) -> bool:
    data = change["data"]
    path, own = str(data.get("path", "")), data.get("via") != "git" and data.get("skipped") != "ignored"
    return own and not is_doc(path) and path.rpartition(".")[2].lower() not in _NOT_CODE


def has_tests(store: Store) -> bool:
    """By the names in the project's upper folders, or else by its package's or Makefile's own word."""
    folders = [store.root]
    for number, folder in enumerate(folders):
        if number == _MOST_FOLDERS:
            break
        for entry in list(os.scandir(folder)) if os.access(folder, os.R_OK) else ():
            named = is_test(entry.name) or entry.name.partition(".")[0] in _TEST_SCRIPTS
            if entry.name in _TEST_SETTINGS or (named and not is_doc(entry.name)):
                return True
            if entry.is_dir(follow_symlinks=False) and entry.name[0] not in "._":
                folders += [] if entry.name in ("node_modules", "venv", "vendor", "target") else [entry.path]
    scripts, targets = (_text(store, name) for name in ("package.json", "Makefile"))
    return ('"test":' in scripts and "no test specified" not in scripts) or "\ntest:" in f"\n{targets}"


def _text(store: Store, name: str) -> str:
    return (read_exact(store.absolute(name)) or "") if os.path.isfile(store.absolute(name)) else ""


def _cancel(first: Event, last: Event) -> bool:
    """Whether a file ended as it began."""
    if first["data"].get("from") or first["data"].get("skipped") or last["data"].get("skipped"):
        return False
    created, deleted = first["data"].get("action") == "created", last["data"].get("action") == "deleted"
    return (created and deleted) or bool(
        last["data"].get("after") and first["data"].get("before") == last["data"]["after"]
    )
