/*
 * A suite that the evaluator cannot vouch for, on an engine of the same dialect.
 * It runs as it is written, on the whole schema, and a difference is shown as it is found.
 */
#include "base/source.h"
#include "reason/check/stored_suite.h"
#include "reason/workspace/fallback.h"

static const double CASE_SECONDS = 20;

typedef struct {
    Arena *arena;
    const StoredSuite *suite;
    WholeSchema *whole;
    const Schema *written; /* with all tables in use, if the suite is of a write */
    Prepared prepared;
    Comparison comparison;
    Deadline deadline;
    Check *check;
    Error *error;
} Replay;

static const char *statement_of(const Replay *replay, const json_t *test, const char *now) {
    Arena *arena = replay->arena;
    const json_t *parameters = json_object_get(test, "parameters");
    TextList literals = {0};
    LIST_FOREACH (name, replay->prepared.names) {
        g_autoptr(GString) literal = g_string_new(" ");
        value_write_literal(literal, value_from_json(arena, json_object_get(parameters, *name)),
                            replay->suite->dialect);
        LIST_PUSH(arena, &literals, arena_printf(arena, "%s ", literal->str));
    }
    return sql_with_values(arena, replay->suite->dialect, replay->prepared.sql,
                           replay->prepared.names, literals, now);
}

static Settings settings_of(const Replay *replay, const json_t *test, unsigned *named) {
    const char *zone = member_text(json_object_get(test, "settings"), "time_zone");
    const char *clock = stored_clock(replay->arena, test);
    Settings settings = settings_named(replay->arena, replay->suite->dialect, NULL, zone);
    settings.clock = clock ?: settings.clock;
    *named = (zone ? SETTING_TIME_ZONE : 0) | (clock ? SETTING_CLOCK : 0);
    return settings;
}

static void report(const Replay *replay, const Example *example, const char *sql, Result expected,
                   Result actual) {
    Arena *arena = replay->arena;
    const StoredSuite *suite = replay->suite;
    Discrepancy discrepancy =
        result_equal(&expected, &actual, COMPARE_BAG) ? DISCREPANCY_ORDER : DISCREPANCY_ROWS;
    TextList settings = settings_statements(arena, suite->dialect, example->database.settings,
                                            example->settings_needed);
    LIST_PUSH(arena, &settings, example->inserts);
    const char *script = arena_printf(arena, "%s\n;\nBEGIN;\n%s%s;\nROLLBACK;\n", suite->schema,
                                      text_list_join(arena, settings, ";\n"), sql);
    replay->check->verdict = CHECK_WRONG;
    replay->check->finding =
        ARENA_MAKE(arena, Defect, discrepancy, *example, expected, actual, .script = script,
                   .signature = discrepancy_name(discrepancy));
}

static void replay_case(const Replay *replay, size_t index) {
    Arena *arena = replay->arena;
    Check *check = replay->check;
    const json_t *test = json_array_get(replay->suite->cases, index);
    Example example = {.inserts = arena_strdup(arena, member_text_or_empty(test, "inserts"))};
    example.database.settings = settings_of(replay, test, &example.settings_needed);
    const Dialect *dialect = replay->suite->dialect;
    Settings settings = example.database.settings;
    const char *sql = statement_of(replay, test, staged_clock(arena, dialect, settings));
    Deadline deadline = deadline_within(replay->deadline, CASE_SECONDS);
    Result actual = {0}, expected = result_from_json(arena, json_object_get(test, "expected"));
    Error problem = {0};
    EngineStatus status =
        whole_load(replay->whole, example.inserts, example.database.settings, deadline, &problem);
    bool is_loaded = status == ENGINE_DONE;
    if (is_loaded && replay->written)
        status =
            whole_write(replay->whole, replay->written, sql, 0, deadline, arena, &actual, &problem);
    else if (is_loaded)
        status = whole_run(replay->whole, sql, 0, deadline, arena, &actual, &problem);
    if (is_loaded && status == ENGINE_REJECTED && problem.kind == ERROR_INPUT) {
        actual = (Result){.failure = {arena_strdup(arena, problem.sqlstate),
                                      arena_strdup(arena, problem.message)}};
    } else if (status == ENGINE_LOST) {
        error_copy(replay->error, &problem);
        return;
    } else if (status != ENGINE_DONE) {
        check->counts.rejected++;
        check->reason =
            check->reason
                ?: arena_printf(arena, "case %zu did not run: %s", index + 1, problem.message);
        return;
    }
    check->counts.compared++;
    if (!result_equal(&expected, &actual, replay->comparison))
        report(replay, &example,
               statement_of(replay, test, clock_literal(arena, dialect, settings.clock)), expected,
               actual);
}

