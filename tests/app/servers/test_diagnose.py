"""`diagnose` on the rows of PostgreSQL and MySQL: from files, and in a live database."""

import json
import os
import subprocess
from functools import partial

from harness import ON_SERVER, TABLE, Server, folder, run, run_all

SHOP = """
CREATE TABLE customer (id INT PRIMARY KEY, name VARCHAR(20) NOT NULL, city VARCHAR(20));
CREATE TABLE purchase (id INT PRIMARY KEY, customer_id INT, total INT NOT NULL,
  FOREIGN KEY (customer_id) REFERENCES customer (id) ON DELETE CASCADE);
"""
ROWS = """
INSERT INTO customer VALUES (1, 'Zebedee', 'Oslo'), (2, 'Quirina', NULL);
INSERT INTO purchase VALUES (1, 1, 30), (2, NULL, 5);
"""
IDLE = "SELECT name FROM customer WHERE id NOT IN (SELECT customer_id FROM purchase)"


def diagnose(query, *words, files=()):
    done = run("diagnose", *words, "query.sql", "--format", "json", "--timeout", "200",
               files=dict(files) | {"query.sql": query})
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def on_files(server, script, query, *flags, files=()):
    return diagnose(query, "schema.sql", "--dialect", server.dialect, *flags,
                    files=dict(files) | {"schema.sql": script})


def rules_of(diagnosis):
    return [finding["rule"] for finding in diagnosis["findings"]]


def changes_of(diagnosis):
    return [row for table in diagnosis["changes"] for row in table["rows"]]


def live(server, script=SHOP + ROWS):
    database = server.new_database()
    server.sql(script, database)
    return database, ("--engine", server.address_of(database))


def many_rows_come_from_a_file(server):
    rows = "a\n" + "".join(f"{number}\n" for number in range(6000, -1, -1))
    found = on_files(server, "CREATE TABLE t (a INT);", "SELECT 6000 / a FROM t", "--data", "t.csv",
                     files={"t.csv": rows})
    if server.dialect == "postgres":
        assert not found["runs"] and rules_of(found)[0] == "SQL-123", found
    else:
        assert found["result"]["total"] == 6001, found


def sql_with_no_plan_runs_or_is_undecided(server):
    script = TABLE + "INSERT INTO t VALUES (1, '[1]');"
    query = ON_SERVER[server.dialect]
    assert on_files(server, script, query)["result"]["total"] == 1
    assert on_files(server, script, query, "--engine", "none")["verdict"] == "undecided"
    assert not on_files(server, script, query.replace("(doc)", "(doc, 1, 2)"))["runs"]


def a_write_shows_all_that_it_changes(server):
    found = on_files(server, SHOP + ROWS, "DELETE FROM customer WHERE id = 1")
    assert changes_of(found) == [["deleted", 1, "Zebedee", "Oslo"], ["deleted", 1, 1, 30]], found
    refused = on_files(server, SHOP + ROWS, "INSERT INTO purchase VALUES (3, 9, 1)")
    assert rules_of(refused) == ["SQL-124"], refused


def each_write_meets_the_same_rows_and_counters(server):
    script = {
        "postgres": """CREATE TABLE t (id serial PRIMARY KEY, a int); CREATE TABLE log (a int);
            CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
              AS 'BEGIN INSERT INTO log VALUES (NEW.a); RETURN NEW; END';
            CREATE TRIGGER noted AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION note();""",
        "mysql": """CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, a INT);
            CREATE TABLE log (a INT) ENGINE = MyISAM;
            CREATE TRIGGER noted AFTER INSERT ON t FOR EACH ROW INSERT INTO log VALUES (NEW.a);""",
    }[server.dialect] + "INSERT INTO t (a) VALUES (7);"
    twice = "".join(f"-- name: {name}\nINSERT INTO t (a) VALUES (8);\n" for name in "AB")
    done = run("diagnose", "s.sql", "q.sql", "--dialect", server.dialect, "--timeout", "200",
               files={"s.sql": script, "q.sql": twice})
    assert done.stdout.count("inserted  2   8") == done.stdout.count("In `log`") == 2, done.stdout


