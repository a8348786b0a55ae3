"""What an engine does for the model: it reads scripts, tries rows, and runs queries with no plan.

Rows are loaded again into the user's own script, on another server and through its own client.
"""

import json
from functools import partial

from harness import Server, ask, folder, rows_of, run, run_all, tests_in

UPPER = """CREATE TABLE t (id INT PRIMARY KEY, name TEXT NOT NULL);
    CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {}; RETURN new; END $$;
    CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f();"""

# The dialect, what gives the results, the schema, and a query that must return some row.
SUITES = {
    "a regular expression": (
        "postgres",
        "evaluator",
        r"""CREATE DOMAIN mail AS text CHECK (VALUE ~* '^[a-z]+@[a-z]+\.(com|org)$');
            CREATE TABLE t (id INT, mail mail NOT NULL UNIQUE,
            code TEXT NOT NULL CHECK (code ~ '^[A-Z]\d{4}$'))""",
        "SELECT code FROM t GROUP BY code HAVING count(mail) = 3",
    ),
    "a CHECK on the clock": (
        "postgres",
        "evaluator",
        "CREATE TABLE t (id INT, due DATE NOT NULL CHECK (due > current_date))",
        "SELECT id FROM t",
    ),
    "an exclusion constraint": (
        "postgres",
        "evaluator",
        """CREATE EXTENSION btree_gist;
        CREATE TABLE t (room INT NOT NULL, during tstzrange NOT NULL,
           EXCLUDE USING gist (room WITH =, during WITH &&))""",
        "SELECT room FROM t GROUP BY room HAVING count(*) > 1",
    ),
    "types of which no value is known": (
        "postgres",
        "evaluator",
        """CREATE EXTENSION cube; CREATE TYPE place AS (street text, zip int);
           CREATE TABLE t (id INT, p place NOT NULL, c cube NOT NULL, z timetz NOT NULL,
           r regclass NOT NULL)""",
        "SELECT id FROM t",
    ),
    "a trigger that refuses rows": (
        "postgres",
        "evaluator",
        UPPER.format("IF new.id % 2 = 1 THEN RAISE 'odd'; END IF"),
        "SELECT * FROM t WHERE id > 2",
    ),
    "a trigger that changes rows": (
        "postgres",
        "engine",
        UPPER.format("new.name = new.name || '!'"),
        "SELECT name FROM t WHERE id > 2",
    ),
    "a trigger that needs a later date": (
        "postgres",
        "evaluator",
        UPPER.replace("name TEXT", "due DATE").format(
            "IF new.due < '2040-01-01' THEN RAISE 'early'; END IF"
        ),
        "SELECT id FROM t",
    ),
    "a trigger that draws from a sequence": (
        "postgres",
        "engine",
        "CREATE SEQUENCE s;" + UPPER.format("new.name = nextval('s')"),
        "SELECT id FROM t WHERE name = '1'",
    ),
    "inheritance": (
        "postgres",
        "engine",
        "CREATE TABLE t (a INT NOT NULL); CREATE TABLE heir (b INT) INHERITS (t)",
        "SELECT a FROM t EXCEPT SELECT a FROM ONLY t",
    ),
    "a date that the evaluator cannot read": (
        "postgres",
        "engine",
        "CREATE TABLE t (day DATE NOT NULL)",
        "SELECT 1 FROM t WHERE day > 'Jan 2 2024'::date",
    ),
    "a slice is no parameter": (
        "postgres",
        "engine",
        "CREATE TABLE t (a int[] NOT NULL, n INT NOT NULL)",
        "SELECT array_dims(a[:n]) FROM t",
    ),
    "a schema that is not on the path": (
        "postgres",
        "engine",
        "CREATE SCHEMA app; CREATE TYPE app.e AS ENUM ('x'); CREATE TABLE app.t (a app.e)",
        "SELECT pg_typeof(a) FROM app.t",
    ),
    "MySQL's routines keep their mode": (
        "mysql",
        "engine",
        """CREATE TABLE old (a INT); RENAME TABLE old TO t; SET sql_mode = PIPES_AS_CONCAT;
           CREATE FUNCTION f(x INT) RETURNS TEXT RETURN x || '!'""",
        "SELECT f(a) FROM t",
    ),
    "a partition on its own": (
        "postgres",
        "engine",
        """CREATE TABLE t (id INT, day DATE NOT NULL) PARTITION BY RANGE (day);
           CREATE TABLE old PARTITION OF t FOR VALUES FROM ('2011-01-01') TO ('2012-01-01')""",
        "SELECT id FROM old",
    ),
    "blocks, renames and a search path": (
        "postgres",
        "evaluator",
        """CREATE SCHEMA app; SET search_path = app;
        CREATE TABLE old (a INT, b TEXT ARRAY NOT NULL);
           DO $$ BEGIN EXECUTE format('ALTER TABLE old RENAME TO %I', 't'); END $$;
           ALTER TABLE t RENAME a TO n""",
        "SELECT n FROM app.t WHERE n * 7 = 86415",
    ),
    "a constant array keeps the solver's data": (
        "postgres",
        "engine",
        "CREATE TABLE t (a INT, b INT)",
        "SELECT ARRAY[[1, 2]] FROM t WHERE a * 7 = 86415 AND b = a + 1",
    ),
    "so does a function of the schema": (
        "postgres",
        "engine",
        """CREATE TABLE t (a INT, b INT);
        CREATE FUNCTION rest(x int) RETURNS int LANGUAGE sql AS 'SELECT x % 3'""",
        "SELECT a FROM t WHERE a * 7 = 86415 AND rest(b) = 2",
    ),
    "several conditions that are not modelled": (
        "postgres",
        "engine",
        "CREATE TABLE t (doc jsonb NOT NULL, tags text[], name text)",
        """SELECT name FROM t WHERE jsonb_strip_nulls(doc)->>'kind' = 'x'
        AND 'red' LIKE ANY(tags) AND name ~ '^(?:[0-9]){3}$'""",
    ),
    "a computed column": (
        "postgres",
        "engine",
        """CREATE TABLE t (body text NOT NULL, words tsvector GENERATED ALWAYS AS
        (to_tsvector('simple', body)) STORED)""",
        "SELECT words FROM t",
    ),
    "MySQL's JSON": (
        "mysql",
        "engine",
        "CREATE TABLE t (id INT PRIMARY KEY, doc JSON NOT NULL)",
        "SELECT id FROM t WHERE JSON_EXTRACT(doc, '$.a.b') = 5",
    ),
    "MySQL's regular expressions": (
        "mysql",
        "evaluator",
        "CREATE TABLE t (id INT, code CHAR(6) NOT NULL CHECK (code REGEXP '^[A-Z]{2}[0-9]{4}$'))",
        "SELECT code FROM t",
    ),
    "MySQL's triggers and renames": (
        "mysql",
        "engine",
        """CREATE TABLE old (a INT); ALTER TABLE old CHANGE a n INT NOT NULL; RENAME TABLE old TO t;
           \nDELIMITER ;;\nCREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW BEGIN SET new.n =
           new.n + 1; END;;""",
        "SELECT n FROM t WHERE n > 4",
    ),
}


