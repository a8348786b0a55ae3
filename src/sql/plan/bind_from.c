/* FROM: tables, views, derived tables and joins, and the names that they bring into scope. */
#include "base/language.h"
#include "base/spelling.h"
#include "sql/plan/binder.h"
#include "sql/syntax/parse.h"

static BoundQuery fail_unmodelled(Binder *binder, const char *name, const DdlStatement *cause,
                                  Span span) {
    binder_fail(binder, ERROR_UNMODELLED, span, _("`%s` depends on %s, which is not modelled"),
                name, catalog_describe_unmodelled(binder->arena, binder->schema->catalog, cause));
    return make_failed_output(binder);
}

static BoundQuery bind_view(Binder *binder, View *view, Span reference) {
    Schema *schema = binder->schema;
    if (view->syntax->spoiled_by)
        return fail_unmodelled(binder, view->syntax->name.text, view->syntax->spoiled_by,
                               reference);
    if (view->binding) {
        binder_fail(binder, ERROR_INPUT, reference, _("the view `%s` is defined by itself"),
                    view->syntax->name.text);
        return make_failed_output(binder);
    }
    view->used = true;
    AstStatement *body = parse_statement(binder->arena, binder->dialect, schema->catalog->source,
                                         view->syntax->body, binder->error);
    if (!body)
        return make_failed_output(binder);
    Binder inner = *binder;
    inner.source = schema->catalog->source;
    inner.acceptance = NULL;
    inner.block = NULL;
    inner.ctes = NULL;
    inner.viewpoint =
        (Viewpoint){view, view->syntax->materialized ? view : binder->viewpoint.snapshot};
    view->binding = true;
    BoundQuery output = bind_query(&inner, body->query);
    view->binding = false;
    return output_rename(&inner, output, view->syntax->view_columns, view->syntax->name.span);
}

static BoundQuery bind_stored_table(Binder *binder, Table *table, Span span) {
    if (table->definition->unmodelled)
        return fail_unmodelled(binder, table->name, table->definition->unmodelled, span);
    schema_note_read(binder->schema, table, binder->viewpoint);
    BoundQuery output = {binder_place_rel(binder, bind_current_rows(binder, table), span)};
    LIST_FOREACH (column, table->columns)
        LIST_PUSH(binder->arena, &output.names, column->name);
    return output;
}

static void fail_no_table(Binder *binder, Name name) {
    Spelling spelling = {.written = name.text};
    LIST_FOREACH (table, binder->schema->tables)
        spelling_offer(&spelling, (*table)->name);
    LIST_FOREACH (view, binder->schema->views)
        spelling_offer(&spelling, view->syntax->name.text);
    for (const Cte *cte = binder->ctes; cte; cte = cte->outer)
        spelling_offer(&spelling, cte->syntax->name.text);
    binder_fail(binder, ERROR_NO_TABLE, name.span, _("no table `%s`"), name.text);
    if (spelling.best)
        error_hint(binder->error, _("did you mean `%s`?"), spelling.best);
    else if (binder->schema->tables.count == 0 && *binder->schema->catalog->source->name)
        error_hint(binder->error, _("%s defines no table at all"),
                   binder->schema->catalog->source->name);
}

static BoundQuery bind_named(Binder *binder, const AstFrom *from) {
    const char *name = from->table.text;
    for (Cte *cte = binder->ctes; cte && !from->qualifier.text; cte = cte->outer) {
        if (catalog_same_name(binder->schema->catalog, cte->syntax->name.text, name)) {
            restrict_cte_reference(binder, from->table, cte->syntax->name);
            return bind_cte(binder, cte, from->span);
        }
    }
    Table *table = schema_find_table(binder->schema, from->qualifier.text, name);
    if (table) {
        check_qualifier(binder, from->qualifier, table->definition->qualifier);
        restrict_case(binder, from->table, table->name);
        return bind_stored_table(binder, table, from->span);
    }
    View *view = schema_find_view(binder->schema, name);
    if (view) {
        check_qualifier(binder, from->qualifier, view->syntax->qualifier.text);
        restrict_case(binder, from->table, view->syntax->name.text);
        return bind_view(binder, view, from->span);
    }
    const DdlStatement *maker = catalog_find_maker(binder->schema->catalog, name);
    if (maker)
        return fail_unmodelled(binder, name, maker, from->span);
    if (!binder_failed(binder) && !refuse_outside_table(binder, from))
        fail_no_table(binder, from->table);
    return make_failed_output(binder);
}

/* SQLite leaves it to the query planner which part of a compound gives a column its affinity. */
static bool has_settled_affinity(const Rel *rel, int index, const Expr *column) {
    if (rel->kind == REL_ORDER)
        return has_settled_affinity(rel->input, index, column);
    if (rel->kind == REL_SET || rel->kind == REL_RECURSION)
        return has_settled_affinity(rel->input, index, column) &&
               has_settled_affinity(rel->right, index, column);
    Affinity affinity = rel_output(rel).items[index]->type.affinity;
    if (affinity == AFFINITY_REAL)
        return column->type.kind == TYPE_REAL;
    if (affinity == AFFINITY_TEXT)
        return type_is_text(column->type.kind);
    return affinity < AFFINITY_NUMERIC ||
           (column->type.kind != TYPE_ANY && column->type.kind != TYPE_TEXT) ||
           rel_output(rel).items[index]->type.kind == column->type.kind;
}

