#include "app/cli/batch_command.h"
#include "app/cli/show.h"
#include "reason/diff/diff.h"

enum { LARGEST_BOUND = 1000 };

static void show_both(const Screen *screen, const Workspace *workspace, const Diff *diff) {
    show_example(screen, &diff->example);
    for (int i = 0; i < MOST_SUBJECTS; i++) {
        const Result *result = &diff->results[i];
        const char *name = workspace->subjects[i].source->name;
        show_table_changes(screen, arena_printf(screen->arena, "after %s", name), &diff->example,
                           result);
        const char *title = arena_printf(screen->arena, "%s %s", name,
                                         result_fails(result)            ? "fails"
                                         : diff->verdict == VERDICT_OPEN ? "may return"
                                                                         : "returns");
        show_abridged(screen, title, result,
                      result_unmatched(screen->arena, result, &diff->results[!i], diff->comparison),
                      "<>"[i]);
    }
}

static void show_disagreement(const Screen *screen, const Workspace *workspace,
                              const Disagreement *found) {
    fputc('\n', screen->stream);
    show_heading(
        screen,
        "The engine and the evaluator disagree about %s on this database, so it decides nothing:",
        workspace->subjects[found->subject].source->name);
    show_example(screen, &found->example);
    show_table_changes(screen, "the evaluator expects", &found->example, &found->expected);
    show_abridged(screen, "the evaluator expects", &found->expected, NULL, ' ');
    show_table_changes(screen, "the engine leaves", &found->example, &found->actual);
    show_abridged(screen, "the engine returns", &found->actual, NULL, ' ');
}

static void show_diff(const Screen *screen, const Workspace *workspace, const Diff *diff) {
    const char *bound = counted(screen->arena, diff->bound, "row");
    const char *both = workspace->schema->is_written ? "statements" : "queries";
    if (diff->verdict == VERDICT_SAME) {
        show_heading(screen, "The %s are the same on %s%s.", both,
                     diff_describe_extent(screen->arena, diff),
                     diff->stretched ? ", however many times each row is counted" : "");
        if (diff->constraints.count > 0)
            fprintf(screen->stream, "The proof rests on %s.\n",
                    text_list_join(screen->arena, diff->constraints, ", "));
    } else if (diff->verdict == VERDICT_UNKNOWN) {
        show_heading(screen, "Unknown: %s.", diff->reason);
    } else if (diff->verdict == VERDICT_OPEN) {
        show_heading(screen,
                     "Up to %s a table, the %s can differ only where SQL leaves the result to "
                     "the engine, as here:",
                     bound, both);
        show_both(screen, workspace, diff);
    } else {
        const Result *left = &diff->results[0], *right = &diff->results[1];
        if (left->width != right->width && !result_fails(left) && !result_fails(right))
            show_heading(screen, "The %s differ: one has %s and the other %d. For example:", both,
                         counted(screen->arena, left->width, "column"), right->width);
        else if (diff->only_when)
            show_heading(screen, "The %s differ only when %s, as on this database:", both,
                         diff->only_when);
        else
            show_heading(screen, "The %s differ on this database:", both);
        show_both(screen, workspace, diff);
        if (diff->replayed_on)
            fprintf(screen->stream, "\nBoth ran on %s.\n", diff->replayed_on);
        else
            fputs("\nOnly the reference evaluator ran them; --engine replays them on a server.\n",
                  screen->stream);
    }
    show_list(screen, "Assuming:", diff->assumptions);
    show_list(screen, "Warnings:", diff->warnings);
    if (diff->disagreement)
        show_disagreement(screen, workspace, diff->disagreement);
}

static bool read_options(const char *rows, const char *compare, DiffOptions *options,
                         Error *error) {
    int64_t bound = g_strcmp0(rows, "all") == 0 ? ALL_ROWS : 0;
    if (bound != ALL_ROWS && !parse_number("--rows", rows, 1, LARGEST_BOUND, &bound, error))
        return error_hint(error, "`all` accepts only a proof with no bound");
    options->rows = (int)bound;
    return comparison_parse(compare, &options->comparison) ||
           error_set(error, ERROR_INPUT, "--compare takes auto, bag, set or list, not `%s`",
                     compare);
}

