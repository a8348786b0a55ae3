#!/usr/bin/env python3
"""How many of the pairs that a server accepts are modelled, and whether each witness replays.

The server's own client loads each witness and runs both queries, so nothing here relies on
sqlattest's engines. Run it beside a throwaway server:

    scripts/with-server mariadb bench/dialects.py PAIRS.jsonl mysql
    scripts/with-server postgres bench/dialects.py PAIRS.jsonl postgres
"""
import os
import re
import subprocess
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

from harness import Pair, command_line, program_from, read_pairs, share

BOUNDARY = "--- next result ---"
FOREIGN_KEY = re.compile(
    r",\s*(FOREIGN KEY \([^)]*\) REFERENCES \S+ \([^)]*\)(?: ON DELETE CASCADE)?)", re.IGNORECASE)
TABLE = re.compile(r"CREATE TABLE (\S+)", re.IGNORECASE)

Bag = Counter[tuple[str, ...]]


def with_late_keys(schema: str) -> str:
    """Adds the foreign keys after all tables, since one may refer to a later table."""
    keys = [f"ALTER TABLE {table[1]} ADD {key};"
            for statement in schema.split(";") if (table := TABLE.search(statement))
            for key in FOREIGN_KEY.findall(statement)]
    return "\n".join([FOREIGN_KEY.sub("", schema), *keys])


def cell_key(cell: str) -> str:
    try:
        return f"{float(cell) + 0.0:.10g}"
    except ValueError:
        return cell


class Server:
    """Keeps one scratch schema on the server for each schema of the pairs."""

    def __init__(self, address: str, dialect: str) -> None:
        url = urlsplit(address)
        self.is_mysql = dialect == "mysql"
        self.environment = {**os.environ, "MYSQL_PWD": url.password or "",
                            "PGPASSWORD": url.password or "", "PGOPTIONS": "-c jit=off"}
        host, port, user = str(url.hostname), str(url.port), str(url.username)
        self.client = (
            ["mariadb", "--no-defaults", "-h", host, "-P", port, "-u", user, "-BN", "--comments",
             "--default-character-set=utf8mb4"] if self.is_mysql else
            ["psql", "-h", host, "-p", port, "-U", user, "-XqAt", "-F", "\t", "-P", "null=NULL",
             "-v", "ON_ERROR_STOP=1", url.path.lstrip("/")])
        self.entrances: dict[str, str | None] = {}

    def run(self, script: str) -> str | None:
        done = subprocess.run(self.client, input=script, env=self.environment, text=True,
                              capture_output=True, check=False)
        return done.stdout if done.returncode == 0 else None

    def entrance(self, schema: str) -> str | None:
        """The statement that enters the schema; None if the server refuses the schema."""
        if schema not in self.entrances:
            name = f"dialects_{os.getpid()}_{len(self.entrances)}"
            enter = f"USE {name};" if self.is_mysql else f"SET search_path = {name};"
            quotes = "SET sql_mode = 'ANSI_QUOTES';" if self.is_mysql else ""
            made = self.run(f"CREATE SCHEMA {name}; {enter}\n{quotes}\n{with_late_keys(schema)}")
            self.entrances[schema] = None if made is None else enter
        return self.entrances[schema]

    def results(self, pair: Pair, inserts: str = "") -> list[Bag] | None:
        """What the two queries return on that data; None if the server raises an error."""
        enter = self.entrance(pair.schema)
        output = enter and self.run(f"{enter}\nBEGIN;\n{inserts}\n{pair.left}\n;\n"
                                    f"SELECT '{BOUNDARY}';\n{pair.right}\n;\nROLLBACK;")
        if not output:
            return None
        return [Counter(tuple(map(cell_key, line.split("\t"))) for line in part.splitlines())
                for part in output.split(BOUNDARY + "\n")]


def main() -> None:
    parser = command_line(__doc__, timeout=1)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("dialect", choices=["mysql", "postgres"])
    parser.add_argument("--every", type=int, default=1, help="take only every Nth pair")
    arguments = parser.parse_args()
    program = program_from(arguments)
    if "SQLATTEST_ENGINE" not in os.environ:
        raise SystemExit("There is no server. Run this under scripts/with-server.")
    server = Server(os.environ["SQLATTEST_ENGINE"], arguments.dialect)

    pairs = read_pairs(arguments.pairs)[::arguments.every]
    accepted = [pair for pair in pairs if server.results(pair) is not None]
    modelled = witnesses = replayed = 0
    for pair in accepted:
        answer = program.diff(pair, "--dialect", arguments.dialect).answer()
        if "verdict" not in answer or "not modelled" in answer.get("reason", ""):
            print(f"{pair.id}: {answer.get('reason') or answer.get('error', {}).get('message')}")
            continue
        modelled += 1
        if answer["verdict"] != "differ":
            continue
        witnesses += 1
        results = server.results(pair, answer["inserts"])
        if results and results[0] != results[1]:
            replayed += 1
        else:
            print(f"{pair.id}: {'no difference' if results else 'an error'} on the witness")
    print(f"accepted by the server: {share(len(accepted), len(pairs))}")
    print(f"modelled:               {share(modelled, len(accepted))}")
    print(f"witnesses that replay:  {share(replayed, witnesses)}")
    raise SystemExit(replayed < witnesses)


if __name__ == "__main__":
    main()
