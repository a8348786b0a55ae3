/* The values that a write stores: SET, upserts, and REPLACE. */
#include "diagnose/rules/rule.h"

static bool is_proposed(const Node *node) {
    return node && node->field && node->field->range->item->is_proposed;
}

static bool reads_field(const Review *review, const Node *node, const Field *field) {
    return node && field_list_has(node_fields(review->arena, node), field);
}

static const char *name_of(const Review *review, const Field *field) {
    return write_name(review, field->name);
}

/* The stored value. In an upsert, a bare name would be ambiguous to PostgreSQL. */
static const char *old_value(const Review *review, const Field *field) {
    return field->range->select->ranges.count > 1 ? write_field(review, field)
                                                  : name_of(review, field);
}

/* `SET a = 1 AND b = 2` */
static void and_for_comma(Review *review, Select *write) {
    LIST_FOREACH (setting, write->assigned) {
        Node *value = setting->value;
        if (!node_is(value, "and") || node_is_bracketed(value) || !setting->field)
            continue;
        NodeList parts = node_flatten(review->arena, value, "and");
        const Node *first = parts.items[0];

        if (node_is_condition(first) || (first->field && first->type == TYPE_BOOLEAN) ||
            !LIST_ALL(part, parts,
                      *part == first || (node_is(*part, "=") && (*part)->left->field &&
                                         !node_is_bracketed(*part))))
            continue;
        Span and = token_before(review, parts.items[1]->span.start)->span;
        Suspicion *suspicion = suspect(
            review, WEIGHT_FAULT, span_join(and, parts.items[1]->span),
            "This does not set `%s`. It only makes `%s` the truth value of `%s`.",
            parts.items[1]->left->field->name, setting->field->name, quote_of(review, value));
        for (int i = 1; i < parts.count; i++)
            propose(review, suspicion,
                    (Span){parts.items[i - 1]->span.end,
                           token_before(review, parts.items[i]->span.start)->span.end},
                    ",");
        suspicion->remedy = _("Part the assignments with commas.");
        suspicion->evident = true;
    }
}

/* How surely the proposed row has NULL in the column. */
static Weight weigh_null(const Select *write, const Field *field) {
    const AstColumn *column = &field->column->definition->syntax;
    Weight weight = WEIGHT_GOAL;
    bool is_given = false;
    LIST_FOREACH (setting, write->inserted) {
        const Node *value = setting->field == field ? setting->value : NULL;
        is_given |= setting->field == field;
        if (value && value->kind == AST_NULL)
            weight = WEIGHT_QUESTION;
        else if (value && node_is_nullable(value))
            weight = MIN(weight, value->field ? WEIGHT_DOUBT : WEIGHT_SLIGHT);
    }
    if (write->inserted.count == 0)
        return WEIGHT_SLIGHT;
    return !is_given && span_is_empty(column->default_value) && span_is_empty(column->generated)
               ? WEIGHT_QUESTION
               : weight;
}

static void upsert_stores_null(Review *review, Select *write) {
    LIST_FOREACH (setting, write->assigned) {
        const Field *field = setting->field;
        if (!is_proposed(setting->value) || !field || !field->column || !field->nullable ||
            setting->value->field->column != field->column)
            continue;
        Suspicion *suspicion =
            suspect(review, weigh_null(write, field), setting->span,
                    "Where the new row has NULL, this wipes the stored `%s`. Should that stay?",
                    field->name);
        propose(review, suspicion, setting->value->span, "COALESCE(%s, %s)",
                text_of(review, setting->value), old_value(review, field));
    }
}

/* The side of a test that is a stored column, if the other is what the write puts in its place. */
static Node *guarded_side(const Node *test) {
    LIST_FOREACH (side, test->args) {
        Node *stored = (*side)->kind == AST_ROW ? (*side)->left : *side;
        Node *other =
            node_sibling(*side)->kind == AST_ROW ? node_sibling(*side)->left : node_sibling(*side);
        if (!stored || !other || !stored->field || is_proposed(stored))
            continue;
        if (is_proposed(other) ? other->field->column == stored->field->column
                               : node_is(test, "<>") && test->place != IN_SET &&
                                     LIST_ANY(setting, test->select->assigned,
                                              setting->field == stored->field && setting->value &&
                                                  node_equal(setting->value, other)))
            return *side;
    }
    return NULL;
}

bool node_guards_write(const Node *test) {
    return test->select->write && node_is(test, "<> < <= > >=") && guarded_side(test);
}

