#include "pgcover/trial/difference.h"

#include "base/regex.h"
#include "pgcover/cluster/workspace.h"
#include "pgcover/patch/text.h"
#include "pgcover/trial/statement.h"

bool output_may_vary(const char *output) {
    return regex_matches(output, SUPERUSER
                         "|" JAIL_HOME
                         "|/opt/|pg_temp_[0-9]|pg_toast_|\\(cost=|Total.Cost|Scan.* on pg_|"
                         "Buffers: |Memory( Usage)?: |Storage: |"
                         "\\b(1[6-9]|[2-9][0-9])[0-9]{3}\\b.*\\b(oid|OID)\\b|"
                         "\\b(oid|OID|relation|type|function)\\b \\(?[0-9]{5}");
}

bool rows_may_vary(const char *statement) {
    return regex_matches(
        statement,
        "(?i)\\b(now|random\\w*|gen_random_\\w+|uuidv\\d|version|age|timeofday)\\s*\\(|"
        "'[^']*\\b(now|today|tomorrow|yesterday)\\b[^']*'|"
        "\\b((clock|statement|transaction|current)_timestamp|current_(date|time)|localtime\\w*|"
        "pg_\\w+_size|pg_stat_\\w+|pg_settings|pg_timezone_\\w+|pg_config|pg_locks|"
        "pg_available_\\w+|pg_collation|pg_control_\\w+|pg_\\w+_lsn|"
        "pg_\\w*(wal|xact|xid|snapshot|memory)\\w*|txid_\\w+|xm(in|ax)|show all)\\b");
}

bool rows_are_unordered(Arena *arena, const char *statement, const Reply *reply) {
    PsqlStatement tokens = statement_read(arena, statement);
    return !reply->failed && reply->rows > 1 && *reply->output &&
           (statement_is_query(&tokens) || statement_find(&tokens, 0, "returning") >= 0) &&
           statement_find_outer(&tokens, 0, "order") < 0 &&
           statement_find(&tokens, 0, "from returning table") >= 0;
}

bool trial_may_differ(const TrialResult *trial, const BuildComparison *comparison) {
    return trial->ran && comparison->build &&
           (comparison->goals.count == 0 || trial_reaches_any(trial, comparison->goals));
}

/* Out of time, memory, disk or stack: a faster or a leaner build would go on. */
static bool ran_out(const Reply *reply) {
    return reply->failed && regex_matches(reply->sqlstate, "^(57014|53...|54001|55P03)");
}

static const char *sorted_lines(Arena *arena, const char *text) {
    TextList lines = text_lines(arena, text);
    text_list_sort(lines);
    return text_list_join(arena, lines, "\n");
}

/* Two servers have given out different OIDs. */
static const char *without_oids(Arena *arena, const char *message) {
    return regex_replace_all(arena, message, "[0-9]{5,}", "");
}

/* Nor the times, nor the heading, whose width goes with them. */
static const char *without_costs(Arena *arena, const char *plan) {
    return regex_replace_all(arena, plan, " +\\(cost=.*|^ *QUERY PLAN *$|^-+$|^.* Time: .*", "");
}

static DifferenceKind kind_of(Arena *arena, const char *statement, const Reply *own,
                              const Reply *other) {
    if (other->outcome == CLUSTER_CRASHED)
        return g_str_has_prefix(other->crash_message, "TRAP") ? DIFFERENCE_ASSERTION
                                                              : DIFFERENCE_CRASH;
    if (strcmp(own->output, other->output) == 0)
        return DIFFERENCE_NONE;
    if (own->failed != other->failed)
        return DIFFERENCE_ERROR;
    if (own->failed)
        return strcmp(without_oids(arena, own->output), without_oids(arena, other->output)) != 0
                   ? DIFFERENCE_ERROR
                   : DIFFERENCE_NONE;
    if (strstr(own->output, "(cost=")) {
        const char *plan = without_costs(arena, own->output);
        return !output_may_vary(plan) && strcmp(plan, without_costs(arena, other->output)) != 0
                   ? DIFFERENCE_PLAN
                   : DIFFERENCE_NONE;
    }
    if (rows_may_vary(statement) || output_may_vary(own->output) ||
        (rows_are_unordered(arena, statement, own) &&
         strcmp(sorted_lines(arena, own->output), sorted_lines(arena, other->output)) == 0))
        return DIFFERENCE_NONE;
    return regex_matches(statement, "(?i)\\bexplain\\b")                          ? DIFFERENCE_PLAN
           : regex_matches(statement, "(?i)pg_get_\\w*(def|expr)|^\\\\(d|s[fv])") ? DIFFERENCE_TEXT
                                                                                  : DIFFERENCE_ROWS;
}

Difference trial_compare(Arena *arena, TrialRunner *runner, const BuildComparison *comparison,
                         TextList statements, const TrialResult *trial, TrialMode mode) {
    if (!trial_may_differ(trial, comparison))
        return (Difference){0};
    TrialResult other = trial_run_on(arena, runner, comparison->build, statements, mode);
    for (int i = 0; i < statements.count; i++) {
        const Reply *with = &trial->replies[i];
        const Reply *without = &other.replies[i];
        bool no_answer = !without->output || without->outcome == CLUSTER_HUNG ||
                         without->outcome == CLUSTER_DROPPED || ran_out(without);
        /* A mutant may well loop for ever, or keep the server from starting. */
        if (no_answer && comparison->build->mutant > 0 && !ran_out(with) &&
            trial_runner_works(runner))
            return (Difference){DIFFERENCE_CRASH, statements.items[i], with->output, "", i};
        if (no_answer || ran_out(with))
            break;
        DifferenceKind kind = kind_of(arena, statements.items[i], with, without);
        if (kind != DIFFERENCE_NONE)
            return (Difference){kind, statements.items[i], with->output,
                                without->crash_message ?: without->output, i};
    }
    return (Difference){0};
}

Difference trial_compare_afresh(Arena *arena, TrialRunner *runner,
                                const BuildComparison *comparison, TextList statements) {
    trial_runner_start_afresh(runner);
    TrialResult trial = trial_run(arena, runner, statements, TRIAL_EXACT);
    return trial_compare(arena, runner, comparison, statements, &trial, TRIAL_EXACT);
}

static const char *error_gist(Arena *arena, const char *output) {
    return regex_replace_all(arena, regex_find(arena, output, "ERROR: .*") ?: "",
                             "\"[^\"]*\"|[0-9]+", "");
}

const char *difference_gist(Arena *arena, const Difference *difference) {
    if (difference->kind == DIFFERENCE_ERROR)
        return arena_printf(arena, "%s\n%s", error_gist(arena, difference->with),
                            error_gist(arena, difference->without));
    if (difference->kind == DIFFERENCE_ASSERTION)
        return regex_replace_all(arena, difference->without, "PID: [0-9]+", "");
    return difference->statement;
}
