/* The answer of a turn, as users see it: the rules' card, with what a model added once checked. */
#pragma once

#include "diagnose/diagnose.h"

typedef enum {
    ASSESSMENT_NONE, /* no model answered: the card is the rules' own */
    ASSESSMENT_FAULTY,
    ASSESSMENT_CORRECT,
    ASSESSMENT_UNCLEAR, /* the card has a question */
    ASSESSMENT_REPLY,   /* an answer to a follow-up question, with no new verdict */
} Assessment;

/* Where a finding comes from. */
typedef struct {
    bool from_model;
    bool unverified;         /* some part of it failed a check, or nothing that ran supports it */
    TextList calls;          /* the ids of the tool calls that are its evidence */
    KnowledgeList citations; /* the first is the finding's own `citation` */
} Provenance;

typedef struct {
    Diagnosis diagnosis;          /* a model's finding that cites nothing has the rule "model" */
    LIST(Provenance) provenances; /* one for each finding */
    Assessment assessment;
    const char *question; /* for the user, or NULL */
    TextList removed;     /* what the model claimed and the checks refused, a sentence each */
} Card;

/* "faulty", "correct", "unclear", "reply", or NULL for none. */
const char *assessment_name(Assessment assessment);

/*
 * diagnosis_to_json, with "source": "rules" or "model", "assessment", "question" (both may be
 * null) and "removed": [text]. Each finding gains "source", "unverified": bool, "calls": [id] and
 * "citations": [citation].
 */
json_t *card_to_json(const Card *card);

/* The card of a turn that no model answered. */
Card card_of_rules(Arena *arena, const Diagnosis *diagnosis);

void card_add_rule_finding(Arena *arena, Card *card, const Finding *finding);

/* The card in a few lines, for a later turn. It has none of the rules' words, which quote rows. */
const char *card_recall(Arena *arena, const Card *card);
