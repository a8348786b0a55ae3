#include "witness/stage.h"

#include "eval/script.h"
#include "sql/print.h"

struct Stage {
    const Schema *schema;
    Engine *engine;
    TextList clearing; /* the statements that empty the tables */
};

Engine *stage_engine(const Stage *stage) {
    return stage->engine;
}

static bool create(Stage *stage, const DdlStatement *statement, Deadline deadline, Error *error) {
    const Schema *schema = stage->schema;
    const char *sql = print_span(schema->arena, schema->source, statement->span);
    Error refusal = {0};
    if (engine_run(stage->engine, (Statement){sql}, deadline, schema->arena, NULL, &refusal) ==
        ENGINE_DONE)
        return true;
    int at = statement->span.start + MAX(0, refusal.span.start);
    return error_at(error, refusal.kind, schema->source, (Span){at, at + 1}, "%s rejects this: %s",
                    engine_traits(stage->engine)->name, refusal.message);
}

static bool has_trigger(const Schema *schema) {
    LIST_FOREACH (table, schema->used)
        LIST_FOREACH (statement, (*table)->statements)
            if ((*statement)->kind == DDL_TRIGGER)
                return true;
    return false;
}

Stage *stage_new(const Schema *schema, Engine *engine, Deadline deadline, Error *error) {
    Stage *stage = ARENA_NEW(schema->arena, Stage);
    *stage = (Stage){schema, engine};
    /* A trigger may write to any table. */
    bool needs_all = has_trigger(schema);
    LIST_FOREACH (table, schema->tables) {
        if ((*table)->slot < 0 && !needs_all)
            continue;
        LIST_FOREACH (statement, (*table)->statements)
            if (!create(stage, *statement, deadline, error))
                return NULL;
        g_autoptr(GString) clear = g_string_new("DELETE FROM ");
        print_name(clear, (*table)->name, schema->dialect);
        LIST_PUSH(schema->arena, &stage->clearing, arena_strdup(schema->arena, clear->str));
    }
    LIST_FOREACH (view, schema->views)
        if (view->used && !create(stage, view->syntax, deadline, error))
            return NULL;
    return stage;
}

EngineStatus stage_load(Stage *stage, Evaluator *evaluator, Arena *arena, const Database *database,
                        Deadline deadline, Error *error) {
    LIST(Statement) statements = {0};
    LIST_FOREACH (sql, stage->clearing)
        LIST_PUSH(arena, &statements, (Statement){*sql});
    Inserts inserts = database_inserts(evaluator, arena, database, false);
    LIST_FOREACH (sql, inserts.statements)
        LIST_PUSH(arena, &statements, (Statement){*sql});
    return engine_run_batch(stage->engine, &(Batch){statements.items, statements.count}, deadline,
                            arena, error);
}

EngineStatus stage_run(Stage *stage, Arena *arena, const Database *database, const char *sql,
                       Deadline deadline, Result *result, Error *error) {
    Statement statement = {sql};
    const Table *parameters = stage->schema->parameters;
    if (parameters) {
        const char **names = ARENA_ARRAY(arena, const char *, parameters->columns.count);
        for (int i = 0; i < parameters->columns.count; i++)
            names[i] = parameters->columns.items[i].name;
        statement = (Statement){sql, names, database_rows(database, parameters).items[0],
                                parameters->columns.count};
    }
    return engine_run(stage->engine, statement, deadline, arena, result, error);
}
