#include "diagnose/agent/agent.h"

#include "base/language.h"
#include "diagnose/agent/audit.h"
#include "diagnose/agent/loop.h"
#include "diagnose/followup/followup.h"

static const double USUAL_RULE_SECONDS = 10;

/* One turn under way. */
typedef struct {
    Arena *arena;
    const AgentRequest *request;
    Turn *turn;
    Calls calls;
    Baseline real;
    Baseline shared; /* what the model may know: the same, unless the rows are private */
    DataSet *empty;  /* the tables with no rows, if the tools cannot have the user's */
} TurnState;

bool share_parse(const char *text, Share *share, Error *error) {
    *share = strcmp(text, "schema") == 0 ? SHARE_SCHEMA : SHARE_ROWS;
    return *share == SHARE_SCHEMA || strcmp(text, "rows") == 0 ||
           error_set(error, ERROR_INPUT, "what is shared is `rows` or `schema`, not `%s`", text);
}

static bool wants_model(const AgentRequest *request) {
    return request->model && request->model->endpoint && !request->task.hints;
}

static bool hides_rows(const AgentRequest *request) {
    return wants_model(request) && request->share == SHARE_SCHEMA;
}

static DataSet *open_script(Arena *arena, const DiagnoseRequest *task, const Source *script,
                            Error *error) {
    return data_open(arena,
                     &(DataSetup){task->dialect, data_file_of_text(script->name, script->text),
                                  .deadline = task->deadline, .throwaways = task->throwaways},
                     error);
}

/* Privacy rests on this: what the model's tools and checks work on never held the user's rows. */
static bool open_empty_tables(TurnState *state, Error *error) {
    const DiagnoseRequest *task = &state->real.task;
    /* A schema's script may hold rows too. */
    g_autoptr(DataSet) script =
        task->data ? NULL : open_script(state->arena, task, task->schema, error);
    if (!task->data && !script)
        return false;
    state->empty =
        open_script(state->arena, task, data_schema(script ? script : task->data), error);
    return state->empty != NULL;
}

static Deadline time_for_rules(const AgentRequest *request) {
    return deadline_within(request->task.deadline,
                           request->rule_seconds > 0 ? request->rule_seconds : USUAL_RULE_SECONDS);
}

static bool apply_rules(const TurnState *state, Baseline *baseline, Error *error) {
    DiagnoseRequest task = baseline->task;
    task.deadline = time_for_rules(state->request);
    return diagnose_run(state->arena, &task, &baseline->rules, error);
}

static bool fill_baselines(TurnState *state, Error *error) {
    const AgentRequest *request = state->request;
    DiagnoseRequest *task = &state->real.task;
    *task = request->task;
    if (task->data && !task->throwaways)
        task->throwaways = data_throwaways(task->data);
    if (!task->schema)
        task->schema = data_schema(task->data);
    if (!apply_rules(state, &state->real, error))
        return false;
    state->shared = state->real;
    if (wants_model(request) && (!task->data || hides_rows(request)) &&
        !open_empty_tables(state, error))
        return false;
    if (!hides_rows(request))
        return true;
    state->shared.task.schema = data_schema(state->empty);
    state->shared.task.data = NULL;
    state->shared.task.expected = NULL;
    return apply_rules(state, &state->shared, error);
}

/* The rules go first, as a tool call: it saves the model a step, and answers if that fails. */
static bool run_rules(TurnState *state, Error *error) {
    ToolCall *call = calls_start(&state->calls, "analyze_sql",
                                 json_pack("{ss}", "sql", state->request->task.query->text));
    bool done = fill_baselines(state, error);
    calls_finish(&state->calls, call, done ? diagnosis_to_json(&state->shared.rules) : NULL, error);
    return done;
}

/* An answer with faults goes back once. If no better one comes, the first stands. */
static bool get_checked_answer(TurnState *state, AgentLoop *loop, Opinion *opinion, Card *card,
                               Error *error) {
    Turn *turn = state->turn;
    if (!loop_until_answer(loop, opinion) ||
        !audit_opinion(&state->shared, &state->calls, opinion, card, error))
        return false;
    bool stale = hides_rows(state->request);
    Opinion second;
    if (card->removed.count > 0 && loop_send_back(loop, card->removed)) {
        if (loop_until_answer(loop, &second)) {
            *opinion = second;
            stale = true;
        } else if (turn->status == TURN_CANCELLED) {
            return false;
        }
        turn->status = TURN_COMPLETE;
        turn->reason = NULL;
    }
    return !stale || audit_opinion(&state->real, &state->calls, opinion, card, error);
}

