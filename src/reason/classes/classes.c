/* The classes that come from operators: joins, groups, duplicates, set operations and limits. */
#include "base/language.h"
#include "base/source.h"
#include "reason/classes/classifier.h"
#include "sql/plan/walk.h"

enum {
    QUOTED_LENGTH = 60,  /* so that a description fits a line */
    MOST_CLASSES = 2000, /* each is evaluated on every database that is tried */
};

Rel *probe_in_context(const Classifier *classifier, Rel *probe) {
    Schema *schema = classifier->schema;
    for (const Outer *outer = classifier->outer; outer; outer = outer->outer)
        probe = rel_filter(schema, outer->rows, expr_subquery(schema, EXPR_EXISTS, probe, NULL));
    return probe;
}

Class *class_add(Classifier *classifier, Rel *probe, const char *format, ...) {
    g_autofree char *claim = FORMAT_ARGUMENTS(format);
    g_autofree char *text =
        g_strconcat(claim, classifier->in_branch ? _(", where that branch is reached") : "", NULL);

    /* The same words can stand in several places of a query. */
    int earlier = GPOINTER_TO_INT(g_hash_table_lookup(classifier->seen, text));
    const char *description =
        earlier ? arena_printf(classifier->arena, _("%s (place %d)"), text, earlier + 1)
                : arena_strdup(classifier->arena, text);
    g_hash_table_insert(classifier->seen, g_steal_pointer(&text), GINT_TO_POINTER(earlier + 1));
    LIST_PUSH(classifier->arena, &classifier->classes,
              (Class){description, probe_in_context(classifier, probe)});
    return &classifier->classes.items[classifier->classes.count - 1];
}

static const char *quote_span(const Classifier *classifier, const Source *source, Span span) {
    return arena_printf(classifier->arena, "`%s`",
                        source_quote(classifier->arena, source, span, QUOTED_LENGTH));
}

/* NULL unless it is a table's column, passed on unchanged. */
static const char *starred_name(Arena *arena, const Expr *expr) {
    if (expr->kind != EXPR_COLUMN)
        return NULL;
    if (expr->origin->kind == REL_SCAN)
        return expr->origin->table->columns.items[expr->column].name;
    ExprList definitions = column_definitions(arena, expr);
    return definitions.count == 1 ? starred_name(arena, definitions.items[0]) : NULL;
}

const char *classifier_quote(const Classifier *classifier, const Expr *expr) {
    bool is_starred =
        expr->source && expr->span.end > 0 && expr->source->text[expr->span.end - 1] == '*';
    const char *name = is_starred ? starred_name(classifier->arena, expr) : NULL;
    return name           ? arena_printf(classifier->arena, "`%s`", name)
           : expr->source ? quote_span(classifier, expr->source, expr->span)
                          : NULL;
}

const char *classifier_name(const Classifier *classifier, const Rel *rel) {
    if (rel->kind != REL_JOIN)
        return rel->alias ? rel->alias : _("the subquery");
    return arena_printf(classifier->arena, _("%s and %s"), classifier_name(classifier, rel->input),
                        classifier_name(classifier, rel->right));
}

static Expr *compared(Classifier *classifier, Expr *count, CompareOp op, int64_t number) {
    Expr *constant = expr_constant(classifier->schema, value_integer(number));
    return expr_compare(classifier->schema, op, count, constant, COLLATION_BINARY);
}

static Rel *grouped(Classifier *classifier, Rel *input, ExprList keys) {
    Schema *schema = classifier->schema;
    Rel *groups = rel_attach(schema, rel_new(schema, REL_AGGREGATE), input, NULL);
    IntList set = {0};
    groups->exprs = keys;
    LIST_FOREACH (key, keys)
        LIST_PUSH(schema->arena, &set, rel_add_column(schema, groups, *key)->column);
    LIST_PUSH(schema->arena, &groups->sets, set);
    return groups;
}

/* COUNT(*) if `argument` is NULL. */
static Expr *count_in(Classifier *classifier, Rel *groups, Expr *argument, bool distinct) {
    Aggregate count = {AGGREGATE_COUNT, .distinct = distinct};
    if (argument)
        LIST_PUSH(classifier->arena, &count.args, argument);
    return rel_add_aggregate(classifier->schema, groups, count, TYPE_INTEGER);
}

static Rel *probe_group_size(Classifier *classifier, Rel *input, ExprList keys, CompareOp op,
                             int64_t size) {
    Rel *groups = grouped(classifier, input, keys);
    return rel_filter(classifier->schema, groups,
                      compared(classifier, count_in(classifier, groups, NULL, false), op, size));
}

