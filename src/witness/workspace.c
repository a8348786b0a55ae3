#include "witness/workspace.h"

#include "eval/script.h"

bool setup_close_schema(const Setup *setup, Schema *schema, Error *error) {
    for (int i = 0; setup->whole_schema && i < schema->tables.count; i++) {
        schema_use(schema, schema->tables.items[i]);
        LIST_FOREACH (column, schema->tables.items[i]->columns)
            column->queried = true;
    }
    return schema_close(schema, error);
}

bool setup_check_engine(const Setup *setup, Error *error) {
    if (!setup->engine || engine_dialect(setup->engine) == setup->dialect)
        return true;
    error_set(error, ERROR_INPUT, "%s does not speak the dialect %s",
              engine_traits(setup->engine)->name, setup->dialect->name);
    return error_hint(error, "give --dialect %s", engine_dialect(setup->engine)->name);
}

static bool set_stages(Workspace *workspace, const Setup *setup, Error *error) {
    if (!setup_check_engine(setup, error))
        return false;
    /* Setting up takes no time to speak of, and even a job with none left needs it done. */
    Deadline patient = {.cancelled = setup->deadline.cancelled};
    if (setup->dialect->id == SQLITE) {
        workspace->embedded = engine_open_embedded(error);
        workspace->stage = workspace->embedded
                               ? stage_new(workspace->schema, workspace->embedded, patient, error)
                               : NULL;
        for (int i = 0; workspace->stage && i < workspace->subject_count; i++)
            if (!subject_vet(&workspace->subjects[i], workspace->arena, workspace->embedded, error))
                return false;
    }
    if (setup->engine && error->kind == ERROR_NONE)
        workspace->stage = stage_new(workspace->schema, setup->engine, patient, error);
    return error->kind == ERROR_NONE;
}

Workspace *workspace_open(Arena *arena, const Setup *setup, Error *error) {
    g_autoptr(Workspace) workspace = ARENA_NEW(arena, Workspace);
    *workspace =
        (Workspace){arena, setup->deadline,
                    schema_load(arena, setup->dialect, setup->schema, error), .modelled = true};
    if (!workspace->schema)
        return NULL;
    RelList plans = {0};
    ValueList constants = {0};
    for (int i = 0; i < MOST_SUBJECTS && setup->queries[i]; i++) {
        Subject *subject = &workspace->subjects[workspace->subject_count++];
        if (!subject_bind(subject, workspace->schema, setup->queries[i], &constants, error))
            return NULL;
        if (subject->query)
            LIST_PUSH(arena, &plans, subject->query->root);
        else
            workspace->modelled = false;
    }
    if (!setup_close_schema(setup, workspace->schema, error) ||
        !set_stages(workspace, setup, error))
        return NULL;
    workspace->domains =
        domains_new(arena, workspace->schema, plans, workspace->modelled ? NULL : &constants);
    workspace->evaluator = evaluator_new(workspace->schema);
    workspace->generator = generator_new(workspace->domains, workspace->evaluator, setup->seed);
    return g_steal_pointer(&workspace);
}

void workspace_close(Workspace *workspace) {
    if (!workspace)
        return;
    g_clear_pointer(&workspace->solver, solver_free);
    g_clear_pointer(&workspace->evaluator, evaluator_free);
    g_clear_pointer(&workspace->embedded, engine_close);
}

Solver *workspace_solver(Workspace *workspace) {
    if (!workspace->solver && workspace->solver_problem.kind == ERROR_NONE)
        workspace->solver =
            solver_new(workspace->schema, workspace->domains->pool, &workspace->solver_problem);
    return workspace->solver;
}

Answer workspace_ask(Workspace *workspace, Arena *arena, const Question *question,
                     Deadline deadline) {
    if (deadline_passed(deadline))
        return (Answer){SOLVE_UNKNOWN, "time ran out", true};
    if (!workspace_solver(workspace))
        return (Answer){SOLVE_UNKNOWN,
                        arena_printf(workspace->arena, "%s; %s", workspace->solver_problem.message,
                                     workspace->solver_problem.hint)};
    return solver_ask(workspace->solver, arena, question, deadline);
}

Exhibit workspace_exhibit(Workspace *workspace, Arena *arena, const Database *database) {
    Exhibit exhibit = {database_copy(arena, database)};
    database_fill_idle(arena, &exhibit.database);
    exhibit.inserts = database_script(workspace->evaluator, arena, &exhibit.database);
    return exhibit;
}

void exhibit_to_json(const Exhibit *exhibit, json_t *object) {
    json_object_set_new(object, "inserts", json_string(exhibit->inserts));
    const Table *parameters = exhibit->database.schema->parameters;
    if (!parameters)
        return;
    json_t *values = json_object();
    const Value *row = database_rows(&exhibit->database, parameters).items[0];
    for (int i = 0; i < parameters->columns.count; i++)
        json_object_set_new(values, parameters->columns.items[i].name, value_to_json(row[i]));
    json_object_set_new(object, "parameters", values);
}

const char *counted(Arena *arena, int64_t count, const char *noun) {
    return arena_printf(arena, "%" G_GINT64_FORMAT " %s%s", count, noun,
                        count == 1                    ? ""
                        : g_str_has_suffix(noun, "s") ? "es"
                                                      : "s");
}