/* A reply has been shown as it came, so what failed its checks is said after it. */
static void close_reply(const TurnState *state, const Opinion *opinion, const Card *card) {
    LIST_FOREACH (fault, card->removed)
        event_emit(state->request->sink,
                   (Event){EVENT_TEXT, arena_printf(state->arena, "\n\nUnverified: %s", *fault)});
    state->turn->content = opinion->summary;
    state->turn->answered = true;
}

/* Replaces the card, unless the turn's status says why not. */
static void run_model(TurnState *state, Card *card) {
    const AgentRequest *request = state->request;
    const DiagnoseRequest *task = &request->task;
    Turn *turn = state->turn;
    if (!request->message)
        event_emit(request->sink, (Event){EVENT_FINDINGS, .turn = turn});
    Error error = {0};
    g_autoptr(Model) model = model_open(request->model, &error);
    Toolbox box = {state->empty ? state->empty : task->data, task->knowledge, task->goal,
                   task->deadline, task->seed};
    AgentLoop *loop = model ? loop_new(model, request, &box, &state->calls, PROMPT_EXPERTISE,
                                       OFFER_ALL_TOOLS, turn)
                            : NULL;
    Opinion opinion;
    Card checked;
    if (loop && get_checked_answer(state, loop, &opinion, &checked, &error)) {
        *card = checked;
        if (opinion.assessment == ASSESSMENT_REPLY)
            close_reply(state, &opinion, card);
    } else if (error.kind != ERROR_NONE) {
        turn->status = TURN_MODEL_UNAVAILABLE;
        turn->outcome = model ? turn->outcome : MODEL_UNREACHABLE;
        turn->reason = arena_printf(state->arena, _("The model cannot be used: %s%s%s."),
                                    error.message, *error.hint ? "; " : "", error.hint);
    }
    if (hides_rows(request) && request->attachments.count > 0)
        LIST_PUSH(state->arena, &card->diagnosis.limits,
                  _("The model did not see the attachments, since only the schema is shared."));
}

static bool trace_as_call(void *context, const TraceSetup *setup, Trace *trace, Error *error) {
    Calls *calls = context;
    ToolCall *call =
        calls_start(calls, "trace_query",
                    json_pack("{ss ss*}", "sql", setup->query->text, "why_not", setup->why_not));
    bool done = trace_run(calls->arena, setup, trace, error);
    calls_finish(calls, call, done ? trace_to_json(trace) : NULL, error);
    return done;
}

static void reply_by_rules(TurnState *state, Card *card) {
    const AgentRequest *request = state->request;
    FollowUp followup = {&state->real.task,       &state->real.rules, request->message,
                         time_for_rules(request), trace_as_call,      &state->calls};
    FollowUpAnswer answer = followup_answer(state->arena, &followup);
    /* A model may have broken off in the middle of a paragraph. */
    if (state->turn->usage.completion_tokens > 0)
        event_emit(request->sink, (Event){EVENT_TEXT, "\n\n"});
    event_emit(request->sink, (Event){EVENT_TEXT, answer.markdown});
    card->assessment = ASSESSMENT_REPLY;
    state->turn->answered = answer.answered;
    /* The history goes to the model, and the answer may quote rows. */
    state->turn->content = hides_rows(request) ? "The rules answered that." : answer.markdown;
}

bool agent_run(Arena *arena, const AgentRequest *request, Turn *turn, Error *error) {
    int64_t start = g_get_monotonic_time();
    *turn = (Turn){TURN_COMPLETE};
    TurnState state = {arena, request, turn, {arena, request->sink}};
    if (run_rules(&state, error)) {
        Card *card = ARENA_NEW(arena, Card);
        *card = card_of_rules(arena, &state.real.rules);
        turn->card = card;
        if (wants_model(request) && !deadline_cancelled(request->task.deadline))
            run_model(&state, card);
        if (request->message && (!wants_model(request) || turn->status == TURN_MODEL_UNAVAILABLE))
            reply_by_rules(&state, card);
        turn->content = turn->content ? turn->content : card_recall(arena, card);
    } else {
        turn->status = TURN_FAILED;
        turn->reason = arena_strdup(arena, error->message);
    }
    if (deadline_cancelled(request->task.deadline)) {
        turn->status = TURN_CANCELLED;
        turn->reason = _("The turn was cancelled.");
    }
    turn->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    if (turn->card && turn->card->assessment != ASSESSMENT_REPLY)
        event_emit(request->sink, (Event){EVENT_DIAGNOSIS, .turn = turn});
    event_emit(request->sink, (Event){EVENT_DONE, .turn = turn});
    data_close(state.empty);
    return turn->card != NULL;
}
