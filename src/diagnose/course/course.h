/*
 * An exercise set: a folder with a schema, rows, and a task and a reference for each exercise.
 * docs/grade.md gives the format. Once loaded it never changes, so threads may share one.
 */
#pragma once

#include "base/language.h"
#include "diagnose/dataset/data.h"

enum { MOST_POINTS = 1000000, MOST_REFERENCE_ROWS = 100000 };

typedef struct {
    const Language *language; /* NULL for the text that serves all the others */
    const char *text;
} Translation;

typedef LIST(Translation) Translations;

/* The one in this thread's language; NULL if there is none at all. */
const char *translations_pick(Translations translations);

typedef struct {
    const char *id; /* its file's name, without .sql */
    int number;     /* the one in its id; or its place, if no id has one; else -1 */
    Translations task;
    const Source *reference; /* never for a student's eyes */
    double points;
    bool lenient;
} Exercise;

typedef struct {
    Translations title;
    const Dialect *dialect;
    double lucky_share;    /* of the points, for an answer that is right only on the rows */
    bool accepts_unproved; /* the right rows and no counterexample suffice */
    LIST(Exercise) exercises;
    DataSetup data; /* with its files in memory */
    TextList notes; /* for the teacher alone */
} Course;

typedef struct {
    const char *folder;
    const char *encoding;   /* as for source_decode_file */
    Deadline deadline;      /* for loading the rows */
    double seconds;         /* for each reference */
    Throwaways *throwaways; /* as in DataSetup; they must outlive the course */
} CourseSetup;

/* Reads the set's files, and runs nothing. It lives in `arena`. NULL for a bad one. */
const Course *course_read(Arena *arena, const CourseSetup *setup, Error *error);

/* The same, but it also loads the rows and runs every reference. */
const Course *course_load(Arena *arena, const CourseSetup *setup, Error *error);

/* A copy of the rows for one thread. NULL on failure. */
DataSet *course_open_data(const Course *course, Arena *arena, Deadline deadline, Error *error);

double course_points(const Course *course);

/* The exercise that people mean by its id, or by such as `q3` or `Exercise 3`. NULL if none. */
const Exercise *course_find(const Course *course, const char *name);

/* Whether a name is of that kind, such as `q99`, whatever exercises there are. */
bool exercise_name_is_numbered(const char *name);

/* The same course with only the exercises of a list such as `1-5,8`. NULL for a bad list. */
const Course *course_select(Arena *arena, const Course *course, const char *list, Error *error);

/* exercise.c */

/* Reads the comments at the top of the reference, over the defaults that `exercise` holds. */
bool exercise_read(Arena *arena, Exercise *exercise, Error *error);

/* Gives each exercise its number. False if two could be taken for each other. */
bool course_number_exercises(Course *course, Error *error);

/* setting.c */

/* A key and its value, from course.ini or from the top of an exercise. */
typedef struct {
    const char *file;
    const char *key;
    const char *value;
} CourseSetting;

/* Whether its key is `name`, alone or with a language as in `name.zh`. */
bool setting_is_text(const CourseSetting *setting, const char *name);

bool setting_read_text(Arena *arena, const CourseSetting *setting, Translations *texts,
                       Error *error);
bool setting_read_number(const CourseSetting *setting, double most, double *number, Error *error);
bool setting_read_switch(const CourseSetting *setting, bool *is_on, Error *error);

/* Says what the key takes. Returns false. */
bool setting_refuse(const CourseSetting *setting, const char *wanted, Error *error);
