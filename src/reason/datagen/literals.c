#include "reason/datagen/literals.h"

#include "base/json.h"
#include "base/regex.h"

enum {
    MOST_KEYS = 12, /* each makes several documents, and a search must come across the right one */
    MOST_ELEMENTS = 12,
    MOST_RELATED = 8, /* constants; a column has room for only so many values */
    WIDEST_ROW = 12,
    LONGEST_VECTOR = 16000,
};

/* JSON */

/* The keys of $.a.b or {a,b}, or else the text itself. */
static TextList keys_of(Arena *arena, const char *text) {
    if (*text == '$' || (*text == '{' && !strchr(text, ':')))
        return regex_find_all(arena, text, "[.{,](?|\"([^\"]*)\"|([^.{},\\[ ]+))");
    TextList keys = {0};
    LIST_PUSH(arena, &keys, text);
    return keys;
}

/* Takes over `value`. */
static json_t *nested(TextList keys, json_t *value) {
    for (int i = keys.count - 1; i >= 0 && value; i--)
        value = json_pack("{s:o}", keys.items[i], value);
    return value;
}

static json_t *scalar(Value value) {
    if (value.kind == VALUE_INTEGER)
        return json_integer(value.integer);
    return value_is_number(value) ? json_real(value_to_double(value)) : json_string(value.bytes);
}

static void add_document(Arena *arena, TextList *documents, json_t *json) {
    const char *text = json ? arena_take(arena, json_dumps(json, JSON_ENCODE_ANY)) : NULL;
    if (text)
        text_list_add(arena, documents, text);
    json_decref(json);
}

/* As in `doc ->> 'kind' = 'x'`, what follows a key is often the value that is wanted for it. */
static void add_around(Arena *arena, TextList *documents, json_t *all, ValueList constants,
                       int at) {
    TextList keys = keys_of(arena, constants.items[at].bytes);
    add_document(arena, documents, json_loads(constants.items[at].bytes, 0, NULL));
    add_document(arena, documents, nested(keys, json_string("a")));
    add_document(arena, documents, nested(keys, json_integer(1)));
    add_document(arena, documents, nested(keys, json_pack("[s, s]", "a", "b")));
    add_document(arena, documents, json_pack("[s]", constants.items[at].bytes));
    if (at + 1 == constants.count)
        return;
    Value next = constants.items[at + 1];
    json_t *pair = nested(keys, scalar(next));
    json_object_update_missing(all, pair);
    add_document(arena, documents, pair);
    add_document(arena, documents, nested(keys, json_pack("[o]", scalar(next))));
    for (int side = -1; next.kind == VALUE_INTEGER && side <= 1; side += 2)
        add_document(arena, documents,
                     nested(keys, json_integer(CLAMP(next.integer, -INT32_MAX, INT32_MAX) + side)));
    if (next.kind == VALUE_TEXT)
        add_document(arena, documents,
                     nested(keys, nested(keys_of(arena, next.bytes),
                                         scalar(at + 2 < constants.count ? constants.items[at + 2]
                                                                         : value_text("a")))));
}

TextList json_documents(Arena *arena, ValueList constants) {
    static const char *const PLAIN[] = {"{\"a\": 1}", "{\"b\": \"a\"}", "{}", "[]",
                                        "[1, 2]",     "[\"a\"]",        "1"};
    TextList documents = {0};
    json_t *all = json_object();
    for (int i = 0, keys = 0; i < constants.count && keys < MOST_KEYS; i++) {
        if (constants.items[i].kind == VALUE_TEXT && constants.items[i].length > 0) {
            add_around(arena, &documents, all, constants, i);
            keys++;
        }
    }
    add_document(arena, &documents, all);
    for (size_t i = 0; i < G_N_ELEMENTS(PLAIN); i++)
        text_list_add(arena, &documents, PLAIN[i]);
    return documents;
}

/* Arrays and others */

TextList array_literals(Arena *arena, ValueList elements) {
    TextList quoted = {0}, arrays = {0};
    for (int i = 0; i < MIN(elements.count, MOST_ELEMENTS); i++) {
        const char *text = value_show(arena, elements.items[i]);
        LIST_PUSH(
            arena, &quoted,
            arena_printf(arena, "\"%s\"", regex_replace_all(arena, text, "[\"\\\\]", "\\\\\\0")));
        LIST_PUSH(arena, &arrays, arena_printf(arena, "{%s}", quoted.items[i]));
    }
    for (int i = 1; i < quoted.count; i++)
        LIST_PUSH(arena, &arrays,
                  arena_printf(arena, "{%s,%s}", quoted.items[i - 1], quoted.items[i]));
    LIST_PUSH(arena, &arrays, arena_printf(arena, "{%s}", text_list_join(arena, quoted, ",")));
    LIST_PUSH(arena, &arrays, "{}");
    return arrays;
}

