#include "pgcover/score/run.h"

#include "base/files.h"

typedef struct {
    Arena *arena;
    const CounterMap *map;
    Coverage *coverage;
} Counts;

static LineCount count_of_line(void *context, const char *file, int line) {
    const Counts *counts = context;
    LineSiteList sites = counter_map_sites(counts->arena, counts->map, file, line);
    return (LineCount){.has_data = counter_map_routines(counts->map, file).count > 0,
                       .executable = sites.count > 0,
                       .count = coverage_line_count(counts->coverage, sites)};
}

bool score_run(Arena *arena, const ScoreRequest *request, ScoreResult *result, Error *error) {
    const Build *build = request->build;
    *result = (ScoreResult){.merged = score_merge(arena, request->submission, request->screening)};
    ClusterOptions options = {.without_contrib = true, .cancelled = request->cancelled};
    g_autoptr(Cluster) cluster = cluster_open(build, &options, error);
    if (!cluster)
        return false;
    Reply reply =
        cluster_run_script(arena, cluster, "regression", result->merged.script, request->seconds);
    if (request->cancelled && atomic_load(request->cancelled))
        return error_set(error, ERROR_SYSTEM, "interrupted");
    if (!build_has_room(build, error))
        return false;
    cluster_stop(cluster);
    result->outcome = reply.outcome;
    result->psql_log = reply.output;
    result->server_log = cluster_log(arena, cluster);

    g_autoptr(Coverage) coverage = coverage_new(build->map);
    coverage_add(coverage, build->startup);
    cluster_drain(cluster, coverage);
    result->score = score_compute(arena, request->changes, request->tree, request->submission,
                                  count_of_line, &(Counts){arena, build->map, coverage});
    return true;
}

json_t *score_result_to_json(const ScoreResult *result) {
    static const char *const ENDINGS[] = {[CLUSTER_OK] = "finished",
                                          [CLUSTER_DROPPED] = "disconnected",
                                          [CLUSTER_CRASHED] = "crashed",
                                          [CLUSTER_HUNG] = "timed_out"};
    json_t *json = score_to_json(&result->score);
    json_object_set_new(json, "ended", json_string(ENDINGS[result->outcome]));
    json_object_set_new(json, "refused", score_refusals_to_json(&result->merged));
    return json;
}

bool score_result_save(const ScoreResult *result, const char *folder, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    json_auto_t *json = score_result_to_json(result);
    g_autofree char *dumped = json_dumps(json, JSON_INDENT(2) | SCORE_JSON_DIGITS);
    const char *text = arena_printf(arena, "%s\n", dumped);
    return file_write(path_join(arena, folder, "merged.sql"), result->merged.script, error) &&
           file_write(path_join(arena, folder, "psql.log"), result->psql_log, error) &&
           file_write(path_join(arena, folder, "server.log"), result->server_log, error) &&
           file_write(path_join(arena, folder, "score.json"), text, error);
}
