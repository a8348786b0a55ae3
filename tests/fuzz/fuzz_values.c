/* The text of an array, a document, a path, an interval or a regular expression. */
#include "fuzz.h"
#include "sql/function/regex.h"
#include "sql/value/array.h"
#include "sql/value/document.h"
#include "sql/value/interval.h"

static void try_array(Arena *arena, const char *text) {
    TextList items = {0}, quoted = {0}, again = {0};
    if (array_split(arena, text, &items) != PARSE_DONE)
        return;
    LIST_FOREACH (item, items)
        LIST_PUSH(arena, &quoted, array_quote(arena, *item));
    const char *shown = arena_printf(arena, "{%s}", text_list_join(arena, quoted, ","));
    g_assert_cmpint(array_split(arena, shown, &again), ==, PARSE_DONE);
    g_assert_cmpint(again.count, ==, items.count);
    for (int i = 0; i < items.count; i++)
        g_assert_cmpstr(again.items[i], ==, items.items[i]);
    for (TypeKind kind = TYPE_BOOLEAN; kind <= TYPE_BLOB; kind++) {
        Type array = type_array_of(arena, type_plain(kind));
        if (structure_admits(&array, text))
            g_assert_cmpstr(shown, ==, text);
    }
}

/* Jansson refuses only what is beyond its numbers. */
static void try_document(Arena *arena, const char *text) {
    Document *document = NULL, *again = NULL;
    ParseStatus status = document_parse(arena, text, &document);
    json_error_t error = {0};
    json_auto_t *json = json_loads(text, JSON_DECODE_ANY, &error);
    if (status != PARSE_UNMODELLED && json_error_code(&error) != json_error_numeric_overflow)
        g_assert_cmpint(status == PARSE_DONE, ==, json != NULL);
    for (DocumentLayout layout = 0; status == PARSE_DONE && layout <= LAYOUT_KEY; layout++) {
        const char *written = document_write(arena, document, layout);
        if (!written)
            continue;
        g_assert_cmpint(document_parse(arena, written, &again), ==, PARSE_DONE);
        g_assert_cmpstr(document_write(arena, again, layout), ==, written);
    }
}

static void try_path(Arena *arena, const char *text) {
    DocumentPath path = {0};
    if (document_parse_path(arena, text, &path))
        LIST_FOREACH (step, path)
            g_assert_true(step->key ? strstr(text, step->key) != NULL : step->index >= 0);
}

static void try_interval(Arena *arena, const char *text) {
    Interval interval = {0}, again = {0};
    if (!interval_parse(text, &interval))
        return;
    g_assert_true(interval_parse(interval_format(arena, interval), &again));
    g_assert_cmpmem(&again, sizeof again, &interval, sizeof interval);
    g_assert_cmpint(interval_length(interval_justified(interval)), ==, interval_length(interval));
}

/* Nested repetitions may be too large for PCRE, which makes a call unsure. */
static void try_regex(const char *pattern) {
    g_autoptr(GError) error = NULL;
    if (!regex_is_portable(pattern))
        return;
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, &error);
    if (!regex && !strchr(pattern, '{'))
        g_assert_no_error(error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    const char *text = fuzz_text(arena, bytes, size);
    if (!g_utf8_validate(text, -1, NULL))
        return 0;
    try_array(arena, text);
    try_document(arena, text);
    try_path(arena, text);
    try_interval(arena, text);
    try_regex(text);
    try_regex(regex_of_pattern(arena, function_find(dialect_get(POSTGRES), "op similar", 2), text));
    const char *uuid = uuid_respell(arena, text);
    g_assert_true(!uuid || g_uuid_string_is_valid(uuid));
    return 0;
}