def a_dump_is_data(server):
    database, _ = live(server)
    dump = server.dump(database)
    found = diagnose(IDLE, "--data", "dump.sql", "--dialect", server.dialect,
                     files={"dump.sql": dump})
    assert found["findings"][0]["evidence"]["ground"] == "data", found


def a_trace_runs_on_the_server(server):
    query = ON_SERVER[server.dialect] + " WHERE id > 1"
    script = TABLE + "INSERT INTO t VALUES (1, '[1]'), (2, '[2]');"
    trace = on_files(server, script, query, "--trace", "--why-not", "id = 1")["trace"]
    assert [step["rows"] for step in trace["steps"]] == [2, 1, 1], trace
    assert trace["why_not"]["message"].startswith("Lost in WHERE"), trace


def a_live_database_gives_schema_and_rows(server):
    _, engine = live(server)
    found = diagnose(IDLE, *engine, "--trace")
    assert rules_of(found) == ["SQL-038"] and found["trace"]["steps"][0]["rows"] == 2, found
    assert found["findings"][0]["evidence"]["after"]["rows"] == [["Quirina"]], found


def a_write_never_reaches_a_live_database(server):
    wipe = {
        "postgres": "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql"
                    " AS 'DELETE FROM purchase RETURNING 1'; CREATE SEQUENCE numbers;",
        "mysql": "CREATE SEQUENCE numbers;\nDELIMITER ;;\n"
                 "CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM purchase; RETURN 1; END;;",
    }
    database, engine = live(server, SHOP + ROWS + wipe[server.dialect])
    before = server.dump(database)
    assert changes_of(diagnose("DELETE FROM purchase WHERE total < 9", *engine)) == [
        ["deleted", 2, None, 5]]
    for query in {
        "postgres": ["SELECT wipe()", "SELECT nextval('numbers')",
                     "SELECT set_config('transaction_read_only', 'off', true), wipe()",
                     "SELECT * INTO other FROM purchase",
                     "WITH gone AS (DELETE FROM purchase RETURNING id) SELECT * FROM gone"],
        "mysql": ["SELECT wipe()", "SELECT NEXT VALUE FOR numbers", "SELECT GET_LOCK('a', 1)"],
    }[server.dialect] + ["DROP TABLE purchase", "SELECT 1; COMMIT; DELETE FROM purchase"]:
        run("diagnose", "q.sql", *engine, "--timeout", "200", files={"q.sql": query})
        assert server.dump(database) == before, query
    assert diagnose("SELECT wipe()", *engine)["verdict"] == "undecided"


def a_copy_does_what_the_live_database_would_or_is_undecided(server):
    script, outcomes = {
        "postgres": ("""
            CREATE TABLE u (id serial PRIMARY KEY, e text); INSERT INTO u (e) VALUES ('a');
            SELECT setval('u_id_seq', 50);
            CREATE TABLE ev (id int) PARTITION BY RANGE (id);
            CREATE TABLE ev1 PARTITION OF ev DEFAULT; INSERT INTO ev VALUES (1);
            CREATE MATERIALIZED VIEW seen AS SELECT id FROM u;
            CREATE TABLE base (x int); CREATE TABLE heir () INHERITS (base);""", {
            "INSERT INTO u (e) VALUES ('b')": [["inserted", 51, "b"]],
            "DELETE FROM ev1 WHERE id = 1": [["deleted", 1]],
            "DELETE FROM u WHERE id NOT IN (SELECT id FROM seen)": None,
            "DELETE FROM ONLY base WHERE x > 0": None,
            "DELETE FROM u WHERE e = current_setting('app.tenant', true)": None,
        }),
        "mysql": ("""
            SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO';
            CREATE TABLE u (id INT AUTO_INCREMENT PRIMARY KEY, h INT INVISIBLE, v INT, f FLOAT)
              AUTO_INCREMENT = 51;
            INSERT INTO u (id, h, v, f) VALUES (0, 7, 1, 1234567);""", {
            "UPDATE u SET v = h + f WHERE id = 0": [["updated", 0, "1 -> 1234574", 1234570]],
            "INSERT INTO u (id, v) VALUES (0, 2)": [["inserted", 51, 2, None]],
            "DELETE FROM mysql.servers WHERE port = 1": None,
        }),
    }[server.dialect]
    _, engine = live(server, script)
    for write, changes in outcomes.items():
        found = diagnose(write, *engine)
        assert changes_of(found) == changes if changes else found["verdict"] == "undecided", found


