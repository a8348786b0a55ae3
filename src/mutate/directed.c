/*
 * Each turn takes one goal and one of its seeds, and tries a few dozen mutants of it. Most differ
 * from the seed only at the end, so in a hasty trial they cost one statement each.
 */
#include "mutate/directed.h"

#include "base/progress.h"
#include "mine/excerpt.h"
#include "mutate/breeder.h"
#include "mutate/nursery.h"

enum {
    MUTANTS_A_TURN = 80,
    MOST_LEADS = 40,
    LONGEST_LEAD = 120,
    TURNS_A_LEAD = 3,
    TRIM_EFFORT = 40
};
static const double TURN_SECONDS = 0.4;

typedef struct {
    const Quest *quest;
    Nursery *nursery;
    Scent *scents; /* for each goal, worked out at its first turn */
    bool *scented;
    IntList watched;
    Arena *arena;
    atomic_int next_start;
    atomic_int threads;
    atomic_llong trials;
    int64_t next_tick;
    Progress progress;
    GMutex lock;
} Pursuit;

typedef struct {
    Pursuit *pursuit;
    Lab *lab;
    Random random;
    Arena *arena; /* cleared after each turn */
} Pursuer;

static bool claims_a_goal(const Pursuer *pursuer, const Trial *trial, bool in_vain) {
    const Quest *quest = pursuer->pursuit->quest;
    bool claims = false;
    for (int goal = 0; goal < quest->brief->goals.count; goal++)
        claims |= trial->distances[goal] == 0 && !shelf_reaches(quest->shelf, goal) &&
                  nursery_trusts(pursuer->pursuit->nursery, goal, in_vain);
    return claims;
}

/* What a hasty trial reached may need the transaction that it ran in. */
static void confirm(Arena *arena, Pursuer *pursuer, const Seed *seed, const Trial *claim,
                    CaseOrigin origin) {
    Shelf *shelf = pursuer->pursuit->quest->shelf;
    TextList in_transaction = statements_of(arena, "BEGIN;");
    for (int i = 0; i < seed->statements.count; i++)
        if (!claim->replies[i].failed || i == seed->statements.count - 1)
            LIST_PUSH(arena, &in_transaction, seed->statements.items[i]);
    const TextList forms[] = {seed->statements, in_transaction};
    for (size_t i = 0; i < G_N_ELEMENTS(forms) && claims_a_goal(pursuer, claim, false); i++) {
        Trial trial = lab_try(arena, pursuer->lab, forms[i], PACE_EXACT);
        shelf_offer(shelf, pursuer->lab, &(Proposal){forms[i], &trial, origin, seed->source});
    }
    claims_a_goal(pursuer, claim, true);
}

static Trial try_seed(Arena *arena, Pursuer *pursuer, Seed *seed, CaseOrigin origin) {
    lab_use_settings(pursuer->lab, seed->settings);
    Trial trial = lab_try(arena, pursuer->lab, seed->statements, seed->pace);
    seed->fails = trial.failures > 0;
    atomic_fetch_add(&pursuer->pursuit->trials, 1);
    if (claims_a_goal(pursuer, &trial, false))
        confirm(arena, pursuer, seed, &trial, origin);
    if (nursery_offer(pursuer->pursuit->nursery, seed, &trial))
        shelf_note_misses(pursuer->pursuit->quest->shelf, pursuer->lab,
                          &(Proposal){seed->statements, &trial, origin, seed->source});
    return trial;
}

static TextList hasty_part(Arena *arena, TextList statements) {
    TextList kept = {0};
    LIST_FOREACH (text, statements)
        if (lab_can_hurry(arena, (TextList){text, 1}))
            LIST_PUSH(arena, &kept, *text);
    return kept;
}

static void plant_lead(Pursuer *pursuer, int goal, int number) {
    const Quest *quest = pursuer->pursuit->quest;
    Arena *arena = pursuer->arena;
    LeadList leads = quest->survey ? reach_leads(arena, quest->survey->reach,
                                                 &quest->brief->goals.items[goal], MOST_LEADS)
                                   : (LeadList){0};
    if (leads.count == 0 || number >= leads.count)
        return;
    const Lead *lead = &leads.items[number];
    TextList statements = excerpt_narrowly(arena, quest->survey, lead->statement);
    if (statements.count > LONGEST_LEAD)
        return;
    const char *source = excerpt_source(arena, quest->survey, lead->statement);
    const char *settings = corpus_suite_of(quest->survey->corpus, lead->statement)->settings;
    Seed forms[] = {
        {hasty_part(arena, statements), NULL, source, PACE_HASTY},
        {statements, NULL, source, PACE_WARM},
        {statements, settings, source, PACE_WARM},
    };
    for (int i = 0; i < (settings && !quest->brief->plain ? 3 : 2); i++) {
        if (forms[i].statements.count == 0)
            continue;
        Trial trial = try_seed(arena, pursuer, &forms[i], ORIGIN_SEARCH);
        if (trial.distances[goal] <= lead->distance || i > 0)
            nursery_admit(pursuer->pursuit->nursery, goal, &forms[i], &trial);
        if (trial.distances[goal] <= lead->distance)
            return;
    }
}

