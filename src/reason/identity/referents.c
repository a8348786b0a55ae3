#include "reason/identity/referents.h"

#include "base/words.h"
#include "sql/function/function.h"
#include "sql/syntax/parse.h"

enum { ALIASES_MAY_HAVE_CASE = MYSQL }; /* it counts on Linux alone */

/* Stars over CTEs can multiply the work. */
enum { MOST_STEPS = 2000 };

/* In a path, beside the places. */
enum { MARK_VAGUE = -1, MARK_ROW = -2, MARK_ITEM = -3, MARK_END = -4, MARK_OTHER_CASE = -5 };

static const char HIDDEN_COLUMNS[] = "rowid oid _rowid_ _rowid ctid xmin xmax cmin cmax tableoid";

/* Built-in functions that serve as tables, and all the names that their columns have. */
static const char PLAIN_FUNCTIONS[] =
    "unnest generate_series generate_subscripts regexp_matches regexp_split_to_table "
    "string_to_table json_each jsonb_each json_each_text jsonb_each_text json_tree "
    "json_array_elements jsonb_array_elements json_array_elements_text jsonb_array_elements_text "
    "json_object_keys jsonb_object_keys jsonb_path_query json_to_record jsonb_to_record "
    "json_to_recordset jsonb_to_recordset";
static const char THEIR_COLUMNS[] = "key value ordinality type atom id parent fullkey path json "
                                    "root start stop step lexeme positions weights";

typedef struct {
    const Sketch *sketch;
    const Token *name;
    Referents found;
    int steps;
} Search;

static void search_table(Search *search, const SketchTable *table);

static void add(Search *search, int place) {
    LIST_PUSH(search->sketch->arena, &search->found.path, place);
}

static void add_vague(Search *search, bool applies) {
    if (applies)
        add(search, MARK_VAGUE);
    search->found.is_vague |= applies;
}

/* Puts a place after what has been found since the path had that length. False if nothing has. */
static bool close_group(Search *search, int length, int place) {
    if (search->found.path.count == length)
        return false;
    add(search, place);
    add(search, MARK_END);
    return true;
}

static void add_if_named(Search *search, const Token *name, int place) {
    if (sketch_same_name(search->sketch, search->name, name))
        add(search, place);
}

static void add_case(Search *search, const Token *name, const Token *definition) {
    if (dialect_has(search->sketch->catalog->dialect, ALIASES_MAY_HAVE_CASE) &&
        strcmp(name->text, definition->text) != 0)
        add(search, MARK_OTHER_CASE);
}

bool referents_equal(const Referents *a, const Referents *b) {
    return a->path.count == b->path.count &&
           (a->path.count == 0 ||
            memcmp(a->path.items, b->path.items, sizeof(int) * (size_t)a->path.count) == 0);
}

/* Tables */

static bool may_be_cte(const Sketch *sketch, const SketchCte *cte, const Token *name) {
    return passage_has(cte->scope, name) && sketch_same_name(sketch, cte->name, name) &&
           !token_is(sketch_before(sketch, name), ".");
}

const SketchCte *referent_cte(const Sketch *sketch, const Token *name) {
    const SketchBlock *block = sketch_block_at(sketch, name);
    if (block && LIST_ANY(table, block->tables, table->name == name && table->is_target))
        return NULL;
    const SketchCte *innermost = NULL;
    LIST_FOREACH (cte, sketch->ctes)
        if (may_be_cte(sketch, cte, name) &&
            (name >= sketch_after(sketch, cte->bracket) || cte->is_recursive) &&
            (!innermost || cte->scope.first > innermost->scope.first))
            innermost = cte;
    return innermost;
}

Referents referents_of_table(const Sketch *sketch, const Token *name) {
    Search search = {sketch, name};
    LIST_FOREACH (cte, sketch->ctes) {
        if (may_be_cte(sketch, cte, name) && (cte->is_recursive || name > cte->bracket) &&
            (cte->is_recursive || !passage_has(sketch_inside(sketch, cte->bracket), name))) {
            add(&search, (int)(cte - sketch->ctes.items));
            add_case(&search, name, cte->name);
        }
    }
    return search.found;
}

