/*
 * Each place where an engine picks among rows is found by its words. The pick is of no account if
 * the rows that tie there are one row, or are alike in all that is seen of them.
 */
#include "reason/identity/openness.h"

#include "base/words.h"
#include "reason/identity/determinacy.h"
#include "reason/identity/referents.h"
#include "sql/syntax/parse.h"

typedef struct {
    Callees *callees;
    const Sketch *sketch;
    const SketchBlock *block;
    PassageList values; /* of its items */
    PassageList groups; /* the terms of GROUP BY; an absent one is not understood */
    bool is_grouped;    /* by those, or by an aggregate alone */
    bool has_sets;      /* ROLLUP or the like */
    bool has_windows;
    bool multiplies; /* a function among its items gives several rows */
} BlockFacts;

typedef enum { COLUMNS_FIRST, ALIASES_FIRST } Precedence;

static const PassageList NO_TERMS = {0};

static bool has_passage(const Sketch *sketch, PassageList list, Passage wanted) {
    return LIST_ANY(each, list, passages_equal(sketch, *each, wanted));
}

static PassageList without(const Sketch *sketch, PassageList list, PassageList others) {
    PassageList rest = {0};
    LIST_FOREACH (each, list)
        if (!has_passage(sketch, others, *each))
            LIST_PUSH(sketch->arena, &rest, *each);
    return rest;
}

static bool is_star(const Sketch *sketch, Passage value) {
    return sketch_column(sketch, value) && token_is(value.end - 1, "*");
}

/* Terms */

static Passage item_by_number(const Sketch *sketch, const SketchBlock *block, const Token *number) {
    guint64 place = 0;
    if (block->items.count == 0 ||
        !g_ascii_string_to_unsigned(number->text, 10, 1, block->items.count, &place, NULL) ||
        ARRAY_ANY(item, block->items.items, place, is_star(sketch, item->value)))
        return (Passage){0};
    return block->items.items[place - 1].value;
}

static Passage item_by_name(const Sketch *sketch, const SketchBlock *block, Passage term,
                            Precedence precedence) {
    const SketchItem *named = NULL;
    bool may_be_other = false;
    LIST_FOREACH (item, block->items) {
        const Token *label = item->alias ?: sketch_column(sketch, item->value);
        may_be_other |= !label && sketch_mentions(sketch, item->value, term.first->text);
        if (!sketch_same_name(sketch, label, term.first))
            continue;
        if (named && !passages_equal(sketch, named->value, item->value))
            return (Passage){0};
        named = item;
    }
    if (!named)
        return may_be_other && precedence == ALIASES_FIRST &&
                       dialect_has(sketch->catalog->dialect, CALLS_AND_CASTS_NAME_COLUMNS)
                   ? (Passage){0}
                   : term;
    if (precedence == ALIASES_FIRST ||
        sketch_same_name(sketch, sketch_column(sketch, named->value), term.first))
        return named->value;
    Referents referents = referents_of_column(sketch, term.first);
    return LIST_HAS(referents.blocks, block) ? (Passage){0} : named->value;
}

static Passage without_direction(Passage term) {
    if (term.end - term.first > 2 && token_is(term.end - 2, "NULLS"))
        term.end -= 2;
    if (term.end - term.first > 1 && token_is_keyword_in(term.end - 1, "asc desc") &&
        !token_is(term.end - 2, "."))
        term.end--;
    return term;
}

/* Outside MySQL, a column hides an alias in an expression. */
static bool may_read_alias(const Sketch *sketch, const SketchBlock *block, Passage term) {
    for (const Token *token = term.first; token < term.end; token++) {
        if (!block_mentions_alias(sketch, block, (Passage){token, token + 1}))
            continue;
        Referents referents = referents_of_column(sketch, token);
        if (dialect_has(sketch->catalog->dialect, HAVING_PREFERS_ALIASES) || referents.is_vague ||
            !LIST_HAS(referents.blocks, block) || term.first + 1 == term.end ||
            token_is(term.first, "(") || token_is(token + 1, "COLLATE"))
            return true;
    }
    return false;
}

