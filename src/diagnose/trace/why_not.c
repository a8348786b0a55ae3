/*
 * Following the rows that meet a condition through a query, one of its conditions at a time, until
 * none is left. If the rows of a derived table are followed and it has none, the search goes
 * inside.
 */
#include "diagnose/trace/tracer.h"

#include "base/source.h"
#include "sql/syntax/parse.h"

enum { DEEPEST = 8 }; /* of derived tables: a recursive CTE would never end */

typedef struct {
    Tracer *tracer;
    Wish wish;
    TextList names; /* of the columns of the query that is followed */
    int depth;      /* of derived tables */

    /* The SELECT that is followed, and the parts of the wish in its terms. A test may be NULL. */
    const AstQuery *query;
    bool groups;
    TextList on_rows;        /* the parts that the rows of FROM can be tested for, */
    const char *row_test;    /* those together, */
    const char *shown_test;  /* and those of them that a group's row has to show too */
    const char *result_test; /* the others that its result can be tested for, such as a total */
    const char *later_test;  /* the rest, which need groups or windows */
    bool is_all_shown;       /* its result can be tested for every part */
    bool misfit;             /* the wish means nothing in `query` */
    WhyNot answer;
} Follower;

static bool follow_query(Follower *follower, const AstQuery *query);

static const char *both(const Follower *follower, const char *a, const char *b) {
    if (!b)
        return a;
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
                    arena_printf(follower->tracer->arena, _("The rows could not be followed: %s."),
                                 follower->tracer->problem));
}

typedef enum { PROBE_EMPTY, PROBE_ROWS, PROBE_FAILED } Probe;

/* Rows that are seen become the answer's sample. */
static Probe probe(Follower *follower, const char *sql) {
    Result rows = {0};
    if (!tracer_ask(follower->tracer, sql, follower->tracer->setup->sample_rows, &rows)) {
        give_up(follower);
        return PROBE_FAILED;
    }
    if (rows.rows.count > 0)
        follower->answer.sample = rows;
    return rows.rows.count > 0 ? PROBE_ROWS : PROBE_EMPTY;
}

/* The same for rows of the result, whose columns get their names back. */
static Probe probe_result(Follower *follower, const char *sql) {
    Probe outcome = probe(follower, sql);
    if (outcome == PROBE_ROWS)
        follower->answer.sample.names = follower->names.items;
    return outcome;
}

/* The condition in the query's terms */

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

/* In SQLite a MIN or MAX anywhere decides which row of a group gives the columns that are bare. */
static TextList deciding_aggregates(const Follower *follower) {
    const Tracer *tracer = follower->tracer;
    AstExprList nodes = outline_nodes(tracer->arena, follower->query->select.having);
    LIST_FOREACH (term, follower->query->order) {
        AstExprList more = outline_nodes(tracer->arena, term->expr);
        LIST_APPEND(tracer->arena, &nodes, more);
    }
    TextList calls = {0};
    LIST_FOREACH (node, nodes)
        if (dialect_has(tracer->dialect, IS_EMBEDDED) &&
            outline_is_aggregate(tracer->dialect, *node))
            LIST_PUSH(tracer->arena, &calls, tracer_text(tracer, (*node)->span));
    return calls;
}

/* Defines `traced_own`: the SELECT under this HAVING, and after its columns 1 if a row is followed.
 */
static const char *define_marked(const Follower *follower, const char *having) {
    Tracer *tracer = follower->tracer;
    const char *test = follower->row_test;
    /* Not MAX, which would have SQLite show the very row that is asked for. */
    if (test && follower->groups)
        test = arena_printf(tracer->arena, "count(CASE WHEN %s THEN 1 END) > 0", test);
    const char *extra = arena_printf(tracer->arena, ", CASE WHEN %s THEN 1 ELSE 0 END",
                                     both(follower, test, follower->later_test) ?: "1 = 1");
    TextList deciding = deciding_aggregates(follower);
    LIST_FOREACH (call, deciding)
        extra = arena_printf(tracer->arena, "%s, %s", extra, *call);
    const char *sql = arena_printf(
        tracer->arena, "%s %s%s %s", tracer_select(tracer, follower->query, extra, CLAUSE_GROUP_BY),
        having ? "HAVING " : "", having ? having : "",
        tracer_text(tracer, outline_of(tracer->tokens, follower->query).clauses[CLAUSE_WINDOW]));
    return tracer_define(tracer, "traced_own", follower->names.count + 1 + deciding.count, sql);
}

