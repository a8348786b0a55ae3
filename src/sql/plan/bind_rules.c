/* What servers refuse although it has a meaning, where that shows only once names are bound. */
#include "base/language.h"
#include "sql/plan/binder.h"
#include "sql/plan/walk.h"
#include "sql/syntax/parse.h"

void binder_restrict(Binder *binder, Span span, unsigned releases, const char *complaint,
                     const char *hint) {
    if (binder->acceptance)
        acceptance_restrict(binder->arena, binder->acceptance,
                            (Restriction){releases, complaint, hint, ERROR_INPUT, span},
                            binder->error);
}

bool binder_heeds(const Binder *binder, unsigned releases) {
    return binder->acceptance && (binder->acceptance->releases & releases) &&
           !binder_failed(binder);
}

void restrict_case(Binder *binder, Name written, const char *declared) {
    if (binder_heeds(binder, ON_MYSQL) && strcmp(written.text, declared) != 0)
        binder_restrict(binder, written.span, ON_CASELESS_FILES,
                        N_("minds the case of the name of a table"),
                        arena_printf(binder->arena, _("write `%s`"), declared));
}

void restrict_cte_reference(Binder *binder, Name written, Name declared) {
    if (strcmp(written.text, declared.text) != 0)
        binder_restrict(binder, written.span, ON_MYSQL & ~ON_MYSQL_8_LINUX,
                        N_("minds the case of the name of a table"), NULL);
    if (written.span.start < declared.span.start)
        binder_restrict(binder, written.span, ON_POSTGRES | ON_MARIADB,
                        N_("lets no query of a WITH read a later one"), NULL);
}

void restrict_derived(Binder *binder, BoundQuery output, Span span) {
    if (!binder_heeds(binder, ON_MYSQL))
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LIST_FOREACH (name, output.names)
        if (!g_hash_table_add(seen, g_ascii_strdown(*name, -1)))
            binder_restrict(binder, span, ON_POSTGRES,
                            arena_printf(binder->arena,
                                         _("takes no derived table with two columns called `%s`"),
                                         *name),
                            N_("give one of them an alias"));
}

void restrict_correlation(Binder *binder, Rel *derived) {
    if (!binder_heeds(binder, ON_MARIADB) || !binder->block->outer)
        return;
    ExprList outer = rel_free_columns(binder->arena, derived);
    if (outer.count)
        binder_restrict(binder, outer.items[0]->span, ON_MYSQL_8,
                        N_("lets no derived table read the query around it"), NULL);
}

static bool reads_only(Binder *binder, Expr *expr, const Rel *side) {
    ExprList columns = expr_free_columns(binder->arena, expr);
    return columns.count && LIST_ALL(column, columns, rel_has_source(side, (*column)->origin));
}

static bool equates_sides(Binder *binder, Expr *condition, const Rel *join) {
    Expr *const *args = condition->args.items;
    if (condition->kind == EXPR_AND)
        return LIST_ANY(part, condition->args, equates_sides(binder, *part, join));
    if (condition->kind != EXPR_COMPARE || condition->op != COMPARE_EQUAL)
        return false;
    return (reads_only(binder, args[0], join->input) && reads_only(binder, args[1], join->right)) ||
           (reads_only(binder, args[1], join->input) && reads_only(binder, args[0], join->right));
}

/* It is the planner that gives up, and a condition further out may spare it the FULL JOIN. */
void restrict_full_join(Binder *binder, const AstFrom *from, const Rel *join, Expr *condition) {
    if (!binder_heeds(binder, ON_POSTGRES) || from->join != JOIN_FULL || !from->on ||
        !expr_free_columns(binder->arena, condition).count ||
        equates_sides(binder, condition, join))
        return;
    const AstSelect *select = binder->block->syntax;
    if (binder->query_depth == 1 && select->from == from && !select->where && !select->having &&
        condition->kind == EXPR_COMPARE)
        binder_restrict(binder, from->on->span, ON_NONE,
                        N_("needs an equality of the two sides in the ON of a FULL JOIN"), NULL);
    else
        binder_fail(binder, ERROR_UNMODELLED, from->on->span,
                    _("a FULL JOIN on no equality, which PostgreSQL seldom runs, is not modelled"));
}

