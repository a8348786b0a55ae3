/* What ran: the counters of a counter map, and the files in which running programs add to them. */
#pragma once

#include "pgcover/counters/counter_map.h"

/* For one thread at a time: reading works out the blocks' counts as they are asked for. */
typedef struct Coverage Coverage;

Coverage *coverage_new(const CounterMap *map);
void coverage_free(Coverage *coverage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coverage, coverage_free)

void coverage_clear(Coverage *coverage);
void coverage_add(Coverage *coverage, const Coverage *other);

/* The routines that counted anything. */
IntList coverage_routines(const Coverage *coverage);

/* How often each block of a routine was entered; NULL if it counted nothing. */
const int64_t *coverage_blocks(Coverage *coverage, int routine);

bool coverage_reaches(Coverage *coverage, LineSiteList sites);

/* As gcov counts it. */
int64_t coverage_line_count(Coverage *coverage, LineSiteList sites);

/* The file is good only for the same build. Loading adds to the coverage. */
bool coverage_save(const Coverage *coverage, const char *path, Error *error);
bool coverage_load(Coverage *coverage, const char *path, Error *error);

typedef struct CounterFiles CounterFiles;

/* Makes a file of counters for each binary in a new folder, which COUNTERS_VARIABLE then names. */
CounterFiles *counter_files_open(const CounterMap *map, const char *folder, Error *error);
void counter_files_close(CounterFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CounterFiles, counter_files_close)

/*
 * Moves what was counted since the last call into the coverage, or nowhere if that is NULL. It is
 * exact while each process has ended or waits in a call; else a running function may be miscounted.
 */
void counter_files_drain(CounterFiles *files, Coverage *coverage);
