#include "sql/plan/bind.h"

#include "base/language.h"
#include "sql/plan/walk.h"
#include "sql/plan/writer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

Binder binder_start(Schema *schema, const Source *source, Error *error) {
    return (Binder){.arena = schema->arena,
                    .dialect = schema->dialect,
                    .schema = schema,
                    .source = source,
                    .error = error,
                    .first_rel = schema->rel_count,
                    .first_node = schema->node_count};
}

bool binder_failed(const Binder *binder) {
    return binder->error->kind != ERROR_NONE;
}

void binder_forgive(Binder *binder) {
    *binder->error = (Error){0};
}

Expr *binder_fail(Binder *binder, ErrorCode code, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_at_va(binder->error, code, binder->source, span, format, arguments);
    va_end(arguments);
    return expr_constant(binder->schema, value_null());
}

Expr *binder_place(const Binder *binder, Expr *expr, Span span) {
    expr->source = binder->source;
    expr->span = span;
    return expr;
}

Rel *binder_place_rel(const Binder *binder, Rel *rel, Span span) {
    rel->source = binder->source;
    rel->span = span;
    return rel;
}

static bool mark_table(Rel *rel, void *context) {
    const Binder *binder = context;
    if (rel->kind == REL_SCAN)
        schema_use(binder->schema, rel->table);
    return true;
}

static void mark_stored(const Binder *binder, const Expr *stored, const Expr *reader) {
    Column *column = &stored->origin->table->columns.items[stored->column];
    column->queried = true;
    if (column->definition->unmodelled)
        error_at(binder->error, ERROR_UNMODELLED, reader->source, reader->span,
                 _("`%s` has %s, which is not modelled"), column->name,
                 column->definition->unmodelled);
}

static void mark_origins(const Binder *binder, const Expr *column, const Expr *reader) {
    if (column->kind != EXPR_COLUMN)
        return;
    ExprList definitions = column_definitions(binder->arena, column);
    if (column->origin->kind == REL_SCAN)
        mark_stored(binder, column, reader);
    LIST_FOREACH (definition, definitions)
        mark_origins(binder, *definition, reader);
}

/* A write passes on whole rows. That reads no column, unless someone has written its name. */
static bool mark_column(Expr *expr, void *context) {
    const Binder *binder = context;
    if (expr->kind == EXPR_COLUMN &&
        (expr->origin->kind == REL_SCAN || (binder->schema->is_written && expr->source)))
        mark_origins(binder, expr, expr);
    return true;
}

/* What a column held matters if it is set or its row is replaced, since it may then stay as it is.
 */
static void mark_assigned(const Write *write) {
    LIST_FOREACH (change, write->changes) {
        bool overwrites = change->kind == WRITE_UPDATE ||
                          LIST_ANY(other, write->changes,
                                   other->table == change->table && other->kind == WRITE_DELETE);
        LIST_FOREACH (index, change->assigned)
            change->table->columns.items[*index].queried |= overwrites;
    }
}

/* In MySQL, `FROM t FULL JOIN u` may be valid: an inner join in which t is called FULL. */
static void refuse_full_as_alias(Binder *binder, const AstStatement *syntax) {
    LIST_FOREACH (from, syntax->froms) {
        const AstFrom *left = (*from)->left;
        Span keyword = (*from)->keyword;
        if ((*from)->join != JOIN_FULL || left->kind != FROM_TABLE || left->alias.text ||
            keyword.end - keyword.start > (int)strlen("FULL JOIN") ||
            LIST_ANY(expr, syntax->exprs,
                     (*expr)->table.text &&
                         g_ascii_strcasecmp((*expr)->table.text, left->table.text) == 0))
            continue;
        binder_fail(binder, ERROR_UNMODELLED, keyword,
                    _("%s has no FULL JOIN and takes FULL for an alias, which is not modelled"),
                    binder->dialect->title);
    }
}

static void refuse_mariadb_code(Binder *binder) {
    const char *text = binder->source->text, *comment = strstr(text, "/*M!");
    if (comment)
        binder_fail(binder, ERROR_UNMODELLED,
                    (Span){(int)(comment - text), (int)(comment - text) + 1},
                    _("a comment that only MariaDB runs is not modelled"));
}

