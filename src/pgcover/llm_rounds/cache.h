/* Replies kept on disk, a file each, so that a run that is resumed pays for none twice. */
#pragma once

#include "llm/model.h"

/* `key` is any JSON that says what was asked. NULL if there is no file, or it is damaged or of
 * another version. */
const char *reply_cache_load(Arena *arena, const char *folder, const json_t *key);

/* The prompt is kept for people to read. */
bool reply_cache_save(const char *folder, const json_t *key, const char *prompt,
                      const ModelReply *reply, Error *error);
