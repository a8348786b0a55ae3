/*
 * The mark of one answer. No part of it has a fix or any text of the reference, so all of it may
 * go to the student. Any number of threads may mark at once, each with its own arena and data.
 */
#pragma once

#include "diagnose/course/answer.h"
#include "diagnose/diagnose.h"

typedef enum {
    MARK_RIGHT,
    MARK_LUCKY, /* right only on the course's rows */
    MARK_WRONG,
    MARK_INVALID, /* it does not run */
    MARK_MISSING,
    MARK_UNDECIDED,
    MARK_KINDS,
} MarkKind;

/* Its parts give away more and more: the summary, the mistake, a finding's place, its evidence. */
typedef struct {
    MarkKind kind;
    const char *summary;  /* a sentence; for a right answer, what that rests on */
    const char *mistake;  /* in the same words for all who make it; or NULL */
    const char *rule;     /* the mistake's entry in the knowledge base; or NULL */
    const Source *answer; /* in which the findings' spans lie; NULL if it was not diagnosed */
    FindingList findings; /* errors and warnings */
    TextList limits;
} Marking;

typedef struct {
    const Course *course;
    const Exercise *exercise;
    StudentAnswer answer;
    DataSet *data; /* from course_open_data */
    const Knowledge *knowledge;
    Deadline deadline;
    uint64_t seed;
} MarkRequest;

/* It lives in `arena`. Whatever keeps an answer from being judged makes it MARK_UNDECIDED. */
Marking mark_answer(Arena *arena, const MarkRequest *request);

/* The mark of an answer that is missing or has an obstacle, which takes no data. */
Marking mark_unread(const StudentAnswer *answer);

/* What it earns; for MARK_UNDECIDED, nothing yet. */
double mark_points(const Course *course, const Exercise *exercise, MarkKind kind);

/* For programs: "right", "lucky", "wrong", "invalid", "missing" or "undecided". */
const char *mark_name(MarkKind kind);

/* For people. */
const char *mark_title(MarkKind kind);

/* {"mark": mark_name, "summary", "mistake", "rule", "findings": [finding], "limits": [text]} */
json_t *mark_to_json(const Marking *mark);

/*
 * [{"kind", "text": a sentence}], each giving away more than the last. The kinds are "mistake",
 * "place", "rule" and "counterexample", as far as the mark has them.
 */
json_t *mark_hints_to_json(const Marking *mark);
