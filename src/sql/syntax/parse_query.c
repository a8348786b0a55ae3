/* Queries: SELECT, FROM, set operations and what may follow them. */
#include "sql/syntax/parser.h"

bool parser_sees_query(const Parser *parser, int ahead) {
    Parser trial = *parser;
    trial.next = MIN(parser->next + ahead, parser->tokens.count - 1);
    /* Brackets hold a whole query only if what follows them could continue one. */
    for (int depth = 0; depth <= LIMIT_NESTING && parser_sees(&trial, "("); depth++) {
        Parser after = trial;
        after.next = MIN(parser_peek(&trial, 0)->closer + 1, parser->tokens.count - 1);
        if (!parser_sees_any(&after, ")|UNION|INTERSECT|EXCEPT|ORDER|LIMIT|OFFSET|FETCH"))
            return false;
        trial.next++;
    }
    return parser_sees_any(&trial, "SELECT|WITH|VALUES");
}

/* alias: [AS] name */
static Name parse_alias(Parser *parser) {
    if (parser_accept(parser, "AS"))
        return parse_any_name(parser, "a name");
    bool starts_clause =
        parser_sees_any(parser, "OFFSET|FOR UPDATE|FOR SHARE|WITH|STRAIGHT_JOIN|INDEXED BY|"
                                "USE INDEX|FORCE INDEX|IGNORE INDEX|TABLESAMPLE") ||
        (parser_sees(parser, "WINDOW") && token_is(parser_peek(parser, 2), "AS"));
    bool is_name = parser_sees_name(parser) || parser_peek(parser, 0)->kind == TOKEN_STRING;
    return is_name && !starts_clause ? parse_any_name(parser, "a name") : (Name){0};
}

static AstFrom *from_new(Parser *parser, AstFromKind kind, int start) {
    AstFrom *from = ARENA_MAKE(parser->arena, AstFrom, kind, .span.start = start);
    LIST_PUSH(parser->arena, &parser->statement->froms, from);
    parser_limit(parser, parser->statement->froms.count, LIMIT_PLAN_OPERATORS, "tables and joins");
    return from;
}

static AstFrom *parse_from(Parser *parser);

static void skip_index_hints(Parser *parser) {
    while (parser_choose(parser, "INDEXED BY|USE INDEX|FORCE INDEX|IGNORE INDEX") >= 0)
        parser_skip(parser);
    parser_accept(parser, "NOT INDEXED");
}

/* table: (name | [LATERAL] '(' query ')' | '(' from ')') [alias [name_list]] */
static AstFrom *parse_table(Parser *parser) {
    int start = parser_offset(parser);
    bool lateral = parser_sees(parser, "LATERAL (") && parser_accept(parser, "LATERAL");
    AstFrom *from = NULL;
    if (!parser_accept(parser, "(")) {
        from = from_new(parser, FROM_TABLE, start);
        if (dialect_has(parser->dialect, ONLY_BEFORE_TABLE))
            parser_accept(parser, "ONLY");
        from->table = parse_qualified_name(parser, "a table", &from->qualifier);
        if (parser_sees_any(parser, "(|LATERAL"))
            parser_fail(parser, ERROR_UNMODELLED, from->table.span,
                        "a function as a table is not modelled");
    } else if (parser_sees_query(parser, 0)) {
        from = from_new(parser, FROM_QUERY, start);
        from->lateral = lateral;
        from->query = parse_query(parser);
        parser_expect(parser, ")");
    } else {
        from = parse_from(parser);
        parser_expect(parser, ")");
    }
    Name alias = parse_alias(parser);
    if (alias.text)
        from->alias = alias;
    if (alias.text && parser_sees(parser, "("))
        from->column_aliases = parse_name_list(parser);
    skip_index_hints(parser);
    from->span = parser_span_from(parser, start);
    return from;
}

/* join_operator: [NATURAL] [INNER | CROSS | (LEFT | RIGHT | FULL) [OUTER]] JOIN */
static bool parse_join_operator(Parser *parser, AstFrom *join) {
    int start = parser_offset(parser);
    bool comma = dialect_has(parser->dialect, COMMA_IS_JOIN) && parser_accept(parser, ",");
    if (!comma && !parser_accept(parser, "STRAIGHT_JOIN")) {
        if (!parser_sees_any(parser, "JOIN|NATURAL|INNER|CROSS|LEFT|RIGHT|FULL"))
            return false;
        join->natural = parser_accept(parser, "NATURAL");
        int kind = parser_choose(parser, "INNER|LEFT|RIGHT|FULL");
        join->join = (JoinKind)MAX(kind, 0);
        parser_accept(parser, kind > 0 ? "OUTER" : "CROSS");
        parser_expect(parser, "JOIN");
    }
    join->keyword = parser_span_from(parser, start);
    return true;
}

static int count_tables(const AstFrom *from) {
    return from->kind == FROM_JOIN ? count_tables(from->left) + count_tables(from->right) : 1;
}

