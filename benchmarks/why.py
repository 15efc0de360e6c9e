"""Replay git histories as agent sessions and compare `why` with `git blame`: python benchmarks/why.py REPO...

Each commit on the first-parent line is one session, whose prompt, writes and deletions go through the hook in Claude
Code's shapes. Nothing is committed, so `why` has the ledger alone to go on. Every line of every text file at the end
is then compared with `git blame --first-parent`, blank lines and braces included. `why` is meant to differ where a
line was only moved or reformatted, so `git blame -w -M -C` is given beside it, and the share of lines that agree with
either. The repositories are only read.

With `--scale SMALL LARGE`, two projects made by long_ledger.py, it times `why` and `revive` in each instead.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pygit2
from subject import timed

from decisis.headless.clients.dispatch import read_call
from decisis.headless.hook.handle import handle
from decisis.insight.questions.lines import lines_of
from decisis.insight.questions.origins import origins
from decisis.insight.questions.past import Past
from decisis.insight.questions.versions import on_disk
from decisis.store.create import create_store
from decisis.store.events import Events
from decisis.store.project import Store

PROGRAM = Path(sys.executable).with_name("decisis")
BLAMES = {"blame": (), "blame -w -M -C": ("-w", "-M", "-C")}


def git(folder, *words):
    return subprocess.run(["git", "-C", folder, *words], check=True, capture_output=True).stdout.decode(
        errors="replace"
    )


def texts(tree, prefix=""):
    """The ids of the regular files, by path."""
    found = {}
    for entry in tree:
        if isinstance(entry, pygit2.Tree):
            found |= texts(entry, f"{prefix}{entry.name}/")
        elif entry.filemode in (0o100644, 0o100755):
            found[prefix + entry.name] = entry.id
    return found


def replay(source, root, most):
    """In this process, since one for each hook call would take most of an hour."""
    repository, files = pygit2.Repository(source), {}
    commits = git(source, "rev-list", "--first-parent", "--reverse", "HEAD").split()[:most]
    for commit in commits:

        def send(event, commit=commit, **fields):
            handle(
                read_call("claude-code", [], {"hook_event_name": event, "session_id": commit, "cwd": root, **fields})
            )

        send("SessionStart", source="startup")
        send("UserPromptSubmit", prompt=repository[commit].message)
        earlier, files = files, texts(repository[commit].tree)
        steps = [(path, None) for path in earlier.keys() - files.keys()]
        steps += [(path, repository[blob].data) for path, blob in files.items() if earlier.get(path) != blob]
        for number, (path, data) in enumerate(steps):
            file = Path(root, path)
            call = {"tool_name": "Bash", "tool_input": {"command": f"rm '{path}'"}, "tool_use_id": f"call{number}"}
            if data is not None:
                content = data.decode(errors="replace")
                call |= {"tool_name": "Write", "tool_input": {"file_path": str(file), "content": content}}
            send("PreToolUse", **call)
            carry_out(file, data)
            send("PostToolUse", **call, tool_response={})
        send("Stop", stop_hook_active=True)
    return commits, [path for path, blob in files.items() if not repository[blob].is_binary]


def carry_out(file, data):
    if data is None:
        file.unlink()
        if not any(file.parent.iterdir()):
            os.removedirs(file.parent)
    else:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)


def compare(source, store, head, paths, show):
    counts, answers = Counter(), {}
    with Events(store) as events:
        past = Past(events)
        for path in paths:
            lines = lines_of(on_disk(store, path).text)
            found = origins(past, path, lines)
            ours = [found[line].change and found[line].change["session"] for line in range(len(lines))]
            answers |= {(path, line): session for line, session in enumerate(ours, 1)}
            blames = []
            for name, options in BLAMES.items():
                text = git(source, "blame", "--first-parent", "--porcelain", *options, head, "--", path)
                blames.append(re.findall(r"(?m)^([0-9a-f]{40}) \d+ \d+", text))
                counts[name] += sum(one == other for one, other in zip(ours, blames[-1], strict=False))
            counts["either"] += sum(own in theirs for own, *theirs in zip(ours, *blames, strict=False))
            counts.update(lines=len(blames[0]), unknown=ours.count(None))
            for line, (own, plain, _) in enumerate(zip(ours, *blames, strict=False)) if show else ():
                if own != plain:
                    print(f"{path}:{line + 1} {str(own)[:7]} {plain[:7]} {lines[line][:90]!r}")
    return counts, answers


def ask(folder, *words):
    done = subprocess.run([PROGRAM, *words, "--json"], cwd=folder, check=True, capture_output=True)
    return json.loads(done.stdout)


def agreement(source, options):
    with tempfile.TemporaryDirectory() as scratch:
        root = os.path.realpath(options.keep or scratch) + "/" + Path(source).name
        git(".", "init", "-q", root)
        create_store(Store(root), shared=False)
        commits, paths = replay(source, root, options.commits)
        counts, answers = compare(source, Store(root), commits[-1], paths, options.show)
        sample = random.Random(0).sample(sorted(answers), min(options.sample, len(answers)))
        same = sum(
            ask(root, "why", f"{path}:{line}")["session"] == (answers[path, line] or None) for path, line in sample
        )
    shares = "  ".join(f"{name} {counts[name] / counts['lines']:.1%}" for name in (*BLAMES, "either", "unknown"))
    print(f"{Path(source).name:14}{len(commits):4} commits {counts['lines']:6} lines  {shares}", end="  ")
    print(f"the program gave the same for {same} of {len(sample)}", flush=True)
    return counts["blame"] / counts["lines"] >= 0.95 and same == len(sample)


def cost(folder, *words):
    """Milliseconds of processor time, which other work on the machine disturbs less."""
    return timed(ask, folder, *words)[1]


def scale(small, large):
    """Each `why` is of a file not asked about before. A `def` line is as old as its file, so it is the worst case."""
    files = [f"shop/part{n % 20}/module{n}.py" for n in random.sample(range(400), 18)]
    cases = {
        "why, a recent line": [("why", f"{path}:2") for path in files[:9]],
        "why, the oldest line": [("why", f"{path}:1") for path in files[9:]],
        "revive": [("revive",)] * 9,
    }
    for folder in (small, large):
        ask(folder, "revive")  # builds the index of events
    ratios = []
    for name, commands in cases.items():
        pairs = [(cost(small, *words), cost(large, *words)) for words in commands]
        one, other = map(statistics.median, zip(*pairs, strict=True))
        ratios.append(other / one)
        print(f"{name:22}{one:5.0f} ms {other:5.0f} ms  x{other / one:.2f}")
    return max(ratios) <= 1.5


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repos", nargs="*")
    parser.add_argument("--commits", type=int, help="replay only the first so many")
    parser.add_argument("--sample", type=int, default=10, help="lines that are also asked of the installed program")
    parser.add_argument("--show", action="store_true", help="print each line that differs from git blame")
    parser.add_argument("--keep", metavar="FOLDER", help="leave the replayed projects here")
    parser.add_argument("--scale", nargs=2, metavar=("SMALL", "LARGE"))
    options = parser.parse_args()
    results = [scale(*options.scale)] if options.scale else [agreement(repo, options) for repo in options.repos]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
