/* The agent's events for a terminal, or gathered into one JSON object. */
#pragma once

#include "agent/events.h"
#include "cli/show.h"

typedef struct {
    Screen screen;
    TextList notes;    /* on how the data was read */
    json_t *turns;     /* NULL when writing for people */
    json_t *card;      /* the latest */
    bool is_follow_up; /* the model's words are then the answer, not remarks along the way */
    FILE *open_line;   /* where a line is unfinished, or NULL */
    bool told_of_thinking;
} Narrator;

Narrator narrator_start(Screen screen, TextList notes, bool json);
void narrator_clear(Narrator *narrator);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Narrator, narrator_clear)

/* `question` is NULL for the first turn. */
void narrator_begin_turn(Narrator *narrator, const char *question);

/* An EventSink's function. Progress goes to standard error, on a terminal only. */
void narrator_hear(void *opaque, const Event *event);

/* Whether the turn's card replaces the one before. A follow-up that fails changes nothing. */
bool narrator_takes_card(const Narrator *narrator, const Turn *turn);

/* Writes the JSON: the card, "notes", and "turns", each turn_to_json with "message" and "events".
 */
void narrator_finish(Narrator *narrator);
