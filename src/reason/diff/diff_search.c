/*
 * The random search for a difference.
 *
 * Few fresh databases get any row through a query with several joins and conditions. So those that
 * do are kept as seeds, and every second try varies a seed rather than drawing anew. Where chance
 * gives too few, or the queries are large, databases are constructed for each query and varied.
 */
#include "reason/datagen/tall.h"
#include "reason/diff/differ.h"
#include "reason/workspace/approach.h"
#include "sql/evaluator/validity.h"

enum {
    STEPS_A_DATABASE = 400, /* what a usual one costs the evaluator */
    STEPS_A_TALL_DATABASE = 15000,
    MOST_REJECTIONS = 20, /* by then the engine plainly reads the SQL in another way */
    TRIES_FOR_A_PLAINER = 500,
    MOST_SEED_ROWS = 14,    /* larger seeds slow every variation of them */
    MOST_SEED_COPIES = 400, /* each stays in the arena until the job ends */
    SEED_RENEWAL = 16,      /* once the seeds are full, one turn in so many may replace one */
    STEPS_A_CONSTRUCTED_DATABASE = 4000,
    VARIATIONS = 3,      /* of each constructed database */
    LONGEST_RUN = 40000, /* of random databases, before constructed ones have their turn */
    LONGEST_RUN_ON_ENGINE = 1000,
    LARGEST_TOUR_SHARE = 2, /* tries on the tours, for each random one */
    USUAL_TOUR_SHARE = 16,  /* the tours get at least one try for so many random ones */
};

struct Tours {
    Tour *items[MOST_SUBJECTS];
    int count;
    int turn;
    bool is_large;
    Arena *arena;  /* holds `last` */
    Database last; /* no schema if the turn came to nothing */
};

static const double QUESTION_SHARE = 0.15; /* of the time left, for a seed from the solver */

static void keep_as_seed(Differ *differ, const Database *database, const Result *left) {
    Arena *arena = differ->workspace->arena;
    if (!differ->on_empty) {
        Result copy = result_copy(arena, left);
        differ->on_empty = arena_copy(arena, &copy, sizeof copy);
    } else if (differ->kept_count < MOST_SEED_COPIES &&
               (differ->kept_count < KEPT_DATABASES || differ->turn % SEED_RENEWAL == 1) &&
               database_size(database) <= MOST_SEED_ROWS && !result_fails(left) &&
               !result_equal(left, differ->on_empty, COMPARE_BAG)) {
        differ->kept[differ->kept_count++ % KEPT_DATABASES] = database_copy(arena, database);
    }
}

static bool next_database(Differ *differ, Database *database) {
    Generator *generator = differ->workspace->generator;
    int turn = differ->turn++;
    if (turn == 0)
        *database = generator_empty(generator, differ->scratch);
    bool is_loose = !differ->workspace->modelled && random_percent(generator_random(generator), 50);
    if (differ->kept_count > 0 && turn % 2 == 1)
        return (is_loose ? generator_vary_loose : generator_vary)(
            generator, differ->scratch,
            &differ->kept[turn / 2 % MIN(differ->kept_count, KEPT_DATABASES)], database);
    return turn == 0 || generator_next(generator, differ->scratch, turn / 2, database);
}

/* One for each query that has a plan over the first's schema, even a partial one. */
static struct Tours *tours_of(Differ *differ) {
    Workspace *workspace = differ->workspace;
    if (differ->tours)
        return differ->tours;
    struct Tours *tours = differ->tours = ARENA_NEW(workspace->arena, struct Tours);
    tours->arena = arena_new_child(workspace->arena);
    for (int i = 0; i < MOST_SUBJECTS; i++) {
        const Query *guide = subject_guide(&workspace->subjects[i]);
        if (!guide || workspace->subjects[i].schema != workspace->schema)
            continue;
        tours->items[tours->count++] = tour_new(workspace->constructor, query_main_rows(guide));
        tours->is_large |= query_is_large(tours->arena, guide);
    }
    return tours;
}

static const Database *construct_next(struct Tours *tours, int turn) {
    arena_clear(tours->arena);
    tours->last = (Database){0};
    tour_next(tours->items[turn % tours->count], tours->arena, &tours->last);
    return tours->last.schema ? &tours->last : NULL;
}

static bool next_constructed(Differ *differ, Database *database) {
    struct Tours *tours = differ->tours;
    int turn = tours->turn++;
    differ->turn++;
    if (turn % (VARIATIONS + 1) > 0)
        return tours->last.schema &&
               (differ->workspace->modelled ? generator_vary : generator_vary_loose)(
                   differ->workspace->generator, differ->scratch, &tours->last, database);
    if (construct_next(tours, turn / (VARIATIONS + 1)))
        *database = database_clone(differ->scratch, &tours->last);
    return tours->last.schema;
}

