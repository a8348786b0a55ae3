/* The rules by which the commit data set's evaluator reads a line of C. They go by text alone. */
#pragma once

#include "pgcover/patch/tree.h"

/* It starts with a star, or with the opening of a comment. */
bool line_is_comment(const char *code);

/* The evaluator's guess: a type word or a capital first, and then no call or assignment. */
bool line_is_declaration(const char *code);

/* Neither of those, nor empty, a lone closing brace or a `return`. */
bool line_is_meaningful(const char *code);

/* A lone brace, `else`, `break`, `continue` or `goto`. */
bool line_is_control(const char *code);

typedef struct {
    int line;         /* whose counter the evaluator reads */
    const char *type; /* "exact", "fuzzy" or "line_only" */
} EvaluatorMatch;

/*
 * Where the evaluator looks for a target: at the given line if the text is there, else within five
 * lines, else at the given line whatever it holds. ("gcov_not_found", for a file with no coverage
 * data, is for the caller to say.)
 */
EvaluatorMatch evaluator_match(Tree *tree, const char *file, int given_line, const char *code);
