#include "harness/agenda.h"

#include "base/regex.h"

#include <math.h>

enum {
    MOST_AIMED_TRIES = 10,
    SCRIPT_BYTES_A_SECOND = 1500,
    USUAL_WORDS = 150,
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
} Standing;

struct Agenda {
    Arena *arena;
    const Quarry *quarry;
    const Brief *brief;
    LIST(Attempt *) attempts;
    Standing *standings;
    GMutex lock;
};

#define HOLD(agenda) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(agenda)->lock)

static void hope(Agenda *agenda, Attempt *attempt, int goal, double odds) {
    if (odds > 0)
        LIST_PUSH(agenda->arena, &attempt->hopes, (Hope){goal, odds});
}

static double guess_seconds(const Draft *draft, const HarnessTest *test) {
    if (draft->kind == DRAFT_SPEC)
        return 0.4 +
               0.02 * (draft->spec.permutations.count > 0 ? draft->spec.permutations.count : 50);
    return 1.5 +
           (draft->kind == DRAFT_SCRIPT ? (double)strlen(test->text) / SCRIPT_BYTES_A_SECOND : 0);
}

/* If it has run before, what it did then takes the place of all guesses. Returns that, or NULL. */
static const Footprint *add(Arena *scratch, Agenda *agenda, Attempt attempt) {
    HarnessTest test = draft_test(scratch, &attempt.draft, agenda->brief->build->major);
    const Footprint *footprint = footprint_load(scratch, agenda->brief->build, &test);
    attempt.seconds =
        footprint ? footprint_seconds(footprint) : guess_seconds(&attempt.draft, &test);
    if (footprint) {
        attempt = (Attempt){attempt.draft, attempt.seconds};
        LIST_FOREACH (goal, agenda->quarry->goals)
            hope(agenda, &attempt, *goal,
                 KNOWN * footprint_may_reach(footprint, &agenda->brief->goals.items[*goal]));
    }
    if (attempt.hopes.count > 0)
        LIST_PUSH(agenda->arena, &agenda->attempts,
                  arena_copy(agenda->arena, &attempt, sizeof attempt));
    return footprint;
}

static void add_aimed(Agenda *agenda, Attempt attempt) {
    g_autoptr(Arena) scratch = arena_new();
    attempt.aimed = true;
    if (attempt.hopes.count > 0)
        add(scratch, agenda, attempt);
}

static Draft scenario_draft(Agenda *agenda, const EmbeddedFile *scenario, TextList workload,
                            const char *source) {
    const char *name = arena_printf(agenda->arena, "the scenario %.*s",
                                    (int)strcspn(scenario->name, "."), scenario->name);
    return (Draft){DRAFT_SCENARIO, ORIGIN_TEMPLATE,
                   source ? arena_printf(agenda->arena, "%s, with %s", name, source) : name,
                   .scenario = scenario,
                   .workload = scenario_uses(scenario, "$workload") ? workload : (TextList){0}};
}

static bool share_any(TextList some, TextList others) {
    LIST_FOREACH (text, some)
        if (text_list_has(others, *text))
            return true;
    return false;
}

/* A goal's own workloads go into a scenario that came nearer than plain SQL, or meets its guard. */
static void add_sequels(Agenda *agenda, const Draft *draft, const Footprint *footprint) {
    g_autoptr(Arena) scratch = arena_new();
    const char *concerns = text_list_join(
        scratch, regex_find_all(scratch, draft->scenario->bytes, "^# Concerns:(.*)"), " ");
    TextList conditions = regex_find_all(scratch, concerns, "\\w*[A-Z]\\w*|\\bsuperuser\\w*");
    LIST_FOREACH (workload, agenda->quarry->workloads) {
        Attempt sequel = {
            scenario_draft(agenda, draft->scenario, workload->statements, workload->source)};
        LIST_FOREACH (goal, workload->aims) {
            const Trail *trail = &agenda->quarry->trails[*goal];
            Distance distance = footprint_distance(footprint, &agenda->brief->goals.items[*goal]);
            if (distance < trail->plain)
                hope(agenda, &sequel, *goal,
                     (workload->writes_wal ? 8 : 1) * LIKELY / (distance + 4));
            else if (!workload->writes_wal && share_any(conditions, trail->conditions))
                hope(agenda, &sequel, *goal, LIKELY / (trail->plain + 1));
        }
        add_aimed(agenda, sequel);
    }
}

