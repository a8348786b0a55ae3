#include "reason/workspace/workspace.h"

#include "sql/evaluator/breach.h"
#include "sql/evaluator/transfer.h"
#include "sql/plan/walk.h"

#include <assert.h>

bool setup_close_schema(const Setup *setup, Schema *schema, Error *error) {
    for (int i = 0; setup->whole_schema && i < schema->tables.count; i++) {
        schema_use(schema, schema->tables.items[i]);
        LIST_FOREACH (column, schema->tables.items[i]->columns)
            column->queried = true;
    }
    if (!schema_close(schema, error))
        return false;
    schema_hold(schema, setup->has_rows ? RULE_TRUSTED : RULE_LAPSED);
    return true;
}

bool side_check_engine(const Side *side, Error *error) {
    if (!side->engine || engine_dialect(side->engine) == dialect_get(side->dialect->id))
        return true;
    error_set(error, ERROR_INPUT, "%s does not speak the dialect %s",
              engine_traits(side->engine)->name, side->dialect->name);
    return error_hint(error, "give --dialect %s", engine_dialect(side->engine)->name);
}

void side_settle(const Side *side, Schema *schema) {
    if (side->engine && engine_dialect(side->engine) == dialect_get(side->dialect->id))
        schema->settings = engine_settings(side->engine, schema->arena);
}

/* A server that is named says which release of the dialect is meant, unless two disagree. */
static const Dialect *narrow_dialect(const Setup *setup, const Dialect *dialect) {
    g_assert(dialect);
    const Dialect *narrow = NULL;
    for (int i = 0; i < MOST_SUBJECTS && dialect == dialect_get(dialect->id); i++) {
        const Engine *engine = setup->sides[i].engine;
        if (!engine || engine_dialect(engine) != dialect)
            continue;
        const Dialect *its = dialect_of_server(dialect, engine_version(engine));
        if (narrow && narrow != its)
            return dialect;
        narrow = its;
    }
    return narrow ?: dialect;
}

/* The side with what it takes from the first filled in. */
static Side side_at(const Setup *setup, int index) {
    const Side *first = &setup->sides[0];
    Side side = setup->sides[index];
    if (!side.dialect && !side.schema && !side.engine)
        side.engine = first->engine;
    side.dialect = narrow_dialect(setup, side.dialect ?: first->dialect);
    side.schema = side.schema ?: first->schema;
    return side;
}

static bool bind_subjects(Workspace *workspace, const Setup *setup, ValueList *constants,
                          Error *error) {
    for (int i = 0; i < MOST_SUBJECTS && setup->sides[i].query; i++) {
        Side side = side_at(setup, i);
        Schema *schema = workspace->schema;
        if (!schema || schema->dialect != side.dialect || schema->catalog->source != side.schema)
            schema = schema_load(workspace->arena, side.dialect, side.schema, error);
        if (schema && schema != workspace->schema) {
            schema->lenient = setup->lenient;
            side_settle(&side, schema);
        }
        workspace->schema = workspace->schema ?: schema;
        Subject *subject = &workspace->subjects[workspace->subject_count++];
        if (!schema || !subject_bind(subject, schema, side.query, constants, error))
            return false;
        workspace->modelled = workspace->modelled && subject->query;
    }
    return true;
}

/* The first schema must hold rows for all that the second subject reads, so it is closed last. */
static bool close_schemas(Workspace *workspace, const Setup *setup, Error *error) {
    Subject *last = &workspace->subjects[workspace->subject_count - 1];
    if (!workspace_has_one_schema(workspace)) {
        if (!schema_close(last->schema, error))
            return false;
        schema_hold(last->schema, RULE_LAPSED);
        schema_use_like(workspace->schema, last->schema);
        last->evaluator = evaluator_new(last->schema);
    }
    if (!setup_close_schema(setup, workspace->schema, error))
        return false;
    workspace->evaluator = workspace->subjects[0].evaluator = evaluator_new(workspace->schema);
    last->evaluator = last->evaluator ?: workspace->evaluator;
    return true;
}

/* In its own dialect, embedded SQLite vets each query, and confirms unless an engine is named. */
static bool stage_on_sqlite(Workspace *workspace, Subject *subject, Deadline deadline,
                            Error *error) {
    const Subject *first = &workspace->subjects[0];
    if (subject != first && subject->schema == first->schema) {
        subject->stage = first->stage;
    } else {
        subject->embedded = engine_open_embedded(error);
        if (subject->embedded)
            subject->stage = stage_new(subject->schema, subject->embedded, deadline, error);
    }
    return subject->stage &&
           subject_vet(subject, workspace->arena, stage_engine(subject->stage), error);
}

static bool set_stages(Workspace *workspace, const Setup *setup, Error *error) {
    /* Setting up takes no time to speak of, and even a job with none left needs it done. */
    Deadline patient = {.cancelled = setup->deadline.cancelled};
    for (int i = 0; i < workspace->subject_count; i++) {
        Side side = side_at(setup, i);
        if (!side_check_engine(&side, error) ||
            (dialect_has(side.dialect, IS_EMBEDDED) &&
             !stage_on_sqlite(workspace, &workspace->subjects[i], patient, error)))
            return false;
    }
    for (int i = 0; i < workspace->subject_count && error->kind == ERROR_NONE; i++) {
        Subject *subject = &workspace->subjects[i];
        Engine *engine = side_at(setup, i).engine;
        if (engine && i > 0 && engine == setup->sides[0].engine) {
            assert(workspace_has_one_schema(workspace));
            subject->stage = workspace->subjects[0].stage;
        } else if (engine) {
            subject->stage = stage_new(subject->schema, engine, patient, error);
        }
    }
    return error->kind == ERROR_NONE;
}

