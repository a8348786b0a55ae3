/* YAML as JSON's values. Every scalar is a string. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* The first document, which dies with `arena`. NULL on failure. */
const json_t *yaml_read(Arena *arena, const Source *source, Error *error);
