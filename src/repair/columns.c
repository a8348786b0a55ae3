/* Columns that do not exist, are on another table, or could be more than one. */
#include "repair/menders.h"
#include "repair/sight.h"

#include <string.h>

/* A column that could not be found, and what is around it. */
typedef struct {
    Draft *draft;
    const AstExpr *column;
    const AstQuery *query;
    RelationList relations;
    const char *message;
} Lost;

static Span written_span(const AstExpr *column) {
    if (column->kind == AST_STAR)
        return column->span;
    return column->table.text ? span_join(column->table.span, column->name.span)
                              : column->name.span;
}

static int count_owners(RelationList relations, const AstExpr *column) {
    const Relation *first = relation_of(relations, column);
    int count = 0;
    LIST_FOREACH (relation, relations)
        count += first && relation->level == first->level &&
                 relation_of((RelationList){relation, 1}, column);
    return count;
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
        if (offset >= 0 ? span_contains(written_span(expr), (Span){offset, offset + 1})
                        : is_named(draft, expr) &&
                              count_owners(sight_relations(draft, expr->span), expr) != 1)
            return expr;
    }
    return NULL;
}

static void offer(const Lost *lost, const char *rule, Span replaced, const char *meant, int cost) {
    Draft *draft = lost->draft;
    Span span = written_span(lost->column);
    EditList edits = draft_replace(draft, replaced, meant);
    draft_offer(draft,
                (Mend){rule, span, cost, lost->message,
                       .remedy = SAY(draft, "Write `%s`.",
                                     edits_apply_within(draft->arena, draft->source, span, edits)),
                       .edits = edits});
}

/* The other side, if the column is compared with something. */
static const AstExpr *compared_with(const Lost *lost) {
    const AstExpr *test = tree_parent(lost->draft, lost->column);
    if (!test || test->args.count < 2)
        return NULL;
    bool compares =
        test->kind == AST_IN_LIST || test->kind == AST_PATTERN || test->kind == AST_BETWEEN ||
        (test->kind == AST_BINARY && (strchr("=<>", *test->text) || strcmp(test->text, "is") == 0));
    return compares ? test->args.items[test->args.items[0] == lost->column] : NULL;
}

/* A mend should not make a column be compared with one of its own table, least of all itself. */
static int self_doubt(const Lost *lost, const Relation *relation, const char *name) {
    const AstExpr *other = compared_with(lost);
    if (!other || relation_of(lost->relations, other) != relation)
        return 0;
    if (names_equal(other->name.text, name))
        return COST_STAND_IN;
    return sees(lost->draft, clause_of(lost->draft, token_after(lost->draft, other->span.start)),
                "ON")
               ? COST_FAIR
               : 1;
}

static void offer_respellings(const Lost *lost, const Relation *relation) {
    LIST_FOREACH (name, relation->columns) {
        int cost = misnomer_cost(lost->column->name.text, *name);
        if (cost >= 0)
            offer(lost, "SQL-006", lost->column->name.span, draft_name(lost->draft, *name),
                  cost + relation->level + self_doubt(lost, relation, *name));
    }
}

/* Whether the user's rows have `value` in the column. */
static bool is_stored(const Lost *lost, const Relation *owner, const AstExpr *column,
                      const char *value) {
    const Draft *draft = lost->draft;
    Result rows = {0};
    const char *probe =
        SAY(draft, "SELECT 1 FROM %s WHERE lower(%s) = lower(%s) LIMIT 1",
            draft_name(draft, owner->table->name), draft_name(draft, column->name.text), value);
    return inquiry_ask(draft->shop->inquiry, probe, &rows) && rows.rows.count > 0;
}

