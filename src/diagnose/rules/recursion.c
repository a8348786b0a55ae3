/* Recursions that nothing ends. */
#include "diagnose/rules/rule.h"

static bool reads_only(const Review *review, const AstFrom *from, const char *name) {
    return from && from->kind == FROM_TABLE && !from->qualifier.text &&
           catalog_same_name(review->schema->catalog, from->table.text, name);
}

/* An engine makes only as many rows as its reader asks for. */
static bool has_limit(const Review *review) {
    return LIST_ANY(query, review->analysis->syntax->queries, (*query)->limit) ||
           LIST_ANY(expr, review->analysis->syntax->exprs,
                    (*expr)->kind == AST_EXISTS || (*expr)->kind == AST_SUBQUERY);
}

/* UNION ends too once a row comes again, which one that counts up or down never does. */
static bool counts_on(const AstSelect *step) {
    return LIST_ANY(
        item, step->items,
        (outline_is_operator(item->expr, "+") || outline_is_operator(item->expr, "-")) &&
            item->expr->args.items[0]->kind == AST_COLUMN &&
            item->expr->args.items[1]->kind == AST_NUMBER &&
            g_ascii_strtod(item->expr->args.items[1]->text, NULL) != 0 && step->items.count == 1);
}

static void endless_recursion(Review *review, const AstQuery *query) {
    LIST_FOREACH (cte, query->ctes) {
        const AstQuery *body = cte->query;
        const AstQuery *step =
            body->kind == QUERY_SET && body->set == SET_UNION ? body->right : NULL;
        bool is_read = LIST_ANY(from, review->analysis->syntax->froms,
                                reads_only(review, *from, cte->name.text) &&
                                    !span_contains(body->span, (*from)->span));
        if (!step || !is_read || step->kind != QUERY_SELECT || step->select.where ||
            step->select.having ||
            !(query->recursive || dialect_has(review->dialect, CTES_ALWAYS_RECURSIVE)) ||
            !reads_only(review, step->select.from, cte->name.text) ||
            !(body->all || counts_on(&step->select)) || has_limit(review))
            continue;
        Suspicion *suspicion =
            suspect(review, WEIGHT_FAULT, step->span, "Nothing stops this recursion.");
        suspicion->remedy =
            _("Bound it with a condition in `WHERE`, such as on a counter of steps.");
        suspicion->evident = true;
    }
}

const Rule RECURSION_RULES[] = {
    {"SQL-068", ANY_DIALECT, .query = endless_recursion,
     .cause = N_("It goes on until a step adds no row, and each step adds one.")},
    {0},
};