/* A template, or an example of the manual that has one of the goal's words. */
static Seed stray_seed(Pursuer *pursuer, const Scent *scent) {
    const Stock *stock = pursuer->pursuit->quest->stock;
    Random *random = &pursuer->random;
    const Template *picked = &stock->templates.items[random_below(random, stock->templates.count)];
    if (scent->words.count > 0 && random_percent(random, 50)) {
        const char *word = scent->words.items[random_below(random, scent->words.count)];
        int seen = 0;
        LIST_FOREACH (example, stock->examples)
            if (strcasestr(example->statements.items[example->statements.count - 1], word) &&
                random_below(random, ++seen) == 0)
                picked = example;
    }
    return (Seed){picked->statements, NULL, picked->name, PACE_HASTY, FAR, true};
}

static const Scent *scent_for(Pursuit *pursuit, int goal) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pursuit->lock);
    const Quest *quest = pursuit->quest;
    if (!pursuit->scented[goal])
        pursuit->scents[goal] = scent_of(pursuit->arena, quest->stock,
                                         &quest->brief->goals.items[goal], quest->contexts[goal]);
    pursuit->scented[goal] = true;
    return &pursuit->scents[goal];
}

static Seed choose_seed(Pursuer *pursuer, int goal, const Scent *scent) {
    Nursery *nursery = pursuer->pursuit->nursery;
    int turn = nursery_count_turn(nursery, goal);
    NearMiss nearest = shelf_nearest(pursuer->pursuit->quest->shelf, goal);
    if (turn == 0 && nearest.distance != FAR)
        try_seed(pursuer->arena, pursuer,
                 &(Seed){nearest.statements, nearest.settings, nearest.source, PACE_HASTY},
                 ORIGIN_SEARCH);
    if (turn < 2 || turn % TURNS_A_LEAD == 0)
        plant_lead(pursuer, goal, turn < 2 ? turn : 1 + turn / TURNS_A_LEAD);
    Seed seed = nursery_draw(pursuer->arena, nursery, goal, &pursuer->random);
    if (seed.statements.count == 0 || random_percent(&pursuer->random, 5))
        return stray_seed(pursuer, scent);
    /* Set-up that is not needed slows each trial, but gives mutations more to work with. */
    if (!seed.trimmed && (seed.statements.count > 12 ||
                          (seed.pace == PACE_HASTY && random_percent(&pursuer->random, 40)))) {
        Seed old = seed;
        lab_use_settings(pursuer->lab, seed.settings);
        seed.statements = case_trim(pursuer->arena, pursuer->lab, seed.statements, goal,
                                    seed.distance, seed.pace, TRIM_EFFORT);
        seed.trimmed = true;
        nursery_replace(nursery, goal, &old, &seed);
    }
    return seed;
}

static void take_turn(Pursuer *pursuer, int goal) {
    Pursuit *pursuit = pursuer->pursuit;
    const Scent *scent = scent_for(pursuit, goal);
    Seed seed = choose_seed(pursuer, goal, scent);
    /* Some code runs only at a commit. */
    if (random_percent(&pursuer->random, 3))
        seed.pace = PACE_WARM;
    lab_use_settings(pursuer->lab, seed.settings);
    Breeder breeder = {
        .random = &pursuer->random,
        .stock = pursuit->quest->stock,
        .scent = scent,
        .inventory = inventory_after(pursuer->arena, pursuer->lab, seed.statements, seed.pace),
        .kin = nursery_draw(pursuer->arena, pursuit->nursery, goal, &pursuer->random).statements,
    };
    g_autoptr(Arena) arena = breeder.arena = arena_new();
    Deadline deadline = deadline_within(pursuit->quest->deadline, TURN_SECONDS);
    bool quick = seed.pace == PACE_HASTY && lab_can_hurry(arena, seed.statements);
    for (int i = 0; i < MUTANTS_A_TURN && !deadline_passed(deadline) &&
                    !shelf_reaches(pursuit->quest->shelf, goal);
         i++) {
        arena_clear(arena);
        Seed mutant = {breed(&breeder, seed.statements), seed.settings, seed.source, seed.pace};
        /* Such a mutant costs as much as twenty others. */
        if (quick && !lab_can_hurry(arena, mutant.statements) &&
            random_percent(&pursuer->random, 75))
            continue;
        Trial trial = try_seed(arena, pursuer, &mutant, ORIGIN_SEARCH);
        bool drifts = trial.failures == 0 && trial.distances[goal] <= seed.distance &&
                      random_percent(&pursuer->random, 4);
        if ((trial.novel && (!mutant.fails || random_percent(&pursuer->random, 30))) || drifts)
            nursery_admit(pursuit->nursery, goal, &mutant, &trial);
    }
}

