/*
 * The blocks of a statement with their clauses, tables and aliases. They are found by keywords,
 * commas and brackets alone, so the statement need not be one that the parser can read.
 */
#pragma once

#include "sql/plan/catalog.h"
#include "sql/syntax/lexer.h"

/* The tokens from `first` up to, and without, `end`. All zeroes is an absent one. */
typedef struct {
    const Token *first;
    const Token *end;
} Passage;

typedef LIST(Passage) PassageList;

typedef enum {
    SECTION_ITEMS, /* also of RETURNING */
    SECTION_TARGET,
    SECTION_SET,
    SECTION_FROM,
    SECTION_WHERE,
    SECTION_GROUP,
    SECTION_HAVING,
    SECTION_WINDOW,
    SECTION_ORDER,
    SECTION_LIMIT, /* this and the next two with their keywords */
    SECTION_LOCK,
    SECTION_BRANCHES, /* of an upsert or a MERGE */
    SECTION_OTHER,
    SECTION_COUNT,
} Section;

typedef struct {
    Passage value;
    const Token *alias;
} SketchItem;

typedef struct {
    Passage whole;
    const Token *name;    /* of the table or the function; NULL for a derived table */
    const Token *bracket; /* of the query or the arguments; NULL for a table */
    const Token *alias;
    const Token *columns; /* the bracket of the columns' aliases, or of an INSERT's columns */
    bool is_qualified;
    bool is_lateral;
    bool is_target;
    bool is_numbered; /* WITH ORDINALITY */
} SketchTable;

typedef struct {
    const Token *name;
    const Token *columns;
    const Token *bracket;
    Passage scope; /* from WITH to the end of its query */
    bool is_recursive;
} SketchCte;

typedef enum {
    BLOCK_SELECT,
    BLOCK_VALUES,
    BLOCK_TAIL, /* a query in brackets, or the ORDER BY and LIMIT of a compound */
    BLOCK_INSERT,
    BLOCK_UPDATE,
    BLOCK_DELETE,
    BLOCK_MERGE,
} BlockKind;

typedef struct SketchBlock SketchBlock;
struct SketchBlock {
    BlockKind kind;
    Passage whole;
    Passage reach;        /* where its names may be seen from: that, or all of a compound */
    const Token *bracket; /* the one around it; NULL at the top */
    const SketchBlock *first_operand; /* of its compound, or itself */
    const SketchBlock *source;        /* of an INSERT: its first operand */
    Passage sections[SECTION_COUNT];
    LIST(SketchItem) items;
    LIST(SketchTable) tables;
    Passage distinct_on;
    bool is_distinct;
    bool is_operand; /* of a compound */
    bool is_inserted;
    bool is_natural; /* one of its joins is */
};

typedef enum {
    ROLE_UNKNOWN,  /* a keyword, or a name in an expression */
    ROLE_ALIAS,    /* of an item or a table, or the AS before it */
    ROLE_DEFINED,  /* the name of a CTE, or one in a list of columns' aliases */
    ROLE_TABLE,    /* a table, a view or a CTE */
    ROLE_SCHEMA,   /* what qualifies one of those */
    ROLE_RELATION, /* a table of FROM, as after FOR UPDATE OF */
} TokenRole;

typedef struct {
    Arena *arena;
    const Catalog *catalog;
    const Source *source;
    TokenList tokens;
    TokenRole *roles;
    LIST(SketchBlock *) blocks; /* by where they start */
    LIST(SketchCte) ctes;
    bool hides_names; /* it defines or uses some in a form that is not read here */
    bool is_lost;     /* not even its blocks are certain */

    /* Of a routine, set by the caller */
    const char *trigger_rows; /* NEW and OLD as tables of a FROM; or NULL */
    bool has_variables;       /* that may hide columns */
    bool is_repeated;         /* it runs for each of several rows */
} Sketch;

/* Of statements, or of a routine's body. */
Sketch *sketch_new(Arena *arena, const Catalog *catalog, const Source *source, Span span);

static inline TokenRole sketch_role(const Sketch *sketch, const Token *token) {
    return sketch->roles[token - sketch->tokens.items];
}

/* The token before; for the first, the TOKEN_END. */
const Token *sketch_before(const Sketch *sketch, const Token *token);

/* The token after this one, or after all that it opens. */
const Token *sketch_after(const Sketch *sketch, const Token *token);

/* What a bracket encloses. */
Passage sketch_inside(const Sketch *sketch, const Token *bracket);

/* The first of these keywords outside brackets; or NULL. */
const Token *sketch_find(const Sketch *sketch, Passage passage, const char *keywords);

/* At its commas. */
PassageList sketch_split(const Sketch *sketch, Passage passage);
const char *sketch_text(const Sketch *sketch, Passage passage);

/* The innermost around the token; or NULL. */
const SketchBlock *sketch_block_at(const Sketch *sketch, const Token *token);

/* The first block that is directly in the bracket; or NULL. */
const SketchBlock *sketch_block_in(const Sketch *sketch, const Token *bracket);

/* Whether the block is all of a derived table or a CTE, or an operand of that. */
bool sketch_is_table(const Sketch *sketch, const SketchBlock *block);

/* In lower case if the dialect folds it. */
const char *sketch_name(const Sketch *sketch, const Token *token);

/* Whether both are there, and are one name. */
bool sketch_same_name(const Sketch *sketch, const Token *a, const Token *b);
bool sketch_mentions(const Sketch *sketch, Passage passage, const char *name);

/* Whether it is a name in quotes, or a word that all the dialect's servers take for one. */
bool sketch_is_name(const Sketch *sketch, const Token *token);

/* The last token of `name`, `table.name`, `*` or `table.*`; NULL for any other passage. */
const Token *sketch_column(const Sketch *sketch, Passage passage);

/* Whether a name in it that stands alone is the alias of one of the block's items. */
bool block_mentions_alias(const Sketch *sketch, const SketchBlock *block, Passage passage);

/* Whether they are sure to be one expression. */
bool passages_equal(const Sketch *sketch, Passage a, Passage b);

static inline bool passage_is_empty(Passage passage) {
    return passage.first == passage.end;
}

static inline bool passage_has(Passage passage, const Token *token) {
    return passage.first && passage.first <= token && token < passage.end;
}

static inline bool token_may_be_name(const Token *token) {
    return token->kind == TOKEN_WORD || token->kind == TOKEN_QUOTED_NAME;
}

/* Some dialect takes each of the others that the parser reserves for a name. */
static inline bool token_is_reserved_everywhere(const Token *token) {
    return token->kind == TOKEN_WORD && word_is_reserved(token->text) &&
           !token_is_keyword_in(token, "between cross exists fetch full inner left like natural "
                                       "outer right set values");
}

static inline bool block_writes(const SketchBlock *block) {
    return block->kind >= BLOCK_INSERT;
}

static inline bool block_has(const SketchBlock *block, Section section) {
    return !passage_is_empty(block->sections[section]);
}

/* sketch_lists.c: the items and the tables of a block whose sections are known. */
void sketch_read_lists(Sketch *sketch, SketchBlock *block);

/* Marks the names in a bracket as definitions, unless it gives them types too. */
void sketch_define_columns(Sketch *sketch, const Token *bracket);

/* sketch_blocks.c */
void sketch_read_blocks(Sketch *sketch);
bool sketch_holds_query(const Sketch *sketch, const Token *bracket);
