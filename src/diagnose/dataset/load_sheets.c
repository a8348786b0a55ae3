/* Which table each CSV file is for. */
#include "diagnose/dataset/load.h"

#include "base/language.h"
#include "base/source.h"
#include "diagnose/dataset/server.h"
#include "diagnose/dataset/sheet.h"
#include "engine/sqlite/text.h"

typedef struct {
    const SheetFile *csv;
    const char *table;
    bool is_new;
} Placement;

typedef LIST(Placement) PlacementList;

/* The file's name without its folder and ending. */
static const char *stem_of(Arena *arena, const char *path) {
    const char *valid =
        arena_take(arena, g_utf8_normalize(text_valid(arena, path, -1), -1, G_NORMALIZE_NFC));
    const char *slash = strrchr(valid, '/');
    char *stem = arena_strdup(arena, slash ? slash + 1 : valid);
    char *dot = strrchr(stem, '.');
    if (dot && dot > stem)
        *dot = '\0';
    return strcmp(stem, "<stdin>") == 0 || !*stem ? "data" : stem;
}

static Placement place(Arena *arena, TextList declared, const SheetFile *sheet) {
    const char *stem = stem_of(arena, sheet->source->name);
    int index = sheet_find_name(declared, stem);
    /* A table in another schema is stored under its qualified name. */
    for (int i = 0; index < 0 && i < declared.count; i++)
        if (strchr(declared.items[i], '.') &&
            sheet_same_name(stem, strchr(declared.items[i], '.') + 1))
            index = i;
    return (Placement){sheet, index < 0 ? stem : declared.items[index], index < 0};
}

static bool add_placement(Arena *arena, PlacementList *placements, Placement placement,
                          Error *error) {
    const Source *source = placement.csv->source;
    LIST_FOREACH (other, *placements) {
        if (g_ascii_strcasecmp(other->table, placement.table) != 0)
            continue;
        if (strcmp(other->csv->source->text, source->text) == 0)
            return true;
        if (placement.is_new) {
            error_at(error, ERROR_INPUT, source, (Span){0},
                     _("%s and %s would both make the table `%s`"), other->csv->source->name,
                     source->name, placement.table);
            return error_hint(
                error, "%s",
                _("rename one; or declare the table in a schema, to fill it from both"));
        }
    }
    LIST_PUSH(arena, placements, placement);
    return true;
}

static bool check_expected(const DataSet *data, PlacementList placements, Error *error) {
    LIST_FOREACH (expected, data->expected_sheets) {
        if (LIST_ANY(placement, placements,
                     sheet_same_name(strrchr(placement->table, '.') ?: placement->table,
                                     expected->table)))
            continue;
        error_at(error, ERROR_INPUT, expected->source, expected->span,
                 _("this takes rows from a file, and a script may open none"));
        return error_hint(error, _("give that file as data too, under the name %s.csv"),
                          expected->table);
    }
    return true;
}

/* A query of the declared table would find it empty, while its rows lie in a table beside it. */
static bool check_misnamed(DataSet *data, Arena *arena, TextList declared, const Placement *made,
                           Error *error) {
    TextList own = store_column_names(&data->sandbox, arena, made->table);
    LIST_FOREACH (table, declared) {
        TextList columns = store_column_names(&data->sandbox, arena, *table);
        if (2 * own.count <= columns.count || store_has_rows(data, *table) ||
            LIST_ANY(name, own, sheet_find_name(columns, *name) < 0))
            continue;
        error_at(error, ERROR_INPUT, made->csv->source, (Span){0},
                 _("%s has the columns of `%s`, which is empty, but not its name"),
                 made->csv->source->name, *table);
        return error_hint(error, _("rename the file to %s.csv, or declare a table `%s`"), *table,
                          made->table);
    }
    return true;
}

static void extend_schema(DataSet *data, const char *created) {
    const char *before = data->schema->text;
    const char *gap = !*before ? "" : sqlite_is_complete(before) ? "\n" : "\n;\n";
    data->schema = source_from_text(data->arena, data->schema->name,
                                    arena_printf(data->arena, "%s%s%s", before, gap, created));
    if (data->catalog)
        data->catalog =
            catalog_load(data->arena, data->dialect, data->schema, &data->catalog_error);
}

bool load_sheets(DataSet *data, SheetFiles sheets, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    TextList declared = sandbox_tables(&data->sandbox, arena, false);
    PlacementList placements = {0};
    g_autoptr(GString) created = g_string_new(NULL);
    /* The files come in any order, and hold rows as they were stored. */
    bool suspends = data->is_served && sheets.count > 0;
    TextList rules = suspends ? server_suspend_rules(data, arena, error) : (TextList){0};
    bool loaded =
        error->kind == ERROR_NONE &&
        LIST_ALL(sheet, sheets,
                 add_placement(arena, &placements, place(arena, declared, sheet), error)) &&
        check_expected(data, placements, error) &&
        LIST_ALL(each, placements, load_csv(data, each->csv, each->table, created, error)) &&
        (!suspends || server_resume_rules(data, rules, error)) &&
        LIST_ALL(each, placements,
                 !each->is_new || check_misnamed(data, arena, declared, each, error));
    if (loaded && created->len > 0)
        extend_schema(data, created->str);
    return loaded;
}