static void tick(Pursuit *pursuit, Arena *arena) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pursuit->lock);
    const Quest *quest = pursuit->quest;
    if (g_get_monotonic_time() < pursuit->next_tick)
        return;
    pursuit->next_tick = g_get_monotonic_time() + G_USEC_PER_SEC;
    progress_update(&pursuit->progress, pursuit->trials, "%d lines missed",
                    shelf_missed(arena, quest->shelf).count);
    if (quest->tick)
        quest->tick(quest->context);
}

static void try_starts(Pursuer *pursuer) {
    Pursuit *pursuit = pursuer->pursuit;
    const Quest *quest = pursuit->quest;
    for (int i = 0; (i = atomic_fetch_add(&pursuit->next_start, 1)) < quest->starts.count &&
                    shelf_missed(pursuer->arena, quest->shelf).count > 0;) {
        const Template *start = &quest->starts.items[i];
        /* The hasty form goes first, so that it is the one to breed from where both come as near.
         */
        Seed forms[] = {
            {hasty_part(pursuer->arena, start->statements), NULL, start->name, PACE_HASTY},
            {start->statements, NULL, start->name, PACE_WARM}};
        for (size_t k = forms[0].statements.count == 0; k < G_N_ELEMENTS(forms); k++)
            try_seed(pursuer->arena, pursuer, &forms[k], ORIGIN_TEMPLATE);
        arena_clear(pursuer->arena);
    }
}

static void pursue(Lab *lab, void *context) {
    Pursuit *pursuit = context;
    const Quest *quest = pursuit->quest;
    g_autoptr(Arena) arena = arena_new();
    Pursuer pursuer = {pursuit,
                       lab,
                       {quest->seed * 1000 + (uint64_t)atomic_fetch_add(&pursuit->threads, 1)},
                       arena};
    try_starts(&pursuer);
    if (!quest->stock)
        return;
    lab_watch_for_novelty(lab, pursuit->watched);
    for (int goal = 0; !deadline_passed(quest->deadline) && lab_works(lab) &&
                       (goal = nursery_next_goal(pursuit->nursery)) >= 0;) {
        int64_t start = g_get_monotonic_time();
        take_turn(&pursuer, goal);
        nursery_charge(pursuit->nursery, goal,
                       (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
        tick(pursuit, arena);
        arena_clear(arena);
    }
}

/* The goals' own functions and their direct callers. */
static IntList routines_to_watch(Arena *arena, const Quest *quest) {
    enum { NEAREST = 4 };
    IntList routines = {0};
    IntList missed = shelf_missed(arena, quest->shelf);
    LIST_FOREACH (index, missed) {
        const Goal *goal = &quest->brief->goals.items[*index];
        for (int i = 0; i < MIN(goal->approaches.count, NEAREST); i++)
            if (!int_list_has(routines, goal->approaches.items[i].routine))
                LIST_PUSH(arena, &routines, goal->approaches.items[i].routine);
    }
    return routines;
}

/* elog(ERROR) is PostgreSQL's way to say "cannot happen", and settings cannot be searched around.
 */
static double *hopes_of(Arena *arena, const Quest *quest) {
    double *hopes = ARENA_ARRAY(arena, double, quest->brief->goals.count);
    g_autoptr(Tree) tree = tree_new(quest->brief->build->tree);
    for (int i = 0; i < quest->brief->goals.count; i++) {
        const Goal *goal = &quest->brief->goals.items[i];
        const char *code = tree_line(tree, goal->file, goal->line);
        LeadList leads =
            quest->survey ? reach_leads(arena, quest->survey->reach, goal, 1) : (LeadList){0};
        bool needs_settings =
            leads.count > 0 &&
            corpus_suite_of(quest->survey->corpus, leads.items[0].statement)->settings;
        hopes[i] = (code && strstr(code, "elog(ERROR") ? 0.15 : 1) * (!needs_settings       ? 1
                                                                      : quest->brief->plain ? 0.05
                                                                                            : 0.4);
    }
    return hopes;
}

bool quest_pursue(const Quest *quest, int64_t *trials, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Nursery) nursery = nursery_new(quest->brief, quest->shelf, hopes_of(arena, quest));
    int goals = quest->brief->goals.count;
    Pursuit pursuit = {quest,
                       nursery,
                       .scents = ARENA_ARRAY(arena, Scent, goals),
                       .scented = ARENA_ARRAY(arena, bool, goals),
                       .watched = routines_to_watch(arena, quest),
                       .arena = arena,
                       .progress = progress_start("mutants", 0, quest->deadline)};
    bool pursued = labs_run(quest->brief, G_MAXINT, pursue, &pursuit, error);
    progress_clear(&pursuit.progress);
    *trials += pursuit.trials;
    return pursued;
}
