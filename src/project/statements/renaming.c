/*
 * Two parameters are one if they have one name. The others are paired by the column that they stand
 * beside, with the same sign if that can be, and those that are then left in their order. A number
 * is a name only while both versions have as many: a new $1 moves all the others along.
 */
#include "project/statements/renaming.h"

#include "base/assembly.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/placeholders.h"

#include <assert.h>

typedef struct Parameter {
    const char *name;
    const char *neighbour; /* of its first use */
    const char *sign;      /* the token before that */
    struct Parameter *partner;
} Parameter;

typedef LIST(Parameter) Parameters;

typedef enum { BY_NAME, BY_SIGN, BY_NEIGHBOUR, BY_NUMBER, BY_ORDER } Likeness;

static const char *neighbour_of(TokenList tokens, const Token *token) {
    while (token > tokens.items &&
           (token->kind == TOKEN_SYMBOL || token->kind == TOKEN_PARAMETER ||
            token_is_keyword_in(token, "in any all not is like ilike cast coalesce")))
        token--;
    return token->text;
}

static Parameters parameters_of(Arena *arena, TokenList tokens, PlaceholderList placeholders) {
    Parameters all = {0};
    LIST_FOREACH (use, placeholders)
        if (!LIST_ANY(known, all, strcmp(known->name, use->name) == 0))
            LIST_PUSH(arena, &all,
                      (Parameter){use->name, neighbour_of(tokens, use->token),
                                  MAX(use->token - 1, tokens.items)->text});
    return all;
}

static bool are_alike(const Parameter *old, const Parameter *new, Likeness likeness,
                      bool numbers_hold) {
    bool has_same_name = strcmp(old->name, new->name) == 0;
    switch (likeness) {
    case BY_NAME:
        return has_same_name && (numbers_hold || !g_ascii_isdigit(old->name[1]));
    case BY_SIGN:
        return strcmp(old->sign, new->sign) == 0 &&
               g_ascii_strcasecmp(old->neighbour, new->neighbour) == 0;
    case BY_NEIGHBOUR:
        return g_ascii_strcasecmp(old->neighbour, new->neighbour) == 0;
    case BY_NUMBER:
        return has_same_name;
    case BY_ORDER:
        return true;
    }
    g_assert_not_reached();
}

static void pair_up(Parameters olds, Parameters news) {
    for (Likeness likeness = BY_NAME; likeness <= BY_ORDER; likeness++) {
        LIST_FOREACH (old, olds) {
            Parameter *new = old->partner
                                 ? NULL
                                 : LIST_FIND(each, news,
                                             !each->partner && are_alike(old, each, likeness,
                                                                         olds.count == news.count));
            if (new) {
                old->partner = new;
                new->partner = old;
            }
        }
    }
}

/* One that has gone must not take the name of another, and $1 goes only with its like. */
static const char *spare_name(Arena *arena, Parameters news, const Parameter *old, int index) {
    bool is_numbered = news.count > 0 && *news.items[0].name == '$';
    if (is_numbered)
        return arena_printf(arena, "$%d", news.count + index + 1);
    return news.count > 0 && g_ascii_isdigit(old->name[1])
               ? arena_printf(arena, ":old_%s", old->name + 1)
               : old->name;
}

/* A bare ? cannot be used twice, so it takes several for what one name does. */
static bool pair_by_use(Parameters olds, Parameters news, PlaceholderList old_uses,
                        PlaceholderList new_uses) {
    if (olds.count <= news.count || old_uses.count != new_uses.count ||
        !LIST_ALL(use, old_uses, strcmp(use->token->text, "?") == 0))
        return false;
    for (int i = 0; i < olds.count; i++) {
        olds.items[i].partner =
            LIST_FIND(each, news, strcmp(each->name, new_uses.items[i].name) == 0);
        olds.items[i].partner->partner = &olds.items[i];
    }
    return true;
}

Renaming parameters_align(Arena *arena, const Dialect *old_dialect, const Source *old,
                          const Dialect *new_dialect, const Source *new) {
    TokenList old_tokens = lex_text(arena, old_dialect, old->text),
              new_tokens = lex_text(arena, new_dialect, new->text);
    PlaceholderList uses = placeholders_find(arena, old_dialect, old_tokens);
    PlaceholderList new_uses = placeholders_find(arena, new_dialect, new_tokens);
    Parameters olds = parameters_of(arena, old_tokens, uses),
               news = parameters_of(arena, new_tokens, new_uses);
    if (!pair_by_use(olds, news, uses, new_uses))
        pair_up(olds, news);
    Renaming renaming = {old};
    TextList names = {0};
    LIST_FOREACH (each, olds) {
        LIST_PUSH(arena, &names,
                  each->partner ? each->partner->name
                                : spare_name(arena, news, each, renaming.removed.count));
        if (!each->partner)
            LIST_PUSH(arena, &renaming.removed, each->name);
        else if (strcmp(each->name, each->partner->name) != 0)
            LIST_PUSH(arena, &renaming.renamed,
                      arena_printf(arena, "%s is now %s", each->name, each->partner->name));
    }
    LIST_FOREACH (each, news)
        if (!each->partner)
            LIST_PUSH(arena, &renaming.added, each->name);
    if (renaming.renamed.count + renaming.removed.count == 0)
        return renaming;
    Assembly assembly = {arena};
    int copied = 0;
    LIST_FOREACH (use, uses) {
        const Parameter *parameter = LIST_FIND(each, olds, strcmp(each->name, use->name) == 0);
        assert(parameter && names.items);
        assembly_copy(&assembly, old, (Span){copied, use->token->span.start});
        assembly_replace(&assembly, old, use->token->span, names.items[parameter - olds.items]);
        copied = use->token->span.end;
    }
    assembly_copy(&assembly, old, (Span){copied, old->length});
    renaming.sql = assembly_finish(&assembly, old->name);
    return renaming;
}
