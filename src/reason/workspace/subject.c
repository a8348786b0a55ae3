#include "reason/workspace/subject.h"

#include "base/language.h"
#include "base/source.h"
#include "engine/schemas/splitter.h"
#include "reason/workspace/ties.h"
#include "sql/evaluator/transfer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/placeholders.h"
#include "sql/syntax/print.h"
#include "sql/value/structure.h"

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

/* The tokens without the semicolons at the end, and without BEGIN and COMMIT around a script. */
static TokenList trim_statements(TokenList tokens, bool takes_writes) {
    Token *first = tokens.items, *last = &tokens.items[tokens.count - 1];
    bool is_enclosed = takes_writes && token_is_keyword_in(first, "begin start");
    while (is_enclosed && first < last && !token_is(first++, ";"))
        continue;
    while (last > first && (last->kind == TOKEN_END || token_is(last, ";") ||
                            (is_enclosed && token_is(last, "COMMIT"))))
        last--;
    return (TokenList){first, (int)(last - first) + 1};
}

/* Nothing but writes, and at the end perhaps a query. Anything else could outlast its rollback. */
static bool is_script_of_writes(TokenList tokens) {
    const Token *start = tokens.items;
    LIST_FOREACH (token, tokens) {
        if (!token_is(token, ";"))
            continue;
        if (!token_is_keyword_in(start, "insert replace update delete merge with"))
            return false;
        start = token + 1;
    }
    return token_is_keyword_in(start, "insert replace update delete merge with select");
}

static bool is_query(TokenList tokens) {
    return !has_at_top(tokens, "INTO") && !has_at_top(tokens, ";") &&
           (token_is(tokens.items, "(") ||
            token_is_keyword_in(tokens.items, "select with values table"));
}

/* False if it is plainly nothing that the job takes, or if a server is not to be asked. */
static bool read_unplanned(Subject *subject, bool takes_writes) {
    Schema *schema = subject->schema;
    const Source *source = subject->source;
    bool is_embedded = dialect_has(schema->dialect, IS_EMBEDDED);
    if (subject->problem.code == ERROR_TOO_COMPLEX ||
        subject->problem.code == ERROR_SECOND_STATEMENT ||
        (is_embedded && !lex(schema->arena, schema->dialect, source, source_span(source),
                             &(TokenList){0}, &(Error){0})))
        return false;
    TokenList tokens = trim_statements(
        lex_tolerantly(schema->arena, schema->dialect, source, source_span(source)), takes_writes);
    const Token *last = &tokens.items[tokens.count - 1];
    /* A comment that MySQL runs may be open at either end. */
    bool has_code_comment = strstr(source->text, "/*!") || strstr(source->text, "/*M!");
    Span whole = {has_code_comment ? 0 : tokens.items[0].span.start,
                  !has_code_comment         ? last->span.end
                  : token_is(last + 1, ";") ? last[1].span.start
                                            : source->length};
    subject->sql = print_span(schema->arena, source, whole);
    subject->staged = placeholders_number(schema->arena, schema->dialect, subject->sql);
    subject->offset = whole.start;
    subject->mentions = mentions_of_text(schema->arena, schema->catalog, subject->sql);
    subject->sorts = has_at_top(tokens, "ORDER") && is_query(tokens) &&
                     !has_at_top(tokens, "DELETE") && !has_at_top(tokens, "SET");
    if (subject->mentions.writes && takes_writes)
        return schema->is_written = is_script_of_writes(tokens);
    if (subject->mentions.writes && !is_embedded && subject->problem.kind == ERROR_UNMODELLED)
        error_hint(&subject->problem,
                   _("a server runs what is not modelled only if it changes no rows"));
    return is_embedded || (!subject->mentions.writes && is_query(tokens));
}

static void read_planned(Subject *subject) {
    const Query *query = subject->query;
    Schema *schema = subject->schema;
    subject->sql = subject->staged = query->sql;
    subject->offset = query->syntax->span.start;
    subject->width = query->width;
    subject->names = query->names;
    subject->sorts = query_sorts(query);
    subject->mentions = mentions_of_text(schema->arena, schema->catalog, subject->sql);
    /* A bare ? of a later statement goes on counting. */
    if (query->write)
        subject->staged = placeholders_number(schema->arena, schema->dialect, subject->sql);
}

