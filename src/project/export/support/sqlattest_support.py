# Written by sqlattest gen: what its tests share.
"""Runs a statement of the project on a case's rows, and leaves the database as it was.

TEST_DATABASE_URL names a database that the project's migrations have made. PostgreSQL needs
psycopg 3, and without that variable goes by libpq's own. MySQL needs PyMySQL. SQLite runs in
memory, with the schema of that file if one is named.
"""
from __future__ import annotations

import contextlib
import importlib
import math
import os
import re
import sqlite3
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Iterator
from urllib.parse import unquote, urlsplit

Rows = list[list[Any]]

COMMENT = r"--[^\n]*|/\*.*?\*/"
ESCAPED_TEXT = r"'(?:[^'\\]|\\.|'')*'"
OTHER_TOKENS = r"""'(?:[^']|'')*'|"[^"]*"|`[^`]*`|(\$(?:[^\W\d]\w*)?\$).*?\1|::|[$@:?]?\w+|."""


class Database:
    """A connection on which nothing is committed."""

    comment = COMMENT
    text = "[eE]" + ESCAPED_TEXT
    connection: Any
    error: type[Exception]

    def run(self, sql: str) -> Rows:
        cursor = self.connection.cursor()
        cursor.execute(sql)
        return [list(row) for row in cursor.fetchall()] if cursor.description else []

    def run_script(self, statements: list[str]) -> Rows:
        return [self.run(sql) for sql in statements][-1]

    def start_empty(self, sql: str) -> None:
        """`sql` is all that the test will run."""

    def tables(self) -> dict[str, str]:
        """From the name by which an outcome calls each to the one that SQL does."""
        raise NotImplementedError

    def is_outcome(self, error: Any) -> bool:
        """Whether the rows made the statement fail, rather than its text."""
        raise NotImplementedError

    def close(self) -> None:
        self.connection.close()


class Postgres(Database):
    RELATIONS = """
        SELECT concat(nullif(nspname, 'public') || '.', relname), c.oid::regclass
        FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace
        WHERE {} AND nspname !~ '^(pg_|information_schema$)' AND NOT EXISTS (
            SELECT FROM pg_depend
            WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
        ORDER BY c.oid"""

    def __init__(self, url: str, schema: list[str]) -> None:
        psycopg = importlib.import_module("psycopg")
        self.connection = psycopg.connect(url, client_encoding="UTF8")
        self.error = psycopg.DatabaseError
        self.run("SET DateStyle = ISO; SET IntervalStyle = postgres; SET bytea_output = hex;"
                 "SET extra_float_digits = 1")

    def start_empty(self, sql: str) -> None:
        # A sequence that is restarted in a transaction is rolled back with it.
        for _, sequence in self.run(self.RELATIONS.format("relkind = 'S'")):
            self.run(f"ALTER SEQUENCE {sequence} RESTART")
        for table in self.tables().values():
            if self.run(f"SELECT 1 FROM {table} LIMIT 1"):
                self.run(f"TRUNCATE {table} CASCADE")

    def run(self, sql: str) -> Rows:
        result = self.connection.execute(sql, prepare=False).pgresult
        cells = ([result.get_value(row, column) for column in range(result.nfields)]
                 for row in range(result.ntuples))
        return [[None if cell is None else cell.decode() for cell in row] for row in cells]

    def tables(self) -> dict[str, str]:
        return {name: sql for name, sql in self.run(self.RELATIONS.format("relkind = 'r'"))}

    def is_outcome(self, error: Any) -> bool:
        return not (error.sqlstate or "08").startswith(("42", "08", "57"))


