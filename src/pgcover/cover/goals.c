/* From the changes' targets to what the search aims at: lines, branches and waypoints. */
#include "pgcover/cover/job.h"

#include "base/regex.h"
#include "pgcover/patch/evaluator.h"
#include "pgcover/patch/text.h"

/* How far from a changed line with no counter the line may be that stands for it. */
enum { FARTHEST_NEIGHBOUR = 8 };

typedef struct {
    CoverJob *job;
    int change;
    const char *file;
    int line;
    const TargetContext *context; /* may be NULL */
} Place;

static bool same_blocks(LineSiteList sites, LineSiteList others) {
    return sites.items[0].routine == others.items[0].routine &&
           sites.items[0].blocks.items[0] == others.items[0].blocks.items[0];
}

/* Changes may share a goal. */
static int goal_at(Place place, GoalKind kind, LineSiteList sites) {
    CoverJob *job = place.job;
    GoalList *goals = &job->setup.goals;
    const LineGoal *known =
        LIST_FIND(each, *goals,
                  each->line == place.line && each->kind == kind &&
                      strcmp(each->file, place.file) == 0 && same_blocks(each->sites, sites));
    if (known)
        return (int)(known - goals->items);
    /* Nothing seeks a waypoint, so it needs no way in. */
    const CodeIndex *index = kind == GOAL_WAYPOINT ? NULL : analyzer_index(job->analyzer);
    LineGoal goal =
        goal_of_sites(job->arena, job->build->map, index, place.file, place.line, sites);
    if (!index && goal.routes.count > 0)
        goal.routes.items[0].function =
            code_function_at(analyzer_index(job->analyzer), place.file, place.line);
    goal.kind = kind;
    goal.change = place.change;
    const LineGoal *last = goals->count > 0 ? &goals->items[goals->count - 1] : NULL;
    if (last)
        goal.group =
            last->group + (last->change != place.change || strcmp(last->file, goal.file) != 0);
    LIST_PUSH(job->arena, goals, goal);
    LIST_PUSH(job->arena, &job->contexts, place.context);
    return goals->count - 1;
}

static int add_goal(Place place, GoalKind kind, LineSiteList sites) {
    CoverJob *job = place.job;
    if (coverage_reaches(job->build->startup, sites))
        return NO_GOAL;
    int goal = goal_at(place, kind, sites);
    int_list_add(job->arena, &job->work[place.change].goals, goal);
    return goal;
}

/* The decisions within Assert, ereport, foreach and their like are not the change's. */
static bool has_own_decisions(Place place) {
    const char *code = tree_line(place.job->tree, place.file, place.line) ?: "";
    const char *before = tree_line(place.job->tree, place.file, place.line - 1) ?: "";
    return !regex_matches(code, "\\b(Assert\\w*|ereport|elog|ereturn|errsave) ?\\(") &&
           (regex_matches(code, "\\b(if|while|for) ?\\(|&&|\\|\\||\\?( |$)") ||
            regex_matches(before, "(&&|\\|\\|)\\s*$"));
}

static void add_branches(Place place, TargetGoals *goals, BranchOutcomes *outcomes) {
    CoverJob *job = place.job;
    BranchSitesList branches =
        counter_map_branches(job->arena, job->build->map, place.file, place.line);
    outcomes->count = MIN(branches.count, MOST_BRANCHES);
    for (int i = 0; i < outcomes->count; i++) {
        int goal = add_goal(place, GOAL_BRANCH, branches.items[i]);
        LIST_PUSH(job->arena, &goals->branches, goal);
        outcomes->taken |= (uint64_t)(goal == NO_GOAL) << i;
    }
    outcomes->in_suite = outcomes->taken;
}

static void add_target(CoverJob *job, int change, int index) {
    ReportChange *reported = &job->report.changes.items[change];
    const Target *target = &reported->change->targets.items[index];
    TargetGoals *goals = &job->work[change].targets[index];
    goals->line = NO_GOAL;
    if (target->class != TARGET_EXECUTABLE)
        return;
    Place place = {job, change, target->file, target->line,
                   reported->context ? &reported->context->targets[index] : NULL};
    goals->line = add_goal(place, GOAL_LINE,
                           counter_map_sites(job->arena, job->build->map, place.file, place.line));
    if (goals->line == NO_GOAL)
        reported->outcomes[index] = (TargetOutcome){STATUS_STARTUP, .in_suite = KNOWN_YES};
    if (cover_has_diffs(job) && has_own_decisions(place))
        add_branches(place, goals, &reported->branches[index]);
}

/* The nearest line of the same function that has a counter, looking back first. */
static void add_waypoint_near(Place place) {
    CoverJob *job = place.job;
    ChangeWork *work = &job->work[place.change];
    const CodeFunction *function =
        code_function_at(analyzer_index(job->analyzer), place.file, place.line);
    for (int step = 0, origin = place.line; function && step <= 2 * FARTHEST_NEIGHBOUR; step++) {
        place.line =
            step <= FARTHEST_NEIGHBOUR ? origin - step : origin + step - FARTHEST_NEIGHBOUR;
        LineSiteList sites = counter_map_sites(job->arena, job->build->map, place.file, place.line);
        if (sites.count == 0 || place.line < function->first_line ||
            place.line > function->last_line)
            continue;
        /* Who lists lines has said which are wanted. */
        bool sought = cover_has_diffs(job) && !coverage_reaches(job->build->startup, sites);
        const LineGoal *goals = job->setup.goals.items;
        if (!LIST_ANY(goal, work->goals,
                      goals[*goal].kind == GOAL_LINE && goals[*goal].line == place.line &&
                          strcmp(goals[*goal].file, place.file) == 0))
            int_list_add(job->arena, &work->waypoints,
                         goal_at(place, sought ? GOAL_NEIGHBOUR : GOAL_WAYPOINT, sites));
        return;
    }
}

static bool is_code(Arena *arena, const char *text) {
    const char *code = text_trim(arena, text);
    return *code && !line_is_comment(code) && !line_is_control(code);
}

/* Lines that start-up runs, that have no counter, or that are gone, change behaviour too. */
static void add_waypoints(CoverJob *job, int change) {
    const Change *own = &job->changes.items[change];
    LIST_FOREACH (target, own->targets)
        if (target->class == TARGET_EXECUTABLE)
            add_waypoint_near((Place){job, change, target->file, target->line});
    LIST_FOREACH (file, own->files)
        LIST_FOREACH (hunk, file->hunks) {
            bool after_removal = false;
            LIST_FOREACH (line, hunk->lines) {
                if (line->tree_line > 0 &&
                    (after_removal || (line->mark == '+' && is_code(job->arena, line->text))))
                    add_waypoint_near((Place){job, change, file->new_path, line->tree_line});
                after_removal =
                    line->mark == '-' && (after_removal || is_code(job->arena, line->text));
            }
        }
}

void cover_set_goals(CoverJob *job) {
    job->work = ARENA_ARRAY(job->arena, ChangeWork, job->changes.count);
    for (int change = 0; change < job->changes.count; change++) {
        int targets = job->changes.items[change].targets.count;
        job->work[change] = (ChangeWork){ARENA_ARRAY(job->arena, TargetGoals, targets),
                                         .arena = arena_new_child(job->arena)};
        for (int target = 0; target < targets; target++)
            add_target(job, change, target);
        if (cover_has_diffs(job) || job->request.base)
            add_waypoints(job, change);
    }
}
