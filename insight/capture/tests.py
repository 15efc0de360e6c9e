"""Telling a test run from other commands, and whether it passed."""

from __future__ import annotations

import re

_RUNNERS = (
    "pytest py.test tox nox nosetests unittest nose2 behave jest vitest mocha ava jasmine rspec phpunit pest ctest "
    "bats prove gotestsum busted ginkgo"
)
# Programs that run tests when one of their arguments says so.
_WITH_A_VERB = (
    "npm pnpm yarn bun deno go cargo make gmake just task mvn mvnw gradle gradlew sbt dotnet swift mix rake rails "
    "bazel bazelisk flutter dart zig stack cabal lein composer hatch pdm poetry pipenv uv rye pixi poe manage.py "
    "setup.py django-admin artisan playwright ng nx turbo meson ninja xcodebuild"
)
_LAUNCHERS = (
    "sudo env time nice timeout command exec xvfb-run npx pnpx bunx uvx bundle coverage c8 nyc php sh bash zsh node "
    "py if then do ! { uv poetry pipenv pdm hatch rye pixi pnpm yarn bun npm conda run"
)
_WITH_A_VALUE = "--with --extra --group --python --project --directory --name -n -W -X -u"
_NOT_RUNNING = "--help -h --version --collect-only --co --list --listTests --no-run --dry-run"
_OTHER_VERBS = "install add remove uninstall get new init i build"
_FAILED = r"\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^(?:FAILED|FAIL|--- FAIL)\b|^[#ℹ] fail [1-9]"
_PASSED = r"\b[1-9]\d* (?:passed|passing)\b|^OK\b|^ok  |\b0 failures\b|^[#ℹ] fail 0"


def is_test_command(command: str, test_command: str = "") -> bool:
    """`test_command` is the project's own, which counts whatever it looks like."""
    return any(_runs_tests(words, test_command) for words, _ in _steps(command)) or _is_own(command, test_command)


def did_pass(command: str, test_command: str, status: int | None, output: str) -> bool | None:
    """By the exit status where that is the tests' own; after a pipe or `|| true`, by their summary. None if unknown."""
    steps = _steps(command)
    tests = [at for at, (words, _) in enumerate(steps) if _runs_tests(words, test_command)]
    joins = {join for _, join in steps[tests[0] if tests else 0 : -1]} - ({"|"} if "pipefail" in command else set())
    if status is not None and steps and steps[-1][1] != "&":
        if not joins or _is_own(command, test_command):
            # A wrapper, or a client, may give 0 for a run whose last words say otherwise.
            last = output.rstrip().rpartition("\n")[2]
            return status == 0 and not ("fail" in last.lower() and re.search(_FAILED, last))
        if joins == {"&&"} and status == 0:
            return True
    if re.search(_FAILED, output, re.MULTILINE):
        return False
    return True if re.search(_PASSED, output, re.MULTILINE) else None


def _is_own(command: str, test_command: str) -> bool:
    words = command.split()
    return bool(test_command) and (words == test_command.split() or " ".join(words).endswith(f" && {test_command}"))


def _steps(command: str) -> list[tuple[list[str], str]]:
    """Each simple command's words, and the operator after it."""
    text = command[:20_000].replace("\\\n", " ")
    if "<<" in text:
        text = re.sub(r"(?s)<<-? *['\"]?(\w+)['\"]?([^\n]*)\n.*?\n\s*\1\b", r"\2", text)
    if "'" in text or '"' in text:
        text = re.sub(r"""(?s)^\s*\S*sh +-l?c +(['"])(.*)\1\s*$""", r"\2", text)
        text = re.sub(
            r"""'[^']*'|"(?:\\.|[^"\\])*\"""", lambda found: "_".join(re.findall(r"[\w./-]+", found[0])), text
        )
    for spelling, plain in ((">&", ">"), ("&>", ">"), ("|&", "|"), ("\n", ";"), ("(", " "), (")", " ")):
        text = text.replace(spelling, plain)
    for sign in ";|&":
        text = text.replace(sign * 2, "\0").replace(sign, f" {sign} ").replace("\0", f" {sign * 2} ")
    steps, words = [], []
    for word in [*text.split(), ";"]:
        if word not in (";", ";;", "|", "||", "&", "&&"):
            words.append(word)
        elif words:
            steps.append((words, word))
            words = []
    return steps


def _runs_tests(words: list[str], test_command: str) -> bool:
    if not set(_NOT_RUNNING.split()).isdisjoint(words):
        return False
    own = test_command.split()
    for at, word in enumerate(words):
        name, rest = word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe"), words[at + 1 :]
        if (own and words[at : at + len(own)] == own) or name in _RUNNERS.split() or _is_test_script(word, name):
            return True
        if (name in _WITH_A_VERB.split() and _names_tests(name, rest)) or (name == "node" and "--test" in rest):
            return True
        passed_over = word[0] in "-0123456789" or "=" in word or (at and words[at - 1] in _WITH_A_VALUE.split())
        if not (passed_over or name in _LAUNCHERS.split() or name.startswith(("python", "pypy"))):
            return False
    return False


def _is_test_script(word: str, name: str) -> bool:
    stem, _, ending = name.partition(".")
    if ending in ("sh", "py", "js") or (not ending and "/" in word and not word.startswith(("/usr", "/bin"))):
        return stem.replace("-", "_") in ("test", "tests", "runtests", "run_tests") or stem.startswith("test_")
    return False


def _names_tests(program: str, words: list[str]) -> bool:
    verbs = [word for word in words if word[0] not in "-+"]
    builds = program in ("make", "gmake", "mvn", "mvnw", "gradle", "gradlew")
    if not builds and not set(_OTHER_VERBS.split()).isdisjoint(verbs[:1]):
        return False
    for verb in verbs if builds else verbs[:3]:
        parts = verb.replace("-", ":").replace("_", ":").split(":")
        if not {"test", "tests", "nextest"}.isdisjoint((parts[0], parts[-1])) or (
            builds and verb in ("check", "verify")
        ):
            return True
    return program == "npm" and verbs[:1] == ["t"]
