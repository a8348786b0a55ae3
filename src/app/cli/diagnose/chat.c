#include "app/cli/diagnose/chat.h"

#include "app/cli/diagnose/event_printer.h"
#include "base/source.h"

#include <unistd.h>

/* Options */

GOptionEntry *chat_option_entries(Arena *arena, ChatOptions *options, const GOptionEntry *own) {
    const GOptionEntry chat[] = {
        TEXT_OPTION("notes", &options->notes, "TEXT",
                    "For the model: anything else it should know"),
        REPEATED_OPTION("attach", &options->attachments, "FILE",
                        "For the model: a text file to read"),
        REPEATED_OPTION("ask", &options->questions, "TEXT", "A follow-up question"),
        SWITCH_OPTION("chat", &options->interactive,
                      "Read follow-up questions from standard input"),
        TEXT_OPTION("share", &options->share, "rows|schema",
                    "What the model may see (rows; schema with a live database)"),
        TEXT_OPTION("max-steps", &options->steps, "N",
                    "The most requests to the model in a turn (12)"),
        TEXT_OPTION("max-tokens", &options->tokens, "N",
                    "The most tokens of those together (200000)"),
        SWITCH_OPTION("no-model", &options->no_model,
                      "Use the rules alone, even if an endpoint is set"),
        {0},
    };
    return model_flags_entries(arena, &options->flags, options_join(arena, own, chat));
}

/* The flag, else the key of that name in [diagnose]. */
static const char *option_text(const Config *config, const char *name, const char *flag) {
    return flag ? flag : config_get(config, "diagnose", name);
}

static bool read_bounds(const Config *config, ChatOptions *options, bool is_live, Error *error) {
    /* A setting that was made for exercises is no consent for a live database's rows. */
    const char *share =
        is_live ? options->share ?: "schema" : option_text(config, "share", options->share);
    const char *steps_text = option_text(config, "max-steps", options->steps);
    const char *tokens_text = option_text(config, "max-tokens", options->tokens);
    int64_t steps = 0;
    int64_t tokens = 0;
    if (!config_check_keys(config, "diagnose",
                           (const char *[]){"share", "max-steps", "max-tokens", NULL}, error) ||
        (share && !share_parse(share, &options->request.share, error)) ||
        !parse_number("--max-steps", steps_text, 1, AGENT_MOST_STEPS, &steps, error) ||
        !parse_number("--max-tokens", tokens_text, 1, INT32_MAX, &tokens, error))
        return false;
    options->request.steps = (int)steps;
    options->request.tokens = (int)tokens;
    return true;
}

static bool read_texts(Invocation *invocation, ChatOptions *options) {
    Arena *arena = invocation->arena;
    for (const char **path = options->attachments; path && *path; path++) {
        const Source *source = invocation_read(invocation, *path);
        if (!source)
            return false;
        g_autofree char *name = g_filename_display_basename(*path);
        LIST_PUSH(arena, &options->request.attachments,
                  (Attachment){arena_strdup(arena, name), source->text});
    }
    options->request.notes = options->notes;
    return !options->notes || source_decode(arena, "--notes", options->notes,
                                            strlen(options->notes), &invocation->error);
}

bool chat_prepare(Invocation *invocation, ChatOptions *options, bool is_live) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    bool speaks = options->notes || options->attachments;
    if (options->interactive && text_list_has(invocation->arguments, "-"))
        return error_set(error, ERROR_INPUT, "--chat reads standard input, so no file can be `-`");
    if (options->no_model)
        return !speaks ||
               error_set(error, ERROR_INPUT, "--notes and --attach need a model, not --no-model");
    Config config;
    if (!config_load(arena, &config, error) ||
        !model_settings_resolve(arena, &options->flags, &config, &options->settings, error) ||
        !read_bounds(&config, options, is_live, error))
        return false;
    if (!options->settings.endpoint && !speaks && !model_flags_given(&options->flags))
        return true;
    options->request.model = &options->settings;
    return model_settings_check(&options->settings, error) && read_texts(invocation, options);
}

bool chat_wanted(const ChatOptions *options) {
    return options->settings.endpoint || options->questions || options->interactive;
}

/* Turns */

/* NULL at the end of the input, or for an empty line. */
static const char *read_question(Invocation *invocation) {
    if (isatty(STDIN_FILENO))
        fputs("\nAsk more, or press Enter to stop: ", stderr);
    g_autofree char *line = NULL;
    size_t capacity = 0;
    if (getline(&line, &capacity, stdin) < 0 || !*g_strstrip(line))
        return NULL;
    return arena_strdup(invocation->arena, line);
}

/* Moves the turn into the history, and takes the next question. False if there is none. */
static bool follow_up(Invocation *invocation, const ChatOptions *options, int asked,
                      const Turn *turn, AgentRequest *request) {
    Arena *arena = invocation->arena;
    if (turn->status == TURN_CANCELLED)
        return false;
    if (request->message)
        LIST_PUSH(arena, &request->history, (Utterance){true, request->message});
    LIST_PUSH(arena, &request->history, (Utterance){false, turn->content});
    int given = options->questions ? (int)g_strv_length((char **)options->questions) : 0;
    const char *question = asked < given          ? options->questions[asked]
                           : options->interactive ? read_question(invocation)
                                                  : NULL;
    request->message = question ? text_valid(arena, question, -1) : NULL;
    return question != NULL;
}

/* A script must not take "nothing found" from the rules for the model's approval. */
static Diagnosis verdict_of(const Turn *turn) {
    Diagnosis diagnosis = turn->card->diagnosis;
    if (turn->status != TURN_COMPLETE && diagnosis.standing == STANDING_UNCHECKED)
        diagnosis.standing = STANDING_UNDECIDED;
    return diagnosis;
}

bool chat_run(Invocation *invocation, ChatOptions *options, const DiagnoseRequest *task,
              FILE *stream, Diagnosis *diagnosis) {
    Error *error = &invocation->error;
    if (task->hints && options->request.model) {
        error_set(error, ERROR_INPUT, "--hints cannot keep a model from giving the answer away");
        return error_hint(error, "add --no-model");
    }
    EventPrinter printer = event_printer_start(screen_on(stream, invocation->arena),
                                               task->data ? data_notes(task->data) : (TextList){0},
                                               invocation_wants(invocation, "json"));
    AgentRequest request = options->request;
    request.task = *task;
    request.task.deadline = (Deadline){.cancelled = invocation->interrupted};
    request.rule_seconds = invocation->timeout;
    request.sink = (EventSink){event_printer_hear, &printer};
    Turn turn;
    int asked = 0;
    do {
        event_printer_begin_turn(&printer, request.message);
        if (!agent_run(invocation->arena, &request, &turn, error))
            return false;
        if (event_printer_takes_card(&printer, &turn))
            *diagnosis = verdict_of(&turn);
    } while (follow_up(invocation, options, asked++, &turn, &request));
    event_printer_finish(&printer);
    return true;
}
