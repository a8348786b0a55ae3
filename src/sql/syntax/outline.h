/*
 * The parts of a query that can be replaced one at a time. They are found by its keywords, commas
 * and brackets alone, so the query need not be one that the parser can read.
 */
#pragma once

#include "sql/syntax/lexer.h"

typedef enum {
    OUTLINE_ITEM,      /* of a select list whose values no comparison needs */
    OUTLINE_TABLE,     /* in FROM, with its alias */
    OUTLINE_CONDITION, /* an operand of AND or OR in WHERE, ON or HAVING */
    OUTLINE_CLAUSE,    /* one that a query can do without, with its keywords */
} OutlineKind;

typedef struct {
    OutlineKind kind;
    const Token *first;
    const Token *last;
    bool is_compound; /* a condition in brackets, which has others inside */
} OutlinePart;

typedef LIST(OutlinePart) OutlinePartList;

/* Each part comes after those inside it. Past the parser's limit on nesting, there are none. */
OutlinePartList outline_query(Arena *arena, TokenList tokens);

/* Only the conditions that have no AND or OR of their own. */
OutlinePartList outline_conditions(Arena *arena, const Dialect *dialect, const Source *source);

static inline Span outline_span(const OutlinePart *part) {
    return (Span){part->first->span.start, part->last->span.end};
}
