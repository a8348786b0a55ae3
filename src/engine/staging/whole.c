#include "engine/staging/whole.h"

#include "base/source.h"
#include "base/words.h"
#include "engine/schemas/apply.h"
#include "engine/schemas/reading.h"
#include "engine/schemas/splitter.h"
#include "engine/staging/stage_text.h"
#include "engine/staging/writing.h"
#include "sql/evaluator/script.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/placeholders.h"

enum { PREPARE_SECONDS = 20 };

/* What each dialect runs around the rows and the statement. NULL is nothing. */
typedef struct {
    const char *before_rows;
    const char *after_rows[2];
    const char *after_statement; /* a failure spoils a transaction of PostgreSQL's */
    const char *variations[2];
    const char *list_rewinds; /* yields the statements that put its sequences at their start */
    bool rewinds_by_turns; /* tests cannot rewind, so a result that turns on it is to be unsteady */
} Protocol;

static const Protocol *protocol_of(const Dialect *dialect) {
#define OFF(name) "set_config('enable_" name "', 'off', true)"
    static const Protocol POSTGRES_PROTOCOL = {
        .after_rows = {"SET CONSTRAINTS ALL IMMEDIATE", "SAVEPOINT loaded"},
        .after_statement = "ROLLBACK TO loaded",
        .list_rewinds = "SELECT 'SELECT setval(seqrelid, seqstart, false) FROM pg_sequence'::text",
        .variations = {
            "SELECT " OFF("indexscan") "," OFF("bitmapscan") "," OFF("nestloop") "," OFF("sort"),
            "SELECT " OFF("seqscan") "," OFF("hashagg") "," OFF("hashjoin")}};
#undef OFF
    static const Protocol MYSQL_PROTOCOL = {
        "SET foreign_key_checks = 1",
        .list_rewinds =
            "SELECT IF(table_type = 'SEQUENCE',"
            "          CONCAT('ALTER SEQUENCE `', table_name, '` RESTART'),"
            "          CONCAT('ALTER TABLE `', table_name, '` AUTO_INCREMENT = 1'))"
            " FROM information_schema.tables AS t WHERE table_schema = DATABASE()"
            " AND (table_type = 'SEQUENCE' OR auto_increment IS NOT NULL AND EXISTS"
            "  (SELECT 1 FROM information_schema.triggers WHERE trigger_schema = DATABASE()"
            "   AND LOCATE(t.table_name, action_statement)))",
        .rewinds_by_turns = true};
    static const Protocol SQLITE_PROTOCOL = {"PRAGMA defer_foreign_keys = ON",
                                             {"PRAGMA defer_foreign_keys = OFF"}};
    switch (dialect->id) {
    case POSTGRES:
        return &POSTGRES_PROTOCOL;
    case MYSQL:
        return &MYSQL_PROTOCOL;
    case SQLITE:
        return &SQLITE_PROTOCOL;
    }
    g_assert_not_reached();
}

struct WholeSchema {
    Arena *arena;
    const Catalog *catalog;
    const atomic_bool *cancelled;
    Engine *engine;
    Engine *loaded; /* that one or the other */
    TextList databases;
    TextList path;
    TextList rewinds;
    int loads;

    /* Of the rows that were loaded last */
    Arena *load_arena;
    const char *inserts;
    Settings settings;
    const Snapshot *snapshot; /* NULL until a write needs it */

    bool has_tried_other;
    Engine *other;
    const NamedCollation *other_collation;
};

/* Building */

static bool set_path(const WholeSchema *whole, Engine *engine, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    TextList names = {0};
    LIST_FOREACH (name, whole->path)
        LIST_PUSH(arena, &names, respell_name(arena, whole->catalog->dialect, *name));
    return engine_execute(
        engine, arena_printf(arena, "SET search_path = %s", text_list_join(arena, names, ", ")),
        deadline_after(PREPARE_SECONDS, whole->cancelled), error);
}

/* A rollback does not take a sequence back, and a trigger may draw from one. */
static TextList list_rewinds(const WholeSchema *whole, Engine *engine, Deadline deadline) {
    const Protocol *protocol = protocol_of(whole->catalog->dialect);
    TextList statements = {0};
    if (protocol->list_rewinds && LIST_ANY(each, whole->catalog->script, each->kind == DDL_TRIGGER))
        engine_select_texts(engine, protocol->list_rewinds, deadline, whole->arena, &statements,
                            &(Error){0});
    return statements;
}

/* Once here, so that no load has to. */
static bool add_first_partitions(const WholeSchema *whole, Engine *engine, Deadline deadline,
                                 Error *error) {
    LIST_FOREACH (table, whole->catalog->tables) {
        const char *sql = table_first_partition(whole->arena, whole->catalog->dialect, *table);
        if (sql && !engine_execute(engine, sql, deadline, error))
            return false;
    }
    return true;
}

