#include "app/cli/gen_folder.h"
#include "app/cli/scope.h"
#include "app/cli/suite_writer.h"
#include "base/files.h"

#include <inttypes.h>

typedef struct {
    Workspace *workspace;
    SuiteWriter *writer; /* NULL when only counting */
    bool *had_rows;      /* by slot */
    int64_t databases;
    int64_t without_result; /* the result is open there, or the query fails */
} Enumeration;

static bool write_case(Arena *arena, const Database *database, void *context) {
    Enumeration *enumeration = context;
    Workspace *workspace = enumeration->workspace;
    enumeration->databases++;
    LIST_FOREACH (table, workspace->schema->used)
        enumeration->had_rows[(*table)->slot] |= database_rows(database, *table).count > 0;
    if (!enumeration->writer)
        return true;
    Outcome outcome =
        eval_query(workspace->evaluator, arena, database, workspace->subjects[0].query);
    if (outcome.status != EVAL_DONE || outcome.results.count != 1) {
        enumeration->without_result++;
        return true;
    }
    Case test = {workspace_example(workspace, arena, database),
                 .expected = outcome.results.items[0]};
    suite_writer_add(enumeration->writer, arena, &test);
    return !ferror(enumeration->writer->stream);
}

/* With no writer, it only counts. */
static Status write_all(Invocation *invocation, Workspace *workspace, const EnumerationScope *scope,
                        SuiteWriter *writer) {
    FILE *stream = invocation->output.stream;
    const Subject *subject = &workspace->subjects[0];
    Deadline deadline = invocation->timeout_given
                            ? workspace->deadline
                            : (Deadline){.cancelled = invocation->interrupted};
    /* No engine tries these rows. */
    schema_hold(workspace->schema, RULE_LEFT_TO_ENGINE);
    if (subject->query &&
        !schema_admits_rows(workspace->schema, subject->query->root, &invocation->error))
        return STATUS_FAILED;
    /* A first, empty pass finds any fault of the scope before a byte is written. */
    if (!enumerate_databases(workspace->schema, subject->query, scope, (Deadline){1}, write_case,
                             &(Enumeration){0}, &invocation->error))
        return STATUS_FAILED;
    if (writer)
        writer->format->start(writer);
    Enumeration enumeration = {workspace, writer,
                               ARENA_ARRAY(invocation->arena, bool, workspace->schema->used.count)};
    enumerate_databases(workspace->schema, subject->query, scope, deadline, write_case,
                        &enumeration, &invocation->error);
    /* The reader has gone, as `head` does, so nothing is known of the rest of the scope. */
    if (ferror(stream) && !output_commit(&invocation->output, &invocation->error))
        return STATUS_FAILED;

    bool complete = !deadline_passed(deadline);
    TextList warnings = workspace->schema->warnings;
    if (enumeration.without_result > 0)
        LIST_PUSH(invocation->arena, &warnings,
                  arena_printf(invocation->arena,
                               "%s left out, because the result is open there or the query fails",
                               counted(invocation->arena, enumeration.without_result, "database")));
    LIST_FOREACH (table, workspace->schema->used)
        if (complete && scope->most_rows > 0 && !enumeration.had_rows[(*table)->slot])
            LIST_PUSH(invocation->arena, &warnings,
                      arena_printf(invocation->arena, "no database of this scope has a row in %s",
                                   (*table)->name));
    if (!complete)
        LIST_PUSH(invocation->arena, &warnings, "stopped before the end of the scope");
    json_auto_t *tail =
        json_pack("{s:I, s:I, s:b, s:o}", "count", (json_int_t)enumeration.databases, "left_out",
                  (json_int_t)enumeration.without_result, "complete", complete, "warnings",
                  text_list_to_json(warnings));
    if (writer)
        suite_writer_finish(writer, json_incref(tail));
    else if (invocation_wants(invocation, "json"))
        write_json(stream, json_incref(tail));
    else
        fprintf(stream, "%" PRId64 "\n", enumeration.databases);
    if (!invocation_wants(invocation, "json"))
        warn_on_stderr(warnings);
    return complete ? STATUS_FINE : STATUS_UNDECIDED;
}

typedef struct {
    bool all;
    gboolean only_count;
    EnumerationScope scope;
    Split split;
} Request;

