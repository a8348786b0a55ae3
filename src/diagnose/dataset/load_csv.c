/* A CSV file into a table. */
#include "diagnose/dataset/load.h"

#include "base/language.h"
#include "base/spelling.h"
#include "diagnose/dataset/foreign.h"
#include "diagnose/dataset/report.h"
#include "diagnose/dataset/scan.h"
#include "diagnose/dataset/server.h"
#include "sql/syntax/print.h"

typedef struct {
    DataSet *data;
    Arena *arena;
    Error *error;
    Sheet sheet;
    const char *table;
    const Table *foreign; /* if it is declared in a foreign dialect */
    TextList declared;    /* the table's columns; empty if it is new */
    TextList types;
    TextList targets; /* the column that each of the sheet's fills, or NULL */
    TextList labels;  /* by which the user knows each of the sheet's */
    Conversion *conversions;
} Import;

static void read_declaration(Import *import) {
    const char *sql = "SELECT %s FROM pragma_table_info(%Q)";
    Sandbox *sandbox = &import->data->sandbox;
    import->foreign = store_foreign_table(import->data, import->table);
    import->declared = sandbox_texts(sandbox, import->arena, sql, "name", import->table);
    import->types = sandbox_texts(sandbox, import->arena, sql, "lower(type)", import->table);
}

/* A declared type's kind, as far as it bears on reading a cell. */
static TypeKind kind_of(const Import *import, int column) {
    if (import->foreign)
        return import->foreign->columns.items[column].type.kind;
    const char *declared = import->types.items[column];
    char *name = g_strchomp(arena_strndup(import->arena, declared, strcspn(declared, "(")));
    return *name ? type_of_column(import->data->dialect, name, -1, -1).kind : TYPE_ANY;
}

static bool refuse_header(const Import *import, const char *header) {
    Spelling spelling = {.written = header};
    LIST_FOREACH (column, import->declared)
        spelling_offer(&spelling, *column);
    error_set(import->error, ERROR_INPUT,
              _("%s has a column `%s`, which the table `%s` does not have"),
              import->sheet.source->name, header, import->table);
    return spelling.best
               ? error_hint(import->error, _("did you mean `%s`?"), spelling.best)
               : error_hint(
                     import->error,
                     _("the first row must name the table's columns; rename or remove this one"));
}

static bool is_named(const Import *import, int column) {
    return LIST_ANY(header, import->sheet.names,
                    sheet_find_name(import->declared, *header) == column);
}

static int count_left_out(const Import *import) {
    int count = 0;
    for (int i = 0; i < import->declared.count; i++)
        count += !is_named(import, i);
    return count;
}

/* A name that the table lacks may be that of a column which the header leaves out, misspelt. */
static bool pass_over(Import *import, const char *header) {
    if (count_left_out(import) > 0)
        return refuse_header(import, header);
    sheet_note(import->arena, &import->sheet, NULL,
               _("the table has no column `%s`, so it is passed over"), header);
    return true;
}

/*
 * A column with no name is the table's column in that place, if it is full and the header leaves
 * only that one out. If it can be none of the table's, it holds remarks or the numbers of the rows.
 */
static bool place_unnamed(Import *import, int index, int *column) {
    Sheet *sheet = &import->sheet;
    int left_out = count_left_out(import);
    int filled = 0;
    LIST_FOREACH (row, sheet->rows)
        filled += sheet_cell(row, index) != NULL;
    bool is_full = index > 0 && 2 * filled > sheet->rows.count;
    bool in_place = index < import->declared.count && !is_named(import, index);
    if (in_place && is_full && left_out == 1) {
        *column = index;
        sheet_note(import->arena, sheet, NULL, _("column %d has no name, and is taken for `%s`"),
                   index + 1, import->declared.items[index]);
    } else if (in_place || (is_full && left_out > 0)) {
        error_set(import->error, ERROR_INPUT,
                  _("column %d of %s has no name, and may be one of `%s`"), index + 1,
                  sheet->source->name, import->table);
        return error_hint(import->error, _("name it in the header, or delete it"));
    } else {
        sheet_note(import->arena, sheet, NULL, _("column %d has no name, and is passed over"),
                   index + 1);
    }
    return true;
}

