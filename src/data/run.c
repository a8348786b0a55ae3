#include "data/store.h"

#include "data/glance.h"

#define SAFE_INTEGER ((INT64_C(1) << 53) - 1)

static const char ONLY_READS[] = "only one statement that reads, such as SELECT, can run here";

static const char *code_name(int code) {
#define CODE(name) \
    { name, #name }
    static const struct {
        int code;
        const char *name;
    } NAMES[] = {
        CODE(SQLITE_BUSY),      CODE(SQLITE_LOCKED), CODE(SQLITE_NOMEM),   CODE(SQLITE_READONLY),
        CODE(SQLITE_INTERRUPT), CODE(SQLITE_IOERR),  CODE(SQLITE_CORRUPT), CODE(SQLITE_FULL),
        CODE(SQLITE_CANTOPEN),  CODE(SQLITE_SCHEMA), CODE(SQLITE_TOOBIG),  CODE(SQLITE_CONSTRAINT),
        CODE(SQLITE_MISMATCH),  CODE(SQLITE_AUTH),   CODE(SQLITE_RANGE),   CODE(SQLITE_NOTADB),
    };
#undef CODE
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        if (NAMES[i].code == (code & 0xFF))
            return NAMES[i].name;
    return "SQLITE_ERROR";
}

static Run stop(RunStatus status, const char *message, int offset) {
    return (Run){status, .message = message, .offset = offset};
}

static Run out_of_time(Deadline deadline) {
    return deadline_cancelled(deadline)
               ? stop(RUN_CANCELLED, "the query was stopped", -1)
               : stop(RUN_TIMED_OUT, "the query ran past its time limit", -1);
}

static Run out_of_memory(Arena *arena, const char *what, int mebibytes) {
    return stop(RUN_OUT_OF_MEMORY,
                arena_printf(arena, "%s more than the memory limit of %d MiB", what, mebibytes),
                -1);
}

/* `start` is the offset of the statement, and `status` is for a failure that is the SQL's own. */
static Run explain(DataSet *data, Arena *arena, RunStatus status, int start) {
    int code = sqlite3_errcode(data->db);
    int offset = sqlite3_error_offset(data->db);
    g_autofree char *message = g_utf8_make_valid(sqlite3_errmsg(data->db), -1);
    Run run = stop(status, arena_strdup(arena, message), offset < 0 ? -1 : start + offset);
    if (data->guard.refused)
        run = stop(RUN_FORBIDDEN,
                   arena_printf(arena, "%s is not allowed: %s", data->guard.refused, ONLY_READS),
                   MAX(run.offset, start));
    else if (code == SQLITE_INTERRUPT)
        run = out_of_time(data->guard.deadline);
    else if (code == SQLITE_NOMEM || code == SQLITE_IOERR_NOMEM)
        run = out_of_memory(arena, "the query's work takes", data->guard.mebibytes);
    else if (code == SQLITE_TOOBIG)
        run = out_of_memory(arena, "one value takes", MOST_VALUE_MEBIBYTES);
    run.code = code_name(code);
    return run;
}

/* The first parameter that has no value, or NULL. */
static const char *bind_parameters(const DataSet *data, Arena *arena, sqlite3_stmt *statement) {
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *written = sqlite3_bind_parameter_name(statement, i);
        const char *name = written ? written : arena_printf(arena, "?%d", i);
        const Parameter *given = NULL;
        LIST_FOREACH (parameter, data->parameters)
            if (strcmp(parameter->name, name) == 0)
                given = parameter;
        if (!given)
            return name;
        store_bind(statement, i, given->value);
    }
    return NULL;
}

static Run collect(DataSet *data, Arena *arena, sqlite3_stmt *statement, RunLimits limits) {
    const char *unbound = bind_parameters(data, arena, statement);
    if (unbound)
        return stop(
            RUN_UNSUPPORTED,
            arena_printf(arena, "the parameter %s has no value: write one in its place", unbound),
            -1);
    Run run = {RUN_DONE, store_columns(statement, arena), .offset = -1};
    size_t size = 0;
    int code = 0;
    /* One row more than is wanted tells that the result is cut short. */
    while (run.result.rows.count <= limits.rows && (code = sqlite3_step(statement)) == SQLITE_ROW) {
        size += store_take_row(statement, arena, &run.result);
        if (sqlite3_errcode(data->db) == SQLITE_NOMEM)
            return explain(data, arena, RUN_FAILED, 0);
        if (size >> 20 >= (size_t)limits.mebibytes)
            return out_of_memory(arena, "the result takes", limits.mebibytes);
    }
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        return explain(data, arena, RUN_FAILED, 0);
    run.total = run.result.rows.count;
    while (limits.count && code == SQLITE_ROW && (code = sqlite3_step(statement)) == SQLITE_ROW)
        run.total++;
    run.total = code == SQLITE_DONE ? run.total : -1;
    return run;
}

