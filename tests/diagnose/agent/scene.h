/* A turn of the agent against the scripted server, on a small database of pets. */
#pragma once

#include "diagnose/agent/agent.h"
#include "scripted.h"

typedef struct {
    Arena *arena;
    Scripted *server;
    DataSet *data;
    Knowledge *knowledge;
    ModelSettings settings;
    AgentRequest request; /* change it before scene_play */
    atomic_bool cancelled;
    bool cancel_at_text;

    Turn turn;
    json_t *events;
    json_t *card;     /* or NULL */
    json_t *requests; /* those that the server got */
} Scene;

/* Takes over `replies`. The goal is to name the pets that have not been weighed. */
Scene *scene_new(const char *sql, json_t *replies);
void scene_free(Scene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scene, scene_free)

/* Runs the turn, and asserts what holds for the events and the requests of every turn. */
void scene_play(Scene *scene);

/* JSON in which a backtick stands for `"`. */
json_t *json_of(const char *text);

/* The JSON as text, for as long as the scene lasts. */
const char *scene_text(const Scene *scene, const json_t *json);

void assert_has(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);
