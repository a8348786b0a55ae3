/* Storage tables: the columns and plain keys of a foreign table, to hold and describe its rows. */
#include "diagnose/dataset/foreign.h"

#include "base/words.h"
#include "diagnose/dataset/notation.h"
#include "sql/value/calendar.h"
#include "sql/value/decimal.h"

static void append_quoted(GString *out, const char *before, const char *name) {
    g_autoptr(GString) escaped = g_string_new(name);
    g_string_replace(escaped, "\"", "\"\"", 0);
    g_string_append_printf(out, "%s\"%s\"", before, escaped->str);
}

static void append_constraint(GString *out, const AstConstraint *constraint) {
    static const char *const OPENERS[CONSTRAINT_UNKNOWN + 1] = {
        [CONSTRAINT_PRIMARY_KEY] = ", PRIMARY KEY (",
        [CONSTRAINT_UNIQUE] = ", UNIQUE (",
        [CONSTRAINT_FOREIGN_KEY] = ", FOREIGN KEY (",
    };
    bool plain = OPENERS[constraint->kind] && span_is_empty(constraint->condition);
    LIST_FOREACH (part, constraint->parts)
        plain = plain && part->column.text;
    if (!plain)
        return;
    LIST_FOREACH (part, constraint->parts)
        append_quoted(out, part == constraint->parts.items ? OPENERS[constraint->kind] : ", ",
                      part->column.text);
    g_string_append_c(out, ')');
    if (constraint->kind != CONSTRAINT_FOREIGN_KEY)
        return;
    append_quoted(out, " REFERENCES ", constraint->parent.text);
    LIST_FOREACH (name, constraint->parent_columns)
        append_quoted(out, name == constraint->parent_columns.items ? " (" : ", ", name->text);
    g_string_append(out, constraint->parent_columns.count > 0 ? ")" : "");
}

static bool is_in_primary_key(const Table *table, const Column *column) {
    return LIST_ANY(
        key, table->definition->constraints,
        key->kind == CONSTRAINT_PRIMARY_KEY &&
            LIST_ANY(part, key->parts, g_strcmp0(part->column.text, column->name) == 0));
}

/* The columns get no types, by which SQLite would make a number of the label '01' or of 1.10. */
bool storage_create(DataSet *data, const Table *table, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) sql = g_string_new(NULL);
    append_quoted(sql, "CREATE TABLE ", store_name_of(arena, table));
    LIST_FOREACH (column, table->columns) {
        append_quoted(sql, column == table->columns.items ? " (" : ", ", column->name);
        bool stored = span_is_empty(column->definition->syntax.generated);
        if (stored && (column->not_null || is_in_primary_key(table, column)))
            g_string_append(sql, " NOT NULL");
    }
    LIST_FOREACH (constraint, table->definition->constraints)
        append_constraint(sql, constraint);
    return table->columns.count == 0 || sandbox_execute(&data->sandbox, "%s)", sql->str) ||
           store_fail(data, data->schema->name, error);
}

/* Values. These give what they were given where they do not apply. */

static Value as_truth(Value text) {
    if (keyword_in(text.bytes, "t true y yes on"))
        return value_integer(1);
    return keyword_in(text.bytes, "f false n no off") ? value_integer(0) : text;
}

/* An engine rounds a number to the places of its column. */
static Value as_number(Arena *arena, const Dialect *dialect, const Type *type, Value value) {
    Value number = value;
    bool is_text = value.kind == VALUE_TEXT;
    if ((is_text || (value.kind == VALUE_REAL && type->kind == TYPE_DECIMAL)) &&
        !value_parse_number(value_show(arena, value), dialect, &number))
        return value;
    if (type->kind == TYPE_REAL && value_is_number(number))
        return value_real(type_is_single_float(type) ? (float)value_to_double(number)
                                                     : value_to_double(number));
    Decimal exact = decimal_of(number);
    bool rounds = number.kind == VALUE_DECIMAL && type->scale >= 0 &&
                  (type->kind == TYPE_DECIMAL || !is_text);
    if (rounds &&
        !(decimal_rescale(&exact, type->scale, ROUND_HALF_AWAY) && decimal_pack(exact, &number)))
        return value;
    return number;
}

