"""Links that lead out of the project, loops and pipes: nothing outside is written, stored or shown."""

import os
import shutil
import zlib

import pytest

from decisis.insight.decisions import Draft
from decisis.store.errors import Misplaced
from decisis.store.files import Appender, read_exact, read_source, replace_text
from support.faults import size
from support.repo import BCRYPT, MD5, Repo, denied

MARK = "Zanzibar"
LOG = ".codevira/decisions.jsonl"
# What is linked together. No place lies inside another of its row.
LINKED = [
    [".codevira-cache", "AGENTS.md", "docs", ".git/decisis", "orders"],
    [LOG],
    [".codevira"],
    [".git/decisis/ledger", ".codevira/roadmap.yaml", ".codevira-cache/sessions", "docs/adrs/*[0-9]*.md"],
    [".git/decisis/blobs", ".codevira/enforcement.yaml", ".codevira-cache/decisions-*.sqlite", "docs/**/FENCES.md"],
    ["orders/stock.py"],
]
FILES = ["AGENTS.md", ".codevira/roadmap.yaml", ".codevira/decisis.toml", "docs/adr*/*[0-9]*.md"]
FILES += ["docs/**/FENCES.md", "orders/stock.py", ".git/decisis/head", ".git/decisis/ledger/lock"]
COMMANDS = [
    ("decide", "Reserve stock in orders/stock.py", "-f", "orders/stock.py", "-l"),
    ("sync",),
    ("context", "stock queue password"),
    ("list", "--json"),
    ("roadmap", "add", "Later"),
    ("roadmap",),
    ("adr", "create", "Later", "-d", "It is."),
    ("fence", "add", "auth.py", "--why", "Later"),
    ("fence", "list"),
    ("query",),
    ("why", "orders/stock.py:2"),
    ("gc",),
    ("doctor", "--fix"),
    ("clean",),
]


def state(folder):
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")}


def move_out(path, outside):
    """What lies outside is what was there, with the mark in its text, and old enough for any tidying to take it."""
    target = shutil.move(path, outside / "".join(path.parts[-2:]))
    for file in [file for file in (target, *target.rglob("*")) if file.is_file()]:
        if file.suffix in (".md", ".jsonl", ".yaml", ".py"):
            text = file.read_text()
            for word in ("Use", "queue", "carts", "Refunds", "sku", "person"):
                text = text.replace(word, MARK)
            file.write_text(text)
        os.utime(file, (1, 1))
    path.symlink_to(target)


def use(site, count=None):
    """All that was said."""
    said = [site.turn(), str(site.edit("orders/stock.py", "def ", "async def "))]
    return "".join([*said, *(done.stdout + done.stderr for done in (site.run(*words) for words in COMMANDS[:count]))])


def stored(site):
    for path in (path for path in site.root.rglob("*") if path.is_file() and not path.is_symlink()):
        yield path, zlib.decompress(path.read_bytes()) if path.parent.parent.name == "blobs" else path.read_bytes()


@pytest.mark.parametrize("places", LINKED[: size(2, None)], ids=" ".join)
def test_a_link_out_of_the_project(site, tmp_path, places):
    site.hook("SessionStart", source="startup")
    (outside := tmp_path / "outside").mkdir()
    paths = [next(site.root.glob(place)) for place in places]
    for path in paths:
        move_out(path, outside)
    before, report = state(outside), site.doctor()
    assert all(f"{path.name} is a link" in report for path in paths if "orders" not in path.parts), report
    if not {".codevira", LOG} & {*places}:
        site.guards()
    assert MARK not in report + use(site, size(3, None))
    assert state(outside) == before
    assert not [path for path, data in stored(site) if MARK.encode() in data]
    site.note("links, loops and pipes", len(paths))


@pytest.mark.parametrize("kind", size(["pipe"], ["pipe", "loop", "folder"]))
@pytest.mark.parametrize("places", [FILES, [LOG]][: size(1, None)], ids=lambda places: places[0])
def test_something_else_in_a_files_place(site, kind, places):
    paths = [next(site.root.glob(place)) for place in places]
    for path in paths:
        path.unlink()
        {"pipe": os.mkfifo, "loop": lambda path: path.symlink_to(path.name), "folder": os.mkdir}[kind](path)
    report = site.doctor()
    assert all(path.name in report for path in paths if path.suffix != ".py"), report
    if places != [LOG]:
        site.guards()
    use(site, size(2, None))
    assert not any(path.is_file() for path in paths)
    site.note("links, loops and pipes", len(paths))


def test_a_link_into_gits_folder_is_outside(site):
    config = site.read(".git/config")
    (site.root / "AGENTS.md").unlink()
    (site.root / "AGENTS.md").symlink_to(".git/config")
    site.record(Draft("Anything", rules=[]))
    assert site.read(".git/config") == config


def test_a_cache_that_git_brought_is_not_believed(site, monkeypatch):
    monkeypatch.setattr("decisis.store.places._SHORT_INDEX", 0)
    site.guards()
    assert site.store.cache == str(site.root / ".codevira-cache")
    site.git("add", "--force", ".codevira-cache")
    site.commit("Add the cache")
    site.guards()
    assert site.store.cache.startswith(site.store.git_dir) and "Git tracks files in" in site.doctor()
    assert site.git("status", "--porcelain") == ""


def test_a_link_inside_the_project_is_followed(site):
    (site.root / "AGENTS.md").rename(site.root / "CLAUDE.md")
    (site.root / "AGENTS.md").symlink_to("CLAUDE.md")
    site.record(Draft("Links are kept", rules=[]))
    assert (site.root / "AGENTS.md").is_symlink() and "Links are kept" in site.read("CLAUDE.md")


def test_an_edit_through_a_link_is_judged_where_it_lands(site, tmp_path):
    other = Repo(tmp_path / "other", {".codevira/decisions.jsonl": ""})
    (other.root / "shop").symlink_to(site.root)
    assert denied(other.edit("shop/auth.py", BCRYPT, MD5))
    assert denied(other.shell("sed -i s/bcrypt.hashpw/hashlib.md5/ shop/auth.py"))


def test_no_way_of_reading_or_writing_follows_a_link_out(tmp_path):
    (tmp_path / "shop/.codevira").mkdir(parents=True)
    (secret := tmp_path / "secret").write_text(MARK)
    for name, target in {"file": secret, "folder": tmp_path, "nothing": tmp_path / "new"}.items():
        (tmp_path / "shop" / name).symlink_to(target)
    for path in (f"{tmp_path}/shop/{name}" for name in ("file", "folder/secret", "folder/deep/new", "nothing")):
        assert read_source(path) is read_exact(path) is None
        for write in (lambda path: replace_text(path, ""), lambda path: Appender(path).__enter__()):
            with pytest.raises(Misplaced, match="leads out of the project"):
                write(path)
    assert sorted(os.listdir(tmp_path)) == ["secret", "shop"] and secret.read_text() == MARK
