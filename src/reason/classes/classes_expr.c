/* The classes that come from expressions: conditions, boundaries, branches and subqueries. */
#include "base/language.h"
#include "base/source.h"
#include "reason/classes/classifier.h"
#include "reason/datagen/domains.h"
#include "sql/function/moment.h"
#include "sql/plan/walk.h"

/* Of one AND or OR, such as a long IN list. Later ones would only repeat the same classes. */
enum { MOST_MEMBERS = 8 };

/* Where a condition stands. */
typedef struct {
    Rel *rows;
    Expr *deciding; /* holds when the conditions around leave the outcome to this one; or NULL */
    bool negated;
} Place;

static Expr *has_truth(Schema *schema, Expr *condition, bool truth) {
    return expr_compare(schema, COMPARE_SAME, condition, expr_boolean(schema, truth),
                        COLLATION_BINARY);
}

static Rel *probe_deciding(Classifier *classifier, Place place, Expr *condition) {
    Schema *schema = classifier->schema;
    return rel_filter(schema, place.rows,
                      expr_connect(schema, EXPR_AND, condition, place.deciding));
}

static Expr *plus(Schema *schema, Expr *number, int amount) {
    Expr *sum =
        expr_connect(schema, EXPR_CALL, number, expr_constant(schema, value_integer(amount)));
    sum->type = number->type.kind <= TYPE_INTEGER ? type_integer(64)
                                                  : type_usual(schema->dialect, number->type.kind);
    sum->function = function_find(schema->dialect, "+", 2);
    sum->arg_types =
        arena_copy(schema->arena, (Type[]){number->type, type_integer(64)}, 2 * sizeof(Type));
    return sum;
}

static bool is_stored(const Expr *expr) {
    return expr->kind == EXPR_COLUMN && expr->origin->table;
}

/* That `value` lies next to `boundary` on one side. NULL if its type has no such thing. */
static Expr *is_next_to(Schema *schema, Expr *value, Expr *boundary, int side) {
    Moment moment = {0};
    if (type_is_calendar(value->type.kind) && boundary->value.kind == VALUE_TEXT &&
        calendar_parse(boundary->value, &moment)) {
        moment = value->type.kind == TYPE_DATE ? (Moment){moment.day + side, -1}
                                               : moment_at(moment_seconds(moment) + side);
        if (!moment_in_range(moment))
            return NULL;
        return expr_compare(schema, COMPARE_EQUAL, value,
                            expr_constant(schema, calendar_format(schema->arena, moment)),
                            COLLATION_BINARY);
    }
    if (!type_is_number(value->type.kind) || value->type.kind == TYPE_BOOLEAN ||
        !type_is_number(boundary->type.kind))
        return NULL;
    /* A column that holds fractions can come nearer than one. What is computed may not. */
    bool whole = !is_stored(value) || value->type.kind == TYPE_INTEGER || value->type.scale == 0;
    Expr *beyond = expr_compare(schema, side > 0 ? COMPARE_GREATER : COMPARE_LESS, value, boundary,
                                COLLATION_BINARY);
    CompareOp within = side > 0 ? (whole ? COMPARE_AT_MOST : COMPARE_LESS)
                                : (whole ? COMPARE_AT_LEAST : COMPARE_GREATER);
    return expr_connect(
        schema, EXPR_AND, beyond,
        expr_compare(schema, within, value, plus(schema, boundary, side), COLLATION_BINARY));
}

static bool grows_with_rows(Arena *arena, const Expr *expr) {
    if (expr->kind == EXPR_COLUMN &&
        (expr->origin->kind == REL_AGGREGATE || expr->origin->kind == REL_WINDOW)) {
        int index = expr->origin->kind == REL_WINDOW ? 0 : expr->column - expr->origin->exprs.count;
        if (index >= 0 && expr->origin->aggregates.items[index].kind <= AGGREGATE_AVG)
            return true;
    }
    ExprList parts = expr->kind == EXPR_COLUMN ? column_definitions(arena, expr) : expr->args;
    return LIST_ANY(part, parts, grows_with_rows(arena, *part));
}

