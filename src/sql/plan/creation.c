/*
 * A statement is needed if it makes or shapes a used table or view, or something whose name is in
 * a statement that is needed: a type, a sequence, a function, a parent table, a schema. They are
 * written in the script's order. Drops are never written, nor what they undid.
 */
#include "sql/plan/creation.h"

#include "sql/syntax/edit.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

enum {
    USE_IS_A_SETTING = POSTGRES, /* a search path may name schemas that are not there */
};

typedef struct {
    const Schema *schema;
    const Catalog *catalog;
    DdlScript script;
    bool *needed; /* these by a statement's place in the script */
    bool *written;
    const char **texts;
    bool names_databases;
    TextList out;
} Creation;

/* Without an engine, rows are shown only where triggers change nothing, so those are left out. */
static bool creates(const Creation *creation, const DdlStatement *statement) {
    return !statement->undone && statement->kind < DDL_DROP_RELATION &&
           (statement->kind != DDL_TRIGGER || creation->schema->has_server ||
            creation->schema->is_written) &&
           (statement->kind != DDL_CHANGE_TRIGGER || creation->schema->is_written) &&
           statement->kind != DDL_DATABASE && statement->kind != DDL_USE &&
           statement->kind != DDL_SESSION_PATH;
}

static bool is_named_in(const Catalog *catalog, const DdlStatement *statement, Span text) {
    return catalog_mentions(catalog, text, statement->name.text) ||
           LIST_ANY(parent, statement->others, catalog_mentions(catalog, text, parent->name.text));
}

static void need(Creation *creation, const DdlStatement *statement, DdlStatementList *queue) {
    bool *needed = &creation->needed[statement - creation->script.items];
    if (!*needed)
        LIST_PUSH(creation->schema->arena, queue, statement);
    *needed = true;
}

/* A dump that qualifies every name only empties the path. */
static bool sets_a_path(const Creation *creation) {
    return LIST_ANY(use, creation->script, use->kind == DDL_USE && use->others.count > 0);
}

static bool is_root(const Creation *creation, const DdlStatement *statement) {
    const Schema *schema = creation->schema;
    if (statement->kind == DDL_USE)
        return dialect_has(schema->dialect, USE_IS_A_SETTING) && sets_a_path(creation);
    return creates(creation, statement) &&
           (statement->kind == DDL_EXTENSION || schema->has_server ||
            (schema->is_written && schema->is_approximate) ||
            LIST_ANY(view, schema->views, view->used && view->syntax == statement) ||
            LIST_ANY(table, schema->used, LIST_HAS((*table)->definition->statements, statement)));
}

static void find_needed(Creation *creation) {
    DdlStatementList queue = {0};
    LIST_FOREACH (statement, creation->script)
        if (is_root(creation, statement))
            need(creation, statement, &queue);
    for (int i = 0; i < queue.count; i++) {
        const DdlStatement *needed = queue.items[i];
        creation->names_databases |= !span_is_empty(needed->qualifier.span);
        LIST_FOREACH (statement, creation->script)
            if (!creation->needed[statement - creation->script.items] &&
                creates(creation, statement) &&
                is_named_in(creation->catalog, statement, needed->span))
                need(creation, statement, &queue);
    }
    creation->names_databases |=
        LIST_ANY(table, creation->schema->used, (*table)->definition->qualifier);
    creation->names_databases &= dialect_has(creation->schema->dialect, SCHEMAS_ARE_DATABASES);
    LIST_FOREACH (statement, creation->script)
        if (creation->names_databases &&
            (statement->kind == DDL_DATABASE || statement->kind == DDL_USE))
            need(creation, statement, &queue);
}

/* Where the script does not make the database, a table must name the collation that it had. */
static const char *inherited_collation(const Creation *creation, const DdlStatement *statement) {
    if (statement->kind != DDL_TABLE || creation->names_databases ||
        statement->text.collation.text || statement->text.charset.text)
        return NULL;
    CatalogTable **table =
        LIST_FIND(each, creation->catalog->tables, (*each)->statements.items[0] == statement);
    return table ? (*table)->first_collation : NULL;
}

/* The last token of a part that is left out, or NULL: a view's definer, or a key that is gone. */
static const Token *omitted(const Creation *creation, const DdlStatement *statement,
                            const Token *token) {
    if (token->span.start < statement->name.span.start && token_is(token, "DEFINER") &&
        token_is(token + 1, "="))
        return token + (token_is(token + 3, "@") || token_is(token + 3, "(") ? 4 : 2);
    const Token *first = token_is(token, ",") ? token + 1 : token;
    const Span *key =
        LIST_FIND(each, creation->catalog->dropped_references, each->start == first->span.start);
    while (key && first->span.end < key->end)
        first++;
    return key ? first : NULL;
}

