#include "goal/sketch.h"

#include "base/source.h"
#include "inquiry/edit.h"
#include "sql/parse.h"
#include "sql/print.h"
#include "witness/stage_text.h"

const char *sketch_text(const Sketch *sketch, Span span) {
    return print_span(sketch->arena, sketch->source, span);
}

static Block read_block(const Sketch *sketch, const AstQuery *query) {
    Block block = {query, &query->select, outline_of(sketch->tokens, query)};
    AstFromList tables = outline_tables(sketch->arena, query->select.from);
    LIST_FOREACH (table, tables) {
        Name name = outline_table_name(*table);
        Columns columns = columns_of_from(sketch->arena, sketch->schema, sketch->syntax, *table);
        LIST_PUSH(sketch->arena, &block.ranges,
                  (Range){*table, name.text, name.text ? sketch_text(sketch, name.span) : NULL,
                          columns.table, columns.names});
    }
    for (AstFrom *join = query->select.from; join && join->kind == FROM_JOIN; join = join->left)
        LIST_PUSH(sketch->arena, &block.joins, join);
    LIST_FOREACH (item, query->select.items) {
        AstExprList nodes = outline_nodes(sketch->arena, item->expr);
        LIST_FOREACH (node, nodes)
            block.qualifies = block.qualifies || (*node)->table.text;
    }
    return block;
}

Sketch *sketch_read(Arena *arena, const Schema *schema, const char *sql) {
    const Source *source = source_from_text(arena, "edit", sql);
    Sketch *sketch = ARENA_NEW(arena, Sketch);
    *sketch = (Sketch){arena, schema, source,
                       .syntax = parse_statement(arena, schema->dialect, source,
                                                 source_span(source), &(Error){0})};
    if (!sketch->syntax)
        return NULL;
    lex(arena, schema->dialect, source, source_span(source), &sketch->tokens, &(Error){0});
    LIST_FOREACH (query, sketch->syntax->queries)
        if ((*query)->kind == QUERY_SELECT)
            LIST_PUSH(arena, &sketch->blocks, read_block(sketch, *query));
    return sketch;
}

/* Without its WITH clause, whose queries cannot see its tables. */
static Span body_of(const Block *block) {
    return (Span){block->select->keyword.start, block->query->span.end};
}

const Block *sketch_block_at(const Sketch *sketch, Span span) {
    for (int i = sketch->blocks.count - 1; i >= 0; i--)
        if (span_contains(body_of(&sketch->blocks.items[i]), span))
            return &sketch->blocks.items[i];
    return NULL;
}

const char *sketch_clause_at(const Sketch *sketch, Span span) {
    const Block *block = sketch_block_at(sketch, span);
    if (!block)
        return "the query";
    LIST_FOREACH (join, block->joins)
        if ((*join)->on && span_contains((*join)->on->span, span))
            return "ON";
    for (Clause clause = CLAUSE_SELECT; clause < CLAUSE_COUNT; clause++)
        if (span_contains(block->outline.clauses[clause], span))
            return clause_keyword(clause);
    return "the query";
}

bool range_has(const Range *range, const char *column) {
    return names_find(range->columns, column) != NULL;
}

bool block_qualifies(const Block *block, const char *column) {
    int owners = 0;
    LIST_FOREACH (range, block->ranges)
        owners += range_has(range, column);
    return block->qualifies || owners > 1;
}

const Range *sketch_resolve(const Sketch *sketch, const AstExpr *column) {
    for (int i = sketch->blocks.count - 1; i >= 0; i--) {
        const Block *block = &sketch->blocks.items[i];
        if (!span_contains(body_of(block), column->span))
            continue;
        LIST_FOREACH (range, block->ranges)
            if (!span_contains(range->from->span, column->span) &&
                (column->table.text ? names_equal(range->name, column->table.text)
                                    : range_has(range, column->name.text)))
                return range;
    }
    return NULL;
}

bool sketch_is_text(const Sketch *sketch, const AstExpr *expr) {
    return expr->kind == AST_STRING ||
           (expr->kind == AST_COLUMN && expr->name.quote == '"' && !expr->table.text &&
            sketch->schema->dialect->quoted_name_may_be_text && !sketch_resolve(sketch, expr));
}

const char *sketch_column(const Sketch *sketch, const Range *range, const char *column,
                          bool qualified) {
    const char *prefix =
        qualified && range->written ? arena_printf(sketch->arena, "%s.", range->written) : "";
    /* A name that the query already writes bare needs no quotes. */
    LIST_FOREACH (token, sketch->tokens)
        if (token->kind == TOKEN_WORD && schema_same_name(sketch->schema, token->text, column) &&
            !word_is_reserved(column))
            return arena_printf(sketch->arena, "%s%s", prefix, token->text);
    return arena_printf(sketch->arena, "%s%s", prefix,
                        respell_name(sketch->arena, sketch->schema->dialect, column));
}

static void add_conditions(Arena *arena, AstExpr *condition, AstExprList *conditions) {
    AstExprList operands = outline_operands(arena, condition, "and");
    LIST_FOREACH (operand, operands)
        LIST_PUSH(arena, conditions, *operand);
}

AstExprList block_conditions(Arena *arena, const Block *block) {
    AstExprList conditions = {0};
    LIST_FOREACH (join, block->joins)
        add_conditions(arena, (*join)->on, &conditions);
    add_conditions(arena, block->select->where, &conditions);
    add_conditions(arena, block->select->having, &conditions);
    return conditions;
}