static bool write_smt(Workspace *workspace, const DiffOptions *options, const char *path,
                      Error *error) {
    const char *script = diff_to_smt(workspace, options, error);
    g_auto(Output) output = {0};
    if (!script || !output_open(&output, path, error))
        return false;
    fputs(script, output.stream);
    return output_commit(&output, error);
}

static Status diff_pair(Invocation *invocation, const DiffOptions *options, const char *smt_path) {
    static const Status STATUSES[] = {[VERDICT_SAME] = STATUS_FINE,
                                      [VERDICT_DIFFER] = STATUS_FOUND,
                                      [VERDICT_OPEN] = STATUS_UNDECIDED,
                                      [VERDICT_UNKNOWN] = STATUS_UNDECIDED};
    Error *error = &invocation->error;
    Setup setup = {0};
    if (!invocation_setup(invocation, MOST_SUBJECTS, &setup))
        return STATUS_FAILED;
    g_autoptr(Workspace) workspace = workspace_open(invocation->arena, &setup, error);
    if (!workspace || (smt_path && !write_smt(workspace, options, smt_path, error)))
        return STATUS_FAILED;
    if (smt_path && strcmp(smt_path, "-") == 0)
        return STATUS_FINE;
    Diff diff = {0};
    if (!invocation_open_output(invocation) || !diff_run(workspace, options, &diff, error))
        return STATUS_FAILED;
    Screen screen = screen_on(invocation->output.stream, invocation->arena);
    if (invocation_wants(invocation, "json"))
        write_json(invocation->output.stream, diff_to_json(&diff));
    else
        show_diff(&screen, workspace, &diff);
    return STATUSES[diff.verdict];
}

static Status run(Invocation *invocation) {
    const char *rows = NULL;
    const char *compare = NULL;
    const char *smt_path = NULL;
    BatchFlags batch = {0};
    const GOptionEntry own[] = {
        TEXT_OPTION("rows", &rows, "N|all",
                    "The bound of a proof that needs one (3 or more); all accepts none"),
        TEXT_OPTION("compare", &compare, "auto|bag|set|list",
                    "How results compare (auto: in order if the left query sorts)"),
        TEXT_OPTION("emit-smt", &smt_path, "FILE",
                    "Also write the constraints as SMT-LIB; with -, write only those"),
        TEXT_OPTION("batch", &batch.path, "FILE",
                    "Pairs as JSON Lines, with id, dialect, schema, left and right"),
        TEXT_OPTION("jobs", &batch.jobs, "N",
                    "How many pairs to compare at once (one for each core)"),
        TEXT_OPTION("shard", &batch.shard, "K/N", "Compare only the Kth of every N pairs"),
        {0},
    };
    DiffOptions options = {0};
    if (!invocation_parse(invocation, own) ||
        !read_options(rows, compare, &options, &invocation->error) ||
        !invocation_may_write(invocation, smt_path))
        return STATUS_FAILED;
    bool is_batch = batch_is_wanted(invocation, &batch);
    if (is_batch && smt_path) {
        error_set(&invocation->error, ERROR_INPUT, "--emit-smt takes one pair, not a batch");
        return STATUS_FAILED;
    }
    if (is_batch)
        return batch_diff(invocation, &batch, &options);
    if (invocation->arguments.count != 3) {
        invocation_fail_usage(invocation, "a schema and two queries");
        return STATUS_FAILED;
    }
    return diff_pair(invocation, &options, smt_path);
}

const Command DIFF_COMMAND = {
    .name = "diff",
    .usage = "SCHEMA LEFT RIGHT\nSCHEMA REFERENCE ANSWER...\n--batch FILE",
    .summary =
        "Finds a small database on which two statements differ, or proves that there is none.\n"
        "With many pairs, --timeout is for each, and --output makes the run resumable.",
    .example = "sqlattest diff schema.sql old.sql new.sql",
    .formats = "text|json|jsonl|csv|junit",
    .options = OPTION_ALL | OPTION_LENIENT,
    .run = run,
};
