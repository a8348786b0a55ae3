#!/usr/bin/env python3
"""Measures the proofs that have no bound.

The files are JSON Lines with `id`, `dialect`, `left`, `right`, and `schema` or a `schema_file`
beside them. A pair with a `witness` is known to differ. A proof of one that differs is a fault, and
makes the exit status 1. Build the prover by itself first: ninja -C build bench/prove_alone

  verdicts  what `diff` says of each file's pairs, and its peak memory; this needs GNU time
  speed     the time of a proof over the time that PostgreSQL takes to plan the two queries;
            run it under `scripts/with-server postgres`
  growth    the time of a proof for joins of 2, 20 and 60 tables; this takes no files
  unequal   the prover alone, on the pairs that are known to differ
  mutants   the prover alone, on mutants of the pairs; the search says which of them differ
"""
import json
import os
import re
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dialects import Server
from harness import command_line, program_from, share, spread

Record = dict[str, Any]

ROUNDS = 5
MUTANTS = 10
TABLE_COUNTS = (2, 20, 60)


def read_records(path: Path, arguments: Namespace) -> list[Record]:
    records = [json.loads(line) for line in path.read_text("utf-8-sig").splitlines() if line]
    for record in records:
        if "schema_file" in record:
            record["schema"] = (path.parent / record["schema_file"]).read_text("utf-8")
        record["dialect"] = arguments.dialect or record["dialect"]
    return records[::arguments.every]


def prove_alone(arguments: Namespace, job: str, number: int, records: list[Record]) -> list[Record]:
    done = subprocess.run([arguments.prover, job, str(number)], check=True, text=True,
                          input="\n".join(map(json.dumps, records)), stdout=subprocess.PIPE)
    return [json.loads(line) for line in done.stdout.splitlines()]


def verdicts(arguments: Namespace, records: list[Record]) -> list[str]:
    program = program_from(arguments)
    counts: Counter[str] = Counter()
    seconds, peaks = [], []
    for record in records:
        with tempfile.NamedTemporaryFile("r") as report:
            done = program.ask("diff", [record["schema"], record["left"], record["right"]],
                               "--dialect", record["dialect"],
                               under=["time", "--format", "%M", "--output", report.name])
            peaks.append(int(report.read().split()[-1]) / 1024)
        answer = done.answer()
        counts["unbounded" if answer.get("unbounded") else answer.get("verdict", "error")] += 1
        if answer.get("unbounded"):
            seconds.append(1000 * done.seconds)
    print(dict(counts.most_common()))
    print("of those that are the same, with no bound:",
          share(counts["unbounded"], counts["unbounded"] + counts["same"]))
    print("the whole command, for such a proof:", spread(seconds, " ms"))
    print("peak memory:", spread(peaks, " MB", 0))
    return []


def planning_seconds(server: Server, record: Record) -> float | None:
    """The server's own figure, which leaves out its parsing. The least of some rounds."""
    entrance = server.entrance(record["schema"])
    script = "".join(f"EXPLAIN (SUMMARY) {record[side]}\n;\n" for side in ("left", "right"))
    output = entrance and server.run(entrance + script * ROUNDS)
    if not output:
        return None
    times = [float(time) for time in re.findall(r"Planning Time: ([\d.]+) ms", output)]
    return (min(times[0::2]) + min(times[1::2])) / 1000


def speed(arguments: Namespace, records: list[Record]) -> list[str]:
    server = Server(os.environ["SQLATTEST_ENGINE"], "postgres")
    records = [record for record in records if record["dialect"] == "postgres"]
    times = []
    for record, answer in zip(records, prove_alone(arguments, "pairs", 1, records)):
        if answer["proved"] and (theirs := planning_seconds(server, record)):
            times.append((prove_alone(arguments, "pairs", ROUNDS, [record])[0]["seconds"], theirs))
    print(f"{len(times)} proofs:", spread((1000 * ours for ours, _ in times), " ms", 2))
    print("planning:", spread((1000 * theirs for _, theirs in times), " ms", 2))
    print("ratio:", spread(ours / theirs for ours, theirs in times))
    return []


