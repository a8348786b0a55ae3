#include "pgcover/harness/draft_queue.h"

#include "base/regex.h"
#include "pgcover/patch/text.h"

#include <math.h>

enum {
    MOST_AIMED_TRIES = 10, /* for one goal; a guess */
    SCRIPT_BYTES_A_SECOND = 1500,
    USUAL_WORDS = 150, /* in a draft: a longer one shares more words by chance */
    UNREACHED = DRAFT_SCRIPT + 1
};

/* Rough odds that a draft reaches a goal. Only their order matters. */
static const double KNOWN = 0.9, LIKELY = 0.3, POSSIBLE = 0.02, UNLIKELY = 0.001;

static const char RACE_CONCERNS[] =
    "EvalPlanQual EPQ recheck concurrent wait lock updated deleted serialization";

typedef struct {
    int simplest; /* the kind of the simplest draft that reaches it, or UNREACHED */
    int aimed_tries;
    bool closed;
} GoalState;

struct DraftQueue {
    Arena *arena;
    const MissedGoals *missed;
    const TrialSetup *setup;
    LIST(QueuedDraft *) attempts;
    GoalState *states;
    GMutex lock;
};

#define HOLD(queue) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(queue)->lock)

static void add_chance(DraftQueue *queue, QueuedDraft *attempt, int goal, double odds) {
    if (odds > 0)
        LIST_PUSH(queue->arena, &attempt->chances, (GoalChance){goal, odds});
}

/* Rough: a start, and then a time for each permutation or byte. A first run replaces it. */
static double guess_seconds(const TestDraft *draft, const HarnessTest *test) {
    if (draft->kind == DRAFT_SPEC)
        return 0.4 +
               0.02 * (draft->spec.permutations.count > 0 ? draft->spec.permutations.count : 50);
    return 1.5 +
           (draft->kind == DRAFT_SCRIPT ? (double)strlen(test->text) / SCRIPT_BYTES_A_SECOND : 0);
}

/* If it has run before, what it did then takes the place of all guesses. Returns that, or NULL. */
static const SavedCoverage *add(Arena *scratch, DraftQueue *queue, QueuedDraft attempt) {
    HarnessTest test = draft_test(scratch, &attempt.draft, queue->setup->build->major);
    const SavedCoverage *saved = saved_coverage_load(scratch, queue->setup->build, &test);
    attempt.seconds = saved ? saved_coverage_seconds(saved) : guess_seconds(&attempt.draft, &test);
    if (saved) {
        attempt = (QueuedDraft){attempt.draft, attempt.seconds};
        LIST_FOREACH (goal, queue->missed->goals)
            add_chance(queue, &attempt, *goal,
                       KNOWN * saved_coverage_may_reach(saved, &queue->setup->goals.items[*goal]));
    }
    if (attempt.chances.count > 0)
        LIST_PUSH(queue->arena, &queue->attempts,
                  arena_copy(queue->arena, &attempt, sizeof attempt));
    return saved;
}

static void add_aimed(DraftQueue *queue, QueuedDraft attempt) {
    g_autoptr(Arena) scratch = arena_new();
    attempt.aimed = true;
    if (attempt.chances.count > 0)
        add(scratch, queue, attempt);
}

static TestDraft scenario_draft(DraftQueue *queue, const EmbeddedFile *scenario, TextList workload,
                                const char *source) {
    const char *name = arena_printf(queue->arena, "the scenario %.*s",
                                    (int)strcspn(scenario->name, "."), scenario->name);
    return (TestDraft){DRAFT_SCENARIO, ORIGIN_TEMPLATE,
                       source ? arena_printf(queue->arena, "%s, with %s", name, source) : name,
                       .scenario = scenario,
                       .workload = scenario_uses(scenario, "$workload") ? workload : (TextList){0}};
}

