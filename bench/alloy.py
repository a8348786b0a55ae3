#!/usr/bin/env python3
"""Sets `gen --all` beside the Alloy Analyzer on examples/student, in databases a second.

Both list every database of one scope with its expected result, and the two lists must agree.
Alloy's time leaves out the JVM's start and warm-up; sqlattest's is that of the whole process.
Alloy slows down as it goes, since it adds a clause for each instance, so the scope matters.
This needs a JDK and the jar org.alloytools:org.alloytools.alloy.dist:6.2.0.
"""
import re
import sqlite3
import subprocess
import tempfile
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from harness import Program, command_line, fastest, program_from

BENCH = Path(__file__).resolve().parent
EXAMPLE = BENCH.parent / "examples/student"
RUNS = 3

# The rows, with names numbered as they first appear, and the result.
Case = tuple[tuple[tuple[int, int | None], ...], frozenset[int]]


def canonical(names: dict[int, str | None], result: Iterable[int]) -> Case:
    numbers: dict[str, int] = {}
    rows = tuple((key, None if name is None else numbers.setdefault(name, len(numbers)))
                 for key, name in sorted(names.items()))
    return rows, frozenset(result)


def run_sqlattest(program: Program, scope: Namespace) -> tuple[float, list[Case]]:
    texts = [(EXAMPLE / name).read_text() for name in ("schema.sql", "query.sql")]
    flags = ["--all", f"--rows={scope.rows}", f"--ints=0..{scope.highest}",
             f"--texts={scope.texts}"]
    done = fastest(program.ask("gen", texts, *flags) for _ in range(RUNS))
    if done.status != 0:
        raise SystemExit(f"gen ended with status {done.status}")
    database = sqlite3.connect(":memory:")
    database.executescript(texts[0])
    cases = []
    for case in done.answer()["cases"]:
        database.executescript("DELETE FROM student;" + case["inserts"])
        cases.append(canonical(dict(database.execute("SELECT id, name FROM student")),
                               (key for key, in case["expected"]["rows"])))
    return done.seconds, cases


def read_instance(line: str) -> Case:
    ids, names, result = (re.findall(r"->(\d+)(?:->([\w$]+))?", field)
                          for field in line.split("\t"))
    return canonical({int(key): name or None for key, name in ids + names},
                     (int(key) for key, _ in result))


def run_alloy(jar: str, solver: str, scope: Namespace) -> tuple[float, list[Case]]:
    bits = max(scope.highest + 1, scope.rows, 5).bit_length() + 1
    command = (f"run {{ within[{scope.rows}, {scope.highest}] }} "
               f"for exactly {scope.texts} Name, {bits} Int")
    with tempfile.NamedTemporaryFile("w", suffix=".als") as model:
        print((BENCH / "alloy/student.als").read_text(), command, file=model, flush=True)
        seconds, *lines = subprocess.run(
            ["java", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error", "-cp", jar,
             BENCH / "alloy/Enumerate.java", model.name, solver],
            check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return float(seconds), list(map(read_instance, lines))


def show(name: str, seconds: float, cases: list[Case]) -> None:
    distinct = len(set(cases))
    print(f"{name}: {len(cases)} databases, {distinct} distinct, in {seconds:.3f} s; "
          f"{distinct / seconds:.0f} distinct a second")


def main() -> None:
    parser = command_line(__doc__, timeout=60)
    parser.add_argument("jar", metavar="ALLOY.jar")
    parser.add_argument("--rows", type=int, default=4, help="at most (%(default)s)")
    parser.add_argument("--highest", type=int, default=9, help="the last id (%(default)s)")
    parser.add_argument("--texts", type=int, default=3, help="names (%(default)s)")
    parser.add_argument("--solver", default="minisat",
                        help="Alloy's (%(default)s); its own default, sat4j, is slower")
    arguments = parser.parse_args()

    our_seconds, ours = run_sqlattest(program_from(arguments), arguments)
    show("sqlattest", our_seconds, ours)
    seconds, theirs = run_alloy(arguments.jar, arguments.solver, arguments)
    show(f"Alloy with {arguments.solver}", seconds, theirs)
    if set(theirs) != set(ours):
        raise SystemExit("the two do not list the same databases and results")
    print(f"the same databases and results; sqlattest is {seconds / our_seconds:.0f} times as fast")


if __name__ == "__main__":
    main()
