#include "reason/workspace/approximate.h"

#include "base/words.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/placeholders.h"

/* Without the engine's word, only a few places tell a type. */
static void declare_other_parameters(const Subject *subject, const char *sql) {
    Schema *schema = subject->schema;
    TokenList tokens = lex_text(schema->arena, schema->dialect, sql);
    PlaceholderList all = placeholders_find(schema->arena, schema->dialect, tokens);
    LIST_FOREACH (placeholder, all) {
        const Token *before = placeholder->token - (placeholder->token > tokens.items);
        TypeKind kind =
            token_is_keyword_in(before, "limit offset interval") ? TYPE_INTEGER : TYPE_ANY;
        int index = schema_parameter(schema, placeholder->name, type_plain(kind));
        schema->parameters->columns.items[index].is_loose |=
            strstr(subject->partial.removed, placeholder->name) != NULL;
    }
}

static bool computes_from(const Schema *schema, const Table *table, const Column *column) {
    return LIST_ANY(
        other, table->columns,
        other->queried &&
            catalog_mentions(schema->catalog, other->definition->syntax.generated, column->name));
}

static void mark_what_is_named(Schema *schema, const Mentions *mentions) {
    LIST_FOREACH (table, schema->tables)
        if (mentions_has(mentions, schema->catalog, (*table)->name))
            schema_use(schema, *table);
    LIST_FOREACH (table, schema->used) {
        if (*table == schema->parameters)
            continue;
        bool is_named = mentions_has(mentions, schema->catalog, (*table)->name);
        LIST_FOREACH (column, (*table)->columns) {
            column->is_loose |=
                mentions->has_star || mentions_has(mentions, schema->catalog, column->name);
            column->queried |= column->is_loose;
        }
        LIST_FOREACH (column, (*table)->columns) {
            column->is_loose |= computes_from(schema, *table, column) ||
                                (is_named && column == (*table)->columns.items);
            column->queried |= column->is_loose;
        }
    }
}

/* Dates on either side of the clock. */
static void add_constants(Arena *arena, const Mentions *mentions, ValueList *constants) {
    static const char *const MOMENTS[] = {"2024-01-03 11:59:30", "2023-12-24", "2023-11-01",
                                          "2022-06-01", "2024-03-01"};
    LIST_APPEND(arena, constants, mentions->constants);
    for (size_t i = 0; mentions->clock && i < G_N_ELEMENTS(MOMENTS); i++)
        LIST_PUSH(arena, constants, value_text(MOMENTS[i]));
}

/* A table shows the rows of those that inherit from it. */
static void use_heirs(Schema *schema) {
    LIST_FOREACH (table, schema->tables) {
        const DdlStatement *creation = (*table)->definition->statements.items[0];
        LIST_FOREACH (other, creation->others) {
            const Table *parent =
                schema_find_table(schema, other->qualifier.text, other->name.text);
            if (parent && parent->slot >= 0 && creation->bound.kind == BOUND_NONE)
                schema_use(schema, *table);
        }
    }
}

/* Such as a partition that is read on its own, whose rows must lie within its bounds. */
static void loosen_unmodelled_tables(Schema *schema, ValueList *constants) {
    const Catalog *catalog = schema->catalog;
    LIST_FOREACH (table, schema->used) {
        const DdlStatement *cause = (*table)->definition->unmodelled;
        if (!cause)
            continue;
        Mentions bounds = mentions_of(schema->arena, catalog, catalog->source, cause->span);
        add_constants(schema->arena, &bounds, constants);
        LIST_FOREACH (column, (*table)->columns)
            column->is_loose = column->queried = true;
    }
}

void approximate_triggers(Schema *schema, ValueList *constants) {
    const Catalog *catalog = schema->catalog;
    for (int i = 0, count = schema->used.count; i < count; i++) {
        LIST_FOREACH (statement, schema->used.items[i]->definition->statements) {
            if ((*statement)->kind != DDL_TRIGGER)
                continue;
            Mentions mentions =
                mentions_of(schema->arena, catalog, catalog->source, (*statement)->span);
            /* One that fills other tables is best left to do so. */
            if (mentions.writes ||
                !LIST_ANY(word, mentions.words, keyword_in(*word, "raise signal assert")))
                continue;
            mentions.has_star = false;
            mark_what_is_named(schema, &mentions);
            add_constants(schema->arena, &mentions, constants);
        }
    }
}

