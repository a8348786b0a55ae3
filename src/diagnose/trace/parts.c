/* Cutting questions out of the user's query, and asking them. */
#include "diagnose/trace/tracer.h"

#include "base/source.h"
#include "engine/staging/stage_text.h"
#include "sql/syntax/print.h"

enum {
    QUOTED_BYTES = 70,
    NARROW_TABLE = 4, /* up to so many columns, a sample shows them all */
};

/* Of the time that is left, so that one slow step leaves some for the others. */
static const double QUESTION_SHARE = 0.3;

const char *tracer_text(const Tracer *tracer, Span span) {
    return print_span(tracer->arena, tracer->source, span);
}

const char *tracer_quote(const Tracer *tracer, Span span) {
    return source_quote(tracer->arena, tracer->source, span, QUOTED_BYTES);
}

static const char *with_ctes(const Tracer *tracer, const char *sql) {
    if (*tracer->with && g_str_has_prefix(sql, "WITH "))
        return arena_printf(tracer->arena, "%s, %s", tracer->with, sql + strlen("WITH "));
    return arena_printf(tracer->arena, "%s%s", tracer->with, sql);
}

bool tracer_accepts(Tracer *tracer, const char *sql) {
    Run run = data_prepare(tracer->data, tracer->arena, with_ctes(tracer, sql));
    tracer->problem = run.message;
    return run.status == RUN_DONE;
}

Run tracer_run(Tracer *tracer, const char *sql, RunLimits limits) {
    Deadline whole = tracer->setup->deadline;
    double seconds =
        MIN(deadline_seconds_left(whole) * QUESTION_SHARE, deadline_seconds_left(limits.deadline));
    limits.deadline = whole.end || limits.deadline.end ? deadline_within(whole, seconds) : whole;
    limits.mebibytes = tracer->setup->mebibytes;
    Run run = data_run(tracer->data, tracer->arena, with_ctes(tracer, sql), limits);
    tracer->problem = run.message;
    tracer->seconds = run.seconds;
    return run;
}

bool tracer_ask(Tracer *tracer, const char *sql, int rows, Result *result) {
    Run run = tracer_run(tracer, sql, (RunLimits){.rows = rows});
    *result = run.result;
    return run_has_result(&run);
}

int64_t tracer_count(Tracer *tracer, const char *sql) {
    Result result = {0};
    const char *counting = arena_printf(tracer->arena, "SELECT count(*) FROM (%s) AS traced", sql);
    return tracer_ask(tracer, counting, 1, &result) ? result.rows.items[0][0].integer : -1;
}

TextList tracer_columns(Tracer *tracer, const AstFrom *from) {
    const char *sql =
        arena_printf(tracer->arena, "SELECT * FROM %s", tracer_text(tracer, from->span));
    Result columns = data_prepare(tracer->data, tracer->arena, with_ctes(tracer, sql)).result;
    return (TextList){columns.names, columns.width};
}

/* False if the table's columns cannot be named. */
static bool append_columns(Tracer *tracer, const AstFrom *table, bool labelled, GString *list) {
    Name name = outline_table_name(table);
    TextList columns = tracer_columns(tracer, table);
    bool whole = tracer->has_star || (columns.count <= NARROW_TABLE && !tracer->trace->inserts);
    for (int i = 0; name.text && i < columns.count; i++) {
        const char *column = columns.items[i];
        if (!whole && i > 0 && !names_find(tracer->words, column))
            continue;
        g_string_append_printf(list, "%s%s.%s", list->len > 0 ? ", " : "",
                               tracer_text(tracer, name.span), tracer_name(tracer, column));
        if (labelled)
            g_string_append_printf(
                list, " AS %s",
                tracer_name(tracer, arena_printf(tracer->arena, "%s.%s", name.text, column)));
    }
    return name.text && columns.count > 0;
}

static bool has_node(const Tracer *tracer, AstExpr *expr, bool windows) {
    AstExprList nodes = outline_nodes(tracer->arena, expr);
    return LIST_ANY(node, nodes,
                    outline_is_aggregate(tracer->dialect, *node) || (windows && (*node)->window));
}