static void add_constants(Arena *arena, ValueList *constants, Rel *plan) {
    ExprList exprs = rel_all_expressions(arena, plan);
    LIST_FOREACH (expr, exprs)
        if ((*expr)->kind == EXPR_CONSTANT && !value_is_null((*expr)->value))
            LIST_PUSH(arena, constants, (*expr)->value);
}

Workspace *workspace_open(Arena *arena, const Setup *setup, Error *error) {
    assert(setup->sides[0].query);
    g_autoptr(Workspace) workspace = ARENA_NEW(arena, Workspace);
    *workspace = (Workspace){arena, setup->deadline, .modelled = true};
    /* Of the queries that have no plan over the first schema. They may bear on any column. */
    ValueList loose = {0};
    if (!bind_subjects(workspace, setup, &loose, error) ||
        !close_schemas(workspace, setup, error) || !set_stages(workspace, setup, error))
        return NULL;
    RelList plans = {0};
    for (int i = 0; i < workspace->subject_count; i++) {
        const Subject *subject = &workspace->subjects[i];
        if (subject->query && subject->schema == workspace->schema)
            LIST_PUSH(arena, &plans, subject->query->root);
        else if (subject->query)
            add_constants(arena, &loose, subject->query->root);
    }
    workspace->domains = domains_new(arena, workspace->schema, plans,
                                     plans.count == workspace->subject_count ? NULL : &loose);
    workspace->generator = generator_new(workspace->domains, workspace->evaluator, setup->seed);
    return g_steal_pointer(&workspace);
}

void workspace_close(Workspace *workspace) {
    if (!workspace)
        return;
    g_clear_pointer(&workspace->solver, solver_free);
    for (int i = 0; i < workspace->subject_count; i++)
        g_clear_pointer(&workspace->subjects[i].embedded, engine_close);
}

Solver *workspace_solver(Workspace *workspace) {
    if (!workspace->solver && workspace->solver_problem.kind == ERROR_NONE)
        workspace->solver =
            solver_new(workspace->schema, workspace->domains->pool, &workspace->solver_problem);
    return workspace->solver;
}

typedef struct {
    Workspace *workspace;
    const char *doubt;
} Obstacle;

/* Under fewer rules than those of what is shown, a database only tells why there is no proof. */
static bool refuse_database(Database *database, void *context) {
    Obstacle *obstacle = context;
    g_autoptr(Arena) arena = arena_new();
    const RowRule *rule =
        database_find_breach(obstacle->workspace->evaluator, arena, database, RULE_NEEDED);
    obstacle->doubt = obstacle->doubt ?: rule ? rule->doubt : NULL;
    return false;
}

static Answer ask_under(Workspace *workspace, RuleStanding weakest, Arena *arena, Question question,
                        Deadline deadline) {
    Obstacle obstacle = {workspace};
    if (weakest < RULE_NEEDED || !workspace->shows_lapses) {
        question.accept = refuse_database;
        question.context = &obstacle;
    }
    RuleStanding held = workspace->schema->held;
    schema_hold(workspace->schema, weakest);
    Answer answer = solver_ask(workspace->solver, arena, &question, deadline);
    schema_hold(workspace->schema, held);
    if (answer.status == SOLVE_UNKNOWN && obstacle.doubt)
        answer.reason = obstacle.doubt;
    return answer;
}

/*
 * A database is sought under all the rules. That there is none proves nothing until it holds
 * without those that cannot be relied on, so they are given up, the weakest first.
 */
static Answer ask_solver(Workspace *workspace, Arena *arena, const Question *question,
                         Deadline deadline) {
    const Schema *schema = workspace->schema;
    Answer answer = solver_ask(workspace->solver, arena, question, deadline);
    if (answer.status == SOLVE_IMPOSSIBLE && schema_has_rules(schema, RULE_LAPSED))
        answer = ask_under(workspace, RULE_NEEDED, arena, *question, deadline);
    if (answer.status == SOLVE_IMPOSSIBLE && schema_has_rules(schema, RULE_NEEDED))
        answer = ask_under(workspace, RULE_TRUSTED, arena, *question, deadline);
    if (answer.status == SOLVE_IMPOSSIBLE && schema->distrust)
        return (Answer){SOLVE_UNKNOWN, schema->distrust};
    return answer;
}

Answer workspace_ask(Workspace *workspace, Arena *arena, const Question *question,
                     Deadline deadline) {
    if (deadline_passed(deadline))
        return (Answer){SOLVE_UNKNOWN, "time ran out", true};
    if (!workspace_solver(workspace))
        return (Answer){SOLVE_UNKNOWN,
                        arena_printf(workspace->arena, "%s; %s", workspace->solver_problem.message,
                                     workspace->solver_problem.hint)};
    return ask_solver(workspace, arena, question, deadline);
}
