/* What the words of SQL mean, a few sentences each. The entries are about mistakes with them. */
#pragma once

typedef struct {
    const char *names;   /* parted by bars, in lower case and without spaces or dashes */
    const char *entries; /* the ids of those that say more, or NULL */
    const char *text;    /* in English, for `_`; with `code` in backquotes */
} Definition;

/* For a term in English or Chinese, such as "left outer joins" or "左连接". NULL if there is none.
 */
const Definition *definition_find(const char *term);
