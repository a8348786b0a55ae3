#include "engine/staging/writing.h"

#include "base/source.h"
#include "engine/staging/stage_text.h"
#include "sql/evaluator/script.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"

enum {
    /* Its deferred keys cannot be made immediate, and nothing here is ever committed. */
    DEFERS_TO_COMMIT = SQLITE,
    TABLES_A_QUESTION = 100, /* SQLite takes no more than 500 in one UNION */
    UNDO_SECONDS = 20,
};

static const char *name_on_engine(Arena *arena, const Schema *schema, const Table *table) {
    const char *qualifier = table->definition->qualifier;
    const char *name = respell_name(arena, schema->dialect, table->name);
    return qualifier && dialect_has(schema->dialect, FOLDS_NAMES)
               ? arena_printf(arena, "%s.%s", respell_name(arena, schema->dialect, qualifier), name)
               : name;
}

/* A table whose partitions are tables has no rows of its own. */
static bool stores_rows(const Table *table) {
    return !LIST_ANY(partition, table->definition->partitions, partition->table);
}

/* Whether rows may get into tables that neither a test nor its statement names. */
static bool writes_elsewhere(const Schema *schema) {
    return LIST_ANY(statement, schema->catalog->script,
                    statement->kind == DDL_TRIGGER || statement->kind == DDL_CHANGE_TRIGGER ||
                        statement->kind == DDL_ROUTINE || statement->bound.kind != BOUND_NONE);
}

static EngineStatus find_filled(Engine *engine, const Schema *schema, Deadline deadline,
                                Arena *arena, TableList *filled, Error *error) {
    TableList all = schema->tables;
    EngineStatus status = ENGINE_DONE;
    for (int first = 0; status == ENGINE_DONE && first < all.count; first += TABLES_A_QUESTION) {
        TextList parts = {0};
        for (int i = first; i < MIN(all.count, first + TABLES_A_QUESTION); i++)
            LIST_PUSH(arena, &parts,
                      arena_printf(arena, "SELECT %d FROM %s", i,
                                   name_on_engine(arena, schema, all.items[i])));
        Result found = {0};
        status = engine_run(engine, (Statement){text_list_join(arena, parts, " UNION ")}, deadline,
                            arena, &found, error);
        LIST_FOREACH (row, found.rows)
            LIST_PUSH(arena, filled, all.items[(*row)->integer]);
    }
    return status;
}

EngineStatus snapshot_take(Engine *engine, const Schema *schema, Deadline deadline, Arena *arena,
                           Snapshot *snapshot, Error *error) {
    TableList tables = {0};
    EngineStatus status = ENGINE_DONE;
    if (writes_elsewhere(schema))
        status = find_filled(engine, schema, deadline, arena, &tables, error);
    else
        tables = schema->used;
    *snapshot = (Snapshot){0};
    LIST_FOREACH (table, tables) {
        if (status != ENGINE_DONE || *table == schema->parameters || !stores_rows(*table))
            continue;
        TableState state = {*table};
        const char *sql =
            arena_printf(arena, "SELECT * FROM %s", name_on_engine(arena, schema, *table));
        status = engine_run(engine, (Statement){sql}, deadline, arena, &state.rows, error);
        if (state.rows.rows.count > 0)
            LIST_PUSH(arena, snapshot, state);
    }
    return status;
}

/* A virtual table that only triggers write, as for full-text search, is as good as an index. */
static bool is_index(Arena *arena, const Schema *schema, const Table *table, TextList statements) {
    if (!LIST_ANY(each, table->definition->statements, (*each)->is_virtual))
        return false;
    const Source *text = source_from_text(arena, "", text_list_join(arena, statements, "\n;"));
    TokenList tokens = lex_tolerantly(arena, schema->dialect, text, source_span(text));
    return !LIST_ANY(token, tokens, catalog_same_name(schema->catalog, token->text, table->name));
}

void snapshots_compare(Arena *arena, const Schema *schema, TextList statements, Snapshot before,
                       Snapshot after, Result *result) {
    result->is_of_write = true;
    LIST_FOREACH (table, schema->tables) {
        const TableState *old = LIST_FIND(each, before, each->table == *table);
        const TableState *new = LIST_FIND(each, after, each->table == *table);
        if ((!old && !new) || is_index(arena, schema, *table, statements))
            continue;
        Result was = old ? result_copy(arena, &old->rows) : (Result){0};
        result_note_table(arena, result, table_full_name(arena, *table), was.rows,
                          new ? new->rows : (Result){was.width, was.names});
    }
}

static EngineStatus check_deferred_keys(Engine *engine, Deadline deadline, Arena *arena,
                                        Error *error) {
    Result broken = {0};
    EngineStatus status = engine_run(engine, (Statement){"PRAGMA foreign_key_check"}, deadline,
                                     arena, &broken, error);
    if (status != ENGINE_DONE || broken.rows.count == 0)
        return status;
    error_set(error, ERROR_CONSTRAINT, "FOREIGN KEY constraint failed");
    return ENGINE_REJECTED;
}

EngineStatus write_and_undo(Engine *engine, const Schema *schema, Snapshot before,
                            TextList statements, Deadline deadline, Arena *arena, Result *result,
                            bool *is_undone, Error *error) {
    EngineStatus status =
        engine_run(engine, (Statement){"SAVEPOINT unwritten"}, deadline, arena, NULL, error);
    LIST_FOREACH (sql, statements) {
        *result = (Result){0};
        if (status == ENGINE_DONE)
            status = engine_run(engine, (Statement){*sql}, deadline, arena, result, error);
    }
    if (status == ENGINE_DONE && dialect_has(schema->dialect, DEFERS_TO_COMMIT) &&
        schema_has_deferrable_rule(schema))
        status = check_deferred_keys(engine, deadline, arena, error);
    Snapshot after = {0};
    if (status == ENGINE_DONE)
        status = snapshot_take(engine, schema, deadline, arena, &after, error);
    if (status == ENGINE_DONE)
        snapshots_compare(arena, schema, statements, before, after, result);
    *is_undone = engine_execute(engine, "ROLLBACK TO unwritten", deadline_after(UNDO_SECONDS, NULL),
                                &(Error){0});
    return status;
}