static bool build(WholeSchema *whole, Engine *engine, Error *error) {
    Arena *arena = whole->arena;
    const Dialect *dialect = whole->catalog->dialect;
    Deadline deadline = deadline_after(SCRIPT_SECONDS, whole->cancelled);
    ScriptNotes notes = {0};
    if (!script_apply(arena, engine, whole->catalog->source, APPLY_TO_STAGE, deadline, &notes,
                      error))
        return false;
    whole->databases = notes.databases;
    if (dialect_has(dialect, IS_EMBEDDED))
        return engine_execute(engine, "PRAGMA foreign_keys = ON", deadline, error);
    if (!engine_restart(engine, deadline, error))
        return false;
    /* One that a session cannot make is about the server, and not about what a statement means. */
    LIST_FOREACH (setting, notes.settings)
        engine_execute(engine, arena_printf(arena, "SET %s", *setting), deadline, &(Error){0});
    whole->rewinds = list_rewinds(whole, engine, deadline);
    return dialect_has(dialect, SCHEMAS_ARE_DATABASES) ||
           (set_path(whole, engine, error) && add_first_partitions(whole, engine, deadline, error));
}

WholeSchema *whole_open(Arena *arena, const Catalog *catalog, Engine *engine,
                        const atomic_bool *cancelled, Error *error) {
    g_assert(!engine_address(engine) || engine_options(engine).is_confined);
    g_autoptr(WholeSchema) whole =
        ARENA_MAKE(arena, WholeSchema, arena, catalog, cancelled, engine);
    whole->load_arena = arena_own(arena, arena_new(), (GDestroyNotify)arena_free);
    LIST_APPEND(arena, &whole->path, catalog->path);
    if (whole->path.count == 0)
        LIST_PUSH(arena, &whole->path, "public");
    return build(whole, engine, error) ? g_steal_pointer(&whole) : NULL;
}

void whole_close(WholeSchema *whole) {
    if (!whole)
        return;
    g_clear_pointer(&whole->other, engine_close);
    if (engine_options(whole->engine).is_confined)
        engine_close(whole->engine);
}

Engine *whole_engine(const WholeSchema *whole) {
    return whole->engine;
}

const NamedCollation *whole_other_collation(WholeSchema *whole) {
    const char *address = engine_address(whole->engine);
    if (whole->has_tried_other || !address)
        return whole->other_collation;
    whole->has_tried_other = true;
    EngineOptions options = engine_options(whole->engine);
    options.other_collation = true;
    options.is_first = false;
    whole->other = engine_open_as(address, options,
                                  deadline_after(SCRIPT_SECONDS, whole->cancelled), &(Error){0});
    if (whole->other && build(whole, whole->other, &(Error){0}))
        whole->other_collation = engine_settings(whole->other, whole->arena).collations;
    return whole->other_collation;
}

/* Rows */

/* The scratch space stands for each of MySQL's databases. */
static void drop_qualifiers(const WholeSchema *whole, Arena *arena, TokenList tokens,
                            EditList *edits) {
    const Catalog *catalog = whole->catalog;
    LIST_FOREACH (token, tokens) {
        if (!dialect_has(catalog->dialect, SCHEMAS_ARE_DATABASES) || token->kind == TOKEN_END ||
            !token_is(token + 1, ".") || !text_list_has(whole->databases, token->text))
            continue;
        const char *name = token[2].text;
        if (catalog_find_table(catalog, NULL, name) || catalog_find_view(catalog, name) ||
            catalog_has_routine(catalog, name))
            edits_replace(arena, edits, span_join(token->span, token[1].span), "");
    }
}

static void add_script(const WholeSchema *whole, Arena *arena, const char *text,
                       TextList *statements) {
    const Source *source = source_from_text(arena, "inserts", text);
    Error ignored = {0};
    g_auto(Splitter) splitter = {0};
    splitter_start(&splitter, whole->catalog->dialect, source, &ignored);
    for (SplitStatement statement; splitter_next(&splitter, &statement);) {
        EditList edits = {0};
        drop_qualifiers(whole, arena, statement.tokens, &edits);
        LIST_PUSH(arena, statements, edits_apply_within(arena, source, statement.span, edits));
    }
}

