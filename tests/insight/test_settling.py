"""Two clones change the roadmap, the ADRs and the notes, and git brings them together in every way that it can."""

import shutil
import subprocess

import pytest

from decisis.insight import decisions, roadmap
from decisis.insight.adrs import changes as adrs
from decisis.insight.decisions import Draft
from decisis.insight.fences import changes as fences
from decisis.insight.settling import dismiss_clash, open_clashes, settle_papers
from decisis.store.adrs.find import all_adrs
from decisis.store.errors import Invalid
from decisis.store.ledger import PERSON
from decisis.store.notes.cards import add_card, read_cards
from decisis.store.notes.fences import read_fences
from decisis.store.notes.lessons import add_lesson, read_lessons
from decisis.store.project import Store
from decisis.store.roadmap import read_roadmap
from decisis.tui.panes import attention
from support.repo import BCRYPT, MD5, denied

ROADMAP, FENCES, LESSONS = ".codevira/roadmap.yaml", "docs/60-engineering/FENCES.md", "docs/60-engineering/LESSONS.md"
ADR = "docs/adr/0001-hash-with-bcrypt.md"
RECORD = """# 1. Hash with bcrypt

## Status

Accepted

## Decision

Passwords are hashed with bcrypt.

## Applies To

- `auth.py`
"""
WAYS = [(verb, first) for verb in ("merge", "rebase") for first in ("a", "b")]


class Team:
    """Branches `a` and `b` of one repository, which has nothing configured."""

    def __init__(self, repo):
        self.repo, self.store = repo, Store(str(repo.root))

    def diverge(self, a, b):
        self.repo.commit("Base")
        for branch, work in (("a", a), ("b", b)):
            self.repo.git("checkout", "-qb", branch, "main")
            work(self.store)
            self.repo.commit(f"Work on {branch}")

    def join(self, verb="merge", first="a", *options):
        """Returns the files that git stopped on."""
        self.repo.git("checkout", "-qf", "--detach", first)
        try:
            self.repo.git(*options, verb, "-q", "b" if first == "a" else "a")
        except subprocess.CalledProcessError:
            return self.repo.git("diff", "--name-only", "--diff-filter=U").split()
        return []

    def finish(self, verb):
        self.repo.git("add", "-A")
        if verb == "merge":
            self.repo.commit("Merge")
        elif (self.repo.root / ".git/rebase-merge").exists():
            self.repo.git("-c", "core.editor=true", "rebase", "--continue")

    def every_way(self, state):
        """The one state that the readers show, before `sync` and after it."""
        states = []
        for verb, first in WAYS:
            self.join(verb, first)
            states.append(state(self.store))
            self.said = settle_papers(self.store).problems
            states.append(state(self.store))
            self.finish(verb)
            papers = self.repo.git("ls-files", "*.yaml", "docs").split()
            assert not any("<<<<<<<" in self.repo.read(name) for name in papers)
        for other in states:
            assert other == states[0]
        return states[0]

    def typed(self, name, old, new):
        def work(_):
            assert old in self.repo.read(name)
            self.repo.write(name, self.repo.read(name).replace(old, new, 1))

        return work


@pytest.fixture
def team(repo, store):
    for name in "abcmz":
        repo.write(f"{name}.py", f"def {name}():\n    return wait({name!r}, 3)\n")
    return Team(repo)


@pytest.fixture
def planned(team):
    for name in ("Accounts", "Billing", "Reports"):
        roadmap.add_phase(team.store, PERSON, None, name)
    roadmap.start_phase(team.store, PERSON, 1)
    return team


def phases(store):
    return {phase.name: {"place": phase.place, **phase.fields} for phase in read_roadmap(store).phases}


def reasons(store):
    return {fence.target: (fence.why, fence.decisions, fence.history) for fence in read_fences(store)[0]}


def records(store):
    names = ("status", "locked", "rules", "applies_to", "successor", "predecessors", "decision")
    return {adr.id: {name: getattr(adr, name) for name in names} for adr in all_adrs(store)}


def edit(number, **changes):
    return lambda store: roadmap.edit_phase(store, PERSON, number, **changes)


