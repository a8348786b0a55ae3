/* A class's marks as JSON and as CSV. */
#include "diagnose/course/gradebook.h"

#include "base/json.h"
#include "base/regex.h"
#include "base/text.h"

#include <csv.h>

static json_t *counts_to_json(const Tally *tally) {
    json_t *counts = json_object();
    for (MarkKind kind = MARK_RIGHT; kind < MARK_KINDS; kind++)
        json_object_set_new(counts, mark_name(kind), json_integer(tally->counts[kind]));
    return counts;
}

static json_t *exercise_to_json(const Gradebook *book, int index) {
    const Exercise *exercise = &book->course->exercises.items[index];
    json_t *groups = json_array();
    GroupList found = gradebook_groups(book, index);
    LIST_FOREACH (group, found) {
        json_t *students = json_array();
        LIST_FOREACH (student, group->students)
            json_array_append_new(
                students,
                text_to_json(student_label(book->arena, book->roster->students.items[*student])));
        json_array_append_new(groups, json_pack("{s:s, s:s, s:s?, s:o}", "mark",
                                                mark_name(group->kind), "reason", group->reason,
                                                "rule", group->rule, "students", students));
    }
    Tally tally = gradebook_tally(book, GRADEBOOK_ALL, index);
    return json_pack("{s:s, s:s, s:f, s:o, s:o}", "id", exercise->id, "task",
                     translations_pick(exercise->task), "points", exercise->points, "counts",
                     counts_to_json(&tally), "groups", groups);
}

static json_t *student_to_json(const Gradebook *book, int index) {
    const Student *student = book->roster->students.items[index];
    json_t *answers = json_array();
    for (int i = 0; i < book->course->exercises.count; i++) {
        const Grade *grade = gradebook_cell(book, index, i);
        json_t *answer =
            json_pack("{s:s, s:o, s:o, s:o}", "exercise", grade->exercise->id, "sql",
                      text_to_json(grade->answer.sql), "note",
                      text_to_json(student->answers[i].note), "points",
                      grade->kind == MARK_UNDECIDED
                          ? json_null()
                          : json_real(mark_points(book->course, grade->exercise, grade->kind)));
        json_object_update(answer, (json_t *)grade->mark);
        json_array_append_new(answers, answer);
    }
    Tally tally = gradebook_tally(book, index, GRADEBOOK_ALL);
    return json_pack("{s:s, s:s?, s:f, s:f, s:o}", "name", student->name, "id", student->id,
                     "points", tally.points, "undecided_points", tally.undecided, "answers",
                     answers);
}

json_t *gradebook_to_json(const Gradebook *book) {
    json_t *exercises = json_array(), *students = json_array();
    for (int i = 0; i < book->course->exercises.count; i++)
        json_array_append_new(exercises, exercise_to_json(book, i));
    for (int i = 0; i < book->roster->students.count; i++)
        json_array_append_new(students, student_to_json(book, i));
    Tally tally = gradebook_tally(book, GRADEBOOK_ALL, GRADEBOOK_ALL);
    return json_pack("{s:s?, s:f, s:o, s:o, s:o, s:o}", "title",
                     translations_pick(book->course->title), "points", course_points(book->course),
                     "counts", counts_to_json(&tally), "exercises", exercises, "students", students,
                     "notes", text_list_to_json(gradebook_notes(book)));
}

/* Excel reads UTF-8 only after this mark. */
static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

/*
 * A spreadsheet computes a cell that starts like a formula, unless an apostrophe comes first. Excel
 * takes at most 32,767 characters in a cell, and spills the rest into a row of its own.
 */
static void write_row(FILE *stream, TextList cells) {
    enum { MOST_LETTERS = 10000 };
    g_autoptr(Arena) arena = arena_new();
    LIST_FOREACH (cell, cells) {
        const char *text =
            text_printable(arena, regex_replace_all(arena, *cell ?: "", "\t", " "), "\n");
        if (g_utf8_strlen(text, -1) > MOST_LETTERS)
            text = arena_printf(arena, "%.*s...",
                                (int)(g_utf8_offset_to_pointer(text, MOST_LETTERS) - text), text);
        if (regex_matches(text, "\\A[ \n]*(?:[-=+@]|＝|＋|－|＠)"))
            text = arena_printf(arena, "'%s", text);
        fputs(cell > cells.items ? "," : "", stream);
        csv_fwrite(stream, text, strlen(text));
    }
    fputs("\r\n", stream);
}

#define CELLS(...) \
    ((TextList){(const char *[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *[]){__VA_ARGS__}))})

/* An undecided answer has no points yet, which is not the same as 0. */
static const char *earned(const Gradebook *book, const Grade *grade) {
    return grade->kind == MARK_UNDECIDED
               ? ""
               : points_text(book->arena, mark_points(book->course, grade->exercise, grade->kind));
}

void gradebook_write_answers(const Gradebook *book, FILE *stream) {
    fputs(BYTE_ORDER_MARK, stream);
    write_row(stream, CELLS("student", "student_id", "exercise", "mark", "points", "out_of", "rule",
                            "mistake", "summary", "answer"));
    for (int s = 0; s < book->roster->students.count; s++) {
        const Student *student = book->roster->students.items[s];
        for (int e = 0; e < book->course->exercises.count; e++) {
            const Grade *grade = gradebook_cell(book, s, e);
            write_row(stream,
                      CELLS(student->name, student->id, grade->exercise->id, mark_name(grade->kind),
                            earned(book, grade), points_text(book->arena, grade->exercise->points),
                            member_text(grade->mark, "rule"), member_text(grade->mark, "mistake"),
                            member_text(grade->mark, "summary"), grade->answer.sql));
        }
    }
}

void gradebook_write_points(const Gradebook *book, FILE *stream) {
    Arena *arena = book->arena;
    TextList header = {0};
    TextList fixed = CELLS("student", "student_id", "points", "out_of", "undecided_points");
    LIST_APPEND(arena, &header, fixed);
    LIST_FOREACH (exercise, book->course->exercises)
        LIST_PUSH(arena, &header, exercise->id);
    fputs(BYTE_ORDER_MARK, stream);
    write_row(stream, header);
    for (int s = 0; s < book->roster->students.count; s++) {
        const Student *student = book->roster->students.items[s];
        Tally tally = gradebook_tally(book, s, GRADEBOOK_ALL);
        TextList row = {0};
        TextList totals = CELLS(student->name, student->id, points_text(arena, tally.points),
                                points_text(arena, course_points(book->course)),
                                points_text(arena, tally.undecided));
        LIST_APPEND(arena, &row, totals);
        for (int e = 0; e < book->course->exercises.count; e++)
            LIST_PUSH(arena, &row, earned(book, gradebook_cell(book, s, e)));
        write_row(stream, row);
    }
}
