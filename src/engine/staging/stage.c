#include "engine/staging/stage.h"

#include "base/language.h"
#include "base/source.h"
#include "engine/staging/stage_ddl.h"
#include "engine/staging/stage_text.h"
#include "sql/evaluator/script.h"
#include "sql/syntax/parse.h"

struct Stage {
    const Schema *schema;
    Engine *engine;
    StageSteps steps;
    TextList clearing; /* the statements that empty the tables */
    WholeSchema *whole;
    int variation;
};

Engine *stage_engine(const Stage *stage) {
    return stage->engine;
}

StageSteps stage_steps(const Stage *stage) {
    return stage->steps;
}

Stage *stage_of_whole(const Schema *schema, WholeSchema *whole) {
    return ARENA_MAKE(schema->arena, Stage, schema, whole_engine(whole), .whole = whole);
}

Stage *stage_plan(const Schema *schema, Engine *engine, Error *error) {
    g_assert(!schema->is_written);
    Arena *arena = schema->arena;
    DdlPlan plan = {0};
    if (!stage_plan_ddl(schema, engine_traits(engine), &plan, error))
        return NULL;
    Stage *stage = ARENA_MAKE(arena, Stage, schema, engine, plan.steps);
    for (int i = plan.tables.count - 1; i >= 0; i--)
        LIST_PUSH(arena, &stage->clearing,
                  arena_printf(arena, "DELETE FROM %s",
                               respell_name(arena, schema->dialect, plan.tables.items[i]->name)));
    return stage;
}

static void blame(const Stage *stage, const StageStep *step, const Error *refusal, Error *error) {
    bool is_copy = dialect_has(stage->schema->dialect, TAKES_USERS_TEXT);
    int at = step->origin.start + (is_copy ? MAX(0, refusal->span.start) : 0);
    error_at(error, refusal->kind, stage->schema->catalog->source, (Span){at, at + 1},
             _("%s rejects this: %s"), engine_traits(stage->engine)->name, refusal->message);
}

EngineStatus stage_build(Stage *stage, Deadline deadline, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    LIST_FOREACH (step, stage->steps) {
        Error problem = {0};
        EngineStatus status =
            engine_run(stage->engine, (Statement){step->sql}, deadline, arena, NULL, &problem);
        step->refused = status == ENGINE_REJECTED;
        if (status == ENGINE_DONE || (step->refused && step->optional))
            continue;
        if (step->refused)
            blame(stage, step, &problem, error);
        else
            error_set(error, problem.kind, "%s", problem.message);
        return status;
    }
    return ENGINE_DONE;
}

Stage *stage_new(const Schema *schema, Engine *engine, Deadline deadline, Error *error) {
    Stage *stage = stage_plan(schema, engine, error);
    return stage && stage_build(stage, deadline, error) == ENGINE_DONE ? stage : NULL;
}

void stage_add_load(Stage *stage, Evaluator *evaluator, Arena *arena, const Database *database,
                    StatementList *statements) {
    if (dialect_has(stage->schema->dialect, IS_EMBEDDED) && stage->schema->reads_clock) {
        TextList stop =
            settings_statements(arena, stage->schema->dialect, database->settings, SETTING_CLOCK);
        LIST_PUSH(arena, statements, (Statement){stop.items[0]});
    }
    LIST_FOREACH (sql, stage->clearing)
        LIST_PUSH(arena, statements, (Statement){*sql});
    Inserts inserts = database_inserts(evaluator, arena, database, false);
    LIST_FOREACH (sql, inserts.statements)
        LIST_PUSH(arena, statements, (Statement){*sql});
}

EngineStatus stage_load(Stage *stage, Evaluator *evaluator, Arena *arena, const Database *database,
                        Deadline deadline, Error *error) {
    if (stage->whole)
        return whole_load(stage->whole, database_script(evaluator, arena, database),
                          database->settings, deadline, error);
    StatementList statements = {0};
    /* A server that the user names has settled the time zone, and ours has not. */
    if (engine_options(stage->engine).is_throwaway)
        LIST_PUSH(
            arena, &statements,
            (Statement){arena_printf(arena,
                                     dialect_has(stage->schema->dialect, SCHEMAS_ARE_DATABASES)
                                         ? "SET time_zone = '%s'"
                                         : "SET TIME ZONE '%s'",
                                     database->settings.time_zone)});
    stage_add_load(stage, evaluator, arena, database, &statements);
    return engine_run_batch(stage->engine, &(Batch){statements.items, statements.count}, deadline,
                            arena, error);
}

