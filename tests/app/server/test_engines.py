"""The API in each dialect, and what keeps apart the users who share its engines."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from harness import PROGRAM, SCRIPTS, folder, must, run_all, tests_in
from processes import environment, family_of, processes, wait_until
from tap import Skipped

SECRET = "swordfish"
SLEEP = {"postgres": "pg_sleep(600)", "mysql": "SLEEP(600)"}
SLEEPERS = {
    "postgres": "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
    "mysql": "SELECT id FROM information_schema.processlist WHERE state = 'User sleep'",
}
SPACES = {
    "postgres": "SELECT datname FROM pg_database WHERE datname ~ '^sqlattest'",
    "mysql": "SHOW DATABASES LIKE 'sqlattest%'",
}
ACCOUNTS = {
    "postgres": "SELECT rolname FROM pg_roles WHERE rolname ~ '^sqlattest'",
    "mysql": "SELECT user FROM mysql.user WHERE user LIKE 'sqlattest%'",
}


class Served:
    """A server of the test's own, whose requests all have one dialect."""

    def __init__(self, process, temporary, dialect):
        self.process, self.temporary, self.dialect = process, temporary, dialect
        self.host = urlsplit(process.stdout.readline().strip()).netloc

    def send(self, route, **request):
        connection = http.client.HTTPConnection(self.host)
        body = json.dumps({"dialect": self.dialect} | request) if request else None
        connection.request("POST" if body else "GET", f"/api/{route}", body,
                           {"Content-Type": "application/json"})
        return connection

    def ask(self, route, **request):
        with closing(self.send(route, **request)) as connection:
            return json.load(connection.getresponse())

    def run(self, sql, data="school"):
        return self.ask("run", data=data, sql=sql)

    def rows(self, sql, data="school"):
        reply = self.run(sql, data)
        assert reply.get("status") == "done", (sql, reply)
        return reply["rows"]

    def post(self, script):
        return self.ask("data", files=[{"name": "a.sql", "text": script}])

    def upload(self, script):
        reply = self.post(script)
        assert "id" in reply and not reply["notes"], reply
        return reply["id"]

    def engine_folder(self):
        [path] = [each for each in self.temporary.iterdir() if not (each / "ended").exists()]
        return path

    def administer(self, sql):
        sockets = self.engine_folder() / "run"
        client = {
            "postgres": ["psql", "-XAt", f"host={sockets} user=postgres port=5432", "-c"],
            "mysql": ["mariadb", "--no-defaults", "-NB", "-uroot", f"-S{sockets}/socket", "-e"],
        }
        return must(".", *client[self.dialect], sql).splitlines()

    def start_sleeper(self, sql, data):
        self.rows("SELECT 1", data)
        connection = self.send("run", data=data, sql=sql.format(SLEEP[self.dialect]))
        wait_until(lambda: self.administer(SLEEPERS[self.dialect]))
        return connection

    def await_only(self, count):
        """Until the engine has just so many data sets, each with the account that owns it."""
        wait_until(lambda: all(len(self.administer(listing[self.dialect])) == count
                               for listing in (SPACES, ACCOUNTS)))


@contextmanager
def serving(dialect, *flags, env=(), is_jailed=True):
    with folder() as here:
        env = os.environ | environment(here, is_jailed) | dict(env)
        command = [PROGRAM, "serve", "--no-open", "--port", "0", "--timeout", "200", *flags]
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield Served(process, here / "tmp", dialect)
            finally:
                was_running = process.poll() is None
                process.terminate()
        assert not was_running or (process.returncode, os.listdir(here / "tmp")) == (0, [])


def expect(reply, **members):
    assert {name: reply.get(name) for name in members} == members, reply


# The routes


