/* The functions and the triggers of a schema, by their texts. */
#include "base/source.h"
#include "reason/identity/inquiry.h"
#include "reason/identity/openness.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

#include <assert.h>

enum {
    TRIGGERS_CALL_FUNCTIONS = POSTGRES, /* and fire once a statement, unless they say otherwise */
    VARIABLES_HIDE_COLUMNS = MYSQL,
    FUNCTIONS_SEE_CHANGES = MYSQL, /* of the statement that calls them, so far */
};

/* What runs SQL that cannot be read here, or takes rows one by one. */
static const char PROCEDURAL[] = "execute call prepare loop cursor open truncate diagnostics "
                                 "create alter drop do while repeat";

static Passage tokens_of(const Inquiry *inquiry, const DdlStatement *statement) {
    TokenList tokens = lex_tolerantly(inquiry->arena, inquiry->catalog->dialect,
                                      inquiry->catalog->source, statement->span);
    return (Passage){tokens.items, tokens.items + tokens.count - 1};
}

static const Token *find_word(Passage passage, const char *keywords) {
    return ARRAY_FIND(token, passage.first, passage.end - passage.first,
                      token_is_keyword_in(token, keywords));
}

static const Token *find_pair(Passage passage, const char *first, const char *seconds) {
    return ARRAY_FIND(token, passage.first, passage.end - passage.first,
                      token_is(token, first) && token_is_keyword_in(token + 1, seconds));
}

static Sketch *sketch_from(const Inquiry *inquiry, const Token *first, Passage whole) {
    assert(whole.end);
    return inquiry_sketch(inquiry, (Span){first->span.start, whole.end->span.end});
}

/* Functions */

/* NULL if it is not in SQL or its procedural language. */
static Sketch *body_of(const Inquiry *inquiry, Passage routine) {
    if (find_word(routine, "language") && !find_pair(routine, "LANGUAGE", "sql plpgsql"))
        return NULL;
    const Token *as = ARRAY_FIND(token, routine.first, routine.end - routine.first,
                                 token_is(token, "AS") && token[1].kind == TOKEN_STRING);
    if (as && dialect_has(inquiry->catalog->dialect, DOLLAR_QUOTES)) {
        const Source *body = source_from_text(inquiry->arena, "", as[1].text);
        Sketch *sketch = sketch_new(inquiry->arena, inquiry->catalog, body, source_span(body));
        sketch->has_variables = strstr(body->text, "variable_conflict") != NULL;
        return sketch;
    }
    const Token *first = find_word(routine, "begin return");
    return first ? sketch_from(inquiry, first, routine) : NULL;
}

/* A query that is a statement of a routine gives its first row, unless that returns them all. */
static bool body_is_steady(Inquiry *inquiry, const Sketch *body, const CatalogTable *table,
                           bool returns_rows) {
    if (body->is_lost || LIST_ANY(token, body->tokens,
                                  token_is_keyword_in(token, PROCEDURAL) &&
                                      !token_is_keyword_in(token + 1, "nothing update") &&
                                      !token_is(sketch_before(body, token), ".")))
        return false;
    LIST_FOREACH (each, body->blocks) {
        const SketchBlock *block = *each;
        bool is_kept = block_has(block, SECTION_OTHER);
        if (block_writes(block)) {
            if (!table || (is_kept && !block_has_one_row(inquiry->callees, body, block)))
                return false;
        } else if (!block->bracket && !block->is_inserted && (is_kept || !returns_rows) &&
                   block_may_show_order(inquiry->callees, body, block)) {
            return false;
        }
    }
    return text_is_steady(inquiry, body, table);
}

static bool may_use_tables(const Sketch *sketch) {
    return LIST_ANY(token, sketch->tokens,
                    sketch_role(sketch, token) == ROLE_TABLE || token_calls_routine(sketch, token));
}

static bool function_is_steady(Inquiry *inquiry, const DdlStatement *function) {
    const Dialect *dialect = inquiry->catalog->dialect;
    Passage tokens = tokens_of(inquiry, function);
    Sketch *body = body_of(inquiry, tokens);
    if (!body || !find_word(tokens, "stable immutable deterministic") ||
        find_pair(tokens, "NOT", "deterministic") || find_word(tokens, "volatile") ||
        (inquiry->writes && dialect_has(dialect, FUNCTIONS_SEE_CHANGES) && may_use_tables(body)))
        return false;
    /* The default of an argument. */
    const Token *bracket =
        ARRAY_FIND(token, tokens.first, tokens.end - tokens.first, token_is(token, "("));
    const Token *closer = bracket ? &tokens.first[bracket->closer] : NULL;
    if (!bracket || !span_is_steady(inquiry, (Span){bracket->span.start, closer->span.end}))
        return false;
    body->has_variables |= dialect_has(dialect, VARIABLES_HIDE_COLUMNS);
    return body_is_steady(inquiry, body, NULL, find_pair(tokens, "RETURNS", "setof table") != NULL);
}

static bool is_routine(const Catalog *catalog, const DdlStatement *statement, const char *name) {
    return statement->kind == DDL_ROUTINE && !statement->undone &&
           catalog_same_name(catalog, statement->name.text, name);
}

