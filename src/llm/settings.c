#include "llm/settings.h"

#include "base/language.h"
#include "base/spelling.h"
#include "base/words.h"

typedef enum { KIND_URL, KIND_TEXT, KIND_SECRET, KIND_SWITCH, KIND_WHOLE, KIND_REAL } Kind;

typedef struct {
    const char *name;
    const char *variable;
    Kind kind;
    size_t offset;
    const char *placeholder; /* NULL if it is no flag */
    const char *help;
    double least;
    double most;
} Setting;

#define AT(member) offsetof(ModelSettings, member)

/* The endpoint comes first: moving it drops the key, which the same source may then set. */
static const Setting SETTINGS[] = {
    {"endpoint", "SQLATTEST_ENDPOINT", KIND_URL, AT(endpoint), "URL",
     "An OpenAI-compatible API, such as http://127.0.0.1:8080/v1"},
    {"model", "SQLATTEST_MODEL", KIND_TEXT, AT(model), "ID", "The model to ask"},
    {"api-key", "SQLATTEST_API_KEY", KIND_SECRET, AT(api_key)},
    {"thinking", "SQLATTEST_THINKING", KIND_SWITCH, AT(thinking), "on|off",
     "Whether the model thinks before it answers"},
    {"reasoning-effort", "SQLATTEST_REASONING_EFFORT", KIND_TEXT, AT(reasoning_effort), "LEVEL",
     "How hard it thinks, such as low or high"},
    {"temperature", "SQLATTEST_TEMPERATURE", KIND_REAL, AT(temperature), "T",
     "The sampling temperature", 0, 2},
    {"context-length", "SQLATTEST_CONTEXT_LENGTH", KIND_WHOLE, AT(context_length), "TOKENS",
     "The size of the model's context (32768)", 1024, 100e6},
    {"max-output-tokens", "SQLATTEST_MAX_OUTPUT_TOKENS", KIND_WHOLE, AT(max_output_tokens),
     "TOKENS", "The longest reply (8192, or a quarter of a small context)", 1, 100e6},
    {"retries", "SQLATTEST_RETRIES", KIND_WHOLE, AT(retries), "N",
     "Further attempts after a failure that may pass (2)", 0, 20},
    {"model-timeout", "SQLATTEST_MODEL_TIMEOUT", KIND_REAL, AT(timeout), "SECONDS",
     "The time limit of one request (600)", 0.01, 86400},
};
G_STATIC_ASSERT(G_N_ELEMENTS(SETTINGS) == MODEL_SETTING_COUNT);

/* Guesses that suit a small local model, which is the slowest and has the least room. */
enum { USUAL_CONTEXT = 32768, USUAL_OUTPUT = 8192, USUAL_RETRIES = 2, USUAL_TIMEOUT = 600 };

ModelSettings model_settings_default(void) {
    return (ModelSettings){.temperature = -1,
                           .context_length = USUAL_CONTEXT,
                           .max_output_tokens = USUAL_OUTPUT,
                           .retries = USUAL_RETRIES,
                           .timeout = USUAL_TIMEOUT};
}

/* Reading one value. `label` says where it was written. */

