/* Finding one's way among the tokens of a draft that may not parse. Places are token indexes. */
#pragma once

#include "diagnose/invalid/draft.h"

#define COMPARISONS "=|==|<>|!=|<|<=|>|>="
#define SET_OPERATORS "UNION|INTERSECT|EXCEPT"
#define JOIN_WORDS "JOIN|INNER|LEFT|RIGHT|FULL|CROSS|NATURAL"
#define CLAUSE_WORDS "SELECT|FROM|WHERE|GROUP|HAVING|WINDOW|ORDER|LIMIT"

/* Past either end, it is the TOKEN_END. */
const Token *token_at(const Draft *draft, int at);

/* Whether the word, or the token, is one of the keywords or symbols that bars part. */
bool is_one_of(const char *word, const char *choices);
bool sees(const Draft *draft, int at, const char *choices);

/* A word that is not reserved, or a quoted name. */
bool sees_name(const Draft *draft, int at);

/* A number or a string. */
bool sees_literal(const Draft *draft, int at);

/* The name of an aggregate function. */
bool sees_aggregate(const Draft *draft, int at);

/* The end of the text, or of a statement. */
bool sees_end(const Draft *draft, int at);

/* From `first` up to, not including, `end`. */
Span tokens_span(const Draft *draft, int first, int end);
const char *tokens_text(const Draft *draft, int first, int end);

/* The first token that ends after a byte. */
int token_after(const Draft *draft, int offset);

/* The next token, passing over a bracketed group or a CASE as a whole. */
int skip_token(const Draft *draft, int at);

/* The first of `choices` from `at` on that is outside brackets, or else where this level ends. */
int find_ahead(const Draft *draft, int at, const char *choices);

/* The last of `choices` before `at` at its level, or else the bracket that opens it, or -1. */
int find_behind(const Draft *draft, int at, const char *choices);

/* The keyword of the clause that `at` is in, with ON as one; -1 if there is none. */
int clause_of(const Draft *draft, int at);

/* Past a literal, name, call, CASE or bracketed group; `at` itself if none starts there. */
int operand_end(const Draft *draft, int at);

/* Past operands with arithmetic between them. */
int arithmetic_end(const Draft *draft, int at);

/* Whether a call of an aggregate is among the tokens, outside any subquery. */
bool has_aggregate(const Draft *draft, int first, int end);

/* The byte from which to remove a clause: the space before it goes too, but a comment stays. */
int clause_start(const Draft *draft, int keyword);

/* Edits that add a clause after the token before `at`, laid out as the others are. */
EditList add_clause(const Draft *draft, int at, const char *clause);
