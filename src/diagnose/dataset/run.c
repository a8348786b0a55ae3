#include "diagnose/dataset/server.h"

#include "base/language.h"
#include "diagnose/dataset/scan.h"
#include "engine/sqlite/errors.h"
#include "engine/sqlite/text.h"
#include "engine/staging/stage_text.h"
#include "sql/syntax/lexer.h"

/* Past this, a double cannot tell an integer from its neighbour. */
#define SAFE_INTEGER ((INT64_C(1) << 53) - 1)

static const char ONLY_READS[] = N_("only one statement that reads, such as SELECT, can run here");
static const char ONLY_ROWS[] = N_("only statements that read or write rows can run here");
static const char WRITES[] = "INSERT UPDATE DELETE REPLACE MERGE";
static const char OTHER_STATEMENTS[] =
    "CREATE DROP ALTER ATTACH DETACH PRAGMA VACUUM REINDEX ANALYZE TRUNCATE COPY GRANT";

Run run_stopped(Arena *arena, RunStatus status, int offset, const char *format, ...) {
    g_autofree char *message = FORMAT_ARGUMENTS(format);
    ErrorCode code = status == RUN_TIMED_OUT       ? ERROR_OUT_OF_TIME
                     : status == RUN_OUT_OF_MEMORY ? ERROR_OUT_OF_MEMORY
                     : status == RUN_CANCELLED     ? ERROR_SYSTEM
                                                   : ERROR_INPUT;
    Error *error = ARENA_NEW(arena, Error);
    error_at(error, code, NULL, (Span){offset, offset}, "%s", message);
    return (Run){status, .message = arena_strdup(arena, message), .offset = offset, .error = error};
}

bool run_to_error(const Run *run, Error *error) {
    g_assert(run->error);
    return error_copy(error, run->error);
}

Run run_out_of_time(Arena *arena, Deadline deadline) {
    return deadline_cancelled(deadline)
               ? run_stopped(arena, RUN_CANCELLED, -1, _("the query was stopped"))
               : run_stopped(arena, RUN_TIMED_OUT, -1, _("the query ran past its time limit"));
}

Run run_refused(Arena *arena, const Error *refusal) {
    bool is_raised = error_is_raised_by_data(refusal) || error_is_raised_by_routine(refusal);
    return (Run){is_raised ? RUN_FAILED : RUN_REJECTED,
                 .message = text_valid(arena, refusal->message, -1),
                 .code = *refusal->sqlstate ? refusal->sqlstate : NULL,
                 .offset = MAX(refusal->span.start, -1), .error = refusal};
}

Run run_without_value(Arena *arena, const char *parameter) {
    return run_stopped(arena, RUN_UNSUPPORTED, -1,
                       _("the parameter %s has no value: write one in its place"), parameter);
}

static Run out_of_memory(Arena *arena, const char *what, int mebibytes) {
    return run_stopped(arena, RUN_OUT_OF_MEMORY, -1, _("%s more than the memory limit of %d MiB"),
                       what, mebibytes);
}

/* `start` is the offset of the statement, and `status` is for a failure that is the SQL's own. */
static Run explain(const Sandbox *sandbox, Arena *arena, RunStatus status, int start) {
    SqliteFailure failure = sandbox_failure(sandbox);
    int offset = failure.offset < 0 ? -1 : start + failure.offset;
    Run run = {status, .offset = offset};
    if (sandbox->denied) {
        run = run_stopped(arena, RUN_FORBIDDEN, MAX(offset, start), _("%s is not allowed: %s"),
                          _(sandbox->denied), _(ONLY_READS));
    } else if (failure.limit == HIT_INTERRUPT) {
        run = run_out_of_time(arena, sandbox->deadline);
    } else if (failure.limit == HIT_MEMORY_LIMIT) {
        run = out_of_memory(arena, _("the query's work takes"), sandbox->mebibytes);
    } else if (failure.limit == HIT_VALUE_LIMIT) {
        run = out_of_memory(arena, _("one value takes"), SANDBOX_VALUE_MEBIBYTES);
    } else {
        Error *error = ARENA_NEW(arena, Error);
        run.message = text_valid(arena, failure.message, -1);
        run.error = error;
        sqlite_read_error(error, run.message, offset);
    }
    run.code = failure.code;
    return run;
}

