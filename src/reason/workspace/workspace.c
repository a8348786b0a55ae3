/*
 * A draft binds the schema and the queries as far as they are modelled. If that falls short, it is
 * made again: first over the catalog as an engine reads it, and then with a server at hand.
 */
#include "reason/workspace/workspace.h"

#include "base/language.h"
#include "reason/datagen/literals.h"
#include "reason/workspace/draft.h"
#include "reason/workspace/fallback.h"
#include "reason/workspace/observe.h"
#include "reason/workspace/probe.h"
#include "sql/plan/walk.h"

#include <assert.h>

static Stage *stage_on(const Subject *subject, Engine *engine, Deadline deadline, Error *error) {
    assert(!subject->schema->is_written || dialect_has(subject->schema->dialect, IS_EMBEDDED));
    return (subject->schema->is_written ? stage_whole_sqlite : stage_new)(subject->schema, engine,
                                                                          deadline, error);
}

WholeSchema *workspace_whole_of(const Workspace *workspace, int subject) {
    return subject > 0 && setup_has_two_schemas(&workspace->setup) ? workspace->second_whole
                                                                   : workspace->whole;
}

static Stage *stage_migration_on_sqlite(Workspace *workspace, const Subject *subject,
                                        Error *error) {
    workspace->second_whole = whole_open(workspace->arena, workspace->catalog, subject->embedded,
                                         workspace->deadline.cancelled, error);
    return workspace->second_whole &&
                   whole_add_migration(workspace->second_whole, workspace->setup.migration, error)
               ? stage_of_whole(subject->schema, workspace->second_whole)
               : NULL;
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
            subject->stage = subject->is_migrated
                                 ? stage_migration_on_sqlite(workspace, subject, error)
                                 : stage_on(subject, subject->embedded, deadline, error);
    }
    return subject->stage &&
           subject_vet(subject, workspace->arena, stage_engine(subject->stage), error);
}