/* Each as an expression over the block's tables; absent where that is not certain. */
static PassageList read_terms(const Sketch *sketch, const SketchBlock *block, Passage list,
                              Precedence precedence) {
    PassageList terms = sketch_split(sketch, list);
    LIST_FOREACH (term, terms) {
        *term = without_direction(*term);
        bool is_alone = term->first + 1 == term->end;
        if (block_writes(block))
            continue;
        if (is_alone && term->first->kind == TOKEN_NUMBER)
            *term = item_by_number(sketch, block, term->first);
        else if (is_alone && sketch_is_name(sketch, term->first))
            *term = item_by_name(sketch, block, *term, precedence);
        else if (may_read_alias(sketch, block, *term))
            *term = (Passage){0};
    }
    return terms;
}

/* Those of a window or an aggregate, where a number is no item. */
static void add_inner_terms(const BlockFacts *facts, Passage list, PassageList *keys) {
    const Sketch *sketch = facts->sketch;
    PassageList terms = sketch_split(sketch, list);
    LIST_FOREACH (term, terms)
        if (!dialect_has(sketch->catalog->dialect, ALIASES_IN_EXPRESSIONS) ||
            !block_mentions_alias(sketch, facts->block, *term))
            LIST_PUSH(sketch->arena, keys, without_direction(*term));
}

/* The list after `keyword BY`, up to one of the enders. */
static Passage list_after(const Sketch *sketch, Passage passage, const char *keyword,
                          const char *enders) {
    const Token *start = sketch_find(sketch, passage, keyword);
    if (!start || !token_is(start + 1, "BY"))
        return (Passage){0};
    passage.first = start + 2;
    return (Passage){passage.first, sketch_find(sketch, passage, enders) ?: passage.end};
}

/* Calls */

/* The token after its arguments, its FILTER and the like. */
static const Token *after_call(const Sketch *sketch, const Token *name) {
    const Token *token = sketch_after(sketch, name + 1);
    if (token_is(token, "WITHIN") && token_is(token + 1, "GROUP"))
        token = sketch_after(sketch, token + 2);
    if (token_is(token, "FILTER") && token_is(token + 1, "("))
        token = sketch_after(sketch, token + 1);
    while (token_is_keyword_in(token, "from ignore respect") &&
           token_is_keyword_in(token + 1, "first last nulls"))
        token += 2;
    return token;
}

static bool is_window_call(const Sketch *sketch, const Token *token) {
    return token_may_be_name(token) && token_is(token + 1, "(") && !token_is(token, "FILTER") &&
           !token_is(token, "GROUP") && token_is(after_call(sketch, token), "OVER");
}

static bool is_group_call(const BlockFacts *facts, const Token *token) {
    return callee_aggregates(callee_at(facts->callees, facts->sketch, token)) &&
           !is_window_call(facts->sketch, token) &&
           sketch_block_at(facts->sketch, token) == facts->block;
}

static BlockFacts facts_of(Callees *callees, const Sketch *sketch, const SketchBlock *block) {
    BlockFacts facts = {callees, sketch, block};
    Passage group = block->sections[SECTION_GROUP];
    LIST_FOREACH (item, block->items)
        LIST_PUSH(sketch->arena, &facts.values, item->value);
    facts.has_sets = sketch_find(sketch, group, "rollup cube grouping") != NULL;
    facts.groups = read_terms(sketch, block, group, COLUMNS_FIRST);
    facts.is_grouped = facts.groups.count > 0;
    /* One that reads no column may be an item's number, as (1) is. */
    LIST_FOREACH (term, facts.groups) {
        PassageList columns = {0};
        block_columns_read(sketch, block, *term, &columns);
        *term = columns.count > 0 ? *term : (Passage){0};
    }
    for (const Token *token = block->whole.first; token < block->whole.end; token++) {
        if (!token_may_be_name(token) || sketch_block_at(sketch, token) != block)
            continue;
        facts.is_grouped |= is_group_call(&facts, token);
        facts.has_windows |= is_window_call(sketch, token);
        facts.multiplies |= !passage_has(block->sections[SECTION_FROM], token) &&
                            callee_at(callees, sketch, token) == CALLEE_SET;
    }
    return facts;
}

