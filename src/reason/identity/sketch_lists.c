/* The items and the tables of a block. A word that may be anything else is no alias. */
#include "reason/identity/sketch.h"

#include "sql/syntax/limit.h"
#include "sql/syntax/parser.h"

/* Words that some dialect does not reserve, and after which an expression goes on. */
static const char OPERATORS[] = "ilike glob regexp rlike match over zone escape binary div mod xor "
                                "interval to of for at operator";

/* And those with which one may end, such as `double precision`. */
static const char ENDINGS[] = "end isnull notnull precision varying zone char character unknown "
                              "json normalized document array object scalar value keys local";

static const char SELECT_OPTION_WORDS[] =
    "all distinct distinctrow high_priority straight_join sql_small_result sql_big_result "
    "sql_buffer_result sql_cache sql_no_cache sql_calc_found_rows";

static const char AFTER_TABLE[] = "join inner cross left right full natural straight_join on using "
                                  "use force ignore indexed not tablesample";

static void set_role(Sketch *sketch, const Token *token, TokenRole role) {
    sketch->roles[token - sketch->tokens.items] = role;
}

static const Token *take_alias(Sketch *sketch, const Token *alias) {
    set_role(sketch, alias, ROLE_ALIAS);
    if (token_is(alias - 1, "AS"))
        set_role(sketch, alias - 1, ROLE_ALIAS);
    return alias;
}

void sketch_define_columns(Sketch *sketch, const Token *bracket) {
    PassageList columns = sketch_split(sketch, sketch_inside(sketch, bracket));
    LIST_FOREACH (column, columns)
        if (column->first + 1 == column->end && token_may_be_name(column->first))
            set_role(sketch, column->first, ROLE_DEFINED);
}

/* Items */

static bool ends_operand(const Sketch *sketch, Passage item, const Token *token) {
    if (token->kind == TOKEN_SYMBOL)
        return token_is(token, "]") ||
               (token_is(token, ")") && !sketch_find(sketch, item, "operator"));
    if (token->kind == TOKEN_PARAMETER)
        return token->text[0] != '?' || !dialect_has(sketch->catalog->dialect, DEFINABLE_OPERATORS);
    return token->kind != TOKEN_WORD || token_is_keyword_in(token, "end null true false") ||
           token_is(sketch_before(sketch, token), ".") ||
           (!token_is_keyword_in(token, OPERATORS) && sketch_is_name(sketch, token));
}

static bool ends_in_bare_alias(const Sketch *sketch, Passage item) {
    const Token *last = item.end - 1;
    bool may_be_keyword =
        last->kind == TOKEN_WORD &&
        (token_is_keyword_in(last, ENDINGS) ||
         (word_is_time_unit(last->text) && sketch_find(sketch, item, "interval")));
    return !may_be_keyword && sketch_is_name(sketch, last) && ends_operand(sketch, item, last - 1);
}

static SketchItem read_item(Sketch *sketch, Passage item) {
    const Token *last = item.end - 1;
    if (item.end - item.first > 2 && token_is(last - 1, "AS") && !token_is(last - 2, "."))
        return (SketchItem){{item.first, last - 1}, take_alias(sketch, last)};
    if (item.end - item.first > 1 && ends_in_bare_alias(sketch, item))
        return (SketchItem){{item.first, last}, take_alias(sketch, last)};
    return (SketchItem){item};
}

static void read_items(Sketch *sketch, SketchBlock *block) {
    Passage list = block->sections[SECTION_ITEMS];
    const char *options = dialect_has(sketch->catalog->dialect, SELECT_OPTIONS)
                              ? SELECT_OPTION_WORDS
                              : "all distinct";
    for (; list.first < list.end && token_is_keyword_in(list.first, options); list.first++)
        block->is_distinct |= token_is_keyword_in(list.first, "distinct distinctrow");
    if (block->is_distinct && token_is(list.first, "ON") && token_is(list.first + 1, "(")) {
        block->is_distinct = false;
        block->distinct_on = sketch_inside(sketch, list.first + 1);
        list.first = sketch_after(sketch, list.first + 1);
    }
    PassageList items = sketch_split(sketch, list);
    LIST_FOREACH (item, items)
        LIST_PUSH(sketch->arena, &block->items, read_item(sketch, *item));
}

/* Tables */

static void read_tables(Sketch *sketch, SketchBlock *block, Passage list, bool are_targets);

/* Gives the token after it. */
static const Token *read_table_name(Sketch *sketch, SketchTable *table, const Token *token) {
    for (; token_is(token + 1, ".") && token[2].kind != TOKEN_END; token += 2) {
        set_role(sketch, token, ROLE_SCHEMA);
        table->is_qualified = true;
    }
    table->name = token;
    sketch->is_lost |= !token_may_be_name(token);
    return sketch_after(sketch, token);
}

