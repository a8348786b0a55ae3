/* Queries: WITH, SELECT, VALUES, set operations and ORDER BY. */
#include "base/language.h"
#include "sql/syntax/parser.h"
#include "sql/syntax/write.h"

bool parser_sees_query(const Parser *parser, int ahead) {
    Parser trial = *parser;
    trial.next = MIN(parser->next + ahead, parser->tokens.count - 1);
    /* Brackets hold a whole query only if what follows them could continue one. */
    for (int depth = 0; depth <= LIMIT_NESTING && parser_sees(&trial, "("); depth++) {
        Parser after = trial;
        after.next = MIN(parser_peek(&trial, 0)->closer + 1, parser->tokens.count - 1);
        if (!parser_sees_any(&after, ")|UNION|INTERSECT|EXCEPT|ORDER|LIMIT|OFFSET|FETCH|FOR"))
            return false;
        trial.next++;
    }
    return parser_sees_any(&trial, "SELECT|WITH|TABLE") ||
           (!parser->in_upsert && parser_sees_any(&trial, "VALUES (|VALUES ROW"));
}

/* Whether a word that the parser does not reserve goes on with the query, and so is no alias. */
static bool sees_clause(const Parser *parser) {
    Parser after = *parser;
    if (parser_accept(&after, "OFFSET"))
        return parser_peek(&after, 0)->kind != TOKEN_END && !parser_sees_any(&after, ",|)|FROM");
    if (parser->statement && parser->statement->writes && parser_sees_any(parser, "SET|RETURNING"))
        return true;
    if (parser_sees(parser, "STRAIGHT_JOIN"))
        return !dialect_has(parser->dialect, FOLDS_NAMES);
    return parser_sees_any(parser, "FOR|WITH|LOCK IN|INDEXED BY|USE INDEX|FORCE INDEX|IGNORE INDEX|"
                                   "USE KEY|FORCE KEY|IGNORE KEY|TABLESAMPLE|PARTITION (|"
                                   "FULL JOIN|FULL OUTER") ||
           (parser_sees(parser, "WINDOW") && token_is(parser_peek(parser, 2), "AS"));
}

/* alias: [AS] name */
Name parse_alias(Parser *parser, NamePlace place) {
    if (parser_accept(parser, "AS"))
        return parse_name_at(parser, N_("a name"), place);
    bool is_name = parser_sees_name(parser) || parser_peek(parser, 0)->kind == TOKEN_STRING;
    if ((is_name && !sees_clause(parser)) || (place == NAME_LABEL && parser_sees_label(parser)))
        return parse_name_at(parser, N_("a name"), place == NAME_LABEL ? NAME_BARE_LABEL : place);
    return (Name){0};
}

/* grouping: '(' ')' | (ROLLUP | CUBE | GROUPING SETS) '(' grouping (',' grouping)* ')' | expr */
static AstExpr *parse_grouping(Parser *parser) {
    static const AstExprKind KINDS[] = {AST_ROW, AST_ROLLUP, AST_CUBE, AST_GROUPING_SETS};
    int start = parser_offset(parser);
    int form = parser_choose(parser, "( )|ROLLUP (|CUBE (|GROUPING SETS (");
    if (form < 0)
        return parse_expr(parser);
    AstExpr *grouping = ast_expr_new(parser, KINDS[form], start);
    if (form > 0) {
        parser_descend(parser);
        do
            ast_expr_add(parser, grouping, parse_grouping(parser));
        while (parser_accept(parser, ","));
        parser_expect(parser, ")");
        parser_ascend(parser);
    }
    parser_restrict(parser, parser_span_from(parser, start),
                    grouping->kind == AST_ROLLUP ? ON_POSTGRES | ON_MYSQL_8 : ON_POSTGRES,
                    N_("has no grouping sets in this form"),
                    N_("there is GROUP BY ... WITH ROLLUP"));
    return ast_expr_finish(parser, grouping);
}

