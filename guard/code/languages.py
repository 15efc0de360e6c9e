"""What the guard knows of each language: how comments and strings are spelled, and what ends a statement."""

from __future__ import annotations

# An escaped quote opens nothing. Were it tried, a long run of them would be scanned once for each.
_DOUBLE = r'"(?<!\\")(?:[^"\\\n]|\\.)*+"'
_LONG_DOUBLE = r'"(?<!\\")(?:[^"\\]|\\.)*+"'
_SINGLE = r"'(?<!\\')(?:[^'\\\n]|\\.)*+'"
_CHARACTER = r"'(?:[^'\\\n]|\\[^'\n]{1,9}|\\')'"
_TRIPLE = r'"""(?<!\\""")(?:[^"\\]|\\.|"(?!""))*+"""'
_TRIPLE_SINGLE = r"'''(?<!\\''')(?:[^'\\]|\\.|'(?!''))*+'''"
_HASH = r"#[^\n]*"
_SPACED_HASH = r"#(?<!\S#)[^\n]*"
_BLOCK = r"/\*.*?(?:\*/|\Z)"
_SLASHES = rf"/(?<!:/)/[^\n]*|{_BLOCK}"
_NESTING = rf"/\*(?:[^*/]|\*(?!/)|/(?!\*)|/\*.*?\*/)*+\*/|{_SLASHES}"
# The shell's block comment.
_UNREAD_HEREDOC = r":(?<!\S:) +<<-? *['\"]?[A-Z_]+['\"]?\n(?:(?!: +<<).)*?\n\t*[A-Z_]+(?=\n|\Z)"
_QUOTES = rf"{_DOUBLE}|'(?<!\w')[^'\n]*'"
# A `/` starts a pattern where no value precedes it.
_PATTERN = r"/(?:(?<=[(=]/)|(?<=[=,:] /)|(?<=[ \t]{2}/)(?! ))(?![/*>])(?:[^/\\\n]|\\.)++/"
_SCRIPT = rf"{_DOUBLE}|'(?<!\w'){_SINGLE[1:]}|`(?<!\\`)(?:[^`\\]|\\.)*+`|{_PATTERN}"


class Language:
    """`layout` is how statements nest: "indent", "braces", "lines" (one a line, by indent), "sql" or "json"."""

    def __init__(self, name: str, layout: str, comment: str, string: str, *, data: bool = False) -> None:
        self.name = name
        self.layout = layout
        self.comment = comment
        self.string = string
        self.data = data  # settings or text, with no control flow
        self.dashed = data or layout == "lines" and name != "ruby"  # a name may hold `-`
        self.semicolons = name in ("c", "rust", "php")


