"""What the benchmarks share: the pairs, and running a program under a clock."""
import argparse
import json
import os
import select
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

GRACE_SECONDS = 10  # past a time limit, before a program counts as hung


@dataclass(frozen=True)
class Pair:
    id: str
    schema: str
    left: str
    right: str
    witness: str | None  # INSERTs on which the two are known to differ


def read_pairs(path: Path) -> list[Pair]:
    with path.open(encoding="utf-8-sig") as lines:
        records = [json.loads(line) for line in lines if line.strip()]
    return [Pair(str(record["id"]), record["schema"], record["left"], record["right"],
                 record.get("witness")) for record in records]


@dataclass(frozen=True)
class Run:
    status: int  # negative after a signal
    output: bytes
    seconds: float
    cpu_seconds: float

    def answer(self) -> dict[str, Any]:
        """The JSON that the program printed; empty if it crashed or hung."""
        return dict(json.loads(self.output)) if 0 <= self.status <= 3 and self.output else {}


def run(command: Sequence[str], limit: float, stdin: str = os.devnull) -> Run:
    """Times a command from its start to its end. Python's own pipes would add to that."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        pid = os.posix_spawnp(command[0], list(command), os.environ, setpgroup=0, file_actions=[
            (os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, output.fileno(), 1),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)])
        status, cpu_seconds = await_group(pid, limit + GRACE_SECONDS)
        seconds = time.perf_counter() - started
        output.seek(0)
        return Run(status, output.read(), seconds, cpu_seconds)


def await_group(pid: int, limit: float) -> tuple[int, float]:
    """The status and CPU time of a child that leads a process group, which ends with it."""
    handle = os.pidfd_open(pid)
    try:
        select.select([handle], [], [], limit)
    finally:
        os.close(handle)
        os.killpg(pid, signal.SIGKILL)
    _, status, usage = os.wait4(pid, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime


def fastest(runs: Iterable[Run]) -> Run:
    """Noise only ever adds time."""
    return min(runs, key=lambda one: one.seconds)


@dataclass(frozen=True)
class Program:
    path: str
    timeout: float

    def ask(self, job: str, texts: Sequence[str], *flags: str, under: Sequence[str] = ()) -> Run:
        """Runs a command of sqlattest on texts, which are saved as files first."""
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"{number}.sql") for number in range(len(texts))]
            for file, text in zip(files, texts):
                file.write_text(text, encoding="utf-8")
            return run([*under, self.path, job, *map(str, files), *flags, "--format", "json",
                        "--timeout", str(self.timeout)], self.timeout)

    def diff(self, pair: Pair, *flags: str) -> Run:
        return self.ask("diff", [pair.schema, pair.left, pair.right], "--compare", "bag", *flags)

    def peak_megabytes(self, job: str, texts: Sequence[str]) -> float:
        """GNU time stands between, as a child's peak starts at the size of its parent."""
        with tempfile.NamedTemporaryFile("r") as report:
            self.ask(job, texts, under=["time", "--format", "%M", "--output", report.name])
            words = report.read().split()
        return int(words[-1]) / 1024 if words else float("inf")


def command_line(description: str | None, timeout: float = 10) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", default="build/sqlattest", help="default: %(default)s")
    parser.add_argument("--timeout", type=float, default=timeout,
                        help="seconds for one case (%(default)s)")
    return parser


def program_from(arguments: argparse.Namespace) -> Program:
    """Runs the program once, which checks the path and fills the file cache."""
    try:
        subprocess.run([arguments.program, "--version"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"{error}\nRun scripts/build, or give --program.") from None
    return Program(arguments.program, arguments.timeout)


def share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({100 * part / whole:.1f}%)" if whole else "")


def spread(values: Iterable[float], unit: str = "", places: int = 1) -> str:
    ordered = sorted(values)
    if not ordered:
        return "none"
    marks = {"median": statistics.median(ordered), "p90": ordered[len(ordered) * 9 // 10],
             "most": ordered[-1]}
    return ", ".join(f"{name} {value:.{places}f}{unit}" for name, value in marks.items())
