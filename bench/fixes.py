#!/usr/bin/env python3
"""Measures `cover` on real bug fixes of PostgreSQL that arrive without their tests.

    fixes.py prepare CLONE OLD..NEW COUNT REPO
        Makes a repository of the tree at NEW, whose tag `unfixed` lacks the newest COUNT fixes
        that came with a regression test. A commit for each then puts back its C alone.
    fixes.py confirm REPO OUT
        On a stock build: do the tests that `cover` wrote to OUT fail when their fix alone is
        undone, and does its tests.patch add no failure to `make check`?
    fixes.py time REPO
        Times `cover` on the last two commits, beside a plain build and `make check`.
"""
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).resolve().parent.parent / "build/sqlattest"
JOBS = f"-j{os.cpu_count()}"
CONFIGURE = "./configure --without-icu --without-readline"
# The tree's expected files predate the fixes, so a test whose output a fix changes will fail.
DIFFS = "src/test/regress/regression.diffs"
CHECK = f"make check || test -s {DIFFS}"
USUAL_BUDGET = 60


def git(folder: Path, *words: str, given: bytes | None = None) -> bytes:
    command = ["git", "-C", str(folder), "-c", "user.name=bench", "-c", "user.email=bench@invalid"]
    return subprocess.run([*command, *words], input=given, check=True, capture_output=True).stdout


def unpack(clone: Path, revision: str, folder: Path) -> None:
    folder.mkdir(parents=True)
    subprocess.run(["tar", "x", "-C", folder], input=git(clone, "archive", revision), check=True)


def is_tested_fix(clone: Path, commit: str) -> bool:
    subject, *paths = git(clone, "show", "--name-only", "--format=%s", commit).decode().split("\n")
    code = [path for path in paths if path and not path.startswith(("doc/", "src/test/"))]
    return (subject.startswith("Fix") and len(code) > 0
            and all(re.fullmatch(r"src/backend/.*\.c", path) for path in code))


def prepare(clone: Path, commits: str, count: int, repo: Path) -> None:
    unpack(clone, commits.split("..")[1], repo)
    git(repo, "init", "-q")
    fixes: list[str] = []
    for commit in git(clone, "rev-list", commits, "--", "src/test/regress/sql").decode().split():
        if len(fixes) == count or not is_tested_fix(clone, commit):
            continue
        try:
            git(repo, "apply", "-R", given=git(clone, "show", "--format=", commit, "--", "src"))
            fixes.append(commit)
        except subprocess.CalledProcessError:
            pass  # Later commits have rewritten it.
    git(repo, "add", "-Af")
    git(repo, "commit", "-qm", "Without some fixes")
    git(repo, "tag", "unfixed")
    for commit in reversed(fixes):
        git(repo, "apply", given=git(clone, "show", "--format=", commit, "--", "src/backend"))
        git(repo, "commit", "-qaF-", given=git(clone, "show", "-s", "--format=%B", commit))
    print(f"{len(fixes)} fixes")


def passes(script: str, folder: Path, given: bytes = b"") -> bool:
    """Runs a shell script as a user that PostgreSQL accepts, which root is not."""
    user: dict[str, Any] = {"user": "nobody", "group": "nogroup"} if os.geteuid() == 0 else {}
    with open(folder.parent / "log", "ab") as log:
        return subprocess.run(script, shell=True, cwd=folder, input=given, stdout=log, stderr=log,
                              **user).returncode == 0


def seconds_for(script: str, folder: Path, given: bytes = b"") -> float:
    start = time.monotonic()
    if not passes(script, folder, given):
        sys.exit(f"`{script}` failed; see {folder.parent / 'log'}")
    return time.monotonic() - start


def hand_over(folder: Path) -> None:
    if os.geteuid() == 0:
        subprocess.run(["chown", "-R", "nobody:nogroup", folder], check=True)


