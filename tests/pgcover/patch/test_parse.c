/* Patches as people send them, read without any file. */
#include "base/random.h"
#include "pgcover/patch/folder.h"
#include "pgcover/patch/reading.h"
#include "pgcover/patch/text.h"

#define NAMES "--- a/src/x.c\n+++ b/src/x.c\n"
#define HUNK "@@ -1,3 +1,3 @@ f(void)\n one\n-two\n+a = 2;\n three\n"
#define DIFF NAMES HUNK
#define HASH "0123456789abcdef0123456789abcdef01234567"
#define COMMIT(subject)                                                           \
    "From " HASH " Mon Sep 17 00:00:00 2001\nFrom: test <test@example.invalid>\n" \
    "Subject: " subject "\n\nWhy.\nFrom here on, too.\n---\n src/x.c | 2 +-\n\n"  \
    "diff --git a/src/x.c b/src/x.c\nindex 1..2 100644\n" DIFF "-- \n2.39.5\n\n"
#define DIFF_IN_BASE64                                                           \
    "LS0tIGEvc3JjL3guYworKysgYi9zcmMveC5jCkBAIC0xLDMgKzEsMyBAQCBmKHZvaWQpCiBv\n" \
    "bmUKLXR3bworYSA9IDI7CiB0aHJlZQo=\n"
#define MULTIPART \
    "Subject: Re: mend\nContent-Type: multipart/mixed;\n boundary=\"b 1\"\n\n--b 1\n\nWhy.\n"

/* Each holds DIFF. */
static const struct {
    const char *text;
    const char *subject;
    const char *message;
} FORMS[] = {
    {DIFF, "", ""},
    {DIFF "Only in new/src: x.o\n", "", ""},
    {NAMES "@@ -1,3 +1,3 @@ f(void)\n\u00A0one\n-two\n+a\u00A0= 2;\n\u00A0three\n", "", ""},
    {MULTIPART "--b 1\nContent-Type: message/rfc822\n\nSubject: inner\n"
               "Content-Transfer-Encoding: base64\n\n" DIFF_IN_BASE64 "--b 1--\n",
     "inner", ""},
    {"Why.\n\n```diff\n" DIFF "```\n", "", "Why.\n\n```diff"},
    {"--- a/src/x.c\r\n+++ b/src/x.c\r\n@@ -1,3 +1,3 @@ f(void)\r\n one\r\n-two\r\n+a = 2;\r\n "
     "three",
     "", ""},
    {"--- src/x.c   2024-01-02 03:04:05.0 +0000\n+++ src/x.c\tTue Jan  2 03:04:05 2024\n" HUNK, "",
     ""},
    {"diff --git i/src/x.c w/src/x.c\n--- i/src/x.c\n+++ w/src/x.c\n" HUNK, "", ""},
    {"*** a/src/x.c\n--- b/src/x.c\n*************** f(void)\n*** 1,3 ****\n  one\n! two\n  three\n"
     "--- 1,3 ----\n  one\n! a = 2;\n  three\n",
     "", ""},
    {COMMIT("[PATCH v2 1/3] Mend a\n long subject"), "Mend a long subject",
     "Why.\nFrom here on, too."},
    {COMMIT("=?ISO-8859-1?Q?caf=E9_au?= =?UTF-8?B?IGxhaXQ=?="), "caf\u00E9 au lait",
     "Why.\nFrom here on, too."},
    {"commit " HASH
     " (HEAD)\nAuthor: test\n\n    Mend\n    \n    Why.\n\ndiff --git a/src/x.c b/src/x.c\n" DIFF,
     "Mend", "Why."},
    {"Subject: mend\nContent-Transfer-Encoding: quoted-printable\n\n" NAMES
     "@@ -1,3 +1,3 @@ f(void)\n=20one\n-t=\nwo\n+a =3D 2;\n three\n",
     "mend", ""},
    {"Subject: mend\ncontent-transfer-encoding: BASE64\n\n" DIFF_IN_BASE64, "mend", ""},
    {MULTIPART "--b 1\nContent-Type: text/html\n\n" DIFF
               "--b 1\nContent-Transfer-Encoding: base64\n\n" DIFF_IN_BASE64 "--b 1--\n",
     "mend", "Why."},
    {MULTIPART "--b 1\nContent-Type: text/x-patch\n\n" COMMIT("[PATCH] Inner") "--b 1--\n", "Inner",
     "Why.\nFrom here on, too."},
    {MULTIPART "--b 1\nContent-Type: message/rfc822\n\n" COMMIT("[PATCH] Inner") "--b 1--\n",
     "Inner", "Why.\nFrom here on, too."},
    {"Subject: mend\nContent-Type: text/plain; charset=latin1\n\nCaf\351\n" DIFF, "mend",
     "Caf\u00E9"},
};

static ChangeList parse(Arena *arena, const char *text, Error *error) {
    ChangeList changes = {0};
    bool parsed = changes_parse_patch(arena, "my.patch", text, &changes, error);
    g_assert_true(parsed == (error->kind == ERROR_NONE));
    return changes;
}

static void test_forms(void) {
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(FORMS); i++) {
        Error error = {0};
        ChangeList changes = parse(arena, FORMS[i].text, &error);
        g_assert_cmpstr(error.message, ==, "");
        g_assert_cmpint(changes.count, ==, 1);
        g_assert_cmpstr(diff_format(arena, changes.items->files), ==, DIFF);
        g_assert_cmpstr(changes.items->subject, ==, FORMS[i].subject);
        g_assert_cmpstr(changes.items->message, ==, FORMS[i].message);
    }
}