static const Token *read_table_alias(Sketch *sketch, SketchTable *table, Passage rest,
                                     bool needs_as) {
    const Token *token = rest.first;
    if (token < rest.end && token_is(token, "AS") && token_may_be_name(token + 1))
        table->alias = take_alias(sketch, token + 1);
    else if (token < rest.end && !needs_as && !token_is_keyword_in(token, AFTER_TABLE) &&
             token_may_be_name(token) && !token_is_keyword_in(token, "partition for") &&
             (token->kind != TOKEN_WORD || !word_is_reserved(token->text)))
        table->alias = take_alias(sketch, token);
    token = table->alias ? table->alias + 1 : token;
    if (token >= rest.end || !token_is(token, "(") || !(table->alias || needs_as))
        return token;
    table->columns = token;
    if (!needs_as)
        sketch_define_columns(sketch, token);
    return sketch_after(sketch, token);
}

/* Gives the token after it. */
static const Token *read_table(Sketch *sketch, SketchBlock *block, Passage rest, bool is_target) {
    SketchTable table = {rest, .is_target = is_target};
    const Token *token = rest.first;
    bool is_inserted = is_target && block->kind == BLOCK_INSERT;
    table.is_lateral = token_is(token, "LATERAL");
    token += token_is_keyword_in(token, "lateral only") && token + 1 < rest.end &&
             !sketch_is_name(sketch, token);
    if (token_is(token, "(") && !sketch_holds_query(sketch, token)) {
        read_tables(sketch, block, sketch_inside(sketch, token), is_target);
        return sketch_after(sketch, token);
    }
    if (!token_is(token, "("))
        token = read_table_name(sketch, &table, token);
    if (token < rest.end && token_is(token, "(") && !is_inserted)
        token = sketch_after(sketch, table.bracket = token);
    else
        set_role(sketch, table.name, ROLE_TABLE);
    table.is_numbered = token_is(token, "WITH") && token_is(token + 1, "ORDINALITY");
    token += table.is_numbered ? 2 : 0;
    table.whole.end = read_table_alias(sketch, &table, (Passage){token, rest.end}, is_inserted);
    LIST_PUSH(sketch->arena, &block->tables, table);
    return table.whole.end;
}

static bool parts_tables(const Sketch *sketch, const Token *token) {
    const Token *before = sketch_before(sketch, token);
    return token_is(token, ",") || (token_is_keyword_in(token, "join straight_join") &&
                                    !token_is(before, ".") && !token_is(before, "FOR"));
}

static void read_tables(Sketch *sketch, SketchBlock *block, Passage list, bool are_targets) {
    for (const Token *token = list.first; token < list.end && !sketch->is_lost; token++) {
        token = read_table(sketch, block, (Passage){token, list.end}, are_targets);
        sketch->hides_names |=
            token < list.end && !token_is(token, ",") && !token_is_keyword_in(token, AFTER_TABLE);
        for (; token < list.end && !parts_tables(sketch, token);
             token = sketch_after(sketch, token)) {
            block->is_natural |= token_is(token, "NATURAL");
            sketch->hides_names |= token_is(token, "AS");
            /* MySQL's DELETE FROM a USING a JOIN b */
            sketch->is_lost |= token_is(token, "USING") && !token_is(token + 1, "(");
        }
    }
}

static void mark_relations(Sketch *sketch, Passage passage) {
    for (const Token *token = passage.first; token < passage.end; token++)
        if (token_may_be_name(token) && !token_is(token + 1, ".") &&
            (token == passage.first || token_is(token - 1, ",")))
            set_role(sketch, token, ROLE_RELATION);
}

static void read_targets(Sketch *sketch, SketchBlock *block) {
    Passage list = block->sections[SECTION_TARGET];
    while (list.first + 1 < list.end &&
           token_is_keyword_in(list.first, "into ignore or low_priority high_priority quick"))
        list.first += token_is(list.first, "OR") ? 2 : 1;
    const Token *from = block->kind == BLOCK_DELETE ? sketch_find(sketch, list, "from") : NULL;
    if (from) {
        mark_relations(sketch, (Passage){list.first, from});
        list.first = from + 1;
    }
    if (block->kind == BLOCK_INSERT && list.first < list.end)
        read_table(sketch, block, list, true);
    else
        read_tables(sketch, block, list, true);
    sketch->is_lost |= block->tables.count == 0;
}

void sketch_read_lists(Sketch *sketch, SketchBlock *block) {
    read_items(sketch, block);
    if (block_writes(block))
        read_targets(sketch, block);
    Passage from = block->sections[SECTION_FROM], lock = block->sections[SECTION_LOCK];
    if (!passage_is_empty(from) &&
        !(dialect_has(sketch->catalog->dialect, FROM_DUAL) && token_is(from.first, "DUAL")))
        read_tables(sketch, block, from, false);
    sketch->is_lost |= block->tables.count > LIMIT_JOINED_TABLES;
    for (const Token *of; (of = sketch_find(sketch, lock, "of")); lock.first = of + 1)
        mark_relations(sketch, (Passage){of + 1, lock.end});
    /* MySQL 8 may name the row that is inserted. */
    sketch->hides_names |= block->kind == BLOCK_VALUES &&
                           sketch_find(sketch, block->sections[SECTION_OTHER], "as") != NULL;
    /* SQLite's `x IN table` */
    for (const Token *token = block->whole.first; token < block->whole.end; token++)
        if (token_is(token, "IN") && token_may_be_name(token + 1) &&
            dialect_has(sketch->catalog->dialect, IS_EMBEDDED))
            set_role(sketch, token + (token_is(token + 2, ".") ? 3 : 1), ROLE_TABLE);
}
