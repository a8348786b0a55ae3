/* Puts a reply together from its chunks, or takes it whole. It does no I/O. */
#pragma once

#include "llm/model.h"

typedef struct ReplyBuilder ReplyBuilder;

/* The listener never gets `key`, even if it comes in several pieces. That may be NULL. */
ReplyBuilder *reply_builder_new(Arena *arena, ModelListener listener, const char *key);

/* The data of one event, or the body of a reply that was not streamed. Any bytes will do. */
void reply_builder_add(ReplyBuilder *builder, const char *data, size_t size);

/* Whether nothing more is wanted: after [DONE], an error or a malformed chunk. */
bool reply_builder_is_over(const ReplyBuilder *builder);

/* Whether the listener has been given a piece. */
bool reply_builder_has_delivered(const ReplyBuilder *builder);

/* The chunk that held an error, as its text; or NULL. */
const char *reply_builder_server_error(const ReplyBuilder *builder);

/*
 * Gives the listener what was held back, and fills all of `reply` but its outcome; the usage is all
 * zeroes if the server gave none. Returns NULL, or what is wrong with the reply, for `_`.
 */
const char *reply_builder_finish(ReplyBuilder *builder, Arena *arena, ModelReply *reply);