/* The triggers and defaults that a write runs are in no plan, and any key may be drawn. */
static void mark_what_is_written(Schema *schema, const Mentions *mentions) {
    LIST_FOREACH (table, schema->tables) {
        if (!mentions_has(mentions, schema->catalog, (*table)->name))
            continue;
        schema_use(schema, *table);
        for (int i = 0; i < (*table)->columns.count; i++) {
            Column *column = &(*table)->columns.items[i];
            column->is_drawn = column_has_sequence(schema, *table, i) &&
                               LIST_ANY(word, mentions->words, keyword_in(*word, "insert nextval"));
            column->queried |= mentions_has(mentions, schema->catalog, column->name);
        }
    }
}

void subject_approximate(Subject *subject, ValueList *constants) {
    Schema *schema = subject->schema;
    const char *sql = placeholders_number(schema->arena, schema->dialect, subject->sql);
    subject->partial = partial_bind(schema, subject->source->name, sql);
    declare_other_parameters(subject, sql);
    LIST_FOREACH (view, schema->views)
        view->used |= mentions_has(&subject->mentions, schema->catalog, view->syntax->name.text);
    Mentions rest = mentions_of_text(schema->arena, schema->catalog, subject->partial.removed);
    mark_what_is_named(schema, &rest);
    add_constants(schema->arena, &rest, constants);
    if (schema->is_written)
        mark_what_is_written(schema, &subject->mentions);
    use_heirs(schema);
    loosen_unmodelled_tables(schema, constants);
}

/* Their rows may keep a parent from going. */
static void mention_children(const Schema *schema, Mentions *mentions) {
    const Mentions named = *mentions;
    LIST_FOREACH (child, schema->catalog->tables)
        if (LIST_ANY(key, (*child)->constraints,
                     key->kind == CONSTRAINT_FOREIGN_KEY &&
                         mentions_has(&named, schema->catalog, key->parent.text)))
            LIST_PUSH(schema->arena, &mentions->words, (*child)->name);
}

enum { LONGEST_TEXT = 4000 };

static void add_text_of_length(Arena *arena, int64_t length, ValueList *constants) {
    if (length > 0 && length < LONGEST_TEXT)
        LIST_PUSH(arena, constants, value_text(arena_take(arena, g_strnfill(length, 'a'))));
}

/* Nothing can be appended to those. */
static void add_longest_texts(const Schema *schema, ValueList *constants) {
    LIST_FOREACH (table, schema->used)
        LIST_FOREACH (column, (*table)->columns)
            if (column->is_loose && column->type.kind == TYPE_TEXT)
                add_text_of_length(schema->arena, column->type.length, constants);
}

void approximate_migration(Schema *schema, const Source *script, ValueList *constants) {
    Arena *arena = schema->arena;
    Mentions mentions = mentions_of(arena, schema->catalog, script, source_span(script));
    if (LIST_ANY(word, mentions.words, keyword_in(*word, "drop truncate")))
        mention_children(schema, &mentions);
    mentions.has_star |= LIST_ANY(word, mentions.words, keyword_in(*word, "convert"));
    mark_what_is_named(schema, &mentions);
    add_constants(arena, &mentions, constants);
    /* A number may be a new limit on a length, and a text may have to become a number. */
    LIST_FOREACH (number, mentions.constants)
        if (number->kind == VALUE_INTEGER && number->integer < LONGEST_TEXT)
            add_text_of_length(arena, number->integer + 1, constants);
    LIST_PUSH(arena, constants, value_text("1"));
    add_longest_texts(schema, constants);
    /* Another collation may join two texts, and another character set may lack a letter. */
    if (LIST_ANY(word, mentions.words,
                 keyword_in(*word, "collate character charset citext lower"))) {
        LIST_PUSH(arena, constants, value_text("A"));
        LIST_PUSH(arena, constants, value_text("\U0001F600"));
    }
}
