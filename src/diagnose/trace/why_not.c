/*
 * Following the rows that meet a condition through a query, one of its conditions at a time, until
 * none is left. If the rows of a derived table are followed and it has none, the search goes
 * inside.
 */
#include "diagnose/trace/tracer.h"

#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

enum { DEEPEST = 8 }; /* of derived tables: a recursive CTE would never end */

typedef struct {
    Tracer *tracer;
    const Source *source; /* of the condition */
    AstExprList parts;    /* which AND connects */
    int depth;            /* of derived tables; inside one, the parts lose their qualifiers */
    const AstQuery *query;
    TextList on_rows;       /* the parts that the rows of FROM can be tested for, */
    const char *row_test;   /* those together, */
    const char *later_test; /* and the others, which need groups or windows; NULL if none */
    bool misfit;            /* the condition means nothing in `query` */
    WhyNot answer;
} Follower;

static bool follow_query(Follower *follower, const AstQuery *query);

static const char *both(const Follower *follower, const char *a, const char *b) {
    return a ? arena_printf(follower->tracer->arena, "%s AND (%s)", a, b)
             : arena_printf(follower->tracer->arena, "(%s)", b);
}

static const char *where(const Follower *follower, const char *sql, const char *test) {
    return test ? arena_printf(follower->tracer->arena, "%s WHERE %s", sql, test) : sql;
}

/* These two end the search, and return false. */
static bool conclude(Follower *follower, WhyNotVerdict verdict, Span span, const char *message) {
    follower->answer.verdict = verdict;
    follower->answer.span = span;
    follower->answer.message = message;
    return false;
}

static bool give_up(Follower *follower) {
    return conclude(follower, WHY_NOT_UNKNOWN, (Span){0},
                    arena_printf(follower->tracer->arena, "The rows could not be followed: %s.",
                                 follower->tracer->problem));
}

typedef enum { PROBE_EMPTY, PROBE_ROWS, PROBE_FAILED } Probe;

/* Rows that are seen become the answer's sample, without their last `hidden` columns. */
static Probe probe(Follower *follower, const char *sql, int hidden) {
    Result rows = {0};
    if (!tracer_ask(follower->tracer, sql, follower->tracer->setup->sample_rows, &rows)) {
        give_up(follower);
        return PROBE_FAILED;
    }
    rows.width -= hidden;
    if (rows.rows.count > 0)
        follower->answer.sample = rows;
    return rows.rows.count > 0 ? PROBE_ROWS : PROBE_EMPTY;
}

/* The condition in the query's terms */

/* With `expand`, the aliases of the select list become what they stand for. */
static const char *spell(const Follower *follower, AstExpr *part, bool expand) {
    const Tracer *tracer = follower->tracer;
    EditList edits = {0};
    AstExprList nodes = outline_nodes(tracer->arena, part);
    LIST_FOREACH (node, nodes) {
        AstExpr column = **node;
        if (column.kind != AST_COLUMN)
            continue;
        column.table = follower->depth > 0 ? (Name){0} : column.table;
        const AstItem *meaning = expand ? outline_aliased(&follower->query->select, &column) : NULL;
        if (!meaning && follower->depth == 0)
            continue;
        const char *text = meaning ? tracer_text(tracer, meaning->expr->span)
                                   : print_span(tracer->arena, follower->source, column.name.span);
        edits_replace(tracer->arena, &edits, column.span,
                      arena_printf(tracer->arena, "(%s)", text));
    }
    return edits_apply_within(tracer->arena, follower->source, part->span, edits);
}

static bool suits(const Follower *follower, const AstFrom *from, const char *test) {
    Tracer *tracer = follower->tracer;
    return tracer_accepts(tracer, arena_printf(tracer->arena, "SELECT 1 FROM %s WHERE %s",
                                               tracer_text(tracer, from->span), test));
}

static const char *test_for(const Follower *follower, const AstFrom *from) {
    const char *test = NULL;
    LIST_FOREACH (part, follower->on_rows)
        if (suits(follower, from, *part))
            test = both(follower, test, *part);
    return test;
}

