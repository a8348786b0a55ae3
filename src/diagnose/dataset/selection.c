#include "diagnose/dataset/selection.h"

#include "base/assembly.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/write.h"

static void copy_after(Assembly *assembly, const char *words, const Source *source, Span span) {
    assembly_write(assembly, words);
    assembly_copy(assembly, source, span);
}

/* Up to the keyword of the write. */
static Span with_clause(Arena *arena, const Dialect *dialect, const Source *source,
                        const AstQuery *query) {
    TokenList tokens = lex_tolerantly(arena, dialect, source, query->span);
    const Token *token = tokens.items;
    while (token->kind != TOKEN_END &&
           !token_is_keyword_in(token, "insert replace update delete merge"))
        token = token_is(token, "(") ? &tokens.items[token->closer] : token + 1;
    return (Span){query->span.start, token->span.start};
}

const Source *write_selection(Arena *arena, const Dialect *dialect, const Source *write) {
    const AstStatement *syntax = parse_statements(arena, dialect, write, &(Error){0});
    const AstQuery *query = syntax && syntax->earlier.count == 0 ? syntax->query : NULL;
    const AstAction *action = query && query->write ? &query->write->action : NULL;
    if (!action ||
        (action->kind != WRITE_UPDATE && action->kind != WRITE_DELETE && !action->source))
        return NULL;
    Assembly assembly = {arena};
    assembly_copy(&assembly, write, with_clause(arena, dialect, write, query));
    copy_after(&assembly, action->source ? "" : "SELECT * FROM ", write,
               action->source ? action->source->span : query->write->target->span);
    if (query->write->others)
        copy_after(&assembly, ", ", write, query->write->others->span);
    if (query->select.where)
        copy_after(&assembly, " WHERE ", write, query->select.where->span);
    LIST_FOREACH (term, query->order)
        copy_after(&assembly, term == query->order.items ? " ORDER BY " : ", ", write, term->span);
    if (query->limit)
        copy_after(&assembly, " LIMIT ", write, query->limit->span);
    return assembly_finish(&assembly, write->name);
}
