#!/usr/bin/env python3
"""Prints the man page, from the little Markdown that docs/commands.md uses.

Usage: man_page.py COMMANDS.md VERSION
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

HEAD = r""".TH SQLATTEST 1 "" "sqlattest {version}" "User Commands"
.nh
.ad l
.SH NAME
sqlattest \- write SQL tests, each backed by a small example that really ran
.SH SYNOPSIS
\fBsqlattest\fR \fICOMMAND\fR [\fIOPTION\fR...] [\fIARGUMENT\fR...]
.SH DESCRIPTION"""

TAIL = r""".SH SEE ALSO
The pages named here are in \fIshare/doc/sqlattest/docs\fR under the prefix of the installation."""


def plain(text: str) -> str:
    """Text that roff takes neither for a request nor for an escape."""
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-")


def marked_up(text: str) -> str:
    text = re.sub(r"\[([^]]+)\]\(([^)#]+)[^)]*\)", r"\1 (\2)", text)
    return re.sub(r"`([^`]+)`", r"\\fB\1\\fR", plain(text))


def verbatim(lines: list[str]) -> Iterator[str]:
    yield from (".PP", ".RS 4", ".nf", *map(plain, lines), ".fi", ".RE")


def command_help(text: str) -> Iterator[str]:
    for part in text.split("\n\n"):
        title, *lines = part.splitlines()
        if title == "Options:":
            for line in lines:
                option, meaning = re.split("  +", line.strip(), maxsplit=1)
                yield from (".TP", rf"\fB{plain(option)}\fR", plain(meaning))
        elif title == "Example:":
            yield from (".PP", title, *verbatim([line.strip() for line in lines]))
        elif title.startswith("Usage:"):
            for line in (title.removeprefix("Usage:"), *lines):
                yield from (rf"\fB{plain(line.strip())}\fR", ".br")
        else:
            yield from (".PP", plain(" ".join((title, *lines))))


def block(text: str) -> Iterator[str]:
    lines = text.splitlines()
    if text.startswith("```console"):
        yield from command_help("\n".join(lines[2:-1]))
    elif text.startswith("## "):
        yield ".SH " + text[3:].upper()
    elif text.startswith("### "):
        yield ".SS " + text[4:]
    elif text.startswith("|"):
        for row in lines[2:]:
            term, meaning = row.strip("| ").split(" | ")
            yield from (".TP", marked_up(term), marked_up(meaning))
    elif not text.startswith("# "):
        yield from (".PP", marked_up(" ".join(lines)))


def main() -> None:
    path, version = sys.argv[1:]
    print(HEAD.format(version=version))
    page = Path(path).read_text(encoding="utf-8")
    for text in re.findall(r"```.*?```|\S.*?(?=\n\n|\n?\Z)", page, re.DOTALL):
        for line in block(text):
            print(line)
    print(TAIL)


if __name__ == "__main__":
    main()
