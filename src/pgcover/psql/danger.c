#include "pgcover/psql/danger.h"

#include "base/words.h"

/* The depth and the steps keep the time linear in the text, however its strings nest. */
enum { DEEPEST_BODY = 12, LONGEST_SLEEP_SECONDS = 5, STEPS_A_BYTE = 64 };

static const char TOO_INTRICATE[] = "code that nests too deeply to be screened";

static const char FILE_FUNCTIONS[] =
    "lo_export lo_import pg_file_read pg_file_rename pg_file_sync pg_file_unlink pg_file_write "
    "pg_logdir_ls pg_ls_dir pg_read_binary_file pg_read_file pg_read_file_old pg_stat_file";
static const char SLEEP_FUNCTIONS[] = "pg_sleep pg_sleep_for pg_sleep_until";
static const char EXECUTING_FUNCTIONS[] =
    "connectby crosstab crosstab2 crosstab3 crosstab4 dblink dblink_exec dblink_open "
    "dblink_send_query query_to_xml query_to_xml_and_xmlschema query_to_xmlschema ts_rewrite "
    "ts_stat xpath_table";
static const char UNTRUSTED_LANGUAGES[] =
    "c pljavau plluau plperlu plpython2u plpython3u plpythonu plr plsh pltclu";
static const char FILE_EXTENSIONS[] = "adminpack file_fdw";
static const char QUOTING_SETTINGS[] = "client_encoding names standard_conforming_strings";

/* How the C names of the functions above begin. */
static const char *const HARMFUL_INTERNALS[] = {
    "be_lo_export",          "be_lo_import", "pg_ls_dir",
    "pg_read_binary_file",   "pg_read_file", "pg_sleep",
    "pg_stat_file",          "query_to_xml", "ts_stat",
    "tsquery_rewrite_query",
};

typedef enum {
    CODE_SENT,     /* by psql */
    CODE_BODY,     /* of a routine, or a string that is executed */
    CODE_POSSIBLE, /* a string that something might execute */
} CodeKind;

typedef struct {
    PsqlToken token;
    const char *value;
    int brackets; /* open before it, in its statement */
} Lexeme;

typedef struct {
    Arena *arena;
    DangerState *state;
    int64_t *steps; /* left; a string may be read in several ways at each depth */
    bool backslashes_escape;
    CodeKind kind;
    int depth;
    LIST(Lexeme) items;
    int cause; /* the item that a rule blames */
} Code;

/* Looks at the item `at`, and returns a reason or NULL. */
typedef const char *(*Rule)(Code *code, int at);

static const char *find_in_code(Code *code, const char *sql);

static Lexeme item_at(const Code *code, int at) {
    return at >= 0 && at < code->items.count ? code->items.items[at] : (Lexeme){.value = ""};
}

static PsqlTokenKind kind_at(const Code *code, int at) {
    return item_at(code, at).token.kind;
}

/* A keyword or a symbol. */
static bool is(const Code *code, int at, const char *words) {
    PsqlTokenKind kind = kind_at(code, at);
    return kind != PSQL_STRING && kind != PSQL_QUOTED_NAME &&
           keyword_in(item_at(code, at).value, words);
}

/* A name, however it is quoted. */
static bool names(const Code *code, int at, const char *words) {
    return keyword_in(item_at(code, at).value, words);
}

static bool ends_statement(const Code *code, int at) {
    return --*code->steps < 0 || kind_at(code, at) == PSQL_END || is(code, at, ";");
}

static bool starts_statement(const Code *code, int at) {
    return ends_statement(code, at - 1) || is(code, at - 1, "atomic") ||
           (code->kind != CODE_SENT && is(code, at - 1, "begin else loop then"));
}

static const char *find_in_text(Code *code, const char *text, CodeKind kind) {
    *code->steps -= (int64_t)strlen(text);
    if (code->depth == DEEPEST_BODY || *code->steps < 0)
        return TOO_INTRICATE;
    g_autoptr(Arena) scratch = arena_new();
    Code inner = {
        scratch,        code->state, code->steps, code->backslashes_escape, MAX(kind, code->kind),
        code->depth + 1};
    return find_in_code(&inner, text);
}

