/* None of this keeps a script in its place. The engine's account does. */
#include "engine/schemas/apply.h"

#include "base/language.h"
#include "base/regex.h"
#include "base/words.h"
#include "engine/schemas/rewrite.h"
#include "engine/schemas/splitter.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

typedef enum {
    HANDLE_SKIP,
    HANDLE_SKIP_ROWS, /* later writes may need what it did, so they are passed over too */
    HANDLE_WRITE,
    HANDLE_COPY,
    HANDLE_QUERY,      /* it may write, through a function */
    HANDLE_TO_READ,    /* only to read the catalog */
    HANDLE_PRIVILEGED, /* likewise, and only as a superuser */
    HANDLE_TRY,        /* it may fail */
    HANDLE_SETTING,
    HANDLE_DATABASE,
    HANDLE_DROP_DATABASE,
    HANDLE_USE,
    HANDLE_RUN,
} Handling;

#define ANY_VERB "(CREATE|ALTER|DROP) (OR REPLACE )?"

/* The first whose pattern matches the start of a statement's head. */
static const struct {
    unsigned dialects;
    const char *pattern;
    Handling handling;
} FORMS[] = {
    {POSTGRES, "ALTER (DATABASE|ROLE|USER|SYSTEM) .*\\bSET (\\w+_TIMEOUT|TABLESPACE|ROLE) ",
     HANDLE_SKIP},
    {POSTGRES, "ALTER (DATABASE|SYSTEM|(ROLE|USER) (ALL|CURRENT_USER)) .*\\bSET ", HANDLE_SETTING},
    {POSTGRES, "CREATE DATABASE (?!TEMPLATE1 |POSTGRES )", HANDLE_DATABASE},
    {POSTGRES,
     "(GRANT|REVOKE|COMMENT|SECURITY LABEL|REASSIGN|DROP OWNED|LOCK|VACUUM|ANALYZE|CHECKPOINT) |"
     "ALTER (SYSTEM|DEFAULT PRIVILEGES) |ALTER (?!TABLE .* , ).* OWNER TO \\S+ $|" ANY_VERB
     "(ROLE|USER|GROUP|DATABASE|PUBLICATION|SUBSCRIPTION|TABLESPACE|EVENT TRIGGER) |"
     "(RE)?SET (LOCAL |SESSION )?(ROLE|AUTHORIZATION|\\w+_TIMEOUT|ROW_SECURITY|CLIENT_ENCODING|"
     "DEFAULT_TABLESPACE|DEFAULT_WITH_OIDS) ",
     HANDLE_SKIP},
    {POSTGRES, ANY_VERB "POLICY |(RE)?SET (LOCAL )?SESSION_REPLICATION_ROLE ", HANDLE_PRIVILEGED},
    {POSTGRES, "COPY ", HANDLE_COPY},
    {POSTGRES, "ALTER TABLE .* (ENABLE|FORCE) ROW LEVEL SECURITY $", HANDLE_TO_READ},
    {POSTGRES, "SELECT (PG_CATALOG \\. )?SET_CONFIG ", HANDLE_RUN},

    {MYSQL,
     "(GRANT|REVOKE|FLUSH|LOCK|UNLOCK|INSTALL|RENAME USER|SET PASSWORD|SET DEFAULT ROLE) |" ANY_VERB
     "(USER|ROLE|(DEFINER = (\\S+ ){1,3})?EVENT) |"
     "SET .*\\b(SQL_LOG_BIN|GTID_\\w+|LOG_BIN_TRUST_FUNCTION_CREATORS|INNODB_STATS_AUTO_RECALC) ",
     HANDLE_SKIP},
    {MYSQL, "LOAD ", HANDLE_SKIP_ROWS},
    {MYSQL, "DROP (DATABASE|SCHEMA) ", HANDLE_DROP_DATABASE},
    {MYSQL, ANY_VERB "(DATABASE|SCHEMA) ", HANDLE_DATABASE},
    {MYSQL, "USE ", HANDLE_USE},

    {SQLITE, "(PRAGMA|VACUUM|ANALYZE|BEGIN|COMMIT|END) ", HANDLE_TRY},

    {ANY_DIALECT, "(INSERT|REPLACE|UPDATE|DELETE|MERGE|REFRESH) ", HANDLE_WRITE},
    {ANY_DIALECT, "SELECT ", HANDLE_QUERY},
};

static const char SYSTEM_DATABASES[] = "mysql sys performance_schema information_schema";

/* Seed data may steer a later statement. More is a dump's, and nothing depends on it. */
enum { MOST_COPIED_BYTES = 100000 };

enum { MIGRATES_IN_TRANSACTIONS = POSTGRES };

