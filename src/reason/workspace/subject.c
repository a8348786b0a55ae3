#include "reason/workspace/subject.h"

#include "base/source.h"
#include "reason/workspace/ties.h"
#include "sql/evaluator/transfer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/placeholders.h"
#include "sql/syntax/print.h"

enum { SERVERS_ARE_TWO_PRODUCTS = MYSQL };

static bool has_at_top(TokenList tokens, const char *keyword) {
    int depth = 0;
    LIST_FOREACH (token, tokens) {
        depth += token_is(token, "(") - token_is(token, ")");
        if (depth == 0 && token_is(token, keyword))
            return true;
    }
    return false;
}

bool sql_sorts(Arena *arena, const Dialect *dialect, const char *sql) {
    return has_at_top(lex_text(arena, dialect, sql), "ORDER");
}

/* False if it is plainly no query, or if a server is not to be asked. */
static bool read_unplanned(Subject *subject) {
    Schema *schema = subject->schema;
    const Source *source = subject->source;
    bool is_embedded = dialect_has(schema->dialect, IS_EMBEDDED);
    if (subject->problem.code == ERROR_TOO_COMPLEX ||
        (is_embedded && !lex(schema->arena, schema->dialect, source, source_span(source),
                             &(TokenList){0}, &(Error){0})))
        return false;
    TokenList tokens = lex_tolerantly(schema->arena, schema->dialect, source, source_span(source));
    const Token *last = &tokens.items[tokens.count - 1];
    while (last > tokens.items && (last->kind == TOKEN_END || token_is(last, ";")))
        last--;
    /* A comment that MySQL runs may be open at either end. */
    bool has_code_comment = strstr(source->text, "/*!") || strstr(source->text, "/*M!");
    Span whole = {has_code_comment ? 0 : tokens.items[0].span.start,
                  !has_code_comment         ? last->span.end
                  : token_is(last + 1, ";") ? last[1].span.start
                                            : source->length};
    subject->sql = print_span(schema->arena, source, whole);
    subject->staged = placeholders_number(schema->arena, schema->dialect, subject->sql);
    subject->offset = whole.start;
    subject->sorts = has_at_top(tokens, "ORDER");
    subject->mentions = mentions_of_text(schema->arena, schema->catalog, subject->sql);
    if (is_embedded)
        return true;
    tokens.count = (int)(last - tokens.items) + 1;
    if (subject->mentions.writes && subject->problem.kind == ERROR_UNMODELLED)
        error_hint(&subject->problem,
                   "a server runs what is not modelled only if it changes no rows");
    return !subject->mentions.writes && !has_at_top(tokens, "INTO") && !has_at_top(tokens, ";") &&
           (token_is(tokens.items, "(") ||
            token_is_keyword_in(tokens.items, "select with values table"));
}

bool subject_bind(Subject *subject, Schema *schema, const Source *source, const Error *known,
                  Error *error) {
    *subject = (Subject){source, .problem = *known, .schema = schema};
    if (known->kind == ERROR_NONE)
        subject->query = bind_source(schema, source, &subject->problem);
    if (!subject->query)
        return read_unplanned(subject) || error_copy(error, &subject->problem);
    subject->sql = subject->staged = subject->query->sql;
    subject->offset = subject->query->syntax->query->span.start;
    subject->width = subject->query->width;
    subject->names = subject->query->names;
    subject->sorts = query_sorts(subject->query);
    return true;
}

/* The last word */

static void admit(Subject *subject) {
    if (subject->problem.kind != ERROR_INPUT)
        return;
    Error mistake = subject->problem;
    subject->problem = (Error){0};
    error_at(&subject->problem, ERROR_UNMODELLED, mistake.source, mistake.span,
             "this is valid in %s but not modelled", subject->schema->dialect->title);
}

static bool refuse(const Subject *subject, const char *engine, const char *why, int offset,
                   Error *error) {
    if (subject->problem.kind == ERROR_INPUT)
        return error_copy(error, &subject->problem);
    int at = MIN(subject->offset + MAX(0, offset), subject->source->length);
    return error_at(error, ERROR_INPUT, subject->source, (Span){at, at + 1},
                    "%s rejects this query: %s", engine, why);
}

