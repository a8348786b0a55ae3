/* Where the databases of a check come from: a suite, a search, or a whole scope. */
#include "reason/check/checker.h"
#include "reason/check/perturb.h"
#include "reason/gen/gen.h"
#include "sql/evaluator/transfer.h"

enum {
    KEPT_DATABASES = 32,    /* seeds, which get rows through the query and so are worth varying */
    MOST_KEPT_COPIES = 400, /* each stays in the arena until the job ends */
    MOST_KEPT_ROWS = 14,    /* larger seeds slow every variation of them */
    LONGEST_DESIGN = 16 * BATCH_SIZE, /* databases before the indexes change again */
    STEPS_A_DATABASE = 2000,  /* what the evaluator may spend on average, where they are counted */
    FRUITLESS_TURNS = 100,    /* with no seed by then, chance does not suffice */
    CONSTRUCTED_PERCENT = 50, /* of the databases, if it does not or the query is large */
};

/* The rest of the time goes to random databases. */
static const double SUITE_SHARE = 0.25;
static const double MOST_SUITE_SECONDS = 10;

typedef struct {
    Checker *checker;
    Random random;
    Generator *generator;
    Constructor *constructor;
    Tour *tour; /* NULL while chance suffices */
    int turn;
    Database kept[KEPT_DATABASES]; /* some that get rows through the query */
    int kept_count;
    Result on_empty;
    int64_t tall_steps; /* what the evaluator spent on databases with many rows */
} Search;

static void keep(Search *search, const Database *database) {
    search->kept[search->kept_count++ % KEPT_DATABASES] =
        database_copy(search->checker->arena, database);
}

/* The suite is an extra, so the check goes on without it if it cannot be made. */
static void run_suite(Search *search, const Setup *setup) {
    Checker *checker = search->checker;
    g_autoptr(Arena) arena = arena_new();
    Setup own = *setup;
    own.sides[0].engine = NULL;
    own.throwaways = NULL;
    own.takes_writes = true;
    own.deadline =
        deadline_within(setup->deadline, MIN(deadline_seconds_left(setup->deadline) * SUITE_SHARE,
                                             MOST_SUITE_SECONDS));
    g_autoptr(Workspace) workspace = workspace_open(arena, &own, &(Error){0});
    Suite suite = {0};
    if (!workspace || !workspace->modelled)
        return;
    /* The embedded engine would veto the very databases that show its own faults. */
    workspace->subjects[0].stage = NULL;
    if (!gen_run(workspace, &(GenOptions){0}, &suite, &(Error){0}))
        return;
    for (int i = 0; i < suite.cases.count && checker_goes_on(checker); i++) {
        Database database = {0};
        if (!database_transfer(checker->checked->evaluator, checker->batch,
                               &suite.cases.items[i].example.database, &database))
            continue;
        keep(search, &database);
        checker_add(checker, database);
    }
}

static void start_tour(Search *search) {
    search->tour = tour_new(search->constructor, query_main_rows(search->checker->checked->query));
}

/* Half of them are varied. */
static bool draw_constructed(Search *search, Arena *arena, Database *database) {
    if (!tour_next(search->tour, arena, database))
        return false;
    Database base = *database;
    return random_percent(&search->random, 50) ||
           generator_vary(search->generator, arena, &base, database);
}

static bool draw_plain(Search *search, Database *database) {
    Arena *arena = search->checker->batch;
    int turn = search->turn++;
    if (turn == 0) {
        *database = generator_empty(search->generator, arena);
        return true;
    }
    if (!search->tour && turn == FRUITLESS_TURNS && search->kept_count == 0)
        start_tour(search);
    if (search->tour && random_percent(&search->random, CONSTRUCTED_PERCENT))
        return draw_constructed(search, arena, database);
    if (search->kept_count == 0 || turn % 3 != 0)
        return generator_next(search->generator, arena, 2 * turn, database);
    const Database *base =
        &search->kept[random_below(&search->random, MIN(search->kept_count, KEPT_DATABASES))];
    if (random_percent(&search->random, 80))
        return generator_vary(search->generator, arena, base, database);
    *database = database_clone(arena, base);
    return true;
}

/* Statistics change a plan only with many rows. Those may take half the evaluator's time. */
static Perturbation draw_perturbation(Search *search) {
    const Checker *checker = search->checker;
    bool can_afford = 2 * search->tall_steps <= evaluator_steps(checker->checked->evaluator);
    if (can_afford && random_percent(&search->random, checker->design.analyzes ? 50 : 1))
        return PERTURB_REPEATS;
    /* Extremes and empty tables keep most rows from the result, so they stay rare. */
    int ticket = random_below(&search->random, 100);
    return ticket < 10 ? PERTURB_EXTREMES : ticket < 18 ? PERTURB_EMPTY : PERTURB_SHUFFLE;
}

