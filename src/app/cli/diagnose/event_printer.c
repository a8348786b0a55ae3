#include "app/cli/diagnose/event_printer.h"

#include "app/cli/command.h"
#include "app/cli/diagnose/card.h"
#include "base/json.h"
#include "base/language.h"
#include "base/regex.h"
#include "base/source.h"

#include <unistd.h>

enum { ARGUMENT_BYTES = 60 };

EventPrinter event_printer_start(Screen screen, TextList notes, bool json) {
    return (EventPrinter){screen, notes, json ? arena_own_json(screen.arena, json_array()) : NULL};
}

void event_printer_begin_turn(EventPrinter *printer, const char *question) {
    printer->is_follow_up = question != NULL;
    printer->told_of_thinking = false;
    printer->showed_rules = false;
    if (printer->turns) {
        json_array_append_new(printer->turns,
                              json_pack("{ss? s[]}", "message", question, "events"));
    } else if (question) {
        fputc('\n', printer->screen.stream);
        show_heading(&printer->screen, "> %s", question);
    }
}

bool event_printer_takes_card(const EventPrinter *printer, const Turn *turn) {
    return !printer->is_follow_up ||
           (turn->status == TURN_COMPLETE && turn->card->assessment != ASSESSMENT_REPLY);
}

/* For people */

/* A model's text must not be able to drive the terminal. */
static const char *harmless(Arena *arena, const char *text) {
    return regex_replace_all(arena, text_valid(arena, text, -1), "(*UTF)[^\\P{Cc}\\n\\t]", "");
}

static void end_line(EventPrinter *printer) {
    if (printer->open_line)
        fputc('\n', printer->open_line);
    printer->open_line = NULL;
}

G_GNUC_PRINTF(2, 3)
static void show_progress(EventPrinter *printer, const char *format, ...) {
    if (!isatty(STDERR_FILENO))
        return;
    g_autofree char *line = FORMAT_ARGUMENTS(format);
    end_line(printer);
    bool dim = screen_on(stderr, printer->screen.arena).colour;
    fprintf(stderr, "%s%s%s\n", dim ? FAINT : "", harmless(printer->screen.arena, line),
            dim ? PLAIN : "");
}

static void show_text(EventPrinter *printer, const char *piece) {
    if (!printer->is_follow_up && !isatty(STDERR_FILENO))
        return;
    FILE *stream = printer->is_follow_up ? printer->screen.stream : stderr;
    fputs(harmless(printer->screen.arena, piece), stream);
    fflush(stream);
    printer->open_line = g_str_has_suffix(piece, "\n") ? NULL : stream;
}

static void show_call(EventPrinter *printer, const Event *event) {
    const char *first = json_string_value(json_object_iter_value(json_object_iter(event->json)));
    const Source *source = source_from_text(printer->screen.arena, event->id, first ? first : "");
    show_progress(
        printer, "%s %s %s", event->id, event->name,
        source_quote(printer->screen.arena, source, (Span){0, source->length}, ARGUMENT_BYTES));
}

static void show_whole(const EventPrinter *printer, const Card *card) {
    show_diagnosis(&printer->screen, &card->diagnosis);
    if (!printer->is_follow_up)
        show_list(&printer->screen, _("How your data was read:"), printer->notes);
}

static void show_rules(EventPrinter *printer, const Card *card) {
    show_heading(&printer->screen, "%s", _("From the rules, while the model is asked:"));
    fputc('\n', printer->screen.stream);
    show_whole(printer, card);
    fflush(printer->screen.stream);
    printer->showed_rules = true;
    printer->shown_limits = card->diagnosis.limits;
}

/* What the model added to the rules' card. */
static void show_opinion(const EventPrinter *printer, const Card *card) {
    const Screen *screen = &printer->screen;
    Diagnosis added = {card->diagnosis.standing, card->diagnosis.summary,
                       .query = card->diagnosis.query};
    LIST_FOREACH (limit, card->diagnosis.limits)
        if (!text_list_has(printer->shown_limits, *limit))
            LIST_PUSH(screen->arena, &added.limits, *limit);
    for (int i = 0; i < card->provenances.count; i++)
        if (card->provenances.items[i].from_model)
            LIST_PUSH(screen->arena, &added.findings, card->diagnosis.findings.items[i]);
    fputc('\n', screen->stream);
    show_heading(screen, "%s", _("From the model:"));
    fputc('\n', screen->stream);
    show_diagnosis(screen, &added);
}

