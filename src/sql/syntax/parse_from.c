/* FROM: tables, derived tables and joins. */
#include "base/language.h"
#include "base/words.h"
#include "sql/syntax/parser.h"

AstFrom *ast_from_new(Parser *parser, AstFromKind kind, int start) {
    AstFrom *from = ARENA_MAKE(parser->arena, AstFrom, kind, .span.start = start);
    LIST_PUSH(parser->arena, &parser->statement->froms, from);
    parser_limit(parser, parser->statement->froms.count, LIMIT_PLAN_OPERATORS,
                 N_("tables and joins"));
    return from;
}

/* index_hint: (USE | FORCE | IGNORE) (INDEX | KEY) [FOR clause] '(' [name (',' name)*] ')' */
static bool skip_index_hint(Parser *parser) {
    int form = parser_choose_on(parser, ON_MYSQL,
                                "USE INDEX|USE KEY|FORCE INDEX|FORCE KEY|IGNORE INDEX|IGNORE KEY");
    if (form < 0)
        return false;
    parser_choose(parser, "FOR JOIN|FOR ORDER BY|FOR GROUP BY");
    parser_expect(parser, "(");
    if (form < 2 && parser_accept(parser, ")"))
        return true;
    do
        if (!parser_accept(parser, "PRIMARY"))
            LIST_PUSH(parser->arena, &parser->statement->indexes,
                      parse_name(parser, N_("an index")));
    while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    return true;
}

static void skip_index_hints(Parser *parser) {
    while (skip_index_hint(parser))
        continue;
    if (parser_choose_on(parser, ON_NONE, "INDEXED BY|NOT INDEXED") == 0)
        parse_any_name(parser, N_("an index"));
}

/* Others may have a grammar of their own, or a list of typed columns after them. */
static bool sees_table_function(const Parser *parser) {
    const Token *name = parser_peek(parser, 0);
    return dialect_has(parser->dialect, FUNCTIONS_AS_TABLES) && name->kind == TOKEN_WORD &&
           token_is(parser_peek(parser, 1), "(") &&
           keyword_in(name->text,
                      "unnest generate_series json_each jsonb_each json_each_text jsonb_each_text "
                      "json_array_elements jsonb_array_elements json_array_elements_text "
                      "jsonb_array_elements_text json_object_keys jsonb_object_keys");
}

/* table_function: call [WITH ORDINALITY] */
static AstFrom *parse_table_function(Parser *parser) {
    AstFrom *from = ast_from_new(parser, FROM_CALL, parser_offset(parser));
    from->call = parse_call(parser);
    from->table = from->call->name;
    from->lateral = true;
    from->with_ordinality =
        dialect_has(parser->dialect, LATERAL_FUNCTIONS) && parser_accept(parser, "WITH ORDINALITY");
    return from;
}

static AstFrom *parse_named_table(Parser *parser) {
    if (sees_table_function(parser))
        return parse_table_function(parser);
    AstFrom *from = ast_from_new(parser, FROM_TABLE, parser_offset(parser));
    bool only = dialect_has(parser->dialect, ONLY_BEFORE_TABLE) && parser_accept(parser, "ONLY");
    if (dialect_has(parser->dialect, LATERAL_FUNCTIONS) && parser_sees_bare_call(parser))
        parser_fail(parser, ERROR_UNMODELLED, parser_peek(parser, 0)->span,
                    _("without quotes this is a function, which is not modelled as a table"));
    int first = parser_offset(parser);
    from->table = parse_qualified_name(parser, N_("a table"), &from->qualifier);
    if (parser_sees(parser, "(") && (dialect_has(parser->dialect, FUNCTIONS_AS_TABLES) ||
                                     g_ascii_strcasecmp(from->table.text, "json_table") == 0))
        parser_fail(parser, ERROR_UNMODELLED, from->table.span,
                    _("a function as a table is not modelled"));
    if (dialect_has(parser->dialect, ONLY_BEFORE_TABLE) && !only)
        parser_accept(parser, "*");
    if (from->qualifier.text && from->qualifier.span.start > first)
        parser_fail(parser, ERROR_UNMODELLED, parser_span_from(parser, from->span.start),
                    _("a name with its database and its schema is not modelled"));
    return from;
}

/* In the standard, brackets hold only a join. */
static AstFrom *parse_bracketed_from(Parser *parser) {
    AstFrom *from = parse_from(parser);
    if (from->kind != FROM_JOIN || from->alias.text ||
        parser->source->text[from->keyword.start] == ',')
        parser_restrict(parser, from->span, ON_MYSQL, N_("takes only a JOIN in these brackets"),
                        NULL);
    return from;
}