static bool match_columns(Import *import) {
    Sheet *sheet = &import->sheet;
    if (!sheet->has_header && sheet->names.count != import->declared.count)
        return error_set(
            import->error, ERROR_INPUT, _("%s has no header, and %d columns where `%s` has %d"),
            sheet->source->name, sheet->names.count, import->table, import->declared.count);
    if (!sheet->has_header)
        sheet_note(import->arena, sheet, NULL,
                   _("it has no header, so its columns are taken in the table's order"));
    for (int i = 0; i < sheet->names.count; i++) {
        const char *header = sheet->names.items[i];
        int column = sheet->has_header ? sheet_find_name(import->declared, header) : i;
        if (column < 0 &&
            !(*header ? pass_over(import, header) : place_unnamed(import, i, &column)))
            return false;
        LIST_PUSH(import->arena, &import->targets,
                  column < 0 ? NULL : import->declared.items[column]);
        import->conversions[i].kind = column < 0 ? TYPE_TEXT : kind_of(import, column);
    }
    return true;
}

static const char *label_of(const Import *import, int column) {
    const char *header = import->sheet.names.items[column];
    return *header ? header : arena_printf(import->arena, "column%d", column + 1);
}

/* Whether one of the first `count` columns fills that one. */
static bool is_target(const Import *import, const char *name, int count) {
    return ARRAY_ANY(target, import->targets.items, count,
                     *target && g_ascii_strcasecmp(*target, name) == 0);
}

static bool name_columns(Import *import) {
    Sheet *sheet = &import->sheet;
    if (!sheet->has_header && sheet->choices.header == HEADER_UNSAID) {
        sheet->way_out = CHOICE_HEADER;
        error_at(import->error, ERROR_INPUT, sheet->source, sheet_span(sheet, sheet->rows.items),
                 _("this row holds data where the names of the columns should be"));
        return error_hint(import->error, _("add a header, or give a schema with a table `%s`"),
                          import->table);
    }
    for (int i = 0; i < sheet->names.count; i++) {
        const char *name = label_of(import, i), *target = name;
        for (int n = 2; sheet->choices.as_is && is_target(import, target, i); n++)
            target = arena_printf(import->arena, "%s_%d", name, n);
        LIST_PUSH(import->arena, &import->targets, target);
        import->conversions[i].kind = TYPE_ANY;
    }
    return true;
}

static bool check_repeats(Import *import) {
    for (int i = 0; i < import->targets.count; i++) {
        const char *target = import->targets.items[i];
        if (!target || !is_target(import, target, i))
            continue;
        import->sheet.way_out = import->declared.count == 0 ? CHOICE_AS_IS : CHOICE_NONE;
        return error_set(import->error, ERROR_INPUT, _("%s has two columns named `%s`"),
                         import->sheet.source->name, target);
    }
    return true;
}

/* In a declared table too, where it says how to read the cells, and the engine has the last word.
 */
static void choose_types(Import *import) {
    Sheet *sheet = &import->sheet;
    for (int i = 0; i < import->targets.count; i++)
        LIST_PUSH(import->arena, &import->labels, import->targets.items[i] ?: label_of(import, i));
    LIST_FOREACH (choice, sheet->choices.types) {
        int column = sheet_find_name(import->labels, choice->column);
        if (column < 0)
            sheet_note(import->arena, sheet, NULL,
                       _("a type was chosen for `%s`, but there is no such column"),
                       choice->column);
        else
            import->conversions[column] = (Conversion){choice->kind, .chosen = true};
    }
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
        {TYPE_TIME, ANY_DIALECT, "TIME"},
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
                   _("the schema has no table `%s`, so one was made for this file"), import->table);
    if (import->data->is_served &&
        !engine_execute(server_engine(import->data), created->str + start,
                        import->data->sandbox.deadline, import->error))
        return false;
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

