/* Function calls with their special forms, and windows. */
#include "base/language.h"
#include "base/words.h"
#include "sql/syntax/parser.h"

static const char *lower_case(Parser *parser, const char *text) {
    return arena_take(parser->arena, g_ascii_strdown(text, -1));
}

static AstExpr *string_of(Parser *parser, const char *text, int start) {
    return ARENA_MAKE(parser->arena, AstExpr, .kind = AST_STRING, .text = text,
                      .span = parser_span_from(parser, start));
}

bool word_is_time_unit(const char *word) {
    return keyword_in(word,
                      "microsecond second minute hour day week month quarter year "
                      "second_microsecond minute_microsecond minute_second hour_microsecond "
                      "hour_second hour_minute day_microsecond day_second day_minute day_hour "
                      "year_month sql_tsi_second sql_tsi_minute sql_tsi_hour sql_tsi_day "
                      "sql_tsi_week sql_tsi_month sql_tsi_quarter sql_tsi_year");
}

/* A keyword that serves as an argument, such as YEAR, becomes a string. */
static void add_keyword(Parser *parser, AstExpr *call) {
    const Token *token = parser_peek(parser, 0);
    if (token->kind != TOKEN_WORD || !word_is_time_unit(token->text))
        parser_restrict(parser, token->span, ON_POSTGRES, N_("has no such unit of time"), NULL);
    Name word = parse_any_name(parser, N_("a unit of time"));
    ast_expr_add(parser, call, string_of(parser, lower_case(parser, word.text), word.span.start));
}

static void add_remaining(Parser *parser, AstExpr *call, const char *separators) {
    while (parser_choose(parser, separators) >= 0)
        ast_expr_add(parser, call, parse_expr(parser));
}

static void add_after(Parser *parser, AstExpr *call, const char *separator) {
    parser_expect(parser, separator);
    ast_expr_add(parser, call, parse_expr(parser));
}

/* Commas where the standard has keywords. */
static void add_after_commas(Parser *parser, AstExpr *call, unsigned releases, const char *hint) {
    if (parser_sees(parser, ","))
        parser_restrict(parser, parser_peek(parser, 0)->span, releases, N_("takes no comma here"),
                        hint);
    add_remaining(parser, call, ",");
}

/* EXTRACT '(' field FROM expr ')' */
static void parse_extract(Parser *parser, AstExpr *call) {
    call->name.text = "op extract";
    add_keyword(parser, call);
    add_after(parser, call, "FROM");
}

/* TIMESTAMPDIFF '(' unit ',' expr ',' expr ')' */
static void parse_unit_first(Parser *parser, AstExpr *call) {
    add_keyword(parser, call);
    add_remaining(parser, call, ",");
}

/* SUBSTRING '(' expr FROM expr [FOR expr] ')' */
static void parse_substring(Parser *parser, AstExpr *call) {
    ast_expr_add(parser, call, parse_expr(parser));
    if (!parser_sees(parser, "FROM")) {
        add_remaining(parser, call, ",");
        return;
    }
    add_after(parser, call, "FROM");
    if (parser_sees(parser, "FOR"))
        add_after(parser, call, "FOR");
}

/* POSITION '(' expr IN expr ')' */
static void parse_position(Parser *parser, AstExpr *call) {
    ast_expr_add(parser, call, parse_arithmetic(parser));
    if (parser_sees(parser, ","))
        add_after_commas(parser, call, ON_NONE, N_("write POSITION(part IN text)"));
    else
        add_after(parser, call, "IN");
}

/* TRIM '(' [[BOTH | LEADING | TRAILING] [expr] FROM] expr ')' */
static void parse_trim(Parser *parser, AstExpr *call) {
    static const char *const SIDES[] = {"both", "leading", "trailing"};
    int start = parser_offset(parser);
    int side = parser_choose(parser, "BOTH|LEADING|TRAILING");
    AstExpr *first = parser_sees(parser, "FROM") ? NULL : parse_expr(parser);
    if (first && side < 0 && !parser_sees(parser, "FROM")) {
        ast_expr_add(parser, call, first);
        add_after_commas(parser, call, ON_POSTGRES, N_("write TRIM(what FROM text)"));
        return;
    }
    if (!first && side < 0)
        parser_restrict(parser, parser_peek(parser, 0)->span, ON_POSTGRES,
                        N_("needs BOTH, LEADING or TRAILING before this"), NULL);
    call->name.text = "op trim";
    ast_expr_add(parser, call, string_of(parser, SIDES[MAX(side, 0)], start));
    add_after(parser, call, "FROM");
    if (first)
        ast_expr_add(parser, call, first);
}

