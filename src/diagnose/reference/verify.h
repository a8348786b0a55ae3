/*
 * Whether a query meets the goal. It meets a reference if the reference allows each of its results:
 * where SQL leaves the reference a choice, any will do, and where it leaves none, there must be
 * none.
 */
#pragma once

#include "diagnose/reference/goal.h"

/* A longer result is not compared. */
enum { MOST_COMPARED_ROWS = 200000 };

typedef struct {
    const Analysis *analysis;
    const Source *reference; /* NULL if there are only expected rows */
    Comparison comparison;
    bool hints;
    const Result *wanted; /* on the user's rows; NULL if that is not known */
    bool untyped;         /* `wanted` comes from CSV, so results go through expected_loosen */
    bool writes;          /* the query or the reference does */
} GoalTarget;

typedef struct {
    GoalVerdict verdict;
    const char *against;
    TextList limits;

    /* With GOAL_MISSED */
    Result got;
    Result wanted;
    bool on_data;          /* those are the results on the user's rows; else on `witness` */
    bool by_luck;          /* the user's rows do not show it */
    bool by_choice;        /* `got` is only one of the results that SQL allows */
    Example witness;       /* a smallest generated database; its schema is NULL if there is none */
    const char *only_when; /* as in Diff */
} GoalCheck;

/* SQLite must not see a query that is not, as it could take all time and memory. */
bool reference_is_within_limits(const Analysis *analysis, const Source *query, Error *error);

/* What diff needs to compare `query` with the reference. */
Setup target_setup(const GoalTarget *target, const Source *query, Deadline deadline);

/* The result on the user's rows, fit to compare with target->wanted. False if there is none. */
bool target_run(const GoalTarget *target, Arena *arena, const char *sql, Deadline deadline,
                Result *result);

/* The answer lives in the analysis's arena. */
GoalCheck verify_query(const GoalTarget *target, const char *sql, Deadline deadline);

/* expected.c */

/* `actual` is the query's result, which tells a header from a row. */
bool expected_read(Arena *arena, const Source *csv, const Result *actual, Result *rows,
                   TextList *notes, Error *error);

/* Takes from a result what CSV cannot say: '1' becomes 1, empty text NULL, and times lose idle
 * zeros. */
void expected_loosen(Arena *arena, Result *result);

/* order.c */

/* COMPARE_LIST if the query sorts, or its goal in words asks for a sort; else COMPARE_BAG. */
Comparison expected_comparison(const Analysis *analysis);

/* Whether `got`, the result of `sql`, is the wanted one if its ties fall otherwise. */
bool expected_fits_ties(const GoalTarget *target, const char *sql, const Result *got,
                        Deadline deadline);

/* Whether `sql` has the user's own ORDER BY. */
bool expected_same_sort(const GoalTarget *target, const char *sql);