def a_script_may_be_a_transaction(server):
    found = on_files(server, SHOP + ROWS, "BEGIN;\nDELETE FROM purchase WHERE id = 2;\nCOMMIT;\n")
    assert (found["verdict"], changes_of(found)) == ("unchecked", [["deleted", 2, None, 5]]), found


def mysql_8_is_not_judged_by_mariadb(server):
    script = TABLE + """INSERT INTO t VALUES (1, '{"a": "x"}');"""
    assert on_files(server, script, "SELECT doc->>'$.a' FROM t")["result"]["rows"] == [["x"]]
    assert on_files(server, script, "SELECT 1 MEMBER OF (doc) FROM t")["verdict"] != "problems"
    assert not on_files(server, script, "SELECT lenght(doc) FROM t")["runs"]


def a_slow_query_is_stopped_and_undecided(server):
    _, engine = live(server, "CREATE TABLE t (a INT); INSERT INTO t VALUES " +
                     ", ".join(f"({number})" for number in range(500)))
    done = run("diagnose", "q.sql", *engine, "--format", "json", "--timeout", "3", files={
        "q.sql": "SELECT SUM(w.a + z.a) FROM t w JOIN t x ON w.a <> x.a JOIN t y ON x.a <> y.a"
                 " JOIN t z ON y.a <> z.a; SELECT COUNT(*) FROM t"})
    slow, quick = json.loads(done.stdout)["statements"]
    assert (done.returncode, slow["verdict"]) == (3, "undecided"), slow
    assert quick["result"]["rows"] == [[500]], quick


def sent_to_model(*words):
    """All that a model gets which asks for the rows in every way that it can."""
    calls = [("execute_sql", "SELECT * FROM customer"), ("trace_query", "SELECT * FROM customer"),
             ("execute_sql", "DELETE FROM customer"),
             ("execute_sql", "SELECT CAST(name AS DATE) FROM customer")]
    replies = [
        {"calls": [{"name": name, "arguments": {"sql": sql}} for name, sql in calls]},
        {"repeat": True, "calls": [{"name": "submit_diagnosis",
                                    "arguments": {"verdict": "unclear", "summary": "Seen."}}]},
    ]
    with folder({"script": json.dumps(replies)}) as here, subprocess.Popen(
        [os.environ["CHAT_SERVER"], here / "script", here / "log", "--until-eof"],
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
    ) as model:
        endpoint = f"http://127.0.0.1:{model.stdout.readline().strip()}/v1"
        diagnose(IDLE, *words, "--endpoint", endpoint, "--model", "scripted")
        return (here / "log").read_text()


def no_live_row_goes_to_a_model_unasked(server):
    _, engine = live(server)
    sent = sent_to_model(*engine)
    assert "customer_id" in sent and "Zebedee" not in sent and "Quirina" not in sent, sent
    assert "Zebedee" in sent_to_model(*engine, "--share", "rows")


with Server("postgres") as postgres, Server("mariadb") as mariadb:
    run_all([
        (f"{server.dialect}: {case.__name__}", partial(case, server))
        for server in (postgres, mariadb)
        for case in (
            many_rows_come_from_a_file,
            sql_with_no_plan_runs_or_is_undecided,
            a_write_shows_all_that_it_changes,
            each_write_meets_the_same_rows_and_counters,
            a_dump_is_data,
            a_trace_runs_on_the_server,
            a_live_database_gives_schema_and_rows,
            a_write_never_reaches_a_live_database,
            a_copy_does_what_the_live_database_would_or_is_undecided,
            a_script_may_be_a_transaction,
            a_slow_query_is_stopped_and_undecided,
            no_live_row_goes_to_a_model_unasked,
        )
    ] + [("mysql_8_is_not_judged_by_mariadb", partial(mysql_8_is_not_judged_by_mariadb, mariadb))])