static void test_mailbox(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *cover_letter =
        "From " HASH " Mon Sep 17 00:00:00 2001\nSubject: [PATCH 0/2] All\n\nHello\n\n";
    const char *text =
        arena_printf(arena, "%s%s%s", cover_letter, COMMIT("Fix ../it!"), COMMIT("Fix it"));
    ChangeList changes = parse(arena, text, &(Error){0});
    g_assert_cmpint(changes.count, ==, 2);
    g_assert_cmpstr(changes.items[0].id, ==, "fix_it");
    g_assert_cmpstr(changes.items[1].id, ==, "fix_it_2");
    g_assert_cmpstr(changes.items[1].given_id, ==, HASH);
}

/* An editor has trimmed the hunk's last line of context, and the boundary follows at once. */
static void test_empty_line_before_boundary(void) {
    g_autoptr(Arena) arena = arena_new();
    ChangeList changes = parse(
        arena, MULTIPART "--b 1\n\n" NAMES "@@ -1,2 +1,2 @@\n-a\n+b\n\n--b 1--\n", &(Error){0});
    g_assert_cmpint(changes.count, ==, 1);
}

static void test_damage(void) {
    static const struct {
        const char *text;
        const char *message;
    } cases[] = {
        {"", "holds no diff"},
        {"SELECT 1;\n", "holds no diff"},
        {HUNK, "my.patch:1:1: error: this hunk belongs to no file"},
        {NAMES "@@ -1,3 +1,3 @@\n one\n-two\n", "fewer lines"},
        {NAMES "@@ -1,2 +1,2 @@\n one\nwrapped\n-two\n+2\n", "my.patch:5:1"},
        {DIFF "+more\n", "more lines"},
        {DIFF " four\n+more\n", "my.patch:9:1: error: the hunk has more lines"},
        {NAMES "@@ -1,2 +1,2 @@\n one\n+a\n+b\n two\n", "do not agree"},
        {"*** x\n--- x\n***************\n*** 1 ****\n--- 1,2 ----\n  a\n+ b\n+ c\n", "more lines"},
        {NAMES "@@ -1 +1 @@\n-a\n+a =3D 2;\n", "quoted-printable"},
        {NAMES "@@ -1 +1 @@\n-a\n+f(a,", "ends within an added line"},
        {DIFF NAMES, "ends in the header"},
        {DIFF "diff --git a/y b/y\nindex 1..2 100644\n", "ends in the header"},
        {DIFF "Only in new/src: y.c\n", "diff -N"},
        {NAMES "@@ -1,99999999999 +1 @@\n", "header is damaged"},
        {"diff --git a/x b/x\n--- a/x\n+++ b/x\n", "no hunk follows"},
        {"--- /dev/null\n+++ /dev/null\n" HUNK, "does not name its file"},
        {"diff --cc x.c\n", "combined diff"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Error error = {0};
        parse(arena, cases[i].text, &error);
        g_autofree char *message = error_format(&error);
        ASSERT_HOLDS(message, cases[i].message);
    }
}

static void test_targets(void) {
    g_autoptr(Arena) arena = arena_new();
    ChangeList changes =
        parse(arena,
              NAMES "@@ -5,2 +5,13 @@\n  * in a comment\n+ * still\n  */\n"
                    "+*p = 1;\n+/* a\n+   b */ f(\"/*\");\n+g();\n+\n+#ifdef X\n+{\n"
                    "+int n = 2;\n+return n; // c\n+}\n"
                    "--- a/doc.sgml\n+++ b/doc.sgml\n" HUNK,
              &(Error){0});
    change_take_targets(arena, changes.items);
    g_assert_cmpstr(targets_text(arena, changes.items), ==,
                    "src/x.c:8>0 *p = 1;\nsrc/x.c:10>0 b */ f(\"/*\");\nsrc/x.c:11>0 g();\n"
                    "src/x.c:15>0 int n = 2;\nsrc/x.c:16>0 return n; // c\n");
}

/* Whatever is done to a patch, it is refused, or it is read as a diff that reads back the same. */
static void test_mutations(void) {
    Random random = {1};
    for (int round = 0; round < 4000; round++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GString) text = g_string_new(FORMS[round % G_N_ELEMENTS(FORMS)].text);
        for (int edits = random_between(&random, 1, 3); edits > 0; edits--) {
            int at = random_below(&random, (int)text->len);
            int length = random_between(&random, 1, MIN(12, (int)text->len - at));
            if (random_percent(&random, 50))
                g_string_erase(text, at, length);
            else
                g_string_insert_len(text, random_below(&random, (int)text->len), text->str + at,
                                    length);
        }
        Error error = {0};
        ChangeList changes = parse(arena, text->str, &error);
        g_free(error.kind ? error_format(&error) : NULL);
        LIST_FOREACH (change, changes)
            LIST_FOREACH (file, change->files) {
                if (file->hunks.count == 0)
                    continue;
                file->old_path = file->new_path = "x";
                const char *once = diff_format(arena, (FileDiffList){file, 1});
                ChangeList again = parse(arena, once, &(Error){0});
                g_assert_cmpint(again.count, ==, 1);
                g_assert_cmpstr(diff_format(arena, again.items->files), ==, once);
            }
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/parse/forms", test_forms);
    g_test_add_func("/parse/mailbox", test_mailbox);
    g_test_add_func("/parse/empty-line-before-boundary", test_empty_line_before_boundary);
    g_test_add_func("/parse/damage", test_damage);
    g_test_add_func("/parse/targets", test_targets);
    g_test_add_func("/parse/mutations", test_mutations);
    return g_test_run();
}
