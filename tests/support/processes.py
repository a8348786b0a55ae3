"""Watching the servers that the program starts."""

import os
import time
from pathlib import Path

NO_NAMESPACES = "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n"


def environment(here, is_jailed):
    """With a temporary folder of its own, by which its processes can be told from all others."""
    (here / "tmp").mkdir()
    env = {"TMPDIR": str(here / "tmp")}
    if not is_jailed:
        (here / "bwrap").write_text(NO_NAMESPACES)
        (here / "bwrap").chmod(0o755)
        env["PATH"] = f"{here}:{os.environ['PATH']}"
    return env


def processes():
    """Each that lives, with its parent and its command line."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            state, parent = (entry / "stat").read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                found[int(entry.name)] = int(parent), (entry / "cmdline").read_bytes()
        except OSError:
            pass
    return found


def family_of(root):
    family, everyone = {root}, processes()
    while more := {pid for pid, (parent, _) in everyone.items() if parent in family} - family:
        family |= more
    return {pid: everyone[pid][1] for pid in family if pid in everyone}


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never came to pass")
