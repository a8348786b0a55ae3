/* The tools as MCP presents them: a client may send with each call the schema that it is about. */
#pragma once

#include "app/mcp/mcp.h"
#include "diagnose/agent/tools.h"

/* NULL if there is none. */
const Tool *offer_find(const char *name);

/* The result of tools/list. */
json_t *offer_list(const McpSetup *setup);

/* The result of tools/call. A tool's failure is a result too, for the client's model to read. */
json_t *offer_call(const McpSetup *setup, const Tool *tool, const json_t *arguments,
                   const atomic_bool *cancelled);
