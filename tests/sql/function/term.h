/* Expressions for tests: their SQL beside their type and their value in the model. */
#pragma once

#include "sql/plan/plan.h"

typedef struct {
    const char *sql;
    TypeKind type;
    Value value;
    bool is_constant;  /* a bare literal, which the binder would show to `check` */
    const Type *whole; /* of a call's result; NULL for the type that a literal would have */
} Term;

/*
 * Reads a short spelling: NULL, true, 12, 1.5 (as the dialect types it), 1.5e0 (a real),
 * 'literal', "text as from a column", x'bytes as they are', or a bare 2024-03-05,
 * 2024-03-05T14:30:00 or 14:30:00 (as from a column of that type).
 */
Term term_read(Arena *arena, const Dialect *dialect, const char *spelling);

/* Reads a type such as decimal(5,2) as the target of a cast. */
Type term_read_target(const Dialect *dialect, const char *spelling);

enum { MOST_TERMS = 8 };

typedef struct {
    Signature signature;
    Call call;
    ExprList args;
} Application;

/* What the binder and the evaluator would pass for these arguments. */
Application application_of(Arena *arena, const Dialect *dialect, const Term *terms, int count,
                           const Type *target);

/* They check the signature, and give the call its result's type if it is valid. */
SignatureStatus application_bind(Application *application, const Function *function);
SignatureStatus application_bind_fold(Application *application, const AggregateFunction *aggregate);
