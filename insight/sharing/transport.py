"""Moving chains with the git program, through a bare repository of our own that borrows the user's configuration.

So the user's remotes and credentials apply, while their repository gets no ref and no object: `git push --mirror`
cannot carry a chain off, and deleting one folder takes away all that was fetched.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import shutil
import stat
import subprocess
from collections.abc import Iterable, Iterator
from functools import partial

from decisis.insight.sharing.intake import MOST_FILES, File
from decisis.insight.sharing.layout import Refused
from decisis.insight.sharing.remotes import Remote, without_passwords
from decisis.store.anchors import project_key
from decisis.store.errors import Invalid
from decisis.store.git import git, git_prefix
from decisis.store.places import require_inside
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.words import shorten

_OUTGOING = "refs/outgoing"
_SETTINGS = (
    "core.bare=true core.logAllRefUpdates=false core.fsmonitor=false core.bigFileThreshold=1m core.packedGitLimit=64m "
    "core.packedGitWindowSize=16m gc.autoDetach=false maintenance.autoDetach=false fetch.fsckObjects=true"
)
_FETCH = "--progress --prune --no-prune-tags --no-tags --no-filter --no-recurse-submodules --refmap="
_PUSH = "--progress --no-verify --no-follow-tags --recurse-submodules=no"
# Git gives these to its hooks, and they would lead ours into the user's repository.
_PLACES = "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_NAMESPACE"


class Failed(Invalid):
    """Git's own words for what went wrong."""