def suite_replays(dialect, oracle, schema, query):
    server = SERVERS[dialect]
    suite = ask("gen", dialect, schema, query)
    assert rows_of(suite) and suite["oracle"] == oracle, suite
    database = server.new_database()
    server.sql(schema, database)
    cases = [case for case in suite["cases"] if "error" not in case["expected"]]
    for case in cases:
        if dialect == "postgres":
            server.sql("SELECT setval(seqrelid, seqstart, false) FROM pg_sequence", database)
        shown = server.sql(f"BEGIN; {case['inserts']} {query}; ROLLBACK", database)
        cells = [line.split("|" if dialect == "postgres" else "\t") for line in shown.splitlines()]
        null = "" if dialect == "postgres" else "NULL"
        assert sorted(cells) == sorted(
            [null if cell is None else str(cell) for cell in row]
            for row in case["expected"]["rows"]
        ), case
    if len(cases) == len(suite["cases"]) and "SEQUENCE" not in schema:
        files = {"s": schema, "q": query}
        script = run(
            "gen",
            "s",
            "q",
            "--dialect",
            dialect,
            "--format",
            "sql",
            "--timeout",
            "200",
            files=files,
        ).stdout
        assert len(server.sql(script, server.new_database()).splitlines()) >= len(rows_of(suite))


def test_parameters_have_the_engines_types():
    suite = ask(
        "gen",
        "postgres",
        "CREATE TYPE state AS ENUM ('new', 'done'); CREATE TABLE t (id uuid, s state, doc jsonb)",
        "SELECT s FROM t WHERE id = ANY($1) AND s = ANY($2) AND doc ? 'k' LIMIT $4",
    )
    case = next(case for case in suite["cases"] if case["expected"].get("rows"))
    assert case["expected"]["rows"][0][0] in case["parameters"]["$2"]
    assert case["parameters"]["$1"].startswith("{0000") and case["parameters"]["$4"] > 0


