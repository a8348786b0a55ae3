#!/usr/bin/env python3
"""How many known-wrong queries `diagnose --reference` mends with a small edit.

Each pair with a witness is diagnosed with its `right` query as the user's and its `left` as the
reference. A fix counts only if `diff` then cannot tell it from the reference, and if SQLite gives
both the same rows on the pair's own witness, which the program never sees.
"""
import difflib
import json
import re
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from harness import Pair, Program, command_line, program_from, read_pairs, share, spread

WORD = re.compile(r"""(?:\w+\.)?\w+|'[^']*'|"[^"]*"|[<>=!|]+|\S""")


@dataclass(frozen=True)
class Outcome:
    verdict: str  # diff's on the fix, or why there is none
    fix: str
    cpu_seconds: float

    @property
    def mended(self) -> bool:
        return self.verdict in ("same", "open", "unknown")


def words(sql: str) -> list[str]:
    return WORD.findall(sql.lower())


def kept_share(before: str, after: str) -> float:
    """How much of the user's query is still there."""
    matcher = difflib.SequenceMatcher(None, words(before), words(after), autojunk=False)
    return sum(block.size for block in matcher.get_matching_blocks()) / len(words(before))


def comparable(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, (int, float)) else repr(value)


def agree_on_witness(pair: Pair, fix: str) -> bool:
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(f"{pair.schema};\n{pair.witness}")
        left, right = (Counter(tuple(map(comparable, row)) for row in database.execute(sql))
                       for sql in (pair.left, fix))
    return left == right


def try_pair(program: Program, pair: Pair) -> Outcome:
    with tempfile.NamedTemporaryFile("w", suffix=".sql", encoding="utf-8") as reference:
        reference.write(pair.left)
        reference.flush()
        run = program.ask("diagnose", [pair.schema, pair.right], "--reference", reference.name)
    answer = run.answer()
    errors = [finding for finding in answer.get("findings", []) if finding["severity"] == "error"]
    if not errors or not errors[0]["fix"]:
        return Outcome("no fix" if errors else answer.get("verdict", "failed"), "", run.cpu_seconds)
    fix = errors[0]["fix"]
    verdict = program.ask("diff", [pair.schema, pair.left, fix]).answer().get("verdict", "failed")
    if verdict in ("same", "open", "unknown") and not agree_on_witness(pair, fix):
        verdict = "differs on the witness"
    return Outcome(verdict, fix, run.cpu_seconds)


def report(name: str, outcomes: list[tuple[Pair, Outcome]]) -> None:
    mended = [(pair, outcome) for pair, outcome in outcomes if outcome.mended]
    verdicts = Counter(outcome.verdict for _, outcome in outcomes)
    print(f"{name}: mended {share(len(mended), len(outcomes))}")
    print("  " + ", ".join(f"{verdict} {count}" for verdict, count in verdicts.most_common()))
    print("  words of the user's query that the fix drops: "
          + spread((100 - 100 * kept_share(pair.right, one.fix) for pair, one in mended), "%", 0))
    print("  CPU time: " + spread((outcome.cpu_seconds for _, outcome in outcomes), " s", 2))


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("pairs", nargs="+", type=Path, help="JSON Lines files of pairs")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth pair")
    parser.add_argument("--log", type=Path, help="write each pair's outcome here, as JSON Lines")
    arguments = parser.parse_args()
    program = program_from(arguments)
    lines = []
    for path in arguments.pairs:
        wrong = [pair for pair in read_pairs(path) if pair.witness is not None][::arguments.every]
        outcomes = [(pair, try_pair(program, pair)) for pair in wrong]
        report(path.stem, outcomes)
        lines += [json.dumps({**vars(pair), **vars(one)}) for pair, one in outcomes]
    if arguments.log:
        arguments.log.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main()