/* The scheme, host and port: those to whom a key is entrusted. */
static bool same_origin(const char *a, const char *b) {
    g_autoptr(GUri) first = g_uri_parse(a, G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    g_autoptr(GUri) second = g_uri_parse(b, G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    return first && second && strcmp(g_uri_get_scheme(first), g_uri_get_scheme(second)) == 0 &&
           g_ascii_strcasecmp(g_uri_get_host(first), g_uri_get_host(second)) == 0 &&
           g_uri_get_port(first) == g_uri_get_port(second);
}

static bool is_visible_ascii(const char *text) {
    while (g_ascii_isgraph(*text))
        text++;
    return *text == '\0';
}

/* No message quotes the text, which may be a key typed in the wrong place. */
static bool set_endpoint(ModelSettings *settings, const char *label, char *url, Error *error) {
    g_autoptr(GUri) uri = is_visible_ascii(url) ? g_uri_parse(url, G_URI_FLAGS_NONE, NULL) : NULL;
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    if (!host || !*host || !word_in(g_uri_get_scheme(uri), "http https")) {
        error_set(error, ERROR_INPUT, _("%s takes an address that starts with http:// or https://"),
                  label);
        return error_hint(error, _("for example: http://127.0.0.1:8080/v1"));
    }
    if (strpbrk(url, "@?#\\")) {
        error_set(error, ERROR_INPUT, _("%s takes an address with no password and no query"),
                  label);
        return error_hint(error, "%s",
                          settings->from_request ? _("give the key apart, as the API key")
                                                 : _("a key goes in SQLATTEST_API_KEY"));
    }
    while (g_str_has_suffix(url, "/"))
        url[strlen(url) - 1] = '\0';
    if (g_str_has_suffix(url, "/chat/completions"))
        url[strlen(url) - strlen("/chat/completions")] = '\0';
    if (settings->endpoint && !same_origin(settings->endpoint, url))
        settings->api_key = NULL;
    settings->endpoint = url;
    return true;
}

static bool set_switch(Thinking *thinking, const char *label, const char *text, Error *error) {
    bool on = word_in(text, "on true");
    if (!on && !word_in(text, "off false"))
        return error_set(error, ERROR_INPUT, _("%s takes on or off, not `%s`"), label, text);
    *thinking = on ? THINKING_ON : THINKING_OFF;
    return true;
}

static bool set_number(ModelSettings *settings, const Setting *setting, const char *label,
                       const char *text, Error *error) {
    char *rest = NULL;
    double number = g_ascii_strtod(text, &rest);
    bool whole = setting->kind == KIND_WHOLE;
    if (*rest || !(number >= setting->least && number <= setting->most) ||
        (whole && number != (int)number))
        return error_set(error, ERROR_INPUT,
                         whole ? _("%s takes a whole number from %.9g to %.9g, not `%s`")
                               : _("%s takes a number from %.9g to %.9g, not `%s`"),
                         label, setting->least, setting->most, text);
    if (whole)
        G_STRUCT_MEMBER(int, settings, setting->offset) = (int)number;
    else
        G_STRUCT_MEMBER(double, settings, setting->offset) = number;
    /* A later output limit, of this source or a stronger one, overrides this. */
    if (setting->offset == AT(context_length) && settings->max_output_tokens == USUAL_OUTPUT)
        settings->max_output_tokens = MIN(USUAL_OUTPUT, settings->context_length / 4);
    return true;
}

/* NULL and empty texts change nothing. */
static bool set(Arena *arena, ModelSettings *settings, const Setting *setting, const char *label,
                const char *given, Error *error) {
    char *text = g_strstrip(arena_strdup(arena, given ? given : ""));
    if (!*text)
        return true;
    if (!g_utf8_validate(text, -1, NULL))
        return error_set(error, ERROR_INPUT, "%s is not valid UTF-8", label);
    switch (setting->kind) {
    case KIND_URL:
        return set_endpoint(settings, label, text, error);
    case KIND_SWITCH:
        return set_switch(&settings->thinking, label, text, error);
    case KIND_WHOLE:
    case KIND_REAL:
        return set_number(settings, setting, label, text, error);
    case KIND_SECRET:
        if (!is_visible_ascii(text))
            return error_set(error, ERROR_INPUT, _("%s holds a character that no key has"), label);
        break;
    case KIND_TEXT:
        break;
    }
    G_STRUCT_MEMBER(const char *, settings, setting->offset) = text;
    return true;
}

static const Setting *find(const char *name, Error *error) {
    Spelling spelling = {.written = name};
    for (int i = 0; i < MODEL_SETTING_COUNT; i++) {
        if (strcmp(SETTINGS[i].name, name) == 0)
            return &SETTINGS[i];
        spelling_offer(&spelling, SETTINGS[i].name);
    }
    error_set(error, ERROR_INPUT, "a model has no setting `%.20s`", name);
    if (spelling.best)
        error_hint(error, "did you mean `%s`?", spelling.best);
    return NULL;
}

bool model_settings_set(Arena *arena, ModelSettings *settings, const char *name, const char *text,
                        Error *error) {
    const Setting *setting = find(name, error);
    return setting && set(arena, settings, setting, name, text, error);
}

/* The sources */

GOptionEntry *model_flags_entries(Arena *arena, ModelFlags *flags, const GOptionEntry *own) {
    LIST(GOptionEntry) entries = {0};
    for (; own && own->long_name; own++)
        LIST_PUSH(arena, &entries, *own);
    for (int i = 0; i < MODEL_SETTING_COUNT; i++)
        if (SETTINGS[i].placeholder)
            LIST_PUSH(arena, &entries,
                      (GOptionEntry){SETTINGS[i].name, 0, 0, G_OPTION_ARG_FILENAME,
                                     (void *)&flags->texts[i], SETTINGS[i].help,
                                     SETTINGS[i].placeholder});
    LIST_PUSH(arena, &entries, (GOptionEntry){0});
    return entries.items;
}

bool model_flags_given(const ModelFlags *flags) {
    for (int i = 0; i < MODEL_SETTING_COUNT; i++)
        if (flags->texts[i])
            return true;
    return false;
}

bool model_settings_apply_group(Arena *arena, const Config *config, const char *group,
                                ModelSettings *settings, Error *error) {
    const char *names[MODEL_SETTING_COUNT + 1] = {0};
    for (int i = 0; i < MODEL_SETTING_COUNT; i++)
        names[i] = SETTINGS[i].name;
    if (!config_check_keys(config, group, names, error))
        return false;
    for (const Setting *setting = SETTINGS; setting < SETTINGS + MODEL_SETTING_COUNT; setting++) {
        const char *text = config_get(config, group, setting->name);
        if (text &&
            !set(arena, settings, setting,
                 arena_printf(arena, "`%s` in [%s] of %s", setting->name, group, config->path),
                 text, error))
            return false;
    }
    return true;
}

bool model_settings_resolve(Arena *arena, const ModelFlags *flags, const Config *config,
                            ModelSettings *settings, Error *error) {
    *settings = model_settings_default();
    LIST_FOREACH (entry, config->entries) {
        Error unknown = {0};
        if (strcmp(entry->group, "model") != 0 || find(entry->key, &unknown))
            continue;
        error_set(error, ERROR_INPUT, "%s: %s", config->path, unknown.message);
        return error_hint(error, "%s", unknown.hint);
    }
    if (!model_settings_apply_group(arena, config, "model", settings, error))
        return false;
    for (int i = 0; i < MODEL_SETTING_COUNT; i++) {
        const Setting *setting = &SETTINGS[i];
        const char *flag = flags ? flags->texts[i] : NULL;
        const char *label = flag ? arena_printf(arena, "--%s", setting->name) : setting->variable;
        if (!set(arena, settings, setting, label, flag ? flag : g_getenv(setting->variable), error))
            return false;
    }
    return true;
}

static char *member_name(Arena *arena, const Setting *setting) {
    return g_strdelimit(arena_strdup(arena, setting->name), "-", '_');
}

bool model_settings_apply_json(Arena *arena, const json_t *object, ModelSettings *settings,
                               Error *error) {
    settings->from_request = true;
    for (const Setting *setting = SETTINGS; setting < SETTINGS + MODEL_SETTING_COUNT; setting++) {
        const char *name = member_name(arena, setting);
        const json_t *value = json_object_get(object, name);
        if (!value && setting->offset == AT(max_output_tokens))
            value = json_object_get(object, name = "max_tokens");
        if (!value || json_is_null(value))
            continue;
        if (json_is_array(value) || json_is_object(value))
            return error_set(error, ERROR_INPUT, "`%s` takes a single value", name);
        g_autofree char *dumped = json_dumps(value, JSON_ENCODE_ANY);
        if (!set(arena, settings, setting, arena_printf(arena, "`%s`", name),
                 json_is_string(value) ? json_string_value(value) : dumped, error))
            return false;
    }
    return true;
}

bool model_settings_check(const ModelSettings *settings, Error *error) {
    if (!settings->endpoint) {
        error_set(error, ERROR_INPUT, _("no model endpoint is set"));
        return !settings->from_request &&
               error_hint(error, _("give --endpoint URL, or set SQLATTEST_ENDPOINT"));
    }
    if (!settings->model) {
        error_set(error, ERROR_INPUT, _("an endpoint is set, but no model"));
        return !settings->from_request &&
               error_hint(error, _("give --model ID, or set SQLATTEST_MODEL"));
    }
    return settings->max_output_tokens < settings->context_length ||
           error_set(error, ERROR_INPUT,
                     _("a reply of %d tokens leaves no room for a prompt in a context of %d"),
                     settings->max_output_tokens, settings->context_length);
}

bool model_settings_ask_for_thought(const ModelSettings *settings) {
    return settings->thinking == THINKING_ON ||
           (settings->thinking == THINKING_DEFAULT && settings->reasoning_effort);
}

json_t *model_settings_to_json(const ModelSettings *settings) {
    static const char *const THINKING[] = {[THINKING_ON] = "on", [THINKING_OFF] = "off"};
    return json_pack("{ss? ss? ss? ss? so? si si si sf}", "endpoint", settings->endpoint, "model",
                     settings->model, "thinking", THINKING[settings->thinking], "reasoning_effort",
                     settings->reasoning_effort, "temperature",
                     settings->temperature < 0 ? NULL : json_real(settings->temperature),
                     "context_length", settings->context_length, "max_output_tokens",
                     settings->max_output_tokens, "retries", settings->retries, "model_timeout",
                     settings->timeout);
}
