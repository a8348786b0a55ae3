#include "app/cli/each.h"
#include "app/cli/scope.h"
#include "app/cli/show.h"
#include "reason/check/check.h"

static void show_finding(const Screen *screen, const Check *check) {
    const Defect *finding = check->finding;
    if (finding->message)
        show_heading(screen, "%s %s on this database:", check->engine,
                     finding->discrepancy == DISCREPANCY_HANG ? "hangs" : "crashes");
    else
        show_heading(screen, "%s returns %s on this database:", check->engine,
                     finding->discrepancy == DISCREPANCY_ORDER ? "rows in the wrong order"
                                                               : "wrong rows");
    show_example(screen, &finding->example);
    Comparison comparison = finding->discrepancy == DISCREPANCY_ORDER ? COMPARE_LIST : COMPARE_BAG;
    if (!finding->message) {
        show_table_changes(screen, "expected", &finding->example, &finding->expected);
        show_result(
            screen, "expected", &finding->expected,
            result_unmatched(screen->arena, &finding->expected, &finding->actual, comparison), '<');
        show_table_changes(screen, "actual", &finding->example, &finding->actual);
        show_result(
            screen, "actual", &finding->actual,
            result_unmatched(screen->arena, &finding->actual, &finding->expected, comparison), '>');
    }
    fputc('\n', screen->stream);
    show_heading(screen, "For a bug report%s:",
                 finding->example.database.schema ? ", with the schema and the query shrunk too"
                                                  : "");
    fprintf(screen->stream, "\n%s", finding->script);
}

static void show_check(const Screen *screen, const Check *check) {
    const CheckCounts *counts = &check->counts;
    if (check->verdict == CHECK_WRONG) {
        show_finding(screen, check);
    } else if (check->verdict == CHECK_UNKNOWN) {
        show_heading(screen, "Unknown: %s.", check->reason);
    } else {
        show_heading(screen, "%s was right on %s%s.", check->engine,
                     counted(screen->arena, counts->compared, "database"),
                     check->exhaustive ? ", and none is left to try" : "");
        if (counts->undecided > 0)
            fprintf(screen->stream, "On %s, the query has no single, sure result.\n",
                    counted(screen->arena, counts->undecided, "other"));
    }
    show_list(screen, "Warnings:", check->warnings);
}

static bool rerun(Invocation *invocation, Check *check) {
    Error *error = &invocation->error;
    const Source *suite = invocation_read(invocation, invocation->arguments.items[0]);
    if (!suite || !invocation_open_engine(invocation))
        return false;
    Side side = {invocation->dialect, .engine = invocation->engine};
    Setup setup = {{side}, deadline_after(invocation->timeout, invocation->interrupted)};
    if (!invocation->timeout_given)
        setup.deadline.end = 0;
    return check_suite(invocation->arena, &setup, suite, check, error);
}

static Status show_verdict(Invocation *invocation, const Check *check) {
    static const Status STATUSES[] = {
        [CHECK_OK] = STATUS_FINE, [CHECK_WRONG] = STATUS_FOUND, [CHECK_UNKNOWN] = STATUS_UNDECIDED};
    Screen screen = screen_on(invocation->output.stream, invocation->arena);
    if (invocation_wants(invocation, "json"))
        write_json(invocation->output.stream, check_to_json(check));
    else
        show_check(&screen, check);
    return STATUSES[check->verdict];
}

typedef struct {
    Package package;
    const EnumerationScope *scope; /* NULL for a search */
} Job;

static Status search(Invocation *invocation, int index, const void *context) {
    const Job *job = context;
    const Package *package = &job->package;
    Setup setup = {0};
    Check check = {0};
    if (!invocation_setup(
            invocation,
            (Side){package->dialect, package->schema, package->statements.items[index].sql},
            &setup) ||
        !side_read_schema(&setup.sides[0], invocation->arena, &setup, &invocation->error))
        return STATUS_FAILED;
    setup.deadline = deadline_after(invocation->timeout, invocation->interrupted);
    if (job->scope && !invocation->timeout_given)
        setup.deadline.end = 0;
    return check_run(invocation->arena, &setup,
                     &(CheckOptions){job->scope, .shows_progress = package->statements.count == 1},
                     &check, &invocation->error)
               ? show_verdict(invocation, &check)
               : STATUS_FAILED;
}

static bool read_arguments(Invocation *invocation, const ScopeOptions *options) {
    Error *error = &invocation->error;
    int count = invocation->arguments.count;
    if (count != 2 && (count != 1 || options->all))
        return invocation_fail_usage(invocation, options->all ? "a schema and a query"
                                                              : "a schema and a query, or a suite");
    if (options->rows && !options->all)
        return error_set(error, ERROR_INPUT, "--rows needs --all");
    return invocation->engine_address || invocation_lacks(invocation, "an engine to check");
}

static Status run(Invocation *invocation) {
    Error *error = &invocation->error;
    ScopeOptions options = {0};
    EnumerationScope scope = {0};
    if (!invocation_parse(invocation, scope_entries(invocation->arena, &options, NULL)) ||
        !scope_read(&options, &scope, error) || !read_arguments(invocation, &options) ||
        !invocation_open_output(invocation))
        return STATUS_FAILED;
    Check check = {0};
    Job job = {.scope = options.all ? &scope : NULL};
    if (invocation->arguments.count == 1)
        return rerun(invocation, &check) ? show_verdict(invocation, &check) : STATUS_FAILED;
    if (!invocation_read_package(invocation, &job.package))
        return STATUS_FAILED;
    return job.package.statements.count == 1
               ? search(invocation, 0, &job)
               : each_show(invocation, job.package.statements, &NO_SHARDS, search, &job);
}

const Command CHECK_COMMAND = {
    .name = "check",
    .usage = "SCHEMA QUERY --engine ADDRESS\nSUITE --engine ADDRESS",
    .summary = "Looks for a database on which an engine gets a query or a write wrong.",
    .example = "sqlattest check schema.sql query.sql --engine sqlite",
    .formats = "text|json",
    .options = OPTION_ALL,
    .run = run,
};
