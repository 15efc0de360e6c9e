"""What a commit's message says about it."""

import re

_FIX = r"(?:hot|bug|quick)?-?fix"
_SAYS_FIX = re.compile(
    rf"(?<![\w/.-]){_FIX}(?:es|ing)?(?![\w-]|\.\w)"
    # In the middle of a clause "fixed" is an adjective, as in "Use a fixed seed".
    rf"|(?:^\W*|[:,;.+&\])-]\s+|\band\s+|^[a-z]+-\d+\s+){_FIX}ed(?![\w-])|\bfixed\W*$|^\W*bug\s*[:\]]",
    re.IGNORECASE,
)
_FIXES_ISSUE = re.compile(
    r"\bfix(?:e[sd])?:?\s+(?:(?:issue|bug)\s+)?(?:[\w./-]*#\d|gh-\d|https?://|(?-i:[A-Z]+-\d))", re.I
)
_FIXES_TRAILER = re.compile(r"^fixes:\s+[0-9a-f]{7,}\b", re.IGNORECASE | re.MULTILINE)
_OTHER_TYPE = re.compile(r"(?:feat|feature|refactor|perf|chore|build|ci)(?:\(.*?\))?!?:", re.IGNORECASE)
_NEVER = re.compile(r"(?:docs?|style|tests?)(?:\(.*?\))?!?:|(?:revert|fixup!|squash!|amend!)\W", re.IGNORECASE)

_CHORE = (
    r"(?:typos?|spelling|misspellings?|grammar|wording|lint|lints|linter|linting|flake8|pep-?8|pylint|ruff|eslint"
    r"|clippy|gofmt|golint|rubocop|prettier|(?:code|coding)[ -]style)"
)
_SMALL = r"(?:a|an|the|some|few|more|two|another|minor|small|several|various|up)"
_ONLY_CHORE = re.compile(
    rf"{_FIX}\w*(?:\(.*?\))?!?:?\s+(?:{_SMALL}\s+)*(?:{_CHORE}|formatting(?=\W*$)|style(?=\W*$))"
    r"(?=\s*$|\s*[^\w\s]|\s+(?:in|on|of|for|from|at|errors?|warnings?|issues?|mistakes?|violations?)\b)"
    rf"|\b{_CHORE}\s+fix(?:e[sd])?\b|^fix\((?:{_CHORE}|docs?|style|tests?)\)",
    re.IGNORECASE,
)
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40})", re.MULTILINE)


def subject_of(message: str) -> str:
    return message.removeprefix("\ufeff").strip().partition("\n")[0].strip()


def is_fix(message: str, *, merge: bool = False) -> bool:
    """A merge counts only where a person titled it as a fix; otherwise its commits speak for themselves."""
    subject = subject_of(message)
    if _NEVER.match(subject) or (merge and subject.lower().startswith("merge")):
        return False
    rest, chores = _ONLY_CHORE.subn("", subject)
    if _SAYS_FIX.search(rest) and not _OTHER_TYPE.match(subject) and not (chores and not re.search(r"[,;]|and ", rest)):
        return True
    return not chores and bool(_FIXES_ISSUE.search(message) or _FIXES_TRAILER.search(message))


def reverted_by(message: str) -> list[str]:
    return _REVERTS.findall(message)
