#include "app/cli/cover/cover_options.h"

#include "app/cli/cover/round_options.h"

#include <limits.h>

/* The first four are in the order of CoverInput. */
typedef enum {
    COMMITS,
    PATCH,
    DATASET,
    LINES,
    SOURCE,
    OUTPUT,
    CORPUS,
    BASE,
    BUDGET,
    MAX_STATEMENTS,
    LIMIT,
    GROUP_WINDOW,
    CONFIGURE,
    TRY,
    FLAG_COUNT,
} Flag;

static const struct {
    const char *name;
    const char *argument;
    const char *help;
    const char *usual;
} FLAGS[] = {
    [COMMITS] = {"commits", "RANGE", "A commit or a range in the tree's git history"},
    [PATCH] = {"patch", "FILE", "A patch, applied to the tree or not"},
    [DATASET] = {"dataset", "FILE", "The commit data set's JSON"},
    [LINES] = {"lines", "FILE", "A TSV of id, file and line"},
    [SOURCE] = {"source", "TREE", "PostgreSQL's source, which is only read"},
    [OUTPUT] = {"output", "DIR", "Where the tests and the report go"},
    [CORPUS] = {"corpus", "TREE", "Mine this tree's tests, not the source's"},
    [BASE] = {"base", "TREE", "The unpatched source: mark the tests that fail on it"},
    [BUDGET] = {"budget", "SECONDS", "The time for search (20 to 60, by the lines missed)"},
    [MAX_STATEMENTS] = {"max-statements", "N", "The most statements in all tests (3000)", "3000"},
    [LIMIT] = {"limit", "N", "Take only the first N commits"},
    [GROUP_WINDOW] = {"group-window", "N", "Targets this near form a group (20)", "20"},
    [CONFIGURE] = {"configure", "TEXT", "More arguments for PostgreSQL's configure"},
    [TRY] = {"try", "FILE", "Only measure this SQL"},
};

typedef struct {
    const char *texts[FLAG_COUNT];
    gboolean explain;
    gboolean sql_only;
    RoundFlags rounds;
    const GOptionEntry *entries; /* of all those */
} Flags;

static bool parse_flags(Invocation *invocation, Flags *flags) {
    GOptionEntry own[FLAG_COUNT + 3] = {
        [FLAG_COUNT] = SWITCH_OPTION("explain", &flags->explain,
                                     "Only show what stands between SQL and each line"),
        SWITCH_OPTION("sql-only", &flags->sql_only,
                      "Write only plain SQL, for one connection and default settings"),
    };
    for (int i = 0; i < FLAG_COUNT; i++)
        own[i] = (GOptionEntry){FLAGS[i].name,         i == OUTPUT ? 'o' : 0,    0,
                                G_OPTION_ARG_FILENAME, (void *)&flags->texts[i], FLAGS[i].help,
                                FLAGS[i].argument};
    flags->entries = round_flags_entries(invocation->arena, &flags->rounds, own);
    return invocation_parse(invocation, flags->entries) &&
           (invocation->arguments.count == 0 || invocation_fail_usage(invocation, "only options"));
}

typedef struct {
    Invocation *invocation;
    const Flags *flags;
    Config config;
} Reader;

static const char *text_of(const Reader *reader, Flag flag) {
    const char *text = reader->flags->texts[flag];
    if (!text && flag >= SOURCE && flag != TRY)
        text = config_get(&reader->config, "cover", FLAGS[flag].name);
    return text ? text : FLAGS[flag].usual;
}

static int number_of(const Reader *reader, Flag flag, int least, int absent) {
    const char *text = text_of(reader, flag);
    int64_t number = absent;
    parse_number(arena_printf(reader->invocation->arena, "--%s", FLAGS[flag].name), text, least,
                 INT_MAX, &number, &reader->invocation->error);
    return (int)number;
}

static bool check_keys(Arena *arena, const GOptionEntry *options, const Config *config,
                       Error *error) {
    TextList names = {0};
    for (; options->long_name; options++)
        LIST_PUSH(arena, &names, options->long_name);
    LIST_PUSH(arena, &names, NULL);
    return config_check_keys(config, "cover", names.items, error);
}

bool cover_options_parse(Invocation *invocation, CoverOptions *options) {
    Error *error = &invocation->error;
    Flags flags = {0};
    Reader reader = {invocation, &flags};
    RoundOptions rounds = {0};
    if (!parse_flags(invocation, &flags) ||
        !config_load(invocation->arena, &reader.config, error) ||
        !check_keys(invocation->arena, flags.entries, &reader.config, error) ||
        !round_options_resolve(invocation->arena, &flags.rounds, &reader.config, &rounds, error))
        return false;
    *options = (CoverOptions){.explain = flags.explain, .attempt = text_of(&reader, TRY)};
    bool writes = !options->explain && !options->attempt;
    CoverRequest *request = &options->request;
    *request = (CoverRequest){
        .source = text_of(&reader, SOURCE),
        .configure = text_of(&reader, CONFIGURE),
        .limit = number_of(&reader, LIMIT, 1, 0),
        .group_window = number_of(&reader, GROUP_WINDOW, 0, 0),
        .folder = writes ? text_of(&reader, OUTPUT) : NULL,
        .corpus = text_of(&reader, CORPUS),
        .base = text_of(&reader, BASE),
        .budget = number_of(&reader, BUDGET, 0, -1),
        .max_statements = number_of(&reader, MAX_STATEMENTS, 1, 0),
        .sql_only = flags.sql_only ||
                    g_strcmp0(config_get(&reader.config, "cover", "sql-only"), "true") == 0,
        .model_only = rounds.model_only,
        .rounds = rounds.settings,
        .seed = invocation->seed,
        .cancelled = invocation->interrupted,
    };
    int inputs = 0;
    for (Flag flag = COMMITS; flag <= LINES; flag++) {
        if (!flags.texts[flag])
            continue;
        request->input_kind = (CoverInput)flag;
        request->input = text_of(&reader, flag);
        inputs++;
    }
    if (!request->source)
        return invocation_lacks(invocation, "--source");
    if (inputs != 1)
        return invocation_lacks(invocation,
                                "exactly one of --commits, --patch, --dataset and --lines");
    if (writes && !request->folder)
        return invocation_lacks(invocation, "-o DIR, --explain or --try FILE");
    return error->kind == ERROR_NONE;
}