/* The followed rows of `traced_own` that also pass `test`. */
static const char *select_marked(const Follower *follower, const char *test) {
    Arena *arena = follower->tracer->arena;
    TextList columns = {0};
    for (int i = 0; i < follower->names.count; i++)
        LIST_PUSH(arena, &columns, arena_printf(arena, "c%d", i));
    test = both(follower, arena_printf(arena, "c%d = 1", columns.count), test);
    return arena_printf(arena, "SELECT %s FROM traced_own WHERE %s",
                        text_list_join(arena, columns, ", "), test);
}

static const char *only_marked(const Follower *follower, const char *having, const char *test) {
    return arena_printf(follower->tracer->arena, "WITH %s %s", define_marked(follower, having),
                        select_marked(follower, test));
}

static const char *all_shown(const Follower *follower) {
    return both(follower, follower->shown_test, follower->result_test);
}

/* False if the wish means nothing in this SELECT. */
static bool sort_parts(Follower *follower) {
    Tracer *tracer = follower->tracer;
    const AstSelect *select = &follower->query->select;
    OutputColumns outputs = tracer_outputs(tracer, select, follower->names);
    AstExprList parts = outline_operands(tracer->arena, follower->wish.syntax, "and");
    follower->groups = tracer_groups(tracer, select);
    follower->is_all_shown = true;
    LIST_FOREACH (part, parts) {
        Wish wish = {follower->wish.source, *part, follower->wish.is_inner};
        const char *test = tracer_on_rows(tracer, outputs, &wish);
        const char *shown = tracer_on_result(tracer, outputs, &wish);
        follower->is_all_shown = follower->is_all_shown && shown;
        if (select->from && suits(follower, select->from, test)) {
            LIST_PUSH(tracer->arena, &follower->on_rows, test);
            follower->row_test = both(follower, follower->row_test, test);
            follower->shown_test =
                both(follower, follower->shown_test, follower->groups ? shown : NULL);
            follower->result_test =
                both(follower, follower->result_test, follower->groups ? NULL : shown);
        } else if (shown) {
            follower->result_test = both(follower, follower->result_test, shown);
        } else {
            follower->later_test = both(follower, follower->later_test, test);
        }
    }
    return tracer_accepts(tracer, only_marked(follower, NULL, all_shown(follower)));
}

/* FROM */

static const AstQuery *definition_of(const Tracer *tracer, const AstFrom *table) {
    LIST_FOREACH (cte, tracer->syntax->query->ctes)
        if (table->kind == FROM_TABLE && !table->qualifier.text &&
            names_equal(cte->name.text, table->table.text))
            return cte->query;
    return table->query;
}

/* Whether the rows that pass `test` are lost within the table's own query. */
static bool is_lost_inside(Follower *follower, const AstFrom *table, const char *test) {
    Tracer *tracer = follower->tracer;
    const AstQuery *inside = definition_of(tracer, table);
    if (!inside || follower->depth == DEEPEST)
        return false;
    const Source *source = source_from_text(tracer->arena, "why-not", test ?: "1 = 1");
    AstExpr *syntax =
        parse_lone_expr(tracer->arena, tracer->dialect, source, source_span(source), &(Error){0});
    Follower inner = {
        tracer, {source, syntax, true}, tracer_columns(tracer, table), follower->depth + 1};
    if (!syntax || inner.names.count == 0 || follow_query(&inner, inside) ||
        inner.answer.verdict != WHY_NOT_LOST)
        return false;
    follower->answer = inner.answer;
    return true;
}