static AstFrom *join_new(Parser *parser, AstFrom *left, AstFrom parts) {
    parser_limit(parser, count_tables(left) + count_tables(parts.right), LIMIT_JOINED_TABLES,
                 "tables in one FROM");
    AstFrom *join = from_new(parser, FROM_JOIN, left->span.start);
    parts.kind = FROM_JOIN;
    parts.left = left;
    parts.span = parser_span_from(parser, left->span.start);
    *join = parts;
    return join;
}

static AstFrom *parse_joins(Parser *parser, AstFrom *left);

/* Reads the right side and the condition. In `a JOIN b JOIN c ON x ON y`, b and c join first. */
static void parse_join_rest(Parser *parser, AstFrom *join, bool cross) {
    join->right = parse_table(parser);
    bool needs_condition =
        !join->natural && !cross &&
        dialect_has(parser->dialect,
                    join->join == JOIN_INNER ? INNER_JOIN_NEEDS_ON : OUTER_JOIN_NEEDS_ON);
    if (needs_condition)
        join->right = parse_joins(parser, join->right);
    if (parser_accept(parser, "ON"))
        join->on = parse_expr(parser);
    else if (parser_accept(parser, "USING"))
        join->using = parse_name_list(parser);
    else if (needs_condition)
        parser_fail_expecting(parser, "ON or USING");
}

/* joins: table (join_operator table [ON expr | USING name_list])* */
static AstFrom *parse_joins(Parser *parser, AstFrom *left) {
    parser_descend(parser);
    for (;;) {
        AstFrom parts = {0};
        bool cross = parser_sees(parser, "CROSS");
        if (!parse_join_operator(parser, &parts))
            break;
        parse_join_rest(parser, &parts, cross);
        left = join_new(parser, left, parts);
    }
    parser_ascend(parser);
    return left;
}

/* from: joins (',' joins)* */
static AstFrom *parse_from(Parser *parser) {
    parser_descend(parser);
    AstFrom *from = parse_joins(parser, parse_table(parser));
    while (parser_sees(parser, ",")) {
        AstFrom parts = {.keyword = parser_take(parser)->span};
        parts.right = parse_joins(parser, parse_table(parser));
        from = join_new(parser, from, parts);
    }
    parser_ascend(parser);
    return from;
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
    return ast_expr_finish(parser, grouping);
}

/* group_by: GROUP BY grouping (',' grouping)* [WITH ROLLUP] */
static AstExprList parse_group_by(Parser *parser) {
    AstExprList terms = {0};
    int start = parser_offset(parser);
    do {
        LIST_PUSH(parser->arena, &terms, parse_grouping(parser));
        if (dialect_has(parser->dialect, GROUP_BY_DIRECTIONS))
            parser_choose(parser, "ASC|DESC");
    } while (parser_accept(parser, ","));
    if (!parser_accept(parser, "WITH ROLLUP"))
        return terms;
    AstExpr *rollup = ast_expr_finish(parser, ast_expr_new(parser, AST_ROLLUP, start));
    rollup->args = terms;
    terms = (AstExprList){0};
    LIST_PUSH(parser->arena, &terms, rollup);
    return terms;
}

/* item: '*' | expr [alias] */
static AstItem parse_item(Parser *parser) {
    int start = parser_offset(parser);
    if (parser_accept(parser, "*"))
        return (AstItem){ast_expr_finish(parser, ast_expr_new(parser, AST_STAR, start))};
    AstExpr *expr = parse_expr(parser);
    return (AstItem){expr, parse_alias(parser)};
}

/* windows: WINDOW name AS window (',' name AS window)* */
static void parse_window_clause(Parser *parser, AstSelect *select) {
    do {
        Name name = parse_name(parser, "a window");
        parser_expect(parser, "AS");
        AstWindow *window = parse_window(parser);
        window->name = name;
        LIST_PUSH(parser->arena, &select->windows, window);
    } while (parser_accept(parser, ","));
}

/* select: SELECT [DISTINCT] items [FROM from] [WHERE expr] [group_by] [HAVING expr] [windows] */
static void parse_select(Parser *parser, AstSelect *select) {
    int start = parser_offset(parser);
    parser_expect(parser, "SELECT");
    if (parser_accept(parser, "DISTINCT ON (")) {
        select->distinct_on = parse_expr_list(parser);
        parser_expect(parser, ")");
    } else {
        select->distinct = parser_choose(parser, "ALL|DISTINCT|DISTINCTROW") > 0;
    }
    select->keyword = parser_span_from(parser, start);
    if (dialect_has(parser->dialect, EMPTY_SELECT_LIST) && parser_sees(parser, "FROM"))
        parser_fail(parser, ERROR_UNMODELLED, select->keyword,
                    "a query with no columns is not modelled");
    do
        LIST_PUSH(parser->arena, &select->items, parse_item(parser));
    while (parser_accept(parser, ","));

    bool from_nothing =
        dialect_has(parser->dialect, FROM_DUAL) && parser_accept(parser, "FROM DUAL");
    if (!from_nothing && parser_accept(parser, "FROM"))
        select->from = parse_from(parser);
    if (parser_accept(parser, "WHERE"))
        select->where = parse_expr(parser);
    if (parser_accept(parser, "GROUP BY"))
        select->group_by = parse_group_by(parser);
    if (parser_accept(parser, "HAVING"))
        select->having = parse_expr(parser);
    if (parser_accept(parser, "WINDOW"))
        parse_window_clause(parser, select);
}

