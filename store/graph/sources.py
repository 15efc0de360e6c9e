"""The files that the graph is made of, and their stamps."""

import os
import subprocess

from decisis.store.errors import Invalid
from decisis.store.files import stamp
from decisis.store.git import GIT
from decisis.store.graph.place import LANGUAGES
from decisis.store.project import CACHE, MEMORY, Store
from decisis.store.redact import redact

# Manifests decide where imports lead, and a tsconfig may extend a JSON file of any name.
_ENDINGS = (*(f".{suffix}" for suffix in LANGUAGES), ".json", "go.mod", "Cargo.toml", "pyproject.toml")
_FOREIGN = {"node_modules", "site-packages", ".venv", "__pycache__", CACHE, MEMORY}
_LIST = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", *(f"--exclude={name}" for name in _FOREIGN))


def stamps(store: Store) -> dict[str, str]:
    """Links are left out: their targets are either listed already or outside the project."""
    found = {}
    for name in project_files(store):
        if name.endswith(_ENDINGS) and not name.endswith(".min.js") and _FOREIGN.isdisjoint(name.split("/")):
            path = f"{store.root}/{name}"
            if (value := stamp(path)) != "missing" and not os.path.islink(path):
                found[name] = value
    names = "\n".join(found)  # a name may itself be a secret; one look at all of them is quicker
    return found if redact(names) == names else {name: found[name] for name in found if redact(name) == name}


def project_files(store: Store) -> list[str]:
    """What git tracks or would offer to. Outside a repository an empty one stands in, so that .gitignore counts."""
    listed = _git(store, *_LIST) if store.checkout else b""
    if not listed:
        import tempfile

        with tempfile.TemporaryDirectory() as empty:
            _git(store, f"--git-dir={empty}", "init", "--bare", "--template=")
            listed = _git(store, f"--git-dir={empty}", "--work-tree=.", *_LIST)
    return listed.decode(errors="replace").split("\0")[:-1]


def _git(store: Store, *words: str) -> bytes:
    # The variables that git gives its hooks hold only at the top of the work tree.
    env = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
    }
    try:
        return subprocess.run(
            [*GIT, *words], cwd=store.root, env=env, stdin=subprocess.DEVNULL, capture_output=True
        ).stdout
    except FileNotFoundError:
        raise Invalid("The code graph needs git to list the project's files; install git and try again.") from None