/* One of the seeds, or for every third NULL. With none, a constructed one serves. */
static const Database *any_seed(Differ *differ) {
    struct Tours *tours = differ->tours;
    if (differ->kept_count == 0 && tours && tours->count > 0 &&
        random_below(generator_random(differ->workspace->generator), 3) > 0)
        return tours->turn++ % (VARIATIONS + 1) == 0 || !tours->last.schema
                   ? construct_next(tours, tours->turn / (VARIATIONS + 1))
                   : &tours->last;
    int count = MIN(differ->kept_count, KEPT_DATABASES);
    int index = random_below(generator_random(differ->workspace->generator), count + count / 2 + 1);
    return index < count ? &differ->kept[index] : NULL;
}

static bool next_extreme(Differ *differ, Database *database) {
    return generator_extreme(differ->workspace->generator, differ->scratch, any_seed(differ),
                             database);
}

static bool next_tall(Differ *differ, Database *database) {
    Workspace *workspace = differ->workspace;
    Random *random = generator_random(workspace->generator);
    const Database *seed = any_seed(differ);
    Database small = {0};
    return (seed ? generator_vary(workspace->generator, differ->scratch, seed, &small)
                 : generator_draw(workspace->generator, differ->scratch,
                                  1 + random_below(random, 3), &small)) &&
           database_heighten(workspace->domains, workspace->evaluator, random, differ->scratch,
                             &small, database);
}

/* Now and then, once a setting has had a say. False if the database is not valid under the new. */
static bool vary_settings(Differ *differ, Database *database) {
    Workspace *workspace = differ->workspace;
    Random *random = generator_random(workspace->generator);
    unsigned read = workspace->whole && !workspace->modelled ? SETTING_TIME_ZONE
                                                             : workspace_settings_read(workspace);
    /* Two engines have no names for time zones in common. */
    if (!dialect_has(workspace->subjects[1].schema->dialect, workspace->schema->dialect->id))
        read &= ~SETTING_TIME_ZONE;
    if (!read || !random_percent(random, 50))
        return true;
    SettingsList all =
        settings_variations(differ->scratch, workspace->schema->settings, database->settings, read);
    database->settings = all.items[random_below(random, all.count)];
    return database_complete(workspace->evaluator, differ->scratch, database);
}

typedef struct {
    bool (*next)(Differ *differ, Database *database);
    int steps; /* that a usual one costs the evaluator */
    bool (*take)(Differ *differ, const Database *database); /* one that tells the queries apart */
} Series;

static bool can_go_on(const Differ *differ) {
    return !deadline_passed(differ->workspace->deadline) && differ->rejected < MOST_REJECTIONS &&
           differ->error->kind == ERROR_NONE;
}

static bool has_special_number(const Database *database) {
    LIST_FOREACH (table, database->schema->used)
        LIST_FOREACH (row, database->tables[(*table)->slot])
            if (ARRAY_ANY(cell, *row, (*table)->columns.count,
                          cell->kind == VALUE_REAL && value_is_outsize(*cell)))
                return true;
    return false;
}

/* Each range lists its most usual values first. */
static bool is_more_usual(const Database *a, const Database *b) {
    const char *usual_zone = settings_usual(a->schema->settings).time_zone;
    if (has_special_number(a) != has_special_number(b))
        return has_special_number(b);
    return a->settings.collation != b->settings.collation
               ? a->settings.collation < b->settings.collation
               : a->settings.time_zone == usual_zone && b->settings.time_zone != usual_zone;
}

/* A witness that needs a certain setting, NaN or infinity waits a while for one that does not. */
static bool search(Differ *differ, const Series *series, int databases) {
    Workspace *workspace = differ->workspace;
    /* Each try is dearer on an engine. */
    int patience = workspace->modelled ? TRIES_FOR_A_PLAINER : TRIES_FOR_A_PLAINER / 10;
    int64_t last_step = evaluator_steps(workspace->evaluator) + (int64_t)databases * series->steps;
    Database particular = {0};
    for (int i = 0;
         i < databases && evaluator_steps(workspace->evaluator) < last_step && can_go_on(differ);
         i++) {
        arena_clear(differ->scratch);
        Database database = {0};
        Result left = {0};
        Likeness likeness = series->next(differ, &database) && vary_settings(differ, &database)
                                ? differ_compare_quickly(differ, differ->scratch, &database, &left)
                                : LIKENESS_UNDECIDED;
        if (likeness == LIKENESS_DIFFERENT && !has_special_number(&database) &&
            !(differ_settings_needed(differ, &database) & ~SETTING_CLOCK)) {
            if (series->take(differ, &database))
                return true;
        } else if (likeness == LIKENESS_DIFFERENT &&
                   (!particular.schema || is_more_usual(&database, &particular))) {
            databases = particular.schema ? databases : MIN(databases, i + patience);
            particular = database_copy(workspace->arena, &database);
        }
        if (likeness == LIKENESS_OPEN && !differ->open.schema && series->next != next_extreme)
            differ->open = database_copy(workspace->arena, &database);
        if (likeness != LIKENESS_UNDECIDED &&
            (series->next == next_database || series->next == next_constructed))
            keep_as_seed(differ, &database, &left);
    }
    return particular.schema && series->take(differ, &particular);
}

