#include "harness/settings.h"

#include "base/regex.h"
#include "harness/kit.h"
#include "harness/lines.h"
#include "harness/reduce.h"
#include "lab/knobs.h"

enum { ASK_SECONDS = 60, WORKLOADS_A_PROFILE = 60, MOST_OFFERS = 2, LONG_TEXT = 200 };

/* Each other value of a switch or a choice, and the low end of a number. */
static const char OTHER_VALUES[] =
    "COPY (SELECT DISTINCT name, value FROM pg_settings, unnest(CASE vartype "
    "WHEN 'bool' THEN '{on,off}' WHEN 'enum' THEN enumvals WHEN 'integer' THEN ARRAY[min_val, "
    "greatest(min_val::int, 1)::text] END) value WHERE context NOT IN ('internal', 'user', "
    "'superuser') AND value <> setting ORDER BY 1, 2) TO STDOUT;";
static const char TEXT_SETTINGS[] =
    "COPY (SELECT name FROM pg_settings WHERE vartype = 'string' AND context NOT IN ('internal', "
    "'user', 'superuser') ORDER BY 1) TO STDOUT;";

static IntList aims_of(Arena *arena, const Quarry *quarry, KnobList knobs, const char *name) {
    IntList aims = {0};
    LIST_FOREACH (knob, knobs) {
        if (g_ascii_strcasecmp(knob->name, name) != 0)
            continue;
        LIST_FOREACH (goal, quarry->goals)
            LIST_FOREACH (c_name, knob->c_names)
                if (text_list_has(quarry->trails[*goal].names, *c_name) &&
                    !int_list_has(aims, *goal))
                    LIST_PUSH(arena, &aims, *goal);
    }
    return aims;
}

static void add_aimed(Arena *arena, const Quarry *quarry, Cluster *cluster, Tunings *tunings) {
    KnobList knobs = knobs_of_tree(arena, quarry->request->brief->build->tree);
    TextList pairs = regex_find_all(
        arena, cluster_send(arena, cluster, OTHER_VALUES, ASK_SECONDS).output, "^(\\w+)\t(.*)");
    for (int i = 0; i < pairs.count; i += 2) {
        Tuning tuning = {.aims = aims_of(arena, quarry, knobs, pairs.items[i])};
        LIST_PUSH(arena, &tuning.lines,
                  arena_printf(arena, "%s = '%s'", pairs.items[i], pairs.items[i + 1]));
        if (tuning.aims.count > 0)
            LIST_PUSH(arena, &tunings->tunings, tuning);
    }
}

static void add_refused(Arena *arena, Cluster *cluster, Deadline deadline, Tunings *tunings) {
    g_autofree char *long_text = g_strnfill(LONG_TEXT, 'x');
    const char *const values[] = {"no \"such, value!", long_text};
    TextList names = regex_find_all(
        arena, cluster_send(arena, cluster, TEXT_SETTINGS, ASK_SECONDS).output, "^\\w+$");
    LIST_FOREACH (name, names) {
        for (size_t i = 0; i < G_N_ELEMENTS(values) && !deadline_passed(deadline); i++) {
            const char *line = arena_printf(arena, "%s = '%s'", *name, values[i]);
            Reply reply = cluster_send(
                arena, cluster, arena_printf(arena, "ALTER SYSTEM SET %s;", line), ASK_SECONDS);
            /* That state means that no value would do. */
            if (reply.fate == FATE_FINE && reply.failed && strcmp(reply.sqlstate, "55P02") != 0)
                LIST_PUSH(arena, &tunings->refused, line);
        }
    }
}

