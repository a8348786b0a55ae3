/* The tools with which an assistant writes tests for a change to PostgreSQL, and is checked. */
#pragma once

#include "app/mcp/mcp.h"
#include "pgcover/cover/cover.h"

/* They keep the request. Each call reads the changes anew, since the assistant may be editing them.
 */
McpTools cover_tools(const CoverRequest *request);
