#include "agent/talk.h"

#include "agent/fit.h"

enum {
    MOST_CALLS_A_STEP = 8,
    MOST_RESULT_TOKENS = 4000,
    MOST_SHRINKINGS = 2,
    LEAST_ROOM = 512,
};

static const char CLOSING[] =
    "Give your diagnosis now, as one JSON object on one line, and nothing else.";

/* A reply that opens as JSON or as a fence may be the answer, which is shown only once checked. */
typedef enum { PROSE_UNDECIDED, PROSE_SHOWN, PROSE_HELD } Prose;

struct Talk {
    Arena *arena;
    Model *model;
    Brief brief;
    Calls *calls;
    Offer offer;
    Turn *turn;

    json_t *steps; /* the messages after the brief */
    int room;      /* tokens for a prompt */
    int steps_left;
    int shrinkings;
    bool closing; /* tools are no longer offered, and the answer comes as text */
    bool failed_closing;
    ModelCall submission; /* the call that brought the last answer; no id if it came as text */
    Prose prose;
    bool spoke;
};

Talk *talk_new(Model *model, const AgentRequest *request, const Toolbox *box, Calls *calls,
               const char *instructions, Offer offer, Turn *turn) {
    const ModelSettings *settings = model_settings(model);
    Talk talk = {
        .arena = calls->arena,
        .model = model,
        .brief = {request, instructions, box, calls, calls->list.count},
        .calls = calls,
        .offer = offer,
        .turn = turn,
        .steps = json_array(),
        .room = settings->context_length - settings->max_output_tokens,
        .steps_left = request->steps ? request->steps : AGENT_USUAL_STEPS,
        .closing = offer == OFFER_NONE,
    };
    return g_memdup2(&talk, sizeof talk);
}

void talk_free(Talk *talk) {
    json_decref(talk->steps);
    g_free(talk);
}

static bool stop(Talk *talk, TurnStatus status, const char *reason) {
    talk->turn->status = status;
    talk->turn->reason = reason;
    return false;
}

/* Asking */

static bool is_offered(const Talk *talk, const Tool *tool) {
    return tool && talk->offer >= (tool->expert ? OFFER_ALL_TOOLS : OFFER_PLAIN_TOOLS);
}

static json_t *offered_tools(const Talk *talk) {
    json_t *tools = json_array();
    for (const Tool *tool = TOOLS; tool < TOOLS + TOOL_COUNT; tool++)
        if (is_offered(talk, tool))
            json_array_append_new(tools,
                                  model_tool(tool->name, tool->description, tool_schema(tool)));
    json_array_append_new(
        tools,
        model_tool(OPINION_TOOL, "Gives your diagnosis, and ends the turn.", opinion_schema()));
    return tools;
}

/* Adds to the last message if that is the user's, since the roles must alternate. */
static void add_user_text(json_t *messages, const char *text) {
    json_t *last = json_array_get(messages, json_array_size(messages) - 1);
    if (g_strcmp0(json_string_value(json_object_get(last, "role")), "user") != 0) {
        json_array_append_new(messages, model_message("user", text));
        return;
    }
    g_autofree char *both =
        g_strconcat(json_string_value(json_object_get(last, "content")), "\n", text, NULL);
    json_array_set_new(messages, json_array_size(messages) - 1, model_message("user", both));
}

/* A third of the room is kept for the steps, even before there are any. */
static json_t *compose(Talk *talk, const json_t *tools) {
    g_autoptr(Arena) scratch = arena_new();
    int room = MAX(talk->room - fit_measure(tools) - model_estimate_tokens(CLOSING), LEAST_ROOM);
    json_t *messages = brief_messages(scratch, &talk->brief, room - room / 3);
    fit_steps(talk->steps, room - fit_measure(messages));
    json_array_extend(messages, talk->steps);
    if (talk->closing)
        add_user_text(messages, CLOSING);
    return messages;
}

static void say(Talk *talk, const char *text) {
    EventSink sink = talk->calls->sink;
    if (talk->prose != PROSE_SHOWN && talk->spoke)
        event_emit(sink, (Event){EVENT_TEXT, "\n\n"});
    talk->prose = PROSE_SHOWN;
    talk->spoke = true;
    event_emit(sink, (Event){EVENT_TEXT, text});
}