/* The SELECT with a last column that is 1 in the rows that are followed, under this HAVING. */
static const char *marked(const Follower *follower, const char *having) {
    Tracer *tracer = follower->tracer;
    const char *test = follower->row_test;
    if (test && tracer_groups(tracer, &follower->query->select))
        test = arena_printf(tracer->arena, "max(CASE WHEN %s THEN 1 ELSE 0 END) = 1", test);
    if (follower->later_test)
        test = both(follower, test, follower->later_test);
    const char *mark =
        arena_printf(tracer->arena, ", CASE WHEN %s THEN 1 ELSE 0 END AS followed", test);
    return arena_printf(
        tracer->arena, "%s %s%s %s", tracer_select(tracer, follower->query, mark, CLAUSE_GROUP_BY),
        having ? "HAVING " : "", having ? having : "",
        tracer_text(tracer, outline_of(tracer->tokens, follower->query).clauses[CLAUSE_WINDOW]));
}

static const char *only_marked(const Follower *follower, const char *having) {
    return arena_printf(follower->tracer->arena, "SELECT * FROM (%s) AS traced WHERE followed = 1",
                        marked(follower, having));
}

/* False if the condition means nothing in this SELECT. */
static bool sort_parts(Follower *follower) {
    const AstFrom *from = follower->query->select.from;
    LIST_FOREACH (part, follower->parts) {
        const char *test = spell(follower, *part, false);
        if (!from || !suits(follower, from, test))
            test = spell(follower, *part, true);
        if (from && suits(follower, from, test)) {
            LIST_PUSH(follower->tracer->arena, &follower->on_rows, test);
            follower->row_test = both(follower, follower->row_test, test);
        } else {
            follower->later_test = both(follower, follower->later_test, test);
        }
    }
    return tracer_accepts(follower->tracer, marked(follower, NULL));
}

/* FROM */

static const AstQuery *definition_of(const Tracer *tracer, const AstFrom *table) {
    LIST_FOREACH (cte, tracer->syntax->query->ctes)
        if (table->kind == FROM_TABLE && cte->columns.count == 0 &&
            names_equal(cte->name.text, table->table.text))
            return cte->query;
    return table->query;
}

/* Whether the table has rows that meet the parts that are about it alone. */
static bool follow_table(Follower *follower, AstFrom *table) {
    Tracer *tracer = follower->tracer;
    const char *test = test_for(follower, table);
    Probe outcome =
        probe(follower,
              where(follower, tracer_rows_of(tracer, &follower->query->select, table), test), 0);
    if (outcome != PROBE_EMPTY)
        return outcome == PROBE_ROWS;
    const AstQuery *inside = definition_of(tracer, table);
    if (inside && follower->depth < DEEPEST) {
        Follower inner = {tracer, follower->source, follower->parts, follower->depth + 1};
        if (!follow_query(&inner, inside) && inner.answer.verdict == WHY_NOT_LOST) {
            follower->answer = inner.answer;
            return false;
        }
    }
    follower->answer.sample = (Result){0};
    const char *name = tracer_quote(tracer, table->span);
    return conclude(follower, WHY_NOT_ABSENT, table->span,
                    test ? arena_printf(tracer->arena, "`%s` has no such row to begin with.", name)
                         : arena_printf(tracer->arena, "`%s` has no rows at all.", name));
}

/* The first condition of ON after which no pair is left; else the whole join. */
static Span blame_join(Follower *follower, const AstFrom *join, const char *test) {
    Tracer *tracer = follower->tracer;
    const char *pairs =
        arena_printf(tracer->arena, "SELECT 1 FROM %s CROSS JOIN %s",
                     tracer_text(tracer, join->left->span), tracer_text(tracer, join->right->span));
    AstExprList conditions = outline_operands(tracer->arena, join->on, "and");
    LIST_FOREACH (condition, conditions) {
        test = both(follower, test, tracer_text(tracer, (*condition)->span));
        Result rows = {0};
        if (conditions.count == 1 ||
            (tracer_ask(tracer, where(follower, pairs, test), 1, &rows) && rows.rows.count == 0))
            return (*condition)->span;
    }
    return (Span){join->keyword.start, join->span.end};
}