/* -1 if text cannot be meant here. */
static int text_cost(const Lost *lost, const char *value) {
    const Draft *draft = lost->draft;
    int at = token_after(draft, lost->column->span.start);
    const AstExpr *other = compared_with(lost);
    if (names_find(names_in_schema(draft), lost->column->name.text) && !lost->column->name.quote)
        return -1;
    if (!other || other->span.start > lost->column->span.start)
        return sees(draft, at - 1, "THEN|ELSE") && sees(draft, at + 1, "WHEN|ELSE|END")
                   ? COST_FAIR + 6
                   : -1;
    const Relation *owner = relation_of(lost->relations, other);
    if (!owner || !owner->table)
        return other->kind == AST_COLUMN || other->kind == AST_CALL ? COST_REMOTE : -1;
    if (is_stored(lost, owner, other, value))
        return COST_CERTAIN;
    int index = table_find_column(draft->shop->schema, owner->table, other->name.text);
    const char *type = index < 0 ? NULL : owner->table->columns.items[index].syntax.type.name;
    bool holds_text =
        !type || !*type || strstr(type, "char") || strstr(type, "text") || strstr(type, "enum");
    return holds_text && !sees(draft, clause_of(draft, at), "ON") && !sees(draft, at - 1, "IS")
               ? COST_LIKELY + 3
               : -1;
}

static void offer_as_text(const Lost *lost) {
    Draft *draft = lost->draft;
    const Name *name = &lost->column->name;
    const char *written = name->quote ? name->text : draft_text(draft, name->span);
    const char *value = draft_string(draft, written);
    int cost = text_cost(lost, value);
    if (cost >= 0)
        draft_offer(draft, (Mend){"SQL-010", name->span, cost,
                                  SAY(draft, "The text `%s` is not in single quotes.", written),
                                  "It is therefore read as the name of a column.",
                                  SAY(draft, "Write `%s`.", value),
                                  .edits = draft_replace(draft, name->span, value)});
}

static void offer_aliases(const Lost *lost) {
    Draft *draft = lost->draft;
    Span span = lost->column->name.span;
    const AstItem *own = tree_aliased_item(lost->query, lost->column);
    if (own) {
        const char *text = tree_operand_text(draft, own->expr);
        draft_offer(draft,
                    (Mend){"SQL-006", span, COST_CERTAIN,
                           SAY(draft, "The alias `%s` cannot be used here.", own->alias.text),
                           "An alias names a column of the result, which is not yet computed.",
                           "Repeat its expression.", .edits = draft_replace(draft, span, text)});
    }
    LIST_FOREACH (item, lost->query->select.items) {
        int cost = item->alias.text && !own
                       ? misnomer_cost(lost->column->name.text, item->alias.text)
                       : -1;
        if (cost >= 0 && span.start > tree_items_span(lost->query).end)
            offer(lost, "SQL-006", span, draft_text(draft, item->alias.span), cost - 1);
    }
}

static void offer_stand_in(const Lost *lost, const char *rule, const char *cause) {
    Span span = written_span(lost->column);
    draft_offer(lost->draft,
                (Mend){rule, span, COST_STAND_IN, lost->message, cause,
                       .edits = draft_replace(lost->draft, span, "(NULL)"), .stand_in = true});
}

static const char *columns_at_hand(const Lost *lost, const Relation *only) {
    TextList names = {0};
    LIST_FOREACH (relation, lost->relations)
        LIST_FOREACH (name, relation->columns)
            if (**name && (only ? relation == only : relation->level == 0) &&
                !names_find(names, *name))
                LIST_PUSH(lost->draft->arena, &names, *name);
    return names.count > 0
               ? SAY(lost->draft, "The columns here are %s.", draft_list(lost->draft, names, "and"))
               : NULL;
}

static void mend_bare(Lost *lost) {
    Draft *draft = lost->draft;
    lost->message = SAY(draft, "There is no column `%s`.", lost->column->name.text);
    LIST_FOREACH (relation, lost->relations)
        offer_respellings(lost, relation);
    offer_aliases(lost);
    offer_as_text(lost);
    offer_missing_table(draft, lost->column);
    offer_stand_in(lost, "SQL-006", columns_at_hand(lost, NULL));
}

