"""Gives the pairs in pairs.ini to `sqlattest diff`, and replays each witness on Python's SQLite."""
import configparser
import json
import os
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import tap

STATUS = {"same": 0, "differ": 1, "open": 3, "unknown": 3}
COMPARABLE = {"bag": lambda rows: sorted(rows, key=repr), "set": set, "list": list}

PAIRS = configparser.ConfigParser(interpolation=None)
PAIRS.read(Path(__file__).with_name("pairs.ini"), encoding="utf-8")


def run_diff(pair, schema):
    # With no proof to be had, the search takes all the time that it is given.
    seconds = 1 if pair["verdict"] == "unknown" else 120
    options = ["--dialect", pair.get("dialect", "sqlite"), "--compare", pair.get("compare", "auto"),
               "--timeout", str(seconds), "--format", "json"]
    if "engine" in pair:
        options += ["--engine", pair["engine"]]
    if pair.getboolean("lenient", False):
        options.append("--lenient")
    if "given bound" in pair:
        options += ["--rows", pair["given bound"]]
    texts = {"schema": schema, "left": pair["left"], "right": pair["right"]}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        done = subprocess.run([os.environ["SQLATTEST"], "diff", *texts, *options], cwd=folder,
                              encoding="utf-8", capture_output=True)
    assert (done.returncode, done.stderr) == (STATUS[pair["verdict"]], ""), done
    return json.loads(done.stdout)


def replay(pair, schema, answer):
    comparable = COMPARABLE[pair.get("compare", "list" if "ranks" in answer["left"] else "bag")]
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(f"PRAGMA foreign_keys = ON; {schema}; {answer['inserts']}")
        cursors = [database.execute(pair[side]) for side in ("left", "right")]
        return [(len(cursor.description), comparable(cursor.fetchall())) for cursor in cursors]


def check(pair):
    schema = pair.get("schema", "library")
    schema = PAIRS["schemas"].get(schema, schema)
    answer = run_diff(pair, schema)
    assert answer["verdict"] == pair["verdict"], answer
    assert answer.get("unbounded") or "unbounded" not in pair, answer
    if answer["verdict"] in ("same", "open") and not answer["unbounded"]:
        assert answer["bound"] == pair.getint("bound", 3), answer
    if answer["verdict"] == "differ":
        assert answer["rows"] == pair.getint("rows"), answer
        assert answer.get("only_when") == pair.get("only when"), answer
        assert ("settings" in answer) == ("needs" in pair), answer
        if pair.get("dialect", "sqlite") == "sqlite" and "parameters" not in answer:
            left, right = replay(pair, schema, answer)
            assert left != right, answer


tap.run([(name, partial(check, PAIRS[name])) for name in PAIRS.sections() if name != "schemas"])
