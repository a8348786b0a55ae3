#include "engine/staging/stage_ddl.h"

#include "base/language.h"
#include "engine/staging/stage_text.h"
#include "sql/evaluator/script.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

typedef struct {
    Arena *arena;
    const Schema *schema;
    const EngineTraits *traits;
    DdlPlan *plan;
    Error *error;
    bool *views_added;
} Writer;

static void add(Writer *writer, StageStep step) {
    step.sql = respell_comments(writer->arena, writer->schema->dialect, step.sql);
    LIST_PUSH(writer->arena, &writer->plan->steps, step);
}

static const char *quoted(const Writer *writer, const char *name) {
    return respell_name(writer->arena, writer->schema->dialect, name);
}

static const char *written(const Writer *writer, Span span) {
    return print_span(writer->arena, writer->schema->catalog->source, span);
}

/* The name that the user gave the index, or NULL. It stands before ON or the first bracket. */
static const char *index_name(const Writer *writer, const AstConstraint *index) {
    TokenList tokens = {0};
    lex(writer->arena, writer->schema->dialect, writer->schema->catalog->source, index->span,
        &tokens, &(Error){0});
    const Token *last = tokens.items;
    while (last[1].kind != TOKEN_END && !token_is(last + 1, "(") && !token_is(last + 1, "ON") &&
           !token_is(last + 1, "USING"))
        last++;
    if (token_is(last, "INDEX") || token_is(last, "KEY") || token_is(last, "CONCURRENTLY"))
        return NULL;
    return last->quote ? quoted(writer, last->text) : written(writer, last->span);
}

static const char *drop_index(const Writer *writer, const Table *table, const char *name) {
    if (dialect_has(writer->schema->dialect, INDEXES_BELONG_TO_TABLES))
        return arena_printf(writer->arena, "DROP INDEX %s ON %s", name,
                            quoted(writer, table->name));
    return arena_printf(writer->arena, "DROP INDEX %s", name);
}

/* SQLite: the user's own statements */

static void copy_statement(Writer *writer, const Table *table, const DdlStatement *statement) {
    StageStep step = {written(writer, statement->span), statement->span};
    const AstConstraint *index = statement->constraints.items;
    if (statement->constraints.count == 1 && index->kind == CONSTRAINT_INDEX &&
        index_name(writer, index))
        step.undo = drop_index(writer, table, index_name(writer, index));
    add(writer, step);
}

/* Whether its statements are all that was done to it. */
static bool is_whole(const CatalogTable *table) {
    return !table->unmodelled || LIST_HAS(table->statements, table->unmodelled);
}

static bool copy_schema(Writer *writer) {
    const Catalog *catalog = writer->schema->catalog;
    /* A trigger may write to any table. */
    bool needs_all = LIST_ANY(table, writer->schema->used, table_has_trigger((*table)->definition));
    LIST_FOREACH (table, writer->schema->tables) {
        const CatalogTable *definition = (*table)->definition;
        if ((*table)->slot < 0 && !needs_all)
            continue;
        if ((*table)->slot >= 0 && !is_whole(definition))
            return error_at(writer->error, ERROR_UNMODELLED, catalog->source,
                            definition->unmodelled->span,
                            _("what this does to `%s` is not modelled"), definition->name);
        LIST_PUSH(writer->arena, &writer->plan->tables, *table);
        LIST_FOREACH (statement, definition->statements)
            copy_statement(writer, *table, *statement);
    }
    LIST_FOREACH (view, writer->schema->views)
        if (view->used)
            add(writer, (StageStep){written(writer, view->syntax->span), view->syntax->span});
    return true;
}

/* Servers: statements from the model */

static bool is_enum(const CatalogType *type) {
    return strcmp(type->value.type.name, "enum") == 0;
}

static const char *enum_of(const Writer *writer, TextList labels) {
    g_autoptr(GString) out = g_string_new("ENUM (");
    LIST_FOREACH (label, labels) {
        g_string_append(out, label > labels.items ? ", " : "");
        value_write_literal(out, value_text(*label), writer->schema->dialect);
    }
    return arena_printf(writer->arena, "%s)", out->str);
}

/* A query may cast to one of these. A domain's rules are the tables' to keep. */
static void add_type(Writer *writer, const CatalogType *type) {
    const char *base = is_enum(type)
                           ? enum_of(writer, type->value.type.labels)
                           : respell_rule(writer->schema, &(Table){0}, type->value.type.span, NULL);
    const char *sql =
        arena_printf(writer->arena, "CREATE %s %s AS %s", is_enum(type) ? "TYPE" : "DOMAIN",
                     quoted(writer, type->definition->name.text), base);
    add(writer, (StageStep){sql, type->definition->span, .optional = true});
}

