"""What people have already told their agents, in files that no guard enforces."""

from __future__ import annotations

import re
from collections.abc import Iterator

from decisis.guard.code.languages import language_of
from decisis.guard.code.terms import anchor, plain
from decisis.guard.derive import lexicon
from decisis.guard.derive.derive import derive_from
from decisis.guard.rules.rule import PATTERNS, Rule, parse_rule
from decisis.insight.adopt.project import Project, base_of, folder_of, identity, is_own
from decisis.insight.adopt.remarks import gives_reason, sentences
from decisis.store import scope
from decisis.store.decision import Decision
from decisis.store.markdown import Block, Section, outline
from decisis.store.proposals import Proposal
from decisis.store.words import shorten

MAX_DERIVED = 40  # instructions whose rules are worked out, which takes parsing
_FILES = ("claude.md", "agents.md", "gemini.md", ".cursorrules", ".windsurfrules", "copilot-instructions.md")
_GENERATED = re.compile(r"(?s)<!-- *(decisis|codevira)([\w:-]*?):begin.*?(?:<!-- *\1\2:end *-->|\Z)")
_FIRM = re.compile(
    r"(?i)^(?:(?:you|we) )?(?:(?:should|must) )?(?:never|always|do not|don[’']t|no (?!need)|only use)\b"
    r"|\b(?:must|(?<!is )(?<!are )(?<!was )(?<!it )(?<!that )never(?! \w+[^su\W]s\b)|"
    r"(?:is|are) (?:banned|forbidden|not allowed))\b"
    r"|^(?:use|prefer)\b.*(?:\b(?:instead of|rather than|over|not)\b)|[,;:—-] (?:do not|don[’']t|always) "
    r"(?!have|need|know|exist)"
)
_MILD = re.compile(r"(?i)^(?:(?:you|we) )?(?:should )?(?:use|prefer|avoid|keep|put|import|wrap|raise|store|validate)\b")
# How to behave in a session, which is no decision about the code.
_MANNERS = re.compile(
    r"(?i)\b(?:the user|ask|respon[sd]\w*|apolog\w+|explain|think|concise|your|you are|commit messages?|pull requests?|"
    r"PRs?|push|branch(?:es)?|read|run|best practices|clean|readable|meaningful|descriptive|this file|emojis?|"
    r"review\w*|findings|issues?|maintainers?|contributors?|agents?|LLMs?|github|labels?|stop|assume)\b"
)
_OURS = re.compile(r"(?i)\b(?:decisis|codevira|persist (?:doctor|context|adr|fence))\b")
_NEGATIVE_HEADING = re.compile(r"(?i)\W*(?:never|do not|don[’']?ts?|avoid|forbidden|anti-patterns|what not to do)\W*")


def instructions(project: Project) -> Iterator[Proposal]:
    found = [proposal for name in project.everything if _is_rules(name) for proposal in _of_file(project, name)]
    found.sort(key=lambda proposal: -proposal.score)
    for count, proposal in enumerate(found):
        if count < MAX_DERIVED:
            project.progress(f"Working out rules: {count} of {min(len(found), MAX_DERIVED)} instructions")
            proposal.rules = _rules(project, proposal)
            proposal.score += 0.16 * bool(proposal.rules)
        yield proposal


def _is_rules(name: str) -> bool:
    base = base_of(name)
    cursor = (
        ".cursor/rules/" in name and base.endswith((".mdc", ".md")) and not base.startswith(("decisis", "persist-"))
    )
    return (cursor or base in _FILES) and is_own(name)


def _of_file(project: Project, name: str) -> Iterator[Proposal]:
    text = _GENERATED.sub(lambda block: "\n" * block[0].count("\n"), project.read(name))
    document = outline(text, depth=6)
    paths = _scope(name, document.front_matter)
    for section in document.sections:
        for block, lead in _blocks(section):
            for line, last, said in _statements(block):
                if proposal := _proposal(project, said, lead, paths):
                    proposal.evidence = [project.evidence(name, line, last)]
                    yield proposal


def _scope(name: str, front_matter: str) -> list[str]:
    """Cursor writes `globs: *.ts, *.tsx`, which is no YAML."""
    folder = re.sub(r"(?:^|/)\.(?:cursor|claude|github)(?:/.*)?$", "", folder_of(name))
    listed = re.search(r"(?m)^globs:(.*(?:\n\s*- .*)*)", front_matter)
    globs = re.findall(r"""(?:\{[^}]*\}|[^\s,"'\[\]])+""", listed[1]) if listed else []
    globs = [glob.lstrip("/") for glob in globs if glob not in ("-", "*", "**", "**/*") and ".." not in glob]
    if re.search(r"(?mi)^alwaysApply: *true", front_matter) or not globs:
        return [folder] if folder else []
    return [f"{folder}/{'**/' * ('/' not in glob)}{glob}" if folder else glob for glob in globs]


def _blocks(section: Section) -> Iterator[tuple[Block, str]]:
    """With "Never" for the bullets that a heading or a lead-in negates."""
    negated = bool(_NEGATIVE_HEADING.fullmatch(section.title))
    for block in section.blocks:
        if block.kind == "paragraph" and block.text.rstrip("*_ ").endswith(":"):
            negated = bool(_NEGATIVE_HEADING.fullmatch(block.text))
        if block.kind not in ("code", "heading") and not block.text.startswith("|"):
            yield block, "Never" if negated and block.kind == "bullet" else ""


