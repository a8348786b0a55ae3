#include "app/cli/command.h"
#include "app/cli/show.h"
#include "app/server/server.h"
#include "diagnose/course/course.h"

#include <unistd.h>

/* A browser keeps its history by port, so the port must be the same from day to day. */
enum { USUAL_PORT = 7439, USUAL_JOBS = 64 };

#ifdef __SANITIZE_ADDRESS__
enum { USUAL_MEBIBYTES = 2048 }; /* the sanitizer holds on to what is freed */
#else
enum { USUAL_MEBIBYTES = 384 };
#endif

static const char *const JOB_COMMAND[] = {"sqlattest", "serve", "--job", NULL};

typedef struct {
    const char *host;
    const char *port;
    const char *knowledge;
    const char *exercises;
    const char *jobs;
    const char *memory;
    const char **endpoints;
    gboolean no_open;
    gboolean job;
} Flags;

static bool parse_flags(Invocation *invocation, Flags *flags) {
    const GOptionEntry own[] = {
        TEXT_OPTION("port", &flags->port, "N",
                    "The port to listen on (7439); 0 takes any free one"),
        SWITCH_OPTION("no-open", &flags->no_open, "Do not open a browser"),
        TEXT_OPTION("host", &flags->host, "ADDRESS",
                    "The address to listen on (127.0.0.1); beyond loopback, a token is required"),
        REPEATED_OPTION("allow-endpoint", &flags->endpoints, "URL",
                        "Call only this model endpoint"),
        TEXT_OPTION("knowledge", &flags->knowledge, "DIR",
                    "A folder of further entries for the knowledge base"),
        TEXT_OPTION("exercises", &flags->exercises, "DIR",
                    "An exercise set to offer, as for grade"),
        TEXT_OPTION("jobs", &flags->jobs, "N", "The most jobs at once (64)"),
        TEXT_OPTION("memory", &flags->memory, "MB", "The most memory for all jobs together (384)"),
        {"job", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &flags->job, NULL, NULL},
        {0},
    };
    return invocation_parse(invocation, own) &&
           (invocation->arguments.count == 0 || invocation_fail_usage(invocation, "only options"));
}

static bool read_options(Invocation *invocation, const Flags *flags, ServerOptions *options) {
    Error *error = &invocation->error;
    int64_t port = USUAL_PORT, jobs = USUAL_JOBS, mebibytes = USUAL_MEBIBYTES;
    if (!parse_number("--port", flags->port, 0, UINT16_MAX, &port, error) ||
        !parse_number("--jobs", flags->jobs, 1, 4096, &jobs, error) ||
        !parse_number("--memory", flags->memory, 16, 1 << 20, &mebibytes, error))
        return false;
    const char *token = g_getenv("SQLATTEST_TOKEN");
    *options = (ServerOptions){
        .host = flags->host ? flags->host : "127.0.0.1",
        .port = (int)port,
        .token = token && *token ? token : NULL,
        .knowledge_folder = flags->knowledge,
        .exercise_folder = flags->exercises,
        .seconds = MIN(invocation->timeout, 24 * 3600),
        .jobs = (int)jobs,
        .mebibytes = (int)mebibytes,
        .job_command = JOB_COMMAND,
    };
    for (const char **endpoint = flags->endpoints; endpoint && *endpoint; endpoint++)
        LIST_PUSH(invocation->arena, &options->endpoints, *endpoint);
    return true;
}

/* Every reference is run once here, so that no job need do it. */
static bool check_exercises(Invocation *invocation, const char *folder) {
    if (!g_utf8_validate(folder, -1, NULL))
        return error_set(&invocation->error, ERROR_INPUT,
                         "the name of the exercises' folder is not UTF-8");
    g_autoptr(Throwaways) throwaways = throwaways_new();
    CourseSetup setup = {folder, .deadline.cancelled = invocation->interrupted,
                         .seconds = MAX(invocation->timeout, DEFAULT_TIMEOUT),
                         .throwaways = throwaways};
    const Course *course = course_load(invocation->arena, &setup, &invocation->error);
    Screen screen = screen_on(stderr, invocation->arena);
    if (course)
        show_list(&screen, _("Notes:"), course->notes);
    return course != NULL;
}

/* The Ctrl+C that stops the server must not close the browser. */
static void leave_terminal(G_GNUC_UNUSED void *unused) {
    setsid();
}

/* With no desktop, xdg-open would start a text browser, which cannot run the page. */
static bool open_browser(const char *address) {
    const char *command[] = {"xdg-open", address, NULL};
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    return (g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY") || g_getenv("BROWSER")) &&
           g_spawn_async(NULL, (char **)command, NULL, flags, leave_terminal, NULL, NULL, NULL);
}

static bool announce(const Server *server, const ServerOptions *options, bool may_open,
                     Error *error) {
    puts(server_address(server));
    if (!output_commit(&(Output){stdout}, error))
        return false;
    if (!server_is_local(server))
        fprintf(stderr, "Anyone who has that address can use the server. It speaks plain HTTP, so "
                        "put TLS in front of it.\n");
    if (!server_is_local(server) && options->endpoints.count == 0)
        fprintf(stderr, "It will call no model until --allow-endpoint lists one.\n");
    /* A token among a program's arguments would be shown to every user of this machine. */
    bool opened = may_open && server_is_local(server) && !options->token &&
                  open_browser(server_address(server));
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%s Ctrl+C stops the server.\n",
                opened ? "The workbench opens in your browser." : "Open that in a browser.");
    return true;
}

static Status run(Invocation *invocation) {
    Flags flags = {0};
    ServerOptions options;
    if (!parse_flags(invocation, &flags) || !read_options(invocation, &flags, &options))
        return STATUS_FAILED;
    if (flags.job) {
        server_do_job();
        error_set(&invocation->error, ERROR_INPUT, "--job is for the server's own use");
        return STATUS_FAILED;
    }
    if (flags.exercises && !check_exercises(invocation, flags.exercises))
        return STATUS_FAILED;
    g_autoptr(Server) server = server_start(&options, &invocation->error);
    if (!server || !announce(server, &options, !flags.no_open, &invocation->error))
        return STATUS_FAILED;
    while (!atomic_load(invocation->interrupted))
        g_usleep(G_USEC_PER_SEC / 10);
    return STATUS_FINE;
}

const Command SERVE_COMMAND = {
    .name = "serve",
    .usage = "[--port N]",
    .summary = "Opens the workbench, a web page to write, run, diagnose and verify SQL.\n"
               "The first line of output is its address. SQLATTEST_TOKEN sets the token.",
    .example = "sqlattest serve --port 8080 --no-open",
    .formats = "text",
    .options = OPTION_TIMEOUT,
    .run = run,
};
