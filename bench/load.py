#!/usr/bin/env python3
"""Loads `sqlattest serve` on loopback with clients that send queries without a pause.

Among the queries are endless ones, some of which eat memory and some of which the client abandons.
It fails if an answer is wrong, if a request fails other than by a stated refusal, or if the server,
its jobs and its engine together take more than 500 MB.
"""
import http.client
import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness import command_line, program_from, spread

MOST_MEGABYTES = 500
CSV_ROWS = 250_000
STATED_REFUSALS = {"timed_out", "out_of_memory", "timeout", "memory", "busy"}
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
NUMBERS = {
    "sqlite": COUNTING,
    "postgres": COUNTING,
    # MySQL ends a recursion after 1,000 steps.
    "mysql": "WITH n(i) AS (SELECT o0.id + o1.id FROM "
             + ", ".join(f"orders o{number}" for number in range(16)) + ")",
}


@dataclass(frozen=True)
class Query:
    name: str
    weight: int
    data: str
    sql: str
    rows: list[list[Any]] | None = None  # None if it never ends
    patience: float | None = None  # seconds after which the client hangs up


@dataclass(frozen=True)
class Outcome:
    query: Query
    kind: str
    seconds: float

    def is_failure(self) -> bool:
        return self.kind not in {"right", "abandoned", *STATED_REFUSALS}


