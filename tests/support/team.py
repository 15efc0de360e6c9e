"""Clones of one bare remote, each with an agent whose work is recorded."""

import subprocess
from pathlib import Path

from decisis.insight.questions.why import why
from decisis.insight.sharing.intake import sharing
from decisis.insight.sharing.pull import pull
from decisis.insight.sharing.push import Push
from decisis.insight.sharing.remotes import find_remote
from decisis.store.create import create_store
from decisis.store.ledger import PERSON, Actor, Ledger
from decisis.store.project import Store
from decisis.store.snapshots import record_change
from support.repo import Repo

CART = """def total(items):
    return sum(item.cents for item in items)


def is_empty(items):
    return not items


def describe(items):
    return ", ".join(item.name for item in items)
"""


class Remote:
    def __init__(self, folder, files=None, projects=("",), shared=True):
        self.folder, self.path, self.shared = Path(folder), Path(folder) / "remote.git", shared
        seed = Repo(self.folder / "seed", files or {"cart.py": CART})
        for project in projects:
            create_store(Store(seed.root / project), shared=shared)
        seed.commit("Add memory")
        seed.git("clone", "-q", "--bare", ".", str(self.path))

    def git(self, *words, stdin=None):
        return subprocess.run(["git", *words], cwd=self.path, input=stdin, check=True, capture_output=True).stdout

    def clone(self, who, *options):
        self.git("clone", "-q", "-c", f"user.name={who}", *options, self.path.as_uri(), str(self.folder / who))
        if not self.shared:
            create_store(Store(self.folder / who), shared=False)
        return Clone(self.folder / who)

    def refs(self):
        return self.git("for-each-ref", "--format=%(refname)", "refs/decisis").decode().split()

    def reachable(self):
        """Every byte that a fetch of the chains could bring."""
        names = b"\n".join(line[:40] for line in self.git("rev-list", "--objects", *self.refs()).splitlines())
        return self.git("cat-file", "--batch", stdin=names + b"\n")

    def files(self, ref):
        names = self.git("ls-tree", "--name-only", ref).decode().split()
        return {name: self.git("cat-file", "blob", f"{ref}:{name}") for name in names}

    def put(self, ref, files, mode="100644"):
        blobs = {name: self.git("hash-object", "-w", "--stdin", stdin=data).decode() for name, data in files.items()}
        rows = "".join(f"{mode} blob {blob.strip()}\t{name}\n" for name, blob in blobs.items())
        tree = self.git("mktree", stdin=rows.encode()).decode().strip()
        self.git("update-ref", ref, self.git("commit-tree", tree, "-m", "By hand").decode().strip())


class Clone(Repo):
    def __init__(self, root):
        self.root, self.store = Path(root), Store(root)
        self.session = f"{self.root.name}-session"

    def ask(self, prompt, changes):
        """The agent answers a prompt by giving these files a new text, or with None by deleting them."""
        actor = Actor("claude-code", self.session)
        with Ledger(self.store) as ledger:
            cause = ledger.append("prompt", actor, {}, {"text": prompt})["id"]
            for name, text in changes.items():
                before = self.read(name) if (self.root / name).exists() else None
                (self.root / name).unlink() if text is None else self.write(name, text)
                event = record_change(ledger, actor, name, before, text, cause=cause, via="tool")
        return event if changes else None

    def swap(self, prompt, old, new, name="cart.py"):
        assert old in self.read(name)
        return self.ask(prompt, {name: self.read(name).replace(old, new)})

    def push(self, remote=None):
        with sharing(self.store):
            sending = Push(self.store, find_remote(self.store, remote, pushing=True))
            leaving = sending.preview(prepare=True)
            sending.send(PERSON)
        return leaving

    def pull(self, remote=None):
        return [one for one in pull(self.store, find_remote(self.store, remote)) if one.status != "own"]

    def publish(self, message="Work"):
        self.commit(message)
        self.git("pull", "-q", "--rebase")
        self.git("push", "-q")
        return self.push()

    def update(self):
        self.git("pull", "-q", "--rebase")
        return self.pull()

    def line(self, text, name="cart.py"):
        return next(n for n, line in enumerate(self.read(name).split("\n"), 1) if text in line)

    def why(self, text, name="cart.py"):
        return why(self.store, name, self.line(text, name))
