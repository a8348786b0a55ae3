#include "app/cli/command.h"
#include "app/cli/show.h"
#include "base/files.h"
#include "base/source.h"
#include "pgcover/score/run.h"

#include <math.h>

enum { DEFAULT_SECONDS = 1800, MOST_SECONDS = 1000 * 1000, REFUSALS_SHOWN = 10 };

typedef struct {
    const char *source;
    const char *dataset;
    const char *output;
    const char *min_score;
    const char *timeout;
    const char *configure;
    gboolean strict;
    gboolean lines;
} Flags;

static bool parse_flags(Invocation *invocation, Flags *flags) {
    const GOptionEntry own[] = {
        TEXT_OPTION("source", &flags->source, "TREE", "PostgreSQL's source, which is only read"),
        TEXT_OPTION("dataset", &flags->dataset, "FILE", "The commits and their lines"),
        OUTPUT_OPTION(&flags->output, "DIR", "Keep the score, the merged SQL and the logs"),
        TEXT_OPTION("min-score", &flags->min_score, "0..1", "Exit with 1 if PrecNF is lower"),
        SWITCH_OPTION("lines", &flags->lines, "List each line, and each refusal"),
        SWITCH_OPTION("strict", &flags->strict,
                      "Also refuse SET ROLE, CREATE EXTENSION, DO, VACUUM and ANALYZE"),
        TEXT_OPTION("timeout", &flags->timeout, "SECONDS", "The time limit of all the SQL (1800)"),
        TEXT_OPTION("configure", &flags->configure, "TEXT",
                    "More arguments for PostgreSQL's configure"),
        {0},
    };
    if (!invocation_parse(invocation, own))
        return false;
    if (invocation->arguments.count == 0)
        return invocation_fail_usage(invocation, "a submission or a file of SQL");
    return (flags->source && flags->dataset) ||
           invocation_lacks(invocation, flags->source ? "--dataset" : "--source");
}

static bool parse_min_score(const char *text, double *score, Error *error) {
    char *rest = NULL;
    *score = g_ascii_strtod(text, &rest);
    return (*text && !*rest && *score >= 0 && *score <= 1) ||
           error_set(error, ERROR_INPUT, "--min-score takes a number from 0 to 1, not `%s`", text);
}

static bool read_submission(Invocation *invocation, Submission *submission) {
    LIST_FOREACH (path, invocation->arguments) {
        int before = submission->cases.count;
        const Source *source = source_read(invocation->arena, *path, &invocation->error);
        if (!source || !submission_parse(invocation->arena, source, submission, &invocation->error))
            return false;
        if (submission->cases.count == before) {
            error_set(&invocation->error, ERROR_INPUT, "%s has no case", source->name);
            return error_hint(&invocation->error,
                              "a case stands between <sql> and </sql> in `generated_sql_tests`");
        }
    }
    return true;
}

static void show_lines(const ScoredChange *scored) {
    LIST_FOREACH (line, scored->lines) {
        const char *state = !line->count.has_data     ? "not found"
                            : !line->count.executable ? "not executable"
                            : line->count.count > 0   ? "covered"
                                                      : "missed";
        printf("        %-14s  %s:%d  %s\n", state, line->target->file,
               line->line ? line->line : line->target->given_line, line->target->code);
    }
}

static void show_changes(const Score *score, bool with_lines) {
    puts("Commit  Covered  Executable  Matched  Subject");
    LIST_FOREACH (scored, score->changes) {
        printf("%-6s  %7d  %10d  %7d  %s\n", scored->change->given_id, scored->counts.covered,
               scored->counts.executable, scored->counts.matched, scored->change->subject);
        if (with_lines)
            show_lines(scored);
    }
}

static void show_refusals(const MergedScript *merged, bool all) {
    int count = merged->refused.count;
    if (count > 0)
        printf("\nRefused, and not run: %d\n", count);
    for (int i = 0; i < count && (all || i < REFUSALS_SHOWN); i++) {
        const RefusedStatement *refused = &merged->refused.items[i];
        printf("  %s, case %d, line %d: %s\n      %s\n", refused->submitted->id,
               refused->submitted->number, refused->line, refused->reason, refused->statement);
    }
    if (!all && count > REFUSALS_SHOWN)
        printf("  and %d more, which --lines lists\n", count - REFUSALS_SHOWN);
}

