#include "cli/diagnose/narrator.h"

#include "base/source.h"
#include "cli/command.h"
#include "cli/diagnose/card.h"

#include <unistd.h>

enum { ARGUMENT_BYTES = 60 };

Narrator narrator_start(Screen screen, TextList notes, bool json) {
    return (Narrator){screen, notes, json ? json_array() : NULL};
}

void narrator_clear(Narrator *narrator) {
    json_decref(narrator->turns);
    json_decref(narrator->card);
}

void narrator_begin_turn(Narrator *narrator, const char *question) {
    narrator->is_follow_up = question != NULL;
    narrator->told_of_thinking = false;
    if (narrator->turns) {
        json_array_append_new(narrator->turns,
                              json_pack("{ss? s[]}", "message", question, "events"));
    } else if (question) {
        fputc('\n', narrator->screen.stream);
        show_heading(&narrator->screen, "> %s", question);
    }
}

bool narrator_takes_card(const Narrator *narrator, const Turn *turn) {
    return !narrator->is_follow_up ||
           (turn->status == TURN_COMPLETE && turn->card->assessment != ASSESSMENT_REPLY);
}

/* For people */

/* A model's text must not be able to drive the terminal. */
static const char *harmless(Arena *arena, const char *text) {
    g_autoptr(GRegex) control = g_regex_new("[^\\P{Cc}\\n\\t]", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(control, text, -1, 0, "", 0, NULL);
    return arena_strdup(arena, plain ? plain : "");
}

static void end_line(Narrator *narrator) {
    if (narrator->open_line)
        fputc('\n', narrator->open_line);
    narrator->open_line = NULL;
}

G_GNUC_PRINTF(2, 3)
static void show_progress(Narrator *narrator, const char *format, ...) {
    if (!isatty(STDERR_FILENO))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    end_line(narrator);
    bool dim = screen_on(stderr, narrator->screen.arena, NULL).colour;
    fprintf(stderr, "%s%s%s\n", dim ? FAINT : "", harmless(narrator->screen.arena, line),
            dim ? PLAIN : "");
}

static void show_text(Narrator *narrator, const char *piece) {
    if (!narrator->is_follow_up && !isatty(STDERR_FILENO))
        return;
    FILE *stream = narrator->is_follow_up ? narrator->screen.stream : stderr;
    fputs(harmless(narrator->screen.arena, piece), stream);
    fflush(stream);
    narrator->open_line = g_str_has_suffix(piece, "\n") ? NULL : stream;
}

static void show_call(Narrator *narrator, const Event *event) {
    const char *first = json_string_value(json_object_iter_value(json_object_iter(event->json)));
    const Source *source = source_from_text(narrator->screen.arena, event->id, first ? first : "");
    show_progress(
        narrator, "%s %s %s", event->id, event->name,
        source_quote(narrator->screen.arena, source, (Span){0, source->length}, ARGUMENT_BYTES));
}

static void show_card(const Narrator *narrator, const Card *card) {
    const Screen *screen = &narrator->screen;
    show_diagnosis(screen, &card->diagnosis);
    if (!narrator->is_follow_up)
        show_list(screen, "How your data was read:", narrator->notes);
    show_list(screen,
              "Left out of the model's answer, or marked, for failing a check:", card->removed);
    if (card->question) {
        fputc('\n', screen->stream);
        show_heading(screen, "Question: %s", card->question);
    }
}

static void show_ending(Narrator *narrator, const Turn *turn) {
    const ModelUsage *usage = &turn->usage;
    Arena *arena = narrator->screen.arena;
    if (turn->reason && turn->card)
        fprintf(narrator->screen.stream, "\n%s%s\n", harmless(arena, turn->reason),
                narrator->is_follow_up ? "" : " What is above comes from the rules alone.");
    fflush(narrator->screen.stream);
    show_progress(narrator, "%s, %s%s, %.1f s", counted(arena, usage->requests, "request"),
                  usage->estimated ? "about " : "",
                  counted(arena, usage->prompt_tokens + usage->completion_tokens, "token"),
                  turn->seconds);
}

static void show_event(Narrator *narrator, const Event *event) {
    switch (event->kind) {
    case EVENT_TEXT:
        show_text(narrator, event->text);
        break;
    case EVENT_REASONING:
        if (!narrator->told_of_thinking)
            show_progress(narrator, "thinking");
        narrator->told_of_thinking = true;
        break;
    case EVENT_TOOL_STARTED:
        show_call(narrator, event);
        break;
    case EVENT_TOOL_FINISHED:
        break;
    case EVENT_TOOL_FAILED:
        show_progress(narrator, "%s failed: %s", event->id, event->text);
        break;
    case EVENT_SENT_BACK:
        end_line(narrator);
        if (narrator->is_follow_up)
            fputs("That failed a check, and went back to the model.\n", narrator->screen.stream);
        LIST_FOREACH (fault, event->faults)
            show_progress(narrator, "sent back: %s", *fault);
        break;
    case EVENT_DIAGNOSIS:
        end_line(narrator);
        show_card(narrator, event->turn->card);
        break;
    case EVENT_DONE:
        end_line(narrator);
        show_ending(narrator, event->turn);
        break;
    }
}

/* As JSON */

static void gather_event(Narrator *narrator, const Event *event) {
    json_t *turn = json_array_get(narrator->turns, json_array_size(narrator->turns) - 1);
    if (event->kind == EVENT_DIAGNOSIS) {
        json_decref(narrator->card);
        narrator->card = card_to_json(event->turn->card);
    } else if (event->kind == EVENT_DONE) {
        json_object_update_new(turn, turn_to_json(event->turn));
    } else {
        transcript_add(json_object_get(turn, "events"), event);
    }
}

void narrator_hear(void *opaque, const Event *event) {
    Narrator *narrator = opaque;
    if (event->kind == EVENT_DIAGNOSIS && !narrator_takes_card(narrator, event->turn))
        return;
    if (narrator->turns)
        gather_event(narrator, event);
    else
        show_event(narrator, event);
}

void narrator_finish(Narrator *narrator) {
    if (!narrator->turns)
        return;
    json_object_set_new(narrator->card, "notes", text_list_to_json(narrator->notes));
    json_object_set(narrator->card, "turns", narrator->turns);
    write_json(narrator->screen.stream, g_steal_pointer(&narrator->card));
}
