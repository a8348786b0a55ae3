/* The builds that a change's cases should tell from the patched one: its base, and its mutants. */
#include "pgcover/cover/job.h"

#include "base/progress.h"
#include "base/regex.h"
#include "pgcover/cluster/variant.h"
#include "pgcover/counters/instrument.h"
#include "pgcover/patch/overlay.h"

enum { MOST_MUTATED_LINES = 24 }; /* of one change; each has up to three mutants or so */

/* A refactoring that does change behaviour has a bug, which is worth some time. */
static const double REFACTORING_BASE_WEIGHT = 0.3;

bool cover_is_refactoring(const CoverJob *job, int change) {
    const Change *own = &job->changes.items[change];
    return job->request.refactoring ||
           regex_matches(own->subject,
                         "(?i)^(refactor|simplify|clean ?up|tidy|rename|move|factor out)\\b") ||
           regex_matches(own->message,
                         "(?i)\\bno\\s+(functional|behaviou?r(al)?|user-visible)\\s+change");
}

static int owner_of(const CoverJob *job, const SourceMutant *mutant) {
    for (int change = job->changes.count - 1; change > 0; change--)
        if (change_adds_line(&job->changes.items[change], mutant->file, mutant->line))
            return change;
    return 0;
}

/* The lines of a file that the changes add, as far as they have counters. */
static IntList lines_to_mutate(const CoverJob *job, const char *file) {
    IntList lines = {0};
    LIST_FOREACH (change, job->changes) {
        int room = MOST_MUTATED_LINES;
        LIST_FOREACH (target, change->targets)
            if (target->class == TARGET_EXECUTABLE && room-- > 0 && strcmp(target->file, file) == 0)
                int_list_add(job->arena, &lines, target->line);
    }
    return lines;
}

static void add_mutants(CoverJob *job) {
    Arena *arena = job->arena;
    TextList files = {0};
    LIST_FOREACH (change, job->changes)
        LIST_FOREACH (target, change->targets)
            if (target->class == TARGET_EXECUTABLE && g_str_has_suffix(target->file, ".c"))
                text_list_add(arena, &files, target->file);
    LIST_FOREACH (file, files)
        LIST_PUSH(arena, &job->mutated,
                  mutants_write(arena, job->tree, *file, lines_to_mutate(job, *file), MUTANT_NUMBER,
                                &job->mutants));
    LIST_FOREACH (mutant, job->mutants) {
        BuildComparison comparison = {arena_printf(arena, "%s: %s", mutant->file, mutant->edit),
                                      .change = owner_of(job, mutant)};
        LIST_FOREACH (index, job->setup.comparisons.items[comparison.change].goals) {
            const LineGoal *goal = &job->setup.goals.items[*index];
            if (goal->kind != GOAL_BRANCH && goal->line == mutant->line &&
                strcmp(goal->file, mutant->file) == 0)
                LIST_PUSH(arena, &comparison.goals, *index);
        }
        LIST_PUSH(arena, &job->setup.comparisons, comparison);
    }
}

void cover_set_comparisons(CoverJob *job) {
    for (int change = 0; change < job->changes.count; change++) {
        BuildComparison base = {
            job->changes.items[change].id, .change = change,
            .weight = cover_is_refactoring(job, change) ? REFACTORING_BASE_WEIGHT : 1};
        LIST_APPEND(job->arena, &base.goals, job->work[change].goals);
        LIST_APPEND(job->arena, &base.goals, job->work[change].waypoints);
        LIST_PUSH(job->arena, &job->setup.comparisons, base);
    }
    if (cover_has_diffs(job))
        add_mutants(job);
}

/* Alone if it can be undone so, and else with the changes that follow it. */
static const Build *build_without(Arena *arena, const CoverJob *job, int change, TextList *warnings,
                                  Error *error) {
    const char *title = change_title(&job->changes.items[change]);
    const int ends[] = {change + 1, job->changes.count};
    Error failure = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(ends) - (ends[0] == ends[1]); i++) {
        Overlay overlay = {0};
        if (!overlay_without(arena, job->changes, change, ends[i], job->tree, &overlay))
            continue;
        if (overlay.count == 0)
            return NULL;
        failure = (Error){0};
        const Build *build = variant_open(
            arena, job->build, overlay, (Deadline){.cancelled = job->request.cancelled}, &failure);
        if (build && i > 0)
            LIST_PUSH(arena, warnings,
                      arena_printf(
                          arena,
                          "\"%s\" cannot be undone alone, so its base lacks the later changes too.",
                          title));
        if (!build && failure.kind != ERROR_INPUT)
            error_copy(error, &failure);
        if (build || failure.kind != ERROR_INPUT)
            return build;
    }
    LIST_PUSH(
        arena, warnings,
        arena_printf(arena, "There is no build without \"%s\": %s. Give one with --base.", title,
                     failure.kind != ERROR_NONE ? failure.message : "later edits are in the way"));
    return NULL;
}

bool cover_build_bases(Arena *arena, CoverJob *job, IntList changes, TextList *warnings,
                       Error *error) {
    g_auto(Progress) progress = progress_start_logged("bases built", changes.count, (Deadline){0});
    LIST_FOREACH (change, changes) {
        const Build *build = job->base;
        if (!build && cover_has_diffs(job) && !cover_cancelled(job) && error->kind == ERROR_NONE)
            build = build_without(arena, job, *change, warnings, error);
        job->setup.comparisons.items[*change].build = build;
        job->report.changes.items[*change].compared = build != NULL;
        if (progress.logged)
            progress_update(&progress, progress.done + 1, "%s", job->changes.items[*change].id);
    }
    return error->kind == ERROR_NONE;
}

bool cover_build_mutants(CoverJob *job, int change, Error *error) {
    BuildComparison *mutants = job->setup.comparisons.items + job->changes.count;
    int own = 0;
    for (int i = 0; i < job->mutants.count; i++)
        own += mutants[i].change == change && !mutants[i].build;
    if (own == 0)
        return true;
    Error failure = {0};
    const Build *all = variant_open(job->arena, job->build, job->mutated,
                                    (Deadline){.cancelled = job->request.cancelled}, &failure);
    if (failure.kind == ERROR_INPUT) {
        cover_warn(job, "No mutants were tried: %s.", failure.message);
        job->mutants.count = 0;
        return true;
    }
    error_copy(error, &failure);
    for (int i = 0; all && i < job->mutants.count; i++) {
        if (mutants[i].change != change)
            continue;
        Build *build = arena_copy(job->arena, all, sizeof *all);
        build->mutant = i + 1;
        mutants[i].build = build;
        mutants[i].weight = 1.0 / own;
    }
    return all != NULL;
}
