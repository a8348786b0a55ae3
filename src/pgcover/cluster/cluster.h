/*
 * A throwaway PostgreSQL server in a jail, set up as pg_regress sets up its own, and a psql that
 * talks to it. Use it from the thread that opened it.
 */
#pragma once

#include "pgcover/cluster/workspace.h"

typedef struct {
    const char *settings; /* lines for postgresql.conf; or NULL */
    const char *corpus;   /* see build_workspace_open */
    bool without_contrib; /* no extension can be created */
    const atomic_bool *cancelled;
} ClusterOptions;

typedef struct Cluster Cluster;

/* Starts a server with one empty database, `regression`. NULL on failure. */
Cluster *cluster_open(const Build *build, const ClusterOptions *options, Error *error);
void cluster_close(Cluster *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cluster, cluster_close)

/* Throws away the data and the counts, and starts as new. `settings` replace those given before. */
bool cluster_renew(Cluster *cluster, const char *settings, Error *error);

/* Renews `*cluster`, or opens it if it is NULL. Only the settings may differ between calls. */
bool cluster_start_anew(Cluster **cluster, const Build *build, const ClusterOptions *options,
                        Error *error);

/* Makes `regression` anew, with more options for CREATE DATABASE. Later OIDs differ too. */
bool cluster_replace_database(Cluster *cluster, const char *options, Error *error);

/* Shuts down in good order, after which the counts are exact. */
void cluster_stop(Cluster *cluster);

/* Starts again on the same data, from which it must first recover. */
bool cluster_restart(Cluster *cluster, Error *error);

typedef enum {
    CLUSTER_OK,      /* errors in SQL included */
    CLUSTER_DROPPED, /* the connection or psql ended, and the server lives */
    CLUSTER_CRASHED, /* after this or a hang, restart or renew the cluster */
    CLUSTER_HUNG,    /* no answer in time, or the run was cancelled */
} ClusterOutcome;

typedef struct {
    ClusterOutcome outcome;
    const char *output; /* what psql printed, errors too */
    bool failed;        /* the rest is known only for cluster_send */
    char sqlstate[6];
    int64_t rows;
    const char *crash_message; /* from the server's log */
} Reply;

/* Gives one whole statement or command to a psql that stays connected between calls. */
Reply cluster_send(Arena *arena, Cluster *cluster, const char *text, double seconds);

/* Ends that psql, so that the next statement has a new session and new variables. */
void cluster_hang_up(Cluster *cluster);

/* Feeds a whole script to a new psql, which echoes it, exactly as pg_regress would. */
Reply cluster_run_script(Arena *arena, Cluster *cluster, const char *database, const char *script,
                         double seconds);

/* Moves the counts since the last call into the coverage, or nowhere if that is NULL. */
void cluster_drain(Cluster *cluster, Coverage *coverage);

/* The server's log since it was opened or renewed. Of a long one, only the end is kept. */
const char *cluster_log(Arena *arena, const Cluster *cluster);

/* For build_open: makes the build's seed, and fills its `startup`. */
bool cluster_make_seed(Build *build, Deadline deadline, Error *error);