def plan(first, second):
    def work(store):
        roadmap.add_phase(store, PERSON, None, first)
        roadmap.add_phase(store, PERSON, None, second, depends_on=["4"])

    return work


def fence(target, why="It is slow on purpose."):
    return lambda store: fences.add_fence(store, PERSON, target, why)


def reword(target, why):
    return lambda store: fences.reword_fence(store, PERSON, fences.find_fence(store, target), why, [])


def guard(text):
    return RECORD + f"\n## Guard\n\n{text}\n"


def test_two_new_phases_keep_their_one_number_and_their_dependants(planned):
    planned.diverge(plan("Search", "Facets"), plan("Export", "Schedules"))
    found = planned.every_way(phases)
    numbers = [(name, phase["number"]) for name, phase in found.items()]
    assert numbers[2:6] == [("Export", 4), ("Schedules", 5), ("Search", 4), ("Facets", 5)]
    assert (found["Facets"]["depends_on"], found["Schedules"]["depends_on"]) == (["4 (Search)"], ["4 (Export)"])
    assert '"4 (Export)" and "4 (Search)"' in planned.said[0]
    with pytest.raises(Invalid, match="name one as"):
        roadmap.start_phase(planned.store, PERSON, 4)
    assert roadmap.edit_phase(planned.store, PERSON, "4 (search)", new_number="9").title == "Phase 9: Search"
    assert "is now phase" in dismiss_clash(planned.store, *open_clashes(planned.store))
    found = phases(planned.store)
    assert (found["Facets"]["number"], found["Facets"]["depends_on"]) == (10, ["9"])
    assert not read_roadmap(planned.store).problems


def test_a_phase_waits_for_the_twin_that_it_names(planned):
    planned.diverge(plan("Search", "Facets"), plan("Export", "Schedules"))
    planned.join()
    settle_papers(planned.store)
    for number in (2, 3, "4 (Export)"):
        roadmap.defer_phase(planned.store, PERSON, number, "Later")
    for number in (1, "4 (Search)"):
        roadmap.complete_phase(planned.store, PERSON, number)
    assert read_roadmap(planned.store).current.name == "Facets"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (edit(2, name="Invoices"), edit(3, name="Charts")),
        (edit(2, effort="small"), edit(2, description="Cards")),
        (edit(3, effort="small"), lambda store: roadmap.add_phase(store, PERSON, None, "Search")),
        (edit(None, next_action="Write tests"), edit(2, priority="high")),
    ],
)
def test_git_does_not_stop_for_different_phases_or_fields(planned, a, b):
    planned.diverge(a, b)
    assert planned.join() == []
    assert not read_roadmap(planned.store).problems


def test_a_clash_in_the_roadmap_keeps_the_cautious_value_and_both_sides_words(planned):
    def a(store):
        edit(2, priority="high", description="Cards only", name="Payments")(store)
        roadmap.complete_phase(store, PERSON, 1, ["Use bcrypt"])

    def b(store):
        edit(2, priority="low", description="Bank transfers")(store)
        edit(None, status="blocked", blocker="Legal review")(store)
        planned.typed(ROADMAP, "- phase: 3", "# Promised for spring\n- phase: 3")(store)

    planned.diverge(a, b)
    found = planned.every_way(phases)
    accounts, payments = found["Accounts"], found["Payments"]
    assert (accounts["place"], accounts["status"], accounts["key_decisions"]) == ("current", "blocked", ["Use bcrypt"])
    assert (payments["priority"], payments["description"]) == ("high", "Bank transfers. Also: Cards only")
    assert "# Promised for spring\n- phase: 3" in planned.repo.read(ROADMAP)
    assert len(planned.said) == 3 and "the other side had it completed" in planned.said[-1]
    while left := open_clashes(planned.store):
        dismiss_clash(planned.store, left[0])
    assert "disputed" not in planned.repo.read(ROADMAP)


