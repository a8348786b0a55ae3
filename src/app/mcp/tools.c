#include "app/mcp/tools.h"

#include "base/json.h"
#include "base/source.h"
#include "diagnose/agent/tools.h"
#include "reason/gen/gen.h"

enum {
    LOADING_SECONDS = 60,
    CALLS_AT_ONCE = 4, /* each may load the data for itself */
};

static const char INSTRUCTIONS[] =
    "Tools that check SQL by running it in a read-only sandbox and on small generated databases. "
    "Use analyze_sql on a query that you wrote, compare_queries after a rewrite, and gen for "
    "tests.";

/* The one tool that the agent does not have */

static json_t *run_gen(Arena *arena, const Toolbox *box, const json_t *arguments, Error *error) {
    const char *sql = member_text(arguments, "sql");
    Side side = {data_dialect(box->data), data_schema(box->data),
                 source_from_text(arena, "sql", sql)};
    g_autoptr(Throwaways) throwaways = throwaways_new();
    Setup setup = {{side},
                   deadline_within(box->deadline, TOOL_SECONDS),
                   box->seed,
                   .takes_writes = true,
                   .throwaways = throwaways};
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, error);
    Suite suite = {0};
    return workspace && gen_run(workspace, &(GenOptions){0}, &suite, error)
               ? suite_to_json(workspace, &suite)
               : NULL;
}

static const Tool GEN_TOOL = {
    .name = "gen",
    .description =
        "Writes tests for a query: a few small databases as INSERT statements, each with "
        "the query's result on it. Together they cover its conditions, joins and groups.",
    .parameters = {{"sql", "One SELECT statement.", .required = true}},
    .needs_data = true,
    .run = run_gen,
};

/* Listing */

static bool has_own_data(const McpSetup *setup) {
    return setup->data.schema.name || setup->data.files.count > 0;
}

static void add_data_parameters(const McpSetup *setup, json_t *schema) {
    const char *about =
        has_own_data(setup)
            ? "CREATE TABLE and INSERT statements. Leave it out to use the project's own database."
            : "CREATE TABLE statements, and INSERT statements if there are rows.";
    const Dialect *usual = setup->data.dialect ? setup->data.dialect : dialect_get(SQLITE);
    json_object_update_new(json_object_get(schema, "properties"),
                           json_pack("{s:{s:s, s:s}, s:{s:s, s:[s, s, s], s:s}}", "schema", "type",
                                     "string", "description", about, "dialect", "type", "string",
                                     "enum", "sqlite", "postgres", "mysql", "default",
                                     usual->name));
    if (!has_own_data(setup))
        json_array_append_new(json_object_get(schema, "required"), json_string("schema"));
}

static json_t *describe(const McpSetup *setup, const Tool *tool) {
    json_t *schema = tool_schema(tool);
    if (tool->needs_data)
        add_data_parameters(setup, schema);
    return json_pack("{s:s, s:s, s:o, s:{s:b, s:b}}", "name", tool->name, "description",
                     tool->description, "inputSchema", schema, "annotations", "readOnlyHint", true,
                     "openWorldHint", false);
}

/* Calling */

/* Models send null or "" for what they mean to leave out. */
static const char *optional_text(const json_t *arguments, const char *name, Error *error) {
    const json_t *member = json_object_get(arguments, name);
    if (member && !json_is_null(member) && !json_is_string(member))
        error_set(error, ERROR_INPUT, "`%s` must be a string", name);
    return json_string_length(member) > 0 ? json_string_value(member) : NULL;
}

static DataSet *open_data(Arena *arena, const McpSetup *setup, const json_t *arguments,
                          Deadline deadline, Error *error) {
    const char *schema = optional_text(arguments, "schema", error);
    const char *dialect = optional_text(arguments, "dialect", error);
    DataSetup data = setup->data;
    if (schema)
        data = (DataSetup){setup->data.dialect, data_file_of_text("schema", schema),
                           .throwaways = setup->data.throwaways, .distrusts_files = true};
    else if (!has_own_data(setup))
        error_set(error, ERROR_INPUT, "`schema` is missing: give the CREATE TABLE statements");
    if (dialect && !(data.dialect = dialect_find(dialect)))
        error_set(error, ERROR_INPUT, "`dialect` must be sqlite, postgres or mysql");
    data.deadline = deadline_within(deadline, LOADING_SECONDS);
    return error->kind == ERROR_NONE ? data_open(arena, &data, error) : NULL;
}

static json_t *call(Arena *arena, const void *context, const char *name, const json_t *arguments,
                    const atomic_bool *cancelled, Error *error) {
    const McpSetup *setup = context;
    const Tool *tool = g_str_equal(name, GEN_TOOL.name) ? &GEN_TOOL : tool_find(name);
    Deadline deadline = {.cancelled = cancelled};
    g_autoptr(DataSet) data =
        tool->needs_data ? open_data(arena, setup, arguments, deadline, error) : NULL;
    Toolbox box = {data, setup->knowledge, .deadline = deadline, .seed = setup->seed};
    return error->kind == ERROR_NONE ? tool_call(arena, &box, tool, arguments, error) : NULL;
}

McpTools sql_tools(const McpSetup *setup) {
    json_t *tools = json_array();
    for (int i = 0; i < TOOL_COUNT; i++)
        json_array_append_new(tools, describe(setup, &TOOLS[i]));
    json_array_append_new(tools, describe(setup, &GEN_TOOL));
    return (McpTools){INSTRUCTIONS, tools, CALLS_AT_ONCE, call, setup};
}
