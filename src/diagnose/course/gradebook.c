#include "diagnose/course/gradebook.h"

#include "base/json.h"

void gradebook_enter(const Gradebook *book, Grade *grade, json_t *mark, const char *feedback) {
    grade->mark = arena_own_json(book->arena, mark);
    grade->feedback = feedback;
    grade->kind = MARK_RIGHT;
    while (grade->kind < MARK_UNDECIDED &&
           !g_str_equal(mark_name(grade->kind), member_text_or_empty(mark, "mark")))
        grade->kind++;
}

static Grade *grade_for(Gradebook *book, GHashTable *known, const Exercise *exercise,
                        const StudentAnswer *answer) {
    char *key = arena_printf(book->arena, "%s/%s\n%s", exercise->id, answer->obstacle ?: "",
                             answer->sql ?: "");
    Grade *grade = g_hash_table_lookup(known, key);
    if (grade)
        return grade;
    grade = ARENA_MAKE(book->arena, Grade, exercise, {answer->sql, answer->obstacle});
    if (answer->obstacle || !answer->sql) {
        Marking mark = mark_unread(answer);
        gradebook_enter(book, grade, mark_to_json(&mark), "");
    }
    g_hash_table_insert(known, key, grade);
    LIST_PUSH(book->arena, &book->grades, grade);
    return grade;
}

Gradebook gradebook_open(Arena *arena, const Roster *roster) {
    const Course *course = roster->course;
    Gradebook book = {arena, course, roster};
    Grade **cell = book.cells =
        ARENA_ARRAY(arena, Grade *, (size_t)roster->students.count * course->exercises.count);
    GHashTable *known = arena_new_table(arena, g_str_hash, g_str_equal);
    LIST_FOREACH (student, roster->students)
        for (int i = 0; i < course->exercises.count; i++)
            *cell++ = grade_for(&book, known, &course->exercises.items[i], &(*student)->answers[i]);
    return book;
}

Tally gradebook_tally(const Gradebook *book, int student, int exercise) {
    Tally tally = {0};
    int students = student == GRADEBOOK_ALL ? book->roster->students.count : student + 1;
    int exercises = exercise == GRADEBOOK_ALL ? book->course->exercises.count : exercise + 1;
    for (int s = MAX(student, 0); s < students; s++) {
        for (int e = MAX(exercise, 0); e < exercises; e++) {
            const Grade *grade = gradebook_cell(book, s, e);
            tally.counts[grade->kind]++;
            tally.points += mark_points(book->course, grade->exercise, grade->kind);
            tally.undecided += grade->kind == MARK_UNDECIDED ? grade->exercise->points : 0;
        }
    }
    return tally;
}

static int compare_groups(const void *left, const void *right, G_GNUC_UNUSED void *context) {
    const Group *a = left;
    const Group *b = right;
    int by_missing = (a->kind == MARK_MISSING) - (b->kind == MARK_MISSING);
    return by_missing ?: b->students.count - a->students.count ?: (int)a->kind - (int)b->kind;
}

GroupList gradebook_groups(const Gradebook *book, int exercise) {
    GroupList groups = {0};
    for (int student = 0; student < book->roster->students.count; student++) {
        const Grade *grade = gradebook_cell(book, student, exercise);
        if (grade->kind == MARK_RIGHT)
            continue;
        const char *reason =
            member_text(grade->mark, "mistake") ?: member_text_or_empty(grade->mark, "summary");
        Group *group =
            LIST_FIND(each, groups, each->kind == grade->kind && g_str_equal(each->reason, reason));
        if (!group) {
            LIST_PUSH(book->arena, &groups,
                      (Group){grade->kind, reason, member_text(grade->mark, "rule")});
            group = &groups.items[groups.count - 1];
        }
        LIST_PUSH(book->arena, &group->students, student);
    }
    LIST_SORT_WITH(groups, compare_groups, NULL);
    return groups;
}

TextList gradebook_notes(const Gradebook *book) {
    Arena *arena = book->arena;
    TextList notes = {0};
    LIST_APPEND(arena, &notes, book->course->notes);
    LIST_APPEND(arena, &notes, book->roster->notes);
    TextList unanswered = {0};
    int students = book->roster->students.count;
    for (int i = 0; students > 1 && i < book->course->exercises.count; i++)
        if (gradebook_tally(book, GRADEBOOK_ALL, i).counts[MARK_MISSING] == students)
            LIST_PUSH(arena, &unanswered, book->course->exercises.items[i].id);
    if (unanswered.count > 0)
        LIST_PUSH(arena, &notes,
                  arena_printf(arena,
                               _("Nobody has answered %s. With --only, just some exercises count."),
                               text_list_join(arena, unanswered, _(", "))));
    LIST_FOREACH (student, book->roster->students) {
        const char *label = student_label(arena, *student);
        LIST_FOREACH (note, (*student)->notes)
            LIST_PUSH(arena, &notes, arena_printf(arena, "%s: %s", label, *note));
        for (int i = 0; i < book->course->exercises.count; i++)
            if ((*student)->answers[i].note)
                LIST_PUSH(arena, &notes,
                          arena_printf(arena, "%s, %s: %s", label,
                                       book->course->exercises.items[i].id,
                                       (*student)->answers[i].note));
    }
    return notes;
}

const char *points_text(Arena *arena, double points) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return arena_strdup(arena, g_ascii_formatd(text, sizeof text, "%.10g", points));
}