def chain(tables: int, column: str, table: str = "t{}") -> Record:
    """A chain of joins, and the same backwards with its conditions pushed down."""
    names = [table.format(i) for i in range(tables)]
    links = [f"x{i}.next = x{i + 1}.{column}" for i in range(tables - 1)]
    pushed = [f"(SELECT * FROM {name} WHERE v >= {i + 1}) x{i}" for i, name in enumerate(names)]
    return {
        "dialect": "postgres",
        "schema": "".join(f"CREATE TABLE {name} (id int PRIMARY KEY, next int, v int, w int);"
                          for name in dict.fromkeys(names)),
        "left": "SELECT x0.v FROM " + ", ".join(f"{name} x{i}" for i, name in enumerate(names))
                + " WHERE " + " AND ".join(links + [f"x{i}.v > {i}" for i in range(tables)]),
        "right": f"SELECT x0.v FROM {pushed[-1]} "
                 + " ".join(f"JOIN {pushed[i]} ON {links[i]}" for i in range(tables - 2, -1, -1))}


def star(tables: int) -> Record:
    """Outer joins to one table, in two orders."""
    def query(order: range) -> str:
        return (f"SELECT {', '.join(f't{i}.v' for i in range(tables))} FROM t0 "
                + " ".join(f"LEFT JOIN t{i} ON t{i}.w = t0.id" for i in order))
    return chain(tables, "w") | {"left": query(range(1, tables)),
                                 "right": query(range(tables - 1, 0, -1))}


SHAPES: dict[str, Callable[[int], Record]] = {
    "joins on keys": lambda tables: chain(tables, "id"),
    "joins on other columns": lambda tables: chain(tables, "w"),
    "one table joined to itself": lambda tables: chain(tables, "w", "t"),
    "outer joins": star,
}


def growth(arguments: Namespace) -> list[str]:
    faults = []
    for name, shape in SHAPES.items():
        answers = prove_alone(arguments, "pairs", 10 * ROUNDS, list(map(shape, TABLE_COUNTS)))
        faults += [f"{name}: not proved" for answer in answers if not answer["proved"]]
        each = [answer["seconds"] / tables for answer, tables in zip(answers, TABLE_COUNTS)]
        print(f"{name}:", " / ".join(f"{1000 * answer['seconds']:.2f}" for answer in answers),
              "ms; for each table, over the middle size:",
              " / ".join(f"{time / each[1]:.1f}" for time in each))
    return faults


def unequal(arguments: Namespace, records: list[Record]) -> list[str]:
    unequal = [each for each in records if each.get("witness") is not None]
    answers = prove_alone(arguments, "pairs", 1, unequal)
    print(f"{len(answers)} pairs, {sum(answer['modelled'] for answer in answers)} of them modelled")
    return [f"{answer['id']}: proved" for answer in answers if answer["proved"]]


def mutants(arguments: Namespace, records: list[Record]) -> list[str]:
    answers = prove_alone(arguments, "mutants", MUTANTS, records)
    print({name: sum(answer[name] for answer in answers)
           for name in ("mutants", "differ", "proved")})
    return [f"{answer['id']}: {fault}" for answer in answers for fault in answer["faults"]]


MODES = {"verdicts": verdicts, "speed": speed, "unequal": unequal, "mutants": mutants}


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("mode", choices=[*MODES, "growth"])
    parser.add_argument("files", nargs="*", type=Path, metavar="PAIRS.jsonl")
    parser.add_argument("--prover", default="build/bench/prove_alone", help="default: %(default)s")
    parser.add_argument("--dialect", help="read every pair in this one")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth pair")
    arguments = parser.parse_args()
    faults = growth(arguments) if arguments.mode == "growth" else []
    for path in arguments.files if arguments.mode in MODES else []:
        print(f"# {path.name}")
        faults += MODES[arguments.mode](arguments, read_records(path, arguments))
    for fault in faults:
        print("FAULT", fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