static void show_summary(const ScoreResult *result) {
    static const char *const ENDINGS[] = {[CLUSTER_DROPPED] = "The connection was lost",
                                          [CLUSTER_CRASHED] = "The server crashed",
                                          [CLUSTER_HUNG] = "Time ran out"};
    const Score *score = &result->score;
    ScoreCounts total = score->total;
    if (result->outcome != CLUSTER_OK)
        printf("\n%s, so the rest of the SQL did not run.\n", ENDINGS[result->outcome]);
    printf("\nCases       %d, with %d statements\n", score->sql_cases, score->sql_statements);
    printf("Lines       %d meaningful, %d matched, %d not found, %d executable\n",
           total.meaningful_added, total.matched, total.not_found, total.executable);
    printf("Covered     %d, %.1f%% of the executable\n", total.covered,
           100.0 * total.covered / MAX(total.executable, 1));
    printf("PrecNF      %.4f\n", score_precision_found(total));
    if (isfinite(score_efficiency(score)))
        printf("Efficiency  %.4f (lower is better)\n", score_efficiency(score));
}

static void show(const Invocation *invocation, const Flags *flags, const ScoreResult *result) {
    if (invocation_wants(invocation, "json")) {
        json_auto_t *json = score_result_to_json(result);
        json_dumpf(json, stdout, SCORE_JSON_DIGITS);
        putchar('\n');
        return;
    }
    show_changes(&result->score, flags->lines);
    show_refusals(&result->merged, flags->lines);
    show_summary(result);
}

static Status run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    Flags flags = {0};
    double min_score = 0;
    int64_t seconds = DEFAULT_SECONDS;
    Submission submission = {0};
    ChangeList changes = {0};
    /* All that can be wrong is found before the build, which may take minutes. */
    if (!parse_flags(invocation, &flags) ||
        (flags.min_score && !parse_min_score(flags.min_score, &min_score, error)) ||
        !parse_number("--timeout", flags.timeout, 1, MOST_SECONDS, &seconds, error) ||
        !changes_from_dataset(arena, flags.dataset, &changes, error) ||
        !read_submission(invocation, &submission) ||
        !tree_is_postgres(arena, flags.source, NULL, error) ||
        (flags.output && !folder_make(flags.output, error)))
        return STATUS_FAILED;

    g_autoptr(Build) build = build_open(&(BuildRequest){.source = flags.source,
                                                        .configure = flags.configure,
                                                        .cancelled = invocation->interrupted,
                                                        .announce = announce_step},
                                        error);
    Tree *tree = tree_new(arena, flags.source);
    ScoreRequest request = {.build = build,
                            .tree = tree,
                            .changes = changes,
                            .submission = &submission,
                            .screening = flags.strict ? PSQL_SCREEN_STRICT : PSQL_SCREEN_USUAL,
                            .seconds = (double)seconds,
                            .cancelled = invocation->interrupted};
    ScoreResult result;
    if (!build || !score_run(arena, &request, &result, error) ||
        (flags.output && !score_result_save(&result, flags.output, error)))
        return STATUS_FAILED;
    show(invocation, &flags, &result);
    if (result.outcome == CLUSTER_HUNG)
        return STATUS_UNDECIDED;
    if (score_reaches(&result.score, min_score))
        return STATUS_FINE;
    fprintf(stderr, "PrecNF is below the --min-score of %s.\n", flags.min_score);
    return STATUS_FOUND;
}

const Command SCORE_COMMAND = {
    .name = "score",
    .usage = "--source TREE --dataset FILE SUBMISSION...",
    .summary = "Measures which lines of PostgreSQL commits some SQL executes.\n"
               "A submission is the commit data set's JSON, or a file of SQL.",
    .example = "sqlattest score --source postgresql-13.23 --dataset test_v3.json submission.json",
    .formats = "text|json",
    .options = OPTION_FORMAT,
    .run = run,
};
