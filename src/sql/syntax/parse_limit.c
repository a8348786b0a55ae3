/* What follows ORDER BY: limits on the rows, and locks. Each server has some of the spellings. */
#include "base/language.h"
#include "sql/syntax/parser.h"

/* The keywords that were read; empty where there was none. */
typedef struct {
    Span limit;
    Span fetch;
    Span offset;
    bool offset_has_rows;
} Clauses;

static bool accept_into(Parser *parser, const char *phrases, Span *keyword) {
    int start = parser_offset(parser);
    if (parser_choose(parser, phrases) < 0)
        return false;
    *keyword = parser_span_from(parser, start);
    return true;
}

static AstExpr *restrict_count(Parser *parser, AstExpr *count) {
    if (count->kind == AST_UNARY && count->text[0] == '-' &&
        count->args.items[0]->kind == AST_NUMBER && count->args.items[0]->text[0] != '0')
        parser_restrict(parser, count->span, ON_NONE, N_("takes no negative count"), NULL);
    if (count->bracketed || !(ast_is_digits(count) || count->kind == AST_PARAMETER))
        parser_restrict(parser, count->span, ON_POSTGRES,
                        N_("takes only a whole number or a parameter here"), NULL);
    return count;
}

/* limit: LIMIT (ALL | [expr ','] expr) */
static void parse_limit(Parser *parser, AstQuery *query) {
    Span word = parser_peek(parser, 0)->span;
    if (parser_accept(parser, "ALL")) {
        parser_restrict(parser, word, ON_POSTGRES, N_("has no LIMIT ALL"), NULL);
        return;
    }
    query->limit = restrict_count(parser, parse_expr(parser));
    if (!query->offset && accept_into(parser, ",", &word)) {
        parser_restrict(parser, word, ON_MYSQL, N_("has no LIMIT with a comma"),
                        N_("write LIMIT count OFFSET skipped"));
        query->offset = query->limit;
        query->limit = restrict_count(parser, parse_expr(parser));
    }
}

/* fetch: FETCH (FIRST | NEXT) [expr] (ROW | ROWS) (ONLY | WITH TIES) */
static void parse_fetch(Parser *parser, AstQuery *query, Span keyword) {
    parser_restrict(parser, keyword, ON_POSTGRES | ON_MARIADB, N_("has no FETCH"),
                    N_("write LIMIT"));
    if (parser_sees_any(parser, "ROW|ROWS")) {
        query->limit = ARENA_NEW(parser->arena, AstExpr);
        *query->limit = (AstExpr){AST_NUMBER, parser_peek(parser, 0)->span, .text = "1"};
    } else {
        query->limit = restrict_count(parser, parse_arithmetic(parser));
    }
    if (query->limit->kind == AST_BINARY && !query->limit->bracketed)
        parser_restrict(parser, query->limit->span, ON_NONE, N_("needs brackets around this"),
                        NULL);
    if (parser_choose(parser, "ROW|ROWS") < 0)
        parser_restrict(parser, query->limit->span, ON_NONE, N_("needs ROWS after this"), NULL);
    query->with_ties = accept_into(parser, "WITH TIES", &keyword);
    if (!query->with_ties)
        parser_expect(parser, "ONLY");
    else if (!query->order.count && query->kind != QUERY_NESTED)
        parser_restrict(parser, keyword, ON_NONE, N_("needs an ORDER BY for WITH TIES"), NULL);
}

/* MySQL has LIMIT ... OFFSET, and MariaDB also OFFSET ... ROWS [FETCH ...]. */
static void restrict_offset(Parser *parser, const Clauses *read) {
    bool has_limit = !span_is_empty(read->limit);
    if (span_is_empty(read->offset) ||
        (has_limit && read->limit.start < read->offset.start && !read->offset_has_rows))
        return;
    bool standard = read->offset_has_rows && !has_limit &&
                    (span_is_empty(read->fetch) || read->offset.start < read->fetch.start);
    parser_restrict(parser, read->offset, standard ? ON_POSTGRES | ON_MARIADB : ON_POSTGRES,
                    N_("has OFFSET only in the form LIMIT count OFFSET skipped"), NULL);
}

/* counts: (limit | OFFSET expr [ROW | ROWS] | fetch)* */
static void parse_counts(Parser *parser, AstQuery *query) {
    Clauses read = {0};
    for (;;) {
        bool limited = !span_is_empty(read.limit) || !span_is_empty(read.fetch);
        if (!limited && accept_into(parser, "LIMIT", &read.limit)) {
            parse_limit(parser, query);
        } else if (!limited && accept_into(parser, "FETCH FIRST|FETCH NEXT", &read.fetch)) {
            parse_fetch(parser, query, read.fetch);
        } else if (!query->offset && accept_into(parser, "OFFSET", &read.offset)) {
            query->offset = restrict_count(parser, parse_expr(parser));
            read.offset_has_rows = parser_choose(parser, "ROW|ROWS") >= 0;
        } else {
            break;
        }
    }
    restrict_offset(parser, &read);
}

/* lock: FOR strength [OF name (',' name)*] [NOWAIT | SKIP LOCKED | WAIT number] */
static bool parse_lock(Parser *parser, AstQuery *query) {
    int start = parser_offset(parser);
    if (!parser_accept(parser, "FOR UPDATE") &&
        parser_choose_on(parser, ON_POSTGRES | ON_MYSQL_8, "FOR SHARE") < 0 &&
        parser_choose_on(parser, ON_POSTGRES, "FOR NO KEY UPDATE|FOR KEY SHARE") < 0 &&
        parser_choose_on(parser, ON_MYSQL, "LOCK IN SHARE MODE") < 0)
        return false;
    Span lock = parser_span_from(parser, start);
    if (!span_is_empty(query->lock))
        parser_restrict(parser, lock, ON_POSTGRES | ON_MYSQL_8, N_("takes only one lock"), NULL);
    query->lock = lock;
    if (parser_choose_on(parser, ON_POSTGRES | ON_MYSQL_8, "OF") >= 0) {
        do
            LIST_PUSH(parser->arena, &query->locked, parse_name(parser, N_("a table")));
        while (parser_accept(parser, ","));
    }
    if (parser_choose(parser, "NOWAIT|SKIP LOCKED") < 0 &&
        parser_peek(parser, 1)->kind == TOKEN_NUMBER &&
        parser_choose_on(parser, ON_MARIADB, "WAIT") >= 0)
        parser_take(parser);
    return true;
}

/* A lock changes no result while one session is alone with the data. */
static bool parse_locks(Parser *parser, AstQuery *query) {
    if (parser_choose_on(parser, ON_POSTGRES, "FOR READ ONLY") >= 0)
        return true;
    while (parse_lock(parser, query))
        continue;
    return !span_is_empty(query->lock);
}

void parse_limits(Parser *parser, AstQuery *query) {
    bool locks_first = parse_locks(parser, query);
    parse_counts(parser, query);
    if (!locks_first)
        parse_locks(parser, query);
    else if (query->limit || query->offset)
        parser_restrict(parser, (query->limit ?: query->offset)->span, ON_POSTGRES,
                        N_("needs the limit before the lock"), NULL);
}
