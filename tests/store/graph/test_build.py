import random
import shutil
from pathlib import Path

import pytest

from decisis.insight.graph.graph import open_graph, refresh_graph
from decisis.store.graph.place import FILE
from decisis.store.project import Store
from support.graphs import ALL, PYTHON, contents, project


def test_a_refreshed_graph_equals_a_rebuilt_one(tmp_path):
    store, chance = project(tmp_path, ALL), random.Random(1)
    contents(store)
    for name in chance.sample(sorted(ALL), len(ALL)):
        for text in (chance.choice([None, "", ALL[name][: len(ALL[name]) // 2]]), ALL[name]):
            (tmp_path / name).unlink() if text is None else project(tmp_path, {name: text})
            refreshed = contents(store)
            refresh_graph(store, full=True)
            assert refreshed == contents(store), (name, text)


@pytest.mark.parametrize("name", ["src/shop/prices.py", "web/src/lib/money.ts", "go-cart/total.go", "core/src/lib.rs"])
def test_so_it_does_as_single_lines_go_and_return(tmp_path, name):
    store, lines = project(tmp_path, ALL), ALL[name].splitlines(keepends=True)
    whole = contents(store)
    for line in filter(str.strip, lines):
        refreshed = contents(project(tmp_path, {name: ALL[name].replace(line, "\n")}))
        refresh_graph(store, full=True)
        assert refreshed == contents(store), line
        assert contents(project(tmp_path, {name: ALL[name]})) == whole, line


def test_only_what_a_change_can_reach_is_redone(tmp_path):
    store = project(tmp_path, ALL)
    refresh_graph(store)
    assert refresh_graph(store)["parsed"] == 0
    project(tmp_path, {"src/shop/prices.py": PYTHON["src/shop/prices.py"] + "def new(): ...\n"})
    counts = refresh_graph(store)
    assert (counts["parsed"], counts["linked"]) == (1, 1)


@pytest.mark.parametrize("in_git", [True, False])
def test_ignored_installed_and_linked_files_are_left_out(repo, tmp_path, in_git):
    names = ("built/a.py", "lib/a.gen.ts", "lib/keep.gen.ts", "node_modules/x/index.js", "a.min.js")
    project(repo.root, {".gitignore": "built/\r\n", "lib/.gitignore": "*.gen.ts\n!keep.*\n"} | dict.fromkeys(names, ""))
    (tmp_path / "outside.py").write_text("x = 1")
    (repo.root / "link.py").symlink_to(tmp_path / "outside.py")
    if not in_git:
        shutil.rmtree(repo.root / ".git")
    with open_graph(Store(repo.root)) as graph:
        assert graph.files() == ["auth.py", "lib/keep.gen.ts"]


@pytest.mark.parametrize("start", [0, 4096, 40_000])
def test_a_damaged_cache_is_rebuilt(tmp_path, start):
    store = project(tmp_path, ALL)
    whole = contents(store)
    file = Path(store.cache, FILE)
    file.write_bytes(file.read_bytes()[:start].ljust(file.stat().st_size, b"\x07"))
    with open_graph(store) as graph:
        assert graph.dependents("web/run.cjs") == ["web/src/lazy.js"]
        graph.uses_of("web/run.cjs", "run")
    assert contents(store) == whole


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "import b\n\ndef bad(:\n    x = (1,\n\ndef good():\n    b.f()\n"),
        ("a.py", "import b\ntype Alias[T] = list[T]\ndef good[T](x: T):\n    b.f()\n"),
        ("a.ts", 'import * as b from "./b";\nfunction bad() { x = = 1; }\nfunction good() { b.f() }\n'),
    ],
)
def test_a_syntax_error_costs_only_its_own_lines(tmp_path, name, text):
    other = {"b.py": "def f(): ...", "b.ts": "export function f() {}"}
    with open_graph(project(tmp_path, {name: text, **other})) as graph:
        assert [use.caller for use in graph.uses_of(f"b{name[1:]}", "f")] == ["good"]


def test_files_that_cannot_be_parsed_are_named(tmp_path):
    files = {"big.py": "#" * 2_000_001, "deep.js": "f(" * 5000 + ")" * 5000, "ok.py": "\ufeffdef é():\r\n  pass\r\n"}
    counts = refresh_graph(project(tmp_path, files))
    assert [problem.split()[0] for problem in counts["problems"]] == ["big.py", "deep.js"]
    assert counts["symbols"] == 1


def test_no_value_or_comment_is_stored(tmp_path):
    store = project(tmp_path, {"a.py": '"""hunter2"""\nKEY = "hunter2"\ndef f(key="hunter2"): ...\n'})
    refresh_graph(store)
    assert b"hunter2" not in Path(store.cache, FILE).read_bytes()


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.js", 'import x from "https://example.com/a.js?token=SECRET"; x();'),
        ("a.js", 'export * from "https://me:SECRET@example.com/a.js";'),
        ("a.js", "const x = await import(`https://example.com/a.js?key=SECRET`); x.run();"),
        ("a.js", 'module.exports = {"SECRET": 1};'),
        ("a.py", "import api  # was SECRET"),
        ("a.rs", "pub use api::call; // was SECRET"),
    ],
)
def test_no_secret_in_or_beside_an_import_or_export_is_stored(tmp_path, name, code):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    store = project(tmp_path, {name: code.replace("SECRET", secret)})
    refresh_graph(store)
    assert secret.encode() not in Path(store.cache, FILE).read_bytes()
