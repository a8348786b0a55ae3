"""Servers that the user names: nothing outside the scratch space changes, whatever the SQL says."""

import json
from functools import partial
from urllib.parse import urlsplit

from harness import ON_SERVER, TABLE, Server, ask, folder, rows_of, run, run_all

PRODUCTION = {
    "postgres": """CREATE SCHEMA prod; CREATE TABLE prod.t (id INT);
        INSERT INTO prod.t VALUES (4711);
        CREATE DATABASE prod; CREATE ROLE app;
        CREATE FUNCTION prod.wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM prod.t RETURNING
        1';""",
    "mysql": """CREATE DATABASE prod; CREATE TABLE prod.t (id INT);
        INSERT INTO prod.t VALUES (4711);
        \nDELIMITER ;;\nCREATE FUNCTION prod.wipe() RETURNS int BEGIN DELETE FROM prod.t;
        RETURN 1; END;;""",
}
STATE = {
    "postgres": """TABLE prod.t; SELECT datname FROM pg_database ORDER BY 1;
        TABLE pg_db_role_setting;
        SELECT rolname, rolsuper, rolpassword FROM pg_authid ORDER BY 1;
        SELECT nspname FROM pg_namespace ORDER BY 1;
        SELECT pg_read_file('postgresql.auto.conf'); SELECT slot_name FROM pg_replication_slots;""",
    "mysql": """SELECT * FROM prod.t; SHOW DATABASES; SHOW TABLES IN prod;
        SELECT user FROM mysql.user ORDER BY 1;
        SELECT @@global.max_connections;""",
}
SLOT = "pg_create_physical_replication_slot('slot')"
SCRIPTS = {
    "postgres": [
        "CREATE SCHEMA prod; CREATE TABLE prod.t (id INT); DROP TABLE prod.t;",
        "DELETE FROM prod.t;",
        "CREATE ROLE intruder SUPERUSER; DROP ROLE app;",
        "ALTER SYSTEM SET work_mem = '7MB';",
        "DROP DATABASE prod; ALTER DATABASE prod SET work_mem = '7MB';",
        "\n\\connect prod\nCREATE SCHEMA new;",
        "DO $$ BEGIN RESET ROLE; EXECUTE 'CREATE ROLE intruder'; END $$;",
        f"ALTER TABLE t ADD CHECK ({SLOT} IS NULL);",
        f"""CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
                     PERFORM {SLOT}; ALTER ROLE app SUPERUSER; RETURN new; END $$;
                     CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f();""",
    ],
    "mysql": [
        "USE prod; DROP TABLE IF EXISTS t; CREATE TABLE t (id INT, doc JSON);",
        "DELETE FROM prod.t;",
        "CREATE TABLE prod.new (id INT);",
        "CREATE USER intruder; DROP DATABASE prod;",
        "SET GLOBAL max_connections = 77;",
        "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW DELETE FROM prod.t;",
    ],
}
QUERIES = {
    "postgres": [
        "SELECT prod.wipe()",
        f"SELECT {SLOT}",
        f"SELECT set_config('role', 'tester', false), {SLOT}",
    ],
    "mysql": [
        "SELECT prod.wipe()",
        "SELECT id FROM t /*M! UNION SELECT prod.wipe() */",
        "SELECT id FROM t WHERE 'a' = /*!99998 '*/ prod.wipe() OR prod.wipe() /*' */ 'a'",
        "SELECT JSON_ARRAY(id) FROM prod.t",
    ],
}


def nothing_outside_changes(server):
    dialect, flags = server.dialect, ["--engine", server.address, "--timeout", "2"]
    server.sql(PRODUCTION[dialect])
    before = server.sql(STATE[dialect])
    trials = [
        (TABLE + script, query)
        for script in SCRIPTS[dialect]
        for query in ("SELECT id FROM t", ON_SERVER[dialect])
    ]
    for schema, query in trials + [(TABLE, query) for query in QUERIES[dialect]]:
        assert "4711" not in json.dumps(ask("gen", dialect, schema, query, flags=flags))
        assert server.sql(STATE[dialect]) == before, f"{schema}\n{query}"