static void add_races(Agenda *agenda) {
    g_autoptr(Arena) scratch = arena_new();
    TextList concerns = stems_of(scratch, RACE_CONCERNS);
    LIST_FOREACH (workload, agenda->quarry->workloads) {
        DraftList races =
            drafts_of_race(agenda->arena, workload->statements,
                           arena_printf(agenda->arena, "a race over %s", workload->source));
        LIST_FOREACH (race, races) {
            Attempt attempt = {*race};
            LIST_FOREACH (goal, workload->aims) {
                const Trail *trail = &agenda->quarry->trails[*goal];
                const char *conditions = text_list_join(scratch, trail->conditions, " ");
                bool apt = share_any(concerns, trail->words) ||
                           share_any(concerns, stems_of(scratch, conditions));
                hope(agenda, &attempt, *goal, apt ? POSSIBLE * 2 : 0);
            }
            add_aimed(agenda, attempt);
        }
    }
}

/*
 * A scenario does much at once, though all but its plain form mostly do the same again. The tests
 * of client programs ask little of the server.
 */
static double breadth_of(const Draft *draft) {
    if (draft->kind == DRAFT_SCRIPT)
        return g_str_has_prefix(draft->source, "src/bin/") ? 0.5 : 2;
    return draft->scenario && (draft->settings.count == 0 || draft->workload.count == 0) ? 10 : 1;
}

/* Rare words that a draft has in common with a goal count most. */
static void hope_by_words(Agenda *agenda, Attempt *attempts, int count) {
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GHashTable) users = g_hash_table_new(g_str_hash, g_str_equal);
    double *wordiness = ARENA_ARRAY(scratch, double, count);
    for (int i = 0; i < count; i++) {
        const Draft *draft = &attempts[i].draft;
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
    LIST_FOREACH (goal, agenda->quarry->goals) {
        g_autofree double *kinship = g_new0(double, count);
        LIST_FOREACH (word, agenda->quarry->trails[*goal].words) {
            const IntList *list = g_hash_table_lookup(users, *word);
            for (int i = 0; list && i < list->count; i++)
                kinship[list->items[i]] += log((double)count / list->count);
        }
        for (int i = 0; i < count; i++)
            hope(agenda, &attempts[i], *goal,
                 breadth_of(&attempts[i].draft) *
                     MIN(UNLIKELY * (1 + kinship[i] * kinship[i] / wordiness[i]), LIKELY / 10));
    }
}

typedef LIST(Attempt) AttemptList;

static void add_scenario(Agenda *agenda, const EmbeddedFile *scenario, const Tunings *tunings,
                         AttemptList *unaimed) {
    Attempt plain = {scenario_draft(agenda, scenario, agenda->quarry->general, NULL),
                     .has_sequels = scenario_uses(scenario, "$workload")};
    /* With no workload, the settings are themselves what is tested. */
    if (scenario_uses(scenario, "$settings") && !plain.has_sequels)
        plain.draft.settings = tunings->refused;
    LIST_PUSH(agenda->arena, unaimed, plain);
    if (!scenario_uses(scenario, "$settings") || !plain.has_sequels)
        return;
    LIST_FOREACH (tuning, tunings->tunings) {
        Attempt tuned = {plain.draft};
        tuned.draft.settings = tuning->lines;
        LIST_FOREACH (goal, tuning->aims)
            hope(agenda, &tuned, *goal, POSSIBLE);
        if (tuning->aims.count > 0)
            add_aimed(agenda, tuned);
        else
            LIST_PUSH(agenda->arena, unaimed, tuned);
    }
}

