"""What each git hook does, in every project that the commit touches."""

import os
import traceback
from collections.abc import Callable
from functools import partial
from itertools import product

from decisis.guard.fixes.learn import learn_fixes
from decisis.headless.githooks.gates import run_gates
from decisis.headless.githooks.launcher import Launchers
from decisis.insight.capture.commits import anchor_head, record_commit
from decisis.insight.check.change import check_staged
from decisis.insight.check.formats import as_text
from decisis.insight.check.git import git
from decisis.insight.check.people import spend_waivers
from decisis.store.errors import DecisisError
from decisis.store.failures import record_failure
from decisis.store.files import read_exact
from decisis.store.git import git_prefix
from decisis.store.graph.build import keep_up
from decisis.store.indexer import open_index
from decisis.store.ledger import Actor
from decisis.store.patience import hurry
from decisis.store.project import Store, find_checkout, find_store

_STAGED = ("diff", "--cached")
_TOUCHED = {
    "pre-commit": _STAGED,
    "commit-msg": _STAGED,
    "post-commit": ("diff-tree", "-r", "-m", "--root", "--no-commit-id", "HEAD"),
    "post-merge": ("diff", "ORIG_HEAD", "HEAD"),
}
_SCISSORS = " ------------------------ >8 ------------------------"


def run_hook(hook: str, message_file: str, actor: Actor, tell: Callable[[str], None]) -> bool:
    """Whether git may go on. A step that breaks stops neither git nor the others: it says so and leaves a record."""
    hurry(long_work=True)
    check, gates = partial(_check, actor=actor, tell=tell), partial(run_gates, hook=hook, actor=actor, tell=tell)
    steps: dict[str, list[Callable[[Store], bool | None]]] = {
        "pre-commit": [check, partial(_examine, tell=tell), gates],
        "commit-msg": [partial(_add_trailers, path=os.path.abspath(message_file))],
        "post-commit": [_catch_up, partial(record_commit, agent=None if actor.person else actor.name)],
        "post-merge": [_catch_up, anchor_head],
        "pre-push": [gates],
    }
    goes_on = True
    for store, step in product(_projects(hook), steps[hook]):
        try:
            # The project's own commands may take minutes, which a commit that is stopped anyway need not wait for.
            if goes_on or step is not gates:
                goes_on &= step(store) is not False
        except Exception as error:  # noqa: BLE001 - whatever went wrong, the commit is the person's work
            cause = str(error) if isinstance(error, DecisisError) else repr(error)
            record_failure(store, f"The {hook} hook failed: {cause}", traceback.format_exc())
            if not hook.startswith("post-"):
                tell(f"decisis: a step of the {hook} hook failed, so git goes on without it: {cause}")
    return goes_on


def _projects(hook: str) -> list[Store]:
    checkout = find_checkout(os.path.realpath(os.getcwd()))
    if checkout is None:
        return []
    # A first pull leaves no ORIG_HEAD.
    listing = (*_TOUCHED[hook], "--name-only", "--no-renames", "-z", "--") if hook in _TOUCHED else None
    names = os.fsdecode(git(checkout, *listing, allowed=(0, 128))) if listing else ""
    switches = Launchers(Store(checkout).git_common or "").projects
    # A push, or a commit of no file, concerns every project.
    folders = {os.path.dirname(name) for name in names.split("\0")} if names else {"", *switches}
    found = {store.root: store for folder in sorted(folders) if (store := find_store(os.path.join(checkout, folder)))}
    return [own for own in found.values() if own.checkout == checkout and switches.get(git_prefix(own), True)]


def _check(store: Store, actor: Actor, tell: Callable[[str], None]) -> bool:
    report = check_staged(store, actor)
    if report.results or report.loosened or report.errors or report.governing:
        errors = [f"not evaluated: {error}" for error in report.errors]
        tell("\n".join([f"decisis{f' in {report.prefix}' if report.prefix else ''}:", *errors, as_text(report)]))
    for error in report.errors[:10]:
        record_failure(store, error)
    return not report.count("block")


def _examine(store: Store, tell: Callable[[str], None]) -> bool:
    from decisis.headless.doctor.commit import before_commit

    return before_commit(store, tell)


def _add_trailers(store: Store, path: str) -> None:
    waivers = check_staged(store, None).waivers
    if not waivers:
        return
    checkout = store.checkout or store.root
    # Git says in this way that no editor was used, and then a line that starts with `#` is no comment.
    options = ("-c", "core.commentChar=\x01") if os.environ.get("GIT_EDITOR") == ":" else ()
    written = (read_exact(path) or "").partition(_SCISSORS)[0]
    # An empty message is how a person calls a commit off, and a trailer would undo that.
    if git(checkout, *options, "stripspace", "--strip-comments", stdin=written).strip():
        trailers = [f"--trailer={waiver.trailer}" for waiver in waivers]
        placing = ("--in-place", "--no-divider", "--where=end", "--if-exists=addIfDifferent", "--if-missing=add")
        git(checkout, *options, "interpret-trailers", *placing, *trailers, path)


def _catch_up(store: Store) -> None:
    spend_waivers(store)
    with open_index(store):
        learn_fixes(store)
    keep_up(store)