/* SQLite lets WHERE use the aliases of the select list, so a cut must keep those. */
static const char *aliases_in_where(const Tracer *tracer, const AstSelect *select) {
    const char *list = "";
    AstExprList nodes = outline_nodes(
        tracer->arena, dialect_has(tracer->dialect, ALIASES_IN_WHERE) ? select->where : NULL);
    LIST_FOREACH (item, select->items) {
        bool used = LIST_ANY(node, nodes, outline_aliased(select, *node) == item);
        if (used && !has_node(tracer, item->expr, true))
            list = arena_printf(tracer->arena, "%s, %s", list,
                                tracer_text(tracer, ast_item_span(item)));
    }
    return list;
}

const char *tracer_rows_of(Tracer *tracer, const AstSelect *select, AstFrom *from) {
    AstFromList tables = outline_tables(tracer->arena, from);
    g_autoptr(GString) list = g_string_new(NULL);
    bool named = true;
    LIST_FOREACH (table, tables)
        named = append_columns(tracer, *table, tables.count > 1, list) && named;
    const char *aliases = from == select->from ? aliases_in_where(tracer, select) : "";
    const char *rest =
        arena_printf(tracer->arena, "%s FROM %s", aliases, tracer_text(tracer, from->span));
    const char *sql = arena_printf(tracer->arena, "SELECT %s%s", list->str, rest);
    return named && tracer_accepts(tracer, sql) ? sql
                                                : arena_printf(tracer->arena, "SELECT *%s", rest);
}

const char *tracer_select(const Tracer *tracer, const AstQuery *query, const char *extra,
                          Clause last) {
    Outline outline = outline_of(tracer->tokens, query);
    const Span *clauses = outline.clauses;
    Span items = {query->select.items.items[0].expr->span.start, clauses[CLAUSE_SELECT].end};
    return arena_printf(tracer->arena, "SELECT %s%s %s", tracer_text(tracer, items), extra,
                        tracer_text(tracer, (Span){items.end, clauses[last].end}));
}

const char *tracer_through(const Tracer *tracer, const AstQuery *query, Clause last) {
    Outline outline = outline_of(tracer->tokens, query);
    bool is_whole = query == tracer->syntax->query;
    const char *sql = tracer_text(
        tracer, (Span){is_whole ? outline.clauses[CLAUSE_SELECT].start : query->span.start,
                       outline.clauses[last].end});
    return is_whole || query->ctes.count == 0
               ? sql
               : arena_printf(tracer->arena, "SELECT * FROM (%s) AS nested", sql);
}

bool tracer_has_calls(const Tracer *tracer, const AstSelect *select) {
    LIST_FOREACH (item, select->items) {
        AstExprList nodes = outline_nodes(tracer->arena, item->expr);
        if (LIST_ANY(node, nodes, (*node)->kind == AST_CALL && !(*node)->window))
            return true;
    }
    return false;
}

bool tracer_groups(Tracer *tracer, const AstSelect *select) {
    if (select->group_by.count > 0 || has_node(tracer, select->having, false) ||
        LIST_ANY(item, select->items, has_node(tracer, item->expr, false)))
        return true;
    if (!select->from || !tracer_has_calls(tracer, select))
        return false;
    /* Engines have aggregates that are not modelled. Only an aggregate makes a row of none. */
    Span cut = {select->items.items[0].expr->span.start, select->from->span.end};
    Result rows = {0};
    return tracer_ask(
               tracer,
               arena_printf(tracer->arena, "SELECT %s WHERE 1 = 0", tracer_text(tracer, cut)), 1,
               &rows) &&
           rows.rows.count > 0;
}

AstFromList tracer_joins(const Tracer *tracer, AstFrom *from) {
    AstFromList joins =
        from && from->kind == FROM_JOIN ? tracer_joins(tracer, from->left) : (AstFromList){0};
    if (from)
        LIST_PUSH(tracer->arena, &joins, from);
    return joins;
}

const char *tracer_name(const Tracer *tracer, const char *name) {
    return respell_name(tracer->arena, tracer->dialect, name);
}
