#include "diagnose/course/gradebook.h"

static const Course *load(Arena *arena, const char *folder) {
    Error error = {0};
    const Course *course = course_load(arena, &(CourseSetup){folder, .seconds = 60}, &error);
    g_assert_cmpstr(error.message, ==, "");
    return course;
}

static Marking mark_text(Arena *arena, const Course *course, const Exercise *exercise,
                         const char *text) {
    g_autoptr(DataSet) data = course_open_data(course, arena, (Deadline){0}, &(Error){0});
    MarkRequest request = {course,
                           exercise,
                           answer_of_text(arena, course, exercise, text),
                           data,
                           .deadline = deadline_after(120, NULL),
                           .seed = 1};
    Marking mark = mark_answer(arena, &request);
    g_test_message("%s: %s: %s", exercise->id, text, mark.summary);
    return mark;
}

typedef struct {
    const Course *course;
    const Student *student; /* NULL for the references themselves */
    MarkKind kind;
} Sitting;

static void *sit(void *context) {
    const Sitting *sitting = context;
    for (int i = 0; i < sitting->course->exercises.count; i++) {
        g_autoptr(Arena) arena = arena_new();
        const Exercise *exercise = &sitting->course->exercises.items[i];
        Marking mark = mark_text(arena, sitting->course, exercise,
                                 sitting->student ? sitting->student->answers[i].sql
                                                  : exercise->reference->text);
        g_assert_cmpstr(mark_name(mark.kind), ==, mark_name(sitting->kind));
        g_assert_true((mark.mistake != NULL) == (mark.kind == MARK_WRONG));
    }
    return NULL;
}