static bool may_be_null(const Node *node) {
    return node->kind == AST_ROW ? LIST_ANY(part, node->args, may_be_null(*part))
                                 : node_is_nullable(node);
}

static void guard_misses_null(Review *review, Node *node) {
    const Node *stored = node_guards_write(node) ? guarded_side(node) : NULL;
    if (!stored || !may_be_null(stored) ||
        LIST_ANY(other, node->select->nodes,
                 node_is(*other, "is") && stored->field && (*other)->left->field == stored->field))
        return;
    Suspicion *suspicion =
        suspect(review, node_is(node, "<>") ? WEIGHT_RISK : WEIGHT_QUESTION, node->span,
                "Where the stored `%s` is NULL this is never true, so that row is never updated.",
                quote_of(review, stored));
    suspicion->question = _("Should it be?");
    Span test = span_join(node->left->span, node->right->span);
    if (node_is(node, "<>"))
        propose(review, suspicion, test, "%s",
                write_distinct(review, text_of(review, node->left), text_of(review, node->right)));
    else
        propose(review, suspicion, test, node->parent ? "(%s IS NULL OR %s)" : "%s IS NULL OR %s",
                text_of(review, stored), analysis_text(review->analysis, test));
}

/* `SET a = (SELECT ... WHERE key = t.key)`, with nothing that keeps to the rows that have a match
 */
static void subquery_stores_null(Review *review, Select *write) {
    if (LIST_ANY(node, write->nodes, (*node)->place == IN_WHERE && (*node)->syntax->query))
        return;
    LIST_FOREACH (setting, write->assigned) {
        const Node *value = setting->value;
        if (!value || value->kind != AST_SUBQUERY || value->subquery.count != 1 ||
            !setting->field || !node_reads(review->arena, value, setting->field->range) ||
            node_calls(value->subquery.items[0]->items.items[0], "count total coalesce ifnull"))
            continue;
        bool is_sum = value->subquery.items[0]->grouped;
        Suspicion *suspicion = suspect(
            review, write->where || is_sum ? WEIGHT_DOUBT : WEIGHT_QUESTION, value->span,
            "In a row for which this finds nothing, `%s` becomes NULL. Should it keep its value?",
            setting->field->name);
        propose(review, suspicion, value->span, "COALESCE(%s, %s)", text_of(review, value),
                old_value(review, setting->field));
    }
}

static void sees_earlier_assignment(Review *review, Select *write) {
    if (write->write->target->kind != FROM_TABLE)
        return;
    LIST_FOREACH (later, write->assigned) {
        const Setting *earlier =
            ARRAY_FIND(each, write->assigned.items, later - write->assigned.items,
                       each->field && each->field != later->field && each->value &&
                           reads_field(review, later->value, each->field));
        if (!earlier || !later->field)
            continue;
        bool swaps = earlier->value->field == later->field && later->value->field;
        bool compares =
            LIST_ANY(node, write->nodes,
                     span_contains(later->span, (*node)->span) && node_guards_write(*node));
        Suspicion *suspicion =
            suspect(review,
                    swaps      ? WEIGHT_FAULT
                    : compares ? WEIGHT_QUESTION
                               : WEIGHT_DOUBT,
                    later->span, "`%s` already has its new value here.", earlier->field->name);
        suspicion->question = _("Did you mean the old one?");
        if (reads_field(review, earlier->value, later->field)) {
            suspicion->witness =
                write_sql(review, "SELECT %s, %s FROM %s", name_of(review, earlier->field),
                          name_of(review, later->field),
                          write_rows(review, write,
                                     write_distinct(review, name_of(review, earlier->field),
                                                    name_of(review, later->field))));
            suspicion->witness_title = _("The two values before");
            suspicion->remedy =
                _("Join the table to itself on its key, and read the old values from the copy.");
            continue;
        }
        propose(review, suspicion, earlier->span, "%s",
                analysis_text(review->analysis, later->span));
        propose(review, suspicion, later->span, "%s",
                analysis_text(review->analysis, earlier->span));
        suspicion->remedy =
            arena_printf(review->arena, _("Assign `%s` last."), earlier->field->name);
    }
}

static bool is_inserted(const Select *write, const Field *field) {
    return LIST_ANY(setting, write->inserted, setting->field == field);
}

