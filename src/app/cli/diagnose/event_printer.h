/* The agent's events for a terminal, or gathered into one JSON object. */
#pragma once

#include "app/cli/show.h"
#include "diagnose/agent/events.h"

typedef struct {
    Screen screen;
    TextList notes;    /* on how the data was read */
    json_t *turns;     /* NULL when writing for people */
    json_t *card;      /* the latest */
    bool is_follow_up; /* the model's words are then the answer, not remarks along the way */
    FILE *open_line;   /* where a line is unfinished, or NULL */
    bool told_of_thinking;
    bool showed_rules;     /* their card of this turn is on the screen, */
    TextList shown_limits; /* with these */
} EventPrinter;

EventPrinter event_printer_start(Screen screen, TextList notes, bool json);

/* `question` is NULL for the first turn. */
void event_printer_begin_turn(EventPrinter *printer, const char *question);

/* An EventSink's function. Progress goes to standard error, on a terminal only. */
void event_printer_hear(void *opaque, const Event *event);

/* Whether the turn's card replaces the one before. A follow-up that fails changes nothing. */
bool event_printer_takes_card(const EventPrinter *printer, const Turn *turn);

/* Writes the card, "notes", and "turns": each is turn_to_json with "message" and "events". */
void event_printer_finish(EventPrinter *printer);