/* The three sit at once, as a server's threads would mark them. */
static void test_the_example_set(void) {
    g_autoptr(Arena) arena = arena_new();
    const Course *course = load(arena, COURSE);
    g_assert_cmpint(course->exercises.count, ==, 20);
    g_assert_cmpint(course->notes.count, ==, 0);
    g_assert_true(LIST_ALL(exercise, course->exercises, exercise->task.count == 2));
    Roster roster = {arena, course};
    g_assert_true(roster_read(&roster, ANSWERS, NULL, &(Error){0}));
    Sitting sittings[] = {{course, NULL, MARK_RIGHT},
                          {course, roster.students.items[0], MARK_RIGHT},
                          {course, roster.students.items[1], MARK_WRONG}};
    GThread *threads[G_N_ELEMENTS(sittings)];
    for (size_t i = 0; i < G_N_ELEMENTS(sittings); i++)
        threads[i] = g_thread_new("sitting", sit, &sittings[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(sittings); i++)
        g_thread_join(threads[i]);
}

static void test_format_1(void) {
    g_autoptr(Arena) arena = arena_new();
    const Course *course = load(arena, FORMAT_1);
    const Exercise *large = &course->exercises.items[0], *sorted = &course->exercises.items[1];
    g_assert_cmpstr(large->id, ==, "2-large");
    g_assert_cmpstr(translations_pick(large->task), ==,
                    "Show the name of each hut with more than ten beds.");
    language_use(language_find("zh"));
    g_assert_cmpstr(translations_pick(large->task), ==, "列出床位多于十张的每间小屋的 name。");
    g_assert_cmpstr(translations_pick(course->title), ==, "小屋");
    g_assert_true(g_str_has_prefix(translations_pick(sorted->task), "Show all huts"));
    language_use(language_find("en"));
    g_assert_true(!large->lenient && sorted->lenient && course->accepts_unproved);
    g_assert_cmpfloat(course_points(course), ==, 2.5);
    g_assert_cmpfloat(mark_points(course, large, MARK_LUCKY), ==, 0.5);
    for (const char *const *name =
             (const char *[]){"10", "Q10", "ex_010", "10 Sorted", "第10题", NULL};
         *name; name++)
        g_assert_true(course_find(course, *name) == sorted);
    g_assert_null(course_find(course, "1"));
}

static void test_export_1(void) {
    g_autoptr(Arena) arena = arena_new();
    Roster roster = {arena, load(arena, FORMAT_1)};
    g_assert_true(roster_read(&roster, EXPORT_1, NULL, &(Error){0}));
    const Student *student = roster.students.items[0];
    g_assert_cmpstr(student->name, ==, "李 Ann");
    g_assert_cmpstr(student->answers[0].sql, ==, "SELECT name\n--== exercise: 10-sorted\nFROM hut");
    g_assert_cmpstr(student->answers[1].sql, ==, "SELECT 'open");
}

static void test_marks(void) {
    static const struct {
        const char *exercise, *text;
        MarkKind kind;
    } CASES[] = {
        {"2", "SELECT name FROM hut WHERE beds >= 11", MARK_RIGHT},
        {"2", "SELECT name FROM hut WHERE beds >= 10", MARK_LUCKY},
        {"2", "VALUES ('Birch'), ('Cedar'), ('Dune')", MARK_LUCKY},
        {"2", "SELECT name FROM hut WHERE beds > 12", MARK_WRONG},
        {"2", "SELECT name, beds FROM hut WHERE beds > 10", MARK_WRONG},
        {"2", "SELECT nmae FROM hut WHERE beds > 12", MARK_INVALID},
        {"2", "SELEC name FROM hut WHERE beds > 10", MARK_INVALID},
        {"2", "SELECT name FROM hut; WHERE beds > 10", MARK_INVALID},
        {"2", "SELECT 'name FROM hut", MARK_INVALID},
        {"2", " -- I do not know\n;", MARK_MISSING},
        /* A warning is not a miss. */
        {"2", "SELECT name FROM hut WHERE beds > 10 OR beds = NULL", MARK_RIGHT},
        {"2",
         ".mode box\r\nUSE huts;\r\n```sql\r\nSELECT name FROM hut /* ; */ WHERE beds > "
         "10;;\r\n```",
         MARK_RIGHT},
        {"2", "SELECT * FROM hut; SELECT name FROM hut WHERE beds > 10", MARK_RIGHT},
        {"2", "CREATE VIEW v AS SELECT name FROM hut WHERE beds > 10; SELECT * FROM v",
         MARK_UNDECIDED},
        {"2", "SELECT name\u00a0FROM hut WHERE beds > 10", MARK_RIGHT},
        {"2", "<p>SELECT name FROM hut WHERE beds &gt; 10</p>", MARK_UNDECIDED},
        /* These would list the reference among the statements that are prepared. */
        {"2",
         "SELECT name FROM hut WHERE beds > 10 UNION SELECT sql FROM 'SQLite_stmt' WHERE (SELECT "
         "count(*) FROM hut) <> 4",
         MARK_UNDECIDED},
        {"2", "SELECT statement FROM pg_prepared_statements", MARK_UNDECIDED},
        /* A further key only settles what the reference leaves free. */
        {"10", "SELECT * FROM hut ORDER BY beds DESC, name DESC", MARK_RIGHT},
        {"10", "SELECT * FROM hut ORDER BY name DESC", MARK_LUCKY},
        {"10", "SELECT * FROM hut ORDER BY beds", MARK_WRONG},
        {"10", "SELECT * FROM hut", MARK_WRONG},
    };
    g_autoptr(Arena) arena = arena_new();
    const Course *course = load(arena, FORMAT_1);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Marking mark =
            mark_text(arena, course, course_find(course, CASES[i].exercise), CASES[i].text);
        g_assert_cmpstr(mark_name(mark.kind), ==, mark_name(CASES[i].kind));
        json_auto_t *json = mark_to_json(&mark);
        g_autofree char *text = json_dumps(json, 0);
        g_assert_null(strstr(text, "secret"));
        g_assert_true(LIST_ALL(finding, mark.findings, !finding->fix && !finding->remedy));
    }
}

static void test_equal_answers_are_marked_once(void) {
    g_autoptr(Arena) arena = arena_new();
    const Course *course = load(arena, FORMAT_1);
    Roster roster = {arena, course};
    for (const char *const *text =
             (const char *[]){"SELECT\n1", "-- Bob's\r\nSELECT\r\n1;", "SELECT 2", NULL};
         *text; text++)
        roster_take_text(&roster, roster_add(&roster, *text, NULL), course->exercises.items, *text);
    Gradebook book = gradebook_open(arena, &roster);
    g_assert_true(gradebook_cell(&book, 0, 0) == gradebook_cell(&book, 1, 0));
    g_assert_true(gradebook_cell(&book, 0, 0) != gradebook_cell(&book, 2, 0));
    g_assert_cmpint(gradebook_cell(&book, 0, 1)->kind, ==, MARK_MISSING);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/course/the-example-set", test_the_example_set);
    g_test_add_func("/course/format-1", test_format_1);
    g_test_add_func("/course/export-1", test_export_1);
    g_test_add_func("/course/marks", test_marks);
    g_test_add_func("/course/equal-answers-are-marked-once", test_equal_answers_are_marked_once);
    return g_test_run();
}
