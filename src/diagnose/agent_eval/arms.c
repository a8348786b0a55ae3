#include "diagnose/agent_eval/arms.h"

#include "base/json.h"
#include "diagnose/agent/loop.h"

enum { MOST_QUOTED_ROWS = 8 };

/* How each arm that talks to a model without checks is set up. */
typedef struct {
    const char *name;
    const char *instructions;
    Offer offer;
    const char *given[2]; /* the tools that are run on the query beforehand */
} Design;

static const Design DESIGNS[ARM_COUNT] = {
    [ARM_MODEL] = {"model", "You are a helpful assistant. You have no tools, so name no call."},
    [ARM_FIXED] = {"fixed", PROMPT_EXPERTISE, OFFER_NONE, {"analyze_sql", "execute_sql"}},
    [ARM_GENERIC] = {"generic", "You are a helpful assistant with tools.", OFFER_PLAIN_TOOLS},
    [ARM_AGENT] = {"agent"},
    [ARM_RULES] = {"rules"},
};

const char *arm_name(Arm arm) {
    return DESIGNS[arm].name;
}

/* A card as an opinion */

static void add_excerpt(Arena *arena, Claim *claim, const Excerpt *excerpt) {
    if (!excerpt->title)
        return;
    Result head = excerpt->result;
    head.rows.count = MIN(head.rows.count, MOST_QUOTED_ROWS);
    json_auto_t *result = result_to_json(&head);
    LIST_PUSH(arena, &claim->evidence,
              (Support){NULL, excerpt->title,
                        arena_take(arena, json_dumps(json_object_get(result, "rows"),
                                                     JSON_REAL_PRECISION(15)))});
}

static Claim claim_of(Arena *arena, const Finding *finding) {
    const Evidence *evidence = &finding->evidence;
    Claim claim = {finding->fragment, finding->message, finding->cause, finding->remedy};
    if (evidence->summary)
        LIST_PUSH(arena, &claim.evidence, (Support){NULL, evidence->summary});
    LIST_FOREACH (table, evidence->tables)
        add_excerpt(arena, &claim, table);
    add_excerpt(arena, &claim, &evidence->before);
    add_excerpt(arena, &claim, &evidence->after);
    LIST_FOREACH (more, evidence->more)
        add_excerpt(arena, &claim, more);
    if (finding->citation)
        LIST_PUSH(arena, &claim.citations, finding->citation->id);
    return claim;
}

/* The rules call a query faulty only for an error or a warning: a hint asserts nothing. */
static Opinion opinion_of(Arena *arena, const Card *card) {
    const Diagnosis *diagnosis = &card->diagnosis;
    Opinion opinion = {card->assessment, diagnosis->summary, card->question};
    if (opinion.assessment == ASSESSMENT_NONE)
        opinion.assessment =
            diagnosis->standing == STANDING_PROBLEMS ? ASSESSMENT_FAULTY : ASSESSMENT_CORRECT;
    LIST_FOREACH (finding, diagnosis->findings) {
        LIST_PUSH(arena, &opinion.claims, claim_of(arena, finding));
        opinion.sql = opinion.sql ? opinion.sql : finding->fix;
        LIST_FOREACH (limit, finding->limits)
            text_list_add(arena, &opinion.limits, *limit);
    }
    LIST_APPEND(arena, &opinion.limits, diagnosis->limits);
    return opinion;
}

/* Responding */

static void record(void *events, const Event *event) {
    transcript_add(events, event);
}

static bool respond_with_card(Arena *arena, const AgentRequest *request, Response *response,
                              Error *error) {
    if (!agent_run(arena, request, &response->turn, error))
        return false;
    const Card *card = response->turn.card;
    response->opinion = opinion_of(arena, card);
    response->checked = true;
    response->removed = card->removed.count;
    response->fell_back = request->model && card->assessment == ASSESSMENT_NONE;
    return true;
}

static bool respond_unchecked(const Design *design, AgentRequest request, Response *response,
                              Error *error) {
    int64_t start = g_get_monotonic_time();
    g_autoptr(Model) model = model_open(request.model, error);
    if (!model)
        return false;
    const DiagnoseRequest *task = &request.task;
    Toolbox box = {task->data, task->knowledge, task->goal, task->deadline, task->seed};
    for (size_t i = 0; i < G_N_ELEMENTS(design->given) && design->given[i]; i++)
        calls_run(&response->calls, &box, tool_find(design->given[i]),
                  json_pack("{ss}", "sql", task->query->text));
    if (design->offer == OFFER_NONE)
        request.steps = 1;
    AgentLoop *loop = loop_new(model, &request, &box, &response->calls, design->instructions,
                               design->offer, &response->turn);
    if (!loop_until_answer(loop, &response->opinion))
        response->opinion = (Opinion){0};
    response->turn.seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return true;
}

bool arm_respond(Arena *arena, Arm arm, const ArmSetup *setup, const GradeCase *test, DataSet *data,
                 Response *response, Error *error) {
    *response = (Response){.events = arena_own_json(arena, json_array())};
    AgentRequest request = {
        .task = {data_dialect(data), data_schema(data), test->query, data, test->goal,
                 .knowledge = setup->knowledge, .deadline = {.cancelled = setup->cancelled},
                 .seed = 1},
        .notes = test->notes,
        .model = arm == ARM_RULES ? NULL : setup->model,
        .steps = setup->steps,
        .sink = {record, response->events},
    };
    /* A model with no tools could not see the rows otherwise. */
    if (test->data)
        LIST_PUSH(arena, &request.attachments, (Attachment){"data.sql", test->data});
    response->calls = (Calls){arena, request.sink};
    return DESIGNS[arm].instructions ? respond_unchecked(&DESIGNS[arm], request, response, error)
                                     : respond_with_card(arena, &request, response, error);
}
