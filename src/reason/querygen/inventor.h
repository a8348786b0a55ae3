/* What the inventor's files share. */
#pragma once

#include "base/random.h"
#include "reason/querygen/invent.h"

/* Flavours of SQL are the DialectId bits, and one more for the conservative subset. */
enum {
    STANDARD = 1 << 3,
    SERVERS = POSTGRES | MYSQL,
    LOOSE = SQLITE | MYSQL, /* a condition is a number, and types mix */
    EVERY = ANY_DIALECT | STANDARD,
    QUOTIENT = 1 << 4, /* marks a form that InventOptions.no_quotients rules out */
    WIDE = 1 << 5,     /* marks one that needs InventOptions.wide */
};

/* Values of one sort can be compared with each other. */
typedef enum {
    SORT_INTEGER,
    SORT_FRACTION,
    SORT_TEXT,
    SORT_DATE,
    SORT_MOMENT,
    SORT_TRUTH,
    SORT_UUID, /* this and the next two only with InventOptions.wide */
    SORT_ARRAY,
    SORT_DOCUMENT,
    SORT_COUNT,
} Sort;

/* A column's name, or an expression that serves as one. */
typedef struct {
    const char *sql;
    Sort sort;
    bool local; /* in a subquery it would mean something else */
    bool is_computed;
    bool is_needed; /* an INSERT that leaves it out fails */
} InventedColumn;

typedef LIST(InventedColumn) InventedColumns;

/* A table, a view, a CTE or a query. A column's name implies its sort, so that USING is typed. */
typedef struct {
    const char *sql;
    InventedColumns fields;
    InventedColumns key; /* of a table, if it has one */
} InventedTable;

/* What an expression may use where it stands. */
typedef struct {
    InventedColumns own;
    InventedColumns outer;
    int height;  /* how many operators may still be stacked */
    int nesting; /* how many queries may still be nested */
} ExprContext;

struct Inventor {
    Arena *arena;
    InventOptions options;
    unsigned flavour;
    Random random;
    const char *schema;
    LIST(InventedTable) relations;
    int table_count; /* the relations start with these */
    int names;       /* how many aliases this query has made */
    int fuel;        /* how many more subqueries it may have */
};

/* One way to write something; see template.c for the holes. A table ends with {0}. */
typedef struct {
    int weight;
    unsigned flavours;
    const char *template;
    Sort sort; /* of the result, in tables that mix sorts */
} SqlForm;

/* forms.c */
extern const SqlForm *const OPERATIONS[SORT_COUNT];
extern const SqlForm ALIKE[], SUBQUERY_TESTS[], GROUP_KEYS[], FOLDS[], WINDOW_CALLS[], FRAMES[];

/* template.c */
bool inventor_chance(Inventor *inventor, unsigned flavours, int percent);
const SqlForm *invent_form(Inventor *inventor, const SqlForm *forms);

/* `alike` is the sort of the holes that name none. */
const char *invent_text(Inventor *inventor, ExprContext place, const char *template, Sort alike);
const char *invent_expr(Inventor *inventor, ExprContext place, Sort sort);

/* One of the fields with that sort, or NULL. SORT_COUNT stands for any. */
const InventedColumn *invent_field(Inventor *inventor, InventedColumns fields, Sort sort);

/* Mostly the sort of some field at hand. */
Sort invent_sort(Inventor *inventor, ExprContext place);

/* One of the alternatives in a template with no holes. */
const char *invent_choice(Inventor *inventor, const char *template);

/* invent_schema.c: an inventor with no relations yet. */
Inventor *inventor_start(Arena *arena, InventOptions options, uint64_t seed);

/* A name for a column of the sort that none of `taken` has. */
const char *invent_column_name(Inventor *inventor, InventedColumns taken, Sort sort);
const char *fields_joined(Inventor *inventor, InventedColumns fields);

/* invent_from.c: gives the clause without its keyword, and sets `place->own`. */
const char *invent_from(Inventor *inventor, ExprContext *place);

/* invent_query.c */
typedef enum {
    USE_RESULT,
    USE_TABLE,   /* its columns need names */
    USE_OPERAND, /* of a set operation: named, and with no ORDER BY */
    USE_MEMBERS, /* of IN, ANY or EXISTS */
    USE_VALUE,   /* it has at most one row */
} QueryUse;

/* A query inside `around`, with columns of the sorts of `shape`, or any if that is empty. */
InventedTable invent_subquery(Inventor *inventor, ExprContext around, InventedColumns shape,
                              QueryUse use);
