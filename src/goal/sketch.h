/* A query as text to be edited: its syntax, and which tables and columns each SELECT can name. */
#pragma once

#include "inquiry/columns.h"

/* A table, view or derived table in a FROM clause. */
typedef struct {
    const AstFrom *from;
    const char *name;    /* what the query calls it; may be NULL */
    const char *written; /* that name as it is spelt */
    const Table *table;  /* NULL unless it is one of the schema's */
    TextList columns;    /* as far as they are known */
} Range;

/* One SELECT. */
typedef struct {
    const AstQuery *query;
    const AstSelect *select;
    Outline outline;
    LIST(Range) ranges;
    AstFromList joins;
    bool qualifies; /* its select list writes t.column */
} Block;

typedef struct {
    Arena *arena;
    const Schema *schema;
    const Source *source;
    TokenList tokens;
    const AstStatement *syntax;
    LIST(Block) blocks; /* each before those inside it */
} Sketch;

/* NULL if it does not parse. */
Sketch *sketch_read(Arena *arena, const Schema *schema, const char *sql);

const char *sketch_text(const Sketch *sketch, Span span);

/* The innermost SELECT around the span, or NULL. */
const Block *sketch_block_at(const Sketch *sketch, Span span);

/* The clause that holds the span, such as "WHERE" or "ON". */
const char *sketch_clause_at(const Sketch *sketch, Span span);

/* The table that a column belongs to, in its own SELECT or one around it; or NULL. */
const Range *sketch_resolve(const Sketch *sketch, const AstExpr *column);

/* A string, or a name in double quotes that stands for one. */
bool sketch_is_text(const Sketch *sketch, const AstExpr *expr);

/* The column's name, with the range's before it if `qualified`. */
const char *sketch_column(const Sketch *sketch, const Range *range, const char *column,
                          bool qualified);

bool range_has(const Range *range, const char *column);

/* Whether the block must, or would by its habit, write the column with its table. */
bool block_qualifies(const Block *block, const char *column);

/* Without the brackets that the expression's own span includes. */
static inline Span column_span(const AstExpr *column) {
    return (Span){(column->table.text ? column->table : column->name).span.start,
                  column->name.span.end};
}

/* The conditions that AND connects in a block's ON, WHERE and HAVING. */
AstExprList block_conditions(Arena *arena, const Block *block);

/* translate.c */

/* How the tables of a SELECT of the reference stand to those of one of the user's. */
typedef struct {
    const Sketch *from;
    const Block *source;
    const Sketch *to;
    const Block *target;
    bool crossed; /* a table that both name several times is paired in reverse */
} Pairing;

/* A span of the source block with the target's names, and with its aliases written out. */
const char *translate_span(const Pairing *pairing, Span span);

/* The same for a term of GROUP BY or ORDER BY, which may be the number of a column. */
const char *translate_term(const Pairing *pairing, const AstExpr *term);