static const char *find_in_string(Code *code, int at, CodeKind kind) {
    code->cause = at;
    return kind_at(code, at) == PSQL_STRING ? find_in_text(code, item_at(code, at).value, kind)
                                            : NULL;
}

/* Screens each string of an expression, and then all of them joined, with $1 for what else is
 * there. An expression with such a part can make any string into SQL. */
static const char *find_in_expression(Code *code, int first) {
    g_autoptr(GString) joined = g_string_new(NULL);
    int brackets = item_at(code, first).brackets;
    int strings = 0;
    bool unknown = false;
    for (int at = first; !ends_statement(code, at) && item_at(code, at).brackets >= brackets &&
                         !is(code, at, "execute into loop using");
         at++) {
        const char *reason = find_in_string(code, at, CODE_BODY);
        if (reason)
            return reason;
        if (kind_at(code, at) == PSQL_STRING) {
            g_string_append(joined, item_at(code, at).value);
            strings++;
            unknown = false;
        } else if (!is(code, at, "|| ( )")) {
            g_string_append(joined, unknown ? "" : " $1 ");
            code->state->runs_any_string = unknown = true;
        }
    }
    code->cause = first;
    return strings > 1 ? find_in_text(code, joined->str, CODE_BODY) : NULL;
}

static const char *check_copy(Code *code, int at) {
    if (is(code, at + 1, ":= = from"))
        return NULL;
    int brackets = item_at(code, at).brackets;
    for (at++; !ends_statement(code, at) || item_at(code, at).brackets > brackets; at++) {
        if (item_at(code, at).brackets > brackets || !is(code, at, "from to") ||
            is(code, at - 1, "."))
            continue;
        code->cause = MIN(at + 1, code->items.count - 1);
        if (is(code, at + 1, "program"))
            return "COPY to or from a program";
        return kind_at(code, at + 1) == PSQL_WORD ? NULL : "COPY to or from a file";
    }
    return NULL;
}

static const char *check_load(Code *code, int at) {
    static const char OWN_FOLDER[] = "$libdir/";
    if (kind_at(code, at + 1) == PSQL_WORD || is(code, at + 1, ":= = ;") ||
        (code->kind == CODE_POSSIBLE && kind_at(code, at + 1) != PSQL_STRING))
        return NULL;
    const char *file = item_at(code, at + 1).value;
    if (g_str_has_prefix(file, OWN_FOLDER))
        file += strlen(OWN_FOLDER);
    return kind_at(code, at + 1) != PSQL_STRING || strchr(file, '/') ? "LOAD of a path" : NULL;
}

static const char *check_language(const Code *code, int at) {
    return names(code, at, UNTRUSTED_LANGUAGES) ? "an untrusted language" : NULL;
}

static const char *check_internal(const char *function) {
    for (size_t i = 0; i < G_N_ELEMENTS(HARMFUL_INTERNALS); i++)
        if (g_str_has_prefix(function, HARMFUL_INTERNALS[i]))
            return "an internal function that reaches files, sleeps or runs SQL";
    return NULL;
}

/* The clauses of CREATE FUNCTION, CREATE PROCEDURE or DO. */
static const char *check_routine(Code *code, int first) {
    bool is_block = is(code, first, "do");
    int brackets = item_at(code, first).brackets;
    bool internal = false;
    int end = first;
    for (; !ends_statement(code, end); end++) {
        if (item_at(code, end).brackets > brackets || !is(code, end, "language"))
            continue;
        code->cause = end + 1;
        if (check_language(code, end + 1))
            return check_language(code, end + 1);
        internal |= names(code, end + 1, "internal");
    }
    for (int at = first; at < end; at++) {
        const char *reason = NULL;
        code->cause = at;
        /* With an empty body, the function's own name is that of the C function. */
        if (internal)
            reason = check_internal(item_at(code, at).value);
        else if (is_block || is(code, at - 1, "as"))
            reason = find_in_string(code, at, CODE_BODY);
        if (reason)
            return reason;
    }
    return NULL;
}