/* A long alias before JOIN may be a misspelt LEFT, which the table's own name then outweighs. */
static void offer_other_owners(const Lost *lost, const Relation *named) {
    const AstExpr *column = lost->column;
    LIST_FOREACH (relation, lost->relations) {
        if (relation == named || !names_find(relation->columns, column->name.text))
            continue;
        const char *table = relation->from->table.text;
        int cost = COST_LIKELY + 4;
        if (!named && names_equal(table, column->table.text))
            cost = sees(lost->draft, token_after(lost->draft, relation->from->span.end),
                        "JOIN|OUTER") &&
                           strlen(relation->name) > 2
                       ? COST_FAIR
                       : COST_CERTAIN;
        else if (!named && relation->name && misnomer_cost(column->table.text, relation->name) >= 0)
            cost -= 2;
        else if (!named && table &&
                 (g_ascii_tolower(*table) == g_ascii_tolower(*column->table.text)))
            cost -= 1;
        offer(lost, "SQL-015", written_span(column),
              relation_column(lost->draft, relation, column->name.text),
              cost + relation->level + self_doubt(lost, relation, column->name.text));
    }
}

/* The query uses an alias that FROM forgot to give. */
static void offer_aliasing(const Lost *lost) {
    Draft *draft = lost->draft;
    const AstExpr *column = lost->column;
    const char *alias = draft_text(draft, column->table.span);
    if (names_find(names_of_relations(draft), column->table.text))
        return;
    LIST_FOREACH (relation, lost->relations) {
        const AstFrom *from = relation->from;
        if (from->alias.text || !names_find(relation->columns, column->name.text) ||
            (relation->name && (misnomer_cost(alias, relation->name) >= 0 && strlen(alias) > 4)))
            continue;
        bool initial =
            relation->name && g_ascii_tolower(*relation->name) == g_ascii_tolower(*alias);
        draft_offer(
            draft, (Mend){"SQL-015", written_span(column), COST_LIKELY + 3 - initial, lost->message,
                          .remedy = SAY(draft, "Give `%s` the alias `%s`.",
                                        draft_quote(draft, from->span), alias),
                          .edits = draft_insert(draft, from->span.end, SAY(draft, " %s", alias))});
    }
}

static void mend_qualified(Lost *lost) {
    Draft *draft = lost->draft;
    const AstExpr *column = lost->column;
    const char *table = column->table.text;
    const Relation *named = relation_named(lost->relations, table);
    lost->message = named ? SAY(draft, "`%s` has no column `%s`.", table, column->name.text)
                          : SAY(draft, "No table here is called `%s`.", table);
    const char *cause = named ? columns_at_hand(lost, named) : NULL;
    LIST_FOREACH (relation, lost->relations) {
        const Name *alias = &relation->from->alias;
        if (!named && alias->text && names_equal(relation->from->table.text, table)) {
            lost->message =
                SAY(draft, "`%s` has the alias `%s`, which replaces its name.", table, alias->text);
            offer_keywords(draft, token_after(draft, alias->span.start));
            if (!names_find(relation->columns, column->name.text))
                offer(lost, "SQL-015", column->table.span, draft_text(draft, alias->span),
                      COST_LIKELY);
        }
    }
    offer_other_owners(lost, named);
    const Relation *reversed = relation_named(lost->relations, column->name.text);
    if (named) {
        offer_respellings(lost, named);
    } else if (reversed && names_find(reversed->columns, table)) {
        lost->message = "The table's name goes before the dot, and the column's after it.";
        offer(lost, "SQL-015", written_span(column), relation_column(draft, reversed, table),
              COST_CERTAIN);
    } else {
        offer_aliasing(lost);
        offer_missing_table(draft, column);
    }
    /* In `SELECT a.b`, the dot may be a comma. */
    LIST_FOREACH (relation, lost->relations)
        if (!named && names_find(relation->columns, table) &&
            names_find(relation->columns, column->name.text))
            offer(lost, "SQL-039", (Span){column->table.span.end, column->name.span.start}, ", ",
                  COST_LIKELY);
    offer_stand_in(lost, named ? "SQL-006" : "SQL-015", cause);
}

static bool lose(Draft *draft, Lost *lost) {
    const AstExpr *column = blamed_column(draft);
    if (column)
        *lost = (Lost){draft, column, sight_query(draft, column->span),
                       sight_relations(draft, column->span)};
    return column && lost->query;
}

void mend_columns(Draft *draft) {
    Lost lost = {0};
    if (!lose(draft, &lost))
        return;
    if (lost.column->kind == AST_STAR)
        offer_missing_table(draft, lost.column);
    else if (lost.column->table.text)
        mend_qualified(&lost);
    else
        mend_bare(&lost);
}

