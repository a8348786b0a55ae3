#!/usr/bin/env python3
"""Measures how the time and memory of `diff` grow with ten times the input.

Each shape of input is a query, one that differs from it and one that does not, so `diff` has to
find a witness and to prove. Growth of 10x from one size to the next is linear. The last table
sets a large schema, of which the query uses three tables, beside merely reading that schema.
This needs GNU time and the sqlite3 shell.
"""
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness import Program, Run, command_line, program_from, run

RUNS = 5


@dataclass(frozen=True)
class Case:
    schema: str
    query: str  # it holds CONDITION once

    def texts(self, condition: str) -> list[str]:
        return [self.schema, self.query, self.query.replace(CONDITION, condition)]


CONDITION = "t0.c0 > 5"
REWRITES = {"differ": "t0.c0 >= 5", "same": "t0.c0 >= 6"}


def schema(tables: int, columns: int = 8) -> str:
    """Each table but the first refers to an earlier one, in a tree."""
    def table(number: int) -> str:
        parent = f" REFERENCES t{(number - 1) // 2} (id)" if number else ""
        rest = ", ".join(f"c{i} {'TEXT' if i % 2 else 'INT'}" for i in range(columns))
        return f"CREATE TABLE t{number} (id INT PRIMARY KEY, parent INT{parent}, {rest});\n"
    return "".join(map(table, range(tables)))


def join(tables: int) -> str:
    joins = "".join(f" JOIN t{i} ON t{i}.parent = t{(i - 1) // 2}.id" for i in range(1, tables))
    return f"SELECT t0.c1, t{tables - 1}.c0 FROM t0{joins} WHERE {CONDITION}"


def on_one_table(query: str) -> Case:
    return Case(schema(1), query)


def terms(count: int) -> Case:
    others = " OR ".join(f"(c2 = {i} AND c4 < {2 * i})" for i in range(count))
    return on_one_table(f"SELECT c1 FROM t0 WHERE {CONDITION} AND ({others})")


def in_list(count: int) -> Case:
    items = ", ".join(f"'item {i}'" for i in range(count))
    return on_one_table(f"SELECT c2 FROM t0 WHERE {CONDITION} AND c1 IN ({items})")


def outputs(count: int) -> Case:
    items = ", ".join(f"c2 + {i}" for i in range(count))
    return on_one_table(f"SELECT {items} FROM t0 WHERE {CONDITION}")


def steps(count: int) -> Case:
    chain = "".join(f", s{i} AS (SELECT c2, c4 FROM s{i - 1} WHERE c4 <> {i})"
                    for i in range(1, count))
    return on_one_table(f"WITH s0 AS (SELECT c2, c4 FROM t0 WHERE {CONDITION}){chain} "
                        f"SELECT c2 FROM s{count - 1}")


SHAPES: dict[str, tuple[Callable[[int], Case], Sequence[int]]] = {
    "tables, 3 used": (lambda count: Case(schema(count), join(3)), (20, 200, 2000)),
    "tables joined": (lambda count: Case(schema(count), join(count)), (2, 20)),
    "columns, 2 used": (lambda count: Case(schema(1, count), join(1)), (10, 100, 1000)),
    "columns selected": (
        lambda count: Case(schema(1, count), f"SELECT * FROM t0 WHERE {CONDITION}"),
        (10, 100, 1000)),
    "OR terms": (terms, (5, 50, 500)),
    "IN items": (in_list, (10, 100, 1000)),
    "output expressions": (outputs, (10, 100, 1000)),
    "chained CTEs": (steps, (5, 50)),
}


def cheapest(attempt: Callable[[], Run]) -> Run:
    runs = [attempt()]
    while len(runs) < RUNS and sum(done.seconds for done in runs) < 1:
        runs.append(attempt())
    return min(runs, key=lambda done: done.cpu_seconds)


def measure(program: Program, texts: list[str]) -> tuple[str, float, float]:
    """The verdict, milliseconds of CPU time, and megabytes."""
    done = cheapest(lambda: program.ask("diff", texts))
    return (done.answer().get("verdict", "error"), 1000 * done.cpu_seconds,
            program.peak_megabytes("diff", texts))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*titles: str) -> None:
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_growth(program: Program, name: str) -> None:
    make, sizes = SHAPES[name]
    for wanted, condition in REWRITES.items():
        verdicts, times, peaks = zip(*(measure(program, make(size).texts(condition))
                                       for size in sizes))
        shown = [f"{time:.0f}" + ("" if verdict == wanted else f" ({verdict})")
                 for verdict, time in zip(verdicts, times)]
        print_row(name, " / ".join(map(str, sizes)), wanted, " / ".join(shown),
                  f"{times[-1] / times[-2]:.1f}x", " / ".join(f"{peak:.0f}" for peak in peaks),
                  f"{peaks[-1] / peaks[-2]:.1f}x")


def print_idle_tables(program: Program, count: int) -> None:
    print_head("Job", "CPU ms, 3 tables", f"CPU ms, {count} tables", "Added")

    def compare(title: str, attempt: Callable[[str], Run]) -> None:
        few, many = (1000 * cheapest(lambda: attempt(text)).cpu_seconds
                     for text in (schema(3), schema(count)))
        print_row(title, f"{few:.1f}", f"{many:.1f}", f"{many - few:.1f}")

    def shell(text: str) -> Run:
        with tempfile.NamedTemporaryFile("w") as script:
            print(text, file=script, flush=True)
            return run(["sqlite3", "-batch"], program.timeout, script.name)

    compare("the sqlite3 shell reads the schema", shell)
    compare("`diff` reads it, and rejects an empty query",
            lambda text: program.ask("diff", [text, "", ""]))
    for verdict, condition in REWRITES.items():
        compare(f"`diff` answers `{verdict}`",
                lambda text: program.ask("diff", Case(text, join(3)).texts(condition)))


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--shape", choices=SHAPES, action="append", help="default: all")
    arguments = parser.parse_args()
    program = program_from(arguments)
    print_head("What grows", "Sizes", "Verdict", "CPU ms", "Last step", "Peak MB", "Last step")
    for name in arguments.shape or SHAPES:
        print_growth(program, name)
    print()
    print_idle_tables(program, 200)


if __name__ == "__main__":
    main()
