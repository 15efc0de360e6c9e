"""The six documents, and the files that point each agent at AGENTS.md."""

from __future__ import annotations

from decisis.insight.documents.starters import start_files, template
from decisis.store.files import read_source
from decisis.store.markdown import inert
from decisis.store.project import Store
from decisis.store.settings import Settings

CURSOR_RULE = ".cursor/rules/decisis-memory.mdc"
PURPOSE_PROMPT = "<!-- What does it do, and why does it exist? -->"
# Each agent's own rules file, and the line that makes it read AGENTS.md.
_IMPORTS = {"claude": ("CLAUDE.md", "@AGENTS.md"), "gemini": ("GEMINI.md", "@./AGENTS.md")}


def write_documents(store: Store, purpose: str = "") -> list[str]:
    """Write whichever are missing, and return their names."""
    from decisis.store.adrs.find import all_adrs

    layout = Settings(store).layout
    values = {
        "project": inert(store.name),
        "purpose": inert(purpose) or PURPOSE_PROMPT,
        "tests": f"`{layout.test_command}` passes" if layout.test_command else "The tests pass",
    }
    texts = {path: template(f"templates/{name}.md", **values) for name, path in layout.documents.items()}
    if layout.adrs_chosen or not all_adrs(store):
        texts[f"{layout.adrs}/README.md"] = template("templates/adr-readme.md")
    texts |= {name: f"{line}\n" for tool, (name, line) in _IMPORTS.items() if tool in layout.ai_tools}
    if "cursor" in layout.ai_tools and read_source(store.absolute(".cursor/rules/persist-memory.mdc")) is None:
        texts[CURSOR_RULE] = template("templates/cursor.mdc")
    return start_files(store, texts)


def missing_imports(store: Store) -> list[str]:
    """What to add to rules files that were already there, and so were left alone."""
    tools, agents_md = Settings(store).layout.ai_tools, read_source(store.absolute("AGENTS.md"))
    return [
        f"Add the line `{line}` to {name}, so that the rules in AGENTS.md are read."
        for tool, (name, line) in _IMPORTS.items()
        if tool in tools and (text := read_source(store.absolute(name))) not in (None, agents_md)
        if "AGENTS.md" not in (text or "")
    ]
