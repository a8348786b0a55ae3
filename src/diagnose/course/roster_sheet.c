/* A class as a CSV file: a row for each student, or a row for each answer. */
#include "diagnose/course/roster.h"

#include "base/regex.h"
#include "diagnose/dataset/sheet.h"

enum { MOST_TITLE_ROWS = 20, NONE = -1 };

/* What learning platforms call their columns, the best first, with bars between. */
static const char NAMES[] = "student|student name|full name|name|姓名|学生|全名";
static const char FIRST_NAMES[] = "first name|given name|名|名字";
static const char LAST_NAMES[] = "last name|surname|family name|姓|姓氏";
static const char IDS[] = "student id|student number|id number|学号|sid|sis id|user id|username|"
                          "用户名|login|email|email address|电子邮件地址|邮箱|participant";
static const char EXERCISES[] = "exercise|question id|problem|question|task|题号|题目|练习";
static const char ANSWERS[] = "answer|response|sql|query|statement|submission|答案|作答";

typedef struct {
    const SheetRow *header;
    int name, first_name, last_name;
    IntList ids;
    int exercise, answer;       /* with a row for each answer */
    const Exercise **exercises; /* else that of each column */
} Layout;

static IntList find_columns(Arena *arena, const SheetRow *header, const char *names) {
    IntList columns = {0};
    g_auto(GStrv) wanted = g_strsplit(names, "|", -1);
    for (char **name = wanted; *name; name++)
        for (int i = 0; i < header->used; i++)
            if (header->cells[i] && sheet_same_name(header->cells[i], *name))
                LIST_PUSH(arena, &columns, i);
    return columns;
}

static int find_column(Arena *arena, const SheetRow *header, const char *names) {
    IntList columns = find_columns(arena, header, names);
    return columns.count > 0 ? columns.items[0] : NONE;
}

/* A form may head a column with the task itself. */
static const Exercise *find_exercise(const Roster *roster, const char *heading) {
    g_autoptr(Arena) arena = arena_new();
    /* Canvas puts a number of its own first. */
    heading = regex_replace_all(arena, heading, "\\A[0-9]{4,}: *", "");
    return roster_find_heading(roster, heading)
               ?: LIST_FIND(exercise, roster->course->exercises,
                            LIST_ANY(task, exercise->task, sheet_same_name(heading, task->text)));
}

/* Beside `Response 1`, a column `Question 1` holds the question. */
static bool find_answer_columns(const Roster *roster, Layout *layout) {
    static const char RESPONSE[] = "(?i)\\A(?:response|answer|作答|答案)[ _]?[0-9]+\\z";
    const SheetRow *header = layout->header;
    bool has_responses =
        ARRAY_ANY(cell, header->cells, header->used, *cell && regex_matches(*cell, RESPONSE));
    layout->exercises = ARENA_ARRAY(roster->arena, const Exercise *, header->used);
    for (int i = 0; i < header->used; i++)
        if (header->cells[i] && (!has_responses || regex_matches(header->cells[i], RESPONSE)))
            layout->exercises[i] = find_exercise(roster, header->cells[i]);
    return ARRAY_ANY(exercise, layout->exercises, header->used, *exercise);
}

static bool find_layout(const Roster *roster, const SheetRow *header, Layout *layout) {
    Arena *arena = roster->arena;
    *layout = (Layout){header,
                       find_column(arena, header, NAMES),
                       find_column(arena, header, FIRST_NAMES),
                       find_column(arena, header, LAST_NAMES),
                       find_columns(arena, header, IDS),
                       find_column(arena, header, EXERCISES),
                       find_column(arena, header, ANSWERS)};
    bool by_answer =
        layout->answer != NONE && (layout->exercise != NONE || roster_sole_exercise(roster));
    /* With a row for each answer, a bare `id` may be the answer's. */
    int id = by_answer ? NONE : find_column(arena, header, "id");
    if (id != NONE)
        LIST_PUSH(arena, &layout->ids, id);
    return (layout->name != NONE || layout->last_name != NONE || layout->ids.count > 0) &&
           (by_answer || find_answer_columns(roster, layout));
}