static const char *with_literals(const Schema *schema, Arena *arena, const Database *database,
                                 const char *sql) {
    TextList names = {0}, literals = {0};
    for (int i = 0; schema->parameters && i < schema->parameters->columns.count; i++) {
        const Column *column = &schema->parameters->columns.items[i];
        g_autoptr(GString) literal = g_string_new(" ");
        type_write_parameter(literal, &column->type,
                             database_rows(database, schema->parameters).items[0][i],
                             schema->dialect);
        LIST_PUSH(arena, &names, column->name);
        LIST_PUSH(arena, &literals, arena_printf(arena, "%s ", literal->str));
    }
    return sql_with_values(arena, schema->dialect, sql, names, literals,
                           staged_clock(arena, schema->dialect, database->settings));
}

bool stage_query(Stage *stage, Arena *arena, const Database *database, const char *sql,
                 Statement *statement, Error *error) {
    const Table *table = stage->schema->parameters;
    const Value *values = table ? database_rows(database, table).items[0] : NULL;
    const Dialect *dialect = stage->schema->dialect;
    *statement = (Statement){sql};
    if (stage->whole) {
        statement->sql = with_literals(stage->schema, arena, database, sql);
    } else if (!dialect_has(dialect, TAKES_USERS_TEXT) ||
               (table && !engine_traits(stage->engine)->parameters)) {
        const Source *source = source_from_text(arena, "query", sql);
        statement->sql =
            respell_query(arena, stage->schema, source, source_span(source), values, error);
    } else if (table) {
        const char **names = ARENA_ARRAY(arena, const char *, table->columns.count);
        for (int i = 0; i < table->columns.count; i++)
            names[i] = table->columns.items[i].name;
        *statement = (Statement){sql, names, values, table->columns.count};
    }
    return statement->sql != NULL;
}

EngineStatus stage_run(Stage *stage, Arena *arena, const Database *database, const char *sql,
                       Deadline deadline, Result *result, Error *error) {
    Statement statement = {0};
    if (!stage_query(stage, arena, database, sql, &statement, error))
        return ENGINE_REJECTED;
    if (stage->schema->is_written)
        return whole_write(stage->whole, stage->schema, statement.sql, stage->variation, deadline,
                           arena, result, error);
    if (stage->whole)
        return whole_run(stage->whole, statement.sql, stage->variation, deadline, arena, result,
                         error);
    return engine_run(stage->engine, statement, deadline, arena, result, error);
}

void stage_vary_plans(Stage *stage, int variation) {
    if (dialect_has(stage->schema->dialect, IS_EMBEDDED) && variation % 2 != stage->variation % 2)
        engine_execute(stage->engine,
                       variation % 2 ? "PRAGMA reverse_unordered_selects = ON"
                                     : "PRAGMA reverse_unordered_selects = OFF",
                       (Deadline){0}, &(Error){0});
    stage->variation = variation;
}

/* A write that could be prepared has many more ways to fail than the standard has classes for. */
static bool is_an_outcome(const Stage *stage, const Error *problem) {
    return error_is_raised_by_data(problem) ||
           (stage->whole && error_is_raised_by_routine(problem)) ||
           (stage->schema->is_written && problem->kind == ERROR_INPUT &&
            !g_str_has_prefix(problem->sqlstate, "42"));
}

EngineStatus stage_outcome(Stage *stage, Arena *arena, const Database *database, const char *sql,
                           Deadline deadline, Result *result, Error *error) {
    Error problem = {0};
    EngineStatus status = stage_run(stage, arena, database, sql, deadline, result, &problem);
    if (status == ENGINE_REJECTED && is_an_outcome(stage, &problem)) {
        *result = (Result){
            .failure = {arena_strdup(arena, *problem.sqlstate ? problem.sqlstate
                                                              : error_sqlstate(ERROR_CONSTRAINT)),
                        arena_strdup(arena, problem.message)}};
        return ENGINE_DONE;
    }
    if (status != ENGINE_DONE)
        error_copy(error, &problem);
    return status;
}
