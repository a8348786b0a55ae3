/* The rows that a question names, found in the user's tables. */
#pragma once

#include "diagnose/dataset/describe.h"

typedef struct {
    const DataTable *table;
    const char *column;
    Value value;
    Span words; /* in the question */
} NamedRow;

typedef struct {
    LIST(NamedRow) list; /* in the question's order; words that fit several values give a few */
    const char *rest;    /* the question, with QUESTION_VALUE in place of each */
    bool is_complete;    /* every column was searched to its end */
} NamedRows;

typedef struct {
    DataSet *data;
    DataDescription description;
    TextList read; /* the tables that the query reads, which are preferred */
    Deadline deadline;
} MentionSetup;

/*
 * `question` is from question_tidy. It may have a whole text of a table in any case, a name within
 * one, as "Hugo" for 'Hugo Silva', or a number after a table or a column, as "student 9".
 */
NamedRows mentions_find(Arena *arena, const MentionSetup *setup, const char *question);

/* Of every table and column. */
TextList mention_schema_names(Arena *arena, const DataDescription *description);
