/*
 * The way from no known difference to a verdict. Each stage asks more than the one before, and is
 * reached only if that found nothing, so a witness is as ordinary as it can be:
 *
 * 1. A proof with no bound, which is cheap where there is one.
 * 2. A few rows of ordinary values, in exact arithmetic.
 * 3. Tall tables, if the queries count, or their sums need many rows.
 * 4. Errors, overflow, rounding and extreme values, unless the job is lenient.
 */
#include "base/language.h"
#include "reason/diff/differ.h"
#include "reason/workspace/rows_needed.h"

enum {
    FIRST_SEARCH = 1500,  /* databases; they show most differences sooner than Z3 loads */
    SECOND_SEARCH = 4000, /* after a proof, which is blind to rounding and to taller tables */
    LONG_SEARCH = 40000,  /* while the solver is stuck, before it starts again with another seed */
    TALL_SEARCH = 400,
    EXTREME_SEARCH = 3000,
    LARGEST_PLAIN_BOUND = 5, /* up to here real rows are as cheap as stretched ones */
    STEPWISE_BOUND =
        8, /* up to here the bound grows by one, for the smallest witness; then it doubles */
};

/* Shares of the time that is left. */
static const double FIRST_ATTEMPT_SHARE = 0.25; /* Z3 is erratic, so a restart beats waiting */
static const double ROWS_NEEDED_SHARE = 0.15;   /* finding the bound must leave time to prove it */
static const double RESERVE_SHARE = 0.03;       /* for a last random search */

/* With a witness in hand, a better one gets so many seconds. */
static const double SECONDS_FOR_ORDINARY = 1.5;

/* The databases that a question is about. */
typedef struct {
    int rows;
    Stretch stretched;
    bool strict;
} Extent;

static Deadline share_of(const Differ *differ, double share) {
    Deadline whole = differ->workspace->deadline;
    return deadline_within(whole, deadline_seconds_left(whole) * share);
}

static bool is_answered(const Differ *differ) {
    return differ->diff->verdict == VERDICT_DIFFER || differ->error->kind != ERROR_NONE;
}

static Likeness replay_model(Differ *differ, const Database *database) {
    Result shown[MOST_SUBJECTS];
    arena_clear(differ->scratch);
    Likeness likeness = differ_compare(differ, differ->scratch, database, shown);
    if (likeness == LIKENESS_OPEN && !differ->open.schema)
        differ->open = database_copy(differ->workspace->arena, database);
    return likeness;
}

static bool accept_difference(Database *database, void *differ) {
    return replay_model(differ, database) == LIKENESS_DIFFERENT && differ_adopt(differ, database);
}

static bool accept_openness(Database *database, void *differ) {
    Likeness likeness = replay_model(differ, database);
    return likeness == LIKENESS_OPEN ||
           (likeness == LIKENESS_DIFFERENT && differ_adopt(differ, database));
}

static bool accept_any_choice(Database *database, void *differ) {
    accept_openness(database, differ);
    return true;
}

static Answer ask(Differ *differ, Seek seek, Extent extent) {
    Workspace *workspace = differ->workspace;
    g_autoptr(Arena) arena = arena_new();
    Question question = {.seek = seek,
                         .rows = extent.rows,
                         .strict = extent.strict,
                         .stretched = extent.stretched,
                         .left = workspace->subjects[differ->model].query,
                         .right = workspace->subjects[!differ->model].query,
                         .comparison = differ->comparison,
                         .accept = seek <= SEEK_FIRST_DIFFERENCE ? accept_difference
                                   : seek == SEEK_CHOICE         ? accept_any_choice
                                                                 : accept_openness,
                         .context = differ};
    Deadline deadline = share_of(differ, FIRST_ATTEMPT_SHARE);
    if (differ->extreme.schema)
        deadline = deadline_within(deadline, SECONDS_FOR_ORDINARY);
    Answer answer = workspace_ask(workspace, arena, &question, deadline);
    if (answer.timed_out && seek != SEEK_FIRST_DIFFERENCE && !differ->extreme.schema &&
        (extent.strict || extent.stretched || !differ_search(differ, LONG_SEARCH))) {
        question.attempt++;
        answer = workspace_ask(workspace, arena, &question, share_of(differ, 1 - RESERVE_SHARE));
    }
    differ->idealised |= answer.idealised;
    return answer;
}

/* These give the reason why they could not. That is NULL if they did, or if there is an answer. */

