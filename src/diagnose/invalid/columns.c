/* Columns that do not exist, are on another table, or could be more than one. */
#include "diagnose/invalid/strategies.h"
#include "diagnose/invalid/tree.h"

/* A column that could not be found, and what is around it. */
typedef struct {
    Draft *draft;
    const AstExpr *column;
    const SelectScope *scope;
    const AstQuery *query;
    FromItemList items; /* that the scope sees */
    const char *message;
} BadName;

static Span written_span(const AstExpr *column) {
    return column->kind == AST_STAR ? column->span : outline_column_span(column);
}

static int count_owners(const SelectScope *scope, const AstExpr *column) {
    return scope_resolve(scope, column, ALIASES_UNSEEN).owners;
}

/* 0 in the column's own SELECT, 1 in the one around that, and so on. Each adds to a cost. */
static int level_of(const BadName *bad, const FromItem *item) {
    return bad->scope->depth - item->scope->depth;
}

static bool is_named(const Draft *draft, const AstExpr *column) {
    const char *name = draft->symptom.name;
    if (column->kind == AST_STAR)
        return !*name;
    return names_equal(name, column->table.text
                                 ? SAY(draft, "%s.%s", column->table.text, column->name.text)
                                 : column->name.text);
}

/* The column at the blamed place, or else the first of that name with none or several owners. */
static const AstExpr *blamed_column(const Draft *draft) {
    int offset = draft->symptom.offset;
    LIST_FOREACH (at, draft->syntax->exprs) {
        const AstExpr *expr = *at;
        if (expr->kind != AST_COLUMN && expr->kind != AST_STAR)
            continue;
        if (offset >= 0
                ? span_contains(written_span(expr), (Span){offset, offset + 1})
                : is_named(draft, expr) && count_owners(tree_scope(draft, expr->span), expr) != 1)
            return expr;
    }
    return NULL;
}

static void offer(const BadName *bad, const char *rule, Span replaced, const char *meant,
                  int cost) {
    Draft *draft = bad->draft;
    Span span = written_span(bad->column);
    EditList edits = draft_replace(draft, replaced, meant);
    draft_offer(
        draft, (Repair){rule, span, cost, bad->message,
                        .remedy = SAY(draft, _("Write `%s`."),
                                      edits_apply_within(draft->arena, draft->source, span, edits)),
                        .edits = edits});
}

/* The other side, if the column is compared with something. */
static const AstExpr *compared_with(const BadName *bad) {
    const AstExpr *test = tree_parent(bad->draft, bad->column);
    if (!test || test->args.count < 2)
        return NULL;
    bool compares =
        test->kind == AST_IN_LIST || test->kind == AST_PATTERN || test->kind == AST_BETWEEN ||
        (test->kind == AST_BINARY && (strchr("=<>", *test->text) || strcmp(test->text, "is") == 0));
    return compares ? test->args.items[test->args.items[0] == bad->column] : NULL;
}

/* A repair should not make a column be compared with one of its own table, least of all itself. */
static int self_doubt(const BadName *bad, const FromItem *item, const char *name) {
    const AstExpr *other = compared_with(bad);
    if (!other || scope_find_owner(bad->scope, other) != item)
        return 0;
    if (names_equal(other->name.text, name))
        return COST_PLACEHOLDER;
    return sees(bad->draft, clause_of(bad->draft, token_after(bad->draft, other->span.start)), "ON")
               ? COST_FAIR
               : 1;
}

static void offer_respellings(const BadName *bad, const FromItem *item) {
    LIST_FOREACH (name, item->names) {
        int cost = misnaming_cost(bad->column->name.text, *name);
        if (cost >= 0)
            offer(bad, "SQL-006", bad->column->name.span, draft_name(bad->draft, *name),
                  cost + level_of(bad, item) + self_doubt(bad, item, *name));
    }
}

/* Whether the user's rows have `value` in the column. */
static bool is_stored(const BadName *bad, const FromItem *owner, const AstExpr *column,
                      const char *value) {
    const Draft *draft = bad->draft;

    const char *probe =
        SAY(draft, "SELECT 1 FROM %s WHERE lower(%s) = lower(%s) LIMIT 1",
            draft_name(draft, owner->table->name), draft_name(draft, column->name.text), value);
    return analysis_has_row(draft->analysis, probe);
}

