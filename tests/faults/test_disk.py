"""A full disk, a limit on file size, and a folder that cannot be written."""

import os
import shutil
import subprocess

import pytest

from decisis.insight.decisions import Draft
from support.faults import FULL, size

WRITES = [
    ("decide", "Too late " + "x" * 9000, "--guidance"),
    ("roadmap", "add", "Too late"),
    ("adr", "create", "Too late", "-d", "It is."),
    ("fence", "add", "auth.py", "--why", "Too late"),
    ("lesson", "add", "Too late", "--always"),
][: size(2, None)]
READS = [("search", "bcrypt"), ("query",), ("context", "stock"), ("why", "auth.py:9"), ("inbox",), ("validate",)]
UPKEEP = [("sync",), ("gc",), ("index",), ("purge", "--all", "--dry-run")]


def allowed(*command):
    if not shutil.which(command[0]) or subprocess.run(command, capture_output=True).returncode:
        pytest.skip(f"this machine does not allow `{' '.join(map(str, command[:2]))}`")


def survives(site, cause):
    site.guards()
    assert "bcrypt" in site.turn()
    for words in WRITES:
        assert cause in site.refusal(*words)
    for words in READS[: size(2, None)]:
        assert site.run(*words).returncode == 0, words
    for words in UPKEEP[: size(1, None)]:
        site.run(*words)


def recovers(site):
    site.prefix = []
    assert site.git("status", "--porcelain", "--", ":!.codevira-cache") == ""
    site.record(Draft("There is room again", rules=[]))
    assert len(site.texts()) == 3
    site.is_whole()


@pytest.fixture(params=size(["no cache"], ["no cache", "a cache"]))
def site(site, request):
    if request.param == "no cache":
        shutil.rmtree(site.store.cache)
    return site


def test_a_full_disk(site, tmp_path):
    allowed("unshare", "-rm", "mount", "-t", "tmpfs", "none", tmp_path)
    shutil.copytree(site.root, tmp_path / "copy")
    script = """
        mount -t tmpfs -o size=4m none "$1" && cp -R copy/. "$1" && { cat /dev/zero > "$1/.git/filler"; echo full; }
        read _; rm "$1/.git/filler"; cp -R "$1" after"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["unshare", "-rm", "sh", "-c", script, "sh", site.root], cwd=tmp_path, **pipes) as holder:
        assert holder.stdout.readline() == b"full\n"
        site.prefix = ["nsenter", "-U", "-m", "--preserve-credentials", "-t", str(holder.pid), "env", "-C", site.root]
        survives(site, "free some space")
        assert "The disk is full" in site.doctor()
    shutil.rmtree(site.root)
    (tmp_path / "after").rename(site.root)
    recovers(site)


@pytest.mark.skipif(not FULL, reason="the full disk stands for it in the quick form")
def test_a_limit_on_file_size(site):
    site.prefix = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh"]
    survives(site, "ulimit -f")
    site.doctor()
    recovers(site)


def test_a_write_that_is_cut_short_by_the_limit_is_taken_back(site):
    blocks = os.path.getsize(site.store.log) // 512 + 2
    site.prefix = ["sh", "-c", f'ulimit -f {blocks}; exec "$@"', "sh"]
    assert "decisions.jsonl" in site.refusal(*WRITES[0])
    recovers(site)


def test_a_read_only_mount(site):
    script = 'mount --bind "$PWD" "$PWD" && mount -o remount,bind,ro "$PWD" && cd "$PWD" && exec "$@"'
    allowed("unshare", "-rm", "sh", "-c", script, "sh", "true")
    site.prefix = ["unshare", "-rm", "sh", "-c", script, "sh"]
    survives(site, "make the folder writable")
    assert "decisions.jsonl is read-only" in site.doctor()
    recovers(site)


@pytest.mark.skipif(not FULL, reason="the read-only mount stands for it in the quick form")
def test_a_folder_without_write_permission(site):
    if os.geteuid() == 0:  # root has no privileges in a user namespace that does not map it
        allowed("unshare", "-U", "true")
        site.prefix = ["unshare", "-U"]
    subprocess.run(["chmod", "-R", "a-w", site.root], check=True)
    try:
        survives(site, "permissions")
        assert "decisions.jsonl is read-only" in site.doctor()
    finally:
        subprocess.run(["chmod", "-R", "u+w", site.root], check=True)
    recovers(site)
