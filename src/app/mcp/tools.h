/* The agent's tools, and `gen`. A client may send with each call the schema that it is about. */
#pragma once

#include "app/mcp/mcp.h"
#include "diagnose/dataset/data.h"
#include "diagnose/knowledge/knowledge.h"

typedef struct {
    /* What a call works on unless it brings a schema. It is read each time, and may be empty. */
    DataSetup data;
    const Knowledge *knowledge;
    uint64_t seed;
} McpSetup;

/* They keep the setup. */
McpTools sql_tools(const McpSetup *setup);
