"""The files that commits changed within one project, which may be a folder of a larger repository."""

from collections.abc import Iterator

import pygit2
from pygit2.enums import DeltaStatus, DiffFind, FileMode

from decisis.store import git

MAX_BLOB_BYTES = 500_000
_FILE_MODES = (FileMode.BLOB, FileMode.BLOB_EXECUTABLE)

Changed = tuple[str, pygit2.Object | None, pygit2.Object | None]


def entry_at(tree: pygit2.Tree | None, path: str) -> pygit2.Object | None:
    return tree[path] if tree is not None and path in tree else None


def project_tree(commit: pygit2.Commit, folder: str) -> pygit2.Tree | None:
    tree = entry_at(commit.tree, folder) if folder else commit.tree
    return tree if isinstance(tree, pygit2.Tree) else None


def changed_files(old: pygit2.Tree | None, new: pygit2.Tree | None, folder: str = "") -> Iterator[Changed]:
    """Path, old file and new file. libgit2's diff visits every file of both trees; this skips equal folders."""
    olds, news = ({entry.raw_name: entry for entry in tree or ()} for tree in (old, new))
    for name in olds.keys() | news.keys():
        pair = olds.get(name), news.get(name)
        if name is None or (pair[0] is not None and pair[1] is not None and pair[0].id == pair[1].id):
            continue
        path = folder + name.decode("utf-8", "replace")
        old_tree, new_tree = (entry if isinstance(entry, pygit2.Tree) else None for entry in pair)
        if old_tree or new_tree:
            yield from changed_files(old_tree, new_tree, f"{path}/")
        old_file, new_file = (each if each is not None and each.filemode in _FILE_MODES else None for each in pair)
        if old_file is not None or new_file is not None:
            yield path, old_file, new_file


def renames(old: pygit2.Tree, new: pygit2.Tree, changed: list[Changed]) -> dict[str, str]:
    if all(before is not None for _, before, _ in changed) or all(after is not None for _, _, after in changed):
        return {}
    diff = old.diff_to_tree(new)
    diff.find_similar(DiffFind.FIND_RENAMES, rename_limit=100)
    return {
        delta.old_file.raw_path.decode("utf-8", "replace"): delta.new_file.raw_path.decode("utf-8", "replace")
        for delta in diff.deltas
        if delta.status == DeltaStatus.RENAMED
    }


def text_of(file: pygit2.Object | None) -> str | None:
    """A committed file's text as `read_source` would give it; None for a binary or very large one."""
    if not isinstance(file, pygit2.Blob) or file.size > MAX_BLOB_BYTES or b"\0" in file.data:
        return None
    return git.text_of(file.data)
