#include "app/cli/scope.h"

enum { MOST_ROWS = 1000, MOST_TEXTS = 1000 };

const GOptionEntry *scope_entries(Arena *arena, ScopeOptions *options, const GOptionEntry *own) {
    const GOptionEntry table[] = {
        SWITCH_OPTION("all", &options->all, "Take every valid database of a scope"),
        TEXT_OPTION("rows", &options->rows, "N",
                    "Most rows a table (3; with --all, 2 and also MIN..MAX)"),
        TEXT_OPTION("ints", &options->ints, "LO..HI", "With --all: the range of numbers (0..2)"),
        TEXT_OPTION("texts", &options->texts, "N", "With --all: how many anonymous texts (2)"),
        {0},
    };
    return options_join(arena, table, own);
}

/* LO..HI; a lone number sets only `high`, where that is allowed. */
static bool read_range(const char *option, const char *text, int64_t least, int64_t most,
                       int64_t *low, int64_t *high, Error *error) {
    const char *dots = strstr(text, "..");
    g_autofree char *first = dots ? g_strndup(text, (size_t)(dots - text)) : NULL;
    return (!dots || parse_number(option, first, least, most, low, error)) &&
           parse_number(option, dots ? dots + 2 : text, least, most, high, error) &&
           (*low <= *high ||
            error_set(error, ERROR_INPUT, "%s %s is an empty range", option, text));
}

bool scope_read(const ScopeOptions *options, EnumerationScope *scope, Error *error) {
    int64_t least_rows = 0;
    int64_t most_rows = options->all ? 2 : 0;
    int64_t texts = 2;
    *scope = (EnumerationScope){.highest = 2};
    if (!options->all &&
        (options->ints || options->texts || (options->rows && strstr(options->rows, ".."))))
        return error_set(error, ERROR_INPUT, "--ints, --texts and a range of --rows go with --all");
    if (options->ints && !strstr(options->ints, ".."))
        return error_set(error, ERROR_INPUT, "--ints takes a range such as 0..5, not `%s`",
                         options->ints);
    bool read = (!options->rows || read_range("--rows", options->rows, !options->all, MOST_ROWS,
                                              &least_rows, &most_rows, error)) &&
                (!options->ints || read_range("--ints", options->ints, INT64_MIN, INT64_MAX,
                                              &scope->lowest, &scope->highest, error)) &&
                parse_number("--texts", options->texts, 0, MOST_TEXTS, &texts, error);
    scope->least_rows = (int)least_rows;
    scope->most_rows = (int)most_rows;
    scope->texts = (int)texts;
    return read;
}
