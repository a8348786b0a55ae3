#include "diagnose/findings/changes.h"

#include "base/language.h"

/* A row that is deleted has no `after`, and one that is inserted no `before`. */
typedef struct {
    const Value *before;
    const Value *after;
} RowStory;
typedef LIST(RowStory) RowStories;

/* The places of the primary key's columns; none if there is no such key. */
static IntList key_of(Arena *arena, const Catalog *catalog, const TableChange *change) {
    const char *dot = strchr(change->name, '.');
    const CatalogTable *table =
        catalog_find_table(catalog, NULL, change->name)
            ?: dot ? catalog_find_table(
                         catalog, arena_strndup(arena, change->name, dot - change->name), dot + 1)
                   : NULL;
    const AstConstraint *key =
        table ? LIST_FIND(each, table->constraints, each->kind == CONSTRAINT_PRIMARY_KEY) : NULL;
    IntList places = {0};
    for (int i = 0; key && i < change->after->width; i++)
        if (LIST_ANY(part, key->parts,
                     part->column.text &&
                         catalog_same_name(catalog, part->column.text, change->after->names[i])))
            LIST_PUSH(arena, &places, i);
    return places;
}

static char *key_text(Arena *arena, IntList key, const Value *row) {
    TextList parts = {0};
    LIST_FOREACH (place, key)
        LIST_PUSH(arena, &parts, value_show(arena, row[*place]));
    return text_list_join(arena, parts, "\n");
}

/* With no key, as many rows going as coming are taken to be the same ones, in the same order. */
static RowStories stories_of(Arena *arena, const Catalog *catalog, const TableChange *change) {
    Result removed, added;
    change_split(arena, change, &removed, &added);
    IntList key = key_of(arena, catalog, change);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    RowStories stories = {0};
    LIST_FOREACH (row, removed.rows) {
        LIST_PUSH(arena, &stories, (RowStory){*row});
        g_hash_table_insert(places, key_text(arena, key, *row), GINT_TO_POINTER(stories.count));
    }
    for (int i = 0; i < added.rows.count; i++) {
        const Value *row = added.rows.items[i];
        int place =
            key.count > 0
                ? GPOINTER_TO_INT(g_hash_table_lookup(places, key_text(arena, key, row))) - 1
            : added.rows.count == removed.rows.count ? i
                                                     : -1;
        if (place >= 0 && place < stories.count && !stories.items[place].after)
            stories.items[place].after = row;
        else
            LIST_PUSH(arena, &stories, (RowStory){NULL, row});
    }
    return stories;
}

static Value *shown_row(Arena *arena, RowStory story, int width) {
    g_assert(story.before || story.after);
    Value *row = ARENA_ARRAY(arena, Value, width + 1);
    row[0] = value_text(!story.after ? _("deleted") : !story.before ? _("inserted") : _("updated"));
    for (int i = 0; i < width; i++) {
        Value old = (story.before ?: story.after)[i], new = (story.after ?: story.before)[i];
        row[i + 1] = value_compare(old, new, COLLATION_BINARY) == 0
                         ? new
                         : value_text(arena_printf(arena, "%s -> %s", value_show(arena, old),
                                                   value_show(arena, new)));
    }
    return row;
}

ExcerptList changes_excerpts(Arena *arena, const Catalog *catalog, const char *title,
                             const Result *outcome, int most_rows) {
    ExcerptList excerpts = {0};
    LIST_FOREACH (change, outcome->changes) {
        g_autoptr(Arena) scratch = arena_new();
        RowStories stories = stories_of(scratch, catalog, change);
        int width = change->after->width;
        Result shown = {width + 1, ARENA_ARRAY(scratch, const char *, width + 1)};
        shown.names[0] = _("change");
        memcpy((void *)(shown.names + 1), (const void *)change->after->names,
               sizeof *shown.names * (size_t)width);
        for (int i = 0; i < MIN(stories.count, most_rows); i++)
            LIST_PUSH(scratch, &shown.rows, shown_row(scratch, stories.items[i], width));
        g_autoptr(GString) heading = g_string_new(title);
        g_string_replace(heading, "%s", change->name, 1);
        LIST_PUSH(arena, &excerpts,
                  (Excerpt){arena_strdup(arena, heading->str), result_copy(arena, &shown),
                            stories.count, .is_change = true});
    }
    return excerpts;
}

const char *changes_describe(Arena *arena, const Catalog *catalog, const Result *outcome) {
    if (result_fails(outcome))
        return arena_printf(arena, _("fails (%s)"), outcome->failure.message);
    TextList parts = {0};
    LIST_FOREACH (change, outcome->changes) {
        g_autoptr(Arena) scratch = arena_new();
        RowStories stories = stories_of(scratch, catalog, change);
        int deleted = 0, inserted = 0;
        LIST_FOREACH (story, stories) {
            deleted += !story->after;
            inserted += !story->before;
        }
        const int counts[] = {deleted, stories.count - deleted - inserted, inserted};
        for (int i = 0; i < 3; i++)
            if (counts[i] > 0)
                LIST_PUSH(arena, &parts,
                          arena_printf(arena,
                                       i == 0   ? _("deletes %s of `%s`")
                                       : i == 1 ? _("updates %s of `%s`")
                                                : _("inserts %s into `%s`"),
                                       count_of(arena, counts[i], "%s row", "%s rows"),
                                       change->name));
    }
    return parts.count > 0 ? text_list_join(arena, parts, parts.count > 2 ? _(", ") : _(" and "))
                           : _("changes nothing");
}

static bool steady_columns_agree(Arena *arena, const Result *a, const Result *again,
                                 const Result *b, Comparison comparison) {
    if (a->width != b->width || a->rows.count != b->rows.count)
        return a->rows.count + b->rows.count == 0 && a->width == b->width;
    IntList steady = {0};
    for (int i = 0; i < a->width; i++) {
        Result ours = result_with_columns(arena, a, (IntList){&i, 1});
        Result later =
            again->width == a->width ? result_with_columns(arena, again, (IntList){&i, 1}) : ours;
        if (result_equal(&ours, &later, COMPARE_BAG))
            LIST_PUSH(arena, &steady, i);
    }
    Result left = result_with_columns(arena, a, steady),
           right = result_with_columns(arena, b, steady);
    return result_equal(&left, &right, comparison);
}

static Result only_rows(const Result *result) {
    return (Result){result->width, result->names, result->rows};
}

bool outcomes_agree(const Result *a, const Result *again, const Result *b, Comparison comparison) {
    g_autoptr(Arena) arena = arena_new();
    const Result rows[] = {only_rows(a), only_rows(again), only_rows(b)};
    if (a->changes.count != b->changes.count ||
        !steady_columns_agree(arena, &rows[0], &rows[1], &rows[2], comparison))
        return false;
    LIST_FOREACH (change, a->changes) {
        const TableChange *all[] = {change, result_find_change(again, change->name) ?: change,
                                    result_find_change(b, change->name)};
        Result removed[3], added[3];
        for (int i = 0; all[2] && i < 3; i++)
            change_split(arena, all[i], &removed[i], &added[i]);
        if (!all[2] || !result_equal(&removed[0], &removed[2], COMPARE_BAG) ||
            !steady_columns_agree(arena, &added[0], &added[1], &added[2], COMPARE_BAG))
            return false;
    }
    return true;
}
