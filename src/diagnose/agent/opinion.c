#include "diagnose/agent/opinion.h"

#include "base/json.h"

enum { FEW_ITEMS = 4, MOST_ITEMS = 20 };

const char OPINION_FORM[] =
    "- verdict: faulty, correct or unclear\n"
    "- summary: a sentence or two\n"
    "- findings, one for each fault: fragment (the faulty part of the query, copied exactly), "
    "problem, cause, remedy, evidence (each with call, the id of a tool result; shows, in words; "
    "and rows, copied from it), citations (ids of knowledge entries)\n"
    "- suggested_sql: if faulty, the whole corrected query\n"
    "- question: if unclear, what the user must tell you\n"
    "- limits: what you did not verify";

static json_t *text_schema(const char *description) {
    return json_pack("{ss ss*}", "type", "string", "description", description);
}

/* Small models repeat an item until they are stopped. */
static json_t *list_schema(json_t *items, int most) {
    return json_pack("{ss so si}", "type", "array", "items", items, "maxItems", most);
}

static json_t *object_schema(json_t *properties, json_t *required) {
    return json_pack("{ss so so sb}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", false);
}

json_t *opinion_schema(void) {
    json_t *cell = json_pack("{s[sss]}", "type", "string", "number", "null");
    json_t *support = object_schema(
        json_pack("{so so so}", "call", text_schema("The id of a tool result"), "shows",
                  text_schema(NULL), "rows", list_schema(list_schema(cell, MOST_ITEMS), FEW_ITEMS)),
        json_pack("[s]", "shows"));
    json_t *claim = object_schema(
        json_pack("{so so so so so so}", "fragment", text_schema("Copied exactly from the query"),
                  "problem", text_schema(NULL), "cause", text_schema(NULL), "remedy",
                  text_schema("The change in words"), "evidence", list_schema(support, FEW_ITEMS),
                  "citations", list_schema(text_schema("The id of a knowledge entry"), FEW_ITEMS)),
        json_pack("[ss]", "fragment", "problem"));
    return object_schema(
        json_pack("{s{ss s[sss]} so so so so so}", "verdict", "type", "string", "enum", "faulty",
                  "correct", "unclear", "summary", text_schema(NULL), "findings",
                  list_schema(claim, FEW_ITEMS), "suggested_sql",
                  text_schema("If faulty, the whole corrected query; else empty"), "question",
                  text_schema("If unclear, what to ask the user"), "limits",
                  list_schema(text_schema("Something that was not verified"), FEW_ITEMS)),
        json_pack("[ssss]", "verdict", "summary", "findings", "suggested_sql"));
}

/* Reading */

/* NULL unless it is a text with something in it. Control characters could drive a terminal. */
static char *read_text(Arena *arena, const json_t *value) {
    if (!json_is_string(value))
        return NULL;
    g_autoptr(GRegex) control = g_regex_new("[^\\P{Cc}\\t\\r\\n]|\\r(?!\\n)", 0, 0, NULL);
    g_autofree char *text =
        g_regex_replace_literal(control, json_string_value(value), -1, 0, " ", 0, NULL);
    return text && *g_strstrip(text) ? arena_strdup(arena, text) : NULL;
}

static char *member(Arena *arena, const json_t *object, const char *key) {
    return read_text(arena, json_object_get(object, key));
}

/* A new array: anything but an array or null stands for a list of itself. */
static json_t *as_list(json_t *value) {
    if (!value || json_is_null(value))
        return json_array();
    return json_is_array(value) ? json_incref(value) : json_pack("[O]", value);
}

static TextList read_texts(Arena *arena, json_t *value) {
    json_auto_t *items = as_list(value);
    TextList texts = {0};
    for (size_t i = 0; i < MIN(json_array_size(items), MOST_ITEMS); i++) {
        const char *text = read_text(arena, json_array_get(items, i));
        if (text)
            text_list_add(arena, &texts, text);
    }
    return texts;
}

