"""SQLite in memory, as an external engine of sqllogictest-rs, which has none of its own."""

import json
import sqlite3
import sys


def show(value):
    if isinstance(value, float):
        return f"{value:.3f}"
    return "NULL" if value is None else str(value) or "(empty)"


database = sqlite3.connect(":memory:", isolation_level=None)
request = ""
while character := sys.stdin.read(1):
    request += character
    try:
        sql = json.loads(request)["sql"] if character == "}" else None
    except json.JSONDecodeError:
        continue
    if sql is None:
        continue
    request = ""
    try:
        answer = {"result": [list(map(show, row)) for row in database.execute(sql)]}
    except sqlite3.Error as error:
        answer = {"err": str(error)}
    print(json.dumps(answer), flush=True)
