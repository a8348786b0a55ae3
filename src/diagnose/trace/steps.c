/* The steps of a query, in the order in which SQL defines them. */
#include "diagnose/trace/tracer.h"

#include "reason/workspace/workspace.h"
#include "sql/syntax/parse.h"

typedef struct {
    Tracer *tracer;
    int branches; /* so far */
    int branch;
    int64_t rows; /* after the last step */
} Stepper;

enum { NOT_COUNTED = -1 };

/* `rows` is the count if that is known without asking. */
static TraceStep *add_step(Stepper *stepper, TraceClause clause, Span span, const char *sql,
                           int64_t rows) {
    Tracer *tracer = stepper->tracer;
    TraceStep step = {clause, span, tracer_quote(tracer, span), stepper->branch, -1};
    Run run =
        tracer_run(tracer, sql, (RunLimits){.rows = tracer->setup->sample_rows, .count = rows < 0});
    step.sample = run.result;
    if (!run_has_result(&run))
        step.note =
            arena_printf(tracer->arena, _("This step cannot be run by itself: %s."), run.message);
    else if ((step.rows = run.total >= 0 ? run.total : rows) < 0)
        step.note = _("The rows were not counted: the engine met a limit or an error on the way.");
    stepper->rows = step.rows;
    LIST_PUSH(tracer->arena, &tracer->trace->steps, step);
    return &tracer->trace->steps.items[tracer->trace->steps.count - 1];
}

/* A step that only takes rows away. */
static void add_filter(Stepper *stepper, TraceClause clause, Span span, const char *sql) {
    int64_t before = stepper->rows;
    TraceStep *step = add_step(stepper, clause, span, sql, NOT_COUNTED);
    if (step->rows >= 0 && before > 0)
        step->note =
            step->rows == before
                ? _("It removes nothing.")
                : arena_printf(stepper->tracer->arena, _("It removes %lld of %s."),
                               (long long)(before - step->rows),
                               count_of(stepper->tracer->arena, before, "%s row", "%s rows"));
}

static const char *describe_fan_out(const Tracer *tracer, const AstFrom *join,
                                    const FanOut *fan_out) {
    Arena *arena = tracer->arena;
    TextList sentences = {0};
    if (fan_out->unmatched > 0)
        LIST_PUSH(arena, &sentences,
                  join->join == JOIN_LEFT || join->join == JOIN_FULL
                      ? count_of(arena, fan_out->unmatched,
                                 "It keeps %s row with no partner, filled with NULL.",
                                 "It keeps %s rows with no partner, filled with NULL.")
                      : count_of(arena, fan_out->unmatched, "It drops %s row with no partner.",
                                 "It drops %s rows with no partner."));
    if (fan_out->multiplied > 0)
        LIST_PUSH(arena, &sentences,
                  arena_printf(arena, _("It repeats %s, up to %lld times."),
                               count_of(arena, fan_out->multiplied, "%s row", "%s rows"),
                               (long long)fan_out->most_matches));
    return sentences.count > 0 ? sentences_join(arena, sentences)
                               : _("Each row has exactly one partner.");
}

static void add_join(Stepper *stepper, const AstSelect *select, AstFrom *join) {
    Tracer *tracer = stepper->tracer;
    Span span = {join->keyword.start, join->span.end};
    const char *sql = tracer_rows_of(tracer, select, join);
    int64_t left = stepper->rows;
    if (join->on || join->natural || join->using.count > 0 || join->join != JOIN_INNER ||
        join->right->lateral) {
        TraceStep *step = add_step(stepper, TRACE_JOIN, span, sql, NOT_COUNTED);
        step->fan_out = step->rows >= 0 ? tracer_fan_out(tracer, join) : NULL;
        if (step->fan_out && left != 0)
            step->note = describe_fan_out(tracer, join, step->fan_out);
        return;
    }
    /* A product can be far too large to count by running it. */
    int64_t right = tracer_count(tracer, arena_printf(tracer->arena, "SELECT 1 FROM %s",
                                                      tracer_text(tracer, join->right->span)));
    int64_t product = 0;
    bool known = left >= 0 && right >= 0 && !__builtin_mul_overflow(left, right, &product);
    TraceStep *step = add_step(stepper, TRACE_JOIN, span, sql, known ? product : NOT_COUNTED);
    if (!known)
        return;
    FanOut fan_out = {right == 0 ? left : 0, right > 1 ? left : 0, left > 0 ? right : 0};
    step->fan_out = arena_copy(tracer->arena, &fan_out, sizeof fan_out);
    step->note =
        count_of(tracer->arena, right, "It has no condition, so each row is paired with %s row.",
                 "It has no condition, so each row is paired with %s rows.");
}

static bool is_selected(const Tracer *tracer, const AstSelect *select, const AstExpr *expr) {
    const char *text = tracer_text(tracer, expr->span);
    return LIST_ANY(item, select->items,
                    names_equal(tracer_text(tracer, item->expr->span), text) ||
                        names_equal(item->alias.text, text)) ||
           expr->kind == AST_NUMBER;
}

/* What a group shows besides the select list: its keys, what HAVING tests, and its size. */
static const char *group_columns(const Tracer *tracer, const AstSelect *select) {
    AstExprList shown = outline_nodes(tracer->arena, select->having);
    const char *list = "";
    LIST_FOREACH (key, select->group_by)
        if ((*key)->kind < AST_ROW && !is_selected(tracer, select, *key))
            list = arena_printf(tracer->arena, "%s, %s", list, tracer_text(tracer, (*key)->span));
    LIST_FOREACH (node, shown)
        if (outline_is_aggregate(tracer->dialect, *node) && !(*node)->star &&
            !is_selected(tracer, select, *node))
            list = arena_printf(tracer->arena, "%s, %s", list, tracer_text(tracer, (*node)->span));
    return arena_printf(tracer->arena, "%s, count(*) AS %s", list,
                        tracer_name(tracer, _("(rows in group)")));
}

