import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from decisis.headless.exits import run_and_exit
from support.memory import lock_bcrypt
from support.repo import PROGRAM


def ending(error):
    def work():
        raise error

    with pytest.raises(SystemExit) as ended:
        run_and_exit(work)
    return ended.value.code


def test_a_bug_is_one_sentence_and_a_log(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    secret = "ghp_" + "a1B2" * 9
    assert ending(ValueError(f"bad\nvalue {secret}")) == 70
    said = capsys.readouterr()
    [path] = re.fullmatch(r"decisis: This is a bug \(ValueError: bad value .*\); .* in (.+)\.\n", said.err).groups()
    log = Path(path).read_text()
    assert "on Python 3" in log and "in work" in log and secret not in log + said.err and said.out == ""


def test_an_interruption(capsys):
    assert (ending(KeyboardInterrupt()), capsys.readouterr().err) == (130, "decisis: Interrupted.\n")


@pytest.mark.parametrize("words", ["--help", "list", "doctor", "export"])
def test_a_closed_pipe_is_quiet(repo, store, words):
    lock_bcrypt(store)
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        done = subprocess.run([PROGRAM, words], cwd=repo.root, stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk(repo, store):
    with open("/dev/full", "w") as full:
        done = subprocess.run([PROGRAM, "list"], cwd=repo.root, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "decisis: No space left on device; free some space and try again.\n")


def test_piped_output_is_plain_in_any_encoding(repo, store):
    name = repo.json("decide", "Use 日本語")["id"]
    for words in (["show", name], ["genesis"], ["sync"]):
        done = repo.run(*words, env={"TERM": "xterm-256color"})
        assert done.returncode == 0 and not re.search("[\x1b\r]", done.stdout + done.stderr)
    assert "Use ???" in repo.run("list", env={"PYTHONIOENCODING": "cp1252"}).stdout
