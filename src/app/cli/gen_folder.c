#include "app/cli/gen_folder.h"

#include "app/cli/show.h"
#include "app/cli/suite_writer.h"
#include "base/files.h"
#include "base/regex.h"

const SuiteFormat *gen_format(Invocation *invocation, const Dialect *dialect,
                              const NamedStatement *statement, bool is_in_folder) {
    const SuiteFormat *format = suite_format_named(invocation->format);
    if (format == &LOGIC_TEST_FORMAT && is_in_folder &&
        dialect_has(dialect, SERVER_LOGIC_TEST_FORMAT.dialects))
        return &SERVER_LOGIC_TEST_FORMAT;
    if (format == &DBT_FORMAT && !statement->model)
        error_set(&invocation->error, ERROR_INPUT, "--format dbt takes a dbt project");
    else if (!dialect_has(dialect, format->dialects))
        error_set(&invocation->error, ERROR_INPUT, "--format %s is not for %s", format->name,
                  dialect->title);
    else if (format->support && statement->model)
        error_set(&invocation->error, ERROR_INPUT,
                  "only dbt can run its models: give --format dbt");
    else if (format->support && !g_file_test(statement->file->name, G_FILE_TEST_IS_REGULAR))
        error_set(&invocation->error, ERROR_INPUT,
                  "the test reads its statement from a file, and %s is none",
                  statement->file->name);
    return invocation->error.kind == ERROR_NONE ? format : NULL;
}

/* Nothing comes of nothing, whatever an edit does to the statement, so it is not worth a test. */
static bool is_vacuous(const Case *test) {
    return database_size(&test->example.database) == 0 && !result_fails(&test->expected) &&
           test->expected.rows.count == 0 && test->expected.changes.count == 0;
}

Status gen_write_suite(Invocation *invocation, Workspace *workspace, int rows,
                       SuiteWriter *writer) {
    Suite suite = {0};
    if (!gen_run(workspace, &(GenOptions){rows}, &suite, &invocation->error))
        return STATUS_FAILED;
    writer->workspace = workspace;
    writer->format->start(writer);
    LIST_FOREACH (test, suite.cases)
        if (!writer->shares_support || suite.cases.count == 1 || !is_vacuous(test))
            suite_writer_add(writer, invocation->arena, test);
    suite_writer_finish(writer, suite_tail_to_json(&suite));
    Screen screen = screen_on(writer->stream, invocation->arena);
    if (invocation_wants(invocation, "text"))
        show_suite_summary(&screen, &suite, workspace->is_observed);
    else if (!invocation_wants(invocation, "json") && !writer->shares_support)
        warn_on_stderr(suite.warnings);
    return suite.undecided.count > 0 || writer->cases == writer->left_out ? STATUS_UNDECIDED
                                                                          : STATUS_FINE;
}

typedef struct {
    NamedStatements statements;
    LIST(const Package *) packages; /* for each of them */
    const char *root;
    const char *folder; /* NULL if the suites are shown */
    int rows;
} Job;

/* What is not modelled and cannot be run has no suite, which is no fault of the input's. */
static Status generate(Invocation *invocation, int index, const void *context) {
    const Job *job = context;
    const NamedStatement *statement = &job->statements.items[index];
    const Package *package = job->packages.items[index];
    Error *error = &invocation->error;
    Setup setup = {0};
    SuiteWriter writer = {gen_format(invocation, package->dialect, statement, job->folder),
                          invocation->output.stream,
                          .statement = statement,
                          job->root,
                          job->folder,
                          .shares_support = job->folder};
    if (statement->obstacle || !statement->is_taken)
        error_set(error, ERROR_UNMODELLED, "%s",
                  statement->obstacle ?: "it is neither a query nor a write");
    g_autoptr(Workspace) workspace =
        error->kind == ERROR_NONE &&
                invocation_setup(invocation,
                                 (Side){package->dialect, package->schema, statement->sql,
                                        .catalog = package->catalog},
                                 &setup)
            ? workspace_open(invocation->arena, &setup, error)
            : NULL;
    Status status =
        workspace ? gen_write_suite(invocation, workspace, job->rows, &writer) : STATUS_FAILED;
    if (job->folder && workspace && deadline_passed(workspace->deadline))
        fprintf(stderr, "%s took the whole time limit, so another run may write other tests\n",
                text_printable(invocation->arena, statement_address(invocation->arena, statement),
                               " "));
    if (job->folder && writer.cases == writer.left_out)
        error_set(error, ERROR_UNMODELLED, "it has no case that this format can hold");
    return status;
}

/* The folder */

static const char *plain_name(Arena *arena, const char *name) {
    return regex_replace_all(arena, name, "[^A-Za-z0-9]+", "_");
}