static void add_to_scope(Binder *binder, BoundQuery output, const AstFrom *from, Scope *scope) {
    bool by_affinity = binder->dialect->typing == TYPING_AFFINITY;
    bool derived = !output.rel->table;
    ExprList columns = rel_output(output.rel);
    for (int i = 0; i < output.names.count; i++) {
        Expr *value = columns.items[i];
        value->claim = by_affinity ? CLAIM_COLUMN : MIN(value->claim, CLAIM_COLUMN);
        if (by_affinity && derived && !has_settled_affinity(output.rel, i, value))
            binder_fail(binder, ERROR_UNMODELLED, from->span,
                        _("SQLite does not define the affinity of `%s`, which mixes types"),
                        output.names.items[i]);
        /* SQLite renames the later of two columns with one name. */
        const char *name = output.names.items[i];
        ScopeColumn *twin = NULL;
        if (by_affinity && derived && scope_find(binder, *scope, NULL, name, &twin))
            name = arena_printf(binder->arena, "%s:%d", name, i);
        LIST_PUSH(binder->arena, scope,
                  (ScopeColumn){output.rel->alias, name, value, .from = from});
    }
}

static Rel *bind_table(Binder *binder, const AstFrom *from, Scope *scope) {
    SelectBlock *block = binder->block;
    binder->block = from->lateral ? block : block->outer;
    BoundQuery output = from->kind == FROM_TABLE  ? bind_named(binder, from)
                        : from->kind == FROM_CALL ? bind_table_function(binder, from)
                                                  : bind_query(binder, from->query);
    binder->block = block;
    output = output_rename(binder, output, from->column_aliases, from->span);
    if (!output.rel->table)
        restrict_derived(binder, output, from->span);
    if (!output.rel->table && !from->lateral)
        restrict_correlation(binder, output.rel);
    output.rel->alias = from->alias.text ? from->alias.text : from->table.text;
    if (output.rel->kind == REL_PROJECT)
        LIST_FOREACH (source, output.rel->input->sources)
            output.rel->stored |= (*source)->kind == REL_AGGREGATE;
    add_to_scope(binder, output, from, scope);
    if (from->kind == FROM_CALL)
        add_unmodelled_columns(binder, from, scope);
    return output.rel;
}

static NameList common_names(Binder *binder, Scope left, Scope right, Span span) {
    NameList names = {0};
    LIST_FOREACH (column, left) {
        ScopeColumn *first = NULL;
        ScopeColumn *partner = NULL;
        if (scope_find(binder, left, NULL, column->name, &first) && first == column &&
            scope_find(binder, right, NULL, column->name, &partner))
            LIST_PUSH(binder->arena, &names, (Name){column->name, span});
    }
    return names;
}

static const Expr *merged_value(Binder *binder, JoinKind join, Expr *left, Expr *right) {
    if (join == JOIN_FULL) {
        Expr *merged = make_coalesce(binder, list_of(binder, left, right));
        /* Newer versions of SQLite give it the affinity of the left column, and older ones none. */
        merged->vague = binder->dialect->typing == TYPING_AFFINITY;
        return merged;
    }
    Expr *kept = join == JOIN_RIGHT ? right : left;
    if (binder->dialect->typing != TYPING_STRICT)
        return kept;
    return convert_to(binder, kept,
                      convert_to_common(binder, list_of(binder, left, right))->type.kind);
}