def test_values_are_made_from_the_constants_that_they_must_relate_to():
    schema = """CREATE EXTENSION ltree; CREATE EXTENSION hstore;
        CREATE TABLE t (id int, ip inet, net cidr, p point, path ltree, h hstore, m money)"""
    for condition in [
        "ip << '10.0.0.0/8' AND m > '100.50'::money",
        "net >> inet '172.20.1.9' AND p <@ box '(100,100),(200,200)'",
        "path ~ '*.stars.*' AND h -> 'colour' = 'red'",
    ]:
        assert rows_of(ask("gen", "postgres", schema, f"SELECT id FROM t WHERE {condition}"))


def test_an_extensions_schema_joins_the_path_if_it_must():
    schema = """CREATE SCHEMA public; CREATE SCHEMA ext; CREATE EXTENSION pg_trgm SCHEMA ext;
        CREATE TABLE t (s TEXT)"""
    assert rows_of(ask("gen", "postgres", schema, "SELECT s FROM t WHERE s % 'word'"))


def test_no_open_result_is_recorded():
    table = "CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL)"
    for dialect, query in [
        ("postgres", "SELECT array_agg(n) FROM t"),
        ("postgres", "SELECT ARRAY[n] FROM t LIMIT 1"),
        ("mysql", "SELECT JSON_ARRAYAGG(n) FROM t"),
        ("mysql", "SELECT JSON_ARRAY(n) FROM t LIMIT 1"),
        ("sqlite", "SELECT json_array(n) FROM t UNION SELECT json_array(n) FROM t LIMIT 1"),
    ]:
        suite = ask("gen", dialect, table, query)
        assert len(suite["cases"]) > 1, suite
        for case in suite["cases"]:
            values = {
                row.split(", ")[1][0]
                for row in case["inserts"].partition("VALUES")[2].split("(")[1:]
            }
            assert len(values) <= 1, case


def test_nothing_random_is_recorded():
    assert (
        rows_of(
            ask("gen", "postgres", "CREATE TABLE t (id INT)", "SELECT gen_random_uuid() FROM t")
        )
        == []
    )
    for dialect, value in [
        ("postgres", "version()"),
        ("postgres", "current_setting('port')"),
        ("mysql", "@@hostname"),
    ]:
        assert (
            "no test can expect"
            in ask("gen", dialect, "CREATE TABLE t (id INT)", f"SELECT {value}")["error"]["message"]
        )


def test_nothing_that_turns_on_the_collation_is_recorded():
    suite = ask(
        "gen",
        "postgres",
        "CREATE TABLE t (s TEXT NOT NULL)",
        "SELECT ARRAY[s] FROM t WHERE s = 'a' AND s > 'B'",
    )
    assert rows_of(suite) == []


def test_a_case_names_the_clock_and_the_time_zone():
    view = (
        "CREATE TABLE t (due timestamptz); CREATE VIEW late AS SELECT due FROM t WHERE due < now()"
    )
    for dialect, schema, query, names in [
        ("postgres", view, "SELECT due::text FROM late", {"clock", "time_zone"}),
        ("mysql", "CREATE TABLE t (a INT)", "SELECT YEAR(NOW()) FROM t", {"clock"}),
        ("sqlite", "CREATE TABLE t (a INT)", "SELECT strftime('%Y', 'now') + 0 FROM t", {"clock"}),
    ]:
        cases = [
            case for case in ask("gen", dialect, schema, query)["cases"] if case["expected"]["rows"]
        ]
        assert cases and all(case["settings"].keys() == names for case in cases), cases
        assert all(
            str(row[0])[:19] <= case["settings"]["clock"]
            for case in cases
            for row in case["expected"]["rows"]
        )


def test_diff_runs_what_has_no_plan():
    table = "CREATE TABLE t (a INT, b INT, tags int[] NOT NULL)"
    for left, right in [
        (
            "SELECT array_dims(tags) FROM t WHERE 3 <> ALL(tags)",
            "SELECT array_dims(tags) FROM t WHERE 3 <> ANY(tags)",
        ),
        (
            "SELECT ARRAY[[1]] FROM t WHERE a * 7 = 86415 AND b > a",
            "SELECT ARRAY[[1]] FROM t WHERE a * 7 = 86415 AND b >= a",
        ),
    ]:
        answer = ask("diff", "postgres", table, left, right)
        assert answer["verdict"] == "differ" and answer["replayed_on"].startswith(
            "PostgreSQL"
        ), answer
    same = "SELECT array_dims(array_agg(a)) FROM t"
    assert (
        ask("diff", "postgres", table, same, same + " WHERE true", flags=["--timeout", "2"])[
            "verdict"
        ]
        == "unknown"
    )