/* row: [ROW] '(' expr_list ')' */
static AstExpr *parse_values_row(Parser *parser) {
    AstExpr *row = ast_expr_new(parser, AST_ROW, parser_offset(parser));
    parser_accept(parser, "ROW");
    parser_expect(parser, "(");
    row->args = parse_expr_list(parser);
    parser_expect(parser, ")");
    return ast_expr_finish(parser, row);
}

static AstQuery *query_new(Parser *parser, AstQueryKind kind, int start) {
    AstQuery *query = ARENA_MAKE(parser->arena, AstQuery, kind, .span.start = start);
    LIST_PUSH(parser->arena, &parser->statement->queries, query);
    parser_limit(parser, parser->statement->queries.count, LIMIT_PLAN_OPERATORS, "queries");
    return query;
}

/* operand: select | VALUES row (',' row)* | '(' query ')' */
static AstQuery *parse_set_operand(Parser *parser) {
    AstQuery *query = query_new(parser, QUERY_SELECT, parser_offset(parser));
    if (parser_sees(parser, "(")) {
        query->kind = QUERY_NESTED;
        query->left = parse_subquery(parser);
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
        AstQuery *query = query_new(parser, QUERY_SET, left->span.start);
        query->set = (SetOperator)set;
        query->all = parser_choose(parser, "ALL|DISTINCT") == 0;
        query->keyword = parser_span_from(parser, start);
        parser_limit(parser, operands + 1, LIMIT_SET_OPERANDS, "queries in one set operation");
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
        term.nulls = (NullsOrder)(parser_choose(parser, "NULLS FIRST|NULLS LAST") + 1);
        term.span = parser_span_from(parser, term.expr->span.start);
        LIST_PUSH(parser->arena, &order, term);
    } while (parser_accept(parser, ","));
    return order;
}

/* fetch: FETCH (FIRST | NEXT) [expr] (ROW | ROWS) (ONLY | WITH TIES) */
static void parse_fetch(Parser *parser, AstQuery *query) {
    if (parser_sees_any(parser, "ROW|ROWS")) {
        query->limit = ARENA_NEW(parser->arena, AstExpr);
        *query->limit = (AstExpr){AST_NUMBER, parser_peek(parser, 0)->span, .text = "1"};
    } else {
        query->limit = parse_arithmetic(parser);
    }
    parser_choose(parser, "ROW|ROWS");
    query->with_ties = parser_accept(parser, "WITH TIES");
    if (!query->with_ties)
        parser_expect(parser, "ONLY");
}

/* limits: (LIMIT [expr ','] expr | OFFSET expr [ROWS] | fetch)* */
static void parse_limits(Parser *parser, AstQuery *query) {
    for (;;) {
        if (!query->limit && parser_accept(parser, "LIMIT")) {
            query->limit = parser_accept(parser, "ALL") ? NULL : parse_expr(parser);
            if (parser_accept(parser, ",")) {
                query->offset = query->limit;
                query->limit = parse_expr(parser);
            }
        } else if (!query->offset && parser_accept(parser, "OFFSET")) {
            query->offset = parse_expr(parser);
            parser_choose(parser, "ROW|ROWS");
        } else if (!query->limit && parser_choose(parser, "FETCH FIRST|FETCH NEXT") >= 0) {
            parse_fetch(parser, query);
        } else {
            return;
        }
    }
}

/* cte: name [name_list] AS [[NOT] MATERIALIZED] '(' query ')' */
static AstCte parse_cte(Parser *parser) {
    AstCte cte = {.name = parse_name(parser, "a name for the query")};
    if (parser_sees(parser, "("))
        cte.columns = parse_name_list(parser);
    parser_expect(parser, "AS");
    parser_choose(parser, "MATERIALIZED|NOT MATERIALIZED");
    cte.query = parse_subquery(parser);
    return cte;
}

/* query: [WITH [RECURSIVE] cte (',' cte)*] compound [order_by] limits */
AstQuery *parse_query(Parser *parser) {
    parser_descend(parser);
    AstQuery head = {.span.start = parser_offset(parser)};
    if (parser_accept(parser, "WITH")) {
        head.recursive = parser_accept(parser, "RECURSIVE");
        do
            LIST_PUSH(parser->arena, &head.ctes, parse_cte(parser));
        while (parser_accept(parser, ","));
    }
    AstQuery *query = parse_compound(parser, false);
    query->ctes = head.ctes;
    query->recursive = head.recursive;
    query->order = parse_order_by(parser);
    parse_limits(parser, query);
    parser_choose(parser, "FOR UPDATE|FOR SHARE");
    query->span = parser_span_from(parser, head.span.start);
    parser_ascend(parser);
    return query;
}
