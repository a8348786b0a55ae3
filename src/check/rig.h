/* An engine under test: sets scenes on it, runs databases in batches, and sees what goes wrong. */
#pragma once

#include "check/oracle.h"
#include "check/scene.h"

typedef struct {
    Engine *engine;
    const atomic_bool *cancelled;
    double patience; /* the seconds after which the engine counts as hung */
    Error *error;    /* set if the connection fails, after which nothing runs */
    char *state;     /* the statements that made the tables it has now; NULL if not known */
} Rig;

/* The next run starts with an empty engine. Also frees what the rig holds. */
void rig_forget(Rig *rig);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, rig_forget)

/* Whether it was cancelled or lost its connection. */
bool rig_stopped(const Rig *rig);

typedef struct {
    Database database;
    Expectation expectation;
    Symptom symptom;
    Result actual;
    const char *message; /* the engine's, if it gave no result */
} Trial;

/* Fills the idle columns and evaluates. False if the symptom is SYMPTOM_UNDECIDED for good. */
bool trial_start(Trial *trial, const Specimen *specimen, Arena *arena, Database database);

/*
 * Runs started trials in order, and gives each its symptom. It ends after a crash or a hang, or
 * when stopped, and the rest stay undecided.
 */
void rig_run(Rig *rig, const Specimen *specimen, const Scene *scene, Arena *arena, Trial *trials,
             int count);

/* One database from start to end. */
Trial rig_try(Rig *rig, const Specimen *specimen, const Scene *scene, Arena *arena,
              const Database *database);
