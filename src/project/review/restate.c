/*
 * A proof needs one schema. If a change leaves alone the columns and the rows that a statement
 * reads, its old meaning can be spelt over the new schema: each `*` as the columns that it showed,
 * and each view that has changed as a copy of the old one.
 */
#include "base/regex.h"
#include "engine/schemas/splitter.h"
#include "project/review/steps.h"
#include "reason/workspace/mentions.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

typedef struct {
    Arena *arena;
    const Catalog *old;
    const Catalog *new;
    Mentions mentions;
    bool has_reshaped_table; /* with other columns than it had */
    TextList copied_views;
    TextList definitions;
    Restatement *result;
} Restater;

typedef LIST(const AstFrom *) Leaves;

static bool is_mentioned(const Restater *restater, const char *name) {
    return LIST_ANY(word, restater->mentions.words, g_ascii_strcasecmp(*word, name) == 0);
}

/* Tables */

static const CatalogTable *successor(const Restater *restater, const CatalogTable *table) {
    return catalog_find_table(restater->new, table->qualifier, table->name);
}

/* A label may be added to an enum, since no old row has it. */
static bool keeps_labels(TextList old, TextList new) {
    int found = 0;
    LIST_FOREACH (label, new)
        found += found < old.count && strcmp(*label, old.items[found]) == 0;
    return found == old.count;
}

static bool keeps_column(const Restater *restater, const CatalogTable *table,
                         const CatalogColumn *column) {
    Arena *arena = restater->arena;
    int index = catalog_find_column(restater->new, successor(restater, table), column->name);
    const CatalogColumn *other =
        index >= 0 ? &successor(restater, table)->columns.items[index] : NULL;
    if (!restater->mentions.writes && !restater->mentions.has_star &&
        !is_mentioned(restater, column->name))
        return true;
    return other && keeps_labels(column->type.labels, other->type.labels) &&
           strcmp(column_type_text(arena, restater->old, column),
                  column_type_text(arena, restater->new, other)) == 0 &&
           (!restater->mentions.writes ||
            strcmp(column_rules_text(arena, restater->old, column),
                   column_rules_text(arena, restater->new, other)) == 0);
}

/* A new column could capture a name, or refuse a row that gives it no value. */
static bool is_harmless_column(const Restater *restater, const CatalogTable *table,
                               const CatalogColumn *column) {
    return catalog_find_column(restater->old, table, column->name) >= 0 ||
           (!is_mentioned(restater, column->name) &&
            (!restater->mentions.writes ||
             (span_is_empty(column->syntax.generated) && !column->user_type && !column->not_null) ||
             column->syntax.has_default));
}

static bool is_reshaped(const Restater *restater, const CatalogTable *table) {
    const CatalogTable *other = successor(restater, table);
    return !other || other->columns.count != table->columns.count ||
           LIST_ANY(
               column, table->columns,
               strcmp(column->name, other->columns.items[column - table->columns.items].name) != 0);
}

static bool keeps_table(Restater *restater, const CatalogTable *table) {
    Arena *arena = restater->arena;
    const CatalogTable *other = successor(restater, table);
    restater->has_reshaped_table |= is_reshaped(restater, table);
    return other && LIST_ALL(column, table->columns, keeps_column(restater, table, column)) &&
           LIST_ALL(column, other->columns, is_harmless_column(restater, table, column)) &&
           (!restater->mentions.writes ||
            strcmp(table_rules_text(arena, restater->old, table),
                   table_rules_text(arena, restater->new, other)) == 0);
}

static bool keeps_object(const Restater *restater, const char *word) {
    g_autofree char *lower = g_ascii_strdown(word, -1);
    return keeps_labels(labels_of_type(restater->old, word), labels_of_type(restater->new, word)) &&
           strcmp(object_text(restater->arena, restater->old, word),
                  object_text(restater->arena, restater->new, word)) == 0 &&
           strcmp(object_text(restater->arena, restater->old, lower),
                  object_text(restater->arena, restater->new, lower)) == 0;
}

/* Rows */

