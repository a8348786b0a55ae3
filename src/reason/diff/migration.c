/* Valid rows on which a migration fails. An engine runs it on each database that is drawn. */
#include "base/regex.h"
#include "base/source.h"
#include "engine/schemas/splitter.h"
#include "reason/diff/differ.h"
#include "sql/evaluator/script.h"

enum {
    TRIES = 1200,
    TRIES_IF_SAFE = 40, /* a type or a trigger may still refuse what the forms below allow */
    EXTREME_TURN = 4,   /* one try in so many has extreme values */
    LOAD_SECONDS = 5,
};

#define NAME "\\S+ (?:\\. \\S+ )?"
#define CONSTANT "(?:(?:- )?[\\d.]+|'|TRUE|FALSE|CURRENT_TIMESTAMP|NOW \\( \\)) "
#define KEY "(?:\\w+|\") (?:ASC |DESC )?"
#define NEW_COLUMN                                                                               \
    "ADD (?:COLUMN )?(?:IF NOT EXISTS )?(?!(?:CONSTRAINT|PRIMARY|UNIQUE|FOREIGN|CHECK|EXCLUDE) " \
    ")\\S+ "                                                                                     \
    "\\S+ (?:\\( [\\d, ]+\\) )?(?:NULL |(?:NOT NULL )?DEFAULT " CONSTANT "(?:NOT NULL )?)?"
#define ACTION                                                                     \
    "(?:" NEW_COLUMN                                                               \
    "|RENAME (?:COLUMN )?(?:\\S+ )?TO \\S+ |DROP CONSTRAINT (?:IF EXISTS )?\\S+ |" \
    "ALTER (?:COLUMN )?\\S+ (?:DROP NOT NULL |DROP DEFAULT |SET DEFAULT " CONSTANT "))"

/* Statements that no row can make fail, with a space after each token. A text is one quote. */
static const struct {
    unsigned dialects;
    const char *pattern;
} SAFE_FORMS[] = {
    {ANY_DIALECT, "^(?:BEGIN|START|COMMIT|END|COMMENT|GRANT|REVOKE|PRAGMA|DROP "
                  "(?:VIEW|INDEX|TRIGGER|FUNCTION)) "},
    {ANY_DIALECT, "^CREATE (?:OR REPLACE )?(?:VIEW|TYPE|SEQUENCE|FUNCTION|TRIGGER|SCHEMA) "},
    {ANY_DIALECT, "^CREATE TABLE (?:IF NOT EXISTS )?" NAME "\\( (?!.*\\bSELECT )"},
    {ANY_DIALECT, "^CREATE INDEX (?:[^ (]+ )*?ON " NAME "\\( " KEY "(?:, " KEY ")*\\) $"},
    {ANY_DIALECT, "^ALTER TABLE (?:IF EXISTS |ONLY )*" NAME ACTION "(?:, " ACTION ")*$"},
    /* MySQL keeps the rest of a key that had the column. */
    {POSTGRES | SQLITE,
     "^ALTER TABLE (?:IF EXISTS |ONLY )*" NAME "DROP (?:COLUMN )?(?:IF EXISTS )?\\S+ $"},
    {POSTGRES, "^ALTER TYPE " NAME "ADD VALUE "},
};

static bool is_safe(const Dialect *dialect, const Source *script) {
    Error fault = {0};
    g_auto(Splitter) splitter = {0};
    splitter_start(&splitter, dialect, script, &fault);
    for (SplitStatement statement; splitter_next(&splitter, &statement);) {
        g_autoptr(GString) words = g_string_new(NULL);
        for (const Token *token = statement.tokens.items; token->kind != TOKEN_END; token++)
            g_string_append_printf(words, "%s ",
                                   token->kind == TOKEN_STRING ? "'"
                                   : token->quote              ? "\""
                                                               : token->text);
        g_string_ascii_up(words);
        if (!TABLE_FIND(form, SAFE_FORMS,
                        dialect_has(dialect, form->dialects) &&
                            regex_matches(words->str, form->pattern)))
            return false;
    }
    return fault.kind == ERROR_NONE;
}