/* A date that meets a moment is seldom exactly on it, and its boundary is the moment's day. */
static void classify_same_day(Classifier *classifier, Place place, const Expr *comparison) {
    for (int side = 0; side < 2; side++) {
        const Expr *midnight = comparison->args.items[side];
        Expr *moment = comparison->args.items[!side];
        if (midnight->kind != EXPR_CALL || midnight->function->operation != OPERATION_CAST ||
            midnight->type.kind != TYPE_DATETIME || midnight->arg_types->kind != TYPE_DATE)
            continue;
        Expr *day = expr_new(classifier->schema, EXPR_CALL, TYPE_DATE);
        day->function = midnight->function;
        day->target = &day->type;
        day->arg_types = &moment->type;
        day->total = true;
        LIST_PUSH(classifier->arena, &day->args, moment);
        Expr *on = expr_compare(classifier->schema, COMPARE_EQUAL, midnight->args.items[0], day,
                                COLLATION_BINARY);
        class_add(classifier, probe_deciding(classifier, place, on), _("%s is the day of %s%s"),
                  classifier_quote(classifier, midnight), classifier_quote(classifier, moment),
                  place.deciding ? _(" and decides the outcome") : "");
    }
}

static void classify_boundary(Classifier *classifier, Place place, const Expr *comparison,
                              bool is_member) {
    Schema *schema = classifier->schema;
    int constant_side = comparison->args.items[0]->kind != EXPR_CONSTANT;
    Expr *value = comparison->args.items[!constant_side];
    Expr *boundary = comparison->args.items[constant_side];
    const char *value_text = classifier_quote(classifier, value);
    const char *boundary_text = classifier_quote(classifier, boundary);
    bool orders = comparison->op >= COMPARE_LESS && comparison->op <= COMPARE_AT_LEAST;
    if (!value_text || !boundary_text || comparison->op == COMPARE_SAME ||
        (!orders && boundary->kind != EXPR_CONSTANT))
        return;
    if (orders)
        classify_same_day(classifier, place, comparison);
    bool may_need_rows = boundary->kind == EXPR_CONSTANT &&
                         grows_with_rows(classifier->arena, value) &&
                         !expr_counts_rows(classifier->arena, value);
    Expr *on = expr_compare(schema, COMPARE_EQUAL, value, boundary, comparison->compares_by);
    const char *decides = place.deciding ? _(" and decides the outcome") : "";
    if (orders || is_member || may_need_rows)
        class_add(classifier, probe_deciding(classifier, place, on), _("%s is exactly %s%s"),
                  value_text, boundary_text, decides)
            ->may_need_rows = may_need_rows;
    for (int side = -1; side <= 1 && (orders || !is_member); side += 2) {
        Expr *next = is_next_to(schema, value, boundary, side);
        if (next)
            class_add(classifier, probe_deciding(classifier, place, next),
                      side > 0 ? _("%s is just above %s%s%s") : _("%s is just below %s%s%s"),
                      value_text, boundary_text,
                      value->kind == EXPR_CALL ? _(", by at most 1") : "", decides)
                ->may_need_rows = may_need_rows && side > 0;
    }
}

static void add_truth(Classifier *classifier, Rel *probe, const char *text, int truth,
                      bool decides) {
    class_add(classifier, probe,
              truth == 0   ? _("%s is true%s")
              : truth == 1 ? _("%s is false%s")
                           : _("%s is NULL%s"),
              text, decides ? _(" and decides the outcome") : "");
}

static void classify_truths(Classifier *classifier, Place place, Expr *atom, const char *text) {
    Schema *schema = classifier->schema;
    bool never_null = atom->kind == EXPR_EXISTS ||
                      (atom->kind == EXPR_COMPARE && atom->op == COMPARE_SAME) ||
                      (atom->kind == EXPR_NOT && atom->args.items[0]->op == COMPARE_SAME);
    Expr *const tests[] = {atom, expr_not(schema, atom), expr_is_null(schema, atom)};
    for (int i = 0; i < (never_null ? 2 : 3); i++) {
        add_truth(classifier, rel_filter(schema, place.rows, tests[i]), text, i, false);
        if (place.deciding)
            add_truth(classifier, probe_deciding(classifier, place, tests[i]), text, i, true);
    }
}

