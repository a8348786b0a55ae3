/* Which parts of its documents a statement looks at, and for what. */
#include "base/words.h"
#include "reason/datagen/documents.h"
#include "sql/plan/walk.h"
#include "sql/value/array.h"

#include <stdlib.h>

enum { DEEPEST_ORIGIN = 30, PEER_SAMPLES = 2, LARGEST_INDEX = 8 };

static DocumentPath extended(Arena *arena, DocumentPath path, PathStep step) {
    DocumentPath longer = {0};
    LIST_APPEND(arena, &longer, path);
    LIST_PUSH(arena, &longer, step);
    return longer;
}

/* A constant's elements, if it is an array, or else itself. A parameter is often 'a'. */
static ValueList keys_of(Arena *arena, const Expr *expr) {
    ValueList keys = {0};
    if (expr->kind != EXPR_CONSTANT)
        LIST_PUSH(arena, &keys,
                  expr->type.kind == TYPE_INTEGER ? value_integer(0) : value_text("a"));
    else if (expr->value.kind == VALUE_TEXT && type_is_array(&expr->type))
        array_read(arena, expr->type.element, expr->value.bytes, &keys);
    else
        LIST_PUSH(arena, &keys, expr->value);
    LIST_REMOVE_IF(key, &keys, key->kind != VALUE_TEXT && key->kind != VALUE_INTEGER);
    return keys;
}

static DocumentPath followed(Arena *arena, DocumentPath path, const Expr *steps) {
    ValueList keys = keys_of(arena, steps);
    LIST_FOREACH (key, keys) {
        const char *text = value_show(arena, *key);
        DocumentPath more = {0};
        bool is_index =
            key->kind == VALUE_INTEGER || (type_is_array(&steps->type) && g_ascii_isdigit(*text));
        if (is_index || !document_parse_path(arena, text, &more))
            LIST_PUSH(arena, &more,
                      (PathStep){is_index ? NULL : text, (int)strtol(text, NULL, 10)});
        LIST_FOREACH (step, more)
            path =
                extended(arena, path, (PathStep){step->key, CLAMP(step->index, 0, LARGEST_INDEX)});
    }
    return path;
}

bool readings_coincide(const Reading *a, const Reading *b) {
    for (int i = 0; i < a->path.count && i < b->path.count; i++)
        if (g_strcmp0(a->path.items[i].key, b->path.items[i].key) != 0 ||
            (!a->path.items[i].key && a->path.items[i].index != b->path.items[i].index))
            return false;
    return a->path.count == b->path.count;
}

static bool reads_document(const Expr *expr) {
    Operation operation = expr->function ? expr->function->operation : OPERATION_OTHER;
    return operation >= OPERATION_ENTRY && operation <= OPERATION_DOCUMENT &&
           !type_is_array(&expr->arg_types[0]);
}

/* `is_read` says that a function of documents has been passed. */
static Origin trace(Arena *arena, const Expr *expr, bool is_read, int depth) {
    ExprList parts = expr->kind == EXPR_COLUMN ? column_definitions(arena, expr) : expr->args;
    bool passes_on = expr->kind != EXPR_COMPARE && expr->kind != EXPR_CASE && parts.count > 0;
    if (!passes_on || depth > DEEPEST_ORIGIN)
        return (Origin){is_read || type_is_document(&expr->type) ? expr : NULL};
    Origin origin = trace(arena, parts.items[0], is_read || reads_document(expr), depth + 1);
    if (!reads_document(expr))
        return origin;
    DocumentPath *path = &origin.reading.path;
    Operation operation = expr->function->operation;
    const char *name = expr->function->name;
    origin.is_measure |= strstr(name, "length") || strstr(name, "count") || strstr(name, "type") ||
                         strstr(name, "valid") || strstr(name, "key of") ||
                         operation == OPERATION_CONTAINS;
    if (operation == OPERATION_ENTRY)
        *path = extended(arena, *path, (PathStep){0});
    for (int i = 1; operation == OPERATION_PATH && i < parts.count; i++)
        if (i == 1 || parts.items[i]->type.kind == TYPE_TEXT)
            *path = followed(arena, *path, parts.items[i]);
    return origin;
}

