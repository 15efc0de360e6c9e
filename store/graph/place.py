"""Where the graph is kept, which files it reads and how it names things. Light enough for the hook."""

FILE = "graph-1.sqlite"
LANGUAGES = {
    "py": "python",
    "pyi": "python",
    "ts": "typescript",
    "mts": "typescript",
    "cts": "typescript",
    "tsx": "tsx",
    "js": "javascript",
    "jsx": "javascript",
    "mjs": "javascript",
    "cjs": "javascript",
    "go": "go",
    "rs": "rust",
}


def language(path: str) -> str:
    """Empty for a file that the graph cannot parse."""
    stem, _, suffix = path.rpartition(".")
    return LANGUAGES.get(suffix, "") if stem else ""


def declared_name(key: str) -> str:
    """A declaration's key is its name, but `export x` for a script's export and `x@module` for some imports."""
    return key.removeprefix("export ").partition("@")[0]


def family(path: str) -> str:
    """Files of one family can import each other."""
    return name if (name := language(path)) in ("python", "go", "rust") else "script"
