/* None of this keeps a script in its place. The engine's account does. */
#include "engine/schemas/apply.h"

#include "base/regex.h"
#include "base/words.h"
#include "engine/schemas/clock.h"
#include "engine/schemas/splitter.h"
#include "sql/syntax/parse.h"

typedef enum {
    HANDLE_SKIP,
    HANDLE_SKIP_ROWS, /* later writes may need what it did, so they are passed over too */
    HANDLE_WRITE,
    HANDLE_READ_ONLY, /* only to read the catalog */
    HANDLE_TRY,       /* it may fail */
    HANDLE_SETTING,
    HANDLE_TRANSACTION, /* it needs one, which a tool gives to each migration */
    HANDLE_DATABASE,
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
    {POSTGRES, "ALTER DATABASE .* SET |ALTER (ROLE|USER|SYSTEM) .*\\bSET (?!SEARCH_PATH)",
     HANDLE_SETTING},
    {POSTGRES,
     "(GRANT|REVOKE|COMMENT|SECURITY LABEL|REASSIGN|DROP OWNED|LOCK|VACUUM|ANALYZE|CHECKPOINT) |"
     "ALTER (SYSTEM|DEFAULT PRIVILEGES) |ALTER (?!TABLE .* , ).* OWNER TO \\S+ $|" ANY_VERB
     "(ROLE|USER|GROUP|DATABASE|POLICY|PUBLICATION|SUBSCRIPTION|TABLESPACE|EVENT TRIGGER) |"
     "(RE)?SET (LOCAL |SESSION )?(ROLE|AUTHORIZATION|\\w+_TIMEOUT|ROW_SECURITY|CLIENT_ENCODING|"
     "DEFAULT_TABLESPACE|DEFAULT_WITH_OIDS) ",
     HANDLE_SKIP},
    {POSTGRES, "COPY |SET (LOCAL )?SESSION_REPLICATION_ROLE ", HANDLE_SKIP_ROWS},
    {POSTGRES, "ALTER TABLE .* (ENABLE|FORCE) ROW LEVEL SECURITY $", HANDLE_READ_ONLY},
    {POSTGRES, "SET (LOCAL|CONSTRAINTS) |SAVEPOINT |CREATE .*TEMP(ORARY)? TABLE ",
     HANDLE_TRANSACTION},
    {POSTGRES, "SELECT (PG_CATALOG \\. )?SET_CONFIG ", HANDLE_RUN},

    {MYSQL,
     "(GRANT|REVOKE|FLUSH|LOCK|UNLOCK|INSTALL|RENAME USER|SET PASSWORD|SET DEFAULT ROLE) |" ANY_VERB
     "(USER|ROLE|(DEFINER = (\\S+ ){1,3})?EVENT) |DROP (DATABASE|SCHEMA) |"
     "SET .*\\b(SQL_LOG_BIN|GTID_\\w+|LOG_BIN_TRUST_FUNCTION_CREATORS) ",
     HANDLE_SKIP},
    {MYSQL, "LOAD ", HANDLE_SKIP_ROWS},
    {MYSQL, ANY_VERB "(DATABASE|SCHEMA) ", HANDLE_DATABASE},
    {MYSQL, "USE ", HANDLE_USE},

    {SQLITE, "(PRAGMA|VACUUM|ANALYZE|BEGIN|COMMIT|END) ", HANDLE_TRY},

    {ANY_DIALECT, "(INSERT|REPLACE|UPDATE|DELETE|MERGE|REFRESH) ", HANDLE_WRITE},
    {ANY_DIALECT, "SELECT ", HANDLE_READ_ONLY},
};

enum { MIGRATES_IN_TRANSACTIONS = POSTGRES };

typedef struct {
    Arena *arena;
    Engine *engine;
    const Dialect *dialect;
    const Source *source;
    ApplyPurpose purpose;
    Deadline deadline;
    Applied *applied;
    Error *error;
    GRegex *patterns[G_N_ELEMENTS(FORMS)];
    const Source *file; /* that the last statement came from */
    bool skips_writes;
} Applier;

static Handling handling_of(const Applier *applier, const SplitStatement *statement) {
    for (size_t i = 0; i < G_N_ELEMENTS(FORMS); i++)
        if (applier->patterns[i] && g_regex_match(applier->patterns[i], statement->head, 0, NULL))
            return FORMS[i].handling;
    return HANDLE_RUN;
}

