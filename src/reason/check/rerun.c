/*
 * A stored suite on an engine. Its INSERTs are read back into databases and never sent as they are,
 * so they fit any engine and stay in the scratch space, and a fault can be shrunk.
 */
#include "base/json.h"
#include "base/regex.h"
#include "base/source.h"
#include "reason/check/checker.h"
#include "reason/check/stored_suite.h"
#include "sql/evaluator/validity.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

typedef struct {
    Arena *arena;
    const Dialect *dialect; /* the suite's */
    const Source *source;
    TokenList tokens;
    const Token *at;
    Database *database;
} Reader;

static bool accept(Reader *reader, const char *text) {
    bool found = token_is(reader->at, text);
    reader->at += found;
    return found;
}

/* BLOB, STRING '::' bytea, or a number with an exponent. Anything else gives NULL. */
static Value unmodelled_literal(Arena *arena, const Token *first, const Token *end) {
    if (end - first == 1 && first->kind == TOKEN_BLOB)
        return value_from_hex(arena, first->text);
    if (end - first == 3 && first->kind == TOKEN_STRING && g_str_has_prefix(first->text, "\\x") &&
        token_is(first + 1, "::") && token_is(first + 2, "bytea"))
        return value_from_hex(arena, first->text + strlen("\\x"));
    bool is_negative = token_is(first, "-");
    const Token *number = first + is_negative;
    if (end - number == 1 && number->kind == TOKEN_NUMBER && strpbrk(number->text, "eE"))
        return value_real(g_ascii_strtod(number->text, NULL) * (is_negative ? -1 : 1));
    return value_null();
}

static bool evaluate_row(const Reader *reader, TextList expressions, Result *values) {
    Arena *arena = reader->arena;
    const char *sql = arena_printf(arena, "SELECT %s", text_list_join(arena, expressions, ", "));
    Schema *none =
        schema_load(arena, reader->dialect, source_from_text(arena, "", ""), &(Error){0});
    const Query *query = bind_source(none, source_from_text(arena, "row", sql), &(Error){0});
    Evaluator *evaluator = evaluator_new(none);
    Database empty = database_new(arena, none);
    return query && !none->parameters &&
           eval_first(evaluator, arena, &empty, query, values, &(bool){false}) == EVAL_DONE &&
           values->rows.count == 1 && values->width == expressions.count;
}

/* The comma or the bracket that ends a value. */
static const Token *end_of_value(const Reader *reader, const Token *at, const Token *closer) {
    while (at < closer && !token_is(at, ","))
        at = token_is(at, "(") ? &reader->tokens.items[at->closer + 1] : at + 1;
    return at;
}

/* The evaluator knows every other way to spell a value, so the rest are read as a query. */
static bool read_values(Reader *reader, ValueList *values) {
    const Token *closer = &reader->tokens.items[reader->at->closer];
    if (!token_is(reader->at, "(") || closer->kind == TOKEN_END)
        return false;
    Arena *arena = reader->arena;
    TextList expressions = {0};
    while (reader->at < closer) {
        const Token *end = end_of_value(reader, reader->at + 1, closer);
        Value literal = unmodelled_literal(arena, reader->at + 1, end);
        Span span = {reader->at->span.end, end->span.start};
        LIST_PUSH(arena, values, literal);
        LIST_PUSH(arena, &expressions,
                  value_is_null(literal) ? print_span(arena, reader->source, span) : "NULL");
        reader->at = end;
    }
    reader->at++;
    Result evaluated = {0};
    if (!evaluate_row(reader, expressions, &evaluated))
        return false;
    for (int i = 0; i < values->count; i++)
        if (value_is_null(values->items[i]))
            values->items[i] = evaluated.rows.items[0][i];
    return true;
}

static void admit(const Schema *schema, Type *type, const char *text) {
    LIST_PUSH(schema->arena, &type->labels, arena_strdup(schema->arena, text));
    type->prefix = type->prefix ?: type->labels.items[0];
}