def test_a_removal_holds_unless_the_other_side_changed_that_phase(planned):
    planned.diverge(lambda store: [roadmap.remove_phase(store, PERSON, n) for n in (2, 3)], edit(3, name="Charts"))
    assert list(planned.every_way(phases)) == ["Charts", "Accounts"]
    assert "one side removed it" in planned.said[0]


def test_a_phase_that_git_leaves_in_two_places_is_one_phase(planned):
    roadmap.defer_phase(planned.store, PERSON, 3, "No time")
    planned.repo.write(
        ROADMAP, planned.repo.read(ROADMAP).replace("- phase: 2", "- {number: 3, name: Reports}\n- phase: 2")
    )
    assert len(read_roadmap(planned.store).phases) == 3 and "second time" in read_roadmap(planned.store).problems[0]
    assert settle_papers(planned.store).files == [ROADMAP]
    assert (phases(planned.store)["Reports"]["place"], phases(planned.store)["Reports"]["reason"]) == (
        "upcoming",
        "No time",
    )


def test_both_sides_begin_every_file(team):
    def begin(name):
        def work(store):
            roadmap.add_phase(store, PERSON, None, f"Phase of {name}")
            fences.add_fence(store, PERSON, f"{name}.py", f"The gateway of {name} needs the wait.", lock=True)
            add_lesson(store, f"Retry {name} once.", "Mail", [f"{name}.py"], [f"{name}-post"])
            add_card(store, "Mail", {"start": [f"{name}.py"], "answers": [f"send {name}"]})

        return work

    def state(store):
        lessons = [(lesson.text, lesson.area, lesson.applies_to, lesson.aliases) for lesson in read_lessons(store)[0]]
        return list(phases(store)), reasons(store), lessons, read_cards(store)[0]

    team.diverge(begin("a"), begin("b"))
    names, fenced, lessons, [card] = team.every_way(state)
    assert names == ["Phase of a", "Phase of b"]
    assert [(len(cited), len(history)) for _, cited, history in fenced.values()] == [(1, 2), (1, 2)]
    assert lessons == [(f"Retry {name} once.", "Mail", ("a.py", "b.py"), ("a-post", "b-post")) for name in "ab"]
    assert (card.answers, [place.path for place in card.start]) == (["send a", "send b"], ["a.py", "b.py"])


def test_git_does_not_stop_for_fences_that_sort_apart(team):
    for name in "bm":
        fence(f"{name}.py")(team.store)
    team.diverge(fence("c.py"), fence("z.py"))
    assert team.join() == []
    assert list(reasons(team.store)) == ["b.py", "c.py", "m.py", "z.py"]


def test_git_does_not_stop_for_lessons_that_fall_apart_in_a_long_list(team):
    old = [f"Run step {n} first." for n in range(8)]
    team.repo.write(LESSONS, "# Lessons\n\n## Always\n\n" + "".join(f"* {text}\n  Twice.\n" for text in old))
    new = ["Index concurrently.", "Never mock the clock."]
    team.diverge(*(lambda store, text=text: add_lesson(store, text, "Always") for text in new))
    assert team.join() == []
    texts = [lesson.text for lesson in read_lessons(team.store)[0] if lesson.always]
    assert sorted(texts) == sorted([*new, *(f"{text} Twice." for text in old)]) and "- " not in team.repo.read(LESSONS)


def test_fences_that_are_reworded_moved_locked_and_removed(team):
    for name in "abc":
        fence(f"{name}.py", f"The wait in {name} is needed.")(team.store)

    def a(store):
        reword("a.py", "The bank is slow.")(store)
        fences.move_fence(store, PERSON, "b.py", "m.py")
        fences.remove_fence(store, PERSON, "c.py")

    def b(store):
        reword("a.py", "The queue is slow.")(store)
        fences.lock_fence(store, PERSON, "b.py")
        fence("z.py")(store)

    team.diverge(a, b)
    found = team.every_way(reasons)
    assert list(found) == ["a.py", "m.py", "z.py"]
    assert found["a.py"][0] == "The bank is slow. Also: The queue is slow."
    assert len(found["m.py"][1]) == 1 and len(found["m.py"][2]) == 3
    [clash] = open_clashes(team.store)
    assert team.said == [str(clash)] and clash in read_fences(team.store)[1]
    dismiss_clash(team.store, clash)
    assert reasons(team.store) == found and "<!--" not in team.repo.read(FENCES)


