/* The statement to mark, in what a student wrote for one exercise. */
#pragma once

#include "diagnose/course/course.h"

enum { MOST_ANSWER_BYTES = 100000 };

/* All zeroes is no answer. */
typedef struct {
    const char *sql;      /* with no comments around it, and LF at the ends of lines */
    const char *obstacle; /* a sentence on why only a person can mark it; or NULL */
    const char *note;     /* a sentence on what was left out; or NULL */
    Position start;       /* of `sql`, in the student's text */
} StudentAnswer;

/* `text` is valid UTF-8. */
StudentAnswer answer_of_text(Arena *arena, const Course *course, const Exercise *exercise,
                             const char *text);

/* Where a span of the answer's `sql` lies in the text that it was found in. */
Span answer_trace_back(const StudentAnswer *answer, const char *text, Span span);

static inline bool answer_is_missing(const StudentAnswer *answer) {
    return !answer->sql && !answer->obstacle;
}
