#include "diagnose/agent/card.h"

const char *assessment_name(Assessment assessment) {
    static const char *const NAMES[] = {
        [ASSESSMENT_FAULTY] = "faulty",
        [ASSESSMENT_CORRECT] = "correct",
        [ASSESSMENT_UNCLEAR] = "unclear",
        [ASSESSMENT_REPLY] = "reply",
    };
    return NAMES[assessment];
}

void card_add_rule_finding(Arena *arena, Card *card, const Finding *finding) {
    Provenance provenance = {0};
    if (finding->citation)
        LIST_PUSH(arena, &provenance.citations, finding->citation);
    LIST_PUSH(arena, &card->diagnosis.findings, *finding);
    LIST_PUSH(arena, &card->provenances, provenance);
}

Card card_of_rules(Arena *arena, const Diagnosis *diagnosis) {
    Card card = {*diagnosis};
    card.diagnosis.findings = (FindingList){0};
    LIST_FOREACH (finding, diagnosis->findings)
        card_add_rule_finding(arena, &card, finding);
    return card;
}

static json_t *provenance_to_json(const Provenance *provenance) {
    json_t *citations = json_array();
    LIST_FOREACH (entry, provenance->citations)
        json_array_append_new(citations, knowledge_citation_to_json(*entry));
    return json_pack("{ss sb so so}", "source", provenance->from_model ? "model" : "rules",
                     "unverified", provenance->unverified, "calls",
                     text_list_to_json(provenance->calls), "citations", citations);
}

json_t *card_to_json(const Card *card) {
    json_t *json = diagnosis_to_json(&card->diagnosis);
    json_object_update_new(json,
                           json_pack("{ss ss? ss? so}", "source",
                                     card->assessment == ASSESSMENT_NONE ? "rules" : "model",
                                     "assessment", assessment_name(card->assessment), "question",
                                     card->question, "removed", text_list_to_json(card->removed)));
    for (int i = 0; i < card->provenances.count; i++)
        json_object_update_new(json_array_get(json_object_get(json, "findings"), i),
                               provenance_to_json(&card->provenances.items[i]));
    return json;
}

const char *card_recall(Arena *arena, const Card *card) {
    g_autoptr(GString) text =
        g_string_new(card->assessment == ASSESSMENT_NONE ? "The rules checked the query:"
                                                         : card->diagnosis.summary);
    g_string_append_printf(text, "\nQuery: %s", card->diagnosis.query->text);
    for (int i = 0; i < card->provenances.count; i++) {
        const Finding *finding = &card->diagnosis.findings.items[i];
        bool from_model = card->provenances.items[i].from_model;
        const char *title = finding->citation ? finding->citation->title : finding->rule;
        g_string_append_printf(text, "\n- `%s`: %s", finding->fragment,
                               from_model ? finding->message : title);
        if (from_model && finding->fix)
            g_string_append_printf(text, "\n  Suggested: %s", finding->fix);
    }
    if (card->question)
        g_string_append_printf(text, "\n%s", card->question);
    return arena_strdup(arena, text->str);
}
