/* Finds what a misspelt name was meant to be. */
#pragma once

/* Start with {.written = name}, offer each candidate, then read `best`. */
typedef struct {
    const char *written;
    const char *best; /* NULL while no candidate is near enough */
    int distance;
} Spelling;

void spelling_offer(Spelling *spelling, const char *candidate);
