#include "pgcover/harness/settings.h"

#include "base/reduce.h"
#include "base/regex.h"
#include "pgcover/harness/support.h"
#include "pgcover/patch/text.h"
#include "pgcover/trial/server_settings.h"

/* LONG_TEXT is past the length of a name. The counts are guesses that bound the time spent. */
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

static IntList aims_of(Arena *arena, const MissedGoals *missed, ServerSettingList settings,
                       const char *name) {
    IntList aims = {0};
    LIST_FOREACH (setting, settings) {
        if (g_ascii_strcasecmp(setting->name, name) != 0)
            continue;
        LIST_FOREACH (goal, missed->goals)
            LIST_FOREACH (c_name, setting->c_names)
                if (text_list_has(missed->facts[*goal].names, *c_name))
                    int_list_add(arena, &aims, *goal);
    }
    return aims;
}

static void add_aimed(Arena *arena, const MissedGoals *missed, Cluster *cluster, Tunings *tunings) {
    ServerSettingList settings =
        server_settings_of_tree(arena, missed->request->setup->build->tree);
    TextList pairs = regex_find_all(
        arena, cluster_send(arena, cluster, OTHER_VALUES, ASK_SECONDS).output, "^(\\w+)\t(.*)");
    for (int i = 0; i < pairs.count; i += 2) {
        Tuning tuning = {.aims = aims_of(arena, missed, settings, pairs.items[i])};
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
            if (reply.outcome == CLUSTER_OK && reply.failed && strcmp(reply.sqlstate, "55P02") != 0)
                LIST_PUSH(arena, &tunings->refused, line);
        }
    }
}

bool tunings_find(Arena *arena, const MissedGoals *missed, Tunings *tunings, Error *error) {
    const TrialSetup *setup = missed->request->setup;
    g_autoptr(Cluster) cluster =
        cluster_open(setup->build, &(ClusterOptions){.cancelled = setup->cancelled}, error);
    if (!cluster)
        return false;
    add_aimed(arena, missed, cluster, tunings);
    add_refused(arena, cluster, missed->request->deadline, tunings);
    g_auto(GStrv) profiles = g_strsplit(support_file("profiles.conf")->bytes, "\n\n", -1);
    for (char **profile = profiles; *profile; profile++)
        LIST_PUSH(arena, &tunings->tunings, (Tuning){conf_lines(arena, *profile)});
    return true;
}

typedef struct {
    const MissedGoals *missed;
    const Tunings *tunings;
    Deadline deadline;
    atomic_int *offers; /* for each goal: one that the store keeps turning down is given up */
} Replay;

typedef struct {
    Arena *arena;
    TrialRunner *runner;
    TextList statements;
    TextList lines; /* of settings */
    Deadline deadline;
    IntList gains;
} Find;

static TrialResult try_under(const Find *find, TextList lines) {
    trial_runner_use_settings(find->runner, conf_text(find->arena, lines));
    return trial_run(find->arena, find->runner, find->statements, TRIAL_EXACT);
}

static int drop_lines(void *context, int first, int count) {
    Find *find = context;
    if (deadline_passed(find->deadline))
        return REDUCE_STOP;
    TextList fewer = statements_without(find->arena, find->lines, first, count);
    TrialResult trial = try_under(find, fewer);
    if (trial_reaches_all(&trial, find->gains))
        find->lines = fewer;
    return find->lines.count;
}

static bool is_wanted(const Replay *replay, int goal) {
    return replay->offers[goal] < MOST_OFFERS &&
           !case_store_reaches(replay->missed->request->store, goal);
}

/* False if the server does not run with the settings. */
static bool replay_workload(Replay *replay, TrialRunner *runner, const Tuning *tuning,
                            const Workload *workload) {
    g_autoptr(Arena) arena = arena_new();
    Find find = {arena, runner, workload->statements, tuning->lines, replay->deadline};
    TrialResult trial = try_under(&find, tuning->lines);
    LIST_FOREACH (goal, replay->missed->goals) {
        if (trial.distances[*goal] != 0 || !is_wanted(replay, *goal))
            continue;
        LIST_PUSH(arena, &find.gains, *goal);
        replay->offers[*goal]++;
    }
    if (find.gains.count == 0)
        return trial.ran || trial.refusal;
    reduce_list(find.lines.count, find.lines.count, drop_lines, &find);
    trial = try_under(&find, find.lines);
    case_store_offer(replay->missed->request->store, runner,
                     &(Proposal){find.statements, &trial, ORIGIN_SEARCH, workload->source});
    return true;
}

static bool serves(const Replay *replay, const Tuning *tuning, const Workload *workload) {
    return LIST_ANY(goal, workload->aims,
                    is_wanted(replay, *goal) &&
                        (tuning->aims.count == 0 || LIST_HAS(tuning->aims, *goal)));
}

static void replay_tunings(TrialRunner *runner, void *context) {
    Replay *replay = context;
    for (int i = 0; trial_runner_take_task(runner, &i);) {
        const Tuning *tuning = &replay->tunings->tunings.items[i];
        /* Each has its share of the time, so that the first few do not use it all. */
        Deadline deadline =
            deadline_within(replay->deadline, MAX(deadline_seconds_left(replay->deadline) * 2 /
                                                      (replay->tunings->tunings.count - i),
                                                  1));
        int left = WORKLOADS_A_PROFILE;
        LIST_FOREACH (workload, replay->missed->workloads)
            if (left > 0 && trial_runner_works(runner) && !deadline_passed(deadline) &&
                serves(replay, tuning, workload))
                left = replay_workload(replay, runner, tuning, workload) ? left - 1 : 0;
    }
}

bool tunings_replay(const MissedGoals *missed, const Tunings *tunings, Deadline deadline,
                    Error *error) {
    const TrialSetup *setup = missed->request->setup;
    g_autofree atomic_int *offers = g_new0(atomic_int, setup->goals.count);
    Replay replay = {missed, tunings, deadline, .offers = offers};
    return run_in_parallel(setup, tunings->tunings.count, replay_tunings, &replay, error);
}
