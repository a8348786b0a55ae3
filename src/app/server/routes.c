#include "app/server/routes.h"

#include "base/json.h"
#include "base/language.h"
#include "base/source.h"

const Route ROUTES[] = {
    {"POST", "/api/data", job_upload},
    {"POST", "/api/schema", job_schema},
    {"POST", "/api/run", job_run},
    {"POST", "/api/trace", job_trace},
    {"POST", "/api/gen", job_gen},
    {"POST", "/api/diff", job_diff},
    {"POST", "/api/findings", job_findings},
    {"POST", "/api/verify", job_verify},
    {"POST", "/api/diagnose", job_diagnose, .model_seconds = 900},
    {"POST", "/api/model/test", job_test_model, .model_seconds = 60},
    {"GET", "/api/words", job_words},
    {"GET", "/api/knowledge", job_search_knowledge},
    {"GET", "/api/knowledge/", job_knowledge_entry},
    {"POST", "/api/preview", job_preview},
    {"GET", "/api/exercises", job_list_exercises},
    {"POST", "/api/exercises/check", job_check_exercise},
    {"POST", "/api/exercises/sheet", job_export_answers},
    {0},
};

const Route *route_find(const char *path) {
    for (const Route *route = ROUTES; route->path; route++)
        if (g_str_has_suffix(route->path, "/") ? g_str_has_prefix(path, route->path)
                                               : g_str_equal(path, route->path))
            return route;
    return NULL;
}

/* The parser's own message is not given: it might quote a key. */
static json_t *parse_object(Job *job, const char *bytes, size_t size) {
    g_autoptr(Arena) scratch = arena_new();
    Error error = {0};
    const Source *text = source_decode(scratch, "body", size > 0 ? bytes : "", size, &error);
    if (!text) {
        refuse(&job->refusal, REFUSAL_BAD_REQUEST, "the body cannot be read: %s", error.message);
        return NULL;
    }
    json_error_t problem = {0};
    json_t *json = json_loadb(text->text, (size_t)text->length, JSON_ALLOW_NUL, &problem);
    if (!json)
        refuse(&job->refusal, REFUSAL_BAD_REQUEST, "the body is not valid JSON, at byte %d",
               problem.position);
    else if (!json_is_object(json))
        refuse(&job->refusal, REFUSAL_BAD_REQUEST, "the body must be a JSON object");
    return json;
}

static void read_limits(Job *job, const Route *route) {
    json_int_t memory_bytes = 0;
    json_unpack(job->settings, "{s:{s:F, s:I}}", "limits", "seconds", &job->seconds, "memory_bytes",
                &memory_bytes);
    job->deadline = deadline_after(job->seconds + route->model_seconds, NULL);
    /* The engine's work, its result, and the result as JSON must all fit. */
    job->mebibytes = (int)MAX((memory_bytes >> 20) / 4, 1);
}

static void choose_language(Job *job) {
    const char *name = job_text(job, job->request, "lang", OPTIONAL);
    const Language *language = language_find(name && *name ? name : "en");
    if (language)
        language_use(language);
    else
        refuse(&job->refusal, REFUSAL_BAD_REQUEST, "`lang` must be en or zh");
}

json_t *route_answer(const Route *route, Job *job, const char *body, size_t size) {
    language_avoid_flags();
    read_limits(job, route);
    job->request = arena_own_json(job->arena, parse_object(job, body, size));
    choose_language(job);
    return job_refused(job) ? NULL : route->run(job);
}