def test_an_adr_keeps_the_lock_and_both_sides_rules(team):
    team.repo.write(ADR, guard("Locked: maybe"))
    one = guard("Locked: no\n\n- `forbid sha1`").replace("Accepted", "Deprecated").replace("pt.", "pt, cost 12.")
    other = guard("Locked: yes\n\n- `forbid md5`").replace("Accepted", "Approved").replace("pt.", "pt, salted.")
    team.diverge(lambda _: team.repo.write(ADR, one), lambda _: team.repo.write(ADR, other))
    [found] = team.every_way(records).values()
    assert (found["status"], found["locked"], set(found["rules"])) == ("accepted", True, {"forbid md5", "forbid sha1"})
    assert "cost 12" in found["decision"] and "salted" in found["decision"]
    assert len(team.said) == 3 and "Deprecated" in team.repo.read(ADR)


def test_two_adrs_with_one_number_keep_their_ids_links_and_citations(team):
    team.repo.write(ADR, RECORD)
    team.repo.write("docs/adr/0002-send-mail-inline.md", RECORD.replace("1. Hash with bcrypt", "2. Send mail inline"))
    fence("m.py")(team.store)

    def replace(old, title, target):
        def work(store):
            new = adrs.create(store, PERSON, title, Draft(f"{title} from now on."))
            adrs.supersede_with(store, PERSON, old, new.id)
            fences.add_fence(store, PERSON, target, "It has a reason.", adr="ADR-0003")

        return work

    team.diverge(replace("1", "Use argon", "a.py"), replace("2", "Queue mail", "z.py"))
    for verb, first in WAYS:
        team.join(verb, first)
        said = settle_papers(team.store).problems
        found = records(team.store)
        assert [adr["successor"] for adr in found.values()][:2] == ["ADR-0003-use-argon", "ADR-0003-queue-mail"]
        assert found["ADR-0003-queue-mail"]["predecessors"] == ["ADR-0002-send-mail-inline"]
        cited = {target: names for target, (_, names, _) in reasons(team.store).items() if names}
        assert cited == {"a.py": ("ADR-0003-use-argon",), "z.py": ("ADR-0003-queue-mail",)}, (verb, first)
        assert "adr renumber" in said[-1]
        team.finish(verb)


def test_a_successor_named_by_a_shared_number_is_the_one_that_says_so(team):
    team.repo.write(ADR, RECORD.replace("Accepted", "Superseded by ADR-0002"))
    team.repo.write("docs/adr/0002-queue-mail.md", RECORD)
    team.repo.write("docs/adr/0002-use-argon.md", RECORD.replace("Accepted", "Accepted\n\nSupersedes ADR-0001"))
    assert all_adrs(team.store)[0].successor == "ADR-0002-use-argon"


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("history", [True, False])
def test_markers_that_were_committed_are_settled_with_or_without_git(planned, style, history):
    fence("m.py")(planned.store)
    planned.diverge(
        lambda store: (plan("Search", "Facets")(store), fence("a.py")(store)),
        lambda store: (plan("Export", "Schedules")(store), fence("z.py")(store)),
    )
    assert planned.join("merge", "a", "-c", f"merge.conflictStyle={style}") == [ROADMAP, FENCES]
    planned.finish("merge")
    if not history:
        shutil.rmtree(planned.repo.root / ".git")
    for name in (ROADMAP, FENCES):
        planned.repo.write(name, "\ufeff" + planned.repo.read(name).replace("\n", "\r\n"))
    store = Store(str(planned.repo.root))
    assert "run `decisis sync`" in read_roadmap(store).problems[0]
    with pytest.raises(Invalid, match="decisis sync"):
        edit(2, name="Invoices")(store)
    assert settle_papers(store).files == [ROADMAP, FENCES]
    assert phases(store)["Facets"]["depends_on"] == ["4 (Search)"] and len(phases(store)) == 7
    assert [len(history) for _, _, history in reasons(store).values()] == [1, 1, 1]
    for data in ((planned.repo.root / name).read_bytes() for name in (ROADMAP, FENCES)):
        assert data.startswith(b"\xef\xbb\xbf") and data.count(b"\n") == data.count(b"\r\n")
    assert settle_papers(store).files == []


