"""Which of the user's remotes a chain goes to or comes from."""

from __future__ import annotations

import os
import re
import shutil
from dataclasses import dataclass

from decisis.store.errors import Invalid
from decisis.store.git import git
from decisis.store.project import Store
from decisis.store.redact import redact


@dataclass(frozen=True)
class Remote:
    """`given` and `source` are for git, and may hold a password. `name` and `url` are for showing and storing."""

    given: str
    source: str  # where to read what `given` holds
    name: str
    url: str


def find_remote(store: Store, given: str | None, *, pushing: bool = False) -> Remote:
    """A remote's name, an address or a folder. Without one: the branch's remote, origin, or the only one."""
    if shutil.which("git") is None:
        raise Invalid("Sharing the ledger needs the git program; install it, or put it on PATH.")
    if not store.git_common:
        raise Invalid("This project is not in a git repository; carry its ledger with `decisis export` instead.")
    names = (git(store, "remote") or "").split()
    given = _default(store, names) if given is None else given
    if given in names:
        fetched, pushed = _urls(store, given), _urls(store, given, "--push", "--all")
        urls = pushed if pushing else fetched
        source = given if urls == fetched else urls[0]
        return Remote(given, source, without_passwords(given), without_passwords(", ".join(urls)))
    if os.path.exists(given):
        given = os.path.abspath(given)
    elif ":" not in given or given.startswith("-"):
        known = f"use one of {', '.join(names)}, or an address" if names else "add it with `git remote add NAME URL`"
        raise Invalid(f"{given!r} is neither a remote nor a repository; {known}.")
    return Remote(given, given, without_passwords(given), without_passwords(given))


def without_passwords(text: str) -> str:
    return redact(re.sub(r"(?<=://)[^/\s]*@", "", text))


def _urls(store: Store, name: str, *options: str) -> list[str]:
    return (git(store, "remote", "get-url", *options, "--", name) or name).splitlines()


def _default(store: Store, names: list[str]) -> str:
    if not names:
        raise Invalid("This repository has no remote; add one with `git remote add origin URL`, or name an address.")
    branch = (git(store, "branch", "--show-current") or "").strip()
    tracked = (git(store, "config", f"branch.{branch}.remote") or "").strip()
    for name in (tracked, "origin", *(names if len(names) == 1 else ())):
        if name in names:
            return name
    raise Invalid(f"This repository has several remotes; name one of {', '.join(names)}.")