/* As one that fills a new table, or a new column. */
static bool is_harmless_write(const Restater *restater, const char *sql) {
    const AstStatement *syntax =
        parse_statements(restater->arena, restater->new->dialect,
                         source_from_text(restater->arena, "", sql), &(Error){0});
    const AstWrite *write = syntax && syntax->query->ctes.count == 0 ? syntax->query->write : NULL;
    if (!write || write->target->kind != FROM_TABLE)
        return false;
    const CatalogTable *table =
        catalog_find_table(restater->old, write->target->qualifier.text, write->target->table.text);
    if (!table)
        return !catalog_find_view(restater->old, write->target->table.text);
    return write->action.kind == WRITE_UPDATE &&
           !regex_matches(table_rules_text(restater->arena, restater->old, table), "^create ") &&
           !LIST_ANY(column, table->columns, !span_is_empty(column->syntax.on_update)) &&
           LIST_ALL(set, write->action.assignments,
                    catalog_find_column(restater->old, table, set->column.text) < 0);
}

/* It only renames or drops a column that the statement does not read. */
static bool is_harmless_alter(const Restater *restater, const char *sql) {
    TextList names = regex_find_all(restater->arena, sql,
                                    "(?i)^ALTER TABLE (?:IF EXISTS |ONLY )*\\S+ (?:\\. \\S+ )?"
                                    "(?|RENAME (?:COLUMN )?(\\w+) TO (\\w+)|"
                                    "DROP (?:COLUMN )?(?:IF EXISTS )?(\\w+)) ?$");
    return names.count > 0 && !restater->mentions.writes && !restater->mentions.has_star &&
           !LIST_ANY(name, names, is_mentioned(restater, *name));
}

static bool names_its_table(const Restater *restater, const Source *migration, const char *sql) {
    Catalog script = {restater->old->dialect,
                      source_from_text(restater->arena, migration->name, sql)};
    return LIST_ANY(table, restater->old->tables,
                    is_mentioned(restater, (*table)->name) &&
                        catalog_mentions(&script, source_span(script.source), (*table)->name));
}

/* A deleted parent takes its children along, so any table counts for a DELETE. */
static bool keeps_rows(const Restater *restater, const Source *migration) {
    static const char MOVES_ROWS[] = "^(?:INSERT|UPDATE|DELETE|MERGE|REPLACE|WITH|TRUNCATE|COPY|"
                                     "LOAD|DO|CALL|SELECT|RENAME|DROP TABLE) ";
    static const char MOVES_VALUES[] =
        "(?i)\\b(?:RENAME|USING|CHANGE|DROP\\s+(?!CONSTRAINT|DEFAULT|NOT|INDEX|KEY|FOREIGN))";
    Error fault = {0};
    g_auto(Splitter) splitter = {0};
    splitter_start(&splitter, restater->new->dialect, migration, &fault);
    for (SplitStatement statement; splitter_next(&splitter, &statement);) {
        const char *sql =
            sql_plain(restater->arena, restater->new->dialect, migration, statement.span);
        bool moves = g_str_has_prefix(statement.head, "ALTER ")
                         ? regex_matches(sql, MOVES_VALUES) && !is_harmless_alter(restater, sql)
                         : regex_matches(statement.head, MOVES_ROWS);
        bool reaches = names_its_table(restater, migration, sql) ||
                       regex_matches(statement.head, "^(?:DELETE|TRUNCATE|CALL|SELECT) ");
        if (moves && reaches && !is_harmless_write(restater, sql))
            return false;
    }
    return fault.kind == ERROR_NONE;
}

/* Words */

static bool is_cte(const AstStatement *syntax, const AstFrom *from) {
    return !from->qualifier.text &&
           LIST_ANY(query, syntax->queries,
                    LIST_ANY(cte, (*query)->ctes,
                             g_ascii_strcasecmp(cte->name.text, from->table.text) == 0));
}

/* The table that it names, if that has other columns now. */
static const CatalogTable *reshaped_table(const Restater *restater, const AstFrom *from) {
    const CatalogTable *table =
        from->kind == FROM_TABLE
            ? catalog_find_table(restater->old, from->qualifier.text, from->table.text)
            : NULL;
    return table && is_reshaped(restater, table) ? table : NULL;
}

static Name name_of(const AstFrom *from) {
    return from->alias.text ? from->alias : from->table;
}

