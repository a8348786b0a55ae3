/* A psql script: its tokens, its units, and the screening of both kinds. */
#include "fuzz.h"
#include "pgcover/psql/blocks.h"
#include "pgcover/psql/screen.h"

/* The tokens lie in order within the text, and none is empty. */
static void check_tokens(Arena *arena, PsqlLexer lexer) {
    int offset = 0;
    for (PsqlToken token; (token = psql_next(&lexer)).kind != PSQL_END; offset = token.span.end) {
        g_assert_cmpint(offset, <=, token.span.start);
        g_assert_cmpint(token.span.start, <, token.span.end);
        g_assert_cmpint(token.span.end, <=, lexer.length);
        g_assert_nonnull(psql_token_value(arena, lexer.text, token));
    }
}

static void check_units(Arena *arena, const char *script) {
    PsqlUnitList units = psql_split(arena, script);
    int offset = 0;
    LIST_FOREACH (unit, units) {
        g_assert_cmpint(offset, <=, unit->span.start);
        g_assert_cmpint(unit->span.start, <, unit->span.end);
        g_assert_cmpint(unit->sql_length, <=, strlen(unit->text));
        offset = unit->span.end;
    }
    g_assert_cmpint(offset, <=, strlen(script));
}

static bool is_refused(Arena *arena, const char *script, PsqlScreenMode mode) {
    PsqlRefusal refusal = psql_screen(arena, script, mode);
    g_assert_cmpint(0, <=, refusal.span.start);
    g_assert_cmpint(refusal.span.start, <=, refusal.span.end);
    g_assert_cmpint(refusal.span.end, <=, strlen(script));
    return refusal.reason;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    const char *script = fuzz_text(arena, bytes, size);
    int length = (int)strlen(script);
    check_tokens(arena, (PsqlLexer){script, length});
    check_tokens(arena, (PsqlLexer){script, length, .as_server = true, .backslashes_escape = true});
    check_units(arena, script);
    g_assert_cmpint(is_refused(arena, script, PSQL_SCREEN_USUAL), <=,
                    is_refused(arena, script, PSQL_SCREEN_STRICT));
    psql_tagged_blocks(arena, script);
    return 0;
}