/* Rewriting */

static void stop_clock(const Applier *applier, Arena *arena, TokenList tokens, EditList *edits) {
    clock_replace(arena, applier->dialect, tokens, STOPPED_CLOCK, edits);
    LIST_FOREACH (token, tokens) {
        if (token->kind != TOKEN_STRING || token == tokens.items || !token_is(token - 1, "AS"))
            continue;
        /* The body of a function, without its quotes. */
        const char *start = applier->source->text + token->span.start;
        int quote = *start == '$' ? (int)strcspn(start + 1, "$") + 2 : 1;
        Span body = {token->span.start + quote, token->span.end - quote};
        clock_replace(arena, applier->dialect,
                      lex_tolerantly(arena, applier->dialect, applier->source, body), STOPPED_CLOCK,
                      edits);
    }
}

static void respell_postgres(const Applier *applier, Arena *arena, const SplitStatement *statement,
                             EditList *edits) {
    if (applier->purpose == APPLY_TO_STAGE)
        stop_clock(applier, arena, statement->tokens, edits);
    bool makes_schema = g_str_has_prefix(statement->head, "CREATE SCHEMA ");
    LIST_FOREACH (token, statement->tokens) {
        if (!makes_schema || !token_is(token, "AUTHORIZATION"))
            continue;
        /* With no name of its own, the schema takes the role's. */
        bool is_named = !token_is(token - 1, "SCHEMA") && !token_is(token - 1, "EXISTS");
        edits_replace(arena, edits, span_join(token->span, token[is_named].span), "");
    }
}

static bool names_default_charset(const Token *token) {
    return token_is(token, "utf8mb4") && !token_is(token + 1, "COLLATE") &&
           !(token_is(token + 1, "DEFAULT") && token_is(token + 2, "COLLATE"));
}

static void respell_mysql(const Applier *applier, Arena *arena, const SplitStatement *statement,
                          EditList *edits) {
    /* That character set alone stands for the server's default collation, which is to differ. */
    bool varies = engine_options(applier->engine).other_collation &&
                  (g_str_has_prefix(statement->head, "CREATE TABLE ") ||
                   g_str_has_prefix(statement->head, "ALTER TABLE "));
    LIST_FOREACH (token, statement->tokens) {
        if (token_is(token, "DEFINER") && token_is(token + 1, "=") && token[2].kind != TOKEN_END) {
            bool is_long = (token_is(token + 3, "@") || token_is(token + 3, "(")) && token[4].kind;
            edits_replace(arena, edits, span_join(token->span, token[is_long ? 4 : 2].span), "");
        } else if (token->kind != TOKEN_END && token_is(token + 1, ".") &&
                   text_list_has(applier->applied->databases, token->text)) {
            edits_replace(arena, edits, span_join(token->span, token[1].span), "");
            applier->applied->names_database = true;
        } else if (varies && names_default_charset(token)) {
            edits_insert(arena, edits, token->span.end,
                         arena_printf(arena, " COLLATE %s",
                                      engine_settings(applier->engine, arena).collations->name));
        }
    }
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
        return error_at(applier->error, refusal->kind, applier->source,
                        statement->tokens.items[0].span, "this did not finish: %s",
                        refusal->message);
    const Token *token = LIST_FIND(each, statement->tokens, each->span.end > offset)
                             ?: &statement->tokens.items[statement->tokens.count - 2];
    error_at(applier->error, blames_server(refusal) ? ERROR_UNMODELLED : ERROR_INPUT,
             applier->source, token->span, "%s rejects this: %s", engine_version(applier->engine),
             refusal->message);
    if (blames_server(refusal) && engine_address(applier->engine) &&
        !engine_options(applier->engine).is_throwaway)
        error_hint(applier->error, "give --engine %s for a throwaway server",
                   applier->dialect->name);
    return false;
}

/* MySQL quotes the text from the fault on, but only its start. */
static int offset_of_fault(const char *sql, const Error *refusal) {
    g_autoptr(Arena) arena = arena_new();
    const char *near =
        regex_find(arena, refusal->message, "(?s)near '(.+?)(?:\\.\\.\\.)?' at line");
    const char *found = near ? strstr(sql, near) : NULL;
    return found ? (int)(found - sql) : MAX(refusal->span.start, 0);
}

