"""Fuzzing is short and the same on every run. FUZZ_EXAMPLES=N makes it N random examples for each property."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

LONG_RUN = int(os.environ.get("FUZZ_EXAMPLES") or 0)
AWKWARD = [
    "\0",
    "\r",
    "\r\n",
    "\x0c",
    "\x85",
    "\u2028",
    "\ufeff",
    "\xa0",
    "é",
    "İ",
    "ß",
    "²",
    "٣",
    "決",
    "😀",
    "9" * 5000,
]


def fuzz(examples=150):
    return settings(
        max_examples=LONG_RUN or examples,
        derandomize=not LONG_RUN,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def texts(pieces, most=25, joint=""):
    """Text that is mostly a language's own pieces, in any order."""
    own = st.sampled_from(pieces)
    return st.lists(st.one_of(own, own, own, st.sampled_from(AWKWARD), st.text(max_size=2)), max_size=most).map(
        joint.join
    )
