/* A patch file: read, written and read again, laid over a small tree, and its targets found. */
#include "fuzz.h"
#include "pgcover/patch/overlay.h"

static const char CODE[] = "int f(int a)\n{\n\ta++;\n\n\treturn a;\n}\n";

/* What diff_format writes has the same lines when it is read. */
static void check_round_trip(Arena *arena, FileDiff file) {
    file.old_path = file.new_path = "f.c";
    const char *text = diff_format(arena, (FileDiffList){&file, 1});
    FileDiffList again = {0};
    Error error = {0};
    diff_parse(arena, "again", text, &again, &error);
    g_assert_cmpstr(error.message, ==, "");
    g_assert_cmpstr(diff_format(arena, again), ==, text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    Tree *tree = tree_new(arena, "/dev/null");
    tree_lay(tree, &(OverlayFile){"src/f.c", CODE, strlen(CODE)});
    ChangeList changes = {0};
    Error error = {0};
    fuzz_check_outcome(
        changes_from_patch(arena, fuzz_file(arena, bytes, size), tree, &changes, &error), &error);
    if (error.kind != ERROR_NONE)
        return 0;
    LIST_FOREACH (change, changes) {
        fuzz_check_json(json_pack("[sss]", change->given_id, change->subject, change->message));
        LIST_FOREACH (file, change->files) {
            g_assert_true(path_stays_inside(file_diff_path(file)));
            if (file->hunks.count > 0)
                check_round_trip(arena, *file);
        }
    }
    fuzz_check_outcome(overlay_plan(arena, changes, tree, &(Overlay){0}, &error), &error);
    changes_locate(arena, changes, tree);
    changes_group(arena, changes, 2);
    LIST_FOREACH (change, changes)
        LIST_FOREACH (target, change->targets)
            g_assert_true(!target->line || tree_line(tree, target->file, target->line));
    return 0;
}
