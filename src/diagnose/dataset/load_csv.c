/* CSV files, each into the table that it is named after. */
#include "diagnose/dataset/load.h"

#include "base/spelling.h"
#include "diagnose/dataset/convert.h"
#include "diagnose/dataset/scan.h"
#include "sql/syntax/print.h"

typedef struct {
    DataSet *data;
    Arena *arena;
    Error *error;
    Sheet sheet;
    const char *table;
    TextList declared; /* the table's columns; empty if it is new */
    TextList types;
    TextList targets; /* the column that each of the sheet's fills, or NULL */
    Conversion *conversions;
} Import;

/* The file's name without its folder and ending. */
static const char *stem_of(Arena *arena, const char *path) {
    const char *valid = text_valid(arena, path, -1);
    const char *slash = strrchr(valid, '/');
    char *stem = arena_strdup(arena, slash ? slash + 1 : valid);
    char *dot = strrchr(stem, '.');
    if (dot && dot > stem)
        *dot = '\0';
    return strcmp(stem, "<stdin>") == 0 || !*stem ? "data" : stem;
}

static void find_table(Import *import, const char *stem) {
    TextList tables = sandbox_tables(&import->data->sandbox, import->arena, false);
    import->table = store_find_table(import->data, import->arena, stem);
    LIST_FOREACH (table, tables)
        if (!import->table && sheet_same_name(stem, *table))
            import->table = *table;
    if (import->table) {
        const char *sql = "SELECT %s FROM pragma_table_info(%Q)";
        Sandbox *sandbox = &import->data->sandbox;
        import->declared = sandbox_texts(sandbox, import->arena, sql, "name", import->table);
        import->types = sandbox_texts(sandbox, import->arena, sql, "lower(type)", import->table);
    }
}

/* A declared type's kind, as far as it bears on reading a cell. */
static TypeKind kind_of(const Import *import, const char *declared) {
    char *name = g_strchomp(arena_strndup(import->arena, declared, strcspn(declared, "(")));
    return *name ? type_of_column(import->data->dialect, name, -1, -1).kind : TYPE_ANY;
}

static int find_column(const Import *import, const char *header) {
    int found = -1;
    for (int i = 0; i < import->declared.count; i++) {
        if (g_ascii_strcasecmp(header, import->declared.items[i]) == 0)
            return i;
        found = *header && sheet_same_name(header, import->declared.items[i]) ? i : found;
    }
    return found;
}

static bool refuse_header(const Import *import, const char *header) {
    Spelling spelling = {.written = header};
    LIST_FOREACH (column, import->declared)
        spelling_offer(&spelling, *column);
    error_set(import->error, ERROR_INPUT,
              "%s has a column `%s`, which the table `%s` does not have",
              import->sheet.source->name, header, import->table);
    return spelling.best
               ? error_hint(import->error, "did you mean `%s`?", spelling.best)
               : error_hint(
                     import->error,
                     "the first row must name the table's columns; rename or remove this one");
}

static bool match_columns(Import *import) {
    Sheet *sheet = &import->sheet;
    if (!sheet->has_header && sheet->names.count != import->declared.count)
        return error_set(import->error, ERROR_INPUT,
                         "%s has no header, and %d columns where `%s` has %d", sheet->source->name,
                         sheet->names.count, import->table, import->declared.count);
    if (!sheet->has_header)
        sheet_note(import->arena, sheet, NULL,
                   "it has no header, so its columns are taken in the table's order");
    for (int i = 0; i < sheet->names.count; i++) {
        const char *header = sheet->names.items[i];
        int column = sheet->has_header ? find_column(import, header) : i;
        if (column < 0 && *header)
            return refuse_header(import, header);
        if (column < 0)
            sheet_note(import->arena, sheet, NULL, "column %d has no name, and is passed over",
                       i + 1);
        LIST_PUSH(import->arena, &import->targets,
                  column < 0 ? NULL : import->declared.items[column]);
        import->conversions[i].kind = column < 0 ? TYPE_TEXT
            : kind_of(import, import->types.items[column]);
    }
    return true;
}

static bool name_columns(Import *import) {
    Sheet *sheet = &import->sheet;
    if (!sheet->has_header) {
        error_at(import->error, ERROR_INPUT, sheet->source, sheet_span(sheet, sheet->rows.items),
                 "this row holds data where the names of the columns should be");
        return error_hint(import->error, "add a header, or give a schema with a table `%s`",
                          import->table);
    }
    for (int i = 0; i < sheet->names.count; i++) {
        const char *name = sheet->names.items[i];
        LIST_PUSH(import->arena, &import->targets,
                  *name ? name : arena_printf(import->arena, "column%d", i + 1));
        import->conversions[i].kind = TYPE_ANY;
    }
    return true;
}

