"""What `gen` writes for a project, in the runner that it is meant for."""

import contextlib
import functools
import glob
import json
import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

from harness import PROGRAM, Server, call, edit, folder, must, run_all, runner

SCHEMA = """
CREATE TABLE team (id {key}, name varchar(20) NOT NULL UNIQUE);
CREATE TABLE task (id {key}, team_id int NOT NULL, title varchar(20), cost {money},
    due {moment} NULL, FOREIGN KEY (team_id) REFERENCES team (id));
"""
TYPES = {
    "postgres": {"key": "serial PRIMARY KEY", "moment": "timestamptz", "money": "numeric(6, 2)"},
    "mysql": {"key": "int AUTO_INCREMENT PRIMARY KEY", "moment": "datetime", "money": "decimal"},
    "sqlite": {"key": "integer PRIMARY KEY", "moment": "datetime", "money": "real"},
}
QUERIES = """
-- name: Dearest :many
SELECT id, cost FROM task WHERE cost > sqlc.arg(least) ORDER BY cost DESC;

-- name: Late :many
-- It's a comment; it has a quote.
SELECT id, due FROM task WHERE due < CURRENT_TIMESTAMP AND title <> 'it''s; $$ "100%" {x}';

-- name: Busy :many
SELECT t.name, count(k.id) AS tasks FROM team t LEFT JOIN task k ON k.team_id = t.id
WHERE t.id IN (sqlc.slice(ids)) GROUP BY t.name;

-- name: AddTeam :exec
INSERT INTO team (name) VALUES (sqlc.arg(name));

-- name: Retitle :exec
UPDATE task SET title = sqlc.narg(title) WHERE id = sqlc.arg(id);
"""
MUTANTS = {
    "Dearest": ("cost DESC", "cost ASC"),
    "Late": ("due < CURRENT", "due > CURRENT"),
    "Busy": ("LEFT JOIN", "JOIN"),
    "AddTeam": ("VALUES (sqlc.arg(name))", "VALUES (upper(sqlc.arg(name)))"),
    "Retitle": ("WHERE id = sqlc.arg(id)", "WHERE id >= sqlc.arg(id)"),
}
OWN_ROWS = "INSERT INTO team (name) VALUES ('own'); INSERT INTO task (team_id) VALUES (1);"

# The tests are written today in UTC, and run in another year on the other side of the date line.
ELSEWHERE = {"TZ": "Pacific/Kiritimati", "PGTZ": "Pacific/Kiritimati"}
(FAKETIME,) = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
LATER = ["env", f"LD_PRELOAD={FAKETIME}", "FAKETIME=+1000d", "FAKETIME_DONT_FAKE_MONOTONIC=1",
         f"TZ={ELSEWHERE['TZ']}"]


class Project:
    def __init__(self, here, dialect, server):
        self.here, self.dialect, self.server = here, dialect, server
        if server:
            self.database = server.new_database()
            self.address = server.address_of(self.database)
            server.sql((here / "schema.sql").read_text() + OWN_ROWS, self.database)

    def gen(self, format, *flags):
        must(self.here, PROGRAM, "gen", ".", "--format", format, "-o", format, "--timeout", 200,
             *flags)
        return {file.name: file.read_text() for file in (self.here / format).iterdir()}

    def dump(self, with_counters):
        if self.dialect == "postgres":
            return re.sub(r"(?m)^\\.*", "", must(self.here, "pg_dump", self.address))
        return self.server and self.server.sql(
            "SELECT * FROM team; SELECT * FROM task;" + "SHOW CREATE TABLE team" * with_counters,
            self.database)


@contextlib.contextmanager
def project(dialect, server):
    config = {"version": "2", "sql": [{"engine": dialect.replace("postgres", "postgresql"),
                                       "schema": "schema.sql", "queries": "shop.sql"}]}
    with folder({"sqlc.json": json.dumps(config), "shop.sql": QUERIES,
                 "schema.sql": SCHEMA.format(**TYPES[dialect])}) as here:
        yield Project(here, dialect, server)


def run_pgtap(shop, file):
    return call(shop.here, "pg_prove", "-d", shop.address, file, env=ELSEWHERE)


def run_pytest(shop, file):
    return call(shop.here.parent, *LATER, runner("pytest"), "-q", "-p", "no:cacheprovider", file,
                env={"TEST_DATABASE_URL": shop.address if shop.server else ""})


def run_sqllogictest(shop, file):
    if not shop.server:
        engine = f"{sys.executable} {Path(__file__).absolute().with_name('sqlite_engine.py')}"
        (shop.here / "all.slt").write_text("control resultmode valuewise\n\n" + file.read_text())
        file = "all.slt"
        flags = ["--engine", "external", "--external-engine-command-template", engine]
    else:
        url = urlsplit(shop.address)
        flags = ["--engine", shop.dialect, "--host", url.hostname, "--port", url.port,
                 "--user", url.username, "--pass", url.password, "--db", shop.database]
    return call(shop.here, runner("sqllogictest"), *flags, file, env=ELSEWHERE)


RUNNERS = {"pgtap": run_pgtap, "pytest": run_pytest, "sqllogictest": run_sqllogictest}


