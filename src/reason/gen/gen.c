#include "reason/gen/gen.h"

#include "base/language.h"
#include "reason/gen/suites.h"

/* Of the time, for a plan whose suite may only serve to seed the engine's. */
static const double PLAN_SHARE = 0.4;

static bool has_trigger(const Schema *schema) {
    return LIST_ANY(table, schema->used, table_has_trigger((*table)->definition));
}

/* No result that is recorded here would hold on another server, or at another time. */
static bool refuse_unrepeatable(const Subject *subject, Error *error) {
    const Mentions *mentions = &subject->mentions;
    const Error *problem = &subject->problem;
    if (mentions->environment)
        return !error_at(error, ERROR_UNMODELLED, problem->source, problem->span,
                         _("%s, and no test can expect a result that depends on `%s`"),
                         problem->message, mentions->environment);
    return mentions->clock == CLOCK_UNSTOPPABLE &&
           !error_at(error, ERROR_UNMODELLED, problem->source, problem->span,
                     _("%s, and it reads the clock in a way that a test cannot set"),
                     problem->message);
}

static bool from_plan_within(Workspace *workspace, double share, const GenOptions *options,
                             Suite *suite, int *rejections, Error *error) {
    Deadline whole = workspace->deadline;
    if (share < 1)
        workspace->deadline = deadline_within(whole, deadline_seconds_left(whole) * share);
    bool is_done = suite_from_plan(workspace, subject_guide(&workspace->subjects[0]), options,
                                   suite, rejections, error);
    workspace->deadline = whole;
    return is_done;
}

static bool from_model(Workspace *workspace, const GenOptions *options, Suite *suite,
                       Error *error) {
    /* A trigger may change the rows as they go in, so that the evaluator reads other ones. */
    bool has_triggers_staged = workspace->whole || workspace->subjects[0].embedded;
    bool may_yield = has_triggers_staged && has_trigger(workspace->schema);
    int rejections = 0;
    const char *lack = workspace->server_problem.message;
    if (!from_plan_within(workspace, may_yield ? 1 - PLAN_SHARE : 1, options, suite, &rejections,
                          error))
        return *lack && error_hint(error, _("a server could try rows, but %s"), lack);
    if (*lack && schema_is_narrowed(workspace->schema))
        LIST_PUSH(workspace->arena, &suite->warnings,
                  arena_printf(workspace->arena, _("a server could try more rows, but %s"), lack));
    if (!may_yield || rejections == 0)
        return true;
    Suite seeds = *suite;
    workspace->is_observed = true;
    return suite_from_engine(workspace, &seeds, suite, error);
}

bool gen_run(Workspace *workspace, const GenOptions *options, Suite *suite, Error *error) {
    const Subject *subject = &workspace->subjects[0];
    if (workspace_wants_server(workspace) && !workspace_call_server(workspace, error))
        return false;
    if (workspace->modelled)
        return from_model(workspace, options, suite, error);
    if (!subject->stage)
        return error_copy(error, &subject->problem);
    if (refuse_unrepeatable(subject, error))
        return false;
    Suite seeds = {0};
    if (subject->partial.query)
        from_plan_within(workspace, PLAN_SHARE, options, &seeds, &(int){0}, &(Error){0});
    return suite_from_engine(workspace, &seeds, suite, error);
}
