/* The private database of a data set, and single statements on a server. */
#include "diagnose/dataset/server.h"

#include "base/assembly.h"
#include "base/language.h"
#include "base/regex.h"
#include "base/words.h"
#include "engine/schemas/reading.h"
#include "sql/syntax/parse.h"

/* One source, so that a refusal still points into the user's own file. */
static const Source *joined(Arena *arena, SourceList scripts, int from, int to) {
    Assembly assembly = {arena};
    for (int i = from; i < to; i++) {
        assembly_copy(&assembly, scripts.items[i], source_span(scripts.items[i]));
        assembly_write(&assembly, "\n;\n");
    }
    return assembly_finish(&assembly, _("the data"));
}

static bool start(DataSet *data, Error *error) {
    if (!data->throwaways)
        return error_set(error, ERROR_UNMODELLED, _("no server may be started"));
    if (!data->catalog)
        return error_copy(error, &data->catalog_error);
    Deadline deadline = data->sandbox.deadline;
    Engine *engine = throwaways_open(data->throwaways, data->dialect,
                                     (EngineOptions){.is_confined = true}, data->cancelled, error);
    if (!engine)
        return false;
    SourceList scripts = data->scripts;
    int trusted = data->distrusts_files ? MIN(1, scripts.count) : scripts.count;
    deadline.cancelled = data->cancelled;
    g_autoptr(WholeSchema) server =
        whole_open_filled(data->arena, data->catalog, engine,
                          joined(data->arena, scripts, 0, trusted), deadline, error);
    if (server &&
        (trusted == scripts.count ||
         whole_fill(server, joined(data->arena, scripts, trusted, scripts.count), deadline, error)))
        data->server = g_steal_pointer(&server);
    return data->server != NULL;
}

Engine *server_engine(DataSet *data) {
    if (!data->server && data->server_problem.kind == ERROR_NONE)
        start(data, &data->server_problem);
    return data->server ? whole_engine(data->server) : NULL;
}

/* What the account or the transaction may not do says nothing about the statement. */
static bool is_withheld(const Error *refusal) {
    return word_in(refusal->sqlstate, "42501 25006") ||
           regex_matches(refusal->message, "^Access denied|command denied");
}

Run server_refusal(Arena *arena, Error *refusal) {
    g_strlcpy(refusal->message,
              regex_replace_all(arena, refusal->message, "`?sqlattest_\\d{12}\\w*`?\\.", ""),
              sizeof refusal->message);
    if (!is_withheld(refusal))
        return run_refused(arena, refusal);
    Run run = run_stopped(arena, RUN_UNSUPPORTED, -1, "%s", refusal->message);
    run.is_withheld = true;
    return run;
}

Run server_step(Engine *engine, Arena *arena, const char *sql, Deadline deadline) {
    /* A live server keeps the time itself, which costs it no connection. */
    enum { GRACE_SECONDS = 2 };
    Run run = {RUN_DONE, .offset = -1};
    Error *error = ARENA_NEW(arena, Error);
    EngineStatus status = engine_run(
        engine, (Statement){sql},
        engine_options(engine).is_visitor ? deadline_extended(deadline, GRACE_SECONDS) : deadline,
        arena, &run.result, error);
    if (status == ENGINE_TIMED_OUT ||
        (deadline_passed(deadline) && engine_options(engine).is_visitor))
        return run_out_of_time(arena, deadline);
    if (status == ENGINE_DONE)
        return run;
    if (status != ENGINE_REJECTED)
        return run_stopped(arena, RUN_UNSUPPORTED, -1, "%s", error->message);
    if (error->kind == ERROR_SYSTEM)
        return run_stopped(arena, RUN_OUT_OF_MEMORY, -1, "%s", error->message);
    return server_refusal(arena, error);
}

TextList server_list(Engine *engine, Arena *arena, const char *sql) {
    TextList texts = {0};
    engine_select_texts(engine, sql, deadline_after(SCRIPT_SECONDS, NULL), arena, &texts,
                        &(Error){0});
    return texts;
}

bool server_execute_each(Engine *engine, TextList statements, Error *error) {
    return LIST_ALL(sql, statements,
                    !*sql ||
                        engine_execute(engine, *sql, deadline_after(SCRIPT_SECONDS, NULL), error));
}
