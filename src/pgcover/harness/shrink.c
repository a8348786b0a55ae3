/* Each kind of draft loses its parts in passes, those first that save most time. */
#include "base/reduce.h"
#include "base/regex.h"
#include "pgcover/corpus/effect.h"
#include "pgcover/harness/draft.h"

typedef struct Shrinker Shrinker;

/* Puts the parts that are left into a copy of the best draft. False if it is not worth a run. */
typedef bool (*Fit)(const Shrinker *shrinker, TestDraft *draft, TextList parts);

struct Shrinker {
    Arena *arena;
    DraftTrial trial;
    void *context;
    Deadline deadline;
    TestDraft best;
    int complaints; /* in its output; a smaller spec must not work by a new error */

    Fit fit;
    TestDraft start; /* the best when the pass began */
    TextList all;    /* the parts then */
    TextList left;   /* of those */
    int permutation; /* the one whose steps these are */
};

static int count_complaints(Arena *arena, const char *output) {
    return regex_find_all(arena, output, "ERROR: |WARNING: | failed: ").count;
}

/* A statement goes with the one that made what it mentions. */
static bool fit_workload(const Shrinker *shrinker, TestDraft *draft, TextList parts) {
    Arena *arena = shrinker->arena;
    TextList gone = {0};
    draft->workload = (TextList){0};
    int next = 0;
    LIST_FOREACH (text, shrinker->all) {
        PsqlStatement statement = statement_read(arena, *text);
        Effect effect = effect_of(arena, &statement);
        bool kept = next < parts.count && parts.items[next] == *text;
        next += kept;
        LIST_FOREACH (name, gone)
            kept &= !text_list_has(effect.mentions, *name);
        if (kept)
            LIST_PUSH(arena, &draft->workload, *text);
        else if (effect.kind == EFFECT_CREATE)
            LIST_APPEND(arena, &gone, effect.made);
    }
    return true;
}

static bool still_holds(Shrinker *shrinker, TextList parts) {
    TestDraft draft = shrinker->start;
    if (!shrinker->fit(shrinker, &draft, parts))
        return false;
    if (shrinker->fit == fit_workload && draft.workload.count == shrinker->best.workload.count)
        return true; /* they had gone already */
    const char *output = shrinker->trial(shrinker->context, &draft);
    if (!output || count_complaints(shrinker->arena, output) > shrinker->complaints)
        return false;
    shrinker->best = draft;
    shrinker->complaints = count_complaints(shrinker->arena, output);
    return true;
}

static void begin_pass(Shrinker *shrinker, TextList parts, Fit fit) {
    shrinker->fit = fit;
    shrinker->start = shrinker->best;
    shrinker->all = shrinker->left = parts;
}

static int drop_run(void *context, int first, int count) {
    Shrinker *shrinker = context;
    if (deadline_passed(shrinker->deadline))
        return REDUCE_STOP;
    TextList fewer = statements_without(shrinker->arena, shrinker->left, first, count);
    if (still_holds(shrinker, fewer))
        shrinker->left = fewer;
    return shrinker->left.count;
}

static void drop(Shrinker *shrinker, TextList parts, Fit fit) {
    begin_pass(shrinker, parts, fit);
    reduce_list(parts.count, parts.count, drop_run, shrinker);
}

static bool fit_settings(G_GNUC_UNUSED const Shrinker *shrinker, TestDraft *draft, TextList parts) {
    draft->settings = parts;
    return true;
}

static bool fit_paragraphs(G_GNUC_UNUSED const Shrinker *shrinker, TestDraft *draft,
                           TextList parts) {
    draft->script.paragraphs = parts;
    return parts.count > 0;
}

static bool fit_permutations(G_GNUC_UNUSED const Shrinker *shrinker, TestDraft *draft,
                             TextList parts) {
    draft->spec.permutations = parts;
    return parts.count > 0;
}

