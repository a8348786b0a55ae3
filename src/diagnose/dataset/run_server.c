/* Queries on a server. Each has a transaction of its own, which is taken back. */
#include "diagnose/dataset/server.h"

#include "diagnose/dataset/scan.h"

/* A prepared statement tells MySQL's columns only as it runs, which with no rows is quick. */
static const double DESCRIBE_SECONDS = 2;

Run server_prepare(DataSet *data, Arena *arena, const char **sql) {
    if (!server_engine(data))
        return run_stopped(arena, RUN_UNSUPPORTED, -1, "%s", data->server_problem.message);
    Prepared prepared = {0};
    Error *error = ARENA_NEW(arena, Error);
    if (whole_prepare(data->server, arena, *sql, &prepared, error)) {
        *sql = prepared.sql;
        return (Run){RUN_DONE, .offset = -1};
    }
    if (error->kind == ERROR_INPUT)
        return server_refusal(arena, error);
    /* A statement that would not stop has cost the session. The rows are still there. */
    engine_restart(server_engine(data), deadline_after(DESCRIBE_SECONDS, data->cancelled),
                   &(Error){0});
    return run_stopped(arena, RUN_UNSUPPORTED, -1, "%s", error->message);
}

/* The server sends no more rows than are wanted, so a query with very many is quick too. */
static Run fetch(Engine *engine, Arena *arena, const char *sql, int rows, Deadline deadline) {
    static const char CURSOR[] = "DECLARE wanted NO SCROLL CURSOR FOR ";
    if (!dialect_has(engine_dialect(engine), POSTGRES)) {
        server_step(engine, arena, arena_printf(arena, "SET sql_select_limit = %d", rows),
                    deadline);
        Run run = server_step(engine, arena, sql, deadline);
        server_step(engine, arena, "SET sql_select_limit = DEFAULT", (Deadline){0});
        return run;
    }
    server_step(engine, arena, "SET LOCAL cursor_tuple_fraction = 1", deadline);
    Run run = server_step(engine, arena, arena_printf(arena, "%s%s", CURSOR, sql), deadline);
    if (run.status == RUN_DONE)
        return server_step(engine, arena, arena_printf(arena, "FETCH %d wanted", rows), deadline);
    if (run.offset < 0)
        return run;
    Error *error = arena_copy(arena, run.error, sizeof *run.error);
    error->span.start = error->span.end = run.offset - (int)strlen(CURSOR);
    return run_refused(arena, error);
}

/* Counting each column makes the server compute it. The list of names lets two have one name. */
static Run count_rows(Engine *engine, Arena *arena, const char *sql, Run first, Deadline deadline) {
    TextList names = {0};
    while (names.count < first.result.width)
        LIST_PUSH(arena, &names, arena_printf(arena, "c%d", names.count));
    Run run = server_step(
        engine, arena,
        arena_printf(
            arena, "WITH counted_rows (%s) AS (%s\n) SELECT count(*), count(%s) FROM counted_rows",
            text_list_join(arena, names, ", "), sql, text_list_join(arena, names, "), count(")),
        deadline);
    if (run.status == RUN_DONE)
        first.total = run.result.rows.items[0]->integer;
    return run.status == RUN_FAILED ? run : first;
}

Run server_query(DataSet *data, Arena *arena, const char *sql, RunLimits limits) {
    int64_t start = g_get_monotonic_time();
    if (limits.rows == 0)
        limits.deadline = deadline_after(DESCRIBE_SECONDS, data->cancelled);
    Run run = data->live ? live_begin(data, arena, &sql, limits.deadline)
                         : server_prepare(data, arena, &sql);
    if (run.status != RUN_DONE)
        return run;
    const char *parameter = sql_first_parameter(arena, data->dialect, sql);
    Engine *engine = data->live ?: server_engine(data);
    if (!data->live) {
        /* The start of a server is not the query's time. */
        limits.deadline = deadline_extended(limits.deadline, seconds_since(start));
        server_step(engine, arena, "BEGIN", limits.deadline);
    }
    if (!parameter)
        run = fetch(engine, arena, sql, limits.rows + (limits.rows > 0), limits.deadline);
    else if (limits.rows > 0)
        run = run_without_value(arena, parameter);
    run.total = run.result.rows.count <= limits.rows ? run.result.rows.count : -1;
    if (run.total < 0 && limits.count)
        run = count_rows(engine, arena, sql, run, limits.deadline);
    server_step(engine, arena, "ROLLBACK", (Deadline){0});
    return run;
}
