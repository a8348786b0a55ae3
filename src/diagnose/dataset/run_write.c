/* A write on a data set: the tables that it can reach are read before and after, and it is undone.
 */
#include "diagnose/dataset/server.h"

#include "base/language.h"
#include "diagnose/dataset/load.h"
#include "diagnose/dataset/scan.h"
#include "reason/workspace/mentions.h"

/* How statements run on one kind of engine. */
typedef struct {
    DataSet *data;
    Arena *arena;
    Engine *server; /* NULL for SQLite */
    RunLimits limits;
} Writer;

static Run step(const Writer *writer, const char *sql, Trust trust) {
    if (writer->server)
        return server_step(writer->server, writer->arena, sql, writer->limits.deadline);
    return run_in_sandbox(writer->data, writer->arena, sql, trust, &writer->limits);
}

/* Those that it names, and all that views, triggers and foreign keys lead to from there. */
static TableList reachable_tables(const Schema *schema, Arena *arena, const char *sql) {
    Mentions mentions = mentions_of_text(arena, schema->catalog, sql);
    TableList tables = {0};
    LIST_FOREACH (table, schema->tables)
        if (mentions_has(&mentions, schema->catalog, (*table)->name))
            LIST_PUSH(arena, &tables, *table);
    return tables;
}

/* `rows` gets one result for each table. */
static Run read_tables(const Writer *writer, TableList tables, Result *rows) {
    for (int i = 0; i < tables.count; i++) {
        const char *name = store_sql_name(writer->arena, writer->data, tables.items[i]);
        Run run = step(writer, arena_printf(writer->arena, "SELECT * FROM %s", name), TRUST_OWN);
        if (run.status >= RUN_TIMED_OUT)
            return run;
        if (run.status != RUN_DONE)
            return run_stopped(writer->arena, RUN_UNSUPPORTED, -1, _("`%s` cannot be read: %s"),
                               name, run.message);
        rows[i] = run.result;
    }
    return (Run){RUN_DONE, .offset = -1};
}

/* What a commit would still refuse. */
static Run check_deferred_rules(const Writer *writer) {
    if (dialect_has(writer->data->dialect, POSTGRES))
        return step(writer, "SET CONSTRAINTS ALL IMMEDIATE", TRUST_OWN);
    if (writer->server || !sandbox_breaks_deferred_key(&writer->data->sandbox))
        return (Run){RUN_DONE, .offset = -1};
    Error *error = ARENA_NEW(writer->arena, Error);
    error_at(error, ERROR_CONSTRAINT, NULL, (Span){-1, -1}, "FOREIGN KEY constraint failed");
    return run_refused(writer->arena, error);
}

static Run write_and_compare(const Writer *writer, TextList statements, TableList tables) {
    Arena *arena = writer->arena;
    Result *before = ARENA_ARRAY(arena, Result, tables.count);
    Result *after = ARENA_ARRAY(arena, Result, tables.count);
    Run run = read_tables(writer, tables, before);
    LIST_FOREACH (sql, statements)
        if (run.status == RUN_DONE)
            run = step(writer, *sql, TRUST_QUERY);
    Run later = run.status == RUN_DONE ? check_deferred_rules(writer) : run;
    later = later.status == RUN_DONE ? read_tables(writer, tables, after) : later;
    if (later.status != RUN_DONE)
        return later;
    run.result.is_of_write = true;
    run.total = run.result.rows.count;
    for (int i = 0; i < tables.count; i++)
        result_note_table(arena, &run.result,
                          arena_strdup(arena, store_name_of(arena, tables.items[i])),
                          before[i].rows, after[i]);
    return run;
}