static Run run_sqlite(DataSet *data, Arena *arena, const char *sql, const RunLimits *limits) {
    const char *start = sql_skip_filler(sql);
    int length = sql_length_before_fence(start);
    const char *rest = NULL;
    g_autoptr(sqlite3_stmt) statement = NULL;
    if (sqlite3_prepare_v2(data->db, start, length, &statement, &rest) != SQLITE_OK)
        return explain(data, arena, RUN_REJECTED, (int)(start - sql));
    rest = sql_skip_filler(rest);
    if (*rest)
        return stop(RUN_FORBIDDEN, "only one statement can run at a time", (int)(rest - sql));
    if (!sqlite3_stmt_readonly(statement) || sqlite3_column_count(statement) == 0)
        return stop(RUN_FORBIDDEN, ONLY_READS, (int)(start - sql));
    return limits ? collect(data, arena, statement, *limits)
                  : (Run){RUN_DONE, store_columns(statement, arena), .offset = -1};
}

/* With NULL limits, the statement is only prepared. */
static Run attempt(DataSet *data, Arena *arena, const char *sql, const RunLimits *limits) {
    const char *start = sql_skip_filler(sql);
    if (!*start)
        return stop(RUN_REJECTED, "there is no statement", -1);
    if (sql_starts_with(start,
                        "INSERT|UPDATE|DELETE|REPLACE|CREATE|DROP|ALTER|ATTACH|DETACH|PRAGMA|"
                        "VACUUM|REINDEX|ANALYZE|TRUNCATE|COPY|GRANT"))
        return stop(RUN_FORBIDDEN,
                    arena_printf(arena, "%.*s is not allowed: %s",
                                 (int)strcspn(start, " \t\r\n;('\"/-"), start, ONLY_READS),
                    (int)(start - sql));
    if (limits && deadline_passed(limits->deadline))
        return out_of_time(limits->deadline);
    if (data->dialect->id != SQLITE)
        return run_foreign(data, arena, sql, !limits);
    guard_begin(&data->guard, limits ? limits->deadline : (Deadline){0},
                limits ? limits->mebibytes : RUN_USUAL_MEBIBYTES);
    data->guard.trust = TRUST_QUERY;
    Run run = run_sqlite(data, arena, sql, limits);
    guard_end(&data->guard);
    return run;
}

static Run timed(DataSet *data, Arena *arena, const char *sql, const RunLimits *limits) {
    gint64 began = g_get_monotonic_time();
    Run run = attempt(data, arena, sql, limits);
    run.seconds = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
    run.engine = data->dialect->id == SQLITE
                     ? arena_printf(arena, "SQLite %s", sqlite3_libversion())
                     : arena_printf(arena, "sqlattest's model of %s", data->dialect->title);
    return run;
}

Run data_run(DataSet *data, Arena *arena, const char *sql, RunLimits limits) {
    limits.rows = limits.rows > 0 ? limits.rows : RUN_USUAL_ROWS;
    limits.mebibytes = limits.mebibytes > 0 ? limits.mebibytes : RUN_USUAL_MEBIBYTES;
    Run run = timed(data, arena, sql, &limits);
    if (run.result.rows.count > limits.rows) {
        run.result.rows.count = limits.rows;
        run.status = RUN_CUT_SHORT;
        run.message = arena_printf(arena, "the result is cut short at the limit of %d row%s",
                                   limits.rows, limits.rows == 1 ? "" : "s");
    }
    return run;
}

Run data_prepare(DataSet *data, Arena *arena, const char *sql) {
    return timed(data, arena, sql, NULL);
}

static const char *run_status_name(RunStatus status) {
    static const char *const NAMES[] = {
        [RUN_DONE] = "done",
        [RUN_CUT_SHORT] = "cut_short",
        [RUN_REJECTED] = "rejected",
        [RUN_FAILED] = "failed",
        [RUN_FORBIDDEN] = "forbidden",
        [RUN_TIMED_OUT] = "timed_out",
        [RUN_CANCELLED] = "cancelled",
        [RUN_OUT_OF_MEMORY] = "out_of_memory",
        [RUN_UNSUPPORTED] = "unsupported",
    };
    return NAMES[status];
}

json_t *data_result_to_json(const Result *result) {
    json_t *object = result_to_json(result);
    const json_t *rows = json_object_get(object, "rows");
    for (size_t r = 0; r < json_array_size(rows); r++) {
        json_t *row = json_array_get(rows, r);
        for (size_t c = 0; c < json_array_size(row); c++) {
            json_int_t integer = json_integer_value(json_array_get(row, c));
            if (integer > SAFE_INTEGER || integer < -SAFE_INTEGER)
                json_array_set_new(
                    row, c,
                    json_pack("{so}", "integer", json_sprintf("%" JSON_INTEGER_FORMAT, integer)));
        }
    }
    return object;
}

json_t *run_to_json(const Run *run) {
    json_t *object = json_pack("{ss ss* sf ss* ss*}", "status", run_status_name(run->status),
                               "engine", run->engine, "elapsed_ms", run->seconds * 1000, "message",
                               run->message, "code", run->code);
    if (run->offset >= 0)
        json_object_set_new(object, "offset", json_integer(run->offset));
    if (run_has_result(run)) {
        json_object_update_new(object, data_result_to_json(&run->result));
        json_object_set_new(object, "cut_short", json_boolean(run->status == RUN_CUT_SHORT));
    }
    return object;
}
