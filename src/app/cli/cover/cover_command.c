#include "app/cli/cover/cover_options.h"
#include "app/cli/cover/show_targets.h"
#include "app/mcp/cover_tools.h"
#include "base/source.h"

#include <unistd.h>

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

static void show(const Invocation *invocation, const CoverOptions *options,
                 const CoverReport *report, const char *transcript) {
    Screen screen = screen_on(stdout, invocation->arena);
    if (invocation_wants(invocation, "json")) {
        json_t *json = cover_report_to_json(report);
        if (transcript)
            json_object_set_new(json, "output", text_to_json(transcript));
        write_json(stdout, json);
    } else if (transcript) {
        LIST_FOREACH (warning, report->warnings)
            announce_step(*warning);
        show_attempt(&screen, report, text_valid(invocation->arena, transcript, -1));
    } else if (options->untested) {
        show_untested(&screen, report);
    } else {
        show_cover_summary(&screen, report, options->request.folder);
    }
}

static Status status_of(const CoverOptions *options, const CoverReport *report) {
    CoverTotals totals = cover_totals(report);
    bool too_few =
        options->untested && 100L * totals.lines_in_suite <
                                 (long)options->least_percent * totals.classes[TARGET_EXECUTABLE];
    return too_few || report->findings.count > 0 ? STATUS_FOUND : STATUS_FINE;
}

static Status run(Invocation *invocation) {
    Error *error = &invocation->error;
    CoverOptions options = {0};
    if (!cover_options_parse(invocation, &options))
        return STATUS_FAILED;
    options.request.announce = announce_step;
    if (options.serves_mcp)
        return mcp_serve(cover_tools(&options.request), STDIN_FILENO, stdout,
                         invocation->interrupted, error)
                   ? STATUS_FINE
                   : STATUS_FAILED;
    const char *path = options.attempt ?: options.kept;
    const Source *script = path ? source_read(invocation->arena, path, error) : NULL;
    g_autoptr(CoverJob) job =
        script || !path ? cover_open(invocation->arena, &options.request, error) : NULL;
    if (!job || (options.explain && !explain(invocation, cover_explain(job))))
        return STATUS_FAILED;
    if (options.explain && !script)
        return STATUS_FINE;

    const char *transcript = NULL;
    const CoverReport *report = options.attempt    ? cover_try(job, script, &transcript, error)
                                : options.kept     ? cover_keep(job, script, error)
                                : options.untested ? cover_survey(job, PROFILE_EXACT, error)
                                                   : cover_run(job, error);
    if (!report)
        return STATUS_FAILED;
    show(invocation, &options, report, transcript);
    return status_of(&options, report);
}

const Command COVER_COMMAND = {
    .name = "cover",
    .usage = "--source TREE --commits RANGE -o DIR\n--source TREE --patch FILE -o DIR\n"
             "--source TREE --dataset FILE -o DIR\n--source TREE --lines FILE -o DIR",
    .summary = "Writes small regression tests that fail without a PostgreSQL patch and execute its "
               "lines.\n"
               "Run it again with the same -o to go on from where it was.",
    .example = "sqlattest cover --source postgresql --commits HEAD -o tests",
    .formats = "text|json",
    .options = OPTION_FORMAT | OPTION_SEED,
    .run = run,
};
