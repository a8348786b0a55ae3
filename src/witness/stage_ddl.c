#include "witness/stage_ddl.h"

#include "eval/script.h"
#include "sql/lexer.h"
#include "sql/parse.h"
#include "sql/print.h"
#include "witness/stage_text.h"

typedef struct {
    Arena *arena;
    const Schema *schema;
    const EngineTraits *traits;
    Blueprint *blueprint;
    Error *error;
    bool *views_drawn;
} Drawing;

static void add(Drawing *drawing, StageStep step) {
    LIST_PUSH(drawing->arena, &drawing->blueprint->steps, step);
}

static const char *quoted(const Drawing *drawing, const char *name) {
    return respell_name(drawing->arena, drawing->schema->dialect, name);
}

static const char *written(const Drawing *drawing, Span span) {
    return print_span(drawing->arena, drawing->schema->source, span);
}

/* The name that the user gave the index, or NULL. It stands before ON or the first bracket. */
static const char *index_name(const Drawing *drawing, const AstConstraint *index) {
    TokenList tokens = {0};
    lex(drawing->arena, drawing->schema->dialect, drawing->schema->source, index->span, &tokens,
        &(Error){0});
    const Token *last = tokens.items;
    while (last[1].kind != TOKEN_END && !token_is(last + 1, "(") && !token_is(last + 1, "ON") &&
           !token_is(last + 1, "USING"))
        last++;
    if (token_is(last, "INDEX") || token_is(last, "KEY") || token_is(last, "CONCURRENTLY"))
        return NULL;
    return last->quote ? quoted(drawing, last->text) : written(drawing, last->span);
}

static const char *drop_index(const Drawing *drawing, const Table *table, const char *name) {
    if (drawing->schema->dialect->id == MYSQL)
        return arena_printf(drawing->arena, "DROP INDEX %s ON %s", name,
                            quoted(drawing, table->name));
    return arena_printf(drawing->arena, "DROP INDEX %s", name);
}

/* SQLite: the user's own statements */

static bool has_trigger(const Schema *schema) {
    LIST_FOREACH (table, schema->used)
        LIST_FOREACH (statement, (*table)->statements)
            if ((*statement)->kind == DDL_TRIGGER)
                return true;
    return false;
}

static void copy_statement(Drawing *drawing, const Table *table, const DdlStatement *statement) {
    StageStep step = {written(drawing, statement->span), statement->span};
    const AstConstraint *index = statement->constraints.items;
    if (statement->constraints.count == 1 && index->kind == CONSTRAINT_INDEX &&
        index_name(drawing, index))
        step.undo = drop_index(drawing, table, index_name(drawing, index));
    add(drawing, step);
}

static void copy_schema(Drawing *drawing) {
    /* A trigger may write to any table. */
    bool needs_all = has_trigger(drawing->schema);
    LIST_FOREACH (table, drawing->schema->tables) {
        if ((*table)->slot < 0 && !needs_all)
            continue;
        LIST_PUSH(drawing->arena, &drawing->blueprint->tables, *table);
        LIST_FOREACH (statement, (*table)->statements)
            copy_statement(drawing, *table, *statement);
    }
    LIST_FOREACH (view, drawing->schema->views)
        if (view->used)
            add(drawing, (StageStep){written(drawing, view->syntax->span), view->syntax->span});
}

/* Servers: statements from the model */

static bool is_enum(const DdlStatement *type) {
    return strcmp(type->columns.items[0].type.name, "enum") == 0;
}

/* A query may cast to one of these. A domain's rules are the tables' to keep. */
static void draw_type(Drawing *drawing, const DdlStatement *type) {
    const char *base =
        respell_rule(drawing->schema, &(Table){0}, type->columns.items[0].type.span, NULL);
    const char *sql =
        arena_printf(drawing->arena, "CREATE %s %s AS %s", is_enum(type) ? "TYPE" : "DOMAIN",
                     quoted(drawing, type->name.text), base);
    add(drawing, (StageStep){sql, type->span, .optional = true});
}

