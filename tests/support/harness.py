"""What the tests in Python share: running programs on texts, and servers that are not its own."""

import contextlib
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import tap

PROGRAM = os.environ["SQLATTEST"]
SCRIPTS = Path(os.environ["PROJECT"], "scripts")

TABLE = "CREATE TABLE t (id INT PRIMARY KEY, doc JSON NOT NULL);"
ON_SERVER = {
    "postgres": "SELECT json_strip_nulls(doc)::text FROM t",
    "mysql": "SELECT JSON_DEPTH(doc) FROM t",
}


@contextlib.contextmanager
def folder(files=()):
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        for path, text in dict(files).items():
            Path(name, path).parent.mkdir(parents=True, exist_ok=True)
            Path(name, path).write_text(text)
        yield Path(name)


def run(*words, files=(), env=()):
    with folder(files) as here:
        done = subprocess.run(
            [PROGRAM, *map(str, words)],
            cwd=here,
            text=True,
            capture_output=True,
            env=os.environ | dict(env),
        )
    assert 0 <= done.returncode <= 3 and "Sanitizer" not in done.stderr, done.stderr
    return done


def call(here, *words, env=(), stdin=""):
    """The status of any program, and all that it prints."""
    done = subprocess.run(list(map(str, words)), cwd=here, env=os.environ | dict(env), text=True,
                          input=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert "Sanitizer" not in done.stdout, done.stdout
    return done.returncode, done.stdout


def must(here, *words, **options):
    status, output = call(here, *words, **options)
    assert status == 0, output
    return output


GIT = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]


def commit_all(here):
    for words in (["init"], ["add", "--all"], ["commit", "--message", "test"]):
        must(here, *GIT, *words)


def runner(name):
    done = subprocess.run([SCRIPTS / "test-runner", name], stdout=subprocess.PIPE, text=True)
    if done.returncode == 77:
        raise tap.Skipped(f"there is no {name}")
    assert done.returncode == 0
    return done.stdout.strip()


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def ask(job, dialect, schema, *queries, flags=(), env=()):
    """The JSON for a schema and queries that are given as texts. No answer waits for the limit."""
    files = {f"{number}.sql": text for number, text in enumerate([schema, *queries])}
    return json.loads(
        run(
            job,
            *files,
            "--dialect",
            dialect,
            "--format",
            "json",
            "--timeout",
            "200",
            *flags,
            files=files,
            env=env,
        ).stdout
    )


def rows_of(suite):
    assert "cases" in suite, suite
    return [row for case in suite["cases"] for row in case["expected"].get("rows", [])]


class Server:
    """One of the user's own, reached through its own client."""

    def __init__(self, kind, wrapper=()):
        self.dialect = "postgres" if kind == "postgres" else "mysql"
        self.process = subprocess.Popen(
            [
                *wrapper,
                SCRIPTS / "with-server",
                kind,
                "sh",
                "-c",
                'echo "$SQLATTEST_ENGINE"; read -r _ || true',
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.address = self.process.stdout.readline().strip()
        self.databases = 0

    def address_of(self, database):
        return urlsplit(self.address)._replace(path=f"/{database}").geturl()

    def client(self, postgres, mysql, database, script=""):
        url = urlsplit(self.address)
        command = (
            [*postgres, self.address_of(database or "postgres")]
            if self.dialect == "postgres"
            else [
                mysql[0],
                "--no-defaults",
                *mysql[1:],
                f"-h{url.hostname}",
                f"-P{url.port}",
                f"-u{url.username}",
                f"-p{url.password}",
                *([database] if database else []),
            ]
        )
        done = subprocess.run(command, input=script, text=True, capture_output=True)
        assert done.returncode == 0, f"{done.stderr}\n{script}"
        return done.stdout

    def sql(self, script, database=None):
        psql = ["psql", "-XqAt", "-vON_ERROR_STOP=1"]
        return self.client(psql, ["mariadb", "-N"], database, script)

    def dump(self, database):
        """The same text for the same contents."""
        dump = self.client(["pg_dump"], ["mariadb-dump", "--skip-dump-date"], database)
        return re.sub(r"(?m)^(\\(un)?restrict) .*", r"\1 key", dump)

    def new_database(self):
        self.databases += 1
        self.sql(f"CREATE DATABASE d{self.databases}")
        return f"d{self.databases}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate("")


def run_all(cases):
    tap.run([(name.replace("_", " "), case) for name, case in cases])


def tests_in(names):
    return [
        (name.removeprefix("test_"), case)
        for name, case in names.items()
        if name.startswith("test_")
    ]
