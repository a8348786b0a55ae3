#include "app/cli/diagnose/show_grades.h"

#include "base/json.h"
#include "base/text.h"

enum { MOST_NAMED = 12 }; /* of a group's students */

static int width_of(const char *text) {
    return display_width(text, text + strlen(text));
}

static const char *describe_count(Arena *arena, MarkKind kind, int count) {
    switch (kind) {
    case MARK_RIGHT:
        return arena_printf(arena, _("%d right"), count);
    case MARK_LUCKY:
        return arena_printf(arena, _("%d right only on the course's rows"), count);
    case MARK_WRONG:
        return arena_printf(arena, _("%d wrong"), count);
    case MARK_INVALID:
        return count_of(arena, count, "%s does not run", "%s do not run");
    case MARK_MISSING:
        return arena_printf(arena, _("%d missing"), count);
    default:
        return arena_printf(arena, _("%d undecided"), count);
    }
}

static const char *describe_counts(Arena *arena, const Tally *tally) {
    TextList parts = {0};
    for (MarkKind kind = MARK_RIGHT; kind < MARK_KINDS; kind++)
        if (tally->counts[kind] > 0)
            LIST_PUSH(arena, &parts, describe_count(arena, kind, tally->counts[kind]));
    return text_list_join(arena, parts, _(", "));
}

static void show_group(const Screen *screen, const Gradebook *book, const Group *group) {
    Arena *arena = screen->arena;
    const char *title = arena_printf(arena, _("%s: %s"), mark_title(group->kind), group->reason);
    if (group->rule)
        title = arena_printf(arena, "%s (%s)", title, group->rule);
    TextList names = {0};
    for (int i = 0; i < MIN(group->students.count, MOST_NAMED); i++)
        LIST_PUSH(arena, &names,
                  student_label(arena, book->roster->students.items[group->students.items[i]]));
    if (group->students.count > MOST_NAMED)
        LIST_PUSH(arena, &names,
                  arena_printf(arena, _("and %d more"), group->students.count - MOST_NAMED));
    fprintf(screen->stream, "%5d  %s\n       %s\n", group->students.count,
            text_printable(arena, title, " "),
            text_printable(arena, text_list_join(arena, names, _(", ")), " "));
}

static void show_exercise(const Screen *screen, const Gradebook *book, int index) {
    Tally tally = gradebook_tally(book, GRADEBOOK_ALL, index);
    /* A note names those. */
    if (tally.counts[MARK_MISSING] == book->roster->students.count)
        return;
    show_heading(screen, _("%s: %s"), book->course->exercises.items[index].id,
                 describe_counts(screen->arena, &tally));
    GroupList groups = gradebook_groups(book, index);
    LIST_FOREACH (group, groups)
        if (group->kind != MARK_MISSING)
            show_group(screen, book, group);
}

static void show_points(const Screen *screen, const Gradebook *book) {
    Arena *arena = screen->arena;
    TextList labels = {0};
    int widest = 0;
    LIST_FOREACH (student, book->roster->students) {
        const char *label = text_printable(arena, student_label(arena, *student), " ");
        LIST_PUSH(arena, &labels, label);
        widest = MAX(widest, width_of(label));
    }
    fputc('\n', screen->stream);
    show_heading(screen, _("Points, of %s"), points_text(arena, course_points(book->course)));
    for (int i = 0; i < labels.count; i++) {
        Tally tally = gradebook_tally(book, i, GRADEBOOK_ALL);
        fprintf(screen->stream, "  %s%*s  %5s  %s\n", labels.items[i],
                widest - width_of(labels.items[i]), "", points_text(arena, tally.points),
                describe_counts(arena, &tally));
    }
}

static void show_grounds(const Screen *screen, const Gradebook *book) {
    TextList grounds = {0};
    int *counts = ARENA_ARRAY(screen->arena, int, book->grades.count);
    for (int i = 0; i < book->roster->students.count * book->course->exercises.count; i++) {
        if (book->cells[i]->kind != MARK_RIGHT)
            continue;
        const char *ground = member_text_or_empty(book->cells[i]->mark, "summary");
        text_list_add(screen->arena, &grounds, ground);
        counts[text_list_index(grounds, ground)]++;
    }
    if (grounds.count > 0) {
        fputc('\n', screen->stream);
        show_heading(screen, "%s", _("What the right answers rest on"));
    }
    for (int i = 0; i < grounds.count; i++)
        fprintf(screen->stream, "%5d  %s\n", counts[i],
                text_printable(screen->arena, grounds.items[i], " "));
}

void show_grades(const Screen *screen, const Gradebook *book) {
    for (int i = 0; i < book->course->exercises.count; i++)
        show_exercise(screen, book, i);
    show_points(screen, book);
    show_grounds(screen, book);
    show_list(screen, _("Notes:"), gradebook_notes(book));
}
