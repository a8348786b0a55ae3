/*
 * Scalar functions and operators: what they are called, what they yield and what they compute.
 *
 * Operators are functions with these names:
 *   + - * / % & | << >> ||   with two arguments, and - ~ with one
 *   div, ^ (MySQL's exclusive or, PostgreSQL's power), # (PostgreSQL's exclusive or)
 *   "op like", "op ilike" (text, pattern[, escape]); "op glob" (text, pattern)
 *   "op interval"  (date, amount, unit): date + INTERVAL amount unit, the unit as "day", "month"...
 *   "op days between"   (a, b): PostgreSQL's a - b for dates
 *   "op trim"      ('leading' | 'trailing' | 'both', text[, what to remove])
 *   "op extract"   (field, date), the field in lower case
 * The binder also makes conversions explicit:
 *   "op cast"      CAST(x AS target); also a dialect's implicit conversion to the target
 *   "op store"     x as a column of the target type stores it, where that is not a cast
 *   "op number"    x as arithmetic reads it: '12ab' is 12, and a MySQL date is 20240305
 *   "op hidden digits"   x, which MySQL may here compare with digits that `=` would round away
 *   "op numeric affinity", "op text affinity"   as SQLite applies them before comparing
 * An operator on arrays, documents or intervals is "op" and its sign, as in "op ->>".
 * COALESCE, IFNULL, NULLIF, IF, IIF and ISNULL are not here: the binder makes conditionals of them.
 */
#pragma once

#include "base/error.h"
#include "sql/value/settings.h"
#include "sql/value/type.h"

typedef enum {
    CALL_DONE,
    CALL_FAILS,  /* the engine raises an error */
    CALL_UNSURE, /* engines or their versions differ here, or the model does not reach this far */
} CallStatus;

typedef struct {
    Arena *arena; /* for the result's bytes */
    const Dialect *dialect;
    const Value *args;
    const Type *types; /* the arguments' static types */
    int count;
    Collation collation; /* of the arguments, for functions that compare text */
    const Type *type;    /* of the result */
    const Type *target;  /* of a cast, or the result of a function with a prototype */
    Settings settings;   /* a call that needs one which is NULL is unsure */
    Value result;
    unsigned settings_read;
    const char *problem; /* static text; set with any status but CALL_DONE */
    ErrorCode failure;   /* with CALL_FAILS */
    CallStatus status;   /* for the implementations: that of the first problem */
    int variant;         /* for the implementations: that of the Function */
} Call;

/* What the binder knows of a call. */
typedef struct {
    const Dialect *dialect;
    const TypeKind *types;
    const Value *const *constants; /* NULL for each argument that is not a constant */
    int count;
    const Type *target;
    TypeKind result; /* must admit every value that the call can yield */
    bool total;      /* set if, for these types, the call is total although the Function is not */
    bool zoned;      /* set if the result is an instant although no argument is */
    const Type *whole_types; /* of the arguments; NULL if only their kinds are known */
} Signature;

typedef enum {
    SIGNATURE_VALID,
    SIGNATURE_INVALID,    /* the engine rejects these types */
    SIGNATURE_UNMODELLED, /* such as date('now'), or a format that is not known here */
} SignatureStatus;

/* Meanings that the solver or the search for data knows. Any other function is a black box. */
typedef enum {
    OPERATION_OTHER,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_QUOTIENT, /* MySQL's DIV */
    OPERATION_REMAINDER,
    OPERATION_NEGATE,
    OPERATION_ABS,
    OPERATION_SIGN,
    OPERATION_ROUND, /* a tie goes away from zero; in the servers, a real's goes to even */
    OPERATION_FLOOR,
    OPERATION_CEILING,
    OPERATION_LEAST, /* skips NULL arguments, unless the function is strict */
    OPERATION_GREATEST,
    OPERATION_CAST,
    OPERATION_TO_NUMBER,
    OPERATION_NUMERIC_AFFINITY,
    OPERATION_TEXT_AFFINITY,
    OPERATION_CLOCK,
    OPERATION_BUILD,    /* writes its arguments into an array or a document */
    OPERATION_MEMBER,   /* x = ANY (array) */
    OPERATION_ENTRY,    /* what a document or an array has at a position, for a row of its own */
    OPERATION_PATH,     /* what a document has at a key, an index or a path */
    OPERATION_CONTAINS, /* whether a document has a part or a key */
    OPERATION_DOCUMENT, /* any other function of a document */
    OPERATION_REGEX,
    OPERATION_PATTERN,      /* the operators LIKE, ILIKE and GLOB */
    OPERATION_ADD_INTERVAL, /* "op interval" */
    OPERATION_DAYS_BETWEEN, /* datediff(a, b), which PostgreSQL spells date - date */
    OPERATION_DAY_NUMBER,   /* julianday, to_days: the days since some epoch */
    OPERATION_DATE,         /* date(x), with SQLite's modifiers */
} Operation;

static inline bool operation_is_arithmetic(Operation operation) {
    return operation >= OPERATION_ADD && operation <= OPERATION_ABS;
}

typedef struct {
    const char *name;  /* in lower case */
    unsigned dialects; /* DialectId bits */
    int least_arguments;
    int most_arguments;
    bool strict;   /* any NULL argument gives NULL, and `apply` never sees one */
    bool total;    /* yields NULL only for a NULL argument */
    bool fallible; /* some arguments make it fail, whatever their types' widths */
    Operation operation;
    SignatureStatus (*check)(Signature *signature);
    CallStatus (*apply)(Call *call); /* only for function_call */
    int variant;                     /* tells apart the entries that share an `apply` */
    const char *prototype;           /* for a function of whole types; see plan/bind_overload.c */
} Function;

/* NULL if the dialect has no function of that name (in lower case) for so many arguments. */
const Function *function_find(const Dialect *dialect, const char *name, int count);

/* Each function of every dialect in turn, from 0; NULL after the last. */
const Function *function_at(int index);

/* The name for people, as `like` for "op like". */
const char *function_spoken_name(const char *name);

/* Whether the dialect's engine has a built-in function of that name, modelled here or not. */
bool function_exists(const Dialect *dialect, const char *name);

/* Whether it has one that is not modelled, or not for every number of arguments. */
bool function_is_listed(const Dialect *dialect, const char *name);

/* Computes call->result. The same arguments always give the same result. */
CallStatus function_call(const Function *function, Call *call);

/* A type for values of both types; TYPE_ANY if they have nothing in common. */
TypeKind type_union(const Dialect *dialect, TypeKind a, TypeKind b);