/* False if a join merges columns. */
static bool add_leaves(Arena *arena, const AstFrom *from, Leaves *leaves) {
    if (from && from->kind == FROM_JOIN)
        return (add_leaves(arena, from->left, leaves) & add_leaves(arena, from->right, leaves)) &&
               from->using.count == 0;
    if (from)
        LIST_PUSH(arena, leaves, from);
    return true;
}

static void spell_columns(Restater *restater, const CatalogTable *table, const char *prefix,
                          TextList *items) {
    const CatalogTable *other = successor(restater, table);
    int last = -1;
    LIST_FOREACH (column, table->columns) {
        g_autoptr(GString) name = g_string_new(prefix);
        print_name(name, column->name, restater->old->dialect);
        if (!column->syntax.invisible)
            LIST_PUSH(restater->arena, items, arena_strdup(restater->arena, name->str));
        int place = catalog_find_column(restater->new, other, column->name);
        restater->result->only_widens &= place > last;
        last = place;
    }
    LIST_FOREACH (column, other->columns)
        if (catalog_find_column(restater->old, table, column->name) < 0 &&
            !column->syntax.invisible)
            LIST_PUSH(restater->arena, &restater->result->added_columns, column->name);
}

static bool has_positions(const AstQuery *query) {
    return LIST_ANY(term, query->order, ast_is_digits(term->expr)) ||
           LIST_ANY(key, query->select.group_by, ast_is_digits(*key));
}

static bool spell_star(Restater *restater, const AstStatement *syntax, const AstQuery *query,
                       const AstExpr *star, EditList *edits) {
    Arena *arena = restater->arena;
    Leaves leaves = {0};
    bool is_plain =
        add_leaves(arena, query->write ? query->write->target : query->select.from, &leaves) &
        add_leaves(arena, query->write ? query->write->others : NULL, &leaves);
    bool needs_names = leaves.count > 1;
    LIST_REMOVE_IF(leaf, &leaves,
                   star->table.text && !catalog_same_name(restater->old, name_of(*leaf).text ?: "",
                                                          star->table.text));
    if (!LIST_ANY(leaf, leaves, reshaped_table(restater, *leaf)))
        return true;
    TextList items = {0};
    LIST_FOREACH (leaf, leaves) {
        if (!name_of(*leaf).text || (*leaf)->column_aliases.count > 0 ||
            (!is_plain && !star->table.text))
            return false;
        const char *prefix =
            arena_printf(arena, "%s.", print_span(arena, syntax->source, name_of(*leaf).span));
        if (reshaped_table(restater, *leaf))
            spell_columns(restater, reshaped_table(restater, *leaf),
                          needs_names || !query->write ? prefix : "", &items);
        else
            LIST_PUSH(arena, &items, arena_printf(arena, "%s*", prefix));
    }
    restater->result->only_widens &= query == syntax->query && !query->select.distinct &&
                                     query->select.group_by.count == 0 && !has_positions(query);
    edits_replace(arena, edits, star->span, text_list_join(arena, items, ", "));
    return true;
}

/* Whether it reads a table's row as a whole, or its columns by their places. */
static bool depends_on_shape(const Restater *restater, const AstStatement *syntax) {
    LIST_FOREACH (from, syntax->froms)
        if ((*from)->natural || (reshaped_table(restater, *from) &&
                                 (is_cte(syntax, *from) || (*from)->column_aliases.count > 0 ||
                                  LIST_ANY(expr, syntax->exprs,
                                           (*expr)->kind == AST_COLUMN && !(*expr)->table.text &&
                                               catalog_same_name(restater->old, (*expr)->name.text,
                                                                 name_of(*from).text)))))
            return true;
    return LIST_ANY(expr, syntax->exprs,
                    LIST_ANY(argument, (*expr)->args, (*argument)->kind == AST_STAR)) ||
           LIST_ANY(query, syntax->queries,
                    (*query)->write && (*query)->write->action.kind != WRITE_UPDATE &&
                        (*query)->write->action.kind != WRITE_DELETE &&
                        (*query)->write->action.columns.count == 0);
}

static bool restate_syntax(Restater *restater, const AstStatement *syntax, EditList *edits);

static const char *name_of_copy(const Restater *restater, const char *view) {
    g_autoptr(GString) name = g_string_new(NULL);
    print_name(name, arena_printf(restater->arena, "old_%s", view), restater->old->dialect);
    return arena_strdup(restater->arena, name->str);
}

