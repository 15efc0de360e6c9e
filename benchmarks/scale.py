"""How the cost of each job grows with the store. Rounds alternate between sizes and programs, so noise hits all alike.

It exits with 1 if the first program answers wrongly, or if a job that should be level costs over 1.5 times as much
at the second size as at the first.
"""

from __future__ import annotations

import argparse
import queue
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import speed
from scale_jobs import Job, Plan
from subject import Subject

MOST_GROWTH = 1.5
_STUCK = (subprocess.TimeoutExpired, queue.Empty)


@dataclass
class Cell:
    """One job of one program at one size."""

    seconds: list[float] = field(default_factory=list)
    peak: int | None = None
    spent: float = 0.0
    failure: str = ""

    @property
    def median(self) -> float | None:
        return None if self.failure or not self.seconds else statistics.median(self.seconds)

    def __str__(self) -> str:
        if self.median is None:
            return self.failure
        peak = f"{self.peak / 1e6:,.0f}" if self.peak else "?"
        return f"{1000 * self.median:,.1f} ms {peak:>4} MB"


Table = dict[str, dict[int, Cell]]  # by job, then by size


def progress(text: str) -> None:
    print(f"{time.strftime('%X')} {text}", file=sys.stderr, flush=True)


def prepare(stack: ExitStack, program: str, size: int, cap: float, table: Table) -> Plan | None:
    """Only the peer is capped: our own slowness is a result. None if its store cannot even be served."""
    subject = Subject(program, Path(stack.enter_context(tempfile.TemporaryDirectory())))
    progress(f"{subject.program.name}: writing and syncing {size:,} decisions")
    repo = speed.unsynced(subject, size)
    subject.patience = cap if subject.is_peer else 3600
    first = table.setdefault("first sync", {}).setdefault(size, Cell())
    play(subject, Job(lambda _: subject.must(repo, subject.program, "sync")), first, 0)
    try:
        return Plan(subject, repo, stack.enter_context(subject.mcp(repo)))
    except _STUCK:
        progress(f"{subject.program.name}: the server did not start within {cap:g} s")
        return None


def play(subject: Subject, job: Job, cell: Cell, turn: int) -> None:
    """Turn 0 warms up and is weighed. Its time counts only for a job that is too slow to be run again."""
    begin = time.perf_counter()
    try:
        job.prepare(turn)
        begin = time.perf_counter()
        if turn:
            job.run(turn)
        else:
            cell.peak = subject.weigh(partial(job.run, turn))
    except _STUCK:
        cell.failure = f"over {subject.patience:g} s"
    except (AssertionError, RuntimeError, OSError, KeyError) as error:
        cell.failure = "wrong answer"
        progress(f"{subject.program.name}: {error!r}")
    seconds = time.perf_counter() - begin
    cell.seconds = [*cell.seconds, seconds] if turn > 1 else [seconds]
    cell.spent += seconds


def run_job(name: str, plans: list[tuple[Table, int, Plan]], rounds: int, budget: float) -> None:
    """A slow job gets as many rounds as fit in `budget` seconds."""
    for turn in range(rounds + 1):
        for table, size, plan in plans:
            cell, job = table.setdefault(name, {}).setdefault(size, Cell()), plan.jobs[name]
            if cell.failure or cell.spent > budget:
                continue
            if job.served and plan.mcp.process.poll() is not None:
                cell.failure = "server stuck"
                continue
            play(plan.subject, job, cell, turn)
            if job.served and cell.failure.startswith("over"):
                plan.mcp.process.kill()  # or it would go on using a core
                plan.mcp.process.wait()
            elif job.served:
                cell.peak = plan.mcp.peak()


def ratio(cells: dict[int, Cell], size: int, base: Cell | None) -> float | None:
    own, other = cells.get(size, Cell()).median, base and base.median
    return own / other if own and other else None


def times(value: float | None) -> str:
    return f"{value:,.2f}x" if value else "-"


def report(name: str, table: Table, sizes: list[int]) -> None:
    print(f"\n{name}: median time, peak memory of the process, and growth from {sizes[0]:,} decisions")
    print(" " * 24 + "".join(f"{size:>22,}" for size in sizes) + "".join(f"{size:>10,}" for size in sizes[1:]))
    for job, cells in table.items():
        growth = "".join(f"{times(ratio(cells, size, cells.get(sizes[0]))):>10}" for size in sizes[1:])
        print(f"{job:24}" + "".join(f"{cells.get(size, Cell())!s:>22}" for size in sizes) + growth)


def compare(name: str, ours: Table, theirs: Table, sizes: list[int]) -> None:
    print(f"\nHow many times as long {name} takes\n" + " " * 24 + "".join(f"{size:>10,}" for size in sizes))
    for job, cells in theirs.items():
        print(f"{job:24}" + "".join(f"{times(ratio(cells, size, ours[job].get(size))):>10}" for size in sizes))


def misses(table: Table, level: list[str], sizes: list[int]) -> list[str]:
    found = [
        f"{job} at {size:,}: {c.failure}" for job, cells in table.items() for size, c in cells.items() if c.failure
    ]
    for job in level if len(sizes) > 1 else ():
        if (growth := ratio(table[job], sizes[1], table[job][sizes[0]]) or 0) > MOST_GROWTH:
            found.append(f"{job} costs {growth:.2f} times as much at {sizes[1]:,} as at {sizes[0]:,}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", metavar="PROGRAM", help="decisis, then any to set beside it")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--cap", type=float, default=45, help="seconds after which a job of the peer is given up")
    parser.add_argument("--budget", type=float, default=6, help="seconds after which a job gets no further round")
    options = parser.parse_args()
    tables: list[Table] = [{} for _ in options.programs]
    with ExitStack() as stack:
        plans = [
            (table, size, plan)
            for size in options.sizes
            for program, table in zip(options.programs, tables, strict=True)
            if (plan := prepare(stack, program, size, options.cap, table))
        ]
        jobs = plans[0][2].jobs
        for number, name in enumerate(jobs, 1):
            progress(f"job {number} of {len(jobs)}: {name}")
            run_job(name, [entry for entry in plans if name in entry[2].jobs], options.rounds, options.budget)
    for program, table in zip(options.programs, tables, strict=True):
        report(Path(program).name, table, options.sizes)
    for program, table in zip(options.programs[1:], tables[1:], strict=True):
        compare(Path(program).name, tables[0], table, options.sizes)
    missed = misses(tables[0], [name for name, job in jobs.items() if job.level], options.sizes)
    print("", *(f"Missed: {line}" for line in missed), sep="\n")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
