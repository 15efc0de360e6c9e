"""Every file that a person may edit, in the forms in which editors and people save it."""

import json
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import pytest

from decisis.guard.edit import Edit
from decisis.guard.fixes.messages import is_fix
from decisis.guard.locks import broken_locks
from decisis.headless.setup.document import Document
from decisis.insight import decisions, roadmap
from decisis.insight.check.trailers import parse_trailers
from decisis.insight.fences.changes import add_fence, lock_fence
from decisis.insight.graph.playbooks import playbook
from decisis.store import jsonc
from decisis.store.adrs.find import all_adrs
from decisis.store.agents_md import update_agents_md
from decisis.store.create import create_store, set_options
from decisis.store.files import as_read, read_exact, read_source, replace_text
from decisis.store.index import quick_index
from decisis.store.indexer import open_index
from decisis.store.ledger import PERSON
from decisis.store.markdown import outline
from decisis.store.notes.cards import add_card, read_cards
from decisis.store.notes.conventions import add_convention, read_conventions
from decisis.store.notes.documents import read_document, rewrite_document
from decisis.store.notes.fences import read_fences
from decisis.store.notes.index import Notes
from decisis.store.notes.lessons import add_lesson, read_lessons
from decisis.store.notes.problems import note_problems
from decisis.store.partial import NEWEST
from decisis.store.project import Store
from decisis.store.records import Records
from decisis.store.roadmap import read_roadmap
from decisis.store.roadmap_file import parse_list
from decisis.store.settings import Settings
from support.repo import AUTH, BCRYPT, MD5, denied

WORDS = "Café, Привет and 決定"
CODE = "src/café.py"
ADR = "docs/adr/0001-sécurité.md"
RECORD = f"""# 1. Hash with bcrypt

## Status

Accepted

## Décision

{WORDS} use bcrypt.

## Applies To

- `{CODE}`

## Guard

Locked: yes

- forbid md5
- `keep bcrypt`
"""
MADR = "---\nstatus: accepted\nlocked: true\n---\n" + re.sub("## Status|Accepted|Locked: yes", "", RECORD)
FORMS = {
    "bom": lambda text: f"\ufeff{text}",
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "notepad": lambda text: "\ufeff" + text.rstrip("\n").replace("\n", "\r\n"),
    "no-final-newline": lambda text: text.rstrip("\n"),
    "blank-lines": lambda text: "\n\n" + text.replace("\n\n", "\n\n \n\n") + "\n\n",
    "trailing-spaces": lambda text: text.replace("\n", " \n"),
    "nfd": lambda text: unicodedata.normalize("NFD", text),
}


class File(NamedTuple):
    path: str
    text: str
    read: Callable
    write: Callable = lambda store: None
    cased: str = ""  # a pattern for the keys, values and headings whose letter case says nothing


def settings(store):
    found = Settings(store)
    modes = [found.mode("lock"), found.mode("lock", "D0ABCDEF"), found.mode("fix")]
    return modes, found.agents_md, found.layout.docs, found.capture, found.layout.test_command, found.problems


def plan(store):
    found = read_roadmap(store)
    return [(p.place, p.number, p.name, p.status, p.texts("depends_on")) for p in found.phases], found.problems


def broken(store, path=CODE, old=BCRYPT, new=MD5):
    """The rules that stop an edit, by way of the index, as in the hook."""
    before = read_source(store.absolute(path))
    assert old in before
    with open_index(store) as index:
        locks = [decision for decision in index.governing(path) if decision.binding]
    return sorted({f.rule for f in broken_locks(store, Edit(path, before, before.replace(old, new)), locks, [])})


def adrs(store):
    return [(adr.id, adr.status, adr.title, adr.decision, adr.problems) for adr in all_adrs(store)], broken(store)


def told(store):
    with Notes(store, Settings(store).layout) as notes:
        return [(note.kind, note.text, note.paths) for note in notes.near(CODE)]


def fences(store):
    found, problems = read_fences(store)
    return [(f.target, f.why, len(f.decisions), len(f.history)) for f in found], problems, told(store)


def lessons(store):
    found, problems = read_lessons(store)
    return [(lesson.text, lesson.always, lesson.aliases) for lesson in found], problems, told(store)


def cards(store):
    found, problems = read_cards(store)
    return [(card.title, card.purpose, card.answers, card.part("start")) for card in found], problems, told(store)


def conventions(store):
    found, problems = read_conventions(store)
    return [convention.text for convention in found], problems


def product(store):
    return outline(read_source(store.absolute(Settings(store).layout.documents["product"]))).section("Users").text


