/* A server of tools, over the Model Context Protocol's standard-stream transport. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#include <stdatomic.h>
#include <stdio.h>

typedef struct {
    const char *instructions;
    json_t *tools; /* as tools/list gives them; the server releases it */
    int calls_at_once;

    /* The answer of one of those tools, or NULL with an error for the client's model to read. */
    json_t *(*call)(Arena *arena, const void *context, const char *name, const json_t *arguments,
                    const atomic_bool *cancelled, Error *error);
    const void *context;
} McpTools;

/*
 * Answers the messages of `input` on `output`. When the input ends it finishes the calls that it
 * has; when interrupted it cancels them. False if reading or writing fails.
 */
bool mcp_serve(McpTools tools, int input, FILE *output, const atomic_bool *interrupted,
               Error *error);