bool functions_are_steady(Inquiry *inquiry, const char *name) {
    return LIST_ALL(statement, inquiry->catalog->script,
                    !is_routine(inquiry->catalog, statement, name) ||
                        !inquiry_first_meets(inquiry, statement, 0) ||
                        function_is_steady(inquiry, statement));
}

/* Triggers */

/* It takes no arguments, so its last definition is its only one. */
static Sketch *body_of_trigger_function(const Inquiry *inquiry, const Token *execute) {
    const Token *name = execute + 2;
    const DdlStatement *last = NULL;
    name += token_is(name + 1, ".") ? 2 : 0;
    const char *text =
        name->quote ? name->text : arena_take(inquiry->arena, g_ascii_strdown(name->text, -1));
    LIST_FOREACH (statement, inquiry->catalog->script) {
        if (!is_routine(inquiry->catalog, statement, text))
            continue;
        if (last && !find_pair(tokens_of(inquiry, statement), "OR", "replace"))
            return NULL;
        if (last && !catalog_same_namespace(inquiry->catalog, last->qualifier.text,
                                            statement->qualifier.text))
            return NULL;
        last = statement;
    }
    if (!last)
        return NULL;
    Passage tokens = tokens_of(inquiry, last);
    return find_pair(tokens, "RETURNS", "trigger") ? body_of(inquiry, tokens) : NULL;
}

static const char *rows_of_trigger(const Inquiry *inquiry, const CatalogTable *table) {
    g_autoptr(GString) name = g_string_new(NULL);
    if (table->qualifier) {
        print_name(name, table->qualifier, inquiry->catalog->dialect);
        g_string_append_c(name, '.');
    }
    print_name(name, table->name, inquiry->catalog->dialect);
    return arena_printf(inquiry->arena, "%s AS new, %s AS old", name->str, name->str);
}

/* UPDATE t SET ... WHERE id = new.id, perhaps with more conditions. */
static bool updates_own_row(const Sketch *body, const SketchBlock *block,
                            const CatalogTable *table) {
    const Catalog *catalog = body->catalog;
    Passage where = block->sections[SECTION_WHERE];
    const Token *key = where.first;
    if (block->kind != BLOCK_UPDATE || block->tables.count != 1 || where.end - key < 5 ||
        block->tables.items[0].alias || block->tables.items[0].is_qualified ||
        !catalog_same_name(catalog, sketch_name(body, block->tables.items[0].name), table->name))
        return false;
    return token_is(key + 1, "=") && token_is(key + 2, "NEW") && token_is(key + 3, ".") &&
           sketch_same_name(body, key, key + 4) &&
           (key + 5 == where.end || token_is(key + 5, "AND")) &&
           !sketch_find(body, where, "or xor") &&
           !sketch_mentions(body, block->sections[SECTION_SET], key->text) &&
           LIST_ANY(primary, table->constraints,
                    primary->kind == CONSTRAINT_PRIMARY_KEY && primary->parts.count == 1 &&
                        catalog_same_name(catalog, primary->parts.items[0].column.text ?: "",
                                          sketch_name(body, key)));
}

static bool keeps_to_its_row(const Sketch *body, const CatalogTable *table) {
    for (const Token *token = body->tokens.items; token->kind != TOKEN_END; token++) {
        const SketchBlock *block = sketch_block_at(body, token);
        if (token_calls_routine(body, token) || (sketch_role(body, token) == ROLE_TABLE &&
                                                 !(block && updates_own_row(body, block, table) &&
                                                   block->tables.items[0].name == token)))
            return false;
    }
    return true;
}

/* One that reads or changes other rows sees in which order it is fired for several rows. */
bool trigger_is_steady(Inquiry *inquiry, const DdlStatement *trigger, const CatalogTable *table,
                       unsigned events) {
    const Dialect *dialect = inquiry->catalog->dialect;
    Passage tokens = tokens_of(inquiry, trigger);
    const Token *execute = find_pair(tokens, "EXECUTE", "function procedure");
    const Token *each_row = find_pair(tokens, "EACH", "row");
    const Token *start = each_row ? each_row + 2 : find_word(tokens, "when begin");
    Sketch *body = NULL;
    if (!dialect_has(dialect, TRIGGERS_CALL_FUNCTIONS))
        body = start ? sketch_from(inquiry, start, tokens) : NULL;
    else if (execute &&
             (!start ||
              text_is_steady(
                  inquiry, inquiry_sketch(inquiry, (Span){start->span.start, execute->span.start}),
                  table)))
        body = body_of_trigger_function(inquiry, execute);
    bool is_for_rows = find_pair(tokens, "FOR", "row") || each_row ||
                       !dialect_has(dialect, TRIGGERS_CALL_FUNCTIONS);
    bool is_repeated = is_for_rows && events & ON_MANY_ROWS;
    if (!body || body->is_lost ||
        (is_repeated && may_use_tables(body) &&
         !(token_is(find_word(tokens, "before after") ?: tokens.first, "AFTER") &&
           keeps_to_its_row(body, table))))
        return false;
    body->is_repeated = is_repeated;
    body->trigger_rows = rows_of_trigger(inquiry, table);
    body->has_variables |=
        dialect_has(dialect, VARIABLES_HIDE_COLUMNS) && find_word(tokens, "declare");
    return !inquiry_first_meets(inquiry, trigger, is_repeated) ||
           body_is_steady(inquiry, body, table, false);
}