static const char *column_type(const Writer *writer, const Column *column) {
    const AstType *syntax = &column->definition->syntax.type;
    const Dialect *dialect = writer->schema->dialect;
    /* The engine may lack the type, and any other can hold what nobody reads. */
    if (!column_matters(column) && value_is_null(column->definition->filler) &&
        (column->type.kind == TYPE_OPAQUE || column->definition->unmodelled ||
         (!dialect_has(dialect, ENUMS_ARE_INLINE) && column->type.labels.count > 0)))
        return "TEXT";
    for (const CatalogType *type = column->definition->user_type; type; type = type->base)
        if (is_enum(type) && !column->type.element)
            return quoted(writer, type->definition->name.text);
    if (dialect_has(dialect, VARCHAR_NEEDS_SIZE) && strcmp(syntax->name, "varchar") == 0 &&
        syntax->size < 0)
        return "VARCHAR(255)";
    /* Where quotients keep their operands' places, a number with no size has none. */
    if (writer->traits->truncates_quotients && column->type.kind == TYPE_DECIMAL &&
        syntax->size < 0)
        return "NUMERIC(40, 20)";
    const char *text = written(writer, syntax->span);
    return strchr(text, '.') && syntax->labels.count == 0 ? strrchr(text, '.') + 1 : text;
}

static const char *collate(const Writer *writer, const char *name) {
    if (!name || writer->traits->lacks_collations)
        return "";
    return arena_printf(writer->arena, " COLLATE %s", quoted(writer, name));
}

static void write_column(Writer *writer, GString *out, const Table *table, const Column *column) {
    const Dialect *dialect = writer->schema->dialect;
    g_string_append_printf(out, "%s %s", quoted(writer, column->name), column_type(writer, column));
    /* The engine may lack the collation, and it makes no difference to what nobody reads. */
    if (column_matters(column) && !column->definition->unmodelled)
        g_string_append(out, collate(writer, column->definition->collation));
    bool is_computed = !span_is_empty(column->definition->syntax.generated);
    bool has_values = !is_computed && (column->type.kind != TYPE_OPAQUE || column->type.prefix);
    if (column->generated)
        g_string_append_printf(
            out, " GENERATED ALWAYS AS %s%s",
            respell_rule(writer->schema, table, column->definition->syntax.generated, NULL),
            writer->traits->omits_stored ? "" : " STORED");
    else if (column->definition->syntax.identity_always)
        g_string_append(out, " GENERATED ALWAYS AS IDENTITY");
    else if (column->not_null && has_values && !column->definition->syntax.invisible)
        g_string_append(out, " NOT NULL");
    else if (dialect_has(dialect, TIMESTAMP_IMPLIES_NOT_NULL) &&
             strcmp(column->definition->syntax.type.name, "timestamp") == 0)
        g_string_append(out, " NULL");
    /* Such a column is left nullable above, or MariaDB would want a default for it. */
    if (column->definition->syntax.invisible)
        g_string_append(out, " INVISIBLE");
}

static const char *key_parts(Writer *writer, const Table *table, const AstConstraint *key) {
    Arena *arena = writer->arena;
    TextList parts = {0};
    LIST_FOREACH (part, key->parts) {
        const char *term = part->column.text
                               ? quoted(writer, part->column.text)
                               : respell_rule(writer->schema, table, part->expression, NULL);
        const char *prefix = part->prefix > 0 ? arena_printf(arena, "(%d)", part->prefix) : "";
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s%s%s%s", term, prefix,
                               collate(writer, part->collation.text),
                               part->descending ? " DESC" : ""));
    }
    return text_list_join(arena, parts, ", ");
}

/* Rows may break the others. Nor can a server be told of a key whose parts overlap. */
static bool is_enforced(const Table *table, const AstConstraint *constraint) {
    return constraint->enforcement == ENFORCED &&
           !LIST_ANY(part, constraint->parts, part->overlaps) &&
           !LIST_ANY(rule, table->rules,
                     rule->syntax == constraint && rule->standing != RULE_TRUSTED);
}

static void add_create_table(Writer *writer, const Table *table) {
    g_autoptr(GString) out = g_string_new("CREATE TABLE ");
    g_string_append(out, quoted(writer, table->name));
    LIST_FOREACH (column, table->columns) {
        g_string_append(out, column == table->columns.items ? " (" : ", ");
        write_column(writer, out, table, column);
    }
    LIST_FOREACH (key, table->definition->constraints)
        if (key->kind == CONSTRAINT_PRIMARY_KEY && is_enforced(table, key))
            g_string_append_printf(out, ", PRIMARY KEY (%s)", key_parts(writer, table, key));
    if (writer->traits->needs_primary_keys &&
        !LIST_ANY(key, table->definition->constraints, key->kind == CONSTRAINT_PRIMARY_KEY))
        g_string_append(out, ", sqlattest_row BIGINT AUTO_INCREMENT INVISIBLE PRIMARY KEY");
    add(writer, (StageStep){arena_printf(writer->arena, "%s)", out->str),
                            table->definition->statements.items[0]->span});
}

