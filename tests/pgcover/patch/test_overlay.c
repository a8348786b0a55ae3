/* Patches that the real diff and git wrote, laid over trees. */
#include "base/random.h"
#include "pgcover/patch/folder.h"
#include "pgcover/patch/overlay.h"

typedef struct {
    ChangeList changes;
    Overlay overlay;
    Error error;
} Laid;

/* `revisions` is NULL to read the file `patch`. */
static Laid lay(const Folder *folder, const char *root, const char *revisions) {
    Arena *arena = folder->arena;
    Tree *tree = tree_new(arena, folder_path(folder, root));
    Laid laid = {0};
    bool read = revisions ? changes_from_git(arena, tree_root(tree), revisions, NULL, &laid.changes,
                                             &laid.error)
                          : changes_from_patch(arena, folder_path(folder, "patch"), tree,
                                               &laid.changes, &laid.error);
    if (read && overlay_plan(arena, laid.changes, tree, &laid.overlay, &laid.error))
        changes_locate(arena, laid.changes, tree);
    return laid;
}

static const char *overlay_text(Arena *arena, const Laid *laid) {
    const char *text = laid->error.message;
    LIST_FOREACH (file, laid->overlay)
        text = arena_printf(arena, "%s[%s]%s", text, file->path, file->text ?: "deleted");
    return arena_strdup(arena, text);
}

static void write_versions(const Folder *folder, Random *random) {
    g_autoptr(GString) old = g_string_new(NULL);
    g_autoptr(GString) new = g_string_new(NULL);
    int count = random_between(random, 2, 30);
    int certain = random_below(random, count);
    for (int i = 0; i < count; i++) {
        int sides = i == certain || random_percent(random, 15) ? random_between(random, 1, 2) : 3;
        if (sides & 1)
            g_string_append_printf(old, "f(%d);\n", i);
        if (sides & 2)
            g_string_append_printf(new, "f(%d);\n", i);
    }
    if (new->len > 0 && random_percent(random, 20))
        g_string_truncate(new, new->len - 1);
    folder_write(folder, "old/src/a b.c", old->str);
    folder_write(folder, "new/src/a b.c", new->str);
}

static void test_round_trips(void) {
    static const char *const tools[] = {"diff -ru", "diff -rc", "diff -rC1", "diff -rpU1",
                                        "git diff --no-index"};
    g_auto(Folder) folder = folder_new();
    Random random = {1};
    for (int round = 0; round < 150; round++) {
        write_versions(&folder, &random);
        folder_run(&folder, arena_printf(folder.arena, "! %s old new >patch",
                                         tools[round % G_N_ELEMENTS(tools)]));
        g_test_message("round %d", round);
        Laid laid = lay(&folder, "old", NULL);
        g_assert_cmpstr(
            overlay_text(folder.arena, &laid), ==,
            arena_printf(folder.arena, "[src/a b.c]%s", folder_read(&folder, "new/src/a b.c")));
        LIST_FOREACH (target, laid.changes.items->targets)
            g_assert_cmpint(target->match, ==, MATCH_EXACT);
        laid = lay(&folder, "new", NULL);
        g_assert_cmpstr(overlay_text(folder.arena, &laid), ==, "");
    }
}

static const char HISTORY[] =
    "git init -q repo; cd repo; mkdir src\n"
    "seq -f 'step(%g);' 9 >src/a.c; seq 20 >src/old.c; echo 'gone();' >src/gone.c\n"
    "git add .; git commit -qm Start; git tag start\n"
    "sed -i 's/step(5);/first_try();\\nkept_by_both();/' src/a.c; git commit -qam 'One\n\nWhy.'\n"
    "sed -i '1i early();\n s/first_try/second_try/' src/a.c\n"
    "git mv src/old.c 'src/n\303\251 w.c'; git rm -q src/gone.c; echo 'born();' >src/born.c\n"
    "printf '\\0\\1' >src/blob; git add .; git commit -qm Two; git tag end\n"
    "git format-patch -q --stdout start >../patch\n";

