"""`no-import` and `dependency` rules."""

from __future__ import annotations

import re

from decisis.guard.code.imports import split_module
from decisis.guard.code.manifests import Requirement, is_manifest, requirements
from decisis.guard.derive import lexicon, prose
from decisis.guard.derive.ground import Ground
from decisis.guard.rules.dependency import allows_only
from decisis.guard.rules.rule import Rule
from decisis.store import scope
from decisis.store.words import STOP_WORDS

_REACHES = r"(?:imports?|importing|depends? on|references?|includes?|reach(?:es)? into|knows? about|talks? to)"
_FILLER = STOP_WORDS | frozenset(
    "anything layer package packages module modules code directly folder crate header headers".split()
)


def no_imports(ground: Ground) -> list[Rule]:
    folders = ground.folders
    rules = []
    for clause in prose.clauses(ground.text):
        found = re.search(rf"(?i)^(.*?\b(?:never|not|no|nothing|cannot|\w+n't)\b.*?)\b({_REACHES})\b(.*)", clause)
        if not found:
            continue
        strict = found[2].lower().startswith(("import", "depend", "include"))
        objects = re.split(r"\b(?:only|but|except|instead|it|they|go through|in)\b", found[3])[0]
        words = [m for m in prose.mentions(objects) if m.text.lower() not in _FILLER]
        targets = [m.text for m in words if m.is_code or m.known or m.text.lower() in folders]
        targets = targets or [
            m.text for m in words[:3] if strict and (len(words) == 1 or "," in objects or " or " in objects)
        ]
        subjects = [m.text for m in prose.mentions(found[1]) if m.is_code or m.text.lower() in folders]
        origin = next((s for s in subjects if set(map(str.lower, split_module(s))) <= folders), "")
        if ground.project_wide and not origin:
            continue  # a ban everywhere is a `forbid`
        paths = ground.decision.paths
        here = origin if ground.project_wide else scope.fixed_part(paths[0]) if len(paths) == 1 else ""
        rules += [Rule("no-import", here, "->", target.strip("/*")) for target in targets if target != origin]
    return rules


def dependencies(ground: Ground) -> list[Rule]:
    manifests = [source for source in ground.sources if is_manifest(source.path)]
    listed = [requirement for source in ground.sources for requirement in requirements(source)]
    about_versions = re.search(
        r"(?i)\d|\bpin|version|upgrade|bump" if manifests else r"(?i)version|major|\w [\d.]+\b(?! ?[a-z]+s\b)",
        ground.text,
    )
    rules = []
    for mention in ground.said:
        name = re.split(r"(?<=.)[@=<>]", mention.text)[0].strip()
        match = next((item for item in listed if item.is_called(name)), None)
        if match and about_versions and any(map(str.isdigit, match.spec)) and name.lower() not in STOP_WORDS:
            if bound := _bound(ground.text, match, or_as_it_is=bool(manifests)):
                rules.append(Rule("dependency", match.name, *bound))
        elif mention.stance == "refused" and manifests and not (match or ground.project_wide):
            named = mention.known or (mention.direct and name.lower() not in _FILLER and name[:1].isalpha())
            if named:
                rules.append(Rule("dependency", lexicon.KNOWN.get(lexicon.key(name), name), "banned"))
    return rules


def _bound(text: str, current: Requirement, *, or_as_it_is: bool) -> tuple[str, str] | None:
    """The first reading of the text that today's version satisfies."""
    text = text.lower()
    readings = []
    for found in re.finditer(r"(?<![\w.])v?(\d+(?:\.\d+)*)(\.x)?", text):
        lead, rest, version = text[max(0, found.start() - 40) : found.start()], text[found.end() :], found[1]
        negated = re.search(r"\b(?:not|never|no|n't)\b", lead)
        if re.search(r"(?:below|under|before|<) ?(?:version )?$", lead):
            readings.append((">=" if negated else "<", version))
        elif re.search(r"(?:past|beyond|above|at most|up to|<=) ?(?:version )?$", lead) or re.match(
            r" or (?:lower|older|earlier)", rest
        ):
            readings.append(("<=", version))
        elif negated:
            readings += [("<", version), ("!=", version)]
        elif re.search(r"(?:at least|minimum\D*|>=) ?(?:version )?$", lead) or re.match(
            r"\+| or (?:higher|newer|later|above)", rest
        ):
            readings.append((">=", version))
        else:
            readings += [("==", version), ("<=", version)]
    if or_as_it_is:
        readings.append(("==", current.spec.lstrip("=v ")))
    else:  # an image, whose name is often just the service's: the number must be its own version
        readings = [
            reading for reading in readings if reading[1].split(".")[0] == current.spec.lstrip("v").split(".")[0]
        ]
    return next((reading for reading in readings if reading[1] and allows_only(current.spec, *reading)), None)
