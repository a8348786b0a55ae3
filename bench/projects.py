#!/usr/bin/env python3
"""What `review` costs, and what the tests that `gen` writes for a project are worth.

    projects.py speed             on projects that it makes up
    projects.py tests CHECKOUT    on one that uses sqlc with PostgreSQL, under scripts/with-server

`tests` needs pg_prove, pgTAP, pytest and psycopg, and works on a copy of the project's SQL.
"""
import argparse
import configparser
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from harness import Program, command_line, fastest, program_from, run, share

REPEATS = 15
TABLES = 30


def git(folder: Path, *words: str) -> None:
    subprocess.run(["git", "-C", str(folder), "-c", "user.name=bench", "-c", "user.email=",
                    *words], check=True, capture_output=True)


def commit(folder: Path) -> None:
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "base")


# Speed

STATEMENTS = [
    "SELECT id, name FROM t{n} WHERE kind = {k} AND name = @name ORDER BY id LIMIT 10",
    "SELECT p.id, count(c.id) FROM t{m} p LEFT JOIN t{n} c ON c.parent = p.id"
    " WHERE p.kind > {k} GROUP BY p.id",
    "UPDATE t{n} SET name = @name WHERE id = @id AND kind <> {k}",
    "INSERT INTO t{n} (id, parent, kind, name) VALUES (@id, @parent, {k}, @name) RETURNING id",
    "DELETE FROM t{n} WHERE kind = {k} AND parent IN (SELECT id FROM t{m} WHERE name = @name)",
]
OLD = "SELECT id FROM t1 WHERE kind >= 3 AND parent IN (SELECT id FROM t0 WHERE name = $1)"
CHANGES = {
    "a proof": "SELECT c.id FROM t1 c JOIN t0 p ON p.id = c.parent"
               " WHERE c.kind >= 3 AND p.name = $1",
    "a difference": OLD.replace(">=", ">"),
}