/* An instant is kept in UTC. Any other column ignores the zone, and a date the time too. */
static Value as_moment(Arena *arena, const Type *type, Value text) {
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    int minute_end = (int)strlen("2024-03-05 14:30");
    const char *full =
        text.length >= minute_end && text.bytes[minute_end] != ':'
            ? arena_printf(arena, "%.*s:00%s", minute_end, text.bytes, text.bytes + minute_end)
            : text.bytes;
    g_autoptr(GDateTime) written = g_date_time_new_from_iso8601(full, utc);
    if (!written)
        return text;
    g_autoptr(GDateTime) kept =
        type->zoned ? g_date_time_to_utc(written) : g_date_time_ref(written);
    if (!kept)
        return text;
    Moment moment = moment_at(g_date_time_to_unix(kept) +
                              g_date_time_get_utc_offset(kept) / G_TIME_SPAN_SECOND);
    moment.micro = g_date_time_get_microsecond(kept);
    return calendar_format(arena, type->kind == TYPE_DATE ? (Moment){moment.day, -1} : moment);
}

Value storage_read_hex(Arena *arena, const char *digits, Value otherwise) {
    size_t length = strspn(digits, "0123456789abcdefABCDEF");
    return length % 2 == 0 && !digits[length] ? value_from_hex(arena, digits) : otherwise;
}

/* MySQL writes a BIT as its bytes. */
static Value as_bits(Value bytes) {
    if ((bytes.kind != VALUE_TEXT && bytes.kind != VALUE_BLOB) ||
        bytes.length >= (int)sizeof(int64_t))
        return bytes;
    int64_t bits = 0;
    for (int i = 0; i < bytes.length; i++)
        bits = bits << 8 | (guchar)bytes.bytes[i];
    return value_integer(bits);
}

static Value as_written_for(Arena *arena, const Dialect *dialect, const Type *type, Value value) {
    if (value.kind == VALUE_TEXT && type->kind == TYPE_BOOLEAN)
        value = as_truth(value);
    if (type_is_number(type->kind))
        return as_number(arena, dialect, type, value);
    if (value.kind != VALUE_TEXT)
        return value;
    Moment time = {0};
    if (type_is_calendar(type->kind))
        return as_moment(arena, type, value);
    if (type->kind == TYPE_TIME)
        return notation_read_time(value.bytes, &time.second) ? calendar_format_time(arena, time)
                                                             : calendar_trim(arena, value);
    if (type->kind == TYPE_BLOB && dialect_has(dialect, ODD_VALUES_ARE_QUOTED))
        return g_str_has_prefix(value.bytes, "\\x")
                   ? storage_read_hex(arena, value.bytes + 2, value)
                   : value;
    while (type->kind == TYPE_TEXT && type->padded && value.length > 0 &&
           value.bytes[value.length - 1] == ' ')
        value.length--;
    return value_text(arena_strndup(arena, value.bytes, (size_t)value.length));
}

bool storage_adopt(Arena *arena, const Dialect *dialect, const Column *column, Value *value) {
    const Type *type = &column->type;
    if (type->numeral == NUMERAL_BITS)
        *value = as_bits(*value);
    return type_admits(type, *value) ||
           type_adopt(arena, type, as_written_for(arena, dialect, type, *value), value) ||
           (type->kind == TYPE_OPAQUE && value->kind == VALUE_TEXT);
}

void storage_bind(Cursor *cursor, int index, Arena *arena, const Dialect *dialect,
                  const Column *column, Value value) {
    storage_adopt(arena, dialect, column, &value);
    cursor_bind(cursor, index,
                value.kind == VALUE_DECIMAL ? value_text(value_show(arena, value)) : value);
}