static BoundQuery bind_statement(Binder *binder, const AstStatement *syntax, Write *write) {
    if (dialect_has(binder->dialect, FULL_IS_A_NAME))
        refuse_full_as_alias(binder, syntax);
    if (dialect_has(binder->dialect, MYSQL_COMMENTS))
        refuse_mariadb_code(binder);
    RestrictionList restrictions = statement_restrictions(binder->arena, binder->dialect, syntax);
    LIST_FOREACH (restriction, restrictions)
        acceptance_restrict(binder->arena, binder->acceptance, *restriction, binder->error);
    check_outside_names(binder, syntax);
    BoundQuery output =
        write ? bind_script(binder, syntax, write) : bind_query(binder, syntax->query);
    excuse_guessed_parameter(binder, syntax);
    check_strict_types(binder, output.rel);
    if (binder_failed(binder))
        return output;
    walk_rel(output.rel, &(Visitor){mark_table, mark_column, binder});
    if (write)
        mark_assigned(write);
    return output;
}

/* `syntax` is NULL if the source could not be parsed. */
static Query *bind_parsed(Schema *schema, const Source *source, const AstStatement *syntax,
                          Error *error) {
    Acceptance acceptance = acceptance_start(schema->dialect, source);
    Binder binder = binder_start(schema, source, error);
    binder.acceptance = &acceptance;
    Write *write = syntax && syntax->writes ? ARENA_NEW(schema->arena, Write) : NULL;
    BoundQuery output = syntax ? bind_statement(&binder, syntax, write) : (BoundQuery){0};
    if (!syntax || binder_failed(&binder)) {
        excuse_outside_routine(&binder);
        return NULL;
    }
    return ARENA_MAKE(schema->arena, Query, .source = source,
                      .sql = print_span(schema->arena, source, syntax->span), .syntax = syntax,
                      .acceptance = acceptance, .root = output.rel, .names = output.names.items,
                      .width = output.names.count,
                      .early = rel_early_expressions(schema->arena, schema->dialect, output.rel),
                      .write = write);
}

Query *bind_source(Schema *schema, const Source *source, Error *error) {
    return bind_parsed(
        schema, source,
        parse_statement(schema->arena, schema->dialect, source, source_span(source), error), error);
}

Query *bind_statements(Schema *schema, const Source *source, Error *error) {
    return bind_parsed(schema, source,
                       parse_statements(schema->arena, schema->dialect, source, error), error);
}

void query_show_order(Schema *schema, Query *query) {
    Rel *root = query->root;
    for (int i = query->order.count; i < root->order.count; i++) {
        SortKey key = root->order.items[i];
        LIST_PUSH(schema->arena, &root->exprs, key.expr);
        key.expr = rel_add_column(schema, root, key.expr);
        LIST_PUSH(schema->arena, &query->order, key);
    }
    query->order_shows = true;
}

void query_keep_columns(Schema *schema, Query *query, IntList kept) {
    Rel *root = query->root;
    ExprList all = root->kind == REL_ORDER ? root->exprs : rel_output(root), shown = {0};
    TextList names = {0};
    LIST_FOREACH (index, kept) {
        LIST_PUSH(schema->arena, &shown, all.items[*index]);
        LIST_PUSH(schema->arena, &names, query->names[*index]);
    }
    query->names = names.items;
    query->width = kept.count;
    if (root->kind != REL_ORDER) {
        query->root = rel_project(schema, root, shown);
        query->root->effects = root->effects;
        root->effects = (RelList){0};
        return;
    }
    root->exprs = shown;
    root->columns = (ExprList){0};
    LIST_FOREACH (expr, shown)
        rel_add_column(schema, root, *expr);
}

Query *bind_alike(Schema *schema, const Source *source) {
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    LIST_FOREACH (table, schema->used)
        LIST_FOREACH (column, (*table)->columns)
            if (!column->queried)
                g_ptr_array_add(unread, column);
    int tables = schema->used.count;
    Query *query = bind_statements(schema, source, &(Error){0});
    for (; schema->used.count > tables; query = NULL)
        schema->used.items[--schema->used.count]->slot = -1;
    for (guint i = 0; i < unread->len; i++) {
        Column *column = unread->pdata[i];
        query = column->queried ? NULL : query;
        column->queried = false;
    }
    return query;
}