Agenda *agenda_new(const Quarry *quarry, const Tunings *tunings, bool with_scripts) {
    const Brief *brief = quarry->request->brief;
    Arena *arena = arena_new();
    Agenda *agenda = ARENA_NEW(arena, Agenda);
    *agenda = (Agenda){arena, quarry, brief,
                       .standings = ARENA_ARRAY(arena, Standing, brief->goals.count)};
    for (int goal = 0; goal < brief->goals.count; goal++)
        agenda->standings[goal] =
            (Standing){UNREACHED, .closed = shelf_reaches(quarry->request->shelf, goal)};

    AttemptList unaimed = {0};
    for (const EmbeddedFile *file = KIT_FILES; with_scripts && file->name; file++)
        if (is_scenario(file))
            add_scenario(agenda, file, tunings, &unaimed);
    DraftList mined = drafts_of_corpus(arena, quarry->request->corpus ? quarry->request->corpus
                                                                      : brief->build->tree);
    LIST_FOREACH (draft, mined)
        if (with_scripts || draft->kind == DRAFT_SPEC)
            LIST_PUSH(arena, &unaimed, (Attempt){*draft});
    hope_by_words(agenda, unaimed.items, unaimed.count);
    LIST_FOREACH (attempt, unaimed) {
        g_autoptr(Arena) scratch = arena_new();
        const Footprint *footprint = add(scratch, agenda, *attempt);
        if (footprint && attempt->has_sequels)
            add_sequels(agenda, &attempt->draft, footprint);
    }
    add_races(agenda);
    return agenda;
}

void agenda_free(Agenda *agenda) {
    if (agenda)
        arena_free(agenda->arena);
}

/* A goal that is reached already is worth a run only if a simpler kind is known to reach it too. */
static double promise_of(const Agenda *agenda, const Attempt *attempt) {
    double sum = 0;
    LIST_FOREACH (hope, attempt->hopes) {
        const Standing *standing = &agenda->standings[hope->goal];
        bool wanted = standing->simplest == UNREACHED ||
                      (hope->odds >= KNOWN && (int)attempt->draft.kind < standing->simplest);
        int tries = attempt->aimed ? standing->aimed_tries : 0;
        if (wanted && !standing->closed && tries < MOST_AIMED_TRIES)
            sum += hope->odds / (1 + tries);
    }
    return sum / attempt->seconds;
}

Attempt *agenda_take(Agenda *agenda, double seconds) {
    HOLD(agenda);
    Attempt *best = NULL;
    double most = 0;
    LIST_FOREACH (attempt, agenda->attempts) {
        double promise =
            (*attempt)->taken || (*attempt)->seconds > seconds ? 0 : promise_of(agenda, *attempt);
        if (promise > most) {
            most = promise;
            best = *attempt;
        }
    }
    if (!best)
        return NULL;
    best->taken = true;
    LIST_FOREACH (hope, best->hopes)
        agenda->standings[hope->goal].aimed_tries += best->aimed;
    return best;
}

static void note_reached(Agenda *agenda, const Attempt *attempt) {
    LIST_FOREACH (goal, attempt->reached)
        agenda->standings[*goal].simplest =
            MIN(agenda->standings[*goal].simplest, (int)attempt->draft.kind);
}

void agenda_settle(Agenda *agenda, Attempt *attempt, const Footprint *footprint, IntList reached,
                   const char *output) {
    HOLD(agenda);
    attempt->seconds = footprint_seconds(footprint);
    LIST_APPEND(agenda->arena, &attempt->reached, reached);
    attempt->output = reached.count > 0 ? arena_strdup(agenda->arena, output) : NULL;
    note_reached(agenda, attempt);
    if (attempt->has_sequels)
        add_sequels(agenda, &attempt->draft, footprint);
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

static PickList cover_greedily(Arena *arena, const Agenda *agenda) {
    bool *held = ARENA_ARRAY(arena, bool, agenda->brief->goals.count);
    for (int goal = 0; goal < agenda->brief->goals.count; goal++)
        held[goal] = agenda->standings[goal].closed;
    for (PickList picks = {0};;) {
        Pick best = {0};
        LIST_FOREACH (attempt, agenda->attempts) {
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

PickList agenda_preview(Arena *arena, Agenda *agenda) {
    HOLD(agenda);
    return cover_greedily(arena, agenda);
}

PickList agenda_choose(Arena *arena, Agenda *agenda) {
    HOLD(agenda);
    PickList picks = cover_greedily(arena, agenda);
    for (int goal = 0; goal < agenda->brief->goals.count; goal++)
        agenda->standings[goal].simplest = UNREACHED;
    LIST_FOREACH (attempt, agenda->attempts) {
        LIST_FOREACH (pick, picks)
            if (pick->draft == &(*attempt)->draft)
                (*attempt)->reached.count = 0;
        note_reached(agenda, *attempt);
    }
    return picks;
}

void agenda_close(Agenda *agenda, IntList goals) {
    HOLD(agenda);
    LIST_FOREACH (goal, goals)
        agenda->standings[*goal].closed = true;
}
