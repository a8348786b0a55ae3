/*
 * A draft binds the schema and the queries as far as they are modelled. If that falls short, it is
 * made again: first over the catalog as an engine reads it, and then with a server at hand.
 */
#include "reason/workspace/workspace.h"

#include "reason/datagen/literals.h"
#include "reason/workspace/fallback.h"
#include "reason/workspace/observe.h"
#include "reason/workspace/probe.h"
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

/* A throwaway server is not the one that the user's SQL will meet, so it settles nothing. */
static bool is_named(const Engine *engine) {
    return engine && !engine_options(engine).is_throwaway;
}

/* A server that is named says which release of the dialect is meant, unless two disagree. */
static const Dialect *narrow_dialect(const Setup *setup, const Dialect *dialect) {
    g_assert(dialect);
    const Dialect *narrow = NULL;
    for (int i = 0; i < MOST_SUBJECTS && dialect == dialect_get(dialect->id); i++) {
        const Engine *engine = setup->sides[i].engine;
        if (!is_named(engine) || engine_dialect(engine) != dialect)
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

static Schema *new_schema(Workspace *workspace, const Side *side, Error *error) {
    const Catalog *catalog = workspace->schema ? NULL : workspace->catalog;
    if (!catalog || catalog->source != side->schema)
        catalog = catalog_load(workspace->arena, side->dialect, side->schema, error);
    if (!workspace->schema)
        workspace->catalog = catalog;
    if (!catalog)
        return NULL;
    Schema *schema = schema_new(workspace->arena, catalog);
    schema->lenient = workspace->setup.lenient;
    schema->has_server = workspace->whole != NULL;
    if (is_named(side->engine))
        side_settle(side, schema);
    return schema;
}

/* `known` says for each subject why it has no plan, if that is known already. */
static bool bind_subjects(Workspace *workspace, const Error *known, Error *error) {
    const Setup *setup = &workspace->setup;
    workspace->schema = NULL;
    workspace->subject_count = 0;
    workspace->modelled = true;
    for (int i = 0; i < MOST_SUBJECTS && setup->sides[i].query; i++) {
        Side side = side_at(setup, i);
        Schema *schema = workspace->schema;
        if (!schema || schema->dialect != side.dialect || schema->catalog->source != side.schema)
            schema = new_schema(workspace, &side, error);
        workspace->schema = workspace->schema ?: schema;
        Subject *subject = &workspace->subjects[workspace->subject_count++];
        if (!schema || !subject_bind(subject, schema, side.query, &known[i], error) ||
            (workspace->whole && !subject_prepare(subject, workspace->whole, error)))
            return false;
        workspace->modelled = workspace->modelled && subject->query;
    }
    workspace->is_observed = !workspace->modelled;
    return true;
}

/* The first that has no plan, and no engine to run it. */
static const Subject *find_stranded(const Workspace *workspace) {
    return ARRAY_FIND(subject, workspace->subjects, workspace->subject_count,
                      !subject->query && !workspace->whole &&
                          !dialect_has(subject->schema->dialect, IS_EMBEDDED));
}

/* The first schema must hold rows for all that the second subject reads, so it is closed last. */
static bool close_schemas(Workspace *workspace, Error *error) {
    const Setup *setup = &workspace->setup;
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

/* It stops early, and is no failure, if a subject is stranded. */
static bool draft_with(Workspace *workspace, const Error *known, Error *error) {
    workspace->loose = (ValueList){0};
    if (!bind_subjects(workspace, known, error))
        return false;
    if (find_stranded(workspace))
        return true;
    for (int i = 0; i < workspace->subject_count; i++) {
        Subject *subject = &workspace->subjects[i];
        subject->schema->is_approximate |= !subject->query;
        if (!subject->query)
            subject_approximate(subject, &workspace->loose);
    }
    if (workspace->whole)
        approximate_triggers(workspace->schema, &workspace->loose);
    return close_schemas(workspace, error);
}

/* That a query reads a computed column which is not modelled shows only when the schema is closed.
 */
static bool draft(Workspace *workspace, Error *error) {
    Error known[MOST_SUBJECTS] = {0}, problem = {0};
    if (workspace->whole)
        for (int i = 0; i < workspace->subject_count; i++)
            known[i] = workspace->subjects[i].problem;
    if (draft_with(workspace, known, &problem))
        return true;
    if (problem.kind != ERROR_UNMODELLED || !workspace->schema || !workspace->modelled ||
        !workspace->subjects[workspace->subject_count - 1].query)
        return error_copy(error, &problem);
    known[0] = known[1] = problem;
    return draft_with(workspace, known, error);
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

static bool set_stages(Workspace *workspace, Error *error) {
    const Setup *setup = &workspace->setup;
    if (workspace->whole) {
        Stage *stage = stage_of_whole(workspace->schema, workspace->whole);
        for (int i = 0; i < workspace->subject_count; i++)
            workspace->subjects[i].stage = stage;
        return true;
    }
    /* Setting up takes no time to speak of, and even a job with none left needs it done. */
    Deadline patient = {.cancelled = setup->deadline.cancelled};
    for (int i = 0; i < workspace->subject_count; i++) {
        Side side = side_at(setup, i);
        if (dialect_has(side.dialect, IS_EMBEDDED) &&
            !stage_on_sqlite(workspace, &workspace->subjects[i], patient, error))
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

static bool uses_json(const Subject *subject) {
    return !subject->query && (strstr(subject->sql, "->") ||
                               LIST_ANY(word, subject->mentions.words,
                                        g_ascii_strncasecmp(*word, "json", strlen("json")) == 0));
}

/* Outside PostgreSQL, documents are often kept in columns of text. */
static void add_documents(Workspace *workspace) {
    if (workspace->schema->dialect->typing == TYPING_STRICT ||
        !ARRAY_ANY(subject, workspace->subjects, workspace->subject_count, uses_json(subject)))
        return;
    TextList documents = json_documents(workspace->arena, workspace->loose);
    LIST_FOREACH (document, documents)
        LIST_PUSH(workspace->arena, &workspace->loose, value_text(*document));
}

/* Results are then those of the server's own collation, unless they name the other. */
static void adopt_server(Workspace *workspace) {
    Schema *schema = workspace->schema;
    if (!workspace->modelled) {
        schema->settings.collations =
            engine_settings(whole_engine(workspace->whole), workspace->arena).collations;
        schema->settings.collation_count = 1;
    }
    ValueList constants = {0};
    LIST_APPEND(workspace->arena, &constants, workspace->loose);
    for (int i = 0; i < workspace->subject_count; i++)
        if (workspace->modelled || schema_has_rules(schema, RULE_LEFT_TO_ENGINE))
            LIST_APPEND(workspace->arena, &constants, workspace->subjects[i].mentions.constants);
    probe_values(schema, workspace->whole, constants, workspace->deadline);
}

/* A server tells the columns of a statement only as it runs it. */
static void learn_width(Workspace *workspace, Subject *subject) {
    Result result = {0};
    for (int i = 0; i < TRIES_FOR_PARAMETERS && result.width == 0; i++) {
        Database empty = generator_empty(workspace->generator, workspace->arena);
        if (!observe_loads(workspace, &empty) ||
            !observe_variant(workspace, subject, workspace->arena, &empty, subject->staged,
                             &result))
            result = (Result){0};
    }
    subject->width = result.width;
    subject->names = result.names;
}

static bool finish(Workspace *workspace, Error *error) {
    Arena *arena = workspace->arena;
    if (!set_stages(workspace, error))
        return false;
    if (workspace->whole)
        adopt_server(workspace);
    add_documents(workspace);
    RelList plans = {0};
    for (int i = 0; i < workspace->subject_count; i++) {
        const Subject *subject = &workspace->subjects[i];
        if (subject_guide(subject) && subject->schema == workspace->schema)
            LIST_PUSH(arena, &plans, subject_guide(subject)->root);
        else if (subject_guide(subject))
            add_constants(arena, &workspace->loose, subject_guide(subject)->root);
    }
    bool is_exact = workspace->modelled && workspace_has_one_schema(workspace) &&
                    !schema_has_loose_column(workspace->schema);
    workspace->domains =
        domains_new(arena, workspace->schema, plans, is_exact ? NULL : &workspace->loose);
    workspace->generator =
        generator_new(workspace->domains, workspace->evaluator, workspace->setup.seed);
    for (int i = 0; workspace->whole && i < workspace->subject_count; i++)
        if (!workspace->subjects[i].query)
            learn_width(workspace, &workspace->subjects[i]);
    return true;
}

static void stop_clock_since(Workspace *workspace, int64_t start) {
    workspace->deadline = deadline_extended(
        workspace->deadline, (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
}

/* Whether an engine's reading of the schema could improve on the draft. */
static bool wants_other_catalog(const Workspace *workspace, const Error *problem) {
    if (problem->code == ERROR_TOO_COMPLEX || workspace->setup.sides[1].schema ||
        workspace->setup.sides[1].dialect)
        return false;
    if (!workspace->catalog)
        return true;
    return catalog_has_doubts(workspace->catalog) &&
           (problem->kind != ERROR_NONE || !workspace->modelled || workspace->setup.whole_schema ||
            workspace->schema->warnings.count > 0);
}

static bool draft_over_best_catalog(Workspace *workspace, Error *error) {
    Error problem = {0};
    draft(workspace, &problem);
    if (wants_other_catalog(workspace, &problem)) {
        int64_t start = g_get_monotonic_time();
        bool is_read = fallback_read_schema(&workspace->setup.sides[0], workspace->arena,
                                            &workspace->setup, &workspace->server_problem);
        stop_clock_since(workspace, start);
        if (is_read)
            return draft(workspace, error);
    }
    return problem.kind == ERROR_NONE ||
           fallback_explain(&problem, &workspace->server_problem, error);
}

static bool open_whole(Workspace *workspace) {
    if (workspace->server_problem.kind != ERROR_NONE || !workspace_has_one_schema(workspace))
        return false;
    int64_t start = g_get_monotonic_time();
    Side side = side_at(&workspace->setup, 0);
    workspace->whole = fallback_open_whole(&side, workspace->arena, &workspace->setup,
                                           workspace->catalog, &workspace->server_problem);
    stop_clock_since(workspace, start);
    return workspace->whole != NULL;
}

Workspace *workspace_open(Arena *arena, const Setup *setup, Error *error) {
    assert(setup->sides[0].query);
    g_autoptr(Workspace) workspace = ARENA_MAKE(arena, Workspace, arena, *setup, setup->deadline);
    for (int i = 0; i < MOST_SUBJECTS && setup->sides[i].query; i++) {
        Side side = side_at(setup, i);
        if (!side_check_engine(&side, error))
            return NULL;
    }
    if (!draft_over_best_catalog(workspace, error))
        return NULL;
    const Subject *stranded = find_stranded(workspace);
    if (stranded && !open_whole(workspace)) {
        fallback_explain(&stranded->problem, &workspace->server_problem, error);
        return NULL;
    }
    return (!stranded || draft(workspace, error)) && finish(workspace, error)
               ? g_steal_pointer(&workspace)
               : NULL;
}

bool workspace_wants_server(const Workspace *workspace) {
    const Setup *setup = &workspace->setup;
    return !workspace->whole && workspace->server_problem.kind == ERROR_NONE &&
           (setup->throwaways || setup->sides[0].engine) && workspace_has_one_schema(workspace) &&
           !dialect_has(workspace->schema->dialect, IS_EMBEDDED) &&
           schema_is_narrowed(workspace->schema);
}

bool workspace_call_server(Workspace *workspace, Error *error) {
    if (!open_whole(workspace))
        return true;
    g_clear_pointer(&workspace->solver, solver_free);
    return draft(workspace, error) && finish(workspace, error);
}

void workspace_close(Workspace *workspace) {
    if (!workspace)
        return;
    g_clear_pointer(&workspace->solver, solver_free);
    g_clear_pointer(&workspace->whole, whole_close);
    for (int i = 0; i < workspace->subject_count; i++)
        g_clear_pointer(&workspace->subjects[i].embedded, engine_close);
}