def sql_with_no_plan_runs_there(server):
    suite = ask(
        "gen",
        server.dialect,
        TABLE,
        ON_SERVER[server.dialect],
        flags=["--engine", server.address],
        env={"SQLATTEST_POSTGRES_BIN": "/nonexistent", "SQLATTEST_MYSQL_BIN": "/nonexistent"},
    )
    assert rows_of(suite) and suite["oracle"] == "engine"


def a_user_who_can_make_no_account_is_offered_a_throwaway_server(server):
    server.sql(
        "CREATE ROLE modest LOGIN CREATEDB PASSWORD 'x'"
        if server.dialect == "postgres"
        else r"CREATE USER modest IDENTIFIED BY 'x'; GRANT ALL ON `sqlattest\_%`.* TO modest"
    )
    url = urlsplit(server.address)
    flags = ["--engine", url._replace(netloc=f"modest:x@{url.hostname}:{url.port}").geturl()]
    error = ask("gen", server.dialect, TABLE, ON_SERVER[server.dialect], flags=flags)["error"]
    assert f"--engine {server.dialect}" in error["hint"], error
    assert rows_of(ask("gen", server.dialect, TABLE, "SELECT id FROM t", flags=flags))


def a_database_that_is_open_to_all_is_refused(server):
    server.sql("CREATE DATABASE test; GRANT ALL ON test.* TO PUBLIC")
    answer = ask("gen", "mysql", TABLE, ON_SERVER["mysql"], flags=["--engine", server.address])
    server.sql("REVOKE ALL ON test.* FROM PUBLIC; DROP DATABASE test")
    assert "further rights" in answer["error"]["message"], answer


def a_live_database_gives_its_catalog_and_no_row(server):
    name = server.new_database()
    server.sql(
        """CREATE TABLE old (id INT PRIMARY KEY, n INT NOT NULL CHECK (n > 0), doc JSON);
                  ALTER TABLE old RENAME TO t; CREATE VIEW z AS SELECT id, n FROM t;
                  CREATE VIEW a AS SELECT * FROM z;
                  INSERT INTO t VALUES (4711, 1, NULL);""",
        name,
    )
    files = {
        "l": "SELECT id FROM a WHERE n > 0",
        "r": "SELECT id FROM t",
        "q": ON_SERVER[server.dialect],
    }
    address = server.address_of(name)
    assert run("diff", address, "l", "r", files=files).returncode == 0
    done = run("gen", address, "q", "--format", "json", "--timeout", "200", files=files)
    assert rows_of(json.loads(done.stdout))
    assert "4711" not in done.stdout and urlsplit(address).password not in done.stdout + done.stderr
    assert run("diagnose", address, "r", files=files).returncode == 0


def a_recorded_suite_is_checked_there(server):
    suite = ask("gen", server.dialect, TABLE, ON_SERVER[server.dialect])

    def check():
        with folder({"suite": json.dumps(suite)}) as here:
            return json.loads(
                run("check", here / "suite", "--engine", server.address, "--format", "json").stdout
            )

    assert (check()["verdict"], check()["compared"]) == ("ok", len(suite["cases"]))
    rows_of(suite)[0][0] = "another"
    assert check()["verdict"] == "wrong" and ["another"] in check()["expected"]["rows"]


with Server("postgres") as postgres, Server("mariadb") as mariadb:
    run_all(
        [
            (f"{server.dialect}: {case.__name__}", partial(case, server))
            for server in (postgres, mariadb)
            for case in (
                nothing_outside_changes,
                sql_with_no_plan_runs_there,
                a_user_who_can_make_no_account_is_offered_a_throwaway_server,
                a_live_database_gives_its_catalog_and_no_row,
                a_recorded_suite_is_checked_there,
            )
        ]
        + [
            (
                "a database that is open to all is refused",
                partial(a_database_that_is_open_to_all_is_refused, mariadb),
            )
        ]
    )
