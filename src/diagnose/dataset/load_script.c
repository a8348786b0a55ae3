/* Scripts in the SQLite dialect, such as the output of .dump. */
#include "diagnose/dataset/load.h"

#include "base/language.h"
#include "base/source.h"
#include "diagnose/dataset/scan.h"
#include "diagnose/dataset/statements.h"
#include "engine/sqlite/text.h"

typedef struct {
    DataSet *data;
    const Source *source;
    Error *error;
    TextList earlier; /* the tables and views that other files have made */
    Arena *arena;
    TextList postponed; /* where each write begins, from the first whose table is yet to come */
} Script;

/* The end of the statement, for those that are passed over and those that SQLite rejects. */
static const char *statement_end(const char *start) {
    for (const char *end = strchr(start, ';'); end; end = strchr(end + 1, ';')) {
        g_autofree char *statement = g_strndup(start, end + 1 - start);
        if (sqlite_is_complete(statement))
            return end + 1;
    }
    return start + strlen(start);
}

static Span first_line(const Script *script, const char *start) {
    int at = (int)(start - script->source->text);
    return (Span){at, at + (int)strcspn(start, "\r\n")};
}

static bool forbid(const Script *script, const char *start, const char *what) {
    error_at(script->error, ERROR_INPUT, script->source, first_line(script, start),
             _("%s is not allowed in a data script"), what);
    return error_hint(script->error,
                      _("a script may create tables and fill them, and nothing else"));
}

/* Our lexer names what SQLite takes for a part of a name, such as a no-break space. */
static bool blame_character(const Script *script, const char *start) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    Span rest = {first_line(script, start).start, script->source->length};
    Error fault = {0};
    Lexer lexer = lexer_start(arena, script->data->dialect, script->source, rest, &fault);
    lexer_next_statement(&lexer, scratch, &(TokenList){0});
    if (!*fault.hint || fault.code == ERROR_TOO_COMPLEX)
        return false;
    *script->error = fault;
    return true;
}

static bool fail(const Script *script, const char *start) {
    DataSet *data = script->data;
    if (data->sandbox.denied)
        return forbid(script, start, _(data->sandbox.denied));
    if (script->error->kind != ERROR_NONE ||
        store_hit_limit(data, script->source->name, script->error) ||
        blame_character(script, start))
        return false;
    SqliteFailure failure = sandbox_failure(&data->sandbox);
    const char *blamed = start + MAX(0, failure.offset);
    Span span = first_line(script, blamed);
    if (blamed > start)
        span.end = span.start + (int)strcspn(blamed, " \t\r\n");
    const char *message = failure.message;
    error_at(script->error, ERROR_INPUT, script->source, span, _("SQLite rejects this: %s"),
             message);
    if (g_str_has_prefix(message, "NOT NULL"))
        return store_hint_at_counters(data, script->error);
    if (!strstr(message, "syntax error") && !strstr(message, "unrecognized token"))
        return false;
    if (blamed > start && sql_starts_with(blamed, "CREATE INSERT UPDATE DELETE DROP ALTER COMMIT"))
        return error_hint(script->error, _("end the statement before it with `;`"));
    return error_hint(script->error, "%s", dialect_advice());
}

/* These only tune how a file is written, so dumps have them and the rows are the same without. */
static bool is_idle_pragma(const char *start) {
    return sql_starts_with(sql_skip_filler(start + strlen("PRAGMA")),
                           "foreign_keys defer_foreign_keys journal_mode synchronous encoding "
                           "user_version application_id page_size cache_size auto_vacuum optimize");
}

/* What decides the values that a column holds: its name, its affinity and its default. */
static TextList describe_columns(Sandbox *sandbox, Arena *arena, const char *table) {
    const char *sql = "SELECT lower(%s) FROM pragma_table_xinfo(%Q)";
    TextList columns =
        sandbox_texts(sandbox, arena, sql, "name || ifnull(' ' || dflt_value, '')", table);
    TextList types = sandbox_texts(sandbox, arena, sql, "type", table);
    for (int i = 0; i < MIN(columns.count, types.count); i++)
        columns.items[i] =
            arena_printf(arena, "%s %d", columns.items[i],
                         type_of_column(dialect_get(SQLITE), types.items[i], -1, -1).affinity);
    return columns;
}

/* Whether the statement creates `table` with the columns that it has, in the same order. */
static bool creates_alike(const Script *script, Arena *arena, const char *sql, const char *table) {
    g_auto(Sandbox) scratch = {TRUST_OWN, script->data->sandbox.deadline};
    if (sandbox_open_hardened(&scratch))
        sandbox_execute(&scratch, "%s", sql);
    TextList again = describe_columns(&scratch, arena, table);
    TextList first = describe_columns(&script->data->sandbox, arena, table);
    return strcmp(text_list_join(arena, again, ","), text_list_join(arena, first, ",")) == 0;
}