/* -1 if text cannot be meant here. */
static int text_cost(const BadName *bad, const char *value) {
    const Draft *draft = bad->draft;
    int at = token_after(draft, bad->column->span.start);
    const AstExpr *other = compared_with(bad);
    if (names_find(names_in_schema(draft), bad->column->name.text) && !bad->column->name.quote)
        return -1;
    if (!other || other->span.start > bad->column->span.start)
        return sees(draft, at - 1, "THEN|ELSE") && sees(draft, at + 1, "WHEN|ELSE|END")
                   ? COST_FAIR + 6
                   : -1;
    const FromItem *owner = scope_find_owner(bad->scope, other);
    if (!owner || !owner->table)
        return other->kind == AST_COLUMN || other->kind == AST_CALL ? COST_REMOTE : -1;
    if (is_stored(bad, owner, other, value))
        return COST_CERTAIN;
    int index = catalog_find_column(draft->catalog, owner->table, other->name.text);
    const char *type = index < 0 ? NULL : owner->table->columns.items[index].syntax.type.name;
    bool holds_text =
        !type || !*type || strstr(type, "char") || strstr(type, "text") || strstr(type, "enum");
    return holds_text && !sees(draft, clause_of(draft, at), "ON") && !sees(draft, at - 1, "IS")
               ? COST_LIKELY + 3
               : -1;
}

static void offer_as_text(const BadName *bad) {
    Draft *draft = bad->draft;
    const Name *name = &bad->column->name;
    const char *written = name->quote ? name->text : draft_text(draft, name->span);
    const char *value = draft_string(draft, written);
    int cost = text_cost(bad, value);
    if (cost >= 0)
        draft_offer_text(draft, value,
                         (Repair){"SQL-010", name->span, cost,
                                  SAY(draft, _("The text `%s` is not in single quotes."), written),
                                  _("It is therefore read as the name of a column.")});
}

static void offer_aliases(const BadName *bad) {
    Draft *draft = bad->draft;
    Span span = bad->column->name.span;
    const AstItem *own = tree_aliased_item(bad->query, bad->column);
    if (own) {
        const char *text = tree_operand_text(draft, own->expr);
        draft_offer(draft,
                    (Repair){"SQL-006", span, COST_CERTAIN,
                             SAY(draft, _("The alias `%s` cannot be used here."), own->alias.text),
                             _("An alias names a column of the result, which is not yet computed."),
                             _("Repeat its expression."),
                             .edits = draft_replace(draft, span, text)});
    }
    LIST_FOREACH (item, bad->query->select.items) {
        int cost = item->alias.text && !own
                       ? misnaming_cost(bad->column->name.text, item->alias.text)
                       : -1;
        if (cost >= 0 && span.start > tree_items_span(bad->query).end)
            offer(bad, "SQL-006", span, draft_text(draft, item->alias.span), cost - 1);
    }
}

static void offer_placeholder(const BadName *bad, const char *rule, const char *cause) {
    draft_offer_placeholder(
        bad->draft, (Repair){rule, written_span(bad->column), .message = bad->message, cause});
}

static const char *columns_at_hand(const BadName *bad, const FromItem *only) {
    TextList names = {0};
    FromItemList items = only ? (FromItemList){&only, 1} : bad->scope->items;
    LIST_FOREACH (item, items)
        LIST_FOREACH (name, (*item)->names)
            if (**name && !names_find(names, *name))
                LIST_PUSH(bad->draft->arena, &names, *name);
    return names.count > 0 ? SAY(bad->draft, _("The columns here are %s."),
                                 draft_list(bad->draft, names, false))
                           : NULL;
}

static void repair_bare(BadName *bad) {
    Draft *draft = bad->draft;
    bad->message = SAY(draft, _("There is no column `%s`."), bad->column->name.text);
    LIST_FOREACH (item, bad->items)
        offer_respellings(bad, *item);
    offer_aliases(bad);
    offer_as_text(bad);
    offer_missing_table(draft, bad->scope, bad->column);
    offer_placeholder(bad, "SQL-006", columns_at_hand(bad, NULL));
}

