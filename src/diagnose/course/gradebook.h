/* The marks of a class: each different answer once, the totals, and the forms for programs. */
#pragma once

#include "diagnose/course/mark.h"
#include "diagnose/course/roster.h"

#include <stdio.h>

/* What all who gave one answer to one exercise get. */
typedef struct {
    const Exercise *exercise;
    StudentAnswer answer;
    MarkKind kind;
    const json_t *mark;   /* as mark_to_json gives it; NULL until it is marked */
    const char *feedback; /* its findings as text, for the student */
} Grade;

typedef struct {
    Arena *arena;
    const Course *course;
    const Roster *roster;
    LIST(Grade *) grades;
    Grade **cells; /* for each student, that of each exercise */
} Gradebook;

/* The answers that are missing or have an obstacle get their marks at once. */
Gradebook gradebook_open(Arena *arena, const Roster *roster);

/* Takes over `mark`, which may come from another process. */
void gradebook_enter(const Gradebook *book, Grade *grade, json_t *mark, const char *feedback);

static inline const Grade *gradebook_cell(const Gradebook *book, int student, int exercise) {
    return book->cells[student * book->course->exercises.count + exercise];
}

typedef struct {
    int counts[MARK_KINDS];
    double points;
    double undecided; /* the points that a person has yet to give or withhold */
} Tally;

enum { GRADEBOOK_ALL = -1 };

/* Either index may be GRADEBOOK_ALL. */
Tally gradebook_tally(const Gradebook *book, int student, int exercise);

/* The students who have the same mark for the same reason. */
typedef struct {
    MarkKind kind;
    const char *reason; /* the mistake, or else the summary */
    const char *rule;   /* may be NULL */
    IntList students;
} Group;

typedef LIST(Group) GroupList;

/* Those of the answers that are not right, the largest first; the missing ones last. */
GroupList gradebook_groups(const Gradebook *book, int exercise);

/* What the set and the answers leave to say to the teacher. */
TextList gradebook_notes(const Gradebook *book);

/* Such as "1.5". */
const char *points_text(Arena *arena, double points);

/* export.c; docs/grade.md has the forms. */

json_t *gradebook_to_json(const Gradebook *book);

/* A row for each answer, and a row for each student. */
void gradebook_write_answers(const Gradebook *book, FILE *stream);
void gradebook_write_points(const Gradebook *book, FILE *stream);

/* feedback.c: for one student, and of nobody else */

const char *gradebook_feedback(const Gradebook *book, int student);

/* Gradescope's results.json. */
json_t *gradebook_to_gradescope(const Gradebook *book, int student);
