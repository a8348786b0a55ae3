/* Proofs that hold for tables of every size. */
#include "reason/diff/differ.h"
#include "reason/diff/edits.h"
#include "reason/identity/identity.h"
#include "reason/normal/normal.h"

/* A first attempt must cost less than the search that it spares, or that finds a difference. */
enum { QUICK_STEPS = 10000, QUICK_STEPS_A_NODE = 100 };

static const double EDITS_SHARE = 0.2; /* of the time left */

static const Query *query_of(const Differ *differ, bool is_model) {
    return differ->workspace->subjects[is_model ? differ->model : !differ->model].query;
}

/* Whether that query is the same as the model. */
static NormalAnswer ask(Differ *differ, const Query *other, int64_t steps, bool choices_agree) {
    Workspace *workspace = differ->workspace;
    Schema *schema = workspace->schema;
    if (schema->distrust)
        return (NormalAnswer){0};
    NormalQuestion question = {query_of(differ, true), other, differ->comparison,
                               choices_agree,          steps, workspace->deadline};
    RuleStanding held = schema->held;
    schema_hold(schema, RULE_TRUSTED);
    NormalAnswer answer = normal_prove(workspace->arena, schema, &question);
    schema_hold(schema, held);
    return answer;
}

static bool adopt(Differ *differ, NormalAnswer answer) {
    if (!answer.is_proved)
        return false;
    Diff *diff = differ->diff;
    diff->verdict = VERDICT_SAME;
    diff->unbounded = true;
    diff->constraints = answer.premises;
    differ->idealised = differ->workspace->schema->lenient;
    return true;
}

bool differ_prove_quickly(Differ *differ) {
    int64_t steps = QUICK_STEPS + QUICK_STEPS_A_NODE * differ->workspace->schema->node_count;
    NormalAnswer answer =
        ask(differ, query_of(differ, false), MIN(steps, NORMAL_MOST_STEPS), false);
    differ->wants_more_steps = answer.steps > steps;
    return adopt(differ, answer);
}

bool differ_prove_identity(Differ *differ) {
    const Workspace *workspace = differ->workspace;
    bool has_order = differ->comparison != COMPARE_LIST || workspace->subjects[differ->model].sorts;
    return adopt(differ, (NormalAnswer){has_order && subjects_are_identical(workspace)});
}

/* If the edits change nothing, what remains is that the model has one result. */
static bool prove_by_edits(Differ *differ) {
    Workspace *workspace = differ->workspace;
    const Query *model = query_of(differ, true);
    PlanEdits edits = {0};
    if (!plans_align(workspace->schema, model, query_of(differ, false), &edits) ||
        edits.edits.count == 0)
        return false;
    NormalAnswer answer = ask(differ, model, NORMAL_MOST_STEPS, false);
    PremiseList relied = {0};
    Deadline deadline = deadline_within(workspace->deadline,
                                        deadline_seconds_left(workspace->deadline) * EDITS_SHARE);
    if (!answer.is_proved ||
        !edits_are_idle(workspace->schema, &edits, workspace->domains->pool, deadline, &relied))
        return false;
    TextList more = premises_describe(workspace->arena, workspace->schema, relied);
    LIST_FOREACH (premise, more)
        text_list_add(workspace->arena, &answer.premises, *premise);
    return adopt(differ, answer);
}

bool differ_prove_thoroughly(Differ *differ) {
    return differ_prove_identity(differ) || prove_by_edits(differ) ||
           (differ->wants_more_steps &&
            adopt(differ, ask(differ, query_of(differ, false), NORMAL_MOST_STEPS, false)));
}

bool differ_is_same_but_for_choices(Differ *differ) {
    return ask(differ, query_of(differ, false), NORMAL_MOST_STEPS, true).is_proved;
}