def test_diff_runs_what_the_evaluator_is_never_sure_of():
    table = "CREATE TABLE t (stars INT NOT NULL CHECK (stars <= 5), day DATE)"
    folded = "SELECT CASE WHEN stars > 5 THEN 1 / 0 ELSE 1 END FROM t"
    files = {"schema": table, "left": folded, "right": "SELECT 1 FROM t"}
    shown = run("diff", *files, "--dialect", "postgres", files=files).stdout
    assert shown.startswith("The queries differ on this database:"), shown
    assert "left fails (error 22012)" in shown, shown
    no_date = "SELECT 1 FROM t WHERE day > '2024-02' OR true"
    error = ask("diff", "postgres", table, no_date, "SELECT 1 FROM t")["error"]
    assert error["kind"] == "input" and "2024-02" in error["message"], error


def test_diff_calls_a_server_only_for_rows_that_it_lacks():
    schema = "CREATE TABLE t (a INT, mail TEXT NOT NULL CHECK (mail ~ '^.+@.+$'))"
    assert "@" in ask("diff", "postgres", schema, "SELECT a FROM t", "SELECT 1 FROM t")["inserts"]
    answer = ask(
        "diff",
        "postgres",
        schema,
        "SELECT a FROM t WHERE a > 1",
        "SELECT a FROM t WHERE a >= 2",
        env={"SQLATTEST_POSTGRES_BIN": "/nonexistent"},
    )
    assert answer["verdict"] == "same"


def test_the_engine_has_the_last_word_on_a_query():
    error = ask("gen", "postgres", "CREATE TABLE t (a INT)", "SELECT ARRAY[a],\n  nothing FROM t")[
        "error"
    ]
    assert (error["kind"], error["line"], error["column"]) == ("input", 2, 3), error
    error = ask("gen", "mysql", "CREATE TABLE t (doc JSON)", "SELECT 1 MEMBER OF (doc) FROM t")[
        "error"
    ]
    assert error["kind"] == "unmodelled" and "mysql8" in error["hint"], error
    assert (
        "did you mean"
        in ask("gen", "postgres", "CREATE TABLE t (abc INT)", "SELECT abd FROM t")["error"]["hint"]
    )


def test_no_proof_rests_on_what_a_dump_leaves_out():
    keys = "CREATE TABLE p (id INT PRIMARY KEY); CREATE TABLE c (p INT NOT NULL REFERENCES p);"
    block = "DO $$ BEGIN ALTER TABLE c {}; END $$"
    pair = "SELECT p FROM c", "SELECT p FROM c JOIN p ON id = p"
    assert ask("diff", "postgres", keys + block.format("ADD n INT"), *pair)["verdict"] == "same"
    assert (
        ask("diff", "postgres", keys + block.format("DISABLE TRIGGER ALL"), *pair)["verdict"]
        == "differ"
    )


def test_no_proof_rests_on_the_throwaway_servers_collation():
    schema = "CREATE TABLE old (s VARCHAR(9){}) CHARSET = utf8mb4; RENAME TABLE old TO t"
    pair = "SELECT 1 FROM t WHERE s = 'a'", "SELECT 1 FROM t WHERE s = 'a '"
    assert ask("diff", "mysql", schema.format(""), *pair)["verdict"] == "differ"
    assert (
        ask("diff", "mysql", schema.format(" COLLATE utf8mb4_general_ci"), *pair)["verdict"]
        == "same"
    )


def test_a_databases_search_path_says_which_table_is_meant():
    schema = """CREATE SCHEMA app; CREATE TABLE app.t (a INT);
        CREATE TABLE public.t (a INT NOT NULL);
                ALTER DATABASE shop SET search_path = app, public;"""
    for more in ("", "DO $$ BEGIN ALTER TABLE app.t ADD b INT; END $$"):
        answer = ask(
            "diff", "postgres", schema + more, "SELECT a FROM t", "SELECT a FROM t WHERE a = a"
        )
        assert "INSERT INTO app.t" in answer["inserts"], answer