/* The dialect stands for servers that differ in their syntax and their functions. */
static bool refuse_on_server(const Subject *subject, const Engine *engine, const Error *refusal,
                             Error *error) {
    const Dialect *dialect = subject->schema->dialect;
    const Error *ours = &subject->problem;
    bool may_be_newer = engine_options(engine).is_throwaway &&
                        dialect == dialect_get(dialect->id) && ours->kind == ERROR_UNMODELLED &&
                        (refusal->code == ERROR_SYNTAX || refusal->code == ERROR_NO_FUNCTION);
    if (!may_be_newer)
        return refuse(subject, engine_version(engine), refusal->message, refusal->span.start,
                      error);
    if (dialect_has(dialect, SERVERS_ARE_TWO_PRODUCTS))
        error_at(error, ERROR_UNMODELLED, ours->source, ours->span,
                 "%s, and %s rejects the query: %s", ours->message, engine_version(engine),
                 refusal->message);
    refuse(subject, engine_version(engine), refusal->message, refusal->span.start, error);
    return error_hint(error, "if it is for another server, give --dialect %s",
                      dialect_has(dialect, SERVERS_ARE_TWO_PRODUCTS) ? "mysql8 or mariadb"
                                                                     : "postgres13 to postgres18");
}

static Type type_named(const Schema *schema, const char *name) {
    return g_str_has_suffix(name, "[]")
               ? type_of_column(schema->dialect, name, -1, -1)
               : catalog_element_type(schema->arena, schema->catalog, name);
}

static bool server_takes(const char *sql, void *whole) {
    g_autoptr(Arena) arena = arena_new();
    return whole_prepare(whole, arena, sql, &(Prepared){0}, &(Error){0});
}

bool subject_prepare(Subject *subject, WholeSchema *whole, Error *error) {
    Schema *schema = subject->schema;
    Prepared prepared = {0};
    Error refusal = {0};
    if (!whole_prepare(whole, schema->arena, subject->sql, &prepared, &refusal))
        return refusal.kind == ERROR_INPUT
                   ? refuse_on_server(subject, whole_engine(whole), &refusal, error)
                   : error_copy(error, &refusal);
    admit(subject);
    for (int i = 0; i < prepared.types.count; i++) {
        int index = schema_parameter(schema, prepared.names.items[i],
                                     type_named(schema, prepared.types.items[i]));
        Column *parameter = &schema->parameters->columns.items[index];
        parameter->type_name = parameter->type_name ?: prepared.types.items[i];
    }
    if (subject->query) /* read_unplanned has those of any other */
        subject->mentions = mentions_of_text(schema->arena, schema->catalog, subject->sql);
    subject->staged = prepared.sql;
    subject->shuffled =
        with_random_ties(schema->arena, schema->dialect, prepared.sql, server_takes, whole);
    return true;
}

static bool sqlite_takes(const char *sql, void *sqlite) {
    g_autoptr(Arena) arena = arena_new();
    return engine_describe(sqlite, sql, arena, &(Description){0}, &(Error){0});
}

bool subject_vet(Subject *subject, Arena *arena, Engine *sqlite, Error *error) {
    Description description = {0};
    Error refusal = {0};
    if (engine_describe(sqlite, subject->sql, arena, &description, &refusal) &&
        description.is_query) {
        admit(subject);
        subject->shuffled = subject->query
                                ? subject->staged
                                : with_random_ties(arena, subject->schema->dialect, subject->staged,
                                                   sqlite_takes, sqlite);
        subject->width = description.width;
        subject->names = description.names;
        return true;
    }
    /* SQLite was not given a table that only a statement which is not understood made. */
    if (!subject->query && refusal.code == ERROR_NO_TABLE)
        return error_copy(error, &subject->problem);
    refuse(subject, "SQLite",
           refusal.kind != ERROR_NONE ? refusal.message : "it does more than read",
           refusal.span.start, error);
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