static const char *prove_up_to(Differ *differ, int bound) {
    while (differ->diff->bound < bound && !is_answered(differ)) {
        int proved = differ->diff->bound;
        Extent extent = {MIN(bound, proved < STEPWISE_BOUND ? proved + 1 : proved * 2)};
        Answer answer = ask(differ, SEEK_SURE_DIFFERENCE, extent);
        if (answer.status != SOLVE_IMPOSSIBLE)
            return answer.reason ? arena_printf(differ->workspace->arena, _("no proof for %s: %s"),
                                                count_of(differ->workspace->arena, bound, "%s row",
                                                         "%s rows"),
                                                answer.reason)
                                 : NULL;
        differ->diff->bound = extent.rows;
    }
    return NULL;
}

/* No settled result differs. Gives the verdict, by whether an open one can. */
static const char *look_for_openness(Differ *differ, Extent extent) {
    Answer answer = ask(differ, SEEK_CHOICE, extent);
    if (answer.status != SOLVE_IMPOSSIBLE && !is_answered(differ) && !differ->open.schema)
        answer = ask(differ, SEEK_ANY_DIFFERENCE, extent);
    /* Two open results may still have nothing in common. */
    if (answer.status != SOLVE_IMPOSSIBLE && !is_answered(differ) && !extent.stretched)
        ask(differ, SEEK_FIRST_DIFFERENCE, extent);
    if (is_answered(differ))
        return NULL;
    differ->diff->verdict = answer.status == SOLVE_IMPOSSIBLE ? VERDICT_SAME
                            : differ->open.schema             ? VERDICT_OPEN
                                                              : VERDICT_UNKNOWN;
    if (differ->diff->verdict != VERDICT_UNKNOWN)
        return NULL;
    return arena_printf(differ->workspace->arena,
                        _("a result that SQL leaves open might differ: %s"),
                        answer.reason ?: _("the solver could not tell"));
}

static const char *prove_within(Differ *differ, Extent extent) {
    differ->diff->verdict = VERDICT_UNKNOWN;
    Answer answer = ask(differ, SEEK_SURE_DIFFERENCE, extent);
    if (answer.status != SOLVE_IMPOSSIBLE)
        return answer.reason;
    if (answer.has_choices)
        return look_for_openness(differ, extent);
    differ->diff->verdict = VERDICT_SAME;
    return NULL;
}

static const char *prove_plainly(Differ *differ, Extent *extent, int rows) {
    *extent = (Extent){rows};
    const char *reason = prove_up_to(differ, rows);
    return reason || is_answered(differ) ? reason : look_for_openness(differ, *extent);
}

int differ_rows_by_numbers(Workspace *workspace, int rows) {
    for (int i = 0; i < MOST_SUBJECTS; i++)
        rows =
            MAX(rows, rows_needed_by_numbers(workspace->arena, workspace->subjects[i].query->root));
    return rows;
}

static SizeNeeds size_needs_of_both(Workspace *workspace) {
    SizeNeeds left = size_needs(workspace->arena, workspace->subjects[0].query->root);
    SizeNeeds right = size_needs(workspace->arena, workspace->subjects[1].query->root);
    int further = left.recurses != right.recurses; /* a recursion must outrun the other's joins */
    return (SizeNeeds){MAX(left.reach, right.reach) + further, MAX(left.threshold, right.threshold),
                       left.computes || right.computes, left.recurses || right.recurses};
}

static SumNeeds sum_needs_of_both(Differ *differ, int least, int most) {
    Workspace *workspace = differ->workspace;
    Deadline deadline = share_of(differ, ROWS_NEEDED_SHARE);
    SumNeeds both = {least};
    for (int i = 0; i < MOST_SUBJECTS; i++) {
        Classification found = classify_query(workspace->schema, workspace->subjects[i].query);
        bool falls_short = sums_fall_short(workspace, found.sum_probes, both.rows, deadline);
        SumNeeds needs =
            rows_needed_by_solving(workspace, found.classes, both.rows, most, deadline);
        both = (SumNeeds){needs.rows, both.falls_short || falls_short || needs.falls_short};
    }
    return both;
}

/* Proves over an extent beyond which size cannot plausibly matter. */
static const char *prove_for_any_size(Differ *differ, Extent *extent) {
    SizeNeeds needs = size_needs_of_both(differ->workspace);
    bool counts =
        needs.computes || needs.recurses || MAX(needs.reach, needs.threshold) > USUAL_BOUND;
    if (counts && differ_search_tall(differ, TALL_SEARCH))
        return NULL;
    int rows = MAX(USUAL_BOUND, needs.reach);
    SumNeeds sums = sum_needs_of_both(differ, rows, needs.computes ? rows : MOST_ROWS_FOR_SUMS);
    if (sums.falls_short && !counts && differ_search_tall(differ, TALL_SEARCH))
        return NULL;
    rows = sums.rows;
    bool has_no_threshold = needs.computes || sums.falls_short;
    if (!has_no_threshold && needs.threshold <= MAX(rows, LARGEST_PLAIN_BOUND))
        return prove_plainly(differ, extent, MAX(rows, needs.threshold));
    *extent = (Extent){rows, sums.falls_short ? STRETCH_SUMS : STRETCH_COUNTS};
    const char *reason = prove_up_to(differ, rows);
    if (reason || is_answered(differ))
        return reason;
    reason = prove_within(differ, *extent);
    if (!reason)
        return NULL;
    return has_no_threshold
               ? arena_printf(differ->workspace->arena, _("no proof for tall tables: %s"), reason)
               : prove_plainly(differ, extent, needs.threshold);
}