/* A long alias before JOIN may be a misspelt LEFT, which the table's own name then outweighs. */
static void offer_other_owners(const BadName *bad, const FromItem *named) {
    const AstExpr *column = bad->column;
    LIST_FOREACH (listed, bad->items) {
        const FromItem *item = *listed;
        if ((named && item == named) || !names_find(item->names, column->name.text))
            continue;
        const char *table = item->from->table.text;
        int cost = COST_LIKELY + 4;
        if (!named && names_equal(table, column->table.text))
            cost = sees(bad->draft, token_after(bad->draft, item->from->span.end), "JOIN|OUTER") &&
                           strlen(item->name) > 2
                       ? COST_FAIR
                       : COST_CERTAIN;
        else if (!named && item->name && misnaming_cost(column->table.text, item->name) >= 0)
            cost -= 2;
        else if (!named && table &&
                 (g_ascii_tolower(*table) == g_ascii_tolower(*column->table.text)))
            cost -= 1;
        offer(bad, "SQL-015", written_span(column),
              tree_qualify(bad->draft, item, column->name.text),
              cost + level_of(bad, item) + self_doubt(bad, item, column->name.text));
    }
}

/* The query uses an alias that FROM forgot to give. */
static void offer_aliasing(const BadName *bad) {
    Draft *draft = bad->draft;
    const AstExpr *column = bad->column;
    const char *alias = draft_text(draft, column->table.span);
    if (names_find(names_of_relations(draft), column->table.text))
        return;
    LIST_FOREACH (listed, bad->items) {
        const FromItem *item = *listed;
        const AstFrom *from = item->from;
        if (from->alias.text || !names_find(item->names, column->name.text) ||
            (item->name && (misnaming_cost(alias, item->name) >= 0 && strlen(alias) > 4)))
            continue;
        bool initial = item->name && g_ascii_tolower(*item->name) == g_ascii_tolower(*alias);
        draft_offer(
            draft,
            (Repair){"SQL-015", written_span(column), COST_LIKELY + 3 - initial, bad->message,
                     .remedy = SAY(draft, _("Give `%s` the alias `%s`."),
                                   draft_quote(draft, from->span), alias),
                     .edits = draft_insert(draft, from->span.end, SAY(draft, " %s", alias))});
    }
}

static void repair_qualified(BadName *bad) {
    Draft *draft = bad->draft;
    const AstExpr *column = bad->column;
    const char *table = column->table.text;
    const FromItem *named = scope_find_item(bad->scope, table);
    bad->message = named ? SAY(draft, _("`%s` has no column `%s`."), table, column->name.text)
                         : SAY(draft, _("No table here is called `%s`."), table);
    const char *cause = named ? columns_at_hand(bad, named) : NULL;
    LIST_FOREACH (listed, bad->items) {
        const FromItem *item = *listed;
        const Name *alias = &item->from->alias;
        if (!named && alias->text && names_equal(item->from->table.text, table)) {
            bad->message = SAY(draft, _("`%s` has the alias `%s`, which replaces its name."), table,
                               alias->text);
            offer_keywords(draft, token_after(draft, alias->span.start));
            if (!names_find(item->names, column->name.text))
                offer(bad, "SQL-015", column->table.span, draft_text(draft, alias->span),
                      COST_LIKELY);
        }
    }
    offer_other_owners(bad, named);
    const FromItem *reversed = scope_find_item(bad->scope, column->name.text);
    if (named) {
        offer_respellings(bad, named);
    } else if (reversed && names_find(reversed->names, table)) {
        bad->message = _("The table's name goes before the dot, and the column's after it.");
        offer(bad, "SQL-015", written_span(column), tree_qualify(draft, reversed, table),
              COST_CERTAIN);
    } else {
        offer_aliasing(bad);
        offer_missing_table(draft, bad->scope, column);
    }
    /* In `SELECT a.b`, the dot may be a comma. */
    LIST_FOREACH (item, bad->items)
        if (!named && names_find((*item)->names, table) &&
            names_find((*item)->names, column->name.text))
            offer(bad, "SQL-039", (Span){column->table.span.end, column->name.span.start}, ", ",
                  COST_LIKELY);
    offer_placeholder(bad, named ? "SQL-006" : "SQL-015", cause);
}

static bool find_bad_name(Draft *draft, BadName *bad) {
    const AstExpr *column = blamed_column(draft);
    const SelectScope *scope = column ? tree_scope(draft, column->span) : NULL;
    if (scope)
        *bad =
            (BadName){draft, column, scope, scope->query, scope_visible_items(draft->arena, scope)};
    return scope != NULL;
}