EngineStatus whole_load(WholeSchema *whole, const char *inserts, Settings settings,
                        Deadline deadline, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    const Dialect *dialect = whole->catalog->dialect;
    const Protocol *protocol = protocol_of(dialect);
    bool is_other = whole->other_collation &&
                    strcmp(settings.collation->name, whole->other_collation->name) == 0;
    whole->loaded = is_other ? whole->other : whole->engine;
    if (inserts != whole->inserts) {
        arena_clear(whole->load_arena);
        whole->inserts = arena_strdup(whole->load_arena, inserts);
        whole->settings = settings;
    }
    whole->snapshot = NULL;
    /* SQLite minds if there is no transaction to end. */
    engine_execute(whole->loaded, "ROLLBACK", deadline, &(Error){0});

    TextList statements = {0};
    if (!protocol->rewinds_by_turns || whole->loads++ % 2 == 0)
        LIST_APPEND(arena, &statements, whole->rewinds);
    LIST_PUSH(arena, &statements, "BEGIN");
    LIST_PUSH(arena, &statements, protocol->before_rows);
    TextList changes =
        settings_statements(arena, dialect, settings, SETTING_TIME_ZONE | SETTING_CLOCK);
    LIST_APPEND(arena, &statements, changes);
    LIST_FOREACH (table, whole->catalog->tables)
        if ((*table)->ignores_foreign_keys) /* and rollbacks */
            LIST_PUSH(arena, &statements,
                      arena_printf(arena, "DELETE FROM %s",
                                   respell_name(arena, dialect, (*table)->name)));
    add_script(whole, arena, inserts, &statements);
    LIST_PUSH(arena, &statements, protocol->after_rows[0]);
    LIST_PUSH(arena, &statements, protocol->after_rows[1]);
    EngineStatus status = ENGINE_DONE;
    LIST_FOREACH (sql, statements)
        if (*sql && status == ENGINE_DONE)
            status = engine_run(whole->loaded, (Statement){*sql}, deadline, arena, NULL, error);
    return status;
}

static void start_statement(const WholeSchema *whole, int variation, Deadline deadline) {
    const Protocol *protocol = protocol_of(whole->catalog->dialect);
    int choice = variation % ((int)G_N_ELEMENTS(protocol->variations) + 1);
    if (choice > 0 && protocol->variations[choice - 1])
        engine_execute(whole->loaded, protocol->variations[choice - 1], deadline, &(Error){0});
}

static void end_statement(const WholeSchema *whole) {
    const Protocol *protocol = protocol_of(whole->catalog->dialect);
    if (protocol->after_statement)
        engine_execute(whole->loaded, protocol->after_statement,
                       deadline_after(PREPARE_SECONDS, NULL), &(Error){0});
}

EngineStatus whole_run(WholeSchema *whole, const char *sql, int variation, Deadline deadline,
                       Arena *arena, Result *result, Error *error) {
    start_statement(whole, variation, deadline);
    EngineStatus status =
        engine_run(whole->loaded, (Statement){sql}, deadline, arena, result, error);
    end_statement(whole);
    return status;
}

EngineStatus whole_write(WholeSchema *whole, const Schema *schema, const char *sql, int variation,
                         Deadline deadline, Arena *arena, Result *result, Error *error) {
    if (!whole->snapshot) {
        Snapshot *taken = ARENA_NEW(whole->load_arena, Snapshot);
        EngineStatus status =
            snapshot_take(whole->loaded, schema, deadline, whole->load_arena, taken, error);
        if (status != ENGINE_DONE)
            return status;
        whole->snapshot = taken;
    }
    TextList statements = {0};
    bool is_undone = false;
    add_script(whole, arena, sql, &statements);
    start_statement(whole, variation, deadline);
    EngineStatus status = write_and_undo(whole->loaded, schema, *whole->snapshot, statements,
                                         deadline, arena, result, &is_undone, error);
    end_statement(whole);
    if (!is_undone || LIST_ANY(table, whole->catalog->tables, (*table)->ignores_foreign_keys))
        whole_load(whole, whole->inserts, whole->settings, deadline_after(PREPARE_SECONDS, NULL),
                   &(Error){0});
    return status;
}

/* Statements */

/* A name such as $2 keeps its number, and others are counted. */
static int number_of(TextList names, const char *name) {
    return *name == '$' ? (int)MIN(g_ascii_strtoll(name + 1, NULL, 10), G_MAXUINT16)
                        : text_list_index(names, name) + 1;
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
        LIST_PUSH(arena, &numbers, arena_printf(arena, "$%d", number));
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
        !engine_select_texts(whole->engine, TYPES, deadline, arena, &types, error)) {
        error->span.start -= (int)strlen(start);
        return false;
    }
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
        if (whole->path.count == known || !set_path(whole, whole->engine, &(Error){0}))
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
    add_script(whole, arena, script, &statements);
    LIST_FOREACH (sql, statements) {
        Prepared part = {*sql};
        if (!prepare_one(whole, arena, &part, error)) {
            error->span.start += (int)((strstr(script, *sql) ?: script) - script);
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
    drop_qualifiers(whole, arena, tokens, &edits);
    LIST_FOREACH (placeholder, placeholders)
        edits_replace(arena, &edits, placeholder->token->span, placeholder->name);
    engine_execute(whole->engine, "ROLLBACK", deadline_after(PREPARE_SECONDS, NULL), &(Error){0});
    return prepare_each(whole, arena, edits_apply(arena, source, edits), prepared, error);
}