def examples_show_their_faults(served):
    for each in served.ask("datasets")["datasets"]:
        example = each["example"]
        for query, verdict in {"sql": "problems", "reference": "verified"}.items():
            task = {"data": each["id"], "sql": example[query], "reference": example["reference"]}
            reply = served.ask("verify", **task)
            expect(reply, verdict=verdict)
            rules = [[finding["rule"] for finding in answer["findings"]]
                     for answer in (reply, served.ask("verify", dialect="sqlite", **task))]
            assert rules[0] == rules[1], rules
        schemas = [served.ask("schema", data=each["id"], dialect=dialect)["tables"]
                   for dialect in (served.dialect, "sqlite")]
        shapes = [[(table["name"], table["rows"], len(table["foreign_keys"]),
                    [(column["name"], column["unique"]) for column in table["columns"]])
                   for table in tables] for tables in schemas]
        assert shapes[0] == shapes[1], shapes


def writes_are_shown_and_taken_back(served):
    for _ in range(2):
        reply = served.run("INSERT INTO classes (name) VALUES ('3A')")
        assert "inserts 1 row into `classes`" in reply["effect"], reply
        assert reply["changes"][0]["rows"] == [["inserted", 5, "3A", None]], reply
    [change] = served.run("DELETE FROM scores")["changes"]
    assert (change["total"], len(change["rows"])) == (18, 18), change
    assert served.rows("SELECT count(*) FROM scores") == [[18]]
    if served.dialect != "mysql":
        assert served.rows("DELETE FROM scores WHERE score = 0 RETURNING id") == [[14]]


def faults_have_kinds(served):
    for sql, kind in {
        "SELEC 1": "syntax",
        "SELECT nme FROM students": "name",
        "SELECT id FROM students, classes": "name",
        "SELECT 1 FROM pupils": "name",
        "SELECT nothing_like_it(1)": "name",
        "INSERT INTO classes (id, name) VALUES (1, 'x')": "constraint",
        "SELECT 1 FROM scores WHERE max(score) > 1": "other",
    }.items():
        expect(served.run(sql), kind=kind)
    start = "SELECT '王芳' FROM students WHERE "
    expect(served.run(start + "FROM"), kind="syntax", offset=len(start.encode()))


def rows_are_compared_first(served):
    def compare(left, right, data="school", rows_first=True):
        return served.ask("diff", data=data, left=left, right=right, rows_first=rows_first)

    names = "SELECT name FROM students"
    reply = compare(f"{names} LIMIT 3", f"{names} LIMIT 5")
    expect(reply, verdict="differ", on="rows", rows_agree=False)
    assert [len(reply[side]["rows"]) for side in ("left", "right")] == [3, 5]
    expect(compare(f"{names} WHERE id < 3", f"{names} WHERE id < 4", rows_first=False),
           verdict="differ", on="generated", rows_agree=False)
    expect(compare(f"{names} LIMIT 3", f"{names} LIMIT 5", rows_first=False), verdict="differ")
    expect(compare(f"{names} ORDER BY id", f"{names} ORDER BY id DESC"), on="rows")
    expect(compare(f"{names} WHERE id < 20", f"{names} WHERE id < 30"),
           verdict="differ", on="generated", rows_agree=True)
    expect(compare(f"{names} WHERE id < 3", f"{names} WHERE id <= 2"),
           verdict="same", rows_agree=True)
    ties = "SELECT id FROM scores ORDER BY course_id"
    expect(compare(ties, f"{ties}, id DESC"), verdict="same", rows_agree=True)
    reply = compare("DELETE FROM scores WHERE id > 17", "DELETE FROM scores WHERE id > 18")
    assert [len(reply[side]["changes"]) for side in ("left", "right")] == [1, 0], reply

    empty = served.upload("CREATE TABLE t (id INT PRIMARY KEY, a INT)")
    reply = compare("UPDATE t SET a = 1", "UPDATE t SET a = 1 WHERE a <> 1", empty)
    expect(reply, verdict="differ", on="generated", rows_agree=None)
    assert reply["left"]["changes"] and reply["tables"], reply
    expect(compare("SELECT a FROM t", "SELECT b FROM t", empty)["error"], file="right", start=7)


