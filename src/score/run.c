#include "score/run.h"

#include "base/files.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    const Atlas *atlas;
    Tally *tally;
} Counts;

static LineCount count_of_line(void *context, const char *file, int line) {
    const Counts *counts = context;
    SpotList spots = atlas_spots(counts->arena, counts->atlas, file, line);
    return (LineCount){.has_data = atlas_routines_in(counts->atlas, file).count > 0,
                       .executable = spots.count > 0,
                       .count = tally_line_count(counts->tally, spots)};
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
    result->fate = reply.fate;
    result->psql_log = reply.output;
    result->server_log = cluster_log(arena, cluster);

    g_autoptr(Tally) tally = tally_new(build->atlas);
    tally_add(tally, build->startup);
    cluster_drain(cluster, tally);
    result->score = score_compute(arena, request->changes, request->tree, request->submission,
                                  count_of_line, &(Counts){arena, build->atlas, tally});
    return true;
}

json_t *score_result_to_json(const ScoreResult *result) {
    static const char *const ENDINGS[] = {[FATE_FINE] = "finished",
                                          [FATE_DROPPED] = "disconnected",
                                          [FATE_CRASHED] = "crashed",
                                          [FATE_HUNG] = "timed_out"};
    json_t *json = score_to_json(&result->score);
    json_object_set_new(json, "ended", json_string(ENDINGS[result->fate]));
    json_object_set_new(json, "refused", score_refusals_to_json(&result->merged));
    return json;
}

bool score_result_save(const ScoreResult *result, const char *folder, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    json_auto_t *json = score_result_to_json(result);
    char *dumped = json_dumps(json, JSON_INDENT(2) | SCORE_JSON_DIGITS);
    const char *text = arena_printf(arena, "%s\n", dumped);
    free(dumped);
    return file_write(path_join(arena, folder, "merged.sql"), result->merged.script, error) &&
           file_write(path_join(arena, folder, "psql.log"), result->psql_log, error) &&
           file_write(path_join(arena, folder, "server.log"), result->server_log, error) &&
           file_write(path_join(arena, folder, "score.json"), text, error);
}
