#include "pgcover/harness/tap_runner.h"

enum { TEST_VERSION = 1, LONGEST_SECONDS = 300 };

Known harness_test_fails(const Build *build, const HarnessTest *test,
                         const atomic_bool *cancelled) {
    g_autoptr(Arena) arena = arena_new();
    Error ignored = {0};
    g_autoptr(TapRunner) tap = tap_runner_open(build, cancelled, &ignored);
    Deadline deadline = deadline_after(LONGEST_SECONDS, cancelled);
    if (!tap || (test->kind == TEST_TAP && !tap_runner_has_perl(tap, deadline)))
        return NOT_KNOWN;
    TapResult result = tap_runner_run(arena, tap, test, TAP_FULL, deadline);
    return result.cut_short ? NOT_KNOWN : result.passed ? KNOWN_NO : KNOWN_YES;
}

json_t *harness_test_to_json(const HarnessTest *test) {
    return json_pack("{si ss ss ss* ss* ss ss* si}", "version", TEST_VERSION, "kind",
                     test->kind == TEST_TAP ? "tap" : "isolation", "text", test->text, "expected",
                     test->expected, "settings", test->settings, "origin",
                     case_origin_name(test->origin), "source", test->source, "statements",
                     test->statements);
}

bool harness_test_from_json(Arena *arena, const json_t *value, HarnessTest *test) {
    int version = 0;
    const char *kind = NULL;
    const char *origin = NULL;
    HarnessTest read = {0};
    if (json_unpack((json_t *)value, "{si ss ss s?s s?s ss s?s si}", "version", &version, "kind",
                    &kind, "text", &read.text, "expected", &read.expected, "settings",
                    &read.settings, "origin", &origin, "source", &read.source, "statements",
                    &read.statements) != 0 ||
        version != TEST_VERSION)
        return false;
    read.kind = strcmp(kind, "tap") == 0 ? TEST_TAP : TEST_ISOLATION;
    if (!case_origin_named(origin, &read.origin) ||
        (read.kind == TEST_ISOLATION && (strcmp(kind, "isolation") != 0 || !read.expected)))
        return false;
    *test = harness_test_keep(arena, &read);
    return true;
}

HarnessTest harness_test_keep(Arena *arena, const HarnessTest *test) {
    HarnessTest copy = *test;
    const char **texts[] = {&copy.text, &copy.expected, &copy.settings, &copy.source};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = *texts[i] ? arena_strdup(arena, *texts[i]) : NULL;
    LIST_KEEP(arena, &copy.goals);
    return copy;
}
