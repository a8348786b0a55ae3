#include "engine/staging/whole_state.h"

#include "base/json.h"
#include "base/source.h"
#include "engine/schemas/apply.h"
#include "engine/schemas/reading.h"
#include "engine/schemas/splitter.h"
#include "engine/staging/stage_text.h"
#include "sql/evaluator/script.h"
#include "sql/syntax/parse.h"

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

/* Building */

const char *whole_path_statement(const WholeSchema *whole, Arena *arena) {
    TextList names = {0};
    LIST_FOREACH (name, whole->path)
        LIST_PUSH(arena, &names, respell_name(arena, whole->catalog->dialect, *name));
    return arena_printf(arena, "SET search_path = %s", text_list_join(arena, names, ", "));
}

bool whole_set_path(const WholeSchema *whole, Engine *engine, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    return engine_execute(engine, whole_path_statement(whole, arena),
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

static bool set_up_session(const WholeSchema *whole, Engine *engine, Deadline deadline,
                           Error *error) {
    /* One that a session cannot make is about the server, and not about what a statement means. */
    LIST_FOREACH (setting, whole->session_settings)
        engine_execute(engine, arena_printf(whole->arena, "SET %s", *setting), deadline,
                       &(Error){0});
    return dialect_has(whole->catalog->dialect, SCHEMAS_ARE_DATABASES) ||
           whole_set_path(whole, engine, error);
}

static bool apply_script(WholeSchema *whole, Engine *engine, const Source *script,
                         ApplyPurpose purpose, Deadline deadline, Error *error) {
    Arena *arena = whole->arena;
    const Dialect *dialect = whole->catalog->dialect;
    ScriptNotes notes = {0};
    if (!script_apply(arena, engine, script, purpose, deadline, &notes, error))
        return false;
    whole->databases = notes.databases;
    if (dialect_has(dialect, IS_EMBEDDED))
        return engine_execute(engine, "PRAGMA foreign_keys = ON", deadline, error);
    whole->session_settings = notes.settings;
    return engine_restart(engine, deadline, error) &&
           set_up_session(whole, engine, deadline, error) &&
           (dialect_has(dialect, SCHEMAS_ARE_DATABASES) ||
            add_first_partitions(whole, engine, deadline, error));
}

bool whole_build(WholeSchema *whole, Engine *engine, Error *error) {
    Deadline deadline = deadline_after(SCRIPT_SECONDS, whole->cancelled);
    if (!apply_script(whole, engine, whole->catalog->source, APPLY_TO_STAGE, deadline, error))
        return false;
    whole->rewinds = list_rewinds(whole, engine, deadline);
    return true;
}

static WholeSchema *whole_new(Arena *arena, const Catalog *catalog, Engine *engine,
                              const atomic_bool *cancelled) {
    g_assert(!engine_address(engine) || engine_options(engine).is_confined);
    WholeSchema *whole = ARENA_MAKE(arena, WholeSchema, arena, catalog, cancelled, engine);
    whole->load_arena = arena_own(arena, arena_new(), (GDestroyNotify)arena_free);
    LIST_APPEND(arena, &whole->path, catalog->path);
    if (whole->path.count == 0)
        LIST_PUSH(arena, &whole->path, "public");
    return whole;
}

WholeSchema *whole_open(Arena *arena, const Catalog *catalog, Engine *engine,
                        const atomic_bool *cancelled, Error *error) {
    g_autoptr(WholeSchema) whole = whole_new(arena, catalog, engine, cancelled);
    return whole_build(whole, engine, error) ? g_steal_pointer(&whole) : NULL;
}

WholeSchema *whole_open_filled(Arena *arena, const Catalog *catalog, Engine *engine,
                               const Source *script, Deadline deadline, Error *error) {
    g_autoptr(WholeSchema) whole = whole_new(arena, catalog, engine, NULL);
    return apply_script(whole, engine, script, APPLY_TO_FILL, deadline, error)
               ? g_steal_pointer(&whole)
               : NULL;
}

bool whole_fill(WholeSchema *whole, const Source *script, Deadline deadline, Error *error) {
    ScriptNotes notes = {0};
    return script_apply(whole->arena, whole->engine, script, APPLY_TO_FILL, deadline, &notes,
                        error);
}

json_t *whole_share(WholeSchema *whole, Deadline deadline, Error *error) {
    int64_t bytes = 0;
    const char *space = engine_share(whole->engine, deadline, &bytes, error);
    return space ? json_pack("{s:s, s:I, s:o, s:o}", "space", space, "bytes", (json_int_t)bytes,
                             "databases", text_list_to_json(whole->databases), "settings",
                             text_list_to_json(whole->session_settings))
                 : NULL;
}

WholeSchema *whole_open_shared(Arena *arena, const Catalog *catalog, Engine *engine,
                               const json_t *record, Deadline deadline, Error *error) {
    g_autoptr(WholeSchema) whole = whole_new(arena, catalog, engine, NULL);
    whole->databases = member_texts(arena, record, "databases");
    whole->session_settings = member_texts(arena, record, "settings");
    return set_up_session(whole, engine, deadline, error) ? g_steal_pointer(&whole) : NULL;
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
    if (whole->has_tried_other || !address || whole->migration)
        return whole->other_collation;
    whole->has_tried_other = true;
    EngineOptions options = engine_options(whole->engine);
    options.other_collation = true;
    options.is_first = false;
    whole->other = engine_open_as(address, options,
                                  deadline_after(SCRIPT_SECONDS, whole->cancelled), &(Error){0});
    if (whole->other && whole_build(whole, whole->other, &(Error){0}))
        whole->other_collation = engine_settings(whole->other, whole->arena).collations;
    return whole->other_collation;
}

/* Rows */

void whole_drop_qualifiers(const WholeSchema *whole, Arena *arena, TokenList tokens,
                           EditList *edits) {
    const Catalog *catalog = whole->catalog;
    LIST_FOREACH (token, tokens) {
        if (!dialect_has(catalog->dialect, SCHEMAS_ARE_DATABASES) || token->kind == TOKEN_END ||
            !token_is(token + 1, ".") || !text_list_has(whole->databases, token->text))
            continue;
        const char *name = token[2].text;
        if (catalog_find_table(catalog, NULL, name) || catalog_find_view(catalog, name) ||
            catalog_has_routine(catalog, name))
            /* Blanks keep the place of an error right. */
            edits_replace(arena, edits, span_join(token->span, token[1].span),
                          arena_printf(arena, "%*s", token[1].span.end - token->span.start, ""));
    }
}

void whole_split(const WholeSchema *whole, Arena *arena, const char *text, TextList *statements) {
    const Source *source = source_from_text(arena, "inserts", text);
    Error ignored = {0};
    g_auto(Splitter) splitter = {0};
    splitter_start(&splitter, whole->catalog->dialect, source, &ignored);
    for (SplitStatement statement; splitter_next(&splitter, &statement);) {
        EditList edits = {0};
        whole_drop_qualifiers(whole, arena, statement.tokens, &edits);
        LIST_PUSH(arena, statements, edits_apply_within(arena, source, statement.span, edits));
    }
}

EngineStatus whole_insert(WholeSchema *whole, Deadline deadline, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    const Dialect *dialect = whole->catalog->dialect;
    const Protocol *protocol = protocol_of(dialect);
    /* SQLite minds if there is no transaction to end. */
    engine_execute(whole->loaded, "ROLLBACK", deadline, &(Error){0});

    TextList statements = {0};
    if (!protocol->rewinds_by_turns || whole->loads++ % 2 == 0)
        LIST_APPEND(arena, &statements, whole->rewinds);
    LIST_PUSH(arena, &statements, "BEGIN");
    LIST_PUSH(arena, &statements, protocol->before_rows);
    TextList changes =
        settings_statements(arena, dialect, whole->settings, SETTING_TIME_ZONE | SETTING_CLOCK);
    LIST_APPEND(arena, &statements, changes);
    LIST_FOREACH (table, whole->catalog->tables)
        if ((*table)->ignores_foreign_keys) /* and rollbacks */
            LIST_PUSH(arena, &statements,
                      arena_printf(arena, "DELETE FROM %s",
                                   respell_name(arena, dialect, (*table)->name)));
    whole_split(whole, arena, whole->inserts, &statements);
    LIST_PUSH(arena, &statements, protocol->after_rows[0]);
    LIST_PUSH(arena, &statements, protocol->after_rows[1]);
    EngineStatus status = ENGINE_DONE;
    LIST_FOREACH (sql, statements)
        if (*sql && status == ENGINE_DONE)
            status = engine_run(whole->loaded, (Statement){*sql}, deadline, arena, NULL, error);
    return status;
}

EngineStatus whole_load(WholeSchema *whole, const char *inserts, Settings settings,
                        Deadline deadline, Error *error) {
    bool is_other = whole->other_collation &&
                    strcmp(settings.collation->name, whole->other_collation->name) == 0;
    whole->loaded = is_other ? whole->other : whole->engine;
    if (inserts != whole->inserts) {
        arena_clear(whole->load_arena);
        whole->inserts = arena_strdup(whole->load_arena, inserts);
        whole->settings = settings;
    }
    whole->snapshot = NULL;
    return whole->migration ? whole_insert_and_migrate(whole, (TextList){0}, deadline, error)
                            : whole_insert(whole, deadline, error);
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

EngineStatus whole_snapshot(WholeSchema *whole, const Schema *schema, Deadline deadline,
                            Error *error) {
    if (whole->snapshot)
        return ENGINE_DONE;
    Snapshot *taken = ARENA_NEW(whole->load_arena, Snapshot);
    EngineStatus status =
        snapshot_take(whole->loaded, schema, deadline, whole->load_arena, taken, error);
    whole->snapshot = status == ENGINE_DONE ? taken : NULL;
    return status;
}

EngineStatus whole_write(WholeSchema *whole, const Schema *schema, const char *sql, int variation,
                         Deadline deadline, Arena *arena, Result *result, Error *error) {
    EngineStatus status = whole_snapshot(whole, schema, deadline, error);
    if (status != ENGINE_DONE)
        return status;
    TextList statements = {0};
    bool is_undone = false;
    whole_split(whole, arena, sql, &statements);
    start_statement(whole, variation, deadline);
    status = write_and_undo(whole->loaded, schema, *whole->snapshot, statements, deadline, arena,
                            result, &is_undone, error);
    end_statement(whole);
    if (!is_undone || LIST_ANY(table, whole->catalog->tables, (*table)->ignores_foreign_keys))
        whole_load(whole, whole->inserts, whole->settings, deadline_after(PREPARE_SECONDS, NULL),
                   &(Error){0});
    return status;
}
