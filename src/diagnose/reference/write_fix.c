/*
 * A write is the rows that it picks and the values that it stores. The first are a query, which
 * fix_search mends. Each of the values that is spelt unlike the reference's is then tried as that.
 */
#include "diagnose/reference/write_fix.h"

#include "base/language.h"
#include "base/source.h"
#include "diagnose/dataset/selection.h"
#include "diagnose/findings/tidy_edit.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"
#include "sql/syntax/write.h"

/* Each costs a comparison, to see whether the fix needs it. */
enum { MOST_PARTS = 8, QUOTED_BYTES = 80 };
static const double VERIFY_SECONDS = 1.5;

/* One edit, and the findings that tell of it. */
typedef struct {
    Edit edit;
    FixStepList steps;
} Part;
typedef LIST(Part) PartList;

typedef struct {
    const GoalTarget *target;
    const Analysis *analysis;
    Arena *arena;
    PartList parts;
} WriteMending;

static const AstQuery *write_in(const WriteMending *mending, const Source *source) {
    const AstStatement *syntax =
        parse_statements(mending->arena, mending->analysis->dialect, source, &(Error){0});
    return syntax && syntax->earlier.count == 0 ? syntax->query : NULL;
}

static void add_part(WriteMending *mending, Fault fault, const char *clause, Span blamed,
                     Edit edit) {
    Arena *arena = mending->arena;
    const char *text = edit_quote(arena, edit.text + strspn(edit.text, ", "), QUOTED_BYTES);
    Part part = {edit};
    LIST_PUSH(arena, &part.steps,
              (FixStep){fault, blamed, clause, .finding = -1,
                        .remedy = !*text ? arena_printf(arena, _("Remove `%s`."),
                                                        analysis_quote(mending->analysis, blamed))
                                         : arena_printf(arena,
                                                        span_is_empty(edit.span) ? _("Add `%s`.")
                                                                                 : _("Write `%s`."),
                                                        text)});
    LIST_PUSH(arena, &mending->parts, part);
}

static void compare_values(WriteMending *mending, Fault fault, const char *clause,
                           const AstExpr *own, const AstExpr *theirs) {
    const char *text =
        own && theirs ? print_span(mending->arena, mending->target->reference, theirs->span) : NULL;
    if (text && strcmp(text, analysis_text(mending->analysis, own->span)) != 0)
        add_part(mending, fault, clause, own->span, (Edit){own->span, text});
}

static void compare_assignments(WriteMending *mending, const AstAction *own,
                                const AstAction *theirs) {
    if (own->assignments.count == 0)
        return;
    Span last = own->assignments.items[own->assignments.count - 1].span;
    LIST_FOREACH (wanted, theirs->assignments) {
        const AstAssignment *given =
            LIST_FIND(each, own->assignments, names_equal(each->column.text, wanted->column.text));
        if (given)
            compare_values(mending, FAULT_VALUE, "SET", given->value, wanted->value);
        else
            add_part(mending, FAULT_MISSING_ASSIGNMENT, "SET", last,
                     (Edit){{last.end, last.end},
                            arena_printf(mending->arena, ", %s",
                                         print_span(mending->arena, mending->target->reference,
                                                    wanted->span))});
    }
    LIST_FOREACH (given, own->assignments) {
        bool is_first = given == own->assignments.items;
        if (own->assignments.count > 1 &&
            !LIST_ANY(each, theirs->assignments,
                      names_equal(each->column.text, given->column.text)))
            add_part(mending, FAULT_EXTRA_ASSIGNMENT, "SET", given->span,
                     (Edit){is_first ? (Span){given->span.start, given[1].span.start}
                                     : (Span){given[-1].span.end, given->span.end},
                            ""});
    }
}

static void compare_actions(WriteMending *mending, const AstAction *own, const AstAction *theirs) {
    compare_assignments(mending, own, theirs);
    compare_values(mending, FAULT_CONDITION, "WHERE", own->condition, theirs->condition);
    for (int r = 0; r < own->rows.count && own->rows.count == theirs->rows.count; r++) {
        AstExprList given = own->rows.items[r], wanted = theirs->rows.items[r];
        for (int i = 0; i < given.count; i++) {
            const Name *named = i < own->columns.count
                                    ? LIST_FIND(each, theirs->columns,
                                                names_equal(each->text, own->columns.items[i].text))
                                    : NULL;
            int place = named ? (int)(named - theirs->columns.items) : i;
            if (place < wanted.count)
                compare_values(mending, FAULT_VALUE, "VALUES", given.items[i], wanted.items[place]);
        }
    }
}