def reword_product(store):
    path = Settings(store).layout.documents["product"]
    old = read_document(store, path)
    rewrite_document(store, path, old, old.replace("Shops", "Small shops"))


def add_session(store):
    with Records(store, "sessions").writing(PERSON) as log:
        log.add({"task": "Second"})


def write_block(store):
    decisions.record(store, PERSON, decisions.Draft("Keep it small."))
    with open_index(store) as index:
        assert not update_agents_md(index)


def agents_md(store):
    text = read_source(store.absolute("AGENTS.md"))
    return text.count("decisis:begin"), "Keep it small" in text, "Ours." in text, re.findall("Café|Cafe.", text)


def add_server(store):
    document = Document(read_exact(store.absolute(".mcp.json")))
    document.put(("mcpServers", "decisis"), {"command": "decisis"})
    replace_text(store.absolute(".mcp.json"), document.text)


def governed(path, rule, old, new):
    def read(store):
        decisions.record(store, PERSON, decisions.Draft("It stays.", paths=[path], locked=True, rules=[rule]))
        assert (found := broken(store, path, old, new))
        return found

    return read


def text_of(path, parse):
    return lambda store: parse(as_read(read_exact(store.absolute(path))))


HEADINGS = r"(?m)^## [A-ZÀ-ÿa-z ]+$"
FILES = {
    "enforcement": File(
        ".codevira/enforcement.yaml",
        f"# {WORDS}\ndefaults:\n  do_not_revert: warn\n  anti_regression: off\n\noverrides:\n  D0ABCDEF: block\n",
        settings,
        cased=r"(?m)^ *\w+:.*",
    ),
    "settings": File(
        ".codevira/decisis.toml",
        f'format = 1\n\n# {WORDS}\nagents_md = "pointer"\ndocs_dir = "notes"\ncapture = false\n',
        settings,
        lambda store: set_options(store, {"test_command": "make test"}),
        r"(?m)^\w+|pointer",
    ),
    "config": File(
        ".codevira/config.yaml",
        f'schema_version: 1\n\nproject_name: "{WORDS}"\n',
        text_of(".codevira/config.yaml", lambda text: re.findall(r"(?m)^git_shared: true", text)),
        lambda store: create_store(store, shared=True),
    ),
    "persist": File(
        ".persist/config.json",
        '{\n\n  "docsDir": "notes",\n  "testCommand": "make café"\n}\n',
        settings,
        cased="docsDir|testCommand",
    ),
    "roadmap": File(
        ".codevira/roadmap.yaml",
        f"# Plan\ncurrent_phase:\n  number: 1\n  name: {WORDS}\n  status: in_progress\n\n"
        "upcoming_phases:\n- number: é\n  name: Two\n\n- number: 3\n  name: Three\n  depends_on: [é]\n",
        plan,
        lambda store: (roadmap.complete_phase(store, PERSON, 1), roadmap.edit_phase(store, PERSON, "é", name="Deux")),
        r"\w+:|in_progress",
    ),
    "phases": File(
        "phases.yaml",
        f"phases:\n\n- number: 1\n  name: {WORDS}\n",
        lambda store: parse_list(read_source(store.absolute("phases.yaml")), "phases.yaml"),
        cased=r"\w+:",
    ),
    "sessions": File(
        ".codevira/sessions.jsonl",
        json.dumps({"id": "S1", "ts": "2020-01-01", "task": WORDS}, ensure_ascii=False) + "\n",
        lambda store: ([log["task"] for log in Records(store, "sessions").all()], Records(store, "sessions").problems),
        add_session,
    ),
    "playbook": File(
        ".codevira/playbooks/deploy/steps.md",
        f"# Steps\n\n{WORDS}\n",
        lambda store: [rule["content"].split() for rule in playbook(store, "Deploy")["rules"]],
    ),
    "adr": File(
        ADR,
        RECORD,
        adrs,
        lambda store: decisions.amend(store, PERSON, "ADR-0001", decisions.Draft(rules=["forbid md5", "keep gensalt"])),
        f"{HEADINGS}|Accepted|Locked: yes",
    ),
    "madr": File(
        ADR,
        MADR,
        adrs,
        lambda store: decisions.mark_outdated(store, PERSON, "ADR-0001", "Gone."),
        rf"{HEADINGS}|status: \w+|locked: \w+",
    ),
    "fences": File(
        "docs/60-engineering/FENCES.md",
        f"# Fences\n\n## `{CODE}:hash_password`\n\nWhy: {WORDS} need bcrypt.\n"
        "Decision: ADR-0001\n\n- 2026 — recorded.\n",
        fences,
        lambda store: (lock_fence(store, PERSON, CODE), add_fence(store, PERSON, "auth.py", "It is old.")),
        "Why:|Decision:|Fences",
    ),
    "lessons": File(
        "docs/60-engineering/LESSONS.md",
        f"# Lessons\n\n## Always\n\n- {WORDS}.\n\n## Café\n\nApplies To:\n- `{CODE}`\n\n"
        "Also Known As: bar\n\n- Salt it.\n",
        lessons,
        lambda store: (add_lesson(store, "Hash it.", "café"), add_lesson(store, f"{WORDS}.", "always")),
        f"{HEADINGS}|Applies To|Also Known As",
    ),
    "conventions": File(
        "docs/60-engineering/CONVENTIONS.md",
        f"# Conventions\n\n## Rules\n\n- {WORDS}.\n",
        conventions,
        lambda store: add_convention(store, "Name tests after modules."),
        HEADINGS,
    ),
    "card": File(
        "docs/context/cafe.md",
        f"# Café\n\n## Purpose\n\n{WORDS}.\n\n## Start Here\n\n- `{CODE}` — the hash\n\n## Answers\n\n- log in\n",
        cards,
        lambda store: add_card(store, "café", {"answers": ["log in", "log out"]}),
        HEADINGS,
    ),
    "document": File(
        "docs/00-product/PRODUCT.md",
        f"# Product\n\n## Users\n\nShops in {WORDS}.\n",
        product,
        reword_product,
        HEADINGS,
    ),
    "agents": File(
        "AGENTS.md",
        f"# {WORDS}\n\n<!-- decisis:begin -->\n<!-- decisis:end -->\n\nOurs.\n",
        agents_md,
        write_block,
    ),
    "client": File(
        ".mcp.json",
        f'{{\n\n  // {WORDS}\n  "mcpServers": {{\n    "café": {{}}\n  }}\n}}\n',
        lambda store: jsonc.loads(read_exact(store.absolute(".mcp.json"))),
        add_server,
    ),
    "message": File(
        "MESSAGE",
        f'Decisis-Waiver: D0ABCDEF "{CODE}" "forbid md5"\n  {WORDS}\n',
        lambda store: [
            (waiver.covers("D0ABCDEF", CODE, "forbid md5"), waiver.reason)
            for waiver in parse_trailers(read_exact(store.absolute("MESSAGE")))[0]
        ],
        cased=r"^\S+ \S+",
    ),
    "fix": File(
        "MESSAGE",
        f"fix: round {WORDS}\n\nIt was off by one.\n",
        lambda store: is_fix(read_exact(store.absolute("MESSAGE"))),
        cased="^fix",
    ),
    "source": File(
        "tarifs.py",
        f"durée_max = 3\n\n# {WORDS}\nlimit = 4\n",
        governed("tarifs.py", "value durée_max <= 3", "= 3", "= 9"),
    ),
    "calls": File(
        "paie.py",
        "def payer(x):\n\n    vérifier(x)  # first\n    return x\n",
        governed("paie.py", "keep vérifier", "rifier(x)", "rite(x)"),
    ),
    "requirements": File(
        "requirements.txt",
        f"django==4.2\n\n# {WORDS}\nrequests==2.0\n",
        governed("requirements.txt", "dependency django == 4.2", "4.2", "5.0"),
        cased="django",
    ),
    "package": File(
        "package.json",
        f'{{\n\n  "name": "{WORDS}",\n  "dependencies": {{"chalk": "4.1.2"}}\n}}\n',
        governed("package.json", "dependency chalk == 4.1.2", "4.1.2", "5.0.0"),
    ),
}


