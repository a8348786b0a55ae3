/* Two versions of a statement: over one schema where that can be, since only there is a proof. */
#include "base/regex.h"
#include "project/review/steps.h"
#include "project/statements/renaming.h"
#include "sql/syntax/parse.h"

enum { USUAL_ROWS = 3 }; /* what `diff` gives as the bound of a proof that has none */

typedef struct {
    Arena *arena;
    StatementReview *review;
    Setup setup;
    Diff *diff;
    bool is_old_text;      /* but for the names of parameters */
    bool has_traded_names; /* of its columns */
} Pairing;

static void note(const Pairing *pairing, const char *format, TextList items) {
    if (items.count > 0)
        LIST_PUSH(pairing->arena, &pairing->review->notes,
                  arena_printf(pairing->arena, "%s: %s.", format,
                               text_list_join(pairing->arena, items, ", ")));
}

static void align_parameters(Pairing *pairing) {
    Arena *arena = pairing->arena;
    Side *old = &pairing->setup.sides[0];
    const Source *new = pairing->setup.sides[1].query;
    Renaming renaming = parameters_align(arena, old->dialect, old->query, old->dialect, new);
    old->query = renaming.sql;
    note(pairing, "Renamed parameters", renaming.renamed);
    note(pairing, "New parameters", renaming.added);
    note(pairing, "Parameters that are gone", renaming.removed);
    pairing->is_old_text =
        strcmp(sql_plain(arena, old->dialect, old->query, source_span(old->query)),
               sql_plain(arena, old->dialect, new, source_span(new))) == 0;
}

/* An engine that gets the same text over the same columns does the same, even where it has a
 * choice. */
static void prove_by_text(const Pairing *pairing, TextList added_columns) {
    *pairing->diff = (Diff){VERDICT_SAME, .bound = USUAL_ROWS, .unbounded = true,
                            .added_columns = added_columns};
}

static void choose_schemas(Pairing *pairing) {
    Arena *arena = pairing->arena;
    const ReviewItem *item = pairing->review->item;
    const Package *old = item->old.package, *new = item->new.package;
    Side *sides = pairing->setup.sides;
    Restatement restated = {sides[0].query, "", .only_widens = true};
    const Source *migration = item->has_other_schema ? package_migration(arena, old, new) : NULL;
    if (item->has_other_schema && !statement_restate(arena, old->catalog, new->catalog, migration,
                                                     sides[0].query, &restated)) {
        sides[0].schema = old->schema;
        sides[1].schema = new->schema;
        pairing->setup.migration = pairing->setup.throwaways ? migration : NULL;
        return;
    }
    if (pairing->is_old_text && restated.only_widens)
        prove_by_text(pairing, restated.added_columns);
    sides[0].query = restated.sql;
    sides[0].catalog = new->catalog;
    sides[0].schema =
        *restated.views
            ? source_from_text(arena, new->schema->name,
                               arena_printf(arena, "%s%s", new->schema->text, restated.views))
            : new->schema;
}

/* An expression that has no alias is called by its text, which may change freely. */
static bool is_a_name(const char *name) {
    return regex_matches(name, "\\A[^\\s(?+*|/-]+\\z");
}

static void compare_shapes(Pairing *pairing, const Workspace *workspace) {
    Arena *arena = pairing->arena;
    const Subject *old = &workspace->subjects[0], *new = &workspace->subjects[1];
    TextList names = {new->names, new->width}, lost = {0}, renamed = {0};
    bool has_moved = false, has_all = true;
    for (int i = 0; new->width > 0 && i < old->width; i++) {
        bool is_kept = text_list_has(names, old->names[i]);
        has_all &= is_kept;
        if (new->width == old->width && g_ascii_strcasecmp(old->names[i], new->names[i]) != 0) {
            has_moved |= is_kept;
            if (!is_kept && is_a_name(old->names[i]))
                LIST_PUSH(arena, &renamed,
                          arena_printf(arena, "%s is now %s", old->names[i], new->names[i]));
        } else if (new->width < old->width && !is_kept) {
            LIST_PUSH(arena, &lost, old->names[i]);
        }
    }
    pairing->has_traded_names = has_moved && has_all;
    note(pairing, "Columns that are gone", lost);
    note(pairing, "Renamed columns", renamed);
    if (old->sorts && !new->sorts && pairing->diff->verdict == VERDICT_OPEN)
        LIST_PUSH(arena, &pairing->review->notes, "It no longer sorts its rows.");
}