/* Some file systems do not mind case. */
static const char *file_name(Arena *arena, const SuiteFormat *format,
                             const NamedStatement *statement, GHashTable *taken) {
    const char *stem = plain_name(arena, path_stem(arena, statement->file->name)),
               *name = plain_name(arena, statement->name);
    const char *first = strcmp(stem, name) == 0 ? stem : arena_printf(arena, "%s_%s", stem, name),
               *free = first;
    for (int i = 2; !g_hash_table_add(taken, arena_take(arena, g_ascii_strdown(free, -1))); i++)
        free = arena_printf(arena, "%s_%d", first, i);
    return regex_replace_all(arena, format->file_pattern, "\\*", free);
}

static bool write_ours(Arena *arena, const char *path, const char *text, Error *error) {
    const char *old = file_read(arena, path);
    if (old && !g_strstr_len(old, (gssize)strcspn(old, "\n"), WRITTEN_MARK))
        return error_set(error, ERROR_INPUT,
                         "%s was not written by sqlattest, and is left as it is", path);
    return g_strcmp0(old, text) == 0 || file_write(path, text, error);
}

static Status write_outcome(Invocation *invocation, const Job *job, int index, const char *name,
                            const WorkOutcome *outcome) {
    Arena *arena = invocation->arena;
    const NamedStatement *statement = &job->statements.items[index];
    const SuiteFormat *format =
        gen_format(invocation, job->packages.items[index]->dialect, statement, true);
    if (outcome->error) {
        const char *line =
            arena_printf(arena, "%s:%d: %s has no test: %s", statement->file->name, statement->line,
                         statement->name, member_text(outcome->error, "message"));
        fprintf(stderr, "%s\n", text_printable(arena, line, " "));
        return strcmp(member_text_or_empty(outcome->error, "kind"), "unmodelled") == 0
                   ? STATUS_UNDECIDED
                   : STATUS_FAILED;
    }
    bool is_written =
        write_ours(arena, path_join(arena, job->folder, name), outcome->output,
                   &invocation->error) &&
        (!format->support || write_ours(arena, path_join(arena, job->folder, format->support),
                                        support_text(arena, format->support), &invocation->error));
    return is_written ? STATUS_FINE : STATUS_FAILED;
}

static Status write_folder(Invocation *invocation, const Job *job, const Split *split) {
    Arena *arena = invocation->arena;
    GHashTable *taken = arena_new_table(arena, g_str_hash, g_str_equal);
    TextList names = {0};
    IntList indexes = {0};
    for (int i = 0; i < job->statements.count; i++) {
        const SuiteFormat *format = gen_format(invocation, job->packages.items[i]->dialect,
                                               &job->statements.items[i], true);
        if (!format)
            return STATUS_FAILED;
        LIST_PUSH(arena, &names, file_name(arena, format, &job->statements.items[i], taken));
        if (split_has(split, i))
            LIST_PUSH(arena, &indexes, i);
    }
    WorkOutcome *outcomes = ARENA_ARRAY(arena, WorkOutcome, job->statements.count);
    if (!folder_make(job->folder, &invocation->error) ||
        !each_run(invocation, indexes, split->jobs, generate, job, outcomes))
        return STATUS_FAILED;
    Status status = STATUS_FINE;
    int written = 0;
    LIST_FOREACH (index, indexes) {
        Status own = write_outcome(invocation, job, *index, names.items[*index], &outcomes[*index]);
        if (invocation->error.kind != ERROR_NONE)
            return STATUS_FAILED;
        written += own == STATUS_FINE;
        status = status_worse(status, own);
    }
    printf("Wrote tests for %d of %s into %s.\n", written,
           counted(arena, indexes.count, "statement"), text_printable(arena, job->folder, NULL));
    return status;
}

Status gen_packages(Invocation *invocation, Packages packages, const char *root, int rows,
                    const Split *split) {
    const SuiteFormat *format = suite_format_named(invocation->format);
    Job job = {.root = root,
               .folder = format->file_pattern ? invocation->output_path : NULL,
               .rows = rows};
    /* Of a project for several engines, a format takes the part that it can. */
    bool has_choice =
        LIST_ANY(package, packages, dialect_has((*package)->dialect, format->dialects));
    LIST_FOREACH (package, packages) {
        for (int i = 0; i < (*package)->statements.count &&
                        (!has_choice || dialect_has((*package)->dialect, format->dialects));
             i++) {
            LIST_PUSH(invocation->arena, &job.statements, (*package)->statements.items[i]);
            LIST_PUSH(invocation->arena, &job.packages, *package);
        }
    }
    if (format->file_pattern && !job.folder) {
        invocation_lacks(invocation, "-o FOLDER for the tests of several statements");
        return STATUS_FAILED;
    }
    return job.folder ? write_folder(invocation, &job, split)
                      : each_show(invocation, job.statements, split, generate, &job);
}
