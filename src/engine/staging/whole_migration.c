/*
 * A migration that runs on each database. PostgreSQL takes it back with the rows. The other engines
 * get their schema anew each time: MySQL commits its DDL, and SQLite's scripts switch foreign keys
 * off, which has no effect inside a transaction.
 */
#include "base/assembly.h"
#include "base/regex.h"
#include "engine/schemas/apply.h"
#include "engine/schemas/splitter.h"
#include "engine/staging/whole_state.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

enum { ROLLS_BACK_DDL = POSTGRES };

static bool renew(WholeSchema *whole, Deadline deadline, Error *error) {
    const Dialect *dialect = whole->catalog->dialect;
    if (dialect_has(dialect, ROLLS_BACK_DDL))
        return true;
    engine_execute(whole->engine, "ROLLBACK", deadline, &(Error){0});
    return (dialect_has(dialect, IS_EMBEDDED)
                ? engine_reset(whole->engine, deadline, error) == ENGINE_DONE
                : scratch_renew(whole->engine, deadline, error)) &&
           whole_build(whole, whole->engine, error);
}

/* With its foreign keys off, SQLite lets a script leave rows without their parents. */
static bool check_references(const WholeSchema *whole, Arena *arena, Deadline deadline,
                             Error *error) {
    Result broken = {0};
    if (engine_run(whole->engine, (Statement){"PRAGMA foreign_key_check"}, deadline, arena, &broken,
                   error) != ENGINE_DONE)
        return false;
    const Token *first = lex_tolerantly(arena, whole->catalog->dialect, whole->migration,
                                        source_span(whole->migration))
                             .items;
    return broken.rows.count == 0 ||
           error_at(error, ERROR_CONSTRAINT, whole->migration, first->span,
                    "this leaves a row of %s without its parent", broken.rows.items[0][0].bytes);
}

static bool migrate(WholeSchema *whole, Deadline deadline, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Engine *engine = whole->engine;
    const Dialect *dialect = whole->catalog->dialect;
    bool commits = !dialect_has(dialect, ROLLS_BACK_DDL);
    if ((commits && !engine_execute(engine, "COMMIT", deadline, error)) ||
        !script_apply(arena, engine, whole->migration, APPLY_TO_MIGRATE, deadline,
                      &(ScriptNotes){0}, error))
        return false;
    if (dialect_has(dialect, IS_EMBEDDED) &&
        !(check_references(whole, arena, deadline, error) &&
          engine_execute(engine, "PRAGMA foreign_keys = ON", deadline, error)))
        return false;
    return engine_execute(engine, commits ? "BEGIN" : "SAVEPOINT loaded", deadline, error);
}

EngineStatus whole_insert_and_migrate(WholeSchema *whole, TextList statements, Deadline deadline,
                                      Error *error) {
    EngineStatus status =
        renew(whole, deadline, error) ? whole_insert(whole, deadline, error) : ENGINE_TIMED_OUT;
    if (status != ENGINE_DONE)
        return status;
    if (LIST_ALL(sql, statements, engine_execute(whole->engine, *sql, deadline, error)) &&
        migrate(whole, deadline, error))
        return ENGINE_DONE;
    return error->kind == ERROR_SYSTEM ? ENGINE_TIMED_OUT : ENGINE_REJECTED;
}

/* A new label of an enum cannot be used before it is committed, so those are added once. */
static const Source *without_new_labels(const WholeSchema *whole, const Source *migration,
                                        Deadline deadline) {
    Assembly rest = {whole->arena};
    int copied = 0;
    Error ignored = {0};
    g_auto(Splitter) splitter = {0};
    splitter_start(&splitter, whole->catalog->dialect, migration, &ignored);
    for (SplitStatement statement; splitter_next(&splitter, &statement);) {
        if (!regex_matches(statement.head, "^ALTER TYPE .* ADD VALUE ") ||
            !engine_execute(whole->engine, print_span(whole->arena, migration, statement.span),
                            deadline, &(Error){0}))
            continue;
        assembly_copy(&rest, migration, (Span){copied, statement.span.start});
        copied = statement.span.end;
    }
    assembly_copy(&rest, migration, (Span){copied, migration->length});
    return assembly_finish(&rest, migration->name);
}

bool whole_add_migration(WholeSchema *whole, const Source *migration, Error *error) {
    Deadline deadline = deadline_after(PREPARE_SECONDS, whole->cancelled);
    whole->migration = without_new_labels(whole, migration, deadline);
    return whole_load(whole, "", settings_usual(settings_unknown(whole->catalog->dialect)),
                      deadline, error) == ENGINE_DONE;
}

EngineStatus whole_write_before_migration(WholeSchema *whole, const Schema *schema, const char *sql,
                                          Deadline deadline, Arena *arena, Result *result,
                                          Error *error) {
    TextList statements = {0};
    Snapshot after = {0};
    whole_split(whole, arena, sql, &statements);
    EngineStatus status = whole_snapshot(whole, schema, deadline, error);
    if (status == ENGINE_DONE)
        status = whole_insert_and_migrate(whole, statements, deadline, error);
    if (status == ENGINE_DONE)
        status = snapshot_take(whole->engine, schema, deadline, arena, &after, error);
    if (status == ENGINE_DONE)
        snapshots_compare(arena, schema, statements, *whole->snapshot, after, result);
    EngineStatus restored = whole_load(whole, whole->inserts, whole->settings, deadline, error);
    return status == ENGINE_DONE ? restored : status;
}