/* group_by: GROUP BY grouping (',' grouping)* [WITH ROLLUP] */
static AstExprList parse_group_by(Parser *parser) {
    AstExprList terms = {0};
    int start = parser_offset(parser);
    do {
        LIST_PUSH(parser->arena, &terms, parse_grouping(parser));
        Span direction = parser_peek(parser, 0)->span;
        if (dialect_has(parser->dialect, GROUP_BY_DIRECTIONS) &&
            parser_choose(parser, "ASC|DESC") >= 0)
            parser_restrict(parser, direction, ON_MARIADB, N_("has no ASC or DESC in GROUP BY"),
                            NULL);
    } while (parser_accept(parser, ","));
    if (parser_choose_on(parser, ON_MYSQL, "WITH ROLLUP") < 0)
        return terms;
    AstExpr *rollup = ast_expr_finish(parser, ast_expr_new(parser, AST_ROLLUP, start));
    rollup->args = terms;
    terms = (AstExprList){0};
    LIST_PUSH(parser->arena, &terms, rollup);
    return terms;
}

/* item: '*' | expr [alias] */
AstItem parse_item(Parser *parser) {
    int start = parser_offset(parser);
    if (parser_accept(parser, "*"))
        return (AstItem){ast_expr_finish(parser, ast_expr_new(parser, AST_STAR, start))};
    int outer_depth = parser->item_depth;
    parser->item_depth = parser->depth + 1;
    AstExpr *expr = parse_expr(parser);
    parser->item_depth = outer_depth;
    return (AstItem){expr, parse_alias(parser, NAME_LABEL)};
}

/* windows: WINDOW name AS window (',' name AS window)* */
static void parse_window_clause(Parser *parser, AstSelect *select) {
    do {
        Name name = parse_name(parser, N_("a window"));
        parser_expect(parser, "AS");
        AstWindow *window = parse_window(parser);
        window->name = name;
        LIST_PUSH(parser->arena, &select->windows, window);
    } while (parser_accept(parser, ","));
}

/* options: (ALL | DISTINCT [ON '(' expr_list ')'] | a hint to MySQL's optimiser)* */
static void parse_select_options(Parser *parser, AstSelect *select) {
    if (parser_choose_on(parser, ON_POSTGRES, "DISTINCT ON (") >= 0) {
        select->distinct_on = parse_expr_list(parser);
        parser_expect(parser, ")");
        return;
    }
    if (!dialect_has(parser->dialect, SELECT_OPTIONS)) {
        select->distinct = parser_choose(parser, "ALL|DISTINCT") > 0;
        return;
    }
    for (bool all = false;;) {
        if (!all && parser_choose(parser, "DISTINCT|DISTINCTROW") >= 0)
            select->distinct = true;
        else if (!select->distinct && parser_accept(parser, "ALL"))
            all = true;
        else if (parser_choose(parser, "HIGH_PRIORITY|STRAIGHT_JOIN|SQL_SMALL_RESULT|"
                                       "SQL_BIG_RESULT|SQL_BUFFER_RESULT|SQL_NO_CACHE|"
                                       "SQL_CALC_FOUND_ROWS") < 0 &&
                 parser_choose_on(parser, ON_MARIADB, "SQL_CACHE") < 0)
            return;
    }
}

