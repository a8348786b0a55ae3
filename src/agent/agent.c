#include "agent/agent.h"

#include "agent/audit.h"
#include "agent/talk.h"

static const double USUAL_RULE_SECONDS = 10;

/* One turn under way. */
typedef struct {
    Arena *arena;
    const AgentRequest *request;
    Turn *turn;
    Calls calls;
    Docket real;
    Docket shared;  /* what the model may know: the same, unless the rows are private */
    DataSet *empty; /* the tables with no rows, if the tools cannot have the user's */
} Hearing;

static void hearing_clear(Hearing *hearing) {
    calls_clear(&hearing->calls);
    g_clear_pointer(&hearing->empty, data_close);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hearing, hearing_clear)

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
                                  .deadline = task->deadline},
                     error);
}

/* Privacy rests on this: what the model's tools and checks work on never held the user's rows. */
static bool open_empty_tables(Hearing *hearing, Error *error) {
    const DiagnoseRequest *task = &hearing->real.task;
    /* A schema's script may hold rows too. */
    g_autoptr(DataSet) script =
        task->data ? NULL : open_script(hearing->arena, task, task->schema, error);
    if (!task->data && !script)
        return false;
    hearing->empty =
        open_script(hearing->arena, task, data_schema(script ? script : task->data), error);
    return hearing->empty != NULL;
}

static bool apply_rules(const Hearing *hearing, Docket *docket, Error *error) {
    double seconds = hearing->request->rule_seconds;
    DiagnoseRequest task = docket->task;
    task.deadline = deadline_within(task.deadline, seconds > 0 ? seconds : USUAL_RULE_SECONDS);
    return diagnose_run(hearing->arena, &task, &docket->rules, error);
}

static bool fill_dockets(Hearing *hearing, Error *error) {
    const AgentRequest *request = hearing->request;
    DiagnoseRequest *task = &hearing->real.task;
    *task = request->task;
    if (!task->schema)
        task->schema = data_schema(task->data);
    if (!apply_rules(hearing, &hearing->real, error))
        return false;
    hearing->shared = hearing->real;
    if (wants_model(request) && (!task->data || hides_rows(request)) &&
        !open_empty_tables(hearing, error))
        return false;
    if (!hides_rows(request))
        return true;
    hearing->shared.task.schema = data_schema(hearing->empty);
    hearing->shared.task.data = NULL;
    hearing->shared.task.expected = NULL;
    return apply_rules(hearing, &hearing->shared, error);
}

/* The rules go first, as a tool call: it saves the model a step, and it is the answer if that
 * fails. */
static bool hear_rules(Hearing *hearing, Error *error) {
    ToolCall *call = calls_start(&hearing->calls, "analyze_sql",
                                 json_pack("{ss}", "sql", hearing->request->task.query->text));
    bool done = fill_dockets(hearing, error);
    calls_finish(&hearing->calls, call, done ? diagnosis_to_json(&hearing->shared.rules) : NULL,
                 error);
    return done;
}

/* An answer with faults goes back once. If no better one comes, the first stands. */
static bool get_checked_answer(Hearing *hearing, Talk *talk, Opinion *opinion, Card *card,
                               Error *error) {
    Turn *turn = hearing->turn;
    if (!talk_until_answer(talk, opinion) ||
        !audit_opinion(&hearing->shared, &hearing->calls, opinion, card, error))
        return false;
    bool stale = hides_rows(hearing->request);
    Opinion second;
    if (card->removed.count > 0 && talk_send_back(talk, card->removed)) {
        if (talk_until_answer(talk, &second)) {
            *opinion = second;
            stale = true;
        } else if (turn->status == TURN_CANCELLED) {
            return false;
        }
        turn->status = TURN_COMPLETE;
        turn->reason = NULL;
    }
    return !stale || audit_opinion(&hearing->real, &hearing->calls, opinion, card, error);
}

/* A reply has been shown as it came, so what failed its checks is said after it. */
static void close_reply(const Hearing *hearing, const Opinion *opinion, const Card *card) {
    LIST_FOREACH (fault, card->removed)
        event_emit(hearing->request->sink,
                   (Event){EVENT_TEXT, arena_printf(hearing->arena, "\n\nUnverified: %s", *fault)});
    hearing->turn->content = opinion->summary;
}

/* Replaces the card, unless the turn's status says why not. */
static void hear_model(Hearing *hearing, Card *card) {
    const AgentRequest *request = hearing->request;
    const DiagnoseRequest *task = &request->task;
    Turn *turn = hearing->turn;
    Error error = {0};
    g_autoptr(Model) model = model_open(request->model, &error);
    Toolbox box = {hearing->empty ? hearing->empty : task->data, task->knowledge, task->goal,
                   task->deadline, task->seed};
    g_autoptr(Talk) talk = model ? talk_new(model, request, &box, &hearing->calls, BRIEF_EXPERTISE,
                                            OFFER_ALL_TOOLS, turn)
                                 : NULL;
    Opinion opinion;
    Card checked;
    if (talk && get_checked_answer(hearing, talk, &opinion, &checked, &error)) {
        *card = checked;
        if (opinion.assessment == ASSESSMENT_REPLY)
            close_reply(hearing, &opinion, card);
    } else if (error.kind != ERROR_NONE) {
        turn->status = TURN_MODEL_UNAVAILABLE;
        turn->outcome = model ? turn->outcome : MODEL_UNREACHABLE;
        turn->reason = arena_printf(hearing->arena, "The model cannot be used: %s%s%s.",
                                    error.message, *error.hint ? "; " : "", error.hint);
    }
    if (hides_rows(request) && request->attachments.count > 0)
        LIST_PUSH(hearing->arena, &card->diagnosis.limits,
                  "The model did not see the attachments, since only the schema is shared.");
}

bool agent_run(Arena *arena, const AgentRequest *request, Turn *turn, Error *error) {
    int64_t start = g_get_monotonic_time();
    *turn = (Turn){TURN_COMPLETE};
    g_auto(Hearing) hearing = {arena, request, turn, {arena, request->sink}};
    if (hear_rules(&hearing, error)) {
        Card *card = ARENA_NEW(arena, Card);
        *card = card_of_rules(arena, &hearing.real.rules);
        if (wants_model(request) && !deadline_cancelled(request->task.deadline))
            hear_model(&hearing, card);
        turn->card = card;
        turn->content = turn->content ? turn->content : card_recall(arena, card);
    } else {
        turn->status = TURN_FAILED;
        turn->reason = arena_strdup(arena, error->message);
    }
    if (deadline_cancelled(request->task.deadline)) {
        turn->status = TURN_CANCELLED;
        turn->reason = "The turn was cancelled.";
    }
    turn->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    if (turn->card && turn->card->assessment != ASSESSMENT_REPLY)
        event_emit(request->sink, (Event){EVENT_DIAGNOSIS, .turn = turn});
    event_emit(request->sink, (Event){EVENT_DONE, .turn = turn});
    return turn->card != NULL;
}
