/* One file with many answers, each under a comment that names its exercise. */
#include "diagnose/course/roster.h"

#include "base/regex.h"
#include "base/text.h"

enum { LONGEST_LABEL = 400, MOST_COMMENTS = 2000 };

typedef struct {
    const Exercise *exercise; /* NULL if the set has no such one */
    const char *line;
    const char *body;
    bool is_clear; /* unlike `-- 2. Join the huts`, which may be a step within one answer */
} Label;

typedef LIST(Label) Labels;

static const char *start_of(Arena *arena, const char *heading) {
    return regex_find(arena, heading, "^(.+?)(?:[:.)](?![0-9])| - |：|、|）|．)") ?: heading;
}

const Exercise *roster_find_heading(const Roster *roster, const char *heading) {
    g_autoptr(Arena) arena = arena_new();
    return course_find(roster->course, heading)
               ?: course_find(roster->course, start_of(arena, heading));
}

/* A label for an exercise that the set lacks still ends the answer above it. */
static Label label_of(const Roster *roster, const char *line, size_t length) {
    g_autoptr(Arena) arena = arena_new();
    TextList parts =
        regex_find_all(arena, arena_strndup(arena, line, length),
                       "(?i)^\\s*(?:--|#|/\\*)[-#*= \\t]*+((?:name|exercise) *: *)?([^|].*)");
    if (parts.count == 0)
        return (Label){0};
    const char *heading = parts.items[1];
    const Exercise *exercise = roster_find_heading(roster, heading);
    bool is_clear =
        g_ascii_isdigit(*heading) && !*parts.items[0]
            ? course_find(roster->course, heading) && !regex_matches(heading, " [^-#*=/ \r]")
            : exercise || exercise_name_is_numbered(start_of(arena, heading)) ||
                  g_ascii_tolower(*parts.items[0]) == 'e';
    /* The first line of a longer block comment cannot be cut from the rest. */
    bool opens_block = line[strspn(line, " \t")] == '/' && !strstr(heading, "*/");
    return (Label){exercise, line, opens_block ? line : line + length, is_clear};
}

static Labels find_labels(const Roster *roster, Arena *arena, const char *text) {
    Labels labels = {0};
    bool between_statements = true;
    int comments = 0;
    for (const char *line = text; *line && comments < MOST_COMMENTS;) {
        size_t length = strcspn(line, "\n");
        const char *start = line + strspn(line, " \t\r");
        const char *end = line + length;
        while (end > start && g_ascii_isspace(end[-1]))
            end--;
        if (g_str_has_prefix(start, "--") || g_str_has_prefix(start, "/*") || *start == '#') {
            Label label = length <= LONGEST_LABEL ? label_of(roster, line, length) : (Label){0};
            if (label.is_clear || (label.exercise && between_statements))
                LIST_PUSH(arena, &labels, label);
            comments++;
        } else {
            between_statements = end == start || end[-1] == ';';
        }
        line += length + (line[length] != '\0');
    }
    if (LIST_ANY(label, labels, label->is_clear))
        LIST_REMOVE_IF(label, &labels, !label->is_clear);
    return labels;
}

bool roster_take_named(Roster *roster, Student *student, const char *text, const Exercise *named) {
    g_autoptr(Arena) arena = arena_new();
    Labels labels = find_labels(roster, arena, text);
    const Label *first = LIST_FIND(label, labels, label->exercise);
    if (!first || (named && !LIST_ANY(label, labels,
                                      label->is_clear && label->exercise &&
                                          label->exercise != first->exercise)))
        return false;
    const char *before = arena_strndup(arena, text, labels.items[0].line - text);
    if (regex_matches(before, "(?i)^\\s*(?:select|with|insert|update|delete)\\b"))
        roster_note(roster, student,
                    _("A statement stands above the first line that names an exercise, and was "
                      "passed over."));
    LIST_FOREACH (label, labels) {
        const char *end = label + 1 < labels.items + labels.count ? label[1].line : strchr(text, 0);
        if (label->exercise)
            roster_take_text(roster, student, label->exercise,
                             arena_strndup(arena, label->body, end - label->body));
        else
            roster_note(
                roster, student,
                arena_printf(roster->arena,
                             _("The line `%s` names no exercise of the set, so what follows it was "
                               "passed over."),
                             arena_strndup(arena, label->line, strcspn(label->line, "\r\n"))));
    }
    return true;
}

/* Each line starts with a bar, so that no line of a task can pass for a label. */
static void append_task(Arena *arena, GString *sheet, const char *task) {
    enum { WIDTH = 90 };
    for (const char *rest = text_printable(arena, task, " "); *rest;) {
        const char *end = rest;
        const char *gap = NULL;
        for (int width = 0; *end && width < WIDTH; end = g_utf8_next_char(end)) {
            gunichar letter = g_utf8_get_char(end);
            width += 1 + g_unichar_iswide(letter);
            gap = letter == ' ' || (g_unichar_iswide(letter) && g_unichar_isalpha(letter)) ? end
                                                                                           : gap;
        }
        end = *end && gap && gap > rest ? gap : end;
        g_string_append_printf(sheet, "-- | %.*s\n", (int)(end - rest), rest);
        rest = end + (*end == ' ');
    }
}

const char *roster_blank_sheet(Arena *arena, const Course *course) {
    g_autoptr(GString) sheet = g_string_new(NULL);
    append_task(arena, sheet, translations_pick(course->title) ?: "");
    append_task(arena, sheet,
                _("Write each answer below its task, and leave the lines that name the exercises "
                  "as they are."));
    LIST_FOREACH (exercise, course->exercises) {
        g_string_append_printf(sheet, "\n-- exercise: %s\n",
                               text_printable(arena, exercise->id, " "));
        append_task(arena, sheet, translations_pick(exercise->task));
        g_string_append_c(sheet, '\n');
    }
    return arena_strdup(arena, sheet->str);
}
