/* Stands in for llm/transport.c, so that the model's client reads bytes from memory. */
#pragma once

#include <stddef.h>

/* Every request from now on gets this, a few bytes at a time. With status 0, none gets through. */
void wire_answer(int status, const char *bytes, size_t size);
