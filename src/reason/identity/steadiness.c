#include "reason/identity/steadiness.h"

#include "base/words.h"
#include "reason/identity/inquiry.h"
#include "reason/identity/openness.h"
#include "reason/identity/referents.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/parse.h"

enum { ROWS_HAVE_VERSIONS = POSTGRES };

enum { MOST_TEXTS = 300 }; /* which also bounds the stack */

bool inquiry_first_meets(Inquiry *inquiry, const void *thing, unsigned events) {
    if (LIST_ANY(visit, inquiry->visits, visit->thing == thing && visit->events == events))
        return false;
    LIST_PUSH(inquiry->arena, &inquiry->visits, (InquiryVisit){thing, events});
    return true;
}

Sketch *inquiry_sketch(const Inquiry *inquiry, Span span) {
    return sketch_new(inquiry->arena, inquiry->catalog, inquiry->catalog->source, span);
}

bool span_is_steady(Inquiry *inquiry, Span span) {
    return span_is_empty(span) || text_is_steady(inquiry, inquiry_sketch(inquiry, span), NULL);
}

/* Tables */

static bool view_is_steady(Inquiry *inquiry, const DdlStatement *view) {
    /* A materialized one holds what it held, for both statements. */
    return view->materialized || !inquiry_first_meets(inquiry, view, 0) ||
           (!view->spoiled_by && span_is_steady(inquiry, view->body));
}

/* The catalog passes these statements over, so they are looked for in its text. */
static bool others_are_steady(Inquiry *inquiry, const char *pattern) {
    const Catalog *catalog = inquiry->catalog;
    if (!inquiry_first_meets(inquiry, pattern, 0))
        return true;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(Arena) scratch = arena_new();
    for (g_regex_match(regex, catalog->source->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0;
        TokenList tokens = {0};
        Error error = {0};
        g_match_info_fetch_pos(match, 0, NULL, &start);
        Lexer lexer = lexer_start(inquiry->arena, catalog->dialect, catalog->source,
                                  (Span){start, catalog->source->length}, &error);
        if (!lexer_next_statement(&lexer, scratch, &tokens))
            return false;
        for (const Token *token = tokens.items; token->kind != TOKEN_END; token++) {
            bool is_condition =
                token_is_keyword_in(token, "using check") && token_is(token + 1, "(");
            const char *name =
                token->quote ? token->text : arena_take(scratch, g_ascii_strdown(token->text, -1));
            if (!functions_are_steady(inquiry, name) ||
                (is_condition &&
                 !span_is_steady(inquiry,
                                 span_join(token[1].span, tokens.items[token[1].closer].span))))
                return false;
        }
    }
    return true;
}

static bool table_is_steady(Inquiry *inquiry, const Sketch *sketch, const Token *token) {
    const Catalog *catalog = inquiry->catalog;
    const SketchBlock *block = sketch_block_at(sketch, token);
    const SketchTable *target =
        block ? LIST_FIND(each, block->tables, each->name == token && each->is_target) : NULL;
    const char *name = sketch_name(sketch, token);
    /* The server's own may share a name with the schema's. */
    if (token_is(sketch_before(sketch, token), ".") &&
        keyword_in(token[-2].text, "pg_catalog information_schema performance_schema mysql sys"))
        return false;
    bool is_known = false;
    LIST_FOREACH (view, catalog->views) {
        if (!catalog_same_name(catalog, (*view)->name.text, name))
            continue;
        if (target || !view_is_steady(inquiry, *view))
            return false;
        is_known = true;
    }
    LIST_FOREACH (each, catalog->tables) {
        const CatalogTable *table = *each;
        if (!catalog_same_name(catalog, table->name, name))
            continue;
        if ((table->unmodelled && table->unmodelled->kind >= DDL_UNKNOWN_NAMED) ||
            (inquiry_first_meets(inquiry, table, 0) &&
             !LIST_ALL(column, table->columns,
                       span_is_steady(inquiry, column->syntax.generated))) ||
            (table->hides_rows && !others_are_steady(inquiry, "\\b(CREATE|ALTER)\\s+POLICY\\b")) ||
            (target && !write_is_steady(inquiry, sketch, block, target, table)))
            return false;
        is_known = true;
    }
    return is_known;
}

/* Texts */

static bool is_volatile_word(const Sketch *sketch, const Token *token) {
    const Dialect *dialect = sketch->catalog->dialect;
    if (dialect_has(dialect, ROWS_HAVE_VERSIONS) && token_may_be_name(token) &&
        keyword_in(token->text, "ctid xmin xmax cmin cmax"))
        return !(token_is(token, "xmax") && token_is(token + 1, "=") &&
                 strcmp(token[2].text, "0") == 0);
    return token_is(token, "TABLESAMPLE") ||
           (token_is(token, "SKIP") && token_is(token + 1, "LOCKED")) ||
           (token_is(token, "VALUE") && token_is(token + 1, "FOR")) ||
           (token_is(token, "CURRENT") && token_is(token + 1, "OF")) ||
           (token_is(token, "FOR") && token_is(token + 1, "SYSTEM_TIME")) ||
           (token_is(token, "@") && dialect_has(dialect, USER_VARIABLES));
}

static bool token_is_steady(Inquiry *inquiry, const Sketch *sketch, const Token *token) {
    const char *name = token_may_be_name(token) ? sketch_name(sketch, token) : NULL;
    if (is_volatile_word(sketch, token) ||
        callee_at(inquiry->callees, sketch, token) == CALLEE_VOLATILE)
        return false;
    if (sketch_role(sketch, token) == ROLE_TABLE)
        return referent_cte(sketch, token) || table_is_steady(inquiry, sketch, token);
    return !name || ((!token_calls_routine(sketch, token) || functions_are_steady(inquiry, name)) &&
                     type_is_steady(inquiry, catalog_find_type(inquiry->catalog, name)));
}

bool text_is_steady(Inquiry *inquiry, const Sketch *sketch, const CatalogTable *table) {
    if (sketch->is_lost || inquiry->texts.count == MOST_TEXTS ||
        deadline_passed(inquiry->callees->deadline))
        return false;
    LIST_PUSH(inquiry->arena, &inquiry->texts, (ReadText){sketch, table});
    for (const Token *token = sketch->tokens.items; token->kind != TOKEN_END; token++)
        if (!token_is_steady(inquiry, sketch, token))
            return false;
    return !sketch_may_be_open(inquiry->callees, sketch);
}

bool statement_is_steady(Callees *callees, const Schema *schema, const Sketch *statement) {
    Inquiry inquiry = {statement->arena, callees, schema, schema->catalog,
                       LIST_ANY(block, statement->blocks, block_writes(*block))};
    return text_is_steady(&inquiry, statement, NULL) &&
           others_are_steady(&inquiry, "\\bCREATE\\s+(OPERATOR|CAST)\\b") &&
           LIST_ALL(fresh, inquiry.fresh, fresh_is_only_stored(&inquiry, fresh));
}
