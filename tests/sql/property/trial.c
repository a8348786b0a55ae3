#include "sql/property/trial.h"

#include "base/source.h"
#include "reason/datagen/generator.h"
#include "reason/datagen/shrink.h"
#include "sql/evaluator/script.h"

#include <stdlib.h>

enum { MOST_ROWS = 5, ENGINE_SECONDS = 60 };

typedef struct {
    const Query *query;
    bool accepted;
    bool had_rows;
    bool disagreed;
} Probe;

typedef struct {
    Findings *findings;
    Arena *arena;
    Schema *schema;
    Evaluator *evaluator;
    Domains *domains;
    LIST(Probe) probes;
    Probe *probe; /* the one being tried */
    Outcome expected;
    Result actual;
} Trial;

const char *show_rows(Arena *arena, const Result *result) {
    json_t *json = result_to_json(result);
    char *text = json_dumps(json_object_get(json, result_fails(result) ? "error" : "rows"),
                            JSON_REAL_PRECISION(12));
    const char *rows = arena_strdup(arena, text);
    free(text);
    json_decref(json);
    return rows;
}

bool run_script(Engine *engine, const char *script, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    g_auto(GStrv) statements = g_strsplit(script, ";\n", -1);
    for (char **sql = statements; *sql && **sql; sql++)
        if (engine_run(engine, (Statement){*sql}, deadline_after(ENGINE_SECONDS, NULL), arena, NULL,
                       error) != ENGINE_DONE)
            return false;
    return true;
}

Engine *trial_open_engine(const char *kind, TestServer **server) {
    g_auto(GStrv) words = g_strsplit(kind, " ", 2);
    g_autofree char *address = g_strdup(g_getenv("SQLATTEST_ENGINE"));
    Error error = {0};
    if (!address && strcmp(kind, "sqlite") != 0) {
        *server = test_server_start(words[0]);
        address = g_strdup(test_server_address(*server));
    }
    if (*server && words[1]) {
        g_autoptr(Engine) first = engine_open(address, (Deadline){0}, &error);
        g_autofree char *create = g_strdup_printf(
            "CREATE DATABASE linguistic TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE '%s';\n",
            words[1]);
        g_assert_true(first && run_script(first, create, &error));
        g_autofree char *host = g_path_get_dirname(address);
        g_free(address);
        address = g_strconcat(host, "/linguistic", NULL);
    }
    Engine *engine =
        address ? engine_open(address, (Deadline){0}, &error) : engine_open_embedded(&error);
    g_assert_cmpstr(error.message, ==, "");
    return engine;
}

static void note(const char *event, const Error *error, const char *sql) {
    if (g_test_verbose())
        g_test_message("%s: %s: %s", event, error->message, sql);
}

/* The engine checks every key, so this also tests the model of the schema. */
static bool load(Trial *trial, Arena *arena, const Database *database, Error *error) {
    const Dialect *dialect = trial->schema->dialect;
    g_autoptr(GString) script = g_string_new(dialect->suspend_keys);
    LIST_FOREACH (table, trial->schema->tables)
        g_string_append_printf(script, "DELETE FROM %s;\n", (*table)->name);
    g_string_append(script, dialect->resume_keys);
    g_string_append(script, database_script(trial->evaluator, arena, database));
    return run_script(trial->findings->engine, script->str, error);
}

static bool ask_engine(Trial *trial, Arena *arena) {
    Engine *engine = trial->findings->engine;
    const char *sql = trial->probe->query->sql;
    Error error = {0};
    EngineStatus status = engine_run(engine, (Statement){sql}, deadline_after(ENGINE_SECONDS, NULL),
                                     arena, &trial->actual, &error);
    /* An error that the outcome does not need may come of the order in which an engine works. */
    if (trial->expected.status == EVAL_FAILS && error_is_raised_by_data(&error)) {
        trial->actual = (Result){.failure = {"", ""}};
        return true;
    }
    if (status != ENGINE_DONE)
        note("refused", &error, sql);
    return status == ENGINE_DONE;
}

static bool agrees(const Trial *trial) {
    return outcome_allows(&trial->expected, &trial->actual,
                          trial->probe->query->order_shows ? COMPARE_LIST : COMPARE_BAG);
}

static bool disagrees_on(Arena *arena, const Database *database, void *context) {
    Trial *trial = context;
    trial->expected = eval_query(trial->evaluator, arena, database, trial->probe->query);
    return trial->expected.status <= EVAL_FAILS && load(trial, arena, database, &(Error){0}) &&
           ask_engine(trial, arena) && !agrees(trial);
}

