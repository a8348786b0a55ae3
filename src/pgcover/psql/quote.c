#include "pgcover/psql/quote.h"

#include "base/words.h"

static const char RESERVED[] =
    "all analyse analyze and any array as asc asymmetric authorization binary both case cast "
    "check collate collation column concurrently constraint create cross current_catalog "
    "current_date current_role current_schema current_time current_timestamp current_user default "
    "deferrable desc distinct do else end except false fetch for foreign freeze from full grant "
    "group having ilike in initially inner intersect into is isnull join lateral leading left "
    "like limit localtime localtimestamp natural not notnull null offset on only or order outer "
    "overlaps placing primary references returning right select session_user similar some "
    "symmetric system_user table tablesample then to trailing true union unique user using "
    "variadic verbose when where window with";

/* These may name a column, but not a function or a type. */
static const char HALF_RESERVED[] =
    "between bigint bit boolean char character coalesce dec decimal exists extract float greatest "
    "grouping inout int integer interval json least national nchar none normalize nullif numeric "
    "out overlay position precision real row setof smallint substring time timestamp treat trim "
    "values varchar xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse "
    "xmlpi xmlroot xmlserialize xmltable";

bool psql_is_reserved(const char *word) {
    return keyword_in(word, RESERVED);
}

static bool needs_quotes(const char *name) {
    return !*name || g_ascii_isdigit(*name) ||
           name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] || psql_is_reserved(name) ||
           word_in(name, HALF_RESERVED);
}

/* Puts the text between two of the first of `doubled`. */
static char *enclose(Arena *arena, const char *prefix, const char *text, const char *doubled) {
    char *quoted = arena_alloc(arena, strlen(prefix) + 2 * strlen(text) + 3);
    char *end = stpcpy(quoted, prefix);
    *end++ = doubled[0];
    for (; *text; text++) {
        if (strchr(doubled, *text))
            *end++ = *text;
        *end++ = *text;
    }
    *end = doubled[0];
    return quoted;
}

char *psql_quote_name(Arena *arena, const char *name) {
    return needs_quotes(name) ? enclose(arena, "", name, "\"") : arena_strdup(arena, name);
}

char *psql_quote_literal(Arena *arena, const char *text) {
    return enclose(arena, strchr(text, '\\') ? "E" : "", text, "'\\");
}
