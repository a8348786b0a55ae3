/* Changes within one expression. */
#include "diagnose/reference/change.h"

static const char *text_of(const Proposer *proposer, const AstExpr *expr) {
    return parsed_text(proposer->parsed, expr->span);
}

static void respell_operator(Proposer *proposer, Fault fault, const AstExpr *expr,
                             const char *spelling) {
    QueryChange *change = propose_text(proposer, fault, expr->keyword, "%s", spelling);
    change->group = arena_printf(proposer->arena, "%s to %s",
                                 parsed_text(proposer->parsed, expr->keyword), spelling);
    if (fault != FAULT_LOGIC)
        change->span = expr->span;
}

/* `words` are parted by spaces. */
static void try_operators(Proposer *proposer, Fault fault, const AstExpr *expr, const char *words) {
    g_auto(GStrv) operators = g_strsplit(words, " ", -1);
    for (char **other = operators; *other; other++)
        if (g_ascii_strcasecmp(*other, expr->text) != 0)
            respell_operator(proposer, fault, expr, *other);
}

static void keep_nulls(Proposer *proposer, const AstExpr *condition) {
    const AstExpr *tested = condition->args.items[0];
    if (tested->kind == AST_COLUMN)
        propose_text(proposer, FAULT_NULL_DROPPED, condition->span, "(%s OR %s IS NULL)",
                     text_of(proposer, condition), text_of(proposer, tested));
}

/* Brackets that are left around a single test go too. */
static void drop_operand(Proposer *proposer, const AstExpr *connective, int side) {
    const AstExpr *dropped = connective->args.items[side];
    const AstExpr *kept = connective->args.items[!side];
    Span whole = syntax_connects(kept) ? span_join(dropped->span, kept->span) : connective->span;
    QueryChange *change = propose_change(proposer, FAULT_EXTRA_CONDITION, dropped->span);
    if (whole.start < kept->span.start)
        edits_replace(proposer->arena, &change->edits, (Span){whole.start, kept->span.start}, "");
    if (kept->span.end < whole.end)
        edits_replace(proposer->arena, &change->edits, (Span){kept->span.end, whole.end}, "");
    change->group = arena_printf(proposer->arena, "drop %d %s", side, text_of(proposer, dropped));
}

void propose_without_operands(Proposer *proposer, const AstExpr *connective) {
    drop_operand(proposer, connective, 1);
    drop_operand(proposer, connective, 0);
}

static void for_connective(Proposer *proposer, const AstExpr *expr) {
    try_operators(proposer, FAULT_LOGIC, expr, "AND OR");
    propose_without_operands(proposer, expr);
    if (!outline_is_operator(expr, "or"))
        return;
    /* The OR was meant to bind tighter than an AND beside it. */
    AstExprList before = outline_operands(proposer->arena, expr->args.items[0], "and");
    AstExprList after = outline_operands(proposer->arena, expr->args.items[1], "and");
    if (before.count + after.count > 2) {
        Span inner = {before.items[before.count - 1]->span.start, after.items[0]->span.end};
        propose_text(proposer, FAULT_LOGIC, inner, "(%s)", parsed_text(proposer->parsed, inner));
    }
}

static void for_binary(Proposer *proposer, const AstExpr *expr) {
    const AstExpr *left = expr->args.items[0];
    if (syntax_compares(expr)) {
        try_operators(proposer, FAULT_OPERATOR, expr, ">= > <= < = <>");
        propose_constants_of_data(proposer, expr);
        keep_nulls(proposer, expr);
    } else if (syntax_connects(expr)) {
        for_connective(proposer, expr);
    } else if (outline_is_operator(expr, "is")) {
        respell_operator(proposer, FAULT_OPERATOR, expr, expr->negated ? "IS" : "IS NOT");
    } else if (outline_is_operator(expr, "||")) {
        respell_operator(proposer, FAULT_LOGIC, expr, "OR");
    } else if (strchr("+-*/", expr->text[0]) && !expr->text[1]) {
        try_operators(proposer, FAULT_VALUE, expr, "+ - * /");
        propose_text(proposer, FAULT_VALUE, expr->span, "%s", text_of(proposer, left));
    }
    if (outline_is_operator(expr, "/") &&
        dialect_has(proposer->parsed->schema->dialect, DIVIDES_INTEGERS)) {
        QueryChange *change = propose_change(proposer, FAULT_DIVISION, expr->span);
        edits_insert(proposer->arena, &change->edits, left->span.end, " * 1.0");
        change->group = "divide exactly";
    }
}