/* The verdict so far holds for ordinary values. */
static const char *prove_strictly(Differ *differ, Extent extent) {
    if (differ->workspace->schema->lenient || !differ->idealised)
        return NULL;
    extent.strict = true;
    const char *reason = prove_within(differ, extent);
    if (reason && !differ_search_extremes(differ, LONG_SEARCH) && extent.stretched)
        differ_search_tall(differ, 10 * TALL_SEARCH);
    return reason ? arena_printf(
                        differ->workspace->arena,
                        flags_or_plain("no proof for errors, rounding and extreme values, which "
                                       "--lenient leaves out: %s",
                                       _("no proof for errors, rounding and extreme values: %s")),
                        reason)
                  : NULL;
}

/* With no proof, the rest of the time goes to chance, unless a server can make better use of it. */
static void search_on(Differ *differ, bool tall) {
    if (workspace_wants_server(differ->workspace))
        return;
    while (!differ->extreme.schema && !deadline_passed(differ->workspace->deadline) &&
           differ->rejected == 0 && !is_answered(differ) && !differ_search(differ, LONG_SEARCH) &&
           !(tall && differ_search_tall(differ, TALL_SEARCH)))
        differ_search_extremes(differ, EXTREME_SEARCH);
}

/* Queries of different widths differ everywhere; what is wanted is a row to show for it. */
static void show_a_row(Differ *differ) {
    Workspace *workspace = differ->workspace;
    g_autoptr(Arena) arena = arena_new();
    for (int i = 0; i < MOST_SUBJECTS && !is_answered(differ); i++) {
        const Query *query = workspace->subjects[i].query;
        Question question = {SEEK_ROW, MAX(USUAL_BOUND, rows_needed_by_numbers(arena, query->root)),
                             query->root, .accept = accept_difference, .context = differ};
        workspace_ask(workspace, arena, &question, share_of(differ, FIRST_ATTEMPT_SHARE));
    }
}

static const char *prove_ordinarily(Differ *differ, int rows, Extent *extent) {
    const char *reason = prove_up_to(differ, rows > 0 ? rows : USUAL_BOUND);
    if (reason || is_answered(differ) || differ_search(differ, SECOND_SEARCH))
        return reason;
    return rows > 0 ? prove_plainly(differ, extent, rows) : prove_for_any_size(differ, extent);
}

void differ_prove(Differ *differ, int rows) {
    Diff *diff = differ->diff;
    if (differ_prove_quickly(differ) || differ_search(differ, FIRST_SEARCH) ||
        differ_prove_thoroughly(differ))
        return;
    if (differ->widths_differ) {
        show_a_row(differ);
        return;
    }
    differ_search_extremes(differ, EXTREME_SEARCH);
    Extent extent = {0};
    const char *reason = prove_ordinarily(differ, rows, &extent);
    bool is_ordinary_proved = !reason && !is_answered(differ);
    if (!is_ordinary_proved)
        search_on(differ, rows == 0);
    else if (!differ->extreme.schema)
        reason = prove_strictly(differ, extent);
    if (!is_answered(differ) && differ->extreme.schema && !differ_adopt(differ, &differ->extreme))
        reason = _("a difference with extreme values did not hold up");

    Arena *arena = differ->workspace->arena;
    diff->stretched = extent.stretched && !reason && !is_answered(differ);
    if (diff->verdict == VERDICT_DIFFER && is_ordinary_proved &&
        database_height(&diff->example.database) <= extent.rows)
        diff->only_when = differ_describe_extreme(differ);
    if (!reason || is_answered(differ))
        return;
    diff->verdict = VERDICT_UNKNOWN;
    if (differ_is_same_but_for_choices(differ))
        diff->reason = _("they are the same on every database if the engine makes the same choices "
                         "for both, such as which tied rows a LIMIT keeps");
    else if (diff->bound == 0)
        diff->reason = arena_printf(arena, _("no difference found, and %s"), reason);
    else
        diff->reason = arena_printf(
            arena,
            differ->idealised ? _("no difference with ordinary values up to %s a table, but %s")
                              : _("no difference up to %s a table, but %s"),
            count_of(arena, diff->bound, "%s row", "%s rows"), reason);
}