static WholeSchema *open_whole(Arena *arena, const Setup *setup, const StoredSuite *suite,
                               const Catalog **loaded, Error *error) {
    Side side = setup->sides[0];
    if (engine_dialect(side.engine) != suite->dialect) {
        error_set(error, ERROR_INPUT,
                  "this suite records what %s did, and %s speaks another dialect",
                  suite->recorded_on ?: suite->dialect->title, engine_traits(side.engine)->name);
        return NULL;
    }
    const Source *schema =
        source_from_text(arena, "the suite's schema", arena_strdup(arena, suite->schema));
    const Catalog *catalog = *loaded = catalog_load(arena, suite->dialect, schema, error);
    if (!catalog)
        return NULL;
    return engine_address(side.engine)
               ? fallback_open_whole(&side, arena, setup, catalog, error)
               : whole_open(arena, catalog, side.engine, setup->deadline.cancelled, error);
}

/* Nothing tells which tables a write that is not modelled may change. */
static const Schema *schema_if_written(Arena *arena, const Catalog *catalog, const char *sql) {
    if (!mentions_of_text(arena, catalog, sql).writes)
        return NULL;
    Schema *schema = schema_new(arena, catalog);
    LIST_FOREACH (table, schema->tables)
        schema_use(schema, *table);
    return schema;
}

bool replay_recorded(Arena *arena, const Setup *setup, const StoredSuite *suite, Check *check,
                     Error *error) {
    const Catalog *catalog = NULL;
    g_autoptr(WholeSchema) whole = open_whole(arena, setup, suite, &catalog, error);
    if (!whole)
        return false;
    *check = (Check){CHECK_OK, .engine = arena_strdup(arena, engine_version(whole_engine(whole)))};
    if (suite->is_recorded)
        LIST_PUSH(arena, &check->warnings,
                  arena_printf(arena, "the expected results only record what %s did",
                               suite->recorded_on ?: "an engine"));
    const Schema *written = schema_if_written(arena, catalog, suite->query);
    bool sorts = !written && sql_sorts(arena, suite->dialect, suite->query);
    Replay replay = {arena,
                     suite,
                     whole,
                     written,
                     .deadline = setup->deadline,
                     .check = check,
                     .error = error,
                     .comparison = sorts ? COMPARE_LIST : COMPARE_BAG};
    Error refusal = {0};
    size_t next = 0;
    if (!whole_prepare(whole, arena, suite->query, &replay.prepared, &refusal))
        check->reason =
            arena_printf(arena, "%s rejects the query: %s", check->engine, refusal.message);
    else
        while (next < json_array_size(suite->cases) && !check->finding && error->kind == ERROR_NONE)
            replay_case(&replay, next++);
    check->exhaustive = next == json_array_size(suite->cases);
    if (check->finding)
        check->reason = NULL;
    else if (check->reason || check->counts.compared == 0)
        check->verdict = CHECK_UNKNOWN;
    if (check->verdict == CHECK_UNKNOWN && !check->reason)
        check->reason = "the suite has no case";
    return error->kind == ERROR_NONE;
}
