#include "base/json.h"
#include "pgcover/patch/text.h"
#include "pgcover/report/formats.h"

#include <math.h>

json_t *known_to_json(Known known) {
    return known == NOT_KNOWN ? json_null() : json_boolean(known == KNOWN_YES);
}

static json_t *totals_to_json(CoverTotals totals) {
    const struct {
        const char *key;
        int count;
    } counts[] = {
        {"targets", totals.targets},
        {"executable", totals.classes[TARGET_EXECUTABLE]},
        {"not_executable", totals.classes[TARGET_NOT_EXECUTABLE]},
        {"not_compiled", totals.classes[TARGET_NOT_COMPILED]},
        {"not_found", totals.classes[TARGET_NOT_FOUND]},
        {"reached", totals.statuses[STATUS_REACHED]},
        {"startup", totals.statuses[STATUS_STARTUP]},
        {"missed", totals.statuses[STATUS_MISSED]},
        {"beyond_suite", totals.beyond_suite},
        {"in_suite", totals.lines_in_suite},
        {"branches", totals.branches},
        {"branches_taken", totals.branches_taken},
        {"branches_in_suite", totals.branches_in_suite},
        {"functions", totals.functions},
        {"functions_reached", totals.functions_reached},
        {"tests", totals.tests},
        {"tests_failing_on_base", totals.tests_failing_on_base},
        {"commits_compared", totals.changes_compared},
        {"commits_with_failing_test", totals.changes_shown},
        {"mutants", totals.mutants},
        {"mutants_noticed", totals.mutants_noticed},
        {"cases", totals.cases},
        {"statements", totals.statements},
    };
    json_t *json = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        json_object_set_new(json, counts[i].key, json_integer(counts[i].count));
    return json;
}

static json_t *outcome_to_json(const ReportChange *change, int index) {
    const Target *target = &change->change->targets.items[index];
    json_t *json =
        target_to_json(target, change->context ? &change->context->targets[index] : NULL);
    if (target->class != TARGET_EXECUTABLE)
        return json;
    const TargetOutcome *outcome = &change->outcomes[index];
    json_object_set_new(json, "status", json_string(target_status_name(outcome->status)));
    json_object_set_new(json, "in_suite", known_to_json(outcome->in_suite));
    if (change->branches && change->branches[index].count > 0)
        json_object_update_new(
            json,
            json_pack("{si si si}", "branches", change->branches[index].count, "branches_taken",
                      __builtin_popcountll(change->branches[index].taken), "branches_in_suite",
                      __builtin_popcountll(change->branches[index].in_suite)));
    if (outcome->status == STATUS_REACHED)
        json_object_update_new(
            json, json_pack("{si si}", "test", outcome->test, "case", outcome->test_case));
    if (outcome->status == STATUS_MISSED)
        json_object_update_new(
            json, json_pack("{sb so?}", "function_entered",
                            outcome->function_entered || outcome->last_guard, "last_guard",
                            outcome->last_guard ? guard_to_json(outcome->last_guard) : NULL));
    return json;
}

json_t *difference_to_json(const Difference *difference) {
    if (difference->kind == DIFFERENCE_NONE)
        return json_null();
    return json_pack("{ss so so so}", "kind", difference_kind_name(difference->kind), "statement",
                     text_to_json(difference->statement), "with", text_to_json(difference->with),
                     "without", text_to_json(difference->without));
}

static json_t *case_to_json(const ReportCase *item) {
    return json_pack("{ss so si so so so}", "origin", case_origin_name(item->origin), "source",
                     text_to_json(item->source), "statements", item->statements, "text",
                     text_to_json(item->text), "difference", difference_to_json(&item->difference),
                     "placed_in", text_to_json(item->placed_in));
}

static json_t *mutant_to_json(const ReportMutant *mutant) {
    return json_pack("{so si so sb}", "file", text_to_json(mutant->file), "line", mutant->line,
                     "edit", text_to_json(mutant->edit), "noticed", mutant->noticed);
}

static json_t *test_to_json(const ReportTest *test) {
    return json_pack("{ss so so so so}", "kind", test_kind_name(test->kind), "path",
                     text_to_json(test->path), "settings", text_to_json(test->settings),
                     "fails_on_base", known_to_json(test->fails_on_base), "cases",
                     LIST_TO_JSON(test->cases, case_to_json));
}

static json_t *commit_to_json(const ReportChange *change) {
    json_t *targets = json_array();
    for (int i = 0; i < change->change->targets.count; i++)
        json_array_append_new(targets, outcome_to_json(change, i));
    json_t *json = change_to_json(change->change, change->context);
    json_object_set_new(json, "summary", totals_to_json(cover_totals_of_change(change)));
    json_object_set_new(json, "targets", targets);
    json_object_set_new(json, "tests", LIST_TO_JSON(change->tests, test_to_json));
    json_object_set_new(json, "mutants", LIST_TO_JSON(change->mutants, mutant_to_json));
    if (change->base_output)
        json_object_set_new(json, "output_without", text_to_json(change->base_output));
    return json;
}

static json_t *finding_to_json(const ReportFinding *finding) {
    return json_pack("{ss so so so so}", "kind", finding->kind == INCIDENT_CRASH ? "crash" : "hang",
                     "sql", text_to_json(finding->sql), "detail", text_to_json(finding->detail),
                     "path", text_to_json(finding->path), "on_base",
                     known_to_json(finding->on_base));
}

static json_t *round_to_json(const ReportRound *round) {
    return json_pack("{si so si si sI sI si si si}", "round", round->round, "model",
                     text_to_json(round->model), "calls", round->calls, "failed_calls",
                     round->failed_calls, "prompt_tokens", (json_int_t)round->prompt_tokens,
                     "reply_tokens", (json_int_t)round->reply_tokens, "cases_proposed",
                     round->cases_proposed, "cases_kept", round->cases_kept, "reached",
                     round->reached);
}

static json_t *timing_to_json(const ReportTiming *timing) {
    return json_pack("{ss sf}", "phase", timing->phase, "seconds",
                     rint(timing->seconds * 100) / 100);
}

/* A run that is stopped writes no report, so "interrupted" is always false. */
json_t *cover_report_to_json(const CoverReport *report) {
    json_t *json =
        json_pack("{si so so so so sb so}", "version", REPORT_VERSION, "source",
                  text_to_json(report->source), "postgresql", text_to_json(report->version),
                  "corpus", text_to_json(report->corpus), "base", text_to_json(report->base),
                  "interrupted", false, "summary", totals_to_json(cover_totals(report)));
    json_object_set_new(json, "patch", text_to_json(report->patch));
    json_object_set_new(json, "commits", LIST_TO_JSON(report->changes, commit_to_json));
    json_object_set_new(json, "findings", LIST_TO_JSON(report->findings, finding_to_json));
    json_object_set_new(json, "rounds", LIST_TO_JSON(report->rounds, round_to_json));
    json_object_set_new(json, "timings", LIST_TO_JSON(report->timings, timing_to_json));
    json_object_set_new(json, "warnings", text_list_to_json(report->warnings));
    return json;
}

void report_write_json(const CoverReport *report, FILE *stream) {
    json_auto_t *json = cover_report_to_json(report);
    json_dumpf(json, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    fputc('\n', stream);
}