def test_a_full_dump_with_owners_and_rows_is_read():
    dump = """CREATE ROLE app; CREATE DATABASE shop OWNER app;\n\\connect shop
        SET transaction_timeout = 0; CREATE SCHEMA s AUTHORIZATION app; CREATE TABLE s.old (a INT);
        ALTER TABLE s.old OWNER TO app; COPY s.old FROM stdin;\n1\n\\.
        DO $$ BEGIN GRANT SELECT ON s.old TO reader; END $$; ALTER TABLE s.old RENAME TO t;
        ALTER TABLE s.t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON s.t TO app USING (false);"""
    assert rows_of(ask("gen", "postgres", dump, "SELECT ARRAY[a] FROM t"))


def test_what_a_script_undoes_stays_undone():
    seeded = """CREATE TABLE t (a INT NOT NULL); CREATE TABLE flag (s TEXT, n INT);
        SET session_replication_role = DEFAULT;
        COPY flag (s, n) FROM stdin;\nit's\\ton\t\\N\n\\.
        DO $$ BEGIN IF EXISTS (SELECT FROM flag WHERE s = E'it''s\\ton' AND n IS NULL)
        THEN ALTER TABLE t ALTER a DROP NOT NULL; END IF; END $$"""
    remade = """CREATE DATABASE d; USE d; CREATE TABLE t (a INT NOT NULL); DROP DATABASE d;
        CREATE DATABASE d; USE d;
        CREATE TABLE IF NOT EXISTS t (a INT); PREPARE p FROM 'DO 1'; EXECUTE p"""
    for dialect, script in {"postgres": seeded, "mysql": remade}.items():
        assert (
            ask("diff", dialect, script, "SELECT a FROM t", "SELECT a FROM t WHERE a = a")[
                "verdict"
            ]
            == "differ"
        )


def test_a_dump_serves_as_the_first_migration():
    files = {
        "m/V1__dump.sql": """SELECT set_config('search_path', '', false);
        CREATE TABLE public.t (a INT) TABLESPACE fast""",
        "m/V2__more.sql": """CREATE TEMP TABLE x (a INT); ALTER TABLE t ADD b INT;
        CREATE INDEX CONCURRENTLY ON t (b)""",
        "q": "SELECT b FROM t",
    }
    assert run("gen", "m", "q", "--dialect", "postgres", files=files).returncode == 0


def test_an_error_points_into_the_migration():
    for dialect in ("postgres", "mysql", "sqlite"):
        files = {
            "m/1_a.sql": "-- +goose Up\nCREATE TABLE t (a INT);\n-- +goose Down\nDROP TABLE t;",
            "m/2_b.sql": "-- +goose Up\n\nALTER TABLE t RENAME COLUMN b TO c;",
            "q": "SELECT 1",
        }
        done = run("gen", "m", "q", "--dialect", dialect, files=files)
        assert done.returncode == 2 and done.stderr.startswith("m/2_b.sql:3:"), done.stderr


def test_migrations_are_applied_once_and_again_when_they_change():
    first = """CREATE TABLE t (a INT); LOCK t; CREATE TEMP TABLE x (a INT) ON COMMIT DROP;
        INSERT INTO x VALUES (1)"""
    files = {
        "m/1.up.sql": first,
        "m/2.up.sql": "CREATE INDEX CONCURRENTLY ON t (a)",
        "q": "SELECT * FROM t",
    }
    with folder() as cache:

        def columns(env=()):
            done = run(
                "gen",
                "m",
                "q",
                "--dialect",
                "postgres",
                "--format",
                "json",
                files=files,
                env={"XDG_CACHE_HOME": str(cache), **dict(env)},
            )
            return json.loads(done.stdout)["cases"][0]["expected"]["columns"]

        assert columns() == ["a"]
        (kept,) = cache.glob("sqlattest/schemas/*")
        kept.write_text(kept.read_text().replace(" a integer", " kept integer"))
        assert columns() == ["kept"]
        files["m/3.up.sql"] = "ALTER TABLE t RENAME a TO b"
        assert columns() == ["b"]


def test_a_single_file_loses_its_down_half():
    script = "-- migrate:up\nCREATE TABLE t (a INT);\n-- migrate:down\nDROP TABLE t;"
    assert rows_of(ask("gen", "postgres", script, "SELECT a FROM t", flags=["--engine", "none"]))


with Server("postgres") as postgres, Server("mariadb") as mariadb:
    SERVERS = {"postgres": postgres, "mysql": mariadb}
    run_all(
        [(name, partial(suite_replays, *row)) for name, row in SUITES.items()] + tests_in(globals())
    )
