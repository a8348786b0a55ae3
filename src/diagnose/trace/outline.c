#include "diagnose/trace/outline.h"

#include "sql/function/aggregate.h"

const char *clause_keyword(Clause clause) {
    static const char *const KEYWORDS[] = {"SELECT", "FROM",   "WHERE",    "GROUP BY",
                                           "HAVING", "WINDOW", "ORDER BY", "LIMIT"};
    return KEYWORDS[clause];
}

int outline_token_after(TokenList tokens, int offset) {
    int low = 0;
    for (int high = tokens.count - 1; low < high;) {
        int middle = (low + high) / 2;
        if (tokens.items[middle].span.end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const Token *outline_token_at(TokenList tokens, int offset) {
    const Token *token = &tokens.items[outline_token_after(tokens, offset)];
    return token + (token->span.start < offset && token->kind != TOKEN_END);
}

static int body_start(TokenList tokens, const AstQuery *query) {
    if (query->ctes.count == 0)
        return query->span.start;
    int last_end = query->ctes.items[query->ctes.count - 1].query->span.end;
    return outline_token_at(tokens, last_end)[1].span.start; /* after its closing bracket */
}

static bool opens(const Token *token, Clause clause) {
    static const char *const FIRST_WORDS[] = {"SELECT", "FROM",   "WHERE", "GROUP",
                                              "HAVING", "WINDOW", "ORDER", "LIMIT"};
    return token_is(token, FIRST_WORDS[clause]) ||
           (clause == CLAUSE_LIMIT && (token_is(token, "OFFSET") || token_is(token, "FETCH")));
}

/* Where the first thing after each keyword starts, or 0. */
static void find_contents(const AstQuery *query, int *starts) {
    const AstSelect *select = &query->select;
    starts[CLAUSE_FROM] = select->from ? select->from->span.start : 0;
    starts[CLAUSE_WHERE] = select->where ? select->where->span.start : 0;
    starts[CLAUSE_GROUP_BY] = select->group_by.count ? select->group_by.items[0]->span.start : 0;
    starts[CLAUSE_HAVING] = select->having ? select->having->span.start : 0;
    starts[CLAUSE_WINDOW] = select->windows.count ? select->windows.items[0]->name.span.start : 0;
    starts[CLAUSE_ORDER_BY] = query->order.count ? query->order.items[0].span.start : 0;
    const AstExpr *first = query->limit ? query->limit : query->offset;
    starts[CLAUSE_LIMIT] =
        first ? MIN(first->span.start, (query->offset ? query->offset : first)->span.start) : 0;
}

Outline outline_of(TokenList tokens, const AstQuery *query) {
    int starts[CLAUSE_COUNT] = {0};
    find_contents(query, starts);
    Outline outline = {0};
    int end = query->span.end;
    for (Clause clause = CLAUSE_LIMIT; clause > CLAUSE_SELECT; clause--) {
        outline.clauses[clause] = (Span){end, end};
        if (starts[clause] == 0)
            continue;
        const Token *keyword = outline_token_at(tokens, starts[clause]) - 1;
        while (keyword > tokens.items + 1 && !opens(keyword, clause))
            keyword--;
        outline.clauses[clause].start = keyword->span.start;
        end = keyword[-1].span.end;
    }
    outline.clauses[CLAUSE_SELECT] = (Span){body_start(tokens, query), end};
    return outline;
}

static void add_tables(Arena *arena, AstFrom *from, AstFromList *tables) {
    if (from->kind == FROM_JOIN) {
        add_tables(arena, from->left, tables);
        add_tables(arena, from->right, tables);
    } else {
        LIST_PUSH(arena, tables, from);
    }
}

AstFromList outline_tables(Arena *arena, AstFrom *from) {
    AstFromList tables = {0};
    if (from)
        add_tables(arena, from, &tables);
    return tables;
}

Name outline_table_name(const AstFrom *table) {
    return table->alias.text ? table->alias : table->table;
}

static void add_operands(Arena *arena, AstExpr *expr, const char *connective, AstExprList *list) {
    if (outline_is_operator(expr, connective))
        LIST_FOREACH (operand, expr->args)
            add_operands(arena, *operand, connective, list);
    else
        LIST_PUSH(arena, list, expr);
}

AstExprList outline_operands(Arena *arena, AstExpr *condition, const char *connective) {
    AstExprList operands = {0};
    if (condition)
        add_operands(arena, condition, connective, &operands);
    return operands;
}

static void add_nodes(Arena *arena, AstExpr *expr, AstExprList *nodes) {
    if (!expr)
        return;
    LIST_PUSH(arena, nodes, expr);
    add_nodes(arena, expr->operand, nodes);
    LIST_FOREACH (argument, expr->args)
        add_nodes(arena, *argument, nodes);
    add_nodes(arena, expr->filter, nodes);
}

AstExprList outline_nodes(Arena *arena, AstExpr *expr) {
    AstExprList nodes = {0};
    add_nodes(arena, expr, &nodes);
    return nodes;
}

bool outline_is_aggregate(const Dialect *dialect, const AstExpr *expr) {
    return expr->kind == AST_CALL && !expr->window &&
           aggregate_find(dialect, expr->name.text, expr->args.count) != NULL;
}

bool names_equal(const char *a, const char *b) {
    return a && b && g_ascii_strcasecmp(a, b) == 0;
}

const char *names_find(TextList names, const char *name) {
    LIST_FOREACH (known, names)
        if (names_equal(*known, name))
            return *known;
    return NULL;
}

const AstQuery *outline_first(const AstQuery *query) {
    while (query->left)
        query = query->left;
    return query;
}

const AstItem *outline_aliased(const AstSelect *select, const AstExpr *name) {
    return LIST_FIND(item, select->items,
                     name->kind == AST_COLUMN && !name->table.text &&
                         names_equal(item->alias.text, name->name.text));
}