/* Ties */

static bool mentions_respelt_column(const Sketch *sketch) {
    Passage whole = {sketch->tokens.items, sketch->tokens.items + sketch->tokens.count};
    return LIST_ANY(table, sketch->catalog->tables,
                    LIST_ANY(column, (*table)->columns,
                             type_has_respellings(&column->type) &&
                                 sketch_mentions(sketch, whole, column->name)));
}

/* Whether values that sort as equal are sure to be identical. */
static bool sorts_exactly(const Sketch *sketch) {
    static const char *const BLURRING[] = {"nocase", "rtrim", "citext", "deterministic"};
    const Catalog *catalog = sketch->catalog;
    return collation_of_equality(collation_default(catalog->dialect)) == COLLATION_BINARY &&
           !mentions_respelt_column(sketch) &&
           !LIST_ANY(token, sketch->tokens, token_is_keyword_in(token, "collate citext")) &&
           !TABLE_FIND(word, BLURRING,
                       catalog_mentions(catalog, source_span(catalog->source), *word));
}

static bool inputs_agree(const BlockFacts *facts, PassageList keys, PassageList values) {
    if (sorts_exactly(facts->sketch))
        values = without(facts->sketch, values, keys);
    return tied_rows_agree(&(TiedRows){facts->sketch, facts->block, keys}, values);
}

/* Whether no two of the block's rows or groups tie. */
static bool never_ties(const BlockFacts *facts, PassageList keys) {
    const Sketch *sketch = facts->sketch;
    TiedRows tied = {sketch, facts->block, keys};
    if (!facts->is_grouped)
        return tied_rows_are_one(&tied);
    return !facts->has_sets && !facts->multiplies &&
           !LIST_ANY(term, facts->groups, passage_is_empty(*term)) &&
           tied_rows_agree(&tied, without(sketch, facts->groups, keys));
}

static bool tied_outputs_agree(const BlockFacts *facts, PassageList keys) {
    const Sketch *sketch = facts->sketch;
    if (without(sketch, facts->values, keys).count == 0 && facts->values.count > 0 &&
        (facts->block->is_distinct || sorts_exactly(sketch)))
        return true;
    if (facts->multiplies)
        return false;
    /* TABLE t has no items. */
    return never_ties(facts, keys) ||
           (!facts->is_grouped && !facts->has_windows && !block_writes(facts->block) &&
            facts->values.count > 0 && inputs_agree(facts, keys, facts->values));
}

static bool tied_compound_rows_agree(const Sketch *sketch, const SketchBlock *tail) {
    const SketchBlock *first = tail->first_operand;
    PassageList keys = read_terms(sketch, first, tail->sections[SECTION_ORDER], ALIASES_FIRST);
    return first->kind == BLOCK_SELECT && first->items.count > 0 && sorts_exactly(sketch) &&
           LIST_ALL(item, first->items, LIST_ANY(key, keys, key->first == item->value.first));
}

static const SketchBlock *last_operand(const Sketch *sketch, const SketchBlock *block) {
    const SketchBlock *last = block;
    LIST_FOREACH (other, sketch->blocks)
        if ((*other)->first_operand == block->first_operand)
            last = *other;
    return last;
}

/* Before its own LIMIT. */
static bool makes_one_row(Callees *callees, const Sketch *sketch, const SketchBlock *block) {
    if (block->kind == BLOCK_TAIL) {
        const SketchBlock *inner = sketch_block_in(sketch, block->whole.first);
        return inner && block_has_one_row(callees, sketch, inner);
    }
    BlockFacts facts = facts_of(callees, sketch, block);
    if (block->kind == BLOCK_VALUES)
        return !facts.multiplies && sketch_split(sketch, block->sections[SECTION_OTHER]).count <= 1;
    return !facts.multiplies && never_ties(&facts, NO_TERMS);
}

