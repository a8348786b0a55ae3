#include "reason/identity/open_write.h"

#include "reason/identity/determinacy.h"
#include "reason/identity/openness.h"
#include "reason/identity/referents.h"
#include "sql/syntax/print.h"

enum {
    SEES_OWN_CHANGES = SQLITE | MYSQL, /* a subquery may meet rows that are changed already */
    CHECKS_REFERENCES_BY_ROW = MYSQL,
    FILTERS_AS_IT_UPDATES = SQLITE,
    UPSERTS_EACH_ROW_ONCE = POSTGRES, /* a second time is an error */
};

static bool branches_have(const Sketch *sketch, const SketchBlock *write, const char *verb) {
    return sketch_find(sketch, write->sections[SECTION_BRANCHES], verb) != NULL;
}

/* IGNORE or REPLACE, by the statement's word or by the table's. */
static bool resolves(const SketchBlock *write, const CatalogTable *table, Resolution resolution) {
    const char *word = resolution == RESOLVE_IGNORE ? "IGNORE" : "REPLACE";
    const Token *verb = write->whole.first;
    return ARRAY_ANY(token, verb, write->tables.items[0].whole.first - verb,
                     token_is(token, word)) ||
           LIST_ANY(key, table->constraints, key->resolution == resolution);
}

bool write_may_insert(const Sketch *sketch, const SketchBlock *write) {
    return write->kind == BLOCK_INSERT || branches_have(sketch, write, "insert");
}

bool write_may_update(const Sketch *sketch, const SketchBlock *write) {
    return write->kind == BLOCK_UPDATE || branches_have(sketch, write, "update");
}

bool write_may_delete(const Sketch *sketch, const SketchBlock *write, const CatalogTable *table) {
    return write->kind == BLOCK_DELETE || branches_have(sketch, write, "delete") ||
           resolves(write, table, RESOLVE_REPLACE);
}

int write_place_of(const Sketch *sketch, const SketchTable *target, const CatalogTable *table,
                   int column) {
    if (!target->columns)
        return column;
    PassageList names = sketch_split(sketch, sketch_inside(sketch, target->columns));
    const Passage *name = LIST_FIND(
        each, names,
        catalog_find_column(sketch->catalog, table, sketch_name(sketch, each->first)) == column);
    return name ? (int)(name - names.items) : -1;
}

/* Inserts */

/* As those of VALUES and of arrays do. */
static bool rows_come_in_order(const Sketch *sketch, const SketchBlock *block) {
    if (block->kind == BLOCK_VALUES)
        return !block->is_operand;
    if (block->kind != BLOCK_SELECT || block->is_operand || block->is_distinct ||
        !passage_is_empty(block->distinct_on) || block->tables.count > 1 ||
        block_has(block, SECTION_GROUP) || block_has(block, SECTION_ORDER) ||
        sketch_mentions(sketch, block->whole, "over") ||
        ARRAY_ANY(token, block->whole.first, block->whole.end - block->whole.first,
                  token_calls_routine(sketch, token)) ||
        sketch_mentions(sketch, block->sections[SECTION_WHERE], "select"))
        return false;
    const SketchTable *table = block->tables.items;
    if (block->tables.count == 0 || (table->name && table->bracket))
        return true;
    const SketchCte *cte = table->name ? referent_cte(sketch, table->name) : NULL;
    const Token *bracket = cte ? cte->bracket : table->bracket;
    const SketchBlock *inner = bracket ? sketch_block_in(sketch, bracket) : NULL;
    return inner && inner != block && rows_come_in_order(sketch, inner);
}

static bool is_key(const AstConstraint *constraint) {
    return constraint->kind != CONSTRAINT_INDEX && constraint->kind != CONSTRAINT_CHECK &&
           constraint->kind != CONSTRAINT_FOREIGN_KEY;
}

static bool key_tells_apart(const Sketch *sketch, const CatalogTable *table,
                            const AstConstraint *key, int column) {
    const Type *type = &table->columns.items[column].type;
    return (type->kind != TYPE_TEXT ||
            (collation_of_equality(type->collation) == COLLATION_BINARY && !type->caseless)) &&
           LIST_ANY(part, key->parts,
                    part->column.text && !part->prefix && !part->overlaps &&
                        !part->collation.text &&
                        catalog_find_column(sketch->catalog, table, part->column.text) == column);
}

