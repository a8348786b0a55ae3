#include "app/cli/cover/cover_options.h"
#include "app/cli/cover/show_targets.h"
#include "base/source.h"

static bool explain(Invocation *invocation, const CoverReport *report) {
    if (atomic_load(invocation->interrupted))
        return error_set(&invocation->error, ERROR_SYSTEM, "interrupted");
    Screen screen = screen_on(stdout, invocation->arena);
    LIST_FOREACH (warning, report->warnings)
        announce_step(*warning);
    if (invocation_wants(invocation, "text")) {
        LIST_FOREACH (change, report->changes)
            if (change->context)
                show_explanation(&screen, change->change, change->context);
        return true;
    }
    json_t *changes = json_array();
    LIST_FOREACH (change, report->changes)
        if (change->context)
            json_array_append_new(changes, context_to_json(change->change, change->context));
    write_json(stdout, json_pack("{s:o}", "commits", changes));
    return true;
}

static void show_attempt(const CoverReport *report, const char *transcript) {
    static const char *const STATES[] = {
        [STATUS_MISSED] = "missed", [STATUS_STARTUP] = "start-up", [STATUS_REACHED] = "reached"};
    puts(transcript);
    LIST_FOREACH (change, report->changes) {
        for (int i = 0; i < change->change->targets.count; i++) {
            const Target *target = &change->change->targets.items[i];
            const TargetOutcome *outcome = &change->outcomes[i];
            if (target->class == TARGET_EXECUTABLE)
                printf("%-8s  %s:%d%s\n", STATES[outcome->status], target->file, target->line,
                       outcome->status == STATUS_MISSED && outcome->function_entered
                           ? ", though its function ran"
                           : "");
        }
    }
    LIST_FOREACH (finding, report->findings)
        printf("The server %s.\n", finding->kind == INCIDENT_CRASH ? "crashed" : "hung");
    CoverTotals totals = cover_totals(report);
    printf("%d of %d executable lines ran.\n", totals.executed, totals.classes[TARGET_EXECUTABLE]);
}

static void show(const Invocation *invocation, const CoverOptions *options,
                 const CoverReport *report, const char *transcript) {
    Screen screen = screen_on(stdout, invocation->arena);
    if (invocation_wants(invocation, "json")) {
        json_t *json = cover_report_to_json(report);
        if (transcript)
            json_object_set_new(json, "output", text_to_json(transcript));
        write_json(stdout, json);
    } else if (transcript) {
        show_attempt(report, text_valid(invocation->arena, transcript, -1));
    } else {
        show_cover_summary(&screen, report, options->request.folder);
    }
}

static Status run(Invocation *invocation) {
    Error *error = &invocation->error;
    CoverOptions options = {0};
    const Source *attempt = NULL;
    if (!cover_options_parse(invocation, &options) ||
        (options.attempt && !(attempt = source_read(invocation->arena, options.attempt, error))))
        return STATUS_FAILED;
    options.request.announce = announce_step;
    g_autoptr(CoverJob) job = cover_open(&options.request, error);
    if (!job)
        return STATUS_FAILED;
    if (options.explain && !explain(invocation, cover_explain(job)))
        return STATUS_FAILED;
    if (options.explain && !attempt)
        return STATUS_FINE;

    const char *transcript = NULL;
    const CoverReport *report =
        attempt ? cover_try(job, attempt, &transcript, error) : cover_run(job, error);
    if (!report)
        return STATUS_FAILED;
    show(invocation, &options, report, transcript);
    return report->findings.count > 0 ? STATUS_FOUND : STATUS_FINE;
}

const Command COVER_COMMAND = {
    .name = "cover",
    .usage = "--source TREE --commits RANGE -o DIR\n--source TREE --patch FILE -o DIR\n"
             "--source TREE --dataset FILE -o DIR\n--source TREE --lines FILE -o DIR",
    .summary = "Writes small regression tests that execute the lines of a PostgreSQL patch.\n"
               "Run it again with the same -o to go on from where it was.",
    .example = "sqlattest cover --source postgresql --commits HEAD -o tests",
    .formats = "text|json",
    .options = OPTION_FORMAT | OPTION_SEED,
    .run = run,
};
