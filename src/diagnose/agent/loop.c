#include "diagnose/agent/loop.h"

#include "base/json.h"
#include "base/language.h"
#include "diagnose/agent/fit.h"

/* Guesses, which keep one step from filling the context or a refusal from repeating for ever. */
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

struct AgentLoop {
    Arena *arena;
    Model *model;
    AgentPrompt prompt;
    Calls *calls;
    Offer offer;
    Turn *turn;

    json_t *steps; /* the messages after the prompt */
    int room;      /* tokens for a prompt */
    int steps_left;
    int shrinkings;
    bool closing; /* tools are no longer offered, and the answer comes as text */
    bool failed_closing;
    ModelCall submission; /* the call that brought the last answer; no id if it came as text */
    Prose prose;
    bool spoke;
};

AgentLoop *loop_new(Model *model, const AgentRequest *request, const Toolbox *box, Calls *calls,
                    const char *instructions, Offer offer, Turn *turn) {
    const ModelSettings *settings = model_settings(model);
    AgentLoop loop = {
        .arena = calls->arena,
        .model = model,
        .prompt = {request, instructions, box, calls, calls->list.count},
        .calls = calls,
        .offer = offer,
        .turn = turn,
        .steps = arena_own_json(calls->arena, json_array()),
        .room = settings->context_length - settings->max_output_tokens,
        .steps_left = request->steps ? request->steps : AGENT_USUAL_STEPS,
        .closing = offer == OFFER_NONE,
    };
    return arena_copy(calls->arena, &loop, sizeof loop);
}

static bool stop(AgentLoop *loop, TurnStatus status, const char *reason) {
    loop->turn->status = status;
    loop->turn->reason = reason;
    return false;
}

/* Asking */

static bool is_offered(const AgentLoop *loop, const Tool *tool) {
    return tool && loop->offer >= (tool->expert ? OFFER_ALL_TOOLS : OFFER_PLAIN_TOOLS);
}

static json_t *offered_tools(const AgentLoop *loop) {
    json_t *tools = json_array();
    for (const Tool *tool = TOOLS; tool < TOOLS + TOOL_COUNT; tool++)
        if (is_offered(loop, tool))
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
    if (g_strcmp0(member_text(last, "role"), "user") == 0)
        prompt_extend_last(messages, "\n", text);
    else
        json_array_append_new(messages, model_message("user", text));
}

/* A third of the room is kept for the steps, even before there are any. */
static json_t *compose(AgentLoop *loop, const json_t *tools) {
    g_autoptr(Arena) scratch = arena_new();
    int room = MAX(loop->room - fit_measure(tools) - model_estimate_tokens(CLOSING), LEAST_ROOM);
    json_t *messages = prompt_messages(scratch, &loop->prompt, room - room / 3);
    fit_steps(loop->steps, room - fit_measure(messages));
    json_array_extend(messages, loop->steps);
    if (loop->closing)
        add_user_text(messages, CLOSING);
    return messages;
}

static void say(AgentLoop *loop, const char *text) {
    EventSink sink = loop->calls->sink;
    if (loop->prose != PROSE_SHOWN && loop->spoke)
        event_emit(sink, (Event){EVENT_TEXT, "\n\n"});
    loop->prose = PROSE_SHOWN;
    loop->spoke = true;
    event_emit(sink, (Event){EVENT_TEXT, text});
}

static void on_text(void *opaque, const char *piece) {
    AgentLoop *loop = opaque;
    if (loop->prose == PROSE_UNDECIDED) {
        piece += strspn(piece, " \t\r\n");
        if (*piece == '{' || *piece == '`' || loop->closing)
            loop->prose = PROSE_HELD;
    }
    if (*piece && loop->prose != PROSE_HELD)
        say(loop, piece);
}

static void on_reasoning(void *opaque, const char *piece) {
    const AgentLoop *loop = opaque;
    event_emit(loop->calls->sink, (Event){EVENT_REASONING, piece});
}

