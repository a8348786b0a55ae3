#include "pgcover/psql/blocks.h"
#include "pgcover/psql/lexer.h"
#include "pgcover/psql/quote.h"

/* Each token as the initial of its kind and its value. */
static void assert_read(PsqlLexer lexer, const char *expected) {
    static const char INITIALS[] = "-wqsnop$vc#";
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) found = g_string_new(NULL);
    lexer.length = (int)strlen(lexer.text);
    for (PsqlToken token; (token = psql_next(&lexer)).kind != PSQL_END;)
        g_string_append_printf(found, "%s%c<%s%s", found->len ? " " : "", INITIALS[token.kind],
                               psql_token_value(arena, lexer.text, token),
                               token.unterminated ? "" : ">");
    g_assert_cmpstr(found->str, ==, expected);
}

static void assert_tokens(const char *text, const char *expected) {
    assert_read((PsqlLexer){text}, expected);
}

static void test_names(void) {
    assert_tokens("SeLect É$1 \"a\"\"B\" U&\"d\\0061t\\+000061\"",
                  "w<select> w<É$1> q<a\"B> q<data>");
    assert_tokens("u&\"d!0061!!\" /* c */ UEscape '!' x", "q<da!> w<x>");
}

static void test_strings(void) {
    assert_tokens("'it''s\\' n'a' B'01' x'fF'", "s<it's\\> s<a> s<01> s<fF>");
    assert_tokens("E'\\'\\n\\x41\\101\\u00e9\\q\\uD83D\\uDE00'", "s<'\nAAéq😀>");
    assert_tokens("$$a'$$ $x$ $$ $y$ $x$ $1 a$$", "s<a'> s< $$ $y$ > $<$1> w<a$$>");
    assert_read((PsqlLexer){"'a\\'b'", .backslashes_escape = true}, "s<a'b>");
}

static void test_only_the_server_joins_strings(void) {
    assert_tokens("'a' -- c\n'b'", "s<a> #<-- c> s<b>");
    assert_read((PsqlLexer){"E'a' -- c'\n'\\x62' 'c'", .as_server = true}, "s<ab> s<c>");
}

static void test_numbers_and_operators(void) {
    assert_tokens("1.5e-3 .5 1..2 1e", "n<1.5e-3> n<.5> n<1> p<..> n<2> n<1> w<e>");
    assert_tokens("a=-1 @- b::c", "w<a> o<=> o<-> n<1> o<@-> w<b> p<::> w<c>");
    assert_tokens("a+/* /* b */ */1*--c", "w<a> o<+> #</* /* b */ */> n<1> o<*> #<--c>");
}

static void test_variables_and_commands(void) {
    assert_tokens(":a :'b' :\"c\" :{?d} x[1:2]",
                  "v<a> v<b> v<c> v<d> w<x> p<[> n<1> p<:> n<2> p<]>");
    assert_tokens("\\set a '\\' \\x' \\echo b \\\\ c\\;", "c<set> c<echo> w<c> p<\\;>");
    assert_tokens("\\! ls \\echo\n\\g |cat \\echo\nx", "c<!> c<g> w<x>");
    assert_read((PsqlLexer){":a \\b", .as_server = true}, "p<:> w<a> p<\\> w<b>");
}

static void test_what_never_ends(void) {
    assert_tokens("'a''", "s<a'");
    assert_tokens("E'a\\", "s<a\\");
    assert_tokens("$a$ b $a", "s< b $a");
    assert_tokens("/* /* */", "#</* /* */");
}

static void test_quoting(void) {
    g_autoptr(Arena) arena = arena_new();
    g_assert_true(psql_is_reserved("Select") && psql_is_reserved("all") &&
                  psql_is_reserved("with"));
    g_assert_false(psql_is_reserved("insert"));
    g_assert_cmpstr(psql_quote_name(arena, "a_1"), ==, "a_1");
    g_assert_cmpstr(psql_quote_name(arena, "between"), ==, "\"between\"");
    g_assert_cmpstr(psql_quote_name(arena, "A\"b"), ==, "\"A\"\"b\"");
    g_assert_cmpstr(psql_quote_literal(arena, "it's"), ==, "'it''s'");
    g_assert_cmpstr(psql_quote_literal(arena, "\\'"), ==, "E'\\\\'''");
}

static void test_tagged_blocks(void) {
    g_autoptr(Arena) arena = arena_new();
    TextList blocks = psql_tagged_blocks(
        arena, "<SQL>\r\n    a &lt; \r\n\r\n      b\r\n  </SQL> <sql></sql><sql>c\n d</sql><sql>e");
    g_assert_cmpint(blocks.count, ==, 3);
    g_assert_cmpstr(blocks.items[0], ==, "a &lt;\n\n  b");
    g_assert_cmpstr(blocks.items[1], ==, "");
    g_assert_cmpstr(blocks.items[2], ==, "c\nd");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/psql/lexer/names", test_names);
    g_test_add_func("/psql/lexer/strings", test_strings);
    g_test_add_func("/psql/lexer/only-the-server-joins-strings",
                    test_only_the_server_joins_strings);
    g_test_add_func("/psql/lexer/numbers-and-operators", test_numbers_and_operators);
    g_test_add_func("/psql/lexer/variables-and-commands", test_variables_and_commands);
    g_test_add_func("/psql/lexer/what-never-ends", test_what_never_ends);
    g_test_add_func("/psql/quoting", test_quoting);
    g_test_add_func("/psql/tagged-blocks", test_tagged_blocks);
    return g_test_run();
}
