import subprocess
import sys

import pytest

from decisis.guard.edit import Edit
from decisis.guard.fixes.judge import undone_fixes
from decisis.guard.fixes.learn import learn_fixes
from decisis.store.project import Store
from support.repo import Repo

BUGGY = """import os


def average(prices, cache):
    cache.touch("average")
    total = sum(prices)
    return total / len(prices)


def page(items, number, size):
    log("paging")
    start = offset(number * size, "rows")
    return items[start : start + size]


def export(report):
    report.render()
    os.chmod(report.path, 0o777)
    report.close()
    return report.path
"""
GUARD = "    if not prices:\n        return 0\n"
OLD, NEW = 'start = offset(number * size, "rows")', 'start = offset((number - 1) * size, "rows")'
CHMOD = "    os.chmod(report.path, 0o777)\n"
FIXED = BUGGY.replace("    total =", GUARD + "    total =").replace(OLD, NEW).replace(CHMOD, "")


class Fixed:
    """A repository whose last commit fixes one file."""

    def __init__(self, root, buggy, fixed, path="shop.py"):
        self.path, self.text = path, fixed
        self.repo = Repo(root, {path: buggy})
        self.repo.write(path, fixed)
        self.commit = self.repo.commit("fix: wrong results")
        self.store = Store(root)
        learn_fixes(self.store)

    def judge(self, after, before=None):
        assert after != (before or self.text)
        return undone_fixes(self.store, Edit(self.path, before or self.text, after))


@pytest.fixture
def shop(tmp_path):
    return Fixed(tmp_path, BUGGY, FIXED)


def test_a_whole_revert_names_the_fix_once(shop):
    assert [(fix.commit, fix.subject) for fix in shop.judge(BUGGY)] == [(shop.commit, "fix: wrong results")]


def test_the_old_line_is_shown_in_the_text_after(shop):
    (fix,) = shop.judge("# Shop\n" + FIXED.replace(NEW, OLD))
    assert (fix.line, fix.code, fix.what) == (15, OLD, "brings back code that the fix removed")


def test_a_removal_is_shown_in_the_text_before(shop):
    (fix,) = shop.judge("# Shop\n" + FIXED.replace(GUARD, ""))
    assert (fix.line, fix.code, fix.what) == (6, "if not prices:", "takes out code that the fix added")


UNDOING = {
    "removed line returns": FIXED.replace("    report.close()", CHMOD + "    report.close()"),
    "removed line returns a line lower": FIXED.replace("    return report", CHMOD + "    return report"),
    "respaced and requoted": FIXED.replace(NEW, "start=offset(number*size,'rows')"),
    "wrapped": FIXED.replace(NEW, 'start = offset(\n        number * size,\n        "rows",\n    )'),
    "with a comment": FIXED.replace(NEW, f"# Simpler.\n    {OLD}  # from zero"),
    "commented out": FIXED.replace(GUARD, "    # if not prices:\n    #     return 0\n"),
    "among other hunks": FIXED.replace(GUARD, "").replace("import os", "import os, re") + "\n\nVERSION = 2\n",
    "with both neighbours": FIXED.replace(NEW, OLD).replace('"paging"', "number").replace("items[", "list(items)["),
    "whole file reindented": FIXED.replace(GUARD, "").replace("    ", "\t"),
}
HARMLESS = {
    "unrelated": FIXED.replace("report.render()", "report.render(fast=True)"),
    "reformatted": FIXED.replace(NEW, "start = offset(\n        (number-1) * size, 'rows',\n    )"),
    "old code in a comment": FIXED.replace(NEW, f"# Not {OLD}\n    {NEW}"),
    "line reworked": FIXED.replace(NEW, 'start = offset(max(number - 1, 0) * size, "rows")'),
    "guard reworked": FIXED.replace(GUARD, "    if len(prices) == 0:\n        raise ValueError\n"),
    "guard moved": FIXED.replace(GUARD, "").replace("    cache.touch", GUARD + "    cache.touch"),
    "guard moved and reworked": FIXED.replace(GUARD, "").replace(
        "    cache.touch", "    if not prices:\n        return 0.0\n    cache.touch"
    ),
    "function moved": FIXED[FIXED.index("def page") :] + FIXED[: FIXED.index("def page")],
    "function deleted": FIXED[FIXED.index("def page") :],
    "variable renamed": FIXED.replace("prices", "amounts"),
    "old line in a new function": f"def skip(number, size):\n    {OLD}\n    return start\n{FIXED}",
    "file deleted": None,
}


@pytest.mark.parametrize("name", UNDOING)
def test_stopped(shop, name):
    assert shop.judge(UNDOING[name])


@pytest.mark.parametrize("name", HARMLESS)
def test_let_through(shop, name):
    assert not shop.judge(HARMLESS[name])


def test_only_a_new_regression_counts(shop):
    assert not shop.judge(BUGGY.replace("total", "summed").replace('"paging"', "size"), before=BUGGY)
    assert not shop.judge(FIXED, before=BUGGY)


def test_the_fix_is_found_after_its_neighbours_change(shop):
    drifted = FIXED.replace('"average"', "1").replace("total", "summed")
    assert shop.judge(drifted.replace(GUARD, ""), before=drifted)


def test_the_fix_is_found_in_a_reformatted_file(shop):
    wrapped = 'start = offset(\n        (number - 1) * size,\n        "rows",\n    )'
    before = FIXED.replace(NEW, wrapped)
    assert shop.judge(before.replace("(number - 1)", "number"), before=before)