typedef struct {
    Arena *arena;
    Engine *engine;
    const Dialect *dialect;
    const Source *source;
    ApplyPurpose purpose;
    Deadline deadline;
    ScriptNotes *notes;
    Error *error;
    GRegex *patterns[G_N_ELEMENTS(FORMS)];
    const Source *file; /* that the last statement came from */
    bool skips_writes;
    bool in_system_database; /* as in a dump of all of MySQL's */
    bool has_begun;          /* a transaction that the script did not ask for */
} Applier;

static Handling handling_of(const Applier *applier, const SplitStatement *statement) {
    for (size_t i = 0; i < G_N_ELEMENTS(FORMS); i++)
        if (applier->patterns[i] && g_regex_match(applier->patterns[i], statement->head, 0, NULL))
            return FORMS[i].handling;
    return HANDLE_RUN;
}

/* Running */

/* Such as an extension or a collation that is not installed, or a right that we do not give. */
static bool blames_server(const Error *refusal) {
    return word_in(refusal->sqlstate, "42501 58P01") ||
           regex_matches(refusal->message, "^extension .* is not available|^Unknown collation|"
                                           "^Access denied|command denied|^no such module");
}

static bool blame(const Applier *applier, const SplitStatement *statement, int offset,
                  const Error *refusal) {
    if (refusal->kind != ERROR_INPUT)
        return error_at(applier->error, refusal->code, applier->source,
                        statement->tokens.items[0].span, _("this did not finish: %s"),
                        refusal->message);
    const Token *token = LIST_FIND(each, statement->tokens, each->span.end > offset)
                             ?: &statement->tokens.items[statement->tokens.count - 2];
    error_at(applier->error, blames_server(refusal) ? ERROR_UNMODELLED : ERROR_INPUT,
             applier->source, token->span, _("%s rejects this: %s"),
             engine_version(applier->engine), refusal->message);
    g_strlcpy(applier->error->sqlstate, refusal->sqlstate, sizeof refusal->sqlstate);
    if (blames_server(refusal) && engine_address(applier->engine) &&
        !engine_options(applier->engine).is_throwaway)
        error_hint(applier->error, "give --engine %s for a throwaway server",
                   applier->dialect->name);
    if (applier->notes->databases.count > 1)
        error_hint(applier->error, _("the script makes several databases; give a dump of one"));
    const char *text = print_span(applier->arena, applier->source, statement->span);
    if (refusal->code == ERROR_SYNTAX && regex_matches(text, "\\{\\{|\\$\\{|[\\s(]:['\"\\w]"))
        error_hint(applier->error,
                   _("if its tool fills in a template or a variable here, give a dump or the "
                     "address of a database that is up to date"));
    return false;
}

/* MySQL quotes the text from the fault on, but only its start. */
int refusal_offset(const char *sql, const Error *refusal) {
    g_autoptr(Arena) arena = arena_new();
    const char *near =
        regex_find(arena, refusal->message, "(?s)near '(.*?)(?:\\.\\.\\.)?' at line");
    if (!near)
        return refusal->span.start;
    bool is_cut = strstr(refusal->message, "...' at line") != NULL;
    const char *found = !*near   ? strchr(sql, '\0')
                        : is_cut ? strstr(sql, near)
                                 : g_strrstr(sql, near);
    return found ? (int)(found - sql) : -1;
}

static bool run(const Applier *applier, const SplitStatement *statement, bool may_fail) {
    g_autoptr(Arena) arena = arena_new();
    EditList edits = rewrite_statement(
        arena, &(Rewriting){applier->engine, applier->source, applier->purpose, applier->notes},
        statement);
    const char *sql =
        edits_apply_within(arena, applier->source, statement->span, edits)
            ?: edits_apply_within(arena, applier->source, statement->span, (EditList){0});
    Error refusal = {0};
    if (engine_execute(applier->engine, sql, applier->deadline, &refusal) ||
        (may_fail && refusal.kind == ERROR_INPUT))
        return true;
    int offset =
        statement->span.start + (edits.count == 0 ? MAX(refusal_offset(sql, &refusal), 0) : 0);
    return blame(applier, statement, offset, &refusal);
}

static bool execute(const Applier *applier, const char *sql) {
    return engine_execute(applier->engine, sql, applier->deadline, applier->error);
}

static void note_setting(const Applier *applier, const SplitStatement *statement) {
    const Token *set = LIST_FIND(token, statement->tokens, token_is(token, "SET"));
    const Token *end = &statement->tokens.items[statement->tokens.count - 1];
    if (set)
        LIST_PUSH(
            applier->arena, &applier->notes->settings,
            print_span(applier->arena, applier->source, (Span){set[1].span.start, end->span.end}));
}

