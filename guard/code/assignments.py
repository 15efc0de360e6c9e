"""Every place where a file gives a name a value, in whichever way its language does that."""

from __future__ import annotations

from functools import lru_cache

from decisis.guard.code.assigned_in_code import Assignment, in_code
from decisis.guard.code.assigned_in_settings import in_settings
from decisis.guard.code.source import Source


@lru_cache(maxsize=2)  # the two sides of an edit, which every `value` rule asks for
def assignments(source: Source) -> list[Assignment]:
    found = []
    for statement in source.statements:
        if statement.dead or statement in source.import_statements or statement.logs:
            continue
        if source.language.dashed:
            found += in_settings(statement, source.language.name)
        else:
            found += in_code(statement, source.language.name)
    return found