static const Token *exposed_name(const SketchTable *table) {
    return table->alias ?: table->name;
}

/* A derived table sees none of its neighbours, and the query of an INSERT not the target. */
static bool may_see(const SketchBlock *block, const SketchTable *table, const Token *name) {
    if (!passage_has(block->reach, name) || (!table->name && passage_has(table->whole, name)))
        return false;
    if (block->source && name >= block->source->whole.first && name < block->whole.end)
        return passage_has(block->sections[SECTION_BRANCHES], name) ||
               passage_has(block->sections[SECTION_ITEMS], name) ||
               block->source->kind == BLOCK_VALUES;
    return !LIST_ANY(other, block->tables,
                     !other->name && !other->is_lateral && passage_has(other->whole, name) &&
                         other->bracket < name);
}

static bool has_own_names(const Sketch *sketch, const SketchTable *table) {
    return !table->name || (table->columns && !table->is_target) || table->is_numbered ||
           (!table->bracket && referent_cte(sketch, table->name));
}

Referents referents_of_relation(const Sketch *sketch, const Token *name) {
    Search search = {sketch, name};
    for (int b = 0; b < sketch->blocks.count; b++) {
        const SketchBlock *block = sketch->blocks.items[b];
        LIST_FOREACH (table, block->tables) {
            if (!may_see(block, table, name) ||
                !sketch_same_name(sketch, exposed_name(table), name))
                continue;
            add(&search, b);
            add(&search, (int)(table - block->tables.items));
            add_case(&search, name, exposed_name(table));
            search.found.is_whole_row |= has_own_names(sketch, table);
        }
    }
    return search.found;
}

/* Columns */

static bool is_plain_word(const char *name) {
    return !g_ascii_isdigit(name[0]) &&
           !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
}

/* An expression with no alias is named after a word in it, after its function, or by its text. */
static void search_unnamed(Search *search, Passage value) {
    const Sketch *sketch = search->sketch;
    const Dialect *dialect = sketch->catalog->dialect;
    const char *name = sketch_name(sketch, search->name);
    bool has_star = ARRAY_ANY(token, value.first, value.end - value.first,
                              token_is(token, "*") && !token_is(token - 1, "(") &&
                                  (token_is(token - 1, ".") || token_is(token + 1, "FROM")));
    search->found.is_unknowable |= !is_plain_word(name);
    add_vague(search, has_star || sketch_mentions(sketch, value, name) ||
                          g_str_has_prefix(name, "column") ||
                          (dialect_has(dialect, CALLS_AND_CASTS_NAME_COLUMNS) &&
                           function_exists(dialect, name)));
}

static void search_star(Search *search, const SketchBlock *block, Passage star) {
    LIST_FOREACH (table, block->tables) {
        int length = search->found.path.count;
        if (star.first + 1 == star.end ||
            sketch_same_name(search->sketch, exposed_name(table), star.end - 3))
            search_table(search, table);
        close_group(search, length, (int)(table - block->tables.items));
    }
    /* It may be that of an outer query. */
    add_vague(search,
              star.first + 1 < star.end &&
                  !LIST_ANY(table, block->tables,
                            sketch_same_name(search->sketch, exposed_name(table), star.end - 3)));
}

static void search_items(Search *search, const SketchBlock *block, int first) {
    for (int i = 0; i < block->items.count; i++) {
        const SketchItem *item = &block->items.items[i];
        const Token *column = item->alias ?: sketch_column(search->sketch, item->value);
        int length = search->found.path.count;
        if (column && !item->alias && token_is(column, "*"))
            search_star(search, block, item->value);
        else if (column && i >= first)
            add_if_named(search, column, MARK_ITEM);
        else if (i >= first)
            search_unnamed(search, item->value);
        close_group(search, length, i);
    }
}

