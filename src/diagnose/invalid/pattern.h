/*
 * Rewrites as data: a pattern over tokens, and a template for what replaces them.
 *
 * A pattern's items are parted by spaces:
 *   A|B    one of these keywords or symbols      [A|B]  the same, or nothing
 *   $:A|B  the same, captured                    'a'    this string
 *   $n  a number   $s  a string   $w  a name     $o  an operand
 *   $a  arithmetic with no aggregate             $g  arithmetic with one
 *   $e  any expression, up to a comma or the next item
 *   $l  everything up to the closing bracket     |  the end of the clause
 * Captures count from 1. In a template:
 *   $1  the capture as written                   #1  the same, in brackets unless an operand
 *   @1  its first token without quotes           ~1  its comma-parted items, with || between
 *   {...} around the whole: brackets, where the neighbours call for them
 */
#pragma once

#include "diagnose/invalid/tokens.h"

enum { MOST_CAPTURES = 5 };

typedef struct {
    int first;
    int end;
} TokenRange;

typedef struct {
    TokenRange whole;
    TokenRange captures[MOST_CAPTURES + 1];
    int count;
} Match;

static inline Span match_span(const Draft *draft, const Match *match) {
    return tokens_span(draft, match->whole.first, match->whole.end);
}

/* Finds a match whose own words, not what they enclose, are what the engine stumbled on. */
bool pattern_find(const Draft *draft, const char *pattern, Match *match);

enum { NOT_MYSQL = SQLITE | POSTGRES, NOT_POSTGRES = SQLITE | MYSQL, SERVERS = POSTGRES | MYSQL };

typedef struct {
    unsigned dialects; /* in which it is wrong */
    const char *pattern;
    const char *template; /* NULL if there is no sure translation; `advice` then says what to do */
    const char *advice;   /* with a template: where the meaning may differ, or NULL; marked N_ */
} Rewrite;

/* As pattern_find, if the rewrite is for the draft's dialect. */
bool rewrite_find(const Draft *draft, const Rewrite *rewrite, Match *match);

/* Completes `repair`, which has a rule, a cost and a message, and offers it. */
void rewrite_offer(Draft *draft, const Rewrite *rewrite, const Match *match, Repair repair);
