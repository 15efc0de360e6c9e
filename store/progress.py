"""How long work says where it is."""

from collections.abc import Callable

Progress = Callable[[str], None]
