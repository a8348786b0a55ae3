/* What the fuzz targets share. */
#pragma once

#include "base/source.h"

#include <stdint.h>

/* Each target defines this, and aborts on a fault. libFuzzer calls it, or else replay.c does. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* The input as a user's file would be decoded; NULL if it would be refused. */
const Source *fuzz_source(Arena *arena, const uint8_t *bytes, size_t size);

/* The input up to its first zero, which need not be UTF-8. */
char *fuzz_text(Arena *arena, const uint8_t *bytes, size_t size);

/* The path of a file in memory that holds the input, until the next call. */
const char *fuzz_file(Arena *arena, const uint8_t *bytes, size_t size);

/* A reader must fail if and only if it sets an error, and that must be fit to show. */
void fuzz_check_outcome(bool succeeded, const Error *error);

/* The value must be one that can be sent. Releases it. */
void fuzz_check_json(json_t *json);
