/*
 * The prover over normal forms, with no search before it and no solver after it. Each line of the
 * input has id, dialect, schema, left and right, and gets a line in answer.
 *
 *   prove_alone pairs N     Proves each pair. Its time runs from the two texts to the verdict, with
 *                           the schema already read, and is the least of N rounds.
 *   prove_alone mutants N   Sets the left query against N small edits of the right one. One that is
 *                           proved, and that the search alone tells apart, is listed as a fault.
 */
#include "base/source.h"
#include "reason/diff/diff.h"
#include "reason/gen/mutants.h"
#include "reason/normal/normal.h"

#include <stdio.h>
#include <stdlib.h>

enum { DATABASES = 1500 };

static const double SEARCH_SECONDS = 2;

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

static void try_mutant(Setup setup, bool *is_proved, bool *differs) {
    g_autoptr(Arena) arena = arena_new();
    setup.deadline = deadline_after(SEARCH_SECONDS, NULL);
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &(Error){0});
    Diff diff = {0};
    DiffOptions options = {.comparison = COMPARE_AUTO, .databases = DATABASES};
    if (!workspace || !workspace->modelled || !diff_run(workspace, &options, &diff, &(Error){0}))
        return;
    *differs = diff.verdict == VERDICT_DIFFER;
    schema_hold(workspace->schema, RULE_TRUSTED);
    NormalQuestion question = {workspace->subjects[0].query, workspace->subjects[1].query,
                               diff.comparison, .most_steps = NORMAL_MOST_STEPS};
    *is_proved = normal_prove(arena, workspace->schema, &question).is_proved;
}

static json_t *answer_mutants(const json_t *pair, int wanted) {
    g_autoptr(Arena) arena = arena_new();
    Setup setup = {{{dialect_find(member(arena, pair, "dialect")->text),
                     member(arena, pair, "schema"), member(arena, pair, "right")}},
                   .seed = 1};
    g_autoptr(Workspace) workspace =
        setup.sides[0].dialect ? workspace_open(arena, &setup, &(Error){0}) : NULL;
    MutantList mutants = workspace && workspace->modelled
                             ? mutants_of(workspace->schema, workspace->subjects[0].query)
                             : (MutantList){0};
    int count = MIN(wanted, mutants.count), told_apart = 0, proved = 0;
    json_t *faults = json_array();
    setup.sides[0].query = member(arena, pair, "left");
    for (int i = 0; i < count; i++) {
        const Mutant *mutant = &mutants.items[(int64_t)i * mutants.count / count];
        bool is_proved = false, differs = false;
        setup.sides[1].query = mutant->query->source;
        try_mutant(setup, &is_proved, &differs);
        told_apart += differs;
        proved += is_proved;
        if (is_proved && differs)
            json_array_append_new(faults, json_string(mutant->description));
    }
    return json_pack("{s:O?, s:i, s:i, s:i, s:o}", "id", json_object_get(pair, "id"), "mutants",
                     count, "differ", told_apart, "proved", proved, "faults", faults);
}

int main(int count, char **arguments) {
    int number = count == 3 ? (int)g_ascii_strtoll(arguments[2], NULL, 10) : 0;
    if (number < 1) {
        fputs("usage: prove_alone pairs|mutants N < PAIRS.jsonl\n", stderr);
        return EXIT_FAILURE;
    }
    bool wants_mutants = strcmp(arguments[1], "mutants") == 0;
    for (json_t *pair; (pair = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL));
         json_decref(pair)) {
        json_t *answer = (wants_mutants ? answer_mutants : answer_pair)(pair, number);
        json_dumpf(answer, stdout, 0);
        json_decref(answer);
        puts("");
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}