static void add_grouping(Stepper *stepper, const AstQuery *query, const Span *clauses,
                         bool groups) {
    Tracer *tracer = stepper->tracer;
    /* MySQL lets HAVING filter rows that are not grouped. */
    const char *extra = groups ? group_columns(tracer, &query->select) : "";
    const char *windows = tracer_text(tracer, clauses[CLAUSE_WINDOW]);
    if (!span_is_empty(clauses[CLAUSE_GROUP_BY]))
        add_step(stepper, TRACE_GROUP_BY, clauses[CLAUSE_GROUP_BY],
                 arena_printf(tracer->arena, "%s %s",
                              tracer_select(tracer, query, extra, CLAUSE_GROUP_BY), windows),
                 NOT_COUNTED);
    else if (query->select.having && groups)
        stepper->rows = 1;
    if (query->select.having)
        add_filter(stepper, TRACE_HAVING, clauses[CLAUSE_HAVING],
                   tracer_select(tracer, query, extra, CLAUSE_WINDOW));
}

static void add_select(Stepper *stepper, const AstQuery *query, const Span *clauses) {
    Tracer *tracer = stepper->tracer;
    const AstSelect *select = &query->select;
    AstFromList joins = tracer_joins(tracer, select->from);
    LIST_FOREACH (join, joins) {
        if (join > joins.items)
            add_join(stepper, select, *join);
        else
            add_step(stepper, TRACE_FROM, (Span){clauses[CLAUSE_FROM].start, (*join)->span.end},
                     tracer_rows_of(tracer, select, *join), NOT_COUNTED);
    }
    if (select->from && select->where)
        add_filter(stepper, TRACE_WHERE, clauses[CLAUSE_WHERE],
                   arena_printf(tracer->arena, "%s %s",
                                tracer_rows_of(tracer, select, select->from),
                                tracer_text(tracer, clauses[CLAUSE_WHERE])));
    bool groups = tracer_groups(tracer, select);
    add_grouping(stepper, query, clauses, groups);
    bool folds = groups && select->group_by.count == 0 && !select->having;
    bool keeps_count = select->from && !tracer_has_calls(tracer, select);
    TraceStep *step = add_step(stepper, TRACE_SELECT, clauses[CLAUSE_SELECT],
                               tracer_select(tracer, query, "", CLAUSE_WINDOW),
                               keeps_count ? stepper->rows : NOT_COUNTED);
    if (folds && !step->note)
        step->note = _("With an aggregate and no GROUP BY, all rows become one.");
    if (select->distinct)
        add_filter(stepper, TRACE_DISTINCT, select->keyword,
                   tracer_through(tracer, query, CLAUSE_WINDOW));
}

static void add_query(Stepper *stepper, const AstQuery *query) {
    Tracer *tracer = stepper->tracer;
    Outline outline = outline_of(tracer->tokens, query);
    const Span *clauses = outline.clauses;
    bool is_whole = query == tracer->syntax->query;
    bool opaque = (!is_whole && query->ctes.count > 0) || query->kind == QUERY_VALUES;
    if (query->kind == QUERY_NESTED && !opaque) {
        add_query(stepper, query->left);
    } else if (query->kind == QUERY_SET && !opaque) {
        add_query(stepper, query->left);
        add_query(stepper, query->right);
        stepper->branch = 0;
        add_step(stepper, TRACE_SET, query->keyword, tracer_through(tracer, query, CLAUSE_SELECT),
                 NOT_COUNTED);
    } else {
        stepper->branch = is_whole ? 0 : ++stepper->branches;
        if (opaque)
            add_step(stepper, TRACE_SELECT, clauses[CLAUSE_SELECT],
                     tracer_through(tracer, query, CLAUSE_WINDOW), NOT_COUNTED);
        else
            add_select(stepper, query, clauses);
    }
    /* DISTINCT ON picks by the order. */
    bool picks = query->select.distinct_on.count > 0;
    if (picks)
        add_filter(stepper, TRACE_DISTINCT, query->select.keyword,
                   tracer_through(tracer, query, CLAUSE_ORDER_BY));
    if (query->order.count > 0)
        add_step(stepper, TRACE_ORDER_BY, clauses[CLAUSE_ORDER_BY],
                 tracer_through(tracer, query, CLAUSE_ORDER_BY), stepper->rows);
    if (!span_is_empty(clauses[CLAUSE_LIMIT]))
        add_filter(stepper, TRACE_LIMIT, clauses[CLAUSE_LIMIT],
                   tracer_through(tracer, query, CLAUSE_LIMIT));
}

void tracer_list_steps(Tracer *tracer) {
    Stepper stepper = {tracer};
    const AstQuery *query = tracer->syntax->query;
    LIST_FOREACH (cte, query->ctes) {
        Span span = {cte->name.span.start,
                     outline_token_at(tracer->tokens, cte->query->span.end)->span.end};
        add_step(
            &stepper, TRACE_WITH, span,
            arena_printf(tracer->arena, "SELECT * FROM %s", tracer_text(tracer, cte->name.span)),
            NOT_COUNTED);
    }
    add_query(&stepper, query);
}
