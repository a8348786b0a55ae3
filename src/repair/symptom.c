#include "repair/symptom.h"

#include <string.h>

/* The first whose words are in the message fits. A name follows words that end in a space. */
static const struct {
    const char *words;
    SymptomKind kind;
} MESSAGES[] = {
    /* SQLite */
    {": syntax error", SYMPTOM_SYNTAX},
    {"unrecognized token", SYMPTOM_SYNTAX},
    {"incomplete input", SYMPTOM_SYNTAX},
    {"no such column: ", SYMPTOM_COLUMN},
    {"ambiguous column name: ", SYMPTOM_AMBIGUOUS},
    {"no such table: ", SYMPTOM_TABLE},
    {"no tables specified", SYMPTOM_COLUMN},
    {"no such function: ", SYMPTOM_FUNCTION},
    {"wrong number of arguments to function ", SYMPTOM_ARGUMENTS},
    {"DISTINCT aggregates must have", SYMPTOM_ARGUMENTS},
    {"misuse of", SYMPTOM_AGGREGATE},
    {"aggregate functions are not allowed", SYMPTOM_AGGREGATE},
    {"HAVING clause on a non-aggregate", SYMPTOM_AGGREGATE},
    {"required before HAVING", SYMPTOM_AGGREGATE},
    {"JOIN clause is required before", SYMPTOM_SYNTAX},
    {"join type", SYMPTOM_SYNTAX},
    {"clause should come after", SYMPTOM_SYNTAX},
    {"same number of result columns", SYMPTOM_WIDTH},
    {"sub-select returns", SYMPTOM_WIDTH},
    {"row value misused", SYMPTOM_WIDTH},
    {"BY term", SYMPTOM_POSITION},
    {"cannot join using column ", SYMPTOM_USING},
    {"integer overflow", SYMPTOM_OVERFLOW},
    {"json_object() ", SYMPTOM_LABELS},
    {"JSON", SYMPTOM_JSON},
    {"datatype mismatch", SYMPTOM_MISMATCH},
    {"ESCAPE expression", SYMPTOM_ESCAPE},
    {"too big", SYMPTOM_LIMIT},

    /* Our parser and binder, which give the place of the name */
    {"no column `", SYMPTOM_COLUMN},
    {"no table here is called", SYMPTOM_COLUMN},
    {"`*` needs a FROM", SYMPTOM_COLUMN},
    {"could be more than one column", SYMPTOM_AMBIGUOUS},
    {"no table `", SYMPTOM_TABLE},
    {"has no function", SYMPTOM_FUNCTION},
    {"cannot take", SYMPTOM_ARGUMENTS},
    {"aggregate cannot be", SYMPTOM_AGGREGATE},
    {"aggregates cannot be nested", SYMPTOM_AGGREGATE},
    {"window function cannot be", SYMPTOM_AGGREGATE},
    {"needs OVER", SYMPTOM_AGGREGATE},
    {"neither grouped nor aggregated", SYMPTOM_UNGROUPED},
    {"the two sides have", SYMPTOM_WIDTH},
    {"this compares", SYMPTOM_WIDTH},
    {"stands for one value", SYMPTOM_WIDTH},
    {"there is no column", SYMPTOM_POSITION},
    {"not on both sides of the join", SYMPTOM_USING},
    {"cannot be compared with", SYMPTOM_TYPES},
    {"does not go with", SYMPTOM_TYPES},
    {"but more follows", SYMPTOM_OTHER},
    {"expected", SYMPTOM_SYNTAX},
    {"never closed", SYMPTOM_SYNTAX},
    {"not an ordinary space", SYMPTOM_SYNTAX},
    {"does not know this punctuation", SYMPTOM_SYNTAX},
    {"neither a number nor a name", SYMPTOM_SYNTAX},
};

static const char *name_in(Arena *arena, const char *rest, SymptomKind kind) {
    const char *stops = kind == SYMPTOM_ARGUMENTS ? "(" : kind == SYMPTOM_USING ? " " : "";
    return arena_strndup(arena, rest, strcspn(rest, stops));
}

Symptom symptom_read(Arena *arena, const Error *refusal, int length) {
    Symptom symptom = {.kind = SYMPTOM_OTHER,
                       .message = arena_strdup(arena, refusal->message),
                       .name = "",
                       .offset = MIN(refusal->span.start, length)};
    if (refusal->kind == ERROR_SYSTEM) {
        symptom.kind = SYMPTOM_LIMIT;
        return symptom;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(MESSAGES); i++) {
        const char *found = strstr(symptom.message, MESSAGES[i].words);
        if (!found)
            continue;
        symptom.kind = MESSAGES[i].kind;
        if (g_str_has_suffix(MESSAGES[i].words, " "))
            symptom.name = name_in(arena, found + strlen(MESSAGES[i].words), symptom.kind);
        break;
    }
    if (strcmp(symptom.message, "incomplete input") == 0)
        symptom.offset = length;
    return symptom;
}
