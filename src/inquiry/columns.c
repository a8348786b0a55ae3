#include "inquiry/columns.h"

#include "inquiry/edit.h"
#include "sql/parser.h"

/* CTEs and views may refer to themselves, and each level may multiply the work. */
enum { MOST_LOOKUPS = 200 };

typedef struct {
    Arena *arena;
    const Schema *schema;
    const AstStatement *syntax;
    int *lookups;
} Reader;

static TextList output_of(Reader reader, const AstQuery *query);

static TextList texts_of(Arena *arena, NameList names) {
    TextList texts = {0};
    LIST_FOREACH (name, names)
        LIST_PUSH(arena, &texts, name->text);
    return texts;
}

static const AstCte *find_cte(Reader reader, const AstFrom *from) {
    const AstCte *found = NULL;
    LIST_FOREACH (query, reader.syntax->queries) {
        bool sees_itself = (*query)->recursive || reader.schema->dialect->id == SQLITE;
        LIST_FOREACH (cte, (*query)->ctes)
            if (span_contains((*query)->span, from->span) &&
                names_equal(cte->name.text, from->table.text) &&
                (sees_itself || !span_contains(cte->query->span, from->span)))
                found = cte;
    }
    return found;
}

static TextList view_columns(Reader reader, const View *view) {
    if (view->syntax->view_columns.count > 0)
        return texts_of(reader.arena, view->syntax->view_columns);
    reader.syntax = parse_statement(reader.arena, reader.schema->dialect, reader.schema->source,
                                    view->syntax->body, &(Error){0});
    return reader.syntax ? output_of(reader, reader.syntax->query) : (TextList){0};
}

static Columns columns_of_named(Reader reader, const AstFrom *from) {
    const AstCte *cte = find_cte(reader, from);
    if (cte)
        return (Columns){.names = cte->columns.count > 0 ? texts_of(reader.arena, cte->columns)
                                                         : output_of(reader, cte->query)};
    const View *view = schema_find_view(reader.schema, from->table.text);
    if (view)
        return (Columns){.names = view_columns(reader, view)};
    Columns columns = {schema_find_table(reader.schema, from->qualifier.text, from->table.text)};
    for (int i = 0; columns.table && i < columns.table->columns.count; i++)
        LIST_PUSH(reader.arena, &columns.names, columns.table->columns.items[i].name);
    return columns;
}

static Columns columns_of(Reader reader, const AstFrom *from) {
    if (from->column_aliases.count > 0)
        return (Columns){.names = texts_of(reader.arena, from->column_aliases)};
    return from->kind == FROM_QUERY ? (Columns){.names = output_of(reader, from->query)}
                                    : columns_of_named(reader, from);
}

static void add_starred(Reader reader, AstFrom *from, const AstExpr *star, TextList *names) {
    AstFromList tables = outline_tables(reader.arena, from);
    LIST_FOREACH (table, tables) {
        if (star->table.text && !names_equal(star->table.text, outline_table_name(*table).text))
            continue;
        TextList starred = columns_of(reader, *table).names;
        LIST_APPEND(reader.arena, names, starred);
    }
}

static TextList output_of(Reader reader, const AstQuery *query) {
    TextList names = {0};
    if (++*reader.lookups > MOST_LOOKUPS)
        return names;
    const AstSelect *select = &outline_first(query)->select;
    LIST_FOREACH (item, select->items) {
        const char *own = item->expr->kind == AST_COLUMN ? item->expr->name.text : "";
        if (item->expr->kind == AST_STAR)
            add_starred(reader, select->from, item->expr, &names);
        else
            LIST_PUSH(reader.arena, &names, item->alias.text ? item->alias.text : own);
    }
    return names;
}

Columns columns_of_from(Arena *arena, const Schema *schema, const AstStatement *syntax,
                        const AstFrom *from) {
    return columns_of((Reader){arena, schema, syntax, &(int){0}}, from);
}

TextList columns_of_query(Arena *arena, const Schema *schema, const AstStatement *syntax,
                          const AstQuery *query) {
    return output_of((Reader){arena, schema, syntax, &(int){0}}, query);
}
