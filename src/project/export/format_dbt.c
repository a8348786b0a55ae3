/* Unit tests of dbt, which runs the model itself. Values are written as JSON, which is YAML too. */
#include "base/regex.h"
#include "engine/staging/stage_text.h"
#include "project/export/cases.h"
#include "project/layout/dbt.h"
#include "sql/evaluator/script.h"
#include "sql/syntax/print.h"
#include "sql/value/structure.h"

enum { LONGEST_NAME = 63 }; /* dbt makes a table of that name */

static void start(SuiteWriter *writer) {
    write_origin(writer, "#");
    fputs("unit_tests:\n", writer->stream);
}

/* dbt casts a text to its column's type, where YAML's own numbers would lose digits. */
static json_t *cell_to_json(Arena *arena, Value value) {
    if (value.kind == VALUE_BLOB)
        return json_sprintf("\\x%s",
                            member_text(arena_own_json(arena, value_to_json(value)), "blob"));
    return value_is_null(value) ? json_null() : text_to_json(value_show(arena, value));
}

static void add_rows(Arena *arena, TextList *lines, const char *indent, const Result *result) {
    LIST_PUSH(arena, lines,
              arena_printf(arena, "%srows:%s", indent, result->rows.count > 0 ? "" : " []"));
    LIST_FOREACH (row, result->rows) {
        json_t *cells = json_object();
        for (int i = 0; i < result->width; i++)
            json_object_set_new(cells, result->names[i], cell_to_json(arena, (*row)[i]));
        LIST_PUSH(arena, lines, arena_printf(arena, "%s  - %s", indent, json_text(arena, cells)));
    }
}

/* dbt knows no more of such a type than that it is an ARRAY, and would cast to that. */
static bool has_array(const Table *table, const char *name) {
    return table &&
           LIST_ANY(column, table->columns,
                    type_is_array(&column->type) && (!name || strcmp(column->name, name) == 0));
}

/* For arrays, and for an ephemeral model, which has no table to tell dbt the types. */
static const char *rows_as_query(Arena *arena, const Database *database, const Table *table) {
    const Schema *schema = database->schema;
    RowList rows = table->slot >= 0 ? database_rows(database, table) : (RowList){0};
    TextList selects = {0};
    for (int r = 0; r < MAX(rows.count, 1); r++) {
        g_autoptr(GString) select = g_string_new("select");
        for (int i = 0; i < table->columns.count; i++) {
            const Column *column = &table->columns.items[i];
            g_string_append(select, i > 0 ? ", cast(" : " cast(");
            type_write_literal(select, &column->type,
                               r < rows.count ? rows.items[r][i] : value_null(), schema->dialect);
            g_string_append_printf(
                select, " as %s) as %s",
                print_span(arena, schema->catalog->source, column->definition->syntax.type.span),
                respell_name(arena, schema->dialect, column->name));
        }
        LIST_PUSH(arena, &selects,
                  arena_printf(arena, "%s%s", select->str, rows.count > 0 ? "" : " where false"));
    }
    return text_list_join(arena, selects, " union all ");
}

static void add_input(Arena *arena, TextList *lines, const Database *database,
                      const DbtInput *input) {
    const Table *table = schema_find_table(database->schema, input->qualifier, input->table);
    LIST_PUSH(
        arena, lines,
        arena_printf(arena, "      - input: %s", json_text(arena, text_to_json(input->call))));
    if (input->is_ephemeral || has_array(table, NULL)) {
        LIST_PUSH(
            arena, lines,
            arena_printf(arena, "        format: sql\n        rows: %s",
                         json_text(arena, text_to_json(rows_as_query(arena, database, table)))));
        return;
    }
    Result rows = table->slot >= 0 ? database_listed(arena, database, table) : (Result){0};
    add_rows(arena, lines, "        ", &rows);
}

/* dbt compares exactly, and only the columns that it is given. */
static Result exact_columns(Arena *arena, const Table *own, const Result *result) {
    IntList kept = {0};
    for (int i = 0; i < result->width; i++)
        if (!has_array(own, result->names[i]) &&
            !LIST_ANY(row, result->rows,
                      value_is_fresh((*row)[i]) || (*row)[i].digits == DIGITS_ROUNDED))
            LIST_PUSH(arena, &kept, i);
    return result_with_columns(arena, result, kept);
}

/* NULL if nothing stands in the way. */
static const char *expect_in_dbt(const SuiteWriter *writer, Arena *arena, const Case *test,
                                 Result *expected) {
    Workspace *workspace = writer->workspace;
    const DbtInput *own = &writer->statement->model->output;
    *expected = test->expected;
    if (result_fails(expected))
        return "dbt cannot expect an error";
    if ((test->example.settings_needed & SETTING_TIME_ZONE) ||
        ((test->example.settings_needed & SETTING_CLOCK) &&
         !workspace_free_from_clock(workspace, arena, &test->example.database, false, expected)))
        return "dbt cannot set the clock or the time zone";
    *expected = exact_columns(
        arena, schema_find_table(workspace->schema, own->qualifier, own->table), expected);
    return expected->width == 0 ? "no column of its result is exact" : NULL;
}

static void add(SuiteWriter *writer, Arena *arena, const Case *test) {
    const DbtModel *model = writer->statement->model;
    Result expected;
    const char *obstacle = expect_in_dbt(writer, arena, test, &expected);
    TextList lines = {0};
    LIST_PUSH(arena, &lines,
              arena_printf(arena, "  - name: %s\n    description: %s\n    model: %s",
                           case_identifier(writer, arena, test, LONGEST_NAME),
                           json_text(arena, text_to_json(case_title(writer, arena, test))),
                           json_text(arena, text_to_json(writer->statement->name))));
    if (model->version)
        LIST_PUSH(arena, &lines,
                  arena_printf(arena, "    versions: {include: [%s]}", model->version));
    if (model->is_incremental)
        LIST_PUSH(arena, &lines,
                  arena_printf(arena, "    overrides: {macros: {is_incremental: %s}}",
                               model->reads_itself ? "true" : "false"));
    LIST_PUSH(arena, &lines, model->inputs.count > 0 ? "    given:" : "    given: []");
    LIST_FOREACH (input, model->inputs)
        add_input(arena, &lines, &test->example.database, input);
    LIST_PUSH(arena, &lines, "    expect:");
    add_rows(arena, &lines, "      ", &expected);
    const char *text = text_list_join(arena, lines, "\n");
    if (obstacle || regex_matches(text, "\\{[{%#]"))
        case_leave_out(writer, "  #", obstacle ?: "dbt would take one of its texts for a template");
    else
        fprintf(writer->stream, "%s\n", text);
}

const SuiteFormat DBT_FORMAT = {"dbt", POSTGRES, "*.yml", NULL, start, add};
