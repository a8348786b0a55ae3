/* The options of `cover`, from flags and the group [cover] of the config file. */
#pragma once

#include "app/cli/command.h"
#include "pgcover/cover/cover.h"

typedef struct {
    CoverRequest request;
    bool explain;
    const char *attempt; /* the file for --try */
    const char *kept;    /* that for --keep */
    bool untested;
    int least_percent; /* of the lines, that the suites must execute with --untested */
    bool serves_mcp;
} CoverOptions;

bool cover_options_parse(Invocation *invocation, CoverOptions *options);
