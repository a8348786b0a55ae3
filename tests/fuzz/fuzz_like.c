/* A pattern of LIKE or GLOB, and on the next line a text. */
#include "fuzz.h"
#include "reason/datagen/near_miss.h"
#include "reason/solver/automaton.h"

static bool evaluator_matches(Arena *arena, bool is_glob, const char *text, const char *pattern) {
    const Dialect *dialect = dialect_get(is_glob ? SQLITE : POSTGRES);
    Type types[] = {type_plain(TYPE_TEXT), type_plain(TYPE_TEXT)}, type = type_plain(TYPE_BOOLEAN);
    Call call = {arena, dialect, (Value[]){value_text(text), value_text(pattern)},
                 types, 2,       .type = &type};
    function_call(function_find(dialect, is_glob ? "op glob" : "op like", 2), &call);
    g_assert_cmpint(call.status, ==, CALL_DONE);
    return value_is_true(call.result);
}

static void try_pattern(bool is_glob, const char *written, const char *text) {
    g_autoptr(Arena) arena = arena_new();
    Pattern pattern = {0};
    if (!pattern_parse(arena, written, (PatternSyntax){is_glob, is_glob ? '\0' : '\\'}, &pattern))
        return;
    PatternMissList misses = near_misses_of(arena, pattern);
    LIST_FOREACH (miss, misses)
        g_assert_true(evaluator_matches(arena, true, miss->sample, miss->glob));
    const Automaton *automaton = automaton_matching(arena, pattern, COLLATION_BINARY, true);
    if (!automaton)
        return;
    g_assert_true(automaton_takes(automaton, text) ==
                  evaluator_matches(arena, is_glob, text, written));
    const char *found = NULL;
    if (automata_search(arena, (AutomatonList){&automaton, 1}, &found) == TEXT_FOUND)
        g_assert_true(evaluator_matches(arena, is_glob, found, written));
    else
        g_assert_false(automaton_takes(automaton, text));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autofree char *input = g_utf8_make_valid(size ? (const char *)bytes : "", (gssize)size);
    char *text = input + strcspn(input, "\n");
    if (*text != '\0')
        *text++ = '\0';
    try_pattern(false, input, text);
    try_pattern(true, input, text);
    return 0;
}