/* A goal's own workloads go into a scenario that came nearer than plain SQL, or meets its guard. */
static void add_follow_ups(DraftQueue *queue, const TestDraft *draft, const SavedCoverage *saved) {
    g_autoptr(Arena) scratch = arena_new();
    const char *concerns = text_list_join(
        scratch, regex_find_all(scratch, draft->scenario->bytes, "^# Concerns:(.*)"), " ");
    TextList conditions = regex_find_all(scratch, concerns, "\\w*[A-Z]\\w*|\\bsuperuser\\w*");
    LIST_FOREACH (workload, queue->missed->workloads) {
        QueuedDraft follow_up = {
            scenario_draft(queue, draft->scenario, workload->statements, workload->source)};
        LIST_FOREACH (goal, workload->aims) {
            const GoalFacts *facts = &queue->missed->facts[*goal];
            Distance distance = saved_coverage_distance(saved, &queue->setup->goals.items[*goal]);
            /* Guesses: likelier if nearer, and most if it writes the WAL that is read. */
            if (distance < facts->plain)
                add_chance(queue, &follow_up, *goal,
                           (workload->writes_wal ? 8 : 1) * LIKELY / (distance + 4));
            else if (!workload->writes_wal && text_lists_overlap(conditions, facts->conditions))
                add_chance(queue, &follow_up, *goal, LIKELY / (facts->plain + 1));
        }
        add_aimed(queue, follow_up);
    }
}

static void add_races(DraftQueue *queue) {
    g_autoptr(Arena) scratch = arena_new();
    TextList concerns = stems_of(scratch, RACE_CONCERNS);
    LIST_FOREACH (workload, queue->missed->workloads) {
        TestDraftList races =
            drafts_of_race(queue->arena, workload->statements,
                           arena_printf(queue->arena, "a race over %s", workload->source));
        LIST_FOREACH (race, races) {
            QueuedDraft attempt = {*race};
            LIST_FOREACH (goal, workload->aims) {
                const GoalFacts *facts = &queue->missed->facts[*goal];
                const char *conditions = text_list_join(scratch, facts->conditions, " ");
                bool apt = text_lists_overlap(concerns, facts->words) ||
                           text_lists_overlap(concerns, stems_of(scratch, conditions));
                add_chance(queue, &attempt, *goal, apt ? POSSIBLE * 2 : 0);
            }
            add_aimed(queue, attempt);
        }
    }
}

/*
 * A scenario does much at once, though all but its plain form mostly do the same again. The tests
 * of client programs ask little of the server.
 */
static double breadth_of(const TestDraft *draft) {
    if (draft->kind == DRAFT_SCRIPT)
        return g_str_has_prefix(draft->source, "src/bin/") ? 0.5 : 2;
    return draft->scenario && (draft->settings.count == 0 || draft->workload.count == 0) ? 10 : 1;
}

/*
 * Words that a draft shares with a goal count by their rarity (inverse document frequency). The cap
 * keeps such a guess below the odds of a draft that was seen to come near.
 */
static void add_chances_by_words(DraftQueue *queue, QueuedDraft *attempts, int count) {
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GHashTable) users = g_hash_table_new(g_str_hash, g_str_equal);
    double *wordiness = ARENA_ARRAY(scratch, double, count);
    for (int i = 0; i < count; i++) {
        if (setup_cancelled(queue->setup))
            return;
        const TestDraft *draft = &attempts[i].draft;
        const char *text =
            draft->scenario ? draft->scenario->bytes : draft_test(scratch, draft, 0).text;
        TextList words =
            stems_of(scratch, arena_printf(scratch, "%s %s %s", draft->source,
                                           text_list_join(scratch, draft->settings, " "), text));
        wordiness[i] = MAX((double)words.count / USUAL_WORDS, 0.5);
        LIST_FOREACH (word, words) {
            if (!g_hash_table_contains(users, *word))
                g_hash_table_insert(users, (char *)*word, ARENA_NEW(scratch, IntList));
            IntList *list = g_hash_table_lookup(users, *word);
            LIST_PUSH(scratch, list, i);
        }
    }
    LIST_FOREACH (goal, queue->missed->goals) {
        g_autofree double *similarity = g_new0(double, count);
        LIST_FOREACH (word, queue->missed->facts[*goal].words) {
            const IntList *list = g_hash_table_lookup(users, *word);
            for (int i = 0; list && i < list->count; i++)
                similarity[list->items[i]] += log((double)count / list->count);
        }
        for (int i = 0; i < count; i++)
            add_chance(queue, &attempts[i], *goal,
                       breadth_of(&attempts[i].draft) *
                           MIN(UNLIKELY * (1 + similarity[i] * similarity[i] / wordiness[i]),
                               LIKELY / 10));
    }
}

