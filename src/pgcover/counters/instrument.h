/*
 * How a build is made to count. gcc's arc counters are gathered into whole pages, and each program
 * and library maps a file over its pages as it starts. So all processes of a server add to the same
 * counters, which can be read at any moment and outlive a crash.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Names the folder of those files. Without it a program counts in private. */
#define COUNTERS_VARIABLE "SQLATTEST_COUNTERS"

/* Source may test this int, which holds the number that the variable of the environment gives. */
#define MUTANT_NUMBER "sqlattest_mutant"
#define MUTANT_VARIABLE "SQLATTEST_MUTANT"

/* The linker leaves a map, with this suffix, beside each thing that it links. */
#define LINK_MAP_SUFFIX ".linkmap"

/* Puts what the linker needs into `folder`. Returns lines for a makefile, or NULL. */
const char *instrument_prepare(Arena *arena, const char *folder, Error *error);
