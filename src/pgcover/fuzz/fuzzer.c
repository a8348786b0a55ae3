#include "pgcover/fuzz/fuzzer.h"

#include "pgcover/corpus/excerpt.h"

enum { LONGEST_EXCERPT = 120 }; /* in statements, with its set-up; a guess */

static bool claims_a_goal(const FuzzThread *thread, const TrialResult *trial, bool in_vain) {
    const FuzzRequest *request = thread->fuzzer->request;
    bool claims = false;
    for (int goal = 0; goal < request->setup->goals.count; goal++)
        claims |= trial->distances[goal] == 0 &&
                  case_store_wants(request->store, goal, trial->failures) &&
                  seed_queue_trusts(thread->fuzzer->queue, goal, in_vain);
    return claims;
}

/* What a rollback trial reached may need the transaction that it ran in. */
static void confirm(Arena *arena, FuzzThread *thread, const FuzzSeed *seed,
                    const TrialResult *claim, CaseOrigin origin) {
    CaseStore *store = thread->fuzzer->request->store;
    TextList in_transaction = statements_of(arena, "BEGIN;");
    for (int i = 0; i < seed->statements.count; i++)
        if (!claim->replies[i].failed || i == seed->statements.count - 1)
            LIST_PUSH(arena, &in_transaction, seed->statements.items[i]);
    const TextList forms[] = {seed->statements, in_transaction};
    for (size_t i = 0; i < G_N_ELEMENTS(forms) && claims_a_goal(thread, claim, false); i++) {
        TrialResult trial = trial_run(arena, thread->runner, forms[i], TRIAL_EXACT);
        case_store_offer(store, thread->runner,
                         &(Proposal){forms[i], &trial, origin, seed->source});
    }
    claims_a_goal(thread, claim, true);
}

TrialResult fuzz_try(Arena *arena, FuzzThread *thread, FuzzSeed *seed, CaseOrigin origin) {
    trial_runner_use_settings(thread->runner, seed->settings);
    TrialResult trial = trial_run(arena, thread->runner, seed->statements, seed->mode);
    seed->failures = trial.failures;
    atomic_fetch_add(&thread->fuzzer->trials, 1);
    if (claims_a_goal(thread, &trial, false))
        confirm(arena, thread, seed, &trial, origin);
    if (seed_queue_offer(thread->fuzzer->queue, seed, &trial))
        case_store_note_misses(thread->fuzzer->request->store, thread->runner,
                               &(Proposal){seed->statements, &trial, origin, seed->source});
    return trial;
}

/* An error that comes with code not seen before may be the point. */
TrialResult fuzz_try_mended(FuzzThread *thread, Mutator *mutator, FuzzSeed *seed, int repairs) {
    TrialResult trial = fuzz_try(mutator->arena, thread, seed, ORIGIN_SEARCH);
    while (repairs-- > 0 && trial.ran && trial.failures > 0 &&
           !(trial.novel && repairs < USUAL_REPAIRS)) {
        int first = 0;
        while (!trial.replies[first].failed)
            first++;
        TextList mended =
            mutator_repair(mutator, seed->statements, first, trial.replies[first].output);
        if (mended.count == 0)
            break;
        seed->statements = mended;
        trial = fuzz_try(mutator->arena, thread, seed, ORIGIN_SEARCH);
    }
    atomic_fetch_add(&thread->fuzzer->mutants, 1);
    atomic_fetch_add(&thread->fuzzer->failed_mutants, trial.failures > 0);
    return trial;
}

Mutator fuzz_mutator(FuzzThread *thread, const FuzzSeed *seed, const GuardHints *hints) {
    const FuzzRequest *request = thread->fuzzer->request;
    trial_runner_use_settings(thread->runner, seed->settings);
    return (Mutator){
        .random = &thread->random,
        .dict = request->dict,
        .hints = hints,
        .inventory = inventory_after(thread->arena, thread->runner, seed->statements, seed->mode),
        .profile = request->profile,
        .point = seed->point,
    };
}

bool fuzz_is_too_slow(Mutator *mutator, const FuzzSeed *parent, TextList mutant) {
    return parent->mode == TRIAL_ROLLBACK && mutator_chance(mutator, 75) &&
           !can_roll_back(mutator->arena, mutant) &&
           can_roll_back(mutator->arena, parent->statements);
}

TextList rollback_part(Arena *arena, TextList statements) {
    TextList kept = {0};
    LIST_FOREACH (text, statements)
        if (can_roll_back(arena, (TextList){text, 1}))
            LIST_PUSH(arena, &kept, *text);
    return kept;
}

FuzzSeed fuzz_seed_from_corpus(FuzzThread *thread, int statement) {
    const CorpusProfile *profile = thread->fuzzer->request->profile;
    TextList statements = excerpt_narrowly(thread->arena, profile, statement);
    return (FuzzSeed){statements.count <= LONGEST_EXCERPT ? statements : (TextList){0}, NULL,
                      excerpt_source(thread->arena, profile, statement), TRIAL_ROLLBACK};
}

TextList fuzz_find_of(FuzzThread *thread, int change) {
    const FuzzRequest *request = thread->fuzzer->request;
    const LineGoal *goals = request->setup->goals.items;
    CaseList cases = case_store_cases(thread->arena, request->store);
    TextList picked = {0};
    int seen = 0;
    LIST_FOREACH (found, cases)
        if (LIST_ANY(goal, found->goals,
                     goals[*goal].change == change && goals[*goal].kind != GOAL_WAYPOINT) &&
            random_below(&thread->random, ++seen) == 0)
            picked = case_body(found);
    return picked;
}

FuzzSeed fuzz_seed_of_call(FuzzThread *thread, const GuardHints *hints) {
    if (hints->near_functions == 0)
        return (FuzzSeed){0};
    Mutator mutator = {thread->arena, &thread->random, thread->fuzzer->request->dict, hints};
    const CatalogItem *function =
        &hints->functions.items[random_below(&thread->random, hints->near_functions)];
    return (FuzzSeed){mutator_add_call(&mutator, (TextList){0}, function), NULL,
                      arena_printf(thread->arena, "a call of %s()", function->name),
                      TRIAL_ROLLBACK};
}

FuzzSeed fuzz_seed_at_random(FuzzThread *thread, const GuardHints *hints) {
    const FuzzDictionary *dict = thread->fuzzer->request->dict;
    Random *random = &thread->random;
    const Template *picked = &dict->templates.items[random_below(random, dict->templates.count)];
    if (hints->words.count > 0 && random_percent(random, 50)) {
        const char *word = hints->words.items[random_below(random, hints->words.count)];
        int seen = 0;
        LIST_FOREACH (example, dict->examples)
            if (strcasestr(example->statements.items[example->statements.count - 1], word) &&
                random_below(random, ++seen) == 0)
                picked = example;
    }
    return (FuzzSeed){picked->statements, NULL, picked->name, TRIAL_ROLLBACK, FAR, true};
}
