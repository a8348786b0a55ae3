/* Function calls with their special forms, windows, and type names. */
#include "sql/syntax/parser.h"

#include <stdlib.h>

static const char *lower_case(Parser *parser, const char *text) {
    return arena_take(parser->arena, g_ascii_strdown(text, -1));
}

static AstExpr *string_of(Parser *parser, const char *text, int start) {
    return ARENA_MAKE(parser->arena, AstExpr, .kind = AST_STRING, .text = text,
                      .span = parser_span_from(parser, start));
}

/* A keyword that serves as an argument, such as YEAR, becomes a string. */
static void add_keyword(Parser *parser, AstExpr *call) {
    Name word = parse_any_name(parser, "a unit of time");
    ast_expr_add(parser, call, string_of(parser, lower_case(parser, word.text), word.span.start));
}

static void add_remaining(Parser *parser, AstExpr *call, const char *separators) {
    while (parser_choose(parser, separators) >= 0)
        ast_expr_add(parser, call, parse_expr(parser));
}

/* EXTRACT '(' field FROM expr ')' */
static void parse_extract(Parser *parser, AstExpr *call) {
    call->name.text = "op extract";
    add_keyword(parser, call);
    add_remaining(parser, call, "FROM");
}

/* TIMESTAMPDIFF '(' unit ',' expr ',' expr ')' */
static void parse_unit_first(Parser *parser, AstExpr *call) {
    add_keyword(parser, call);
    add_remaining(parser, call, ",");
}

/* SUBSTRING '(' expr FROM expr [FOR expr] ')' */
static void parse_substring(Parser *parser, AstExpr *call) {
    ast_expr_add(parser, call, parse_expr(parser));
    if (parser_sees(parser, "FOR"))
        parser_fail(parser, ERROR_UNMODELLED, call->name.span, "FOR with no FROM is not modelled");
    add_remaining(parser, call, ",|FROM|FOR");
}

/* POSITION '(' expr IN expr ')' */
static void parse_position(Parser *parser, AstExpr *call) {
    ast_expr_add(parser, call, parse_arithmetic(parser));
    add_remaining(parser, call, "IN|,");
}

/* TRIM '(' [[BOTH | LEADING | TRAILING] [expr] FROM] expr ')' */
static void parse_trim(Parser *parser, AstExpr *call) {
    static const char *const SIDES[] = {"both", "leading", "trailing"};
    int start = parser_offset(parser);
    int side = parser_choose(parser, "BOTH|LEADING|TRAILING");
    AstExpr *first = parser_sees(parser, "FROM") ? NULL : parse_expr(parser);
    if (first && side < 0 && !parser_sees(parser, "FROM")) {
        ast_expr_add(parser, call, first);
        add_remaining(parser, call, ",");
        return;
    }
    call->name.text = "op trim";
    ast_expr_add(parser, call, string_of(parser, SIDES[MAX(side, 0)], start));
    add_remaining(parser, call, "FROM");
    if (first)
        ast_expr_add(parser, call, first);
}

/* CONVERT '(' expr ',' type ')' */
static void parse_convert(Parser *parser, AstExpr *call) {
    call->kind = AST_CAST;
    ast_expr_add(parser, call, parse_expr(parser));
    if (parser_sees(parser, "USING"))
        parser_fail(parser, ERROR_UNMODELLED, call->name.span, "character sets are not modelled");
    parser_expect(parser, ",");
    AstType type = parse_type(parser);
    call->type = arena_copy(parser->arena, &type, sizeof type);
}

/* arguments: '*' | [DISTINCT | ALL] [expr (',' expr)*] [order_by] [SEPARATOR string] */
static void parse_arguments(Parser *parser, AstExpr *call) {
    int start = parser_offset(parser);
    call->distinct = parser_choose(parser, "DISTINCT|ALL") == 0;
    call->keyword = parser_span_from(parser, start);
    call->star = parser_accept(parser, "*");
    if (call->star || parser_sees(parser, ")"))
        return;
    ast_expr_add(parser, call, parse_expr(parser));
    add_remaining(parser, call, ",");
    call->order = parse_order_by(parser);
    if (parser_accept(parser, "SEPARATOR"))
        call->operand = parse_expr(parser);
}

static const struct {
    const char *name;
    unsigned dialects;
    void (*parse)(Parser *parser, AstExpr *call);
} SPECIAL_FORMS[] = {
    {"extract", ANY_DIALECT, parse_extract},   {"timestampdiff", MYSQL, parse_unit_first},
    {"timestampadd", MYSQL, parse_unit_first}, {"substring", ANY_DIALECT, parse_substring},
    {"substr", MYSQL, parse_substring},        {"position", POSTGRES | MYSQL, parse_position},
    {"trim", POSTGRES | MYSQL, parse_trim},    {"convert", MYSQL, parse_convert},
};

static void parse_call_suffixes(Parser *parser, AstExpr *call) {
    if (parser_sees_any(parser, "WITHIN GROUP|IGNORE NULLS|RESPECT NULLS"))
        parser_fail(parser, ERROR_UNMODELLED, parser_peek(parser, 0)->span,
                    "this form of aggregate is not modelled");
    if (parser_accept(parser, "FILTER (")) {
        parser_expect(parser, "WHERE");
        call->filter = parse_expr(parser);
        parser_expect(parser, ")");
    }
    Parser after = *parser;
    if (!parser_accept(&after, "OVER") || !(parser_sees(&after, "(") || parser_sees_name(&after)))
        return;
    parser_take(parser);
    call->window = parse_window(parser);
}