/* Gives how many columns the list renames. */
static int search_list(Search *search, const Token *bracket) {
    const Sketch *sketch = search->sketch;
    PassageList columns =
        bracket ? sketch_split(sketch, sketch_inside(sketch, bracket)) : (PassageList){0};
    for (int i = 0; i < columns.count; i++) {
        const Token *column = columns.items[i].first;
        if (sketch_role(sketch, column) == ROLE_DEFINED)
            add_if_named(search, column, i);
        else
            add_vague(search, sketch_same_name(sketch, column, search->name));
    }
    return columns.count;
}

static bool has_star(const Sketch *sketch, const SketchBlock *block) {
    return LIST_ANY(item, block->items,
                    sketch_column(sketch, item->value) && token_is(item->value.end - 1, "*"));
}

static void search_query(Search *search, const Token *bracket, int renamed) {
    const SketchBlock *block = sketch_block_in(search->sketch, bracket);
    while (block && block->kind == BLOCK_TAIL)
        block = sketch_block_in(search->sketch, block->whole.first);
    if (!block || ++search->steps > MOST_STEPS) {
        search->found.is_unknowable = true;
    } else if (block->kind == BLOCK_VALUES) {
        /* MariaDB names a column after its first value. */
        if (renamed == 0)
            search_unnamed(search, block->whole);
        else
            add_vague(search, g_ascii_strncasecmp(search->name->text, "column", 6) == 0);
    } else if (renamed > 0 && has_star(search->sketch, block)) {
        int length = search->found.path.count;
        search_items(search, block, 0);
        add_vague(search, search->found.path.count > length);
    } else {
        search_items(search, block, renamed);
    }
}

static bool schema_mentions(const Catalog *catalog, const char *name) {
    return catalog_mentions(catalog, source_span(catalog->source), name);
}

static void search_function(Search *search, const SketchTable *table) {
    const Catalog *catalog = search->sketch->catalog;
    const char *name = search->name->text;
    /* The only column of a function is named after the table. */
    if (!table->columns)
        add_if_named(search, exposed_name(table), MARK_ROW);
    add_vague(search, !token_is_keyword_in(table->name, PLAIN_FUNCTIONS) || table->is_qualified ||
                          catalog_has_routine(catalog, sketch_name(search->sketch, table->name)) ||
                          keyword_in(name, THEIR_COLUMNS) || token_is(table->name, name) ||
                          (token_is(table->name, "unnest") && schema_mentions(catalog, name)));
}

static void search_stored(Search *search, const SketchTable *table) {
    const Sketch *sketch = search->sketch;
    const Catalog *catalog = sketch->catalog;
    const char *name = sketch_name(sketch, search->name), *own = sketch_name(sketch, table->name);
    bool is_known = false;
    LIST_FOREACH (stored, catalog->tables) {
        if (!catalog_same_name(catalog, (*stored)->name, own))
            continue;
        int index = catalog_find_column(catalog, *stored, name);
        if (index >= 0)
            add(search, index);
        add_vague(search, index < 0 && (*stored)->unmodelled &&
                              (schema_mentions(catalog, name) || keyword_in(name, "rank docid")));
        is_known = true;
    }
    if (catalog_find_view(catalog, own))
        add_vague(search, schema_mentions(catalog, name) || !is_plain_word(name) ||
                              g_str_has_prefix(name, "column") ||
                              function_exists(catalog->dialect, name));
    else
        add_vague(search, !is_known || keyword_in(name, HIDDEN_COLUMNS));
}

static void search_table(Search *search, const SketchTable *table) {
    int renamed = table->is_target ? 0 : search_list(search, table->columns);
    const SketchCte *cte = table->bracket ? NULL : referent_cte(search->sketch, table->name);
    int length = search->found.path.count;
    if (!table->name)
        search_query(search, table->bracket, renamed);
    else if (table->bracket)
        search_function(search, table);
    else if (cte)
        search_query(search, cte->bracket, MAX(renamed, search_list(search, cte->columns)));
    else
        search_stored(search, table);
    /* The list may have hidden that column. */
    add_vague(search, renamed > 0 && table->name && search->found.path.count > length);
}

