/* A schema and a query with a line of ---- between them, or a query alone; in each dialect. */
#include "fuzz.h"
#include "sql/plan/bind.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"

static const char DIVIDER[] = "\n----\n";
static const char USUAL_SCHEMA[] =
    "CREATE TABLE t (a int PRIMARY KEY, b int, c varchar(9), d date, e decimal(5, 2), f boolean);"
    "CREATE TABLE u (a int REFERENCES t, x double precision CHECK (x > 0), y text, z timestamp);";

/* The tokens lie in order within the text. */
static void check_tokens(Arena *arena, const Dialect *dialect, const Source *source) {
    TokenList tokens = {0};
    Error error = {0};
    fuzz_check_outcome(lex(arena, dialect, source, source_span(source), &tokens, &error), &error);
    g_assert_cmpint(tokens.items[tokens.count - 1].kind, ==, TOKEN_END);
    int offset = 0;
    LIST_FOREACH (token, tokens) {
        g_assert_cmpint(offset, <=, token->span.start);
        g_assert_cmpint(token->span.start, <=, token->span.end);
        offset = token->span.end;
    }
    g_assert_cmpint(offset, <=, source->length);
}

static void load_and_bind(Arena *arena, const Dialect *dialect, const Source *definitions,
                          const Source *query) {
    Error error = {0};
    Schema *schema = schema_load(arena, dialect, definitions, &error);
    fuzz_check_outcome(schema && bind_source(schema, query, &error) && schema_close(schema, &error),
                       &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    const Source *whole = fuzz_source(arena, bytes, size);
    if (!whole)
        return 0;
    const char *divider = strstr(whole->text, DIVIDER);
    const Source *schema = source_from_text(
        arena, "schema",
        divider ? arena_strndup(arena, whole->text, divider - whole->text) : USUAL_SCHEMA);
    const Source *query =
        divider ? source_from_text(arena, "query", divider + strlen(DIVIDER)) : whole;
    for (DialectId id = SQLITE; id & ANY_DIALECT; id <<= 1) {
        check_tokens(arena, dialect_get(id), query);
        load_and_bind(arena, dialect_get(id), schema, query);
    }
    return 0;
}
