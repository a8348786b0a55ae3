/* The engine's word on a statement, and on the types of its parameters. */
#include "base/regex.h"
#include "base/source.h"
#include "base/words.h"
#include "engine/schemas/apply.h"
#include "engine/staging/whole_state.h"
#include "sql/syntax/placeholders.h"

/* A name such as $2 keeps its number, and others are counted. */
static int number_of(TextList names, const char *name) {
    return *name == '$' ? (int)MIN(g_ascii_strtoll(name + 1, NULL, 10), G_MAXUINT16)
                        : text_list_index(names, name) + 1;
}

/* Only the planner looks for the index of ON CONFLICT. Other faults may come from the NULLs. */
static bool check_arbiter(WholeSchema *whole, Arena *arena, const char *sql, int parameters,
                          Error *error) {
    TextList nulls = {0};
    while (nulls.count < parameters)
        LIST_PUSH(arena, &nulls, "NULL");
    Error refusal = {0};
    if (regex_matches(sql, "(?i)\\bCONFLICT\\b"))
        engine_execute(
            whole->engine,
            arena_printf(arena,
                         parameters ? "EXPLAIN EXECUTE trial (%s)" : "EXPLAIN EXECUTE trial%s",
                         text_list_join(arena, nulls, ", ")),
            deadline_after(PREPARE_SECONDS, whole->cancelled), &refusal);
    return strcmp(refusal.sqlstate, "42P10") != 0 || error_copy(error, &refusal);
}

static bool prepare_postgres(WholeSchema *whole, Arena *arena, Prepared *prepared, Error *error) {
    /* A domain's base type, and `bpchar` rather than `character`, which would cut a value. */
    static const char TYPES[] =
        "SELECT format_type(coalesce(nullif(typbasetype, 0), t.oid), -1)"
        " FROM pg_catalog.pg_prepared_statements, unnest(parameter_types) WITH ORDINALITY AS p "
        "(type, n),"
        " pg_catalog.pg_type AS t WHERE name = 'trial' AND t.oid = p.type ORDER BY n";
    const Dialect *dialect = whole->catalog->dialect;
    Deadline deadline = deadline_after(PREPARE_SECONDS, whole->cancelled);
    TextList numbers = {0}, declared = {0}, types = {0}, casts = {0};
    LIST_FOREACH (name, prepared->names) {
        int number = number_of(prepared->names, *name);
        /* As long as the name, so that the place of an error stays right. */
        LIST_PUSH(arena, &numbers, arena_printf(arena, "$%-*d", (int)strlen(*name) - 1, number));
        /* A number that is left out would have no type. */
        while (declared.count < MAX(number, 1))
            LIST_PUSH(arena, &declared, "text");
        declared.items[MAX(number, 1) - 1] = "unknown";
    }
    const char *start = declared.count == 0 ? "PREPARE trial AS "
                                            : arena_printf(arena, "PREPARE trial (%s) AS ",
                                                           text_list_join(arena, declared, ", "));
    const char *sql =
        sql_with_values(arena, dialect, prepared->sql, prepared->names, numbers, NULL);
    if (!engine_execute(whole->engine, "DEALLOCATE ALL", deadline, error) ||
        !engine_execute(whole->engine, arena_printf(arena, "%s%s", start, sql), deadline, error) ||
        (prepared->names.count > 0 &&
         !engine_select_texts(whole->engine, TYPES, deadline, arena, &types, error))) {
        error->span.start -= (int)strlen(start);
        return false;
    }
    if (!check_arbiter(whole, arena, sql, declared.count, error))
        return false;
    LIST_FOREACH (name, prepared->names) {
        const char *type = types.items[number_of(prepared->names, *name) - 1];
        LIST_PUSH(arena, &prepared->types, type);
        LIST_PUSH(arena, &casts, arena_printf(arena, "CAST(%s AS %s)", *name, type));
    }
    prepared->sql = sql_with_values(arena, dialect, prepared->sql, prepared->names, casts, NULL);
    return true;
}

static bool prepare_mysql(WholeSchema *whole, Arena *arena, const Prepared *prepared,
                          Error *error) {
    const Dialect *dialect = whole->catalog->dialect;
    TextList marks = {0};
    while (marks.count < prepared->names.count)
        LIST_PUSH(arena, &marks, "?");
    g_autoptr(GString) sql = g_string_new("PREPARE trial FROM ");
    value_write_literal(
        sql,
        value_text(sql_with_values(arena, dialect, prepared->sql, prepared->names, marks, NULL)),
        dialect);
    return engine_execute(whole->engine, sql->str,
                          deadline_after(PREPARE_SECONDS, whole->cancelled), error);
}

/*
 * A dump may leave out the search path, so the binder takes a bare name for a table in any schema.
 * The path grows only if the statement fails without, since it also says what operators mean.
 */
