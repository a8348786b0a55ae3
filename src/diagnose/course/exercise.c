/* An exercise's file, and the names by which people mean it. */
#include "diagnose/course/course.h"

#include "base/regex.h"
#include "base/spelling.h"

#include <stdlib.h>

typedef LIST(CourseSetting) CourseSettings;

/* Chinese has no spaces between its words, or after its punctuation. */
static const char *join_lines(Arena *arena, const char *start, const char *rest) {
    gunichar last = *start ? g_utf8_get_char(g_utf8_prev_char(strchr(start, '\0'))) : 0;
    bool is_tight = !last || (g_unichar_iswide(last) &&
                              (g_unichar_ispunct(last) || g_unichar_iswide(g_utf8_get_char(rest))));
    return arena_printf(arena, "%s%s%s", start, is_tight ? "" : " ", rest);
}

/* A key starts a line. Only indented lines go on with it, so a note below a task stays secret. */
static CourseSettings settings_of(Arena *arena, const Source *file) {
    CourseSettings settings = {0};
    g_auto(GStrv) lines = g_strsplit(regex_replace_all(arena, file->text, "\u00a0", " "), "\n", -1);
    bool is_open = false;
    for (char **line = lines; *line && (!*g_strstrip(*line) || g_str_has_prefix(*line, "--"));
         line++) {
        TextList pair = regex_find_all(arena, *line, "^-- ?([-\\w.]+) *(?::|：)(.*)$");
        const char *more = is_open ? regex_find(arena, *line, "^--(?:  | ?\t)[ \t]*(.+)") : NULL;
        if (pair.count > 0) {
            LIST_PUSH(arena, &settings,
                      (CourseSetting){file->name,
                                      arena_take(arena, g_ascii_strdown(pair.items[0], -1)),
                                      g_strchug(arena_strdup(arena, pair.items[pair.count - 1]))});
        } else if (more) {
            CourseSetting *last = &settings.items[settings.count - 1];
            last->value = join_lines(arena, last->value, more);
        }
        is_open = pair.count > 0 || more;
    }
    return settings;
}

static bool read_setting(Arena *arena, const CourseSetting *setting, Exercise *exercise,
                         Error *error) {
    if (setting_is_text(setting, "task"))
        return setting_read_text(arena, setting, &exercise->task, error);
    if (g_str_equal(setting->key, "points"))
        return setting_read_number(setting, MOST_POINTS, &exercise->points, error);
    if (g_str_equal(setting->key, "lenient"))
        return setting_read_switch(setting, &exercise->lenient, error);
    /* Anything else is the teacher's own note, unless it is a slip for one of those. */
    Spelling spelling = {.written = setting->key};
    for (const char *const *key = (const char *[]){"task.zh", "points", "lenient", NULL}; *key;
         key++)
        spelling_offer(&spelling, *key);
    if (!spelling.best)
        return true;
    error_set(error, ERROR_INPUT, "%s: `%s` means nothing here", setting->file, setting->key);
    return error_hint(error, "did you mean `%s`?", spelling.best);
}

bool exercise_read(Arena *arena, Exercise *exercise, Error *error) {
    CourseSettings settings = settings_of(arena, exercise->reference);
    if (!LIST_ALL(setting, settings, read_setting(arena, setting, exercise, error)))
        return false;
    if (exercise->task.count > 0)
        return true;
    error_set(error, ERROR_INPUT, "%s has no task", exercise->reference->name);
    return error_hint(error, "start it with a line such as `-- task: List the names of all huts.`");
}

/* Names */

/* In lower case, with one space for each run of punctuation. */
static const char *plain(Arena *arena, const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *composed = g_utf8_normalize(valid, -1, G_NORMALIZE_ALL_COMPOSE);
    g_autofree char *folded = g_utf8_casefold(composed, -1);
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *p = folded; *p; p = g_utf8_next_char(p)) {
        if (g_unichar_isalnum(g_utf8_get_char(p)))
            g_string_append_unichar(out, g_utf8_get_char(p));
        else if (out->len > 0 && out->str[out->len - 1] != ' ')
            g_string_append_c(out, ' ');
    }
    return g_strchomp(arena_strdup(arena, out->str));
}

#define NUMBER                                                                                         \
    "^(?:q|e|p|ex|no|exercise|question|question id|problem|task|query|answer|response|第|题|题目|" \
    "问题|练习|习题|作答|答案)? ?([0-9]{1,6})(?: ?题)?"

static int number_in(Arena *arena, const char *name, const char *pattern) {
    const char *digits = regex_find(arena, name, pattern);
    return digits ? (int)strtol(digits, NULL, 10) : -1;
}

bool course_number_exercises(Course *course, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    LIST_FOREACH (exercise, course->exercises)
        exercise->number = number_in(arena, plain(arena, exercise->id), NUMBER "(?: [^0-9]|$)");
    bool by_place = LIST_ALL(exercise, course->exercises, !strpbrk(exercise->id, G_CSET_DIGITS));
    LIST_FOREACH (exercise, course->exercises) {
        int place = (int)(exercise - course->exercises.items);
        exercise->number = by_place ? place + 1 : exercise->number;
        const Exercise *twin =
            ARRAY_FIND(other, course->exercises.items, place,
                       (exercise->number >= 0 && other->number == exercise->number) ||
                           g_str_equal(plain(arena, other->id), plain(arena, exercise->id)));
        if (twin) {
            error_set(error, ERROR_INPUT, "an answer to %s could be taken for one to %s",
                      exercise->reference->name, twin->reference->name);
            return error_hint(error, "give each exercise a number of its own");
        }
    }
    return true;
}

const Exercise *course_find(const Course *course, const char *name) {
    g_autoptr(Arena) arena = arena_new();
    const char *wanted = plain(arena, name);
    int number = number_in(arena, wanted, NUMBER "$");
    const Exercise *found =
        LIST_FIND(exercise, course->exercises, g_str_equal(plain(arena, exercise->id), wanted));
    return found
               ?: LIST_FIND(exercise, course->exercises, number >= 0 && exercise->number == number);
}

bool exercise_name_is_numbered(const char *name) {
    g_autoptr(Arena) arena = arena_new();
    return number_in(arena, plain(arena, name), NUMBER "$") >= 0;
}

const Course *course_select(Arena *arena, const Course *course, const char *list, Error *error) {
    const Exercise *all = course->exercises.items;
    bool *is_wanted = ARENA_ARRAY(arena, bool, course->exercises.count);
    g_auto(GStrv) items = g_strsplit(*list ? list : " ", ",", -1);
    for (char **item = items; *item; item++) {
        TextList ends = regex_find_all(arena, *item, "^ *([0-9]+) *- *([0-9]+) *$");
        const Exercise *whole = course_find(course, *item);
        const Exercise *first = whole ?: ends.count > 0 ? course_find(course, ends.items[0]) : NULL;
        const Exercise *last = whole ?: ends.count > 0 ? course_find(course, ends.items[1]) : NULL;
        if (!first || !last || last < first) {
            error_set(error, ERROR_INPUT, "the set has no exercise or range `%s`", *item);
            error_hint(error, "give ids or numbers, as in 1-5,8");
            return NULL;
        }
        while (first <= last)
            is_wanted[first++ - all] = true;
    }
    Course *part = arena_copy(arena, course, sizeof *course);
    LIST_KEEP(arena, &part->exercises);
    LIST_REMOVE_IF(exercise, &part->exercises, !is_wanted[exercise - part->exercises.items]);
    return part;
}
