/* The solver's part of `diff`: ever more rows, up to a difference or to the bound. */
#include "reason/diff/differ.h"
#include "reason/workspace/rows_needed.h"

enum {
    FIRST_SEARCH = 1500,  /* databases; they show most differences sooner than Z3 loads */
    SECOND_SEARCH = 4000, /* after a proof, which is blind to rounding and to taller tables */
    LONG_SEARCH = 40000,  /* while the solver is stuck, before it starts again with another seed */
    STEPWISE_BOUND =
        8, /* up to here the bound grows by one, for the smallest witness; then it doubles */
};

/* Shares of the time that is left. */
static const double FIRST_ATTEMPT_SHARE = 0.25; /* Z3 is erratic, so a restart beats waiting */
static const double ROWS_NEEDED_SHARE = 0.15;   /* finding the bound must leave time to prove it */
static const double RESERVE_SHARE = 0.03;       /* for a last random search */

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

static Answer ask(Differ *differ, Seek seek, int rows) {
    Workspace *workspace = differ->workspace;
    g_autoptr(Arena) arena = arena_new();
    Question question = {.seek = seek,
                         .rows = rows,
                         .left = workspace->subjects[0].query,
                         .right = workspace->subjects[1].query,
                         .comparison = differ->comparison,
                         .accept = seek <= SEEK_FIRST_DIFFERENCE ? accept_difference
                                   : seek == SEEK_CHOICE         ? accept_any_choice
                                                                 : accept_openness,
                         .context = differ};
    Answer answer =
        workspace_ask(workspace, arena, &question, share_of(differ, FIRST_ATTEMPT_SHARE));
    if (answer.timed_out && seek != SEEK_FIRST_DIFFERENCE && !differ_search(differ, LONG_SEARCH)) {
        question.attempt++;
        answer = workspace_ask(workspace, arena, &question, share_of(differ, 1 - RESERVE_SHARE));
    }
    differ->needs_one_spelling |= answer.status == SOLVE_IMPOSSIBLE && answer.needs_one_spelling;
    return answer;
}

/* Raises the proved bound to `rows`, or gives the reason. That is NULL if there is an answer. */
static const char *prove_at(Differ *differ, int rows) {
    Answer answer = ask(differ, SEEK_SURE_DIFFERENCE, rows);
    if (answer.status == SOLVE_IMPOSSIBLE)
        differ->diff->bound = rows;
    return answer.reason;
}

static const char *prove_up_to(Differ *differ, int bound) {
    while (differ->diff->bound < bound && !is_answered(differ)) {
        int proved = differ->diff->bound;
        const char *reason =
            prove_at(differ, MIN(bound, proved < STEPWISE_BOUND ? proved + 1 : proved * 2));
        if (reason)
            return reason;
    }
    return NULL;
}

/* No settled result differs. Gives the reason if it stays unknown whether an open one can. */
static const char *look_for_openness(Differ *differ, int bound) {
    Answer answer = ask(differ, SEEK_CHOICE, bound);
    if (answer.status != SOLVE_IMPOSSIBLE && !is_answered(differ) && !differ->open.schema)
        answer = ask(differ, SEEK_ANY_DIFFERENCE, bound);
    /* Two open results may still have nothing in common. */
    if (answer.status != SOLVE_IMPOSSIBLE && !is_answered(differ))
        ask(differ, SEEK_FIRST_DIFFERENCE, bound);
    if (is_answered(differ))
        return NULL;
    if (answer.status == SOLVE_IMPOSSIBLE)
        differ->diff->verdict = VERDICT_SAME;
    else if (differ->open.schema)
        differ->diff->verdict = VERDICT_OPEN;
    return differ->diff->verdict == VERDICT_UNKNOWN ? answer.reason : NULL;
}

int differ_rows_by_numbers(Workspace *workspace, int rows) {
    for (int i = 0; i < MOST_SUBJECTS; i++)
        rows =
            MAX(rows, rows_needed_by_numbers(workspace->arena, workspace->subjects[i].query->root));
    return rows;
}

static int rows_needed(Differ *differ, int rows) {
    Workspace *workspace = differ->workspace;
    Deadline deadline = share_of(differ, ROWS_NEEDED_SHARE);
    rows = differ_rows_by_numbers(workspace, rows);
    for (int i = 0; i < MOST_SUBJECTS; i++)
        rows = rows_needed_by_solving(workspace, workspace->subjects[i].query, rows, deadline);
    return rows;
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

void differ_prove(Differ *differ, int rows) {
    Diff *diff = differ->diff;
    if (differ_search(differ, FIRST_SEARCH))
        return;
    if (differ->widths_differ) {
        show_a_row(differ);
        return;
    }
    int bound = rows > 0 ? rows : USUAL_BOUND;
    const char *reason = prove_up_to(differ, bound);
    if (!reason && !is_answered(differ) && !differ_search(differ, SECOND_SEARCH) && rows == 0) {
        bound = rows_needed(differ, bound);
        reason = prove_up_to(differ, bound);
    }
    if (!reason && !is_answered(differ))
        reason = look_for_openness(differ, bound);
    if (!reason || is_answered(differ) || differ_search(differ, G_MAXINT))
        return;
    Arena *arena = differ->workspace->arena;
    if (diff->bound == bound)
        diff->reason = arena_printf(
            arena, "no settled result differs up to %d rows a table, but an open one might: %s",
            bound, reason);
    else if (diff->bound > 0)
        diff->reason =
            arena_printf(arena, "no difference up to %s a table, but no proof for %d: %s",
                         counted(arena, diff->bound, "row"), bound, reason);
    else
        diff->reason = arena_printf(arena, "no difference found, and no proof: %s", reason);
}
