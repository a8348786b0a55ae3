/* Questions for the solver, under the rules that can and cannot be relied on. */
#include "base/language.h"
#include "reason/workspace/workspace.h"
#include "sql/evaluator/breach.h"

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
        return (Answer){SOLVE_UNKNOWN, _("time ran out"), true};
    if (!workspace_solver(workspace))
        return (Answer){SOLVE_UNKNOWN,
                        arena_printf(workspace->arena, "%s; %s", workspace->solver_problem.message,
                                     workspace->solver_problem.hint)};
    return ask_solver(workspace, arena, question, deadline);
}