PYTHON = Language("python", "indent", _HASH, f"{_TRIPLE}|{_TRIPLE_SINGLE}|{_DOUBLE}|{_SINGLE}")
PLAIN = Language("plain", "lines", rf"{_SPACED_HASH}|//(?<!\S//)[^\n]*|;(?<![^\n];)[^\n]*", _QUOTES, data=True)
SHELL = Language("shell", "lines", f"{_SPACED_HASH}|{_UNREAD_HEREDOC}", f"{_LONG_DOUBLE}|{_QUOTES}")
DOCKER = Language("docker", "lines", _SPACED_HASH, _QUOTES)
SQL = Language("sql", "sql", rf"--[^\n]*|{_BLOCK}", r"'(?:[^']|'')*+'")
_TOML = Language("toml", "indent", _HASH, f"{_TRIPLE}|{_TRIPLE_SINGLE}|{_QUOTES}", data=True)
_JSON = Language("json", "json", _SLASHES, f"{_DOUBLE}|{_SINGLE}", data=True)
_CONF = Language(
    "conf", "braces", rf"{_SPACED_HASH}|//(?<!\S//)[^\n]*|/\*(?<!\S/\*)(?:(?!\s/\*).)*?\*/", _QUOTES, data=True
)
_XML = Language("xml", "lines", r"<!--(?:(?!<!--).)*?-->", _QUOTES, data=True)
_RUBY = Language("ruby", "lines", _SPACED_HASH, _QUOTES)
_BY_SUFFIX = {
    suffix: language
    for suffixes, language in (
        ("py pyi pyw ipynb bzl", PYTHON),
        ("js jsx mjs cjs ts tsx mts cts vue svelte astro", Language("js", "braces", _SLASHES, _SCRIPT)),
        ("go", Language("go", "braces", _SLASHES, rf"{_DOUBLE}|`[^`]*`|{_CHARACTER}")),
        ("rs", Language("rust", "braces", _NESTING, rf'#"(?<=r#").*?(?:"#|\Z)|{_LONG_DOUBLE}|{_CHARACTER}')),
        (
            "c h cc cpp cxx hpp hh m mm cs java sol zig",
            Language("c", "braces", _SLASHES, f"{_TRIPLE}|{_DOUBLE}|{_CHARACTER}"),
        ),
        ("kt kts swift scala dart groovy gradle proto", Language("kotlin", "braces", _NESTING, f"{_TRIPLE}|{_QUOTES}")),
        ("php", Language("php", "braces", rf"{_SLASHES}|#(?!\[)[^\n]*", f"{_DOUBLE}|{_SINGLE}")),
        ("rb rake ex exs pl r jl", _RUBY),
        ("lua hs", Language("ruby", "lines", r"--[^\n]*", _QUOTES)),
        ("sql psql ddl", SQL),
        ("sh bash zsh ksh mk ps1", SHELL),
        ("yaml yml", Language("yaml", "lines", _SPACED_HASH, _QUOTES, data=True)),
        ("toml", _TOML),
        ("json jsonc json5 eslintrc babelrc prettierrc", _JSON),
        ("tf tfvars hcl conf nginx css scss less prisma graphql", _CONF),
        ("xml html htm csproj props plist svg config", _XML),
        ("dockerfile containerfile", DOCKER),
    )
    for suffix in suffixes.split()
}
_BY_NAME = {"makefile": SHELL, "justfile": SHELL, "gemfile": _RUBY, "rakefile": _RUBY, "pipfile": _TOML}
_BY_NAME |= {"dockerfile": DOCKER, "containerfile": DOCKER, "caddyfile": _CONF, "jenkinsfile": _BY_SUFFIX["groovy"]}
_DOC_SUFFIXES = ("md", "mdx", "mdc", "markdown", "rst", "adoc", "txt", "org")
_TEST_FOLDERS = {"test", "tests", "__tests__", "testdata", "fixtures", "e2e", "__mocks__"}


def language_of(path: str, text: str = "") -> Language:
    parts = _name(path).split(".")
    known = _BY_SUFFIX.get(parts[-1]) if len(parts) > 1 else None
    if known := known or _BY_NAME.get(parts[0]):
        return known
    if text.startswith("#!"):
        shebang = text[:80].partition("\n")[0]
        return PYTHON if "python" in shebang else _BY_SUFFIX["js"] if "node" in shebang else SHELL
    return PLAIN


def is_doc(path: str) -> bool:
    name = _name(path)
    if name.endswith(".txt") and any(word in path.lower() for word in ("requirements", "constraints", "cmakelists")):
        return False
    return name.rpartition(".")[2] in _DOC_SUFFIXES or name in ("readme", "changelog", "license", "notice")


def is_test(path: str) -> bool:
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0] or name
    return (
        not _TEST_FOLDERS.isdisjoint(folder.lower() for folder in folders)
        or name.lower() in _TEST_FOLDERS
        or folders[:1] in (["spec"], ["specs"])
        or stem.startswith("test_")
        or stem == "conftest"
        or stem.endswith(("_test", "_spec", ".test", ".spec", "Test", "Tests"))
        or any(folder.endswith(".Tests") for folder in folders)
    )


def _name(path: str) -> str:
    return path.rpartition("/")[2].lower()