static const char *spell(const Creation *creation, const DdlStatement *statement,
                         const Token *tokens) {
    const char *text = creation->catalog->source->text;
    const char *collation = inherited_collation(creation, statement);
    g_autoptr(GString) line = g_string_new(NULL);
    for (const Token *token = tokens;
         token->kind != TOKEN_END && token->span.start < statement->span.end; token++) {
        const Token *last = omitted(creation, statement, token);
        if (last) {
            token = last;
            continue;
        }
        if (token > tokens && token[-1].span.end < token->span.start)
            g_string_append_c(line, ' ');
        g_string_append_len(line, text + token->span.start, token->span.end - token->span.start);
        if (collation && token->span.end == statement->body.end)
            g_string_append_printf(line, " COLLATE %s", collation);
    }
    return arena_strdup(creation->schema->arena, line->str);
}

/* MySQL's source is read from its start: a statement may begin in a comment that holds code. */
static void spell_needed(Creation *creation) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    const Source *source = creation->catalog->source;
    Error error = {0};
    Lexer lexer =
        lexer_start(arena, creation->schema->dialect, source, source_span(source), &error);
    for (int i = 0; i < creation->script.count; i++) {
        const DdlStatement *statement = &creation->script.items[i];
        if (!creation->needed[i])
            continue;
        TokenList tokens = {0};
        if (!dialect_has(creation->schema->dialect, MYSQL_COMMENTS))
            lex(arena, creation->schema->dialect, source, statement->span, &tokens, &error);
        else
            while (lexer_next_statement(&lexer, scratch, &tokens) &&
                   tokens.items[0].span.start < statement->span.start)
                continue;
        creation->texts[i] = spell(creation, statement, tokens.items);
    }
}

/* A dump's views may read later ones, whose stand-ins are not written. */
static void write_statement(Creation *creation, int index) {
    const DdlStatement *statements = creation->script.items;
    if (!creation->needed[index] || creation->written[index])
        return;
    creation->written[index] = true;
    for (int i = index + 1; statements[index].kind == DDL_VIEW && i < creation->script.count; i++)
        if (statements[i].kind == DDL_VIEW &&
            is_named_in(creation->catalog, &statements[i], statements[index].body))
            write_statement(creation, i);
    LIST_PUSH(creation->schema->arena, &creation->out, creation->texts[index]);
}

static bool needs_any(const Creation *creation, bool (*is)(const DdlStatement *)) {
    return LIST_ANY(statement, creation->script,
                    creation->needed[statement - creation->script.items] && is(statement));
}

static bool is_routine(const DdlStatement *statement) {
    return statement->kind == DDL_ROUTINE;
}

static bool refers(const DdlStatement *statement) {
    return LIST_ANY(key, statement->constraints, key->kind == CONSTRAINT_FOREIGN_KEY);
}

static void add_to_path(const Creation *creation, TextList *path, const char *namespace) {
    g_autoptr(GString) name = g_string_new(NULL);
    print_name(name, namespace ?: "public", creation->schema->dialect);
    text_list_add(creation->schema->arena, path, arena_strdup(creation->schema->arena, name->str));
}

/* So that a bare name means what it did here: the default schema's table, or else another's. */
static void write_final_path(Creation *creation) {
    const Schema *schema = creation->schema;
    TextList path = {0};
    LIST_FOREACH (namespace, creation->catalog->path)
        add_to_path(creation, &path, *namespace);
    add_to_path(creation, &path, NULL);
    LIST_FOREACH (table, schema->used)
        add_to_path(creation, &path, (*table)->definition->qualifier);
    LIST_FOREACH (view, schema->views)
        if (view->used)
            add_to_path(creation, &path, view->syntax->qualifier.text);
    if (path.count > 1 || sets_a_path(creation))
        LIST_PUSH(schema->arena, &creation->out,
                  arena_printf(schema->arena, "SET search_path = %s",
                               text_list_join(schema->arena, path, ", ")));
}

TextList schema_creation(const Schema *schema) {
    Arena *arena = schema->arena;
    DdlScript script = schema->catalog->script;
    Creation creation = {schema,
                         schema->catalog,
                         script,
                         ARENA_ARRAY(arena, bool, script.count),
                         ARENA_ARRAY(arena, bool, script.count),
                         ARENA_ARRAY(arena, const char *, script.count)};
    find_needed(&creation);
    spell_needed(&creation);
    /* Dumps put functions before the tables that they read, and MySQL's a child before its parent.
     */
    bool unchecked_keys =
        dialect_has(schema->dialect, DUMPS_REFER_FORWARD) && needs_any(&creation, refers);
    if (dialect_has(schema->dialect, CHECKS_ROUTINE_BODIES) && needs_any(&creation, is_routine))
        LIST_PUSH(arena, &creation.out, "SET check_function_bodies = false");
    if (unchecked_keys)
        LIST_PUSH(arena, &creation.out, "SET foreign_key_checks = 0");
    for (int i = 0; i < script.count; i++)
        write_statement(&creation, i);
    if (unchecked_keys)
        LIST_PUSH(arena, &creation.out, "SET foreign_key_checks = 1");
    if (dialect_has(schema->dialect, USE_IS_A_SETTING))
        write_final_path(&creation);
    return creation.out;
}