static void add_index(Writer *writer, const Table *table, const AstConstraint *index) {
    bool is_unique = index->kind == CONSTRAINT_UNIQUE;
    const char *given = is_unique ? NULL : index_name(writer, index);
    const char *name =
        given ? given : arena_printf(writer->arena, "key_%d", writer->plan->steps.count);
    bool is_partial = !span_is_empty(index->condition);
    const char *sql = arena_printf(
        writer->arena, "CREATE %sINDEX %s ON %s (%s)%s%s%s", is_unique ? "UNIQUE " : "", name,
        quoted(writer, table->name), key_parts(writer, table, index),
        index->nulls_collide ? " NULLS NOT DISTINCT" : "", is_partial ? " WHERE " : "",
        is_partial ? respell_rule(writer->schema, table, index->condition, NULL) : "");
    add(writer, (StageStep){sql, index->span, given ? drop_index(writer, table, name) : NULL,
                            .optional = true});
}

static void add_check(Writer *writer, const Table *table, const AstConstraint *check) {
    /* What is not modelled may call anything, such as a function that writes a file. */
    if (LIST_ANY(rule, table->rules, rule->stands_in && rule->span.start == check->span.start))
        return;
    const char *value = check->parts.count > 0 ? check->parts.items[0].column.text : NULL;
    const char *sql =
        arena_printf(writer->arena, "ALTER TABLE %s ADD CHECK %s", quoted(writer, table->name),
                     respell_rule(writer->schema, table, check->condition, value));
    add(writer, (StageStep){sql, check->span, .optional = true});
}

static const char *column_list(const Writer *writer, const Table *table, IntList columns) {
    TextList names = {0};
    LIST_FOREACH (column, columns)
        LIST_PUSH(writer->arena, &names, quoted(writer, table->columns.items[*column].name));
    return text_list_join(writer->arena, names, ", ");
}

static void add_reference(Writer *writer, const Table *table, const ForeignKey *key) {
    const char *sql = arena_printf(
        writer->arena, "ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s (%s)",
        quoted(writer, table->name), column_list(writer, table, key->columns),
        quoted(writer, key->parent->name), column_list(writer, key->parent, key->parent_columns));
    add(writer, (StageStep){sql, table->definition->statements.items[0]->span, .optional = true});
}

static bool add_table(Writer *writer, Table *table) {
    TableList *earlier = &writer->plan->tables;
    LIST_FOREACH (other, *earlier)
        if (catalog_same_name(writer->schema->catalog, (*other)->name, table->name))
            return error_at(writer->error, ERROR_UNMODELLED, writer->schema->catalog->source,
                            table->definition->statements.items[0]->name.span,
                            _("a server's scratch space cannot hold two tables named `%s`"),
                            table->name);
    add_create_table(writer, table);
    LIST_FOREACH (constraint, table->definition->constraints) {
        if (!is_enforced(table, constraint))
            continue;
        if (constraint->kind == CONSTRAINT_UNIQUE || constraint->kind == CONSTRAINT_INDEX)
            add_index(writer, table, constraint);
        else if (constraint->kind == CONSTRAINT_CHECK)
            add_check(writer, table, constraint);
    }
    /* Loading rows that form a cycle takes privileges, so a reference may only point back. */
    LIST_FOREACH (rule, table->rules)
        if (rule->reference && rule->standing != RULE_LAPSED &&
            LIST_HAS(*earlier, rule->reference->parent))
            add_reference(writer, table, rule->reference);
    LIST_PUSH(writer->arena, earlier, table);
    return true;
}

/* The views that it reads come first. */
static bool add_view(Writer *writer, const View *view) {
    const Schema *schema = writer->schema;
    if (!view || !view->used || writer->views_added[view - schema->views.items])
        return true;
    writer->views_added[view - schema->views.items] = true;
    const DdlStatement *syntax = view->syntax;
    const char *body = respell_query(writer->arena, schema, schema->catalog->source, syntax->body,
                                     NULL, writer->error);
    if (!body)
        return false;
    const AstStatement *query = parse_statement(
        writer->arena, schema->dialect, schema->catalog->source, syntax->body, writer->error);
    LIST_FOREACH (from, query->froms)
        if ((*from)->table.text && !add_view(writer, schema_find_view(schema, (*from)->table.text)))
            return false;
    g_autoptr(GString) out = g_string_new("CREATE VIEW ");
    g_string_append(out, quoted(writer, syntax->name.text));
    LIST_FOREACH (name, syntax->view_columns)
        g_string_append_printf(out, "%s%s", name == syntax->view_columns.items ? " (" : ", ",
                               quoted(writer, name->text));
    g_string_append_printf(out, "%s AS %s", syntax->view_columns.count > 0 ? ")" : "", body);
    add(writer, (StageStep){arena_strdup(writer->arena, out->str), syntax->span});
    return true;
}

bool stage_plan_ddl(const Schema *schema, const EngineTraits *traits, DdlPlan *plan, Error *error) {
    Writer writer = {schema->arena, schema, traits,
                     plan,          error,  ARENA_ARRAY(schema->arena, bool, schema->views.count)};
    *plan = (DdlPlan){0};
    if (dialect_has(schema->dialect, TAKES_USERS_TEXT))
        return copy_schema(&writer);
    LIST_FOREACH (type, schema->catalog->types)
        add_type(&writer, *type);
    TableList tables = schema_parents_first(schema->arena, schema);
    LIST_FOREACH (table, tables)
        if (!add_table(&writer, *table))
            return false;
    return LIST_ALL(view, schema->views, add_view(&writer, view));
}