bool block_may_show_order(Callees *callees, const Sketch *sketch, const SketchBlock *block) {
    block = last_operand(sketch, block);
    if (block->is_operand)
        return !tied_compound_rows_agree(sketch, block);
    if (block->kind == BLOCK_VALUES || block->kind == BLOCK_TAIL)
        return !makes_one_row(callees, sketch, block);
    BlockFacts facts = facts_of(callees, sketch, block);
    PassageList keys = read_terms(sketch, block, block->sections[SECTION_ORDER], ALIASES_FIRST);
    PassageList distinct = read_terms(sketch, block, block->distinct_on, ALIASES_FIRST);
    if (distinct.count > 0 && without(sketch, distinct, keys).count == 0 && !facts.multiplies)
        return false;
    return !tied_outputs_agree(&facts, keys);
}

static bool takes_one_row(const SketchBlock *block) {
    Passage limit = block->sections[SECTION_LIMIT];
    return limit.end - limit.first == 2 && token_is(limit.first, "LIMIT") &&
           strcmp(limit.first[1].text, "1") == 0;
}

bool block_has_one_row(Callees *callees, const Sketch *sketch, const SketchBlock *block) {
    if (block->kind == BLOCK_INSERT)
        return !block->source || block_has_one_row(callees, sketch, block->source);
    if (block->is_operand || block->kind == BLOCK_MERGE)
        return false;
    return takes_one_row(block) || makes_one_row(callees, sketch, block);
}

/* The places */

static const Token *word_before_query(const Sketch *sketch, const SketchBlock *block) {
    return sketch_before(sketch, block->bracket ?: sketch->tokens.items);
}

static bool may_cut_ties(const BlockFacts *facts) {
    const Sketch *sketch = facts->sketch;
    const SketchBlock *block = facts->block;
    Passage limit = block->sections[SECTION_LIMIT];
    if (passage_is_empty(limit) || token_is(word_before_query(sketch, block), "EXISTS"))
        return false;
    bool is_idle = limit.end - limit.first == 2 &&
                   (token_is(limit.first + 1, "ALL") || strcmp(limit.first[1].text, "0") == 0);
    bool keeps_ties = token_is(limit.end - 1, "TIES") && !sketch_find(sketch, limit, "offset");
    return sketch_find(sketch, limit, "examined") ||
           (!is_idle && !keeps_ties && block_may_show_order(facts->callees, sketch, block));
}

/* As in = ANY (ARRAY(SELECT ...)) */
static bool is_only_searched(const Sketch *sketch, const SketchBlock *block) {
    const Token *bracket = sketch_before(sketch, word_before_query(sketch, block));
    return token_is(bracket, "(") && token_is(sketch_after(sketch, block->bracket), ")") &&
           token_is_keyword_in(sketch_before(sketch, bracket), "any all some") &&
           sketch_before(sketch, sketch_before(sketch, bracket))->kind == TOKEN_SYMBOL &&
           !token_is(sketch_before(sketch, sketch_before(sketch, bracket)), "(");
}

static bool may_pick_first_row(const BlockFacts *facts) {
    const Sketch *sketch = facts->sketch;
    const SketchBlock *block = facts->block;
    const Token *before = word_before_query(sketch, block);
    if (!block->bracket || block->first_operand != block || block->is_inserted)
        return false;
    bool is_taken =
        dialect_has(sketch->catalog->dialect, SCALAR_TAKES_FIRST)
            ? !token_is_keyword_in(before, "in exists") && !sketch_is_table(sketch, block)
            : token_is_keyword_in(before, "array json_array") && !is_only_searched(sketch, block);
    return is_taken && block_may_show_order(facts->callees, sketch, block);
}

