"""Manifests and settings files as data. One that does not parse is reported once, and costs only itself."""

from __future__ import annotations

import configparser
import re
import tomllib
import warnings
from typing import Any
from xml.etree import ElementTree

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from decisis.insight.adopt.project import Project, base_of
from decisis.store import jsonc
from decisis.store.words import shorten

Data = dict[str, Any]
_FORMATS = {
    "toml": "toml pipfile",
    "json": "json jsonc",
    "yaml": "yaml yml",
    "ini": "ini cfg importlinter coveragerc",
    "xml": "xml",
}
_ERRORS = (ValueError, YAMLError, configparser.Error, ElementTree.ParseError, RecursionError, TypeError)


class Documents:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._parsed: dict[str, Data | None] = {}

    def get(self, name: str) -> Data | None:
        """None for a file that is mistyped. One in a format that has no parser, such as a Gemfile, is empty."""
        if name not in self._parsed:
            try:
                self._parsed[name] = _parse(name, self.project.read(name))
            except _ERRORS as error:
                self._parsed[name] = None
                self.project.problems.append(_complaint(name, error))
        return self._parsed[name]


def entries(data: object) -> list[Any]:
    """A list's items, a table's keys, or a lone value. XML makes no difference between one item and a list."""
    return list(data) if isinstance(data, list | dict) else [] if data is None else [data]


def table(data: object) -> Data:
    return {str(key): value for key, value in data.items()} if isinstance(data, dict) else {}


def _parse(name: str, text: str) -> Data:
    base = base_of(name)
    known = (kind for kind, names in _FORMATS.items() if {base, base.rpartition(".")[2]} & set(names.split()))
    kind = next(known, "") if text.strip() else ""
    if kind == "toml":
        return tomllib.loads(text)
    if kind == "json":
        return table(jsonc.loads(text))
    if kind == "yaml":
        reader = YAML(typ="safe", pure=True)
        reader.allow_duplicate_keys = True
        reader.constructor.add_constructor(None, lambda *_: None)  # RuboCop's `!ruby/regexp` and the like
        with warnings.catch_warnings(action="ignore"):
            return table(next(iter(reader.load_all(text)), None))
    if kind == "ini":
        sections = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
        sections.read_string(text)
        return {title: dict(section) for title, section in sections.items()}
    return table(_element(ElementTree.fromstring(text.lstrip()))) if kind == "xml" else {}


def _element(element: ElementTree.Element) -> Data | str:
    data: Data = dict(element.attrib)
    for child in element:
        tag, value = child.tag.rpartition("}")[2], _element(child)
        earlier = data.get(tag)
        data[tag] = value if earlier is None else [*earlier, value] if isinstance(earlier, list) else [earlier, value]
    return data or (element.text or "").strip()


def _complaint(name: str, error: Exception) -> str:
    mark = getattr(error, "problem_mark", None)
    stated = re.search(r"line:? +(\d+)", str(error))
    line = f" line {mark.line + 1}" if mark else f" line {stated[1]}" if stated else ""
    cause = shorten(str(getattr(error, "problem", None) or getattr(error, "msg", None) or error), 100)
    return f"{name}{line} cannot be read ({cause}) and was skipped; mend it and run `decisis adopt` again."
