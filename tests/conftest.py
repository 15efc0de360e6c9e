"""Every test runs under a scratch HOME. Textual snapshots live in snapshots/<test module>/<test>.svg."""

import os
import signal
import sys
from pathlib import Path

import pytest
import pytest_textual_snapshot
from syrupy.location import PyTestLocation

from support.memory import opened
from support.repo import AUTH, Repo

SNAPSHOTS = Path(__file__).parent.parent / "snapshots"


class TopLevelSVG(pytest_textual_snapshot.SVGImageExtension):
    # The plugin sets an attribute this syrupy no longer reads, giving .raw files.
    file_extension = "svg"

    @classmethod
    def dirname(cls, *, test_location: PyTestLocation) -> str:
        return str(SNAPSHOTS / test_location.basename)


def pytest_configure(config: pytest.Config) -> None:
    # A script's background job ignores Ctrl+C, and so would each process that a test starts in order to interrupt it.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    # Outside tests/, syrupy takes a file::test run's siblings for unused and deletes them.
    if any("::" in arg for arg in config.args):
        config.option.disable_unused_snapshots = True


@pytest.fixture(autouse=True)
def snapshot_setup(monkeypatch: pytest.MonkeyPatch) -> None:
    # snap_compare hard-codes this name and offers no other way in.
    monkeypatch.setattr(pytest_textual_snapshot, "SVGImageExtension", TopLevelSVG)
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("CODEVIRA_", "DECISIS_", "CLAUDE", "CODEX", "COPILOT", "GEMINI", "GIT_", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.delenv("CI", raising=False)  # doctor skips some checks there
    for name in ("HOME", "USERPROFILE", "APPDATA"):  # the last two for Windows
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_NAME", "Dev")
        monkeypatch.setenv(f"GIT_{who}_EMAIL", "dev@example.com")
    return folder


@pytest.fixture
def repo(tmp_path):
    """A repository with `auth.py` committed and no memory yet."""
    return Repo(tmp_path / "shop", {"auth.py": AUTH})


@pytest.fixture
def store(repo):
    """That repository's empty, shared memory."""
    return opened(repo)