static void show_card(const EventPrinter *printer, const Card *card) {
    const Screen *screen = &printer->screen;
    if (!printer->showed_rules)
        show_whole(printer, card);
    else if (card->assessment != ASSESSMENT_NONE)
        show_opinion(printer, card);
    show_list(screen, _("Left out of the model's answer, or marked, for failing a check:"),
              card->removed);
    if (card->question) {
        fputc('\n', screen->stream);
        show_heading(screen, _("Question: %s"), card->question);
    }
}

static void show_ending(EventPrinter *printer, const Turn *turn) {
    const ModelUsage *usage = &turn->usage;
    Arena *arena = printer->screen.arena;
    bool is_by_rules = !printer->is_follow_up || turn->status == TURN_MODEL_UNAVAILABLE;
    if (turn->reason && turn->card)
        fprintf(printer->screen.stream, "\n%s%s\n", harmless(arena, turn->reason),
                is_by_rules ? _(" What is above comes from the rules alone.") : "");
    fflush(printer->screen.stream);
    if (usage->requests > 0)
        show_progress(printer, "%s, %s%s, %.1f s", counted(arena, usage->requests, "request"),
                      usage->estimated ? "about " : "",
                      counted(arena, usage->prompt_tokens + usage->completion_tokens, "token"),
                      turn->seconds);
}

static void show_event(EventPrinter *printer, const Event *event) {
    switch (event->kind) {
    case EVENT_TEXT:
        show_text(printer, event->text);
        break;
    case EVENT_REASONING:
        if (!printer->told_of_thinking)
            show_progress(printer, "thinking");
        printer->told_of_thinking = true;
        break;
    case EVENT_TOOL_STARTED:
        show_call(printer, event);
        break;
    case EVENT_TOOL_FINISHED:
        break;
    case EVENT_TOOL_FAILED:
        show_progress(printer, "%s failed: %s", event->id, event->text);
        break;
    case EVENT_SENT_BACK:
        end_line(printer);
        if (printer->is_follow_up)
            fputs(_("That failed a check, and went back to the model.\n"), printer->screen.stream);
        LIST_FOREACH (fault, event->faults)
            show_progress(printer, "sent back: %s", *fault);
        break;
    case EVENT_FINDINGS:
        show_rules(printer, event->turn->card);
        break;
    case EVENT_DIAGNOSIS:
        end_line(printer);
        show_card(printer, event->turn->card);
        break;
    case EVENT_DONE:
        end_line(printer);
        show_ending(printer, event->turn);
        break;
    }
}

/* As JSON */

static void gather_event(EventPrinter *printer, const Event *event) {
    json_t *turn = json_array_get(printer->turns, json_array_size(printer->turns) - 1);
    if (event->kind == EVENT_DIAGNOSIS) {
        printer->card = arena_own_json(printer->screen.arena, card_to_json(event->turn->card));
    } else if (event->kind == EVENT_DONE) {
        json_object_update_new(turn, turn_to_json(event->turn));
    } else if (event->kind != EVENT_FINDINGS) {
        transcript_add(json_object_get(turn, "events"), event);
    }
}

void event_printer_hear(void *opaque, const Event *event) {
    EventPrinter *printer = opaque;
    if (event->kind == EVENT_DIAGNOSIS && !event_printer_takes_card(printer, event->turn))
        return;
    if (printer->turns)
        gather_event(printer, event);
    else
        show_event(printer, event);
}

void event_printer_finish(EventPrinter *printer) {
    if (!printer->turns)
        return;
    json_object_set_new(printer->card, "notes", text_list_to_json(printer->notes));
    json_object_set(printer->card, "turns", printer->turns);
    write_json(printer->screen.stream, json_incref(printer->card));
}