/* The first key of which the statement gives every column, or NULL. */
static const Key *given_key(const Select *write) {
    const Range *target = write->ranges.items[0];
    return LIST_FIND(
        key, target->table->keys,
        key->columns.count > 0 &&
            LIST_ALL(index, key->columns, is_inserted(write, target->fields.items[*index])));
}

static void propose_upsert(const Review *review, Suspicion *suspicion, const Select *write,
                           const Key *key) {
    const Range *target = write->ranges.items[0];
    bool names_key = !dialect_has(review->dialect, MYSQL);
    TextList columns = {0}, assignments = {0};
    for (int i = 0; i < target->fields.count; i++) {
        const char *name = name_of(review, target->fields.items[i]);
        if (LIST_HAS(key->columns, i))
            LIST_PUSH(review->arena, &columns, name);
        else if (is_inserted(write, target->fields.items[i]))
            LIST_PUSH(
                review->arena, &assignments,
                write_sql(review, names_key ? "%s = excluded.%s" : "%s = VALUES(%s)", name, name));
    }
    if (assignments.count == 0 && columns.count > 0)
        LIST_PUSH(review->arena, &assignments,
                  write_sql(review, "%s = %s", columns.items[0], columns.items[0]));
    const char *list = write_list(review, assignments, ", ");
    propose(review, suspicion, (Span){write->query->span.start, target->syntax->span.start},
            "INSERT INTO ");
    propose(review, suspicion, span_at(write->query->span.end), "%s",
            names_key ? write_sql(review, " ON CONFLICT (%s) DO UPDATE SET %s",
                                  write_list(review, columns, ", "), list)
                      : write_sql(review, " ON DUPLICATE KEY UPDATE %s", list));
    suspicion->remedy = _("Update the old row with an upsert.");
}

static bool has_dependants(const Review *review, const Table *table) {
    return LIST_ANY(child, review->schema->tables,
                    LIST_ANY(key, (*child)->definition->constraints,
                             key->kind == CONSTRAINT_FOREIGN_KEY &&
                                 key->on_delete >= ACTION_CASCADE &&
                                 schema_find_table(review->schema, key->parent_qualifier.text,
                                                   key->parent.text) == table));
}

static void replace_deletes(Review *review, Select *write) {
    const Range *target = write->ranges.items[0];
    const Key *key =
        select_inserts(write) && write->write->resolution == RESOLVE_REPLACE && target->table
            ? given_key(write)
            : NULL;
    if (!key || write->query->ctes.count > 0)
        return;
    Field **lost = LIST_FIND(field, target->fields,
                             !is_inserted(write, *field) &&
                                 span_is_empty((*field)->column->definition->syntax.generated));
    bool cascades = has_dependants(review, target->table);
    if (!lost && !cascades)
        return;
    Span span = {write->query->span.start, target->syntax->span.end};
    Suspicion *suspicion =
        cascades
            ? suspect(review, WEIGHT_QUESTION, span,
                      "REPLACE deletes the old row, and that cascades to the rows that refer to "
                      "it. Should they stay?")
            : suspect(review, WEIGHT_DOUBT, span,
                      "REPLACE deletes the old row, so `%s` loses its value. Should it keep it?",
                      (*lost)->name);
    propose_upsert(review, suspicion, write, key);
}

const Rule SETTING_RULES[] = {
    {"SQL-092", ANY_DIALECT, .write = and_for_comma,
     .cause = N_("SET takes a list with commas. AND makes one condition of all that follows the "
                 "first `=`.")},
    {"SQL-093", ANY_DIALECT, .write = upsert_stores_null,
     .cause = N_("An upsert stores what it is given, and NULL is no sign to leave a column alone."),
     .cues = "keep|keeps|preserve|partial|unless|保留|不覆盖"},
    {"SQL-094", ANY_DIALECT, .node = guard_misses_null,
     .cause = N_(
         "A comparison with NULL is unknown, and only a true condition lets the update through.")},
    {"SQL-113", ANY_DIALECT, .write = subquery_stores_null,
     .cause = N_("A subquery with no row gives NULL, and SET applies to every row that WHERE lets "
                 "through.")},
    {"SQL-114", MYSQL, .write = sees_earlier_assignment,
     .cause = N_("MySQL makes the assignments one after another, and each sees those before it.")},
    {"SQL-122", SQLITE | MYSQL, .write = replace_deletes,
     .cause = N_("REPLACE does not update. It deletes the row that has the same key, and inserts a "
                 "new one.")},
    {0},
};