def each_listed_format_is_written(served):
    listed = served.ask("config")["gen_formats"][served.dialect]
    for name in ("sql", "json", "sqllogictest", "pgtap", "pytest", "dbt"):
        reply = served.ask("gen", data="shop", sql="SELECT id FROM products WHERE id > 77",
                           format=name)
        if name in listed:
            [file] = reply["files"]
            assert "78" in file["text"] and "products" in file["text"], file
        else:
            assert name in reply["error"]["message"], reply


def the_engine_has_each_function_that_is_offered(served):
    words = served.ask(f"words?dialect={served.dialect}")
    assert {"SELECT", "AVG", "DATE"} <= {word for each in words.values() for word in each}
    if served.dialect == "sqlite":
        assert all(served.run(f"SELECT {name}()").get("kind") != "name"
                   for name in words["functions"])
        return
    known = {
        "postgres": "SELECT proname::text FROM pg_proc",
        "mysql": "SELECT `function` FROM information_schema.sql_functions"
                 " UNION SELECT word FROM information_schema.keywords",
    }[served.dialect]
    reply = served.ask("run", data="shop", sql=known, max_rows=10000)
    syntax = {"COALESCE", "NULLIF", "GREATEST", "LEAST", "TRIM"}
    lacking = set(words["functions"]) - {name.upper() for [name] in reply["rows"]} - syntax
    assert not lacking, lacking


def routes_work(dialect):
    with serving(dialect) as served:
        for check in (examples_show_their_faults, writes_are_shown_and_taken_back,
                      faults_have_kinds, rows_are_compared_first, each_listed_format_is_written,
                      the_engine_has_each_function_that_is_offered):
            check(served)


def test_data_is_read_in_its_dialect():
    scripts = {
        "postgres": "CREATE SCHEMA s; CREATE TABLE s.t (id SERIAL PRIMARY KEY, a TEXT[]);"
                    "CREATE VIEW v AS SELECT * FROM s.t; INSERT INTO s.t (a) VALUES ('{x}');",
        "mysql": "CREATE DATABASE s; USE s; CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY,"
                 " a TEXT) ENGINE=MyISAM; CREATE VIEW v AS SELECT * FROM t;"
                 "INSERT INTO t (a) VALUES ('x');",
    }
    sheet = {"name": "pets.csv", "text": "name,legs\n猫,4\nhen,2\n"}
    ids = set()
    for dialect, script in scripts.items():
        with serving(dialect) as served:
            data = served.ask("data", files=[{"name": "a.sql", "text": script}, sheet])["id"]
            for write in ("DELETE FROM s.t", "DELETE FROM pets"):
                assert served.run(write, data)["changes"]
            assert served.rows("SELECT t.id, v.id, legs FROM s.t, v, pets WHERE name = '猫'",
                               data) == [[1, 1, 4]]
            error = served.ask("run", dialect="sqlite", data=data, sql="SELECT 1")["error"]
            expect(error, code="bad_request")
            error = served.ask("data", dialect="sqlite", files=[{"name": "a", "text": script}])
            assert "dialect" in error["error"]["hint"] and "--" not in str(error), error
            ids |= {served.ask("data", dialect=each, files=[sheet])["id"]
                    for each in (dialect, "sqlite")}
    assert len(ids) == 3


def test_a_written_test_runs_by_itself():
    with serving("sqlite") as served:
        [file] = served.ask("gen", data="shop", format="pytest",
                            sql="DELETE FROM order_items WHERE quantity > 2")["files"]
    cases = re.findall(r"(?m)^def (test_\w+)", file["text"])
    assert cases
    with folder({"t.py": file["text"]}) as here:
        must(here, sys.executable, "-c", "import t\n" + "".join(f"t.{c}()\n" for c in cases))