def make_project(folder: Path, count: int) -> None:
    """Ten statements to a file. The last is OLD."""
    (folder / "queries").mkdir()
    (folder / "sqlc.yaml").write_text(
        'version: "2"\nsql:\n  - {engine: postgresql, schema: schema.sql, queries: queries}\n')
    (folder / "schema.sql").write_text("".join(
        f"CREATE TABLE t{n} (id int PRIMARY KEY, parent int REFERENCES t{n // 8},"
        " kind int NOT NULL, name text NOT NULL);\n" for n in range(TABLES)))
    for k in range(count):
        n = 1 + k % (TABLES - 1)
        sql = STATEMENTS[k % len(STATEMENTS)].format(n=n, m=n // 8, k=k) if k < count - 1 else OLD
        with (folder / f"queries/{k // 10}.sql").open("a") as file:
            file.write(f"-- name: S{k} :many\n{sql};\n\n")


def seconds(program: Program, *words: object, repeats: int = REPEATS) -> float:
    runs = [run([program.path, *map(str, words)], 600) for _ in range(repeats)]
    assert all(one.status in (0, 1) for one in runs), words
    return fastest(runs).seconds


def measure_speed(program: Program) -> None:
    for name, new in CHANGES.items():
        with tempfile.TemporaryDirectory() as path:
            folder = Path(path)
            make_project(folder, 150)
            commit(folder)
            last = folder / "queries/14.sql"
            last.write_text(last.read_text().replace(OLD, new))
            (folder / "old.sql").write_text(OLD)
            (folder / "new.sql").write_text(new)
            pair = seconds(program, "diff", folder / "schema.sql", folder / "old.sql",
                           folder / "new.sql", "--dialect", "postgres")
            review = seconds(program, "review", folder, "--base", "HEAD")
        print(f"one of 150 changed, {name}: diff {pair * 1000:.1f} ms, "
              f"review {review * 1000:.1f} ms, {review / pair:.2f} times")
    for count in (150, 600, 2400):
        with tempfile.TemporaryDirectory() as path:
            make_project(Path(path), count)
            whole = seconds(program, "review", path, repeats=3)
        print(f"{count} statements: {whole:.2f} s, {whole / count * 1000:.2f} ms each")


# Tests

# Edits of the text, which owe nothing to the mutants that `gen` aims its cases at.
EDITS = [(r"(?<![<>!:])=(?!>)", "<>"), (r"<>|!=", "="), (r">=", ">"), (r"<=", "<"),
         (r"(?<![<>=-])>(?![>=])", ">="), (r"<(?![<>=@])", "<="), (r"\bAND\b", "OR"),
         (r"\bOR\b", "AND"), (r"\bIS NULL\b", "IS NOT NULL"), (r"\bIS NOT NULL\b", "IS NULL"),
         (r"\bLEFT JOIN\b", "JOIN"), (r"(?<!LEFT )(?:\bINNER )?\bJOIN\b", "LEFT JOIN"),
         (r"\bNOT (?=EXISTS|IN)", ""), (r"(?<!NOT )\bIN\b", "NOT IN"), (r"\bDESC\b", "ASC"),
         (r"\bASC\b", "DESC"), (r"\bDISTINCT\b(?! ON)", ""), (r"\bMAX\b", "MIN"),
         (r"\bTRUE\b", "FALSE"), (r"\bFALSE\b", "TRUE"), (r"(?<![$\w])(\d+)\b", r"(\1 + 1)"),
         (r"\bWHERE\b", "WHERE TRUE OR"), (r"\bWHERE\b", "WHERE FALSE AND"),
         (r"\bEXCLUDED\.\w+", "NULL"), (r"(\$\d+)(,\s*)(\$\d+)", r"\3\2\1"),
         (r"(?<=,)\s*\$\d+(?=\s*[,)])", " NULL"), (r"(?<!NOT )\bEXISTS\b", "NOT EXISTS"),
         (r"\b(WHERE|AND)\s+[\w.]+\s*[<>=]+\s*[$@]\w+", r"\1 TRUE")]
BODY = re.compile(r"^-- name: (\w+).*\n((?:--.*|'[^']*'|[^;])*)", re.MULTILINE)


def mutate(text: str, turn: int) -> str:
    """Gives each statement the edit of that turn, if it has so many."""
    def one(statement: re.Match[str]) -> str:
        body = statement[2]
        code = re.sub(r"--.*|'[^']*'|/\*.*?\*/", lambda found: "~" * len(found[0]), body)
        edits = [(found, new) for old, new in EDITS for found in re.finditer(old, code, re.I)]
        random.Random(statement[1]).shuffle(edits)
        if turn < len(edits):
            found, new = edits[turn]
            body = body[:found.start()] + found.expand(new) + body[found.end():]
        return statement[0][:statement.start(2) - statement.start()] + body
    return BODY.sub(one, text)


Results = dict[tuple[str, str], bool]  # whether each test passed, by its file and its name


def run_pytest(folder: Path, database: str, names: list[str]) -> Results:
    subprocess.run([sys.executable, "-m", "pytest", "-q", "--tb=no", "--junit-xml=report.xml",
                    *(f"pytest/test_{name}.py" for name in names)], cwd=folder, capture_output=True,
                   env=os.environ | {"TEST_DATABASE_URL": database})
    return {(case.attrib["classname"].split(".test_")[-1], case.attrib["name"]): len(case) == 0
            for case in ElementTree.parse(folder / "report.xml").iter("testcase")}


def run_pgtap(folder: Path, database: str, names: list[str]) -> Results:
    done = subprocess.run(["pg_prove", "-v", "-d", database,
                           *(f"pgtap/{name}.sql" for name in names)],
                          cwd=folder, capture_output=True, text=True)
    results: Results = {}
    for file, output in re.findall(r"^pgtap/(\w+)\.sql \.+((?s:.*?))(?=^pgtap/|\Z)",
                                   done.stdout, re.MULTILINE):
        found = re.findall(r"^(not )?ok (\d+)", output, re.MULTILINE) or [("not ", "whole")]
        results |= {(file, number): not failed for failed, number in found}
    return results


RUNNERS = {"pytest": run_pytest, "pgtap": run_pgtap}


def copy_project(checkout: Path, folder: Path) -> tuple[list[Path], list[Path]]:
    """The migrations and the files of statements, of the first package."""
    config = (checkout / "sqlc.yaml").read_text()
    schema, queries = (re.findall(rf'{key}: "(.*)"', config)[0] for key in ("schema", "queries"))
    for name in (schema, queries):
        shutil.copytree(checkout / name, folder / name)
    for file in [checkout / "sqlc.yaml", *checkout.glob("sqlattest.ini")]:
        shutil.copy(file, folder)
    commit(folder)
    return sorted((folder / schema).glob("*.up.sql")), sorted((folder / queries).glob("*.sql"))


def migrate(folder: Path, migrations: list[Path], database: str) -> None:
    config = configparser.ConfigParser()
    config.read(folder / "sqlattest.ini")
    for file in migrations:
        script = file.read_text()
        for old, new in re.findall(r"([^,]+?) -> ([^,]*)",
                                   config.get("project", "replace", fallback="")):
            script = script.replace(old.strip(), new)
        subprocess.run(["psql", "-Xq", "-vON_ERROR_STOP=1", database], input=script, text=True,
                       check=True, capture_output=True)
    subprocess.run(["psql", "-Xqc", "CREATE EXTENSION pgtap", database], check=True)


def dump(database: str) -> str:
    text = subprocess.check_output(["pg_dump", database], text=True)
    return re.sub(r"(?m)^\\(un)?restrict .*", "", text)


def changes_of(program: Program, folder: Path) -> dict[str, str]:
    answer: dict[str, Any] = json.loads(
        run([program.path, "review", str(folder), "--base", "HEAD", "--format", "json",
             "--timeout", "2"], 3600).output)
    return {f"{Path(each['file']).stem}_{each['name']}": each["change"]
            for each in answer["statements"]}


def measure_tests(program: Program, folder: Path, arguments: argparse.Namespace) -> None:
    database = os.environ["SQLATTEST_ENGINE"]
    migrations, files = copy_project(arguments.checkout, folder)
    migrate(folder, migrations, database)
    before = dump(database)
    originals = {file: file.read_text() for file in files}
    runners = {name: RUNNERS[name] for name in arguments.runners.split(",")}
    tests: dict[str, Results] = {}
    for name, runner in runners.items():
        made = run([program.path, "gen", str(folder), "--format", name, "-o", str(folder / name),
                    "--timeout", str(program.timeout)], 3600)
        tests[name] = runner(folder, database, [
            file.stem.removeprefix("test_") for file in sorted((folder / name).glob("*"))
            if not file.name.startswith("sqlattest")])
        failed = [test for test, passed in tests[name].items() if not passed]
        print(f"{name}: {made.output.decode().split(' into ')[0]} in {made.seconds:.0f} s; "
              f"{len(tests[name]) - len(failed)} pass, {len(failed)} fail {failed[:20]}",
              flush=True)
    print("the database is", "as it was" if dump(database) == before else "CHANGED")
    kinds: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    failing: dict[str, set[tuple[str, str]]] = {name: set() for name in runners}
    mutated: set[str] = set()
    for turn in range(arguments.mutants):
        for file, text in originals.items():
            file.write_text(mutate(text, turn))
        changes = changes_of(program, folder)
        kinds.update(changes.values())
        wrong = {name for name, change in changes.items() if change in ("differ", "unknown")}
        mutated |= wrong
        for name, runner in runners.items() if wrong else ():
            failed = [test for test, passed in runner(folder, database, sorted(wrong)).items()
                      if not passed]
            failing[name].update(failed)
            caught[name] += len({test[0] for test in failed})
            if arguments.list:
                print(f"  turn {turn}, missed:", *sorted(wrong - {test[0] for test in failed}))
    print(f"mutants: {dict(kinds)}")
    for name in runners:
        exposed = {test for test in tests[name] if test[0] in mutated}
        if arguments.list:
            print(*(f"  never fails: {' '.join(test)}" for test in sorted(exposed - failing[name])),
                  sep="\n")
        print(f"{name}: mutants caught, {share(caught[name], kinds['differ'] + kinds['unknown'])}; "
              f"statements whose tests catch one, "
              f"{share(len({test[0] for test in failing[name]}), len(mutated))}; "
              f"single cases that fail for one, {share(len(failing[name]), len(exposed))}")


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("job", choices=["speed", "tests"])
    parser.add_argument("checkout", type=Path, nargs="?", metavar="CHECKOUT")
    parser.add_argument("--mutants", type=int, default=24, help="of each statement (%(default)s)")
    parser.add_argument("--runners", default="pytest,pgtap", help="default: %(default)s")
    parser.add_argument("--list", action="store_true", help="print missed mutants and idle tests")
    arguments = parser.parse_args()
    program = program_from(arguments)
    if arguments.job == "speed":
        measure_speed(program)
        return
    if not arguments.checkout or "SQLATTEST_ENGINE" not in os.environ:
        parser.error("run `scripts/with-server postgres bench/projects.py tests CHECKOUT`")
    with tempfile.TemporaryDirectory() as folder:
        measure_tests(program, Path(folder), arguments)


if __name__ == "__main__":
    main()