/* select: SELECT [DISTINCT] items [FROM from] [WHERE expr] [group_by] [HAVING expr] [windows] */
static void parse_select(Parser *parser, AstSelect *select) {
    int start = parser_offset(parser);
    parser_expect(parser, "SELECT");
    parse_select_options(parser, select);
    select->keyword = parser_span_from(parser, start);
    if (dialect_has(parser->dialect, EMPTY_SELECT_LIST) && !select->distinct &&
        (parser_peek(parser, 0)->kind == TOKEN_END ||
         parser_sees_any(parser, "FROM|WHERE|GROUP|HAVING|ORDER|LIMIT|OFFSET|FETCH|FOR|UNION|"
                                 "INTERSECT|EXCEPT|)|;")))
        parser_fail(parser, ERROR_UNMODELLED, select->keyword,
                    _("a query with no columns is not modelled"));
    do
        LIST_PUSH(parser->arena, &select->items, parse_item(parser));
    while (parser_accept(parser, ","));

    bool from_nothing =
        dialect_has(parser->dialect, FROM_DUAL) && parser_accept(parser, "FROM DUAL");
    if (!from_nothing && parser_accept(parser, "FROM"))
        select->from = parse_from(parser);
    if (parser_accept(parser, "WHERE"))
        select->where = parse_expr(parser);
    if (parser_accept(parser, "GROUP BY")) {
        Span quantifier = parser_peek(parser, 0)->span;
        int form = parser_choose(parser, "ALL|DISTINCT");
        if (form >= 0)
            parser_restrict(parser, quantifier, ON_POSTGRES_FROM_14,
                            N_("has no ALL or DISTINCT in GROUP BY"), NULL);
        select->distinct_sets = form == 1;
        select->group_by = parse_group_by(parser);
    }
    if (parser_accept(parser, "HAVING"))
        select->having = parse_expr(parser);
    if (parser_accept(parser, "WINDOW"))
        parse_window_clause(parser, select);
}

/* row: [ROW] '(' expr_list ')' */
static AstExpr *parse_values_row(Parser *parser) {
    AstExpr *row = ast_expr_new(parser, AST_ROW, parser_offset(parser));
    if (parser_accept(parser, "ROW"))
        row->keyword = parser_span_from(parser, row->span.start);
    parser_expect(parser, "(");
    row->args = parse_expr_list(parser);
    parser_expect(parser, ")");
    ast_expr_finish(parser, row);
    if (span_is_empty(row->keyword))
        parser_restrict(parser, row->span, ON_POSTGRES | ON_MARIADB,
                        N_("needs ROW before each row of VALUES"), NULL);
    else
        parser_restrict(parser, row->keyword, ON_MYSQL_8, N_("has no ROW in VALUES"), NULL);
    return row;
}

AstQuery *ast_query_new(Parser *parser, AstQueryKind kind, int start) {
    AstQuery *query = ARENA_MAKE(parser->arena, AstQuery, kind, .span.start = start);
    LIST_PUSH(parser->arena, &parser->statement->queries, query);
    parser_limit(parser, parser->statement->queries.count, LIMIT_PLAN_OPERATORS, N_("queries"));
    return query;
}

/* operand: select | VALUES row (',' row)* | '(' query ')' */
static AstQuery *parse_set_operand(Parser *parser) {
    AstQuery *query = ast_query_new(parser, QUERY_SELECT, parser_offset(parser));
    if (parser_sees(parser, "(")) {
        query->kind = QUERY_NESTED;
        query->left = parse_subquery(parser);
        if (query->left->ctes.count)
            parser_restrict(parser, query->left->ctes.items[0].name.span, ON_POSTGRES | ON_MYSQL_8,
                            N_("takes no WITH in these brackets"), NULL);
    } else if (parser_accept(parser, "VALUES")) {
        query->kind = QUERY_VALUES;
        do
            LIST_PUSH(parser->arena, &query->rows, parse_values_row(parser));
        while (parser_accept(parser, ","));
    } else {
        parse_select(parser, &query->select);
    }
    query->span = parser_span_from(parser, query->span.start);
    return query;
}