typedef LIST(QueuedDraft) QueuedDraftList;

static void add_scenario(DraftQueue *queue, const EmbeddedFile *scenario, const Tunings *tunings,
                         QueuedDraftList *unaimed) {
    QueuedDraft plain = {scenario_draft(queue, scenario, queue->missed->general, NULL),
                         .has_follow_ups = scenario_uses(scenario, "$workload")};
    /* With no workload, the settings are themselves what is tested. */
    if (scenario_uses(scenario, "$settings") && !plain.has_follow_ups)
        plain.draft.settings = tunings->refused;
    LIST_PUSH(queue->arena, unaimed, plain);
    if (!scenario_uses(scenario, "$settings") || !plain.has_follow_ups)
        return;
    LIST_FOREACH (tuning, tunings->tunings) {
        QueuedDraft tuned = {plain.draft};
        tuned.draft.settings = tuning->lines;
        LIST_FOREACH (goal, tuning->aims)
            add_chance(queue, &tuned, *goal, POSSIBLE);
        if (tuning->aims.count > 0)
            add_aimed(queue, tuned);
        else
            LIST_PUSH(queue->arena, unaimed, tuned);
    }
}

DraftQueue *draft_queue_new(Arena *parent, const MissedGoals *missed, const Tunings *tunings,
                            bool with_scripts) {
    const TrialSetup *setup = missed->request->setup;
    Arena *arena = arena_new_child(parent);
    DraftQueue *queue = ARENA_MAKE(arena, DraftQueue, arena, missed, setup,
                                   .states = ARENA_ARRAY(arena, GoalState, setup->goals.count));
    for (int goal = 0; goal < setup->goals.count; goal++)
        queue->states[goal] =
            (GoalState){UNREACHED, .closed = case_store_reaches(missed->request->store, goal)};

    QueuedDraftList unaimed = {0};
    for (const EmbeddedFile *file = SUPPORT_FILES; with_scripts && file->name; file++)
        if (is_scenario(file))
            add_scenario(queue, file, tunings, &unaimed);
    TestDraftList mined = drafts_of_corpus(arena, missed->request->corpus ? missed->request->corpus
                                                                          : setup->build->tree);
    LIST_FOREACH (draft, mined)
        if (with_scripts || draft->kind == DRAFT_SPEC)
            LIST_PUSH(arena, &unaimed, (QueuedDraft){*draft});
    add_chances_by_words(queue, unaimed.items, unaimed.count);
    LIST_FOREACH (attempt, unaimed) {
        if (setup_cancelled(setup))
            return queue;
        g_autoptr(Arena) scratch = arena_new();
        const SavedCoverage *saved = add(scratch, queue, *attempt);
        if (saved && attempt->has_follow_ups)
            add_follow_ups(queue, &attempt->draft, saved);
    }
    add_races(queue);
    return queue;
}

/* A goal that is reached already is worth a run only if a simpler kind is known to reach it too. */
static double priority_of(const DraftQueue *queue, const QueuedDraft *attempt) {
    double sum = 0;
    LIST_FOREACH (chance, attempt->chances) {
        const GoalState *state = &queue->states[chance->goal];
        bool wanted = state->simplest == UNREACHED ||
                      (chance->odds >= KNOWN && (int)attempt->draft.kind < state->simplest);
        int tries = attempt->aimed ? state->aimed_tries : 0;
        if (wanted && !state->closed && tries < MOST_AIMED_TRIES)
            sum += chance->odds / (1 + tries);
    }
    return sum / attempt->seconds;
}

