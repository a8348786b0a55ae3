#include "pgcover/psql/screen.h"

static void assert_verdict(const char *script, PsqlScreenMode mode, const char *expected) {
    g_autoptr(Arena) arena = arena_new();
    const char *reason = psql_screen(arena, script, mode).reason;
    if (strcmp(reason ? reason : "allowed", expected) != 0)
        g_test_fail_printf("%s\nis: %s\nbut should be: %s", script, reason ? reason : "allowed",
                           expected);
}

static void test_verdicts(void) {
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(VERDICTS, &text, NULL, NULL));
    g_auto(GStrv) scripts = g_strsplit(text, "\n\n", -1);
    const char *verdict = "";
    for (char **script = scripts + 1; *script; script++) {
        if (g_str_has_prefix(*script, "== ")) {
            verdict = *script + strlen("== ");
            continue;
        }
        bool strict_only = g_str_has_suffix(verdict, "(in strict mode)");
        assert_verdict(*script, PSQL_SCREEN_USUAL, strict_only ? "allowed" : verdict);
        if (strict_only || strcmp(verdict, "allowed") == 0)
            assert_verdict(*script, PSQL_SCREEN_STRICT, verdict);
    }
}

static void assert_place(const char *script, int line, const char *cause) {
    g_autoptr(Arena) arena = arena_new();
    PsqlRefusal refusal = psql_screen(arena, script, PSQL_SCREEN_USUAL);
    g_assert_cmpint(refusal.line, ==, line);
    g_assert_cmpmem(script + refusal.span.start, refusal.span.end - refusal.span.start, cause,
                    strlen(cause));
}

static void test_gives_the_place(void) {
    assert_place("\\set a 1234567\nSELECT :a,\n lo_import('a');", 3, "lo_import");
    assert_place("SELECT 1;\nDO\n'BEGIN ALTER SYSTEM; END';", 3, "'BEGIN ALTER SYSTEM; END'");
    assert_place("SELECT 1\n\\o file\n;", 2, "\\o file");
}

static void test_bounds_nesting(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *script = "SELECT 1";
    for (int depth = 0; depth < 50; depth++)
        script = arena_printf(arena, "DO $t%d$ %s $t%d$", depth, script, depth);
    assert_verdict(script, PSQL_SCREEN_USUAL, "code that nests too deeply to be screened");
    g_autoptr(GString) body = g_string_new("DO $$");
    for (int i = 0; i < 2000; i++)
        g_string_append(body, " THEN DO");
    assert_verdict(g_string_append(body, "$$;")->str, PSQL_SCREEN_USUAL,
                   "code that nests too deeply to be screened");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/psql/screen/verdicts", test_verdicts);
    g_test_add_func("/psql/screen/gives-the-place", test_gives_the_place);
    g_test_add_func("/psql/screen/bounds-nesting", test_bounds_nesting);
    return g_test_run();
}
