/* What the commands share: their options, their input, and how they end. */
#pragma once

#include "app/cli/options.h"
#include "base/output.h"
#include "project/layout/project.h"
#include "reason/workspace/workspace.h"

typedef enum {
    STATUS_FINE = 0,
    STATUS_FOUND = 1,
    STATUS_FAILED = 2,
    STATUS_UNDECIDED = 3,
} Status;

enum { DEFAULT_TIMEOUT = 10 };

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
    OPTION_LANGUAGE = 1 << 8,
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
extern const Command GRADE_COMMAND;
extern const Command HUNT_COMMAND;
extern const Command MCP_COMMAND;
extern const Command MODEL_COMMAND;
extern const Command REVIEW_COMMAND;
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

/* input.c */

/* A text file of the user's. NULL on failure. */
const Source *invocation_read(Invocation *invocation, const char *path);

/* Opens the engine of --engine, if there is one. */
bool invocation_open_engine(Invocation *invocation);

/* The same, and gives it. Of a project for several engines, the others get NULL. */
bool invocation_engine_for(Invocation *invocation, const Dialect *dialect, Engine **engine);

/* A script, a folder of migrations, a SQLite database or a live one's address. NULL on failure. */
const Source *invocation_read_schema(Invocation *invocation, const char *path);

/* Those of a file, of FILE:NAME or of a folder. There is at least one. */
bool invocation_read_statements(Invocation *invocation, const char *path,
                                NamedStatements *statements);

/* The same where there must be just one. NULL on failure. */
const NamedStatement *invocation_read_statement(Invocation *invocation, const char *path);

/* The arguments SCHEMA and QUERY, with the dialect settled. */
bool invocation_read_package(Invocation *invocation, Package *package);

/* Fills the project from the first argument, or else the current folder, and from the options. */
bool invocation_find_project(Invocation *invocation, Project *project);

/* Refuses an output that would replace one of the packages' files. */
bool invocation_spares(Invocation *invocation, Packages packages);

/* Opens the engine for the side, and starts the clock. */
bool invocation_setup(Invocation *invocation, Side side, Setup *setup);

/* command.c */

/* Writes the value and a newline, and releases it. */
void write_json(FILE *stream, json_t *json);