/* Goes round the tours once, if that takes a fair share beside so many random databases. */
static bool search_constructed(Differ *differ, int databases) {
    bool has_seeds = differ->kept_count >= KEPT_DATABASES;
    const struct Tours *tours = tours_of(differ);
    if (tours->count == 0 || (has_seeds && !tours->is_large))
        return false;
    int tries = 0;
    for (int i = 0; i < tours->count; i++)
        tries = MAX(tries, tour_length(tours->items[i]) * tours->count * (VARIATIONS + 1));
    Series series = {next_constructed, STEPS_A_CONSTRUCTED_DATABASE, differ_adopt};
    return search(differ, &series,
                  CLAMP(tries, databases / USUAL_TOUR_SHARE, databases * LARGEST_TOUR_SHARE));
}

bool differ_search(Differ *differ, int databases) {
    Series series = {next_database, STEPS_A_DATABASE, differ_adopt};
    int run = differ->workspace->modelled ? LONGEST_RUN : LONGEST_RUN_ON_ENGINE;
    for (int left = databases; left > 0 && can_go_on(differ); left -= run)
        if (search(differ, &series, MIN(left, run)) || search_constructed(differ, MIN(left, run)))
            return true;
    return false;
}

static bool try_seed(Differ *differ, const Database *seed) {
    differ->kept[differ->kept_count++] = *seed;
    return differ_compare_quickly(differ, differ->scratch, seed, &(Result){0}) ==
               LIKENESS_DIFFERENT &&
           differ_adopt(differ, seed);
}

static bool try_question(Differ *differ, Question question) {
    Workspace *workspace = differ->workspace;
    Deadline deadline = deadline_within(
        workspace->deadline, deadline_seconds_left(workspace->deadline) * QUESTION_SHARE);
    Answer answer = workspace_ask(workspace, workspace->arena, &question, deadline);
    return answer.status == SOLVE_FOUND && try_seed(differ, &answer.database);
}

static bool try_approach(Differ *differ, int subject) {
    Workspace *workspace = differ->workspace;
    Database found = {0};
    Deadline deadline = deadline_within(
        workspace->deadline, deadline_seconds_left(workspace->deadline) * QUESTION_SHARE);
    DatabaseList bases = {differ->kept, differ->kept_count};
    return approach_result(workspace, &workspace->subjects[subject], bases, deadline, &found) &&
           try_seed(differ, &found);
}

bool differ_search_guided(Differ *differ) {
    const Subject *subjects = differ->workspace->subjects;
    bool has_one_schema = workspace_has_one_schema(differ->workspace);
    Query *left = subject_guide(&subjects[0]),
          *right = has_one_schema ? subject_guide(&subjects[1]) : NULL;
    /* Fewer, so that those that follow are varied often. */
    differ->kept_count = MIN(differ->kept_count, KEPT_DATABASES / 4);
    return (left && right && left->width == right->width && !left->order_shows &&
            !right->order_shows &&
            try_question(differ, (Question){SEEK_SURE_DIFFERENCE, USUAL_BOUND, .left = left,
                                            .right = right})) ||
           (left && try_question(differ, (Question){SEEK_ROW, USUAL_BOUND, left->root})) ||
           (right && try_question(differ, (Question){SEEK_ROW, USUAL_BOUND, right->root})) ||
           (has_one_schema && (try_approach(differ, 0) || try_approach(differ, 1)));
}

bool differ_search_tall(Differ *differ, int databases) {
    return search(differ, &(Series){next_tall, STEPS_A_TALL_DATABASE, differ_adopt}, databases);
}

static bool keep_as_extreme(Differ *differ, const Database *database) {
    differ->extreme = database_copy(differ->workspace->arena, database);
    return true;
}

bool differ_search_extremes(Differ *differ, int databases) {
    return differ->extreme.schema ||
           (!differ->workspace->schema->lenient &&
            search(differ, &(Series){next_extreme, STEPS_A_DATABASE, keep_as_extreme}, databases));
}