/* 10.0.0.0/8 gives 10.0.0.0/7 and 10.0.0.0/9. */
static void add_neighbours(Arena *arena, TextList *literals, const char *text) {
    TextList parts = regex_find_all(arena, text, "(?s)\\A(.*?)(\\d{1,9})(\\D*)\\z");
    for (int side = -1; parts.count == 3 && side <= 1; side += 2)
        text_list_add(arena, literals,
                      arena_printf(arena, "%s%0*" G_GINT64_FORMAT "%s", parts.items[0],
                                   (int)strlen(parts.items[1]),
                                   g_ascii_strtoll(parts.items[1], NULL, 10) + side,
                                   parts.items[2]));
}

TextList related_literals(Arena *arena, ValueList constants) {
    TextList texts = {0}, literals = {0};
    LIST_FOREACH (constant, constants)
        if (constant->kind == VALUE_TEXT && texts.count < MOST_RELATED)
            LIST_PUSH(arena, &texts, constant->bytes);
    for (int i = 0; i < texts.count; i++) {
        const char *text = texts.items[i];
        add_neighbours(arena, &literals, text);
        /* The words of a pattern make a path, and two constants an entry of a map. */
        TextList words = regex_find_all(arena, text, "\\w+");
        text_list_add(arena, &literals, text_list_join(arena, words, "."));
        text_list_add(arena, &literals,
                      arena_printf(arena, "\"%s\"=>\"%s\"", text,
                                   i + 1 < texts.count ? texts.items[i + 1] : "a"));
        const char *point = regex_find(arena, text, "\\([^()]*\\)");
        if (point)
            text_list_add(arena, &literals, point);
        if (g_hostname_is_ip_address(text))
            text_list_add(arena, &literals, strchr(text, ':') ? "::/0" : "0.0.0.0/0");
    }
    return literals;
}

static const char *repeated(Arena *arena, const char *first, const char *other, int count) {
    g_autoptr(GString) text = g_string_new(first);
    for (int i = 1; i < count; i++)
        g_string_append_printf(text, ",%s", other);
    return arena_strdup(arena, text->str);
}

TextList assorted_literals(Arena *arena, int size) {
    static const char *const FORMS[] = {
        "#",
        "0#:00:00+00",
        "# day",
        "[#,#]",
        "{[#,#]}",
        "(#)",
        "[#]",
        "[2024-01-0#,2024-01-0#]",
        "{[2024-01-0#,2024-01-0#]}",
        "POINT(# #)",
        "LINESTRING(0 0,# #)",
        "POLYGON((0 0,# 0,0 #,0 0))",
        "MULTIPOINT(# #)",
        "MULTILINESTRING((0 0,# #))",
        "MULTIPOLYGON(((0 0,# 0,0 #,0 0)))",
    };
    static const char *const WORDS[] = {"[1,3)",
                                        "[2,4)",
                                        "[2024-01-01,2024-01-03)",
                                        "[2024-01-02,2024-01-04)",
                                        "simple",
                                        "pg_class",
                                        "text",
                                        "pg_catalog",
                                        "a",
                                        "b",
                                        ""};
    TextList literals = {0};
    for (char digit[] = "1"; *digit <= '3'; ++*digit) {
        for (size_t i = 0; i < G_N_ELEMENTS(FORMS); i++)
            LIST_PUSH(arena, &literals, g_strdelimit(arena_strdup(arena, FORMS[i]), "#", *digit));
        if (size > 0 && size <= LONGEST_VECTOR)
            LIST_PUSH(arena, &literals,
                      arena_printf(arena, "[%s]", repeated(arena, digit, "1", size)));
        for (int width = 2; width <= WIDEST_ROW; width++)
            LIST_PUSH(arena, &literals,
                      arena_printf(arena, "(%s)", repeated(arena, digit, digit, width)));
    }
    for (int width = 1; width <= WIDEST_ROW; width++)
        LIST_PUSH(arena, &literals, arena_printf(arena, "(%s)", repeated(arena, "", "", width)));
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++)
        LIST_PUSH(arena, &literals, WORDS[i]);
    return literals;
}