static bool may_pick_distinct_row(const BlockFacts *facts) {
    const Sketch *sketch = facts->sketch;
    const SketchBlock *block = facts->block;
    PassageList keys = read_terms(sketch, block, block->sections[SECTION_ORDER], ALIASES_FIRST);
    if (!passage_is_empty(block->distinct_on)) {
        PassageList distinct = read_terms(sketch, block, block->distinct_on, ALIASES_FIRST);
        LIST_APPEND(sketch->arena, &keys, distinct);
        return !tied_outputs_agree(facts, keys);
    }
    /* A key that is no item comes from any one of the rows that were merged. */
    PassageList hidden = without(sketch, keys, facts->values);
    if (!block->is_distinct || hidden.count == 0 ||
        !dialect_has(sketch->catalog->dialect, ALLOWS_BARE_COLUMNS))
        return false;
    if (facts->is_grouped || facts->has_windows || LIST_ANY(key, hidden, passage_is_empty(*key)))
        return !never_ties(facts, facts->values);
    return !tied_rows_agree(&(TiedRows){sketch, block, facts->values}, hidden);
}

/* Adds the parts of an expression that lie outside aggregates and the terms of GROUP BY. */
static void add_ungrouped(const BlockFacts *facts, Passage value, PassageList *parts) {
    const Sketch *sketch = facts->sketch;
    if (has_passage(sketch, facts->groups, value))
        return;
    PassageList columns = {0};
    for (const Token *token = value.first; token < value.end; token++) {
        if (!token_may_be_name(token) || !token_is(token + 1, "("))
            continue;
        const Token *end = is_group_call(facts, token) ? after_call(sketch, token) : NULL;
        Passage call = {token, sketch_after(sketch, token + 1)};
        if (!end && sketch_block_at(sketch, token) == facts->block &&
            has_passage(sketch, facts->groups, call))
            end = call.end;
        if (end) {
            block_columns_read(sketch, facts->block, (Passage){value.first, token}, &columns);
            value.first = end;
            token = end - 1;
        }
    }
    block_columns_read(sketch, facts->block, value, &columns);
    columns = without(sketch, columns, facts->groups);
    LIST_APPEND(sketch->arena, parts, columns);
}

static bool may_have_bare_column(const BlockFacts *facts) {
    const Sketch *sketch = facts->sketch;
    const SketchBlock *block = facts->block;
    if (!facts->is_grouped || !dialect_has(sketch->catalog->dialect, ALLOWS_BARE_COLUMNS))
        return false;
    PassageList bare = {0}, written = sketch_split(sketch, block->sections[SECTION_ORDER]);
    PassageList keys = read_terms(sketch, block, block->sections[SECTION_ORDER], ALIASES_FIRST);
    LIST_FOREACH (value, facts->values)
        add_ungrouped(facts, *value, &bare);
    for (int i = 0; i < keys.count; i++)
        add_ungrouped(facts, keys.items[i].first ? keys.items[i] : written.items[i], &bare);
    add_ungrouped(facts, block->sections[SECTION_HAVING], &bare);
    add_ungrouped(facts, block->sections[SECTION_WINDOW], &bare);
    return !tied_rows_agree(&(TiedRows){sketch, block, facts->has_sets ? NO_TERMS : facts->groups},
                            bare);
}

/* Adds the keys of the window in the bracket, and tells whether its frame counts rows. */
static bool read_window(const BlockFacts *facts, const Token *token, PassageList *keys) {
    const Sketch *sketch = facts->sketch;
    const Token *base = token_is(token, "(") ? token + 1 : token;
    PassageList named = sketch_split(sketch, facts->block->sections[SECTION_WINDOW]);
    const Passage *definition = LIST_FIND(
        each, named,
        sketch_same_name(sketch, each->first, base) && token_is(each->first + 2, "(") &&
            (!passage_has(facts->block->sections[SECTION_WINDOW], token) || each->end < token));
    bool counts_rows = definition
                           ? read_window(facts, definition->first + 2, keys)
                           : !token_is(base, ")") &&
                                 !token_is_keyword_in(base, "partition order rows range groups");
    if (!token_is(token, "("))
        return counts_rows || !definition;
    Passage window = sketch_inside(sketch, token);
    add_inner_terms(facts, list_after(sketch, window, "partition", "order rows range groups"),
                    keys);
    add_inner_terms(facts, list_after(sketch, window, "order", "rows range groups"), keys);
    const Token *rows = sketch_find(sketch, window, "rows");
    bool takes_all = rows && window.end - rows == 7 && token_is(rows + 2, "UNBOUNDED") &&
                     token_is(rows + 5, "UNBOUNDED");
    return counts_rows || (rows && !takes_all);
}

