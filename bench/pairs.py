#!/usr/bin/env python3
"""Measures `diff` and `gen` on pairs of queries, read as SQLite.

The files are JSON Lines with `id`, `schema`, `left` and `right`, and where the two queries are
known to differ, `witness`: INSERTs that show it. Every database that sqlattest gives is replayed
on Python's sqlite3. A claim that fails there is a fault, and makes the exit status 1.

  find    known differences that `diff` finds, and the sizes of its witnesses
  prove   other pairs that get the verdict `same` or `differ` at 3 rows a table
  gen     wrong queries that the suite of the right one catches
  speed   the time of `diff` over that of the sqlite3 shell replaying the known witness
  memory  the peak memory of `diff`; this needs GNU time
"""
import sqlite3
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from harness import (Pair, Program, Run, command_line, fastest, program_from, read_pairs, run,
                     share, spread)
from replay import Database, as_bag, runs_on_sqlite

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

BOUND = 3
SPEED_RUNS = 3
SPEED_GOAL = 5
MEMORY_GOAL = 100


@dataclass
class Bench:
    program: Program
    jobs: int
    faults: list[str] = field(default_factory=list)

    def each(self, task: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(task, items))

    def fault(self, pair: Pair, what: object) -> str:
        self.faults.append(f"{pair.id}: {what}")
        return "fault"

    def verdict(self, pair: Pair, done: Run) -> str:
        """That of `diff`, as far as SQLite bears it out."""
        answer = done.answer()
        if not answer:
            return self.fault(pair, f"no answer, and status {done.status}")
        verdict = str(answer.get("verdict", "error"))
        try:
            if verdict == "differ":
                if not Database(pair.schema, answer["inserts"]).tells_apart(pair):
                    return self.fault(pair, "the witness shows no difference")
            elif verdict == "same" and pair.witness is not None:
                if max(Database(pair.schema, pair.witness).sizes()) <= answer["bound"]:
                    return self.fault(pair, "the known witness refutes the proof")
        except sqlite3.Error as error:
            return self.fault(pair, error)
        return verdict


def milliseconds(runs: Iterable[Run]) -> str:
    return spread((1000 * done.seconds for done in runs), " ms")


def find(bench: Bench, pairs: list[Pair]) -> None:
    found, sizes, excess = [], [], []
    for pair, done in zip(pairs, bench.each(bench.program.diff, pairs)):
        verdict = bench.verdict(pair, done)
        if verdict != "differ":
            print(f"missed {pair.id}: {verdict}")
            continue
        found.append(done)
        sizes.append(sum(Database(pair.schema, done.answer()["inserts"]).sizes()))
        excess.append(sizes[-1] - sum(Database(pair.schema, pair.witness or "").sizes()))
    print("differences found:", share(len(found), len(pairs)))
    print("time:", milliseconds(found))
    print("rows of a witness:", spread(sizes, places=0))
    print("larger than the known witness:", share(sum(rows > 0 for rows in excess), len(found)))
    print("smaller than the known witness:", share(sum(rows < 0 for rows in excess), len(found)))


def prove(bench: Bench, pairs: list[Pair]) -> None:
    runs = bench.each(lambda pair: bench.program.diff(pair, "--rows", str(BOUND)), pairs)
    by_verdict = defaultdict(list)
    for pair, done in zip(pairs, runs):
        verdict = bench.verdict(pair, done)
        is_partial = verdict == "same" and done.answer()["bound"] < BOUND
        by_verdict["same, below the bound" if is_partial else verdict].append(done)
    for verdict, group in sorted(by_verdict.items()):
        print(f"{verdict}: {share(len(group), len(pairs))}; {milliseconds(group)}")
    print("decided:", share(len(by_verdict["same"]) + len(by_verdict["differ"]), len(pairs)))


def load_suite(bench: Bench, pair: Pair, done: Run) -> list[Database]:
    if not done.answer():
        bench.fault(pair, f"no answer, and status {done.status}")
    suite = []
    for case in done.answer().get("cases", []):
        try:
            database = Database(pair.schema, case["inserts"])
            outcome, rows = database.outcome(pair.left), case["expected"].get("rows")
            if (outcome and outcome[1]) == (None if rows is None else as_bag(rows)):
                suite.append(database)
            else:
                bench.fault(pair, "SQLite does not give an expected result")
        except sqlite3.Error as error:
            bench.fault(pair, error)
    return suite


