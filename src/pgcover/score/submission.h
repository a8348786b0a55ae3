/* The commit data set's submissions: an array of {"id", "generated_sql_tests"}, where the second
 * holds cases in tags that only look like XML. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *id; /* of its commit, as text, or the name of its file */
    int number;     /* among that commit's cases, from 1 */
    const char *sql;
} SubmittedCase;

typedef struct {
    LIST(SubmittedCase) cases;
} Submission;

/* Appends a submission, a data set with reference tests, or a file of SQL, which is one case. */
bool submission_parse(Arena *arena, const Source *source, Submission *submission, Error *error);

/* As the data set counts them: the semicolons outside quotes and comments. */
int submission_count_statements(const char *sql);

/* Whether a reader would get this SQL back. The format has no escapes, so it cannot hold its own
 * closing tag, nor blanks at the end of a line of data or of a string. */
bool submission_can_hold(const char *sql);

/* An element of the array, with the lists' texts in pairs. Takes over `id`. With no cases it holds
 * `SELECT 1`, as every commit must have one. */
json_t *submission_entry(json_t *id, TextList descriptions, TextList sql);
