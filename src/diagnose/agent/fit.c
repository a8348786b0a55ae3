#include "diagnose/agent/fit.h"

#include "base/json.h"
#include "base/regex.h"
#include "base/words.h"
#include "llm/model.h"

/* A text no longer than the mark of a cut stays whole. The other only gives the first guess. */
enum { MARK_TOKENS = 20, MOST_BYTES_A_TOKEN = 4 };

/* Some servers read "<|...|>" in a message as the end of that message. */
static const char *escape_markers(Arena *arena, const char *text) {
    return regex_replace_all(arena, text, "<(?=\\||\uFF5C)", "< ");
}

static size_t back_to_character(const char *text, size_t offset) {
    while (offset > 0 && (text[offset] & 0xC0) == 0x80)
        offset--;
    return offset;
}

/* Cuts an eighth more until it fits. A fifth of what is kept comes from the end. */
const char *fit_text(Arena *arena, const char *text, int room) {
    if (model_estimate_tokens(text) <= MAX(room, MARK_TOKENS))
        return escape_markers(arena, text);
    size_t length = strlen(text);
    for (size_t kept = MIN(length, (size_t)MAX(room, 0) * MOST_BYTES_A_TOKEN);;) {
        kept = kept * 7 / 8;
        size_t head = back_to_character(text, kept - kept / 5);
        size_t tail = back_to_character(text, length - kept / 5);
        g_autofree char *cut = g_strdup_printf("%.*s\n[%zu bytes are left out here]\n%s", (int)head,
                                               text, tail - head, text + tail);
        if (kept == 0 || model_estimate_tokens(cut) <= room)
            return escape_markers(arena, cut);
    }
}

typedef struct {
    size_t rows;
    size_t objects;
    long characters;
} Caps;

static json_t *trim(json_t *json, Caps caps);

static bool says_nothing(const char *key, const json_t *value) {
    bool is_empty = json_is_array(value) && json_array_size(value) == 0;
    return (is_empty && !word_in(key, "rows findings entries")) || json_is_null(value) ||
           word_in(key, "elapsed_ms keywords built_in source start end marked offset");
}

static json_t *trim_object(json_t *object, Caps caps) {
    json_t *copy = json_object();
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        if (!says_nothing(key, value))
            json_object_set_new(copy, key, trim(value, caps));
    }
    return copy;
}

/* An array of plain values is one row or its names, and stays whole. */
static json_t *trim_array(json_t *array, Caps caps) {
    const json_t *first = json_array_get(array, 0);
    size_t size = json_array_size(array);
    size_t kept = json_is_array(first) ? caps.rows : json_is_object(first) ? caps.objects : size;
    json_t *copy = json_array();
    for (size_t i = 0; i < MIN(size, kept); i++)
        json_array_append_new(copy, trim(json_array_get(array, i), caps));
    if (size > kept)
        json_array_append_new(copy, json_sprintf("[%zu more are left out]", size - kept));
    return copy;
}

static json_t *trim(json_t *json, Caps caps) {
    if (json_is_object(json))
        return trim_object(json, caps);
    if (json_is_array(json))
        return trim_array(json, caps);
    const char *text = json_string_value(json);
    if (!text || g_utf8_strlen(text, -1) <= caps.characters)
        return json_incref(json);
    return json_sprintf("%.*s[cut]", (int)(g_utf8_offset_to_pointer(text, caps.characters) - text),
                        text);
}

const char *fit_json(Arena *arena, const json_t *json, int room) {
    static const Caps STAGES[] = {{100, 200, 8000}, {30, 100, 2000}, {10, 50, 1000}, {5, 20, 600},
                                  {3, 8, 400},      {2, 3, 300},     {1, 1, 200}};
    for (const Caps *caps = STAGES;; caps++) {
        json_auto_t *trimmed = trim((json_t *)json, *caps);
        g_autofree char *text = json_dumps(trimmed, JSON_COMPACT | JSON_REAL_PRECISION(15));
        if (model_estimate_tokens(text) <= room || caps == &STAGES[G_N_ELEMENTS(STAGES) - 1])
            return fit_text(arena, text, room);
    }
}

static bool has_role(const json_t *message, const char *role) {
    return g_strcmp0(member_text(message, "role"), role) == 0;
}

static void drop_structures(json_t *object) {
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(object, next, key, value) {
        if (!json_is_string(value) && !word_in(key, "tool_calls function"))
            json_object_del(object, key);
    }
}

/*
 * The JSON's own punctuation stands for what a chat template adds. The structures that a server
 * attaches to its messages do not count: they hold signatures, or its reasoning over again.
 */
int fit_measure(const json_t *json) {
    json_auto_t *copy = json_deep_copy(json);
    for (size_t i = 0; i < json_array_size(copy); i++) {
        json_t *message = json_array_get(copy, i);
        const json_t *calls = json_object_get(message, "tool_calls");
        if (has_role(message, "assistant"))
            drop_structures(message);
        for (size_t j = 0; j < json_array_size(calls); j++)
            drop_structures(json_array_get(calls, j));
    }
    g_autofree char *text = copy ? json_dumps(copy, JSON_COMPACT) : NULL;
    return text ? model_estimate_tokens(text) : 0;
}

/* Where the step after the one at `start` begins; or the size of the array. */
static size_t next_step(const json_t *steps, size_t start) {
    size_t next = start + 1;
    while (next < json_array_size(steps) && !has_role(json_array_get(steps, next), "assistant"))
        next++;
    return next;
}

static void forget_results(json_t *steps, size_t end, int room) {
    static const char GONE[] = "[This result is left out to save room.]";
    for (size_t i = 0; i < end && fit_measure(steps) > room; i++)
        if (has_role(json_array_get(steps, i), "tool"))
            json_object_set_new(json_array_get(steps, i), "content", json_string(GONE));
}

void fit_steps(json_t *steps, int room) {
    size_t last = 0;
    while (next_step(steps, last) < json_array_size(steps))
        last = next_step(steps, last);
    forget_results(steps, last, room);
    while (last > 0 && fit_measure(steps) > room)
        for (size_t count = next_step(steps, 0); count > 0; count--, last--)
            json_array_remove(steps, 0);
    forget_results(steps, json_array_size(steps), room);
}

const char *fit_fence(Arena *arena, const char *text, int room) {
    char *fitted = g_strchomp(arena_strdup(arena, fit_text(arena, text, room)));
    size_t longest = 2;
    for (const char *run = fitted; (run = strchr(run, '`')); run += strspn(run, "`"))
        longest = MAX(longest, strspn(run, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    return arena_printf(arena, "%s\n%s\n%s", fence, fitted, fence);
}
