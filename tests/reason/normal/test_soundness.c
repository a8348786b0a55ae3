/*
 * The prover alone must prove no pair that the evaluator tells apart. In `diff` the search would
 * find most of those first, and so hide a mistake.
 *
 * SQLATTEST_SEED picks other cases, and `-m thorough` runs more.
 */
#include "base/source.h"
#include "reason/diff/diff.h"
#include "reason/gen/mutants.h"
#include "reason/normal/normal.h"
#include "reason/querygen/invent.h"

enum { STEPS = 300000 };

static uint64_t first_seed(void) {
    const char *chosen = g_getenv("SQLATTEST_SEED");
    return 1 + (chosen ? g_ascii_strtoull(chosen, NULL, 10) : 0);
}

static int scaled(int count) {
    return count * (g_test_thorough() ? 20 : 1);
}

static bool is_proved(Schema *schema, Query *left, Query *right, Comparison comparison) {
    g_autoptr(Arena) arena = arena_new();
    RuleStanding held = schema->held;
    schema_hold(schema, RULE_TRUSTED);
    NormalQuestion question = {left, right, comparison, .most_steps = STEPS};
    bool answer = normal_prove(arena, schema, &question).is_proved;
    schema_hold(schema, held);
    return answer;
}

/* Mutants of invented statements: many types and functions, and small edits. */

enum { STATEMENTS = 28, MOST_MUTANTS = 25, DATABASES = 150 };

typedef struct {
    int mutants;
    int proved;
    int proved_itself;
} Census;

/* Of texts that a collation makes equal, either may stand for a group, which is not called open. */
static bool may_merge_texts(const Setup *setup) {
    return setup->sides[0].dialect->id == MYSQL ||
           strstr(setup->sides[0].schema->text, "COLLATE") ||
           strstr(setup->sides[0].query->text, "COLLATE");
}

static void assert_no_difference(Setup setup, const Source *other) {
    g_autoptr(Arena) arena = arena_new();
    setup.sides[1].query = other;
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &(Error){0});
    Diff diff = {0};
    DiffOptions options = {.comparison = COMPARE_AUTO, .databases = DATABASES};
    if (!workspace || !workspace->modelled || !diff_run(workspace, &options, &diff, &(Error){0}))
        return;
    if (diff.verdict == VERDICT_DIFFER ||
        (diff.verdict == VERDICT_OPEN && !may_merge_texts(&setup)))
        g_test_fail_printf("proved, but %s:\n%s%s%s;\n%s;", verdict_name(diff.verdict),
                           setup.sides[0].schema->text, diff.example.inserts,
                           setup.sides[0].query->text, other->text);
}

static void try_mutants(const Dialect *dialect, uint64_t seed, Census *census) {
    g_autoptr(Arena) arena = arena_new();
    Inventor *inventor = inventor_new(arena, (InventOptions){dialect, .wide = seed % 2}, seed);
    const char *sql = seed % 3 == 0 ? inventor_write(inventor) : inventor_query(inventor);
    Setup setup = {{{dialect, source_from_text(arena, "schema", inventor_schema(inventor)),
                     source_from_text(arena, "left", sql)}},
                   .seed = seed,
                   .takes_writes = true};
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &(Error){0});
    if (!workspace || !workspace->modelled)
        return;
    Schema *schema = workspace->schema;
    Query *query = workspace->subjects[0].query;
    Comparison comparison = query_sorts(query) ? COMPARE_LIST : COMPARE_BAG;
    MutantList mutants = mutants_of(schema, query);
    for (Random random = {seed}; mutants.count > MOST_MUTANTS; mutants.count--)
        mutants.items[random_below(&random, mutants.count)] = mutants.items[mutants.count - 1];
    LIST_PUSH(arena, &mutants, (Mutant){NULL, bind_statements(schema, query->source, &(Error){0})});
    LIST_FOREACH (mutant, mutants) {
        if (comparison == COMPARE_LIST) {
            query_show_order(schema, query);
            query_show_order(schema, mutant->query);
        }
        census->mutants++;
        if (!is_proved(schema, query, mutant->query, comparison))
            continue;
        ++*(mutant->description ? &census->proved : &census->proved_itself);
        assert_no_difference(setup, mutant->query->source);
    }
}

static void test_mutants(const void *dialect) {
    Census census = {0};
    int count = scaled(STATEMENTS);
    for (uint64_t seed = first_seed(); seed < first_seed() + count && !g_test_failed(); seed++)
        try_mutants(dialect_find(dialect), seed, &census);
    g_test_message("%d of %d mutants proved, and %d statements against themselves", census.proved,
                   census.mutants, census.proved_itself);
    g_assert_cmpint(census.proved, >, count / 4);
    g_assert_cmpint(census.mutants - census.proved, >, count * 2);
    g_assert_cmpint(census.proved_itself, >, count / 2);
}

/*
 * Near misses: queries from a tiny grammar, so that many of quite different shapes agree on most
 * databases. Those tempt a prover most.
 */

