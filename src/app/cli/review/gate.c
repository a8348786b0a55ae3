#include "app/cli/review/report.h"

#include "base/words.h"

/* Each word stops its own kind, and those that are graver. */
static const struct {
    const char *word;
    const char *stops;
} WORDS[] = {
    {"error", "error"},   {"warning", "error warning"},       {"hint", "error warning hint"},
    {"differ", "differ"}, {"unknown", "differ open unknown"}, {"unchecked", "unchecked"},
    {"never", ""},
};

bool gate_parse(const char *words, ReviewGate *gate, Error *error) {
    g_auto(GStrv) given = g_strsplit(words ?: "warning,differ", ",", -1);
    *gate = 0;
    for (char **word = given; *word; word++) {
        const __typeof__(*WORDS) *known =
            TABLE_FIND(each, WORDS, strcmp(each->word, g_strstrip(*word)) == 0);
        if (!known)
            return error_set(error, ERROR_INPUT,
                             "--fail-on takes a list of error, warning, hint, differ, unknown and "
                             "unchecked, or never; not `%s`",
                             *word);
        *gate |= 1U << (known - WORDS);
    }
    return true;
}

static bool stops(ReviewGate gate, const char *kind) {
    return TABLE_FIND(each, WORDS, (gate & 1U << (each - WORDS)) && word_in(kind, each->stops));
}

/* A statement that no longer runs differs too. */
static bool has_just_broken(const json_t *statement) {
    return g_strcmp0(member_text(statement, "change"), "error") == 0 &&
           json_array_size(json_object_get(statement, "findings")) > 0;
}

bool gate_stops_finding(ReviewGate gate, const json_t *finding) {
    return stops(gate, member_text_or_empty(finding, "severity"));
}

bool gate_stops_change(ReviewGate gate, const json_t *statement) {
    const char *change = member_text_or_empty(statement, "change");
    if (!member_is_true(statement, "checked") && !word_in(change, "unchanged removed") &&
        stops(gate, "unchecked"))
        return true;
    return has_just_broken(statement)
               ? stops(gate, "differ")
               : word_in(change, "differ open unknown") && !member_is_true(statement, "accepted") &&
                     stops(gate, change);
}

bool gate_stops(ReviewGate gate, const json_t *statement) {
    const json_t *findings = json_object_get(statement, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (gate_stops_finding(gate, json_array_get(findings, i)))
            return true;
    return gate_stops_change(gate, statement);
}
