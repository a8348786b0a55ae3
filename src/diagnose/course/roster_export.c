/*
 * The file in which a student exports their answers. An answer may hold any text, so the lines
 * that part them start with a fence, such as `--== `, which is made longer than any in an answer.
 */
#include "diagnose/course/roster.h"

#include "base/regex.h"
#include "base/text.h"

enum { SHORTEST_FENCE = 2, MOST_NAME_LETTERS = 60 };

#define HEADING "sqlattest answers, version 1"

static size_t longest_fence(const char *text) {
    size_t longest = 0;
    for (const char *at = text; (at = strstr(at, "--=")); at += strlen("--"))
        longest = MAX(longest, strspn(at + strlen("--"), "="));
    return longest;
}

const char *roster_export(Arena *arena, const Course *course, const char *student,
                          const char *const *answers) {
    size_t length = SHORTEST_FENCE;
    for (int i = 0; i < course->exercises.count; i++)
        length = MAX(length, longest_fence(answers[i] ?: "") + 1);
    g_autofree char *fence = g_strnfill(length, '=');
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, "--%s " HEADING "\n--%s student: %s\n", fence, fence,
                           text_printable(arena, student, " "));
    for (int i = 0; i < course->exercises.count; i++)
        if (answers[i])
            g_string_append_printf(text, "\n--%s exercise: %s\n%s\n", fence,
                                   text_printable(arena, course->exercises.items[i].id, " "),
                                   answers[i]);
    return arena_strdup(arena, text->str);
}

/* A name can be anything, such as a path. */
const char *student_file_stem(Arena *arena, const char *name) {
    g_autofree char *start =
        g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), MOST_NAME_LETTERS));
    return regex_replace_all(arena, start, "\\A[-.]|[\\x00-\\x1f\\x7f/\\\\:*?\"<>|]", "_");
}

const char *roster_exporter(Arena *arena, const char *text) {
    return regex_find(arena, text, "\\A--=+ " HEADING "\r?\n--=+ student: ([^\r\n]+)");
}

bool roster_take_exported(Roster *roster, Student *student, const char *text) {
    g_autoptr(Arena) arena = arena_new();
    if (!roster_exporter(arena, text))
        return false;
    const char *label = arena_printf(arena, "\n%.*s exercise: ", (int)strcspn(text, " "), text);
    g_auto(GStrv) parts = g_strsplit(text, label, -1);
    for (char **part = parts + 1; *part; part++) {
        const char *id = arena_strndup(arena, *part, strcspn(*part, "\r\n"));
        const Exercise *exercise = course_find(roster->course, id);
        if (exercise)
            roster_take_text(roster, student, exercise, *part + strlen(id));
        else
            roster_note(roster, student,
                        arena_printf(roster->arena,
                                     _("The set has no exercise `%s`, so its answer was passed "
                                       "over."),
                                     id));
    }
    return true;
}