def check_format(format, dialect, server):
    with project(dialect, server) as shop:
        if format == "pgtap":
            server.sql("CREATE EXTENSION pgtap", shop.database)
        assert shop.gen(format, "--jobs", 1) == shop.gen(format, "--jobs", 3)
        restores_counters = format == "pytest"  # MySQL's AUTO_INCREMENT is not rolled back
        before = shop.dump(restores_counters)
        files = {name: next((shop.here / format).glob(f"*{name}.*")) for name in MUTANTS}
        for file in files.values():
            status, output = RUNNERS[format](shop, file)
            assert status == 0, output + file.read_text()
        if server or format != "sqllogictest":  # SQLite's own runner cannot read a file
            for name, (old, new) in MUTANTS.items():
                edit(shop.here / "shop.sql", old, new)
                assert RUNNERS[format](shop, files[name])[0] != 0, name
                edit(shop.here / "shop.sql", new, old)
        assert shop.dump(restores_counters) == before


def check_rewrite_passes(format, server):
    with project("postgres", server) as shop:
        server.sql("CREATE EXTENSION pgtap", shop.database)
        shop.gen(format)
        edit(shop.here / "shop.sql", "cost > sqlc.arg(least)", "\n  sqlc.arg(least) < cost -- ;\n")
        edit(shop.here / "shop.sql", "CURRENT_TIMESTAMP", "Current_Timestamp")
        edit(shop.here / "shop.sql", "AND title", "AND $tag$;$$'$tag$ <> '' AND title")
        for name in ("Dearest", "Late"):
            status, output = RUNNERS[format](shop, next((shop.here / format).glob(f"*{name}.*")))
            assert status == 0, output


def check_clock_beside_a_default(server):
    with project("postgres", server) as shop:
        change = "ALTER TABLE task ADD made timestamptz NOT NULL DEFAULT now();"
        edit(shop.here / "schema.sql", "REFERENCES team (id));", "REFERENCES team (id));" + change)
        server.sql(change, shop.database)
        (shop.here / "shop.sql").write_text(
            "-- name: Add :exec\nINSERT INTO task (team_id, due) VALUES ($1, now() + '1 day')")
        shop.gen("pytest")
        status, output = run_pytest(shop, shop.here / "pytest")
        assert status == 0, output
        edit(shop.here / "shop.sql", "1 day", "2 days")
        assert run_pytest(shop, shop.here / "pytest")[0] == 1


def check_clock_in_a_trigger(server):
    with project("postgres", server) as shop:
        trigger = """CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO task (id, team_id, due) VALUES (-new.id, new.id, now()); RETURN new; END $$;
            CREATE TRIGGER t AFTER INSERT ON team FOR EACH ROW EXECUTE FUNCTION f();"""
        edit(shop.here / "schema.sql", "REFERENCES team (id));", "REFERENCES team (id));" + trigger)
        server.sql(trigger, shop.database)
        (shop.here / "shop.sql").write_text("-- name: All :many\nSELECT due FROM task")
        assert '{"any": True}' in shop.gen("pytest")["test_shop_All.py"]
        status, output = run_pytest(shop, shop.here / "pytest")
        assert status == 0, output


def check_other_table_without_rollback(server):
    with project("mysql", server) as shop:
        server.sql("CREATE TABLE hits (n int) ENGINE = MyISAM SELECT 7 AS n", shop.database)
        shop.gen("pytest")
        status, output = run_pytest(shop, shop.here / "pytest")
        assert status == 0 and server.sql("SELECT * FROM hits", shop.database) == "7\n", output


def runs_cleanly(shop, script):
    if not shop.server:
        return call(shop.here, "sqlite3", "-bail", stdin=script)[0] == 0
    try:
        shop.server.sql(script, shop.server.new_database())
    except AssertionError:
        return False
    return True


def check_script(dialect, server):
    with project(dialect, server) as shop:
        for name, old, new in [("Dearest", "cost DESC", "cost ASC"), ("Busy", "LEFT JOIN", "JOIN"),
                               ("Retitle", "WHERE id =", "WHERE id >="), ("AddTeam", None, None),
                               ("Late", None, None)]:
            script = must(shop.here, PROGRAM, "gen", "schema.sql", f"shop.sql:{name}", "--dialect",
                          dialect, "--format", "sql", "--timeout", 200, "-o", "-")
            assert runs_cleanly(shop, script), script
            assert not old or not runs_cleanly(shop, script.replace(old, new)), script


def check_wrong_expectation(dialect, server):
    """The comparison itself, which an edit of the project's file never reaches."""
    with project(dialect, server) as shop:
        shop.gen("sqllogictest")
        for name in ("Dearest", "Busy"):
            (file,) = (shop.here / "sqllogictest").glob(f"*{name}.*")
            guard, begin, cases = file.read_text().partition("BEGIN")
            file.write_text(guard + begin + cases.replace(*MUTANTS[name]))
            assert run_sqllogictest(shop, file)[0] != 0, name


with Server("postgres", LATER) as postgres, Server("mariadb", LATER) as mariadb:
    SERVERS = {"postgres": postgres, "mysql": mariadb, "sqlite": None}
    run_all([
        *((f"{format} on {dialect}", functools.partial(check_format, format, dialect, server))
          for format in RUNNERS for dialect, server in SERVERS.items()
          if format != "pgtap" or dialect == "postgres"),
        *((f"a rewrite passes {format}", functools.partial(check_rewrite_passes, format, postgres))
          for format in ("pgtap", "pytest")),
        *((f"sqllogictest compares on {dialect}",
           functools.partial(check_wrong_expectation, dialect, server))
          for dialect, server in SERVERS.items()),
        ("a value from the clock is asserted", lambda: check_clock_beside_a_default(postgres)),
        ("one from a trigger's clock is not", lambda: check_clock_in_a_trigger(postgres)),
        ("MyISAM's rows stay", lambda: check_other_table_without_rollback(mariadb)),
        *((f"a script asserts on {dialect}", functools.partial(check_script, dialect, server))
          for dialect, server in SERVERS.items()),
    ])
