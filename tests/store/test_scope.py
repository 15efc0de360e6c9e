import pytest

from decisis.store.errors import Invalid
from decisis.store.scope import covers, normalise
from support.memory import record
from support.repo import denied


def test_paths_are_stored_one_way(repo, store):
    (repo.root / "link.py").symlink_to("auth.py")
    typed = ["./auth.py", str(repo.root / "auth.py"), "link.py", "src\\a.py", "src//b/", " "]
    assert normalise(store, typed) == ["auth.py", "src/a.py", "src/b"]
    assert normalise(store, ["."]) == []


@pytest.mark.parametrize(
    ("pattern", "path", "covered"),
    [
        ("src", "src/a/b.py", True),
        ("src", "srcs/b.py", False),
        ("src/*.py", "src/a/b.py", False),
        ("src/**/*.py", "src/b.py", True),
        ("src/**", "src/a/b.py", True),
        ("app/*", "app/shop/views/a.py", True),
        ("pkg/*/auth", "pkg/a/auth/b.py", True),
        ("pkg/*/auth", "pkg/a/author.py", False),
        ("**/*.{ts,tsx}", "web/a.tsx", True),
        ("**/*.{ts,tsx}", "web/a.js", False),
        ("{src/a,lib}/*.{c,{h,hpp}}", "src/a/b.hpp", True),
        ("{src,lib}", "vendor/lib/a.py", False),
        ("{a,b}" * 8, "c", False),
        ("src/" + "{a,b}" * 40, "c", False),
        ("src/" + "{a,b}" * 40, "src/c", True),  # past the limit, so the guard reports it there
        ("src/**.py", "src/a/b.py", True),
        ("src/**.py", "src/b.py", True),
        ("src/**.py", "src/a/b.js", False),
        ("*.sql", "db/a.sql", True),
        ("app/[id]/*.tsx", "app/[id]/a.tsx", True),
    ],
)
def test_patterns(tmp_path, pattern, path, covered):
    assert covers(pattern, path, str(tmp_path)) is covered


def test_a_literal_path_wins_over_a_glob_reading(repo):
    assert covers("app/[id].tsx", "app/i.tsx", str(repo.root))
    repo.write("app/[id].tsx", "")
    assert covers("app/[id].tsx", "app/[id].tsx", str(repo.root))
    assert not covers("app/[id].tsx", "app/i.tsx", str(repo.root))


@pytest.mark.parametrize("pattern", ["app/*/", "{app,lib}/**/*.{py,pyi}", "app/**.py"])
def test_a_lock_on_a_glob_stops_an_edit(repo, store, pattern):
    repo.write("app/shop/a.py", "x = sha256(y)\n")
    record(store, "No md5", paths=[pattern], rules=["forbid md5"], locked=True)
    assert denied(repo.edit("app/shop/a.py", "sha256", "md5"))


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("auth.py::f", "--symbol"),
        ("auth.py:f", "--symbol"),
        ("auth.py:6", "--symbol"),
        ("auth.py,b.py", "repeat --file"),
    ],
)
def test_a_scope_in_another_notation_is_told_how_to_write_it(store, typed, advice):
    with pytest.raises(Invalid, match=advice):
        normalise(store, [typed])


def test_a_comma_may_be_part_of_a_name(repo, store):
    repo.write("auth.py,v", "")
    assert normalise(store, ["auth.py,v", "new,file.py"]) == ["auth.py,v", "new,file.py"]
