/* What the files of a trace share. Every question to the engine is a cut of the user's own text. */
#pragma once

#include "base/language.h"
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
    TextList names; /* of the result's columns */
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

/* The questions below may start with `WITH `, which then goes on with the query's own. */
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
bool tracer_groups(Tracer *tracer, const AstSelect *select);

/* Whether its select list calls a function, which may give more rows or fewer. */
bool tracer_has_calls(const Tracer *tracer, const AstSelect *select);

/* The tree's first table, then each join that adds to it. */
AstFromList tracer_joins(const Tracer *tracer, AstFrom *from);

/* A name in quotes, where it needs them. */
const char *tracer_name(const Tracer *tracer, const char *name);

/* outputs.c */

typedef struct {
    const char *name;   /* in the result, which for a compound the first SELECT decides */
    const char *sql;    /* what computes it; NULL if that is not known */
    const char *table;  /* if that is just a column, its qualifier or NULL, */
    const char *column; /* and its name */
} OutputColumn;

typedef LIST(OutputColumn) OutputColumns;

/* With a NULL `select`, only the names are known. */
OutputColumns tracer_outputs(Tracer *tracer, const AstSelect *select, TextList names);

/* A why-not condition, or a part of it. A bare name means the result's column, if there is one. */
typedef struct {
    const Source *source;
    AstExpr *syntax;
    bool is_inner; /* it is about a derived table, so a qualifier is only that table's name */
} Wish;

/* Over the columns of FROM. */
const char *tracer_on_rows(const Tracer *tracer, OutputColumns outputs, const Wish *wish);

/* Over those of tracer_define; NULL if it needs more than the result shows. */
const char *tracer_on_result(const Tracer *tracer, OutputColumns outputs, const Wish *wish);

/* A common table expression with the columns c0, c1 and so on, as their own names may repeat. */
const char *tracer_define(const Tracer *tracer, const char *name, int width, const char *sql);

/* The other files */

/* The query's syntax, with calls in place of what the parser lacks. NULL on failure. */
const AstStatement *tracer_parse(const Tracer *tracer, Error *error);

/* Right after the join has run. NULL if it cannot be found out. */
const FanOut *tracer_fan_out(Tracer *tracer, const AstFrom *join);

void tracer_list_steps(Tracer *tracer);

/* All but the step. NULL if the condition is not valid anywhere in the query. */
WhyNot *tracer_why_not(Tracer *tracer, const Wish *wish, Error *error);

/* A small database on which the query has something to show. Sets trace->inserts. */
DataSet *tracer_illustrate(Tracer *tracer, const Wish *wish, Error *error);