Rel *probe_row_count(Classifier *classifier, Rel *rel, CompareOp op, int64_t count) {
    return probe_group_size(classifier, rel, (ExprList){0}, op, count);
}

void class_keep_visible(Classifier *classifier, Class *class) {
    Schema *schema = classifier->schema;
    const Rel *distinct = classifier->distinct;
    if (!distinct)
        return;
    Rel *repeats =
        probe_group_size(classifier, distinct->input, distinct->exprs, COMPARE_GREATER, 1);
    Rel *none = probe_row_count(classifier, repeats, COMPARE_EQUAL, 0);
    class->probe = rel_filter(schema, rel_project(schema, none, (ExprList){0}),
                              expr_subquery(schema, EXPR_EXISTS, class->probe, NULL));
    class->description = arena_printf(classifier->arena, _("%s, with no duplicate for DISTINCT"),
                                      class->description);
}

/* The rows of `side` whose number of partners stands so to `count`. */
static Rel *probe_partners(Classifier *classifier, const Rel *join, Rel *side, CompareOp op,
                           int count) {
    Schema *schema = classifier->schema;
    Rel *partners =
        rel_filter(schema, side == join->input ? join->right : join->input, join->condition);
    return rel_filter(
        schema, side,
        expr_subquery(schema, EXPR_EXISTS, probe_row_count(classifier, partners, op, count), NULL));
}

static void classify_join(Classifier *classifier, Rel *join, Rel *pairs) {
    Rel *const sides[] = {join->input, join->right};
    const char *const names[] = {classifier_name(classifier, sides[0]),
                                 classifier_name(classifier, sides[1])};
    class_add(classifier, rel_filter(classifier->schema, pairs, join->condition),
              _("a row of %s matches one of %s"), names[0], names[1]);
    for (int side = 0; side < (join->lateral ? 1 : 2); side++) {
        class_add(classifier, probe_partners(classifier, join, sides[side], COMPARE_EQUAL, 0),
                  _("a row of %s has no match in %s"), names[side], names[!side]);
        class_add(classifier, probe_partners(classifier, join, sides[side], COMPARE_GREATER, 1),
                  _("a row of %s has several matches in %s"), names[side], names[!side]);
    }
}

static void classify_argument(Classifier *classifier, const Rel *rel, Expr *argument) {
    Schema *schema = classifier->schema;
    const char *text = classifier_quote(classifier, argument);
    if (!text || argument->kind == EXPR_CONSTANT)
        return;
    Rel *groups = grouped(classifier, rel->input, rel->exprs);
    Expr *rows = count_in(classifier, groups, NULL, false);
    Expr *values = count_in(classifier, groups, argument, false);
    Expr *unlike = count_in(classifier, groups, argument, true);
    Expr *some_null = expr_compare(schema, COMPARE_LESS, values, rows, COLLATION_BINARY);
    const struct {
        Expr *condition;
        const char *words;
    } CLASSES[] = {
        {expr_connect(schema, EXPR_AND, some_null, compared(classifier, values, COMPARE_EQUAL, 0)),
         _("only NULL")},
        {expr_connect(schema, EXPR_AND, some_null,
                      compared(classifier, values, COMPARE_GREATER, 0)),
         _("both NULL and a value")},
        {expr_compare(schema, COMPARE_LESS, unlike, values, COLLATION_BINARY),
         _("a repeated value")},
        {compared(classifier, unlike, COMPARE_GREATER, 1), _("different values")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CLASSES); i++)
        class_add(classifier, rel_filter(schema, groups, CLASSES[i].condition),
                  _("a group has %s in %s"), CLASSES[i].words, text);
}

/* Each key must be seen to matter: as NULL, and as all that tells two groups apart. */
static void classify_keys(Classifier *classifier, const Rel *rel, const char *plural) {
    enum { MOST_KEYS = 6 };
    for (int i = 0; i < MIN(rel->exprs.count, MOST_KEYS); i++) {
        Expr *key = rel->exprs.items[i];
        const char *text = classifier_quote(classifier, key);
        if (!text || strchr(text, '*') == text + strlen(text) - 2)
            continue;
        Rel *groups = grouped(classifier, rel->input, rel->exprs);
        ExprList others = {0};
        for (int j = 0; j < rel->exprs.count; j++)
            if (j != i)
                LIST_PUSH(classifier->arena, &others, groups->columns.items[j]);
        class_add(classifier, probe_group_size(classifier, groups, others, COMPARE_GREATER, 1),
                  others.count ? _("two %s differ only in %s") : _("two %s differ in %s"), plural,
                  text);
        class_add(classifier,
                  rel_filter(classifier->schema, rel->input, expr_is_null(classifier->schema, key)),
                  _("one of the %s has NULL for %s"), plural, text);
    }
}