static bool read_row(Reader *reader, const Table *table, IntList columns) {
    ValueList values = {0};
    if (!read_values(reader, &values) || values.count != columns.count)
        return false;
    Value *row = table->slot >= 0 ? database_add_row(reader->arena, reader->database, table) : NULL;
    for (int i = 0; row && i < columns.count; i++) {
        Column *column = &table->columns.items[columns.items[i]];
        Value value = values.items[i];
        /* An engine took it when the suite was made. */
        if (column->type.kind == TYPE_OPAQUE && value.kind == VALUE_TEXT &&
            !type_admits(&column->type, value))
            admit(reader->database->schema, &column->type, value.bytes);
        if (!type_adopt(reader->arena, &column->type, value, &row[columns.items[i]]))
            return false;
    }
    return true;
}

/* Another dialect may fold names that the suite's does not. */
static const char *take_name(Reader *reader) {
    const Token *token = reader->at;
    reader->at += token->kind != TOKEN_END;
    bool folds = !token->quote && dialect_has(reader->database->schema->dialect, FOLDS_NAMES);
    return folds ? arena_take(reader->arena, g_ascii_strdown(token->text, -1)) : token->text;
}

/* insert: [name '.'] name '(' names ')' [OVERRIDING SYSTEM VALUE] VALUES row (',' row)* */
static bool read_insert(Reader *reader) {
    const Schema *schema = reader->database->schema;
    const char *qualifier = NULL;
    const char *name = take_name(reader);
    if (accept(reader, ".")) {
        qualifier = name;
        name = take_name(reader);
    }
    const Table *table = schema_find_table(schema, qualifier, name);
    IntList columns = {0};
    while (table && accept(reader, columns.count == 0 ? "(" : ","))
        LIST_PUSH(reader->arena, &columns, table_find_column(schema, table, take_name(reader)));
    if (columns.count == 0 || LIST_HAS(columns, -1))
        return false;
    while (reader->at->kind != TOKEN_END && !accept(reader, "VALUES"))
        reader->at++;
    do {
        if (!read_row(reader, table, columns))
            return false;
    } while (accept(reader, ","));
    return true;
}

/* What stands around the INSERTs only puts off the checking of keys. */
static bool read_inserts(Reader *reader) {
    if (!lex(reader->arena, reader->dialect, reader->source, source_span(reader->source),
             &reader->tokens, &(Error){0}))
        return false;
    for (reader->at = reader->tokens.items; reader->at->kind != TOKEN_END;) {
        if (!accept(reader, "INSERT"))
            reader->at++;
        else if (!accept(reader, "INTO") || !read_insert(reader))
            return false;
    }
    return true;
}

/* Format 1 has values as they are held: CHAR(n) unpadded, an instant with no offset. */
static void show_as_engines_do(Arena *arena, const CheckedQuery *checked, Result *result) {
    ExprList columns = rel_output(checked->query->root);
    LIST_FOREACH (row, result->rows)
        for (int i = 0; i < MIN(result->width, checked->query->width); i++)
            (*row)[i] =
                type_show(arena, checked->schema->dialect, &columns.items[i]->type, (*row)[i]);
}

static bool read_parameters(Arena *arena, const json_t *json, Database *database) {
    const Table *table = database->schema->parameters;
    Value *row = table ? database_add_row(arena, database, table) : NULL;
    for (int i = 0; row && i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        const json_t *given = json_object_get(json, column->name);
        if (!given || !type_adopt(arena, &column->type, value_from_json(arena, given), &row[i]))
            return false;
    }
    return true;
}

static void doubt(Checker *checker, size_t index, const char *why) {
    if (!checker->doubt)
        checker->doubt = arena_printf(checker->arena, "case %zu %s in the dialect %s", index + 1,
                                      why, checker->checked->schema->dialect->name);
}

