/* The agent's tools, and `gen`, over the Model Context Protocol's standard-stream transport. */
#pragma once

#include "diagnose/dataset/data.h"
#include "diagnose/knowledge/knowledge.h"

typedef struct {
    /* What a call works on unless it brings a schema. It is read each time, and may be empty. */
    DataSetup data;
    const Knowledge *knowledge;
    uint64_t seed;
    const atomic_bool *interrupted;
} McpSetup;

/*
 * Answers the messages of `input` on `output`, a few calls at once. When the input ends it finishes
 * the calls that it has; when interrupted it cancels them. False if reading or writing fails.
 */
bool mcp_serve(const McpSetup *setup, int input, FILE *output, Error *error);