/* Moodle writes a dash where nothing was answered. */
static const char *cell_at(const SheetRow *row, int column) {
    const char *cell = column == NONE ? NULL : sheet_cell(row, column);
    return cell && !g_str_equal(cell, "-") ? cell : "";
}

/* NULL if the row is nobody's. */
static Student *student_of(Roster *roster, const Layout *layout, const SheetRow *row,
                           GHashTable *known) {
    Arena *arena = roster->arena;
    const char *first = cell_at(row, layout->first_name), *last = cell_at(row, layout->last_name);
    const char *name = cell_at(row, layout->name);
    /* A Chinese name starts with the family's. */
    if (!*name && *last && g_unichar_iswide(g_utf8_get_char(last)))
        name = arena_printf(arena, "%s%s", last, first);
    else if (!*name)
        name = arena_printf(arena, "%s %s", first, last);
    name = g_strstrip(arena_strdup(arena, name));
    const int *column = LIST_FIND(each, layout->ids, *cell_at(row, *each));
    const char *id = column ? cell_at(row, *column) : NULL;
    if (!id && (!*name || g_str_equal(name, "Overall average")))
        return NULL;
    char *key = arena_printf(arena, "%s\n%s", name, id ?: "");
    if (!g_hash_table_contains(known, key))
        g_hash_table_insert(known, key, roster_add(roster, *name ? name : id, *name ? id : NULL));
    return g_hash_table_lookup(known, key);
}

static void take_cell(Roster *roster, const Layout *layout, const SheetRow *row, int column,
                      Student *student, const Exercise *exercise) {
    if (row->used > layout->header->count)
        roster_take(
            roster, student, exercise,
            (StudentAnswer){.obstacle = _("The student's row has more cells than the header, so "
                                          "the answer may be cut short.")});
    else
        roster_take_text(roster, student, exercise, cell_at(row, column));
}

static void take_row(Roster *roster, Sheet *sheet, const Layout *layout, const SheetRow *row,
                     Student *student) {
    for (int i = 0; layout->exercises && i < layout->header->used; i++)
        if (layout->exercises[i])
            take_cell(roster, layout, row, i, student, layout->exercises[i]);
    if (layout->exercises)
        return;
    const char *name = cell_at(row, layout->exercise);
    const Exercise *exercise =
        layout->exercise == NONE ? roster_sole_exercise(roster) : find_exercise(roster, name);
    if (exercise)
        take_cell(roster, layout, row, layout->answer, student, exercise);
    else
        text_list_add(
            roster->arena, &roster->notes,
            arena_printf(roster->arena,
                         _("%s: the set has no exercise `%s`, so its rows were passed over."),
                         sheet->source->name, name));
}

static bool repeats_header(const Layout *layout, const SheetRow *row) {
    for (int i = 0; i < layout->header->used; i++)
        if (!g_str_equal(cell_at(row, i), cell_at(layout->header, i)))
            return false;
    return true;
}

bool roster_read_sheet(Roster *roster, const Source *source, Error *error) {
    Arena *arena = roster->arena;
    Sheet sheet = {0};
    Layout layout = {0};
    if (!sheet_split(arena, source, (TextList){0}, &sheet, error))
        return false;
    if (!ARRAY_ANY(row, sheet.rows.items, MIN(sheet.rows.count, MOST_TITLE_ROWS),
                   find_layout(roster, row, &layout)))
        return sheet_refuse(&sheet, sheet.rows.items, error,
                            "no header says which columns have the students and their answers",
                            "call them `student`, `exercise` and `answer`; or `student`, and "
                            "each other one after its exercise, such as `Q1`");
    GHashTable *known = arena_new_table(arena, g_str_hash, g_str_equal);
    for (const SheetRow *row = layout.header + 1; row < sheet.rows.items + sheet.rows.count;
         row++) {
        if (repeats_header(&layout, row))
            continue;
        /* A student's row has all its cells, even if they are empty; a footnote has one. */
        Student *student = row->count > 1 ? student_of(roster, &layout, row, known) : NULL;
        if (student)
            take_row(roster, &sheet, &layout, row, student);
        else
            LIST_PUSH(arena, &roster->notes,
                      arena_printf(arena,
                                   _("%s, line %d: this row is no student's, and was passed over."),
                                   source->name, source_position(source, row->offset).line));
    }
    return true;
}
