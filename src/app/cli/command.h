/* What the commands share: their options, their input, and how they end. */
#pragma once

#include "app/cli/options.h"
#include "base/output.h"
#include "reason/workspace/workspace.h"

typedef enum {
    STATUS_FINE = 0,
    STATUS_FOUND = 1,
    STATUS_FAILED = 2,
    STATUS_UNDECIDED = 3,
} Status;

typedef struct Command Command;

/* One run of a command. */
typedef struct {
    Arena *arena;
    const atomic_bool *interrupted;
    const Command *command;
    int argc;
    char **argv; /* from the command's name on */

    TextList arguments; /* those that are not options */
    TextList files;     /* those, and the files that options name */
    gboolean wants_help;
    Error error;

    /* The options that commands share. */
    const char *format; /* one of those that the command lists */
    const char *output_path;
    const char *encoding; /* of the files that are not Unicode */
    const Dialect *dialect;
    double timeout;
    bool format_given;
    bool dialect_given;
    bool timeout_given;
    uint64_t seed;
    gboolean lenient;
    const char *engine_address;
    Throwaways *throwaways; /* NULL with --engine none */
    Engine *engine;         /* opened by invocation_setup */
    Output output;          /* committed once the command has ended, unless it failed */
} Invocation;

typedef enum {
    OPTION_DIALECT = 1 << 0,
    OPTION_ENGINE = 1 << 1,
    OPTION_TIMEOUT = 1 << 2,
    OPTION_SEED = 1 << 3,
    OPTION_FORMAT = 1 << 4,
    OPTION_OUTPUT = 1 << 5,
    OPTION_ENCODING = 1 << 6,
    OPTION_ALL = (1 << 7) - 1, /* of those above */
    OPTION_LENIENT = 1 << 7,
} SharedOption;

struct Command {
    const char *name;
    const char *usage; /* the arguments, with a line for each form */
    const char *summary;
    const char *example;
    const char *formats; /* parted by bars; the first is the default */
    unsigned options;    /* the SharedOptions that it takes */
    Status (*run)(Invocation *invocation);
};

extern const Command CHECK_COMMAND;
extern const Command COVER_COMMAND;
extern const Command DIAGNOSE_COMMAND;
extern const Command DIFF_COMMAND;
extern const Command EVAL_COMMAND;
extern const Command EXPLAIN_COMMAND;
extern const Command GEN_COMMAND;
extern const Command HUNT_COMMAND;
extern const Command MCP_COMMAND;
extern const Command MODEL_COMMAND;
extern const Command SCORE_COMMAND;
extern const Command SERVE_COMMAND;

/* Reads the shared options and the command's own. For --help it prints that, and is false too. */
bool invocation_parse(Invocation *invocation, const GOptionEntry *own);

bool invocation_open_output(Invocation *invocation);

bool invocation_wants(const Invocation *invocation, const char *format);

/* Say that the arguments do not fit the usage, or that an option is missing. They return false. */
bool invocation_fail_usage(Invocation *invocation, const char *wanted);
bool invocation_lacks(Invocation *invocation, const char *wanted);

/* Refuses an option's value that names one of the other files. It may be NULL. */
bool invocation_may_write(Invocation *invocation, const char *path);

/* A text file of the user's. NULL on failure. */
const Source *invocation_read(Invocation *invocation, const char *path);

/* Opens the engine of --engine, if there is one. */
bool invocation_open_engine(Invocation *invocation);

/* A script, a folder of migrations, a SQLite database or a live one's address. NULL on failure. */
const Source *invocation_read_schema(Invocation *invocation, const char *path);

/* Reads the schema and so many queries, opens the engine, and starts the clock. */
bool invocation_setup(Invocation *invocation, int queries, Setup *setup);

/* Writes the value and a newline, and releases it. */
void write_json(FILE *stream, json_t *json);
