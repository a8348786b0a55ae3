/*
 * Runs the real program as a user would, in a new folder for each test. The folder holds
 * schema.sql, old.sql, and the queries same.sql, differ.sql and broken.sql to compare with that.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define SCHEMA "CREATE TABLE t (a INT)"
#define OLD "SELECT a FROM t WHERE a > 1"
#define SAME "SELECT a FROM t WHERE a >= 2"
#define DIFFER "SELECT a FROM t WHERE a >= 1"

/* The fields that compare `right` with OLD, and a whole line. */
#define FIELDS(right) "\"schema\": \"" SCHEMA "\", \"left\": \"" OLD "\", \"right\": \"" right "\""
#define PAIR(id, right) "{\"id\": \"" id "\", " FIELDS(right) "}\n"

typedef struct {
    char *folder;
    char *out; /* of the last command */
    char *err;
} Shell;

void shell_add_test(const char *path, void (*test)(Shell *shell));

void shell_write(const Shell *shell, const char *name, const char *text);

/* Runs a bash script with sqlattest on its PATH, and asserts its exit status. */
void shell_run(Shell *shell, int status, const char *script);

/* The script must succeed and print just this. */
void shell_expect(Shell *shell, const char *script, const char *expected);

#define ASSERT_HOLDS(text, part)                              \
    do {                                                      \
        if (!strstr(text, part))                              \
            g_error("expected `%s` in:\n%s", (part), (text)); \
    } while (0)
