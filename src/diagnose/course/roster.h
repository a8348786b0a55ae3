/* A class and what each student handed in, read from folders, files or a sheet. */
#pragma once

#include "diagnose/course/answer.h"

/* Far more than anyone types, so that one student cannot use up the memory or the time. */
enum { MOST_STUDENT_FILE_BYTES = 2000000 };

typedef struct {
    const char *name;
    const char *id;         /* from a sheet that has both; else NULL */
    StudentAnswer *answers; /* one for each exercise */
    TextList notes;         /* on the student's files that were passed over */
} Student;

typedef struct {
    Arena *arena;
    const Course *course;
    const char *encoding; /* as for source_decode_file */
    const Course *part; /* from course_select, or NULL; it takes the place of `course` in the end */
    LIST(Student *) students;
    TextList notes; /* for the teacher alone */
} Roster;

/*
 * Fills a roster that has its first four fields. With a `student`, all that `path` holds is that
 * one's work. What is wrong with one student's files is an obstacle or a note, and never an error.
 */
bool roster_read(Roster *roster, const char *path, const char *student, Error *error);

/* With the id, if there is one. */
const char *student_label(Arena *arena, const Student *student);

/* roster_labels.c */

/* A file of named answers with the tasks, and no answer yet. */
const char *roster_blank_sheet(Arena *arena, const Course *course);

/*
 * Takes the answers of such a file. False if it names no exercise; or, where the file itself is
 * `named` for one, unless it clearly names several.
 */
bool roster_take_named(Roster *roster, Student *student, const char *text, const Exercise *named);

/* The exercise of a heading such as `Q3: List the huts`. NULL if none. */
const Exercise *roster_find_heading(const Roster *roster, const char *heading);

/* roster_export.c */

/*
 * A file from which roster_read takes just these answers, whatever they hold. There is one for each
 * exercise, which may be NULL.
 */
const char *roster_export(Arena *arena, const Course *course, const char *student,
                          const char *const *answers);

/* The student who exported that text; NULL if it is no such file. */
const char *roster_exporter(Arena *arena, const char *text);

/* False if it is no such file. */
bool roster_take_exported(Roster *roster, Student *student, const char *text);

/* The name, as one that a file can have on any system. */
const char *student_file_stem(Arena *arena, const char *name);

/* What the readers share */

Student *roster_add(Roster *roster, const char *name, const char *id);

/* If only one exercise is marked, an answer need not name it. Else NULL. */
const Exercise *roster_sole_exercise(const Roster *roster);

void roster_note(const Roster *roster, Student *student, const char *sentence);

/* If the student has another answer to the exercise, neither is marked. */
void roster_take(Roster *roster, Student *student, const Exercise *exercise, StudentAnswer answer);
void roster_take_text(Roster *roster, Student *student, const Exercise *exercise, const char *text);

/* roster_sheet.c */
bool roster_read_sheet(Roster *roster, const Source *source, Error *error);
