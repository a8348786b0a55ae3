/* What the files of a trace share. Every question to the engine is a cut of the user's own text. */
#pragma once

#include "diagnose/trace/outline.h"
#include "diagnose/trace/trace.h"

typedef struct {
    Arena *arena;
    const TraceSetup *setup;
    DataSet *data; /* the user's, or a generated one */
    const Dialect *dialect;
    const Source *source;
    const AstStatement *syntax;
    TokenList tokens;
    TextList words; /* every name in the query and in the why-not condition */
    bool has_star;
    const char *with; /* the query's WITH clause, which goes before each cut; may be empty */
    Trace *trace;
    const char *problem; /* why the last question got no answer */
    double seconds;      /* that it took */
} Tracer;

/* parts.c */

const char *tracer_text(const Tracer *tracer, Span span);

/* On one line, and short enough for a sentence. */
const char *tracer_quote(const Tracer *tracer, Span span);

/* The questions below have no WITH clause of their own. */
bool tracer_accepts(Tracer *tracer, const char *sql);

/* The limits of the trace hold as well. */
Run tracer_run(Tracer *tracer, const char *sql, RunLimits limits);

/* At most `rows` rows. False if there is no answer. */
bool tracer_ask(Tracer *tracer, const char *sql, int rows, Result *result);

/* -1 if there is no answer. */
int64_t tracer_count(Tracer *tracer, const char *sql);

/* The names of the columns of a table or a join. */
TextList tracer_columns(Tracer *tracer, const AstFrom *from);

/* SELECT and FROM, with the columns of `from` that bear on the query. WHERE may follow. */
const char *tracer_rows_of(Tracer *tracer, const AstSelect *select, AstFrom *from);

/* The SELECT as far as its clause `last`, with no DISTINCT and with `extra` after its columns. */
const char *tracer_select(const Tracer *tracer, const AstQuery *query, const char *extra,
                          Clause last);

/* The query as far as its clause `last`, as it is written. */
const char *tracer_through(const Tracer *tracer, const AstQuery *query, Clause last);

/* Whether it has a GROUP BY or an aggregate. */
bool tracer_groups(const Tracer *tracer, const AstSelect *select);

/* The tree's first table, then each join that adds to it. */
AstFromList tracer_joins(const Tracer *tracer, AstFrom *from);

/* A name in quotes, where it needs them. */
const char *tracer_name(const Tracer *tracer, const char *name);

/* The other files */

/* Right after the join has run. NULL if it cannot be found out. */
const FanOut *tracer_fan_out(Tracer *tracer, const AstFrom *join);

void tracer_list_steps(Tracer *tracer);

/* All but the step. NULL if the condition is not valid anywhere in the query. */
WhyNot *tracer_why_not(Tracer *tracer, const Source *condition, AstExpr *syntax, Error *error);

/* A small database on which the query has something to show. Sets trace->inserts. */
DataSet *tracer_illustrate(Tracer *tracer, const char *condition, Error *error);
