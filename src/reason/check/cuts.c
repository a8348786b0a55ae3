#include "reason/check/cuts.h"

#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"
#include "sql/syntax/write.h"

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    const Source *source;
    TokenList tokens;
    EditList cuts;
} Cutter;

static void replace(Cutter *cutter, Span span, const char *replacement) {
    if ((int)strlen(replacement) < span.end - span.start)
        LIST_PUSH(cutter->arena, &cutter->cuts, (Edit){span, replacement});
}

static void keep_only(Cutter *cutter, Span whole, Span part) {
    replace(cutter, whole, print_span(cutter->arena, cutter->source, part));
}

/* The first token that starts at or after the offset. */
static const Token *token_from(const Cutter *cutter, int offset) {
    const Token *token = cutter->tokens.items;
    while (token->kind != TOKEN_END && token->span.start < offset)
        token++;
    return token;
}

/* Removes the span, with so many tokens before it and the space before those. */
static void remove_with(Cutter *cutter, Span span, int tokens) {
    int before = (int)(token_from(cutter, span.start) - cutter->tokens.items) - tokens - 1;
    replace(cutter, (Span){before < 0 ? 0 : cutter->tokens.items[before].span.end, span.end}, "");
}

/* An element of a list goes with a comma. The only one goes with the `keywords` before it. */
static void remove_element(Cutter *cutter, Span span, int keywords) {
    const Token *first = token_from(cutter, span.start);
    const Token *after = token_from(cutter, span.end);
    if (first > cutter->tokens.items && token_is(first - 1, ","))
        remove_with(cutter, span, 1);
    else if (token_is(after, ","))
        replace(cutter, (Span){span.start, after[1].span.start}, "");
    else if (keywords > 0)
        remove_with(cutter, span, keywords);
}

static void cut_order(Cutter *cutter, AstOrder order) {
    LIST_FOREACH (term, order) {
        remove_element(cutter, term->span, 2);
        keep_only(cutter, term->span, term->expr->span);
    }
}

static void cut_window(Cutter *cutter, const AstWindow *window) {
    LIST_FOREACH (key, window->partition)
        remove_element(cutter, (*key)->span, 2);
    cut_order(cutter, window->order);
    if (window->has_frame && window->order.count > 0)
        replace(cutter,
                (Span){window->order.items[window->order.count - 1].span.end, window->span.end},
                ")");
}

static void cut_expr(Cutter *cutter, const AstExpr *expr) {
    static const char *const CONSTANTS[] = {"1", "0", "TRUE", "FALSE", "NULL", "'a'"};
    bool is_constant = expr->kind <= AST_BLOB || (expr->kind == AST_COLUMN && !expr->table.text &&
                                                  word_is_reserved(expr->name.text));
    for (size_t i = 0; i < (is_constant ? 2 : G_N_ELEMENTS(CONSTANTS)); i++)
        replace(cutter, expr->span, CONSTANTS[i]);
    LIST_FOREACH (arg, expr->args) {
        keep_only(cutter, expr->span, (*arg)->span);
        if (expr->kind == AST_IN_LIST || expr->kind == AST_CALL)
            remove_element(cutter, (*arg)->span, 0);
    }
    for (int i = 0; expr->kind == AST_CASE && i + 1 < expr->args.count; i += 2)
        remove_with(cutter,
                    (Span){expr->args.items[i]->span.start, expr->args.items[i + 1]->span.end}, 1);
    const Token *first = token_from(cutter, expr->span.start);
    if (token_is(first, "(") && cutter->tokens.items[first->closer].span.end == expr->span.end &&
        !expr->query)
        keep_only(cutter, expr->span, (Span){first->span.end, expr->span.end - 1});
    if (expr->distinct)
        replace(cutter, (Span){expr->keyword.start, expr->args.items[0]->span.start}, "");
    if (expr->filter)
        remove_with(
            cutter,
            (Span){expr->filter->span.start, token_from(cutter, expr->filter->span.end)->span.end},
            3);
    if (expr->window)
        cut_window(cutter, expr->window);
    cut_order(cutter, expr->order);
}

