#include "app/cli/batch_command.h"

#include "app/cli/show.h"
#include "engine/schemas/reading.h"
#include "reason/batch/batch.h"

enum { FIRST_ANSWER = 2 };

static const Format *choose_format(const Invocation *invocation) {
    const char *path = invocation->output_path;
    const Format *implied = path && !invocation->format_given ? format_of_file(path) : NULL;
    return implied ? implied : format_named(invocation->format);
}

bool batch_is_wanted(const Invocation *invocation, const BatchFlags *flags) {
    const char *format = choose_format(invocation)->name;
    return flags->path || flags->split.shard || invocation->arguments.count > FIRST_ANSWER + 1 ||
           (strcmp(format, "text") != 0 && strcmp(format, "json") != 0);
}

static bool read_input(Invocation *invocation, const BatchFlags *flags, PairInput *input) {
    TextList paths = invocation->arguments;
    input->path = flags->path;
    input->encoding = invocation->encoding;
    input->dialect = invocation->dialect_given ? invocation->dialect : NULL;
    if (flags->path)
        return paths.count == 0 ||
               error_set(&invocation->error, ERROR_INPUT,
                         "--batch takes one file and no other arguments, but got `%s` too",
                         paths.items[0]);
    if (paths.count <= FIRST_ANSWER)
        return invocation_fail_usage(invocation, "a schema, a reference and at least one answer");
    input->answers = (TextList){paths.items + FIRST_ANSWER, paths.count - FIRST_ANSWER};
    input->schema = invocation_read_schema(invocation, paths.items[0]);
    const NamedStatement *reference =
        input->schema ? invocation_read_statement(invocation, paths.items[1]) : NULL;
    input->reference = reference ? reference->sql : NULL;
    input->dialect = schema_address_dialect(paths.items[0]) ? invocation->dialect : input->dialect;
    g_clear_pointer(&invocation->engine, engine_close);
    return input->schema && input->reference;
}

static void print_summary(Arena *arena, const BatchSummary *summary) {
    if (summary->resumed > 0)
        fprintf(stderr, "Resumed with %s from %s.\n", counted(arena, summary->resumed, "answer"),
                summary->journal);
    if (summary->outdated > 0)
        fprintf(stderr, "The input has changed: dropped %s from %s.\n",
                counted(arena, summary->outdated, "answer"), summary->journal);
    if (summary->retries > 0)
        fprintf(stderr, "A process or a connection failed: the same command retries just %s.\n",
                counted(arena, summary->retries, "pair"));
    g_autofree char *outcomes = counts_format(&summary->counts);
    fprintf(stderr, "%s%s%s\n", counted(arena, summary->counts.pairs, "pair"),
            outcomes[0] ? ": " : "", outcomes);
}

/* As with diff(1), trouble outranks a difference. */
static Status worst_status(const BatchCounts *counts) {
    if (counts->outcomes[OUTCOME_ERROR] > 0)
        return STATUS_FAILED;
    if (counts->outcomes[VERDICT_DIFFER] > 0)
        return STATUS_FOUND;
    return counts->outcomes[VERDICT_SAME] == counts->pairs ? STATUS_FINE : STATUS_UNDECIDED;
}

Status batch_diff(Invocation *invocation, const BatchFlags *flags, const DiffOptions *diff) {
    Error *error = &invocation->error;
    Split split;
    if (!split_read(&flags->split, &split, error))
        return STATUS_FAILED;
    BatchOptions options = {
        .settings = {*diff, invocation->timeout, invocation->seed, invocation->engine_address,
                     invocation->lenient, invocation->throwaways},
        .input.shard = split.shard,
        .jobs = split.jobs,
        .format = choose_format(invocation),
        .output_path = invocation->output_path,
        .cancelled = invocation->interrupted,
    };
    BatchSummary summary;
    if (!read_input(invocation, flags, &options.input) ||
        !batch_run(invocation->arena, &options, &summary, error))
        return STATUS_FAILED;
    print_summary(invocation->arena, &summary);
    return worst_status(&summary.counts);
}
