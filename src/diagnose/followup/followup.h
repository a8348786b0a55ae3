/*
 * Answers a question about a diagnosis with no model: why the query is wrong, how to mend it, where
 * a row went, why there is none, and what a term means. Of any other it says that it cannot.
 */
#pragma once

#include "diagnose/diagnose.h"
#include "diagnose/trace/trace.h"

typedef struct {
    const DiagnoseRequest *task; /* of this, the reference and the expected rows are never read */
    const Diagnosis *diagnosis;  /* that of `task`; with `hints` it has no fix to give away */
    const char *message;         /* in English or Chinese */
    Deadline deadline;
    /* Does what trace_run does, so that the caller can show each trace. */
    bool (*trace)(void *context, const TraceSetup *setup, Trace *trace, Error *error);
    void *context;
} FollowUp;

typedef struct {
    const char *markdown; /* in the thread's language; it may quote the user's rows, as code */
    bool answered;        /* if not, it lists what can be asked */
} FollowUpAnswer;

FollowUpAnswer followup_answer(Arena *arena, const FollowUp *followup);
