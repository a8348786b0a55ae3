"""Python's sqlite3 as an outside witness to what sqlattest claims."""
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence

from harness import Pair

Bag = Counter[tuple[object, ...]]


def as_bag(rows: Iterable[Sequence[object]]) -> Bag:
    """Reals count to 10 significant digits. Python already takes 1 and 1.0 as equal."""
    def settle(value: object) -> object:
        return float(format(value, ".9e")) if isinstance(value, float) else value
    return Counter(tuple(map(settle, row)) for row in rows)


class Database:
    """Raises sqlite3.Error for data that breaks the schema's constraints."""

    def __init__(self, schema: str, inserts: str = "") -> None:
        self.connection = sqlite3.connect(":memory:")
        self.connection.executescript(schema)
        self.connection.executescript(inserts)
        for table, *_ in self.connection.execute("PRAGMA foreign_key_check") if inserts else ():
            raise sqlite3.IntegrityError(f"a row of {table} has no parent")

    def tables(self) -> list[str]:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
        return [name for name, in self.connection.execute(query)]

    def sizes(self) -> list[int]:
        quoted = (name.replace('"', '""') for name in self.tables())
        return [self.connection.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0]
                for name in quoted]

    def result(self, query: str, backwards: bool = False) -> tuple[int, Bag]:
        self.connection.execute(f"PRAGMA reverse_unordered_selects = {backwards}")
        cursor = self.connection.execute(query)
        return len(cursor.description), as_bag(cursor)

    def outcome(self, query: str, backwards: bool = False) -> tuple[int, Bag] | None:
        """None if it overflows, the one error that SQLite raises for a value."""
        try:
            return self.result(query, backwards)
        except sqlite3.OperationalError as error:
            if "overflow" not in str(error):
                raise
            return None

    def tells_apart(self, pair: Pair) -> bool:
        """A difference that goes away when tables are scanned backwards does not count."""
        return all(self.outcome(pair.left, backwards) != self.outcome(pair.right, backwards)
                   for backwards in (False, True))


def runs_on_sqlite(pair: Pair) -> bool:
    try:
        Database(pair.schema).tells_apart(pair)
    except sqlite3.Error:
        return False
    return True