/* Whether the table has rows that meet the parts that are about it alone. */
static bool follow_table(Follower *follower, AstFrom *table) {
    Tracer *tracer = follower->tracer;
    const char *test = test_for(follower, table);
    Probe outcome = probe(
        follower, where(follower, tracer_rows_of(tracer, &follower->query->select, table), test));
    if (outcome != PROBE_EMPTY || is_lost_inside(follower, table, test))
        return outcome == PROBE_ROWS;
    follower->answer.sample = (Result){0};
    const char *name = tracer_quote(tracer, table->span);
    return conclude(
        follower, WHY_NOT_ABSENT, table->span,
        test ? arena_printf(tracer->arena, _("`%s` has no such row to begin with."), name)
             : arena_printf(tracer->arena, _("`%s` has no rows at all."), name));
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

static const char *describe_join(const Tracer *tracer, const AstFrom *join, Span span,
                                 bool from_left, bool from_right) {
    Arena *arena = tracer->arena;
    const char *place = tracer_quote(tracer, span);
    const char *other = tracer_quote(tracer, (from_left ? join->right : join->left)->span);
    if (from_left && from_right)
        return arena_printf(arena,
                            _("Lost in the join, at `%s`: the rows on its two sides that you ask "
                              "for are not partners."),
                            place);
    if (join->join == JOIN_INNER)
        return arena_printf(arena,
                            _("Lost in the join, at `%s`: such a row has no partner in `%s`, and "
                              "an inner join drops it."),
                            place, other);
    return arena_printf(arena,
                        _("Lost in the join, at `%s`: such a row has no partner in `%s`, and this "
                          "join does not keep that side."),
                        place, other);
}

static bool follow_join(Follower *follower, AstFrom *join) {
    Tracer *tracer = follower->tracer;
    const char *test = test_for(follower, join);
    Probe outcome = probe(
        follower, where(follower, tracer_rows_of(tracer, &follower->query->select, join), test));
    if (outcome != PROBE_EMPTY)
        return outcome == PROBE_ROWS;
    bool from_right = test_for(follower, join->right) != NULL;
    if (from_right && !follow_table(follower, join->right))
        return false;
    bool from_left = !from_right || test_for(follower, join->left);
    Span span = blame_join(follower, join, test);
    return conclude(follower, WHY_NOT_LOST, span,
                    describe_join(tracer, join, span, from_left, from_right));
}

static bool follow_from(Follower *follower) {
    const AstSelect *select = &follower->query->select;
    AstFromList joins = tracer_joins(follower->tracer, select->from);
    /* A later join may pad with the very NULL that is asked for. */
    if (LIST_ANY(join, joins, (*join)->join == JOIN_RIGHT || (*join)->join == JOIN_FULL) &&
        probe(follower, where(follower, tracer_rows_of(follower->tracer, select, select->from),
                              follower->row_test)) == PROBE_ROWS)
        return true;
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
        Probe outcome = probe(follower, where(follower, rows, both(follower, test, text)));
        if (outcome == PROBE_FAILED)
            return false;
        if (outcome == PROBE_EMPTY) {
            Result plainly = {0};
            const char *is_false =
                both(follower, test, arena_printf(tracer->arena, "NOT (%s)", text));
            bool unknown = tracer_ask(tracer, where(follower, rows, is_false), 1, &plainly) &&
                           plainly.rows.count == 0;
            const char *quote = tracer_quote(tracer, (*condition)->span);
            return conclude(
                follower, WHY_NOT_LOST, (*condition)->span,
                unknown ? arena_printf(tracer->arena,
                                       _("Lost in WHERE: for such rows `%s` is NULL, and WHERE "
                                         "keeps only what is true."),
                                       quote)
                        : arena_printf(tracer->arena,
                                       _("Lost in WHERE: for such rows `%s` is not true."), quote));
        }
        test = both(follower, test, text);
    }
    return true;
}

static bool lose_in_group(Follower *follower) {
    Outline outline = outline_of(follower->tracer->tokens, follower->query);
    const Span *clauses = outline.clauses;
    if (span_is_empty(clauses[CLAUSE_GROUP_BY]))
        return conclude(follower, WHY_NOT_LOST, clauses[CLAUSE_SELECT],
                        _("Lost in SELECT: with an aggregate all rows become one, and that shows "
                          "the values of another row."));
    return conclude(follower, WHY_NOT_LOST, clauses[CLAUSE_GROUP_BY],
                    _("Lost in GROUP BY: the group of such a row becomes one row, and that shows "
                      "the values of another row of the group."));
}

