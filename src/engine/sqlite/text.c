#include "engine/sqlite/text.h"

#include <sqlite3.h>

const char *sqlite_linked_version(void) {
    return sqlite3_libversion();
}

bool sqlite_is_keyword(const char *word) {
    return sqlite3_keyword_check(word, (int)strlen(word));
}

bool sqlite_is_complete(const char *sql) {
    return sqlite3_complete(sql);
}

const char *sqlite_skip_filler(const char *sql) {
    for (;;) {
        if (g_ascii_isspace(*sql) || *sql == ';') {
            sql++;
        } else if (strncmp(sql, "--", 2) == 0) {
            sql += strcspn(sql, "\n");
        } else if (strncmp(sql, "/*", 2) == 0) {
            const char *end = strstr(sql + 2, "*/");
            sql = end ? end + 2 : sql + strlen(sql);
        } else {
            return sql;
        }
    }
}

char *sqlite_format_real(Arena *arena, const char *format, double real) {
    char digits[400]; /* the largest double has 309 before its point */
    return arena_strdup(arena, sqlite3_snprintf(sizeof digits, digits, format, real));
}
