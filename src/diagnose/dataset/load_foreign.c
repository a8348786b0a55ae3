/*
 * Scripts in the dialects that SQLite cannot run. The catalog gives their tables, each of which
 * gets a storage table in SQLite, and the rows come from INSERT statements of plain values.
 */
#include "diagnose/dataset/load.h"

#include "base/source.h"
#include "diagnose/dataset/scan.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"

enum { MOST_TYPE_BYTES = 200 }; /* of a type as it is shown; an ENUM can be far longer */

typedef struct {
    DataSet *data;
    Arena *arena;
    const Schema *schema;
    const Source *source;
    const Token *at;
    Error *error;
} Reader;

/* Storage tables: the columns, types and plain keys, to hold and describe the rows */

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

static bool create_storage(const Reader *reader, const Table *table) {
    g_autoptr(GString) sql = g_string_new(NULL);
    append_quoted(sql, "CREATE TABLE ", store_name_of(reader->arena, table));
    LIST_FOREACH (column, table->columns) {
        append_quoted(sql, column == table->columns.items ? " (" : ", ", column->name);
        append_quoted(sql, " ",
                      source_quote(reader->arena, reader->schema->catalog->source,
                                   column->definition->syntax.type.span, MOST_TYPE_BYTES));
        bool stored = span_is_empty(column->definition->syntax.generated);
        g_string_append(sql, column->not_null && stored ? " NOT NULL" : "");
    }
    LIST_FOREACH (constraint, table->definition->constraints)
        append_constraint(sql, constraint);
    return table->columns.count == 0 || sandbox_execute(&reader->data->sandbox, "%s)", sql->str) ||
           store_fail(reader->data, reader->schema->catalog->source->name, reader->error);
}

/* INSERT statements */

static bool accept(Reader *reader, const char *text) {
    bool found = token_is(reader->at, text);
    reader->at += found;
    return found;
}

static bool refuse(const Reader *reader, const char *why) {
    error_at(reader->error, ERROR_INPUT, reader->source, reader->at->span, "%s", why);
    return error_hint(
        reader->error,
        "%s's rows are read from CSV files, or from INSERT statements of plain values",
        reader->data->dialect->title);
}

static bool expect(Reader *reader, const char *text) {
    return accept(reader, text) || refuse(reader, arena_printf(reader->arena, "expected %s", text));
}

static const char *take_text(Reader *reader) {
    return reader->at->kind == TOKEN_END ? "" : reader->at++->text;
}

static const char *take_name(Reader *reader) {
    bool folds = dialect_has(reader->data->dialect, FOLDS_NAMES) && !reader->at->quote;
    const char *name = take_text(reader);
    return folds ? arena_take(reader->arena, g_ascii_strdown(name, -1)) : name;
}

static bool read_value(Reader *reader, Value *value) {
    const Dialect *dialect = reader->data->dialect;
    if (reader->at->kind == TOKEN_WORD && reader->at[1].kind == TOKEN_STRING &&
        sql_starts_with(reader->at->text, "DATE TIME TIMESTAMP"))
        reader->at++;
    const char *sign = accept(reader, "-") ? "-" : "";
    const Token *token = reader->at;
    if (token->kind == TOKEN_NUMBER) {
        if (!value_parse_number(arena_printf(reader->arena, "%s%s", sign, token->text), dialect,
                                value))
            return refuse(reader, "this number cannot be read");
    } else if (*sign) {
        return refuse(reader, "this is not a plain value");
    } else if (token->kind == TOKEN_STRING ||
               (token->quote == '"' && dialect_has(dialect, DOUBLE_QUOTES_ARE_TEXT))) {
        *value = value_text(token->text);
    } else if (token_is(token, "TRUE") || token_is(token, "FALSE")) {
        *value = value_integer(token_is(token, "TRUE"));
    } else if (token_is(token, "NULL")) {
        *value = value_null();
    } else {
        return refuse(reader, "this is not a plain value");
    }
    reader->at++;
    return true;
}

static bool read_columns(Reader *reader, const Table *table, IntList *listed) {
    if (!accept(reader, "(")) {
        for (int i = 0; i < table->columns.count; i++)
            LIST_PUSH(reader->arena, listed, i);
        return true;
    }
    do {
        Span span = reader->at->span;
        int column = table_find_column(reader->schema, table, take_name(reader));
        if (column < 0)
            return error_at(reader->error, ERROR_INPUT, reader->source, span,
                            "`%s` has no such column", table->name);
        LIST_PUSH(reader->arena, listed, column);
    } while (accept(reader, ","));
    return expect(reader, ")");
}

/* An INSERT whose parameters are numbered as the table's columns. */
static Cursor prepare_insert(Reader *reader, const Table *table, IntList listed) {
    const char *name = store_name_of(reader->arena, table);
    g_autoptr(GString) values = g_string_new(NULL);
    for (int i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        g_string_append_printf(values, "%s", i > 0 ? ", " : "");
        if (column->definition->syntax.numbers_itself ||
            g_str_has_suffix(column->definition->syntax.type.name, "serial")) {
            g_string_append_printf(values, "coalesce(?%d, ", i + 1);
            append_quoted(values, "(SELECT max(", column->name);
            append_quoted(values, ") + 1 FROM ", name);
            g_string_append(values, "), 1)");
        } else if (column->definition->syntax.has_default && !LIST_HAS(listed, i)) {
            refuse(reader,
                   arena_printf(reader->arena, "`%s` needs a value: defaults are not computed",
                                column->name));
            return (Cursor){.failed = true};
        } else {
            g_string_append_printf(values, "?%d", i + 1);
        }
    }
    return cursor_format(&reader->data->sandbox, "INSERT INTO \"%w\" VALUES (%s)", name,
                         values->str);
}