static Run collect(const DataSet *data, Cursor *cursor, Collector *collector, RunLimits limits) {
    Arena *arena = collector->arena;
    g_autofree char *unbound = cursor_bind_names(cursor, data->parameter_names.items,
                                                 data->parameters, data->parameter_names.count);
    if (unbound)
        return run_without_value(arena, unbound);
    /* One row more than is wanted tells that the result is cut short. */
    bool has_row = false;
    while (collector->result->rows.count <= limits.rows && (has_row = cursor_step(cursor))) {
        cursor_read_row(cursor, collector);
        if (sandbox_failure(&data->sandbox).limit == HIT_MEMORY_LIMIT)
            return explain(&data->sandbox, arena, RUN_FAILED, 0);
        if (collector->size >> 20 >= (size_t)limits.mebibytes)
            return out_of_memory(arena, _("the result takes"), limits.mebibytes);
    }
    if (cursor->failed)
        return explain(&data->sandbox, arena, RUN_FAILED, 0);
    int64_t total = collector->result->rows.count;
    while (limits.count && has_row && (has_row = cursor_step(cursor)))
        total++;
    if (cursor->failed && sandbox_failure(&data->sandbox).limit == HIT_NO_LIMIT)
        return explain(&data->sandbox, arena, RUN_FAILED, 0);
    return (Run){RUN_DONE, *collector->result, .offset = -1,
                 .total = has_row || cursor->failed ? -1 : total};
}

static Run run_sqlite(DataSet *data, Arena *arena, const char *sql, bool may_write,
                      const RunLimits *limits) {
    const char *start = sql_skip_filler(sql);
    const char *rest = NULL;
    g_auto(Cursor) cursor =
        cursor_open(&data->sandbox, start, sql_length_before_fence(start), &rest);
    if (cursor.failed)
        return explain(&data->sandbox, arena, RUN_REJECTED, (int)(start - sql));
    rest = sql_skip_filler(rest);
    if (*rest)
        return run_stopped(arena, RUN_FORBIDDEN, (int)(rest - sql),
                           _("only one statement can run at a time"));
    Result result = {0};
    Collector collector = {arena, &result, .is_unbounded = true};
    cursor_read_names(&cursor, &collector);
    /* A write that got past this would still meet PRAGMA query_only. */
    if (!may_write && (!cursor_is_read_only(&cursor) || result.width == 0))
        return run_stopped(arena, RUN_FORBIDDEN, (int)(start - sql), "%s", _(ONLY_READS));
    return limits ? collect(data, &cursor, &collector, *limits)
                  : (Run){RUN_DONE, result, .offset = -1};
}

static Run limited(DataSet *data, Arena *arena, const char *sql, Trust trust, bool may_write,
                   const RunLimits *limits) {
    sandbox_limit(&data->sandbox, trust, limits ? limits->deadline : (Deadline){0},
                  limits ? limits->mebibytes : RUN_USUAL_MEBIBYTES);
    Run run = run_sqlite(data, arena, sql, may_write, limits);
    sandbox_unlimit(&data->sandbox);
    return run;
}

Run run_in_sandbox(DataSet *data, Arena *arena, const char *sql, Trust trust,
                   const RunLimits *limits) {
    return limited(data, arena, sql, trust, true, limits);
}

/* Choosing where it runs. Below, NULL limits only prepare the statement. */

static Run forbid(Arena *arena, const char *sql, const char *start, const char *rule) {
    return run_stopped(arena, RUN_FORBIDDEN, (int)(start - sql), _("%.*s is not allowed: %s"),
                       (int)strcspn(start, " \t\r\n;('\"/-"), start, _(rule));
}

static Run attempt_on_sqlite(DataSet *data, Arena *arena, const char *sql, bool writes,
                             const RunLimits *limits) {
    if (!writes)
        return limited(data, arena, sql, TRUST_QUERY, false, limits);
    if (limits)
        return run_write(data, arena, sql, *limits);
    Run run = limited(data, arena, sql, TRUST_QUERY, true, NULL);
    TextList statements = sql_statements(arena, data->dialect, sql);
    for (int i = 0;
         statements.count > 1 && i < statements.count && (i == 0 || run.status == RUN_DONE); i++) {
        run = limited(data, arena, statements.items[i], TRUST_QUERY, true, NULL);
        if (run.offset >= 0 && run.error)
            ((Error *)run.error)->span.start = run.offset +=
                (int)(strstr(sql, statements.items[i]) - sql);
    }
    return run;
}