static void toggle_not(Proposer *proposer, const AstExpr *expr) {
    const Token *first = outline_token_at(proposer->parsed->tokens, expr->keyword.start);
    Span word = expr->negated ? (Span){first[1].span.start, expr->keyword.end} : expr->keyword;
    if (word.start < word.end)
        respell_operator(proposer, FAULT_OPERATOR, expr,
                         arena_printf(proposer->arena, "%s%s", expr->negated ? "" : "NOT ",
                                      parsed_text(proposer->parsed, word)));
}

static void for_between(Proposer *proposer, const AstExpr *expr) {
    static const char *const BOUNDS[][2] = {{">=", "<"}, {">", "<="}, {">", "<"}};
    const char *tested = text_of(proposer, expr->args.items[0]);
    for (size_t i = 0; !expr->negated && i < G_N_ELEMENTS(BOUNDS); i++) {
        QueryChange *change = propose_change(proposer, FAULT_OPERATOR, expr->span);
        edits_replace(proposer->arena, &change->edits, expr->keyword, BOUNDS[i][0]);
        edits_insert(proposer->arena, &change->edits, expr->args.items[2]->span.start,
                     arena_printf(proposer->arena, "%s %s ", tested, BOUNDS[i][1]));
        change->group = arena_printf(proposer->arena, "between %zu", i);
    }
}

static void try_constant(Proposer *proposer, const AstExpr *expr, const char *text) {
    QueryChange *change = propose_text(proposer, FAULT_CONSTANT, expr->span, "%s", text);
    change->group = arena_printf(proposer->arena, "%s to %s", text_of(proposer, expr), text);
}

static void for_constant(Proposer *proposer, const AstExpr *expr) {
    const ParsedQuery *reference = proposer->reference;
    bool is_number = expr->kind == AST_NUMBER;
    TextList tried = {0};
    for (int i = 0; reference && i < reference->syntax->exprs.count; i++) {
        const AstExpr *other = reference->syntax->exprs.items[i];
        if (is_number ? other->kind != AST_NUMBER : !parsed_is_text(reference, other))
            continue;
        const char *text = other->kind == AST_COLUMN ? other->name.text : other->text;
        if (!is_number)
            text = edit_literal(proposer->arena, reference->schema->dialect, value_text(text));
        if (!text_list_has(tried, text))
            try_constant(proposer, expr, text);
        LIST_PUSH(proposer->arena, &tried, text);
    }
    gint64 number = 0;
    if (!is_number || !g_ascii_string_to_signed(expr->text, 10, 0, G_MAXINT, &number, NULL))
        return;
    for (gint64 near = number > 0 ? number - 1 : 1; near <= number + 1; near += 2)
        try_constant(proposer, expr, arena_printf(proposer->arena, "%" G_GINT64_FORMAT, near));
}

static void for_column(Proposer *proposer, const Block *block, const AstExpr *expr) {
    Span span = outline_column_span(expr);
    const char *clause = parsed_clause_at(proposer->parsed, span) ?: "";
    Fault fault = g_str_equal(clause, "GROUP BY")   ? FAULT_GROUPING
                  : g_str_equal(clause, "ORDER BY") ? FAULT_SORT
                                                    : FAULT_COLUMN;
    TextList columns = proposer_columns(proposer, block);
    LIST_FOREACH (column, columns)
        propose_text(proposer, fault, span, "%s", *column)->group =
            arena_printf(proposer->arena, "%s to %s", parsed_text(proposer->parsed, span), *column);
    if (g_str_equal(clause, "SELECT") && block->joins.count > 0)
        propose_text(proposer, FAULT_NULL_VALUE, span, "COALESCE(%s, 0)",
                     parsed_text(proposer->parsed, span));
}

