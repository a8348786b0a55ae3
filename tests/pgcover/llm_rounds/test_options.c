#include "app/cli/cover/round_options.h"
#include "app/cli/options.h"
#include "base/source.h"
#include "support/environment.h"

static RoundOptions resolve(Arena *arena, const char *line, const char *file, Error *error) {
    RoundFlags flags = {0};
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    int count = (int)g_strv_length(words);
    char **argv = memcpy(ARENA_ARRAY(arena, char *, count + 1), words, count * sizeof *words);
    g_assert_true(options_parse(arena, round_flags_entries(arena, &flags, NULL), count, argv,
                                &(TextList){0}, error));
    Config config = {0};
    g_assert_true(config_parse(arena, source_from_text(arena, "config.ini", file), &config, error));
    RoundOptions options;
    round_options_resolve(arena, &flags, &config, &options, error);
    return options;
}

static void test_a_flag_wins_over_the_file(void) {
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    RoundOptions options = resolve(
        arena, "cover --rounds 0 --model-only --later-temperature 1 --max-tokens 9000000000",
        "[model]\nendpoint = http://127.0.0.1:1/v1\nmodel = small\n"
        "[cover]\nrounds = 3\nstrict = true\ncase-per = line\nexamples = solved.json\n"
        "[cover.later]\nmodel = large\ntemperature = 0.5\n",
        &error);
    g_assert_cmpstr(error.message, ==, "");
    RoundSettings settings = options.settings;
    g_assert_true(options.model_only && settings.case_per_line);
    g_assert_cmpint(settings.rounds, ==, 0);
    g_assert_cmpint(settings.context_lines, ==, 25);
    g_assert_cmpint(settings.max_tokens, ==, 9000000000);
    g_assert_cmpint(settings.screening, ==, PSQL_SCREEN_STRICT);
    g_assert_cmpstr(settings.examples_path, ==, "solved.json");
    g_assert_cmpstr(settings.first.model, ==, "small");
    g_assert_cmpstr(settings.later.model, ==, "large");
    g_assert_cmpstr(settings.later.endpoint, ==, settings.first.endpoint);
    g_assert_cmpfloat(settings.later.temperature, ==, 1);
}

static void assert_message(const char *line, const char *file, const char *part) {
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    resolve(arena, line, file, &error);
    g_assert_true(*part ? strstr(error.message, part) != NULL : error.kind == ERROR_NONE);
}

static void test_names_what_is_wrong(void) {
    assert_message("cover --strict", "", "");
    assert_message("cover --top-k many", "", "--top-k takes a whole number");
    assert_message("cover", "[cover]\ncase-per = file\n",
                   "`case-per` in [cover] of config.ini takes group or line");
    assert_message("cover --model-only", "", "endpoint");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    unset_sqlattest_variables();
    g_test_add_func("/prompt/options/a-flag-wins-over-the-file", test_a_flag_wins_over_the_file);
    g_test_add_func("/prompt/options/names-what-is-wrong", test_names_what_is_wrong);
    return g_test_run();
}