/* The condition of a USING. Each pair of columns becomes one in `scope`. */
static Expr *bind_using(Binder *binder, const AstFrom *from, Scope left, Scope right,
                        Scope *scope) {
    Schema *schema = binder->schema;
    /* MySQL reads a right join as the left join with its sides swapped. */
    bool swapped = dialect_has(binder->dialect, RIGHT_JOIN_SWAPS_USING) && from->join == JOIN_RIGHT;
    Scope first = swapped ? right : left;
    Scope second = swapped ? left : right;
    NameList names =
        from->natural ? common_names(binder, first, second, from->keyword) : from->using;
    ScopeColumn *merged = ARENA_ARRAY(binder->arena, ScopeColumn, first.count);
    Expr *condition = NULL;
    LIST_FOREACH (name, names) {
        if (ARRAY_ANY(earlier, names.items, name - names.items,
                      catalog_same_name(schema->catalog, earlier->text, name->text))) {
            binder_restrict(binder, name->span, ON_MYSQL, N_("takes a column only once in USING"),
                            NULL);
            continue;
        }
        ScopeColumn *a = NULL;
        ScopeColumn *b = NULL;
        int on_left = scope_find(binder, left, NULL, name->text, &a);
        int on_right = scope_find(binder, right, NULL, name->text, &b);
        if (on_left > 1 || on_right > 1)
            binder_restrict(binder, name->span, ON_NONE,
                            arena_printf(binder->arena,
                                         _("finds `%s` twice on one side of the join"), name->text),
                            N_("join with ON"));
        if (!on_left || !on_right)
            return binder_fail(binder, ERROR_NO_USING_COLUMN, name->span,
                               _("`%s` is not on both sides of the join"), name->text);
        if (a->unmodelled || b->unmodelled)
            return binder_fail(binder, ERROR_UNMODELLED, name->span,
                               _("this column is not modelled"));
        /* MySQL and MariaDB differ on whether it joins, and whether it is then shown. */
        if (expr_is_invisible(a->value) || expr_is_invisible(b->value))
            return binder_fail(binder, ERROR_UNMODELLED, name->span,
                               _("joining by the name of an invisible column is not modelled"));
        Expr *x = binder_place(binder, expr_copy(schema, a->value), name->span);
        Expr *y = binder_place(binder, expr_copy(schema, b->value), name->span);
        Expr *equal =
            binder_place(binder, make_comparison(binder, COMPARE_EQUAL, x, y), name->span);
        condition = expr_connect(schema, EXPR_AND, condition, equal);
        a->hidden = b->hidden = true;
        if (dialect_has(binder->dialect, TABLE_STAR_SHOWS_MERGED) && from->join >= JOIN_RIGHT)
            LIST_FOREACH (earlier, left)
                earlier->yields |= catalog_same_name(schema->catalog, earlier->name, name->text);
        ScopeColumn column = {NULL, a->name, merged_value(binder, from->join, x, y)};
        if (dialect_has(binder->dialect, USING_KEEPS_ITS_ORDER))
            LIST_PUSH(binder->arena, scope, column);
        else
            merged[(swapped ? b : a) - first.items] = column;
    }
    for (int i = 0; i < first.count; i++) {
        if (merged[i].name)
            LIST_PUSH(binder->arena, scope, merged[i]);
        if (!dialect_has(binder->dialect, USING_COLUMNS_FIRST))
            LIST_PUSH(binder->arena, scope, first.items[i]);
    }
    if (dialect_has(binder->dialect, USING_COLUMNS_FIRST))
        LIST_APPEND(binder->arena, scope, first);
    LIST_APPEND(binder->arena, scope, second);
    return condition;
}

/* (a JOIN b) AS j (x, y) */
static void name_join(Binder *binder, const AstFrom *from, Scope scope) {
    int named = 0;
    LIST_FOREACH (column, scope) {
        column->table = column->hidden ? NULL : from->alias.text;
        column->from = from;
        if (!column->hidden && named < from->column_aliases.count)
            column->name = from->column_aliases.items[named++].text;
    }
    if (named < from->column_aliases.count)
        binder_fail(binder, ERROR_INPUT, from->column_aliases.items[named].span,
                    _("there are more names than columns"));
}

/* An empty one takes over the other's columns, so a chain of joins does not copy them at each. */
static void extend_scope(Binder *binder, Scope *scope, Scope more) {
    if (scope->count == 0)
        *scope = more;
    else
        LIST_APPEND(binder->arena, scope, more);
}

static Rel *bind_join(Binder *binder, const AstFrom *from, Scope *scope) {
    SelectBlock *block = binder->block;
    Scope before = block->scope;
    Scope left_scope = {0};
    Scope right_scope = {0};
    Rel *left = bind_from(binder, from->left, &left_scope);
    /* What a LATERAL on the right may see. */
    block->scope = before;
    block->scope.capacity = before.count;
    extend_scope(binder, &block->scope, left_scope);
    Rel *right = bind_from(binder, from->right, &right_scope);
    if (!binder_allows(binder, left_scope.count + right_scope.count, LIMIT_JOINED_COLUMNS,
                       N_("columns in one FROM"), from->keyword)) {
        block->scope = before;
        return make_single_row(binder);
    }

    Expr *condition = NULL;
    if (from->natural || from->using.count > 0) {
        condition = bind_using(binder, from, left_scope, right_scope, scope);
    } else {
        extend_scope(binder, scope, left_scope);
        extend_scope(binder, scope, right_scope);
        block->scope = *scope;
        bool deferred = block->defers_on && from->on;
        if (deferred)
            LIST_PUSH(binder->arena, &block->deferred, from->on);
        else if (from->on)
            condition = bind_condition(binder, from->on);
    }
    block->scope = before;
    Scope nested = from->alias.text ? *scope : right_scope;
    LIST_FOREACH (column, nested)
        block->has_nested_using |= !column->table;
    if (from->alias.text)
        name_join(binder, from, *scope);

    Rel *join = rel_join(binder->schema, from->join, left, right, condition);
    if (join->lateral && from->join >= JOIN_RIGHT)
        binder_fail(binder, ERROR_INPUT, from->keyword, _("LATERAL needs an inner or a left join"));
    restrict_full_join(binder, from, join, condition);
    return binder_place_rel(binder, join, from->span);
}

Rel *bind_from(Binder *binder, const AstFrom *from, Scope *scope) {
    if (!binder_has_room(binder, from->span))
        return make_single_row(binder);
    binder->depth++;
    Rel *rel = (from->kind == FROM_JOIN ? bind_join : bind_table)(binder, from, scope);
    binder->depth--;
    return rel;
}
