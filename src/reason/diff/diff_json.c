#include "reason/diff/diff.h"

const char *verdict_name(Verdict verdict) {
    static const char *const NAMES[] = {"same", "differ", "open", "unknown"};
    return NAMES[verdict];
}

static json_t *disagreement_to_json(const Disagreement *disagreement) {
    json_t *json = json_pack("{s:s}", "query", disagreement->subject == 0 ? "left" : "right");
    example_to_json(&disagreement->example, json);
    json_object_set_new(json, "expected", result_to_json(&disagreement->expected));
    json_object_set_new(json, "actual", result_to_json(&disagreement->actual));
    return json;
}

json_t *diff_to_json(const Diff *diff) {
    json_t *json = json_pack("{s:s}", "verdict", verdict_name(diff->verdict));
    if (diff->verdict == VERDICT_DIFFER || diff->verdict == VERDICT_OPEN) {
        example_to_json(&diff->example, json);
        json_object_set_new(json, "rows", json_integer(database_size(&diff->example.database)));
        json_object_set_new(json, "left", result_to_json(&diff->results[0]));
        json_object_set_new(json, "right", result_to_json(&diff->results[1]));
    }
    if (diff->only_when)
        json_object_set_new(json, "only_when", text_to_json(diff->only_when));
    if (diff->replayed_on)
        json_object_set_new(json, "replayed_on", json_string(diff->replayed_on));
    if (diff->verdict == VERDICT_UNKNOWN)
        json_object_set_new(json, "reason", text_to_json(diff->reason));
    if (diff->bound > 0) {
        json_object_set_new(json, "bound", json_integer(diff->bound));
        json_object_set_new(json, "unbounded", json_boolean(diff->unbounded));
        if (diff->unbounded)
            json_object_set_new(json, "constraints", text_list_to_json(diff->constraints));
        json_object_set_new(json, "assumptions", text_list_to_json(diff->assumptions));
    }
    if (diff->added_columns.count > 0)
        json_object_set_new(json, "added_columns", text_list_to_json(diff->added_columns));
    if (diff->warnings.count > 0)
        json_object_set_new(json, "warnings", text_list_to_json(diff->warnings));
    if (diff->disagreement)
        json_object_set_new(json, "disagreement", disagreement_to_json(diff->disagreement));
    return json;
}