/* A server takes any kind of statement, so only those that start as a query does get there. */
static Run attempt_on_server(DataSet *data, Arena *arena, const char *sql, bool writes,
                             const RunLimits *limits) {
    if (writes)
        return limits ? run_write(data, arena, sql, *limits) : server_prepare(data, arena, &sql);
    TextList statements = sql_statements(arena, data->dialect, sql);
    TokenList tokens = lex_text(arena, data->dialect, sql);
    const Token *first = LIST_FIND(token, tokens, !token_is(token, "("));
    if (statements.count != 1 || !token_is_keyword_in(first, "select with values table"))
        return run_on_model(data, arena, sql, true).status == RUN_REJECTED
                   ? run_on_model(data, arena, sql, true)
                   : forbid(arena, sql, sql + first->span.start, ONLY_ROWS);
    return server_query(data, arena, statements.items[0], limits ? *limits : (RunLimits){0});
}

/* Those of a generated database. */
static const char *with_parameters(const DataSet *data, Arena *arena, const char *sql) {
    TextList values = {0};
    for (int i = 0; i < data->parameter_names.count; i++) {
        g_autoptr(GString) literal = g_string_new(NULL);
        value_write_literal(literal, data->parameters[i], data->dialect);
        LIST_PUSH(arena, &values, arena_strdup(arena, literal->str));
    }
    return values.count > 0
               ? sql_with_values(arena, data->dialect, sql, data->parameter_names, values, NULL)
               : sql;
}

/* MySQL 8 and MariaDB each lack syntax and functions of the other, and either may be installed. */
static bool may_be_the_other_servers(const DataSet *data, const Run *run) {
    return (data->dialect->releases & ON_MYSQL) == ON_MYSQL && run->error &&
           (run->error->code == ERROR_SYNTAX || run->error->code == ERROR_NO_FUNCTION);
}

/* The evaluator needs no server to start, so it has the first word where no server has the rows. */
static Run attempt_foreign(DataSet *data, Arena *arena, const char *sql, bool writes,
                           const RunLimits *limits) {
    Run modelled =
        data->is_served ? (Run){RUN_UNSUPPORTED} : run_on_model(data, arena, sql, !limits);
    modelled.engine = arena_printf(arena, _("sqlattest's model of %s"), data->dialect->title);
    bool wants_server =
        modelled.status == RUN_UNSUPPORTED || (modelled.status == RUN_REJECTED && !limits);
    if (!data->is_served && !(wants_server && server_engine(data))) {
        if (modelled.status != RUN_UNSUPPORTED || !data->throwaways)
            return modelled;
        Run stopped = run_stopped(arena, RUN_UNSUPPORTED, modelled.offset,
                                  _("%s; a server could run it, but %s"), modelled.message,
                                  data->server_problem.message);
        stopped.engine = modelled.engine;
        return stopped;
    }
    Run run = attempt_on_server(data, arena, with_parameters(data, arena, sql), writes, limits);
    Engine *engine = data->live && !writes ? data->live : server_engine(data);
    run.engine = engine ? arena_strdup(arena, engine_version(engine)) : modelled.engine;
    if (engine == data->live || !may_be_the_other_servers(data, &run))
        return run;
    Run second = run_on_model(data, arena, sql, !limits);
    if (second.status == RUN_UNSUPPORTED)
        second.message =
            arena_printf(arena, _("%s refuses it, but other servers of this dialect may not: %s"),
                         run.engine, run.message);
    second.engine = modelled.engine;
    return second.status == RUN_REJECTED ? run : second;
}

/* What may change shared rows runs on a copy, whose loading is not the statement's time. */
static Run attempt_shared(DataSet *data, Arena *arena, const char *sql, bool writes,
                          const RunLimits *limits) {
    Run run =
        writes ? (Run){.is_withheld = true} : attempt_foreign(data, arena, sql, false, limits);
    if (!run.is_withheld)
        return run;
    int64_t start = g_get_monotonic_time();
    DataSet *copy = shared_copy(data);
    if (!copy)
        return run_stopped(
            arena,
            data->copy_problem.code == ERROR_OUT_OF_MEMORY ? RUN_OUT_OF_MEMORY : RUN_UNSUPPORTED,
            -1, _("the statement needs a copy of the data, but %s"), data->copy_problem.message);
    RunLimits later = limits ? *limits : (RunLimits){0};
    later.deadline = deadline_extended(later.deadline, seconds_since(start));
    return attempt_foreign(copy, arena, sql, writes, limits ? &later : NULL);
}