static void check_series(Arena *arena, const Laid *laid) {
    g_assert_cmpstr(laid->error.message, ==, "");
    g_assert_cmpint(laid->changes.count, ==, 2);
    const Change *one = &laid->changes.items[0];
    g_assert_cmpstr(one->id, ==, "one");
    g_assert_cmpstr(one->message, ==, "Why.");
    g_assert_cmpint(strlen(one->given_id), ==, 40);
    g_assert_cmpstr(targets_text(arena, one), ==,
                    "src/a.c:5>0 first_try();\nsrc/a.c:6>7 kept_by_both();\n");
    g_assert_cmpstr(targets_text(arena, one + 1), ==,
                    "src/a.c:1>1 early();\nsrc/a.c:6>6 second_try();\nsrc/born.c:1>1 born();\n");
}

/* A series may be all in the tree, partly, or not at all, and come from git or a mailbox. */
static void test_series(void) {
    static const char *const heads[] = {"end", "end~1", "start"};
    g_auto(Folder) folder = folder_new();
    folder_run(&folder, HISTORY);
    for (int i = 0; i < 6; i++) {
        folder_run(&folder, arena_printf(folder.arena, "git -C repo checkout -q %s", heads[i / 2]));
        const char *listing = "find repo -type f -printf '%p %s %T@\n'";
        const char *before = folder_run(&folder, listing);
        Laid laid = lay(&folder, "repo", i % 2 ? "start..end" : NULL);
        check_series(folder.arena, &laid);
        g_assert_cmpstr(folder_run(&folder, listing), ==, before);
        g_assert_cmpint(laid.overlay.count, ==, i < 2 ? 0 : 5);
        if (i >= 2) {
            ASSERT_HOLDS(overlay_text(folder.arena, &laid), "[src/gone.c]deleted");
            ASSERT_HOLDS(overlay_text(folder.arena, &laid),
                         "[src/old.c]deleted[src/n\303\251 w.c]1\n2\n");
        }
    }
    g_assert_cmpint(lay(&folder, "repo", "end~1").changes.count, ==, 1);
    g_assert_cmpint(lay(&folder, "repo", "start").changes.items->files.count, ==, 3);
    Laid laid = lay(&folder, "repo", "end..start");
    ASSERT_HOLDS(laid.error.message, "names no commit");
    laid = lay(&folder, "repo", "--all");
    ASSERT_HOLDS(laid.error.message, "git, in ");
}

#define HUNK "@@ -1,7 +1,7 @@\n a\n b\n c\n-\tx = 1;\n+\tx = 2;\n d\n e\n f\n"
#define NAMED(old, new) "--- " old "\n+++ " new "\n"
#define PLAIN NAMED("a/src/x.c", "b/src/x.c") HUNK
#define BEFORE "a\nb\nc\n\tx = 1;\nd\ne\nf\n"
#define AFTER "[src/x.c]a\nb\nc\n\tx = 2;\nd\ne\nf\n"
#define ADDED "@@ -0,0 +1 @@\n+n\n"