static bool follow_join(Follower *follower, AstFrom *join) {
    Tracer *tracer = follower->tracer;
    const char *test = test_for(follower, join);
    Probe outcome = probe(
        follower, where(follower, tracer_rows_of(tracer, &follower->query->select, join), test), 0);
    if (outcome != PROBE_EMPTY)
        return outcome == PROBE_ROWS;
    bool from_right = test_for(follower, join->right) != NULL;
    if (from_right && !follow_table(follower, join->right))
        return false;
    bool from_left = !from_right || test_for(follower, join->left);
    Span span = blame_join(follower, join, test);
    const char *why =
        from_left && from_right
            ? "the rows on its two sides that you ask for are not partners"
            : arena_printf(tracer->arena, "such a row has no partner %s `%s`, and %s",
                           from_left ? "in" : "among the rows of",
                           tracer_quote(tracer, (from_left ? join->right : join->left)->span),
                           join->join == JOIN_INNER ? "an inner join drops it"
                                                    : "this join does not keep that side");
    return conclude(follower, WHY_NOT_LOST, span,
                    arena_printf(tracer->arena, "Lost in the join, at `%s`: %s.",
                                 tracer_quote(tracer, span), why));
}

static bool follow_from(Follower *follower) {
    AstFromList joins = tracer_joins(follower->tracer, follower->query->select.from);
    for (int i = 0; i < joins.count; i++) {
        /* Until a table that the condition is about comes in, there is nothing to follow. */
        if (i + 1 < joins.count && !test_for(follower, joins.items[i]))
            continue;
        if (!(i == 0 ? follow_table : follow_join)(follower, joins.items[i]))
            return false;
    }
    return true;
}

/* The later clauses */

static bool follow_where(Follower *follower) {
    Tracer *tracer = follower->tracer;
    const AstSelect *select = &follower->query->select;
    const char *rows = tracer_rows_of(tracer, select, select->from);
    const char *test = follower->row_test;
    AstExprList conditions = outline_operands(tracer->arena, select->where, "and");
    LIST_FOREACH (condition, conditions) {
        const char *text = tracer_text(tracer, (*condition)->span);
        Probe outcome = probe(follower, where(follower, rows, both(follower, test, text)), 0);
        if (outcome == PROBE_FAILED)
            return false;
        if (outcome == PROBE_EMPTY) {
            Result plainly = {0};
            const char *is_false =
                both(follower, test, arena_printf(tracer->arena, "NOT (%s)", text));
            bool unknown = tracer_ask(tracer, where(follower, rows, is_false), 1, &plainly) &&
                           plainly.rows.count == 0;
            return conclude(
                follower, WHY_NOT_LOST, (*condition)->span,
                arena_printf(tracer->arena, "Lost in WHERE: for such rows `%s` is %s.",
                             tracer_quote(tracer, (*condition)->span),
                             unknown ? "NULL, and WHERE keeps only what is true" : "not true"));
        }
        test = both(follower, test, text);
    }
    return true;
}

static bool follow_groups(Follower *follower) {
    Tracer *tracer = follower->tracer;
    Probe outcome = probe(follower, only_marked(follower, NULL), 1);
    if (outcome == PROBE_EMPTY)
        return conclude(
            follower, WHY_NOT_ABSENT, (Span){0},
            "The rows that pass FROM and WHERE never give the values that you ask for.");
    const char *having = NULL;
    AstExprList conditions = outline_operands(tracer->arena, follower->query->select.having, "and");
    for (int i = 0; outcome == PROBE_ROWS && i < conditions.count; i++) {
        Span span = conditions.items[i]->span;
        having = both(follower, having, tracer_text(tracer, span));
        outcome = probe(follower, only_marked(follower, having), 1);
        if (outcome == PROBE_EMPTY)
            conclude(follower, WHY_NOT_LOST, span,
                     arena_printf(tracer->arena,
                                  "Lost in HAVING: for the groups of such rows `%s` is not true.",
                                  tracer_quote(tracer, span)));
    }
    return outcome == PROBE_ROWS;
}

