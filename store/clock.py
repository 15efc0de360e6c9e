"""Timestamps as Codevira writes them, which sort as strings."""

from decisis.store.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import UTC, datetime, timedelta
else:  # the same objects, for the hook: Python 3.11's `datetime` first defines them all in Python
    from _datetime import UTC, datetime, timedelta


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def parse(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def moment(text: str, *, end: bool = False) -> str:
    """A typed date, time or age such as `2h`, in the form of `now`. With `end`, a date is its last moment."""
    text = text.strip()
    units = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
    try:
        if text[:-1].isdigit() and text[-1].lower() in units:
            found = datetime.now(UTC) - timedelta(**{units[text[-1].lower()]: int(text[:-1])})
        else:
            found = datetime.fromisoformat(text) + timedelta(days=1, microseconds=-1) * (end and len(text) <= 10)
        return found.astimezone(UTC).isoformat(timespec="microseconds")
    except (ValueError, OverflowError):
        raise Invalid(f"{text!r} is not a time; write it like 2026-01-31, 2026-01-31T14:00 or 2h.") from None


def local(text: str, pattern: str) -> str:
    """In local time. A hand-written value that is no time is left out."""
    found = parse(text)
    return found.astimezone().strftime(pattern) if found and 1970 < found.year < 3000 else ""