static void cut_from(Cutter *cutter, const AstFrom *from) {
    if (from->kind == FROM_JOIN) {
        keep_only(cutter, from->span, from->left->span);
        keep_only(cutter, from->span, from->right->span);
        replace(cutter, from->keyword, "JOIN");
        if (from->join == JOIN_RIGHT || from->join == JOIN_FULL)
            replace(cutter, from->keyword, "LEFT JOIN");
        return;
    }
    const AstFrom *inner = from->query ? from->query->select.from : NULL;
    if (inner && inner->kind == FROM_TABLE && from->alias.text)
        replace(cutter, (Span){from->span.start, from->alias.span.start},
                arena_printf(cutter->arena, "%s AS ",
                             print_span(cutter->arena, cutter->source, inner->table.span)));
}

static void cut_select(Cutter *cutter, const AstSelect *select) {
    if (select->distinct)
        replace(cutter, select->keyword, "SELECT");
    LIST_FOREACH (item, select->items) {
        remove_element(cutter, ast_item_span(item), 0);
        keep_only(cutter, ast_item_span(item), item->expr->span);
    }
    if (select->from)
        remove_with(cutter, select->from->span, 1);
    if (select->where)
        remove_with(cutter, select->where->span, 1);
    LIST_FOREACH (key, select->group_by)
        remove_element(cutter, (*key)->span, 2);
    if (select->having)
        remove_with(cutter, select->having->span, 1);
}

/* An item of several, with the comma before it or else the one after it. */
static Span span_with_comma(const AstSelect *select, int index) {
    const AstItem *item = &select->items.items[index];
    return index > 0 ? (Span){ast_item_span(item - 1).end, ast_item_span(item).end}
                     : (Span){ast_item_span(item).start, ast_item_span(item + 1).start};
}

/* Both sides of a set operation must lose a column at once. */
static void cut_set_columns(Cutter *cutter, const AstQuery *query) {
    int width = query->left->select.items.count;
    for (int i = 0; width > 1 && width == query->right->select.items.count && i < width; i++) {
        Span left = span_with_comma(&query->left->select, i);
        Span right = span_with_comma(&query->right->select, i);
        keep_only(cutter, (Span){left.start, right.end}, (Span){left.end, right.start});
    }
}

static void cut_query(Cutter *cutter, const AstQuery *query) {
    LIST_FOREACH (cte, query->ctes)
        remove_element(
            cutter,
            (Span){cte->name.span.start, token_from(cutter, cte->query->span.end)->span.end},
            1 + query->recursive);
    if (query->left)
        keep_only(cutter, query->span, query->left->span);
    if (query->left && query->right) {
        keep_only(cutter, query->span, query->right->span);
        cut_set_columns(cutter, query);
    }
    cut_select(cutter, &query->select);
    LIST_FOREACH (row, query->rows)
        remove_element(cutter, (*row)->span, 0);
    cut_order(cutter, query->order);
    if (query->limit)
        remove_with(cutter, (Span){query->limit->span.start, query->span.end}, 1);
    if (query->offset)
        remove_with(cutter, query->offset->span, 1);
}

static bool starts_clause_of_write(const Token *token) {
    return token_is_keyword_in(token, "from using where returning order") ||
           (token_is(token, "ON") && token_is_keyword_in(token + 1, "conflict duplicate")) ||
           (token_is(token, "WHEN") && token_is_keyword_in(token + 1, "matched not"));
}

/* Each clause, and each list in brackets, such as a row of VALUES. */
static void cut_clauses(Cutter *cutter, Span write) {
    const Token *clause = NULL;
    for (const Token *token = token_from(cutter, write.start);; token++) {
        bool is_over = token->kind == TOKEN_END || token->span.start >= write.end;
        if (clause && (is_over || starts_clause_of_write(token)))
            remove_with(cutter, span_join(clause->span, token[-1].span), 0);
        if (is_over)
            return;
        clause = starts_clause_of_write(token) ? token : clause;
        if (token_is(token, "(")) {
            remove_element(cutter, span_join(token->span, cutter->tokens.items[token->closer].span),
                           0);
            token = &cutter->tokens.items[token->closer];
        }
    }
}

static void cut_assignments(Cutter *cutter, const AstAction *action) {
    LIST_FOREACH (assignment, action->assignments)
        remove_element(cutter, assignment->span, 0);
}

static void cut_write(Cutter *cutter, const AstQuery *query) {
    cut_clauses(cutter, query->span);
    cut_assignments(cutter, &query->write->action);
    LIST_FOREACH (branch, query->write->branches)
        cut_assignments(cutter, &branch->action);
}

