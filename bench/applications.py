#!/usr/bin/env python3
"""How many of an application's own statements get a suite that makes them do something.

CHECKOUTS is a folder with a checkout of each application that is to be measured, under its name
below. A suite counts if a table changes in it or two of its results differ, and if `check` then
gets every expected outcome from a real engine.
This needs the packages postgresql and mariadb-server.
"""
import json
import re
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness import Program, command_line, program_from, run, share, spread


@dataclass(frozen=True)
class Application:
    dialect: str
    schema: str  # patterns of files
    queries: str
    rewrites: dict[str, str] = field(default_factory=dict)  # what it does to its SQL as it runs


APPLICATIONS = {
    "inngest": Application("sqlite", "pkg/db/sqlite/schema.sql", "pkg/db/sqlite/sqlc/*.sql"),
    "listmonk": Application("postgres", "schema.sql", "queries/*.sql"),
    "lnd": Application("postgres", "sqldb/sqlc/migrations/*.up.sql", "sqldb/sqlc/queries/*.sql",
                       {"BLOB": "BYTEA", "INTEGER PRIMARY KEY": "BIGSERIAL PRIMARY KEY"}),
    "mihon": Application("sqlite", "**/*.sq", "**/*.sq"),
    "minder": Application("postgres", "database/migrations/*.up.sql", "database/query/*.sql"),
    "river": Application("postgres", "riverdriver/riverpgxv5/migration/main/*.up.sql",
                         "riverdriver/riverpgxv5/internal/dbsqlc/*.sql",
                         {"/* TEMPLATE: schema */": ""}),
    "ssoready": Application("postgres", "cmd/migrate/migrations/*.up.sql", "sqlc/queries.sql"),
    # MariaDB stands in for MySQL, and lacks this collation.
    "unkey": Application("mysql", "pkg/mysql/schema/*.sql", "pkg/db/queries/*.sql",
                         {"utf8mb4_0900_as_cs": "utf8mb4_bin"}),
    "hatchet": Application("postgres", "sql/schema/v[01]*.sql", "pkg/repository/sqlcv1/*.sql"),
}

# The label of sqlc or goyesql, or that of SQLDelight, and then the text up to its semicolon.
LABELLED = re.compile(r"^(?:--\s*name:.*|\w+:\s*)$((?:--.*|'[^']*'|[^;])*)", re.MULTILINE)
NAMED = re.compile(r"""--.*|'[^']*'|(?<![@<])@(\w+)|sqlc\.(?:n?arg|slice)\(\W*(\w+)\W*?\)""")


def is_template(sql: str) -> bool:
    """The application pastes more SQL into it."""
    return bool(re.search(r"%\w", re.sub(r"--.*|'[^']*'", "", sql)))


def plain_sql(sql: str, dialect: str) -> str:
    """What the application's generator makes of its macros."""
    sql = re.sub(r"sqlc\.embed\((.*?)\)", r"\1.*", sql)
    sql = re.sub(r"\bIN\s+(:\w+|\?)", r"IN (\1)", sql, flags=re.IGNORECASE)
    names = [""] * max(map(int, re.findall(r"\$(\d+)", sql)), default=0)

    def placeholder(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if not name:
            return found[0]
        if name not in names:
            names.append(name)
        return f"${names.index(name) + 1}" if dialect == "postgres" else "?"

    return NAMED.sub(placeholder, sql)


def read_files(checkout: Path, pattern: str, rewrites: dict[str, str]) -> dict[str, str]:
    texts = {path.name: path.read_text(encoding="utf-8") for path in sorted(checkout.glob(pattern))}
    for old, new in rewrites.items():
        texts = {name: text.replace(old, new) for name, text in texts.items()}
    return texts


def acts(suite: dict[str, Any]) -> bool:
    outcomes = [case["expected"] for case in suite["cases"] if "error" not in case["expected"]]
    return (any(outcome.get("tables") for outcome in outcomes)
            or len({json.dumps(outcome["rows"]) for outcome in outcomes}) > 1)


def try_statement(program: Program, folder: Path, dialect: str, sql: str) -> tuple[str, float]:
    """Who gave the suite its results, or why it does not count; and the time that it took."""
    query, saved = folder / "query.sql", folder / "suite.json"
    query.write_text(sql, encoding="utf-8")
    made = run([program.path, "gen", str(folder / "schema"), str(query), "--dialect", dialect,
                "--format", "json", "--timeout", str(program.timeout)], program.timeout)
    suite = made.answer()
    if "cases" not in suite:
        return "refused", made.seconds
    if not acts(suite):
        return "idle", made.seconds
    saved.write_bytes(made.output)
    replay = run([program.path, "check", str(saved), "--engine", dialect], 6 * program.timeout)
    return str(suite["oracle"]) if replay.status == 0 else "not replayed", made.seconds


def measure(program: Program, checkout: Path, every: int, lists_misses: bool) -> None:
    application = APPLICATIONS[checkout.name]
    queries = read_files(checkout, application.queries, application.rewrites)
    statements = [plain_sql(sql, application.dialect) for text in queries.values()
                  for sql in LABELLED.findall(text) if not is_template(sql)][::every]
    kinds: Counter[str] = Counter()
    seconds = []
    with tempfile.TemporaryDirectory() as name:
        Path(name, "schema").mkdir()
        for file, text in read_files(checkout, application.schema, application.rewrites).items():
            Path(name, "schema", file).write_text(text, encoding="utf-8")
        for sql in statements:
            kind, taken = try_statement(program, Path(name), application.dialect, sql)
            kinds[kind] += 1
            seconds.append(taken)
            if lists_misses and kind not in ("evaluator", "engine"):
                print(f"  {kind}: {' '.join(sql.split())[:200]}")
    print(f"{checkout.name}: {share(kinds['evaluator'] + kinds['engine'], len(statements))}; "
          f"{dict(kinds)}; {sum(taken >= program.timeout for taken in seconds)} at the time limit; "
          f"{spread(seconds, ' s', 2)}", flush=True)


def main() -> None:
    parser = command_line(f"{__doc__}\n    {', '.join(APPLICATIONS)}")
    parser.add_argument("checkouts", type=Path, metavar="CHECKOUTS")
    parser.add_argument("--every", type=int, default=1, help="take every Nth statement")
    parser.add_argument("--list", action="store_true", help="print those that do not count")
    arguments = parser.parse_args()
    program = program_from(arguments)
    found = [path for name in APPLICATIONS if (path := arguments.checkouts / name).is_dir()]
    if not found:
        parser.error(f"{arguments.checkouts} has none of the applications")
    for checkout in found:
        measure(program, checkout, arguments.every, arguments.list)


if __name__ == "__main__":
    main()