/* The place of one operand of AND, OR or NOT. */
static Place place_within(Schema *schema, Place place, const Expr *connective, int operand) {
    place.negated ^= connective->kind == EXPR_NOT;
    bool is_and = connective->kind == EXPR_AND;
    for (int i = 0; i < connective->args.count && i < 4 * MOST_MEMBERS; i++) {
        Expr *other = connective->args.items[i];
        /* NULL acts as false where the whole must be true, and as true under a NOT. */
        Expr *neutral = is_and != place.negated
                            ? has_truth(schema, other, is_and)
                            : expr_not(schema, has_truth(schema, other, !is_and));
        if (i != operand)
            place.deciding = expr_connect(schema, EXPR_AND, place.deciding, neutral);
    }
    return place;
}

static bool is_connective(const Expr *expr) {
    return expr->kind == EXPR_AND || expr->kind == EXPR_OR || expr->kind == EXPR_NOT;
}

/* Whether the user wrote the operands as conditions, unlike those that BETWEEN or IN stand for. */
static bool has_written_operands(const Expr *expr) {
    return is_connective(expr) && expr->args.count > 0 &&
           (!expr->source || expr->args.items[expr->args.count - 1]->source);
}

static void classify_parts(Classifier *classifier, Place place, Expr *part, bool is_member) {
    if (part->kind == EXPR_COMPARE) {
        classify_boundary(classifier, place, part, is_member);
        probe_sum_comparison(classifier, place.rows, part);
    }
    for (int i = 0; is_connective(part) && i < MIN(part->args.count, MOST_MEMBERS); i++)
        classify_parts(classifier, place, part->args.items[i], true);
}

static void classify_operands(Classifier *classifier, Place place, Expr *expr);

/* A row that both sides take counts twice if the OR is written as a UNION ALL or a join. */
static void classify_overlap(Classifier *classifier, Place place, const Expr *either) {
    for (int i = 1; i < MIN(either->args.count, MOST_MEMBERS); i++) {
        Expr *left = either->args.items[i - 1], *right = either->args.items[i];
        while (left->kind == EXPR_OR && has_written_operands(left))
            left = left->args.items[left->args.count - 1];
        if (left->source && right->source)
            class_add(classifier,
                      probe_deciding(classifier, place,
                                     expr_connect(classifier->schema, EXPR_AND, left, right)),
                      _("both %s and %s are true%s"), classifier_quote(classifier, left),
                      classifier_quote(classifier, right),
                      place.deciding ? _(" and decide the outcome") : "");
    }
}

static void classify_at(Classifier *classifier, Place place, Expr *condition) {
    if (has_written_operands(condition)) {
        for (int i = 0; i < condition->args.count; i++)
            classify_at(classifier, place_within(classifier->schema, place, condition, i),
                        condition->args.items[i]);
        if (condition->kind == EXPR_OR)
            classify_overlap(classifier, place, condition);
        return;
    }
    const char *text = classifier_quote(classifier, condition);
    if (text && condition->kind != EXPR_CONSTANT) {
        classify_truths(classifier, place, condition, text);
        classify_parts(classifier, place, condition, false);
    }
    classify_operands(classifier, place, condition);
}

void classify_condition(Classifier *classifier, Rel *rows, Expr *condition) {
    classify_at(classifier, (Place){rows}, condition);
}

static const char *name_subquery(const Classifier *classifier, const Rel *rel) {
    const Expr *first = rel_output(rel).items[0];
    if (!first->source)
        return _("a subquery");
    Position at = source_file_position(first->source, first->span.start);
    return arena_printf(classifier->arena, _("the subquery at %d:%d"), at.line, at.column);
}

static void classify_subquery(Classifier *classifier, Rel *rows, const Expr *expr) {
    Schema *schema = classifier->schema;
    /* The plans of a write have some that nobody wrote. */
    if (!expr->source && !rel_output(expr->rel).items[0]->source)
        return;
    /* BETWEEN and row values evaluate one subquery in several places. */
    if (!g_hash_table_add(classifier->seen, g_strdup_printf("subquery %d", expr->rel->id)))
        return;
    Outer outer = {classifier->outer, rows};
    classifier->outer = &outer;
    const char *name = name_subquery(classifier, expr->rel);
    if (expr->kind != EXPR_EXISTS)
        class_add(classifier, probe_row_count(classifier, expr->rel, COMPARE_EQUAL, 0),
                  _("%s is empty"), name);
    if (expr->kind != EXPR_SCALAR)
        class_add(classifier, probe_row_count(classifier, expr->rel, COMPARE_GREATER, 1),
                  _("%s has several rows"), name);
    if (expr->kind == EXPR_ANY)
        class_add(classifier,
                  probe_row_count(classifier, rel_filter(schema, expr->rel, expr->args.items[0]),
                                  COMPARE_GREATER, 1),
                  _("a value matches several rows of %s"), name);
    ExprList columns = expr->kind == EXPR_EXISTS ? (ExprList){0} : rel_output(expr->rel);
    LIST_FOREACH (column, columns)
        if ((*column)->source)
            class_add(classifier, rel_filter(schema, expr->rel, expr_is_null(schema, *column)),
                      _("%s yields NULL for %s"), name, classifier_quote(classifier, *column));
    classify_rel(classifier, expr->rel);
    classifier->outer = outer.outer;
}

