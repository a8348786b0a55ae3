#include "base/source.h"
#include "llm/settings.h"
#include "support/environment.h"

#include <glib/gstdio.h>

static const char FILE_TEXT[] = "# mine\r\n[model]\r\nendpoint = https://one.example/v1/\r\n"
                                "model = \"big\"\r\napi_key = file-key\r\ncontext-length = 4096\r\n"
                                "[later]\nmodel = bigger\nrounds = 3\n"
                                "[elsewhere]\nendpoint = https://two.example/v1\n";

static bool resolve(Arena *arena, const char *text, const ModelFlags *flags,
                    ModelSettings *settings, Config *config, Error *error) {
    return config_parse(arena, source_from_text(arena, "config.ini", text), config, error) &&
           model_settings_resolve(arena, flags, config, settings, error);
}

static void test_order(void) {
    g_autoptr(Arena) arena = arena_new();
    Config config;
    ModelSettings settings;
    g_assert_true(resolve(arena, "", NULL, &settings, &config, &(Error){0}));
    g_assert_null(settings.endpoint);
    g_assert_false(model_settings_check(&settings, &(Error){0}));

    g_assert_true(resolve(arena, FILE_TEXT, NULL, &settings, &config, &(Error){0}));
    g_assert_cmpstr(settings.endpoint, ==, "https://one.example/v1");
    g_assert_cmpstr(settings.model, ==, "big");
    g_assert_cmpint(settings.max_output_tokens, ==, 1024);
    json_auto_t *json = model_settings_to_json(&settings);
    g_autofree char *shown = json_dumps(json, 0);
    g_assert_null(strstr(shown, "file-key"));

    g_setenv("SQLATTEST_MODEL", "from-environment", true);
    g_assert_true(resolve(arena, FILE_TEXT, NULL, &settings, &config, &(Error){0}));
    g_assert_cmpstr(settings.model, ==, "from-environment");
    ModelFlags flags = {{NULL, "from-flag"}};
    g_assert_true(resolve(arena, FILE_TEXT, &flags, &settings, &config, &(Error){0}));
    g_assert_cmpstr(settings.model, ==, "from-flag");
    g_unsetenv("SQLATTEST_MODEL");
}

static void test_key_stays_with_its_host(void) {
    g_autoptr(Arena) arena = arena_new();
    Config config;
    ModelSettings settings;
    ModelFlags flags = {{"http://one.example/v1"}};
    g_assert_true(resolve(arena, FILE_TEXT, &flags, &settings, &config, &(Error){0}));
    g_assert_null(settings.api_key);

    flags.texts[0] = "https://ONE.example:443/beta/chat/completions";
    g_assert_true(resolve(arena, FILE_TEXT, &flags, &settings, &config, &(Error){0}));
    g_assert_cmpstr(settings.endpoint, ==, "https://ONE.example:443/beta");
    g_assert_true(model_settings_apply_group(arena, &config, "later", &settings, &(Error){0}));
    g_assert_cmpstr(settings.model, ==, "bigger");
    g_assert_cmpstr(settings.api_key, ==, "file-key");
    g_assert_true(model_settings_apply_group(arena, &config, "elsewhere", &settings, &(Error){0}));
    g_assert_null(settings.api_key);
}

static void test_bad_input(void) {
    static const char *const CASES[][2] = {
        {"[model]\nhunter2", "config.ini:2: expected"},
        {"model = x", "must come first"},
        {"[model]\nmodel = a\nmodel = b", "config.ini:3: this key is already set"},
        {"[model]\nendpiont = x", "no setting `endpiont`"},
        {"[model]\nendpoint = hunter2", "starts with http"},
        {"[model]\nendpoint = ftp://one.example", "starts with http"},
        {"[model]\nendpoint = https://me:hunter2@one.example", "no password"},
        {"[model]\napi-key = hunter2 x", "a character that no key has"},
        {"[model]\ntemperature = hot", "`temperature` in [model] of config.ini takes a number"},
        {"[model]\nretries = 1.5", "whole number from 0 to 20"},
        {"[model]\nthinking = maybe", "on or off"},
        {"[model]\nmodel = big  # hunter2", "config.ini:2: put a comment on its own line"},
        {"[Model]\nmodel = big", "`Model` means nothing"},
        {"[diagnos]\nshare = schema", "`diagnos` means nothing"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        Error error = {0};
        g_assert_false(
            resolve(arena, CASES[i][0], NULL, &(ModelSettings){0}, &(Config){0}, &error));
        if (!strstr(error.message, CASES[i][1]) || strstr(error.message, "hunter2"))
            g_error("%s gave: %s", CASES[i][0], error.message);
    }
}

static void test_misspelt_key_in_a_later_group(void) {
    g_autoptr(Arena) arena = arena_new();
    Config config;
    ModelSettings settings;
    Error error = {0};
    g_assert_true(resolve(arena, "[grader]\nmodle = 'a # b'", NULL, &settings, &config, &error));
    g_assert_cmpstr(config_get(&config, "grader", "modle"), ==, "a # b");
    g_assert_false(model_settings_apply_group(arena, &config, "grader", &settings, &error));
    g_assert_cmpstr(error.hint, ==, "did you mean `model`?");
}

static void test_json(void) {
    g_autoptr(Arena) arena = arena_new();
    ModelSettings settings = model_settings_default();
    json_auto_t *json = json_pack("{ss ss ss sn si si sb}", "endpoint", "http://one.example",
                                  "model", "m", "api_key", "", "temperature", "context_length",
                                  2048, "max_tokens", 2048, "thinking", false);
    g_assert_true(model_settings_apply_json(arena, json, &settings, &(Error){0}));
    g_assert_null(settings.api_key);
    g_assert_cmpint(settings.thinking, ==, THINKING_OFF);
    Error error = {0};
    g_assert_false(model_settings_check(&settings, &error));
    g_assert_nonnull(strstr(error.message, "leaves no room"));
}

static void test_file(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *home = g_dir_make_tmp("sqlattest-XXXXXX", NULL);
    const char *folder = arena_printf(arena, "%s/sqlattest", home);
    const char *path = arena_printf(arena, "%s/config.ini", folder);
    g_setenv("XDG_CONFIG_HOME", home, true);
    Config config;
    g_assert_true(config_load(arena, &config, &(Error){0}));

    g_mkdir(folder, 0700);
    g_file_set_contents(path, "\xEF\xBB\xBF[cover]\nrounds = 3", -1, NULL);
    g_assert_true(config_load(arena, &config, &(Error){0}));
    g_assert_cmpstr(config_get(&config, "cover", "rounds"), ==, "3");

    g_file_set_contents(path, "[model]\napi-key = hunter2\xFF", -1, NULL);
    Error error = {0};
    g_assert_false(config_load(arena, &config, &error));
    g_autofree char *shown = error_format(&error);
    g_assert_null(strstr(shown, "hunter2"));
    g_remove(path);
    g_rmdir(folder);
    g_rmdir(home);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    unset_sqlattest_variables();
    g_test_add_func("/settings/order", test_order);
    g_test_add_func("/settings/key-stays-with-its-host", test_key_stays_with_its_host);
    g_test_add_func("/settings/bad-input", test_bad_input);
    g_test_add_func("/settings/misspelt-key", test_misspelt_key_in_a_later_group);
    g_test_add_func("/settings/json", test_json);
    g_test_add_func("/settings/file", test_file);
    return g_test_run();
}
