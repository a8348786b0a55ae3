#include "cli/command.h"

static Status run(Invocation *invocation, G_GNUC_UNUSED int argc, char **argv) {
    error_set(&invocation->error, ERROR_INPUT, "`%s` is not built yet", argv[0]);
    return STATUS_FAILED;
}

const Command SCORE_COMMAND = {.name = "score", .summary = "Not built yet.", .run = run};
