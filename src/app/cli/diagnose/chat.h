/*
 * `diagnose` with a model or with follow-up questions: its options, and its events on a terminal.
 *
 *     ChatOptions chat = {0};
 *     invocation_parse(invocation, chat_option_entries(arena, &chat, own))
 *     chat_prepare(invocation, &chat)
 *     ...fill the DiagnoseRequest, open the output...
 *     chat_wanted(&chat) ? chat_run(invocation, &chat, &request, stream, &diagnosis) : ...
 */
#pragma once

#include "app/cli/command.h"
#include "diagnose/agent/agent.h"

typedef struct {
    ModelFlags flags;
    const char *notes;
    const char **attachments;
    const char **questions;
    const char *share;
    const char *steps;
    const char *tokens;
    gboolean interactive;
    gboolean no_model;

    /* From chat_prepare. */
    ModelSettings settings;
    AgentRequest request;
} ChatOptions;

/* `own`, then --notes, --attach, --ask, --chat, --share, --max-steps, --max-tokens, --no-model and
 * the model's flags. */
GOptionEntry *chat_option_entries(Arena *arena, ChatOptions *options, const GOptionEntry *own);

/* Settles the settings and reads the attachments. Call it after invocation_parse. */
bool chat_prepare(Invocation *invocation, ChatOptions *options, bool is_live);

/* Whether the user has set an endpoint, or has questions. If not, diagnose with the rules as usual.
 */
bool chat_wanted(const ChatOptions *options);

/*
 * Takes the place of diagnose_run and of printing its answer: it runs every turn, and writes text
 * or JSON to `stream` as the invocation asks. The JSON has every member of diagnosis_to_json.
 * `task`'s deadline is replaced: --timeout bounds the rules alone. `diagnosis` gets the last
 * verdict, for the exit status.
 */
bool chat_run(Invocation *invocation, ChatOptions *options, const DiagnoseRequest *task,
              FILE *stream, Diagnosis *diagnosis);