static Value value_of(const Import *import, Arena *scratch, const SheetRow *row, int column) {
    return convert_cell(scratch, &import->sheet, import->conversions[column],
                        sheet_cell(row, column));
}

static bool insert_rows(const Import *import) {
    const Sheet *sheet = &import->sheet;
    g_auto(Cursor) insert = prepare_insert(import);
    if (insert.failed)
        return store_fail(import->data, sheet->source->name, import->error);
    g_autoptr(Arena) scratch = arena_new();
    LIST_FOREACH (row, sheet->rows) {
        for (int i = 0; i < import->targets.count; i++)
            if (import->targets.items[i])
                cursor_bind(&insert, i + 1, value_of(import, scratch, row, i));
        if (!cursor_run(&insert, NULL))
            return store_refuse_row(import->data, sheet->source, sheet_span(sheet, row),
                                    import->error);
        arena_clear(scratch);
    }
    return true;
}

static bool insert_foreign_rows(const Import *import) {
    const Sheet *sheet = &import->sheet;
    g_auto(RowWriter) writer =
        row_writer_open(import->data->session, import->arena, import->foreign, import->error);
    IntList columns = {0};
    LIST_FOREACH (target, import->targets)
        LIST_PUSH(import->arena, &columns,
                  *target ? sheet_find_name(import->declared, *target) : -1);
    g_autoptr(Arena) scratch = arena_new();
    LIST_FOREACH (row, sheet->rows) {
        for (int i = 0; i < columns.count; i++)
            if (columns.items[i] >= 0)
                row_writer_set(&writer, columns.items[i], value_of(import, scratch, row, i));
        if (!row_writer_add(&writer, scratch, sheet->source, sheet_span(sheet, row), import->error))
            return false;
        arena_clear(scratch);
    }
    return import->error->kind == ERROR_NONE;
}

/* Rows that are given twice */

/* A query for each distinct row of the table, in the file's columns, with how often it has it. */
static const char *tally_query(const Import *import) {
    g_autoptr(GString) columns = g_string_new(NULL);
    LIST_FOREACH (target, import->targets)
        if (*target)
            print_name(g_string_append(columns, columns->len > 0 ? ", " : ""), *target,
                       dialect_get(SQLITE));
    g_autoptr(GString) table = g_string_new(NULL);
    print_name(table, import->table, dialect_get(SQLITE));
    return arena_printf(import->arena, "SELECT %s, count(*) FROM main.%s GROUP BY %s", columns->str,
                        table->str, columns->str);
}

static bool check_shared(const Import *import, int64_t shared, int64_t before) {
    const char *name = import->sheet.source->name;
    if (!load_is_repeat(shared, before, import->sheet.rows.count))
        return true;
    error_set(import->error, ERROR_INPUT,
              _("%s mostly repeats rows that `%s` has from another file"), name, import->table);
    return error_hint(import->error, _("if they are two versions of the same data, give only one"));
}

static bool check_new(const Import *import, const char *tally) {
    Sandbox *sandbox = &import->data->sandbox;
    const char *name = import->sheet.source->name;
    Result counts = {0};
    if (!sandbox_select(sandbox, import->arena, &counts,
                        "SELECT count(*), (SELECT count(*) FROM temp.earlier) "
                        "FROM (SELECT * FROM temp.earlier EXCEPT %s)",
                        tally) ||
        !sandbox_execute(sandbox, "DROP TABLE temp.earlier"))
        return store_fail(import->data, name, import->error);
    const Value *row = counts.rows.items[0];
    return check_shared(import, row[0].integer, row[1].integer);
}
/* The file's columns of all the rows that the table has now. */
static Result read_back(const Import *import, const char *table, const Result *like) {
    g_autoptr(GString) sql = g_string_new(NULL);
    for (int i = 0; i < like->width; i++)
        print_name(g_string_append(sql, i == 0 ? "SELECT " : ", "), like->names[i],
                   import->data->dialect);
    g_string_append_printf(sql, " FROM %s", table);
    return server_step(server_engine(import->data), import->arena, sql->str,
                       import->data->sandbox.deadline)
        .result;
}