/* CONVERT '(' expr ',' type ')' */
static void parse_convert(Parser *parser, AstExpr *call) {
    call->kind = AST_CAST;
    ast_expr_add(parser, call, parse_expr(parser));
    if (parser_sees(parser, "USING"))
        parser_fail(parser, ERROR_UNMODELLED, call->name.span,
                    _("character sets are not modelled"));
    parser_expect(parser, ",");
    call->type = parse_cast_type(parser);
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
    if (parser_choose_on(parser, ON_MYSQL, "SEPARATOR") >= 0)
        call->operand = parse_expr(parser);
}

/* MAKE_INTERVAL '(' [[unit '=>'] expr (',' [unit '=>'] expr)*] ')', with 0 for what is left out */
static void parse_make_interval(Parser *parser, AstExpr *call) {
    AstExpr *zero = ARENA_MAKE(parser->arena, AstExpr, AST_NUMBER, call->name.span, .text = "0");
    for (bool more = !parser_sees(parser, ")"); more; more = parser_accept(parser, ",")) {
        int place = call->args.count;
        if (token_is(parser_peek(parser, 1), "=") || token_is(parser_peek(parser, 1), ":="))
            place = parser_choose(parser, "YEARS|MONTHS|WEEKS|DAYS|HOURS|MINS|SECS");
        if (place < 0 || (place < call->args.count && call->args.items[place] != zero)) {
            parser_fail_expecting(parser, N_("another unit, such as days"));
            return;
        }
        parser_choose(parser, "= >|:=");
        while (call->args.count <= place)
            ast_expr_add(parser, call, zero);
        call->args.items[place] = parse_expr(parser);
    }
}

static const struct {
    const char *name;
    unsigned dialects;
    void (*parse)(Parser *parser, AstExpr *call);
} SPECIAL_FORMS[] = {
    {"extract", ANY_DIALECT, parse_extract},
    {"timestampdiff", MYSQL, parse_unit_first},
    {"timestampadd", MYSQL, parse_unit_first},
    {"substring", ANY_DIALECT, parse_substring},
    {"substr", MYSQL, parse_substring},
    {"mid", MYSQL, parse_substring},
    {"position", POSTGRES | MYSQL, parse_position},
    {"trim", POSTGRES | MYSQL, parse_trim},
    {"convert", MYSQL, parse_convert},
    {"make_interval", POSTGRES, parse_make_interval},
};