def test_a_lacking_engine_is_named_by_its_package():
    with serving("postgres", env={"SQLATTEST_POSTGRES_BIN": "/nonexistent"}) as served:
        assert served.ask("config")["engines"][1] == {
            "dialect": "postgres", "name": "PostgreSQL", "available": False,
            "install": "postgresql"}
        for error in (served.run("SELECT 1")["error"], served.post("")["error"]):
            assert error["code"] == "no_engine" and "postgresql" in error["message"], error
        assert "ILIKE" in served.ask("words?dialect=postgres")["keywords"]
        assert "ILIKE" not in served.ask("words?dialect=mysql")["keywords"]
        expect(served.ask("run", dialect="oracle", data="shop", sql="")["error"],
               code="bad_request")
        assert os.listdir(served.temporary) == []


# Users apart


def reaching_statements(dialect, space, session):
    """Queries that must not show the secret, and statements that must fail."""
    if dialect == "postgres":
        return [
            "SELECT a::text FROM pg_stat_activity AS a",
            f"SELECT pg_stat_get_activity({session})::text",
            "SELECT concat(relname, attname) FROM pg_class JOIN pg_attribute ON attrelid = oid"
            " WHERE relnamespace = 'public'::regnamespace",
            "SELECT s::text FROM pg_stats AS s WHERE schemaname = 'public'",
        ], [
            f"SELECT * FROM {space}.public.{SECRET}",
            f"SELECT pg_cancel_backend({session})",
            f"SELECT pg_terminate_backend({session})",
            f"SELECT set_config('role', '{space}', false)",
            "SELECT set_config('track_activities', 'on', false)",
            "SELECT pg_read_file('PG_VERSION')",
            "SELECT pg_ls_tmpdir()",
            "SELECT * FROM pg_authid",
            "CREATE EXTENSION dblink",
            "CREATE ROLE other",
            f"ALTER DATABASE {space} RENAME TO other",
            f"GRANT {space} TO CURRENT_USER",
            "COPY (SELECT 1) TO PROGRAM 'true'",
        ]
    return [
        "SELECT info FROM information_schema.processlist",
        "SELECT table_name FROM information_schema.columns"
        " WHERE table_schema <> 'information_schema'",
        "SELECT LOAD_FILE('data/ibdata1')",
    ], [
        f"SELECT * FROM {space}.{SECRET}",
        f"DELETE FROM {space}.{SECRET}",
        "SELECT * FROM mysql.user",
        "SELECT * FROM information_schema.innodb_trx",
        f"KILL {session}",
        f"DROP DATABASE {space}",
        "SET GLOBAL max_connections = 10",
        "CREATE USER other",
        "SELECT 1 INTO OUTFILE 'other'",
    ]


def script_running(dialect, sql):
    """In a way that the loader does not see through, and that leaves a row if it works."""
    text = sql.replace("'", "''")
    run = (f"DO $$ BEGIN EXECUTE '{text}'; END $$" if dialect == "postgres"
           else f"PREPARE s FROM '{text}'; EXECUTE s")
    return f"CREATE TABLE t (a INT); {run}; INSERT INTO t VALUES (1);"


def users_are_kept_apart(dialect, is_jailed=True, env=()):
    with serving(dialect, is_jailed=is_jailed, env=env) as served:
        theirs = served.upload(f"CREATE TABLE {SECRET} (a TEXT);"
                               f"INSERT INTO {SECRET} VALUES ('{SECRET}')")
        served.await_only(1)
        [space] = served.administer(SPACES[dialect])
        ours = served.upload("CREATE TABLE t (a TEXT); INSERT INTO t VALUES ('')")
        # Two who read the same data set are strangers too.
        for data in (theirs, ours):
            with closing(served.start_sleeper(f"SELECT '{SECRET}', {{}}", data)):
                [session] = served.administer(SLEEPERS[dialect])
                looks, deeds = reaching_statements(dialect, space, session)
                for sql in looks:
                    assert SECRET not in str(served.rows(sql, ours)), sql
                for sql in deeds:
                    assert served.run(sql, ours)["status"] != "done", sql
                if data == theirs:
                    scripts_reach_nothing(served, looks, deeds)
                assert served.administer(SLEEPERS[dialect]) == [session]
            wait_until(lambda: not served.administer(SLEEPERS[dialect]))
        assert served.rows(f"SELECT * FROM {SECRET}", theirs) == [[SECRET]]
        assert SECRET not in (served.engine_folder() / "log").read_text()


