/* Running a submission as the data set's evaluator does, and scoring it. */
#pragma once

#include "pgcover/cluster/cluster.h"
#include "pgcover/score/merge.h"
#include "pgcover/score/metrics.h"

typedef struct {
    const Build *build;
    Tree *tree; /* the source of that build */
    ChangeList changes;
    const Submission *submission;
    PsqlScreenMode screening;
    double seconds; /* for all of the SQL */
    const atomic_bool *cancelled;
} ScoreRequest;

typedef struct {
    Score score;
    MergedScript merged;
    ClusterOutcome outcome; /* unless it is fine, the SQL after some point did not run */
    const char *psql_log;
    const char *server_log;
} ScoreResult;

/* One psql connection to a new database without contrib. What initdb, start-up and shutdown execute
 * counts. A crash or a hang is no failure: what ran until then is scored. */
bool score_run(Arena *arena, const ScoreRequest *request, ScoreResult *result, Error *error);

/* score_to_json, with "ended" and "refused". A new reference. */
json_t *score_result_to_json(const ScoreResult *result);

/* Writes score.json, merged.sql, psql.log and server.log. */
bool score_result_save(const ScoreResult *result, const char *folder, Error *error);