def unexpected_lines(tree: Path) -> list[bytes]:
    """Runs `make check`, and returns the lines that its results add or lack."""
    seconds_for(f"rm -f {DIFFS}; {CHECK}", tree)
    lines = (tree / DIFFS).read_bytes().splitlines() if (tree / DIFFS).exists() else []
    return [line for line in lines if re.match(rb"(?!--- /|\+\+\+ /)[-+]", line)]


def confirm(repo: Path, out: Path, work: Path) -> None:
    tree, tests = work / "tree", work / "tests"
    unpack(repo, "HEAD", tree)
    shutil.copytree(out, tests)
    hand_over(work)
    seconds_for(f"{CONFIGURE} CFLAGS=-O0 --enable-depend --prefix={work}/install && make {JOBS}"
                " && make install && make -C src/test/regress", tree)
    install = f"make {JOBS} -C src/backend && cp src/backend/postgres {work}/install/bin"
    report = json.loads((out / "report.json").read_text())
    runs = {}
    for commit in report["commits"]:
        for test in commit["tests"]:
            if test["fails_on_base"] and "-" not in test["path"]:
                runs[commit["id"]] = (f"{tree}/src/test/regress/pg_regress --temp-instance=instance"
                                      f" --bindir={work}/install/bin {commit['name']}")
    passing = [commit for commit, run in runs.items() if passes(run, tests)]
    if report["patch"]:
        before = unexpected_lines(tree)
        seconds_for(f"patch -p1 <{tests / report['patch']}", tree)
        added = "no failure" if unexpected_lines(tree) == before else "A FAILURE"
        print(f"the patch adds {added} to make check, where {len(before)} lines differ without it")
    confirmed = 0
    for commit in passing:
        change = git(repo, "show", "--format=", commit)
        seconds_for(f"patch -R -p1 && {install}", tree, change)
        fails = not passes(runs[commit], tests)
        seconds_for("patch -p1", tree, change)
        confirmed += fails
        print("fails " if fails else "PASSES", "without", runs[commit].split()[-1], flush=True)
    print(f"{confirmed} of {len(report['commits'])} fixes have a test that fails without them;"
          f" {len(runs)} were claimed, of which {len(passing)} pass with them")


def time_cover(repo: Path, work: Path) -> None:
    plain, source = work / "plain", work / "source"
    for folder in plain, source:
        unpack(repo, "HEAD~2", folder)
    hand_over(work)
    build = seconds_for(f"{CONFIGURE} && make {JOBS}", plain)
    check = seconds_for(CHECK, plain)
    print(f"plain build {build:.0f} s, make check {check:.0f} s")
    seconds = []
    for number in 1, 2:
        patch = work / f"{number}.patch"
        patch.write_bytes(git(repo, "format-patch", "--stdout", "-1", f"HEAD~{2 - number}"))
        start = time.monotonic()
        subprocess.run([PROGRAM, "cover", "--source", source, "--patch", patch, "-o",
                        work / f"out{number}"], env={**os.environ, "XDG_CACHE_HOME": str(work)})
        seconds.append(time.monotonic() - start)
    timings = json.loads((work / "out2/report.json").read_text())["timings"]
    searched = sum(t["seconds"] for t in timings if t["phase"].startswith(("search", "beyond")))
    beyond = seconds[1] - min(searched, USUAL_BUDGET)
    print(f"first patch {seconds[0]:.0f} s: {seconds[0] / (build + check):.2f} times both")
    print(f"second patch {beyond:.0f} s beyond its budget: {beyond / check:.2f} times make check")


def main() -> None:
    match sys.argv[1:]:
        case ["prepare", clone, commits, count, repo]:
            prepare(Path(clone), commits, int(count), Path(repo))
            return
        case ["confirm", repo, out]:
            confirm(Path(repo), Path(out), work := Path(tempfile.mkdtemp()))
        case ["time", repo]:
            time_cover(Path(repo), work := Path(tempfile.mkdtemp()))
        case _:
            sys.exit(__doc__)
    shutil.rmtree(work)


if __name__ == "__main__":
    main()