static bool run(const Applier *applier, const SplitStatement *statement, bool may_fail) {
    g_autoptr(Arena) arena = arena_new();
    EditList edits = {0};
    switch (applier->dialect->id) {
    case POSTGRES:
        respell_postgres(applier, arena, statement, &edits);
        break;
    case MYSQL:
        respell_mysql(applier, arena, statement, &edits);
        break;
    case SQLITE:
        break;
    }
    const char *sql =
        edits_apply_within(arena, applier->source, statement->span, edits)
            ?: edits_apply_within(arena, applier->source, statement->span, (EditList){0});
    Error refusal = {0};
    if (engine_execute(applier->engine, sql, applier->deadline, &refusal) ||
        (may_fail && refusal.kind == ERROR_INPUT))
        return true;
    int offset = statement->span.start + (edits.count == 0 ? offset_of_fault(sql, &refusal) : 0);
    return blame(applier, statement, offset, &refusal);
}

static bool execute(const Applier *applier, const char *sql) {
    return engine_execute(applier->engine, sql, applier->deadline, applier->error);
}

static void note_setting(const Applier *applier, const SplitStatement *statement) {
    const Token *set = LIST_FIND(token, statement->tokens, token_is(token, "SET"));
    if (set)
        LIST_PUSH(applier->arena, &applier->applied->settings,
                  arena_strndup(applier->arena, applier->source->text + set[1].span.start,
                                statement->tokens.items[statement->tokens.count - 1].span.end -
                                    set[1].span.start));
}

static void note_database(const Applier *applier, const Token *name) {
    if (name->kind != TOKEN_END)
        text_list_add(applier->arena, &applier->applied->databases,
                      arena_strdup(applier->arena, name->text));
}

/* The scratch space takes its character set and its collation. */
static bool adopt_database(const Applier *applier, const SplitStatement *statement) {
    Arena *arena = applier->arena;
    const Token *name =
        LIST_FIND(token, statement->tokens,
                  token->quote || !keyword_in(token->text, "create alter or replace "
                                                           "database schema if not exists"));
    if (token_is(statement->tokens.items, "CREATE"))
        note_database(applier, name);
    TextList options = regex_find_all(
        arena, statement->head, "\\b(?:CHARACTER SET|CHARSET|COLLATE) (?:= )?(?!UTF8MB4 )\\w+");
    Error refusal = {0};
    return options.count == 0 ||
           engine_execute(
               applier->engine,
               arena_printf(arena, "ALTER DATABASE %s", text_list_join(arena, options, " ")),
               applier->deadline, &refusal) ||
           blame(applier, statement, 0, &refusal);
}

static bool handle(Applier *applier, const SplitStatement *statement) {
    switch (handling_of(applier, statement)) {
    case HANDLE_SKIP:
        return true;
    case HANDLE_SKIP_ROWS:
        return applier->skips_writes = true;
    case HANDLE_WRITE:
        return applier->skips_writes || run(applier, statement, false);
    case HANDLE_READ_ONLY:
        return applier->purpose != APPLY_TO_READ || run(applier, statement, false);
    case HANDLE_TRY:
        return run(applier, statement, true);
    case HANDLE_SETTING:
        note_setting(applier, statement);
        return true;
    case HANDLE_TRANSACTION:
        return (!applier->source->pieces || execute(applier, "BEGIN")) &&
               run(applier, statement, false);
    case HANDLE_DATABASE:
        return adopt_database(applier, statement);
    case HANDLE_USE:
        note_database(applier, &statement->tokens.items[1]);
        return applier->applied->picks_database = true;
    case HANDLE_RUN:
        return run(applier, statement, false);
    }
    g_assert_not_reached();
}

static bool end_file(const Applier *applier) {
    return !dialect_has(applier->dialect, MIGRATES_IN_TRANSACTIONS) || execute(applier, "COMMIT");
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
        return execute(applier, "SET foreign_key_checks = 0");
    case SQLITE:
        return execute(applier, "PRAGMA foreign_keys = OFF");
    }
    g_assert_not_reached();
}

bool script_apply(Arena *arena, Engine *engine, const Source *source, ApplyPurpose purpose,
                  Deadline deadline, Applied *applied, Error *error) {
    *applied = (Applied){0};
    Applier applier = {arena,   engine,  engine_dialect(engine),
                       source,  purpose, deadline,
                       applied, error,   .skips_writes = purpose == APPLY_TO_STAGE};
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