/* Whether a lock would reach a table that an outer join pads. */
static bool locks_padding(const AstQuery *query, const AstFrom *from, bool padded) {
    if (from->kind == FROM_JOIN)
        return locks_padding(query, from->left, padded || from->join >= JOIN_RIGHT) ||
               locks_padding(query, from->right,
                             padded || from->join == JOIN_LEFT || from->join == JOIN_FULL);
    const char *name = from->alias.text ?: from->table.text;
    return padded && (!query->locked.count ||
                      LIST_ANY(locked, query->locked, g_strcmp0(locked->text, name) == 0));
}

void restrict_lock(Binder *binder, const AstQuery *query) {
    const SelectBlock *block = binder->block;
    const AstSelect *select = &query->select;
    if (span_is_empty(query->lock))
        return;
    if (select->distinct || select->distinct_on.count || select->group_by.count || select->having ||
        block->aggregate->aggregates.count || block->windows.count)
        binder_restrict(binder, query->lock, ON_MYSQL,
                        N_("locks no rows of a query with DISTINCT, groups or windows"), NULL);
    else if (select->from && !select->where && locks_padding(query, select->from, false))
        binder_restrict(binder, query->lock, ON_MYSQL,
                        N_("locks no rows on the optional side of an outer join"),
                        N_("name the other table, as in FOR UPDATE OF t"));
}

void restrict_distinct(Binder *binder, const AstQuery *query, IntList sorted, IntList distinct) {
    int matched = 0;
    for (int i = 0; i < sorted.count; i++) {
        Span span = query->order.items[i].expr->span;
        if (query->select.distinct && sorted.items[i] >= binder->block->items.count)
            binder_restrict(binder, span, ON_MYSQL,
                            N_("sorts a DISTINCT query only by what it selects"), NULL);
        IntList earlier = {sorted.items, matched};
        if (LIST_HAS(distinct, sorted.items[i]))
            matched++;
        else if (!LIST_ALL(place, distinct, LIST_HAS(earlier, *place)) &&
                 !LIST_ANY(term, query->select.distinct_on,
                           spelt_alike(binder, *term, query->order.items[0].expr) &&
                               (*term)->query))
            binder_restrict(binder, span, ON_NONE,
                            N_("needs ORDER BY to start with the expressions of DISTINCT ON"),
                            NULL);
    }
}

/* Judges the way from a recursive step down to its reference to itself. False if there is none. */
static bool restrict_path(Binder *binder, const Rel *rel, int depth, Span span) {
    if (!rel || rel->kind == REL_WORK)
        return rel != NULL;
    depth += rel->kind == REL_PROJECT;
    bool left = restrict_path(binder, rel->input, depth, span);
    if (!left && !restrict_path(binder, rel->right, depth, span))
        return false;
    if (rel->kind == REL_JOIN &&
        (rel->join == JOIN_FULL || rel->join == (left ? JOIN_RIGHT : JOIN_LEFT)))
        binder_restrict(binder, span, ON_NONE,
                        N_("takes no recursion on the optional side of an outer join"), NULL);
    else if (rel->kind == REL_AGGREGATE)
        binder_restrict(binder, span, rel->aggregates.count ? ON_NONE : ON_POSTGRES | ON_MARIADB,
                        N_("takes no aggregate in a recursive step"), NULL);
    else if (rel->kind == REL_WINDOW)
        binder_restrict(binder, span, ON_POSTGRES, N_("takes no window in a recursive step"), NULL);
    else if (rel->kind == REL_DISTINCT || depth > 1)
        binder_restrict(binder, span, ON_POSTGRES | ON_MARIADB,
                        N_("takes no DISTINCT or derived table around a recursion"), NULL);
    return true;
}

void restrict_recursion(Binder *binder, const Rel *step, Span span) {
    if (binder_heeds(binder, ON_POSTGRES | ON_MYSQL) && !restrict_path(binder, step, 0, span))
        binder_restrict(binder, span, ON_NONE, N_("takes no recursion inside a subquery"), NULL);
}