typedef struct {
    Workspace *workspace;
    Error fault; /* of the last database */
    int passed;
} Trial;

static bool makes_it_fail(Arena *arena, const Database *database, void *context) {
    Trial *trial = context;
    Workspace *workspace = trial->workspace;
    Database rows = database_clone(arena, database);
    database_fill_idle(arena, &rows);
    trial->fault = (Error){0};
    EngineStatus status =
        stage_load(workspace->subjects[1].stage, workspace->evaluator, arena, &rows,
                   deadline_after(LOAD_SECONDS, workspace->deadline.cancelled), &trial->fault);
    if (status == ENGINE_LOST)
        error_copy(&workspace->loss, &trial->fault);
    trial->passed += status == ENGINE_DONE;
    return status == ENGINE_REJECTED && trial->fault.source;
}

static void present(Trial *trial, const Database *database, Diff *diff) {
    Workspace *workspace = trial->workspace;
    Arena *arena = workspace->arena;
    Shrinker shrinker = {workspace->domains, workspace->evaluator,
                         deadline_extended(workspace->deadline, GRACE_SECONDS), makes_it_fail,
                         trial};
    Database small = shrink_rows(&shrinker, arena, database);
    Database readable = shrink_values(&shrinker, arena, &small);
    if (!makes_it_fail(arena, &readable, trial))
        return;
    diff->verdict = VERDICT_DIFFER;
    diff->example = workspace_example(workspace, arena, &readable);
    diff->results[1].failure =
        (Failure){*trial->fault.sqlstate ? arena_strdup(arena, trial->fault.sqlstate)
                                         : error_sqlstate(ERROR_CONSTRAINT),
                  arena_strdup(arena, trial->fault.message)};
    diff->replayed_on =
        arena_strdup(arena, engine_version(stage_engine(workspace->subjects[1].stage)));
}

static void search(Trial *trial, int tries, Diff *diff) {
    Workspace *workspace = trial->workspace;
    g_autoptr(Arena) arena = arena_new();
    for (int turn = 0; turn < tries && diff->verdict != VERDICT_DIFFER &&
                       !deadline_passed(workspace->deadline) && workspace->loss.kind == ERROR_NONE;
         turn++) {
        Database database = {0};
        arena_clear(arena);
        bool is_extreme =
            turn > TRIES_IF_SAFE && turn % EXTREME_TURN == 0 && !workspace->schema->lenient;
        if ((is_extreme ? generator_extreme(workspace->generator, arena, NULL, &database)
                        : generator_next(workspace->generator, arena, turn, &database)) &&
            makes_it_fail(arena, &database, trial))
            present(trial, &database, diff);
    }
}

bool migration_check(Arena *arena, const Setup *setup, Diff *diff, Error *fault, Error *error) {
    Setup idle = *setup;
    idle.sides[0].query = idle.sides[1].query = source_from_text(arena, "", "SELECT 1");
    g_autoptr(Workspace) workspace = workspace_open(arena, &idle, error);
    if (!workspace)
        return false;
    *diff = (Diff){VERDICT_UNKNOWN, .warnings = workspace->schema->warnings};
    Trial trial = {workspace};
    bool looks_safe = is_safe(workspace->schema->dialect, setup->migration);
    search(&trial, looks_safe || workspace->schema->used.count == 0 ? TRIES_IF_SAFE : TRIES, diff);
    if (diff->verdict == VERDICT_DIFFER) {
        *fault = trial.fault;
    } else if (looks_safe && !deadline_passed(workspace->deadline)) {
        *diff = (Diff){VERDICT_SAME, .bound = USUAL_BOUND, .unbounded = true};
        LIST_PUSH(arena, &diff->assumptions,
                  "no row or index entry grows beyond the engine's limit on its size");
    } else {
        diff->reason = arena_printf(arena, "the migration passed on %s, but nothing is proved",
                                    counted(arena, trial.passed, "database"));
    }
    return workspace->loss.kind == ERROR_NONE || error_copy(error, &workspace->loss);
}
