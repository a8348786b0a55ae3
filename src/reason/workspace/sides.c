/* What it takes to compare two subjects that do not show their outcomes in the same way. */
#include "base/regex.h"
#include "reason/workspace/workspace.h"
#include "sql/plan/failure.h"
#include "sql/plan/walk.h"

/* Added columns */

/* For each of `wanted`, the first place among `names` that is not taken yet; or -1. */
static IntList find_names(Arena *arena, const char *const *names, int count,
                          const char *const *wanted, int wanted_count) {
    IntList places = {0};
    for (int i = 0; i < wanted_count; i++) {
        const char *const *name = ARRAY_FIND(each, names, count,
                                             g_ascii_strcasecmp(*each, wanted[i]) == 0 &&
                                                 !LIST_HAS(places, each - names));
        LIST_PUSH(arena, &places, name ? (int)(name - names) : -1);
    }
    return places;
}

static int count_fallible(Arena *arena, const Subject *subject) {
    ExprList exprs = rel_all_expressions(arena, subject->query->root);
    LIST_REMOVE_IF(expr, &exprs, !expr_can_fail(subject->schema->dialect, *expr));
    return exprs.count;
}

void workspace_skip_added_columns(Workspace *workspace) {
    Arena *arena = workspace->arena;
    const Subject *old = &workspace->subjects[0];
    Subject *new = &workspace->subjects[1];
    bool by_name = workspace->setup.matches_names;
    if (new->width < old->width + !by_name || (old->width == 0 && !old->schema->is_written))
        return;
    IntList kept = find_names(arena, new->names, new->width, old->names, old->width);
    if (LIST_HAS(kept, -1))
        return;
    if (!by_name)
        int_list_sort(kept);
    TextList names = {0};
    LIST_FOREACH (place, kept)
        LIST_PUSH(arena, &names, new->names[*place]);
    for (int i = 0; i < new->width; i++)
        if (!LIST_HAS(kept, i))
            LIST_PUSH(arena, &new->added_columns, new->names[i]);
    new->kept_columns = kept;
    new->names = names.items;
    new->width = names.count;
    if (!new->query)
        return;
    new->added_can_fail = old->query &&count_fallible(arena, new) > count_fallible(arena, old);
    query_keep_columns(new->schema, new->query, kept);
}

void subject_narrow_result(const Subject *subject, Arena *arena, Result *result) {
    if (subject->added_columns.count + subject->kept_columns.count == 0 ||
        result->width != subject->width + subject->added_columns.count)
        return;
    *result = result_with_columns(arena, result, subject->kept_columns);
    if (result->width == 0)
        result->rows.count = 0;
}

/* Two dialects */

/* Engines spell one moment, or one document, in different ways. */
static Value plain_form(Arena *arena, Value value) {
    if (value.kind != VALUE_TEXT)
        return value;
    if (*value.bytes == '{' || *value.bytes == '[') {
        json_auto_t *document = json_loads(value.bytes, 0, NULL);
        return document ? value_text(arena_take(
                              arena, json_dumps(document, JSON_COMPACT | JSON_SORT_KEYS)))
                        : value;
    }
    if (!g_ascii_isdigit(*value.bytes) || !strchr(value.bytes, ':'))
        return value;
    return value_text(regex_replace_all(
        arena, value.bytes,
        "\\A((?:\\d+-\\d\\d-\\d\\d )?\\d\\d:\\d\\d:\\d\\d(?:\\.\\d*[1-9])?)\\.?0*(?:\\+00)?\\z",
        "\\1"));
}

static RowList plain_rows(Arena *arena, RowList rows, int width) {
    RowList plain = {0};
    LIST_FOREACH (row, rows) {
        Value *values = ARENA_ARRAY(arena, Value, width);
        for (int i = 0; i < width; i++)
            values[i] = plain_form(arena, (*row)[i]);
        LIST_PUSH(arena, &plain, values);
    }
    return plain;
}

/* Two schemas */

static const Table *table_called(const Schema *schema, const char *full_name) {
    const char *name = strrchr(full_name, '.') ? strrchr(full_name, '.') + 1 : full_name;
    Table **table = LIST_FIND(each, schema->tables, g_ascii_strcasecmp((*each)->name, name) == 0);
    return table ? *table : NULL;
}

/* Else a value that no statement has touched would differ from itself. */
static bool are_comparable(const Type *a, const Type *b) {
    return a->kind == TYPE_ANY || b->kind == TYPE_ANY ||
           type_is_number(a->kind) == type_is_number(b->kind);
}

/* The places in `rows` of the columns that both tables have, in the order of the first table. */
static IntList shared_columns(Arena *arena, const Table *first, const Table *second,
                              const Result *rows) {
    TextList shared = {0};
    LIST_FOREACH (column, first->columns)
        if (LIST_ANY(other, second->columns,
                     g_ascii_strcasecmp(other->name, column->name) == 0 &&
                         are_comparable(&other->type, &column->type)))
            LIST_PUSH(arena, &shared, column->name);
    IntList places = find_names(arena, rows->names, rows->width, shared.items, shared.count);
    LIST_REMOVE_IF(place, &places, *place < 0);
    return places;
}

/* With a migration, both sides' changes are to the second schema, which may draw values afresh. */
static void add_comparable_change(const Workspace *workspace, Arena *arena,
                                  const TableChange *change, Result *result) {
    const Table *first =
        table_called(workspace->subjects[workspace->setup.migration != NULL].schema, change->name);
    const Table *second = table_called(workspace->subjects[1].schema, change->name);
    if (!first || !second)
        return;
    IntList columns = shared_columns(arena, first, second, change->after);
    Result after = result_with_columns(arena, change->after, columns);
    Result before = result_with_columns(
        arena, &(Result){change->after->width, .rows = change->before}, columns);
    if (result_equal(&before, &after, COMPARE_BAG))
        return;
    after.rows = plain_rows(arena, after.rows, after.width);
    LIST_PUSH(arena, &result->changes,
              (TableChange){first->name, arena_copy(arena, &after, sizeof after)});
}

void results_make_comparable(const Workspace *workspace, Arena *arena, Result *results) {
    bool is_port =
        !dialect_has(workspace->subjects[1].schema->dialect, workspace->schema->dialect->id);
    for (Result *result = results; result < results + MOST_SUBJECTS; result++) {
        Result given = *result;
        result->rows = is_port ? plain_rows(arena, given.rows, given.width) : given.rows;
        memset(&result->changes, 0, sizeof result->changes);
        LIST_FOREACH (change, given.changes)
            add_comparable_change(workspace, arena, change, result);
    }
}
