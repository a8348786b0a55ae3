/* What a write sets off: defaults, checks, triggers and the actions of foreign keys. */
#include "base/words.h"
#include "reason/identity/inquiry.h"
#include "reason/identity/open_write.h"
#include "reason/identity/openness.h"
#include "sql/plan/write.h"
#include "sql/syntax/parse.h"

enum {
    KEYS_FOLLOW_THE_TABLE = SQLITE, /* a new one is the greatest plus one */
    NULL_MAY_DRAW_A_KEY = SQLITE | MYSQL,
};

static const char DRAWS[] = "nextval gen_random_uuid uuid_generate_v1 uuid_generate_v1mc "
                            "uuid_generate_v4 uuidv4 uuidv7 uuid";

static bool fires(const DdlStatement *trigger, unsigned events) {
    return (trigger->kind == DDL_TRIGGER && events & ON_INSERT) ||
           (trigger->fires_on_update && events & ON_UPDATE) ||
           (trigger->fires_on_delete && events & ON_DELETE);
}

static bool is_plain_draw(const Inquiry *inquiry, Span value) {
    const Catalog *catalog = inquiry->catalog;
    const AstExpr *expr = span_is_empty(value)
                              ? NULL
                              : parse_lone_expr(inquiry->arena, catalog->dialect, catalog->source,
                                                value, &(Error){0});
    return expr && expr->kind == AST_CALL && word_in(expr->name.text, DRAWS) &&
           !catalog_has_routine(catalog, expr->name.text);
}

static bool is_drawn(const Inquiry *inquiry, const CatalogTable *table, int index) {
    const Table *own = inquiry->schema->tables.items[0];
    LIST_FOREACH (each, inquiry->schema->tables)
        own = (*each)->definition == table ? *each : own;
    const AstColumn *syntax = &table->columns.items[index].syntax;
    return syntax->numbers_itself || column_has_sequence(inquiry->schema, own, index) ||
           is_plain_draw(inquiry, syntax->default_value);
}

bool type_is_steady(Inquiry *inquiry, const CatalogType *type) {
    for (; type && inquiry_first_meets(inquiry, type, 0); type = type->base)
        if (type->unmodelled || !span_is_steady(inquiry, type->value.default_value) ||
            !LIST_ALL(check, type->checks, span_is_steady(inquiry, check->condition)))
            return false;
    return true;
}

static bool rules_are_steady(Inquiry *inquiry, const CatalogTable *table) {
    return LIST_ALL(column, table->columns, type_is_steady(inquiry, column->user_type)) &&
           LIST_ALL(constraint, table->constraints, span_is_steady(inquiry, constraint->condition));
}

static bool events_are_steady(Inquiry *inquiry, const CatalogTable *table, unsigned events);

static bool actions_are_steady(Inquiry *inquiry, const CatalogTable *child,
                               const AstConstraint *key, unsigned events) {
    ReferenceAction on_delete = events & ON_DELETE ? key->on_delete : ACTION_NONE;
    ReferenceAction on_update = events & ON_UPDATE ? key->on_update : ACTION_NONE;
    unsigned passed = (on_delete == ACTION_CASCADE ? ON_DELETE : 0) |
                      (on_delete > ACTION_CASCADE || on_update >= ACTION_CASCADE ? ON_UPDATE : 0);
    if ((on_delete == ACTION_SET_DEFAULT || on_update == ACTION_SET_DEFAULT) &&
        !LIST_ALL(column, child->columns, span_is_steady(inquiry, column->syntax.default_value)))
        return false;
    return !passed || events_are_steady(inquiry, child, passed | ON_MANY_ROWS);
}

static bool events_are_steady(Inquiry *inquiry, const CatalogTable *table, unsigned events) {
    const Catalog *catalog = inquiry->catalog;
    if (!inquiry_first_meets(inquiry, table, events))
        return true;
    if ((table->unmodelled && !table->unmodelled->is_virtual) ||
        (events & (ON_INSERT | ON_UPDATE) && !rules_are_steady(inquiry, table)))
        return false;
    /* An update may move a row to another partition. */
    unsigned passed = events & ON_UPDATE ? events | ON_INSERT | ON_DELETE : events;
    LIST_FOREACH (trigger, catalog->script) {
        if ((trigger->kind != DDL_TRIGGER && trigger->kind != DDL_CHANGE_TRIGGER) ||
            trigger->undone)
            continue;
        bool is_own = catalog_same_name(catalog, trigger->name.text, table->name);
        if ((is_own && fires(trigger, table->partitions.count ? passed : events) &&
             !trigger_is_steady(inquiry, trigger, table, events)) ||
            (!is_own && table->partitions.count > 0 && fires(trigger, passed)))
            return false;
    }
    LIST_FOREACH (child, catalog->tables)
        LIST_FOREACH (key, (*child)->constraints)
            if (key->kind == CONSTRAINT_FOREIGN_KEY &&
                catalog_same_name(catalog, key->parent.text, table->name) &&
                !actions_are_steady(inquiry, *child, key, events))
                return false;
    return true;
}