def _statements(block: Block) -> Iterator[tuple[int, int, str]]:
    """A plain file has one instruction to a line, which Markdown takes for one paragraph."""
    lines = block.text.split("\n")
    if block.kind == "paragraph" and all(line.lstrip("*_")[:1].isupper() for line in lines):
        yield from ((block.line + i, block.line + i, line) for i, line in enumerate(lines))
    else:
        yield block.line, block.last, block.text


def _proposal(project: Project, said: str, lead: str, paths: list[str]) -> Proposal | None:
    prose = re.sub(r"\[([^\]]+)\]\([^)]*\)", r"\1", re.sub(r"(?<![/`*])\*\*(?![/`*])|\*\*(?=`)|(?<=`)\*\*", "", said))
    parts = _sentences(prose, lead)
    unlabelled = [re.sub(r"^[\w /-]{1,30}: ", "", part) for part in parts]
    firm = [i for i, part in enumerate(parts) if _FIRM.search(part) or _FIRM.search(unlabelled[i])]
    if not (firm or _MILD.match(unlabelled[0])) or _OURS.search(prose):
        return None
    first, last = _around(parts, firm[0] if firm else 0)
    text = " ".join(parts[first:last])
    if text.endswith((":", "?")) or not (2 < len(text.split()) < 60):
        return None
    concrete = bool(re.search(r"`|\w[./_]\w|[a-z][A-Z]|\d|\(\)", text))
    manners = bool(_MANNERS.search(re.sub(r"`[^`]*`", "", text)) or re.search(r"`(?:gh|git) ", text))
    score = 0.46 + 0.14 * bool(firm) + 0.08 * concrete + 0.04 * gives_reason(prose)
    score -= 0.2 * manners + 0.08 * (len(text) > 200)
    why = shorten(" ".join(parts[last:]), 300) or "The project already tells its agents so."
    where = _named_paths(project, text) or paths
    text = text[0].upper() + text[1:].removesuffix(".")
    return Proposal(identity("instruction", text), "instruction", text, why, [], score, where)


def _sentences(prose: str, lead: str) -> list[str]:
    """Without a check box or "IMPORTANT", and with the lead that a list gives its items."""
    parts = sentences(re.sub(r"^(?:\[[ xX]\] )?[^\w`\"']*", "", prose))
    if lead and not _FIRM.search(parts[0]):
        parts[0] = f"{lead}{' use' * parts[0].startswith('`')} {parts[0][:1].lower()}{parts[0][1:]}"
    return [re.sub(r"^(?:IMPORTANT|CRITICAL|NOTE|WARNING|Important|Note|Rule)\W+", "", part) for part in parts]


def _around(parts: list[str], at: int) -> tuple[int, int]:
    """The slice that makes sense alone: "Do not edit it" needs the sentence before, and "Use X instead" belongs too."""
    refers = at and re.search(r"(?i)\b(?:it|them|this|these|they|those|one)\b", parts[at])
    goes_on = re.search(r"(?i)^(?:use|never|do not|don.t)\b|\binstead\b", "".join(parts[at + 1 : at + 2]))
    return at - bool(refers), at + 1 + bool(goes_on)


def _named_paths(project: Project, text: str) -> list[str]:
    """Where an instruction applies. In "put X in `lib`" it applies everywhere else."""
    if re.search(r"(?i)\b(?:only|except|outside|use|put|go|goes|live|lives)\b[^.;]* (?:in|under) `", text):
        return []
    named = re.findall(r"\b(?:in|under|inside) `([\w./-]+)`", text)
    return [scope.tidy(path, project.store.root) for path in named if _exists(project, path)]


def _exists(project: Project, path: str) -> bool:
    path = path.strip("/")
    return any(name == path or name.startswith(f"{path}/") for name in project.everything)


def _rules(project: Project, proposal: Proposal) -> list[str]:
    """Bans and bounds only: an instruction speaks of all code, so pinning one place that obeys it would be a guess."""
    decision = Decision({"id": "", "decision": proposal.text, "file_paths": proposal.paths, "do_not_revert": True})
    governed = [name for name in project.code if decision.governs(name, project.store.root)]
    words = [word for word in map(anchor, re.findall(r"`([^`]+)`", proposal.text)) if len(word) > 3]
    # Deriving parses its files many times over, so it gets the shortest of each language and with each word.
    small = sorted(
        (name for name in governed[:3000] if len(project.read(name)) < 8000), key=lambda n: len(project.read(n))
    )
    kinds = {language_of(name).name: name for name in reversed(small) if not language_of(name).data}
    having = [next((name for name in small if word in project.source(name).plain), "") for word in words[:3]]
    files = {name: project.read(name) for name in [*having, *kinds.values()] if name}
    rules = map(parse_rule, derive_from(decision, files, governed))
    return [str(rule) for rule in rules if _is_plain(rule, proposal.text)][:5]


def _is_plain(rule: Rule, text: str) -> bool:
    """Whether it names a thing in code. An instruction's examples and capitalised words make rules that miss."""
    if rule.kind == "value":
        return plain(rule.subject) in plain(text)
    term = rule.terms[0]
    named = re.fullmatch(r"[@#.]?\w[\w./:@-]*(?:=\w+|!|\(|: ignore|\(no arguments\))?", term) or term in PATTERNS
    prose = re.fullmatch(r"[A-Z][a-z]+|[A-Z]+", term) and lexicon.key(term) not in lexicon.KNOWN
    typed = prose and f"`{term}`" in text and not re.search(rf"`{term}` (?:prefix|suffix)", text)
    return rule.kind in ("dependency", "no-import") or (rule.kind == "forbid" and bool(named and (typed or not prose)))