static void keep_as_seed(Search *search, const Database *database, const Result *result) {
    if (database_size(database) == 0 && search->on_empty.width == 0 &&
        !search->on_empty.is_of_write)
        search->on_empty = result_copy(search->checker->arena, result);
    else if (search->kept_count < MOST_KEPT_COPIES &&
             (search->kept_count < KEPT_DATABASES || search->turn % 16 == 0) &&
             database_size(database) <= MOST_KEPT_ROWS &&
             !result_equal(result, &search->on_empty, COMPARE_BAG))
        keep(search, database);
}

static void try_one(Search *search) {
    Checker *checker = search->checker;
    int64_t steps_before = evaluator_steps(checker->checked->evaluator);
    Perturbation perturbation = draw_perturbation(search);
    Database database = {0};
    if (!draw_plain(search, &database) ||
        !perturb_database(perturbation, checker->checked, checker->batch, &search->random,
                          &database))
        return;
    const Result *expected = checker_add(checker, database);
    if (expected)
        keep_as_seed(search, &database, expected);
    if (perturbation == PERTURB_REPEATS)
        search->tall_steps += evaluator_steps(checker->checked->evaluator) - steps_before;
}

static bool has_budget(const Search *search, int64_t databases) {
    return databases == 0 ||
           (search->turn < databases &&
            evaluator_steps(search->checker->checked->evaluator) < databases * STEPS_A_DATABASE);
}

/* Designs start short, so that a short check sees several, and grow, since each has a cost. */
static void run_designs(Search *search, int64_t databases) {
    Checker *checker = search->checker;
    g_autoptr(Arena) arena = arena_new();
    for (int design = 0; has_budget(search, databases) && checker_goes_on(checker); design++) {
        arena_clear(arena);
        checker->design = design_draw(checker->checked, arena, &search->random, design);
        int length = MIN(BATCH_SIZE * (1 + design / 8), LONGEST_DESIGN);
        /* Gathering statistics costs more than all else. */
        if (checker->design.analyzes)
            length = MAX(BATCH_SIZE, length / 4);
        for (int i = 0; i < length && has_budget(search, databases) && checker_goes_on(checker);
             i++)
            try_one(search);
        checker_flush(checker);
    }
    checker->design = (PhysicalDesign){0};
}

static void search_randomly(Checker *checker, const Setup *setup, int64_t databases) {
    CheckedQuery *checked = checker->checked;
    const Domains *domains = checked_query_domains(checked);
    Search search = {checker,
                     {~setup->seed},
                     generator_new(domains, checked->evaluator, setup->seed),
                     constructor_new(checked->schema, domains, checked->evaluator, setup->seed)};
    if (query_is_large(checker->arena, checked->query))
        start_tour(&search);
    if (databases == 0) {
        run_suite(&search, setup);
        checker_flush(checker);
    }
    run_designs(&search, databases);
}

static bool visit(G_GNUC_UNUSED Arena *arena, const Database *database, void *context) {
    Checker *checker = context;
    checker_add(checker, database_copy(checker->batch, database));
    checker->check->exhaustive = checker_goes_on(checker);
    return checker->check->exhaustive;
}

static void search_scope(Checker *checker, const EnumerationScope *scope) {
    const CheckedQuery *checked = checker->checked;
    enumerate_databases(checked->schema, checked->query, scope, checker->deadline, visit, checker,
                        checker->runner.error);
    if (deadline_passed(checker->deadline) && !deadline_cancelled(checker->deadline))
        checker->doubt = "time ran out before the end of the scope";
}

bool check_run(Arena *arena, const Setup *setup, const CheckOptions *options, Check *check,
               Error *error) {
    Setup own = *setup;
    own.whole_schema = options->scope != NULL;
    g_auto(Checker) checker = {0};
    if (!checker_start(&checker, arena, &own, options, check, error))
        return error->kind == ERROR_NONE;
    if (options->scope)
        search_scope(&checker, options->scope);
    else
        search_randomly(&checker, &own, options->databases);
    return checker_finish(&checker);
}

json_t *check_to_json(const Check *check) {
    static const char *const VERDICTS[] = {
        [CHECK_OK] = "ok", [CHECK_WRONG] = "wrong", [CHECK_UNKNOWN] = "unknown"};
    json_t *object = json_pack("{s:s, s:s*, s:s, s:I, s:I, s:I, s:b, s:o}", "verdict",
                               VERDICTS[check->verdict], "reason", check->reason, "engine",
                               check->engine, "compared", (json_int_t)check->counts.compared,
                               "undecided", (json_int_t)check->counts.undecided, "rejected",
                               (json_int_t)check->counts.rejected, "exhaustive", check->exhaustive,
                               "warnings", text_list_to_json(check->warnings));
    if (check->finding)
        defect_to_json(check->finding, object);
    return object;
}