/* The server may have other settings than the case was made for, and then owes another result. */
static bool expects_rightly(const Checker *checker, const StoredSuite *suite, const json_t *test,
                            Database database) {
    Arena *arena = checker->batch;
    const CheckedQuery *checked = checker->checked;
    const json_t *settings = json_object_get(test, "settings");
    const char *clock = database.settings.clock;
    if (suite->dialect == dialect_get(checked->schema->dialect->id))
        database.settings =
            settings_named(arena, suite->dialect, member_text(settings, "collation"),
                           member_text(settings, "time_zone"));
    database.settings.clock = clock;
    Result stored = result_from_json(arena, json_object_get(test, "expected"));
    if (suite->format == 1)
        show_as_engines_do(arena, checked, &stored);
    Outcome outcome = eval_query(checked->evaluator, arena, &database, checked->query);
    return outcome.results.count == 1 && outcome_allows(&outcome, &stored, COMPARE_BAG);
}

static void add_case(Checker *checker, const StoredSuite *suite, size_t index) {
    Arena *arena = checker->batch;
    const json_t *test = json_array_get(suite->cases, index);
    const char *inserts = member_text(test, "inserts");
    Database database = database_new(arena, checker->checked->schema);
    database.settings.clock = stored_clock(checker->arena, test) ?: database.settings.clock;
    if (!inserts ||
        !read_inserts(&(Reader){arena, suite->dialect, source_from_text(arena, "inserts", inserts),
                                .database = &database}) ||
        !read_parameters(arena, json_object_get(test, "parameters"), &database) ||
        !database_complete(checker->checked->evaluator, arena, &database))
        doubt(checker, index, "is not a valid database");
    else if (!checker_add(checker, database) || !expects_rightly(checker, suite, test, database))
        doubt(checker, index, "expects a result that the query need not have");
}

/* The engine reads the schema as its own. Only PostgreSQL would take a `bytea` for bytes. */
static const char *schema_for(Arena *arena, const StoredSuite *suite, const Dialect *dialect) {
    return dialect == suite->dialect || dialect_has(dialect, ODD_VALUES_ARE_QUOTED)
               ? arena_strdup(arena, suite->schema)
               : regex_replace_all(arena, suite->schema, "(?i)\\bbytea\\b", "BLOB");
}

bool check_suite(Arena *arena, const Setup *setup, const Source *suite, Check *check,
                 Error *error) {
    json_auto_t *json = json_loadb(suite->text, (size_t)suite->length, JSON_ALLOW_NUL, NULL);
    StoredSuite stored = {0};
    if (!stored_suite_unpack(json, suite->name, &stored, error))
        return false;
    if (stored.is_recorded)
        return replay_recorded(arena, setup, &stored, check, error);
    Setup own = *setup;
    own.sides[0].schema = source_from_text(arena, "the suite's schema",
                                           schema_for(arena, &stored, own.sides[0].dialect));
    own.sides[0].query =
        source_from_text(arena, "the suite's query", arena_strdup(arena, stored.query));
    own.has_rows = true;
    g_auto(Checker) checker = {0};
    if (!checker_start(&checker, arena, &own, &(CheckOptions){.shows_progress = true}, check,
                       error)) {
        /* As under a trigger, which `gen` found to leave these rows alone. */
        bool can_replay = error->kind == ERROR_NONE && stored.format > 1 &&
                          engine_dialect(own.sides[0].engine) == stored.dialect;
        return can_replay ? replay_recorded(arena, setup, &stored, check, error)
                          : error->kind == ERROR_NONE;
    }
    checker.checked->expects_failures = true;
    size_t next = 0;
    for (; next < json_array_size(stored.cases) && checker_goes_on(&checker); next++)
        add_case(&checker, &stored, next);
    check->exhaustive = next == json_array_size(stored.cases);
    if (!check->exhaustive && deadline_passed(own.deadline) && !deadline_cancelled(own.deadline))
        checker.doubt = "time ran out before the end of the suite";
    return checker_finish(&checker);
}
