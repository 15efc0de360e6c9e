import fnmatch

from hypothesis import example, given
from hypothesis import strategies as st

from decisis.guard.code.languages import language_of
from decisis.guard.code.lexer import blank_comments, lex
from decisis.guard.code.source import Source
from decisis.guard.derive.derive import derive_from
from decisis.guard.locks import survey
from decisis.guard.rules.rule import EXAMPLES, PATTERNS, parse_rule
from decisis.store import scope
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from support.fuzzing import fuzz, texts
from support.memory import breaks

RULE = [
    *'a b.c md5 lock 3 1.5s `  " , | = == <= != > -> → ( ) () * { } % - @ _ src/ banned is logs top-level'.split(),
    " ",
]
RULE += [" for ", " in ", " under ", " except ", " before ", " | ", *PATTERNS]
CODE = """
a b.c md5 lock MAX timeout self import from as require use def class fn func function if else elif for return raise
case const let = == := => -> : ; , . ( ) [ ] { } < > ! && || + - * / % @ # // /* */ " ' ` \\ $ ${ 3 1.5 0x1f 1e999
true false create table index on dependencies pip install npm lock(a) MAX=3 password="secret"
""".split()
CODE += [" ", " ", "\n", "\n", "\n    ", '"""', "def f(a):\n    ", "function f(a) {", '"a": "1"', "a==1\n"]
PROSE = """
Never Always use keep must not only in before after at most least 3 seconds 1.5 MB md5 bcrypt `lock` lock() MAX
timeout import from instead of no , . ; ( ) ` " - -> depend on pin version == <= src/a.py logs because and or
""".split()
PATHS = (
    "a.py a.ts a.go a.rs a.c a.kt a.php a.rb a.sql a.sh a.yml a.toml a.tf a.xml a.ini a.ipynb Dockerfile package.json"
)
PATHS += " requirements.txt pyproject.toml go.mod pom.xml build.gradle Gemfile setup.py Cargo.toml libs.versions.toml"
SOUND = """forbid md5|forbid lock in logs|forbid b.c for a|keep lock|keep lock(a) in f|value MAX <= 3
|value timeout == 3s|order lock before md5|no-import -> a|dependency a == 1
|dependency a banned|pin `lock(a)`""".replace("\n", "").split("|")

paths = st.sampled_from(PATHS.split())
code = texts(CODE, 30) | texts(CODE, 30, " ")
written = st.builds("{} {}".format, st.sampled_from(list(EXAMPLES)), texts(RULE, 8))


def parsed(text):
    try:
        return parse_rule(text)
    except Invalid:
        return None


@fuzz(400)
@given(written)
@example("pin a in `")
@example("no-import a->->")
@example("forbid md5 except ,")
@example("forbid >` under ==b.c`")
@example("pin a` in <built SQL>")
def test_a_rule_is_refused_or_reads_back_as_it_is_printed(text):
    if rule := parsed(text):
        assert rule.describe()
        assert vars(parse_rule(str(rule))) == vars(rule)


@fuzz()
@given(paths, code)
def test_tokens_keep_their_lines(path, text):
    tokens, lines = lex(language_of(path, text), text)
    assert all(tokens) and len(tokens) == len(lines)
    assert lines == sorted(lines) and all(1 <= line <= text.count("\n") + 1 for line in lines)
    assert blank_comments(path, text).count("\n") == text.count("\n")


@fuzz(300)
@given(paths, code, code, code, st.lists(written, max_size=3))
def test_any_rule_judges_any_edit_and_no_change_breaks_none(path, shared, old, new, own):
    before, after = shared + old, shared + new
    for rule in [*SOUND, *(f"forbid {name}" for name in PATTERNS), *filter(parsed, own)]:
        breaks(rule, path, before, after)
        assert not breaks(rule, path, before, before)
        survey(parse_rule(rule), Source(path, before))


@fuzz()
@given(paths, code, texts(PROSE, 14, " "), texts(PROSE, 8, " "))
def test_derived_rules_parse_and_pass_the_code_that_they_came_from(path, text, words, context):
    decision = Decision({"id": "D1", "decision": words, "context": context, "file_path": path})
    for rule in derive_from(decision, {path: text}):
        assert not breaks(rule, path, text, text)


@fuzz(300)
@given(texts([*"ab*?[]!-{},/.\\~", "**", "..", "C:"], 10), texts(list("ab/."), 6))
def test_any_scope_is_stored_inside_the_project_or_refused(store, pattern, path):
    scope.covers(scope.tidy(pattern, store.root), path, store.root)
    try:
        stored = scope.normalise(store, [pattern])
    except Invalid:
        return
    assert all(name.split("/")[0] not in ("", "..") for name in stored)


@fuzz(300)
@given(
    st.text("ab*?[]!-", min_size=1, max_size=6).filter(lambda glob: "**" not in glob),
    st.text("ab-", min_size=1, max_size=5),
)
def test_a_glob_matches_a_name_as_fnmatch_does(glob, name):
    assert scope.covers(f"src/{glob}", f"src/{name}", "/nowhere") == fnmatch.fnmatchcase(name, glob)
