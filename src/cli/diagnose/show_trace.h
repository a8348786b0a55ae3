/* A trace, printed for people. */
#pragma once

#include "trace/trace.h"

#include <stdio.h>

/* The generated database if there is one, the steps if `steps` is set, and any why-not answer. */
void show_trace(FILE *out, Arena *arena, const Trace *trace, bool steps);