static void classify_groups(Classifier *classifier, const Rel *rel) {
    bool is_window = rel->kind == REL_WINDOW;
    if (rel->kind == REL_AGGREGATE)
        class_add(classifier, probe_row_count(classifier, rel->input, COMPARE_EQUAL, 0),
                  _("there are no rows to aggregate"));
    class_add(classifier, probe_group_size(classifier, rel->input, rel->exprs, COMPARE_EQUAL, 1),
              is_window ? _("a partition has one row") : _("a group has one row"));
    class_add(classifier, probe_group_size(classifier, rel->input, rel->exprs, COMPARE_GREATER, 1),
              is_window ? _("a partition has several rows") : _("a group has several rows"));
    classify_keys(classifier, rel, is_window ? _("partitions") : _("groups"));
    ExprList done = {0};
    LIST_FOREACH (aggregate, rel->aggregates) {
        if (aggregate->args.count > 0 && aggregate->kind != AGGREGATE_GROUPING &&
            !LIST_ANY(earlier, done, expr_equal(*earlier, aggregate->args.items[0]))) {
            LIST_PUSH(classifier->arena, &done, aggregate->args.items[0]);
            classify_argument(classifier, rel, aggregate->args.items[0]);
        }
    }
    if (rel->order.count == 0)
        return;
    ExprList peers = {0};
    LIST_APPEND(classifier->arena, &peers, rel->exprs);
    LIST_FOREACH (key, rel->order)
        LIST_PUSH(classifier->arena, &peers, key->expr);
    class_add(classifier, probe_group_size(classifier, rel->input, peers, COMPARE_GREATER, 1),
              _("rows tie in the order of %s"),
              rel->source ? quote_span(classifier, rel->source, rel->span) : "DISTINCT ON");
}

static Rel *combined(Classifier *classifier, const Rel *set, SetOperator how, Rel *left,
                     Rel *right) {
    Rel *rel = rel_attach(classifier->schema, rel_new(classifier->schema, REL_SET), left, right);
    rel->set = how;
    LIST_FOREACH (column, set->columns)
        rel_add_column(classifier->schema, rel, *column);
    return rel;
}

static void classify_set(Classifier *classifier, const Rel *set) {
    static const char *const NAMES[] = {"UNION", "INTERSECT", "EXCEPT"};
    const char *name = NAMES[set->set];
    Rel *const sides[] = {set->input, set->right};
    class_add(classifier, combined(classifier, set, SET_INTERSECT, sides[0], sides[1]),
              _("a row is on both sides of the %s"), name);
    for (int i = 0; i < 2; i++) {
        class_add(classifier, combined(classifier, set, SET_EXCEPT, sides[i], sides[!i]),
                  i == 0 ? _("a row is only on the left of the %s")
                         : _("a row is only on the right of the %s"),
                  name);
        class_add(classifier,
                  probe_group_size(classifier, sides[i], rel_output(sides[i]), COMPARE_GREATER, 1),
                  i == 0 ? _("a row is repeated on the left of the %s")
                         : _("a row is repeated on the right of the %s"),
                  name);
    }
}

static void classify_limit(Classifier *classifier, const Rel *order) {
    const Expr *limit = order->limit && order->limit->source ? order->limit : NULL;
    int64_t skipped = order->offset ? CLAMP(order->offset->value.integer, 0, G_MAXINT32) : 0;
    if (skipped > 0) {
        class_add(classifier, probe_row_count(classifier, order->input, COMPARE_EQUAL, skipped),
                  _("OFFSET skips exactly all rows"));
        class_add(classifier, probe_row_count(classifier, order->input, COMPARE_GREATER, skipped),
                  _("rows lie on both sides of the OFFSET"));
    }
    if (limit && limit->kind == EXPR_CONSTANT && limit->value.integer > 0) {
        int64_t end = skipped + MIN(limit->value.integer, G_MAXINT32);
        class_add(classifier, probe_row_count(classifier, order->input, COMPARE_EQUAL, end),
                  _("the rows just fill the LIMIT"));
        class_add(classifier, probe_row_count(classifier, order->input, COMPARE_GREATER, end),
                  _("rows lie on both sides of the LIMIT"));
    }
    LIST_FOREACH (key, order->order)
        if (limit && key->expr->source)
            class_add(classifier,
                      rel_filter(classifier->schema, order->input,
                                 expr_is_null(classifier->schema, key->expr)),
                      _("the sort key %s is NULL"), classifier_quote(classifier, key->expr));
}