static const char *column_type(const Drawing *drawing, const Column *column) {
    const AstType *syntax = &column->syntax.type;
    bool is_mysql = drawing->schema->dialect->id == MYSQL;
    /* The engine may lack the type, and any other can hold what nobody reads. */
    if (!column_matters(column) && (column->type.kind == TYPE_OPAQUE || column->unmodelled ||
                                    (!is_mysql && column->type.labels.count > 0)))
        return "TEXT";
    LIST_FOREACH (type, drawing->schema->types)
        if (is_enum(*type) && (*type)->columns.items[0].type.span.start == syntax->span.start)
            return quoted(drawing, (*type)->name.text);
    if (is_mysql && strcmp(syntax->name, "varchar") == 0 && syntax->size < 0)
        return "VARCHAR(255)";
    /* Where quotients keep their operands' places, a number with no size has none. */
    if (drawing->traits->truncates_quotients && column->type.kind == TYPE_DECIMAL &&
        syntax->size < 0)
        return "NUMERIC(40, 20)";
    const char *text = written(drawing, syntax->span);
    return strchr(text, '.') && syntax->labels.count == 0 ? strrchr(text, '.') + 1 : text;
}

static void write_column(Drawing *drawing, GString *out, const Table *table, const Column *column) {
    bool is_mysql = drawing->schema->dialect->id == MYSQL;
    g_string_append_printf(out, "%s %s", quoted(drawing, column->name),
                           column_type(drawing, column));
    if (is_mysql && column->type.kind == TYPE_TEXT && column->collation != COLLATION_LOOSE)
        g_string_append(out, column->collation == COLLATION_RTRIM ? " COLLATE utf8mb4_bin"
                                                                  : " COLLATE `binary`");
    bool is_computed = !span_is_empty(column->syntax.generated);
    bool has_values = !is_computed && (column->type.kind != TYPE_OPAQUE || column->type.prefix);
    if (column->generated)
        g_string_append_printf(out, " GENERATED ALWAYS AS %s%s",
                               respell_rule(drawing->schema, table, column->syntax.generated, NULL),
                               drawing->traits->omits_stored ? "" : " STORED");
    else if (column->syntax.identity_always)
        g_string_append(out, " GENERATED ALWAYS AS IDENTITY");
    else if (column->not_null && has_values)
        g_string_append(out, " NOT NULL");
    else if (is_mysql && strcmp(column->syntax.type.name, "timestamp") == 0)
        g_string_append(out, " NULL");
}

static const char *key_parts(Drawing *drawing, const Table *table, const AstConstraint *key) {
    g_autoptr(GString) out = g_string_new(NULL);
    LIST_FOREACH (part, key->parts) {
        g_string_append(out, out->len > 0 ? ", " : "");
        g_string_append(out, part->column.text
                                 ? quoted(drawing, part->column.text)
                                 : respell_rule(drawing->schema, table, part->expression, NULL));
        if (part->prefix > 0)
            g_string_append_printf(out, "(%d)", part->prefix);
        if (part->descending)
            g_string_append(out, " DESC");
    }
    return arena_strdup(drawing->arena, out->str);
}

static void draw_table(Drawing *drawing, const Table *table) {
    g_autoptr(GString) out = g_string_new("CREATE TABLE ");
    g_string_append(out, quoted(drawing, table->name));
    LIST_FOREACH (column, table->columns) {
        g_string_append(out, column == table->columns.items ? " (" : ", ");
        write_column(drawing, out, table, column);
    }
    LIST_FOREACH (key, table->constraints)
        if (key->kind == CONSTRAINT_PRIMARY_KEY)
            g_string_append_printf(out, ", PRIMARY KEY (%s)", key_parts(drawing, table, key));
    add(drawing, (StageStep){arena_printf(drawing->arena, "%s)", out->str),
                             table->statements.items[0]->span});
}

static void draw_index(Drawing *drawing, const Table *table, const AstConstraint *index) {
    bool is_unique = index->kind == CONSTRAINT_UNIQUE;
    const char *given = is_unique ? NULL : index_name(drawing, index);
    const char *name =
        given ? given : arena_printf(drawing->arena, "key_%d", drawing->blueprint->steps.count);
    bool is_partial = !span_is_empty(index->condition);
    const char *sql = arena_printf(
        drawing->arena, "CREATE %sINDEX %s ON %s (%s)%s%s%s", is_unique ? "UNIQUE " : "", name,
        quoted(drawing, table->name), key_parts(drawing, table, index),
        index->nulls_collide ? " NULLS NOT DISTINCT" : "", is_partial ? " WHERE " : "",
        is_partial ? respell_rule(drawing->schema, table, index->condition, NULL) : "");
    add(drawing, (StageStep){sql, index->span, given ? drop_index(drawing, table, name) : NULL,
                             .optional = true});
}