static bool fill_served_table(const Import *import) {
    Arena *arena = import->arena;
    Result rows = {.names = ARENA_ARRAY(arena, const char *, import->targets.count)};
    LIST_FOREACH (target, import->targets)
        if (*target)
            rows.names[rows.width++] = *target;
    LIST_FOREACH (row, import->sheet.rows) {
        Value *values = ARENA_ARRAY(arena, Value, rows.width);
        for (int i = 0, filled = 0; i < import->targets.count; i++)
            if (import->targets.items[i])
                values[filled++] = value_of(import, arena, row, i);
        LIST_PUSH(arena, &rows.rows, values);
    }
    const char *table = store_sql_name_of(arena, import->data, import->table);
    Result before = read_back(import, table, &rows);
    if (!server_insert(import->data, table, import->foreign, &rows, import->error))
        return false;
    if (before.rows.count == 0)
        return true;
    Result after = read_back(import, table, &rows), removed, added;
    change_split(arena, &(TableChange){table, &after, before.rows}, &removed, &added);
    const bool *is_own = result_unmatched(arena, &before, &added, COMPARE_SET);
    int shared = 0;
    for (int i = 0; i < before.rows.count; i++)
        shared += !is_own[i];
    return check_shared(import, shared, before.rows.count);
}

static bool fill_table(const Import *import) {
    DataSet *data = import->data;
    if (data->is_served)
        return fill_served_table(import);
    const char *name = import->sheet.source->name;
    const char *tally = store_has_rows(data, import->table) ? tally_query(import) : NULL;
    if (!sandbox_execute(&data->sandbox, "BEGIN") ||
        (tally && !sandbox_execute(&data->sandbox, "CREATE TEMP TABLE earlier AS %s", tally)))
        return store_fail(data, name, import->error);
    return (import->foreign ? insert_foreign_rows : insert_rows)(import) &&
           (!tally || check_new(import, tally)) &&
           (sandbox_execute(&data->sandbox, "COMMIT") || store_fail(data, name, import->error));
}

/* Finds the table in the file, and the column that each of its own fills. */
static bool lay_out(Import *import, const Source *source) {
    Sheet *sheet = &import->sheet;
    if (!sheet_read(import->arena, source, import->declared, sheet, import->error) ||
        !sheet_drop_totals(import->arena, sheet, import->error))
        return false;
    sheet->takes_choices = true;
    import->conversions = ARENA_ARRAY(import->arena, Conversion, sheet->names.count);
    if (!(import->declared.count == 0 ? name_columns : match_columns)(import) ||
        !check_repeats(import))
        return false;
    choose_types(import);
    return true;
}

bool load_csv(DataSet *data, const SheetFile *csv, const char *table, GString *created,
              Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Import import = {data, arena, error, {.choices = csv->file->choices}, table};
    Sheet *sheet = &import.sheet;
    SheetReport *report = csv->file->report;
    read_declaration(&import);
    bool has_layout = lay_out(&import, csv->source);
    bool loaded = has_layout && convert_plan(arena, sheet, import.conversions, error) &&
                  (import.declared.count > 0 || create_table(&import, created)) &&
                  fill_table(&import);
    if (has_layout && sheet->rows.count == 0)
        sheet_note(arena, sheet, NULL, _("it has a header but no rows"));
    LIST_FOREACH (note, sheet->notes)
        store_note(data, "%s", *note);
    if (report)
        report_fill(report, table, sheet, import.labels, has_layout ? import.conversions : NULL);
    /* A fault of no one row is still this file's. */
    if (!loaded && error->kind == ERROR_INPUT && !error->source)
        error->source = csv->source;
    return loaded;
}
