/* One input as each of the small formats: a data set, a list of lines, a submission, a config. */
#include "fuzz.h"
#include "llm/settings.h"
#include "pgcover/patch/change.h"
#include "pgcover/score/submission.h"

static const char CODE[] = "int f(int a)\n{\n\ta++;\n\n\treturn a;\n}\n";

static void read_changes(Arena *arena, const char *path,
                         bool (*read)(Arena *, const char *, ChangeList *, Error *)) {
    ChangeList changes = {0};
    Error error = {0};
    fuzz_check_outcome(read(arena, path, &changes, &error), &error);
    if (error.kind != ERROR_NONE)
        return;
    Tree *tree = tree_new(arena, "/dev/null");
    tree_lay(tree, &(OverlayFile){"src/f.c", CODE, strlen(CODE)});
    changes_locate(arena, changes, tree);
    changes_group(arena, changes, 2);
    LIST_FOREACH (change, changes) {
        fuzz_check_json(change_given_id(change));
        LIST_FOREACH (target, change->targets) {
            g_assert_true(path_stays_inside(target->file));
            g_assert_true(!target->line || tree_line(tree, target->file, target->line));
        }
    }
}

static void read_submission(Arena *arena, const Source *source) {
    Submission submission = {0};
    Error error = {0};
    fuzz_check_outcome(submission_parse(arena, source, &submission, &error), &error);
    LIST_FOREACH (test, submission.cases)
        g_assert_true(g_utf8_validate(test->sql, -1, NULL));
}

static void read_config(Arena *arena, const Source *source) {
    Config config;
    ModelSettings settings = model_settings_default();
    Error error = {0};
    fuzz_check_outcome(config_parse(arena, source, &config, &error) &&
                           model_settings_apply_group(arena, &config, "model", &settings, &error),
                       &error);
    fuzz_check_json(model_settings_to_json(&settings));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    const Source *source = fuzz_source(arena, bytes, size);
    if (!source)
        return 0;
    const char *path = fuzz_file(arena, bytes, size);
    read_changes(arena, path, changes_from_dataset);
    read_changes(arena, path, changes_from_lines);
    read_submission(arena, source);
    read_config(arena, source);
    return 0;
}