def scripts_reach_nothing(served, looks, deeds):
    served.upload(script_running(served.dialect, "SELECT 1"))
    for sql in deeds:
        reply = served.post(script_running(served.dialect, sql))
        assert "error" in reply or "not on a server" in reply["notes"][0], (sql, reply)
    for sql in looks:
        data = served.upload(f"CREATE TABLE seen (a TEXT); INSERT INTO seen {sql}")
        assert SECRET not in str(served.rows("SELECT * FROM seen", data)), sql


def routines_change_only_a_copy(dialect):
    script = {
        "postgres": "CREATE SEQUENCE s; CREATE FUNCTION bump() RETURNS bigint SECURITY DEFINER"
                    " LANGUAGE sql AS $$ SELECT nextval('s') $$;",
        "mysql": "CREATE TABLE t (a INT) ENGINE=MyISAM;\nDELIMITER //\n"
                 "CREATE FUNCTION bump() RETURNS INT BEGIN INSERT INTO t VALUES (1);"
                 " RETURN (SELECT count(*) FROM t); END//\nDELIMITER ;\n",
    }[dialect]
    with serving(dialect) as served:
        data = served.upload(script)
        assert [served.rows("SELECT bump()", data) for _ in range(2)] == [[[1]], [[1]]]
        if dialect == "postgres":
            served.run("SELECT set_config('transaction_read_only', NULL, true), bump()", data)
            assert served.rows("SELECT is_called FROM s", data) == [[0]]


# Ends and bounds


def a_stopped_job_leaves_nothing(dialect):
    with serving(dialect) as served:
        assert os.listdir(served.temporary) == []
        # Clearing up after each must not touch those that run beside it.
        with ThreadPoolExecutor(8) as pool:
            counts = list(pool.map(served.rows, ["SELECT count(*) FROM classes"] * 80))
        assert counts == [[[4]]] * 80
        served.await_only(1)
        kept = served.administer(SPACES[dialect])
        unwatched = ("set_config('client_connection_check_interval', '0', false)"
                     if dialect == "postgres" else "1")
        for sql in (f"SELECT {unwatched}, {{}}", "DELETE FROM scores WHERE concat({}) = 'x'"):
            served.start_sleeper(sql, "school").close()
            wait_until(lambda: not served.administer(SLEEPERS[dialect]))
            served.await_only(1)
        assert served.administer(SPACES[dialect]) == kept


def an_engine_comes_back_and_goes_with_the_server(dialect):
    with serving(dialect) as served:
        data = served.upload("CREATE TABLE t (a INT); INSERT INTO t VALUES (7)")
        crashed = served.engine_folder()
        family = family_of(served.process.pid)
        [engine] = [pid for pid, line in family.items()
                    if re.match(rb"/\S*/(postgres|mariadbd)\0", line)]
        os.kill(engine, signal.SIGKILL)
        wait_until(lambda: (crashed / "ended").exists() or not crashed.exists())
        assert served.rows("SELECT a FROM t", data) == [[7]]

        family = family_of(served.process.pid)
        served.process.kill()
        served.process.wait()
        wait_until(lambda: not family.keys() & processes().keys()
                   and not os.listdir(served.temporary))


