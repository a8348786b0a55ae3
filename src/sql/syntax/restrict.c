/* The shapes of queries and of FROM that not every server takes. */
#include "sql/syntax/restrict.h"

#include "base/language.h"
#include "base/words.h"

typedef LIST(const AstFrom *) AstFromList;

void survey_add(Survey *survey, Span span, unsigned releases, const char *complaint,
                const char *hint) {
    if (survey->dialect->releases & ~releases)
        LIST_PUSH(survey->arena, &survey->found,
                  (Restriction){releases, complaint, hint, ERROR_SYNTAX, span});
}

static bool same_name(const Survey *survey, Name a, Name b) {
    return (dialect_has(survey->dialect, FOLDS_NAMES) ? strcmp(a.text, b.text)
                                                      : g_ascii_strcasecmp(a.text, b.text)) == 0;
}

static void refuse_repeats(Survey *survey, NameList names, const char *complaint) {
    LIST_FOREACH (name, names) {
        if (ARRAY_ANY(earlier, names.items, name - names.items,
                      same_name(survey, *earlier, *name))) {
            survey_add(survey, name->span, ON_NONE, complaint, NULL);
            return;
        }
    }
}

static Name visible_name(const AstFrom *from) {
    return from->alias.text ? from->alias : from->table;
}

/* The items whose names the query sees. */
static void list_tables(Survey *survey, const AstFrom *from, AstFromList *tables) {
    if (from->kind == FROM_JOIN && !from->alias.text) {
        list_tables(survey, from->left, tables);
        list_tables(survey, from->right, tables);
    } else if (visible_name(from).text) {
        LIST_PUSH(survey->arena, tables, from);
    }
}

/* Tables of different schemas may share a name. To MySQL a derived table is in none. */
static void survey_pair(Survey *survey, const AstFrom *a, const AstFrom *b) {
    Name name = visible_name(b);
    if (strcmp(visible_name(a).text, name.text) != 0 ||
        (!a->alias.text && !b->alias.text && g_strcmp0(a->qualifier.text, b->qualifier.text) != 0))
        return;
    survey_add(survey, name.span, a->kind == b->kind ? ON_NONE : ON_MYSQL,
               N_("takes no two tables of one name in a FROM"), N_("give one of them an alias"));
}

static void survey_join(Survey *survey, const AstFrom *join) {
    AstFromList left = {0};
    AstFromList right = {0};
    list_tables(survey, join->left, &left);
    list_tables(survey, join->right, &right);
    LIST_FOREACH (a, left)
        LIST_FOREACH (b, right)
            survey_pair(survey, *a, *b);
    if (join->join == JOIN_FULL)
        survey_add(survey, join->keyword, ON_POSTGRES, N_("has no FULL JOIN"),
                   N_("unite a LEFT JOIN with the unmatched rows of the right side"));
}

static void survey_from(Survey *survey, const AstFrom *from) {
    if (from->kind == FROM_JOIN)
        survey_join(survey, from);
    if (from->kind == FROM_QUERY && !from->alias.text)
        survey_add(survey, from->span, ON_POSTGRES_FROM_16,
                   N_("needs an alias for a subquery in FROM"),
                   N_("add one after the bracket, as in `(...) AS s`"));
    if (from->column_aliases.count)
        survey_add(survey, from->column_aliases.items[0].span,
                   from->kind == FROM_QUERY ? ON_POSTGRES | ON_MYSQL_8 : ON_POSTGRES,
                   N_("takes no names of columns after this alias"), NULL);
}

static void survey_key(Survey *survey, const AstExpr *key) {
    bool negative =
        key->kind == AST_UNARY && key->text[0] == '-' && key->args.items[0]->kind == AST_NUMBER;
    const AstExpr *bare = negative ? key->args.items[0] : key;
    bool is_truth = key->kind == AST_COLUMN && !key->table.text && !key->name.quote &&
                    keyword_in(key->name.text, "true false");
    bool is_constant =
        is_truth || bare->kind == AST_NUMBER || key->kind == AST_STRING || key->kind == AST_NULL;
    /* MariaDB takes these for the numbers of columns. */
    bool misread = is_truth || (negative && ast_is_digits(bare));
    if (is_constant && !ast_is_digits(key))
        survey_add(survey, key->span, misread ? ON_MYSQL_8 : ON_MYSQL,
                   N_("takes no constant here but the number of a column"), NULL);
}