static bool read_row(Reader *reader, IntList listed, Cursor *insert) {
    Span start = reader->at->span;
    LIST_FOREACH (column, listed) {
        Value value = {0};
        if (!expect(reader, column == listed.items ? "(" : ",") || !read_value(reader, &value))
            return false;
        cursor_bind(insert, *column + 1, value);
    }
    return expect(reader, ")") &&
           (cursor_run(insert, NULL) ||
            store_refuse_row(reader->data, reader->source, start, reader->error));
}

/* INSERT [INTO] name [(columns)] [OVERRIDING SYSTEM VALUE] VALUES (values), ... */
static bool read_insert(Reader *reader) {
    accept(reader, "INTO");
    Span span = reader->at->span;
    const char *name = take_name(reader);
    const char *qualifier = accept(reader, ".") ? name : NULL;
    const Table *table =
        schema_find_table(reader->schema, qualifier, qualifier ? take_name(reader) : name);
    if (!table)
        return error_at(reader->error, ERROR_INPUT, reader->source, span, "there is no such table");
    IntList listed = {0};
    if (!read_columns(reader, table, &listed))
        return false;
    if (accept(reader, "OVERRIDING") && accept(reader, "SYSTEM"))
        accept(reader, "VALUE");
    g_auto(Cursor) insert = prepare_insert(reader, table, listed);
    if (insert.failed || !expect(reader, "VALUES"))
        return store_fail(reader->data, reader->source->name, reader->error);
    do {
        if (!read_row(reader, listed, &insert))
            return false;
    } while (accept(reader, ","));
    return reader->at->kind == TOKEN_END || expect(reader, ";");
}

/* Scripts */

static bool writes_rows(const Token *first) {
    return first->kind == TOKEN_WORD &&
           sql_starts_with(first->text, "INSERT REPLACE UPDATE DELETE COPY LOAD MERGE TRUNCATE");
}

static bool read_rows(Reader *reader) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    Lexer lexer = lexer_start(arena, reader->data->dialect, reader->source,
                              source_span(reader->source), reader->error);
    reader->arena = scratch;
    if (g_regex_match_simple("^\\\\copy ", reader->source->text,
                             G_REGEX_MULTILINE | G_REGEX_CASELESS, 0))
        store_note(reader->data, "%s: \\copy is passed over; give its file with --data.",
                   reader->source->name);
    for (TokenList tokens = {0}; lexer_next_statement(&lexer, scratch, &tokens);) {
        reader->at = tokens.items;
        if (!writes_rows(reader->at))
            continue;
        if (!accept(reader, "INSERT"))
            return refuse(reader, "this statement cannot be run here");
        if (!read_insert(reader))
            return false;
    }
    return reader->error->kind == ERROR_NONE;
}

/* Appends the script without the statements that write rows. Its lines keep their numbers. */
static bool append_definitions(GString *ddl, const Dialect *dialect, const Source *script,
                               Error *error) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    Lexer lexer = lexer_start(arena, dialect, script, source_span(script), error);
    EditList edits = {0};
    for (TokenList tokens = {0}; lexer_next_statement(&lexer, scratch, &tokens);) {
        Span span = span_join(tokens.items[0].span, tokens.items[tokens.count - 1].span);
        if (!writes_rows(tokens.items))
            continue;
        size_t lines = 0;
        for (int i = span.start; i < span.end; i++)
            lines += script->text[i] == '\n';
        edits_replace(arena, &edits, span, memset(arena_alloc(arena, lines + 1), '\n', lines));
    }
    g_string_append(ddl, edits_apply(arena, script, edits));
    return error->kind == ERROR_NONE;
}

/*
 * The joined text has the first script's name, which would mislead for a fault in another.
 * `starts` has the offset of each script in that text.
 */
static bool place_in_script(const DataSet *data, SourceList scripts, const int *starts,
                            Error *error) {
    int line = source_position(data->schema, error->span.start).line;
    for (int i = 1; i < scripts.count; i++) {
        g_autoptr(Arena) arena = arena_new();
        Error own = {0};
        parse_ddl(arena, data->dialect, scripts.items[i], &(DdlScript){0}, &own);
        int lines_before = source_position(data->schema, starts[i]).line - 1;
        if (own.code == error->code &&
            lines_before + source_position(scripts.items[i], own.span.start).line == line)
            *error = own;
    }
    return false;
}

bool load_foreign(DataSet *data, SourceList scripts, bool rows, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) ddl = g_string_new(NULL);
    int *starts = ARENA_ARRAY(arena, int, scripts.count);
    for (int i = 0; i < scripts.count; i++) {
        starts[i] = (int)g_string_append(ddl, i > 0 ? "\n;\n" : "")->len;
        if (!append_definitions(ddl, data->dialect, scripts.items[i], error))
            return false;
    }
    data->schema =
        source_from_text(data->arena, scripts.count > 0 ? scripts.items[0]->name : "schema",
                         arena_strdup(data->arena, ddl->str));
    data->catalog = catalog_load(data->arena, data->dialect, data->schema, error);
    if (!data->catalog)
        return place_in_script(data, scripts, starts, error);
    Reader reader = {data, arena, schema_new(arena, data->catalog), .error = error};
    LIST_FOREACH (table, reader.schema->tables)
        if (!create_storage(&reader, *table))
            return false;
    for (int i = rows ? 0 : 1; i < scripts.count; i++) {
        reader.source = scripts.items[i];
        if (!read_rows(&reader))
            return false;
    }
    return true;
}
