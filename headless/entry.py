"""The `decisis` program. A hook and doctor are sent on before anything heavy is imported."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from decisis.store.project import Store


def main() -> None:
    if sys.platform == "win32":
        from decisis.headless.windows import prepare

        prepare()
    if sys.argv[1:2] == ["hook"] and {"-h", "--help"}.isdisjoint(sys.argv):
        from decisis.headless.hook.run import run_hook

        run_hook(sys.argv[2:])
    from decisis.headless.exits import ERROR, run_and_exit

    # For these two, 1 is a finding.
    on_error = 2 if sys.argv[1:2] in (["doctor"], ["check"]) else ERROR
    run_and_exit(_doctor if sys.argv[1:] in (["doctor"], ["doctor", "--json"]) else _command, on_error=on_error)


def _doctor() -> int:
    from decisis.headless.doctor.run import run_doctor

    return run_doctor(as_json="--json" in sys.argv)


def _command() -> int:
    from decisis.headless.commands.group import Faces, run_command

    return run_command(Faces(_open_app, _serve_dashboard))


def _open_app(root: str, triage: bool) -> None:
    from decisis.headless.doctor.supply import supply_checks
    from decisis.store.project import Store, find_checkout, find_store
    from decisis.tui.app import run_app

    supply_checks()
    if store := find_store(root):
        run_app(_whole(store), triage=triage)
    else:
        from decisis.headless.setup.first_run import first_steps

        store = Store(find_checkout(root) or root)
        run_app(store, steps=first_steps(store))


def _serve_dashboard(store: Store, port: int, write: bool, announce: Callable[[str], None]) -> None:
    from decisis.tui.dashboard.server import Dashboard

    program = [sys.executable, "-P", "-c", f"from {__name__} import open_tab; open_tab(read_only={not write})"]
    Dashboard(f"{store.name} · decisis{'' if write else ' (read-only)'}", [*program, store.root]).serve(port, announce)


def open_tab(*, read_only: bool) -> None:
    """What the dashboard runs for each browser tab."""
    from decisis.headless.doctor.supply import supply_checks
    from decisis.store.project import require_store
    from decisis.tui.dashboard.tab import run_tab

    supply_checks()
    run_tab(_whole(require_store(sys.argv[1])), read_only=read_only)


def _whole(store: Store) -> Store:
    """A later release's memory is refused before the app starts, where each pane would say so."""
    from decisis.store.indexer import open_index
    from decisis.store.readable import readable

    with open_index(readable(store)):
        return store
