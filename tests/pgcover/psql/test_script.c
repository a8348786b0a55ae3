#include "pgcover/psql/screen.h"

/* Each unit as its line, the initial of its kind, and its text, with a bar before any data. */
static void assert_units(const char *script, const char *expected) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) found = g_string_new(NULL);
    PsqlUnitList units = psql_split(arena, script);
    LIST_FOREACH (unit, units)
        g_string_append_printf(found, "%d%c<%.*s%s%s>", unit->line,
                               unit->lacks_semicolon ? 'L' : "SCIU"[unit->kind], unit -> sql_length,
                               unit -> text, unit -> text[unit->sql_length] ? "|" : "",
                               unit->text + unit->sql_length);
    g_assert_cmpstr(found->str, ==, expected);
}

static void test_statements(void) {
    assert_units("-- a;\n;/* b */ SELECT ';' -- c;\n, $$;$$; x; -- d",
                 "2S<SELECT ';' -- c;\n, $$;$$;>3S<x;>");
    assert_units("CREATE RULE r DO (a; b); c\\; d;", "1S<CREATE RULE r DO (a; b);>1S<c\\; d;>");
    assert_units("SELECT '\xFF';\r\nx;\r\n", "1S<SELECT '\xFF';>2S<x;>");
}

static void test_bodies_without_quotes(void) {
    assert_units("CREATE OR REPLACE FUNCTION f() BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; END;"
                 "BEGIN; END;",
                 "1S<CREATE OR REPLACE FUNCTION f() BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; "
                 "END;>1S<BEGIN;>1S<END;>");
}

static void test_commands(void) {
    assert_units("\\d t\nSELECT 1 \\gset p_ \\echo :p\nSELECT \\x\n2;",
                 "1C<\\d t>2S<SELECT 1 \\gset p_>2C<\\echo :p>3S<SELECT \\x\n2;>");
    assert_units("\\if a\nx;\n\\if b\ny;\n\\endif\n\\else\nz;\n\\endif\nw;",
                 "1I<\\if a\nx;\n\\if b\ny;\n\\endif\n\\else\nz;\n\\endif>9S<w;>");
}

static void test_data(void) {
    assert_units("COPY t FROM stdin; -- a\n1\t'\n\\.\nx;",
                 "1S<COPY t FROM stdin;| -- a\n1\t'\n\\.>4S<x;>");
    assert_units("copy a from stdin\\; copy b from stdin;\r\n1\r\n\\.\r\n2\r\n\\.\r\nx;",
                 "1S<copy a from stdin\\; copy b from stdin;|\r\n1\r\n\\.\r\n2\r\n\\.>6S<x;>");
    assert_units("\\copy t from stdin\nselect\t1;\n\\.\n",
                 "1C<\\copy t from stdin|\nselect\t1;\n\\.>");
    assert_units("COPY t FROM stdin (DEFAULT '\\D');\n\\D\t1\n\\.\nx;",
                 "1S<COPY t FROM stdin (DEFAULT '\\D');|\n\\D\t1\n\\.>4S<x;>");
    assert_units("COPY (SELECT FROM stdin) TO stdout;\nx;",
                 "1S<COPY (SELECT FROM stdin) TO stdout;>2S<x;>");
}

static void test_a_copy_without_data_is_closed(void) {
    assert_units("COPY a FROM stdin;\n\nCOPY b FROM stdin;\n1\n\\.\nCOPY c FROM stdin;",
                 "1S<COPY a FROM stdin;|\n\\.>3S<COPY b FROM stdin;|\n1\n\\.>"
                 "6S<COPY c FROM stdin;|\n\\.>");
}

static void test_follows_the_setting_for_backslashes(void) {
    assert_units(
        "SET standard_conforming_strings = off; x '\\';'; RESET ALL; y '\\';",
        "1S<SET standard_conforming_strings = off;>1S<x '\\';';>1S<RESET ALL;>1S<y '\\';>");
}

static void test_tails(void) {
    assert_units("a; SELECT 1 -- b", "1S<a;>1L<SELECT 1>");
    assert_units("SELECT (1;", "1U<SELECT (1;>");
    assert_units("SELECT 'a;", "1U<SELECT 'a;>");
    assert_units("a; /* b", "1S<a;>1U</* b>");
    assert_units("\\if a\nb;", "1U<\\if a\nb;>");
}

static char *random_script(GRand *random) {
    static const char *const PARTS[] = {
        "'",
        "\"",
        "E'",
        "U&'",
        "U&\"",
        " uescape ",
        "$$",
        "$a$",
        "$",
        "\\",
        "\\\\",
        "\\;",
        "/*",
        "*/",
        "--",
        "\n",
        "\r",
        " ",
        ";",
        ";",
        "(",
        ")",
        ":",
        ":a",
        ":'a'",
        "\\set a ",
        "\\if ",
        "\\endif",
        "\\gset",
        "\n\\.\n",
        "copy t from stdin;",
        "do ",
        "execute ",
        "create function ",
        " as ",
        " language ",
        "begin ",
        "end",
        "\\u",
        "\\x",
        "D83D",
        "1",
        ".",
        "e",
        "+",
        "\xFF",
        "é",
        "pg_sleep(",
        "load ",
        "set ",
        "create extension ",
        "standard_conforming_strings=off",
    };
    GString *script = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, 24); count > 0; count--)
        g_string_append(script, PARTS[g_rand_int_range(random, 0, G_N_ELEMENTS(PARTS))]);
    return g_string_free(script, false);
}

static void test_any_text_is_cut_in_order(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < (g_test_thorough() ? 400000 : 4000); i++) {
        g_autoptr(Arena) arena = arena_new();
        g_autofree char *script = random_script(random);
        PsqlUnitList units = psql_split(arena, script);
        int done = 0;
        LIST_FOREACH (unit, units) {
            g_assert_cmpint(unit->span.start, >=, done);
            done = unit->span.end;
            g_assert_cmpmem(unit->text, done - unit->span.start, script + unit->span.start,
                            done - unit->span.start);
            g_assert_true(unit->kind != PSQL_UNIT_UNTERMINATED ||
                          unit == units.items + units.count - 1);
        }
        PsqlRefusal refusal = psql_screen(arena, script, (PsqlScreenMode)(i % 2));
        g_assert_cmpint(refusal.span.start, <=, refusal.span.end);
        g_assert_cmpint(refusal.span.end, <=, (int)strlen(script));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/psql/script/statements", test_statements);
    g_test_add_func("/psql/script/bodies-without-quotes", test_bodies_without_quotes);
    g_test_add_func("/psql/script/commands", test_commands);
    g_test_add_func("/psql/script/data", test_data);
    g_test_add_func("/psql/script/a-copy-without-data-is-closed",
                    test_a_copy_without_data_is_closed);
    g_test_add_func("/psql/script/follows-the-setting-for-backslashes",
                    test_follows_the_setting_for_backslashes);
    g_test_add_func("/psql/script/tails", test_tails);
    g_test_add_func("/psql/script/any-text-is-cut-in-order", test_any_text_is_cut_in_order);
    return g_test_run();
}
