"""Runs a sqllogictest script from standard input, reading it as SQLite's own runner does."""
import hashlib
import re
import sqlite3
import sys


def records(script: str) -> list[list[str]]:
    lines = [line.removesuffix('\r') for line in script.split('\n') if not line.startswith('#')]
    text = '\n'.join(line if line.strip() else '' for line in lines)
    return [record.split('\n') for record in re.split('\n\n+', text.strip('\n'))]


def printed(value: object, letter: str) -> str:
    if value is None:
        return 'NULL'
    if letter == 'R':
        return f'{value:.3f}'
    return re.sub(b'[^ -~]', b'@', str(value).encode()).decode() or '(empty)'


def main() -> None:
    database = sqlite3.connect(':memory:', isolation_level=None)
    threshold = queries = 0
    for head, *body in records(sys.stdin.buffer.read().decode()):
        kind, argument, *_ = head.split()
        if kind == 'hash-threshold':
            threshold = int(argument)
        elif kind == 'statement':
            database.execute('\n'.join(body))
        else:
            rule = body.index('----')
            rows = database.execute('\n'.join(body[:rule]))
            values = sum(sorted(list(map(printed, row, argument)) for row in rows), [])
            if 0 < threshold < len(values):
                digest = hashlib.md5(''.join(value + '\n' for value in values).encode())
                values = [f'{len(values)} values hashing to {digest.hexdigest()}']
            assert values == body[rule + 1:], (body, values)
            queries += 1
    print(queries, 'queries pass')


main()
