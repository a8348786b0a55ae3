/* What ran: the counters of an atlas, and the files in which running programs add to them. */
#pragma once

#include "counters/atlas.h"

/* For one thread at a time: reading works out the blocks' counts as they are asked for. */
typedef struct Tally Tally;

Tally *tally_new(const Atlas *atlas);
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

void tally_clear(Tally *tally);
void tally_add(Tally *tally, const Tally *other);

/* The routines that counted anything. */
IntList tally_routines(const Tally *tally);

/* How often each block of a routine was entered; NULL if it counted nothing. */
const int64_t *tally_blocks(Tally *tally, int routine);

bool tally_reaches(Tally *tally, SpotList spots);

/* As gcov counts it. */
int64_t tally_line_count(Tally *tally, SpotList spots);

/* The file is good only for the same build. Loading adds to the tally. */
bool tally_save(const Tally *tally, const char *path, Error *error);
bool tally_load(Tally *tally, const char *path, Error *error);

typedef struct Meter Meter;

/* Makes a file of counters for each binary in a new folder, which COUNTERS_VARIABLE then names. */
Meter *meter_open(const Atlas *atlas, const char *folder, Error *error);
void meter_close(Meter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meter, meter_close)

/*
 * Moves what was counted since the last call into the tally, or nowhere if that is NULL. It is
 * exact while each process has ended or waits in a call; else a running function may be miscounted.
 */
void meter_drain(Meter *meter, Tally *tally);