/* SQLite heeds foreign keys only if it is asked to. Their declarations are the contract here. */
static Run write_on_sqlite(const Writer *writer, TextList statements, TableList tables) {
    DataSet *data = writer->data;
    Error error = {0};
    sandbox_limit(&data->sandbox, TRUST_OWN, writer->limits.deadline, DATA_USUAL_MEBIBYTES);
    bool is_ours = load_detach(data, _("the database"), &error);
    sandbox_unlimit(&data->sandbox);
    if (!is_ours)
        return run_stopped(writer->arena, RUN_UNSUPPORTED, -1, "%s", error.message);
    const char *const STARTS[] = {"PRAGMA query_only = OFF", "PRAGMA foreign_keys = ON", "BEGIN"};
    const char *const ENDS[] = {"ROLLBACK", "PRAGMA query_only = ON"};
    Run run =
        ARRAY_ANY(sql, STARTS, G_N_ELEMENTS(STARTS), !sandbox_execute(&data->sandbox, "%s", *sql))
            ? run_stopped(writer->arena, RUN_UNSUPPORTED, -1, "%s",
                          sandbox_failure(&data->sandbox).message)
            : write_and_compare(writer, statements, tables);
    for (size_t i = 0; i < G_N_ELEMENTS(ENDS); i++)
        sandbox_execute(&data->sandbox, "%s", ENDS[i]);
    return run;
}

/* MyISAM and its kin cannot take a write back. */
static bool make_undoable(const Writer *writer, Error *error) {
    static const char LISTING[] =
        "SELECT CONCAT('ALTER TABLE `', REPLACE(table_name, '`', '``'), '` ENGINE = InnoDB, "
        "ROW_FORMAT = DYNAMIC')"
        " FROM information_schema.tables WHERE table_schema = DATABASE() AND engine <> 'InnoDB'";
    return dialect_has(writer->data->dialect, POSTGRES) ||
           server_execute_each(writer->server, server_list(writer->server, writer->arena, LISTING),
                               error);
}

static Run write_on_server(Writer *writer, const char *sql, TableList tables) {
    DataSet *data = writer->data;
    Arena *arena = writer->arena;
    const char *obstacle = data->live ? live_obstacle(data, arena, sql) : NULL;
    if (obstacle)
        return run_stopped(arena, RUN_UNSUPPORTED, -1,
                           _("a write runs on a copy, where `%s` is not as in the live database"),
                           obstacle);
    int64_t start = g_get_monotonic_time();
    Run run = server_prepare(data, arena, &sql);
    writer->limits.deadline = deadline_extended(writer->limits.deadline, seconds_since(start));
    const char *parameter = sql_first_parameter(arena, data->dialect, sql);
    if (run.status == RUN_DONE && parameter)
        return run_without_value(arena, parameter);
    if (run.status == RUN_DONE && data->live)
        run = live_copy(data, arena, tables, writer->limits.deadline);
    if (run.status != RUN_DONE)
        return run;
    writer->server = server_engine(data);
    Error error = {0};
    if (!make_undoable(writer, &error))
        return run_stopped(arena, RUN_UNSUPPORTED, -1, _("a write could not be taken back: %s"),
                           error.message);

    /* A rollback leaves the counters moved. */
    TextList counters = server_counters(data, writer->server, arena);
    run = step(writer, "BEGIN", TRUST_OWN);
    if (run.status == RUN_DONE)
        run = write_and_compare(writer, sql_statements(arena, data->dialect, sql), tables);
    server_step(writer->server, arena, "ROLLBACK", (Deadline){0});
    TextList moved = server_counters(data, writer->server, arena);
    LIST_REMOVE_IF(counter, &counters, text_list_has(moved, *counter));
    server_execute_each(writer->server, counters, &error);
    return run;
}

Run run_write(DataSet *data, Arena *arena, const char *sql, RunLimits limits) {
    const Schema *schema = store_schema(data);
    if (!schema)
        return run_stopped(arena, RUN_UNSUPPORTED, -1, "%s", data->catalog_error.message);
    TableList tables = reachable_tables(schema, arena, sql);
    limits.rows = INT_MAX - 1;
    Writer writer = {data, arena, .limits = limits};
    return dialect_has(data->dialect, IS_EMBEDDED)
               ? write_on_sqlite(&writer, sql_statements(arena, data->dialect, sql), tables)
               : write_on_server(&writer, sql, tables);
}