def project(root, files):
    """Without git, which none of these readers asks."""
    for name, text in {"auth.py": AUTH, CODE: AUTH, **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    store = Store(root)
    create_store(store, shared=False)
    return store


def outcome(root, file, text, path=""):
    store = project(root, {path or file.path: text})
    before = file.read(store)
    file.write(store)
    return unicodedata.normalize("NFC", repr([before, file.read(store)]))


@pytest.mark.parametrize("name", FILES)
def test_each_form_reads_and_is_written_as_the_clean_file_is(tmp_path, name):
    file = FILES[name]
    clean = outcome(tmp_path / "clean", file, file.text)
    texts = {form: change(file.text) for form, change in FORMS.items()}
    for case in (str.upper, str.lower) if file.cased else ():
        texts[case.__name__] = re.sub(file.cased, lambda found, case=case: case(found[0]), file.text)
    for form, text in texts.items():
        assert outcome(tmp_path / form, file, text) == clean, form
        saved = (tmp_path / form / file.path).read_bytes().decode()
        assert saved.rfind("\ufeff") == text.rfind("\ufeff"), form
        # A log is only ever appended to, and any line end will do there.
        assert "\r" not in text or saved.count("\r\n") == saved.count("\n") or name == "sessions", form


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("fences", "docs/60-engineering/fences.md"),
        ("lessons", "Docs/60-Engineering/Lessons.MD"),
        ("card", "docs/Context/CAFE.MD"),
        ("document", "docs/00-product/product.md"),
        ("roadmap", ".codevira/Roadmap.yaml"),
        ("playbook", ".codevira/playbooks/DEPLOY/Steps.MD"),
        ("adr", "Docs/ADR/0001-SÉCURITÉ.MD"),
        ("adr", unicodedata.normalize("NFD", ADR)),
    ],
)
def test_a_name_in_another_case_or_form_is_the_same_file(tmp_path, name, path):
    file = FILES[name]
    assert outcome(tmp_path / "odd", file, file.text, path) == outcome(tmp_path / "clean", file, file.text)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("## Applies To", "```python\nhash(x)\n\n## Applies To", "line 11 opens a code block"),
        ("## Applies To", "```\nhash(x)\n\n## Applies To", "line 11 opens a code block"),
        ("use bcrypt.", "use bcrypt.\n<!-- ask about cost", "line 10 opens a comment"),
        ("Locked: yes", "<!-- ask\nLocked: yes\n<!-- done -->", "line 17 opens a comment"),
        ("Locked: yes", "~~~\nLocked: yes", "line 17 opens a code block"),
        ("Locked: yes", "Locked: yes\n---", ""),
        ("Locked: yes", "Locked: no\nLocked: yes", ""),
        ("Locked: yes", "**Locked: yes**", ""),
        ("- forbid md5", "# the old hash\n- forbid md5", ""),
        ("- forbid md5", "- forbid md5\n-`forbid sha1`", "line 20 reads as a rule"),
        ("- forbid md5", "- frobid sha1\n- `keep (\n- forbid md5\nsee the ticket", ""),
        ("- forbid md5", "## Notes\n\nNone.\n\n## Guard\n\n- forbid md5", ""),
        (f"- `{CODE}`", f"- ../outside\n- {CODE}\nand so on", "line 13 names a path outside"),
        ("# 1. Hash", "---\ntitle: never closed\n# 1. Hash", ""),
    ],
)
def test_one_bad_line_of_an_adr_turns_off_no_rule(tmp_path, old, new, said):
    store = project(tmp_path, {ADR: RECORD.replace(old, new) + "\n## Example\n\n```\nok()\n```\n\n---\n"})
    assert broken(store) == ["forbid md5", "keep bcrypt"]
    assert said in "".join(all_adrs(store)[0].warnings)


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        (".codevira/decisis.toml", 'capture = nope\nadr_dir = "vendor/kept"\n', "line 1"),
        (".codevira/decisis.toml", 'adr_dir = "vendor/kept"\n[oops\n', "line 2"),
        (".codevira/decisis.toml", '<<<<<<< a\nadr_dir = "vendor/kept"\n=======\n>>>>>>> b\n', "line 1 has merge"),
        (".codevira/decisis.toml", 'adr_dir = "vendor/kept"\nRetention_Days = "soon"\n', "line 2 sets retention_days"),
        (".persist/config.json", '{\n"adrDir": "vendor/kept",\n"aiTools": [claude]\n}', "line 3 is not valid JSON"),
    ],
)
def test_one_bad_setting_hides_no_adr(tmp_path, path, text, said):
    store = project(tmp_path, {"vendor/kept/0001-hash.md": RECORD, path: text})
    assert broken(store) == ["forbid md5", "keep bcrypt"]
    assert said in Settings(store).problems[0] and path.rpartition("/")[2] in Settings(store).problems[0]


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ("overrides:\n\tD1: block", "line 4 is not valid YAML"),
        ("overrides:\n  D1:block", "line 3 sets overrides"),
        ("overrides:\nD1: block", "line 4 sets D1"),
        ("overides:\n  D1: block", "write overrides"),
        ("overrides:\n  D2: [warn]\n  D1: block", "line 4 sets D2"),
        ("overrides:\n<<<<<<< a\n  D1: block\n=======\n  D2: ask\n>>>>>>> b", "line 4 has merge conflict"),
        ("overrides: " + "[" * 2000, "line 3 nests"),
        ("# " + "long " * 20_000, "longer than 50,000"),
    ],
    ids=lambda value: value[:24],
)
def test_one_bad_mode_loosens_no_other(tmp_path, ending, said):
    found = Settings(project(tmp_path, {".codevira/enforcement.yaml": f"defaults:\n  do_not_revert: off\n{ending}\n"}))
    assert found.mode("lock", "D1") == "block" and said in found.problems[0]


