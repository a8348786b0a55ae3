#include "server/routes.h"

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
    {"GET", "/api/knowledge", job_search_knowledge},
    {"GET", "/api/knowledge/", job_knowledge_entry},
    {0},
};

const Route *route_find(const char *path) {
    for (const Route *route = ROUTES; route->path; route++)
        if (g_str_has_suffix(route->path, "/") ? g_str_has_prefix(path, route->path)
                                               : g_str_equal(path, route->path))
            return route;
    return NULL;
}
