"""Commands from a grammar that names only files in a scratch folder are predicted, then run in real bash."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from decisis.guard.shell.effects import effects
from support.fuzzing import fuzz, texts

FILES = {
    "a.py": "import ab\n\nMAX = 3\n  ab(a, b)  # a.b\n",
    "n": "one\ntwo\nb\ntwo\n",
    "bare": "a\nb",
    "src/b.py": "aab\n",
    "e": "",
}
SYNTAX = (
    """; & && || | ( ) { } < > >> << <<< <( 2>&1 ' " ` $( $(( )) ${ $' $x \\ # = * ? [ ] ~ ! , ..
if then fi for in do done case
esac ;; while [[ ]] x= E echo printf cat rm mv cp sed perl find grep xargs tee head tail tr sort jq yq git patch eval
bash -c cd read test -i -e -n -pi -exec -name {} %s %5d s/a/b/ a.py n src npm install pip""".split()
    + [" ", "\n"]
)
is_gnu = shutil.which("perl") and b"GNU" in subprocess.run(["sed", "--version"], capture_output=True).stdout


def one(words):
    return st.sampled_from(words.split("  "))


def form(template, *parts):
    return st.builds(template.format, *parts)


def run_of(words, most=3):
    return st.lists(one(words), min_size=1, max_size=most).map("".join)


file = one("a.py  n  bare  e  new  src/b.py  src/new")
place = file | one("src  src/  lib  *.py  src/*  [ab]*  {n,e}  ?  */*.py")
word = one(
    "a  'b c'  \"$x\"  $x  ${x:-d}  ${x%b}  {1..3}  a{b,c}  *.py  ''  \\*  $'a\\tb'  \"$(cat n)\"  $(cat bare)"
    "  -n  'a\\nb'"
)
words = st.lists(word, max_size=3).map(" ".join)
basic = run_of(r"a  b  .  a*  .*  ^  $  [ab]  [^a]  \(a\)  \w\+  o\?  \s*  [[:upper:]]  \.  a\{2\}  \b  t\|w")
extended = run_of(r"a  b  .  a*  .*  ^  $  [ab]+  (a|b)  (o)?  \w+  \s*  \(  a{2}  \b")
new = run_of(r"X  &  \n  \t  \&  \U&  y")
address = st.just("") | one("1  2  $  2,3  2,$  1~2  2!  /b/  /a/,/b/  /two/,+1  0,/b/  /^$/")
action = one(r"d  p  q  G  h  H  x  g  N  D  P  n  =  y/ab/ba/  {p;d}  $!N") | form(
    "s/{}/{}/{}", basic, new, one("g  2  p  I  g")
)
script = st.lists(form("{}{}", address, action).filter(lambda s: s[-1] != "D"), min_size=1, max_size=3).map(";".join)
source = st.one_of(
    form("echo {}", words),
    form("printf {} {}", one(r"'%s\n'  '%s-%s'  '%5s|'  '%b\n'  'x\n'"), words),
    form("cat {}", place),
    form("{} {}", one("head -2  head -n -1  tail -1  tail -n +2  sort  sort -ru  uniq  tr a-z A-Z <  tr -d a <"), file),
    form("grep {} '{}' {}", one("-e  -v  -i  -w  -x  -l  -F"), basic, file),
    form("sed {} '{}' {}", one("-e  -n"), script, file),
)
simple = st.one_of(
    form("{} {} {}", source, one(">  >>"), one("out  new  e  n")).filter(
        lambda c: ">>" not in c or c[:2] in ("ec", "pr")
    ),
    form("{} | tee {} > /dev/null", source, one("out  -a out")),
    form("sed -i '{}' {}", script, place),
    form("sed -i '{}{} text' {}", address, one("a  i  c"), file),
    form("sed -Ei 's/{}/{}/{}' {}", extended, new, one("g  1  2g"), file),
    form(
        "perl {} -e 's/{}/{}/{}' {}",
        one("-pi  -0pi  -pi.bak"),
        extended,
        run_of(r"X  $&  \n  y"),
        one("g  i  mg  s"),
        file,
    ),
    form("{} {}", one("rm  rm -f  rm -rf  touch  mkdir -p  mkdir"), place),
    form("{} {} {}", one("mv  cp  cp -r"), place, file | one("src  lib")),
    form(
        "find {} {} {}",
        one(".  src"),
        one("-name '*.py'  -type f  -maxdepth 1 -type f  -type f ! -name n  -path '*src/*'"),
        one(r"-delete  -exec rm {} +  -exec sed -i 1d {} \;  | xargs rm"),
    ),
    form("x={}", word),
    form("test {} {}", one("-f  -d  -e  -s"), file),
    one("true  false"),
)
command = st.recursive(
    simple,
    lambda inner: (
        form("{}{}{}", inner, st.sampled_from(["; ", " || "]), inner)
        # After `&&` a status that is not known counts as success, on purpose, so only known ones stand before it.
        | form("{{ {} {} && {}; }}", one("test -f  test -s  rm  mkdir"), file, inner)
        | form("( {} )", inner)
        | form("if {}; then {}; else {}; fi", inner, inner, inner)
        | form("for x in a ab; do {}; done", inner)
        | inner.map(lambda text: f"bash -c {shlex.quote(text)}")
    ),
    max_leaves=3,
)


def contents(folder):
    return {str(path): path.read_bytes().decode() for path in folder.rglob("*") if path.is_file()}


def filled(parent):
    folder = Path(parent).resolve()
    (folder / "src").mkdir(exist_ok=True)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.skipif(not is_gnu, reason="needs the GNU tools and perl")
@fuzz(200)
@given(command)
@example("mv src a.py")
@example("mv n e bare; cp n e lib")
@example("cp -r src src")
@example("if perl -pi -e 's/a/b/' new; then rm n; fi")
@example("perl -pi.bak -e 's/a$a/X/' bare")
@example("mkdir -p a.py && rm n")
def test_what_is_predicted_is_what_bash_does(text):
    with tempfile.TemporaryDirectory() as parent:
        folder = filled(parent)
        before, predicted = contents(folder), effects(text, str(folder))
        env = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}
        capped = f"x=; ulimit -f 1000 -t 20; {text}"
        subprocess.run(["bash", "-c", capped], cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True)
        after = contents(folder)
    expected = {**before, **{edit.path: edit.after for edit in predicted.edits}}
    known = [p for p in expected | after if not any(f"{p}/".startswith(f"{u}/") for u in predicted.unknown)]
    assert {p: expected.get(p) for p in known} == {p: after.get(p) for p in known}
    assert not predicted.read_only or before == after


@fuzz(400)
@given(text=texts(SYNTAX, 16) | texts(SYNTAX, 12, " "))
def test_any_text_is_read_without_an_error_and_changes_no_file(tmp_path, text):
    before = contents(filled(tmp_path))
    predicted = effects(text, str(tmp_path))
    assert contents(tmp_path) == before
    assert not (predicted.read_only and predicted.edits)