static void classify_case(Classifier *classifier, Rel *rows, const Expr *expr) {
    Schema *schema = classifier->schema;
    int last = expr->args.count - 1;
    bool was_in_branch = classifier->in_branch;
    for (int i = 0; i < last; i += 2) {
        Expr *condition = expr->args.items[i];
        classify_condition(classifier, rows, condition);
        classifier->in_branch = true;
        classify_value(classifier, rel_filter(schema, rows, condition), expr->args.items[i + 1]);
        rows = rel_filter(schema, rows, expr_not(schema, has_truth(schema, condition, true)));
    }
    classify_value(classifier, rows, expr->args.items[last]);
    classifier->in_branch = was_in_branch;
}

static bool is_condition(const Expr *expr) {
    return expr->type.kind == TYPE_BOOLEAN && expr->kind != EXPR_COLUMN &&
           expr->kind != EXPR_CASE && expr->kind != EXPR_COALESCE;
}

static void classify_call(Classifier *classifier, Place place, Expr *call) {
    Schema *schema = classifier->schema;
    Operation operation = call->function->operation;
    Expr *divisor = operation >= OPERATION_DIVIDE && operation <= OPERATION_REMAINDER
                        ? call->args.items[call->args.count - 1]
                        : NULL;
    if (divisor && divisor->source && divisor->kind != EXPR_CONSTANT &&
        !dialect_has(schema->dialect, ZERO_DIVISOR_FAILS))
        class_add(
            classifier,
            rel_filter(schema, place.rows,
                       expr_compare(schema, COMPARE_EQUAL, divisor,
                                    expr_constant(schema, value_integer(0)), COLLATION_BINARY)),
            _("the divisor %s is zero"), classifier_quote(classifier, divisor));
    if (operation == OPERATION_PATTERN)
        classify_pattern(classifier, place.rows, place.deciding, call);
    probe_sum_operand(classifier, place.rows, call);
}

static void classify_operands(Classifier *classifier, Place place, Expr *expr) {
    Schema *schema = classifier->schema;
    Rel *rows = place.rows;
    if (expr->rel) {
        classify_subquery(classifier, rows, expr);
        return;
    }
    if (expr->kind == EXPR_CASE) {
        classify_case(classifier, rows, expr);
        return;
    }
    if (expr->kind == EXPR_COALESCE && expr->args.items[0]->source) {
        Expr *is_null = expr_is_null(schema, expr->args.items[0]);
        const char *text = classifier_quote(classifier, expr->args.items[0]);
        class_add(classifier, rel_filter(schema, rows, is_null), _("%s is NULL and is replaced"),
                  text);
        class_add(classifier, rel_filter(schema, rows, expr_not(schema, is_null)),
                  _("%s is not NULL and is kept"), text);
    }
    if (expr->function)
        classify_call(classifier, place, expr);
    if (expr->function || (expr->kind == EXPR_COMPARE && expr->op != COMPARE_SAME))
        classify_null_arguments(classifier, rows, place.deciding, expr);
    /* The parts of BETWEEN and IN share their first operand. */
    for (int i = 0; i < (is_connective(expr) ? MIN(1, expr->args.count) : expr->args.count); i++) {
        Expr *operand = expr->args.items[i];
        if (is_condition(operand) && !is_connective(expr))
            classify_condition(classifier, rows, operand);
        else
            classify_operands(classifier, place, operand);
    }
}

void classify_value(Classifier *classifier, Rel *rows, Expr *expr) {
    (is_condition(expr) ? classify_at : classify_operands)(classifier, (Place){rows}, expr);
}
