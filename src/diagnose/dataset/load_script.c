/* Scripts in the SQLite dialect, such as the output of .dump. */
#include "diagnose/dataset/load.h"

#include "base/source.h"
#include "diagnose/dataset/scan.h"
#include "engine/sqlite/text.h"
#include "sql/syntax/lexer.h"

typedef struct {
    DataSet *data;
    const Source *source;
    Error *error;
    bool follows_schema; /* other files have made tables */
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
             "%s is not allowed in a data script", what);
    return error_hint(script->error, "a script may create tables and fill them, and nothing else");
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
        return forbid(script, start, data->sandbox.denied);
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
    error_at(script->error, ERROR_INPUT, script->source, span, "SQLite rejects this: %s", message);
    if (!strstr(message, "syntax error") && !strstr(message, "unrecognized token"))
        return false;
    if (blamed > start && sql_starts_with(blamed, "CREATE INSERT UPDATE DELETE DROP ALTER COMMIT"))
        return error_hint(script->error, "end the statement before it with `;`");
    return error_hint(script->error, "for another dialect's SQL, give --dialect postgres or mysql");
}

/* These only tune how a file is written, so dumps have them and the rows are the same without. */
static bool is_idle_pragma(const char *start) {
    return sql_starts_with(sql_skip_filler(start + strlen("PRAGMA")),
                           "foreign_keys defer_foreign_keys journal_mode synchronous encoding "
                           "user_version application_id page_size cache_size auto_vacuum optimize");
}

/* Whether the statement creates `table` with the columns that it has, in the same order. */
static bool creates_alike(const Script *script, Arena *arena, const char *sql, const char *table) {
    g_auto(Sandbox) scratch = {TRUST_OWN, script->data->sandbox.deadline};
    if (sandbox_open_hardened(&scratch))
        sandbox_execute(&scratch, "%s", sql);
    TextList again = store_column_names(&scratch, arena, table);
    TextList first = store_column_names(&script->data->sandbox, arena, table);
    bool alike = again.count == first.count;
    for (int i = 0; alike && i < first.count; i++)
        alike = strcmp(again.items[i], first.items[i]) == 0;
    return alike;
}

/* A dump creates again what the schema has. Returns the statement's end if it can be left out. */
static const char *pass_repetition(const Script *script, const char *start) {
    g_autoptr(Arena) arena = arena_new();
    const char *message = arena_strdup(arena, sandbox_failure(&script->data->sandbox).message);
    if (g_str_has_prefix(message, "no such table: sqlite_s")) /* its counters and statistics */
        return statement_end(start);
    if (!script->follows_schema || !g_str_has_suffix(message, " already exists"))
        return NULL;
    const char *end = statement_end(start);
    if (!g_str_has_prefix(message, "table "))
        return end;
    const Source said = {"", message, (int)strlen(message)};
    TokenList words = {0};
    lex(arena, script->data->dialect, &said, (Span){0, said.length}, &words, &(Error){0});
    const char *table = words.count > 1 ? words.items[1].text : "";
    script->data->sandbox.trust = TRUST_OWN;
    if (creates_alike(script, arena, arena_strndup(arena, start, end - start), table))
        return end;
    error_at(script->error, ERROR_INPUT, script->source, first_line(script, start),
             "`%s` was created before, with other columns or in another order", table);
    return NULL;
}

/* Returns where the next statement begins, or NULL on failure. */
static const char *run_statement(const Script *script, const char *start, bool wanted) {
    DataSet *data = script->data;
    const char *rest = NULL;
    data->sandbox.trust = TRUST_SCRIPT;
    g_auto(Cursor) cursor = cursor_open(&data->sandbox, start, -1, &rest);
    if (cursor.failed && (rest = pass_repetition(script, start)))
        return rest;
    if (!cursor.failed &&
        (!wanted || (cursor_run(&cursor, NULL) && !deadline_passed(data->sandbox.deadline))))
        return rest;
    fail(script, start);
    return NULL;
}

/* Returns where the next statement begins, or NULL on failure. */
static const char *load_statement(const Script *script, const char *start, bool rows) {
    if (*start == '.' && sql_starts_with(start + 1, "headers header mode nullvalue width echo"))
        return start + strcspn(start, "\n");
    if (sql_starts_with(start, "PRAGMA") && is_idle_pragma(start))
        return statement_end(start);
    const char *barred = *start == '.'                      ? "a command of the sqlite3 shell"
                         : sql_starts_with(start, "PRAGMA") ? "this PRAGMA"
                         : sql_starts_with(start, "VACUUM") ? "VACUUM"
                                                            : NULL;
    if (barred) {
        forbid(script, start, barred);
        return NULL;
    }
    bool writes_rows = sql_starts_with(start, "INSERT REPLACE UPDATE DELETE WITH");
    return run_statement(script, start, writes_rows ? rows : !sql_starts_with(start, "SELECT"));
}

bool load_script(DataSet *data, const Source *source, bool rows, bool *only_creates, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    int length = sql_length_before_fence(source->text);
    if (length >= 0)
        source = source_from_text(data->arena, source->name,
                                  arena_strndup(data->arena, source->text, length));
    Script script = {data, source, error, sandbox_tables(&data->sandbox, arena, false).count > 0};
    *only_creates = true;
    const char *at = source->text;
    while (at && *(at = sql_skip_filler(at))) {
        *only_creates = *only_creates && sql_starts_with(at, "CREATE");
        at = load_statement(&script, at, rows);
    }
    data->sandbox.trust = TRUST_OWN;
    return at &&
           (!sandbox_in_transaction(&data->sandbox) || sandbox_execute(&data->sandbox, "COMMIT") ||
            store_fail(data, source->name, error));
}
