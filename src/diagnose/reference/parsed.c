#include "diagnose/reference/parsed.h"

#include "base/source.h"
#include "engine/staging/stage_text.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

const char *parsed_text(const ParsedQuery *parsed, Span span) {
    return print_span(parsed->arena, parsed->source, span);
}

static Block read_block(const ParsedQuery *parsed, const AstQuery *query) {
    const SelectScope *scope = scopes_first(parsed->scopes, query);
    Block block = {query, &query->select, outline_of(parsed->tokens, query), scope->items};
    for (AstFrom *join = query->select.from; join && join->kind == FROM_JOIN; join = join->left)
        LIST_PUSH(parsed->arena, &block.joins, join);
    LIST_FOREACH (item, query->select.items) {
        AstExprList nodes = outline_nodes(parsed->arena, item->expr);
        LIST_FOREACH (node, nodes)
            block.qualifies = block.qualifies || (*node)->table.text;
    }
    return block;
}

ParsedQuery *parsed_read(Arena *arena, const Schema *schema, const char *sql) {
    const Source *source = source_from_text(arena, "edit", sql);
    ParsedQuery *parsed = ARENA_MAKE(arena, ParsedQuery, arena, schema, source,
                                     .syntax = parse_statement(arena, schema->dialect, source,
                                                               source_span(source), &(Error){0}));
    if (!parsed->syntax)
        return NULL;
    lex(arena, schema->dialect, source, source_span(source), &parsed->tokens, &(Error){0});
    parsed->scopes = resolve_names(arena, schema->catalog, parsed->syntax, RESOLVE_ALL);
    LIST_FOREACH (query, parsed->syntax->queries)
        if ((*query)->kind == QUERY_SELECT)
            LIST_PUSH(arena, &parsed->blocks, read_block(parsed, *query));
    return parsed;
}

const Block *parsed_block_of(const ParsedQuery *parsed, const AstQuery *query) {
    return LIST_FIND(block, parsed->blocks, block->query == query);
}

const Block *parsed_block_at(const ParsedQuery *parsed, Span span) {
    const SelectScope *scope = scopes_at(parsed->scopes, span);
    return LIST_FIND(block, parsed->blocks, scope && block->query == scope->query);
}

const char *parsed_clause_at(const ParsedQuery *parsed, Span span) {
    const Block *block = parsed_block_at(parsed, span);
    if (!block)
        return NULL;
    LIST_FOREACH (join, block->joins)
        if ((*join)->on && span_contains((*join)->on->span, span))
            return "ON";
    for (Clause clause = CLAUSE_SELECT; clause < CLAUSE_COUNT; clause++)
        if (span_contains(block->outline.clauses[clause], span))
            return clause_keyword(clause);
    return NULL;
}

Span parsed_clause_body(const ParsedQuery *parsed, const Outline *outline, Clause clause) {
    Span span = outline->clauses[clause];
    int words = strchr(clause_keyword(clause), ' ') ? 2 : 1;
    if (!span_is_empty(span))
        span.start = outline_token_at(parsed->tokens, span.start)[words].span.start;
    return span;
}

int block_count_uses(const Block *block, const CatalogTable *table) {
    int count = 0;
    LIST_FOREACH (range, block->ranges)
        count += (*range)->table == table;
    return count;
}

bool block_qualifies(const Block *block, const char *column) {
    int owners = 0;
    LIST_FOREACH (range, block->ranges)
        owners += from_item_find(*range, column) != NULL;
    return block->qualifies || owners > 1;
}

const FromItem *parsed_resolve(const ParsedQuery *parsed, const AstExpr *column) {
    if (column->kind != AST_COLUMN)
        return NULL;
    const SelectScope *scope = scopes_at(parsed->scopes, column->span);
    return column->table.text ? scope_find_item(scope, column->table.text)
                              : scope_find_owner(scope, column);
}

bool parsed_is_text(const ParsedQuery *parsed, const AstExpr *expr) {
    return expr->kind == AST_STRING ||
           (expr->kind == AST_COLUMN && expr->name.quote == '"' && !expr->table.text &&
            dialect_has(parsed->schema->dialect, QUOTED_NAME_MAY_BE_TEXT) &&
            !parsed_resolve(parsed, expr));
}

const char *parsed_column(const ParsedQuery *parsed, const FromItem *range, const char *column,
                          bool qualified) {
    const char *prefix =
        qualified && range->label ? arena_printf(parsed->arena, "%s.", range->label) : "";
    /* A name that the query already writes bare needs no quotes. */
    LIST_FOREACH (token, parsed->tokens)
        if (token->kind == TOKEN_WORD &&
            catalog_same_name(parsed->schema->catalog, token->text, column) &&
            !word_is_reserved(column))
            return arena_printf(parsed->arena, "%s%s", prefix, token->text);
    return arena_printf(parsed->arena, "%s%s", prefix,
                        respell_name(parsed->arena, parsed->schema->dialect, column));
}

void conjuncts_add(Arena *arena, AstExpr *condition, AstExprList *conditions) {
    AstExprList operands = outline_operands(arena, condition, "and");
    LIST_APPEND(arena, conditions, operands);
}

AstExprList block_conditions(Arena *arena, const Block *block) {
    AstExprList conditions = {0};
    LIST_FOREACH (join, block->joins)
        conjuncts_add(arena, (*join)->on, &conditions);
    conjuncts_add(arena, block->select->where, &conditions);
    conjuncts_add(arena, block->select->having, &conditions);
    return conditions;
}
