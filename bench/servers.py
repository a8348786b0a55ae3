#!/usr/bin/env python3
"""Measures what a throwaway server and a folder of migrations cost.

A start is a whole `diff` that replays one witness with --engine, less the same without a server.
It stands beside the server's own program, with its default settings, from its start until it has
answered a client and stopped: once on a data folder that is ready, and once with the copy of that
folder which a second server needs. The migrations stand beside their dump, with a warm cache.
This needs the packages postgresql and mariadb-server.
"""
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness import Program, command_line, fastest, program_from, run

RUNS = 15
MIGRATIONS = 120
PAIR = ["CREATE TABLE t (a INT)", "SELECT a FROM t", "SELECT a + 1 FROM t"]
QUERIES = {
    "modelled": "SELECT id FROM t7 WHERE amount > 5",
    "run on the server": "SELECT id, pg_size_pretty(amount::bigint) FROM t7 WHERE amount > 5",
}


@dataclass(frozen=True)
class Server:
    prepare: list[str]  # {} is the folder
    serve: list[str]
    socket: str
    hello: bytes  # after which the server's first byte shows that it is ready
    ready: bytes


def servers() -> dict[str, Server]:
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    login = (3 << 16).to_bytes(4, "big") + b"user\0postgres\0\0"
    mariadb = ["--no-defaults", "--datadir={}/data"]
    return {
        "postgres": Server(
            [f"{programs}/initdb", "-D{}/data", "-Upostgres", "--no-sync"],
            [f"{programs}/postgres", "-D{}/data", "-k{}", "-h", "", "-F"],
            ".s.PGSQL.5432", (len(login) + 4).to_bytes(4, "big") + login, b"R"),
        "mariadb": Server(
            ["mariadb-install-db", *mariadb],
            ["/usr/sbin/mariadbd", *mariadb, "--socket={}/socket", "--skip-networking"],
            "socket", b"", b""),
    }


def start(command: list[str], folder: Path) -> "subprocess.Popen[bytes]":
    steps_down = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    words = [*(steps_down if os.geteuid() == 0 else []), *(word.format(folder) for word in command)]
    return subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def answers(server: Server, folder: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as client:
        try:
            client.connect(str(folder / server.socket))
            client.sendall(server.hello)
            reply = client.recv(1)
        except OSError:
            return False
    return bool(reply) and reply.startswith(server.ready)


def bare_seconds(server: Server, template: Path) -> tuple[float, float]:
    """The time of the start alone, and with the copy and its removal."""
    folder = template.with_name("copy")
    started = time.perf_counter()
    subprocess.run(["cp", "-a", template, folder], check=True)
    copied = time.perf_counter()
    process = start(server.serve, folder)
    while not answers(server, folder):
        if process.poll() is not None:
            raise SystemExit(f"{server.serve[0]} did not start")
        time.sleep(0.001)
    process.send_signal(signal.SIGQUIT if server.hello else signal.SIGKILL)
    process.wait()
    stopped = time.perf_counter()
    shutil.rmtree(folder)
    return stopped - copied, time.perf_counter() - started


def print_start(program: Program, name: str, server: Server) -> None:
    with tempfile.TemporaryDirectory() as parent:
        os.chmod(parent, 0o777)
        template = Path(parent, "template")
        template.mkdir()
        template.chmod(0o777)
        start(server.prepare, template).wait()
        bare = [bare_seconds(server, template) for _ in range(RUNS)]
    ready, copying = min(times[0] for times in bare), min(times[1] for times in bare)
    job = fastest(program.ask("diff", PAIR, "--dialect", name, "--engine", "none")
                  for _ in range(RUNS))
    runs = [program.ask("diff", PAIR, "--engine", name) for _ in range(RUNS)]
    if "replayed_on" not in runs[-1].answer():
        raise SystemExit(f"sqlattest did not start {name}")
    ours = fastest(runs).seconds - job.seconds
    print(f"{name}: a start takes {ours * 1000:.0f} ms, which is {ours / ready:.2f} times a bare "
          f"one, and {ours / copying:.2f} times one with its copy")


def write_migrations(folder: Path) -> None:
    """Each third makes a table, and the next two change it in ways that only an engine follows."""
    for number in range(MIGRATIONS):
        table = f"t{number // 3}"
        up = [f"CREATE TABLE {table} (id SERIAL PRIMARY KEY, total INT, old TEXT, note TEXT)",
              f"ALTER TABLE {table} RENAME total TO amount; ALTER TABLE {table} DROP old",
              f"DO $$ BEGIN CREATE INDEX ON {table} (amount); END $$"][number % 3]
        (folder / f"{number + 1}_step.up.sql").write_text(up)
        (folder / f"{number + 1}_step.down.sql").write_text(f"DROP TABLE {table}")


def print_migrations(program: Program, given: Path | None) -> None:
    with tempfile.TemporaryDirectory() as parent:
        folder = given or Path(parent, "migrations")
        dump, query = Path(parent, "dump.sql"), Path(parent, "query.sql")
        if not given:
            folder.mkdir()
            write_migrations(folder)

        def gen(schema: Path) -> tuple[float, bytes]:
            command = [program.path, "gen", str(schema), str(query), "--dialect", "postgres",
                       "--format", "json"]
            best = fastest(run(command, program.timeout) for _ in range(RUNS // 3))
            return best.seconds, best.output

        for kind, sql in ({"a constant": "SELECT 1"} if given else QUERIES).items():
            query.write_text(sql)
            seconds, suite = gen(folder)
            dump.write_text(json.loads(suite)["schema"])
            print(f"a suite for a query that is {kind} takes {seconds * 1000:.0f} ms from the "
                  f"migrations, which is {seconds / gen(dump)[0]:.2f} times as long as "
                  "from their dump")


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--migrations", type=Path,
                        help=f"a folder for PostgreSQL, in place of {MIGRATIONS} invented ones")
    arguments = parser.parse_args()
    program = program_from(arguments)
    for name, server in servers().items():
        print_start(program, name, server)
    print_migrations(program, arguments.migrations)


if __name__ == "__main__":
    main()
