"""Where a project keeps its Markdown memory, and the commands that gate its commits. Light enough for the hook."""

from __future__ import annotations

from decisis.store.spelling import existing_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The six documents, under the docs folder.
DOCUMENTS = {
    "product": "00-product/PRODUCT.md",
    "security": "20-security/SECURITY_MODEL.md",
    "quality": "50-quality/QUALITY_GATES.md",
    "standards": "60-engineering/ENGINEERING_STANDARDS.md",
    "conventions": "60-engineering/CONVENTIONS.md",
    "lessons": "60-engineering/LESSONS.md",
}
AI_TOOLS = ("claude", "codex", "cursor", "gemini", "generic")


class Layout:
    """Get one from `Settings(store).layout`. Every path is project-relative, with `/`."""

    def __init__(self, values: dict[str, Any], root: str = "") -> None:
        self._root = root
        self.docs: str = values.get("docs_dir", "docs")
        self.adrs: str = values.get("adr_dir") or self.in_docs("adrs")
        self.adrs_chosen = "adr_dir" in values  # if not, new records join those that the project already has
        self.features: str = values.get("features_dir") or self.in_docs("40-features")
        self.modules: str = values.get("modules_dir") or self.in_docs("30-modules")
        self._listings: dict[str, dict[str, str]] = {}
        self.has_documents: bool = values.get("documents", False)  # the project has asked for the six documents
        self.from_persist: bool = values.get("persist", False)
        self.ai_tools: list[str] = values.get("ai_tools", list(AI_TOOLS[:4]))
        self.test_command: str = values.get("test_command", "")
        self.pre_commit_gates: list[str] = values.get("pre_commit_gates", [])
        self.pre_push_gates: list[str] = values.get("pre_push_gates", [])
        self.asks_why: bool = values.get("fence_enabled", True)
        self.prompt_hook: bool = values.get("context_hook", True)

    @property
    def cards(self) -> str:
        return self._as_saved("context")

    @property
    def fences(self) -> str:
        return self._as_saved("60-engineering/FENCES.md")

    @property
    def documents(self) -> dict[str, str]:
        return {name: self.document(name) for name in DOCUMENTS}

    def document(self, name: str) -> str:
        return self._as_saved(DOCUMENTS[name])

    def _as_saved(self, path: str) -> str:
        """`fences.md` is `FENCES.md` on a teammate's Mac, and so it is here."""
        name = self.in_docs(path)
        return existing_name(self._root, name, self._listings) if self._root else name

    def in_docs(self, path: str) -> str:
        return path if self.docs == "." else f"{self.docs}/{path}"