class Transport:
    """Use it under `sharing`. Chains are known by name, and `found` has the commit of each that was fetched."""

    def __init__(self, store: Store, remote: Remote, progress: Progress) -> None:
        self.store, self.remote, self.progress = store, remote, progress
        self.prefix = f"refs/decisis/chains/{project_key(git_prefix(store))}/"
        self.found: dict[str, str] = {}
        self.damaged: dict[str, str] = {}
        self.rewound = False  # whether a fetch replaced a chain's commits
        self._create()

    def fetch(self, start: str = "") -> None:
        """The chains whose names start so. One that git cannot deliver must not keep the others away."""
        pattern = f"{self.prefix}{start}*"
        try:
            self._fetch(pattern)
        except Failed:
            names = self._on_remote(pattern)
            remove_transport(self.store)  # the fault may be a lock or an object that a killed run left here
            self._create()
            for name in names:
                try:
                    self._fetch(self.prefix + name)
                except Failed as error:
                    self.damaged[name] = str(error)
        self.found = self._named(self._run("for-each-ref", "--format=%(objectname)%09%(refname)"), start)

    def files(self, name: str) -> dict[str, File]:
        """Sizes come first, so that nothing too large is read."""
        if name in self.damaged:
            raise Refused(f"could not be fetched ({self.damaged[name]})")
        tree = f"{self.found[name]}^{{commit}}^{{tree}}"
        try:
            if int(self._run("cat-file", "-s", tree)) > 100 * MOST_FILES:
                raise Refused(f"is too large: the most is {MOST_FILES:,} files")
            entries = self._run("ls-tree", "-lz", "--full-tree", tree).decode("utf-8", "replace").split("\0")[:-1]
        except Failed:
            raise Refused("is malformed: its ref names no commit") from None
        files = {}
        for facts, _, path in (entry.partition("\t") for entry in entries):
            mode, _, mark, size = facts.split()
            if mode != "100644" or not size.isdigit():
                raise Refused("is malformed: it holds something other than plain files")
            files[path] = File(int(size), mark, partial(self._run, "cat-file", "blob", mark))
        return files

    def commit(self, files: Iterable[tuple[str, bytes]], parent: str | None) -> str:
        """The parent's files and these, streamed to git as they come."""
        who = (git(self.store, "var", "GIT_COMMITTER_IDENT") or "decisis <> 0 +0000").strip()
        head = f"commit {_OUTGOING}\ncommitter {who}\ndata 15\ndecisis ledger\n" + f"from {parent}\n" * bool(parent)
        pieces = ((f"M 100644 inline {name}\ndata {len(data)}\n".encode(), data) for name, data in files)
        stream = itertools.chain([head.encode()], itertools.chain.from_iterable(pieces), [b"done\n"])
        with self._start("fast-import", "--quiet", "--force", "--done", "--depth=0") as process:
            assert process.stdin
            with contextlib.suppress(BrokenPipeError):  # git's own message says why
                process.stdin.writelines(stream)
            errors = process.communicate()[1]
        if process.returncode:
            raise Invalid(f"git could not store the chain ({_cause(errors)}); put that right and try again.")
        return self._run("rev-parse", _OUTGOING).decode().strip()

    def send(self, name: str, commit: str) -> None:
        """Only if the remote's ref is still what was fetched."""
        ref = self.prefix + name
        lease = f"--force-with-lease={ref}:{self.found.get(name, '')}"
        try:
            self._talk("push", *_PUSH.split(), lease, "--", self.remote.given, f"{commit}:{ref}")
        except Failed as error:
            raise Invalid(
                f"{self.remote.name} did not take {ref} ({error}); check that you may push that ref, and try again."
            ) from None
        self._run("update-ref", ref, commit)
        self._run("update-ref", "-d", _OUTGOING)

    def drop_withdrawn(self) -> None:
        """Delete the objects that no chain holds any more."""
        self.progress("Deleting what was withdrawn")
        self._run("update-ref", "-d", _OUTGOING)
        self._run("repack", "-adq")
        self._run("prune", "--expire=now")

    def _create(self) -> None:
        require_inside(folder := transport_folder(self.store))
        if not os.path.isfile(os.path.join(folder, "HEAD")):
            hashes = (git(self.store, "rev-parse", "--show-object-format") or "sha1").strip()
            self._run("init", "-q", "--bare", "--template=", f"--object-format={hashes}")

    def _fetch(self, pattern: str) -> None:
        said = self._talk("fetch", *_FETCH.split(), "--", self.remote.source, f"+{pattern}:{pattern}")
        self.rewound |= b"(forced update)" in said or b"[deleted]" in said

    def _on_remote(self, pattern: str) -> dict[str, str]:
        try:
            # In the user's repository, since ours may be what is broken.
            return self._named(self._run("ls-remote", "--refs", "--", self.remote.source, pattern, ours=False))
        except Failed as error:
            raise Invalid(
                f"{self.remote.name} cannot be reached ({error}); check its address, the network and your credentials."
            ) from None

    def _named(self, listing: bytes, start: str = "") -> dict[str, str]:
        rows = (line.partition("\t") for line in os.fsdecode(listing).split("\n"))
        return {ref.removeprefix(self.prefix): name for name, _, ref in rows if ref.startswith(self.prefix + start)}

    def _run(self, *words: str, ours: bool = True) -> bytes:
        with self._start(*words, ours=ours) as process:
            output, errors = process.communicate()
        if process.returncode:
            raise Failed(_cause(errors))
        return output

    def _talk(self, *words: str) -> bytes:
        """With the remote, showing git's progress."""
        self.progress(f"Contacting {self.remote.name}")
        said = b""
        with self._start(*words) as process:
            assert process.stderr
            while heard := process.stderr.read1():  # type: ignore[attr-defined]
                said = (said + heard)[-100_000:]
                self.progress(without_passwords(b"".join(said.strip().splitlines()[-1:]).decode("utf-8", "replace")))
        if process.returncode:
            raise Failed(_cause(said))
        return said

    @contextlib.contextmanager
    def _start(self, *words: str, ours: bool = True) -> Iterator[subprocess.Popen[bytes]]:
        settings = [f"include.path={os.path.join(self.store.git_common or '', 'config')}", *_SETTINGS.split()]
        settings += [f"core.hooksPath={os.devnull}"]
        settings += [f"remote.{self.remote.given}.mirror=false"] * (self.remote.name != self.remote.url)
        options = [f"--git-dir={transport_folder(self.store)}", *(word for one in settings for word in ("-c", one))]
        env = {name: value for name, value in os.environ.items() if name not in _PLACES.split()} | {"LC_ALL": "C"}
        pipe, command = subprocess.PIPE, ["git", *(options if ours else ()), *words]
        with subprocess.Popen(command, cwd=self.store.checkout, env=env, stdin=pipe, stdout=pipe, stderr=pipe) as run:
            try:
                yield run
            except BaseException:
                run.terminate()
                raise


def transport_folder(store: Store) -> str:
    return os.path.join(store.private, "transport.git")


def remove_transport(store: Store) -> None:
    """It can be fetched again. Git's objects are read-only, and Windows deletes no such file."""
    require_inside(top := transport_folder(store))
    for folder, _, names in os.walk(top) if os.name == "nt" else ():
        for name in names:
            os.chmod(os.path.join(folder, name), stat.S_IWRITE)
    if os.path.exists(top):
        shutil.rmtree(top)


def _cause(errors: bytes) -> str:
    lines = [line.strip() for line in errors.decode("utf-8", "replace").splitlines()]
    said = [
        line for line in lines if line and not re.search(r"\d%|objects: |Total \d|Delta comp|^To |^From |^\*", line)
    ]
    return shorten(without_passwords(" ".join(said)), 400).rstrip(".")