@pytest.mark.parametrize("slip", ["```", "<!-- later", "<<<<<<< a", "=======", "---"])
def test_one_bad_line_among_the_fences_hides_none(tmp_path, slip):
    text = f"# Fences\n\n## `auth.py`\n\nWhy: It is old.\n{slip}\n\n## `{CODE}`\n\nWhy: It is new.\n\n```\nok()\n```\n"
    assert [fence.path for fence in read_fences(project(tmp_path, {FILES["fences"].path: text}))[0]] == [
        "auth.py",
        CODE,
    ]


@pytest.mark.parametrize(("name", "line"), [("adr", 7), ("fences", 3), ("roadmap", 4), ("lessons", 5), ("card", 1)])
def test_another_encoding_is_named_with_its_line(tmp_path, name, line):
    file = FILES[name]
    store = project(tmp_path, {file.path: ""})
    (tmp_path / file.path).write_bytes(file.text.encode("latin-1", "ignore"))
    said = [
        *read_roadmap(store).problems,
        *map(str, note_problems(store)),
        *(w for a in all_adrs(store) for w in a.warnings),
    ]
    assert any(f"{file.path.rpartition('/')[2]} line {line} has a character that is not UTF-8" in text for text in said)


def test_the_hook_enforces_a_lock_from_notepad_on_a_file_from_a_mac(repo, store):
    decomposed = unicodedata.normalize("NFD", CODE)
    repo.write(decomposed, FORMS["notepad"](AUTH))
    repo.write(ADR, FORMS["notepad"](RECORD))
    assert denied(repo.edit(decomposed, BCRYPT, MD5))