/* compound: operand ((UNION | INTERSECT | EXCEPT) [ALL | DISTINCT] operand)* */
static AstQuery *parse_compound(Parser *parser, bool only_intersect) {
    AstQuery *left = parse_set_operand(parser);
    for (int operands = 1; !only_intersect || parser_sees(parser, "INTERSECT"); operands++) {
        int start = parser_offset(parser);
        int set = parser_choose(parser, "UNION|INTERSECT|EXCEPT");
        if (set < 0)
            break;
        AstQuery *query = ast_query_new(parser, QUERY_SET, left->span.start);
        query->set = (SetOperator)set;
        query->all = parser_choose(parser, "ALL|DISTINCT") == 0;
        query->keyword = parser_span_from(parser, start);
        parser_limit(parser, operands + 1, LIMIT_SET_OPERANDS, N_("queries in one set operation"));
        query->left = left;
        query->right = set != SET_INTERSECT && dialect_has(parser->dialect, INTERSECT_BINDS_TIGHTER)
                           ? parse_compound(parser, true)
                           : parse_set_operand(parser);
        query->span = parser_span_from(parser, left->span.start);
        left = query;
    }
    return left;
}

/* order_by: [ORDER BY expr [ASC | DESC] [NULLS (FIRST | LAST)] (',' ...)*] */
AstOrder parse_order_by(Parser *parser) {
    AstOrder order = {0};
    if (!parser_accept(parser, "ORDER BY"))
        return order;
    do {
        AstOrderTerm term = {.expr = parse_expr(parser)};
        term.descending = parser_choose(parser, "ASC|DESC") == 1;
        term.nulls =
            (NullsOrder)(parser_choose_on(parser, ON_POSTGRES, "NULLS FIRST|NULLS LAST") + 1);
        term.span = parser_span_from(parser, term.expr->span.start);
        LIST_PUSH(parser->arena, &order, term);
    } while (parser_accept(parser, ","));
    return order;
}

/* cte: name [name_list] AS [[NOT] MATERIALIZED] '(' query ')' */
static AstCte parse_cte(Parser *parser, bool may_write) {
    AstCte cte = {.name = parse_name(parser, N_("a name for the query"))};
    if (parser_sees(parser, "("))
        cte.columns = parse_name_list(parser);
    parser_expect(parser, "AS");
    parser_choose_on(parser, ON_POSTGRES, "MATERIALIZED|NOT MATERIALIZED");
    parser_expect(parser, "(");
    cte.query = may_write ? parse_query_or_write(parser) : parse_query(parser);
    if (cte.query->write)
        parser_restrict(parser, cte.query->span, ON_POSTGRES, N_("takes no write in WITH"), NULL);
    parser_expect(parser, ")");
    return cte;
}

/* query: [WITH [RECURSIVE] cte (',' cte)*] (compound [order_by] limits | write) */
static AstQuery *parse_with_head(Parser *parser, bool may_write) {
    bool is_outermost = parser->depth == 0;
    parser_descend(parser);
    AstQuery head = {.span.start = parser_offset(parser)};
    if (parser_accept(parser, "WITH")) {
        head.recursive = parser_accept(parser, "RECURSIVE");
        do
            LIST_PUSH(parser->arena, &head.ctes, parse_cte(parser, is_outermost));
        while (parser_accept(parser, ","));
    }
    bool writes = may_write && parser_sees_write(parser);
    AstQuery *query = writes ? parse_write_statement(parser) : parse_compound(parser, false);
    query->ctes = head.ctes;
    query->recursive = head.recursive;
    if (!writes) {
        query->order = parse_order_by(parser);
        parse_limits(parser, query);
    } else if (head.ctes.count > 0) {
        parser_restrict(parser, head.ctes.items[0].name.span,
                        ON_POSTGRES | (query->write->action.kind == WRITE_INSERT ? 0 : ON_MYSQL_8),
                        N_("takes no WITH before this write"), NULL);
    }
    query->span = parser_span_from(parser, head.span.start);
    parser_ascend(parser);
    return query;
}

AstQuery *parse_query(Parser *parser) {
    return parse_with_head(parser, false);
}

AstQuery *parse_query_or_write(Parser *parser) {
    return parse_with_head(parser, true);
}