static void cut_statement(Cutter *cutter, const AstStatement *syntax) {
    if (!syntax)
        return;
    LIST_FOREACH (query, syntax->queries) {
        keep_only(cutter, syntax->span, (*query)->span);
        cut_query(cutter, *query);
        if ((*query)->kind == QUERY_WRITE)
            cut_write(cutter, *query);
    }
    LIST_FOREACH (from, syntax->froms)
        cut_from(cutter, *from);
    LIST_FOREACH (expr, syntax->exprs)
        cut_expr(cutter, *expr);
}

/* From a column's name to the comma or the bracket that ends its definition. */
static Span definition_span(const Cutter *cutter, const AstColumn *column) {
    const Token *token = token_from(cutter, column->name.span.start);
    while (token->kind != TOKEN_END && !token_is(token, ",") && !token_is(token, ")"))
        token = token_is(token, "(") && cutter->tokens.items[token->closer].kind != TOKEN_END
                    ? &cutter->tokens.items[token->closer + 1]
                    : token + 1;
    return (Span){column->name.span.start, token[-1].span.end};
}

static void cut_definition(Cutter *cutter, const DdlStatement *statement) {
    const Token *semicolon = token_from(cutter, statement->span.end);
    replace(cutter,
            (Span){statement->span.start, semicolon[semicolon->kind != TOKEN_END].span.start}, "");
    if (statement->kind == DDL_VIEW)
        cut_statement(cutter, parse_statement(cutter->arena, cutter->dialect, cutter->source,
                                              statement->body, &(Error){0}));
    LIST_FOREACH (column, statement->columns) {
        Span span = definition_span(cutter, column);
        remove_element(cutter, span, 0);
        keep_only(cutter, span,
                  (Span){span.start, MAX(column->name.span.end, column->type.span.end)});
    }
    LIST_FOREACH (constraint, statement->constraints) {
        if (statement->kind == DDL_TABLE) {
            remove_element(cutter, constraint->span, 0);
            remove_with(cutter, constraint->span, 0);
        } else if (!span_is_empty(constraint->condition)) {
            remove_with(cutter, constraint->condition, 1);
        }
        LIST_FOREACH (part, constraint->parts) {
            const Token *after = token_from(cutter, part->expression.end);
            int end = token_is(after, "DESC") ? after->span.end : part->expression.end;
            remove_element(cutter, (Span){part->expression.start, end}, 0);
            keep_only(cutter, (Span){part->expression.start, end}, part->expression);
        }
    }
}

/*
 * A real schema has hundreds of statements, with comments and rows between them. So it also loses
 * what lies between any two that are 1, 4, 16 and so on apart, or before or after all.
 */
static void cut_runs(Cutter *cutter, DdlScript script) {
    for (int step = 1; step == 1 || step <= script.count; step *= 4) {
        for (int kept = -1; kept < script.count; kept += step) {
            int next = kept + step;
            Span between = {kept < 0 ? 0 : script.items[kept].span.end,
                            next < script.count ? script.items[next].span.start
                                                : cutter->source->length};
            replace(cutter, between, kept < 0 ? "" : ";\n");
        }
    }
}

static int depth_of(const Edit *cut) {
    return cut->span.end - cut->span.start - (int)strlen(cut->text);
}

static int compare_cuts(const void *a, const void *b) {
    const Edit *left = a;
    const Edit *right = b;
    if (depth_of(left) != depth_of(right))
        return depth_of(right) - depth_of(left);
    return left->span.start != right->span.start ? left->span.start - right->span.start
                                                 : strcmp(left->text, right->text);
}

static Cutter cutter_start(Arena *arena, const Dialect *dialect, const Source *source) {
    Cutter cutter = {arena, dialect, source};
    lex(arena, dialect, source, source_span(source), &cutter.tokens, &(Error){0});
    return cutter;
}

static EditList deepest_first(EditList cuts) {
    LIST_SORT(cuts, compare_cuts);
    return cuts;
}

EditList cuts_of_query(Arena *arena, const Dialect *dialect, const Source *source) {
    Cutter cutter = cutter_start(arena, dialect, source);
    cut_statement(&cutter, parse_statements(arena, dialect, source, &(Error){0}));
    return deepest_first(cutter.cuts);
}

EditList cuts_of_schema(Arena *arena, const Dialect *dialect, const Source *source) {
    Cutter cutter = cutter_start(arena, dialect, source);
    DdlScript script = {0};
    parse_ddl(arena, dialect, source, &script, &(Error){0});
    LIST_FOREACH (statement, script)
        cut_definition(&cutter, statement);
    cut_runs(&cutter, script);
    return deepest_first(cutter.cuts);
}
