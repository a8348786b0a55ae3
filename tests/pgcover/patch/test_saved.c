/* One change as real tools write it and people save it: the same targets, or a refusal. */
#include "base/files.h"
#include "pgcover/patch/folder.h"
#include "pgcover/patch/overlay.h"

/* The commit's message quotes a diff, which is no part of the change. */
static const char HISTORY[] =
    "git init -q new; cd new; mkdir src\n"
    "seq -f '\tstep = first(%g, and, more);' 20 >'src/a b.c'; echo 'int z;' >src/z.c\n"
    "git add .; git commit -qm Start; cp -r . ../old\n"
    "sed -i -e '4a\\\\\tmore = a - b + c;' -e '16s/first/second/' 'src/a b.c'\n"
    "echo 'int y = 1 + 2;' >>src/z.c\n"
    "printf 'Mend\\n\\n--- a/src/q.c\\n+++ b/src/q.c\\n@@ -0,0 +1 @@\\n+q();\\n' | git commit -qaF "
    "-\n"
    "git format-patch -1 --stdout >../mail; git diff HEAD~ >../plain\n";

static const char TARGETS[] = "src/a b.c:5 more = a - b + c;\n"
                              "src/a b.c:17 step = second(16, and, more);\n"
                              "src/z.c:2 int y = 1 + 2;\n";

#define MAIL(encoding) "printf 'Subject: Mend\\nContent-Transfer-Encoding: " encoding "\\n\\n'; "
#define UTF_16(file) "{ printf '\\377\\376'; sed 's/$/\\r/' " file " | iconv -t UTF-16LE; }"

/* The targets of all changes in the file `patch`; NULL if it is refused. */
static const char *targets_in(const Folder *folder, Error *error) {
    Arena *arena = folder->arena;
    Tree *tree = tree_new(arena, folder_path(folder, "old"));
    ChangeList changes = {0};
    if (!changes_from_patch(arena, folder_path(folder, "patch"), tree, &changes, error) ||
        !overlay_plan(arena, changes, tree, &(Overlay){0}, error))
        return NULL;
    changes_locate(arena, changes, tree);
    const char *text = "";
    LIST_FOREACH (change, changes)
        LIST_FOREACH (target, change->targets)
            text =
                arena_printf(arena, "%s%s:%d %s\n", text, target->file, target->line, target->code);
    return text;
}

static void test_forms(void) {
    static const char *const FORMS[] = {
        "cat plain",
        "cat mail",
        "gzip <mail",
        "git -C new diff --no-prefix HEAD~",
        "git -C new diff -U0 HEAD~",
        "git -C new show --stat -p",
        "git -C new log -p -1 --format=fuller",
        "git -C new format-patch -1 --stdout --attach",
        "git -C new format-patch -1 --stdout --inline --no-signature --base=HEAD~",
        "git -C new format-patch -1 --stdout -v2 --cover-letter --interdiff=HEAD~",
        "! diff -ru -x .git old new",
        "! diff -rc -x .git old new",
        "! diff -rNpTc -x .git \"$PWD/old\" \"$PWD/new\"",
        "cd new; ! diff -ru ../old/src src",
        "sed 's/$/\\r/' mail",
        "printf '\\357\\273\\277'; cat mail",
        "sed 's/ *$//' mail",
        "sed 's/^ \\t/\\t/' plain",
        UTF_16("mail"),
        MAIL("base64") "base64 mail",
        MAIL("base64") UTF_16("plain") " | base64",
        MAIL("base64") "{ printf '\\357\\273\\277'; cat mail; } | base64",
        MAIL("quoted-printable") "sed 's/=/=3D/g; s/\\t/=09/g; s/, /,=\\n /' plain",
    };
    g_auto(Folder) folder = folder_new();
    folder_run(&folder, HISTORY);
    for (size_t i = 0; i < G_N_ELEMENTS(FORMS); i++) {
        g_test_message("%s", FORMS[i]);
        folder_run(&folder, arena_printf(folder.arena, "(%s) >patch", FORMS[i]));
        Error error = {0};
        const char *targets = targets_in(&folder, &error);
        g_assert_cmpstr(error.message, ==, "");
        g_assert_cmpstr(targets, ==, TARGETS);
    }
}

static void check_right_or_refused(const Folder *folder, const char *text, size_t size) {
    g_assert_true(g_file_set_contents_full(folder_path(folder, "patch"), text, (gssize)size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    const char *targets = targets_in(folder, &(Error){0});
    if (targets && strcmp(targets, TARGETS) != 0)
        g_error("this was misread:\n%.*s", (int)size, text);
}

static void test_cut_anywhere(void) {
    g_auto(Folder) folder = folder_new();
    folder_run(&folder, HISTORY);
    const char *mail = folder_read(&folder, "mail");
    for (size_t size = strstr(mail, "\ndiff --git") - mail; mail[size]; size++)
        check_right_or_refused(&folder, mail, size);
}

static void test_wrapped_anywhere(void) {
    g_auto(Folder) folder = folder_new();
    folder_run(&folder, HISTORY);
    char *mail = arena_strdup(folder.arena, folder_read(&folder, "mail"));
    for (char *space = strstr(mail, "\ndiff --git"); (space = strchr(space, ' ')); *space++ = ' ') {
        *space = '\n';
        check_right_or_refused(&folder, mail, strlen(mail));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/saved/forms", test_forms);
    g_test_add_func("/saved/cut-anywhere", test_cut_anywhere);
    g_test_add_func("/saved/wrapped-anywhere", test_wrapped_anywhere);
    return g_test_run();
}