static int extension_name(const Code *code, int at) {
    return at + (is(code, at, "if") ? 3 : 0);
}

static const char *check_create(Code *code, int first) {
    int at = first + 1;
    while (is(code, at, "or procedural replace trusted"))
        at++;
    if (is(code, at, "function procedure"))
        return check_routine(code, first);
    if (is(code, at, "tablespace")) {
        for (; !ends_statement(code, at); at++)
            if (is(code, at, "location") && !is(code, at + 1, "location") &&
                *item_at(code, at + 1).value)
                return "a tablespace in a folder";
        return NULL;
    }
    if (!is(code, at, "extension language"))
        return NULL;
    code->cause = at = extension_name(code, at + 1);
    if (names(code, at, FILE_EXTENSIONS))
        return "an extension that reaches files";
    /* Transforms, such as hstore_plperlu, bring their language with them. */
    const char *suffix = strrchr(item_at(code, at).value, '_');
    return suffix && strlen(suffix) > 2 && keyword_in(suffix + 1, UNTRUSTED_LANGUAGES)
               ? "an untrusted language"
               : check_language(code, at);
}

static const char *check_alter(Code *code, int at) {
    if (is(code, at + 1, "system"))
        return "ALTER SYSTEM";
    at += is(code, at + 1, "procedural");
    bool renames = is(code, at + 1, "language") && is(code, at + 3, "rename");
    return renames && names(code, at + 2, "internal") ? "an untrusted language"
           : renames                                  ? check_language(code, at + 2)
                                                      : NULL;
}

/* The setting that SET or set_config at this item changes; -1 if it is neither. */
static int setting_at(const Code *code, int at) {
    if (names(code, at, "set_config") && is(code, at + 1, "("))
        return at + 2;
    return is(code, at, "set") ? at + 1 + is(code, at + 1, "local session") : -1;
}

static const char *check_strictly(Code *code, int at) {
    if (code->state->mode != PSQL_SCREEN_STRICT || code->kind == CODE_POSSIBLE)
        return NULL;
    bool starts = starts_statement(code, at);
    if (names(code, setting_at(code, at), "role") && (starts || !is(code, at, "set")))
        return "SET ROLE (in strict mode)";
    if (!starts || is(code, at + 1, ":= ="))
        return NULL;
    if (is(code, at, "create") && is(code, at + 1, "extension"))
        return "CREATE EXTENSION (in strict mode)";
    if (is(code, at, "do") && !is(code, at + 1, "nothing"))
        return "DO (in strict mode)";
    if (is(code, at, "vacuum"))
        return "VACUUM (in strict mode)";
    return is(code, at, "analyse analyze") ? "ANALYZE (in strict mode)" : NULL;
}

static const char *check_statement(Code *code, int at) {
    static const struct {
        const char *word;
        Rule rule;
    } RULES[] = {{"alter", check_alter},
                 {"copy", check_copy},
                 {"create", check_create},
                 {"do", check_routine},
                 {"load", check_load}};
    if (kind_at(code, at) == PSQL_WORD && starts_statement(code, at))
        for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++)
            if (is(code, at, RULES[i].word))
                return RULES[i].rule(code, at);
    return NULL;
}

/* A function is called as f(x) or x.f, or named in a definition; a column is none of these. */
static bool is_function(const Code *code, int at) {
    if (kind_at(code, at) == PSQL_STRING)
        return is(code, at - 1, "=") && (is(code, at - 2, "function procedure") ||
                                         g_str_has_suffix(item_at(code, at - 2).value, "func"));
    return is(code, at + 1, "(") || is(code, at - 1, ". = function routine") ||
           (code->kind == CODE_BODY && code->items.count == 1);
}

