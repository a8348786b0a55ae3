#include "report/formats.h"

#include <math.h>

/* SQL and server logs may hold any bytes. */
static json_t *text_to_json(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static json_t *known_to_json(Known known) {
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
        {"functions", totals.functions},
        {"functions_reached", totals.functions_reached},
        {"tests", totals.tests},
        {"tests_failing_on_base", totals.tests_failing_on_base},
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

static json_t *test_to_json(const ReportTest *test) {
    json_t *cases = json_array();
    LIST_FOREACH (item, test->cases)
        json_array_append_new(cases,
                              json_pack("{ss so si so}", "origin", case_origin_name(item->origin),
                                        "source", text_to_json(item->source), "statements",
                                        item->statements, "text", text_to_json(item->text)));
    return json_pack("{ss so so so so}", "kind", test_kind_name(test->kind), "path",
                     text_to_json(test->path), "settings", text_to_json(test->settings),
                     "fails_on_base", known_to_json(test->fails_on_base), "cases", cases);
}

static json_t *commit_to_json(const ReportChange *change) {
    json_t *targets = json_array();
    for (int i = 0; i < change->change->targets.count; i++)
        json_array_append_new(targets, outcome_to_json(change, i));
    json_t *tests = json_array();
    LIST_FOREACH (test, change->tests)
        json_array_append_new(tests, test_to_json(test));
    json_t *json = change_to_json(change->change, change->context);
    json_object_set_new(json, "summary", totals_to_json(cover_totals_of_change(change)));
    json_object_set_new(json, "targets", targets);
    json_object_set_new(json, "tests", tests);
    return json;
}

static json_t *finding_to_json(const ReportFinding *finding) {
    return json_pack("{ss so so so}", "kind", finding->kind == INCIDENT_CRASH ? "crash" : "hang",
                     "sql", text_to_json(finding->sql), "detail", text_to_json(finding->detail),
                     "path", text_to_json(finding->path));
}

static json_t *round_to_json(const ReportRound *round) {
    return json_pack("{si so si si sI sI si si si}", "round", round->round, "model",
                     text_to_json(round->model), "calls", round->calls, "failed_calls",
                     round->failed_calls, "prompt_tokens", (json_int_t)round->prompt_tokens,
                     "reply_tokens", (json_int_t)round->reply_tokens, "cases_proposed",
                     round->cases_proposed, "cases_kept", round->cases_kept, "reached",
                     round->reached);
}

static json_t *add_array(json_t *object, const char *key) {
    json_t *array = json_array();
    json_object_set_new(object, key, array);
    return array;
}

json_t *cover_report_to_json(const CoverReport *report) {
    json_t *json = json_pack("{si so so so so sb so}", "version", REPORT_VERSION, "source",
                             text_to_json(report->source), "postgresql",
                             text_to_json(report->version), "corpus", text_to_json(report->corpus),
                             "base", text_to_json(report->base), "interrupted", report->interrupted,
                             "summary", totals_to_json(cover_totals(report)));
    json_t *array = add_array(json, "commits");
    LIST_FOREACH (change, report->changes)
        json_array_append_new(array, commit_to_json(change));
    array = add_array(json, "findings");
    LIST_FOREACH (finding, report->findings)
        json_array_append_new(array, finding_to_json(finding));
    array = add_array(json, "rounds");
    LIST_FOREACH (round, report->rounds)
        json_array_append_new(array, round_to_json(round));
    array = add_array(json, "timings");
    LIST_FOREACH (timing, report->timings)
        json_array_append_new(array, json_pack("{ss sf}", "phase", timing->phase, "seconds",
                                               rint(timing->seconds * 100) / 100));
    array = add_array(json, "warnings");
    LIST_FOREACH (warning, report->warnings)
        json_array_append_new(array, text_to_json(*warning));
    return json;
}

void report_write_json(const CoverReport *report, FILE *stream) {
    json_auto_t *json = cover_report_to_json(report);
    json_dumpf(json, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    fputc('\n', stream);
}