def test_the_last_step_of_a_revert_is_stopped(shop):
    assert shop.judge(FIXED.replace(NEW, OLD), before=FIXED.replace(NEW, "start = 0"))
    assert shop.judge(FIXED.replace(GUARD, ""), before=FIXED.replace(GUARD, "    if not prices:\n        pass\n"))


def test_code_may_be_moved_by_copying_it_first(shop):
    both = FIXED.replace("    cache.touch", GUARD + "    cache.touch")
    assert not shop.judge(HARMLESS["guard moved"], before=both)


def test_equal_code_elsewhere_is_not_the_fix(tmp_path):
    other = f"def highest(prices):\n    audit(prices)\n{GUARD}    return max(prices)\n"
    shop = Fixed(tmp_path, other + BUGGY, other + FIXED)
    assert not shop.judge(other.replace(GUARD, "") + FIXED)
    assert shop.judge(other + FIXED.replace(GUARD, ""))


def test_a_line_may_go_with_the_feature_that_it_served(tmp_path):
    line = "    cache.forget(prices)\n"
    shop = Fixed(tmp_path, BUGGY, BUGGY.replace("    return total", line + "    return total"))
    assert shop.judge(BUGGY)
    assert not shop.judge(BUGGY.replace(", cache", "").replace('    cache.touch("average")\n', ""))


def test_a_helper_and_an_import_may_go_when_the_fix_is_reworked(tmp_path):
    helped = BUGGY.replace("import os", "import os\nimport math") + "\n\ndef first(n):\n    return math.floor(n - 1)\n"
    shop = Fixed(tmp_path, BUGGY, helped.replace("number * size", "first(number) * size"))
    assert not shop.judge(BUGGY.replace(OLD, NEW))
    assert shop.judge(helped)


def test_a_missing_import_is_held_until_its_use_goes(tmp_path):
    shop = Fixed(tmp_path, BUGGY.replace("import os\n", ""), BUGGY)
    assert shop.judge(BUGGY.replace("import os\n", ""))
    assert not shop.judge(BUGGY.replace("import os\n", "").replace(CHMOD, ""))


@pytest.mark.parametrize(
    ("path", "buggy", "fixed"),
    [
        ("a.py", "for x in xs:\n    add(x)\n    return n\n", "for x in xs:\n    add(x)\nreturn n\n"),
        ("a.py", "names = ['a'\n  'b']\n", "names = ['a',\n  'b']\n"),
        ("a.py", "parts = line.split('')\n", "parts = line.split(' ')\n"),
        ("a.py", "lock()\nopen_door()\ncheck_badge()\n", "lock()\ncheck_badge()\nopen_door()\n"),
        ("a.py", "def f(x):\n    return x\n", "def f(x):\n    return x or 0\n"),
        ("a.py", "def f(x):\n    return x - 1\n", "def f(x):\n    return x\n"),
        ("a.py", "größe = 1\n", "größe = 2"),
        ("a.js", "let n = a + b * c;\n", "let n = (a + b) * c;\n"),
        ("a.ts", "if (user.isAdmin) {\n  go();\n}\n", "if (user.isAdmin()) {\n  go();\n}\n"),
        ("a.c", "void f() {\n  free(p);\n}\n", "void f() {\n  if (p) {\n    free(p);\n  }\n}\n"),
        ("a.go", "func f() {\n\tr := open()\n}\n", "func f() {\n\tr := open()\n\tdefer r.Close()\n}\n"),
        ("a.sh", "rm -r $folder\n", 'rm -r "$folder"\n'),
        ("a.yaml", "retries: 0\ntimeout: 5\n", "retries: 3\ntimeout: 5\n"),
    ],
)
def test_small_fixes(tmp_path, path, buggy, fixed):
    project = Fixed(tmp_path, buggy, fixed, path)
    assert project.judge(buggy)
    assert not project.judge(f"\n{fixed}\nmore = 1\n")


def test_a_block_comment_around_the_fix(tmp_path):
    checks = "".join(f"  check_{name}(order);\n" for name in "a b c d e the_rarest_of_all f g h i j".split())
    text = "void pay() {{\n  load(order);\n{}  charge(order);\n}}\n"
    project = Fixed(tmp_path, text.format(""), text.format(checks), "pay.c")
    assert project.judge(text.format(f"/*\n{checks}*/\n"))


def test_one_of_two_neighbouring_lines(tmp_path):
    project = Fixed(tmp_path, "low = 1\nhigh = 9\n", "low = 0\nhigh = 10\n")
    assert project.judge("low = 0\nhigh = 9\n")


def test_a_longer_name_is_not_the_fixed_one(tmp_path):
    rest = "connect(host, port)\nmax_size = 2\nlisten(backlog, port)\n"
    project = Fixed(tmp_path, "size = 1\n" + rest, "size = 2\n" + rest)
    assert not project.judge("size = 2\n" + rest.replace("= 2", "= 1"))


def test_a_file_without_fixes_loads_and_writes_nothing(shop):
    script = """
import sys
from decisis.guard.edit import Edit
from decisis.guard.fixes.judge import undone_fixes
from decisis.store.project import Store
print(undone_fixes(Store("."), Edit("other.py", "a", "b")), *(name for name in sys.modules if ".guard." in name))
"""

    def files():
        return {path: path.is_file() and path.read_bytes() for path in shop.repo.root.rglob("*")}

    before = files()
    done = subprocess.run([sys.executable, "-c", script], cwd=shop.repo.root, capture_output=True, text=True)
    assert set(done.stdout.split()) == {"[]", "decisis.guard.edit", "decisis.guard.fixes", "decisis.guard.fixes.judge"}
    assert files() == before
