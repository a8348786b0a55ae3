/* The patterns of LIKE and GLOB, taken apart. */
#pragma once

#include "sql/plan/plan.h"

typedef enum {
    PIECE_LITERAL,
    PIECE_ONE, /* _ or ? */
    PIECE_RUN, /* % or * */
    PIECE_SET, /* such as [a-z] */
} PieceKind;

typedef struct {
    PieceKind kind;
    char literal;
    bool negated;        /* a set takes all but its members */
    const char *members; /* of a set, with its ranges spelt out */
} Piece;

typedef LIST(Piece) Pattern;

typedef struct {
    bool is_glob;
    char escape; /* zero for none */
} PatternSyntax;

/* False unless the text is ASCII, closes its sets and does not end in its escape. */
bool pattern_parse(Arena *arena, const char *text, PatternSyntax syntax, Pattern *pattern);

/* How a call of OPERATION_PATTERN reads its pattern. False if its escape is not a plain constant.
 */
bool pattern_syntax_of(const Dialect *dialect, const Expr *call, PatternSyntax *syntax);

/* The pattern that takes just this text, with anything before or after it where asked. */
Pattern pattern_around(Arena *arena, bool open_start, const char *text, bool open_end);
