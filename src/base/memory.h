/* Living under a limit on the address space or the data, as `ulimit -v` and `ulimit -d` set. */
#pragma once

#include <stdbool.h>

/*
 * Whether the process has come so near such a limit that work which can be given up should be.
 * It makes system calls, so ask only now and then.
 */
bool memory_is_short(void);

/* Says so and exits with status 2, at once. For a library that cannot go on after a failure. */
_Noreturn void memory_exhausted(void);

/* For `main`. GLib aborts when it cannot allocate and others crash; this makes both end as above.
 */
void memory_catch_exhaustion(void);
