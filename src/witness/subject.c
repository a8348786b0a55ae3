#include "witness/subject.h"

#include "sql/lexer.h"
#include "sql/limit.h"
#include "sql/parse.h"
#include "sql/print.h"

typedef struct {
    Schema *schema;
    ValueList *constants;
    TextList words;
    bool has_star;
    int parameters;
} Reading;

static void read_tokens(Reading *reading, TokenList tokens);

static void read_name(Reading *reading, const char *name) {
    Schema *schema = reading->schema;
    LIST_PUSH(schema->arena, &reading->words, name);
    Table *table = schema_find_table(schema, NULL, name);
    View *view = schema_find_view(schema, name);
    if (table)
        schema_use(schema, table);
    bool first_time =
        view && !text_list_has((TextList){reading->words.items, reading->words.count - 1}, name);
    TokenList body = {0};
    if (first_time && lex(schema->arena, schema->dialect, schema->source, view->syntax->body, &body,
                          &(Error){0})) {
        view->used = true;
        read_tokens(reading, body);
    }
}

static void read_tokens(Reading *reading, TokenList tokens) {
    Schema *schema = reading->schema;
    LIST_FOREACH (token, tokens) {
        Value number = {0};
        if (token->kind == TOKEN_WORD || token->kind == TOKEN_QUOTED_NAME)
            read_name(reading, token->text);
        if (token->kind == TOKEN_STRING || token->quote == '"')
            LIST_PUSH(schema->arena, reading->constants, value_text(token->text));
        if (token->kind == TOKEN_NUMBER &&
            value_parse_number(token->text, schema->dialect, &number))
            LIST_PUSH(schema->arena, reading->constants, number);
        if (token->kind == TOKEN_PARAMETER) {
            const char *name = token->text[1]
                                   ? token->text
                                   : arena_printf(schema->arena, "?%d", ++reading->parameters);
            schema_parameter(schema, name, type_plain(TYPE_ANY));
        }
        reading->has_star = reading->has_star || token_is(token, "NATURAL") ||
                            (token_is(token, "*") && !token_is(token + 1, ")"));
    }
}

static void mark_what_is_named(Schema *schema, TokenList tokens, ValueList *constants) {
    Reading reading = {schema, constants};
    read_tokens(&reading, tokens);
    LIST_FOREACH (table, schema->used) {
        bool any = false;
        LIST_FOREACH (column, (*table)->columns) {
            LIST_FOREACH (word, reading.words)
                column->queried = column->queried || reading.has_star ||
                                  schema_same_name(schema, *word, column->name);
            any = any || column->queried;
        }
        if (!any && (*table)->columns.count > 0)
            (*table)->columns.items[0].queried = true;
    }
}

static bool ends_sort_keys(const Token *token) {
    return token->kind == TOKEN_END || token_is(token, ")") || token_is(token, ";") ||
           token_is(token, "LIMIT") || token_is(token, "ROWS");
}

/* Scan order does not reach the ties among groups, so each sort and LIMIT gets a last, random key.
 */
static const char *with_random_ties(Arena *arena, const Source *source, TokenList tokens,
                                    Span whole, bool every_sort) {
    g_autoptr(GString) sql = g_string_new(NULL);
    IntList sorted = {0}; /* for each open bracket, whether an ORDER BY has begun in it */
    LIST_PUSH(arena, &sorted, false);
    int copied = whole.start;
    LIST_FOREACH (token, tokens) {
        int *sorting = &sorted.items[sorted.count - 1];
        if (token_is(token, "LIMIT") || (every_sort && *sorting && ends_sort_keys(token))) {
            g_string_append_len(sql, source->text + copied, token->span.start - copied);
            g_string_append(sql, *sorting ? ", random() " : " ORDER BY random() ");
            copied = token->span.start;
            *sorting = false;
        }
        *sorting |= token_is(token, "ORDER");
        if (token_is(token, "("))
            LIST_PUSH(arena, &sorted, false);
        else if (token_is(token, ")") && sorted.count > 1)
            sorted.count--;
    }
    g_string_append_len(sql, source->text + copied, whole.end - copied);
    return arena_strdup(arena, sql->str);
}

bool subject_bind(Subject *subject, Schema *schema, const Source *source, ValueList *constants,
                  Error *error) {
    *subject = (Subject){source};
    subject->query = bind_source(schema, source, &subject->problem);
    if (subject->query) {
        subject->sql = subject->query->sql;
        subject->offset = subject->query->syntax->query->span.start;
        subject->width = subject->query->width;
        subject->names = subject->query->names;
        return true;
    }
    TokenList tokens = {0};
    if (schema->dialect->id != SQLITE || limit_was_passed(&subject->problem) ||
        !lex(schema->arena, schema->dialect, source, source_span(source), &tokens, &(Error){0})) {
        *error = subject->problem;
        return false;
    }
    Span whole = {tokens.items[0].span.start, tokens.items[tokens.count - 1].span.end};
    subject->sql = print_span(schema->arena, source, whole);
    subject->offset = whole.start;
    subject->shuffled = with_random_ties(schema->arena, source, tokens, whole, true);
    subject->limits_shuffled = with_random_ties(schema->arena, source, tokens, whole, false);
    mark_what_is_named(schema, tokens, constants);
    return true;
}

bool subject_vet(Subject *subject, Arena *arena, Engine *sqlite, Error *error) {
    Description description = {0};
    Error refusal = {0};
    if (engine_describe(sqlite, subject->sql, arena, &description, &refusal) &&
        description.is_query) {
        if (subject->problem.kind == ERROR_INPUT) {
            Span span = subject->problem.span;
            subject->problem = (Error){0};
            error_at(&subject->problem, ERROR_UNMODELLED, subject->source, span,
                     "this is valid in SQLite but not modelled");
        }
        if (subject->shuffled &&
            !engine_describe(sqlite, subject->shuffled, arena, &(Description){0}, &(Error){0}))
            subject->shuffled = subject->limits_shuffled;
        subject->width = description.width;
        subject->names = description.names;
        return true;
    }
    if (subject->problem.kind == ERROR_INPUT) {
        *error = subject->problem;
        return false;
    }
    int at = subject->offset + MAX(0, refusal.span.start);
    error_at(error, ERROR_INPUT, subject->source, (Span){at, at + 1},
             "SQLite rejects this query: %s",
             refusal.kind != ERROR_NONE ? refusal.message : "it does more than read");
    return subject->query &&
           error_hint(error, "for another dialect's SQL, give --dialect postgres or mysql");
}