static void draw_check(Drawing *drawing, const Table *table, const AstConstraint *check) {
    const char *value = check->parts.count > 0 ? check->parts.items[0].column.text : NULL;
    const char *sql =
        arena_printf(drawing->arena, "ALTER TABLE %s ADD CHECK %s", quoted(drawing, table->name),
                     respell_rule(drawing->schema, table, check->condition, value));
    add(drawing, (StageStep){sql, check->span, .optional = true});
}

static const char *column_list(Drawing *drawing, const Table *table, IntList columns) {
    g_autoptr(GString) out = g_string_new(NULL);
    LIST_FOREACH (column, columns)
        g_string_append_printf(out, "%s%s", out->len > 0 ? ", " : "",
                               quoted(drawing, table->columns.items[*column].name));
    return arena_strdup(drawing->arena, out->str);
}

static void draw_reference(Drawing *drawing, const Table *table, const ForeignKey *key) {
    const char *sql = arena_printf(
        drawing->arena, "ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s (%s)",
        quoted(drawing, table->name), column_list(drawing, table, key->columns),
        quoted(drawing, key->parent->name), column_list(drawing, key->parent, key->parent_columns));
    add(drawing, (StageStep){sql, table->statements.items[0]->span, .optional = true});
}

static bool draw_table_whole(Drawing *drawing, Table *table) {
    TableList *earlier = &drawing->blueprint->tables;
    LIST_FOREACH (other, *earlier)
        if (schema_same_name(drawing->schema, (*other)->name, table->name))
            return error_at(drawing->error, ERROR_UNMODELLED, drawing->schema->source,
                            table->statements.items[0]->name.span,
                            "a server's scratch space cannot hold two tables named `%s`",
                            table->name);
    draw_table(drawing, table);
    LIST_FOREACH (constraint, table->constraints) {
        if (constraint->kind == CONSTRAINT_UNIQUE || constraint->kind == CONSTRAINT_INDEX)
            draw_index(drawing, table, constraint);
        else if (constraint->kind == CONSTRAINT_CHECK)
            draw_check(drawing, table, constraint);
    }
    /* Loading rows that form a cycle takes privileges, so a reference may only point back. */
    LIST_FOREACH (key, table->foreign_keys)
        LIST_FOREACH (other, *earlier)
            if (key->parent == *other)
                draw_reference(drawing, table, key);
    LIST_PUSH(drawing->arena, earlier, table);
    return true;
}

/* The views that it reads come first. */
static bool draw_view(Drawing *drawing, const View *view) {
    const Schema *schema = drawing->schema;
    if (!view || !view->used || drawing->views_drawn[view - schema->views.items])
        return true;
    drawing->views_drawn[view - schema->views.items] = true;
    const DdlStatement *syntax = view->syntax;
    const char *body =
        respell_query(drawing->arena, schema, schema->source, syntax->body, NULL, drawing->error);
    if (!body)
        return false;
    const AstStatement *query = parse_statement(drawing->arena, schema->dialect, schema->source,
                                                syntax->body, drawing->error);
    LIST_FOREACH (from, query->froms)
        if ((*from)->table.text &&
            !draw_view(drawing, schema_find_view(schema, (*from)->table.text)))
            return false;
    g_autoptr(GString) out = g_string_new("CREATE VIEW ");
    g_string_append(out, quoted(drawing, syntax->name.text));
    LIST_FOREACH (name, syntax->view_columns)
        g_string_append_printf(out, "%s%s", name == syntax->view_columns.items ? " (" : ", ",
                               quoted(drawing, name->text));
    g_string_append_printf(out, "%s AS %s", syntax->view_columns.count > 0 ? ")" : "", body);
    add(drawing, (StageStep){arena_strdup(drawing->arena, out->str), syntax->span});
    return true;
}

bool blueprint_draw(const Schema *schema, const EngineTraits *traits, Blueprint *blueprint,
                    Error *error) {
    Drawing drawing = {schema->arena, schema,
                       traits,        blueprint,
                       error,         ARENA_ARRAY(schema->arena, bool, schema->views.count)};
    *blueprint = (Blueprint){0};
    if (schema->dialect->id == SQLITE) {
        copy_schema(&drawing);
        return true;
    }
    LIST_FOREACH (type, schema->types)
        draw_type(&drawing, *type);
    TableList tables = schema_parents_first(schema->arena, schema);
    LIST_FOREACH (table, tables)
        if (!draw_table_whole(&drawing, *table))
            return false;
    LIST_FOREACH (view, schema->views)
        if (!draw_view(&drawing, view))
            return false;
    return true;
}