static Run attempt(DataSet *data, Arena *arena, const char *sql, const RunLimits *limits) {
    sql = sql_without_transaction(arena, data->dialect, sql);
    const char *start = sql_skip_filler(sql);
    if (!*start)
        return run_stopped(arena, RUN_REJECTED, -1, _("there is no statement"));
    bool takes_writes = !limits || limits->writes;
    bool writes = sql_writes(data->dialect, sql);
    if (sql_starts_with(start, OTHER_STATEMENTS) ||
        (!takes_writes && (writes || sql_starts_with(start, WRITES))))
        return forbid(arena, sql, start, takes_writes ? ONLY_ROWS : ONLY_READS);
    TextList statements = writes ? sql_statements(arena, data->dialect, sql) : (TextList){0};
    LIST_FOREACH (statement, statements)
        if (!sql_writes(data->dialect, *statement) && !sql_starts_with(*statement, "SELECT WITH"))
            return forbid(arena, sql, strstr(sql, *statement), ONLY_ROWS);
    if (limits && deadline_passed(limits->deadline))
        return run_out_of_time(arena, limits->deadline);
    if (data->loader.load)
        return attempt_shared(data, arena, sql, writes, limits);
    return (dialect_has(data->dialect, IS_EMBEDDED) ? attempt_on_sqlite : attempt_foreign)(
        data, arena, sql, writes, limits);
}

static Run timed(DataSet *data, Arena *arena, const char *sql, const RunLimits *limits) {
    gint64 began = g_get_monotonic_time();
    Run run = attempt(data, arena, sql, limits);
    run.seconds = seconds_since(began);
    if (dialect_has(data->dialect, IS_EMBEDDED))
        run.engine = arena_printf(arena, "SQLite %s", sqlite_linked_version());
    run.engine = run.engine ?: data->dialect->title;
    return run;
}

Run data_run(DataSet *data, Arena *arena, const char *sql, RunLimits limits) {
    limits.rows = limits.rows > 0 ? limits.rows : RUN_USUAL_ROWS;
    limits.mebibytes = limits.mebibytes > 0 ? limits.mebibytes : RUN_USUAL_MEBIBYTES;
    Run run = timed(data, arena, sql, &limits);
    if (run.result.rows.count > limits.rows) {
        run.result.rows.count = limits.rows;
        run.status = RUN_CUT_SHORT;
        run.message = arena_printf(arena, _("the result is cut short at the limit of %s"),
                                   count_of(arena, limits.rows, "%s row", "%s rows"));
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

static const char *fault_name(const Error *error) {
    switch (error->code) {
    case ERROR_SYNTAX:
        return "syntax";
    case ERROR_NO_FUNCTION: /* PostgreSQL has that code for a clash of types too */
        return g_str_has_prefix(error->message, "operator ") ? "other" : "name";
    case ERROR_NO_TABLE:
    case ERROR_NO_COLUMN:
    case ERROR_NO_USING_COLUMN:
    case ERROR_AMBIGUOUS_COLUMN:
        return "name";
    case ERROR_CONSTRAINT:
        return "constraint";
    default:
        return "other";
    }
}

json_t *data_result_to_json(const Result *result) {
    json_t *object = result_to_json(
        &(Result){result->width, result->names, result->rows, .failure = result->failure});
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

/* A write may change a million rows. */
static json_t *first_rows_to_json(Result rows) {
    enum { SHOWN_ROWS = 100 };
    int total = rows.rows.count;
    rows.rows.count = MIN(total, SHOWN_ROWS);
    json_t *json = data_result_to_json(&rows);
    json_object_set_new(json, "total", json_integer(total));
    return json;
}

static json_t *changes_to_json(const Result *result) {
    g_autoptr(Arena) arena = arena_new();
    json_t *changes = json_array();
    LIST_FOREACH (change, result->changes) {
        Result removed, added;
        change_split(arena, change, &removed, &added);
        json_array_append_new(changes, json_pack("{ss so so}", "table", change->name, "removed",
                                                 first_rows_to_json(removed), "added",
                                                 first_rows_to_json(added)));
    }
    return changes;
}

json_t *run_to_json(const Run *run) {
    json_t *object = json_pack("{ss ss* sf ss* ss*}", "status", run_status_name(run->status),
                               "engine", run->engine, "elapsed_ms", run->seconds * 1000, "message",
                               run->message, "code", run->code);
    if (run->status == RUN_REJECTED || run->status == RUN_FAILED)
        json_object_set_new(object, "kind", json_string(fault_name(run->error)));
    if (run->offset >= 0)
        json_object_set_new(object, "offset", json_integer(run->offset));
    if (run_has_result(run)) {
        json_object_update_new(object, data_result_to_json(&run->result));
        if (run->result.is_of_write)
            json_object_set_new(object, "changes", changes_to_json(&run->result));
        json_object_set_new(object, "cut_short", json_boolean(run->status == RUN_CUT_SHORT));
    }
    return object;
}
