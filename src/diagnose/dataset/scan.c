#include "diagnose/dataset/scan.h"

#include "base/words.h"
#include "engine/sqlite/text.h"
#include "sql/syntax/lexer.h"

const char *sql_skip_filler(const char *sql) {
    for (sql = sqlite_skip_filler(sql); text_is_fence(sql); sql = sqlite_skip_filler(sql))
        sql += strcspn(sql, "\n");
    return sql;
}

int sql_length_before_fence(const char *sql) {
    for (const char *at = sql; (at = strstr(at, "```")); at += strspn(at, "`"))
        if (!*sql_skip_filler(at))
            return (int)(at - sql);
    return -1;
}

bool sql_starts_with(const char *sql, const char *keywords) {
    size_t length = 0;
    while (g_ascii_isalnum(sql[length]) || sql[length] == '_')
        length++;
    return keyword_n_in(sql, length, keywords);
}