static bool is_short_sleep(const Code *code, int at) {
    static const char UNITS_OF_A_SECOND_OR_LESS[] =
        "microsecond microseconds millisecond milliseconds ms s sec second seconds secs us";
    int argument = at + 2 + is(code, at + 2, "interval");
    int close = argument + (is(code, argument + 1, "::") ? 3 : 1);
    if (names(code, at, "pg_sleep_until") || !is(code, at + 1, "(") || !is(code, close, ")") ||
        (kind_at(code, argument) != PSQL_NUMBER && kind_at(code, argument) != PSQL_STRING))
        return false;
    char *unit = NULL;
    double amount = g_ascii_strtod(item_at(code, argument).value, &unit);
    unit += strspn(unit, " ");
    if (*unit && !keyword_in(unit, UNITS_OF_A_SECOND_OR_LESS))
        return false;
    return amount / (*unit && g_ascii_tolower(*unit) != 's' ? 1000 : 1) <= LONGEST_SLEEP_SECONDS;
}

static const char *check_function(Code *code, int at) {
    if (names(code, at, FILE_FUNCTIONS) && is_function(code, at))
        return "a function that reaches files";
    if (names(code, at, SLEEP_FUNCTIONS) && is_function(code, at) && !is_short_sleep(code, at))
        return "a sleep that may be longer than 5 seconds";
    if (names(code, at, EXECUTING_FUNCTIONS) && is(code, at + 1, "(") &&
        code->kind != CODE_POSSIBLE)
        return find_in_expression(code, at + 2);
    return NULL;
}

static const char *check_execute(Code *code, int at) {
    bool is_dynamic = code->kind == CODE_BODY && is(code, at, "execute") &&
                      !is(code, at + 1, "function on procedure");
    return is_dynamic ? find_in_expression(code, at + 1) : NULL;
}

static const char *check_setting(Code *code, int at) {
    int setting = setting_at(code, at);
    code->state->quoting_changed |= names(code, setting, QUOTING_SETTINGS);
    return names(code, setting, "dynamic_library_path") ? "LOAD of a path" : NULL;
}

/* A row of pg_proc can turn any function into any other. */
static const char *check_catalog(Code *code, int at) {
    if (!names(code, at, "pg_language pg_proc"))
        return NULL;
    at -= is(code, at - 1, ".") ? 3 : 1;
    at -= is(code, at, "only");
    return is(code, at, "copy into update") ? "a write to the catalog of functions" : NULL;
}

static const char *check_any_string(Code *code, int at) {
    return code->state->runs_any_string ? find_in_string(code, at, CODE_POSSIBLE) : NULL;
}

static void read_items(Code *code, const char *sql) {
    PsqlLexer lexer = {sql, (int)strlen(sql), .as_server = true,
                       .backslashes_escape = code->backslashes_escape};
    int brackets = 0;
    for (PsqlToken token; (token = psql_next_code(&lexer)).kind != PSQL_END;) {
        LIST_PUSH(code->arena, &code->items,
                  (Lexeme){token, psql_token_value(code->arena, sql, token), brackets});
        brackets += psql_token_is(sql, token, "(") - (brackets && psql_token_is(sql, token, ")"));
        if (psql_token_is(sql, token, ";"))
            code->items.items[code->items.count - 1].brackets = brackets = 0;
    }
}

static const char *find_in_code(Code *code, const char *sql) {
    static const Rule RULES[] = {check_strictly, check_statement, check_function,  check_execute,
                                 check_setting,  check_catalog,   check_any_string};
    read_items(code, sql);
    for (int at = 0; at < code->items.count; at++) {
        PsqlTokenKind kind = kind_at(code, at);
        if (kind != PSQL_WORD && kind != PSQL_QUOTED_NAME && kind != PSQL_STRING)
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++) {
            code->cause = at;
            const char *reason = RULES[i](code, at);
            if (reason || *code->steps < 0)
                return *code->steps < 0 ? TOO_INTRICATE : reason;
        }
    }
    return NULL;
}

PsqlRefusal danger_find(Arena *arena, DangerState *state, const char *sql,
                        bool backslashes_escape) {
    int64_t steps = STEPS_A_BYTE * (int64_t)strlen(sql);
    Code code = {arena, state, &steps, backslashes_escape};
    const char *reason = find_in_code(&code, sql);
    return (PsqlRefusal){reason, item_at(&code, code.cause).token.span};
}