static void hear_text(void *opaque, const char *piece) {
    Talk *talk = opaque;
    if (talk->prose == PROSE_UNDECIDED) {
        piece += strspn(piece, " \t\r\n");
        if (*piece == '{' || *piece == '`' || talk->closing)
            talk->prose = PROSE_HELD;
    }
    if (*piece && talk->prose != PROSE_HELD)
        say(talk, piece);
}

static void hear_reasoning(void *opaque, const char *piece) {
    const Talk *talk = opaque;
    event_emit(talk->calls->sink, (Event){EVENT_REASONING, piece});
}

static int64_t tokens_left(const Talk *talk) {
    int most = talk->brief.request->tokens ? talk->brief.request->tokens : AGENT_USUAL_TOKENS;
    return most - talk->turn->usage.prompt_tokens - talk->turn->usage.completion_tokens;
}

/* Whether another request, changed, may succeed where this one failed. */
static bool work_around(Talk *talk, ModelOutcome outcome, int size) {
    if (outcome == MODEL_NO_TOOL_CALLING && !talk->closing) {
        talk->closing = true;
        return true;
    }
    if (outcome != MODEL_TOO_LONG || talk->shrinkings++ == MOST_SHRINKINGS)
        return false;
    talk->room = MIN(talk->room, size) * 2 / 3;
    return true;
}

static bool ask(Talk *talk, ModelReply *reply) {
    json_auto_t *tools = talk->closing ? NULL : offered_tools(talk);
    json_auto_t *schema = talk->closing ? opinion_schema() : NULL;
    json_auto_t *messages = compose(talk, tools);
    int size = fit_measure(messages) + fit_measure(tools);
    /* The last request that the limits allow must be for the answer, and one with no room beside
     * the tools is better off without them. */
    if (!talk->closing && (talk->steps_left == 1 || 2 * size > tokens_left(talk) ||
                           2 * fit_measure(tools) > talk->room)) {
        talk->closing = true;
        return ask(talk, reply);
    }
    if (size > tokens_left(talk))
        return stop(talk, TURN_INCOMPLETE, "The limit on tokens came before the model's answer.");

    Deadline deadline = talk->brief.request->task.deadline;
    ModelRequest request = {messages, tools, schema, {hear_text, hear_reasoning, talk}, deadline};
    Error error = {0};
    talk->prose = PROSE_UNDECIDED;
    bool answered = model_chat(talk->model, talk->arena, &request, reply, &error);
    model_usage_add(&talk->turn->usage, reply->usage);
    talk->turn->outcome = reply->outcome;
    if (answered)
        return true;
    if (work_around(talk, reply->outcome, size))
        return ask(talk, reply);
    if (reply->outcome == MODEL_CANCELLED)
        return stop(talk, TURN_CANCELLED, "The turn was cancelled.");
    return stop(talk, deadline_passed(deadline) ? TURN_INCOMPLETE : TURN_MODEL_UNAVAILABLE,
                arena_printf(talk->arena, "The model failed: %s%s%s.", error.message,
                             *error.hint ? "; " : "", error.hint));
}

/* Taking the reply */

static json_t *parse_arguments(const ModelCall *call, Error *error) {
    json_error_t problem;
    json_t *arguments = json_loads(*call->arguments ? call->arguments : "{}", 0, &problem);
    if (json_is_object(arguments))
        return arguments;
    error_set(error, ERROR_INPUT, "the arguments are not a JSON object%s%s", arguments ? "" : ": ",
              arguments ? "" : problem.text);
    json_decref(arguments);
    return NULL;
}

static const ToolCall *perform(Talk *talk, const ModelCall *wanted, int position) {
    const Tool *tool = tool_find(wanted->name);
    Error error = {0};
    if (!is_offered(talk, tool))
        error_set(&error, ERROR_INPUT, "there is no tool `%s`", wanted->name);
    if (position >= MOST_CALLS_A_STEP)
        error_set(&error, ERROR_INPUT, "at most %d calls run at once", MOST_CALLS_A_STEP);
    json_t *arguments = parse_arguments(wanted, &error);
    if (error.kind == ERROR_NONE)
        return calls_run(talk->calls, talk->brief.box, tool, arguments);
    ToolCall *call = calls_start(talk->calls, wanted->name, arguments ? arguments : json_object());
    calls_finish(talk->calls, call, NULL, &error);
    return call;
}