static bool is_left_to_default(const Sketch *sketch, const SketchTable *target,
                               const CatalogTable *table, const AstKeyPart *part) {
    int column =
        part->column.text ? catalog_find_column(sketch->catalog, table, part->column.text) : -1;
    return column >= 0 && table->columns.items[column].syntax.numbers_itself &&
           write_place_of(sketch, target, table, column) < 0;
}

/* They are if every key has all the columns whose values vary from row to row. */
static bool clashing_rows_are_alike(Callees *callees, const Sketch *sketch,
                                    const SketchBlock *write, const CatalogTable *table) {
    const SketchBlock *source = write->source;
    const SketchTable *target = write->tables.items;
    if (source->kind != BLOCK_SELECT || source->is_operand || !target->columns ||
        sketch_split(sketch, sketch_inside(sketch, target->columns)).count != source->items.count)
        return false;
    for (int column = 0; column < table->columns.count; column++) {
        int place = write_place_of(sketch, target, table, column);
        if (place < 0)
            continue;
        Passage value = source->items.items[place].value;
        PassageList read = {0};
        block_columns_read(sketch, source, value, &read);
        bool varies =
            read.count > 0 || ARRAY_ANY(token, value.first, value.end - value.first,
                                        token_is(token, "OVER") ||
                                            callee_at(callees, sketch, token) != CALLEE_STEADY);
        if (varies && LIST_ANY(key, table->constraints,
                               is_key(key) && !key_tells_apart(sketch, table, key, column) &&
                                   !LIST_ANY(part, key->parts,
                                             is_left_to_default(sketch, target, table, part))))
            return false;
    }
    return true;
}

static bool insert_may_be_open(Callees *callees, const Sketch *sketch, const SketchBlock *write,
                               const CatalogTable *table) {
    bool may_drop_rows = resolves(write, table, RESOLVE_IGNORE) ||
                         resolves(write, table, RESOLVE_REPLACE) || table->ignores_foreign_keys;
    if (block_has(write, SECTION_BRANCHES))
        may_drop_rows |= !dialect_has(sketch->catalog->dialect, UPSERTS_EACH_ROW_ONCE) ||
                         branches_have(sketch, write, "nothing where");
    return may_drop_rows && write->source && !rows_come_in_order(sketch, write->source) &&
           !clashing_rows_are_alike(callees, sketch, write, table);
}

/* Updates */

static bool rereads(const Sketch *sketch, Passage passage, const SketchTable *target) {
    return ARRAY_ANY(token, passage.first, passage.end - passage.first,
                     sketch_role(sketch, token) == ROLE_TABLE && token != target->name &&
                         (sketch_same_name(sketch, token, target->name) ||
                          referent_cte(sketch, token) ||
                          catalog_find_view(sketch->catalog, sketch_name(sketch, token))));
}

static const Token *find_equals(const Sketch *sketch, Passage assignment) {
    const Token *token = assignment.first;
    while (token < assignment.end && !token_is(token, "="))
        token = sketch_after(sketch, token);
    return token;
}

static bool may_be_assigned(const Sketch *sketch, Passage assignment, const SketchTable *target,
                            const CatalogTable *table) {
    const Token *column =
        sketch_column(sketch, (Passage){assignment.first, find_equals(sketch, assignment)});
    if (!column)
        return true;
    return column > assignment.first
               ? sketch_same_name(sketch, column - 2, target->alias ?: target->name)
               : catalog_find_column(sketch->catalog, table, sketch_name(sketch, column)) >= 0;
}

/* MySQL does not say whether an assignment to a join reads what another has set. */
static bool reads_assigned(const Sketch *sketch, PassageList assignments) {
    LIST_FOREACH (assignment, assignments)
        if (LIST_ANY(other, assignments,
                     other != assignment &&
                         sketch_mentions(sketch, (Passage){find_equals(sketch, *other), other->end},
                                         find_equals(sketch, *assignment)[-1].text)))
            return true;
    return false;
}

/* A row that is matched twice gets its values from either match. */
static bool join_may_be_open(const Sketch *sketch, const SketchBlock *write,
                             const SketchTable *target, const CatalogTable *table) {
    PassageList assignments = sketch_split(sketch, write->sections[SECTION_SET]), values = {0};
    bool has_one_target = !write->tables.items[1].is_target;
    if (!has_one_target && write->kind == BLOCK_UPDATE &&
        (rereads(sketch, write->sections[SECTION_TARGET], target) ||
         reads_assigned(sketch, assignments)))
        return true;
    LIST_FOREACH (assignment, assignments)
        if (has_one_target || may_be_assigned(sketch, *assignment, target, table))
            LIST_PUSH(sketch->arena, &values,
                      (Passage){find_equals(sketch, *assignment), assignment->end});
    LIST_FOREACH (item, write->items)
        LIST_PUSH(sketch->arena, &values, item->value);
    const Token *name = target->alias ?: target->name;
    g_autoptr(GString) column = g_string_new(sketch_text(sketch, (Passage){name, name + 1}));
    g_string_append_c(column, '.');
    print_name(column, table->columns.items[0].name, sketch->catalog->dialect);
    return !tied_rows_agree(&(TiedRows){sketch, write, .same_row = column->str}, values);
}

