#!/usr/bin/env python3
"""Damages valid queries in seeded ways, and counts how often `diagnose` brings them back.

Only damage that SQLite refuses is kept. A fix counts as restored if it has the original's tokens,
whatever their case and spacing; any other fix counts against it, even if it means the same.
"""
import random
import re
import sqlite3
import string
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from harness import Pair, Program, command_line, program_from, read_pairs, share

TOKEN = re.compile(r"""'(?:[^']|'')*'|"[^"]*"|`[^`]*`|[\w.]*\d\b(?!\.)|\w+|<=|>=|<>|!=|\S""")
KEYWORDS = {"SELECT", "FROM", "WHERE", "GROUP", "ORDER", "HAVING", "JOIN", "LIMIT", "DISTINCT",
            "BETWEEN", "UNION", "INNER", "LEFT", "LIKE", "DESC", "CASE", "WHEN", "THEN", "EXISTS"}
SMALL_WORDS = {"FROM", "WHERE", "BY", "ON", "JOIN", "THEN", "END", "SELECT"}

Damage = Callable[[str, set[str], random.Random], str | None]


def slip(word: str, rng: random.Random) -> str:
    at = rng.randrange(len(word) - 1)
    other = rng.choice(string.ascii_uppercase if word.isupper() else string.ascii_lowercase)
    middle = rng.choice(["", word[at] * 2, other, None])
    if middle is None:
        return word[:at] + word[at + 1] + word[at] + word[at + 2:]
    return word[:at] + middle + word[at + 1:]


def on_token(fits: Callable[[str, set[str]], object],
             change: Callable[[str, random.Random], str]) -> Damage:
    def damage(sql: str, names: set[str], rng: random.Random) -> str | None:
        tokens = [token for token in TOKEN.finditer(sql) if fits(token[0], names)]
        if not tokens:
            return None
        token = rng.choice(tokens)
        return sql[:token.start()] + change(token[0], rng) + sql[token.end():]
    return damage


def swap_clauses(sql: str, _: set[str], rng: random.Random) -> str | None:
    depth, starts = 0, []
    for token in TOKEN.finditer(sql):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0 and token[0].upper() in {"UNION", "INTERSECT", "EXCEPT"}:
            return None
        if depth == 0 and token[0].upper() in {"WHERE", "GROUP", "HAVING", "ORDER", "LIMIT"}:
            starts.append(token.start())
    if len(starts) < 2:
        return None
    at = rng.randrange(len(starts) - 1)
    first, second, end = [*starts, len(sql)][at:at + 3]
    return f"{sql[:first]}{sql[second:end]} {sql[first:second]}{sql[end:]}"


def is_text(token: str, _: set[str]) -> bool:
    return token[0] == "'" and len(token) > 2


DAMAGES: dict[str, Damage] = {
    "misspelt keyword": on_token(lambda token, _: token.upper() in KEYWORDS, slip),
    "misspelt name": on_token(lambda token, names: token.lower() in names and len(token) > 2, slip),
    "keyword left out": on_token(lambda token, _: token.upper() in SMALL_WORDS, lambda *_: ""),
    "comma left out": on_token(lambda token, _: token == ",", lambda *_: " "),
    "bracket left out": on_token(lambda token, _: token in "()", lambda *_: " "),
    "one quote left out": on_token(is_text, lambda text, rng: rng.choice([text[1:], text[:-1]])),
    "both quotes left out": on_token(is_text, lambda text, _: text[1:-1]),
    "curly quotes": on_token(is_text, lambda text, _: f"‘{text[1:-1]}’"),
    "full-width sign": on_token(lambda token, _: token in ",()=",
                                lambda sign, _: chr(ord(sign) + 0xFEE0)),
    "comma or && for AND": on_token(lambda token, _: token.upper() == "AND",
                                    lambda _, rng: rng.choice([",", "&&"])),
    "stray comma or semicolon": on_token(lambda token, _: token.upper() in {"FROM", "WHERE"},
                                         lambda word, rng: f"{rng.choice(',;')} {word}"),
    "clauses swapped": swap_clauses,
}


def two_damages(sql: str, names: set[str], rng: random.Random) -> str | None:
    first, second = rng.sample(list(DAMAGES.values()), 2)
    damaged = first(sql, names, rng)
    return damaged and second(damaged, names, rng)


def is_accepted(database: sqlite3.Connection, sql: str) -> bool:
    try:
        database.execute(f"EXPLAIN {sql}")
    except (sqlite3.Error, sqlite3.Warning):
        return False
    return True


def tokens_of(sql: str) -> list[str]:
    return [token if token[0] == "'" else token.lower().strip('"`') for token in TOKEN.findall(sql)]


def try_damage(program: Program, pair: Pair, damage: Damage, rng: random.Random,
               verbose: bool) -> str | None:
    """What came of it, or None if this damage does not make this query fail."""
    sql = pair.left.strip().rstrip(";")
    database = sqlite3.connect(":memory:")
    try:
        database.executescript(pair.schema)
    except sqlite3.Error:
        return None
    names = {name.lower() for row in database.execute(
        "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c") for name in row}
    damaged = damage(sql, names, rng)
    if not damaged or not is_accepted(database, sql) or is_accepted(database, damaged):
        return None
    findings = program.ask("diagnose", [pair.schema, damaged]).answer().get("findings")
    fix = findings[0]["fix"] if findings else None
    outcome = ("failed" if not findings else "no fix" if fix is None
               else "restored" if tokens_of(fix) == tokens_of(sql) else "other fix")
    if verbose and outcome != "restored":
        print(f"{pair.id}: {outcome}\n  was {sql!r}\n  got {damaged!r}\n  fix {fix!r}")
    return outcome


def main() -> None:
    parser = command_line(__doc__, timeout=2)
    parser.add_argument("files", nargs="+", type=Path, help="pairs; their left queries are used")
    parser.add_argument("--each", type=int, default=100, help="queries for each kind of damage")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="show what was not restored")
    arguments = parser.parse_args()
    program = program_from(arguments)
    by_query = {pair.left: pair for file in arguments.files for pair in read_pairs(file)}
    pairs = list(by_query.values())
    rng = random.Random(arguments.seed)
    total: Counter[str] = Counter()
    for name, damage in {**DAMAGES, "two at once": two_damages}.items():
        counts: Counter[str] = Counter()
        for pair in rng.sample(pairs, len(pairs)):
            if counts.total() == arguments.each:
                break
            if outcome := try_damage(program, pair, damage, rng, arguments.verbose):
                counts[outcome] += 1
        total += counts
        print(f"{name}: {dict(counts.most_common())}", flush=True)
    for outcome, count in total.most_common():
        print(f"all, {outcome}: {share(count, total.total())}")


if __name__ == "__main__":
    main()
