#include "data/glance.h"

#include "sql/lexer.h"

#include <string.h>

const char *sql_skip_filler(const char *sql) {
    for (;;) {
        if (g_ascii_isspace(*sql) || *sql == ';') {
            sql++;
        } else if (strncmp(sql, "--", 2) == 0 || text_is_fence(sql)) {
            sql += strcspn(sql, "\n");
        } else if (strncmp(sql, "/*", 2) == 0) {
            const char *end = strstr(sql + 2, "*/");
            sql = end ? end + 2 : sql + strlen(sql);
        } else {
            return sql;
        }
    }
}

int sql_length_before_fence(const char *sql) {
    for (const char *at = sql; (at = strstr(at, "```")); at += strspn(at, "`"))
        if (!*sql_skip_filler(at))
            return (int)(at - sql);
    return -1;
}

bool sql_starts_with(const char *sql, const char *keywords) {
    while (*keywords) {
        size_t length = strcspn(keywords, "|");
        if (g_ascii_strncasecmp(sql, keywords, length) == 0 && !g_ascii_isalnum(sql[length]) &&
            sql[length] != '_')
            return true;
        keywords += length + (keywords[length] == '|');
    }
    return false;
}
