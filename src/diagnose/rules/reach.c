/* Which rows a write reaches: all of them, some twice, or those of other tables. */
#include "diagnose/rules/rule.h"

/* Guesses: a longer chain of cascades is still found by its first links. */
enum { LONGEST_CASCADE = 6 };

/* With no rows each costs a search, and any one of them makes the point. */
enum { MOST_CASCADES_SOUGHT = 2 };

static bool changes_old_rows(const Select *write) {
    return write->write->action.kind == WRITE_UPDATE || write->write->action.kind == WRITE_DELETE;
}

static bool deletes(const Select *write) {
    return write->write->action.kind == WRITE_DELETE;
}

/* From its keyword to its table. */
static Span head_of(const Review *review, const Select *write) {
    Span target = write->write->target->span;
    const Token *first = token_before(review, target.start);
    while (first > review->analysis->tokens.items && !token_is_keyword_in(first, "update delete"))
        first--;
    return span_join(first->span, target);
}

static void show_every_row(const Review *review, Suspicion *suspicion, const Select *write) {
    suspicion->witness =
        write_sql(review, "SELECT * FROM %s",
                  analysis_text(review->analysis, write->ranges.items[0]->syntax->span));
    suspicion->witness_title = deletes(write) ? _("It deletes") : _("It updates");
    suspicion->remedy = _("Say in WHERE which rows are meant.");
}

static void no_where(Review *review, Select *write) {
    if (!changes_old_rows(write) || write->where || write->ranges.count > 1 || write->query->limit)
        return;
    /* A value that is computed from each row is most likely meant for each, unless it counts on. */
    const Range *target = write->ranges.items[0];
    bool is_uniform =
        LIST_ALL(setting, write->assigned,
                 !setting->value || !node_reads(review->arena, setting->value, target));
    if (!is_uniform && !LIST_ANY(setting, write->assigned, node_is(setting->value, "+ -")))
        return;
    Suspicion *suspicion = suspect(
        review, is_uniform ? WEIGHT_QUESTION : WEIGHT_SLIGHT, head_of(review, write),
        deletes(write) ? N_("With no WHERE, this deletes every row of `%s`. Is that meant?")
                       : N_("With no WHERE, this updates every row of `%s`. Is that meant?"),
        target->syntax->table.text);
    show_every_row(review, suspicion, write);
}

/* As `id = 5` does. Also `id > 0`, which people write to tell a cautious client that all are meant.
 */
static bool picks_by_value(const Node *test) {
    return (node_is_test(test) || node_is(test, "is") || test->kind == AST_QUANTIFIED) &&
           LIST_ANY(side, test->args, !node_is_constant(*side)) && !node_is_condition(test->left) &&
           (test->syntax->query || LIST_ANY(side, test->args, node_is_constant(*side)));
}

static void where_is_always_true(Review *review, Select *write) {
    const Node *where = write->where;
    if (!changes_old_rows(write) || !where || write->ranges.count > 1 || write->query->limit ||
        LIST_ANY(test, write->conditions, picks_by_value(*test)))
        return;
    const Range *target = write->ranges.items[0];
    bool is_bare_key =
        where->field && where->field == range_key(target) && type_is_number(where->type);
    bool is_deliberate = node_is_constant(where) &&
                         (where->kind != AST_NUMBER || g_str_equal(where->syntax->text, "1"));
    Suspicion *suspicion = suspect(
        review, is_deliberate ? WEIGHT_QUESTION : WEIGHT_FAULT, where->span,
        is_bare_key
            ? N_("This is true wherever the key of `%s` is not 0, so it picks nearly every row.")
        : deletes(write) ? N_("This is true for every row, so all of `%s` is deleted.")
                         : N_("This is true for every row, so all of `%s` is updated."),
        target->syntax->table.text);
    suspicion->question = _("Is that meant?");
    suspicion->bonus = -10; /* another rule may know why */
    show_every_row(review, suspicion, write);
    if (!is_bare_key)
        suspicion->never = write_sql(
            review, "SELECT 1 FROM %s WHERE CASE WHEN %s THEN 0 ELSE 1 END = 1 LIMIT 1",
            analysis_text(review->analysis, target->syntax->span), text_of(review, where));
}

/* The columns that tell the target's rows apart, as a list. NULL if there are none. */
static const char *write_key(const Review *review, const Range *target) {
    TextList names = {0};
    LIST_FOREACH (index, target->table->primary_key)
        LIST_PUSH(review->arena, &names, write_field(review, target->fields.items[*index]));
    if (names.count == 0 && range_key(target))
        return write_field(review, range_key(target));
    if (names.count == 0 && !dialect_has(review->dialect, MYSQL))
        return write_sql(review, dialect_has(review->dialect, HAS_ROWID) ? "%s.rowid" : "%s.ctid",
                         target->label);
    return names.count > 0 ? write_list(review, names, ", ") : NULL;
}