static void for_count(Proposer *proposer, const Block *block, const AstExpr *call, Span inside) {
    TextList counted = call->star ? proposer_columns(proposer, block) : (TextList){0};
    for (int i = 0; i < 2 * counted.count; i++)
        propose_text(proposer, FAULT_AGGREGATE, inside, "%s%s", i % 2 ? "DISTINCT " : "",
                     counted.items[i / 2])
            ->span = call->span;
    if (!call->star) {
        QueryChange *change = propose_text(proposer, FAULT_AGGREGATE, inside, "*");
        change->span = call->span;
        change->group = "count rows";
    }
}

static void for_aggregate(Proposer *proposer, const Block *block, const AstExpr *call) {
    static const char *const NAMES[] = {"COUNT", "SUM", "AVG", "MIN", "MAX"};
    const Token *open = outline_token_at(proposer->parsed->tokens, call->name.span.end);
    if (!token_is(open, "("))
        return;
    Span inside = {open[1].span.start, proposer->parsed->tokens.items[open->closer - 1].span.end};
    if (g_str_equal(call->name.text, "count"))
        for_count(proposer, block, call, inside);
    if (call->args.count != 1)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        propose_text(proposer, FAULT_AGGREGATE, call->name.span, "%s", NAMES[i])->span = call->span;
    QueryChange *change = propose_text(proposer, FAULT_AGGREGATE,
                                       (Span){inside.start, call->args.items[0]->span.start}, "%s",
                                       call->distinct ? "" : "DISTINCT ");
    change->span = call->span;
    change->group = call->distinct ? "all values" : "distinct values";
    propose_text(proposer, FAULT_NULL_VALUE, call->span, "COALESCE(%s, 0)", text_of(proposer, call))
        ->group = "zero for nothing";
}

static void for_call(Proposer *proposer, const Block *block, const AstExpr *call) {
    static const char *const RANKS[] = {"rank", "dense_rank", "row_number"};
    if (outline_is_aggregate(proposer->parsed->schema->dialect, call))
        for_aggregate(proposer, block, call);
    for (size_t i = 0; call->window && call->args.count == 0 && i < G_N_ELEMENTS(RANKS); i++)
        propose_text(proposer, FAULT_VALUE, call->name.span, "%s", RANKS[i]);
    if (call->args.count > 0)
        propose_text(proposer, FAULT_VALUE, call->span, "%s",
                     text_of(proposer, call->args.items[0]))
            ->group = arena_printf(proposer->arena, "unwrap %s",
                                   call->kind == AST_CAST ? "cast" : call->name.text);
}

void propose_for_expr(Proposer *proposer, AstExpr *expr) {
    const Block *block = parsed_block_at(proposer->parsed, expr->span);
    if (expr->kind == AST_NUMBER || parsed_is_text(proposer->parsed, expr)) {
        for_constant(proposer, expr);
    } else if (expr->kind == AST_BINARY) {
        for_binary(proposer, expr);
    } else if (expr->kind >= AST_BETWEEN && expr->kind <= AST_PATTERN) {
        toggle_not(proposer, expr);
        keep_nulls(proposer, expr);
        if (expr->kind == AST_BETWEEN)
            for_between(proposer, expr);
    } else if (expr->kind == AST_EXISTS) {
        propose_text(proposer, FAULT_OPERATOR, expr->span, "NOT %s", text_of(proposer, expr));
    } else if (expr->kind == AST_UNARY) {
        propose_text(proposer, FAULT_OPERATOR, expr->span, "%s",
                     text_of(proposer, expr->args.items[0]));
    } else if (block && expr->kind == AST_COLUMN) {
        for_column(proposer, block, expr);
    } else if (block && (expr->kind == AST_CALL || expr->kind == AST_CAST)) {
        for_call(proposer, block, expr);
    }
}
