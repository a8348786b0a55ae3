#include "app/cli/cover/cover_options.h"

#include "app/cli/cover/round_options.h"
#include "base/words.h"

#include <limits.h>

/* The first four are in the order of CoverInput. */
typedef enum {
    COMMITS,
    PATCH,
    DATASET,
    LINES,
    SOURCE,
    EXTENSION,
    OUTPUT,
    CORPUS,
    BASE,
    BUDGET,
    MAX_STATEMENTS,
    LIMIT,
    GROUP_WINDOW,
    CONFIGURE,
    MIN_COVERED,
    TRY,
    KEEP,
    FLAG_COUNT,
} Flag;

static const struct {
    const char *name;
    const char *argument;
    const char *help;
    const char *usual;
} FLAGS[] = {
    [COMMITS] = {"commits", "RANGE", "A commit or a range in the tree's git history"},
    [PATCH] = {"patch", "FILE", "A patch or a folder of them, applied or not; may be repeated"},
    [DATASET] = {"dataset", "FILE", "The commit data set's JSON"},
    [LINES] = {"lines", "FILE", "A TSV of id, file and line"},
    [SOURCE] = {"source", "TREE", "PostgreSQL's source, which is only read"},
    [EXTENSION] = {"extension", "DIR", "The changes are to this extension, which PGXS builds"},
    [OUTPUT] = {"output", "DIR", "Where the tests and the report go"},
    [CORPUS] = {"corpus", "TREE", "Mine this tree's tests, not the source's"},
    [BASE] = {"base", "TREE", "Compare with this tree, in place of undoing each change"},
    [BUDGET] = {"budget", "SECONDS", "The time for search (60, or less)"},
    [MAX_STATEMENTS] = {"max-statements", "N", "The most statements in all tests (3000)", "3000"},
    [LIMIT] = {"limit", "N", "Take only the first N commits"},
    [GROUP_WINDOW] = {"group-window", "N", "Targets this near form a group (20)", "20"},
    [CONFIGURE] = {"configure", "TEXT", "More arguments for PostgreSQL's configure"},
    [MIN_COVERED] = {"min-covered", "PERCENT",
                     "With --untested, fail if the suites execute less (100)", "100"},
    [TRY] = {"try", "FILE", "Only run this SQL, with and without the changes"},
    [KEEP] = {"keep", "FILE", "Only add this SQL to the tests in the folder"},
};

typedef struct {
    const char *texts[FLAG_COUNT];
    const char **inputs[LINES + 1];
    gboolean explain;
    gboolean untested;
    gboolean mcp;
    gboolean refactoring;
    gboolean sql_only;
    RoundFlags rounds;
    const GOptionEntry *entries; /* of all those */
} Flags;

static bool parse_flags(Invocation *invocation, Flags *flags) {
    GOptionEntry own[FLAG_COUNT + 6] = {
        [FLAG_COUNT] = SWITCH_OPTION("explain", &flags->explain,
                                     "Only show what stands between SQL and each line"),
        SWITCH_OPTION("untested", &flags->untested,
                      "Only list the lines that the existing tests miss"),
        SWITCH_OPTION("mcp", &flags->mcp, "Offer tools for the changes to a coding assistant"),
        SWITCH_OPTION("refactoring", &flags->refactoring,
                      "The behaviour is meant to stay: search for tests that notice mutants"),
        SWITCH_OPTION("sql-only", &flags->sql_only,
                      "Write only plain SQL, for one connection and default settings"),
    };
    for (int i = 0; i < FLAG_COUNT; i++)
        own[i] = (GOptionEntry){FLAGS[i].name,
                                i == OUTPUT ? 'o' : 0,
                                0,
                                i <= LINES ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_FILENAME,
                                i <= LINES ? (void *)&flags->inputs[i] : (void *)&flags->texts[i],
                                FLAGS[i].help,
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
    if (!text && flag >= SOURCE && flag < TRY)
        text = config_get(&reader->config, "cover", FLAGS[flag].name);
    return text ? text : FLAGS[flag].usual;
}

static bool is_configured(const Reader *reader, const char *key) {
    return g_strcmp0(config_get(&reader->config, "cover", key), "true") == 0;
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
        if (!word_in(options->long_name, "untested mcp keep"))
            LIST_PUSH(arena, &names, options->long_name);
    LIST_PUSH(arena, &names, NULL);
    return config_check_keys(config, "cover", names.items, error);
}

static bool check_combination(const CoverOptions *options, bool has_threshold, Error *error) {
    const CoverRequest *request = &options->request;
    if ((options->explain || options->attempt) + (options->kept != NULL) + options->untested +
            options->serves_mcp >
        1)
        error_set(error, ERROR_INPUT,
                  "--try, --keep, --untested and --mcp each do another job: give one of them");
    if (has_threshold && !options->untested)
        error_set(error, ERROR_INPUT, "--min-covered goes with --untested");
    if (options->least_percent > 100)
        error_set(error, ERROR_INPUT, "--min-covered is a percentage, from 0 to 100");
    if (request->extension && (request->base || request->corpus))
        error_set(error, ERROR_INPUT,
                  "--base and --corpus name trees of PostgreSQL, and do not go with --extension");
    if (options->serves_mcp && text_list_has(request->inputs, "-"))
        error_set(error, ERROR_INPUT,
                  "with --mcp, standard input carries the protocol: name a file");
    return error->kind == ERROR_NONE;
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
    *options = (CoverOptions){.explain = flags.explain,
                              text_of(&reader, TRY),
                              text_of(&reader, KEEP),
                              flags.untested,
                              number_of(&reader, MIN_COVERED, 0, 0),
                              flags.mcp};
    bool writes = !options->explain && !options->attempt && !options->untested;
    CoverRequest *request = &options->request;
    *request = (CoverRequest){
        .source = text_of(&reader, SOURCE),
        .extension = text_of(&reader, EXTENSION),
        .refactoring = flags.refactoring || is_configured(&reader, "refactoring"),
        .configure = text_of(&reader, CONFIGURE),
        .limit = number_of(&reader, LIMIT, 1, 0),
        .group_window = number_of(&reader, GROUP_WINDOW, 0, 0),
        .folder = writes ? text_of(&reader, OUTPUT) : NULL,
        .corpus = text_of(&reader, CORPUS),
        .base = text_of(&reader, BASE),
        .budget = number_of(&reader, BUDGET, 0, -1),
        .max_statements = number_of(&reader, MAX_STATEMENTS, 1, 0),
        .sql_only = flags.sql_only || is_configured(&reader, "sql-only"),
        .model_only = rounds.model_only,
        .rounds = rounds.settings,
        .seed = invocation->seed,
        .cancelled = invocation->interrupted,
    };
    int inputs = 0;
    for (Flag flag = COMMITS; flag <= LINES; flag++) {
        for (const char **input = flags.inputs[flag]; input && *input; input++) {
            request->input_kind = (CoverInput)flag;
            LIST_PUSH(invocation->arena, &request->inputs, *input);
        }
        inputs += flags.inputs[flag] != NULL;
    }
    if (!request->source)
        return invocation_lacks(invocation, "--source");
    if (inputs != 1)
        return invocation_lacks(invocation,
                                "exactly one of --commits, --patch, --dataset and --lines");
    if (writes && !request->folder)
        return invocation_lacks(invocation, "-o DIR, --explain, --untested or --try FILE");
    return check_combination(options, flags.texts[MIN_COVERED], error);
}