static bool defaults_are_steady(Inquiry *inquiry, const Sketch *sketch, const SketchBlock *write,
                                const SketchTable *target, const CatalogTable *table) {
    const Dialect *dialect = inquiry->catalog->dialect;
    bool inserts = write_may_insert(sketch, write);
    bool may_take_any = sketch_mentions(sketch, write->whole, "default") ||
                        sketch_mentions(sketch, write->whole, "overriding") ||
                        (inserts && !target->columns) ||
                        write_may_delete(sketch, write, table) != (write->kind == BLOCK_DELETE);
    bool is_one_row = dialect_has(dialect, KEYS_FOLLOW_THE_TABLE) && inserts &&
                      block_has_one_row(inquiry->callees, sketch, write);
    for (int i = 0; i < table->columns.count; i++) {
        const CatalogColumn *column = &table->columns.items[i];
        bool is_taken = may_take_any || (inserts && write_place_of(sketch, target, table, i) < 0);
        if (!is_drawn(inquiry, table, i)) {
            if (is_taken && !span_is_steady(inquiry, column->syntax.default_value))
                return false;
        } else if (!is_one_row &&
                   (is_taken || (inserts && dialect_has(dialect, NULL_MAY_DRAW_A_KEY)))) {
            LIST_PUSH(inquiry->arena, &inquiry->fresh,
                      (FreshColumn){sketch, write, table, column->name});
        }
    }
    return true;
}

bool write_is_steady(Inquiry *inquiry, const Sketch *sketch, const SketchBlock *write,
                     const SketchTable *target, const CatalogTable *table) {
    unsigned events = (write_may_insert(sketch, write) ? ON_INSERT : 0) |
                      (write_may_update(sketch, write) ? ON_UPDATE : 0) |
                      (write_may_delete(sketch, write, table) ? ON_DELETE : 0);
    bool has_write_in_cte =
        LIST_ANY(block, sketch->blocks, block_writes(*block) && (*block)->bracket);
    if ((events & ON_DELETE && write->kind != BLOCK_DELETE) || has_write_in_cte ||
        sketch->is_repeated || !block_has_one_row(inquiry->callees, sketch, write))
        events |= ON_MANY_ROWS;
    return !write_may_be_open(inquiry->callees, sketch, write, target, table) &&
           defaults_are_steady(inquiry, sketch, write, target, table) &&
           events_are_steady(inquiry, table, events);
}

/* Fresh values */

static bool may_read(const Sketch *sketch, Passage passage, const char *column) {
    return ARRAY_ANY(token, passage.first, passage.end - passage.first,
                     g_ascii_strcasecmp(token->text, column) == 0 ||
                         token_is_keyword_in(token, "rowid oid _rowid_ _rowid natural") ||
                         (token_is(token, "*") && !token_is(token + 1, ")")) ||
                         (token_is(token, ".") && token_is(token + 1, "*")) ||
                         (token_is_keyword_in(token, "new excluded") && !token_is(token + 1, ".") &&
                          !token_is(sketch_before(sketch, token), "RETURN")));
}

static bool names_table(const Sketch *sketch, Passage passage, const FreshColumn *fresh) {
    return ARRAY_ANY(token, passage.first, passage.end - passage.first,
                     sketch_role(sketch, token) == ROLE_TABLE &&
                         g_ascii_strcasecmp(token->text, fresh->table->name) == 0 &&
                         !(token_is(sketch_before(sketch, token), "INTO") &&
                           !sketch_mentions(sketch, passage, "conflict")));
}

static bool is_returned_plainly(const FreshColumn *fresh, const SketchItem *item) {
    const Sketch *sketch = fresh->sketch;
    const SketchTable *target = fresh->write->tables.items;
    bool has_row = sketch_mentions(sketch, item->value, (target->alias ?: target->name)->text);
    if (!has_row && !may_read(sketch, item->value, fresh->column))
        return true;
    return !has_row && sketch_column(sketch, item->value) && !fresh->write->bracket &&
           !block_has(fresh->write, SECTION_OTHER);
}

static Passage after_statement(const Sketch *sketch, const Token *token) {
    while (token->kind != TOKEN_END && !token_is(token, ";") && !token_is(token, "inner ;"))
        token++;
    return (Passage){token, &sketch->tokens.items[sketch->tokens.count - 1]};
}

bool fresh_is_only_stored(const Inquiry *inquiry, const FreshColumn *fresh) {
    const Sketch *sketch = fresh->sketch;
    const SketchBlock *write = fresh->write;
    Passage branches = write->sections[SECTION_BRANCHES];
    branches.first = sketch_find(sketch, branches, "update") ?: branches.end;
    Passage later = after_statement(sketch, write->whole.end);
    if (may_read(sketch, branches, fresh->column) || names_table(sketch, later, fresh) ||
        !LIST_ALL(item, write->items, is_returned_plainly(fresh, item)))
        return false;
    LIST_FOREACH (column, fresh->table->columns)
        if (catalog_mentions(inquiry->catalog, column->syntax.generated, fresh->column))
            return false;
    LIST_FOREACH (text, inquiry->texts) {
        const Sketch *other = text->sketch;
        Passage all = {other->tokens.items, &other->tokens.items[other->tokens.count - 1]};
        Passage after = text == inquiry->texts.items ? after_statement(other, all.first) : all;
        if ((text->table == fresh->table && may_read(other, all, fresh->column)) ||
            (other != sketch && names_table(other, after, fresh)))
            return false;
    }
    return true;
}
