"""Servers that the program starts: they go again, and SQL reaches nothing through them."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path

from harness import ON_SERVER, PROGRAM, SCRIPTS, TABLE, ask, folder, rows_of, run, run_all, tests_in
from processes import environment, family_of, processes, wait_until

ENDLESS = {"postgres": "SELECT pg_sleep(600)", "mysql": "SELECT SLEEP(600)"}


def start_endless(here, dialect, env):
    """Returns once the server takes connections."""
    (here / "schema.sql").write_text(f"{TABLE} {ENDLESS[dialect]}; CALL nothing();")
    (here / "query.sql").write_text("SELECT id FROM t")
    job = subprocess.Popen(
        [PROGRAM, "gen", "schema.sql", "query.sql", "--dialect", dialect],
        cwd=here,
        env=os.environ | env,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    wait_until(lambda: any((here / "tmp").glob("*/taken")))
    return job


def leaves_nothing_after(stop, dialect, is_jailed):
    with folder() as here:
        job = start_endless(here, dialect, environment(here, is_jailed))
        family = family_of(job.pid)
        assert any(b"bwrap\0" in line for line in family.values()) == is_jailed
        os.killpg(job.pid, stop)
        job.wait()
        wait_until(lambda: not family.keys() & processes().keys() and not os.listdir(here / "tmp"))


def reaches_nothing(dialect, is_jailed):
    with folder({"secret": "swordfish"}) as here:
        env = environment(here, is_jailed)
        secret, new = here / "secret", here / "open" / "new"
        new.parent.mkdir()
        new.parent.chmod(0o777)
        queries, scripts = {
            "postgres": (
                [
                    f"SELECT pg_read_file('{secret}')",
                    f"SELECT lo_export(lo_create(0), '{new}')",
                    f"SELECT set_config('role', 'postgres', false), pg_read_file('{secret}')",
                ],
                [
                    f"DO $$ BEGIN COPY (SELECT 1) TO PROGRAM 'touch {new}'; END $$",
                    f"DO $$ BEGIN RAISE '%', pg_read_file('{secret}'); END $$",
                ],
            ),
            "mysql": (
                [f"SELECT LOAD_FILE('{secret}')"],
                [f"SELECT 1 INTO OUTFILE '{new}'; CALL nothing()"],
            ),
        }[dialect]
        answers = [ask("gen", dialect, TABLE, query, env=env) for query in queries]
        answers += [
            ask("gen", dialect, f"{TABLE} {script}", ON_SERVER[dialect], env=env)
            for script in scripts
        ]
        assert "swordfish" not in json.dumps(answers) and b"swordfish".hex() not in json.dumps(
            answers
        )
        assert not new.exists()
        assert rows_of(ask("gen", dialect, TABLE, ON_SERVER[dialect], env=env))
        assert os.listdir(here / "tmp") == []


def test_a_later_run_removes_the_folder_of_a_killed_supervisor():
    with folder() as here:
        env = environment(here, True)
        job = start_endless(here, "postgres", env)
        # All are stopped first, or the supervisor may see another end, and tidy up.
        family = family_of(job.pid)
        for sent in signal.SIGSTOP, signal.SIGKILL:
            for pid in sorted(family, key=lambda pid: b"supervise" not in family[pid]):
                with suppress(ProcessLookupError):
                    os.kill(pid, sent)
        job.wait()
        assert os.listdir(here / "tmp")
        assert rows_of(ask("gen", "postgres", TABLE, ON_SERVER["postgres"], env=env))
        assert os.listdir(here / "tmp") == []


def test_a_missing_server_is_named_by_its_package():
    env = {"SQLATTEST_POSTGRES_BIN": "/nonexistent", "SQLATTEST_MYSQL_BIN": "/nonexistent"}
    for dialect, package in {"postgres": "postgresql", "mysql": "mariadb-server"}.items():
        for flags in ([], ["--engine", dialect]):
            error = ask("gen", dialect, TABLE, ON_SERVER[dialect], flags=flags, env=env)["error"]
            assert f"package {package}" in error["message"], error
        assert rows_of(ask("gen", dialect, TABLE, "SELECT id FROM t", env=env))


def test_none_forbids_a_server():
    error = ask("gen", "postgres", TABLE, ON_SERVER["postgres"], flags=["--engine", "none"])[
        "error"
    ]
    assert (error["kind"], error["message"]) == ("unmodelled", "`json_strip_nulls` is not modelled")


def test_the_users_own_settings_lead_nowhere_else():
    with folder({".my.cnf": "[client]\nprotocol=tcp\nport=1\npassword=x\n"}) as home:
        env = {
            "HOME": str(home),
            "MYSQL_PWD": "x",
            "PGHOSTADDR": "127.0.0.1",
            "PGPORT": "1",
            "PGUSER": "x",
            "PGSSLMODE": "require",
            "PGOPTIONS": "-c nothing=1",
            "PGDATABASE": "x",
        }
        for dialect, query in ON_SERVER.items():
            assert rows_of(
                ask("gen", dialect, TABLE + "ALTER TABLE t RENAME COLUMN id TO n", query, env=env)
            )


def test_a_batch_shares_one_server():
    started = "SELECT pg_postmaster_start_time()::text"
    pair = json.dumps(
        {"dialect": "postgres", "schema": TABLE, "left": started, "right": "SELECT 'x'"}
    )
    done = run(
        "diff",
        "--batch",
        "pairs",
        "--jobs",
        "3",
        "--format",
        "jsonl",
        "--timeout",
        "200",
        files={"pairs": f"{pair}\n" * 4},
    )
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [record["verdict"] for record in records] == ["differ"] * 4
    assert len({record["left"]["rows"][0][0] for record in records}) == 1


def test_a_throwaway_server_settles_no_setting():
    answer = ask(
        "diff",
        "postgres",
        "CREATE TABLE t (s TEXT)",
        "SELECT s FROM t WHERE s = 'a' AND s > 'B'",
        "SELECT s FROM t WHERE s = 'a'",
        flags=["--engine", "postgres"],
    )
    assert answer["verdict"] == "differ" and answer["settings"]["collation"] != "C", answer
    answer = ask(
        "diff",
        "postgres",
        "CREATE TABLE t (at timestamptz)",
        "SELECT at::date FROM t WHERE at = '2024-01-01 00:00:00+00'",
        "SELECT DATE '2024-01-01' FROM t WHERE at = '2024-01-01 00:00:00+00'",
        flags=["--engine", "postgres"],
    )
    assert "time_zone" in answer["settings"] and answer["replayed_on"].startswith(
        "PostgreSQL"
    ), answer


def test_check_and_hunt_take_one():
    assert (
        ask(
            "check",
            "mysql",
            TABLE,
            "SELECT id FROM t",
            flags=["--engine", "mysql", "--all", "--rows", "1"],
        )["verdict"]
        == "ok"
    )
    done = run("hunt", "--engine", "postgres", "--queries", "2", "--jobs", "2", "--format", "json")
    assert json.loads(done.stdout)["engine"].startswith("PostgreSQL"), done


def mysql_itself_can_be_started(program):
    suite = ask(
        "gen",
        "mysql8",
        f"{TABLE} ALTER TABLE t RENAME COLUMN id TO n",
        "SELECT n FROM t WHERE 1 MEMBER OF (doc)",
        env={"SQLATTEST_MYSQL_BIN": str(Path(program).parent)},
    )
    assert rows_of(suite) and suite["replayed_on"].startswith("MySQL")


CASES = tests_in(globals())
for name in ON_SERVER:
    for jailed, where in {True: "in the jail", False: "without namespaces"}.items():
        CASES += [
            (
                f"{name} {where} is gone after kill -9",
                partial(leaves_nothing_after, signal.SIGKILL, name, jailed),
            ),
            (
                f"{name} {where} reaches no file and no program",
                partial(reaches_nothing, name, jailed),
            ),
        ]
CASES += [
    ("it is gone after Ctrl-C", partial(leaves_nothing_after, signal.SIGINT, "postgres", True))
]
if mysqld := subprocess.run(
    [SCRIPTS / "mysql-server"], text=True, capture_output=True
).stdout.strip():
    CASES += [("MySQL itself can be started", partial(mysql_itself_can_be_started, mysqld))]
run_all(CASES)
