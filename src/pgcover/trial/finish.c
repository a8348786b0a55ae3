/* Makes a case fit to be a regression test: the same output everywhere, and nothing left behind. */
#include "base/regex.h"
#include "pgcover/trial/case.h"
#include "pgcover/trial/statement.h"

/* Of one statement's output. More is too much for a person to confirm. */
enum { MOST_LINES = 40 };

typedef struct {
    Arena *arena;
    TrialRunner *runner;
    CaseAim aim;
    TextList statements;
    TrialResult first;
    TrialResult second;
} Finisher;

static bool is_unstable(const Finisher *finisher, int index) {
    const char *text = finisher->statements.items[index];
    const Reply *reply = &finisher->first.replies[index];
    int lines = 0;
    for (const char *c = reply->output; *c; c++)
        lines += *c == '\n';
    bool has_rows = !reply->failed && regex_matches(reply->output, "^\\([0-9]+ rows?\\)$");
    return strcmp(reply->output, finisher->second.replies[index].output) != 0 ||
           strcmp(reply->sqlstate, "57014") == 0 || /* it ran out of time */
           lines > MOST_LINES || output_may_vary(reply->output) ||
           rows_are_unordered(finisher->arena, text, reply) ||
           (has_rows && !g_str_has_prefix(text, "SELECT count(*) >= 0") && rows_may_vary(text));
}

/* Both runs must meet the aim. They differ in OIDs, transaction ids, process ids and times. */
static bool run_twice(Finisher *finisher, TextList statements) {
    TrialResult first = trial_run(finisher->arena, finisher->runner, statements, TRIAL_EXACT);
    if (!case_meets_aim(finisher->runner, finisher->aim, statements, &first, TRIAL_EXACT))
        return false;
    TrialResult second = trial_run(finisher->arena, finisher->runner, statements, TRIAL_EXACT);
    if (!case_meets_aim(finisher->runner, finisher->aim, statements, &second, TRIAL_EXACT))
        return false;
    finisher->statements = statements;
    finisher->first = first;
    finisher->second = second;
    return true;
}

static const char *explain_without_costs(Arena *arena, const PsqlStatement *statement) {
    bool bracketed = statement_at(statement, 1, "(");
    int end = bracketed ? statement_closer(statement, 1) : 1;
    while (!bracketed && statement_at(statement, end, "analyze verbose"))
        end++;
    TextList options = {0};
    for (int i = 1; !bracketed && i < end; i++)
        LIST_PUSH(arena, &options, statement_slice(arena, statement, i, i + 1));
    if (bracketed)
        LIST_PUSH(arena, &options, statement_slice(arena, statement, 2, end++));
    int analyze = statement_find(statement, 1, "analyze");
    LIST_PUSH(arena, &options,
              analyze >= 0 && analyze < end ? "COSTS OFF, TIMING OFF, SUMMARY OFF, BUFFERS OFF"
                                            : "COSTS OFF");
    return statement_splice(arena, statement, 1, end,
                            arena_printf(arena, "(%s)", text_list_join(arena, options, ", ")));
}

/* Scripts that do the same and print less, those first that still check most. */
static TextList quieter_forms(Arena *arena, const char *text, const Reply *reply) {
    PsqlStatement statement = statement_read(arena, text);
    const char *body = statement_slice(arena, &statement, 0, statement.tokens.count);
    TextList forms = {0};
    if (statement_at(&statement, 0, "explain") && !reply->failed)
        LIST_PUSH(arena, &forms, explain_without_costs(arena, &statement));
    if (statement_is_query(&statement) && !reply->failed) {
        LIST_PUSH(
            arena, &forms,
            arena_printf(arena, "SELECT * FROM (%s) AS q ORDER BY q::text COLLATE \"C\";", body));
        LIST_PUSH(arena, &forms,
                  arena_printf(arena, "SELECT count(q::text) FROM (%s) AS q;", body));
        LIST_PUSH(arena, &forms,
                  arena_printf(arena,
                               "SELECT count(*) >= 0 AS ran FROM (%s) AS q WHERE q::text <> '';",
                               body));
    }
    const char *hidden =
        arena_printf(arena, "DO $quiet$ BEGIN EXECUTE $sql$%s$sql$; END $quiet$;", body);
    if (!reply->failed)
        LIST_PUSH(arena, &forms, hidden);
    LIST_PUSH(arena, &forms,
              arena_printf(arena, "\\set VERBOSITY terse\n%s\n\\set VERBOSITY default", text));
    LIST_PUSH(arena, &forms,
              arena_printf(arena, "\\set VERBOSITY sqlstate\n%s\n\\set VERBOSITY default", text));
    return forms;
}

static bool stabilise(Finisher *finisher, int index) {
    Arena *arena = finisher->arena;
    Finisher before = *finisher;
    TextList forms =
        quieter_forms(arena, before.statements.items[index], &before.first.replies[index]);
    LIST_FOREACH (form, forms) {
        TextList units = statements_of(arena, *form);
        if (run_twice(finisher, statements_replace(arena, before.statements, index, 1, units)) &&
            finisher->first.failures <= before.first.failures &&
            !is_unstable(finisher, index + units.count / 2))
            return true;
    }
    *finisher = before;
    return false;
}

/* One ROLLBACK may stand for a longer clean-up, or for one that cannot be written. */
static void roll_back_if_shorter(Finisher *finisher) {
    Arena *arena = finisher->arena;
    Finisher before = *finisher;
    int last = before.statements.count - 1;
    if ((before.first.clean && before.first.cleanup.count <= 2) ||
        before.first.failures > before.first.replies[last].failed ||
        !can_roll_back(arena, before.statements))
        return;
    TextList wrapped = statements_splice(arena, before.statements, 0, 0, "BEGIN;");
    if (!run_twice(finisher, wrapped) || finisher->first.failures > before.first.failures) {
        *finisher = before;
        return;
    }
    /* ROLLBACK undoes SET too. */
    TrialResult *trial = &finisher->first;
    if (trial->cleanup.count == 2 && g_str_has_prefix(trial->cleanup.items[1], "RESET"))
        trial->cleanup.count = finisher->second.cleanup.count = 1;
}

bool case_finish(Arena *arena, TrialRunner *runner, TextList statements, CaseAim aim,
                 SqlCase *finished) {
    Finisher finisher = {arena, runner, aim};
    if (!run_twice(&finisher, statements))
        return false;
    roll_back_if_shorter(&finisher);
    for (int i = 0; i < finisher.statements.count; i++)
        if (is_unstable(&finisher, i) && !stabilise(&finisher, i))
            return false;
    if (!finisher.first.clean || strcmp(text_list_join(arena, finisher.first.cleanup, "\n"),
                                        text_list_join(arena, finisher.second.cleanup, "\n")) != 0)
        return false;

    *finished = (SqlCase){.settings = trial_runner_settings(runner),
                          .cleanup = finisher.first.cleanup.count,
                          .failures = finisher.first.failures,
                          .differs = aim.comparison};
    LIST_APPEND(arena, &finished->statements, finisher.statements);
    LIST_APPEND(arena, &finished->statements, finisher.first.cleanup);
    for (int goal = 0; goal < trial_runner_setup(runner)->goals.count; goal++)
        if (finisher.first.distances[goal] == 0 && finisher.second.distances[goal] == 0)
            LIST_PUSH(arena, &finished->goals, goal);
    *finished = case_keep(arena, finished);
    return true;
}
