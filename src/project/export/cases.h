/* What the formats share. Private to this folder. */
#pragma once

#include "project/export/export.h"

/* cases.c */

/* Counts the case as left out, and says why in a comment. */
void case_leave_out(SuiteWriter *writer, const char *marker, const char *why);

/* The outcome that a test can expect on any day. If there is none, the case is left out. */
bool case_expect(SuiteWriter *writer, Arena *arena, const char *marker, const Case *test,
                 Result *expected);

/* The statement's name, the case's number and what it covers, on one line. */
const char *case_title(const SuiteWriter *writer, Arena *arena, const Case *test);

/* The same as a name in a program, of at most so many letters. */
const char *case_identifier(const SuiteWriter *writer, Arena *arena, const Case *test, int letters);

/* What sets the case's time zone, and its clock where that can be set. With `all`, even if it needs
 * none. */
TextList case_settings(Arena *arena, const Case *test, bool all);

/* The statements that put in its rows, and what must follow them. */
TextList case_inserts(const SuiteWriter *writer, Arena *arena, const Case *test);
TextList last_preparations(Arena *arena, const Schema *schema);

/* The statements that make the part of the schema that is used. */
TextList creation_of(const Workspace *workspace);

/* On a line of its own. */
void write_comment(FILE *stream, const char *marker, const char *text);

/* The number of the case, what it covers and what it needs, as comments. */
void write_title(const SuiteWriter *writer, const char *marker, const Case *test);

/* The first line of a test. */
void write_origin(const SuiteWriter *writer, const char *marker);

const char *sql_literal(Arena *arena, const Dialect *dialect, const char *text);

/* On one line. It releases the value. */
const char *json_text(Arena *arena, json_t *json);

/* values.c */

/* The statement on one line, without comments, and with its parameters and its clock written in. */
const char *statement_with_values(Arena *arena, const Subject *subject, const Database *database);

/*
 * What a test must replace in the project's own text: from each macro, parameter and reading of the
 * clock, as it is written, to its SQL. A ? and its like have a list, with an item for each use.
 */
json_t *statement_replacements(const SuiteWriter *writer, Arena *arena, const Database *database);

/* A regular expression after which the statement starts. Python and PostgreSQL read it alike. */
const char *statement_label_pattern(Arena *arena, const NamedStatement *statement);

/* assertions.c: for the engines that have no procedural language to do better in. */

typedef struct {
    TextList statements; /* that keep what is to be checked */
    const char *query;   /* whose one value is then 1 if that is as expected, and else 0 */
} Assertion;

/* `number` tells it from the others of its transaction. */
Assertion assertion_of(Arena *arena, const Dialect *dialect, int number, const char *query,
                       const Result *expected, bool is_ordered);
