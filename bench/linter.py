#!/usr/bin/env python3
"""`diagnose` beside SQLFluff: mistakes located, false alarms and time, on the same queries.

    bench/linter.py cases CASES.jsonl --sqlfluff VENV/bin/sqlfluff
    bench/linter.py gold PAIRS.jsonl... [--list]

A case has `schema`, `data`, `goal`, `sql`, `kind` and the faulty `fragment`, with other fair places
in `also`. `gold` diagnoses the distinct `left` queries of pairs, and tallies errors and warnings.

SQLFluff sees only the query. Its rules of layout, capitalisation and aliasing are turned off, since
they would count as false alarms. It is credited if any of its findings touches a mistake; sqlattest
only for its first two. For both, a finding may be at most three times as long as the mistake, or
40 bytes.
"""
import json
import re
import statistics
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from harness import Program, Run, command_line, program_from, read_pairs, run, share, spread

STYLE_RULES = "layout,capitalisation,aliasing"
Span = tuple[int, int]


def locates(spans: list[Span], case: dict[str, Any]) -> bool:
    places = [match.span() for fragment in [case["fragment"], *case.get("also", [])]
              for match in re.finditer(re.escape(fragment.encode()), case["sql"].encode())]
    return any(start < last and first < end and end - start <= max(3 * (last - first), 40)
               for start, end in spans for first, last in places)


def fluff_spans(lint: Run, sql: str) -> list[Span]:
    def offset(line: int, column: int) -> int:
        lines = sql.splitlines(keepends=True) + [""]
        return len(("".join(lines[:line - 1]) + lines[line - 1][:column - 1]).encode())

    spans = []
    for violation in json.loads(lint.output)[0]["violations"]:
        start = offset(violation["start_line_no"], violation["start_line_pos"])
        has_end = "end_line_no" in violation
        end = offset(violation["end_line_no"], violation["end_line_pos"]) if has_end else start
        spans.append((start, max(end, start + 1)))
    return spans


def run_both(program: Program, sqlfluff: str, case: dict[str, Any]) -> tuple[Run, Run]:
    with tempfile.TemporaryDirectory() as folder:
        data, query = Path(folder, "data.sql"), Path(folder, "query.sql")
        data.write_text(case["data"], encoding="utf-8")
        query.write_text(case["sql"] + "\n", encoding="utf-8")
        ours = program.ask("diagnose", [case["schema"], case["sql"]],
                           "--data", str(data), "--goal", case["goal"])
        return ours, run([sqlfluff, "lint", "--dialect", "sqlite", "--format", "json",
                          "--exclude-rules", STYLE_RULES, str(query)], program.timeout)


def compare(program: Program, sqlfluff: str, paths: list[Path]) -> None:
    cases = [json.loads(line) for path in paths
             for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    tally: Counter[str] = Counter()
    runs = [run_both(program, sqlfluff, case) for case in cases]
    for case, (ours, theirs) in zip(cases, runs):
        findings = ours.answer().get("findings", [])
        violations = fluff_spans(theirs, case["sql"])
        if case["fragment"]:
            tally["mistakes"] += 1
            tally["sqlattest located"] += locates([(f["start"], f["end"]) for f in findings[:2]],
                                                  case)
            tally["SQLFluff located"] += locates(violations, case)
        if case["kind"] == "correct":
            tally["correct"] += 1
            tally["sqlattest alarms"] += any(f["severity"] != "hint" for f in findings)
            tally["sqlattest hints"] += any(f["severity"] == "hint" for f in findings)
            tally["SQLFluff alarms"] += bool(violations)
    for side, tool in enumerate(["sqlattest", "SQLFluff"]):
        print(f"{tool}: located {share(tally[f'{tool} located'], tally['mistakes'])}; "
              f"false alarms on {share(tally[f'{tool} alarms'], tally['correct'])}; "
              f"CPU time {spread((1000 * both[side].cpu_seconds for both in runs), ' ms')}")
    print(f"correct queries with a hint: {share(tally['sqlattest hints'], tally['correct'])}")
    print("CPU time over SQLFluff's:",
          spread((ours.cpu_seconds / theirs.cpu_seconds for ours, theirs in runs), places=3))


def survey(program: Program, path: Path, listing: bool) -> None:
    queries = {(pair.schema, pair.left): pair.id for pair in read_pairs(path)}
    kinds: Counter[str] = Counter()
    seconds = []
    for (schema, sql), name in queries.items():
        done = program.ask("diagnose", [schema, sql])
        seconds.append(done.cpu_seconds)
        answer = done.answer()
        kinds[f"verdict {answer.get('verdict', 'none')}"] += 1
        for finding in answer.get("findings", []):
            kinds[f"{finding['severity']} {finding['rule']}"] += 1
            if listing:
                print(json.dumps({"id": name, "sql": sql, **finding}, ensure_ascii=False))
    print(f"{path.name}: {len(queries)} queries, "
          f"median CPU time {1000 * statistics.median(seconds):.0f} ms")
    for kind, count in sorted(kinds.items()):
        print(f"  {kind}: {count}")


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("job", choices=["cases", "gold"])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--sqlfluff", default="sqlfluff", help="default: %(default)s")
    parser.add_argument("--list", action="store_true", help="with gold, print each finding too")
    arguments = parser.parse_args()
    program = program_from(arguments)
    if arguments.job == "cases":
        compare(program, arguments.sqlfluff, arguments.files)
        return
    for path in arguments.files:
        survey(program, path, arguments.list)


if __name__ == "__main__":
    main()