static void matches_twice(Review *review, Select *write) {
    LIST_FOREACH (setting, write->assigned) {
        Range *target = setting->field ? setting->field->range : NULL;
        if (select_inserts(write) || !target || !target->table || !setting->value)
            continue;
        Closure closure = closure_of_group(review->arena, write, target);
        FieldList fields = node_fields(review->arena, setting->value);
        Field **loose = LIST_FIND(field, fields,
                                  !range_list_has(closure.ranges, (*field)->range) &&
                                      !field_list_has(closure.fields, *field));
        const char *key = write_key(review, target);
        if (!loose || !key || !(*loose)->range->label)
            continue;
        const Range *source = (*loose)->range;
        bool adds_up = field_list_has(fields, setting->field);
        Suspicion *suspicion =
            suspect(review, source->table ? WEIGHT_RISK : WEIGHT_SLIGHT, setting->span,
                    write->write->on
                        ? N_("Several rows of `%s` can match one of `%s`, and MERGE then fails.")
                        : N_("Several rows of `%s` can match one of `%s`. Only one of them is "
                             "used, and the engine picks which."),
                    source->label, target->label);
        suspicion->question = _("Is there never more than one?");
        suspicion->witness = write_sql(
            review, "SELECT %s, COUNT(*) AS matches FROM %s GROUP BY %s HAVING COUNT(%s) > 1", key,
            write_rows(review, write, NULL), key,
            adds_up || write->write->on || (*loose)->type == TYPE_OPAQUE
                ? "*"
                : write_sql(review, "DISTINCT %s", text_of(review, setting->value)));
        suspicion->witness_title = _("Rows with several matches");
        suspicion->remedy = arena_printf(
            review->arena, _("Reduce `%s` to one row for each first, with GROUP BY in a subquery."),
            source->label);
        return;
    }
}

/* A table that loses rows, and what follows FROM in a query for those. */
typedef struct Loss {
    const Table *table;
    const char *label;
    const char *rows;
    const struct Loss *cause;
    int depth;
} Loss;

static const char *rows_referring(const Review *review, const Table *child,
                                  const AstConstraint *key, const Loss *parent) {
    TextList own = {0}, theirs = {0};
    IntList primary = parent->table->primary_key;
    for (int i = 0; i < key->parts.count; i++) {
        const char *column = i < key->parent_columns.count ? key->parent_columns.items[i].text
                             : i < primary.count
                                 ? parent->table->columns.items[primary.items[i]].name
                                 : NULL;
        if (!column || !key->parts.items[i].column.text)
            return NULL;
        LIST_PUSH(review->arena, &own, write_name(review, key->parts.items[i].column.text));
        LIST_PUSH(review->arena, &theirs,
                  write_sql(review, "%s.%s", parent->label, write_name(review, column)));
    }
    return write_sql(review, "%s WHERE (%s) IN (SELECT %s FROM %s)", write_table(review, child),
                     write_list(review, own, ", "), write_list(review, theirs, ", "), parent->rows);
}

static bool is_on_the_way(const Loss *loss, const Table *table) {
    return loss && (loss->table == table || is_on_the_way(loss->cause, table));
}

static void suspect_cascade(Review *review, const Select *write, const Loss *loss) {
    const char *way = loss->table->name;
    for (const Loss *step = loss->cause; step; step = step->cause)
        way = arena_printf(review->arena, "%s -> %s", step->table->name, way);
    Suspicion *suspicion =
        suspect(review, WEIGHT_DOUBT, head_of(review, write),
                "This also deletes rows of `%s`, by the cascade `%s`. Should they go?",
                loss->table->name, way);
    suspicion->witness = write_sql(review, "SELECT * FROM %s", loss->rows);
    suspicion->witness_title =
        arena_printf(review->arena, _("Rows of `%s` that go too"), loss->table->name);
    suspicion->remedy = _("If they should stay, give them another parent first, or declare the key "
                          "with ON DELETE SET NULL or RESTRICT.");
}

/*
 * Whoever deletes a row knows of its own children. It is their children that surprise, and rows of
 * the same table, which the statement's WHERE seems to spare.
 */
static void follow_cascades(Review *review, const Select *write, const Loss *parent,
                            TableList *seen) {
    LIST_FOREACH (listed, review->schema->tables) {
        Table *child = *listed;
        LIST_FOREACH (key, child->definition->constraints) {
            if (key->kind != CONSTRAINT_FOREIGN_KEY || key->on_delete != ACTION_CASCADE ||
                LIST_HAS(*seen, child) ||
                (!review->analysis->has_rows && seen->count == MOST_CASCADES_SOUGHT) ||
                schema_find_table(review->schema, key->parent_qualifier.text, key->parent.text) !=
                    parent->table)
                continue;
            Loss loss = {child, write_name(review, child->name),
                         rows_referring(review, child, key, parent), parent, parent->depth + 1};
            bool returns = is_on_the_way(parent, child);
            if (loss.rows && (returns || loss.depth > 1)) {
                LIST_PUSH(review->arena, seen, child);
                suspect_cascade(review, write, &loss);
            }
            if (loss.rows && !returns && loss.depth < LONGEST_CASCADE)
                follow_cascades(review, write, &loss, seen);
        }
    }
}

static void cascade_reaches_far(Review *review, Select *write) {
    const Range *target = write->ranges.items[0];
    if (deletes(write) && target->table && write->write->purged.count <= 1 && !write->query->limit)
        follow_cascades(review, write,
                        &(Loss){target->table, target->label, write_rows(review, write, NULL)},
                        &(TableList){0});
}

static const char EVERY_ROW[] =
    N_("UPDATE and DELETE apply to every row that WHERE does not rule out.");

const Rule REACH_RULES[] = {
    {"SQL-091", ANY_DIALECT, .write = no_where, .cause = EVERY_ROW},
    {"SQL-091", ANY_DIALECT, .write = where_is_always_true, .cause = EVERY_ROW},
    {"SQL-095", ANY_DIALECT, .write = matches_twice,
     .cause = N_("A statement changes each row once, however many rows the join pairs it with.")},
    {"SQL-096", ANY_DIALECT, .write = cascade_reaches_far,
     .cause = N_("ON DELETE CASCADE deletes the rows that refer to a deleted row, and then those "
                 "that refer to them.")},
    {0},
};
