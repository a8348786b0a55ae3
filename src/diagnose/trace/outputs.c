/* The columns of a result, and a why-not condition in their terms. */
#include "diagnose/trace/tracer.h"

static void add_column(Tracer *tracer, OutputColumns *outputs, const AstFrom *table,
                       const char *column) {
    Name owner = table ? outline_table_name(table) : (Name){0};
    const char *sql = tracer_name(tracer, column);
    if (owner.text)
        sql = arena_printf(tracer->arena, "%s.%s", tracer_text(tracer, owner.span), sql);
    LIST_PUSH(tracer->arena, outputs,
              (OutputColumn){.sql = sql, .table = owner.text, .column = column});
}

/* The next table that has the column, after so many that have it too; or NULL. */
static const AstFrom *owner_of(Tracer *tracer, AstFrom *from, const char *column, int before) {
    AstFromList tables = outline_tables(tracer->arena, from);
    LIST_FOREACH (table, tables)
        if (names_find(tracer_columns(tracer, *table), column) && before-- == 0)
            return *table;
    return NULL;
}

/* The engine lists the columns, since USING and NATURAL merge some and move them. */
static void add_star(Tracer *tracer, OutputColumns *outputs, AstFrom *from) {
    TextList columns = tracer_columns(tracer, from);
    LIST_FOREACH (column, columns) {
        int before = 0, all = 0;
        LIST_FOREACH (other, columns) {
            all += names_equal(*other, *column);
            before += other < column && names_equal(*other, *column);
        }
        add_column(tracer, outputs, all > 1 ? owner_of(tracer, from, *column, before) : NULL,
                   *column);
    }
}

static void add_item(Tracer *tracer, OutputColumns *outputs, AstFrom *from, const AstExpr *expr) {
    if (expr->kind != AST_STAR) {
        bool is_column = expr->kind == AST_COLUMN;
        LIST_PUSH(tracer->arena, outputs,
                  (OutputColumn){.sql = tracer_text(tracer, expr->span),
                                 .table = is_column ? expr->table.text : NULL,
                                 .column = is_column ? expr->name.text : NULL});
    } else if (expr->table.text) {
        AstFromList tables = outline_tables(tracer->arena, from);
        AstFrom **table =
            LIST_FIND(each, tables, names_equal(outline_table_name(*each).text, expr->table.text));
        TextList columns = table ? tracer_columns(tracer, *table) : (TextList){0};
        LIST_FOREACH (column, columns)
            add_column(tracer, outputs, *table, *column);
    } else if (from) {
        add_star(tracer, outputs, from);
    }
}

OutputColumns tracer_outputs(Tracer *tracer, const AstSelect *select, TextList names) {
    OutputColumns outputs = {0};
    for (int i = 0; select && i < select->items.count; i++)
        add_item(tracer, &outputs, select->from, select->items.items[i].expr);
    if (outputs.count != names.count)
        outputs =
            (OutputColumns){ARENA_ARRAY(tracer->arena, OutputColumn, names.count), names.count};
    for (int i = 0; i < names.count; i++)
        outputs.items[i].name = names.items[i];
    return outputs;
}

static bool shows(const OutputColumn *output, const AstExpr *column) {
    return names_equal(output->column, column->name.text) &&
           (!output->table || !column->table.text ||
            names_equal(output->table, column->table.text));
}

/* The one column of the result that has this name, or else that shows this column; or -1. */
static int find_output(OutputColumns outputs, const AstExpr *column, bool ignores_table) {
    bool by_name = (ignores_table || !column->table.text) &&
                   LIST_ANY(output, outputs, names_equal(output->name, column->name.text));
    const OutputColumn *found = NULL;
    LIST_FOREACH (output, outputs) {
        if (!(by_name ? names_equal(output->name, column->name.text) : shows(output, column)))
            continue;
        if (found && g_strcmp0(found->sql, output->sql ?: "") != 0)
            return -1;
        found = found ?: output;
    }
    return found ? (int)(found - outputs.items) : -1;
}

static bool is_truth_value(const AstExpr *column) {
    return !column->name.quote &&
           (names_equal(column->name.text, "true") || names_equal(column->name.text, "false"));
}

const char *tracer_on_rows(const Tracer *tracer, OutputColumns outputs, const Wish *wish) {
    EditList edits = {0};
    AstExprList nodes = outline_nodes(tracer->arena, wish->syntax);
    LIST_FOREACH (node, nodes) {
        bool names_a_row = (*node)->table.text && !wish->is_inner;
        int index = (*node)->kind == AST_COLUMN && !names_a_row
                        ? find_output(outputs, *node, wish->is_inner)
                        : -1;
        if (index >= 0 && outputs.items[index].sql)
            edits_replace(tracer->arena, &edits, (*node)->span,
                          arena_printf(tracer->arena, "(%s)", outputs.items[index].sql));
    }
    return edits_apply_within(tracer->arena, wish->source, wish->syntax->span, edits);
}

const char *tracer_on_result(const Tracer *tracer, OutputColumns outputs, const Wish *wish) {
    EditList edits = {0};
    AstExprList nodes = outline_nodes(tracer->arena, wish->syntax);
    LIST_FOREACH (node, nodes) {
        if ((*node)->query || (*node)->window || outline_is_aggregate(tracer->dialect, *node))
            return NULL;
        if ((*node)->kind != AST_COLUMN)
            continue;
        int index = find_output(outputs, *node, wish->is_inner);
        if (index >= 0)
            edits_replace(tracer->arena, &edits, (*node)->span,
                          arena_printf(tracer->arena, "(c%d)", index));
        else if (!is_truth_value(*node))
            return NULL;
    }
    return edits_apply_within(tracer->arena, wish->source, wish->syntax->span, edits);
}

const char *tracer_define(const Tracer *tracer, const char *name, int width, const char *sql) {
    g_autoptr(GString) columns = g_string_new(NULL);
    for (int i = 0; i < width; i++)
        g_string_append_printf(columns, "%sc%d", i > 0 ? ", " : "", i);
    return arena_printf(tracer->arena, "%s (%s) AS (%s)", name, columns->str, sql);
}
