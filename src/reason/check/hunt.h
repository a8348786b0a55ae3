/* Checking invented schemas and queries on an engine, in several processes. */
#pragma once

#include "reason/check/check.h"

/* The version of the JSON in which a group of findings is stored. */
enum { FINDING_FORMAT = 1 };

typedef struct {
    const char *address; /* of the engine */
    Deadline deadline;
    uint64_t seed;
    bool replays;         /* the seed is that of one query, which is checked alone */
    int64_t queries;      /* the most to try; 0 for no limit */
    int jobs;             /* 0 for as many as there are cores */
    const char *folder;   /* where findings are saved as they come; made if needed; may be NULL */
    const Source *schema; /* to invent queries over; NULL to invent schemas too */
    const char *schema_path; /* as the user gave it */
    Throwaways *throwaways;  /* if the address asks for one */
} HuntOptions;

/* Findings with one signature. */
typedef struct {
    json_t *stored;   /* the one with the shortest script, and the `seeds` of all */
    const char *path; /* of that script, beside which the JSON lies; NULL if it is not saved */
} FindingGroup;

typedef struct {
    const char *engine;  /* its version */
    const char *command; /* for the shell: how a replay starts, with no password */
    bool interrupted;
    int64_t queries;    /* that were compared on some database */
    int64_t unmodelled; /* the other queries, by the reason */
    int64_t rejected;
    int64_t databases; /* compared */
    LIST(FindingGroup) groups;
    TextList warnings;
} Hunt;

void hunt_clear(Hunt *hunt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hunt, hunt_clear)

/* The process must have one thread. False if the engine cannot be reached or saving fails. */
bool hunt_run(Arena *arena, const HuntOptions *options, Hunt *hunt, Error *error);

/* The group's script, which ends with the command that finds it again. Free with g_free. */
char *hunt_script(const Hunt *hunt, const FindingGroup *group);

json_t *hunt_to_json(const Hunt *hunt);
