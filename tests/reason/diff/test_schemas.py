"""Gives the pairs in schemas.ini to `diff` and `gen`, and loads their rows into the real schema.

It runs under scripts/with-server, and takes the pairs of that server's dialect.
"""
import configparser
import json
import os
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import tap

ADDRESS = os.environ["SQLATTEST_ENGINE"]
SERVER = urlsplit(ADDRESS)
DIALECT = "mysql" if SERVER.scheme == "mysql" else "postgres"

PAIRS = configparser.ConfigParser(interpolation=None)
PAIRS.read(Path(__file__).with_name("schemas.ini"), encoding="utf-8")


def run_afresh(script):
    """What the server's own client prints for the script, in a new database."""
    if DIALECT == "postgres":
        client = ["psql", "-qAtX", "-vON_ERROR_STOP=1", ADDRESS]
        enter = "\\connect trial\n"
    else:
        client = ["mariadb", "--no-defaults", "-N", f"-h{SERVER.hostname}", f"-P{SERVER.port}",
                  f"-u{SERVER.username}", f"-p{SERVER.password}"]
        enter = "USE trial;\n"
    text = f"DROP DATABASE IF EXISTS trial; CREATE DATABASE trial;\n{enter}{script}"
    done = subprocess.run(client, input=text, encoding="utf-8", capture_output=True)
    assert done.returncode == 0, (script, done.stderr)
    return done.stdout


def sqlattest(pair, command, sides, *options):
    with tempfile.TemporaryDirectory() as folder:
        for name in ["schema", *sides]:
            Path(folder, name).write_text(pair[name], encoding="utf-8")
        words = [os.environ["SQLATTEST"], command, "schema", *sides, "--dialect", DIALECT, *options]
        return subprocess.run(words, cwd=folder, encoding="utf-8", capture_output=True)


def diff(pair, *options):
    # With no proof to be had, the search takes all the time that it is given.
    seconds = "5" if pair["verdict"] == "unknown" else "60"
    done = sqlattest(pair, "diff", ["left", "right"], "--format=json", "--timeout", seconds,
                     *options)
    answer = json.loads(done.stdout)
    assert answer.get("verdict") == pair["verdict"], answer
    return answer


def check_witness(pair, inserts):
    assert ("ALTER" in inserts) == pair.getboolean("lifts", False), inserts
    # psql takes an empty statement after a COPY for another one, and skips the rest as its rows.
    end = "" if pair["schema"].endswith("\\.") else "\n;"
    loading = f"{pair['schema']}{end}\n{inserts}"
    left, right = (run_afresh(f"{loading}{pair[side]};") for side in ("left", "right"))
    assert sorted(left.splitlines()) != sorted(right.splitlines()), inserts


def check_suite(pair):
    script = sqlattest(pair, "gen", ["left"], "--format", "sql", "--timeout", "60").stdout
    expected = sum(map(int, re.findall(r"^-- Expect (\d+)", script, re.MULTILINE)))
    assert 0 < expected == len(run_afresh(script).splitlines()), script


def check(pair):
    answer = diff(pair)
    if pair["verdict"] == "differ":
        check_witness(pair, answer["inserts"])
        check_suite(pair)
        assert "replayed_on" in diff(pair, "--engine", ADDRESS)
    if "reason" in pair:
        assert pair["reason"] in json.dumps([answer["reason"], answer.get("warnings")]), answer


NAMES = [name for name in PAIRS.sections() if name.startswith(DIALECT)]
tap.run([(name, partial(check, PAIRS[name])) for name in NAMES])
