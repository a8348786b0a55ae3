#!/usr/bin/env python3
"""Times `diff` beside VeriEQL or Polygon on pairs with a known difference.

Give it your own checkout of github.com/VeriEQL/VeriEQL or github.com/polygon-sql/polygon, and run
it with a Python that has that tool's requirements; Polygon also needs z3 on the PATH. Neither
connects to a database server here.

The peer gets the benefit of every doubt. It is loaded and warmed up first. It tries 1, 2, ... rows
a table, and only the try that finds a difference is timed; for Polygon that is the time which it
reports itself, without parsing. Its witnesses are believed. sqlattest is timed as a whole
process, and its witnesses are replayed on SQLite.
"""
import importlib
import os
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

from harness import Pair, Program, await_group, command_line, program_from, read_pairs, spread
from peer_schema import Column, Operand, Schema, Untranslatable, read_schema
from replay import Database

MOST_ROWS = 5
WARM_UP = Pair("warm-up", "CREATE TABLE T (A INT)", "SELECT A FROM T",
               "SELECT A FROM T WHERE A > 1", None)

# The seconds in which a tool finds a difference with so many rows a table; None if there is none.
Peer = Callable[[Pair, Schema, int], float | None]


def verieql_constraints(schema: Schema) -> list[dict[str, Any]]:
    def term(operand: Operand) -> object:
        if isinstance(operand, Column):
            return {"value": f"{operand.table}__{operand.name}"}
        return {"date": operand.isoformat()} if isinstance(operand, date) else operand

    return [
        *({"not_null": term(column)} for column in schema.required),
        *({"primary": list(map(term, key))} for key in schema.keys),
        *({"foreign": list(map(term, link))} for link in schema.references),
        *({word: [term(column), term(other)]} for column, word, other in schema.comparisons),
        *({"in": [term(column), [{"literal": text} for text in texts]]}
          for column, texts in schema.choices)]


def verieql(pair: Pair, schema: Schema, rows: int) -> float | None:
    module = importlib.import_module("environment")
    started = time.perf_counter()
    with module.Environment(generate_code=True) as environment:
        for table, types in schema.types.items():
            environment.create_database(types, bound_size=rows, name=table)
        environment.add_constraints(verieql_constraints(schema))
        environment.save_checkpoints()
        environment.reload_checkpoints()
        try:
            equal = environment.analyze(pair.left, pair.right) is True  # -1 is for unlike widths
        except module.NotEquivalenceError:
            equal = False
        seconds = time.perf_counter() - started
    return None if equal else seconds


def polygon_constraints(schema: Schema) -> list[dict[str, Any]]:
    def term(operand: Operand) -> object:
        return f"{operand.table}.{operand.name}".lower() if isinstance(operand, Column) else operand

    return [
        *({"not_null": term(column)} for column in schema.required),
        *({"primary": list(map(term, key))} for key in schema.keys),
        *({"eq": list(map(term, link))} for link in schema.references),
        *({word: [term(column), term(other)]} for column, word, other in schema.comparisons),
        *({"enum": [term(column), texts]} for column, texts in schema.choices)]


def polygon(pair: Pair, schema: Schema, rows: int) -> float | None:
    module = importlib.import_module("polygon.environment")
    tables = [{"TableName": table, "PKeys": [], "FKeys": [],
               "Others": [{"Name": name, "Type": kind.lower()} for name, kind in types.items()]}
              for table, types in schema.types.items()]
    environment = module.Environment(tables, polygon_constraints(schema), bound=rows)
    equal, _, _, seconds, _ = environment.check(pair.left, pair.right)
    if equal is None:
        raise RuntimeError("Polygon gave up")
    return None if equal else float(seconds)


PEERS: dict[str, Peer] = {"verieql": verieql, "polygon": polygon}


def deepen(peer: Peer, pair: Pair, schema: Schema) -> str:
    try:
        tries = (peer(pair, schema, rows) for rows in range(1, MOST_ROWS + 1))
        return str(next((seconds for seconds in tries if seconds is not None), "no difference"))
    except Exception as error:
        return f"failed with {type(error).__name__}"


def time_peer(peer: Peer, pair: Pair, schema: Schema, limit: float) -> float | str:
    """The seconds, or why there are none. A child does the work, so that it can be killed."""
    with tempfile.TemporaryFile() as note:
        pid = os.fork()
        if pid == 0:
            try:
                os.setpgid(0, 0)
                for stream in (1, 2):
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
                os.write(note.fileno(), deepen(peer, pair, schema).encode())
            finally:
                os._exit(0)
        await_group(pid, limit)
        note.seek(0)
        outcome = note.read().decode() or "out of time"
    return float(outcome) if outcome[0].isdigit() else outcome


def time_sqlattest(program: Program, pair: Pair) -> float | str:
    done = program.diff(pair)
    answer = done.answer()
    if answer.get("verdict") != "differ":
        return str(answer.get("verdict", "error"))
    is_true = Database(pair.schema, answer["inserts"]).tells_apart(pair)
    return done.seconds if is_true else "a false witness"


def sample(path: Path, size: int) -> list[Pair]:
    pairs = [pair for pair in read_pairs(path) if pair.witness is not None]
    size = min(size, len(pairs))
    return [pairs[i * len(pairs) // size] for i in range(size)]


def compare(name: str, program: Program, pairs: list[Pair]) -> None:
    races = []
    for pair in pairs:
        try:
            schema = read_schema(pair.schema)
        except Untranslatable as what:
            print(f"  {pair.id}: left out, for {what}")
            continue
        races.append((time_sqlattest(program, pair),
                      time_peer(PEERS[name], pair, schema, program.timeout)))
        for tool, outcome in zip(("sqlattest", name), races[-1]):
            if isinstance(outcome, str):
                print(f"  {pair.id}: {tool}: {outcome}", flush=True)

    both = [(ours, theirs) for ours, theirs in races
            if isinstance(ours, float) and isinstance(theirs, float)]
    for side, tool in enumerate(("sqlattest", name)):
        found = sum(isinstance(race[side], float) for race in races)
        print(f"  {tool} finds {found} of {len(races)}; on the {len(both)} that both find:",
              spread((1000 * race[side] for race in both), " ms"))
    print(f"  {name}'s time over sqlattest's:", spread(theirs / ours for ours, theirs in both))


def main() -> None:
    parser = command_line(__doc__, timeout=3)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("checkout")
    parser.add_argument("files", nargs="+", type=Path, metavar="PAIRS.jsonl")
    parser.add_argument("--sample", type=int, default=60, metavar="N",
                        help="evenly spaced pairs from each file (%(default)s)")
    arguments = parser.parse_args()
    program = program_from(arguments)

    sys.path.insert(0, arguments.checkout)
    if PEERS[arguments.peer](WARM_UP, read_schema(WARM_UP.schema), 1) is None:
        raise SystemExit(f"{arguments.peer} misses even a trivial difference")
    for file in arguments.files:
        print(f"{file.name}, with {program.timeout:g} s a pair", flush=True)
        compare(arguments.peer, program, sample(file, arguments.sample))


if __name__ == "__main__":
    main()
