#include "app/cli/command.h"
#include "app/mcp/tools.h"

#include <unistd.h>

/* The files are read for every call, and standard input carries the protocol. */
static bool check_path(const char *path, Error *error) {
    return (!g_str_equal(path, "-") && (!g_file_test(path, G_FILE_TEST_EXISTS) ||
                                        g_file_test(path, G_FILE_TEST_IS_REGULAR))) ||
           error_set(error, ERROR_INPUT, "mcp needs ordinary files, which `%s` is not", path);
}

/* Opens them once, so that a fault shows at the start and not in some assistant's first call. */
static bool read_files(Invocation *invocation, const char **paths, DataSetup *data) {
    Error *error = &invocation->error;
    if (invocation->arguments.count > 1)
        return invocation_fail_usage(invocation, "at most a schema");
    if (invocation->arguments.count == 1)
        data->schema.name = invocation->arguments.items[0];
    if (data->schema.name && !check_path(data->schema.name, error))
        return false;
    for (; paths && *paths; paths++) {
        if (!check_path(*paths, error))
            return false;
        LIST_PUSH(invocation->arena, &data->files, (DataFile){*paths});
    }
    if (!data->schema.name && data->files.count == 0)
        return true;
    g_autoptr(DataSet) opened = data_open(invocation->arena, data, error);
    return opened != NULL;
}

static Status run(Invocation *invocation) {
    const char **paths = NULL;
    const char *folder = NULL;
    const GOptionEntry own[] = {
        REPEATED_OPTION("data", &paths, "FILE", "Rows, as SQL, CSV or a SQLite database"),
        TEXT_OPTION("knowledge", &folder, "DIR",
                    "A folder of further entries for the knowledge base"),
        {0},
    };
    if (!invocation_parse(invocation, own))
        return STATUS_FAILED;
    g_autoptr(Knowledge) knowledge = knowledge_open(folder, &invocation->error);
    McpSetup setup = {
        .data = {invocation->dialect, .encoding = invocation->encoding,
                 .deadline = {.cancelled = invocation->interrupted},
                 .throwaways = invocation->throwaways},
        .knowledge = knowledge,
        .seed = invocation->seed,
    };
    if (!knowledge || !read_files(invocation, paths, &setup.data))
        return STATUS_FAILED;
    if (isatty(STDIN_FILENO))
        fputs("Waiting for a client of the Model Context Protocol. Ctrl+D ends it.\n", stderr);
    return mcp_serve(sql_tools(&setup), STDIN_FILENO, stdout, invocation->interrupted,
                     &invocation->error)
               ? STATUS_FINE
               : STATUS_FAILED;
}

const Command MCP_COMMAND = {
    .name = "mcp",
    .usage = "[SCHEMA]",
    .summary = "Offers the tools to a coding assistant, over the Model Context Protocol.\n"
               "Without a schema, each call brings its own.",
    .example = "sqlattest mcp schema.sql --data rows.sql",
    .formats = "text",
    .options = OPTION_DIALECT | OPTION_SEED | OPTION_ENCODING,
    .run = run,
};
