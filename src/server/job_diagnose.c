/* The jobs that say what is wrong with a query, by rules or with a model. */
#include "agent/agent.h"
#include "model/probe.h"
#include "server/routes.h"

enum { SEED = 1, MOST_ENTRIES_FOUND = 20 };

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
    if (!object)
        return !job_refused(job);
    if (!model_settings_apply_json(job->arena, object, model, &refusal->error) ||
        !model_settings_check(model, &refusal->error))
        return false;
    if (may_call(job, model->endpoint))
        return true;
    refuse(refusal, REFUSAL_ENDPOINT, "this server may not call that model endpoint");
    return error_hint(&refusal->error, "its operator can list the endpoint with --allow-endpoint");
}

json_t *job_test_model(Job *job) {
    ModelSettings model;
    ModelProbe probe = {0};
    return read_model(job, job_member(job, job->request, "model", JSON_OBJECT, REQUIRED), &model) &&
                   model_probe(job->arena, &model, job->deadline, &probe, &job->refusal.error)
               ? model_probe_to_json(&probe)
               : NULL;
}

/* Knowledge */

json_t *job_search_knowledge(Job *job) {
    const Source *words = job_source(job, "q", OPTIONAL);
    g_autoptr(Knowledge) knowledge = job_open_knowledge(job);
    if (!knowledge)
        return NULL;
    return knowledge_list_to_json(
        words ? knowledge_search(knowledge, job->arena, words->text, MOST_ENTRIES_FOUND)
              : knowledge_entries(knowledge));
}

json_t *job_knowledge_entry(Job *job) {
    const char *id = job_text(job, job->request, "id", REQUIRED);
    g_autoptr(Knowledge) knowledge = job_open_knowledge(job);
    const KnowledgeEntry *entry = knowledge ? knowledge_find(knowledge, id) : NULL;
    if (entry)
        return knowledge_entry_to_json(entry);
    refuse(&job->refusal, REFUSAL_NOT_FOUND, "the knowledge base has no entry `%s`", id);
    return NULL;
}