class Mysql(Database):
    comment = COMMENT + r"|#[^\n]*"
    text = ESCAPED_TEXT
    TABLES = """
        SELECT table_name, auto_increment, engine = 'InnoDB' FROM information_schema.tables
        WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE'"""

    def __init__(self, url: str, schema: list[str]) -> None:
        assert url, "set TEST_DATABASE_URL to mysql://USER:PASSWORD@HOST/DATABASE"
        pymysql, parts = importlib.import_module("pymysql"), urlsplit(url)
        self.connection = pymysql.connect(
            host=parts.hostname, port=parts.port or 3306, user=unquote(parts.username or ""),
            password=unquote(parts.password or ""), database=unquote(parts.path[1:]),
            charset="utf8mb4", conv=pymysql.converters.encoders)
        self.error = pymysql.DatabaseError
        self.run("/*!80003 SET information_schema_stats_expiry = 0 */")
        self.found = self.run(self.TABLES)
        self.to_sweep: list[str] = []

    def start_empty(self, sql: str) -> None:
        self.run("SET foreign_key_checks = 0")
        for (name, _, rolls_back), table in zip(self.found, self.tables().values()):
            if rolls_back == "1":
                self.run(f"DELETE FROM {table}")
            elif not self.run(f"SELECT 1 FROM {table} LIMIT 1"):
                self.to_sweep.append(table)
            else:
                assert not re.search(rf"(?i)\b{re.escape(name)}\b", sql), \
                    f"{name} has rows that no rollback would restore"
        self.run("SET foreign_key_checks = 1")

    def tables(self) -> dict[str, str]:
        return {name: "`" + name.replace("`", "``") + "`" for name, _, _ in self.found}

    def is_outcome(self, error: Any) -> bool:
        return error.args[0] not in (1054, 1064, 1146, 1305) and error.args[0] // 1000 != 2

    def close(self) -> None:
        self.connection.rollback()
        counters = {name: counter for name, counter, _ in self.run(self.TABLES)}
        for (name, counter, _), table in zip(self.found, self.tables().values()):
            if table in self.to_sweep:
                self.run(f"DELETE FROM {table}")
            if counters[name] != counter:
                self.run(f"ALTER TABLE {table} AUTO_INCREMENT = {counter}")
        super().close()


class Sqlite(Database):
    def __init__(self, url: str, schema: list[str]) -> None:
        self.connection = sqlite3.connect(":memory:", isolation_level=None)
        self.error = sqlite3.DatabaseError
        if url:
            address = Path(re.sub("^sqlite:(///)?", "", url)).absolute().as_uri() + "?mode=ro"
            with contextlib.closing(sqlite3.connect(address, uri=True)) as file:
                schema = [sql for sql, in file.execute(
                    "SELECT sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*' AND name NOT IN"
                    " (SELECT name FROM pragma_table_list WHERE type = 'shadow') ORDER BY rowid")]
        self.run_script([*schema, "PRAGMA foreign_keys = ON"])

    def run_script(self, statements: list[str]) -> Rows:
        """Deferred keys are checked as it ends."""
        if statements[-1].startswith("PRAGMA"):
            return super().run_script(statements)
        self.run("BEGIN")
        rows = super().run_script(statements)
        self.run("COMMIT")
        return rows

    def tables(self) -> dict[str, str]:
        names = self.run("SELECT name FROM pragma_table_list"
                         " WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")
        return {name: '"' + name.replace('"', '""') + '"' for name, in names}

    def is_outcome(self, error: Any) -> bool:
        return not re.search("syntax error|^no such|^ambiguous|has no column|bindings", str(error))


ENGINES = {"postgres": Postgres, "mysql": Mysql, "sqlite": Sqlite}


def instant(text: str) -> datetime | None:
    found = re.fullmatch(r"([\d-]{10} [\d:]{8})(?:\.(\d+))?([-+]\d\d)(:[\d:]+)?", text)
    return datetime.fromisoformat(
        f"{found[1]}.{found[2] or '':0<6}{found[3]}{found[4] or ':00'}") if found else None


def cell_fits(expected: Any, actual: Any) -> bool:
    """Integers compare exactly, other numbers to ten digits, and instants in any time zone."""
    if expected is None or actual is None:
        return expected is actual
    if isinstance(expected, dict):
        (kind, value), = expected.items()
        if kind == "blob":
            return actual in (bytes.fromhex(value), "\\x" + value)
        return bool(kind == "any" or str(actual).lower().replace("infinity", "inf") == value)
    if isinstance(expected, str):
        actual = actual.decode(errors="replace") if isinstance(actual, bytes) else actual
        return expected == actual or (instant(expected) or False) == instant(str(actual))
    number = str({"t": 1, "f": 0}.get(actual, actual))
    if not re.fullmatch(r"-?\d+\.?\d*(e[-+]?\d+)?", number):
        return False
    if isinstance(expected, int) and number.lstrip("-").isdigit():
        return expected == int(number)
    return math.isclose(expected, float(number), rel_tol=1e-9)


