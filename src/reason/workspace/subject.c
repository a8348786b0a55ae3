#include "reason/workspace/subject.h"

#include "base/source.h"
#include "base/words.h"
#include "reason/workspace/ties.h"
#include "sql/evaluator/transfer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/placeholders.h"
#include "sql/syntax/print.h"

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
    const Source *source = source_from_text(arena, "", sql);
    return has_at_top(lex_tolerantly(arena, dialect, source, source_span(source)), "ORDER");
}

static TokenList tokens_of(const Subject *subject, const char *sql) {
    Schema *schema = subject->schema;
    const Source *source = source_from_text(schema->arena, "", sql);
    return lex_tolerantly(schema->arena, schema->dialect, source, source_span(source));
}

/* So that a part can be cut out, and the other parameters keep their names. */
static const char *with_numbered_parameters(const Subject *subject) {
    Arena *arena = subject->schema->arena;
    PlaceholderList all =
        placeholders_find(arena, subject->schema->dialect, tokens_of(subject, subject->sql));
    EditList edits = {0};
    LIST_FOREACH (placeholder, all)
        edits_replace(arena, &edits, placeholder->token->span, placeholder->name);
    return edits_apply(arena, source_from_text(arena, "", subject->sql), edits);
}

static Mentions mentions_of_text(const Subject *subject, const char *sql) {
    Schema *schema = subject->schema;
    const Source *source = source_from_text(schema->arena, "", sql);
    return mentions_of(schema->arena, schema->catalog, source, source_span(source));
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
    subject->staged = with_numbered_parameters(subject);
    subject->offset = whole.start;
    subject->sorts = has_at_top(tokens, "ORDER");
    subject->mentions = mentions_of_text(subject, subject->sql);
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

/* With no plan */

/* Without the engine's word, only a few places tell a type. */
static void declare_other_parameters(const Subject *subject, const char *sql) {
    Schema *schema = subject->schema;
    TokenList tokens = tokens_of(subject, sql);
    PlaceholderList all = placeholders_find(schema->arena, schema->dialect, tokens);
    LIST_FOREACH (placeholder, all) {
        const Token *before = placeholder->token - (placeholder->token > tokens.items);
        TypeKind kind =
            token_is_keyword_in(before, "limit offset interval") ? TYPE_INTEGER : TYPE_ANY;
        int index = schema_parameter(schema, placeholder->name, type_plain(kind));
        schema->parameters->columns.items[index].is_loose |=
            strstr(subject->partial.removed, placeholder->name) != NULL;
    }
}

static bool computes_from(const Schema *schema, const Table *table, const Column *column) {
    return LIST_ANY(
        other, table->columns,
        other->queried &&
            catalog_mentions(schema->catalog, other->definition->syntax.generated, column->name));
}

static void mark_what_is_named(Schema *schema, const Mentions *mentions) {
    LIST_FOREACH (table, schema->tables)
        if (mentions_has(mentions, schema->catalog, (*table)->name))
            schema_use(schema, *table);
    LIST_FOREACH (table, schema->used) {
        if (*table == schema->parameters)
            continue;
        bool is_named = mentions_has(mentions, schema->catalog, (*table)->name);
        LIST_FOREACH (column, (*table)->columns) {
            column->is_loose |=
                mentions->has_star || mentions_has(mentions, schema->catalog, column->name);
            column->queried |= column->is_loose;
        }
        LIST_FOREACH (column, (*table)->columns) {
            column->is_loose |= computes_from(schema, *table, column) ||
                                (is_named && column == (*table)->columns.items);
            column->queried |= column->is_loose;
        }
    }
}

/* Dates on either side of the clock. */
static void add_constants(Arena *arena, const Mentions *mentions, ValueList *constants) {
    static const char *const MOMENTS[] = {"2024-01-03 11:59:30", "2023-12-24", "2023-11-01",
                                          "2022-06-01", "2024-03-01"};
    LIST_APPEND(arena, constants, mentions->constants);
    for (size_t i = 0; mentions->clock && i < G_N_ELEMENTS(MOMENTS); i++)
        LIST_PUSH(arena, constants, value_text(MOMENTS[i]));
}

/* Such as a partition that is read on its own, whose rows must lie within its bounds. */
static void loosen_unmodelled_tables(Schema *schema, ValueList *constants) {
    const Catalog *catalog = schema->catalog;
    LIST_FOREACH (table, schema->used) {
        const DdlStatement *cause = (*table)->definition->unmodelled;
        if (!cause)
            continue;
        Mentions bounds = mentions_of(schema->arena, catalog, catalog->source, cause->span);
        add_constants(schema->arena, &bounds, constants);
        LIST_FOREACH (column, (*table)->columns)
            column->is_loose = column->queried = true;
    }
}

void approximate_triggers(Schema *schema, ValueList *constants) {
    const Catalog *catalog = schema->catalog;
    for (int i = 0, count = schema->used.count; i < count; i++) {
        LIST_FOREACH (statement, schema->used.items[i]->definition->statements) {
            if ((*statement)->kind != DDL_TRIGGER)
                continue;
            Mentions mentions =
                mentions_of(schema->arena, catalog, catalog->source, (*statement)->span);
            /* One that fills other tables is best left to do so. */
            if (mentions.writes ||
                !LIST_ANY(word, mentions.words, keyword_in(*word, "raise signal assert")))
                continue;
            mentions.has_star = false;
            mark_what_is_named(schema, &mentions);
            add_constants(schema->arena, &mentions, constants);
        }
    }
}

void subject_approximate(Subject *subject, ValueList *constants) {
    Schema *schema = subject->schema;
    const char *sql = with_numbered_parameters(subject);
    subject->partial = partial_bind(schema, subject->source->name, sql);
    declare_other_parameters(subject, sql);
    LIST_FOREACH (view, schema->views)
        view->used |= mentions_has(&subject->mentions, schema->catalog, view->syntax->name.text);
    Mentions rest = mentions_of_text(subject, subject->partial.removed);
    mark_what_is_named(schema, &rest);
    add_constants(schema->arena, &rest, constants);
    loosen_unmodelled_tables(schema, constants);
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

static Type type_named(const Schema *schema, const char *name) {
    const char *dot = strrchr(name, '.');
    char *bare =
        arena_strndup(schema->arena, dot ? dot + 1 : name, strcspn(dot ? dot + 1 : name, "["));
    const CatalogType *own =
        catalog_find_type(schema->catalog, g_strstrip(g_strdelimit(bare, "\"", ' ')));
    Type type = type_of_column(schema->dialect, name, -1, -1);
    if (own && !g_str_has_suffix(name, "[]") && own->value.type.labels.count > 0) {
        type = type_plain(TYPE_TEXT);
        type.labels = own->value.type.labels;
    }
    return type;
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
        return refusal.kind == ERROR_INPUT ? refuse(subject, engine_version(whole_engine(whole)),
                                                    refusal.message, refusal.span.start, error)
                                           : error_copy(error, &refusal);
    admit(subject);
    for (int i = 0; i < prepared.types.count; i++) {
        int index = schema_parameter(schema, prepared.names.items[i],
                                     type_named(schema, prepared.types.items[i]));
        Column *parameter = &schema->parameters->columns.items[index];
        parameter->type_name = parameter->type_name ?: prepared.types.items[i];
    }
    subject->mentions = mentions_of_text(subject, subject->sql);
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