Origin origin_of(Arena *arena, const Expr *expr) {
    Origin origin = trace(arena, expr, false, 0);
    const char *name = expr->function ? expr->function->name : "";
    /* These fail or say little unless they find an array or an object there. */
    if (reads_document(expr) && (strstr(name, "_length") || strstr(name, "count of")))
        LIST_PUSH(arena, &origin.reading.wanted, strstr(name, "keys") ? "{\"a\":1}" : "[\"a\"]");
    return origin;
}

static void want(Arena *arena, Reading *reading, Value value, const Type *type) {
    const char *text = value_show(arena, value);
    Document *spelt = NULL;
    if (type->kind == TYPE_BOOLEAN)
        text = value_is_true(value) ? "true" : "false";
    /* Text such as 'true' or '5' is what ->> makes of either JSON value. */
    if (document_parse(arena, text, &spelt) == PARSE_DONE)
        text_list_add(arena, &reading->wanted, text);
    if (value.kind == VALUE_TEXT && !type_is_document(type))
        text_list_add(arena, &reading->wanted, document_quote(arena, text));
    for (int side = -1; value.kind == VALUE_INTEGER && llabs(value.integer / 2) < INT32_MAX &&
                        type->kind != TYPE_BOOLEAN && side <= 1;
         side += 2)
        text_list_add(arena, &reading->wanted,
                      value_show(arena, value_integer(value.integer - side)));
}

void reading_add_kinds(Arena *arena, Reading *reading, ValueList names) {
    static const struct {
        const char *names;
        const char *json;
    } KINDS[] = {{"array", "[\"a\"]"},    {"object", "{\"a\":1}"}, {"string text", "\"a\""},
                 {"number integer", "1"}, {"real double", "1.5"},  {"boolean true", "true"},
                 {"false", "false"},      {"null", "null"}};
    LIST_FOREACH (name, names)
        for (size_t i = 0; name->kind == VALUE_TEXT && i < G_N_ELEMENTS(KINDS); i++)
            if (keyword_in(name->bytes, KINDS[i].names))
                text_list_add(arena, &reading->wanted, KINDS[i].json);
}

void reading_add_peer(Arena *arena, Reading *reading, const Expr *other, ValueList constants) {
    LIST_FOREACH (constant, constants)
        want(arena, reading, *constant, &other->type);
    Value sample = {0};
    for (int n = 0; other->kind != EXPR_CONSTANT && n < PEER_SAMPLES &&
                    type_sample(arena, &other->type, n, &sample);
         n++)
        want(arena, reading, sample, &other->type);
}

/* A reading for each scalar of a document that is sought, so that others can nearly have it. */
static void add_leaves(Arena *arena, ReadingList *readings, DocumentPath path,
                       const Document *sought) {
    for (int i = 0; i < sought->entries.count; i++) {
        const DocumentEntry *entry = &sought->entries.items[i];
        PathStep step = {entry->key ? entry->key->text : NULL, MIN(i, LARGEST_INDEX)};
        add_leaves(arena, readings, extended(arena, path, step), entry->value);
    }
    Reading leaf = {path};
    LIST_PUSH(arena, &leaf.wanted, document_write(arena, sought, LAYOUT_COMPACT));
    if (sought->entries.count == 0)
        LIST_PUSH(arena, readings, leaf);
}

ReadingList readings_of_search(Arena *arena, const Expr *call, Reading inside) {
    ReadingList readings = {0};
    const Expr *sought = call->args.items[call->args.items[0]->kind != EXPR_CONSTANT];
    bool is_document =
        type_is_document(&sought->type) || strcmp(call->function->name, "json_contains") == 0;
    DocumentPath path =
        call->args.count > 2 ? followed(arena, inside.path, call->args.items[2]) : inside.path;
    ValueList keys = keys_of(arena, sought);
    LIST_FOREACH (key, keys) {
        const char *text = value_show(arena, *key);
        Document *part = NULL;
        if (is_document && document_parse(arena, text, &part) == PARSE_DONE)
            add_leaves(arena, &readings, path, part);
        else if (!is_document)
            LIST_PUSH(arena, &readings, (Reading){extended(arena, path, (PathStep){text})});
        Reading listed = {path};
        if (!is_document ||
            (part && part->kind < DOCUMENT_ARRAY && sought->kind == EXPR_CONSTANT)) {
            LIST_PUSH(
                arena, &listed.wanted,
                arena_printf(arena, "[%s]", is_document ? text : document_quote(arena, text)));
            LIST_PUSH(arena, &readings, listed);
        }
    }
    return readings;
}