/* The edit that gives the write the WHERE, or the query, of its mended selection. */
static bool carry_back(const WriteMending *mending, const AstQuery *write, const char *mended,
                       Edit *edit) {
    const Source *source = source_from_text(mending->arena, "fix", mended);
    const AstQuery *query = write_in(mending, source);
    const AstExpr *own = write->select.where, *theirs = query ? query->select.where : NULL;
    const char *where = theirs ? print_span(mending->arena, source, theirs->span) : NULL;
    const AstAction *action = &write->write->action;
    int end = write->write->others ? write->write->others->span.end
              : action->assignments.count > 0
                  ? action->assignments.items[action->assignments.count - 1].span.end
                  : write->write->target->span.end;
    if (action->source)
        *edit = (Edit){action->source->span, mended};
    else if (own && where)
        *edit = (Edit){own->span, where};
    else
        *edit = (Edit){{end, own ? own->span.end : end},
                       where ? arena_printf(mending->arena, " WHERE %s", where) : ""};
    return query != NULL;
}

static void mend_selection(WriteMending *mending, const AstQuery *write) {
    const Analysis *analysis = mending->analysis;
    const Source *own = write_selection(mending->arena, analysis->dialect, analysis->source);
    const Source *theirs =
        write_selection(mending->arena, analysis->dialect, mending->target->reference);
    if (!own || !theirs)
        return;
    g_autoptr(Analysis) selection = analysis_reopen(analysis, own->text);
    GoalTarget target = {selection, theirs, COMPARE_BAG, mending->target->hints};
    GoalCheck check = selection->runs
                          ? verify_query(&target, own->text,
                                         deadline_within(analysis->setup.deadline, VERIFY_SECONDS))
                          : (GoalCheck){GOAL_UNDECIDED};
    GoalFix found = check.verdict == GOAL_MISSED ? fix_search(&target, &check) : (GoalFix){0};
    Part part = {.steps = found.steps};
    if (!found.fix || !carry_back(mending, write, found.fix, &part.edit))
        return;
    EditList edits = edits_between(mending->arena, analysis->source->text, own->text);
    LIST_FOREACH (step, part.steps) {
        step->span = edits_trace_back(edits, step->span);
        if (!write->select.where && !write->write->action.source)
            step->span = write->write->target->span;
    }
    LIST_PUSH(mending->arena, &mending->parts, part);
}

/* The write with all the parts but the one at `skipped`, which may be -1. */
static const char *apply_parts(const WriteMending *mending, int skipped) {
    EditList edits = {0};
    for (int i = 0; i < mending->parts.count; i++)
        if (i != skipped)
            LIST_PUSH(mending->arena, &edits, mending->parts.items[i].edit);
    return edits.count > 0 ? edits_apply(mending->arena, mending->analysis->source, edits) : NULL;
}

static bool meets_goal(const WriteMending *mending, const char *sql, GoalFix *found) {
    const Analysis *analysis = mending->analysis;
    if (!sql || !analysis_runs(analysis, sql, NULL))
        return false;
    GoalCheck check = verify_query(mending->target, sql,
                                   deadline_within(analysis->setup.deadline, VERIFY_SECONDS));
    if (check.verdict == GOAL_MET)
        *found = (GoalFix){.fix = sql, .check = check};
    return check.verdict == GOAL_MET;
}

GoalFix write_fix_search(const GoalTarget *target) {
    const Analysis *analysis = target->analysis;
    WriteMending mending = {target, analysis, analysis->arena};
    GoalFix found = {0};
    for (int i = 0; i < analysis->findings.count; i++) {
        if (meets_goal(&mending, analysis->findings.items[i].fix, &found)) {
            LIST_PUSH(mending.arena, &found.steps, (FixStep){.finding = i});
            return found;
        }
    }
    const AstQuery *own = write_in(&mending, analysis->source);
    const AstQuery *theirs = write_in(&mending, target->reference);
    if (!own || !theirs || !own->write || !theirs->write ||
        own->write->action.kind != theirs->write->action.kind)
        return found;
    compare_actions(&mending, &own->write->action, &theirs->write->action);
    for (int i = 0; i < MIN(own->write->branches.count, theirs->write->branches.count); i++)
        compare_actions(&mending, &own->write->branches.items[i].action,
                        &theirs->write->branches.items[i].action);
    mend_selection(&mending, own);
    if (mending.parts.count > MOST_PARTS ||
        !meets_goal(&mending, apply_parts(&mending, -1), &found))
        return found;
    for (int i = mending.parts.count - 1; i >= 0; i--)
        if (meets_goal(&mending, apply_parts(&mending, i), &found))
            LIST_REMOVE_IF(part, &mending.parts, part == &mending.parts.items[i]);
    LIST_FOREACH (part, mending.parts)
        LIST_APPEND(mending.arena, &found.steps, part->steps);
    return found;
}
