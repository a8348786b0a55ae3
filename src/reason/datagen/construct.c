/*
 * A plan is unfolded into a tableau, the schema's rules are added, and values are sought. All that
 * is drawn on the way follows from one seed. A tour keeps the seeds that got a row through its
 * plan, and makes near misses from those, so that they differ from a success in one condition.
 */
#include "reason/datagen/construct.h"

#include "reason/datagen/tableau.h"
#include "sql/plan/walk.h"

enum {
    LARGE_PLAN = 5,           /* scans */
    LARGEST_USUAL_GROUP = 12, /* of the sizes that the queries single out */
    KEPT_SEEDS = 16,
    TURNS_A_FRESH_SEED = 4,
    TRIES_FOR_A_TWIST = 3,
    PATIENT_TURNS = 24, /* with no success by then, a twist may be what it takes */
};

struct Constructor {
    const Domains *domains;
    Evaluator *evaluator;
    Schema *schema;
    Random random;
    Arena *scratch;
    Table all_cells; /* these three are as in Tableau, and are made on first use */
    Rel *members;
    Rel *fold;
};

/* All that a tableau is drawn from. */
typedef struct {
    uint64_t seed;
    bool is_plain;
} TableauSeed;

struct Tour {
    Constructor *constructor;
    const Rel *plan;
    TwistList twists;
    int turn;
    int twists_made;
    TableauSeed kept[KEPT_SEEDS];
    int kept_count;
    TableauSeed smallest; /* of those */
    int smallest_size;
    bool always_has_row; /* as a total has, even with no data */
};

Constructor *constructor_new(Schema *schema, const Domains *domains, Evaluator *evaluator,
                             uint64_t seed) {
    return ARENA_MAKE(domains->arena, Constructor, domains, evaluator, schema, {seed});
}

static int pick(Tableau *tableau, const int *numbers, size_t count) {
    return numbers[tableau_below(tableau, (int)count)];
}

/* As in the generator, the numbers only keep each shape common enough to turn up. */
static TableauBias draw_bias(Tableau *tableau) {
    static const int COPIES[] = {1, 1, 1, 2}, SIZES[] = {1, 2, 2, 3};
    static const int PADDING[] = {0, 0, 50}, NARROW[] = {0, 0, 30, 100},
                     CANDIDATES[] = {0, 0, 20, 70};
    TableauBias bias = {0};
    bias.copies = pick(tableau, COPIES, G_N_ELEMENTS(COPIES));
    bias.group_size = pick(tableau, SIZES, G_N_ELEMENTS(SIZES));
    bias.padding_percent = pick(tableau, PADDING, G_N_ELEMENTS(PADDING));
    bias.narrow_percent = pick(tableau, NARROW, G_N_ELEMENTS(NARROW));
    bias.candidate_percent = pick(tableau, CANDIDATES, G_N_ELEMENTS(CANDIDATES));
    bias.shares_rows = tableau_chance(tableau, 70);
    IntList counts = tableau->domains->row_counts;
    int count = counts.count > 0 ? pick(tableau, counts.items, (size_t)counts.count) : 0;
    if (count > 0 && count < LARGEST_USUAL_GROUP && tableau_chance(tableau, 10))
        bias.group_size = count + 1;
    return bias;
}

static Tableau start_tableau(Constructor *constructor, Arena *arena, TableauSeed seed) {
    Schema *schema = constructor->schema;
    if (!constructor->scratch) {
        constructor->scratch = arena_new_child(constructor->domains->arena);
        constructor->all_cells.row = rel_new(schema, REL_SCAN);
        constructor->members = rel_new(schema, REL_VALUES);
        constructor->fold = rel_new(schema, REL_AGGREGATE);
    }
    arena_clear(constructor->scratch);
    Tableau tableau = {.arena = constructor->scratch,
                       .domains = constructor->domains,
                       .evaluator = constructor->evaluator,
                       .all_cells = &constructor->all_cells,
                       .members = constructor->members,
                       .fold = constructor->fold,
                       .random = {seed.seed},
                       .database = database_new(arena, schema),
                       .records = ARENA_ARRAY(constructor->scratch, Expr **, schema->rel_count)};
    tableau.bias = seed.is_plain ? (TableauBias){1, 1, .shares_rows = true} : draw_bias(&tableau);
    if (schema->parameters)
        tableau.parameters = tableau_add_row(&tableau, schema->parameters, NULL);
    return tableau;
}

typedef enum {
    BUILT_NOTHING,
    BUILT_ROUGHLY, /* valid rows that break some constraint, and may serve all the same */
    BUILT_FULLY,
} Built;

