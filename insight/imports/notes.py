"""Markdown and Obsidian notes as `note` events, which `query` can search. Nothing in them becomes a decision."""

import hashlib
import os
import re

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from decisis.insight.imports.intake import Intake, Progress
from decisis.insight.imports.values import Table, cut, moment, text
from decisis.store.errors import Invalid, NotFound
from decisis.store.files import read_source
from decisis.store.ledger import Actor
from decisis.store.markdown import Outline, outline
from decisis.store.project import Store
from decisis.store.tree import WorkTree

MAX_NOTES = 10_000
MAX_CHARACTERS = 200_000
_ENDINGS = (".md", ".markdown", ".mdx")


def find_notes(store: Store, folders: list[str]) -> dict[str, str]:
    """Each note's name and file: the project's own that git does not ignore, then those in `folders`."""
    names = (name for name in WorkTree(store).names() if _is_note(name) and name != "AGENTS.md")
    found = {name: store.absolute(name) for name in names if store.relative(store.absolute(name))}
    for given in folders:
        if not os.path.isdir(top := os.path.realpath(given)):
            raise NotFound(f"{given} is not a folder; give --notes the folder that holds the Markdown files.")
        for folder, inner, files in os.walk(top):
            inner[:] = sorted(name for name in inner if name[0] != "." and name != "node_modules")
            for path in (os.path.join(folder, name) for name in sorted(files) if _is_note(name)):
                if os.path.realpath(path).startswith(os.path.join(top, "")):
                    found[store.relative(path) or os.path.relpath(path, os.path.dirname(top)).replace(os.sep, "/")] = (
                        path
                    )
    return found


def add_notes(intake: Intake, notes: dict[str, str], progress: Progress) -> None:
    """A note that has changed is added again."""
    problems, total = intake.outcome.problems, min(len(notes), MAX_NOTES)
    if len(notes) > MAX_NOTES:
        problems.append(f"There are {len(notes):,} notes, and only the last {MAX_NOTES:,} were read.")
    for done, (name, path) in enumerate(list(notes.items())[-MAX_NOTES:]):
        progress("Notes", done + 1, total)
        try:
            source = read_source(path) or ""
        except (OSError, Invalid) as error:
            problems.append(f"{name} was passed over: {error}")
            continue
        key = f"note:{hashlib.sha256(os.fsencode(name) + source.strip().encode()).hexdigest()[:32]}"
        if "\0" in source:
            problems.append(f"{name} was passed over: it is not UTF-8 text.")
        elif source.strip() and not intake.id_of(key):
            content = _content(name, source, problems)
            dates = (moment(text(content, "properties", field)) for field in ("updated", "modified", "date", "created"))
            at = next((date for date in dates if date > "1990"), moment(os.path.getmtime(path)))
            intake.add("note", Actor("unknown"), key, {"path": name, "at": at, "imported": "notes"}, content)


def _is_note(name: str) -> bool:
    return name.lower().endswith(_ENDINGS) and not any(part.startswith(".") for part in name.split("/"))


def _content(name: str, source: str, problems: list[str]) -> Table:
    parts = outline(source)
    properties = _properties(name, parts, problems)
    blocks = (block.text for section in parts.sections for block in section.blocks if block.kind != "code")
    words = re.sub(r"`[^`\n]*`", "", "\n".join([*blocks, *(section.title for section in parts.sections)]))
    listed = properties.get("tags", properties.get("tag", []))
    tags = re.findall(r"[\w/-]+", " ".join(map(str, listed)) if isinstance(listed, list) else str(listed))
    tags += [tag for tag in re.findall(r"(?<!\S)#([\w/-]+)", words) if not tag.isdigit()]
    links = re.findall(r"\[\[([^\[\]|#\\\n]+)[^\[\]\n]{0,300}\]\]", f"{parts.front_matter}\n{words}")
    body = source.lstrip().split("\n", parts.front_matter.count("\n") + 3)[-1] if parts.front_matter else source
    return {
        "title": text(properties, "title") or parts.title or os.path.splitext(os.path.basename(name))[0],
        "text": cut(body.strip(), MAX_CHARACTERS),
        "tags": list(dict.fromkeys(tags)),
        "links": list(dict.fromkeys(link.strip() for link in links)),
        "properties": properties,
    }


def _properties(name: str, parts: Outline, problems: list[str]) -> Table:
    """Every value is read as text. Only text and flat lists are kept, so an alias cannot multiply anything."""
    try:
        found = YAML(typ="base").load(parts.front_matter) if parts.front_matter else {}
    except (YAMLError, RecursionError, TypeError) as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 2
        problems.append(f"{name}:{line}: the front matter is not valid YAML, so it was kept as text.")
        return {"front matter": cut(parts.front_matter)}
    pairs = found.items() if isinstance(found, dict) else ()
    flat = {str(k).lower(): [i for i in v[:100] if isinstance(i, str)] if isinstance(v, list) else v for k, v in pairs}
    return {key: cut(value) for key, value in flat.items() if isinstance(value, str | list)}
