/* A trace, printed for people. */
#pragma once

#include "app/cli/show.h"
#include "diagnose/trace/trace.h"

/* The generated database if there is one, the steps if `steps` is set, and any why-not answer. */
void show_trace(const Screen *screen, const Trace *trace, bool steps);
