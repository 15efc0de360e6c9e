"""The errors that decisis expects. Each message is one sentence for a person: the cause, then the fix."""

import errno


class DecisisError(Exception):
    """Something that the user can put right."""


class NoStore(DecisisError):
    """The project has not run `decisis init`."""


class NotFound(DecisisError):
    """No record has the id that was given."""


class Invalid(DecisisError):
    """An argument or a file cannot be used as it is."""


class Busy(DecisisError):
    """Another process has held a write lock for too long."""

    @classmethod
    def over(cls, path: str) -> "Busy":
        advice = "let it finish or end it (a suspended job keeps its locks), then try again"
        return cls(f"Another process has locked {path}; {advice}.")


class Stale(DecisisError):
    """The record changed after the caller read it."""


class Misplaced(Invalid, OSError):
    """A link out of the project, a folder or a pipe is where a file should be. It fails as any unusable file does."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.strerror = message.partition(";")[0]


def explained(error: Exception) -> str:
    """The sentence for one of ours, or for what the system refused."""
    if isinstance(error, DecisisError) or not isinstance(error, OSError):
        return str(error)
    fixes = {
        errno.ENOSPC: "free some space",
        errno.EDQUOT: "free some space",
        errno.EFBIG: "raise the limit on file size (`ulimit -f`)",
        errno.EROFS: "make the folder writable",
        errno.EACCES: "check its owner and permissions",
    }
    where = f": {error.filename}" if error.filename else ""
    return f"{error.strerror or error}{where}; {fixes.get(error.errno or 0, 'put that right')} and try again."