enum { QUERIES = 160, SAMPLES = 120, SMALL_SAMPLES = 10, NEIGHBOURS = 12, MOST_DEPTH = 2 };

static const char TINY_SCHEMA[] =
    "CREATE TABLE r (a INTEGER PRIMARY KEY, b INTEGER REFERENCES r (a));"
    "CREATE TABLE s (a INTEGER NOT NULL REFERENCES r (a), b INTEGER);"
    "CREATE TABLE u (a INTEGER UNIQUE, b INTEGER NOT NULL CHECK (b > 0));";

/* @ and a letter stands for one of that letter's alternatives. @1 is one table throughout. */
static const struct {
    char name;
    const char *alternatives;
} GRAMMAR[] = {
    {'Q',
     "SELECT @D @X AS a, @X AS b FROM @R x WHERE @P|SELECT @D a, b FROM @R x|"
     "SELECT @D a, b FROM @R x WHERE @P|SELECT @D x.a, x.b FROM @R x @J @R y ON @C|"
     "SELECT @D @V AS a, @V AS b FROM @R x @J @R y ON @C WHERE @W|"
     "SELECT x.a, @A AS b FROM @R x GROUP BY x.a|SELECT a, b FROM @R x GROUP BY a, b HAVING @A @O "
     "@K|"
     "SELECT x.a, @A AS b FROM @R x @J @R y ON @C GROUP BY x.a|SELECT @A AS a, @A AS b FROM @R x|"
     "SELECT a, b FROM @R x @S SELECT a, b FROM @R x|"
     "SELECT a, b FROM @R x ORDER BY @B LIMIT @L|SELECT @D x.a, @F AS b FROM @R x|"
     "SELECT @D x.a, (SELECT @G FROM @R y WHERE @C) AS b FROM @R x"},
    {'R', "@1|@1|@1|@T|(@Q)|(@Q)"},
    {'T', "r|s|u"},
    {'D', "||DISTINCT"},
    {'J', "JOIN|LEFT JOIN|RIGHT JOIN|FULL JOIN"},
    {'S', "UNION|UNION ALL|INTERSECT|EXCEPT|EXCEPT ALL|INTERSECT ALL"},
    {'K', "0|1|1|2"},
    {'O', "=|=|<|<=|<>|>"},
    {'x', "x.a|x.b"},
    {'y', "y.a|y.b"},
    {'V', "@x|@x|@y|COALESCE(@y, @x)"},
    {'X', "@x|@x|@x|@K|@x + @K|@x - @x|@K * @x|@x / @x|COALESCE(@x, @K)|CASE WHEN @P THEN @x END"},
    {'P', "1 = 1|@x @O @K|@x @O @X|@x IS NULL|@x IS NOT NULL|NOT (@P)|(@P OR @P)|@P AND @P|"
          "EXISTS (SELECT 1 FROM @R y WHERE @C)|@x IN (SELECT @y FROM @R y)|"
          "@x @O (SELECT @G FROM @R y)|@x = (SELECT @y FROM @R y WHERE @C)"},
    {'C', "x.a = y.a|x.a = y.a|@x = @y|@x @O @y|@C AND @y @O @K|@C AND @C|(@C OR @C)"},
    {'W', "1 = 1|1 = 1|@V IS NULL|@V IS NOT NULL|@V @O @K"},
    {'A', "COUNT(*)|COUNT(@x)|COUNT(DISTINCT @x)|SUM(@X)|SUM(DISTINCT @x)|MIN(@x)|MAX(@x)|AVG(@x)"},
    {'G', "COUNT(*)|COUNT(@y)|SUM(@y)|MIN(@y)|MAX(@y)"},
    {'B', "a|a, b|b DESC, a|a NULLS FIRST, b"},
    {'L', "1|1|2|1 OFFSET 1"},
    {'F', "@A OVER (PARTITION BY x.a)|@A OVER (ORDER BY @B)|RANK() OVER (ORDER BY @B)|"
          "ROW_NUMBER() OVER (PARTITION BY @x ORDER BY @B)|DENSE_RANK() OVER (ORDER BY @B)|"
          "LAG(x.b) OVER (ORDER BY @B)"},
};

static void expand(GString *out, Random *random, const char *text, char table, int depth) {
    for (; *text; text++) {
        bool is_rule = *text == '@';
        text += is_rule;
        if (!is_rule || *text == '1') {
            g_string_append_c(out, is_rule ? table : *text);
            continue;
        }
        char name = *text == 'R' && depth > MOST_DEPTH ? 'T' : *text;
        g_auto(GStrv) alternatives =
            g_strsplit(TABLE_FIND(rule, GRAMMAR, rule->name == name)->alternatives, "|", -1);
        int count = out->len > 400 ? 1 : (int)g_strv_length(alternatives);
        expand(out, random, alternatives[random_below(random, count)], table,
               depth + (name == 'Q'));
    }
}

typedef struct {
    Query *query;
    Outcome outcomes[SAMPLES];
    guint on_small; /* a hash of the first few */
} Specimen;