/* Without the end of its transaction a session would block others until the time is up. */
static bool leaves_transaction_open(const Shrinker *shrinker, TextList kept) {
    const Spec *spec = &shrinker->start.spec;
    LIST_FOREACH (entry, shrinker->all) {
        const SpecStep *step = spec_step(spec, *entry);
        if (!step || !regex_matches(step->sql, "(?i)\\b(commit|rollback|abort)\\b(?! to)"))
            continue;
        bool session_stays = false;
        bool step_stays = false;
        LIST_FOREACH (other, kept) {
            session_stays |=
                spec_step(spec, *other) && spec_step(spec, *other)->session == step->session;
            step_stays |= *other == *entry;
        }
        if (session_stays && !step_stays)
            return true;
    }
    return false;
}

static bool fit_steps(const Shrinker *shrinker, TestDraft *draft, TextList parts) {
    draft->spec.permutations =
        statements_with(shrinker->arena, draft->spec.permutations, shrinker->permutation,
                        text_list_join(shrinker->arena, parts, " "));
    return parts.count > 0 && !leaves_transaction_open(shrinker, parts);
}

static bool fit_sessions(const Shrinker *shrinker, TestDraft *draft, TextList parts) {
    Spec *spec = &draft->spec;
    LIST_KEEP(shrinker->arena, &spec->permutations);
    bool any_empty = false;
    LIST_FOREACH (permutation, spec->permutations) {
        TextList entries = permutation_steps(shrinker->arena, *permutation);
        TextList kept = {0};
        LIST_FOREACH (entry, entries)
            if (spec_step(spec, *entry) &&
                text_list_has(parts, spec->sessions.items[spec_step(spec, *entry)->session].name))
                LIST_PUSH(shrinker->arena, &kept, *entry);
        *permutation = text_list_join(shrinker->arena, kept, " ");
        any_empty |= kept.count == 0;
    }
    return !any_empty;
}

static bool fit_objects(const Shrinker *shrinker, TestDraft *draft, TextList parts) {
    TextList gone = {0};
    LIST_FOREACH (name, shrinker->all)
        if (!text_list_has(parts, *name))
            LIST_PUSH(shrinker->arena, &gone, *name);
    draft->spec = spec_without_objects(shrinker->arena, &draft->spec, gone);
    return true;
}

static void shrink_spec(Shrinker *shrinker, const char *output) {
    Arena *arena = shrinker->arena;
    const Spec *best = &shrinker->best.spec;
    drop(shrinker,
         best->permutations.count > 0 ? best->permutations
                                      : spec_permutations_run(arena, best, output),
         fit_permutations);
    if (best->permutations.count == 0)
        return;
    drop(shrinker, regex_find_all(arena, spec_print(arena, best), "^session (.*)"), fit_sessions);
    for (shrinker->permutation = 0; shrinker->permutation < best->permutations.count;
         shrinker->permutation++)
        drop(shrinker, permutation_steps(arena, best->permutations.items[shrinker->permutation]),
             fit_steps);
    drop(shrinker, spec_idle_objects(arena, best), fit_objects);
}

/* What follows the goal is never needed, so a binary search finds the end first. */
static void shrink_script(Shrinker *shrinker) {
    TextList parts = shrinker->best.script.paragraphs;
    begin_pass(shrinker, parts, fit_paragraphs);
    for (int too_few = 0; parts.count - too_few > 1 && !deadline_passed(shrinker->deadline);) {
        TextList prefix = {parts.items, (too_few + parts.count) / 2};
        if (still_holds(shrinker, prefix))
            parts = prefix;
        else
            too_few = prefix.count;
    }
    drop(shrinker, parts, fit_paragraphs);
}

TestDraft draft_shrink(Arena *arena, const TestDraft *draft, const char *output, DraftTrial trial,
                       void *context, Deadline deadline) {
    Shrinker shrinker = {arena, trial, context, deadline, *draft, count_complaints(arena, output)};
    if (draft->kind == DRAFT_SPEC)
        shrink_spec(&shrinker, output);
    if (draft->kind == DRAFT_SCRIPT)
        shrink_script(&shrinker);
    drop(&shrinker, draft->workload, fit_workload);
    drop(&shrinker, draft->settings, fit_settings);
    return shrinker.best;
}
