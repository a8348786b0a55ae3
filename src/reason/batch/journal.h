/*
 * The answers that a batch has so far, on disk, so that it can go on after any kind of end.
 *
 * The first line holds the format's version and the settings. Each further line holds an answer
 * under the digest of its question, so an answer can never be taken for that of a changed pair.
 *
 * Format 1 called queries the same under assumptions that no longer hold. Such a journal goes on
 * under a second head, and what it has as `same` or `open` before that is worked out again.
 */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct Journal Journal;

/* Starts or continues a journal. NULL if it is in use, is none, or has other settings. */
Journal *journal_open(const char *path, json_t *settings, Error *error);

/* Deletes the file if it holds no answer. */
void journal_close(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_close)

/* The JSON text that an earlier run stored for the question, or NULL. Free with g_free. */
char *journal_find(Journal *journal, const char *digest);

/* `answer` is JSON on one line. Once this returns, the death of the process cannot lose it. */
bool journal_add(Journal *journal, const char *digest, const char *answer, Error *error);

/* How many answers of earlier runs nobody has asked for. */
int64_t journal_unclaimed(const Journal *journal);

/* Has journal_close delete the file. */
void journal_retire(Journal *journal);