static Support read_support(Arena *arena, json_t *json) {
    Support support = {member(arena, json, "call"), json_is_string(json)
                                                        ? read_text(arena, json)
                                                        : member(arena, json, "shows")};
    json_auto_t *given = as_list(json_object_get(json, "rows"));
    json_auto_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(given); i++) {
        json_t *row = json_array_get(given, i);
        if (!json_is_array(row) || json_array_size(row) > 0)
            json_array_append_new(rows,
                                  json_is_array(row) ? json_incref(row) : json_pack("[O]", row));
    }
    if (json_array_size(rows) > 0)
        support.rows = arena_take(arena, json_dumps(rows, JSON_REAL_PRECISION(15)));
    return support;
}

static Claim read_claim(Arena *arena, const json_t *json) {
    Claim claim = {member(arena, json, "fragment"), member(arena, json, "problem"),
                   member(arena, json, "cause"), member(arena, json, "remedy"),
                   .citations = read_texts(arena, json_object_get(json, "citations"))};
    json_auto_t *evidence = as_list(json_object_get(json, "evidence"));
    for (size_t i = 0; i < MIN(json_array_size(evidence), MOST_ITEMS); i++) {
        Support support = read_support(arena, json_array_get(evidence, i));
        if (support.call || support.shows || support.rows)
            LIST_PUSH(arena, &claim.evidence, support);
    }
    return claim;
}

static const char *unfence(Arena *arena, char *sql) {
    const char *start = sql && g_str_has_prefix(sql, "```") ? strchr(sql, '\n') : NULL;
    const char *end = start ? g_strrstr(start, "```") : NULL;
    return end ? g_strstrip(arena_strndup(arena, start, end - start)) : sql;
}

bool opinion_read(Arena *arena, const json_t *json, Opinion *opinion, Error *error) {
    *opinion = (Opinion){
        .summary = member(arena, json, "summary"),
        .question = member(arena, json, "question"),
        .sql = unfence(arena, member(arena, json, "suggested_sql")),
        .limits = read_texts(arena, json_object_get(json, "limits")),
    };
    const char *verdict = member(arena, json, "verdict");
    for (Assessment each = ASSESSMENT_FAULTY; verdict && each <= ASSESSMENT_UNCLEAR; each++)
        if (g_ascii_strcasecmp(verdict, assessment_name(each)) == 0)
            opinion->assessment = each;
    if (opinion->assessment == ASSESSMENT_NONE)
        return error_set(error, ERROR_INPUT, "`verdict` must be faulty, correct or unclear");

    json_auto_t *findings = as_list(json_object_get(json, "findings"));
    for (size_t i = 0; i < MIN(json_array_size(findings), MOST_ITEMS); i++) {
        Claim claim = read_claim(arena, json_array_get(findings, i));
        if (claim.problem)
            LIST_PUSH(arena, &opinion->claims, claim);
    }
    if (!opinion->summary)
        opinion->summary =
            opinion->claims.count ? opinion->claims.items[0].problem : opinion->question;
    return opinion->summary || error_set(error, ERROR_INPUT, "`summary` is missing");
}

/* Writing */

static json_t *claim_to_json(const Claim *claim) {
    json_t *evidence = json_array();
    LIST_FOREACH (support, claim->evidence)
        json_array_append_new(
            evidence, json_pack("{ss* ss* so*}", "call", support->call, "shows", support->shows,
                                "rows", support->rows ? json_loads(support->rows, 0, NULL) : NULL));
    return json_pack("{ss* ss ss* ss* so so}", "fragment", claim->fragment, "problem",
                     claim->problem, "cause", claim->cause, "remedy", claim->remedy, "evidence",
                     evidence, "citations", text_list_to_json(claim->citations));
}

json_t *opinion_to_json(const Opinion *opinion) {
    json_t *findings = LIST_TO_JSON(opinion->claims, claim_to_json);
    return json_pack("{ss? ss* so ss* ss* so}", "verdict", assessment_name(opinion->assessment),
                     "summary", opinion->summary, "findings", findings, "suggested_sql",
                     opinion->sql, "question", opinion->question, "limits",
                     text_list_to_json(opinion->limits));
}
