/* The tool calls of one turn: the record against which a model's evidence is checked. */
#pragma once

#include "diagnose/agent/events.h"
#include "diagnose/agent/tools.h"

typedef struct {
    const char *id;
    const char *name;
    json_t *arguments;
    json_t *result;      /* NULL if it failed */
    const char *failure; /* and then why */
    int64_t started;     /* monotonic microseconds */
} ToolCall;

/* Start with {arena, sink}. Each change is told to the sink. */
typedef struct {
    Arena *arena;
    EventSink sink;
    LIST(ToolCall *) list;
} Calls;

/* These take over their JSON. Every call that starts must finish, with a result or an error. */
ToolCall *calls_start(Calls *calls, const char *name, json_t *arguments);
void calls_finish(Calls *calls, ToolCall *call, json_t *result, const Error *error);

/* Both, around tool_call. */
const ToolCall *calls_run(Calls *calls, const Toolbox *box, const Tool *tool, json_t *arguments);

/* NULL if there is none. */
const ToolCall *calls_find(const Calls *calls, const char *id);

/* Whether a tool has handed out this entry of the knowledge base. */
bool calls_retrieved(const Calls *calls, const KnowledgeEntry *entry);

/* What the model is told of it: the id, then the result or the failure. */
const char *call_report(Arena *arena, const ToolCall *call, int room);

/* What execute_sql returned, as rows to show. All zeroes for any other call. */
Excerpt call_excerpt(Arena *arena, const ToolCall *call);
