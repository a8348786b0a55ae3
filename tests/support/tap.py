"""Runs tests that are written in Python, and reports them as TAP."""
import sys
import traceback


class Skipped(Exception):
    pass


def run(cases):
    """Each case is a name and a function that raises if it fails."""
    print(f"1..{len(cases)}")
    failed = False
    for number, (name, case) in enumerate(cases, 1):
        try:
            case()
            print(f"ok {number} {name}")
        except Skipped as reason:
            print(f"ok {number} {name} # SKIP {reason}")
        except Exception:
            failed = True
            print(f"not ok {number} {name}")
            traceback.print_exc()
    sys.exit(failed)