def queries(upload: str, dialect: str) -> list[Query]:
    numbers = NUMBERS[dialect]
    endless = f"{numbers} SELECT max(i) FROM n"
    wide = "printf('%1000d', i)" if dialect == "sqlite" else "lpad(concat(i), 1000, ' ')"
    return [
        Query("join on a built-in set", 75, "school",
              "SELECT count(*) FROM students s JOIN scores ON student_id = s.id", [[18]]),
        Query("scan of the CSV", 20, upload,
              "SELECT count(*) FROM sales WHERE quantity = 3", [[CSV_ROWS // 10]]),
        Query("endless", 2, "shop", endless),
        Query("endless, and eats memory", 1, "shop",
              f"{numbers} SELECT i, {wide} FROM n ORDER BY -i"),
        Query("endless, abandoned after 1 s", 2, "shop", endless, patience=1),
    ]


def sales() -> str:
    rows = (f"{i},customer {i * 7919 % 50000},2024-{i % 12 + 1:02}-{i % 28 + 1:02},{i % 10},"
            f"{i % 9973 / 100}\n" for i in range(CSV_ROWS))
    return "id,customer,sold_on,quantity,price\n" + "".join(rows)


def family_of(pid: str) -> list[str]:
    children = []
    with suppress(OSError):
        for file in Path(f"/proc/{pid}/task").glob("*/children"):
            with suppress(OSError):
                children += file.read_text().split()
    return [pid, *(member for child in children for member in family_of(child))]


def jail_bytes(pids: list[str]) -> int:
    """What an engine's jail holds in its folders, which are in memory."""
    for pid in pids:
        with suppress(OSError):
            rooms = [os.statvfs(f"/proc/{pid}/root/tmp/{name}") for name in ("store", "spill", "")]
            return sum((room.f_blocks - room.f_bfree) * room.f_frsize for room in rooms)
    return 0


@dataclass(frozen=True)
class Server:
    pid: int
    address: str
    dialect: str

    def post(self, route: str, request: dict[str, Any], patience: float | None = None) -> Any:
        request = request | {"dialect": self.dialect}
        host = urlsplit(self.address).netloc
        with closing(http.client.HTTPConnection(host, timeout=patience or 120)) as connection:
            connection.request("POST", f"/api/{route}", json.dumps(request).encode(),
                               {"Content-Type": "application/json"})
            return json.load(connection.getresponse())

    def run(self, query: Query) -> Outcome:
        started = time.perf_counter()
        try:
            reply = self.post("run", {"data": query.data, "sql": query.sql}, query.patience)
            kind = reply["error"]["code"] if "error" in reply else reply["status"]
            if kind == "done":
                kind = "right" if reply["rows"] == query.rows else "wrong"
        except (OSError, ValueError, http.client.HTTPException) as error:
            gave_up = query.patience and isinstance(error, TimeoutError)
            kind = "abandoned" if gave_up else repr(error)
        return Outcome(query, kind, time.perf_counter() - started)

    def megabytes(self) -> float:
        """The proportional set sizes of it and all below it, and their files in memory."""
        pids = family_of(str(self.pid))
        total = jail_bytes(pids)
        for pid in pids:
            with suppress(OSError, ValueError):
                words = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
                total += 1024 * sum(int(words[words.index(name) + 1])
                                    for name in ("Pss_Anon:", "Pss_File:"))
                is_engine = Path(f"/proc/{pid}/comm").read_text() == "postgres\n"
                total += 1024 * int(words[words.index("Pss_Shmem:") + 1]) if is_engine else 0
        for file in Path(f"/proc/{self.pid}/fd").iterdir():
            with suppress(OSError):
                total += file.stat().st_size if "memfd:" in str(file.readlink()) else 0
        return total / 2**20


@contextmanager
def serving(program: str, timeout: float, dialect: str) -> Iterator[Server]:
    command = [program, "serve", "--port", "0", "--no-open", "--timeout", str(timeout)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            yield Server(process.pid, process.stdout.readline().strip(), dialect)
        finally:
            process.terminate()


def client(server: Server, mix: list[Query], seed: int, end: float) -> list[Outcome]:
    chooser, outcomes = random.Random(seed), []
    while time.monotonic() < end:
        [query] = chooser.choices(mix, [query.weight for query in mix])
        outcomes.append(server.run(query))
    return outcomes


def report(outcomes: list[Outcome], mix: list[Query]) -> None:
    for query in mix:
        own = [outcome for outcome in outcomes if outcome.query is query]
        kinds = Counter(outcome.kind for outcome in own).most_common()
        if own:
            print(f"  {query.name}: {', '.join(f'{count} {kind}' for kind, count in kinds)}; "
                  + spread((1000 * outcome.seconds for outcome in own), " ms", 0))


def upload_csv(server: Server) -> str:
    text = sales()
    started = time.perf_counter()
    reply = server.post("data", {"files": [{"name": "sales.csv", "text": text}]})
    print(f"A CSV file of {len(text) / 1e6:.1f} MB loads in {time.perf_counter() - started:.2f} s.")
    return str(reply["id"])


def main() -> int:
    parser = command_line(__doc__)
    parser.add_argument("--clients", type=int, default=50, help="default: %(default)s")
    parser.add_argument("--seconds", type=float, default=60, help="default: %(default)s")
    parser.add_argument("--dialect", choices=NUMBERS, default="sqlite", help="default: %(default)s")
    arguments = parser.parse_args()
    with serving(program_from(arguments).path, arguments.timeout, arguments.dialect) as server:
        server.post("schema", {"data": "school"})  # starts the engine
        mix = queries(upload_csv(server), arguments.dialect)
        print("One client:")
        report([server.run(query) for query in mix if query.rows for _ in range(50)], mix)

        end, memory = time.monotonic() + arguments.seconds, []
        with ThreadPoolExecutor(arguments.clients) as pool:
            clients = [pool.submit(client, server, mix, seed, end)
                       for seed in range(arguments.clients)]
            while time.monotonic() < end:
                memory.append(server.megabytes())
                time.sleep(0.1)
        outcomes = [outcome for one in clients for outcome in one.result()]
        afterwards = server.megabytes()

    failures = sum(outcome.is_failure() for outcome in outcomes)
    print(f"{arguments.clients} clients: {len(outcomes)} requests, {failures} failed")
    report(outcomes, mix)
    count = len(memory)
    peaks = [max(memory[i * count // 4:(i + 1) * count // 4], default=0) for i in range(4)]
    print(f"Most memory in each quarter: {', '.join(f'{peak:.0f}' for peak in peaks)} MB; "
          f"afterwards {afterwards:.0f} MB")
    return int(failures > 0 or max(peaks) > MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
