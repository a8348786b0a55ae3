#include "diagnose/reference/fix_search.h"

/* Guesses that trade the depth of the search against its time. */
enum {
    MOST_STEPS = 5,
    FEW_WORDS = 8,   /* so many may come and go, however short the queries are */
    SOME_WORDS = 24, /* so many may come from the reference, however few of the user's are left */
    LONGEST_QUERY = 2000, /* tokens */
    CHANCE_SAVING = 3,    /* words that an edit may keep only because they recur, as `=` does */
    SPARE_PART_COST = 4,  /* as much as to write a comparison */
};

/* Of the time that is left. The rest is for verifying what is found. */
static const double SEARCH_SHARE = 0.8;

static bool shares_a_name(const ParsedQuery *a, const ParsedQuery *b) {
    LIST_FOREACH (expr, a->syntax->exprs)
        if ((*expr)->kind == AST_COLUMN &&
            LIST_ANY(other, b->syntax->exprs, names_equal((*other)->name.text, (*expr)->name.text)))
            return true;
    LIST_FOREACH (block, a->blocks)
        LIST_FOREACH (range, block->ranges)
            if ((*range)->table &&
                LIST_ANY(other, b->blocks, block_count_uses(other, (*range)->table) > 0))
                return true;
    return false;
}

/*
 * Not if it is mostly the reference's text, unless that is only a few conditions long. A query on
 * other tables and columns answers another question.
 */
static bool is_the_users(const Mending *mending, const Attempt *own, Attempt *fix) {
    attempt_size(mending, fix);
    Restyled edit = fix->restyled;
    int kept = words_of(mending->arena, mending->analysis->dialect, own->sql).count - edit.removed;
    if (!shares_a_name(mending_parse(mending, own->sql), mending->reference))
        return edit.removed <= mending->most_removed && edit.added <= mending->most_added;
    return edit.removed <= FEW_WORDS || edit.added <= MAX(SOME_WORDS, kept);
}

static int cost_of(const Mending *mending, Attempt *fix) {
    return attempt_size(mending, fix) + SPARE_PART_COST * count_spare_parts(mending, fix);
}

/*
 * One change that owes nothing to the reference names its mistake most exactly, and a rule's own
 * fix explains most. A series of them may be a coincidence, so it must also be near the reference.
 */
static Attempt *better_of(const Mending *mending, Attempt *direct, Attempt *searched) {
    if (!direct || !searched)
        return direct ?: searched;
    if (searched->finding >= 0 && count_spare_parts(mending, searched) <= 1)
        return searched;
    int saved = cost_of(mending, direct) - cost_of(mending, searched);
    const Attempt *found = searched;
    while (LIST_ANY(change, found->changes, change->fault == FAULT_IDLE))
        found = found->parent;
    if (!found->parent->parent && !LIST_ANY(change, found->changes, change->borrowed))
        return saved > 0 || (saved == 0 && found == searched && direct->changes.count <= 1)
                   ? searched
                   : direct;
    return 2 * (saved - CHANCE_SAVING) > searched->unlikeness - direct->unlikeness ? searched
                                                                                   : direct;
}

/* From the user's text, or from a rule's fix that is on the way: that names its mistake better. */
static Attempt *go_directly(const Mending *mending, const Attempt *own) {
    FindingList findings = mending->analysis->findings;
    Attempt *best = approach_reference(mending, own);
    int unlikeness = mending_unlikeness(mending, own->sql);
    for (int i = 0; best && i < findings.count; i++) {
        const char *sql = findings.items[i].fix;
        if (!sql || mending_unlikeness(mending, sql) >= unlikeness)
            continue;
        Attempt *other = approach_reference(
            mending, ARENA_MAKE(mending->arena, Attempt, own, sql, .finding = i));
        if (other && cost_of(mending, other) <= cost_of(mending, best))
            return other;
    }
    return best;
}

/* If it writes little and leaves the query built as it was, no series of changes will do better. */
static bool is_slight(const Mending *mending, const Attempt *own, const Attempt *fix) {
    const ParsedQuery *fixed = mending_parse(mending, fix->sql);
    return fix->restyled.added <= FEW_WORDS && fixed &&
           fixed->blocks.count == mending_parse(mending, own->sql)->blocks.count;
}

static GoalFix mend(const Mending *mending, const Attempt *own) {
    Attempt *direct = mending->reference ? go_directly(mending, own) : NULL;
    const Attempt *lead = NULL;
    if (direct && !is_the_users(mending, own, direct)) {
        lead = direct;
        direct = NULL;
    }
    direct = direct ? prune_fix(mending, direct) : NULL;
    int steps = direct && is_slight(mending, own, direct) ? 1 : MOST_STEPS;
    BeamOutcome beam =
        beam_search(mending, own, steps, direct ? cost_of(mending, direct) : INT_MAX);
    Attempt *best = better_of(mending, direct, beam.fix);
    if (best)
        return (GoalFix){steps_of(mending, best),
                         arena_strdup(mending->analysis->arena, best->restyled.text), *best->check};
    GoalFix found = {steps_of(mending, lead ?: beam.lead ?: own)};
    const FixStep *tables = LIST_FIND(step, found.steps, step->fault == FAULT_TABLES);
    if (tables)
        found.steps.items[0] = *tables;
    found.steps.count = MIN(found.steps.count, 1);
    return found;
}

GoalFix fix_search(const GoalTarget *target, const GoalCheck *missed) {
    const Analysis *analysis = target->analysis;
    g_autoptr(Arena) arena = arena_new();
    Deadline deadline = analysis_share(analysis, SEARCH_SHARE);
    g_autoptr(TestSet) set =
        analysis->tokens.count <= LONGEST_QUERY ? test_set_new(target, deadline) : NULL;
    if (!set)
        return (GoalFix){0};
    test_set_add(set, &missed->witness.database);
    Mending mending = {target, analysis, arena, deadline, set};
    if (target->reference) {
        mending.reference = mending_parse(&mending, target->reference->text);
        mending.reference_words = words_of(arena, analysis->dialect, target->reference->text);
    }
    int own_words = words_of(arena, analysis->dialect, analysis->source->text).count;
    mending.most_removed = MAX(FEW_WORDS, own_words / 2);
    mending.most_added = MAX(FEW_WORDS, MAX(own_words, mending.reference_words.count) / 2);
    Attempt own = {.sql = analysis->source->text,
                   .distance = test_set_distance(set, analysis->source->text, DISTANCE_FAR)};
    return own.distance < DISTANCE_FAR ? mend(&mending, &own) : (GoalFix){0};
}
