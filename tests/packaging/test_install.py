"""Installs into a temporary folder, and uses what is there."""
import os
import pty
import re
import select
import shlex
import subprocess
import tempfile
from pathlib import Path

import tap

ROOT = tempfile.TemporaryDirectory(prefix="sqlattest install ")
subprocess.run(["meson", "install", "-C", os.environ["BUILD"], "--no-rebuild", "--quiet",
                "--destdir", ROOT.name], check=True)


def installed(name):
    [path] = Path(ROOT.name).glob(f"**/{name}")
    return path


ENVIRONMENT = os.environ | {"PATH": f"{installed('bin')}:{os.environ['PATH']}", "TERM": "xterm",
                            "NO_COLOR": ""}
SHOP = installed("examples/shop")
DIFF = ["sqlattest", "diff", "schema.sql", "left.sql", "right.sql"]


def run(*argv):
    return subprocess.run(argv, cwd=SHOP, env=ENVIRONMENT, text=True, capture_output=True)


def on_terminal(argv, typed="", until=None, **variables):
    """What a program shows, up to its end or to a text."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(argv, cwd=SHOP, env=ENVIRONMENT | variables, stdin=theirs, stdout=theirs,
                          stderr=theirs, start_new_session=True) as child:
        os.close(theirs)
        os.write(ours, typed.encode())
        shown = b""
        try:
            while not (until and until.encode() in shown) and select.select([ours], [], [], 90)[0]:
                shown += os.read(ours, 4096)
        except OSError:
            pass  # A terminal's way to say that the program has ended.
        child.kill()
    os.close(ours)
    return shown.decode()


def the_program_runs_on_its_examples():
    assert re.fullmatch(r"sqlattest \d+\.\d+\.\d+\n", run("sqlattest", "--version").stdout)
    assert run(*DIFF).stdout.startswith("The queries differ")
    assert "NOT IN" in run("sqlattest", "explain", "SQL-038").stdout
    assert "preact" in installed("workbench-licenses.txt").read_text()


def colour_is_for_terminals_that_want_it():
    assert "\033[1m" in on_terminal(DIFF)
    for refusal in ({"NO_COLOR": "1"}, {"TERM": "dumb"}):
        shown = on_terminal(DIFF, **refusal)
        assert "The queries differ" in shown and "\033" not in shown


def the_man_page_has_every_option():
    page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", installed("man1/sqlattest.1"))
    assert page.stderr == ""
    commands = re.findall(r"^  ([a-z]+)  ", run("sqlattest", "--help").stdout, re.M)
    assert len(commands) > 10
    for command in commands:
        for option in re.findall(r"--[-a-z]+", run("sqlattest", command, "--help").stdout):
            assert option in page.stdout, option
    assert "NO_COLOR" in page.stdout and "`" not in page.stdout


# What is typed before Tab, and the line after it.
COMPLETIONS = {
    "hu": "hunt",
    "diff --emi": "diff --emit-smt",
    "diff --dialect po": "diff --dialect postgres",
    "diff --dialect=my": "diff --dialect=mysql",
    "gen --format sqll": "gen --format sqllogictest",
    "gen sch": "gen schema.sql",
    "gen -o lef": "gen -o left.sql",
    "cover --source ../lib": "cover --source ../library",
    "model t": "model test",
}


def assert_completes(shell, setup):
    """Ctrl-A goes to the start of the completed line, to have it printed instead of run."""
    typed = "".join(f"sqlattest {start}\t\x01printf '<%s>' \n" for start in COMPLETIONS)
    shown = on_terminal(shell, f"{setup}\n{typed}printf '<%s>' end\n", until="<end>")
    lines = [" ".join(re.findall("<(.*?)>", line)).rstrip("/=")
             for line in re.findall(r"<sqlattest>((?:<[^>]*>)*)", shown)]
    assert lines == list(COMPLETIONS.values()), lines


def bash_completes():
    script = shlex.quote(str(installed("completions/sqlattest")))
    assert_completes(["bash", "--norc", "-i"], f"unset HISTFILE; source {script}")


def zsh_completes():
    folder = shlex.quote(str(installed("_sqlattest").parent))
    assert_completes(["zsh", "-f", "-i"],
                     f"bindkey -e; fpath+=({folder}); autoload compinit; compinit -u -D")


with ROOT:
    tap.run([(case.__name__.replace("_", " "), case)
             for case in (the_program_runs_on_its_examples, colour_is_for_terminals_that_want_it,
                          the_man_page_has_every_option, bash_completes, zsh_completes)])
