"""Long work of which only one may run in a project at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from decisis.store.errors import Busy
from decisis.store.files import Appender


@contextmanager
def alone(lock: str, rival: str, patience: float = 30) -> Iterator[None]:
    """`rival` names whatever else may hold that file, as in "Another import"."""
    with ExitStack() as stack:
        try:
            stack.enter_context(Appender(lock, patience=patience))
        except Busy:
            raise Busy(f"{rival} is running in this project; let it finish, then try again.") from None
        yield
