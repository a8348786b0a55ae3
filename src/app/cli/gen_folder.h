/* `gen` for many statements: their suites one after another, or a folder with a test for each. */
#pragma once

#include "app/cli/each.h"
#include "project/export/export.h"

/* The format that the invocation asks for. NULL if it does not suit the statement. */
const SuiteFormat *gen_format(Invocation *invocation, const Dialect *dialect,
                              const NamedStatement *statement, bool is_in_folder);

/* Makes the suite, and writes it. `writer` has all but its workspace. */
Status gen_write_suite(Invocation *invocation, Workspace *workspace, int rows, SuiteWriter *writer);

/* `root` is where the tests' runner starts. */
Status gen_packages(Invocation *invocation, Packages packages, const char *root, int rows,
                    const Split *split);
