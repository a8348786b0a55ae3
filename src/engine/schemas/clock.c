#include "engine/schemas/clock.h"

#include "base/words.h"

typedef enum {
    FORM_KEYWORD,   /* with or without a precision in brackets */
    FORM_CALL,      /* with no argument */
    FORM_ONE_SHORT, /* a call with one argument, where a second would be the time */
    FORM_STRING,
    FORM_DATED_STRING, /* one that is cast to a date or a timestamp */
} Form;

typedef struct {
    unsigned dialects;
    Form form;
    const char *words;
    const char *replacement; /* with @ for the instant; NULL if there is none */
} Reading;

static const char AS_IT_IS[] = "";

static const Reading READINGS[] = {
    {POSTGRES, FORM_CALL, "now transaction_timestamp statement_timestamp clock_timestamp", "@"},
    {POSTGRES, FORM_KEYWORD, "current_timestamp", "@"},
    {POSTGRES, FORM_KEYWORD, "current_date", "CAST(@ AS date)"},
    {POSTGRES, FORM_KEYWORD, "current_time", "CAST(@ AS timetz)"},
    {POSTGRES, FORM_KEYWORD, "localtimestamp", "CAST(@ AS timestamp)"},
    {POSTGRES, FORM_KEYWORD, "localtime", "CAST(@ AS time)"},
    {POSTGRES, FORM_ONE_SHORT, "age", "age(CAST(@ AS date), "},
    {POSTGRES, FORM_CALL, "timeofday"},
    {POSTGRES, FORM_DATED_STRING, "now", "@"},
    {POSTGRES, FORM_DATED_STRING, "today", "CAST(@ AS date)"},
    {POSTGRES, FORM_DATED_STRING, "tomorrow", "(CAST(@ AS date) + 1)"},
    {POSTGRES, FORM_DATED_STRING, "yesterday", "(CAST(@ AS date) - 1)"},
    {POSTGRES, FORM_STRING, "now today tomorrow yesterday"},

    {MYSQL, FORM_KEYWORD,
     "current_timestamp current_date current_time localtimestamp localtime utc_timestamp utc_date "
     "utc_time",
     AS_IT_IS},
    {MYSQL, FORM_CALL, "now curdate curtime unix_timestamp", AS_IT_IS},
    {MYSQL, FORM_ONE_SHORT, "now curtime", AS_IT_IS},
    {MYSQL, FORM_KEYWORD, "sysdate"},

    {SQLITE, FORM_KEYWORD, "current_timestamp", "datetime(@)"},
    {SQLITE, FORM_KEYWORD, "current_date", "date(@)"},
    {SQLITE, FORM_KEYWORD, "current_time", "time(@)"},
    {SQLITE, FORM_CALL, "datetime", "datetime(@)"},
    {SQLITE, FORM_CALL, "date", "date(@)"},
    {SQLITE, FORM_CALL, "time", "time(@)"},
    {SQLITE, FORM_CALL, "julianday", "julianday(@)"},
    {SQLITE, FORM_CALL, "unixepoch", "unixepoch(@)"},
    {SQLITE, FORM_ONE_SHORT, "strftime"},
    {SQLITE, FORM_STRING, "now", "@"},
};

static bool has_one_argument(TokenList tokens, const Token *bracket) {
    const Token *closer = &tokens.items[bracket->closer];
    for (const Token *token = bracket + 1; token < closer; token++) {
        if (token_is(token, ","))
            return false;
        if (token_is(token, "("))
            token = &tokens.items[token->closer];
    }
    return bracket + 1 < closer;
}

/* As in `kind = 'now'`, where it is only text. */
static bool is_compared_text(const Dialect *dialect, const Token *before) {
    return dialect->typing == TYPING_AFFINITY && !token_is(before, "(") && !token_is(before, ",");
}

/* The last token of the reading, if it starts here. */
static const Token *match(const Dialect *dialect, const Reading *reading, TokenList tokens,
                          const Token *token) {
    const Token *before = token > tokens.items ? token - 1 : token;
    if (!dialect_has(dialect, reading->dialects) ||
        token->kind != (reading->form >= FORM_STRING ? TOKEN_STRING : TOKEN_WORD) ||
        !keyword_in(token->text, reading->words) || token_is_keyword_in(before, "as function") ||
        (token_is(before, ".") && (before == tokens.items || !token_is(before - 1, "pg_catalog"))))
        return NULL;
    bool is_call = token_is(token + 1, "(");
    switch (reading->form) {
    case FORM_KEYWORD:
        return is_call ? &tokens.items[token[1].closer] : token;
    case FORM_CALL:
        return is_call && token_is(token + 2, ")") ? token + 2 : NULL;
    case FORM_ONE_SHORT:
        return is_call && has_one_argument(tokens, token + 1) ? token + 1 : NULL;
    case FORM_DATED_STRING:
        return token_is(token + 1, "::") &&
                       token_is_keyword_in(token + 2, "date timestamp timestamptz")
                   ? token
                   : NULL;
    case FORM_STRING:
        return is_compared_text(dialect, before) ? NULL : token;
    }
    g_assert_not_reached();
}

ClockUse clock_use_at(const Dialect *dialect, TokenList tokens, const Token *token) {
    const Reading *reading = TABLE_FIND(each, READINGS, match(dialect, each, tokens, token));
    return !reading ? CLOCK_UNREAD : reading->replacement ? CLOCK_READ : CLOCK_UNSTOPPABLE;
}

void clock_replace(Arena *arena, const Dialect *dialect, TokenList tokens, const char *now,
                   EditList *edits) {
    LIST_FOREACH (token, tokens) {
        const Token *last = NULL;
        const Reading *reading =
            TABLE_FIND(each, READINGS, last = match(dialect, each, tokens, token));
        if (!reading || !reading->replacement || reading->replacement == AS_IT_IS)
            continue;
        const Token *first = token > tokens.items && token_is(token - 1, ".") ? token - 2 : token;
        g_autoptr(GString) text = g_string_new(reading->replacement);
        g_string_replace(text, "@", now, 1);
        edits_replace(arena, edits, span_join(first->span, last->span),
                      arena_strdup(arena, text->str));
    }
}

const char *clock_literal(Arena *arena, const Dialect *dialect, const char *clock) {
    return arena_printf(
        arena,
        dialect_has(dialect, TYPED_LITERALS) ? "(SELECT CAST('%s' AS timestamptz) AS now)" : "'%s'",
        clock);
}