QueuedDraft *draft_queue_take(DraftQueue *queue, double seconds) {
    HOLD(queue);
    QueuedDraft *best = NULL;
    double most = 0;
    LIST_FOREACH (attempt, queue->attempts) {
        double priority =
            (*attempt)->taken || (*attempt)->seconds > seconds ? 0 : priority_of(queue, *attempt);
        if (priority > most) {
            most = priority;
            best = *attempt;
        }
    }
    if (!best)
        return NULL;
    best->taken = true;
    LIST_FOREACH (chance, best->chances)
        queue->states[chance->goal].aimed_tries += best->aimed;
    return best;
}

static void note_reached(DraftQueue *queue, const QueuedDraft *attempt) {
    LIST_FOREACH (goal, attempt->reached)
        queue->states[*goal].simplest =
            MIN(queue->states[*goal].simplest, (int)attempt->draft.kind);
}

void draft_queue_record(DraftQueue *queue, QueuedDraft *attempt, const SavedCoverage *saved,
                        IntList reached, const char *output) {
    HOLD(queue);
    attempt->seconds = saved_coverage_seconds(saved);
    LIST_APPEND(queue->arena, &attempt->reached, reached);
    attempt->output = reached.count > 0 ? arena_strdup(queue->arena, output) : NULL;
    note_reached(queue, attempt);
    if (attempt->has_follow_ups)
        add_follow_ups(queue, &attempt->draft, saved);
}

static IntList not_yet(Arena *arena, IntList goals, const bool *held) {
    IntList rest = {0};
    LIST_FOREACH (goal, goals)
        if (!held[*goal])
            LIST_PUSH(arena, &rest, *goal);
    return rest;
}

static bool is_better(const Pick *pick, const Pick *other) {
    if (!other->draft || pick->draft->kind != other->draft->kind)
        return !other->draft || pick->draft->kind < other->draft->kind;
    return pick->goals.count != other->goals.count ? pick->goals.count > other->goals.count
                                                   : pick->seconds < other->seconds;
}

/* Greedy set cover: the simplest kind first, then the most goals, then the shortest run. */
static PickList cover_greedily(Arena *arena, const DraftQueue *queue) {
    bool *held = ARENA_ARRAY(arena, bool, queue->setup->goals.count);
    for (int goal = 0; goal < queue->setup->goals.count; goal++)
        held[goal] = queue->states[goal].closed;
    for (PickList picks = {0};;) {
        Pick best = {0};
        LIST_FOREACH (attempt, queue->attempts) {
            Pick pick = {&(*attempt)->draft, not_yet(arena, (*attempt)->reached, held),
                         (*attempt)->seconds, (*attempt)->reached, (*attempt)->output};
            if (pick.goals.count > 0 && is_better(&pick, &best))
                best = pick;
        }
        if (!best.draft)
            return picks;
        LIST_PUSH(arena, &picks, best);
        LIST_FOREACH (goal, best.goals)
            held[*goal] = true;
    }
}

PickList draft_queue_preview(Arena *arena, DraftQueue *queue) {
    HOLD(queue);
    return cover_greedily(arena, queue);
}

PickList draft_queue_choose(Arena *arena, DraftQueue *queue) {
    HOLD(queue);
    PickList picks = cover_greedily(arena, queue);
    for (int goal = 0; goal < queue->setup->goals.count; goal++)
        queue->states[goal].simplest = UNREACHED;
    LIST_FOREACH (attempt, queue->attempts) {
        LIST_FOREACH (pick, picks)
            if (pick->draft == &(*attempt)->draft)
                (*attempt)->reached.count = 0;
        note_reached(queue, *attempt);
    }
    return picks;
}

void draft_queue_close(DraftQueue *queue, IntList goals) {
    HOLD(queue);
    LIST_FOREACH (goal, goals)
        queue->states[*goal].closed = true;
}
