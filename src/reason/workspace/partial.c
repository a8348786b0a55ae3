#include "reason/workspace/partial.h"

#include "base/source.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/outline.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

enum { MOST_CUTS = 80 }; /* each costs a binding */

/* What refers to the old name then fails too, where a NULL of that name would block rows. */
static const char NO_ITEM[] = "NULL AS unmodelled";
static const char NO_TABLE[] = "(SELECT 1 AS unmodelled)";
static const char NO_CONDITION[] = "1 = 1";

typedef struct {
    Arena *arena;
    const Catalog *catalog;
    const Source *source;
    TextList removed;
    bool keeps_rows;
} Cutter;

/* The name by which the query knows it: the last that is not in brackets. */
static const char *alias_of(const Cutter *cutter, const OutlinePart *part) {
    const Token *name = NULL;
    int depth = 0;
    for (const Token *token = part->first; token <= part->last; token++) {
        depth += token_is(token, "(") - token_is(token, ")");
        if (depth == 0 && (token->kind == TOKEN_WORD || token->kind == TOKEN_QUOTED_NAME))
            name = token;
    }
    return name ? print_span(cutter->arena, cutter->source, name->span) : "unmodelled";
}

static const DdlStatement *view_of(const Cutter *cutter, const OutlinePart *part) {
    const Token *name = part->first + (token_is(part->first + 1, ".") ? 2 : 0);
    return part->kind == OUTLINE_TABLE && name <= part->last && !token_is(name, "(")
               ? catalog_find_view(cutter->catalog, name->text)
               : NULL;
}

/* A view is written out, so that only a part of it need go. */
static const char *replacement_of(const Cutter *cutter, const OutlinePart *part) {
    const DdlStatement *view = view_of(cutter, part);
    switch (part->kind) {
    case OUTLINE_ITEM:
        return NO_ITEM;
    case OUTLINE_CONDITION:
        return NO_CONDITION;
    case OUTLINE_CLAUSE:
        return "";
    case OUTLINE_TABLE:
        return arena_printf(
            cutter->arena, "%s AS %s",
            view ? arena_printf(cutter->arena, "(%s)",
                                print_span(cutter->arena, cutter->catalog->source, view->body))
                 : NO_TABLE,
            alias_of(cutter, part));
    }
    g_assert_not_reached();
}

/* False if no part holds the fault. Inner parts come first, so this cuts as little as it can. */
static bool cut(Cutter *cutter, const Error *fault) {
    Arena *arena = cutter->arena;
    const Source *source = cutter->source;
    OutlinePartList outline = outline_query(
        arena, lex_tolerantly(arena, cutter->catalog->dialect, source, source_span(source)));
    LIST_FOREACH (part, outline) {
        Span span = outline_span(part);
        if (fault->source == source ? !span_contains(span, fault->span) : !view_of(cutter, part))
            continue;
        const char *old = print_span(arena, source, span), *new = replacement_of(cutter, part);
        if (strcmp(old, new) == 0)
            continue;
        if (!view_of(cutter, part)) {
            LIST_PUSH(arena, &cutter->removed, old);
            cutter->keeps_rows &= part->kind == OUTLINE_ITEM || token_is(part->first, "ORDER");
        }
        cutter->source =
            source_from_text(arena, source->name,
                             edit_apply_one(arena, source, source_span(source), (Edit){span, new}));
        return true;
    }
    return false;
}

/* A binding that fails leaves marks, so it is tried on a schema of its own. */
static bool binds(const Schema *model, const Source *source, Error *fault) {
    g_autoptr(Arena) arena = arena_new();
    Schema *schema = schema_new(arena, model->catalog);
    schema->lenient = model->lenient;
    for (int i = 0; model->parameters && i < model->parameters->columns.count; i++)
        schema_parameter(schema, model->parameters->columns.items[i].name,
                         model->parameters->columns.items[i].type);
    schema->is_approximate = model->is_approximate;
    return bind_statements(schema, source, fault) != NULL;
}

static Partial finish(Cutter *cutter, Query *query) {
    for (int i = 0; query && query->write && i < query->write->skipped.count; i++) {
        LIST_PUSH(cutter->arena, &cutter->removed,
                  print_span(cutter->arena, cutter->source, query->write->skipped.items[i]));
        cutter->keeps_rows = false;
    }
    return (Partial){query, text_list_join(cutter->arena, cutter->removed, "\n"),
                     cutter->keeps_rows};
}

Partial partial_bind(Schema *schema, const char *name, const char *sql) {
    Arena *arena = schema->arena;
    Cutter cutter = {arena, schema->catalog, source_from_text(arena, name, sql),
                     .keeps_rows = true};
    for (int i = 0; i <= MOST_CUTS; i++) {
        Error fault = {0};
        if (binds(schema, cutter.source, &fault))
            return finish(&cutter, bind_statements(schema, cutter.source, &fault));
        if (!cut(&cutter, &fault))
            break;
    }
    return (Partial){.removed = sql};
}