void repair_columns(Draft *draft) {
    BadName bad = {0};
    if (!find_bad_name(draft, &bad))
        return;
    if (bad.column->kind == AST_STAR)
        offer_missing_table(draft, bad.scope, bad.column);
    else if (bad.column->table.text)
        repair_qualified(&bad);
    else
        repair_bare(&bad);
}

/* Whether the query makes this column of the two relations equal. */
static bool is_equated(const BadName *bad, const FromItem *a, const FromItem *b) {
    AstExprList conditions = outline_operands(bad->draft->arena, bad->query->select.where, "and");
    LIST_FOREACH (from, bad->draft->syntax->froms) {
        AstExprList parts = outline_operands(bad->draft->arena, (*from)->on, "and");
        LIST_FOREACH (part, parts)
            if ((*from)->join <= JOIN_LEFT && span_contains(bad->query->span, (*part)->span))
                LIST_PUSH(bad->draft->arena, &conditions, *part);
    }
    LIST_FOREACH (condition, conditions) {
        if (!outline_is_operator(*condition, "="))
            continue;
        int sides = 0;
        LIST_FOREACH (side, (*condition)->args) {
            const FromItem *owner =
                (*side)->table.text ? scope_find_owner(bad->scope, *side) : NULL;
            if (names_equal((*side)->name.text, bad->column->name.text))
                sides |= (owner == a) | (owner == b) << 1;
        }
        if (sides == 3)
            return true;
    }
    return false;
}

/* What the rest of the query, and the goal, say for this relation's column being the one meant. */
static int support(const BadName *bad, const FromItem *item) {
    const Draft *draft = bad->draft;
    const char *name = bad->column->name.text;
    bool selected = span_contains(tree_items_span(bad->query), bad->column->span);
    int votes = 0;
    LIST_FOREACH (expr, draft->syntax->exprs) {
        if (!(*expr)->table.text || !names_equal((*expr)->name.text, name) ||
            scope_find_owner(bad->scope, *expr) != item ||
            tree_scope(draft, (*expr)->span) != bad->scope)
            continue;
        int clause = clause_of(draft, token_after(draft, (*expr)->span.start));
        if (sees(draft, clause, "GROUP|ORDER"))
            votes++;
        else if (sees(draft, clause, "SELECT") && !tree_parent(draft, *expr))
            votes += selected ? -1 : 1;
    }
    const char *goal = draft->analysis->setup.goal;
    if (goal && item->table) {
        const char *table = item->table->name;
        int stem = (int)strlen(table) - (g_ascii_tolower(table[strlen(table) - 1]) == 's');
        votes += strcasestr(goal, SAY(draft, "%.*s %s", stem, table, name)) ||
                 strcasestr(goal, SAY(draft, "%.*s's %s", stem, table, name));
    }
    return CLAMP(votes, -1, 1);
}

/* The same table twice under one name. */
static void describe_duplicate(const BadName *bad) {
    draft_offer(bad->draft, (Repair){"SQL-018", written_span(bad->column), COST_LIKELY,
                                     SAY(bad->draft, _("Two tables here are called `%s`."),
                                         bad->column->table.text),
                                     .remedy = _("Give each its own alias.")});
}

void repair_ambiguity(Draft *draft) {
    BadName bad = {0};
    if (!find_bad_name(draft, &bad) || bad.column->kind != AST_COLUMN)
        return;
    if (bad.column->table.text) {
        describe_duplicate(&bad);
        return;
    }
    const char *name = bad.column->name.text;
    const FromItem *first = scope_find_owner(bad.scope, bad.column);
    bad.message = SAY(draft, _("`%s` is a column of more than one table here."), name);
    for (int i = 0; first && i < first->scope->items.count; i++) {
        const FromItem *const *items = first->scope->items.items;
        const FromItem *item = items[i];
        if (!item->name || !names_find(item->names, name))
            continue;
        /* Where the columns are equal, the choice does not matter, or the kept side is wanted. */
        bool repeats = false;
        for (int earlier = 0; earlier < i; earlier++)
            repeats |= is_equated(&bad, items[earlier], item);
        const AstExpr *other = compared_with(&bad);
        int doubt = other && count_owners(bad.scope, other) == 1 ? self_doubt(&bad, item, name) : 0;
        if (doubt < COST_PLACEHOLDER)
            offer(&bad, "SQL-018", bad.column->name.span, tree_qualify(draft, item, name),
                  COST_LIKELY + repeats + doubt - 2 * support(&bad, item));
    }
}
