/*
 * The options of model rounds, from flags and the groups [cover] and [cover.later] of the config
 * file. They include the model's flags, --strict and --model-only.
 *
 *     RoundFlags flags = {0};
 *     invocation_parse(invocation, round_flags_entries(arena, &flags, own))
 *     round_options_resolve(arena, &flags, &config, &options, error)
 */
#pragma once

#include "pgcover/llm_rounds/task.h"

enum { ROUND_OPTION_COUNT = 16 };

typedef struct {
    ModelFlags model;
    const char *texts[ROUND_OPTION_COUNT];
    gboolean switches[ROUND_OPTION_COUNT];
} RoundFlags;

typedef struct {
    RoundSettings settings; /* `cache_folder` is NULL unless the user named one: default it */
    bool model_only;        /* skip mining and search; there is then an endpoint */
} RoundOptions;

/* `own`, which may be NULL, followed by these flags. */
GOptionEntry *round_flags_entries(Arena *arena, RoundFlags *flags, const GOptionEntry *own);

/* A flag wins over the config file. Having no endpoint is no error. */
bool round_options_resolve(Arena *arena, const RoundFlags *flags, const Config *config,
                           RoundOptions *options, Error *error);
