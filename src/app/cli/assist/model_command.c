#include "app/cli/command.h"
#include "app/cli/show.h"
#include "base/language.h"
#include "llm/probe.h"

static void show_probe(const Screen *screen, const ModelProbe *probe) {
    static const char *const HEADINGS[] = {
        [MODEL_ANSWERED] = N_("Ready"),
        [MODEL_UNREACHABLE] = N_("Unreachable"),
        [MODEL_BAD_KEY] = N_("Bad key"),
        [MODEL_UNKNOWN_MODEL] = N_("Unknown model"),
        [MODEL_NO_TOOL_CALLING] = N_("No tool calling"),
    };
    show_heading(screen, "%s: %s",
                 probe->outcome < G_N_ELEMENTS(HEADINGS) ? _(HEADINGS[probe->outcome])
                                                         : _("Failed"),
                 probe->message);
    if (probe->hint)
        fprintf(screen->stream, "%s%s\n", _("hint: "), probe->hint);
    show_list(screen, _("The server lists:"), probe->models);
}

static Status run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    ModelFlags flags = {0};
    if (!invocation_parse(invocation, model_flags_entries(arena, &flags, NULL)))
        return STATUS_FAILED;
    if (invocation->arguments.count != 1 || strcmp(invocation->arguments.items[0], "test") != 0) {
        error_set(error, ERROR_INPUT, "model takes one argument, `test`");
        error_hint(error, "for example: %s", invocation->command->example);
        return STATUS_FAILED;
    }
    Config config;
    ModelSettings settings;
    ModelProbe probe;
    if (!config_load(arena, &config, error) ||
        !model_settings_resolve(arena, &flags, &config, &settings, error) ||
        !invocation_open_output(invocation) ||
        !model_probe(arena, &settings, (Deadline){.cancelled = invocation->interrupted}, &probe,
                     error))
        return STATUS_FAILED;
    Screen screen = screen_on(invocation->output.stream, arena);
    if (invocation_wants(invocation, "json"))
        write_json(invocation->output.stream, model_probe_to_json(&probe));
    else
        show_probe(&screen, &probe);
    return probe.outcome == MODEL_ANSWERED ? STATUS_FINE : STATUS_FOUND;
}

const Command MODEL_COMMAND = {
    .name = "model",
    .usage = "test",
    .summary = "Tests the connection to a language model.",
    .example = "sqlattest model test --endpoint http://127.0.0.1:8080/v1 --model ID",
    .formats = "text|json",
    .options = OPTION_FORMAT | OPTION_OUTPUT,
    .run = run,
};
