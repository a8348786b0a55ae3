/*
 * Which model to ask, and how. One table declares each setting; it is the flag `--NAME`, the
 * variable SQLATTEST_NAME, the key NAME in the config file, and a member in JSON, with `_` for `-`.
 */
#pragma once

#include "base/config.h"

typedef enum { THINKING_DEFAULT, THINKING_ON, THINKING_OFF } Thinking;

typedef struct {
    const char *endpoint; /* such as https://host/v1; NULL if the user has set none */
    const char *model;
    const char *api_key;          /* may be NULL; never print, log or save it */
    const char *reasoning_effort; /* NULL leaves it to the server */
    Thinking thinking;
    double temperature; /* negative leaves it to the server */
    int context_length; /* tokens, of the prompt and the reply together */
    int max_output_tokens;
    int retries;       /* further attempts after a failure that may pass */
    double timeout;    /* seconds for one request with its retries */
    bool from_request; /* they came as JSON, so no message may name a flag or a variable */
} ModelSettings;

/* No endpoint, and the default of everything else. */
ModelSettings model_settings_default(void);

enum { MODEL_SETTING_COUNT = 10 };

/*
 * The flags as they were typed. There is none for the key, which `ps` would show.
 *
 *     ModelFlags flags = {0};
 *     const GOptionEntry own[] = {..., {0}};
 *     invocation_parse(invocation, model_flags_entries(arena, &flags, own))
 */
typedef struct {
    const char *texts[MODEL_SETTING_COUNT];
} ModelFlags;

/* `own`, which may be NULL, followed by the model's flags. */
GOptionEntry *model_flags_entries(Arena *arena, ModelFlags *flags, const GOptionEntry *own);
bool model_flags_given(const ModelFlags *flags);

/*
 * Takes each setting from the first that has it: the flags (may be NULL), the environment, the
 * group [model] of `config`. Having no endpoint is no error: `settings->endpoint` is then NULL.
 * A key in the config file goes only to the host that the file names, if it names one.
 */
bool model_settings_resolve(Arena *arena, const ModelFlags *flags, const Config *config,
                            ModelSettings *settings, Error *error);

/*
 * Lays a group of the config file over `settings`, as for [cover.later] or [grader]. Keys that are
 * no model settings are passed over. If the group moves to another host, the old key stays behind.
 */
bool model_settings_apply_group(Arena *arena, const Config *config, const char *group,
                                ModelSettings *settings, Error *error);

/*
 * The same from a JSON object, such as {"endpoint", "model", "api_key", "context_length",
 * "max_output_tokens"}. Null and "" leave a setting as it is. Reads no file and no environment,
 * and sets `from_request`.
 */
bool model_settings_apply_json(Arena *arena, const json_t *object, ModelSettings *settings,
                               Error *error);

/* Sets one by its flag's name, with the same checks. */
bool model_settings_set(Arena *arena, ModelSettings *settings, const char *name, const char *text,
                        Error *error);

/* Fails, saying what to set, unless there are an endpoint and a model and the limits agree. */
bool model_settings_check(const ModelSettings *settings, Error *error);

/* Whether the user has turned thinking on, or chosen an effort. */
bool model_settings_ask_for_thought(const ModelSettings *settings);

/* Everything but the key. */
json_t *model_settings_to_json(const ModelSettings *settings);