static bool set_stages(Workspace *workspace, Error *error) {
    const Setup *setup = &workspace->setup;
    /* Setting up takes no time to speak of, and even a job with none left needs it done. */
    Deadline patient = {.cancelled = setup->deadline.cancelled};
    for (int i = 0; i < workspace->subject_count; i++) {
        Side side = setup_side(setup, i);
        if (dialect_has(side.dialect, IS_EMBEDDED) &&
            !stage_on_sqlite(workspace, &workspace->subjects[i], patient, error))
            return false;
    }
    for (int i = 0; i < workspace->subject_count && error->kind == ERROR_NONE; i++) {
        Subject *subject = &workspace->subjects[i];
        Engine *engine = setup_side(setup, i).engine;
        WholeSchema *whole = workspace_whole_of(workspace, i);
        if (i > 0 && workspace_has_one_schema(workspace) &&
            (whole || (engine && engine == setup->sides[0].engine)))
            subject->stage = workspace->subjects[0].stage;
        else if (whole)
            subject->stage = stage_of_whole(subject->schema, whole);
        else if (engine)
            subject->stage = stage_on(subject, engine, patient, error);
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

/* Engines differ on case, accents, trailing spaces and bytes, which no query may mention. */
static void add_telling_texts(Workspace *workspace) {
    static const char *const TEXTS[] = {"A", "é", "a ", ""};
    const Schema *last = workspace->subjects[workspace->subject_count - 1].schema;
    for (size_t i = 0;
         !dialect_has(last->dialect, workspace->schema->dialect->id) && i < G_N_ELEMENTS(TEXTS);
         i++)
        LIST_PUSH(workspace->arena, &workspace->loose, value_text(TEXTS[i]));
}

/* The second schema's types may be narrower, and then the first one's extremes do not fit them. */
static ValueList edges_of(Arena *arena, const Schema *schema) {
    enum { LIKELIEST = 4 };
    ValueList edges = {0};
    LIST_FOREACH (table, schema->used)
        LIST_FOREACH (column, (*table)->columns) {
            ValueList extremes = type_extremes(arena, &column->type);
            extremes.count = column->queried ? MIN(extremes.count, LIKELIEST) : 0;
            LIST_APPEND(arena, &edges, extremes);
        }
    return edges;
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
    for (int i = 0; i < TRIES_FOR_PARAMETERS && result.width == 0 && !result.is_of_write; i++) {
        Database empty = generator_empty(workspace->generator, workspace->arena);
        Database own = {0};
        if (!observe_loads(workspace, &empty) ||
            !subject_database(subject, workspace->arena, &empty, &own) ||
            !observe_variant(workspace, subject, workspace->arena, &own, subject->staged, &result))
            result = (Result){0};
    }
    subject->width = result.width;
    subject->names = result.names;
}

static bool finish(Workspace *workspace, Error *error) {
    Arena *arena = workspace->arena;
    if (!set_stages(workspace, error))
        return false;
    if (workspace->setup.only_binds)
        return true;
    if (workspace->whole)
        adopt_server(workspace);
    add_documents(workspace);
    add_telling_texts(workspace);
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
    if (!workspace_has_one_schema(workspace))
        workspace->domains->edges = edges_of(arena, workspace->subjects[1].schema);
    workspace->generator =
        generator_new(workspace->domains, workspace->evaluator, workspace->setup.seed);
    workspace->constructor = constructor_new(workspace->schema, workspace->domains,
                                             workspace->evaluator, workspace->setup.seed);
    for (int i = 0; i < workspace->subject_count; i++)
        if (!workspace->subjects[i].query && !workspace->subjects[i].embedded &&
            workspace_whole_of(workspace, i))
            learn_width(workspace, &workspace->subjects[i]);
    if (workspace->setup.skips_added_columns)
        workspace_skip_added_columns(workspace);
    return true;
}

static void stop_clock_since(Workspace *workspace, int64_t start) {
    workspace->deadline = deadline_extended(
        workspace->deadline, (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
}

/* Whether an engine's reading of the schema could improve on the draft. */
static bool wants_other_catalog(const Workspace *workspace, const Error *problem) {
    if (problem->code == ERROR_TOO_COMPLEX || setup_has_two_schemas(&workspace->setup))
        return false;
    if (!workspace->catalog)
        return true;
    return catalog_has_doubts(workspace->catalog) &&
           (problem->kind != ERROR_NONE || !workspace->modelled || workspace->setup.whole_schema ||
            workspace->schema->warnings.count > 0);
}

static bool draft_over_best_catalog(Workspace *workspace, Error *error) {
    Error problem = {0};
    int64_t start = g_get_monotonic_time();
    if (setup_has_two_schemas(&workspace->setup)) {
        if (!setup_read_schemas(&workspace->setup, workspace->arena, error))
            return false;
        stop_clock_since(workspace, start);
    }
    workspace_draft(workspace, &problem);
    if (wants_other_catalog(workspace, &problem)) {
        start = g_get_monotonic_time();
        bool is_read = fallback_read_schema(&workspace->setup.sides[0], workspace->arena,
                                            &workspace->setup, &workspace->server_problem);
        stop_clock_since(workspace, start);
        if (is_read)
            return workspace_draft(workspace, error);
    }
    return problem.kind == ERROR_NONE ||
           fallback_explain(&problem, &workspace->server_problem, error);
}

static bool open_whole_of(Workspace *workspace, int index, WholeSchema **whole) {
    const Setup *setup = &workspace->setup;
    Side side = setup_side(setup, index);
    if (dialect_has(side.dialect, IS_EMBEDDED))
        return true;
    const Source *migration = index > 0 ? setup->migration : NULL;
    side.engine = migration ? setup->sides[0].engine : side.engine;
    const Catalog *catalog =
        migration ? workspace->catalog : workspace->subjects[index].schema->catalog;
    *whole =
        fallback_open_whole(&side, workspace->arena, setup, catalog, &workspace->server_problem);
    return *whole &&
           (!migration || whole_add_migration(*whole, migration, &workspace->server_problem));
}

static bool open_whole(Workspace *workspace) {
    if (workspace->server_problem.kind != ERROR_NONE)
        return false;
    int64_t start = g_get_monotonic_time();
    bool is_open = open_whole_of(workspace, 0, &workspace->whole) &&
                   (workspace_has_one_schema(workspace) ||
                    open_whole_of(workspace, 1, &workspace->second_whole));
    stop_clock_since(workspace, start);
    return is_open;
}

/* As with a literal in a form that it does not know, such as 'today' for a date. */
static bool is_beyond_evaluator(const Workspace *workspace, const Subject *subject) {
    enum { TRIES = 40 };
    g_autoptr(Arena) arena = arena_new();
    Generator *generator = generator_new(workspace->domains, workspace->evaluator, 1);
    Database database = generator_empty(generator, arena);
    for (int turn = 0; turn < TRIES; turn++)
        if ((turn == 0 || generator_next(generator, arena, turn, &database)) &&
            eval_query(subject->evaluator, arena, &database, subject->query).status != EVAL_UNSURE)
            return false;
    return true;
}

static bool redraft_with_server(Workspace *workspace, Error *error) {
    g_clear_pointer(&workspace->solver, solver_free);
    return workspace_draft(workspace, error) && finish(workspace, error);
}

static bool can_have_server(const Workspace *workspace) {
    const Setup *setup = &workspace->setup;
    return !workspace->whole && workspace->server_problem.kind == ERROR_NONE &&
           (setup->throwaways || setup->sides[0].engine) &&
           !dialect_has(workspace->schema->dialect, IS_EMBEDDED);
}

/* A plan that gives no result is worth less than an engine. */
static bool drop_useless_plan(Workspace *workspace, Error *error) {
    Subject *subject =
        can_have_server(workspace) && !workspace->setup.whole_schema && !workspace->setup.only_binds
            ? ARRAY_FIND(each, workspace->subjects, workspace->subject_count,
                         is_beyond_evaluator(workspace, each))
            : NULL;
    if (!subject || !open_whole(workspace))
        return true;
    error_at(&subject->problem, ERROR_UNMODELLED, subject->source, subject->query->syntax->span,
             subject->query->write ? _("the evaluator is never sure of this write's outcome")
                                   : _("the evaluator is never sure of this query's result"));
    return redraft_with_server(workspace, error);
}

Workspace *workspace_open(Arena *arena, const Setup *setup, Error *error) {
    assert(setup->sides[0].query);
    g_autoptr(Workspace) workspace = ARENA_MAKE(arena, Workspace, arena, *setup, setup->deadline);
    for (int i = 0; i < MOST_SUBJECTS && setup->sides[i].query; i++) {
        Side side = setup_side(setup, i);
        if (!side_check_engine(&side, error))
            return NULL;
    }
    if (!draft_over_best_catalog(workspace, error))
        return NULL;
    const Subject *stranded = workspace_find_stranded(workspace);
    if (stranded && !open_whole(workspace)) {
        fallback_explain(&stranded->problem, &workspace->server_problem, error);
        return NULL;
    }
    bool is_confirmed = !stranded && workspace_needs_whole_schema(workspace);
    if (is_confirmed && !open_whole(workspace)) {
        error_copy(error, &workspace->server_problem);
        return NULL;
    }
    bool is_open = stranded || is_confirmed
                       ? redraft_with_server(workspace, error)
                       : finish(workspace, error) && drop_useless_plan(workspace, error);
    return is_open ? g_steal_pointer(&workspace) : NULL;
}

bool workspace_wants_server(const Workspace *workspace) {
    return can_have_server(workspace) && schema_is_narrowed(workspace->schema);
}

bool workspace_call_server(Workspace *workspace, Error *error) {
    return !open_whole(workspace) || redraft_with_server(workspace, error);
}

void workspace_close(Workspace *workspace) {
    if (!workspace)
        return;
    g_clear_pointer(&workspace->solver, solver_free);
    g_clear_pointer(&workspace->whole, whole_close);
    g_clear_pointer(&workspace->second_whole, whole_close);
    for (int i = 0; i < workspace->subject_count; i++)
        g_clear_pointer(&workspace->subjects[i].embedded, engine_close);
}
