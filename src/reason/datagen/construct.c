/*
 * A plan is unfolded into a sketch, the schema's rules are added, and values are sought. All that
 * is drawn on the way follows from one seed. A tour keeps the seeds that got a row through its
 * plan, and makes near misses from those, so that they differ from a success in one condition.
 */
#include "reason/datagen/construct.h"

#include "reason/datagen/sketch.h"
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
    Table all_cells; /* these three are as in Sketch, and are made on first use */
    Rel *members;
    Rel *fold;
};

/* All that a sketch is drawn from. */
typedef struct {
    uint64_t seed;
    bool is_plain;
} SketchSeed;

struct Tour {
    Constructor *constructor;
    const Rel *plan;
    TwistList twists;
    int turn;
    int twists_made;
    SketchSeed kept[KEPT_SEEDS];
    int kept_count;
    SketchSeed smallest; /* of those */
    int smallest_size;
    bool always_has_row; /* as a total has, even with no data */
};

Constructor *constructor_new(Schema *schema, const Domains *domains, Evaluator *evaluator,
                             uint64_t seed) {
    return ARENA_MAKE(domains->arena, Constructor, domains, evaluator, schema, {seed});
}

static int pick(Sketch *sketch, const int *numbers, size_t count) {
    return numbers[sketch_below(sketch, (int)count)];
}

/* As in the generator, the numbers only keep each shape common enough to turn up. */
static SketchBias draw_bias(Sketch *sketch) {
    static const int COPIES[] = {1, 1, 1, 2}, SIZES[] = {1, 2, 2, 3};
    static const int PADDING[] = {0, 0, 50}, NARROW[] = {0, 0, 30, 100},
                     CANDIDATES[] = {0, 0, 20, 70};
    SketchBias bias = {0};
    bias.copies = pick(sketch, COPIES, G_N_ELEMENTS(COPIES));
    bias.group_size = pick(sketch, SIZES, G_N_ELEMENTS(SIZES));
    bias.padding_percent = pick(sketch, PADDING, G_N_ELEMENTS(PADDING));
    bias.narrow_percent = pick(sketch, NARROW, G_N_ELEMENTS(NARROW));
    bias.candidate_percent = pick(sketch, CANDIDATES, G_N_ELEMENTS(CANDIDATES));
    bias.shares_rows = sketch_chance(sketch, 70);
    IntList counts = sketch->domains->row_counts;
    int count = counts.count > 0 ? pick(sketch, counts.items, (size_t)counts.count) : 0;
    if (count > 0 && count < LARGEST_USUAL_GROUP && sketch_chance(sketch, 10))
        bias.group_size = count + 1;
    return bias;
}

static Sketch start_sketch(Constructor *constructor, Arena *arena, SketchSeed seed) {
    Schema *schema = constructor->schema;
    if (!constructor->scratch) {
        constructor->scratch = arena_new_child(constructor->domains->arena);
        constructor->all_cells.row = rel_new(schema, REL_SCAN);
        constructor->members = rel_new(schema, REL_VALUES);
        constructor->fold = rel_new(schema, REL_AGGREGATE);
    }
    arena_clear(constructor->scratch);
    Sketch sketch = {.arena = constructor->scratch,
                     .domains = constructor->domains,
                     .evaluator = constructor->evaluator,
                     .all_cells = &constructor->all_cells,
                     .members = constructor->members,
                     .fold = constructor->fold,
                     .random = {seed.seed},
                     .database = database_new(arena, schema),
                     .records = ARENA_ARRAY(constructor->scratch, Expr **, schema->rel_count)};
    sketch.bias = seed.is_plain ? (SketchBias){1, 1, .shares_rows = true} : draw_bias(&sketch);
    if (schema->parameters)
        sketch.parameters = sketch_add_row(&sketch, schema->parameters, NULL);
    return sketch;
}

typedef enum {
    BUILT_NOTHING,
    BUILT_ROUGHLY, /* valid rows that break some constraint, and may serve all the same */
    BUILT_FULLY,
} Built;

static Built build(Constructor *constructor, Arena *arena, const Rel *plan, SketchSeed seed,
                   const Twist *twist, Database *database) {
    Sketch sketch = start_sketch(constructor, arena, seed);
    sketch.twist = twist;
    for (int i = 0; plan && i < sketch.bias.copies; i++)
        sketch_unfold(&sketch, plan);
    sketch_apply_schema(&sketch);
    bool is_met = sketch_search(&sketch);
    if (!sketch_fill(&sketch, arena))
        return BUILT_NOTHING;
    *database = sketch.database;
    return is_met ? BUILT_FULLY : BUILT_ROUGHLY;
}

static SketchSeed fresh_seed(Constructor *constructor, int attempt) {
    return (SketchSeed){random_next(&constructor->random), attempt % TURNS_A_FRESH_SEED == 0};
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
    SketchSeed seed = fresh_seed(constructor, tour->kept_count > 0 ? 1 : tour->turn);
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
        SketchSeed seed = fresh_seed(constructor, i);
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
