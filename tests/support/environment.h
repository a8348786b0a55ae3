/* For tests of settings, which the developer's own must not reach. */
#pragma once

#include <glib.h>

static inline void unset_sqlattest_variables(void) {
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "SQLATTEST_"))
            g_unsetenv(*name);
}