static bool follow_groups(Follower *follower) {
    Tracer *tracer = follower->tracer;
    Result last_seen = follower->answer.sample;
    Probe outcome = probe_result(follower, only_marked(follower, NULL, follower->result_test));
    if (outcome == PROBE_EMPTY)
        return conclude(
            follower, WHY_NOT_ABSENT, (Span){0},
            _("The rows that pass FROM and WHERE never give the values that you ask for."));
    if (outcome == PROBE_ROWS && follower->shown_test) {
        outcome = probe_result(follower, only_marked(follower, NULL, all_shown(follower)));
        if (outcome == PROBE_EMPTY) {
            follower->answer.sample = last_seen;
            return lose_in_group(follower);
        }
    }
    const char *having = NULL;
    AstExprList conditions = outline_operands(tracer->arena, follower->query->select.having, "and");
    for (int i = 0; outcome == PROBE_ROWS && i < conditions.count; i++) {
        Span span = conditions.items[i]->span;
        having = both(follower, having, tracer_text(tracer, span));
        outcome = probe_result(follower, only_marked(follower, having, all_shown(follower)));
        if (outcome == PROBE_EMPTY)
            conclude(
                follower, WHY_NOT_LOST, span,
                arena_printf(tracer->arena,
                             _("Lost in HAVING: for the groups of such rows `%s` is not true."),
                             tracer_quote(tracer, span)));
    }
    return outcome == PROBE_ROWS;
}

/* Whether the rows that the SELECT makes of them are among those of `later`, up to `last`. */
static bool follow_into(Follower *follower, const AstQuery *later, Clause last, Span span,
                        const char *message) {
    Tracer *tracer = follower->tracer;
    const AstExpr *having = follower->query->select.having;
    const char *kept = tracer_define(tracer, "traced_later", follower->names.count,
                                     tracer_through(tracer, later, last));
    /* INTERSECT is the last resort: some servers lack it, and some types have no equality. */
    const char *sql =
        follower->is_all_shown
            ? arena_printf(tracer->arena, "WITH %s SELECT 1 FROM traced_later WHERE %s", kept,
                           all_shown(follower))
            : arena_printf(
                  tracer->arena, "WITH %s, %s %s INTERSECT SELECT * FROM traced_later", kept,
                  define_marked(follower, having ? tracer_text(tracer, having->span) : NULL),
                  select_marked(follower, all_shown(follower)));
    Result rows = {0};
    if (!tracer_ask(tracer, sql, 1, &rows))
        return give_up(follower);
    return rows.rows.count > 0 || conclude(follower, WHY_NOT_LOST, span, message);
}

static bool follow_select(Follower *follower) {
    Tracer *tracer = follower->tracer;
    const AstSelect *select = &follower->query->select;
    follower->misfit = !sort_parts(follower);
    if (follower->misfit)
        return give_up(follower);
    return (!select->from || (follow_from(follower) && follow_where(follower))) &&
           follow_groups(follower) &&
           (select->distinct_on.count == 0 ||
            follow_into(follower, follower->query, CLAUSE_ORDER_BY, select->keyword,
                        arena_printf(tracer->arena,
                                     _("Lost at `%s`: another row with the same key comes first."),
                                     tracer_quote(tracer, select->keyword))));
}

static bool follow_set(Follower *follower, const AstQuery *query) {
    Arena *arena = follower->tracer->arena;
    const char *keyword = tracer_quote(follower->tracer, query->keyword);
    return follow_into(
        follower, query, CLAUSE_SELECT, query->keyword,
        query->set == SET_EXCEPT
            ? arena_printf(arena, _("Lost at `%s`: the query after it has the same row."), keyword)
            : arena_printf(arena, _("Lost at `%s`: the query after it has no such row."), keyword));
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
                 _("Rows cannot be followed through this form of query."));
    }
    if (!present && query->kind == QUERY_SET && query->set == SET_UNION) {
        present = follow_query(&fresh, query->right);
        if (present || follower->misfit ||
            (!fresh.misfit && follower->answer.verdict == WHY_NOT_ABSENT))
            *follower = fresh;
    }
    if (present && query->kind == QUERY_SET && query->set != SET_UNION)
        present = follow_set(follower, query);
    Tracer *tracer = follower->tracer;
    Span limit = outline_of(tracer->tokens, query).clauses[CLAUSE_LIMIT];
    return present &&
           (span_is_empty(limit) ||
            follow_into(follower, query, CLAUSE_LIMIT, limit,
                        arena_printf(tracer->arena,
                                     _("Lost at `%s`: such rows lie outside those that it keeps."),
                                     tracer_quote(tracer, limit))));
}

