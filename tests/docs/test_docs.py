"""Runs the commands that the manual shows, and follows its links.

A command runs among files with the names that the manual uses. One that needs a server, a model or
PostgreSQL's source is only parsed here. tests/app/cli compares the output of `console` blocks.
"""
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import tap

PROJECT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ["SQLATTEST"]
PAGES = sorted(page for pattern in ("*.md", "docs/*.md", "src/**/README.md", "tests/*/README.md")
               for page in PROJECT.glob(pattern))

NEEDS_MORE = re.compile(r"--source|--endpoint|--chat|--engine (?!sqlite( |$))|^(serve|model|mcp)\b")
QUICKLY = {"hunt": ["--queries", "3"], "check": ["--timeout", "1"], "gen": ["--timeout", "1"]}
ENVIRONMENT = {name: value for name, value in os.environ.items()
               if not name.startswith("SQLATTEST_")} | {"XDG_CONFIG_HOME": "/nonexistent"}


def furnish(folder):
    (folder / "examples").symlink_to(PROJECT / "examples")
    (folder / "answers").mkdir()
    library = PROJECT / "examples/library"
    for source, names in {
        "schema.sql": ["schema.sql", "SCHEMA"],
        "query.sql": ["query.sql", "QUERY", "LEFT", "old.sql", "answers/a.sql", "answers/b.sql"],
        "reference.sql": ["reference.sql", "right.sql", "RIGHT", "new.sql"],
        "rows.sql": ["rows.sql"],
    }.items():
        for name in names:
            shutil.copy(library / source, folder / name)
    schema, query, reference, rows = ((folder / f"{name}.sql").read_text()
                                      for name in ("schema", "query", "reference", "rows"))
    pair = json.dumps({"schema": schema, "left": query, "right": reference})
    for name in ("pairs.jsonl", "predictions.jsonl"):
        (folder / name).write_text(pair + "\n")
    (folder / "rows.csv").write_text("title\nIron Age\nFog\n")
    (folder / "book.csv").write_text("id,title\n1,Fog\n")
    (folder / "loan.csv").write_text("id,book_id\n1,1\n")
    subprocess.run(["sqlite3", folder / "library.db"], input=schema + rows, text=True, check=True)


def commands(text):
    """The arguments of each command in a block of shell or an indented block."""
    blocks = re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S)
    prose = re.sub(r"^```.*?^```", "", text, flags=re.M | re.S)
    blocks += re.findall(r"\n\n((?:    .*\n)+)", prose)
    return re.findall(r"^ *(?:build/)?sqlattest (.*)", "".join(blocks).replace("\\\n", ""), re.M)


def try_commands(lines):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        furnish(folder)
        for line in lines:
            words = [word for word in shlex.split(line, comments=True) if word != "&"]
            if NEEDS_MORE.search(line):
                words.append("--help")
            words = [path for word in words + QUICKLY.get(words[0], [])
                     for path in (folder.glob(word) if "*" in word else [word])]
            words = [str(word).replace("$SLURM_ARRAY_TASK_ID", "1") for word in words]
            done = subprocess.run([PROGRAM, *words], cwd=folder, env=ENVIRONMENT, text=True,
                                  stdin=subprocess.DEVNULL, capture_output=True, timeout=300)
            assert done.returncode in (0, 1, 3), f"{line}\n{done.stderr}"
            assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, line


def help_of(*words):
    return subprocess.check_output([PROGRAM, *words, "--help"], text=True)


def command_names():
    return re.findall(r"^  ([a-z]+)  ", help_of(), re.M)


def try_the_examples_of_help():
    lines = [re.search(r"^Example:\n  sqlattest (.*)", help_of(name), re.M)[1]
             for name in command_names()]
    assert [line.split()[0] for line in lines] == command_names()
    try_commands(lines)


def find_every_command_in_the_reference():
    page = (PROJECT / "docs/commands.md").read_text()
    assert re.findall(r"^\$ sqlattest (\w+) --help", page, re.M) == command_names()


def find_every_page_in_the_readme():
    linked = set(re.findall(r"\(docs/([-\w]+\.md)", (PROJECT / "README.md").read_text()))
    assert {page.name for page in PROJECT.glob("docs/*.md")} - linked == set()


def anchors(page):
    return {re.sub(r"[^-\w]", "", heading.lower().replace(" ", "-"))
            for heading in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


def follow_links():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == [], broken


tap.run([(f"the commands of {page.relative_to(PROJECT)}", partial(try_commands, lines))
         for page in PAGES if (lines := commands(page.read_text()))]
        + [(case.__name__.replace("_", " "), case)
           for case in (try_the_examples_of_help, find_every_command_in_the_reference,
                        find_every_page_in_the_readme, follow_links)])
