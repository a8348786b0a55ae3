/* The jobs that say what is wrong with a query, by rules or with a model. */
#include "app/server/job_course.h"
#include "app/server/routes.h"
#include "base/language.h"
#include "diagnose/agent/agent.h"
#include "llm/probe.h"

enum { MOST_ENTRIES_FOUND = 20 };

static const double TYPING_SECONDS = 2; /* later than this, the text has probably changed */

/* The rules */

static bool read_task(Job *job, DiagnoseRequest *task) {
    const Source *goal = job_source(job, "goal", OPTIONAL);
    *task = (DiagnoseRequest){
        .query = job_source(job, "sql", REQUIRED),
        .goal = goal ? goal->text : NULL,
        .reference = job_source(job, "reference", OPTIONAL),
        .expected = job_source(job, "expected", OPTIONAL),
        .knowledge = job_open_knowledge(job),
        .seed = JOB_SEED,
        .lenient = job_is_lenient(job),
    };
    job_read_exercise(job, task);
    DataSet *data = job_open_data(job);
    if (!data)
        return false;
    task->deadline = job->deadline;
    task->throwaways = data_throwaways(data);
    task->dialect = data_dialect(data);
    task->schema = data_schema(data);
    task->data = data_has_rows(data) ? data : NULL;
    return true;
}

static json_t *apply_rules(Job *job, bool while_typing) {
    DiagnoseRequest task;
    Diagnosis diagnosis = {0};
    if (!read_task(job, &task))
        return NULL;
    task.quick = while_typing;
    if (while_typing)
        task.deadline = deadline_within(task.deadline, TYPING_SECONDS);
    return diagnose_run(job->arena, &task, &diagnosis, &job->refusal.error)
               ? diagnosis_to_json(&diagnosis)
               : NULL;
}

json_t *job_findings(Job *job) {
    return apply_rules(job, true);
}

json_t *job_verify(Job *job) {
    return apply_rules(job, false);
}

/* Models */

static bool may_call(const Job *job, const char *endpoint) {
    const json_t *listed = json_object_get(job->settings, "endpoints");
    for (size_t i = 0; i < json_array_size(listed); i++)
        if (g_str_equal(json_string_value(json_array_get(listed, i)), endpoint))
            return true;
    return json_is_null(listed);
}

/* From the request alone: the operator's own key must not go to where a request points. */
static bool read_model(Job *job, const json_t *object, ModelSettings *model) {
    Refusal *refusal = &job->refusal;
    *model = model_settings_default();
    if (!object || !job_text(job, object, "endpoint", REQUIRED) ||
        !job_text(job, object, "model", REQUIRED))
        return !job_refused(job);
    if (!model_settings_apply_json(job->arena, object, model, &refusal->error) ||
        !model_settings_check(model, &refusal->error))
        return false;
    if (may_call(job, model->endpoint))
        return true;
    refuse(refusal, REFUSAL_ENDPOINT, _("this server may not call that model endpoint"));
    return error_hint(&refusal->error, _("ask its operator to allow that endpoint"));
}

json_t *job_test_model(Job *job) {
    ModelSettings model;
    ModelProbe probe = {0};
    return read_model(job, job_member(job, job->request, "model", JSON_OBJECT, REQUIRED), &model) &&
                   model_probe(job->arena, &model, job->deadline, &probe, &job->refusal.error)
               ? model_probe_to_json(&probe)
               : NULL;
}

/* The agent */

static void read_attachments(Job *job, AgentRequest *request) {
    const json_t *objects = job_member(job, job->request, "attachments", JSON_ARRAY, OPTIONAL);
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i);
        LIST_PUSH(job->arena, &request->attachments,
                  (Attachment){job_text(job, object, "name", REQUIRED),
                               job_text(job, object, "text", REQUIRED)});
    }
}

static void read_history(Job *job, AgentRequest *request) {
    const json_t *objects = job_member(job, job->request, "history", JSON_ARRAY, OPTIONAL);
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i);
        const char *role = job_text(job, object, "role", REQUIRED);
        bool from_user = g_strcmp0(role, "user") == 0;
        if (!from_user && g_strcmp0(role, "assistant") != 0)
            refuse(&job->refusal, REFUSAL_BAD_REQUEST, "`role` must be user or assistant");
        LIST_PUSH(job->arena, &request->history,
                  (Utterance){from_user, job_text(job, object, "content", REQUIRED)});
    }
}

static void pass_event(void *job, const Event *event) {
    job_emit(job, event_to_json(event));
}

json_t *job_diagnose(Job *job) {
    const json_t *model_object = job_member(job, job->request, "model", JSON_OBJECT, OPTIONAL);
    const char *share = job_text(job, model_object, "share", OPTIONAL);
    const Source *notes = job_source(job, "notes", OPTIONAL);
    const Source *message = job_source(job, "message", OPTIONAL);
    ModelSettings model;
    AgentRequest request = {
        .rule_seconds = job->seconds,
        .notes = notes ? notes->text : NULL,
        .message = message ? message->text : NULL,
        .model = &model,
        .sink = {pass_event, job},
    };
    read_attachments(job, &request);
    read_history(job, &request);
    if (read_model(job, model_object, &model) &&
        (!share || share_parse(share, &request.share, &job->refusal.error)) &&
        read_task(job, &request.task))
        agent_run(job->arena, &request, &(Turn){0}, &job->refusal.error);
    return NULL;
}

/* Knowledge */

json_t *job_search_knowledge(Job *job) {
    const Source *words = job_source(job, "q", OPTIONAL);
    const Knowledge *knowledge = job_open_knowledge(job);
    if (!knowledge)
        return NULL;
    return knowledge_list_to_json(
        words ? knowledge_search(knowledge, job->arena, words->text, MOST_ENTRIES_FOUND)
              : knowledge_entries(knowledge));
}

json_t *job_knowledge_entry(Job *job) {
    const char *id = job_text(job, job->request, "id", REQUIRED);
    const Knowledge *knowledge = job_open_knowledge(job);
    const KnowledgeEntry *entry = knowledge ? knowledge_find(knowledge, id) : NULL;
    if (entry)
        return knowledge_entry_to_json(entry);
    refuse(&job->refusal, REFUSAL_NOT_FOUND, _("the knowledge base has no entry `%s`"), id);
    return NULL;
}
