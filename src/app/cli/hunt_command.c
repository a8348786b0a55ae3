#include "app/cli/command.h"
#include "app/cli/show.h"
#include "base/json.h"
#include "reason/check/hunt.h"

#include <inttypes.h>

enum { DEFAULT_BUDGET = 60, LONGEST_BUDGET = 1000000000, MOST_JOBS = 256 };

typedef struct {
    const char *budget;
    const char *queries;
    const char *jobs;
    const char *replay;
    const char *save;
    const char *schema;
} Texts;

static void show_group(const Screen *screen, const Hunt *hunt, const FindingGroup *group) {
    const json_t *stored = group->stored;
    fputc('\n', screen->stream);
    show_heading(
        screen, "%s (%s)", member_text(stored, "signature"),
        counted(screen->arena, (int64_t)json_array_size(json_object_get(stored, "seeds")), "time"));
    g_autofree char *script = hunt_script(hunt, group);
    fputs(script, screen->stream);
    if (group->path)
        fprintf(screen->stream, "-- Saved as %s\n", group->path);
}

static void show_hunt(const Screen *screen, const Hunt *hunt) {
    show_heading(screen, "%s: %s%s.", hunt->engine, hunt->interrupted ? "interrupted, with " : "",
                 hunt->groups.count > 0
                     ? arena_printf(screen->arena, "%s of finding",
                                    counted(screen->arena, hunt->groups.count, "kind"))
                     : "nothing found");
    fprintf(screen->stream,
            "Queries: %" PRId64 " checked on %s, %" PRId64 " rejected by the engine, %" PRId64
            " not modelled.\n",
            hunt->queries, counted(screen->arena, hunt->databases, "database"), hunt->rejected,
            hunt->unmodelled);
    LIST_FOREACH (group, hunt->groups)
        show_group(screen, hunt, group);
    show_list(screen, "Warnings:", hunt->warnings);
}

static bool read_options(Invocation *invocation, const Texts *texts, HuntOptions *options) {
    Error *error = &invocation->error;
    if (invocation->arguments.count > 0)
        return invocation_fail_usage(invocation, "only options");
    if (!invocation->engine_address)
        return invocation_lacks(invocation, "an engine to check");
    int64_t budget = DEFAULT_BUDGET;
    int64_t jobs = 0;
    int64_t seed = (int64_t)invocation->seed;
    if (!parse_number("--budget", texts->budget, 1, LONGEST_BUDGET, &budget, error) ||
        !parse_number("--queries", texts->queries, 1, INT64_MAX, &options->queries, error) ||
        !parse_number("--jobs", texts->jobs, 1, MOST_JOBS, &jobs, error) ||
        !parse_number("--replay", texts->replay, 0, INT64_MAX, &seed, error))
        return false;
    double seconds =
        invocation->timeout_given && !texts->budget ? invocation->timeout : (double)budget;
    options->address = invocation->engine_address;
    options->throwaways = invocation->throwaways;
    options->deadline = deadline_after(seconds, invocation->interrupted);
    options->seed = (uint64_t)seed;
    options->replays = texts->replay != NULL;
    options->jobs = (int)jobs;
    options->folder = texts->save || texts->replay ? texts->save : "findings";
    options->schema_path = texts->schema;
    options->schema = texts->schema ? invocation_read_schema(invocation, texts->schema) : NULL;
    return options->schema || !texts->schema;
}

static Status run(Invocation *invocation) {
    Texts texts = {0};
    const GOptionEntry own[] = {
        TEXT_OPTION("schema", &texts.schema, "FILE",
                    "Invent only the statements, over these tables"),
        TEXT_OPTION("budget", &texts.budget, "SECONDS", "How long to hunt (60)"),
        TEXT_OPTION("queries", &texts.queries, "N", "Stop after so many queries"),
        TEXT_OPTION("jobs", &texts.jobs, "N", "How many at once (all cores)"),
        TEXT_OPTION("save", &texts.save, "DIR", "Where findings go (findings)"),
        TEXT_OPTION("replay", &texts.replay, "SEED", "Check only the query of one finding"),
        {0},
    };
    Error *error = &invocation->error;
    HuntOptions options = {0};
    g_auto(Hunt) hunt = {0};
    if (!invocation_parse(invocation, own) || !read_options(invocation, &texts, &options) ||
        !invocation_open_output(invocation) || !hunt_run(invocation->arena, &options, &hunt, error))
        return STATUS_FAILED;
    Screen screen = screen_on(invocation->output.stream, invocation->arena);
    if (invocation_wants(invocation, "json"))
        write_json(invocation->output.stream, hunt_to_json(&hunt));
    else
        show_hunt(&screen, &hunt);
    if (hunt.groups.count > 0)
        return STATUS_FOUND;
    return hunt.interrupted || hunt.queries == 0 ? STATUS_UNDECIDED : STATUS_FINE;
}

const Command HUNT_COMMAND = {
    .name = "hunt",
    .usage = "--engine ADDRESS",
    .summary = "Invents schemas and statements, and looks for ones that an engine gets wrong.",
    .example = "sqlattest hunt --engine sqlite --seed 1 --budget 60",
    .formats = "text|json",
    .options = OPTION_ALL & ~OPTION_ENCODING,
    .run = run,
};
