/*
 * The members that a server adds to its own messages and tool calls: reasoning, signatures and
 * whatever comes next. They go back to it as they came, so nothing here knows their names.
 */
#pragma once

#include <jansson.h>

/* A new object of the extras in a delta, or in a piece of a tool call. It may be empty. */
json_t *extras_of_delta(const json_t *delta);
json_t *extras_of_call(const json_t *call);

/* The object that an array of such objects, in the order of the stream, adds up to. */
json_t *extras_join(const json_t *pieces);

/* Sets in the object `names` each extra of `messages` that `words` mentions. */
void extras_find_named(const json_t *messages, const char *words, json_t *names);

/* Takes the members that `names` has out of a message and its calls. */
void extras_remove(json_t *message, const json_t *names);
