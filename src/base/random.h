/* A small seeded generator (SplitMix64) whose sequence is the same on every machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Seed it by assignment: (Random){seed}. */
typedef struct {
    uint64_t state;
} Random;

uint64_t random_next(Random *random);

/* From 0 to count - 1; `count` is positive. */
int random_below(Random *random, int count);

/* From low to high, both included. */
int random_between(Random *random, int low, int high);

bool random_percent(Random *random, int percent);