static bool is_known(const Outcome *outcome) {
    return outcome->status == EVAL_DONE || outcome->status == EVAL_FAILS;
}

/* The sample on which they may differ, or -1. */
static int telling_sample(const Specimen *a, const Specimen *b) {
    for (int i = 0; i < SAMPLES; i++) {
        const Outcome *left = &a->outcomes[i], *right = &b->outcomes[i];
        if (is_known(left) && is_known(right) &&
            (left->results.count > 1 || right->results.count > 1 ||
             !result_equal(left->results.items, right->results.items, COMPARE_BAG)))
            return i;
    }
    return -1;
}

static guint hash_outcome(const Outcome *outcome) {
    guint hash = 0;
    for (int i = 0; is_known(outcome) && i < outcome->results.items[0].rows.count; i++) {
        const Value *row = outcome->results.items[0].rows.items[i];
        for (int column = 0; column < 2; column++)
            hash += 7 + (value_is_null(row[column])
                             ? 0
                             : (guint)(int)fmod(value_to_double(row[column]), 1e6) *
                                   (31 + 90 * column));
    }
    return hash;
}

static int compare_on_small(const void *a, const void *b) {
    const Specimen *first = *(Specimen *const *)a, *second = *(Specimen *const *)b;
    return first->on_small != second->on_small ? (first->on_small < second->on_small ? -1 : 1)
                                               : first->query->root->id - second->query->root->id;
}

typedef LIST(Specimen *) SpecimenList;

static SpecimenList breed(Workspace *workspace, uint64_t seed, const Database *samples) {
    Arena *arena = workspace->arena;
    Random random = {seed};
    SpecimenList specimens = {0};
    while (specimens.count < QUERIES) {
        g_autoptr(GString) sql = g_string_new(NULL);
        expand(sql, &random, "@Q", "rsu"[seed % 3], 0);
        Query *query =
            bind_source(workspace->schema, source_from_text(arena, "query", sql->str), &(Error){0});
        if (!query)
            continue;
        Specimen *specimen = ARENA_MAKE(arena, Specimen, query);
        for (int i = 0; i < SAMPLES; i++) {
            specimen->outcomes[i] = eval_query(workspace->evaluator, arena, &samples[i], query);
            if (i < SMALL_SAMPLES)
                specimen->on_small =
                    specimen->on_small * 131 + hash_outcome(&specimen->outcomes[i]);
        }
        LIST_PUSH(arena, &specimens, specimen);
    }
    LIST_SORT(specimens, compare_on_small);
    return specimens;
}

static void try_near_misses(const Dialect *dialect, uint64_t seed, Census *census) {
    g_autoptr(Arena) arena = arena_new();
    const char *reader = "SELECT * FROM r, s, u WHERE r.a = r.b AND r.a = s.a AND r.a = s.b AND "
                         "r.a = u.a AND r.a = u.b AND r.a IN (0, 1, 2)";
    Setup setup = {{{dialect, source_from_text(arena, "schema", TINY_SCHEMA),
                     source_from_text(arena, "reader", reader)}},
                   .seed = seed};
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &(Error){0});
    Database samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        while (!generator_draw(workspace->generator, arena, i < SMALL_SAMPLES ? 1 : 2 + i % 2,
                               &samples[i]))
            continue;
    SpecimenList specimens = breed(workspace, seed, samples);
    for (int i = 0; i < specimens.count; i++) {
        for (int j = MAX(0, i - NEIGHBOURS); j < i; j++) {
            const Specimen *a = specimens.items[i], *b = specimens.items[j];
            if (a->on_small != b->on_small)
                continue;
            int sample = telling_sample(a, b);
            bool answer = is_proved(workspace->schema, a->query, b->query, COMPARE_BAG);
            census->mutants += sample >= 0;
            census->proved += answer;
            if (answer && sample >= 0)
                g_test_fail_printf("proved, but they differ:\n%s%s;\n%s;",
                                   workspace_example(workspace, arena, &samples[sample]).inserts,
                                   a->query->sql, b->query->sql);
        }
    }
}

static void test_near_misses(const void *dialect) {
    Census census = {0};
    int rounds = scaled(2);
    for (uint64_t seed = first_seed(); seed < first_seed() + rounds && !g_test_failed(); seed++)
        try_near_misses(dialect_find(dialect), seed, &census);
    g_test_message("%d pairs proved, and %d near misses not", census.proved, census.mutants);
    g_assert_cmpint(census.proved, >, rounds * 50);
    g_assert_cmpint(census.mutants, >, rounds * 200);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/normal/mutants/sqlite", "sqlite", test_mutants);
    g_test_add_data_func("/normal/mutants/postgres", "postgres", test_mutants);
    g_test_add_data_func("/normal/mutants/mysql", "mysql", test_mutants);
    g_test_add_data_func("/normal/near misses/sqlite", "sqlite", test_near_misses);
    g_test_add_data_func("/normal/near misses/postgres", "postgres", test_near_misses);
    g_test_add_data_func("/normal/near misses/mysql", "mysql", test_near_misses);
    return g_test_run();
}