static bool may_see_items(const Sketch *sketch, const SketchBlock *block, const Token *name) {
    const Dialect *dialect = sketch->catalog->dialect;
    if (!passage_has(block->reach, name) || block_writes(block))
        return false;
    if (passage_has(block->sections[SECTION_ITEMS], name))
        return passage_has(block->distinct_on, name) ||
               (dialect_has(dialect, ALIASES_IN_SUBQUERIES) &&
                (sketch_block_at(sketch, name) != block ||
                 sketch_mentions(sketch, block->sections[SECTION_ITEMS], "over")));
    if (LIST_ANY(table, block->tables, !table->name && passage_has(table->whole, name)))
        return false;
    return dialect_has(dialect, ALIASES_IN_WHERE) ||
           !(passage_has(block->sections[SECTION_FROM], name) ||
             passage_has(block->sections[SECTION_WHERE], name));
}

static void search_aliases(Search *search, const SketchBlock *block) {
    LIST_FOREACH (item, block->items) {
        int length = search->found.path.count;
        const Token *name = item->alias ?: sketch_column(search->sketch, item->value);
        if (name)
            add_if_named(search, name, MARK_ITEM);
        else
            search_unnamed(search, item->value);
        close_group(search, length, (int)(item - block->items.items));
    }
}

static void search_tables_of(Search *search, const SketchBlock *block, const Token *qualifier) {
    const Sketch *sketch = search->sketch;
    bool has_rows = dialect_has(sketch->catalog->dialect, TABLES_ARE_VALUES);
    LIST_FOREACH (table, block->tables) {
        bool is_meant = !qualifier || sketch_same_name(sketch, exposed_name(table), qualifier) ||
                        (table->is_target && keyword_in(qualifier->text, "excluded old new"));
        if (!is_meant || !may_see(block, table, search->name))
            continue;
        int length = search->found.path.count;
        search_table(search, table);
        /* With no such column, `t` is the row, and `t.f` the call f(t). */
        bool is_row = (search->found.path.count == length || search->found.is_vague ||
                       (table->name && table->bracket && !table->columns)) &&
                      (qualifier || sketch_same_name(sketch, exposed_name(table), search->name));
        if (has_rows && is_row && !qualifier)
            add(search, MARK_ROW);
        search->found.is_whole_row |= has_rows && is_row && has_own_names(sketch, table);
        if (close_group(search, length, (int)(table - block->tables.items)))
            LIST_PUSH(sketch->arena, &search->found.blocks, block);
    }
}

Referents referents_of_column(const Sketch *sketch, const Token *name) {
    Search search = {sketch, name};
    const Token *dot = sketch_before(sketch, name);
    const Token *qualifier = token_is(dot, ".") ? sketch_before(sketch, dot) : NULL;
    for (int b = 0; b < sketch->blocks.count; b++) {
        const SketchBlock *block = sketch->blocks.items[b];
        int length = search.found.path.count;
        search_tables_of(&search, block, qualifier);
        if (!qualifier && may_see_items(sketch, block, name))
            search_aliases(&search, block);
        close_group(&search, length, b);
    }
    return search.found;
}

const SketchItem *referent_in_order(const Sketch *sketch, const Token *name) {
    const SketchBlock *block = sketch_block_at(sketch, name);
    if (!block || block_writes(block))
        return NULL;
    PassageList terms = sketch_split(sketch, block->sections[SECTION_ORDER]);
    if (!LIST_ANY(term, terms,
                  term->first == name &&
                      (name + 1 == term->end || token_is_keyword_in(name + 1, "asc desc nulls"))) ||
        !sketch_is_name(sketch, name))
        return NULL;
    const SketchBlock *named = block->first_operand;
    const SketchItem *item =
        LIST_FIND(each, named->items, sketch_same_name(sketch, each->alias, name));
    bool is_alone = LIST_ALL(
        other, named->items,
        other == item || !sketch_same_name(sketch, other->alias ?: other->value.end - 1, name));
    return is_alone ? item : NULL;
}