/* A dump may create again what the schema has, but not otherwise, nor what has its rows already. */
static bool check_creation(const Script *script, const char *start) {
    DataSet *data = script->data;
    g_autoptr(Arena) arena = arena_new();
    Span rest = {first_line(script, start).start, script->source->length};
    ScriptStatement statement;
    if (!script_next(script_open(arena, data->dialect, script->source, rest, &(Error){0}),
                     &statement) ||
        statement.object != OBJECT_TABLE)
        return true;
    data->sandbox.trust = TRUST_OWN;
    const char *table = store_find_table(data, arena, statement.name.text);
    if (!table || !text_list_has(script->earlier, table))
        return true;
    const char *sql = arena_strndup(arena, start, statement.span.end - rest.start);
    if (!creates_alike(script, arena, sql, table))
        return error_at(script->error, ERROR_INPUT, script->source, first_line(script, start),
                        _("`%s` was created before, with other columns, types or defaults, or in "
                          "another order"),
                        table);
    if (statement.if_needed || !store_has_rows(data, table))
        return true;
    error_at(script->error, ERROR_INPUT, script->source, first_line(script, start),
             _("`%s` was created and filled before"), table);
    return error_hint(script->error,
                      _("if the files are two versions of the same data, give only one"));
}

/* After SQLite has refused a statement: whether the rows are the same without it. */
static bool can_be_left_out(const Script *script) {
    const char *message = sandbox_failure(&script->data->sandbox).message;
    return g_str_has_prefix(message, "no such table: sqlite_s") || /* its counters and statistics */
           (script->earlier.count > 0 && g_str_has_suffix(message, " already exists"));
}

/* Returns where the next statement begins, or NULL on failure. */
static const char *run_statement(const Script *script, const char *start, bool wanted) {
    DataSet *data = script->data;
    const char *rest = NULL;
    data->sandbox.trust = TRUST_SCRIPT;
    g_auto(Cursor) cursor = cursor_open(&data->sandbox, start, -1, &rest);
    if (cursor.failed && can_be_left_out(script))
        return statement_end(start);
    if (!cursor.failed &&
        (!wanted || (cursor_run(&cursor, NULL) && !deadline_passed(data->sandbox.deadline))))
        return rest;
    fail(script, start);
    return NULL;
}

/* Files that are joined in the order of their names have their rows before their schema. */
static const char *load_write(Script *script, const char *start, bool wanted) {
    if (script->postponed.count == 0) {
        const char *rest = run_statement(script, start, wanted);
        if (rest || !strstr(script->error->message, "no such table: "))
            return rest;
        *script->error = (Error){0};
    }
    LIST_PUSH(script->arena, &script->postponed, start);
    return statement_end(start);
}

/* Returns where the next statement begins, or NULL on failure. */
static const char *load_statement(Script *script, const char *start, bool rows) {
    if (*start == '.' && sql_starts_with(start + 1, "headers header mode nullvalue width echo"))
        return start + strcspn(start, "\n");
    if (sql_starts_with(start, "PRAGMA") && is_idle_pragma(start))
        return statement_end(start);
    const char *barred = *start == '.'                      ? _("a command of the sqlite3 shell")
                         : sql_starts_with(start, "PRAGMA") ? _("this PRAGMA")
                         : sql_starts_with(start, "VACUUM") ? "VACUUM"
                                                            : NULL;
    if (barred) {
        forbid(script, start, barred);
        return NULL;
    }
    if (script->earlier.count > 0 && sql_starts_with(start, "CREATE") &&
        !check_creation(script, start))
        return NULL;
    if (!sql_starts_with(start, "INSERT REPLACE UPDATE DELETE WITH"))
        return run_statement(script, start, !sql_starts_with(start, "SELECT"));
    return load_write(script, start, rows);
}

bool load_script(DataSet *data, const Source *source, bool rows, bool *only_creates, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    int length = sql_length_before_fence(source->text);
    if (length >= 0)
        source = source_from_text(data->arena, source->name,
                                  arena_strndup(data->arena, source->text, length));
    Script script = {data, source, error, sandbox_tables(&data->sandbox, arena, true), arena};
    *only_creates = true;
    const char *at = source->text;
    while (at && *(at = sql_skip_filler(at))) {
        *only_creates = *only_creates && sql_starts_with(at, "CREATE");
        at = load_statement(&script, at, rows);
    }
    bool loaded = at && LIST_ALL(start, script.postponed, run_statement(&script, *start, rows));
    data->sandbox.trust = TRUST_OWN;
    return loaded &&
           (!sandbox_in_transaction(&data->sandbox) || sandbox_execute(&data->sandbox, "COMMIT") ||
            store_fail(data, source->name, error));
}

bool load_check_counters(DataSet *data, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    TextList tables = sandbox_tables(&data->sandbox, arena, false);
    LIST_FOREACH (table, tables) {
        const char *sql = "SELECT %s FROM pragma_table_info(%Q) WHERE type LIKE '%%serial%%' OR "
                          "type LIKE '%%auto_increment%%' OR type LIKE '%%identity%%'";
        TextList names = sandbox_texts(&data->sandbox, arena, sql, "name", *table);
        TextList types = sandbox_texts(&data->sandbox, arena, sql, "type", *table);
        for (int i = 0; i < MIN(names.count, types.count); i++) {
            g_auto(Cursor) unnumbered =
                cursor_format(&data->sandbox, "SELECT 1 FROM \"%w\" WHERE \"%w\" IS NULL", *table,
                              names.items[i]);
            if (!cursor_step(&unnumbered))
                continue;
            error_set(error, ERROR_INPUT, _("SQLite does not know %s, so `%s.%s` is left NULL"),
                      types.items[i], *table, names.items[i]);
            return error_hint(error, _("%s; SQLite numbers an INTEGER PRIMARY KEY"),
                              dialect_advice());
        }
    }
    return true;
}
