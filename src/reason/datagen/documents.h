/* Candidates for columns whose values have parts: arrays, JSON documents and intervals. */
#pragma once

#include "reason/datagen/candidates.h"
#include "sql/value/document.h"

/* A place in a document that a statement looks at. */
typedef struct {
    DocumentPath path;
    TextList wanted; /* as JSON: what it compares that part with */
} Reading;

typedef LIST(Reading) ReadingList;

/* The part of a column's documents that an expression's value comes from. */
typedef struct {
    const Expr *root; /* the expression that gives the documents; NULL if it reads none */
    Reading reading;
    bool is_measure; /* the value only tells of that part, as its length does */
} Origin;

bool readings_coincide(const Reading *a, const Reading *b);

Origin origin_of(Arena *arena, const Expr *expr);

/* Adds what a part must be to meet `other` in a comparison, a pattern or a cast. */
void reading_add_peer(Arena *arena, Reading *reading, const Expr *other, ValueList constants);

/* Adds a value of each kind that is named, as in jsonb_typeof(part) = 'array'. */
void reading_add_kinds(Arena *arena, Reading *reading, ValueList names);

/* What a call that looks for a key or a part inside its argument would find there. */
ReadingList readings_of_search(Arena *arena, const Expr *call, Reading inside);

/* Whether columns of these types can share their candidates. Text may be read as JSON. */
bool shapes_match(const Type *a, bool a_is_read, const Type *b, bool b_is_read);

/* As family_grow_candidates, for members of any one shape. */
void family_grow(Arena *arena, const Dialect *dialect, Family *family, SeedList seeds,
                 ReadingList readings);