static void add_tables_to_path(WholeSchema *whole, TokenList tokens) {
    const Catalog *catalog = whole->catalog;
    for (const Token *token = tokens.items + 1; token < tokens.items + tokens.count - 1; token++) {
        g_autofree char *name =
            token->quote ? g_strdup(token->text) : g_ascii_strdown(token->text, -1);
        const CatalogTable *table = catalog_find_table(catalog, NULL, name);
        const DdlStatement *view = catalog_find_view(catalog, name);
        if ((table || view) && !token_is(token - 1, ".") && !token_is(token + 1, "."))
            text_list_add(whole->arena, &whole->path,
                          (table ? table->qualifier : view->qualifier.text) ?: "public");
    }
}

static void add_extensions_to_path(WholeSchema *whole) {
    TextList names = {0};
    engine_select_texts(
        whole->engine,
        "SELECT nspname::text FROM pg_extension JOIN pg_namespace AS n ON n.oid = extnamespace"
        " WHERE nspname <> 'pg_catalog' ORDER BY 1",
        deadline_after(PREPARE_SECONDS, whole->cancelled), whole->arena, &names, &(Error){0});
    LIST_FOREACH (name, names)
        text_list_add(whole->arena, &whole->path, *name);
}

static bool prepare_on_any_path(WholeSchema *whole, Arena *arena, TokenList tokens,
                                Prepared *prepared, Error *error) {
    Error refusal = {0};
    while (!prepare_postgres(whole, arena, prepared, &refusal)) {
        int known = whole->path.count;
        if (refusal.code == ERROR_NO_TABLE)
            add_tables_to_path(whole, tokens);
        else if (word_in(refusal.sqlstate, "42883 42704")) /* no such function, operator or type */
            add_extensions_to_path(whole);
        if (whole->path.count == known || !whole_set_path(whole, whole->engine, &(Error){0}))
            return error_copy(error, &refusal);
        refusal = (Error){0};
    }
    return true;
}

/* The parameters of prepared->sql have their names. */
static bool prepare_one(WholeSchema *whole, Arena *arena, Prepared *prepared, Error *error) {
    const Dialect *dialect = whole->catalog->dialect;
    TokenList tokens = lex_text(arena, dialect, prepared->sql);
    PlaceholderList placeholders = placeholders_find(arena, dialect, tokens);
    LIST_FOREACH (placeholder, placeholders)
        text_list_add(arena, &prepared->names, placeholder->name);
    switch (dialect->id) {
    case POSTGRES:
        return prepare_on_any_path(whole, arena, tokens, prepared, error);
    case MYSQL:
        return prepare_mysql(whole, arena, prepared, error);
    case SQLITE:
        return true;
    }
    g_assert_not_reached();
}

static bool prepare_each(WholeSchema *whole, Arena *arena, const char *script, Prepared *prepared,
                         Error *error) {
    TextList statements = {0}, texts = {0};
    whole_split(whole, arena, script, &statements);
    LIST_FOREACH (sql, statements) {
        Prepared part = {*sql};
        if (!prepare_one(whole, arena, &part, error)) {
            int offset = refusal_offset(*sql, error);
            error->span.start =
                offset < 0 ? -1 : offset + (int)((strstr(script, *sql) ?: script) - script);
            return false;
        }
        LIST_PUSH(arena, &texts, part.sql);
        for (int i = 0; i < part.names.count; i++) {
            if (part.types.count > 0 && !text_list_has(prepared->names, part.names.items[i]))
                LIST_PUSH(arena, &prepared->types, part.types.items[i]);
            text_list_add(arena, &prepared->names, part.names.items[i]);
        }
    }
    prepared->sql = text_list_join(arena, texts, "\n;\n");
    return true;
}

bool whole_prepare(WholeSchema *whole, Arena *arena, const char *sql, Prepared *prepared,
                   Error *error) {
    const Dialect *dialect = whole->catalog->dialect;
    const Source *source = source_from_text(arena, "", sql);
    TokenList tokens = lex_text(arena, dialect, sql);
    PlaceholderList placeholders = placeholders_find(arena, dialect, tokens);
    *prepared = (Prepared){0};
    EditList edits = {0};
    whole_drop_qualifiers(whole, arena, tokens, &edits);
    LIST_FOREACH (placeholder, placeholders)
        edits_replace(arena, &edits, placeholder->token->span, placeholder->name);
    Deadline deadline = deadline_after(PREPARE_SECONDS, NULL);
    if (whole->migration)
        whole_load(whole, "", settings_usual(settings_unknown(dialect)), deadline, &(Error){0});
    else
        engine_execute(whole->engine, "ROLLBACK", deadline, &(Error){0});
    return prepare_each(whole, arena, edits_apply(arena, source, edits), prepared, error);
}
