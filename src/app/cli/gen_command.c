#include "app/cli/scope.h"
#include "app/cli/show.h"
#include "app/cli/suite_writer.h"

#include <inttypes.h>

static void show_summary(const Screen *screen, const Suite *suite, bool is_observed) {
    Arena *arena = screen->arena;
    int covered = 0;
    LIST_FOREACH (test, suite->cases)
        covered += test->covers.count;
    show_heading(screen, "%s for %s.", counted(arena, suite->cases.count, "database"),
                 counted(arena, covered, "class"));
    const MutationScore *mutants = &suite->mutants;
    fprintf(screen->stream, "They kill %d of %s", mutants->killed,
            counted(arena, mutants->total, "mutant"));
    if (!is_observed)
        fprintf(screen->stream, "; %d more cannot be killed with up to %s a table",
                mutants->equivalent, counted(arena, suite->bound, "row"));
    fputs(".\n", screen->stream);
    if (suite->replayed_on && !is_observed)
        fprintf(screen->stream, "Each expected result was confirmed on %s.\n", suite->replayed_on);
    show_list(screen,
              arena_printf(
                  arena, "Impossible with up to %s a table:", counted(arena, suite->bound, "row")),
              suite->impossible);
    show_list(screen, "Undecided:", suite->undecided);
    show_list(screen, "Mutants that survive, though they might be killed:", mutants->survived);
    show_list(screen, "Warnings:", suite->warnings);
}

static void warn_on_stderr(TextList warnings) {
    LIST_FOREACH (warning, warnings)
        fprintf(stderr, "warning: %s\n", *warning);
}

static Status write_suite(Invocation *invocation, Workspace *workspace, int rows) {
    FILE *stream = invocation->output.stream;
    Suite suite = {0};
    if (!gen_run(workspace, &(GenOptions){rows}, &suite, &invocation->error))
        return STATUS_FAILED;
    SuiteWriter writer = suite_writer_start(invocation->format, stream, workspace);
    LIST_FOREACH (test, suite.cases)
        suite_writer_add(&writer, invocation->arena, test);
    suite_writer_finish(&writer, suite_tail_to_json(&suite));
    Screen screen = screen_on(stream, invocation->arena);
    if (invocation_wants(invocation, "text"))
        show_summary(&screen, &suite, workspace->is_observed);
    else if (!invocation_wants(invocation, "json"))
        warn_on_stderr(suite.warnings);
    return suite.undecided.count > 0 || suite.cases.count == 0 ? STATUS_UNDECIDED : STATUS_FINE;
}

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

static Status write_all(Invocation *invocation, Workspace *workspace, const EnumerationScope *scope,
                        bool only_count) {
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
    SuiteWriter writer =
        only_count ? (SuiteWriter){0} : suite_writer_start(invocation->format, stream, workspace);
    Enumeration enumeration = {workspace, only_count ? NULL : &writer,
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
    if (!only_count)
        suite_writer_finish(&writer, json_incref(tail));
    else if (invocation_wants(invocation, "json"))
        write_json(stream, json_incref(tail));
    else
        fprintf(stream, "%" PRId64 "\n", enumeration.databases);
    if (!invocation_wants(invocation, "json"))
        warn_on_stderr(warnings);
    return complete ? STATUS_FINE : STATUS_UNDECIDED;
}

static Status run(Invocation *invocation) {
    Error *error = &invocation->error;
    ScopeOptions options = {0};
    gboolean only_count = false;
    const GOptionEntry own[] = {
        SWITCH_OPTION("count", &only_count, "With --all: only count the databases"),
        {0},
    };
    EnumerationScope scope = {0};
    Setup setup = {0};
    if (!invocation_parse(invocation, scope_entries(invocation->arena, &options, own)) ||
        !scope_read(&options, &scope, error) ||
        (only_count && !options.all && !error_set(error, ERROR_INPUT, "--count goes with --all")) ||
        (invocation->arguments.count != 2 &&
         !invocation_fail_usage(invocation, "a schema and a query")) ||
        !invocation_setup(invocation, 1, &setup))
        return STATUS_FAILED;
    setup.whole_schema = options.all;
    g_autoptr(Workspace) workspace = workspace_open(invocation->arena, &setup, error);
    if (workspace && options.all && !workspace->modelled)
        *error = workspace->subjects[0].problem;
    if (!workspace || error->kind != ERROR_NONE || !invocation_open_output(invocation))
        return STATUS_FAILED;
    return options.all ? write_all(invocation, workspace, &scope, only_count)
                       : write_suite(invocation, workspace, scope.most_rows);
}

const Command GEN_COMMAND = {
    .name = "gen",
    .usage = "SCHEMA QUERY",
    .summary = "Makes a small suite of test databases for a query or a write, with their outcomes.",
    .example = "sqlattest gen schema.sql query.sql --format sqllogictest -o query.test",
    .formats = "text|json|sql|sqllogictest",
    .options = OPTION_ALL | OPTION_LENIENT,
    .run = run,
};