/* Whether the rows that the SELECT makes of them are among those of `later`, up to `last`. */
static bool follow_into(Follower *follower, const AstQuery *later, Clause last, Span span,
                        const char *why) {
    Tracer *tracer = follower->tracer;
    const AstExpr *having = follower->query->select.having;
    g_autoptr(GString) columns = g_string_new(NULL);
    for (int i = 0; i < follower->answer.sample.width; i++)
        g_string_append_printf(columns, "%sc%d", i > 0 ? ", " : "", i);
    const char *sql = arena_printf(
        tracer->arena,
        "SELECT * FROM (WITH traced (%s, followed) AS (%s) SELECT %s FROM traced WHERE followed = "
        "1) AS own"
        " INTERSECT SELECT * FROM (%s) AS later",
        columns->str, marked(follower, having ? tracer_text(tracer, having->span) : NULL),
        columns->str, tracer_through(tracer, later, last));
    Result rows = {0};
    if (!tracer_ask(tracer, sql, 1, &rows))
        return give_up(follower);
    return rows.rows.count > 0 || conclude(follower, WHY_NOT_LOST, span,
                                           arena_printf(tracer->arena, "Lost at `%s`: %s.",
                                                        tracer_quote(tracer, span), why));
}

static bool follow_select(Follower *follower) {
    const AstSelect *select = &follower->query->select;
    follower->misfit = !sort_parts(follower);
    if (follower->misfit)
        return give_up(follower);
    return (!select->from || (follow_from(follower) && follow_where(follower))) &&
           follow_groups(follower) &&
           (select->distinct_on.count == 0 ||
            follow_into(follower, follower->query, CLAUSE_ORDER_BY, select->keyword,
                        "another row with the same key comes first"));
}

/* Leaves follower->query at the SELECT whose rows got furthest. True if they get through. */
static bool follow_query(Follower *follower, const AstQuery *query) {
    bool present = false;
    Follower fresh = *follower;
    if (query->kind == QUERY_SELECT &&
        (query->ctes.count == 0 || query == follower->tracer->syntax->query)) {
        follower->query = query;
        present = follow_select(follower);
    } else if (query->left) {
        present = follow_query(follower, query->left);
    } else {
        conclude(follower, WHY_NOT_UNKNOWN, (Span){0},
                 "Rows cannot be followed through this form of query.");
    }
    if (!present && query->kind == QUERY_SET && query->set == SET_UNION) {
        present = follow_query(&fresh, query->right);
        if (present || follower->misfit ||
            (!fresh.misfit && follower->answer.verdict == WHY_NOT_ABSENT))
            *follower = fresh;
    }
    if (present && query->kind == QUERY_SET && query->set != SET_UNION)
        present = follow_into(follower, query, CLAUSE_SELECT, query->keyword,
                              query->set == SET_EXCEPT ? "the query after it has the same row"
                                                       : "the query after it has no such row");
    Span limit = outline_of(follower->tracer->tokens, query).clauses[CLAUSE_LIMIT];
    return present &&
           (span_is_empty(limit) || follow_into(follower, query, CLAUSE_LIMIT, limit,
                                                "such rows lie outside those that it keeps"));
}

WhyNot *tracer_why_not(Tracer *tracer, const Source *condition, AstExpr *syntax, Error *error) {
    Follower follower = {tracer, condition, outline_operands(tracer->arena, syntax, "and")};
    if (follow_query(&follower, tracer->syntax->query))
        conclude(&follower, WHY_NOT_PRESENT, (Span){0},
                 "Such a row is not lost: it reaches the result.");
    if (follower.misfit) {
        error_at(error, ERROR_INPUT, condition, source_span(condition),
                 "this does not fit the query: %s", tracer->problem);
        error_hint(error, "use the columns of its tables, or the names of its result");
        return NULL;
    }
    follower.answer.condition = condition->text;
    return arena_copy(tracer->arena, &follower.answer, sizeof follower.answer);
}