static const Token *database_of(const SplitStatement *statement) {
    return LIST_FIND(token, statement->tokens,
                     !token_is_keyword_in(
                         token, "create alter drop use or replace database schema if not exists"));
}

static bool is_system_database(const Token *name) {
    return keyword_in(name->text, SYSTEM_DATABASES);
}

static void note_database(const Applier *applier, const Token *name) {
    if (name->kind != TOKEN_END && !is_system_database(name))
        text_list_add(applier->arena, &applier->notes->databases,
                      arena_strdup(applier->arena, name->text));
}

/* For a statement that stands for one of the script's. */
static bool run_instead(const Applier *applier, const SplitStatement *statement, const char *sql) {
    Error refusal = {0};
    return engine_execute(applier->engine, sql, applier->deadline, &refusal) ||
           blame(applier, statement, 0, &refusal);
}

/* In MySQL, the scratch space takes its character set and its collation. */
static bool adopt_database(const Applier *applier, const SplitStatement *statement) {
    Arena *arena = applier->arena;
    if (token_is(statement->tokens.items, "CREATE"))
        note_database(applier, database_of(statement));
    TextList options = regex_find_all(
        arena, statement->head, "\\b(?:CHARACTER SET|CHARSET|COLLATE) (?:= )?(?!UTF8MB4 )\\w+");
    return !dialect_has(applier->dialect, SCHEMAS_ARE_DATABASES) || options.count == 0 ||
           is_system_database(database_of(statement)) ||
           run_instead(
               applier, statement,
               arena_printf(arena, "ALTER DATABASE %s", text_list_join(arena, options, " ")));
}

bool scratch_renew(Engine *engine, Deadline deadline, Error *error) {
    static const char RENEWAL[] = "SELECT CONCAT('DROP DATABASE ', DATABASE()) UNION ALL"
                                  " SELECT CONCAT('CREATE DATABASE ', DATABASE(), ' COLLATE ', "
                                  "@@collation_connection) UNION ALL"
                                  " SELECT CONCAT('USE ', DATABASE())";
    g_autoptr(Arena) arena = arena_new();
    TextList steps = {0};
    return engine_select_texts(engine, RENEWAL, deadline, arena, &steps, error) &&
           LIST_ALL(sql, steps, engine_execute(engine, *sql, deadline, error));
}

/* Before the script has made it, there is nothing to drop. */
static bool drop_database(const Applier *applier, const SplitStatement *statement) {
    Error refusal = {0};
    return !text_list_has(applier->notes->databases, database_of(statement)->text) ||
           scratch_renew(applier->engine, applier->deadline, &refusal) ||
           blame(applier, statement, 0, &refusal);
}

/* A script that fills tables is given the rows of such a file in another way. */
static bool skip_rows(Applier *applier) {
    applier->skips_writes = applier->purpose != APPLY_TO_FILL;
    return true;
}

static bool copy_rows(Applier *applier, const SplitStatement *statement) {
    Span rows = statement->rows;
    if (applier->skips_writes ||
        !LIST_ANY(token, statement->tokens,
                  token_is(token, "FROM") && token_is(token + 1, "STDIN")) ||
        (applier->purpose != APPLY_TO_FILL && rows.end - rows.start > MOST_COPIED_BYTES))
        return skip_rows(applier);
    g_autoptr(Arena) arena = arena_new();
    /* They start below the statement. */
    const char *lines =
        strchr(arena_printf(arena, "%s\n", print_span(arena, applier->source, rows)), '\n');
    Statement copy = {print_span(arena, applier->source, statement->span), .input = lines + 1};
    Error refusal = {0};
    return engine_run(applier->engine, copy, applier->deadline, arena, NULL, &refusal) ==
               ENGINE_DONE ||
           blame(applier, statement, 0, &refusal);
}

static bool owns_transactions(const Applier *applier) {
    return dialect_has(applier->dialect, MIGRATES_IN_TRANSACTIONS) &&
           applier->purpose != APPLY_TO_MIGRATE;
}

/* A tool gives each migration a transaction, unless it has a statement that can have none. */
static bool suit_transaction(Applier *applier, const SplitStatement *statement) {
    if (!owns_transactions(applier) || !applier->source->pieces)
        return true;
    bool needs_one =
        regex_matches(statement->head, "^(SET LOCAL|SET CONSTRAINTS|SAVEPOINT) ") ||
        LIST_ANY(token, statement->tokens, token_is(token, "ON") && token_is(token + 1, "COMMIT"));
    bool forbids_one = strstr(statement->head, " CONCURRENTLY ") != NULL;
    if (applier->has_begun ? !forbids_one : !needs_one)
        return true;
    applier->has_begun = !applier->has_begun;
    return execute(applier, applier->has_begun ? "BEGIN" : "COMMIT");
}

