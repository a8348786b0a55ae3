#include "reason/workspace/ties.h"

#include "base/source.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"

enum { RANDOM_IS_RAND = MYSQL };

static const char LIST_AGGREGATES[] = "array_agg string_agg json_agg jsonb_agg json_object_agg "
                                      "xmlagg group_concat json_arrayagg";

typedef struct {
    Edit edit;
    bool cuts; /* a LIMIT follows */
    Span body; /* of its query, up to ORDER BY or LIMIT */
} Site;

typedef LIST(Site) SiteList;

/* Of one pair of brackets. */
typedef struct {
    bool sorts; /* an ORDER BY has begun */
    bool makes_list;
    bool is_done;
    Span body;
} Level;

static bool ends_sort_keys(const Token *token) {
    return token->kind == TOKEN_END || token_is(token, ")") ||
           token_is_keyword_in(token, "rows range groups separator for lock");
}

static SiteList find_sites(Arena *arena, const Dialect *dialect, TokenList tokens) {
    const char *key = dialect_has(dialect, RANDOM_IS_RAND) ? "rand()" : "random()";
    SiteList sites = {0};
    LIST(Level) levels = {0};
    LIST_PUSH(arena, &levels, (Level){0});
    LIST_FOREACH (token, tokens) {
        Level *level = &levels.items[levels.count - 1];
        bool cuts = token_is_keyword_in(token, "limit offset fetch");
        if (!level->sorts)
            level->body.end = token->span.start;
        if (!level->is_done &&
            (cuts || ((level->sorts || level->makes_list) && ends_sort_keys(token)))) {
            const char *text = arena_printf(arena, "%s %s ", level->sorts ? "," : " ORDER BY", key);
            LIST_PUSH(arena, &sites,
                      (Site){{{token->span.start, token->span.start}, text}, cuts, level->body});
            level->is_done = true;
        }
        level->sorts |= token_is(token, "ORDER");
        if (token_is(token, "("))
            LIST_PUSH(arena, &levels,
                      (Level){.makes_list = token > tokens.items &&
                                            token_is_keyword_in(token - 1, LIST_AGGREGATES),
                              .body.start = token->span.end});
        else if (token_is(token, ")") && levels.count > 1)
            levels.count--;
    }
    return sites;
}

const char *with_random_ties(Arena *arena, const Dialect *dialect, const char *sql,
                             ValidityTest *is_valid, void *context) {
    const Source *source = source_from_text(arena, "", sql);
    SiteList sites = find_sites(arena, dialect, lex_text(arena, dialect, sql));
    EditList edits = {0};
    LIST_FOREACH (site, sites) {
        /* A compound, or a query with DISTINCT, sorts by its own columns only. */
        Edit wrapped[] = {{{site->body.start, site->body.start}, "SELECT * FROM ("},
                          {{site->body.end, site->body.end}, ") AS unsorted "},
                          site->edit};
        EditList plain = {&site->edit, 1}, whole = {wrapped, G_N_ELEMENTS(wrapped)};
        bool takes_plain = is_valid(edits_apply(arena, source, plain), context);
        if (!takes_plain && is_valid(edits_apply(arena, source, whole), context))
            LIST_APPEND(arena, &edits, whole);
        else if (takes_plain || (site->cuts && dialect_has(dialect, IS_EMBEDDED)))
            LIST_APPEND(arena, &edits, plain);
    }
    return edits_apply(arena, source, edits);
}
