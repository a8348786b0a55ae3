#include "app/cli/command.h"
#include "base/memory.h"
#include "base/spelling.h"

#include <signal.h>

static const Command *const COMMANDS[] = {
    &GEN_COMMAND,      &DIFF_COMMAND,  &REVIEW_COMMAND,  &CHECK_COMMAND, &HUNT_COMMAND,
    &DIAGNOSE_COMMAND, &GRADE_COMMAND, &EXPLAIN_COMMAND, &SERVE_COMMAND, &COVER_COMMAND,
    &SCORE_COMMAND,    &MODEL_COMMAND, &MCP_COMMAND,     &EVAL_COMMAND,
};

/* A signal handler can reach nothing but a global. */
static atomic_bool interrupted;

static void note_signal(G_GNUC_UNUSED int number) {
    atomic_store(&interrupted, true);
}

/* The first signal lets the job stop in good order; a second one ends the process. */
static void catch_signals(void) {
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* A closed pipe is then a failed write, after which scratch space is still cleaned up. */
    signal(SIGPIPE, SIG_IGN);
}

static void print_usage(FILE *stream) {
    fputs(
        "sqlattest writes SQL tests and backs each claim with a small example that really ran.\n\n"
        "Usage: sqlattest COMMAND [OPTION...] ARGUMENT...\n\n",
        stream);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        fprintf(stream, "  %-9s %.*s\n", COMMANDS[i]->name,
                (int)strcspn(COMMANDS[i]->summary, "\n"), COMMANDS[i]->summary);
    fputs(
        "\nsqlattest COMMAND --help lists a command's options, with an example.\n"
        "Exit status: 0 nothing wrong, 1 something found, 2 bad input or a failure, 3 undecided.\n",
        stream);
}

static Status run_command(Invocation *invocation, int argc, char **argv) {
    Spelling spelling = {.written = argv[0]};
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        if (strcmp(argv[0], COMMANDS[i]->name) == 0) {
            invocation->command = COMMANDS[i];
            invocation->argc = argc;
            invocation->argv = argv;
            Status status = COMMANDS[i]->run(invocation);
            if (status != STATUS_FAILED && invocation->output.stream)
                output_commit(&invocation->output, &invocation->error);
            output_discard(&invocation->output);
            return invocation->wants_help ? STATUS_FINE : status;
        }
        spelling_offer(&spelling, COMMANDS[i]->name);
    }
    error_set(&invocation->error, ERROR_INPUT, "there is no command `%s`", argv[0]);
    if (spelling.best)
        error_hint(&invocation->error, "did you mean `%s`?", spelling.best);
    error_hint(&invocation->error, "see sqlattest --help");
    return STATUS_FAILED;
}

static Status dispatch(Invocation *invocation, int argc, char **argv) {
    if (strcmp(argv[0], "--version") == 0) {
        puts("sqlattest " SQLATTEST_VERSION);
        return STATUS_FINE;
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 ||
        strcmp(argv[0], "help") == 0) {
        if (argc > 1)
            return run_command(invocation, 2, (char *[]){argv[1], "--help", NULL});
        print_usage(stdout);
        return STATUS_FINE;
    }
    return run_command(invocation, argc, argv);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_FAILED;
    }
    catch_signals();
    memory_catch_exhaustion();
    g_autoptr(Arena) arena = arena_new();
    Invocation invocation = {arena, &interrupted};
    Status status = dispatch(&invocation, argc - 1, argv + 1);
    engine_close(invocation.engine);
    throwaways_free(invocation.throwaways);
    /* An answer that could not be written is a failure, whichever command printed it. */
    Output printed = {stdout};
    if (invocation.error.kind == ERROR_NONE)
        output_commit(&printed, &invocation.error);
    if (invocation.error.kind == ERROR_NONE)
        return (int)status;
    g_autofree char *message = error_format(&invocation.error);
    fputs(message, stderr);
    if (invocation_wants(&invocation, "json"))
        write_json(stdout, json_pack("{s:o}", "error", error_to_json(&invocation.error)));
    return STATUS_FAILED;
}
