#include "diagnose/findings/finding.h"

#include "base/json.h"
#include "diagnose/dataset/run.h"

const char *severity_name(Severity severity) {
    static const char *const NAMES[] = {"error", "warning", "hint"};
    return NAMES[severity];
}

static int compare_findings(const void *left, const void *right, G_GNUC_UNUSED void *context) {
    const Finding *a = left;
    const Finding *b = right;
    return a->severity != b->severity ? (int)a->severity - (int)b->severity
                                      : b->likelihood - a->likelihood;
}

void findings_sort(FindingList *findings) {
    LIST_SORT_WITH(*findings, compare_findings, NULL);
}

Excerpt excerpt_of(Arena *arena, const char *title, const Result *result, const Result *other,
                   Comparison comparison) {
    int count = result->rows.count;
    const bool *unmatched = other && other->width == result->width
                                ? result_unmatched(arena, result, other, comparison)
                                : ARENA_ARRAY(arena, bool, count);
    int room_for_plain = EXCERPT_ROWS;
    for (int i = 0; i < count; i++)
        room_for_plain -= unmatched[i];

    Result kept = {result->width, result->names};
    bool *marked = ARENA_ARRAY(arena, bool, EXCERPT_ROWS);
    for (int i = 0; i < count && kept.rows.count < EXCERPT_ROWS; i++) {
        if (!unmatched[i] && room_for_plain-- <= 0)
            continue;
        marked[kept.rows.count] = unmatched[i];
        LIST_PUSH(arena, &kept.rows, result->rows.items[i]);
    }
    return (Excerpt){title, result_copy(arena, &kept), count, marked};
}

json_t *excerpt_to_json(const Excerpt *excerpt) {
    if (!excerpt->title)
        return json_null();
    int count = excerpt->result.rows.count;
    json_t *marked = json_array();
    for (int i = 0; excerpt->marked && i < count; i++)
        if (excerpt->marked[i])
            json_array_append_new(marked, json_integer(i));
    json_t *json = json_pack("{s:o}", "title", text_to_json(excerpt->title));
    json_object_update_new(json, data_result_to_json(&excerpt->result));
    json_object_set_new(json, "total", json_integer(MAX(excerpt->total, count)));
    if (excerpt->is_over)
        json_object_set_new(json, "over", json_true());
    json_object_set_new(json, "marked", marked);
    return json;
}

json_t *excerpts_to_json(ExcerptList excerpts) {
    return LIST_TO_JSON(excerpts, excerpt_to_json);
}

static json_t *evidence_to_json(const Evidence *evidence) {
    static const char *const GROUNDS[] = {"none", "data", "generated"};
    json_t *json = json_pack("{s:s}", "ground", GROUNDS[evidence->ground]);
    json_object_set_new(json, "summary", text_to_json(evidence->summary));
    json_object_set_new(json, "tables", excerpts_to_json(evidence->tables));
    json_object_set_new(json, "inserts", text_to_json(evidence->inserts));
    json_object_set_new(json, "before", excerpt_to_json(&evidence->before));
    json_object_set_new(json, "after", excerpt_to_json(&evidence->after));
    json_object_set_new(json, "more", excerpts_to_json(evidence->more));
    return json;
}

json_t *finding_to_json(const Finding *finding) {
    json_t *json = json_pack("{s:o, s:s, s:i, s:i}", "rule", text_to_json(finding->rule),
                             "severity", severity_name(finding->severity), "start",
                             finding->span.start, "end", finding->span.end);
    json_object_set_new(json, "fragment", text_to_json(finding->fragment));
    json_object_set_new(json, "message", text_to_json(finding->message));
    json_object_set_new(json, "cause", text_to_json(finding->cause));
    json_object_set_new(json, "evidence", evidence_to_json(&finding->evidence));
    json_object_set_new(json, "fix", text_to_json(finding->fix));
    json_object_set_new(json, "remedy", text_to_json(finding->remedy));
    json_object_set_new(json, "citation",
                        finding->citation ? knowledge_citation_to_json(finding->citation)
                                          : json_null());
    json_object_set_new(json, "limits", text_list_to_json(finding->limits));
    return json;
}

json_t *findings_to_json(FindingList findings) {
    return LIST_TO_JSON(findings, finding_to_json);
}