/* call: name '(' arguments ')' [FILTER '(' WHERE expr ')'] [OVER window] */
AstExpr *parse_call(Parser *parser) {
    AstExpr *call = ast_expr_new(parser, AST_CALL, parser_offset(parser));
    parser_accept(parser, "PG_CATALOG .");
    call->name = parse_any_name(parser, "a function");
    call->name.text = lower_case(parser, call->name.text);
    if (!parser_accept(parser, "("))
        return ast_expr_finish(parser, call);

    void (*parse)(Parser *, AstExpr *) = parse_arguments;
    for (size_t i = 0; i < G_N_ELEMENTS(SPECIAL_FORMS); i++)
        if ((SPECIAL_FORMS[i].dialects & parser->dialect->id) &&
            strcmp(SPECIAL_FORMS[i].name, call->name.text) == 0)
            parse = SPECIAL_FORMS[i].parse;
    parse(parser, call);
    parser_expect(parser, ")");
    parse_call_suffixes(parser, call);
    return ast_expr_finish(parser, call);
}

/* edge: UNBOUNDED side | CURRENT ROW | expr (PRECEDING | FOLLOWING) */
static AstFrameEdge parse_frame_edge(Parser *parser, const char *unbounded_side) {
    if (parser_accept(parser, "UNBOUNDED")) {
        parser_expect(parser, unbounded_side);
        return (AstFrameEdge){EDGE_UNBOUNDED};
    }
    if (parser_accept(parser, "CURRENT ROW"))
        return (AstFrameEdge){EDGE_CURRENT};
    AstExpr *offset = parse_arithmetic(parser);
    if (parser_accept(parser, "PRECEDING"))
        return (AstFrameEdge){EDGE_PRECEDING, offset};
    parser_expect(parser, "FOLLOWING");
    return (AstFrameEdge){EDGE_FOLLOWING, offset};
}

/* frame: (RANGE | ROWS | GROUPS) (edge | BETWEEN edge AND edge) [EXCLUDE rows] */
static void parse_frame(Parser *parser, AstWindow *window) {
    window->to.kind = EDGE_CURRENT;
    int unit = parser_choose(parser, "RANGE|ROWS|GROUPS");
    if (unit < 0)
        return;
    window->has_frame = true;
    window->unit = (FrameUnit)unit;
    bool between = parser_accept(parser, "BETWEEN");
    window->from = parse_frame_edge(parser, "PRECEDING");
    if (between) {
        parser_expect(parser, "AND");
        window->to = parse_frame_edge(parser, "FOLLOWING");
    }
    if (!parser_accept(parser, "EXCLUDE"))
        return;
    int exclusion = parser_choose(parser, "NO OTHERS|CURRENT ROW|GROUP|TIES");
    if (exclusion < 0)
        parser_fail_expecting(parser, "NO OTHERS, CURRENT ROW, GROUP or TIES");
    window->exclusion = (FrameExclusion)MAX(exclusion, 0);
}

/* window: name | '(' [name] [PARTITION BY expr_list] [order_by] [frame] ')' */
AstWindow *parse_window(Parser *parser) {
    AstWindow *window = ARENA_NEW(parser->arena, AstWindow);
    int start = parser_offset(parser);
    if (parser_accept(parser, "(")) {
        if (parser_sees_name(parser) && !parser_sees_any(parser, "PARTITION|RANGE|ROWS|GROUPS"))
            window->base = parse_name(parser, "a window");
        if (parser_accept(parser, "PARTITION BY"))
            window->partition = parse_expr_list(parser);
        window->order = parse_order_by(parser);
        parse_frame(parser, window);
        parser_expect(parser, ")");
    } else {
        window->base = parse_name(parser, "a window");
    }
    window->span = parser_span_from(parser, start);
    return window;
}

static bool continues_type(const Parser *parser) {
    if (parser_sees_any(parser, "PRECISION|VARYING|UNSIGNED|SIGNED|ZEROFILL|INTEGER|INT"))
        return true;
    /* SQLite takes any run of words for a type. */
    return parser->dialect->typing == TYPING_AFFINITY && parser_sees_name(parser) &&
           !parser_sees(parser, "GENERATED ALWAYS");
}

/* sizes: '(' (number | string) (',' (number | string))* ')' */
static void parse_type_sizes(Parser *parser, AstType *type) {
    int *size = &type->size;
    do {
        parser_choose(parser, "-|+");
        const Token *token = parser_take(parser);
        if (token->kind == TOKEN_NUMBER)
            *size = (int)MIN(strtol(token->text, NULL, 10), G_MAXINT);
        else if (token->kind == TOKEN_STRING || token->quote == '"')
            LIST_PUSH(parser->arena, &type->labels, token->text);
        size = &type->scale;
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
}

/* type: name+ [sizes] name* ['[' [number] ']'] */
AstType parse_type(Parser *parser) {
    AstType type = {.size = -1, .scale = -1};
    int start = parser_offset(parser);
    Name name = parse_any_name(parser, "a type");
    while (parser_accept(parser, "."))
        name = parse_any_name(parser, "a type");
    g_autoptr(GString) words = g_string_new(name.text);
    for (;;) {
        if (continues_type(parser)) {
            g_string_append_printf(words, " %s", parser_take(parser)->text);
        } else if (parser_accept(parser, "WITH TIME ZONE")) {
            g_string_append(words, " with time zone");
        } else if (parser_accept(parser, "WITHOUT TIME ZONE")) {
            g_string_append(words, " without time zone");
        } else if (parser_accept(parser, "(")) {
            parse_type_sizes(parser, &type);
        } else if (parser_accept(parser, "[")) {
            if (parser_peek(parser, 0)->kind == TOKEN_NUMBER)
                parser_take(parser);
            parser_expect(parser, "]");
            g_string_append(words, "[]");
        } else {
            break;
        }
    }
    type.name = lower_case(parser, words->str);
    type.span = parser_span_from(parser, start);
    return type;
}
