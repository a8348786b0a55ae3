#include "llm/api_error.h"

#include "base/json.h"
#include "base/language.h"

enum {
    MOST_CHARACTERS = 240, /* of a message, so that it fits in an Error after our own words */
    SHORTEST_SECRET = 8,
};

/* A server that refuses a field mostly names it. */
static const struct {
    const char *pattern;
    Quirks quirk;
} QUIRKS[] = {
    {"max_completion_tokens", QUIRK_COMPLETION_TOKENS},
    {"reasoning_content", QUIRK_ALWAYS_REASONING},
    {"tools\\b.*reasoning_effort|reasoning_effort.*\\btools", QUIRK_TOOLS_WITHOUT_THOUGHT},
    {"stream_options|include_usage", QUIRK_NO_USAGE},
    {"temperature", QUIRK_NO_TEMPERATURE},
    {"response_format|json_schema", QUIRK_NO_SCHEMA},
    {"reasoning_effort", QUIRK_NO_EFFORT},
    {"thinking", QUIRK_NO_THINKING},
};

/* The first that fits decides. A status of 0 is any, and a NULL pattern any text. */
static const struct {
    int status;
    const char *pattern;
    ModelOutcome outcome;
} MEANINGS[] = {
    {402, NULL, MODEL_NO_QUOTA},
    {0, "insufficient.(quota|balance|credits)|credit balance|specified [\\w ]*usage limits",
     MODEL_NO_QUOTA},
    {401, NULL, MODEL_BAD_KEY},
    {0,
     "(model|deployment).?not.?found|(unknown|invalid|no such|not a valid).model\\b|"
     "model\\b.*\\bnot (found|exist)",
     MODEL_UNKNOWN_MODEL},
    {404, "\"model: |models/\\S+ is not found|no endpoints found for", MODEL_UNKNOWN_MODEL},
    {403, NULL, MODEL_BAD_KEY},
    {0, "valid.api.key|api key not valid", MODEL_BAD_KEY},
    {413, NULL, MODEL_TOO_LONG},
    {0, "context.(length|size|window)|prompt is too long", MODEL_TOO_LONG},
    {400, "input token count", MODEL_TOO_LONG},
    {0,
     "(not|that) support (tool|function)|"
     "(tools?|function.call\\w*)\\b.*\\b(not supported|unsupported)|"
     "unsupported param\\w*: .?tools|--jinja|tool-call-parser",
     MODEL_NO_TOOL_CALLING},
    {404, "\\b(endpoints|providers)\\b", MODEL_REFUSED}, /* a router has no route for the request */
    {404, NULL, MODEL_UNREACHABLE},
    {405, NULL, MODEL_UNREACHABLE},
};

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

size_t redact_key_in_piece(GString *text, const char *key) {
    /* A placeholder such as "x" or "none" is no secret, and is a part of ordinary words. */
    if (!key || strlen(key) < SHORTEST_SECRET)
        return text->len;
    g_string_replace(text, key, "[key]", 0);
    size_t safe = text->len - MIN(text->len, strlen(key));
    while (!g_str_has_prefix(key, text->str + safe))
        safe++;
    return safe;
}

char *redact_key(Arena *arena, const char *text, const char *key) {
    g_autoptr(GString) copy = g_string_new(text);
    redact_key_in_piece(copy, key);
    return arena_strdup(arena, copy->str);
}

/* The text of a page, or of any other body, as one short line. */
static const char *tidy(Arena *arena, const char *text) {
    g_autoptr(GRegex) noise = g_regex_new(
        "(?is)(<(head|script|style)\\b.*?</\\2>|<[a-z/!][^>]*>|[\\s\\p{Cc}])+", 0, 0, NULL);
    g_autofree char *line = g_regex_replace_literal(noise, text, -1, 0, " ", 0, NULL);
    if (!line || !*g_strstrip(line))
        return _("it gave no reason");
    if (g_utf8_strlen(line, -1) <= MOST_CHARACTERS)
        return arena_strdup(arena, line);
    int length = (int)(g_utf8_offset_to_pointer(line, MOST_CHARACTERS) - line);
    return arena_printf(arena, "%.*s...", length, line);
}

const json_t *api_error_find(const json_t *body) {
    if (json_is_array(body))
        body = json_array_get(body, 0);
    const json_t *choice = json_array_get(json_object_get(body, "choices"), 0);
    const json_t *error = json_object_get(body, "error") ?: json_object_get(choice, "error");
    return json_is_null(error) ? NULL : error;
}

static const char *message_of(const json_t *body, const json_t *error) {
    const json_t *const places[] = {json_object_get(error, "message"), error,
                                    json_object_get(body, "message"),
                                    json_object_get(body, "detail")};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (json_is_string(places[i]))
            return json_string_value(places[i]);
    return NULL;
}

/* The status that an error would have had, if the stream had not begun. */
static int status_within(const json_t *error, const char *words) {
    json_int_t code = member_integer(error, "code")
                          ?: g_ascii_strtoll(member_text_or_empty(error, "code"), NULL, 10);
    if (code >= 400 && code < 600 && code != 404) /* the address was right */
        return (int)code;
    return matches("server_error|overloaded|rate_limit", words) ? 503 : 200;
}

static ModelOutcome meaning_of(int status, const char *words) {
    for (size_t i = 0; i < G_N_ELEMENTS(MEANINGS); i++)
        if ((!MEANINGS[i].status || MEANINGS[i].status == status) &&
            (!MEANINGS[i].pattern || matches(MEANINGS[i].pattern, words)))
            return MEANINGS[i].outcome;
    return MODEL_REFUSED;
}

/* Google's way to ask for a wait: {"details": [{"retryDelay": "12.4s"}]} */
static double wait_in(const json_t *error) {
    const json_t *details = json_object_get(error, "details");
    for (size_t i = 0; i < json_array_size(details); i++) {
        const char *delay = member_text(json_array_get(details, i), "retryDelay");
        if (delay && g_ascii_isdigit(*delay))
            return g_ascii_strtod(delay, NULL);
    }
    return -1;
}

ApiError api_error_read(Arena *arena, int status, const char *body, const char *key) {
    g_autofree char *valid = g_utf8_make_valid(body, -1);
    json_auto_t *json = json_loads(valid, 0, NULL);
    const json_t *error = api_error_find(json);
    /* The rest of a chunk has words too, such as "model". */
    g_autofree char *own = json_is_object(error) ? json_dumps(error, 0) : NULL;
    const char *words = own ?: json ? valid : "";
    if (status == 200)
        status = status_within(error, words);
    ApiError failure = {meaning_of(status, words),
                        tidy(arena, redact_key(arena, message_of(json, error) ?: valid, key)),
                        .retry_after = wait_in(error)};
    failure.may_pass = failure.outcome == MODEL_REFUSED &&
                       (status == 408 || status == 409 || status == 429 || status >= 500);
    if ((status != 400 && status != 422) ||
        (failure.outcome != MODEL_REFUSED && failure.outcome != MODEL_NO_TOOL_CALLING))
        return failure;

    failure.complaint = arena_strdup(arena, words);
    for (size_t i = 0; i < G_N_ELEMENTS(QUIRKS); i++)
        if (matches(QUIRKS[i].pattern, words))
            failure.quirks |= QUIRKS[i].quirk;
    return failure;
}