static void survey_grouping(Survey *survey, const AstQuery *query, const AstExpr *term) {
    if (term->kind == AST_ROW && term->args.count > 0)
        survey_add(survey, term->span, ON_POSTGRES, N_("takes no brackets around several keys"),
                   NULL);
    if (term->kind == AST_ROLLUP && query->select.group_by.count > 1)
        survey_add(survey, term->span, ON_POSTGRES, N_("takes no other keys beside a ROLLUP"),
                   NULL);
    if (term->kind == AST_ROLLUP && query->order.count)
        survey_add(survey, query->order.items[0].span, ON_POSTGRES | ON_MYSQL_8,
                   N_("takes no ORDER BY after WITH ROLLUP"), NULL);
    if (term->kind != AST_ROW && term->kind < AST_ROLLUP) {
        survey_key(survey, term);
        return;
    }
    LIST_FOREACH (part, term->args) {
        bool is_set =
            (*part)->kind >= AST_ROLLUP || ((*part)->kind == AST_ROW && (*part)->args.count == 0);
        if (is_set && term->kind != AST_GROUPING_SETS)
            survey_add(survey, (*part)->span, ON_NONE, N_("takes only keys in ROLLUP and CUBE"),
                       NULL);
        survey_grouping(survey, query, *part);
    }
}

static void survey_select(Survey *survey, const AstQuery *query) {
    const AstSelect *select = &query->select;
    LIST_FOREACH (item, select->items) {
        const AstExpr *expr = item->expr;
        if (expr->kind != AST_STAR)
            continue;
        if (!expr->table.text && item != select->items.items)
            survey_add(survey, expr->span, ON_POSTGRES,
                       N_("takes a bare `*` only as the first column"),
                       N_("name its table, as in `t.*`"));
        if (item->alias.text || expr->bracketed)
            survey_add(survey, ast_item_span(item), ON_POSTGRES,
                       N_("takes no alias or brackets with `*`"), NULL);
    }
    LIST_FOREACH (term, select->group_by)
        survey_grouping(survey, query, *term);
    LIST_FOREACH (term, select->distinct_on)
        survey_key(survey, *term);
    NameList windows = {0};
    LIST_FOREACH (window, select->windows)
        LIST_PUSH(survey->arena, &windows, (*window)->name);
    refuse_repeats(survey, windows, N_("takes no two windows of one name"));

    AstFromList tables = {0};
    if (select->from && query->locked.count)
        list_tables(survey, select->from, &tables);
    LIST_FOREACH (name, query->locked)
        if (!LIST_ANY(table, tables, same_name(survey, visible_name(*table), *name)))
            survey_add(survey, name->span, ON_NONE, N_("locks only tables of the FROM"), NULL);
}

/* To PostgreSQL, brackets around a query are not a level of their own. */
static void survey_nested(Survey *survey, const AstQuery *query) {
    for (const AstQuery *inner = query; inner->kind == QUERY_NESTED;) {
        inner = inner->left;
        if ((query->order.count && inner->order.count) || (query->limit && inner->limit) ||
            (query->offset && inner->offset) || (query->ctes.count && inner->ctes.count))
            survey_add(survey, query->span, ON_MYSQL,
                       N_("takes a clause only once, whether inside the brackets or outside"),
                       NULL);
    }
}

static void survey_set(Survey *survey, const AstQuery *query) {
    const AstQuery *parts[] = {query, query->left, query->right};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const AstQuery *part = parts[i]->kind == QUERY_NESTED ? parts[i]->left : parts[i];
        if (!span_is_empty(part->lock))
            survey_add(survey, part->lock, ON_MYSQL, N_("locks no rows of a set operation"), NULL);
    }
    LIST_FOREACH (term, query->order)
        if (term->expr->kind != AST_NUMBER && term->expr->kind != AST_COLUMN)
            survey_add(survey, term->expr->span, ON_MYSQL,
                       N_("sorts a set operation only by the names or numbers of its columns"),
                       NULL);
}

static void survey_query(Survey *survey, const AstQuery *query) {
    NameList ctes = {0};
    LIST_FOREACH (cte, query->ctes)
        LIST_PUSH(survey->arena, &ctes, cte->name);
    refuse_repeats(survey, ctes, N_("takes no two queries of one name in a WITH"));
    LIST_FOREACH (term, query->order)
        survey_key(survey, term->expr);
    if (query->kind == QUERY_SELECT)
        survey_select(survey, query);
    else if (query->kind == QUERY_SET)
        survey_set(survey, query);
    else if (query->kind != QUERY_WRITE)
        survey_nested(survey, query);
}

static int by_place(const void *a, const void *b) {
    return ((const Restriction *)a)->span.start - ((const Restriction *)b)->span.start;
}

RestrictionList statement_restrictions(Arena *arena, const Dialect *dialect,
                                       const AstStatement *statement) {
    Survey survey = {arena, dialect, statement};
    if (!dialect->releases)
        return survey.found;
    LIST_APPEND(arena, &survey.found, statement->restrictions);
    LIST_FOREACH (query, statement->queries)
        survey_query(&survey, *query);
    LIST_FOREACH (from, statement->froms)
        survey_from(&survey, *from);
    LIST_FOREACH (expr, statement->exprs)
        survey_expr(&survey, *expr);
    LIST_SORT(survey.found, by_place);
    return survey.found;
}
