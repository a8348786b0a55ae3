#include "reason/workspace/draft.h"

#include "reason/workspace/approximate.h"
#include "sql/evaluator/transfer.h"

static Schema *new_schema(Workspace *workspace, const Side *side, Error *error) {
    const Catalog *catalog = workspace->schema ? NULL : workspace->catalog;
    if (side->catalog && side->catalog->source == side->schema &&
        side->catalog->dialect == side->dialect)
        catalog = side->catalog;
    if (!catalog || catalog->source != side->schema)
        catalog = catalog_load(workspace->arena, side->dialect, side->schema, error);
    if (!workspace->schema)
        workspace->catalog = catalog;
    if (!catalog)
        return NULL;
    Schema *schema = schema_new(workspace->arena, catalog);
    schema->lenient = workspace->setup.lenient;
    schema->fits_parameters = !workspace->setup.sides[1].query;
    schema->has_server = workspace_whole_of(workspace, workspace->subject_count) != NULL;
    if (side_names_engine(side))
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
        Side side = setup_side(setup, i);
        Schema *schema = workspace->schema;
        if (!schema || setup_has_two_schemas(setup))
            schema = new_schema(workspace, &side, error);
        workspace->schema = workspace->schema ?: schema;
        Subject *subject = &workspace->subjects[workspace->subject_count++];
        WholeSchema *whole =
            dialect_has(side.dialect, IS_EMBEDDED) ? NULL : workspace_whole_of(workspace, i);
        if (!schema ||
            !subject_bind(subject, schema, side.query, setup->takes_writes, &known[i], error) ||
            (whole && !subject_prepare(subject, whole, error)))
            return false;
        subject->is_migrated = i > 0 && setup->migration;
        workspace->modelled = workspace->modelled && subject->query;
    }
    workspace->is_observed = !workspace->modelled;
    return true;
}

const Subject *workspace_find_stranded(const Workspace *workspace) {
    return ARRAY_FIND(subject, workspace->subjects, workspace->subject_count,
                      !subject->query &&
                          !workspace_whole_of(workspace, (int)(subject - workspace->subjects)) &&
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
        workspace->schema->reads_clock |= last->schema->reads_clock;
        last->evaluator = evaluator_new(last->schema);
    }
    if (!setup_close_schema(setup, workspace->schema, error))
        return false;
    workspace->evaluator = workspace->subjects[0].evaluator = evaluator_new(workspace->schema);
    last->evaluator = last->evaluator ?: workspace->evaluator;
    return true;
}

static bool draft_with(Workspace *workspace, const Error *known, Error *error) {
    workspace->loose = (ValueList){0};
    if (!bind_subjects(workspace, known, error))
        return false;
    if (workspace_find_stranded(workspace))
        return true;
    for (int i = 0; i < workspace->subject_count; i++) {
        Subject *subject = &workspace->subjects[i];
        subject->schema->is_approximate |= !subject->query;
        if (!subject->query)
            subject_approximate(subject, &workspace->loose);
    }
    if (workspace->setup.migration)
        approximate_migration(workspace->schema, workspace->setup.migration, &workspace->loose);
    workspace_watch_written_tables(workspace);
    if (workspace->whole)
        approximate_triggers(workspace->schema, &workspace->loose);
    return close_schemas(workspace, error);
}

/* Only closing the schema shows that a query reads a computed column which is not modelled. */
bool workspace_draft(Workspace *workspace, Error *error) {
    Error known[MOST_SUBJECTS] = {0}, problem = {0};
    if (workspace->whole || workspace->second_whole)
        for (int i = 0; i < workspace->subject_count; i++)
            known[i] = workspace->subjects[i].problem;
    if (workspace->setup.migration)
        error_at(&known[1], ERROR_UNMODELLED, workspace->setup.migration, (Span){0},
                 "a migration is not modelled");
    if (draft_with(workspace, known, &problem))
        return true;
    if (problem.kind != ERROR_UNMODELLED || !workspace->schema || !workspace->modelled ||
        !workspace->subjects[workspace->subject_count - 1].query)
        return error_copy(error, &problem);
    known[0] = known[1] = problem;
    return draft_with(workspace, known, error);
}