/* A comparison has one connection, so it cannot see these. */
static void note_locks(const Pairing *pairing) {
    const ReviewItem *item = pairing->review->item;
    const Source *versions[] = {item->old.statement->sql, item->new.statement->sql};
    const char *locks[2];
    for (int i = 0; i < 2; i++)
        locks[i] = text_list_join(
            pairing->arena,
            regex_find_all(pairing->arena,
                           sql_plain(pairing->arena, item->new.package->dialect, versions[i],
                                     source_span(versions[i])),
                           "(?i)\\b(?:FOR (?:NO |KEY )*(?:UPDATE|SHARE)|SKIP LOCKED|NOWAIT)\\b"),
            " ");
    if (g_ascii_strcasecmp(locks[0], locks[1]) != 0)
        LIST_PUSH(pairing->arena, &pairing->review->notes,
                  "It locks rows in another way, which is not compared.");
}

static bool run_diff(Pairing *pairing, Error *error) {
    Arena *arena = pairing->arena;
    Error problem = {0};
    Workspace *workspace = workspace_open(arena, &pairing->setup, &problem);
    if (!workspace) {
        pairing->diff->reason =
            arena_printf(arena, "the two versions cannot be compared: %s", problem.message);
        return true;
    }
    arena_own(arena, workspace, (GDestroyNotify)workspace_close);
    if (!diff_run(workspace, &(DiffOptions){.comparison = COMPARE_AUTO}, pairing->diff, error))
        return false;
    compare_shapes(pairing, workspace);
    if (pairing->diff->bound > 0)
        statement_note_lists(arena, pairing->review->item->new.statement,
                             &pairing->diff->assumptions);
    return true;
}

bool versions_compare(Arena *arena, const ReviewOptions *options, StatementReview *review,
                      Error *error) {
    const ReviewItem *item = review->item;
    Pairing pairing = {
        arena,
        review,
        {{{item->new.package->dialect, .query = item->old.statement->sql, options->engine},
          {.query = item->new.statement->sql}},
         deadline_after(options->seconds, options->cancelled),
         options->seed,
         options->lenient,
         .takes_writes = true,
         .throwaways = options->project->throwaways,
         .skips_added_columns = true,
         .matches_names = item->new.statement->model != NULL},
        ARENA_MAKE(arena, Diff, VERDICT_UNKNOWN)};
    review->diff = pairing.diff;
    align_parameters(&pairing);
    choose_schemas(&pairing);
    if (pairing.diff->verdict != VERDICT_SAME && !run_diff(&pairing, error))
        return false;
    /* An application may read a column by its place or by its name. */
    if (pairing.diff->verdict != VERDICT_DIFFER && pairing.has_traded_names) {
        LIST_PUSH(arena, &review->notes, "Columns have traded names, and are compared by those.");
        pairing.setup.matches_names = true;
        pairing.setup.deadline = deadline_after(options->seconds, options->cancelled);
        if (!run_diff(&pairing, error))
            return false;
    }
    note_locks(&pairing);
    if (pairing.diff->verdict == VERDICT_SAME && item->has_unseen_edit)
        *pairing.diff = (Diff){VERDICT_UNKNOWN, .added_columns = pairing.diff->added_columns,
                               .reason = "it is the same as dbt compiled it, which was with one "
                                         "value of is_incremental()"};
    note(&pairing, "New columns, which are not compared", pairing.diff->added_columns);
    return true;
}