/* Where the result's names suffice, the result itself says best whether it has such a row. */
static bool is_in_result(Follower *follower) {
    Tracer *tracer = follower->tracer;
    const char *test =
        tracer_on_result(tracer, tracer_outputs(tracer, NULL, tracer->names), &follower->wish);
    const char *whole = tracer_define(tracer, "traced_later", tracer->names.count,
                                      tracer_through(tracer, tracer->syntax->query, CLAUSE_LIMIT));
    return test &&
           probe_result(follower,
                        arena_printf(tracer->arena, "WITH %s SELECT * FROM traced_later WHERE %s",
                                     whole, test)) == PROBE_ROWS;
}

/* How many of the followed rows a table or a join has; -1 if it lacks their columns. */
static int64_t count_followed(const Follower *follower, const AstFrom *from) {
    Tracer *tracer = follower->tracer;
    const char *rows =
        arena_printf(tracer->arena, "SELECT 1 AS one FROM %s", tracer_text(tracer, from->span));
    return suits(follower, from, follower->row_test)
               ? tracer_count(tracer, where(follower, rows, follower->row_test))
               : -1;
}

static void find_repetition(Tracer *tracer, const Wish *wish, WhyNot *answer) {
    const AstQuery *query = tracer->syntax->query;
    Follower follower = {tracer, *wish, tracer->names, .query = query};
    if (query->kind != QUERY_SELECT || !sort_parts(&follower) || !follower.row_test)
        return;
    /* WHERE may pick from the pairs of a join, so one counts only if some excess is left. */
    const AstSelect *select = &query->select;
    Follower kept = follower;
    kept.row_test = both(&follower, follower.row_test,
                         select->where ? tracer_text(tracer, select->where->span) : NULL);
    int64_t left_over = count_followed(&kept, select->from);
    AstFromList joins = tracer_joins(tracer, select->from);
    for (int i = 1; left_over > 1 && i < joins.count; i++) {
        const AstFrom *join = joins.items[i];
        int64_t before =
            MAX(count_followed(&follower, join->left), count_followed(&follower, join->right));
        if (before <= 0 || left_over <= before || count_followed(&follower, join) <= before ||
            (!join->on && joins.count > 2))
            continue;
        answer->repeated_at = (Span){join->keyword.start, join->span.end};
        answer->repetition = arena_printf(
            tracer->arena, _("At `%s` such a row has several partners, and each pair is a row."),
            tracer_quote(tracer, answer->repeated_at));
        return;
    }
}

WhyNot *tracer_why_not(Tracer *tracer, const Wish *wish, Error *error) {
    Follower follower = {tracer, *wish, tracer->names};
    if (is_in_result(&follower) || follow_query(&follower, tracer->syntax->query))
        conclude(&follower, WHY_NOT_PRESENT, (Span){0},
                 follower.groups && follower.row_test && !follower.is_all_shown
                     ? _("Such a row is not lost: it is part of a group that reaches the result.")
                     : _("Such a row is not lost: it reaches the result."));
    if (follower.misfit) {
        error_at(error, ERROR_INPUT, wish->source, source_span(wish->source),
                 _("this does not fit the query: %s"), tracer->problem);
        error_hint(error, "%s", _("use the columns of its tables, or the names of its result"));
        return NULL;
    }
    if (follower.answer.verdict == WHY_NOT_PRESENT)
        find_repetition(tracer, wish, &follower.answer);
    follower.answer.condition = wish->source->text;
    return arena_copy(tracer->arena, &follower.answer, sizeof follower.answer);
}