def test_what_a_person_typed_into_a_conflict_is_kept(team):
    team.diverge(fence("a.py"), fence("z.py"))
    team.join()
    team.typed(FENCES, "# Fences\n", "# Fences\n\nAsk before you remove one.\n")(team.store)
    settle_papers(team.store)
    assert "Ask before" in team.repo.read(FENCES) and list(reasons(team.store)) == ["a.py", "z.py"]


def test_an_example_of_a_conflict_survives_a_real_one(team):
    example = "# Lessons\n\n```\n<<<<<<< a\none\n=======\nother\n>>>>>>> b\n```\n\n"
    team.repo.write(LESSONS, example + "- Merge often.\n")
    team.diverge(*(team.typed(LESSONS, "often.\n", f"often.\n- Ask {name}.\n") for name in "ab"))
    assert team.join() == settle_papers(team.store).files == [LESSONS]
    assert team.repo.read(LESSONS) == example + "- Merge often.\n- Ask a.\n- Ask b.\n"


def test_the_tabs_count_broken_lines(planned):
    planned.typed(ROADMAP, "- phase: 2", "- name: No number\n- phase: 2")(planned.store)
    planned.repo.write(".codevira/decisions.jsonl", "not json\n")
    assert [attention(planned.store, title) for title in ("Roadmap", "Decisions")] == [1, 1]


def test_what_cannot_be_settled_is_named_and_left_alone(team):
    card = add_card(team.store, "Mail", {"answers": ["send mail"]})[0].path
    team.diverge(lambda _: (team.repo.root / card).unlink(), team.typed(card, "send mail", "send post"))
    team.join()
    left = {
        ROADMAP: "<<<<<<< a\ncurrent_phase: [\n=======\ncurrent_phase: {}\n>>>>>>> b\n",
        ADR: guard("<<<<<<< a\nLocked: no\n=======\nLocked: yes\n=======\n\n- `forbid md5`"),
        LESSONS: "# Lessons\n\n- A conflict looks so.\n\n```\n<<<<<<< a\none\n=======\nother\n>>>>>>> b\n```\n",
    }
    for name, text in left.items():
        team.repo.write(name, text)
    files, said = settle_papers(team.store)
    assert files == [] and {name: team.repo.read(name) for name in left} == left
    assert [name for sentence in said for name in (card, *left) if name in sentence] == [ROADMAP, card, ADR]
    assert "git rm" in said[1] and "no partner" in said[2]
    assert (all_adrs(team.store)[0].locked, all_adrs(team.store)[0].rules) == (True, ["forbid md5"])


def test_the_program_enforces_names_and_settles_a_conflict(planned):
    repo = planned.repo
    repo.write(ADR, RECORD)

    def work(name, rules):
        return lambda store: (
            repo.write(ADR, guard(rules)),
            roadmap.add_phase(store, PERSON, name, f"Phase of {name}"),
            decisions.record(store, PERSON, Draft(f"Keep {name} small.")),
        )

    planned.diverge(work("a", "Locked: no\n\n- `forbid sha1`"), work("b", "Locked: yes\n\n- `forbid md5`"))
    assert {ROADMAP, ADR} <= set(planned.join())
    assert denied(repo.edit("auth.py", BCRYPT, MD5))
    report = repo.run("doctor").stdout
    assert ROADMAP in report and ADR in report
    assert [phase["name"] for phase in repo.json("roadmap")["upcoming"]][2:] == ["Phase of a", "Phase of b"]
    done = repo.run("sync")
    assert all(text in done.stdout + done.stderr for text in (ROADMAP, ADR, "the other side had “Locked: no”"))
    assert "<<<" not in repo.read(ADR) + repo.read(ROADMAP) and denied(repo.edit("auth.py", BCRYPT, MD5, session="s2"))
