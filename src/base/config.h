/*
 * The one config file: $SQLATTEST_CONFIG, or else $XDG_CONFIG_HOME/sqlattest/config.ini.
 *
 *     [model]
 *     endpoint = http://127.0.0.1:8080/v1
 *
 *     [cover]
 *     rounds = 3
 *
 * Keys are named as the flags are. A line that starts with # or ; is a comment.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *group;
    const char *key;
    const char *value;
} ConfigEntry;

/* All zeroes is the empty configuration. */
typedef struct {
    const char *path;
    LIST(ConfigEntry) entries;
} Config;

/* A missing file is an empty one, unless SQLATTEST_CONFIG names it. */
bool config_load(Arena *arena, Config *config, Error *error);

/* Errors give the line's number and never its text, which may hold a key. */
bool config_parse(Arena *arena, const Source *source, Config *config, Error *error);

/* NULL if it is not there. */
const char *config_get(const Config *config, const char *group, const char *key);

/* Fails if a key of the group looks like a misspelling of one of `keys`, which ends with NULL. */
bool config_check_keys(const Config *config, const char *group, const char *const *keys,
                       Error *error);