static Built build(Constructor *constructor, Arena *arena, const Rel *plan, TableauSeed seed,
                   const Twist *twist, Database *database) {
    Tableau tableau = start_tableau(constructor, arena, seed);
    tableau.twist = twist;
    for (int i = 0; plan && i < tableau.bias.copies; i++)
        tableau_unfold(&tableau, plan);
    tableau_apply_schema(&tableau);
    bool is_met = tableau_search(&tableau);
    if (!tableau_fill(&tableau, arena))
        return BUILT_NOTHING;
    *database = tableau.database;
    return is_met ? BUILT_FULLY : BUILT_ROUGHLY;
}

static TableauSeed fresh_seed(Constructor *constructor, int attempt) {
    return (TableauSeed){random_next(&constructor->random), attempt % TURNS_A_FRESH_SEED == 0};
}

bool construct_row(Constructor *constructor, Arena *arena, const Rel *plan, int attempt,
                   Database *database) {
    return build(constructor, arena, plan, fresh_seed(constructor, attempt), NULL, database);
}

Tour *tour_new(Constructor *constructor, const Rel *plan) {
    Arena *arena = constructor->domains->arena;
    Tour *tour = ARENA_MAKE(arena, Tour, constructor, plan, twists_of(arena, plan));
    Database empty = {0};
    tour->always_has_row = construct_row(constructor, arena, NULL, 0, &empty) &&
                           eval_has_row(constructor->evaluator, arena, &empty, plan);
    return tour;
}

int tour_length(const Tour *tour) {
    return tour->twists.count * TURNS_A_FRESH_SEED / (TURNS_A_FRESH_SEED - 1) + PATIENT_TURNS;
}

static bool next_untwisted(Tour *tour, Arena *arena, Database *database) {
    Constructor *constructor = tour->constructor;
    TableauSeed seed = fresh_seed(constructor, tour->kept_count > 0 ? 1 : tour->turn);
    Built built = build(constructor, arena, tour->plan, seed, NULL, database);
    if (built >= (tour->always_has_row ? BUILT_FULLY : BUILT_ROUGHLY) &&
        eval_has_row(constructor->evaluator, constructor->scratch, database, tour->plan)) {
        if (tour->kept_count == 0 || database_size(database) < tour->smallest_size) {
            tour->smallest = seed;
            tour->smallest_size = database_size(database);
        }
        tour->kept[tour->kept_count++ % KEPT_SEEDS] = seed;
    }
    return built;
}

/* The first time round, each twist starts from the smallest success. */
static bool next_twisted(Tour *tour, Arena *arena, Database *database) {
    Constructor *constructor = tour->constructor;
    bool is_first_round = tour->twists_made < tour->twists.count;
    const Twist *twist = &tour->twists.items[tour->twists_made++ % tour->twists.count];
    Built best = BUILT_NOTHING;
    for (int i = 0; i < TRIES_FOR_A_TWIST && best != BUILT_FULLY; i++) {
        TableauSeed seed = fresh_seed(constructor, i);
        if (tour->kept_count > 0 && i == 0 && is_first_round)
            seed = tour->smallest;
        else if (tour->kept_count > 0 && i < TRIES_FOR_A_TWIST - 1)
            seed =
                tour->kept[random_below(&constructor->random, MIN(tour->kept_count, KEPT_SEEDS))];
        Database trial = {0};
        Built built = build(constructor, arena, tour->plan, seed, twist, &trial);
        if (built > best)
            *database = trial;
        best = MAX(best, built);
    }
    return best;
}

bool tour_next(Tour *tour, Arena *arena, Database *database) {
    bool is_fresh = tour->twists.count == 0 ||
                    (tour->kept_count == 0 ? tour->turn < PATIENT_TURNS || tour->turn % 2 == 0
                                           : tour->turn % TURNS_A_FRESH_SEED == 0);
    bool is_built = (is_fresh ? next_untwisted : next_twisted)(tour, arena, database);
    tour->turn++;
    return is_built;
}

Rel *query_main_rows(const Query *query) {
    const RowChange *change =
        query->write ? LIST_FIND(each, query->write->changes, each->syntax != NULL) : NULL;
    return change ? change->rows : query->root;
}

bool query_is_large(Arena *arena, const Query *query) {
    RelList operators = rel_operators(arena, query_main_rows(query));
    int scans = 0;
    LIST_FOREACH (rel, operators)
        scans += (*rel)->kind == REL_SCAN;
    return scans >= LARGE_PLAN;
}
