/* What a model claims, before any check. */
#pragma once

#include "diagnose/agent/card.h"

#define OPINION_TOOL "submit_diagnosis"

/* A piece of evidence. */
typedef struct {
    const char *call;  /* the id of a tool call; NULL if it names none */
    const char *shows; /* in words; may be NULL */
    const char *rows;  /* the rows that it quotes, as a JSON array of arrays; or NULL */
} Support;

typedef struct {
    const char *fragment; /* may be NULL, as may `cause` and `remedy` */
    const char *problem;
    const char *cause;
    const char *remedy;
    LIST(Support) evidence;
    TextList citations;
} Claim;

typedef struct {
    Assessment assessment; /* with ASSESSMENT_REPLY there is only the summary */
    const char *summary;
    const char *question;
    LIST(Claim) claims;
    const char *sql; /* the suggested query, or NULL */
    TextList limits;
} Opinion;

/* A new JSON schema of an answer. */
json_t *opinion_schema(void);

/* The same in a few lines, for a prompt. */
extern const char OPINION_FORM[];

/* Lenient about form, as with one item for a list. False if it is no answer, with the reason. */
bool opinion_read(Arena *arena, const json_t *json, Opinion *opinion, Error *error);

/* What opinion_read reads. */
json_t *opinion_to_json(const Opinion *opinion);
