"""Clones of one repository with nothing configured, and the ways in which git brings their work together."""

import shutil
import subprocess

from decisis.insight.sync import sync
from decisis.store.indexer import open_index
from decisis.store.project import find_store
from support.repo import Repo


class Folder(Repo):
    """A checkout that exists already, or a folder with no git."""

    def __init__(self, root):
        self.root = root

    @property
    def store(self):
        return find_store(self.root)

    def tries(self, *words):
        """Whether git succeeded."""
        command = ["git", "-c", "core.editor=true", *words]
        return subprocess.run(command, cwd=self.root, capture_output=True).returncode == 0

    def unmerged(self):
        return self.git("diff", "--name-only", "--diff-filter=U").split()

    def state(self):
        with open_index(self.store) as index:
            return {decision.id: decision.fields for decision in index.newest(retired=True)}

    def copy(self, name):
        return Folder(shutil.copytree(self.root, self.root.with_name(name), symlinks=True))

    def begin(self, how, other):
        """Start a merge or a rebase with another clone's branch, and return whether it went through."""
        self.git("fetch", "-q", str(other.root), "main")
        return self.tries(how, "FETCH_HEAD")

    def take(self, how, other):
        """See it through as a person would, and return the files in which git met a conflict."""
        done, stopped = self.begin(how, other), set()
        while not done:
            assert self.unmerged()
            stopped |= set(self.unmerged())
            sync(self.store)
            self.git("add", "-A")
            done = self.tries(how, "--continue")
        return stopped


def clone(origin, name, *options):
    root = origin.root.with_name(name)
    origin.git("clone", "-q", *options, str(origin.root), str(root))
    return Folder(root)


def every_way(one, other):
    """Four copies, in which each side has merged and rebased onto the other, with the files that conflicted."""
    for how in ("merge", "rebase"):
        for ours, theirs in ((one, other), (other, one)):
            copy = ours.copy(f"{ours.root.name}-{how}")
            yield copy, copy.take(how, theirs)