/* Whether the query makes this column of the two relations equal. */
static bool is_equated(const Lost *lost, const Relation *a, const Relation *b) {
    AstExprList conditions = outline_operands(lost->draft->arena, lost->query->select.where, "and");
    LIST_FOREACH (from, lost->draft->syntax->froms) {
        AstExprList parts = outline_operands(lost->draft->arena, (*from)->on, "and");
        LIST_FOREACH (part, parts)
            if ((*from)->join <= JOIN_LEFT && span_contains(lost->query->span, (*part)->span))
                LIST_PUSH(lost->draft->arena, &conditions, *part);
    }
    LIST_FOREACH (condition, conditions) {
        if ((*condition)->kind != AST_BINARY || strcmp((*condition)->text, "=") != 0)
            continue;
        int sides = 0;
        LIST_FOREACH (side, (*condition)->args) {
            const Relation *owner =
                (*side)->table.text ? relation_of(lost->relations, *side) : NULL;
            if (names_equal((*side)->name.text, lost->column->name.text))
                sides |= (owner == a) | (owner == b) << 1;
        }
        if (sides == 3)
            return true;
    }
    return false;
}

/* What the rest of the query, and the goal, say for this relation's column being the one meant. */
static int support(const Lost *lost, const Relation *relation) {
    const Draft *draft = lost->draft;
    const char *name = lost->column->name.text;
    bool selected = span_contains(tree_items_span(lost->query), lost->column->span);
    int votes = 0;
    LIST_FOREACH (expr, draft->syntax->exprs) {
        if (!(*expr)->table.text || !names_equal((*expr)->name.text, name) ||
            relation_of(lost->relations, *expr) != relation ||
            sight_query(draft, (*expr)->span) != lost->query)
            continue;
        int clause = clause_of(draft, token_after(draft, (*expr)->span.start));
        if (sees(draft, clause, "GROUP|ORDER"))
            votes++;
        else if (sees(draft, clause, "SELECT") && !tree_parent(draft, *expr))
            votes += selected ? -1 : 1;
    }
    const char *goal = draft->shop->inquiry->setup.goal;
    if (goal && relation->table) {
        const char *table = relation->table->name;
        int stem = (int)strlen(table) - (g_ascii_tolower(table[strlen(table) - 1]) == 's');
        votes += strcasestr(goal, SAY(draft, "%.*s %s", stem, table, name)) ||
                 strcasestr(goal, SAY(draft, "%.*s's %s", stem, table, name));
    }
    return CLAMP(votes, -1, 1);
}

/* The same table twice under one name. */
static void describe_twins(const Lost *lost) {
    draft_offer(lost->draft, (Mend){"SQL-018", written_span(lost->column), COST_LIKELY,
                                    SAY(lost->draft, "Two tables here are called `%s`.",
                                        lost->column->table.text),
                                    .remedy = "Give each its own alias."});
}

void mend_ambiguity(Draft *draft) {
    Lost lost = {0};
    if (!lose(draft, &lost) || lost.column->kind != AST_COLUMN)
        return;
    if (lost.column->table.text) {
        describe_twins(&lost);
        return;
    }
    const char *name = lost.column->name.text;
    const Relation *first = relation_of(lost.relations, lost.column);
    lost.message = SAY(draft, "`%s` is a column of more than one table here.", name);
    LIST_FOREACH (relation, lost.relations) {
        if (!first || relation->level != first->level || !relation->name ||
            !names_find(relation->columns, name))
            continue;
        /* Where the columns are equal, the choice does not matter, or the kept side is wanted. */
        bool repeats = false;
        for (const Relation *earlier = lost.relations.items; earlier < relation; earlier++)
            repeats |= is_equated(&lost, earlier, relation);
        const AstExpr *other = compared_with(&lost);
        int doubt = other && count_owners(lost.relations, other) == 1
                        ? self_doubt(&lost, relation, name)
                        : 0;
        if (doubt < COST_STAND_IN)
            offer(&lost, "SQL-018", lost.column->name.span, relation_column(draft, relation, name),
                  COST_LIKELY + repeats + doubt - 2 * support(&lost, relation));
    }
}