bool subject_bind(Subject *subject, Schema *schema, const Source *source, bool takes_writes,
                  const Error *known, Error *error) {
    *subject = (Subject){source, .problem = *known, .schema = schema};
    if (known->kind == ERROR_NONE)
        subject->query =
            (takes_writes ? bind_statements : bind_source)(schema, source, &subject->problem);
    if (subject->query)
        read_planned(subject);
    else if (!read_unplanned(subject, takes_writes))
        return error_copy(error, &subject->problem);
    schema->reads_clock |= subject->mentions.clock != CLOCK_UNREAD;
    return true;
}

/* The last word */

static void admit(Subject *subject) {
    if (subject->problem.kind != ERROR_INPUT)
        return;
    Error mistake = subject->problem;
    subject->problem = (Error){0};
    error_at(&subject->problem, ERROR_UNMODELLED, mistake.source, mistake.span,
             _("this is valid in %s but not modelled"), subject->schema->dialect->title);
}

static bool refuse(const Subject *subject, const char *engine, const char *why, int offset,
                   Error *error) {
    if (subject->problem.kind == ERROR_INPUT)
        return error_copy(error, &subject->problem);
    int at = MIN(subject->offset + MAX(0, offset), subject->source->length);
    return error_at(error, ERROR_INPUT, subject->source, (Span){at, at + 1},
                    _("%s rejects this query: %s"), engine, why);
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
                 _("%s, and %s rejects the query: %s"), ours->message, engine_version(engine),
                 refusal->message);
    refuse(subject, engine_version(engine), refusal->message, refusal->span.start, error);
    const char *hint = dialect_has(dialect, SERVERS_ARE_TWO_PRODUCTS)
                           ? "if it is for another server, give --dialect mysql8 or mariadb"
                           : "if it is for another server, give --dialect postgres13 to postgres18";
    return error_hint(error, "%s", flags_or_plain(hint, ""));
}

static Type type_named(const Schema *schema, const char *name) {
    Type type = catalog_element_type(schema->arena, schema->catalog, name);
    return g_str_has_suffix(name, "[]") ? type_array_of(schema->arena, type) : type;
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
    subject->staged = prepared.sql;
    subject->shuffled =
        with_random_ties(schema->arena, schema->dialect, prepared.sql, server_takes, whole);
    return true;
}

/* Describes the last statement, once each has been prepared. */
static bool describe_script(Engine *sqlite, const char *sql, Arena *arena, Description *description,
                            Error *error) {
    const Source *source = source_from_text(arena, "", sql);
    g_auto(Splitter) splitter = {0};
    splitter_start(&splitter, engine_dialect(sqlite), source, error);
    for (SplitStatement statement; splitter_next(&splitter, &statement);) {
        if (!engine_describe(sqlite, print_span(arena, source, statement.span), arena, description,
                             error)) {
            error->span.start += statement.span.start;
            return false;
        }
    }
    return error->kind == ERROR_NONE;
}

static bool sqlite_takes(const char *sql, void *sqlite) {
    g_autoptr(Arena) arena = arena_new();
    return describe_script(sqlite, sql, arena, &(Description){0}, &(Error){0});
}

bool subject_vet(Subject *subject, Arena *arena, Engine *sqlite, Error *error) {
    Description description = {0};
    Error refusal = {0};
    bool may_write = subject->schema->is_written && subject->mentions.writes;
    if ((may_write ? describe_script : engine_describe)(sqlite, subject->sql, arena, &description,
                                                        &refusal) &&
        (description.is_query || may_write)) {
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
           refusal.kind != ERROR_NONE ? refusal.message : _("it does more than read"),
           refusal.span.start, error);
    return subject->query && error_hint(error, "%s", dialect_advice());
}

bool subject_database(const Subject *subject, Arena *arena, const Database *database,
                      Database *own) {
    if (database->schema != subject->schema)
        return (subject->is_migrated ? parameters_transfer
                                     : database_transfer)(subject->evaluator, arena, database, own);
    *own = *database;
    return true;
}
