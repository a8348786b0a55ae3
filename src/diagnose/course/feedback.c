/* What one student gets back. */
#include "diagnose/course/gradebook.h"

#include "base/json.h"
#include "base/text.h"

enum { SHOWN_ANSWER_LETTERS = 4000 };

static void append_line(Arena *arena, GString *text, const char *line) {
    if (line)
        g_string_append_printf(text, "%s\n", text_printable(arena, line, " "));
}

static const char *describe_total(const Gradebook *book, int student) {
    Arena *arena = book->arena;
    Tally tally = gradebook_tally(book, student, GRADEBOOK_ALL);
    g_autoptr(GString) text = g_string_new(NULL);
    append_line(arena, text,
                arena_printf(arena, _("Points: %s of %s."), points_text(arena, tally.points),
                             points_text(arena, course_points(book->course))));
    if (tally.counts[MARK_UNDECIDED] > 0)
        append_line(arena, text,
                    arena_printf(arena, _("Points that your teacher has yet to decide: %s."),
                                 points_text(arena, tally.undecided)));
    LIST_FOREACH (note, book->roster->students.items[student]->notes)
        append_line(arena, text, *note);
    return arena_strdup(arena, text->str);
}

static void append_answer(Arena *arena, GString *text, const char *sql) {
    g_autofree char *start =
        g_utf8_substring(sql, 0, MIN(g_utf8_strlen(sql, -1), SHOWN_ANSWER_LETTERS));
    g_string_append_printf(text, "\n    %s%s\n",
                           text_printable(arena, g_strdelimit(start, "\t", ' '), "\n    "),
                           strlen(start) < strlen(sql) ? " ..." : "");
}

static const char *describe_answer(const Gradebook *book, int student, int exercise) {
    Arena *arena = book->arena;
    const Grade *grade = gradebook_cell(book, student, exercise);
    g_autoptr(GString) text = g_string_new(NULL);
    append_line(arena, text, translations_pick(grade->exercise->task));
    if (grade->answer.sql)
        append_answer(arena, text, grade->answer.sql);
    g_string_append_c(text, '\n');
    append_line(arena, text, book->roster->students.items[student]->answers[exercise].note);
    append_line(arena, text, member_text(grade->mark, "summary"));
    if (grade->kind == MARK_UNDECIDED)
        append_line(arena, text, _("Your teacher has to look at this answer."));
    if (json_array_size(json_object_get(grade->mark, "findings")) == 0)
        append_line(arena, text, member_text(grade->mark, "mistake"));
    g_string_append(text, grade->feedback);
    return arena_strdup(arena, text->str);
}

static const char *heading_of(Arena *arena, const Grade *grade) {
    return arena_printf(arena, _("%s: %s"), grade->exercise->id, mark_title(grade->kind));
}

const char *gradebook_feedback(const Gradebook *book, int student) {
    Arena *arena = book->arena;
    g_autoptr(GString) text = g_string_new(NULL);
    append_line(arena, text, translations_pick(book->course->title));
    append_line(arena, text, student_label(arena, book->roster->students.items[student]));
    g_string_append(text, describe_total(book, student));
    for (int i = 0; i < book->course->exercises.count; i++) {
        const Grade *grade = gradebook_cell(book, student, i);
        double points = mark_points(book->course, grade->exercise, grade->kind);
        g_string_append_c(text, '\n');
        append_line(arena, text,
                    arena_printf(arena, "### %s (%s/%s)", heading_of(arena, grade),
                                 grade->kind == MARK_UNDECIDED ? "?" : points_text(arena, points),
                                 points_text(arena, grade->exercise->points)));
        g_string_append(text, describe_answer(book, student, i));
    }
    return arena_strdup(arena, text->str);
}

/* Every format is named as `text`, or Gradescope would read some of a student's text as HTML. */
json_t *gradebook_to_gradescope(const Gradebook *book, int student) {
    json_t *tests = json_array();
    for (int i = 0; i < book->course->exercises.count; i++) {
        const Grade *grade = gradebook_cell(book, student, i);
        json_array_append_new(tests,
                              json_pack("{s:s, s:f, s:f, s:s, s:o, s:s, s:[s]}", "name",
                                        heading_of(book->arena, grade), "score",
                                        mark_points(book->course, grade->exercise, grade->kind),
                                        "max_score", grade->exercise->points, "status",
                                        grade->kind == MARK_RIGHT ? "passed" : "failed", "output",
                                        text_to_json(describe_answer(book, student, i)),
                                        "output_format", "text", "tags", mark_name(grade->kind)));
    }
    return json_pack("{s:f, s:o, s:s, s:s, s:s, s:o}", "score",
                     gradebook_tally(book, student, GRADEBOOK_ALL).points, "output",
                     text_to_json(describe_total(book, student)), "output_format", "text",
                     "test_output_format", "text", "test_name_format", "text", "tests", tests);
}
