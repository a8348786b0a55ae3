#include "pgcover/score/metrics.h"

#include "base/json.h"
#include "pgcover/patch/evaluator.h"
#include "pgcover/score/merge.h"

#include <math.h>

static ScoredLine score_line(const Target *target, Tree *tree, LineCounter counter, void *context) {
    EvaluatorMatch match = evaluator_match(tree, target->file, target->given_line, target->code);
    LineCount count = counter(context, target->file, match.line);
    return count.has_data ? (ScoredLine){target, match.line, count, match.type}
                          : (ScoredLine){target, .match_type = "gcov_not_found"};
}

static void count_line(ScoreCounts *counts, const ScoredLine *line) {
    bool covered = line->count.count > 0;
    bool is_control = line_is_control(line->target->code);
    counts->matched++;
    counts->not_found += !line->count.has_data;
    counts->executable += line->count.executable;
    counts->covered += covered;
    counts->matched_without_control += !is_control;
    counts->covered_without_control += covered && !is_control;
}

Score score_compute(Arena *arena, ChangeList changes, Tree *tree, const Submission *submission,
                    LineCounter counter, void *context) {
    Score score = {.sql_cases = submission->cases.count};
    LIST_FOREACH (submitted, submission->cases)
        score.sql_statements += submission_count_statements(submitted->sql);
    LIST_FOREACH (change, changes) {
        ScoredChange scored = {change, {.meaningful_added = change->meaningful_added}};
        score.total.meaningful_added += change->meaningful_added;
        LIST_FOREACH (target, change->targets) {
            ScoredLine line = score_line(target, tree, counter, context);
            count_line(&scored.counts, &line);
            count_line(&score.total, &line);
            LIST_PUSH(arena, &scored.lines, line);
        }
        LIST_PUSH(arena, &score.changes, scored);
    }
    return score;
}

static double share(int part, int whole) {
    return whole > 0 ? (double)part / whole : 0;
}

double score_precision_found(ScoreCounts counts) {
    return share(counts.covered, counts.matched - counts.not_found);
}

static double to_four_places(double value) {
    return round(value * 1e4) / 1e4;
}

bool score_reaches(const Score *score, double least) {
    return to_four_places(score_precision_found(score->total)) >= least;
}

double score_efficiency(const Score *score) {
    const double SIZE_EXPONENT = 0.35; /* as the data set's formula has it */
    double precision = score_precision_found(score->total);
    int statements = score->sql_statements + submission_count_statements(SCORE_PRELUDE);
    return precision > 0 ? pow(statements, SIZE_EXPONENT) / (100 * precision) : INFINITY;
}

static json_t *rounded(double value) {
    return isfinite(value) ? json_real(to_four_places(value)) : json_null();
}

static void add_ratios(json_t *object, const char *prefix, ScoreCounts counts) {
    const struct {
        const char *name;
        double value;
    } ratios[] = {
        {"recall", share(counts.matched, counts.meaningful_added)},
        {"precision", share(counts.covered, counts.matched)},
        {"precision_excl_ctrl",
         share(counts.covered_without_control, counts.matched_without_control)},
        {"precision_excl_not_found", score_precision_found(counts)},
        {"precision_executable", share(counts.covered, counts.executable)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++) {
        g_autofree char *name = g_strconcat(prefix, ratios[i].name, NULL);
        json_object_set_new(object, name, rounded(ratios[i].value));
    }
}

static json_t *line_to_json(const ScoredLine *line) {
    return json_pack("{ss si so ss so sb sb ss}", "file", line->target->file, "line_no",
                     line->target->given_line, "gcov_line_no",
                     line->count.has_data ? json_integer(line->line) : json_null(), "code",
                     line->target->code, "gcov_count",
                     line->count.has_data ? json_integer(line->count.count) : json_null(),
                     "gcov_executable", line->count.executable, "covered", line->count.count > 0,
                     "match_type", line->match_type);
}

static json_t *change_to_json(const ScoredChange *scored) {
    ScoreCounts counts = scored->counts;
    json_t *object =
        json_pack("{ss si si si si si}", "subject", scored->change->subject, "total_added",
                  counts.meaningful_added, "total_matched", counts.matched, "not_found",
                  counts.not_found, "executable", counts.executable, "covered", counts.covered);
    add_ratios(object, "", counts);
    json_object_set_new(object, "line_details", LIST_TO_JSON(scored->lines, line_to_json));
    return object;
}

json_t *score_to_json(const Score *score) {
    ScoreCounts total = score->total;
    json_t *summary = json_pack(
        "{si si si si si si si si}", "n_items", score->changes.count, "total_meaningful_added",
        total.meaningful_added, "total_matched", total.matched, "total_not_found", total.not_found,
        "total_executable", total.executable, "total_covered", total.covered, "sql_cases",
        score->sql_cases, "sql_statements", score->sql_statements);
    add_ratios(summary, "global_", total);
    json_object_set_new(summary, "efficiency", rounded(score_efficiency(score)));
    json_t *results = json_object();
    LIST_FOREACH (scored, score->changes)
        json_object_set_new(results, scored->change->given_id, change_to_json(scored));
    return json_pack("{so so}", "summary", summary, "results", results);
}
