"""Each way to install gives a whole program outside the checkout. Run by `make test-install`."""

import os
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

CHECKOUT = Path(__file__).parents[2]
FOLDERS = ("store", "guard", "insight", "headless", "tui", "screens")
# Taken before the scratch HOME hides pip's settings and cache.
INSTALLING = dict(os.environ)
IMPORT_ALL = """
import decisis, importlib, pkgutil, sys
assert decisis.__file__.startswith(sys.prefix), decisis.__file__
for module in pkgutil.walk_packages(decisis.__path__, "decisis."):
    if module.name != "decisis.__main__":
        importlib.import_module(module.name)
"""


def run(*words, cwd, env=None):
    done = subprocess.run(words, cwd=cwd, env=env, input="", capture_output=True, encoding="utf-8", timeout=900)
    assert done.returncode == 0, f"{words} failed:\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
    return done.stdout


def build(source, folder, *kinds):
    run(sys.executable, "-m", "build", *kinds, "--outdir", folder, source, cwd=folder, env=INSTALLING)
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(CHECKOUT, tmp_path_factory.mktemp("dist"), "--sdist", "--wheel")


def packaged(folder):
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        return {name.removeprefix("decisis/") for name in wheel.namelist() if ".dist-info/" not in name}


def source_files(root, *options):
    names = run("git", "ls-files", "--cached", *options, "--", *FOLDERS, cwd=root).splitlines()
    return {name for name in names if (root / name).exists()} | {"__init__.py", "__main__.py", "py.typed"}


@pytest.mark.parametrize("source", ["*.whl", "*.tar.gz", "git"])
def test_it_installs_and_plays_the_demo(source, built, tmp_path):
    requirement = f"git+{CHECKOUT.as_uri()}" if source == "git" else next(built.glob(source))
    tools, elsewhere = tmp_path / "my tools", tmp_path / "elsewhere"
    elsewhere.mkdir()
    run(sys.executable, "-m", "venv", tools, cwd=elsewhere)
    run(tools / "bin/python", "-m", "pip", "install", "--no-compile", requirement, cwd=elsewhere, env=INSTALLING)
    # Without the checkout's own program, which the tests put first.
    alone = {**os.environ, "PATH": os.pathsep.join(os.environ["PATH"].split(os.pathsep)[1:])}
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]["version"]

    assert run(tools / "bin/decisis", "--version", cwd=elsewhere, env=alone) == f"decisis, version {version}\n"
    assert "decisis stopped" in run(tools / "bin/decisis", "demo", cwd=elsewhere, env=alone)
    run(tools / "bin/python", "-c", IMPORT_ALL, cwd=elsewhere, env=alone)
    assert not list(elsewhere.iterdir())


def test_the_wheel_holds_every_source_file_and_nothing_else(built):
    assert packaged(built) == source_files(CHECKOUT, "--others", "--exclude-standard")


def test_the_sdist_holds_no_link_and_no_memory(built):
    with tarfile.open(next(built.glob("*.tar.gz"))) as archive:
        assert [m.name for m in archive if m.issym() or "/.codevira" in m.name or "/.venv" in m.name] == []


def test_a_checkout_without_links_builds_the_same_wheel(tmp_path):
    clone = tmp_path / "clone"
    run("git", "clone", "-q", "-c", "core.symlinks=false", CHECKOUT.as_uri(), clone, cwd=tmp_path)
    assert (clone / "src/decisis/store").is_file()

    assert packaged(build(clone, tmp_path, "--wheel")) == source_files(clone)
