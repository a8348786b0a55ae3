#!/usr/bin/env python3
"""Marks the answers that students gave to the sorting exercise of SQLRepair's data set.

REPO is a clone of https://github.com/kpresler/SQLRepair. What each answer deserves is settled by
SQLite alone, on the exercise's rows and on random tables, and compared with the mark of `grade`.
"""
import csv
import io
import json
import random
import re
import sqlite3
import subprocess
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import harness

PROBLEM = 8
RANDOM_TABLES = 300
Rows = list[tuple[str, ...]]


@dataclass(frozen=True)
class Exercise:
    table: str
    columns: list[str]
    rows: Rows
    reference: str

    def schema(self) -> str:
        columns = ", ".join(f"{name} TEXT NOT NULL" for name in self.columns)
        return f"CREATE TABLE {self.table} ({columns});"

    def keys(self, rows: Rows) -> Rows:
        """What the reference sorts by. Rows that tie in these may come in any order."""
        terms = self.reference.partition("ORDER BY")[2].split(",")
        places = [self.columns.index(term.split()[0]) for term in terms]
        return [tuple(row[place] for place in places) for row in rows]


def git(repo: Path, *words: str) -> str:
    return subprocess.check_output(["git", "-C", str(repo), *words], encoding="utf-8")


def read_exercise(repo: Path) -> Exercise:
    script = git(repo, "show", f"HEAD:sqlsearcher/sql/Problem{PROBLEM}.sql")
    reference = re.findall(r"SOLUTION: (.*);", script)[0]
    table = re.findall(r"FROM (\w+)", reference)[0]
    inserts = re.findall(rf"INSERT INTO {table} \((.*?)\)\s*VALUES \((.*?)\);", script)
    rows = [tuple(re.findall(r"'(.*?)'", values)) for _, values in inserts]
    return Exercise(table, inserts[0][0].split(", "), rows, reference)


def read_answers(repo: Path, table: str) -> list[str]:
    paths = git(repo, "ls-tree", "--name-only", "HEAD", "data/").split()
    return [row["statement"] for path in paths
            for row in csv.DictReader(io.StringIO(git(repo, "show", f"HEAD:{path}")))
            if row.get("problem") == f"Problem {PROBLEM}" or row["sourceTable"] == table]


def is_right_on(exercise: Exercise, rows: Rows, answer: str) -> bool:
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(exercise.schema())
        marks = ", ".join("?" * len(exercise.columns))
        database.executemany(f"INSERT INTO {exercise.table} VALUES ({marks})", rows)
        database.execute("PRAGMA query_only = ON")
        wanted = database.execute(exercise.reference).fetchall()
        got = database.execute(answer).fetchall()
    return Counter(got) == Counter(wanted) and exercise.keys(got) == exercise.keys(wanted)


def deserved(exercise: Exercise, answer: str) -> str:
    if not answer.strip(" \r\n;"):
        return "missing"
    try:
        if not is_right_on(exercise, exercise.rows, answer):
            return "wrong"
    except sqlite3.Error:
        return "invalid"
    # Each column draws by itself from a few values, so rows tie and nothing is correlated.
    draw = random.Random(1)
    for _ in range(RANDOM_TABLES):
        values = [[*draw.sample(column, 3), "a", "B"] for column in zip(*exercise.rows)]
        rows: Rows = [tuple(draw.choice(column) for column in values)
                      for _ in range(draw.randrange(30))]
        if not is_right_on(exercise, rows, answer):
            return "lucky"
    return "right"


def grade(program: harness.Program, exercise: Exercise, answers: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        course, sheet = Path(name, "set"), Path(name, "answers.csv")
        (course / "exercises").mkdir(parents=True)
        (course / "rows").mkdir()
        (course / "course.ini").write_text("[course]\nversion = 1\n")
        (course / "schema.sql").write_text(exercise.schema())
        (course / "exercises/1.sql").write_text(f"-- task: Sort.\n{exercise.reference}")
        with (course / f"rows/{exercise.table}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([exercise.columns, *exercise.rows])
        with sheet.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("student", "answer"), *enumerate(answers)])
        run = harness.run([program.path, "grade", str(course), str(sheet), "--format", "json",
                           "--timeout", str(program.timeout)], program.timeout * len(answers))
    print(f"{len(answers)} answers, {len(set(answers))} different, in {run.seconds:.1f} s")
    return [student["answers"][0]["mark"] for student in run.answer()["students"]]


def main() -> None:
    parser = harness.command_line(__doc__)
    parser.add_argument("repo", type=Path, metavar="REPO")
    parser.add_argument("--list", action="store_true", help="print every answer, to read them")
    arguments = parser.parse_args()
    exercise = read_exercise(arguments.repo)
    answers = read_answers(arguments.repo, exercise.table)
    marks = grade(harness.program_from(arguments), exercise, answers)
    truths = {answer: deserved(exercise, answer) for answer in set(answers)}
    outcomes = [(truths[answer], mark, answer) for answer, mark in zip(answers, marks, strict=True)]
    for (truth, mark), count in sorted(Counter(each[:2] for each in outcomes).items()):
        print(f"{count:5} {truth} by SQLite, marked {mark}")
    for truth, mark, answer in sorted(set(outcomes)):
        if arguments.list or truth != mark:
            print(f"{truth}, marked {mark}: {json.dumps(answer)}")
    print("Agreed:", harness.share(sum(each[0] == each[1] for each in outcomes), len(outcomes)))


if __name__ == "__main__":
    main()
