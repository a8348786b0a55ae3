/*
 * The prover over normal forms, with no search before it and no solver after it.
 * Usage: prove_alone [ROUNDS] < PAIRS.jsonl
 *
 * Each line has id, dialect, schema, left and right, and gets a line in answer. Its time runs from
 * the two texts to the verdict, with the schema already read, and is the least of the rounds.
 */
#include "base/source.h"
#include "reason/normal/normal.h"
#include "sql/plan/catalog.h"
#include "sql/plan/schema.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

static const Source *member(Arena *arena, const json_t *pair, const char *name) {
    return source_from_text(arena, name, json_string_value(json_object_get(pair, name)) ?: "");
}

/* False if the pair is not modelled. */
static bool prove(Arena *arena, const Catalog *catalog, const json_t *pair, NormalAnswer *answer) {
    Schema *schema = schema_new(arena, catalog);
    Query *left = bind_statements(schema, member(arena, pair, "left"), &(Error){0});
    Query *right = left ? bind_statements(schema, member(arena, pair, "right"), &(Error){0}) : NULL;
    if (!right || !schema_close(schema, &(Error){0}) || schema->distrust)
        return false;
    NormalQuestion question = {left, right, query_sorts(left) ? COMPARE_LIST : COMPARE_BAG,
                               .choices_agree = json_is_true(json_object_get(pair, "open")),
                               .most_steps = NORMAL_MOST_STEPS};
    if (question.comparison == COMPARE_LIST) {
        query_show_order(schema, left);
        query_show_order(schema, right);
    }
    *answer = normal_prove(arena, schema, &question);
    return true;
}

static json_t *answer_pair(const json_t *pair, int rounds) {
    g_autoptr(Arena) arena = arena_new();
    const Dialect *dialect = dialect_find(member(arena, pair, "dialect")->text);
    const Catalog *catalog =
        dialect ? catalog_load(arena, dialect, member(arena, pair, "schema"), &(Error){0}) : NULL;
    NormalAnswer answer = {0};
    bool is_modelled = catalog != NULL;
    int64_t least = INT64_MAX;
    for (int round = 0; round < rounds && is_modelled; round++) {
        int64_t start = g_get_monotonic_time();
        is_modelled = prove(arena, catalog, pair, &answer);
        least = MIN(least, g_get_monotonic_time() - start);
    }
    return json_pack("{s:O?, s:b, s:b, s:I, s:s, s:f}", "id", json_object_get(pair, "id"),
                     "modelled", is_modelled, "proved", answer.is_proved, "steps",
                     (json_int_t)answer.steps, "constraints",
                     text_list_join(arena, answer.premises, ", "), "seconds",
                     is_modelled ? (double)least / G_USEC_PER_SEC : 0);
}

int main(int count, char **arguments) {
    int rounds = count > 1 ? (int)g_ascii_strtoll(arguments[1], NULL, 10) : 1;
    for (json_t *pair; (pair = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL));
         json_decref(pair)) {
        json_t *answer = answer_pair(pair, MAX(rounds, 1));
        json_dumpf(answer, stdout, 0);
        json_decref(answer);
        puts("");
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}
