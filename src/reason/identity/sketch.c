#include "reason/identity/sketch.h"

#include "base/source.h"
#include "base/words.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

Sketch *sketch_new(Arena *arena, const Catalog *catalog, const Source *source, Span span) {
    Sketch *sketch = ARENA_MAKE(arena, Sketch, arena, catalog, source);
    Error error = {0};
    sketch->is_lost = !lex(arena, catalog->dialect, source, span, &sketch->tokens, &error) &&
                      error.kind != ERROR_UNMODELLED;
    sketch->roles = ARENA_ARRAY(arena, TokenRole, sketch->tokens.count);
    if (!sketch->is_lost)
        sketch_read_blocks(sketch);
    return sketch;
}

static const Token *last_token(const Sketch *sketch) {
    return &sketch->tokens.items[sketch->tokens.count - 1];
}

const Token *sketch_before(const Sketch *sketch, const Token *token) {
    return token > sketch->tokens.items ? token - 1 : last_token(sketch);
}

const Token *sketch_after(const Sketch *sketch, const Token *token) {
    if (token_is(token, "("))
        return MIN(&sketch->tokens.items[token->closer + 1], last_token(sketch));
    int depth = 0;
    while (token->kind != TOKEN_END) {
        depth += token_is(token, "[") - token_is(token, "]");
        token++;
        if (depth <= 0)
            break;
    }
    return token;
}

Passage sketch_inside(const Sketch *sketch, const Token *bracket) {
    return (Passage){bracket + 1, &sketch->tokens.items[bracket->closer]};
}

const Token *sketch_find(const Sketch *sketch, Passage passage, const char *keywords) {
    for (const Token *token = passage.first; token < passage.end;
         token = sketch_after(sketch, token))
        if (token_is_keyword_in(token, keywords) && !token_is(sketch_before(sketch, token), "."))
            return token;
    return NULL;
}

PassageList sketch_split(const Sketch *sketch, Passage passage) {
    PassageList parts = {0};
    for (const Token *token = passage.first; token < passage.end;
         token = sketch_after(sketch, token)) {
        if (token_is(token, ",")) {
            LIST_PUSH(sketch->arena, &parts, (Passage){passage.first, token});
            passage.first = token + 1;
        }
    }
    if (passage.first < passage.end)
        LIST_PUSH(sketch->arena, &parts, passage);
    return parts;
}

const char *sketch_text(const Sketch *sketch, Passage passage) {
    return passage.first >= passage.end
               ? ""
               : print_span(sketch->arena, sketch->source,
                            (Span){passage.first->span.start, passage.end[-1].span.end});
}

const SketchBlock *sketch_block_at(const Sketch *sketch, const Token *token) {
    for (int i = sketch->blocks.count - 1; i >= 0; i--)
        if (passage_has(sketch->blocks.items[i]->whole, token))
            return sketch->blocks.items[i];
    return NULL;
}

const SketchBlock *sketch_block_in(const Sketch *sketch, const Token *bracket) {
    SketchBlock **block = LIST_FIND(each, sketch->blocks, (*each)->bracket == bracket);
    return block ? *block : NULL;
}

bool sketch_is_table(const Sketch *sketch, const SketchBlock *block) {
    const Token *bracket = block->bracket;
    return bracket && !block->is_inserted &&
           (LIST_ANY(cte, sketch->ctes, cte->bracket == bracket) ||
            LIST_ANY(outer, sketch->blocks,
                     LIST_ANY(table, (*outer)->tables, !table->name && table->bracket == bracket)));
}

const char *sketch_name(const Sketch *sketch, const Token *token) {
    return token->kind == TOKEN_WORD && dialect_has(sketch->catalog->dialect, FOLDS_NAMES)
               ? arena_take(sketch->arena, g_ascii_strdown(token->text, -1))
               : token->text;
}

bool sketch_same_name(const Sketch *sketch, const Token *a, const Token *b) {
    return a && b && g_ascii_strcasecmp(a->text, b->text) == 0 &&
           catalog_same_name(sketch->catalog, sketch_name(sketch, a), sketch_name(sketch, b));
}

bool sketch_mentions(const Sketch *sketch, Passage passage, const char *name) {
    return ARRAY_ANY(token, passage.first, passage.end - passage.first,
                     g_ascii_strcasecmp(token->text, name) == 0 &&
                         !token_is(sketch_after(sketch, token), "."));
}

bool sketch_is_name(const Sketch *sketch, const Token *token) {
    const Dialect *dialect = sketch->catalog->dialect;
    if (token->kind == TOKEN_QUOTED_NAME)
        return token->quote != '"' || !dialect_has(dialect, DOUBLE_QUOTES_ARE_TEXT);
    if (token->kind != TOKEN_WORD || word_is_reserved(token->text) ||
        keyword_in(token->text, "true false"))
        return false;
    g_autoptr(Arena) arena = arena_new();
    const Source *source =
        source_from_text(arena, "", arena_printf(arena, "SELECT %s, 1", token->text));
    const AstStatement *statement =
        parse_statement(arena, dialect, source, source_span(source), &(Error){0});
    return statement && statement->query->select.items.items[0].expr->kind == AST_COLUMN &&
           LIST_ALL(restriction, statement->restrictions,
                    (restriction->releases & dialect->releases) == dialect->releases);
}

const Token *sketch_column(const Sketch *sketch, Passage passage) {
    if (passage_is_empty(passage))
        return NULL;
    const Token *last = passage.end - 1;
    if (last == passage.first)
        return token_is(last, "*") || sketch_is_name(sketch, last) ? last : NULL;
    for (const Token *token = passage.first; token < last; token += 2)
        if (!token_may_be_name(token) || !token_is(token + 1, ".") || token + 2 > last)
            return NULL;
    return token_may_be_name(last) || token_is(last, "*") ? last : NULL;
}

bool block_mentions_alias(const Sketch *sketch, const SketchBlock *block, Passage passage) {
    return ARRAY_ANY(
        token, passage.first, passage.end - passage.first,
        token_may_be_name(token) && sketch_role(sketch, token) == ROLE_UNKNOWN &&
            !token_is(sketch_before(sketch, token), ".") && !token_is(token + 1, ".") &&
            !token_is(token + 1, "(") &&
            LIST_ANY(item, block->items, sketch_same_name(sketch, item->alias, token)));
}

static bool tokens_equal(const Sketch *sketch, const Token *a, const Token *b) {
    if (token_may_be_name(a) && token_may_be_name(b) && a->quote != '"' && b->quote != '"')
        return sketch_same_name(sketch, a, b);
    /* Each bare ? is another parameter. */
    return strcmp(sketch_text(sketch, (Passage){a, a + 1}),
                  sketch_text(sketch, (Passage){b, b + 1})) == 0 &&
           (a == b || a->kind != TOKEN_PARAMETER || strcmp(a->text, "?") != 0);
}

bool passages_equal(const Sketch *sketch, Passage a, Passage b) {
    if (passage_is_empty(a) || a.end - a.first != b.end - b.first)
        return false;
    for (; a.first < a.end; a.first++, b.first++)
        if (!tokens_equal(sketch, a.first, b.first))
            return false;
    return true;
}