static bool take_submission(Talk *talk, const ModelCall *call, Opinion *opinion) {
    Error error = {0};
    json_auto_t *arguments = parse_arguments(call, &error);
    if (talk->submission.id)
        error_set(&error, ERROR_INPUT, "only the first diagnosis counts");
    else if (arguments && opinion_read(talk->arena, arguments, opinion, &error))
        talk->submission = *call;
    if (error.kind != ERROR_NONE)
        json_array_append_new(talk->steps, model_result_message(call, error.message));
    return error.kind == ERROR_NONE;
}

static bool take_calls(Talk *talk, const ModelReply *reply, Opinion *opinion) {
    int room = MIN(talk->room / 6 / MIN(reply->calls.count, MOST_CALLS_A_STEP), MOST_RESULT_TOKENS);
    bool answered = false;
    for (int i = 0; i < reply->calls.count; i++) {
        const ModelCall *wanted = &reply->calls.items[i];
        if (strcmp(wanted->name, OPINION_TOOL) == 0) {
            answered |= take_submission(talk, wanted, opinion);
            continue;
        }
        const char *report = call_report(talk->arena, perform(talk, wanted, i), room);
        json_array_append_new(talk->steps, model_result_message(wanted, report));
    }
    return answered;
}

static bool take_text(Talk *talk, const ModelReply *reply, Opinion *opinion) {
    json_auto_t *object = model_find_object(reply->text);
    /* Where the server does not parse a model's calls, they arrive as text. */
    const json_t *inner = json_object_get(object, "arguments");
    if (opinion_read(talk->arena, inner ? inner : object, opinion, &(Error){0}))
        return true;
    char *text = g_strstrip(arena_strdup(talk->arena, reply->text));
    if (!talk->brief.request->message || !*text || reply->truncated)
        return false;
    if (talk->prose == PROSE_HELD)
        say(talk, text);
    *opinion = (Opinion){ASSESSMENT_REPLY, text};
    return true;
}

bool talk_until_answer(Talk *talk, Opinion *opinion) {
    talk->submission = (ModelCall){0};
    while (talk->steps_left > 0) {
        ModelReply reply;
        if (!ask(talk, &reply))
            return false;
        talk->steps_left--;
        json_array_append_new(talk->steps, model_reply_message(&reply));
        if (reply.calls.count > 0 ? take_calls(talk, &reply, opinion)
                                  : take_text(talk, &reply, opinion))
            return true;
        if (reply.calls.count > 0)
            continue;
        talk->turn->unusable = reply.text;
        if (talk->closing && (talk->failed_closing || talk->steps_left == 0))
            return stop(talk, TURN_INCOMPLETE,
                        reply.truncated ? "The output limit cut the model's answer short."
                                        : "The model's reply was not a diagnosis.");
        talk->failed_closing = talk->closing;
        talk->closing = true;
        add_user_text(talk->steps, reply.truncated
                                       ? "That was cut short by the output limit. Be brief."
                                       : "That is not in the form of a diagnosis.");
    }
    return stop(talk, TURN_INCOMPLETE, "The limit on steps came before the model's answer.");
}

bool talk_send_back(Talk *talk, TextList faults) {
    if (talk->steps_left == 0)
        return false;
    event_emit(talk->calls->sink, (Event){EVENT_SENT_BACK, .faults = faults});
    g_autoptr(GString) text = g_string_new("Your answer failed these checks:\n");
    LIST_FOREACH (fault, faults)
        g_string_append_printf(text, "- %s\n", *fault);
    g_string_append(text, "Mend or drop those parts, and give the whole answer again.");
    const char *fitted = fit_text(talk->arena, text->str, talk->room / 6);
    json_array_append_new(talk->steps, talk->submission.id
                                           ? model_result_message(&talk->submission, fitted)
                                           : model_message("user", fitted));
    return true;
}