@pytest.mark.parametrize("typed", ["SRC/Auth.py", "Src/**", "SRC"])
def test_a_lock_on_a_path_in_another_case_guards_the_file(tmp_path, typed):
    line = {"id": "D1", "decision": "No sha1", "file_path": typed, "do_not_revert": True, "rules": ["forbid md5"]}
    later = "".join(json.dumps({"id": f"D2{n}", "decision": "Later"}) + "\n" for n in range(NEWEST))
    files = {"src/auth.py": AUTH, ".codevira/decisions.jsonl": f"{json.dumps(line)}\n{later}"}
    store = project(tmp_path, files | {ADR: RECORD.replace(CODE, typed).replace("- forbid md5", "")})
    with quick_index(store) as index:
        assert len(index.locks_on("src/auth.py")) == 2
    assert broken(store, "src/auth.py") == ["forbid md5", "keep bcrypt"]


def test_names_that_differ_only_by_case_are_two_files_where_both_exist(tmp_path):
    store = project(tmp_path, {"Auth.py": AUTH, ADR: RECORD.replace(CODE, "Auth.py")})
    if (tmp_path / "Auth.py").samefile(tmp_path / "auth.py"):
        pytest.skip("this disk ignores letter case")
    assert broken(store, "Auth.py") and not broken(store, "auth.py")


def test_an_amendment_finds_its_decision_in_small_letters(tmp_path):
    base = {"id": "D0ABCDEF", "decision": "No md5", "file_path": CODE, "rules": ["forbid md5"]}
    lock = {"id": "d0abcdef", "_amendment_to_id": "d0abcdef", "do_not_revert": True}
    store = project(tmp_path, {".codevira/decisions.jsonl": f"{json.dumps(base)}\n{json.dumps(lock)}\n"})
    assert broken(store) == ["forbid md5"]
    decisions.amend(store, PERSON, "D0ABCDEF", decisions.Draft(locked=False))
    with open_index(store) as index:
        assert index.counts == (1, 0)


@pytest.mark.parametrize(("old", "new"), [("Locked:", "Lockd:"), ("## Guard", "## Gaurd"), ("## Guard", "")])
def test_a_lock_that_is_not_read_is_named_with_its_line(tmp_path, old, new):
    store = project(tmp_path, {ADR: RECORD.replace(old, new)})
    assert "line 17 reads as a lock" in "".join(all_adrs(store)[0].warnings)


def test_a_french_space_before_the_colon_is_a_space(tmp_path):
    assert broken(project(tmp_path, {ADR: RECORD.replace("Locked:", "Locked\u00a0:")})) == ["forbid md5", "keep bcrypt"]


def test_a_fence_on_a_path_in_another_case_is_that_files(tmp_path):
    file = FILES["fences"]
    assert outcome(tmp_path / "odd", file, file.text.replace(CODE, CODE.upper())) == outcome(
        tmp_path / "clean", file, file.text
    )
