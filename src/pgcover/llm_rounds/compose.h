/* The words of a prompt. */
#pragma once

#include "pgcover/llm_rounds/task.h"

/* A case that the model wrote, and what became of it. */
typedef struct {
    const char *sql;
    PsqlRefusal refusal;
    TextList errors;
    int reached; /* targets that were missed until then */
    bool differs;
} ModelCase;

/* One request: some neighbouring groups of a change. */
typedef struct {
    const RoundTask *task;
    int first_group;
    int end_group;
    ChangeList examples;
    LIST(ModelCase) attempts;
    int replies;      /* so far */
    bool empty_reply; /* the last had no case in it */
} RoundQuestion;

/* Each step halves the source, diff, comments and examples, for a model with a small context. */
enum { PROMPT_BRIEFEST = 5 };

/* Whether any target of its groups is missed, or it is the one to ask for a difference. */
bool question_is_open(const RoundQuestion *question);

const char *prompt_instructions(Arena *arena, const RoundSettings *settings,
                                const char *server_version);

/* `brevity` is from 0 to PROMPT_BRIEFEST. */
const char *prompt_question(Arena *arena, const RoundSettings *settings, Tree *tree,
                            const RoundQuestion *question, int brevity);