static void test_fits(void) {
    static const struct {
        const char *file;
        const char *patch;
        const char *outcome;
    } cases[] = {
        {BEFORE, NAMED("/home/p/pg/src/x.c", "/tmp/q/pg/src/x.c") HUNK, AFTER},
        {BEFORE, NAMED("./src/x.c.orig", "./src/x.c") HUNK, AFTER},
        {BEFORE, NAMED("src/x.c", "/tmp/edited.c") HUNK, AFTER},
        {BEFORE, "Caf\351\n" PLAIN, AFTER},
        {"\351\nx\n",
         NAMED("a/src/x.c", "b/src/x.c") "@@ -1,2 +1,3 @@ \344\n \351\n+\374 \303\274\n x\n",
         "[src/x.c]\351\n\374 \303\274\nx\n"},
        {"a\351\nx\n", NAMED("a/src/x.c", "b/src/x.c") "@@ -1,2 +1,3 @@\n a\303\251\n+n\n x\n",
         "[src/x.c]a\351\nn\nx\n"},
        {"0\n" BEFORE, PLAIN, "[src/x.c]0\na\nb\nc\n\tx = 2;\n"},
        {"a\r\nb\r\nc\r\n\tx = 1;\r\nd\r\ne\r\nf\r\n", PLAIN, "c\r\n\tx = 2;\r\nd\r\n"},
        {"a\nb\n  c\n    x = 1;\nd\ne\nf\n", PLAIN, "b\n  c\n\tx = 2;\n"},
        {"A\nb\nc\n\tx = 1;\nd\ne\nf\n", PLAIN, "A\nb\nc\n\tx = 2;\n"},
        {BEFORE, NAMED("o/src/n.c\t1970-01-01 00:00:00", "n/src/n.c") ADDED, "[src/n.c]n\n"},
        {"a\nb\nc\n\tx = 3;\nd\ne\nf\n", PLAIN,
         "src/x.c does not have the lines of the hunk at line 1"},
        {BEFORE, NAMED("a/src/y.c", "b/src/y.c") HUNK, "the tree has no src/y.c"},
        {BEFORE, NAMED("/dev/null", "b/src/x.c") ADDED, "already has another src/x.c"},
        {BEFORE, NAMED("a/src/x.c", "/dev/null") "@@ -1 +0,0 @@\n-a\n",
         "more lines than the patch deletes"},
        {BEFORE, NAMED("/dev/null", "b/../out.c") ADDED, "not within the source tree"},
        {BEFORE, NAMED("/dev/null", "/elsewhere/out.c") ADDED, "not within the source tree"},
        {BEFORE, NAMED("/dev/null", "b/.git/config") ADDED, "not within the source tree"},
        {BEFORE, "diff --git a/src/x.c b/y\nrename from src/x.c\nrename to ../y\n",
         "not within the source tree"},
    };
    g_auto(Folder) folder = folder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        folder_write(&folder, "tree/src/x.c", cases[i].file);
        folder_write(&folder, "patch", cases[i].patch);
        Laid laid = lay(&folder, "tree", NULL);
        ASSERT_HOLDS(overlay_text(folder.arena, &laid), cases[i].outcome);
        g_assert_cmpstr(folder_read(&folder, "tree/src/x.c"), ==, cases[i].file);
    }
}

/* Three commits in a folder of patches. The third rewrites the line of the first. */
static void test_undoing(void) {
    g_auto(Folder) folder = folder_new();
    Arena *arena = folder.arena;
    folder_run(
        &folder,
        "git init -q tree; cd tree; mkdir src doc; seq 20 >src/x.c; git add .; git commit -qm "
        "Start\n"
        "for edit in s/^2$/two/ s/^19$/nineteen/ s/two/deux/; do\n"
        "sed -i $edit src/x.c; echo $edit >>doc/log; git add .; git commit -qm Edit; done\n"
        "git format-patch -q -3 --cover-letter --start-number 9 -o ../patch; gzip ../patch/0010*\n"
        "git reset -q --hard HEAD~3; echo notes >../patch/README; cp ../patch/0009* "
        "../patch/9.patch~");
    Tree *tree = tree_new(arena, folder_path(&folder, "tree"));
    ChangeList changes = {0};
    Laid laid = {0};
    g_assert_true(
        changes_from_patch(arena, folder_path(&folder, "patch"), tree, &changes, &laid.error) &&
        overlay_plan(arena, changes, tree, &laid.overlay, &laid.error));
    g_assert_cmpint(changes.count, ==, 3);

    g_assert_true(overlay_without(arena, changes, 1, 2, tree, &laid.overlay));
    g_assert_cmpint(laid.overlay.count, ==, 1);
    ASSERT_HOLDS(overlay_text(arena, &laid), "[src/x.c]1\ndeux\n");
    ASSERT_HOLDS(overlay_text(arena, &laid), "\n19\n");
    g_assert_false(overlay_without(arena, changes, 0, 1, tree, &laid.overlay));
    g_assert_true(overlay_without(arena, changes, 0, 3, tree, &laid.overlay));
    g_assert_cmpstr(laid.overlay.items->text, ==, folder_read(&folder, "tree/src/x.c"));
    g_assert_cmpstr(tree_line(tree, "src/x.c", 19), ==, "nineteen");

    folder_run(&folder, "mv patch/9.patch~ patch/0012-more");
    g_assert_false(
        changes_from_patch(arena, folder_path(&folder, "patch"), tree, &changes, &laid.error));
    ASSERT_HOLDS(laid.error.message, "0012-more holds a diff, but is not named as a patch");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/overlay/round-trips", test_round_trips);
    g_test_add_func("/overlay/series", test_series);
    g_test_add_func("/overlay/fits", test_fits);
    g_test_add_func("/overlay/undoing", test_undoing);
    return g_test_run();
}