/* A view or a CTE is bound once for each use, but is one place in the text. */
static bool is_first_visit(Classifier *classifier, const Rel *rel) {
    const Expr *first =
        rel->kind == REL_PROJECT && rel->exprs.count > 0 ? rel->exprs.items[0] : NULL;
    return !first || !first->source ||
           g_hash_table_add(classifier->seen,
                            g_strdup_printf("%p %d %d", (const void *)first->source,
                                            first->span.start, rel->input->kind));
}

/* The conditions of `FROM a, b WHERE a.x = b.x` that belong to the join. */
static Expr *conditions_within(Classifier *classifier, const Rel *join, ExprList conjuncts) {
    Expr *condition = NULL;
    LIST_FOREACH (conjunct, conjuncts) {
        ExprList columns = expr_free_columns(classifier->arena, *conjunct);
        int left = 0;
        int right = 0;
        LIST_FOREACH (column, columns) {
            left += rel_has_source(join->input, (*column)->origin);
            right += rel_has_source(join->right, (*column)->origin);
        }
        if (left > 0 && right > 0 && left + right == columns.count)
            condition = expr_connect(classifier->schema, EXPR_AND, condition, *conjunct);
    }
    return condition;
}

static void classify_joins(Classifier *classifier, Rel *rel, ExprList where) {
    if (rel->kind != REL_JOIN) {
        classify_rel(classifier, rel);
        return;
    }
    classify_joins(classifier, rel->input, where);
    Outer lateral = {classifier->outer, rel->input};
    classifier->outer = rel->lateral ? &lateral : classifier->outer;
    classify_joins(classifier, rel->right, where);
    classifier->outer = lateral.outer;

    Rel *pairs = rel_join(classifier->schema, JOIN_INNER, rel->input, rel->right, NULL);
    Rel join = *rel;
    if (!join.condition)
        join.condition = conditions_within(classifier, rel, where);
    classify_join(classifier, &join, pairs);
    if (rel->condition)
        classify_condition(classifier, pairs, rel->condition);
}

void classify_rel(Classifier *classifier, Rel *rel) {
    if (!rel->input || rel->kind == REL_SHARED || classifier->classes.count > MOST_CLASSES ||
        !is_first_visit(classifier, rel))
        return;
    ExprList where = {0};
    if (rel->kind == REL_FILTER)
        expr_conjuncts(classifier->arena, rel->condition, &where);
    Rel *from = rel->kind == REL_JOIN ? rel : rel->input;
    Rel *above = classifier->distinct;
    if (rel->kind == REL_DISTINCT && !classifier->outer)
        classifier->distinct = rel;
    classify_joins(classifier, from, where);
    classifier->distinct = above;
    classify_joined_children(classifier, from, where);
    switch (rel->kind) {
    case REL_JOIN:
        return;
    case REL_FILTER:
        classify_condition(classifier, rel->input, rel->condition);
        return;
    case REL_AGGREGATE:
    case REL_WINDOW:
        classify_groups(classifier, rel);
        break;
    case REL_DISTINCT:
        class_add(classifier,
                  probe_group_size(classifier, rel->input, rel->exprs, COMPARE_GREATER, 1),
                  _("DISTINCT removes a duplicate"));
        classify_keys(classifier, rel, _("DISTINCT rows"));
        break;
    case REL_SET:
        classify_rel(classifier, rel->right);
        classify_set(classifier, rel);
        break;
    case REL_ORDER:
        classify_limit(classifier, rel);
        break;
    case REL_RECURSION:
        class_add(classifier, combined(classifier, rel, SET_EXCEPT, rel, rel->input),
                  _("the recursion adds a row"));
        break;
    default:
        break;
    }
    ExprList exprs = rel_expressions(classifier->arena, rel);
    LIST_FOREACH (expr, exprs)
        classify_value(classifier, rel->input, *expr);
    classify_queried_children(classifier, rel->input, exprs);
}

Classification classify_query(Schema *schema, const Query *query) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Classifier classifier = {schema, schema->arena, .seen = seen};
    if (classify_write(&classifier, query))
        return (Classification){classifier.classes, classifier.sum_probes};
    class_add(&classifier, query->root, _("the result has a row"));
    class_add(&classifier, probe_row_count(&classifier, query->root, COMPARE_GREATER, 1),
              _("the result has several rows"));
    class_add(&classifier, probe_row_count(&classifier, query->root, COMPARE_EQUAL, 0),
              _("the result is empty"));
    classify_rel(&classifier, query->root);
    return (Classification){classifier.classes, classifier.sum_probes};
}