static bool window_may_see_ties(const BlockFacts *facts, const Token *name) {
    if (token_is_keyword_in(name, "rank dense_rank percent_rank cume_dist"))
        return false;
    PassageList keys = {0};
    bool counts_rows = read_window(facts, after_call(facts->sketch, name) + 1, &keys);
    return (counts_rows || callee_at(facts->callees, facts->sketch, name) != CALLEE_AGGREGATE) &&
           (token_is(name, "any_value") || !never_ties(facts, keys));
}

static bool collector_may_see_ties(const BlockFacts *facts, const Token *name) {
    const Sketch *sketch = facts->sketch;
    Passage inside = sketch_inside(sketch, name + 1);
    bool is_distinct = token_is(inside.first, "DISTINCT");
    Passage list = {inside.first + is_distinct,
                    sketch_find(sketch, inside, "order separator limit") ?: inside.end};
    PassageList values = sketch_split(sketch, list), order = {0}, keys = {0};
    if (token_is(sketch_after(sketch, name + 1), "WITHIN") ||
        (!passage_has(facts->block->sections[SECTION_ITEMS], name) &&
         may_read_alias(sketch, facts->block, inside)))
        return true;
    add_inner_terms(facts, list_after(sketch, inside, "order", "separator limit"), &order);
    /* A key of a repeat that is dropped does not count. */
    if (is_distinct)
        return without(sketch, order, values).count > 0 ||
               !tied_rows_agree(&(TiedRows){sketch, facts->block, order},
                                without(sketch, values, order));
    LIST_APPEND(sketch->arena, &keys, order);
    /* It keeps its keys in an order of its own. */
    if (token_is(name, "jsonb_object_agg") && values.count > 0 && order.count == 0 &&
        sorts_exactly(sketch))
        LIST_PUSH(sketch->arena, &keys, values.items[0]);
    if (!facts->has_sets)
        LIST_APPEND(sketch->arena, &keys, facts->groups);
    return !inputs_agree(facts, keys, values);
}

/* An aggregate that reads only an outer query's columns is that query's. */
static bool may_be_outer_aggregate(const BlockFacts *facts, const Token *name) {
    const Sketch *sketch = facts->sketch;
    Passage call = {name + 1, after_call(sketch, name)};
    PassageList own = {0}, others = {0};
    block_columns_read(sketch, facts->block, call, &own);
    LIST_FOREACH (outer, sketch->blocks)
        if (*outer != facts->block && passage_has((*outer)->whole, name))
            block_columns_read(sketch, *outer, call, &others);
    return own.count == 0 && others.count > 0;
}

static bool call_may_be_open(const BlockFacts *facts, const Token *token) {
    const Sketch *sketch = facts->sketch;
    if (!token_may_be_name(token) || !token_is(token + 1, "(") ||
        sketch_block_at(sketch, token) != facts->block)
        return false;
    if (is_window_call(sketch, token))
        return window_may_see_ties(facts, token);
    Callee callee = callee_at(facts->callees, sketch, token);
    return (callee_aggregates(callee) && may_be_outer_aggregate(facts, token)) ||
           (callee == CALLEE_COLLECTOR && collector_may_see_ties(facts, token));
}

bool sketch_may_be_open(Callees *callees, const Sketch *sketch) {
    LIST_FOREACH (each, sketch->blocks) {
        const SketchBlock *block = *each;
        BlockFacts facts = facts_of(callees, sketch, block);
        if (deadline_passed(callees->deadline) || may_cut_ties(&facts) ||
            may_pick_first_row(&facts) || may_pick_distinct_row(&facts) ||
            may_have_bare_column(&facts) ||
            ARRAY_ANY(token, block->whole.first, block->whole.end - block->whole.first,
                      call_may_be_open(&facts, token)) ||
            LIST_ANY(table, block->tables,
                     table->is_numbered && table->name && token_calls_routine(sketch, table->name)))
            return true;
    }
    return false;
}
