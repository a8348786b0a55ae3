/* The dialects that SQLite does not speak, on the reference evaluator. */
#include "diagnose/dataset/store.h"

#include "base/language.h"
#include "base/regex.h"
#include "base/source.h"
#include "sql/evaluator/eval.h"

static Run stopped(Arena *arena, RunStatus status, const Error *error, const Source *query) {
    Run run = run_stopped(arena, status, error->source == query ? error->span.start : -1, "%s%s%s",
                          error->message, error->hint[0] ? "; " : "", error->hint);
    if (status == RUN_REJECTED)
        ((Error *)run.error)->code = error->code;
    return run;
}

static bool set_parameters(const DataSet *data, Database *database, Error *error) {
    const Table *table = database->schema->parameters;
    for (int i = 0; table && i < table->columns.count; i++) {
        const char *name = table->columns.items[i].name;
        int given = data->parameter_names.count - 1;
        while (given >= 0 && strcmp(data->parameter_names.items[given], name) != 0)
            given--;
        if (given < 0)
            return error_set(error, ERROR_UNMODELLED, _("the parameter %s has no value"), name);
        database_rows(database, table).items[0][i] = data->parameters[given];
    }
    return true;
}

/* These rows are compared with those of CSV files, whose readers drop the spaces that fill a
 * CHAR(n). */
static void drop_padding(Arena *arena, const Query *query, Result *result) {
    for (int i = 0; i < query->width; i++)
        LIST_FOREACH (row, result->rows)
            if (rel_output(query->root).items[i]->type.padded && (*row)[i].kind == VALUE_TEXT)
                (*row)[i] = value_text(regex_replace_all(arena, (*row)[i].bytes, " +\\z", ""));
}

static const char *present(Arena *arena) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return arena_take(arena, g_date_time_format(now, "%FT%TZ"));
}

Run run_on_model(DataSet *data, Arena *arena, const char *sql, bool only_prepare) {
    g_autoptr(Arena) scratch = arena_new();
    Error error = data->catalog_error;
    const Source *source = source_from_text(scratch, "query", sql);
    Schema *schema = data->catalog ? schema_new(scratch, data->catalog) : NULL;
    const Query *query = schema ? bind_statements(schema, source, &error) : NULL;
    /* A write passes on the columns that it does not name. */
    for (int i = 0; query && query->write && i < query->write->contents.count; i++)
        LIST_FOREACH (column, query->write->contents.items[i].table->columns)
            column->queried |= column->type.kind != TYPE_OPAQUE;
    if (!query || !schema_close(schema, &error))
        return stopped(arena, error.kind == ERROR_INPUT ? RUN_REJECTED : RUN_UNSUPPORTED, &error,
                       source);
    Result result = {query->width, query->names};
    if (only_prepare)
        return (Run){RUN_DONE, result_copy(arena, &result), .offset = -1};

    Database database = {0};
    if (!data_to_database(data, scratch, schema, MOST_EVALUATED_ROWS, &database, &error) ||
        !set_parameters(data, &database, &error))
        return stopped(arena, RUN_UNSUPPORTED, &error, source);
    database.settings.clock = data->clock ?: present(scratch);
    Evaluator *evaluator = evaluator_new(schema);
    EvalStatus status = eval_first(evaluator, scratch, &database, query, &result, &(bool){false});
    if (status == EVAL_DONE) {
        drop_padding(scratch, query, &result);
        return (Run){RUN_DONE, result_copy(arena, &result), .offset = -1,
                     .total = result.rows.count};
    }
    const char *problem = eval_query(evaluator, scratch, &database, query).problem;
    return run_stopped(arena, status == EVAL_FAILS ? RUN_FAILED : RUN_UNSUPPORTED, -1, "%s",
                       _(problem) ?: _("the evaluator cannot follow this query"));
}