def catches(database: Database, pair: Pair) -> bool:
    try:
        return database.tells_apart(pair)
    except sqlite3.Error:
        return True  # the right query ran on it, so the wrong one failed


def gen(bench: Bench, pairs: list[Pair]) -> None:
    by_query = defaultdict(list)
    for pair in pairs:
        by_query[pair.schema, pair.left].append(pair)
    runs = bench.each(lambda texts: bench.program.ask("gen", texts), by_query)
    sizes, caught = [], 0
    for group, done in zip(by_query.values(), runs):
        suite = load_suite(bench, group[0], done)
        sizes.append(len(suite))
        caught += sum(any(catches(database, pair) for database in suite) for pair in group)
    print("wrong queries caught:", share(caught, len(pairs)))
    print(f"databases in each of {len(sizes)} suites:", spread(sizes, places=0))
    print("time:", milliseconds(runs))


def race(bench: Bench, pair: Pair) -> tuple[Run, Run]:
    """The best runs of `diff` and of the shell. They take turns, so that they share the noise."""
    ours: list[Run] = []
    shell: list[Run] = []
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as script:
        print(pair.schema, pair.witness, pair.left, pair.right, "", sep="\n;", file=script,
              flush=True)
        while len(ours) < SPEED_RUNS and sum(done.seconds for done in ours) < 1:
            ours.append(bench.program.diff(pair))
            shell.append(run(["sqlite3", "-batch"], bench.program.timeout, script.name))
    if shell[0].status != 0:
        bench.fault(pair, "the sqlite3 shell cannot replay the known witness")
    return fastest(ours), fastest(shell)


def speed(bench: Bench, pairs: list[Pair]) -> None:
    races = [runs for pair, runs in zip(pairs, bench.each(lambda pair: race(bench, pair), pairs))
             if bench.verdict(pair, runs[0]) == "differ"]
    print("differences found:", share(len(races), len(pairs)))
    print("diff:", milliseconds(ours for ours, _ in races))
    print("the shell:", milliseconds(shell for _, shell in races))
    for clock, ratios in (
            ("elapsed", [ours.seconds / shell.seconds for ours, shell in races]),
            ("CPU", [ours.cpu_seconds / shell.cpu_seconds for ours, shell in races])):
        within = share(sum(ratio <= SPEED_GOAL for ratio in ratios), len(pairs))
        print(f"ratio of {clock} time: {spread(ratios)}; within {SPEED_GOAL} times: {within}")


def memory(bench: Bench, pairs: list[Pair]) -> None:
    peaks = bench.each(
        lambda pair: bench.program.peak_megabytes("diff", [pair.schema, pair.left, pair.right]),
        pairs)
    largest = sorted(zip(peaks, (pair.id for pair in pairs)), reverse=True)[:3]
    print("largest:", ", ".join(f"{name} ({peak:.0f} MB)" for peak, name in largest))
    print("peak memory:", spread(peaks, " MB"))
    print(f"under {MEMORY_GOAL} MB:", share(sum(peak < MEMORY_GOAL for peak in peaks), len(peaks)))


def is_known_to_differ(pair: Pair) -> bool:
    return pair.witness is not None


# What each mode does, and which pairs it takes.
MODES: dict[str, tuple[Callable[[Bench, list[Pair]], None], Callable[[Pair], bool]]] = {
    "find": (find, is_known_to_differ),
    "prove": (prove, lambda pair: not is_known_to_differ(pair) and runs_on_sqlite(pair)),
    "gen": (gen, is_known_to_differ),
    "speed": (speed, is_known_to_differ),
    "memory": (memory, runs_on_sqlite),
}


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("mode", choices=MODES)
    parser.add_argument("files", nargs="+", type=Path, metavar="PAIRS.jsonl")
    parser.add_argument("--jobs", type=int, default=1, help="cases at once (%(default)s)")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth case")
    arguments = parser.parse_args()

    measure, suits = MODES[arguments.mode]
    pairs = [pair for file in arguments.files for pair in read_pairs(file) if suits(pair)]
    if not pairs:
        parser.error(f"no pair suits the mode {arguments.mode}")
    bench = Bench(program_from(arguments), arguments.jobs)
    measure(bench, pairs[::arguments.every])
    print(f"faults: {len(bench.faults)}", *bench.faults, sep="\n  ")
    return 1 if bench.faults else 0


if __name__ == "__main__":
    sys.exit(main())
