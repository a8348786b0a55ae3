/*
 * The search for a small edit that makes a query meet its goal.
 *
 * Every change to the query is scored by the exam. The few that come nearest the goal, and the few
 * that read most like the reference, are changed again, up to MOST_STEPS times. One that passes the
 * exam goes before the judge, and a database that the judge finds against it joins the exam.
 */
#pragma once

#include "goal/fault.h"
#include "goal/judge.h"

enum { MOST_STEPS = 5 };

typedef struct {
    Fault fault;
    Span span; /* in the user's query */
    const char *clause;
    const char *remedy;
    int finding; /* the index of the inquiry's finding whose fix this step is, or -1 */
} MendStep;

typedef struct {
    LIST(MendStep) steps; /* with no fix: at most one, which brings the query nearer its goal */
    const char *fix;      /* NULL if none was found */
    Judgement judgement;  /* of the fix */
} Mend;

/* `missed` is the judgement of the inquiry's query. The answer lives in the inquiry's arena. */
Mend mend_query(const Target *target, const Judgement *missed);
