/* A query as text to be edited: its syntax, and which tables and columns each SELECT can name. */
#pragma once

#include "diagnose/trace/outline.h"
#include "sql/plan/resolve.h"
#include "sql/plan/schema.h"

/* One SELECT. */
typedef struct {
    const AstQuery *query;
    const AstSelect *select;
    Outline outline;
    FromItemList ranges;
    AstFromList joins;
    bool qualifies; /* its select list writes t.column */
} Block;

typedef struct {
    Arena *arena;
    const Schema *schema;
    const Source *source;
    TokenList tokens;
    const AstStatement *syntax;
    SelectScopeList scopes;
    LIST(Block) blocks; /* each before those inside it */
} ParsedQuery;

/* NULL if it does not parse. */
ParsedQuery *parsed_read(Arena *arena, const Schema *schema, const char *sql);

const char *parsed_text(const ParsedQuery *parsed, Span span);

/* NULL if the query is no plain SELECT. */
const Block *parsed_block_of(const ParsedQuery *parsed, const AstQuery *query);

/* The innermost SELECT around the span, or NULL. */
const Block *parsed_block_at(const ParsedQuery *parsed, Span span);

/* The clause that holds the span, such as "WHERE" or "ON"; NULL if none does. */
const char *parsed_clause_at(const ParsedQuery *parsed, Span span);

/* What follows the clause's keyword; empty if there is no such clause. */
Span parsed_clause_body(const ParsedQuery *parsed, const Outline *outline, Clause clause);

/* The table that a column belongs to or is qualified by; else NULL, as for other expressions. */
const FromItem *parsed_resolve(const ParsedQuery *parsed, const AstExpr *column);

/* A string, or a name in double quotes that stands for one. */
bool parsed_is_text(const ParsedQuery *parsed, const AstExpr *expr);

/* The column's name, with the range's before it if `qualified`. */
const char *parsed_column(const ParsedQuery *parsed, const FromItem *range, const char *column,
                          bool qualified);

/* How many of its ranges are this table; for NULL, how many are no table. */
int block_count_uses(const Block *block, const CatalogTable *table);

/* Whether the block must, or would by its habit, write the column with its table. */
bool block_qualifies(const Block *block, const char *column);

/* Adds the conditions that AND connects in one, which may be NULL. */
void conjuncts_add(Arena *arena, AstExpr *condition, AstExprList *conditions);

/* The conditions that AND connects in a block's ON, WHERE and HAVING. */
AstExprList block_conditions(Arena *arena, const Block *block);

/* translate.c */

/* How the tables of a SELECT of the reference stand to those of one of the user's. */
typedef struct Pairing {
    const ParsedQuery *from;
    const Block *source;
    const ParsedQuery *to;
    const Block *target;
    bool crossed;                /* a table that both name several times is paired in reverse */
    const struct Pairing *outer; /* that of the SELECTs around these; may be NULL */
} Pairing;

/* The target's range that stands for the source's, or else any that has the column; or NULL. */
const FromItem *pairing_counterpart(const Pairing *pairing, const FromItem *range,
                                    const char *column);

/* A text that is equal for expressions that say the same. `side` is the query that has this one. */
const char *pairing_key(const Pairing *pairing, const ParsedQuery *side, const AstExpr *expr);

/* That of a column of the target's. */
const char *column_key(Arena *arena, const FromItem *range, const char *column);

/* Whether the keys of the target's expression and of the source's are equal. */
bool pairing_same(const Pairing *pairing, const AstExpr *own, const AstExpr *theirs);

/* A span of the source block with the target's names, and with its aliases written out. */
const char *translate_span(const Pairing *pairing, Span span);

/* The same for a term of GROUP BY or ORDER BY, which may be the number of a column. */
const char *translate_term(const Pairing *pairing, const AstExpr *term);

/* The same for what follows a clause's keyword; NULL if the source has no such clause. */
const char *translate_clause(const Pairing *pairing, Clause clause);