static bool handle(Applier *applier, const SplitStatement *statement) {
    Handling handling = handling_of(applier, statement);
    bool reads = applier->purpose == APPLY_TO_READ;
    if (applier->in_system_database && handling != HANDLE_USE && handling != HANDLE_DATABASE &&
        !token_is(statement->tokens.items, "SET"))
        return true;
    if (applier->purpose == APPLY_TO_MIGRATE &&
        dialect_has(applier->dialect, MIGRATES_IN_TRANSACTIONS) &&
        token_is_keyword_in(statement->tokens.items, "begin start commit end"))
        return true;
    switch (handling) {
    case HANDLE_SKIP:
        return true;
    case HANDLE_SKIP_ROWS:
        return skip_rows(applier);
    case HANDLE_WRITE:
        return applier->skips_writes || run(applier, statement, false);
    case HANDLE_COPY:
        return copy_rows(applier, statement);
    case HANDLE_TO_READ:
        return !reads || run(applier, statement, false);
    case HANDLE_QUERY:
        return applier->purpose == APPLY_TO_STAGE || run(applier, statement, false);
    case HANDLE_PRIVILEGED:
        return !reads || !engine_options(applier->engine).is_jailed ||
               run(applier, statement, false);
    case HANDLE_TRY:
        return run(applier, statement, true);
    case HANDLE_SETTING:
        note_setting(applier, statement);
        return true;
    case HANDLE_DATABASE:
        return adopt_database(applier, statement);
    case HANDLE_DROP_DATABASE:
        return drop_database(applier, statement);
    case HANDLE_USE:
        note_database(applier, database_of(statement));
        applier->in_system_database = is_system_database(database_of(statement));
        applier->notes->picks_database |= !applier->in_system_database;
        return true;
    case HANDLE_RUN:
        return suit_transaction(applier, statement) && run(applier, statement, false);
    }
    g_assert_not_reached();
}

/* A dump that serves as the first migration empties the search path, which the next ones need. */
static bool end_file(Applier *applier) {
    applier->has_begun = false;
    return !owns_transactions(applier) ||
           (execute(applier, "COMMIT") &&
            execute(applier, "SELECT set_config('search_path', 'public', false)"
                             " WHERE current_setting('search_path') IN ('', '\"\"')"));
}

/* Files of one table each are in no order that suits their foreign keys. */
static bool start(const Applier *applier) {
    switch (applier->dialect->id) {
    case POSTGRES:
        return applier->purpose != APPLY_TO_STAGE ||
               (execute(applier, "CREATE SCHEMA sqlattest") &&
                execute(applier,
                        "CREATE FUNCTION " STOPPED_CLOCK " RETURNS timestamptz STABLE"
                        " LANGUAGE sql AS $$ SELECT coalesce(nullif(current_setting('" CLOCK_SETTING
                        "', true), '')::timestamptz, now()) $$"));
    case MYSQL:
        return applier->purpose == APPLY_TO_MIGRATE ||
               execute(applier, "SET foreign_key_checks = 0");
    case SQLITE:
        return execute(applier, "PRAGMA foreign_keys = OFF");
    }
    g_assert_not_reached();
}

bool script_apply(Arena *arena, Engine *engine, const Source *source, ApplyPurpose purpose,
                  Deadline deadline, ScriptNotes *notes, Error *error) {
    *notes = (ScriptNotes){0};
    Applier applier = {arena,  engine,  engine_dialect(engine),
                       source, purpose, deadline,
                       notes,  error,   .skips_writes = purpose == APPLY_TO_STAGE};
    for (size_t i = 0; i < G_N_ELEMENTS(FORMS); i++)
        if (dialect_has(applier.dialect, FORMS[i].dialects))
            applier.patterns[i] = arena_own(
                arena, g_regex_new(FORMS[i].pattern, G_REGEX_ANCHORED | G_REGEX_RAW, 0, NULL),
                (GDestroyNotify)g_regex_unref);
    g_auto(Splitter) splitter = {0};
    splitter_start(&splitter, applier.dialect, source, error);
    bool goes_on = start(&applier);
    for (SplitStatement statement; goes_on && splitter_next(&splitter, &statement);) {
        Span span = statement.tokens.items[0].span;
        const Source *file = source_origin(source, &span);
        goes_on = (file == applier.file || end_file(&applier)) && handle(&applier, &statement);
        applier.file = file;
    }
    return error->kind == ERROR_NONE && end_file(&applier);
}