static Status gen_statement(Invocation *invocation, const Request *request,
                            const Package *package) {
    Error *error = &invocation->error;
    const NamedStatement *statement = package->statements.items;
    const char *path =
        g_strcmp0(invocation->output_path, "-") != 0 ? invocation->output_path : NULL;
    SuiteWriter writer = {gen_format(invocation, package->dialect, statement, false),
                          .statement = statement, ".",
                          path ? path_resolve(invocation->arena, path, "..") : NULL};
    Setup setup = {0};
    if (!writer.format ||
        !invocation_setup(invocation, (Side){package->dialect, package->schema, statement->sql},
                          &setup))
        return STATUS_FAILED;
    setup.whole_schema = request->all;
    g_autoptr(Workspace) workspace = workspace_open(invocation->arena, &setup, error);
    if (workspace && request->all && !workspace->modelled)
        *error = workspace->subjects[0].problem;
    if (!workspace || error->kind != ERROR_NONE || !invocation_open_output(invocation))
        return STATUS_FAILED;
    writer.stream = invocation->output.stream;
    writer.workspace = workspace;
    return request->all ? write_all(invocation, workspace, &request->scope,
                                    request->only_count ? NULL : &writer)
                        : gen_write_suite(invocation, workspace, request->scope.most_rows, &writer);
}

static bool names_folder(const char *path) {
    return path && (g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR));
}

static Status gen_files(Invocation *invocation, const Request *request) {
    Package package = {0};
    if (!invocation_read_package(invocation, &package))
        return STATUS_FAILED;
    bool is_many = package.statements.count > 1 ||
                   g_file_test(invocation->arguments.items[1], G_FILE_TEST_IS_DIR) ||
                   (names_folder(invocation->output_path) &&
                    suite_format_named(invocation->format)->file_pattern);
    if (request->all ? package.statements.count == 1 : !is_many)
        return gen_statement(invocation, request, &package);
    if (!request->all)
        return gen_packages(invocation, (Packages){&(Package *){&package}, 1}, ".",
                            request->scope.most_rows, &request->split);
    invocation_read_statement(invocation, invocation->arguments.items[1]);
    return STATUS_FAILED;
}

static Status gen_project(Invocation *invocation, const Request *request) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    Project project = {0};
    Packages packages = {0};
    bool is_found = invocation_find_project(invocation, &project);
    if (is_found &&
        (!project_read(&(FileView){arena, invocation->encoding}, &project, &packages, error) ||
         !invocation_spares(invocation, packages)))
        return STATUS_FAILED;
    /* A lone file that is no part of a project has most likely lost its query. */
    if (packages.count == 0 &&
        (is_found || (!project.layouts.count && !names_folder(invocation->arguments.items[0])))) {
        *error = (Error){0};
        invocation_fail_usage(invocation, "a schema and a query, or a project");
    }
    if (error->kind != ERROR_NONE ||
        !LIST_ALL(package, packages, package_read_schema(arena, &project, *package, error)))
        return STATUS_FAILED;
    return gen_packages(invocation, packages, project.root, request->scope.most_rows,
                        &request->split);
}

static Status run(Invocation *invocation) {
    Error *error = &invocation->error;
    ScopeOptions options = {0};
    SplitFlags split = {0};
    Request request = {0};
    const GOptionEntry own[] = {
        SWITCH_OPTION("count", &request.only_count, "With --all: only count the databases"),
        TEXT_OPTION("jobs", &split.jobs, "N",
                    "How many statements to work on at once (one for each core)"),
        TEXT_OPTION("shard", &split.shard, "K/N", "Take only the Kth of every N statements"),
        {0},
    };
    if (!invocation_parse(invocation, scope_entries(invocation->arena, &options, own)) ||
        !scope_read(&options, &request.scope, error) ||
        !split_read(&split, &request.split, error) ||
        (request.only_count && !options.all &&
         !error_set(error, ERROR_INPUT, "--count goes with --all")))
        return STATUS_FAILED;
    request.all = options.all;
    if (invocation->arguments.count == 2)
        return gen_files(invocation, &request);
    if (invocation->arguments.count == 1 && !options.all)
        return gen_project(invocation, &request);
    invocation_fail_usage(invocation, options.all ? "a schema and a query"
                                                  : "a schema and a query, or a project");
    return STATUS_FAILED;
}

const Command GEN_COMMAND = {
    .name = "gen",
    .usage = "SCHEMA QUERY\nPROJECT --format pgtap|pytest|dbt|sqllogictest -o FOLDER",
    .summary = "Makes a small suite of test databases for a query or a write, with their outcomes.",
    .example = "sqlattest gen schema.sql query.sql --format sqllogictest -o query.test",
    .formats = SUITE_FORMATS,
    .options = OPTION_ALL | OPTION_LENIENT,
    .run = run,
};