static void record_disagreement(Trial *trial, const Database *database) {
    Arena *arena = trial->findings->arena;
    Shrinker shrinker = {trial->domains, trial->evaluator, .shows = disagrees_on, .context = trial};
    Database small = shrink_rows(&shrinker, trial->arena, database);
    bool repeats = disagrees_on(trial->arena, &small, trial);
    const char *schema = trial->schema->catalog->source->text;
    const char *query = trial->probe->query->sql;
    const char *view =
        trial->schema->views.count > 0 && strstr(query, "v1") ? strstr(schema, "CREATE VIEW") : "";
    Mismatch found = {arena_printf(arena, "%s%s", view, query)};
    found.report = arena_printf(arena, "%s%s%s;\n-- the evaluator has %s\n-- the engine has    %s",
                                schema, database_script(trial->evaluator, arena, &small), query,
                                show_rows(arena, &trial->expected.results.items[0]),
                                repeats ? show_rows(arena, &trial->actual)
                                        : "another result, but not every time");
    LIST_PUSH(arena, &trial->findings->disagreements, found);
    trial->probe->disagreed = true;
    load(trial, trial->arena, database, &(Error){0});
}

static void try_probe(Trial *trial, const Database *database) {
    g_autoptr(Arena) arena = arena_new();
    Tally *tally = &trial->findings->tally;
    trial->expected = eval_query(trial->evaluator, arena, database, trial->probe->query);
    tally->undecided += trial->expected.status >= EVAL_UNSURE;
    if (trial->expected.status > EVAL_FAILS || !ask_engine(trial, arena))
        return;
    tally->compared++;
    tally->failed += trial->expected.status == EVAL_FAILS;
    trial->probe->accepted = true;
    trial->probe->had_rows |= trial->actual.rows.count > 0;
    if (!agrees(trial))
        record_disagreement(trial, database);
}

static void try_database(Trial *trial, const Database *database) {
    Error error = {0};
    if (!load(trial, trial->arena, database, &error)) {
        g_test_message("%s\n%s%s", error.message, trial->schema->catalog->source->text,
                       database_script(trial->evaluator, trial->arena, database));
        trial->findings->tally.unloadable++;
        return;
    }
    LIST_FOREACH (probe, trial->probes) {
        trial->probe = probe;
        if (!probe->disagreed)
            try_probe(trial, database);
    }
}

static void bind_probes(Trial *trial, TextList queries) {
    RelList plans = {0};
    for (int i = 0; i < queries.count; i++) {
        const char *sql = queries.items[i];
        Error error = {0};
        Query *query =
            bind_source(trial->schema, source_from_text(trial->arena, "query", sql), &error);
        if (!query) {
            note("unbound", &error, sql);
            continue;
        }
        if (query->syntax->query->order.count > 0)
            query_show_order(trial->schema, query);
        LIST_PUSH(trial->arena, &trial->probes, (Probe){query});
        LIST_PUSH(trial->arena, &plans, query->root);
    }
    LIST_FOREACH (table, trial->schema->tables) {
        schema_use(trial->schema, *table);
        LIST_FOREACH (column, (*table)->columns)
            column->queried = true;
    }
    Error error = {0};
    schema_close(trial->schema, &error);
    g_assert_cmpstr(error.message, ==, "");
    trial->domains = domains_new(trial->arena, trial->schema, plans, NULL);
}

static bool create_schema(Engine *engine, const char *schema) {
    Error error = {0};
    engine_reset(engine, deadline_after(ENGINE_SECONDS, NULL), &error);
    if (engine_dialect(engine)->id == SQLITE)
        run_script(engine, "PRAGMA foreign_keys = ON;\n", &error);
    /* With no statistics, a plan can look costly enough to be compiled for seconds. */
    if (engine_dialect(engine)->id == POSTGRES)
        run_script(engine, "SET jit = off;\n", &error);
    g_assert_cmpstr(error.message, ==, "");
    if (!run_script(engine, schema, &error))
        note("refused", &error, schema);
    return error.kind == ERROR_NONE;
}

void trial_run(Findings *findings, const char *schema, TextList queries, int databases,
               uint64_t seed) {
    g_autoptr(Arena) arena = arena_new();
    const Dialect *dialect = engine_dialect(findings->engine);
    const Source *source = source_from_text(arena, "schema", schema);
    Error error = {0};
    Trial trial = {findings, arena, schema_load(arena, dialect, source, &error)};
    g_assert_cmpstr(error.message, ==, "");
    findings->tally.queries += queries.count;
    if (!create_schema(findings->engine, source->text))
        return;

    trial.schema->settings = engine_settings(findings->engine, arena);
    bind_probes(&trial, queries);
    Evaluator *evaluator = evaluator_new(trial.schema);
    trial.evaluator = evaluator;
    Generator *generator = generator_new(trial.domains, evaluator, seed);
    for (int turn = 0; turn < databases; turn++) {
        Database database = {0};
        if (!generator_draw(generator, arena, 1 + turn * MOST_ROWS / databases, &database))
            continue;
        try_database(&trial, &database);
        Database extreme = {0};
        if (turn % 2 == 1 && generator_extreme(generator, arena, &database, &extreme))
            try_database(&trial, &extreme);
    }
    LIST_FOREACH (probe, trial.probes) {
        if (!probe->accepted)
            note("never compared", &error, probe->query->sql);
        findings->tally.modelled++;
        findings->tally.accepted += probe->accepted;
        findings->tally.with_rows += probe->had_rows;
    }
}
