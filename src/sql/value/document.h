/*
 * JSON. Jansson will not do here: engines keep the digits of a number, repeated keys, and in some
 * types every space.
 */
#pragma once

#include "sql/value/structure.h"

typedef enum {
    DOCUMENT_NULL,
    DOCUMENT_BOOLEAN,
    DOCUMENT_NUMBER,
    DOCUMENT_STRING,
    DOCUMENT_ARRAY,
    DOCUMENT_OBJECT,
} DocumentKind;

typedef struct Document Document;

typedef struct {
    const Document *key; /* a string; NULL in an array */
    Document *value;
} DocumentEntry;

struct Document {
    DocumentKind kind;
    const char *text;    /* a string's characters; any other scalar as it is written */
    const char *written; /* in the text that was parsed, without a terminator; or NULL */
    int length;
    LIST(DocumentEntry) entries;
};

static inline bool document_is_scalar(const Document *document) {
    return document->kind < DOCUMENT_ARRAY;
}

/* By RFC 8259. The document refers to the text. */
ParseStatus document_parse(Arena *arena, const char *text, Document **document);

Document *document_new(Arena *arena, DocumentKind kind, const char *text);

/* The value of the last entry with the key; NULL if there is none, or this is no object. */
Document *document_find(const Document *object, const char *key);

/* A negative index counts from the end. NULL if there is none, or this is no array. */
Document *document_at(const Document *array, int64_t index);

/* Numbers are equal by value. An array or an object equals no scalar. */
bool document_scalars_equal(Arena *arena, const Document *a, const Document *b);

/* Whether MySQL keeps its numbers and its strings as they are written, and no key is repeated. */
bool document_is_plain(const Document *document);

typedef enum {
    LAYOUT_WRITTEN, /* as it was parsed */
    LAYOUT_COMPACT, /* the same without white space, as SQLite writes */
    LAYOUT_NORMAL,  /* as jsonb and MySQL write: shorter keys first, each once */
    LAYOUT_KEY,     /* the same, and no number ends in a needless zero */
} DocumentLayout;

/* NULL if the layout would respell a number with an exponent, or -0. */
const char *document_write(Arena *arena, const Document *document, DocumentLayout layout);

/* The text as a JSON string. */
const char *document_quote(Arena *arena, const char *text);

/* A key, or else an index, which counts from the end if it is negative. */
typedef struct {
    const char *key;
    int index;
} PathStep;

typedef LIST(PathStep) DocumentPath;

/* The paths such as $.a."b c"[0] that SQLite and MySQL read alike. False for any other text. */
bool document_parse_path(Arena *arena, const char *text, DocumentPath *path);
