#include "app/cli/cover/round_options.h"

#include "app/cli/command.h"

typedef enum {
    KIND_COUNT,
    KIND_TOKENS,
    KIND_PATH,
    KIND_SWITCH,
    KIND_STRICT,
    KIND_UNIT,
    KIND_LATER
} Kind;

typedef struct {
    const char *name;
    Kind kind;
    size_t offset;
    const char *placeholder; /* NULL if the flag takes no value */
    const char *help;
} RoundOption;

enum { LARGEST_COUNT = 1000 };

#define AT(member) offsetof(RoundOptions, member)

static const RoundOption OPTIONS[] = {
    {"strict", KIND_STRICT, 0, NULL,
     "Also refuse SET ROLE, CREATE EXTENSION, DO, VACUUM and ANALYZE"},
    {"model-only", KIND_SWITCH, AT(model_only), NULL, "Ask the model, and neither mine nor search"},
    {"rounds", KIND_COUNT, AT(settings.rounds), "N", "Rounds of feedback after the first (2)"},
    {"context-lines", KIND_COUNT, AT(settings.context_lines), "N",
     "Source shown around a line (25)"},
    {"examples", KIND_PATH, AT(settings.examples_path), "FILE", "A data set of solved commits"},
    {"top-k", KIND_COUNT, AT(settings.top_k), "N", "How many of them a prompt shows (2)"},
    {"case-per", KIND_UNIT, AT(settings.case_per_line), "group|line",
     "What each case is asked for (group)"},
    {"group-slack", KIND_COUNT, AT(settings.group_slack), "N", "Cases beyond one a group (2)"},
    {"line-slack", KIND_COUNT, AT(settings.line_slack), "N", "Cases beyond one a line (1)"},
    {"later-slack", KIND_COUNT, AT(settings.later_slack), "N", "The slack of later rounds (1)"},
    {"max-tokens", KIND_TOKENS, AT(settings.max_tokens), "TOKENS",
     "The most that one run may use (no cap)"},
    {"reply-cache", KIND_PATH, AT(settings.cache_folder), "DIR",
     "Where the model's replies are kept"},
    {"later-model", KIND_LATER, 0, "ID", "--model for later rounds"},
    {"later-thinking", KIND_LATER, 0, "on|off", "--thinking for later rounds"},
    {"later-reasoning-effort", KIND_LATER, 0, "LEVEL", "--reasoning-effort for later rounds"},
    {"later-temperature", KIND_LATER, 0, "T", "--temperature for later rounds"},
};
G_STATIC_ASSERT(G_N_ELEMENTS(OPTIONS) == ROUND_OPTION_COUNT);

GOptionEntry *round_flags_entries(Arena *arena, RoundFlags *flags, const GOptionEntry *own) {
    OptionList entries = {0};
    for (int i = 0; i < ROUND_OPTION_COUNT; i++) {
        const char *placeholder = OPTIONS[i].placeholder;
        void *value = placeholder ? (void *)&flags->texts[i] : (void *)&flags->switches[i];
        LIST_PUSH(arena, &entries,
                  (GOptionEntry){OPTIONS[i].name, 0, 0,
                                 placeholder ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE, value,
                                 OPTIONS[i].help, placeholder});
    }
    LIST_PUSH(arena, &entries, (GOptionEntry){0});
    return options_join(arena, model_flags_entries(arena, &flags->model, own), entries.items);
}

static bool parse_choice(const char *label, const char *text, const char *no, const char *yes,
                         bool *chosen, Error *error) {
    *chosen = strcmp(text, yes) == 0;
    return *chosen || strcmp(text, no) == 0 ||
           error_set(error, ERROR_INPUT, "%s takes %s or %s, not `%s`", label, no, yes, text);
}

/* `label` says where the text was written. */
static bool set_option(Arena *arena, RoundOptions *options, const RoundOption *option,
                       const char *label, const char *text, Error *error) {
    void *member = G_STRUCT_MEMBER_P(options, option->offset);
    int64_t count = 0;
    bool strict = false;
    switch (option->kind) {
    case KIND_COUNT:
        if (!parse_number(label, text, 0, LARGEST_COUNT, &count, error))
            return false;
        *(int *)member = (int)count;
        return true;
    case KIND_TOKENS:
        return parse_number(label, text, 0, INT64_MAX / 2, member, error);
    case KIND_PATH:
        *(const char **)member = *text ? arena_strdup(arena, text) : NULL;
        return true;
    case KIND_SWITCH:
        return parse_choice(label, text, "false", "true", member, error);
    case KIND_STRICT:
        if (!parse_choice(label, text, "false", "true", &strict, error))
            return false;
        options->settings.screening = strict ? PSQL_SCREEN_STRICT : PSQL_SCREEN_USUAL;
        return true;
    case KIND_UNIT:
        return parse_choice(label, text, "group", "line", member, error);
    case KIND_LATER:
        return model_settings_set(arena, &options->settings.later, option->name + strlen("later-"),
                                  text, error);
    }
    g_assert_not_reached();
}

bool round_options_resolve(Arena *arena, const RoundFlags *flags, const Config *config,
                           RoundOptions *options, Error *error) {
    *options = (RoundOptions){round_settings_default()};
    RoundSettings *settings = &options->settings;
    if (!model_settings_resolve(arena, &flags->model, config, &settings->first, error))
        return false;
    settings->later = settings->first;
    if (!model_settings_apply_group(arena, config, "cover.later", &settings->later, error))
        return false;
    for (int i = 0; i < ROUND_OPTION_COUNT; i++) {
        const char *name = OPTIONS[i].name;
        const char *flag = flags->switches[i] ? "true" : flags->texts[i];
        const char *text = flag ? flag : config_get(config, "cover", name);
        const char *label = flag ? arena_printf(arena, "--%s", name)
                                 : arena_printf(arena, "`%s` in [cover] of %s", name,
                                                config->path ? config->path : "the config file");
        if (text && !set_option(arena, options, &OPTIONS[i], label, text, error))
            return false;
    }
    bool wants_model =
        settings->first.endpoint || options->model_only || model_flags_given(&flags->model);
    return !wants_model || (model_settings_check(&settings->first, error) &&
                            model_settings_check(&settings->later, error));
}