def room_on_the_engine_is_bounded(dialect):
    numbers = {"postgres": "generate_series(1, 1000000000) AS n (seq)",
               "mysql": "seq_1_to_1000000000"}[dialect]
    wide = f"SELECT concat(repeat('x', 900), seq) AS a FROM {numbers}"
    with serving(dialect, "--memory", "256") as served:
        served.rows("SELECT 1")
        kept = served.administer(SPACES[dialect])
        greedy = {
            "postgres": ["SELECT length(repeat('x', 900000000))", f"{wide} ORDER BY 1"],
            "mysql": ["SELECT count(DISTINCT a) FROM (SELECT concat(repeat('x', 15000000), seq)"
                      f" AS a FROM {numbers} LIMIT 100000) AS n"],
        }[dialect]
        for sql in greedy:
            expect(served.run(sql), status="out_of_memory")
        endless = {"postgres": "SELECT repeat('x', 1500) FROM (SELECT generate_series(1, 1e9)) n",
                   "mysql": wide}[dialect]
        reply = served.post(f"CREATE TABLE t (a TEXT); INSERT INTO t {endless}")
        expect(reply["error"], code="memory")
        served.await_only(1)
        assert served.administer(SPACES[dialect]) == kept


def test_what_the_engine_takes_for_a_job_counts_as_the_jobs():
    hoard = ("SELECT length(a), pg_sleep(600) FROM"
             " (SELECT repeat('x', 100000000 + id) AS a FROM classes OFFSET 0) AS n")
    with serving("postgres", "--memory", "256") as served, ThreadPoolExecutor(3) as pool:
        served.rows("SELECT 1")
        connections = [served.send("run", data="school", sql=hoard) for _ in range(3)]
        replies = [pool.submit(each.getresponse) for each in connections]
        try:
            expect(json.load(next(as_completed(replies)).result())["error"], code="memory")
        finally:
            for each in connections:
                each.sock.shutdown(socket.SHUT_RDWR)


def test_data_that_has_grown_by_what_was_taken_back_goes():
    noise = "SELECT string_agg(sha512(n::text::bytea), '') FROM generate_series(1, 16000) n"
    with serving("postgres", "--memory", "256") as served:
        served.rows("SELECT 1")
        reply = served.run(f"SELECT lo_from_bytea(0, ({noise})) FROM generate_series(1, 110)")
        if reply["engine"] >= "PostgreSQL 16":
            raise Skipped("this version makes no large object in a read-only transaction")
        served.await_only(0)
        assert served.rows("SELECT count(*) FROM classes") == [[4]]


def test_a_long_recursion_is_not_cut_short_in_silence():
    counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)"
    with serving("mysql") as served:
        assert served.rows(f"{counting} SELECT count(*) FROM n") == [[5000]]


def test_old_data_makes_room_and_is_loaded_again():
    with serving("postgres", "--memory", "256") as served:
        ids = [served.upload(f"CREATE TABLE t (a INT); INSERT INTO t VALUES ({number})")
               for number in range(24)]
        wait_until(lambda: len(served.administer(SPACES["postgres"])) < len(ids))
        assert served.rows("SELECT a FROM t", ids[0]) == [[0]]


CASES = tests_in(globals()) + [("routes work in sqlite", partial(routes_work, "sqlite"))]
for name in SLEEP:
    CASES += [(f"{case.__name__} in {name}", partial(case, name)) for case in (
        routes_work, users_are_kept_apart, routines_change_only_a_copy,
        a_stopped_job_leaves_nothing, an_engine_comes_back_and_goes_with_the_server,
        room_on_the_engine_is_bounded)]
    CASES += [(f"users are kept apart in {name} without namespaces",
               partial(users_are_kept_apart, name, False))]
if mysqld := subprocess.run([SCRIPTS / "mysql-server"], text=True,
                            capture_output=True).stdout.strip():
    CASES += [("users are kept apart in MySQL itself", partial(
        users_are_kept_apart, "mysql", env={"SQLATTEST_MYSQL_BIN": str(Path(mysqld).parent)}))]
run_all(CASES)