/* Which of two parts of one statement changes a row first is not said. */
static bool is_changed_twice(const Sketch *sketch, const SketchBlock *write,
                             const SketchTable *target) {
    const SketchCte *own = LIST_FIND(cte, sketch->ctes, cte->bracket == write->bracket);
    return own &&
           LIST_ANY(other, sketch->blocks,
                    *other != write && block_writes(*other) &&
                        passage_has(own->scope, (*other)->whole.first) &&
                        sketch_same_name(sketch, (*other)->tables.items[0].name, target->name));
}

static bool is_in_key(const Sketch *sketch, const CatalogTable *table, const Token *name) {
    return LIST_ANY(
        key, table->constraints,
        is_key(key) &&
            LIST_ANY(part, key->parts,
                     !part->column.text || catalog_same_name(sketch->catalog, part->column.text,
                                                             sketch_name(sketch, name))));
}

/* Keys are checked row by row, so `SET id = id + 1` fails in one order and not in another. */
static bool may_pass_keys_on(const Sketch *sketch, const SketchBlock *write,
                             const CatalogTable *table) {
    PassageList assignments = sketch_split(sketch, write->sections[SECTION_SET]);
    LIST_FOREACH (assignment, assignments) {
        Passage value = {find_equals(sketch, *assignment), assignment->end};
        PassageList read = {0};
        block_columns_read(sketch, write, value, &read);
        if (read.count > 0 &&
            ARRAY_ANY(token, assignment->first, value.first - assignment->first,
                      token_may_be_name(token) && is_in_key(sketch, table, token)))
            return true;
    }
    return false;
}

static bool refers_to_itself(const Sketch *sketch, const CatalogTable *table) {
    return LIST_ANY(key, table->constraints,
                    key->kind == CONSTRAINT_FOREIGN_KEY &&
                        catalog_same_name(sketch->catalog, key->parent.text, table->name));
}

/* Whether it fails, or what it has done by then, may depend on the order of its rows. */
static bool failure_may_be_open(const Sketch *sketch, const SketchBlock *write,
                                const CatalogTable *table) {
    const Token *verb = write->whole.first;
    bool keeps_part =
        ARRAY_ANY(token, verb, write->tables.items[0].whole.first - verb, token_is(token, "FAIL"));
    if (write->source && rows_come_in_order(sketch, write->source))
        return false;
    return keeps_part || may_pass_keys_on(sketch, write, table) ||
           (dialect_has(sketch->catalog->dialect, CHECKS_REFERENCES_BY_ROW) &&
            refers_to_itself(sketch, table));
}

bool write_may_be_open(Callees *callees, const Sketch *sketch, const SketchBlock *write,
                       const SketchTable *target, const CatalogTable *table) {
    if (is_changed_twice(sketch, write, target) ||
        (write->kind != BLOCK_MERGE && write->tables.count > 1 &&
         (table->columns.count == 0 || join_may_be_open(sketch, write, target, table))))
        return true;
    bool sees_changes = dialect_has(sketch->catalog->dialect, SEES_OWN_CHANGES) &&
                        (rereads(sketch, write->sections[SECTION_SET], target) ||
                         rereads(sketch, write->sections[SECTION_BRANCHES], target) ||
                         rereads(sketch, write->sections[SECTION_ITEMS], target));
    sees_changes |= dialect_has(sketch->catalog->dialect, FILTERS_AS_IT_UPDATES) &&
                    write->kind == BLOCK_UPDATE &&
                    rereads(sketch, write->sections[SECTION_WHERE], target);
    bool sees_order = write->kind == BLOCK_INSERT
                          ? insert_may_be_open(callees, sketch, write, table)
                          : resolves(write, table, RESOLVE_IGNORE) ||
                                resolves(write, table, RESOLVE_REPLACE) ||
                                table->ignores_foreign_keys;
    return (sees_changes || sees_order || failure_may_be_open(sketch, write, table)) &&
           !block_has_one_row(callees, sketch, write);
}