/* Thoughts and remarks may come twice, but not the reply to a question. */
static bool on_restart(void *opaque) {
    AgentLoop *loop = opaque;
    if (loop->prose == PROSE_SHOWN && loop->prompt.request->message)
        return false;
    loop->prose = PROSE_UNDECIDED;
    return true;
}

static int64_t tokens_left(const AgentLoop *loop) {
    int most = loop->prompt.request->tokens ? loop->prompt.request->tokens : AGENT_USUAL_TOKENS;
    return most - loop->turn->usage.prompt_tokens - loop->turn->usage.completion_tokens;
}

/* Whether another request, changed, may succeed where this one failed. */
static bool work_around(AgentLoop *loop, ModelOutcome outcome, int size) {
    if (outcome == MODEL_NO_TOOL_CALLING && !loop->closing) {
        loop->closing = true;
        return true;
    }
    if (outcome != MODEL_TOO_LONG || loop->shrinkings++ == MOST_SHRINKINGS)
        return false;
    loop->room = MIN(loop->room, size) * 2 / 3;
    return true;
}

static bool ask(AgentLoop *loop, ModelReply *reply) {
    json_auto_t *tools = loop->closing ? NULL : offered_tools(loop);
    json_auto_t *schema = loop->closing ? opinion_schema() : NULL;
    json_auto_t *messages = compose(loop, tools);
    int size = fit_measure(messages) + fit_measure(tools);
    /* The last request that the limits allow must be for the answer, and one with no room beside
     * the tools is better off without them. */
    if (!loop->closing && (loop->steps_left == 1 || 2 * size > tokens_left(loop) ||
                           2 * fit_measure(tools) > loop->room)) {
        loop->closing = true;
        return ask(loop, reply);
    }
    if (size > tokens_left(loop))
        return stop(loop, TURN_INCOMPLETE,
                    _("The limit on tokens came before the model's answer."));

    Deadline deadline = loop->prompt.request->task.deadline;
    ModelRequest request = {
        messages, tools, schema, {on_text, on_reasoning, loop, on_restart}, deadline};
    Error error = {0};
    loop->prose = PROSE_UNDECIDED;
    bool answered = model_chat(loop->model, loop->arena, &request, reply, &error);
    model_usage_add(&loop->turn->usage, reply->usage);
    loop->turn->outcome = reply->outcome;
    if (answered)
        return true;
    if (work_around(loop, reply->outcome, size))
        return ask(loop, reply);
    if (reply->outcome == MODEL_CANCELLED)
        return stop(loop, TURN_CANCELLED, _("The turn was cancelled."));
    return stop(loop, deadline_passed(deadline) ? TURN_INCOMPLETE : TURN_MODEL_UNAVAILABLE,
                *error.hint ? arena_printf(loop->arena, _("The model failed: %s; %s."),
                                           error.message, error.hint)
                            : arena_printf(loop->arena, _("The model failed: %s."), error.message));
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

static const ToolCall *perform(AgentLoop *loop, const ModelCall *wanted, int position) {
    const Tool *tool = tool_find(wanted->name);
    Error error = {0};
    if (!is_offered(loop, tool))
        error_set(&error, ERROR_INPUT, "there is no tool `%s`", wanted->name);
    if (position >= MOST_CALLS_A_STEP)
        error_set(&error, ERROR_INPUT, "at most %d calls run at once", MOST_CALLS_A_STEP);
    json_t *arguments = parse_arguments(wanted, &error);
    if (error.kind == ERROR_NONE)
        return calls_run(loop->calls, loop->prompt.box, tool, arguments);
    ToolCall *call = calls_start(loop->calls, wanted->name, arguments ? arguments : json_object());
    calls_finish(loop->calls, call, NULL, &error);
    return call;
}

static bool take_submission(AgentLoop *loop, const ModelCall *call, Opinion *opinion) {
    Error error = {0};
    json_auto_t *arguments = parse_arguments(call, &error);
    if (loop->submission.id)
        error_set(&error, ERROR_INPUT, "only the first diagnosis counts");
    else if (arguments && opinion_read(loop->arena, arguments, opinion, &error))
        loop->submission = *call;
    if (error.kind != ERROR_NONE)
        json_array_append_new(loop->steps, model_result_message(call, error.message));
    return error.kind == ERROR_NONE;
}

/* A step's results share a sixth of the room, so that two steps fit in the third kept for them. */
static bool take_calls(AgentLoop *loop, const ModelReply *reply, Opinion *opinion) {
    int room = MIN(loop->room / 6 / MIN(reply->calls.count, MOST_CALLS_A_STEP), MOST_RESULT_TOKENS);
    bool answered = false;
    for (int i = 0; i < reply->calls.count; i++) {
        const ModelCall *wanted = &reply->calls.items[i];
        if (strcmp(wanted->name, OPINION_TOOL) == 0) {
            answered |= take_submission(loop, wanted, opinion);
            continue;
        }
        const char *report = call_report(loop->arena, perform(loop, wanted, i), room);
        json_array_append_new(loop->steps, model_result_message(wanted, report));
    }
    return answered;
}

static bool take_text(AgentLoop *loop, const ModelReply *reply, Opinion *opinion) {
    json_auto_t *object = model_find_object(reply->text);
    /* Where the server does not parse a model's calls, they arrive as text. */
    const json_t *inner = json_object_get(object, "arguments");
    if (opinion_read(loop->arena, inner ? inner : object, opinion, &(Error){0}))
        return true;
    char *text = g_strstrip(arena_strdup(loop->arena, reply->text));
    if (!loop->prompt.request->message || !*text || reply->truncated)
        return false;
    if (loop->prose == PROSE_HELD)
        say(loop, text);
    *opinion = (Opinion){ASSESSMENT_REPLY, text};
    return true;
}

bool loop_until_answer(AgentLoop *loop, Opinion *opinion) {
    loop->submission = (ModelCall){0};
    while (loop->steps_left > 0) {
        ModelReply reply;
        if (!ask(loop, &reply))
            return false;
        loop->steps_left--;
        json_array_append_new(loop->steps, model_reply_message(&reply));
        if (reply.calls.count > 0 ? take_calls(loop, &reply, opinion)
                                  : take_text(loop, &reply, opinion))
            return true;
        if (reply.calls.count > 0)
            continue;
        loop->turn->unusable = reply.text;
        if (loop->closing && (loop->failed_closing || loop->steps_left == 0))
            return stop(loop, TURN_INCOMPLETE,
                        reply.truncated ? _("The output limit cut the model's answer short.")
                                        : _("The model's reply was not a diagnosis."));
        loop->failed_closing = loop->closing;
        loop->closing = true;
        add_user_text(loop->steps, reply.truncated
                                       ? "That was cut short by the output limit. Be brief."
                                       : "That is not in the form of a diagnosis.");
    }
    return stop(loop, TURN_INCOMPLETE, _("The limit on steps came before the model's answer."));
}

bool loop_send_back(AgentLoop *loop, TextList faults) {
    if (loop->steps_left == 0)
        return false;
    event_emit(loop->calls->sink, (Event){EVENT_SENT_BACK, .faults = faults});
    g_autoptr(GString) text = g_string_new("Your answer failed these checks:\n");
    LIST_FOREACH (fault, faults)
        g_string_append_printf(text, "- %s\n", *fault);
    g_string_append(text, "Mend or drop those parts, and give the whole answer again.");
    const char *fitted = fit_text(loop->arena, text->str, loop->room / 6);
    json_array_append_new(loop->steps, loop->submission.id
                                           ? model_result_message(&loop->submission, fitted)
                                           : model_message("user", fitted));
    return true;
}
