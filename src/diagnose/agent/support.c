#include "diagnose/agent/support.h"

#include "base/regex.h"
#include "base/words.h"

#include <math.h>

/* Not the digits of a name, an id or an ordinal, such as t2, SQL-025 or 2nd. */
static const char NUMBER[] =
    "(*UTF)(?<![A-Za-z_0-9.])(?<![A-Z]-)\\d+(?:,\\d{3})*(?:\\.\\d+)?(?![A-Za-z0-9])";
/* Not an apostrophe, as in "the user's". */
static const char QUOTED[] = "(?<![A-Za-z0-9])'([^'\\n]+)'(?![A-Za-z0-9])";

/* Whether `written` is `actual`, perhaps rounded to the decimals that it has. */
static bool is_rounding_of(const char *written, double actual) {
    char *rest = NULL;
    double number = g_ascii_strtod(written, &rest);
    const char *point = strchr(written, '.');
    /* Half a unit of the last place, and a hair for the error of the double itself. */
    double slack = point ? 0.5000001 * pow(10, -(double)strspn(point + 1, "0123456789")) : 0;
    return rest != written && !*rest && fabs(number - actual) <= slack;
}

static char *cell_text(const json_t *cell) {
    const json_t *digits = json_object_get(cell, "integer");
    if (digits || json_is_string(cell))
        return g_strdup(json_string_value(digits ? digits : cell));
    return json_dumps(cell, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

/* Models are loose about 7 and "7", and about null and "NULL". */
static bool cell_matches(const json_t *claimed, const json_t *actual) {
    g_autofree char *written = cell_text(claimed);
    g_autofree char *real = cell_text(actual);
    if (json_is_null(actual))
        return g_ascii_strcasecmp(written, "null") == 0;
    if (json_is_number(actual))
        return is_rounding_of(written, json_number_value(actual));
    return strcmp(written, real) == 0;
}

/* It may leave columns out. */
static bool row_matches(const json_t *claimed, const json_t *actual) {
    size_t matched = 0;
    for (size_t i = 0; i < json_array_size(actual) && matched < json_array_size(claimed); i++)
        matched += cell_matches(json_array_get(claimed, matched), json_array_get(actual, i));
    return matched == json_array_size(claimed);
}

static bool has_row(const json_t *source, const json_t *claimed) {
    const json_t *rows = json_object_get(source, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (row_matches(claimed, json_array_get(rows, i)))
            return true;
    for (size_t i = 0; i < json_array_size(source); i++)
        if (has_row(json_array_get(source, i), claimed))
            return true;
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)source, key, member) {
        if (strcmp(key, "rows") != 0 && has_row(member, claimed))
            return true;
    }
    return false;
}

/* Every value in it and the size of every list, a line each; but not what describes the run. */
static void flatten(const json_t *json, GString *text) {
    static const char INCIDENTAL[] = "elapsed_ms engine replayed_on start end offset marked";
    if (json_is_object(json)) {
        const char *key;
        json_t *member;
        json_object_foreach((json_t *)json, key, member) {
            if (strcmp(key, "rows") == 0 && json_is_array(member))
                g_string_append_printf(text, "%zu\n", json_array_size(member));
            if (!word_in(key, INCIDENTAL))
                flatten(member, text);
        }
    } else if (json_is_array(json)) {
        for (size_t i = 0; i < json_array_size(json); i++)
            flatten(json_array_get(json, i), text);
    } else if (json) {
        g_autofree char *cell = cell_text(json);
        g_string_append_printf(text, "%s\n", cell);
    }
}

static bool has_number(const char *text, const char *written) {
    g_autoptr(GString) plain = g_string_new(written);
    g_string_replace(plain, ",", "", 0);
    for (const char *at = text; *(at += strcspn(at, "0123456789"));) {
        if (is_rounding_of(plain->str, g_ascii_strtod(at, NULL)))
            return true;
        at += strspn(at, "0123456789.");
    }
    return strstr(written, ",") && strstr(text, written);
}

static bool has_text(const char *text, const char *written) {
    g_autofree char *whole = g_utf8_casefold(text, -1);
    g_autofree char *part = g_utf8_casefold(written, -1);
    return strstr(whole, part) != NULL;
}

/* The first match in `words` (its group, if it has one) that `text` does not have. */
static const char *find_lacking(Arena *arena, const char *pattern, const char *words,
                                const char *text, bool (*has)(const char *, const char *)) {
    TextList values = regex_find_all(arena, words, pattern);
    const char **lacking = LIST_FIND(value, values, !has(text, *value));
    return lacking ? arena_printf(arena, "the value `%s`", *lacking) : NULL;
}

const char *support_find_invention(Arena *arena, const Support *support, const json_t *source,
                                   const char *known) {
    json_auto_t *rows = support->rows ? json_loads(support->rows, 0, NULL) : NULL;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (has_row(source, json_array_get(rows, i)))
            continue;
        g_autofree char *row = json_dumps(json_array_get(rows, i), JSON_REAL_PRECISION(15));
        return arena_printf(arena, "the row `%s`", row);
    }
    if (!support->shows)
        return NULL;
    g_autoptr(GString) text = g_string_new(known);
    flatten(source, g_string_append_c(text, '\n'));
    const char *lacking = find_lacking(arena, QUOTED, support->shows, text->str, has_text);
    return lacking ? lacking : find_lacking(arena, NUMBER, support->shows, text->str, has_number);
}

const char *support_check(Arena *arena, const Support *support, const Calls *calls,
                          const char *known) {
    if (!support->call)
        return "A piece of evidence names no tool call.";
    const ToolCall *call = calls_find(calls, support->call);
    if (!call)
        return arena_printf(arena, "Evidence points to `%s`, a tool call that did not happen.",
                            support->call);
    g_autoptr(GString) asked = g_string_new(known);
    flatten(call->arguments, g_string_append_c(asked, '\n'));
    g_string_append(asked, call->failure ? call->failure : "");
    const char *invention = support_find_invention(arena, support, call->result, asked->str);
    return invention ? arena_printf(arena, "Evidence has %s, which the call %s did not give.",
                                    invention, call->id)
                     : NULL;
}