static void parse_call_suffixes(Parser *parser, AstExpr *call) {
    if (parser_sees_any(parser, "WITHIN GROUP|IGNORE NULLS|RESPECT NULLS"))
        parser_fail(parser, ERROR_UNMODELLED, parser_peek(parser, 0)->span,
                    _("this form of aggregate is not modelled"));
    Span keyword = parser_peek(parser, 0)->span;
    if (parser_accept(parser, "FILTER (")) {
        parser_restrict(parser, keyword, ON_POSTGRES, N_("has no FILTER"),
                        N_("aggregate CASE WHEN condition THEN value END"));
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

bool parser_sees_bare_call(const Parser *parser) {
    static const struct {
        unsigned dialects;
        const char *words;
    } BARE_CALLS[] = {
        {ANY_DIALECT, "CURRENT_DATE|CURRENT_TIME|CURRENT_TIMESTAMP"},
        {POSTGRES | MYSQL, "LOCALTIME|LOCALTIMESTAMP|CURRENT_USER|CURRENT_ROLE"},
        {POSTGRES, "USER|SESSION_USER|SYSTEM_USER|CURRENT_CATALOG|CURRENT_SCHEMA"},
        {MYSQL, "UTC_DATE|UTC_TIME|UTC_TIMESTAMP"},
    };
    return !token_is(parser_peek(parser, 1), ".") &&
           TABLE_FIND(each, BARE_CALLS,
                      dialect_has(parser->dialect, each->dialects) &&
                          parser_sees_any(parser, each->words));
}

bool parser_sees_call(const Parser *parser) {
    if (parser_sees_bare_call(parser) ||
        parser_sees_any(parser, "LEFT (|RIGHT (|LIKE (|DEFAULT (") ||
        (parser_sees(parser, "PG_CATALOG .") && token_is(parser_peek(parser, 3), "(")))
        return true;
    return parser_sees_name(parser) && token_is(parser_peek(parser, 1), "(") &&
           !parser_sees_any(parser, dialect_has(parser->dialect, HAS_ARRAYS)
                                        ? "CAST|ROW|INTERVAL|ARRAY"
                                        : "CAST|ROW|INTERVAL");
}

void parser_open_call(Parser *parser) {
    /* MySQL knows these as functions only where the bracket touches them. */
    static const struct {
        unsigned releases;
        const char *names;
    } TOUCHING[] = {
        {ON_POSTGRES, "adddate bit_and bit_or bit_xor cast count curdate curtime date_add date_sub "
                      "extract group_concat max mid min now position std stddev stddev_pop "
                      "stddev_samp subdate substr substring sum trim variance var_pop var_samp"},
        {ON_POSTGRES | ON_MYSQL_8,
         "cume_dist dense_rank first_value lag lead nth_value ntile percent_rank rank"},
    };
    const Token *name = &parser->tokens.items[parser->next - 1];
    Span span = {name->span.start, parser_peek(parser, 0)->span.end};
    for (size_t i = 0; i < G_N_ELEMENTS(TOUCHING); i++)
        if ((name->quote || name->span.end < parser_offset(parser)) &&
            keyword_in(name->text, TOUCHING[i].names))
            parser_restrict(parser, span, TOUCHING[i].releases,
                            N_("needs this function's name right before its bracket"), NULL);
    parser_expect(parser, "(");
}

/* call: name '(' arguments ')' [FILTER '(' WHERE expr ')'] [OVER window] */
AstExpr *parse_call(Parser *parser) {
    AstExpr *call = ast_expr_new(parser, AST_CALL, parser_offset(parser));
    if (parser_accept(parser, "PG_CATALOG ."))
        call->qualifier = (Name){"pg_catalog", parser_span_from(parser, call->span.start)};
    call->name = parse_name_at(parser, N_("a function"), NAME_AT_DOT);
    call->name.text = lower_case(parser, call->name.text);
    if (!parser_sees(parser, "("))
        return ast_expr_finish(parser, call);
    parser_open_call(parser);

    void (*parse)(Parser *, AstExpr *) = parse_arguments;
    for (size_t i = 0; i < G_N_ELEMENTS(SPECIAL_FORMS); i++)
        if ((SPECIAL_FORMS[i].dialects & parser->dialect->id) &&
            strcmp(SPECIAL_FORMS[i].name, call->name.text) == 0)
            parse = SPECIAL_FORMS[i].parse;
    const AstExpr *outer = parser->call;
    parser->call = call;
    parse(parser, call);
    parser_expect(parser, ")");
    parser->call = outer;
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
    Span keyword = parser_peek(parser, 0)->span;
    int unit = parser_choose(parser, "RANGE|ROWS|GROUPS");
    if (unit < 0)
        return;
    if (unit == FRAME_GROUPS)
        parser_restrict(parser, keyword, ON_POSTGRES, N_("has no GROUPS frames"), NULL);
    window->has_frame = true;
    window->unit = (FrameUnit)unit;
    bool between = parser_accept(parser, "BETWEEN");
    window->from = parse_frame_edge(parser, "PRECEDING");
    if (between) {
        parser_expect(parser, "AND");
        window->to = parse_frame_edge(parser, "FOLLOWING");
    }
    keyword = parser_peek(parser, 0)->span;
    if (!parser_accept(parser, "EXCLUDE"))
        return;
    parser_restrict(parser, keyword,
                    parser_sees(parser, "NO OTHERS") ? ON_POSTGRES | ON_MARIADB : ON_POSTGRES,
                    N_("has no EXCLUDE in a frame"), NULL);
    int exclusion = parser_choose(parser, "NO OTHERS|CURRENT ROW|GROUP|TIES");
    if (exclusion < 0)
        parser_fail_expecting(parser, N_("NO OTHERS, CURRENT ROW, GROUP or TIES"));
    window->exclusion = (FrameExclusion)MAX(exclusion, 0);
}

/* window: name | '(' [name] [PARTITION BY expr_list] [order_by] [frame] ')' */
AstWindow *parse_window(Parser *parser) {
    AstWindow *window = ARENA_NEW(parser->arena, AstWindow);
    int start = parser_offset(parser);
    if (parser_accept(parser, "(")) {
        if (parser_sees_name(parser) && !parser_sees_any(parser, "PARTITION|RANGE|ROWS|GROUPS"))
            window->base = parse_name(parser, N_("a window"));
        if (parser_accept(parser, "PARTITION BY"))
            window->partition = parse_expr_list(parser);
        window->order = parse_order_by(parser);
        parse_frame(parser, window);
        parser_expect(parser, ")");
    } else {
        window->base = parse_name(parser, N_("a window"));
    }
    window->span = parser_span_from(parser, start);
    return window;
}
