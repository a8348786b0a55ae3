"""A schema's tables and constraints as plain data, for tools that do not read CREATE TABLE."""
import re
from dataclasses import dataclass, field
from datetime import date

from replay import Database

OPERATORS = {"<": "lt", "<=": "lte", ">": "gt", ">=": "gte", "<>": "neq"}


class Untranslatable(Exception):
    """The schema has something that would be lost on the way."""


@dataclass(frozen=True)
class Column:
    table: str
    name: str


Operand = Column | int | date


@dataclass
class Schema:
    types: dict[str, dict[str, str]] = field(default_factory=dict)  # by table and column
    required: list[Column] = field(default_factory=list)
    keys: list[list[Column]] = field(default_factory=list)  # unique and never NULL
    references: list[tuple[Column, Column]] = field(default_factory=list)
    comparisons: list[tuple[Column, str, Operand]] = field(default_factory=list)
    choices: list[tuple[Column, list[str]]] = field(default_factory=list)


def read_operand(table: str, text: str) -> Operand:
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    if re.fullmatch(r"'\d{4}-\d\d-\d\d'", text):
        return date.fromisoformat(text.strip("'"))
    if re.fullmatch(r'"?\w+"?', text):
        return Column(table, text.strip('"'))
    raise Untranslatable(text)


def add_check(schema: Schema, table: str, check: str) -> None:
    name, operator, rest = (check.split(" ", 2) + ["", ""])[:3]
    column = Column(table, name.strip('"'))
    if operator in OPERATORS:
        schema.comparisons.append((column, OPERATORS[operator], read_operand(table, rest)))
    elif operator == "BETWEEN":
        for word, bound in zip(("gte", "lte"), rest.split(" AND ", 1)):
            schema.comparisons.append((column, word, read_operand(table, bound)))
    elif operator == "IN" and re.fullmatch(r"\(('[^']*',? ?)+\)", rest):
        schema.choices.append((column, re.findall(r"'([^']*)'", rest)))
    else:
        raise Untranslatable(check)


def add_table(schema: Schema, database: Database, table: str) -> None:
    ask = database.connection.execute
    columns = ask('SELECT name, type, "notnull" OR pk, pk FROM pragma_table_info(?)',
                  [table]).fetchall()
    schema.types[table] = {name: declared.partition("(")[0] for name, declared, _, _ in columns}
    schema.required += [Column(table, name) for name, _, required, _ in columns if required]

    keys = [[name for name, _, _, in_key in columns if in_key]]
    for index, in ask("SELECT name FROM pragma_index_list(?) WHERE origin = 'u'", [table]):
        keys.append([name for name, in ask("SELECT name FROM pragma_index_info(?)", [index])])
    schema.keys += [[Column(table, name) for name in key] for key in keys if key]
    if any(column not in schema.required for key in schema.keys for column in key):
        raise Untranslatable("a unique column that may be NULL")

    for _, part, parent, name, target, *_ in ask("SELECT * FROM pragma_foreign_key_list(?)",
                                                 [table]):
        if part > 0 or target is None:
            raise Untranslatable("a foreign key that does not name exactly one column")
        schema.references.append((Column(table, name), Column(parent, target)))

    sql, = ask("SELECT sql FROM sqlite_master WHERE name = ?", [table]).fetchone()
    checks = re.findall(r"CHECK \(((?:[^()]|\([^()]*\))*)\)", sql)
    if len(checks) != len(re.findall(r"(?i)\bCHECK\s*\(", sql)):
        raise Untranslatable("a nested CHECK")
    for check in checks:
        add_check(schema, table, check)


def read_schema(text: str) -> Schema:
    schema, database = Schema(), Database(text)
    for table in database.tables():
        add_table(schema, database, table)
    return schema