static bool copy_view(Restater *restater, const DdlStatement *view) {
    Arena *arena = restater->arena;
    const Source *source = restater->old->source;
    if (text_list_has(restater->copied_views, view->name.text))
        return true;
    LIST_PUSH(arena, &restater->copied_views, view->name.text);
    const AstStatement *syntax =
        parse_statement(arena, restater->old->dialect, source, view->body, &(Error){0});
    EditList edits = {0};
    if (!syntax || view->materialized || !restate_syntax(restater, syntax, &edits))
        return false;
    Span qualifier = {(view->qualifier.text ? view->qualifier : view->name).span.start,
                      view->name.span.start};
    LIST_PUSH(arena, &restater->definitions,
              arena_printf(arena, "\n;\nCREATE VIEW %s%s%s", print_span(arena, source, qualifier),
                           name_of_copy(restater, view->name.text),
                           edits_apply_within(arena, source,
                                              (Span){view->name.span.end, view->body.end}, edits)));
    return true;
}

static bool has_changed(const Restater *restater, const char *view) {
    g_autoptr(GString) name = g_string_new(NULL);
    print_name(name, view, restater->old->dialect);
    return catalog_find_view(restater->old, view) &&
           strcmp(footprint_of(restater->arena, restater->old, name->str),
                  footprint_of(restater->arena, restater->new, name->str)) != 0;
}

static bool restate_syntax(Restater *restater, const AstStatement *syntax, EditList *edits) {
    Arena *arena = restater->arena;
    if (restater->has_reshaped_table && depends_on_shape(restater, syntax))
        return false;
    LIST_FOREACH (query, syntax->queries)
        LIST_FOREACH (item, (*query)->select.items)
            if (item->expr->kind == AST_STAR &&
                !spell_star(restater, syntax, *query, item->expr, edits))
                return false;
    LIST_FOREACH (each, syntax->froms) {
        const AstFrom *from = *each;
        if (from->kind != FROM_TABLE || !has_changed(restater, from->table.text))
            continue;
        if (is_cte(syntax, from) ||
            LIST_ANY(query, syntax->queries, (*query)->write && (*query)->write->target == from) ||
            !copy_view(restater, catalog_find_view(restater->old, from->table.text)))
            return false;
        restater->result->only_widens = false;
        edits_replace(arena, edits, from->table.span,
                      arena_printf(arena, "%s %s", name_of_copy(restater, from->table.text),
                                   from->alias.text
                                       ? ""
                                       : print_span(arena, syntax->source, from->table.span)));
    }
    return true;
}

bool statement_restate(Arena *arena, const Catalog *old, const Catalog *new,
                       const Source *migration, const Source *sql, Restatement *restated) {
    *restated = (Restatement){sql, "", .only_widens = true};
    Restater restater = {arena, old, new, mentions_of_text(arena, old, sql->text),
                         .result = restated};
    TextList words = names_mentioned(arena, &restater.mentions);
    if (!LIST_ALL(table, old->tables,
                  !is_mentioned(&restater, (*table)->name) || keeps_table(&restater, *table)) ||
        !LIST_ALL(word, words, keeps_object(&restater, *word)) ||
        (migration && !keeps_rows(&restater, migration)))
        return false;
    if (!restater.has_reshaped_table && !LIST_ANY(view, old->views,
                                                  is_mentioned(&restater, (*view)->name.text) &&
                                                      has_changed(&restater, (*view)->name.text)))
        return true;
    /* What a function reads cannot be spelt anew. */
    if (LIST_ANY(routine, old->script,
                 routine->kind == DDL_ROUTINE && is_mentioned(&restater, routine->name.text) &&
                     (restater.mentions.has_star ||
                      LIST_ANY(view, old->views,
                               catalog_mentions(old, routine->span, (*view)->name.text)))))
        return false;
    const AstStatement *syntax = parse_statements(arena, old->dialect, sql, &(Error){0});
    EditList edits = {0};
    if (!syntax || !restate_syntax(&restater, syntax, &edits))
        return false;
    restated->sql = source_from_text(arena, sql->name, edits_apply(arena, sql, edits));
    restated->views = text_list_join(arena, restater.definitions, "");
    return true;
}
