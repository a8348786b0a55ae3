/* A view's text is not the statement's to edit, so each is diagnosed as a query of its own. */
#include "diagnose/rules/rule.h"

#include "sql/syntax/print.h"

/* Each costs a run and a search for each suspicion. */
enum { MOST_VIEWS = 12 };

typedef struct {
    const Range *view;
    Span span; /* of the name in the statement that leads to it */
} ViewUse;
typedef LIST(ViewUse) ViewUses;

static void gather(Arena *arena, const Range *range, Span span, ViewUses *uses) {
    if (range->view && LIST_ANY(use, *uses, use->view->view == range->view))
        return;
    if (range->view)
        LIST_PUSH(arena, uses, (ViewUse){range, span});
    LIST_FOREACH (inner, range->inner)
        LIST_FOREACH (each, (*inner)->ranges)
            if ((*inner)->scope->is_in_view && (*each)->view)
                gather(arena, *each, span, uses);
}

static void report(Analysis *analysis, const ViewUse *use, Finding finding) {
    Arena *arena = analysis->arena;
    const char *name = use->view->syntax->table.text;
    LIST_PUSH(
        arena, &finding.limits,
        arena_printf(
            arena,
            _("The evidence and the fix are about the query of the view `%s`, not about yours."),
            name));
    finding.message = arena_printf(arena, _("In the view `%s`, at `%s`: %s"), name,
                                   edit_quote(arena, finding.fragment, 60), finding.message);
    finding.span = use->span;
    finding.fix = NULL;
    analysis_report(analysis, finding);
}

bool review_views(Analysis *analysis, SelectList selects) {
    ViewUses uses = {0};
    LIST_FOREACH (select, selects)
        LIST_FOREACH (range, (*select)->ranges)
            if ((*range)->view && !analysis->setup.quick)
                gather(analysis->arena, *range, (*range)->syntax->table.span, &uses);
    bool is_finished = uses.count <= MOST_VIEWS;
    for (int i = 0; i < MIN(uses.count, MOST_VIEWS); i++) {
        const char *sql = print_span(analysis->arena, analysis->schema->catalog->source,
                                     uses.items[i].view->view->span);
        g_autoptr(Analysis) own = analysis_reopen(analysis, sql);
        own->setup.goal = NULL;
        /* Its author has other readers in mind too, so only what is seldom meant is raised. */
        if (own->runs && own->syntax)
            is_finished &= review_selects(own, annotate_query(own), WEIGHT_QUESTION);
        LIST_FOREACH (finding, own->findings)
            report(analysis, &uses.items[i], *finding);
    }
    return is_finished;
}
