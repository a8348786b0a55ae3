/* Damaged SQL either still means something, or gets an error with a place in the text. */
#include "base/random.h"
#include "base/source.h"
#include "reason/datagen/generator.h"
#include "reason/querygen/invent.h"
#include "sql/evaluator/eval.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

enum { SCHEMAS = 25, QUERIES = 40 };

/* One token is dropped or replaced by another of the text, or the text ends there. */
static const Source *damaged(Arena *arena, Random *random, const Dialect *dialect,
                             const char *text) {
    const Source *source = source_from_text(arena, "text", text);
    Span whole = source_span(source);
    TokenList tokens = {0};
    g_assert_true(lex(arena, dialect, source, whole, &tokens, &(Error){0}));
    Span victim = tokens.items[random_below(random, tokens.count)].span;
    Span other = tokens.items[random_below(random, tokens.count)].span;
    if (random_percent(random, 5))
        victim.end = whole.end;
    const char *replacement = random_percent(random, 25) ? "" : print_span(arena, source, other);
    return source_from_text(arena, "text",
                            edit_apply_one(arena, source, whole, (Edit){victim, replacement}));
}

static void assert_placed(const Error *error) {
    g_assert_cmpstr(error->message, !=, "");
    g_assert_nonnull(error->source);
    g_assert_cmpint(error->span.start, >=, 0);
    g_assert_cmpint(error->span.start, <=, error->span.end);
    g_assert_cmpint(error->span.end, <=, error->source->length);
}

/* Whether the query could be bound, and then evaluated on a random database. */
static bool survives(Arena *arena, const Dialect *dialect, const Source *tables, const Source *sql,
                     uint64_t seed) {
    Error error = {0};
    Schema *schema = schema_load(arena, dialect, tables, &error);
    Query *query = schema ? bind_source(schema, sql, &error) : NULL;
    if (!query || !schema_close(schema, &error)) {
        assert_placed(&error);
        return false;
    }
    Evaluator *evaluator = evaluator_new(schema);
    Domains *domains = domains_new(arena, schema, (RelList){&query->root, 1}, NULL);
    Database database = {0};
    if (generator_draw(generator_new(domains, evaluator, seed), arena, 2, &database)) {
        Outcome outcome = eval_query(evaluator, arena, &database, query);
        g_assert_true(outcome.status == EVAL_DONE ? outcome.results.count > 0 : !!outcome.problem);
    }
    return true;
}

static void test_damage(gconstpointer data) {
    const Dialect *dialect = data;
    int survivors = 0;
    for (uint64_t seed = 0; seed < SCHEMAS * (g_test_thorough() ? 40 : 1); seed++) {
        g_autoptr(Arena) arena = arena_new();
        Random random = {seed};
        Inventor *inventor = inventor_new(arena, (InventOptions){dialect, true, true}, seed);
        for (int i = 0; i < QUERIES; i++) {
            const Source *schema = source_from_text(arena, "schema", inventor_schema(inventor));
            const Source *query = source_from_text(arena, "query", inventor_query(inventor));
            const Source **victim = i % 4 == 0 ? &schema : &query;
            *victim = damaged(arena, &random, dialect, (*victim)->text);
            survivors += survives(arena, dialect, schema, query, seed);
        }
    }
    g_assert_cmpint(survivors, >, 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/damage/sqlite", dialect_get(SQLITE), test_damage);
    g_test_add_data_func("/damage/postgres", dialect_get(POSTGRES), test_damage);
    g_test_add_data_func("/damage/mysql", dialect_get(MYSQL), test_damage);
    return g_test_run();
}
