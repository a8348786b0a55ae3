/* Puts a reply together from its chunks, or takes it whole. It does no I/O. */
#pragma once

#include "model/model.h"

enum { ASSEMBLY_MOST_CALLS = 128, ASSEMBLY_MOST_BYTES = 16 << 20 };

typedef struct Assembly Assembly;

Assembly *assembly_new(ModelListener listener);
void assembly_free(Assembly *assembly);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assembly, assembly_free)

/* The data of one event, or the body of a reply that was not streamed. Any bytes will do. */
void assembly_add(Assembly *assembly, const char *data, size_t size);

/* Whether nothing more is wanted: after [DONE], an error or a malformed chunk. */
bool assembly_is_over(const Assembly *assembly);

/* Whether the listener has heard a piece. */
bool assembly_was_heard(const Assembly *assembly);

/* The chunk that held an error, as its text; or NULL. */
const char *assembly_server_error(const Assembly *assembly);

/*
 * Fills all of `reply` but its outcome; the usage is all zeroes if the server gave none. Returns
 * NULL, or what is wrong with the reply.
 */
const char *assembly_finish(const Assembly *assembly, Arena *arena, ModelReply *reply);
