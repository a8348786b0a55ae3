#include "reason/workspace/subject.h"

#include "sql/evaluator/transfer.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

typedef struct {
    Schema *schema;
    ValueList *constants;
    TextList words;
    bool has_star;
    ParameterNames parameters;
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
    if (first_time && lex(schema->arena, schema->dialect, schema->catalog->source,
                          view->syntax->body, &body, &(Error){0})) {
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
        if (token->kind == TOKEN_PARAMETER)
            schema_parameter(schema,
                             parameter_name(schema->arena, &reading->parameters, token->text),
                             type_plain(TYPE_ANY));
        reading->has_star = reading->has_star || token_is(token, "NATURAL") ||
                            (token_is(token, "*") && !token_is(token + 1, ")"));
    }
}

static void mark_what_is_named(Schema *schema, TokenList tokens, ValueList *constants) {
    Reading reading = {schema, constants};
    read_tokens(&reading, tokens);
    LIST_FOREACH (table, schema->used) {
        LIST_FOREACH (column, (*table)->columns)
            column->queried |= LIST_ANY(
                word, reading.words,
                reading.has_star || catalog_same_name(schema->catalog, *word, column->name));
        if (!LIST_ANY(column, (*table)->columns, column->queried) && (*table)->columns.count > 0)
            (*table)->columns.items[0].queried = true;
    }
}

static bool ends_sort_keys(const Token *token) {
    return token->kind == TOKEN_END || token_is(token, ")") || token_is(token, ";") ||
           token_is(token, "LIMIT") || token_is(token, "ROWS");
}

/* Scan order does not reach ties among groups, so each sort and LIMIT gets a last, random key. */
static const char *with_random_ties(Arena *arena, const Source *source, TokenList tokens,
                                    Span whole, bool every_sort) {
    EditList edits = {0};
    IntList sorted = {0}; /* for each open bracket, whether an ORDER BY has begun in it */
    LIST_PUSH(arena, &sorted, false);
    LIST_FOREACH (token, tokens) {
        int *sorting = &sorted.items[sorted.count - 1];
        if (token_is(token, "LIMIT") || (every_sort && *sorting && ends_sort_keys(token))) {
            edits_insert(arena, &edits, token->span.start,
                         *sorting ? ", random() " : " ORDER BY random() ");
            *sorting = false;
        }
        *sorting |= token_is(token, "ORDER");
        if (token_is(token, "("))
            LIST_PUSH(arena, &sorted, false);
        else if (token_is(token, ")") && sorted.count > 1)
            sorted.count--;
    }
    return edits_apply_within(arena, source, whole, edits);
}

static bool ends_in_order_by(TokenList tokens) {
    int depth = 0;
    LIST_FOREACH (token, tokens) {
        depth += token_is(token, "(") - token_is(token, ")");
        if (depth == 0 && token_is(token, "ORDER"))
            return true;
    }
    return false;
}

bool subject_bind(Subject *subject, Schema *schema, const Source *source, ValueList *constants,
                  Error *error) {
    *subject = (Subject){source, .schema = schema};
    subject->query = bind_source(schema, source, &subject->problem);
    if (subject->query) {
        subject->sql = subject->query->sql;
        subject->offset = subject->query->syntax->query->span.start;
        subject->width = subject->query->width;
        subject->names = subject->query->names;
        subject->sorts = query_sorts(subject->query);
        return true;
    }
    TokenList tokens = {0};
    if (!dialect_has(schema->dialect, IS_EMBEDDED) || subject->problem.code == ERROR_TOO_COMPLEX ||
        !lex(schema->arena, schema->dialect, source, source_span(source), &tokens, &(Error){0})) {
        *error = subject->problem;
        return false;
    }
    Span whole = {tokens.items[0].span.start, tokens.items[tokens.count - 1].span.end};
    subject->sql = print_span(schema->arena, source, whole);
    subject->offset = whole.start;
    subject->sorts = ends_in_order_by(tokens);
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
    /* SQLite was not given a table that only a statement which is not understood made. */
    if (subject->problem.kind == ERROR_INPUT ||
        (!subject->query && refusal.code == ERROR_NO_TABLE)) {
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

bool subject_database(const Subject *subject, Arena *arena, const Database *database,
                      Database *own) {
    if (database->schema != subject->schema)
        return database_transfer(subject->evaluator, arena, database, own);
    *own = *database;
    return true;
}