/* table: (name | [LATERAL] '(' query ')' | '(' from ')') [alias [name_list]] index_hint* */
static AstFrom *parse_table(Parser *parser) {
    int start = parser_offset(parser);
    bool lateral = parser_sees(parser, "LATERAL (") &&
                   parser_choose_on(parser, ON_POSTGRES | ON_MYSQL_8, "LATERAL") >= 0;
    if (dialect_has(parser->dialect, LATERAL_FUNCTIONS) && parser_sees(parser, "LATERAL") &&
        (token_is(parser_peek(parser, 2), "(") || token_is(parser_peek(parser, 2), ".")))
        parser_take(parser);
    bool bracketed = parser_accept(parser, "(");
    bool derived = bracketed && (lateral || parser_sees_query(parser, 0));
    AstFrom *from = derived     ? ast_from_new(parser, FROM_QUERY, start)
                    : bracketed ? parse_bracketed_from(parser)
                                : parse_named_table(parser);
    if (derived) {
        from->lateral = lateral;
        from->query = parse_query(parser);
    }
    if (bracketed)
        parser_expect(parser, ")");
    Name alias = parse_alias(parser, NAME_PLAIN);
    if (alias.text)
        from->alias = alias;
    if (alias.text && !alias.quote && g_ascii_strcasecmp(alias.text, "window") == 0)
        parser_restrict(parser, alias.span, ON_NONE, N_("takes no table called WINDOW"), NULL);
    if (alias.text && bracketed && !derived)
        parser_restrict(parser, alias.span, ON_POSTGRES, N_("has no alias for a join"), NULL);
    if (alias.text && parser_sees(parser, "("))
        from->column_aliases = parse_name_list(parser);
    if (!bracketed)
        skip_index_hints(parser);
    from->span = parser_span_from(parser, start);
    return from;
}

/* join_operator: [NATURAL] [INNER | CROSS | (LEFT | RIGHT | FULL) [OUTER]] JOIN */
static bool parse_join_operator(Parser *parser, AstFrom *join) {
    int start = parser_offset(parser);
    bool comma = dialect_has(parser->dialect, COMMA_IS_JOIN) && parser_accept(parser, ",");
    if (!comma && parser_choose_on(parser, ON_MYSQL, "STRAIGHT_JOIN") < 0) {
        if (!parser_sees_any(parser, "JOIN|NATURAL|INNER|CROSS|LEFT|RIGHT|FULL"))
            return false;
        join->natural = parser_accept(parser, "NATURAL");
        int kind = parser_choose(parser, "INNER|LEFT|RIGHT|FULL");
        join->join = (JoinKind)MAX(kind, 0);
        if (parser_accept(parser, kind > 0 ? "OUTER" : "CROSS") && kind <= 0 &&
            (kind == 0 || join->natural))
            parser_restrict(parser, parser_span_from(parser, start), ON_NONE,
                            N_("has no such join"), NULL);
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
                 N_("tables in one FROM"));
    AstFrom *join = ast_from_new(parser, FROM_JOIN, left->span.start);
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
    if (needs_condition) {
        parser->open_joins++;
        join->right = parse_joins(parser, join->right);
        parser->open_joins--;
    }
    /* The condition may belong to a join further out. */
    bool nested = parser->open_joins > 0;
    if (join->natural ? nested || dialect_has(parser->dialect, INNER_JOINS_MAY_NEST)
                      : nested && cross && dialect_has(parser->dialect, INNER_JOIN_NEEDS_ON))
        return;
    Span keyword = parser_peek(parser, 0)->span;
    if (!parser_sees_upsert(parser) && parser_accept(parser, "ON"))
        join->on = parse_expr(parser);
    else if (parser_accept(parser, "USING"))
        join->using = parse_name_list(parser);
    else if (needs_condition)
        parser_fail_expecting(parser, N_("ON or USING"));
    if (join->using.count && parser_sees(parser, "AS") &&
        dialect_has(parser->dialect, USING_TAKES_ALIAS))
        parser_fail(parser, ERROR_UNMODELLED, keyword, _("an alias after USING is not modelled"));
    if ((join->on || join->using.count) && (join->natural || cross))
        parser_restrict(parser, keyword, cross ? ON_MYSQL : ON_NONE,
                        N_("takes no condition for this kind of join"), NULL);
}

static bool lacks_condition(const AstFrom *from) {
    return from->kind == FROM_JOIN &&
           ((!from->on && !from->using.count && !from->natural) || lacks_condition(from->left));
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
    if (dialect_has(parser->dialect, INNER_JOINS_MAY_NEST) && parser->open_joins == 0 &&
        parser_sees_any(parser, "ON|USING") && !parser_sees_upsert(parser) && lacks_condition(left))
        parser_fail(parser, ERROR_UNMODELLED, parser_peek(parser, 0)->span,
                    _("a condition so far from its JOIN is not modelled"));
    parser_ascend(parser);
    return left;
}

/* from: joins (',' joins)* */
AstFrom *parse_from(Parser *parser) {
    parser_descend(parser);
    int open_joins = parser->open_joins;
    parser->open_joins = 0;
    AstFrom *from = parse_joins(parser, parse_table(parser));
    while (parser_sees(parser, ",")) {
        AstFrom parts = {.keyword = parser_take(parser)->span};
        parts.right = parse_joins(parser, parse_table(parser));
        from = join_new(parser, from, parts);
    }
    parser->open_joins = open_joins;
    parser_ascend(parser);
    return from;
}