static bool check_repeats(const Import *import) {
    for (int i = 0; i < import->targets.count; i++)
        for (int j = 0; import->targets.items[i] && j < i; j++)
            if (import->targets.items[j] &&
                g_ascii_strcasecmp(import->targets.items[i], import->targets.items[j]) == 0)
                return error_set(import->error, ERROR_INPUT, "%s has two columns named `%s`",
                                 import->sheet.source->name, import->targets.items[i]);
    return true;
}

static const char *type_for(TypeKind kind, const Dialect *dialect) {
    static const struct {
        TypeKind kind;
        unsigned dialects;
        const char *name;
    } TYPES[] = {
        {TYPE_INTEGER, SQLITE, "INTEGER"},
        {TYPE_INTEGER, POSTGRES | MYSQL, "BIGINT"},
        {TYPE_REAL, SQLITE, "REAL"},
        {TYPE_REAL, POSTGRES | MYSQL, "DOUBLE PRECISION"},
        {TYPE_DATETIME, POSTGRES, "TIMESTAMP"},
        {TYPE_DATETIME, SQLITE | MYSQL, "DATETIME"},
        {TYPE_DATE, ANY_DIALECT, "DATE"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        if (TYPES[i].kind == kind && dialect_has(dialect, TYPES[i].dialects))
            return TYPES[i].name;
    return "TEXT";
}

/* SQLite takes the other dialects' quotes and type names too. */
static bool create_table(Import *import, GString *created) {
    const Dialect *dialect = import->data->dialect;
    size_t start = created->len;
    g_string_append(created, "CREATE TABLE ");
    print_name(created, import->table, dialect);
    for (int i = 0; i < import->targets.count; i++) {
        g_string_append(created, i == 0 ? " (" : ", ");
        print_name(created, import->targets.items[i], dialect);
        g_string_append_printf(created, " %s", type_for(import->conversions[i].kind, dialect));
    }
    g_string_append(created, ");\n");
    bool among_declared = *sql_skip_filler(import->data->schema->text) != '\0';
    if (among_declared)
        sheet_note(import->arena, &import->sheet, NULL,
                   "the schema has no table `%s`, so one was made for this file", import->table);
    return sandbox_execute(&import->data->sandbox, "%s", created->str + start) ||
           store_fail(import->data, import->sheet.source->name, import->error);
}

/* Its parameters are numbered as the sheet's columns. */
static Cursor prepare_insert(const Import *import) {
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    for (int i = 0; i < import->targets.count; i++) {
        if (!import->targets.items[i])
            continue;
        g_string_append(names, values->len > 0 ? ", " : "");
        print_name(names, import->targets.items[i], dialect_get(SQLITE));
        g_string_append_printf(values, "%s?%d", values->len > 0 ? ", " : "", i + 1);
    }
    return cursor_format(&import->data->sandbox, "INSERT INTO \"%w\" (%s) VALUES (%s)",
                         import->table, names->str, values->str);
}

static bool insert_rows(const Import *import) {
    DataSet *data = import->data;
    const Sheet *sheet = &import->sheet;
    g_auto(Cursor) insert = prepare_insert(import);
    if (insert.failed || !sandbox_execute(&data->sandbox, "BEGIN"))
        return store_fail(data, sheet->source->name, import->error);
    g_autoptr(Arena) scratch = arena_new();
    LIST_FOREACH (row, sheet->rows) {
        for (int i = 0; i < import->targets.count; i++)
            if (import->targets.items[i])
                cursor_bind(
                    &insert, i + 1,
                    convert_cell(scratch, sheet, import->conversions[i], sheet_cell(row, i)));
        if (!cursor_run(&insert, NULL))
            return store_refuse_row(data, sheet->source, sheet_span(sheet, row), import->error);
        arena_clear(scratch);
    }
    return sandbox_execute(&data->sandbox, "COMMIT") ||
           store_fail(data, sheet->source->name, import->error);
}

bool load_csv(DataSet *data, const Source *csv, GString *created, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Import import = {data, arena, error};
    const char *stem = stem_of(arena, csv->name);
    find_table(&import, stem);
    bool is_new = !import.table;
    import.table = is_new ? stem : import.table;
    if (!sheet_read(arena, csv, import.declared, &import.sheet, error))
        return false;
    import.conversions = ARENA_ARRAY(arena, Conversion, import.sheet.names.count);
    bool loaded = (is_new ? name_columns(&import) : match_columns(&import)) &&
                  check_repeats(&import) &&
                  convert_plan(arena, &import.sheet, import.conversions, error) &&
                  (!is_new || create_table(&import, created)) && insert_rows(&import);
    if (import.sheet.rows.count == 0)
        sheet_note(arena, &import.sheet, NULL, "it has a header but no rows");
    LIST_FOREACH (note, import.sheet.notes)
        store_note(data, "%s", *note);
    return loaded;
}