bool tunings_find(Arena *arena, const Quarry *quarry, Tunings *tunings, Error *error) {
    const Brief *brief = quarry->request->brief;
    g_autoptr(Cluster) cluster =
        cluster_open(brief->build, &(ClusterOptions){.cancelled = brief->cancelled}, error);
    if (!cluster)
        return false;
    add_aimed(arena, quarry, cluster, tunings);
    add_refused(arena, cluster, quarry->request->deadline, tunings);
    g_auto(GStrv) profiles = g_strsplit(kit_file("profiles.conf")->bytes, "\n\n", -1);
    for (char **profile = profiles; *profile; profile++)
        LIST_PUSH(arena, &tunings->tunings, (Tuning){conf_lines(arena, *profile)});
    return true;
}

typedef struct {
    const Quarry *quarry;
    const Tunings *tunings;
    Deadline deadline;
    atomic_int next;
    atomic_int *offers; /* for each goal: one that the shelf keeps turning down is given up */
} Replay;

typedef struct {
    Arena *arena;
    Lab *lab;
    TextList statements;
    IntList gains;
} Find;

static Trial try_under(const Find *find, TextList lines) {
    lab_use_settings(find->lab, lines_joined(find->arena, lines));
    return lab_try(find->arena, find->lab, find->statements, PACE_EXACT);
}

static bool still_gains(void *context, TextList lines) {
    const Find *find = context;
    Trial trial = try_under(find, lines);
    return trial_reaches_all(&trial, find->gains);
}

static bool is_wanted(const Replay *replay, int goal) {
    return replay->offers[goal] < MOST_OFFERS &&
           !shelf_reaches(replay->quarry->request->shelf, goal);
}

/* False if the server does not run with the settings. */
static bool replay_workload(Replay *replay, Lab *lab, const Tuning *tuning,
                            const Workload *workload) {
    g_autoptr(Arena) arena = arena_new();
    Find find = {arena, lab, workload->statements};
    Trial trial = try_under(&find, tuning->lines);
    LIST_FOREACH (goal, replay->quarry->goals) {
        if (trial.distances[*goal] != 0 || !is_wanted(replay, *goal))
            continue;
        LIST_PUSH(arena, &find.gains, *goal);
        replay->offers[*goal]++;
    }
    if (find.gains.count == 0)
        return trial.ran || trial.refusal;
    trial = try_under(&find, reduce_parts(arena, tuning->lines,
                                          &(Property){still_gains, &find, replay->deadline}));
    shelf_offer(replay->quarry->request->shelf, lab,
                &(Proposal){find.statements, &trial, ORIGIN_SEARCH, workload->source});
    return true;
}

static bool serves(const Replay *replay, const Tuning *tuning, const Workload *workload) {
    LIST_FOREACH (goal, workload->aims)
        if (is_wanted(replay, *goal) &&
            (tuning->aims.count == 0 || int_list_has(tuning->aims, *goal)))
            return true;
    return false;
}

static void replay_tunings(Lab *lab, void *context) {
    Replay *replay = context;
    for (int i = 0; (i = atomic_fetch_add(&replay->next, 1)) < replay->tunings->tunings.count;) {
        const Tuning *tuning = &replay->tunings->tunings.items[i];
        /* Each has its share of the time, so that the first few do not use it all. */
        Deadline deadline =
            deadline_within(replay->deadline, MAX(deadline_seconds_left(replay->deadline) * 2 /
                                                      (replay->tunings->tunings.count - i),
                                                  1));
        int left = WORKLOADS_A_PROFILE;
        LIST_FOREACH (workload, replay->quarry->workloads)
            if (left > 0 && lab_works(lab) && !deadline_passed(deadline) &&
                serves(replay, tuning, workload))
                left = replay_workload(replay, lab, tuning, workload) ? left - 1 : 0;
    }
}

bool tunings_replay(const Quarry *quarry, const Tunings *tunings, Deadline deadline, Error *error) {
    const Brief *brief = quarry->request->brief;
    g_autofree atomic_int *offers = g_new0(atomic_int, brief->goals.count);
    Replay replay = {quarry, tunings, deadline, .offers = offers};
    return labs_run(brief, tunings->tunings.count, replay_tunings, &replay, error);
}
