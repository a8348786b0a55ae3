"""Suites and verdicts for writes, which real engines confirm."""

import configparser
import functools
import itertools
import json
import re
import sqlite3
from pathlib import Path

from harness import Server, ask, run, run_all

CASES = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=None)
CASES.read(Path(__file__).with_name("writes.ini"))


def schema_of(case, dialect):
    return case.get("schema") or CASES["schemas"][f"club.{dialect}"]


def spelt(sql, dialect):
    numbers = itertools.count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", sql) if dialect == "postgres" else sql


def check_suite(case, dialect, flags):
    suite = ask("gen", dialect, schema_of(case, dialect), spelt(case["sql"], dialect), flags=flags)
    assert suite.get("oracle") == case.get("oracle", "evaluator"), suite
    assert suite["replayed_on"] and not any("left out" in line for line in suite["warnings"]), suite
    changed = {name for each in suite["cases"] for name in each["expected"].get("tables", {})}
    assert changed and changed >= set(case.get("changes", "").split()), suite
    assert not changed & set(case.get("keeps", "").split()), suite
    for name in case.get("fresh", "").split():
        tables = [each["expected"].get("tables", {}).get(name) for each in suite["cases"]]
        keys = [row[0] for table in tables if table for row in table["rows"]]
        assert len(keys) > 1 and all(key == {"any": True} for key in keys), suite
    covered = [line for each in suite["cases"] for line in each["covers"]]
    for words in case.get("covers", "").splitlines():
        assert any(words in line for line in covered), f"{words}: {covered}"


def check_pair(case, dialect, flags):
    flags = [*flags, "--timeout", "2"] if case["verdict"] == "unknown" else flags
    diff = ask("diff", dialect, schema_of(case, dialect), case["left"], case["right"], flags=flags)
    assert diff.get("verdict") == case["verdict"], diff
    assert case["verdict"] != "differ" or diff["replayed_on"], diff


def check_refusal(case, dialect, flags):
    answer = ask("gen", dialect, schema_of(case, dialect), case["sql"], flags=flags)
    assert answer["error"]["kind"] == "input", answer
    assert case["error"] in answer["error"]["message"], answer


def script_of(dialect, sql):
    files = {"s.sql": CASES["schemas"][f"club.{dialect}"], "q.sql": sql}
    return run("gen", *files, "--dialect", dialect, "--format", "sql", files=files).stdout


def script_moves_the_sequence(server):
    """Rows that bring their keys do not, and the new key would be one of theirs."""
    script = script_of("postgres", "INSERT INTO team (name) VALUES ('new')")
    assert "beside an old one" in script and '"new"' in script
    database = server.new_database()
    server.sql(script, database)
    assert server.sql("SELECT COUNT(*) FROM team", database) == "0\n"


def script_checks_foreign_keys_in_sqlite():
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.executescript(script_of("sqlite", "DELETE FROM team WHERE name = 'a'"))
    assert database.execute("PRAGMA foreign_keys").fetchone() == (1,)


def saved_suite_is_right(dialect, engine, schema, sql):
    suite = ask("gen", dialect, schema, sql, flags=["--timeout", "3"])
    assert suite["oracle"] == "evaluator" and len(suite["cases"]) > 1, suite
    done = run("check", "suite", "--engine", engine, files={"suite": json.dumps(suite)})
    assert done.returncode == 0, done.stdout + done.stderr


def cases_for(dialect, flags):
    for name, case in CASES.items():
        if dialect in case.get("dialects", "").split():
            check = check_suite if "sql" in case else check_pair
            check = check_refusal if "error" in case else check
            yield f"{dialect}: {name}", functools.partial(check, case, dialect, flags)


with Server("postgres") as postgres, Server("mariadb") as mariadb:
    run_all(
        [
            *cases_for("sqlite", []),
            *cases_for("postgres", ["--engine", postgres.address]),
            *cases_for("mysql", ["--engine", mariadb.address]),
            ("a script moves the sequence", lambda: script_moves_the_sequence(postgres)),
            (
                "a saved suite over a table with a trigger",
                lambda: saved_suite_is_right(
                    "sqlite",
                    "sqlite",
                    "CREATE TABLE t (a INT); CREATE TABLE log (a INT); CREATE TRIGGER g"
                    " AFTER INSERT ON t BEGIN INSERT INTO log VALUES (new.a); END",
                    "DELETE FROM t WHERE a > ?",
                ),
            ),
            (
                "a saved suite whose array takes its type from another place",
                lambda: saved_suite_is_right(
                    "postgres",
                    postgres.address,
                    "CREATE TABLE t (a int, made date) PARTITION BY RANGE (made)",
                    "SELECT a FROM t WHERE a = ANY ($1) UNION ALL SELECT unnest($1)",
                ),
            ),
            ("a script checks foreign keys in SQLite", script_checks_foreign_keys_in_sqlite),
        ]
    )
