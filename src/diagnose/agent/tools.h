/* The one table of tools: the agent offers it to a model, and `mcp` to a coding assistant. */
#pragma once

#include "diagnose/diagnose.h"

/* What the tools work on. It borrows everything, and serves one thread at a time. */
typedef struct {
    DataSet *data; /* with no rows, generated databases serve; NULL only if the tool needs none */
    const Knowledge *knowledge;
    const char *goal;  /* in words, or NULL */
    Deadline deadline; /* each call also ends after TOOL_SECONDS */
    uint64_t seed;
} Toolbox;

enum { TOOL_SECONDS = 10 };

/* Every argument is a text. */
typedef struct {
    const char *name;
    const char *description;
    bool required;
    const char *choices; /* parted by bars; NULL for any text */
} ToolParameter;

enum { MOST_TOOL_PARAMETERS = 3 };

typedef struct {
    const char *name;
    const char *description;
    ToolParameter parameters[MOST_TOOL_PARAMETERS]; /* the unused ones have no name */
    bool needs_data;
    bool expert; /* it knows of mistakes in SQL, rather than just running it */
    json_t *(*run)(Arena *arena, const Toolbox *box, const json_t *arguments, Error *error);
} Tool;

enum { TOOL_COUNT = 6 };

/*
 * With the JSON that each gives:
 *   inspect_schema(table?)                   data_description_to_json
 *   analyze_sql(sql)                         diagnosis_to_json
 *   execute_sql(sql, inserts?)               run_to_json
 *   search_sql_knowledge(query)              knowledge_list_to_json
 *   compare_queries(left, right, compare?)   diff_to_json, with "on_data" if there are rows
 *   trace_query(sql, why_not?)               trace_to_json
 */
extern const Tool TOOLS[TOOL_COUNT];

/* NULL if there is none. */
const Tool *tool_find(const char *name);

/* A new JSON schema of its arguments: {"type": "object", "properties", "required"}. */
json_t *tool_schema(const Tool *tool);

/*
 * Checks the arguments, of which it ignores those it does not know, and runs the tool. Returns a
 * new object, or NULL on failure. For execute_sql, SQL that is invalid or raises an error is an
 * answer like any other; what the sandbox forbids or stops is a failure.
 */
json_t *tool_call(Arena *arena, const Toolbox *box, const Tool *tool, const json_t *arguments,
                  Error *error);