def rows_fit(expected: dict[str, Any], actual: Rows) -> bool:
    """In any order; or where the result has ranks, in any order among the rows of one rank."""
    ranks = expected.get("ranks") or [1] * len(expected["rows"])
    free = list(zip(ranks, actual))
    for rank, row in sorted(zip(ranks, expected["rows"]), key=lambda it: {"any": True} in it[1]):
        fitting = [(other_rank, other) for other_rank, other in free if other_rank == rank
                   and len(other) == len(row) and all(map(cell_fits, row, other))]
        if not fitting:
            return False
        free.remove(fitting[0])
    return len(actual) == len(ranks)


@dataclass
class Statement:
    """One that follows its label in the file, or so many other statements."""

    dialect: str
    file: "Path | str"  # or its text
    label: str
    place: int
    is_script: bool
    schema: list[str] = field(default_factory=list)

    def tokens(self, whole: list[str]) -> Iterator[str]:
        engine = ENGINES[self.dialect]
        text = self.file if isinstance(self.file, str) else self.file.read_text("utf-8-sig")
        label = re.search(self.label, text)
        assert label, f"the statement is not in {self.file}"
        choices = [re.escape(word) + (r"(?!\w)" if re.search(r"\w$", word) else "")
                   for word in sorted(whole, key=len, reverse=True)]
        pattern = "|".join([*choices, engine.comment, engine.text, OTHER_TOKENS])
        for found in re.finditer(pattern, text[label.end():], re.DOTALL | re.IGNORECASE):
            token = found[0]
            if self.label and re.match(r"--\s*name\s*:|}", token):
                return
            yield " " if re.fullmatch(engine.comment, token, re.DOTALL) else token

    def with_values(self, replacements: dict[str, Any]) -> list[str]:
        uses = {word: iter(value) for word, value in replacements.items()
                if isinstance(value, list)}
        parts = [""]
        for token in self.tokens(list(replacements)):
            if token == ";":
                parts.append("")
            elif len(parts) > self.place:
                value = (next(uses[token], None) if token in uses
                         else replacements.get(token, replacements.get(token.lower())))
                parts[-1] += token if value is None else f" {value} "
        parts = parts[self.place:] if self.is_script else parts[self.place:self.place + 1]
        return [part for part in parts if not re.match(r"(?i)\s*($|(begin|start|commit)\b)", part)]

    def check(self, setup: list[str], replacements: dict[str, Any],
              expected: dict[str, Any]) -> None:
        __tracebackhide__ = True
        statements = self.with_values(replacements)
        engine = ENGINES[self.dialect](os.environ.get("TEST_DATABASE_URL", ""), self.schema)
        with contextlib.closing(engine) as database:
            database.start_empty(" ".join(setup + statements))
            for sql in setup:
                database.run(sql)
            tables = database.tables()
            before = {name: database.run(f"SELECT * FROM {sql}") for name, sql in tables.items()}
            try:
                rows = database.run_script(statements)
            except database.error as error:
                if "error" in expected and database.is_outcome(error):
                    return
                raise
            assert "error" not in expected and rows_fit(expected, rows), \
                f"it returns {rows}, where {expected.get('error') or expected['rows']} is expected"
            changes = expected.get("tables", {})
            for name in {**tables, **changes}:
                rows = database.run(f"SELECT * FROM {tables.get(name, name)}")
                wanted = changes[name]["rows"] if name in changes else before[name]
                assert (rows_fit(changes[name], rows) if name in changes else
                        sorted(map(repr, rows)) == sorted(map(repr, wanted))), \
                    f"{name} holds {rows}, where {wanted} is expected"
