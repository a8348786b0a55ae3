#include "diagnose/invalid/pattern.h"

enum {
    LONGEST_ITEM = 200,
    FURTHEST_START = 120, /* in tokens before the one that is blamed */
    QUOTED_BYTES = 120,
};

/* Copies the next item, and returns what follows it. */
static const char *next_item(const char *pattern, char item[LONGEST_ITEM]) {
    size_t length = strcspn(pattern, " ");
    g_assert(length < LONGEST_ITEM);
    memcpy(item, pattern, length);
    item[length] = '\0';
    return pattern + length + (pattern[length] == ' ');
}

/* An operand cannot start in the middle of a name or a call. */
static bool starts_operand(const Draft *draft, int at) {
    return !sees(draft, at - 1, ".") && !sees(draft, at, "-") &&
           !(sees(draft, at, "(") && sees_name(draft, at - 1));
}

/* Where the capture ends, or `at` if it does not match. */
static int capture_end(const Draft *draft, const char *item, const char *rest, int at) {
    TokenKind kind = token_at(draft, at)->kind;
    char next[LONGEST_ITEM];
    int end = at;
    switch (item[1]) {
    case ':':
        return at + sees(draft, at, item + 2);
    case 'n':
        return at + (kind == TOKEN_NUMBER);
    case 's':
        return at + (kind == TOKEN_STRING);
    case 'w':
        return at + sees_name(draft, at);
    case 'o':
        return operand_end(draft, at);
    case 'a':
    case 'g':
        end = arithmetic_end(draft, at);
        return has_aggregate(draft, at, end) == (item[1] == 'g') ? end : at;
    case 'e':
        next_item(rest, next);
        return find_ahead(draft, at, SAY(draft, ",|%s", next));
    default:
        return find_ahead(draft, at, "");
    }
}

static bool match_at(const Draft *draft, const char *pattern, int at, Match *match) {
    *match = (Match){.whole.first = at};
    while (*pattern) {
        char item[LONGEST_ITEM];
        pattern = next_item(pattern, item);
        const Token *token = token_at(draft, at);
        int end = at;
        if (item[0] == '[' && item[1]) {
            item[strlen(item) - 1] = '\0';
            at += sees(draft, at, item + 1);
            continue;
        }
        if (strcmp(item, "|") == 0) {
            if (!sees_end(draft, at) && !sees(draft, at, ")|" CLAUSE_WORDS))
                return false;
            continue;
        }
        if (item[0] == '$') {
            end = capture_end(draft, item, pattern, at);
            match->captures[++match->count] = (TokenRange){at, end};
        } else if (item[0] == '\'') {
            item[strlen(item) - 1] = '\0';
            end += token->kind == TOKEN_STRING && g_ascii_strcasecmp(token->text, item + 1) == 0;
        } else {
            end += sees(draft, at, item);
        }
        if (end == at)
            return false;
        at = end;
    }
    match->whole.end = at;
    return true;
}

/* A capture of one token counts as the pattern's own if it is a keyword, as in `$:ALL|ANY`. */
static bool is_own_token(const Draft *draft, const Match *match, const char *pattern, int at) {
    if (at < match->whole.first || at >= match->whole.end)
        return false;
    const char *item = pattern;
    for (int i = 1; i <= match->count; i++) {
        item = strchr(item, '$') + 1;
        if (at >= match->captures[i].first && at < match->captures[i].end)
            return *item == ':';
    }
    return !sees(draft, at, ")") || at == draft->blamed;
}

static bool find_near(const Draft *draft, const char *pattern, int blamed, Match *match) {
    /* A foreign word may pass for an alias or a function, so that a later token takes the blame. */
    bool is_late = sees(draft, blamed - 1, "(") || draft->symptom.code == ERROR_SYNTAX ||
                   draft->symptom.code == ERROR_NO_TABLE;
    int reach = is_late ? 2 : 0;
    bool leading_operand = pattern[0] == '$' && strchr("oag", pattern[1]);
    for (int at = MAX(0, blamed - FURTHEST_START); at <= blamed; at++) {
        if ((leading_operand && !starts_operand(draft, at)) || !match_at(draft, pattern, at, match))
            continue;

        for (int anchor = blamed; anchor >= blamed - reach; anchor--)
            if (is_own_token(draft, match, pattern, anchor))
                return true;
    }
    return false;
}

bool pattern_find(const Draft *draft, const char *pattern, Match *match) {
    if (draft->blamed >= 0 && draft->symptom.code != ERROR_COLUMN_COUNT)
        return find_near(draft, pattern, draft->blamed, match);
    /* With no place given, the name in the message is the anchor, or else any match will do. */
    const char *name = draft->symptom.name;
    for (int at = 0; at < draft->tokens.count; at++)
        if (*name ? sees(draft, at, name) && find_near(draft, pattern, at, match)
                  : match_at(draft, pattern, at, match))
            return true;
    return false;
}

bool rewrite_find(const Draft *draft, const Rewrite *rewrite, Match *match) {
    return dialect_has(draft->dialect, rewrite->dialects) &&
           pattern_find(draft, rewrite->pattern, match);
}

static void append_operand(GString *out, const Draft *draft, TokenRange range) {
    bool plain = operand_end(draft, range.first) == range.end;
    g_string_append_printf(out, plain ? "%s" : "(%s)", tokens_text(draft, range.first, range.end));
}

static void append_capture(GString *out, const Draft *draft, char form, TokenRange range) {
    if (form == '$') {
        g_string_append(out, tokens_text(draft, range.first, range.end));
    } else if (form == '#') {
        append_operand(out, draft, range);
    } else if (form == '@') {
        for (const char *at = token_at(draft, range.first)->text; *at; at++)
            g_string_append_len(out, *at == '\'' ? "''" : at, *at == '\'' ? 2 : 1);
    } else {
        for (int at = range.first; at < range.end;) {
            int comma = find_ahead(draft, at, ",");
            g_string_append(out, at > range.first ? " || " : "");
            append_operand(out, draft, (TokenRange){at, comma});
            at = comma + 1;
        }
    }
}

static bool stands_alone(const Draft *draft, TokenRange range) {
    return sees(draft, range.first - 1, "SELECT|DISTINCT|,|(|BY|THEN|ELSE") &&
           (sees_end(draft, range.end) ||
            sees(draft, range.end, ",|)|AS|ASC|DESC|WHEN|ELSE|END|" CLAUSE_WORDS));
}

static const char *pattern_expand(const Draft *draft, const Match *match, const char *template) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = draft_keywords(draft, template); *at; at++) {
        if (strchr("$#@~", *at) && at[1] >= '1' && at[1] <= '0' + match->count) {
            append_capture(out, draft, *at, match->captures[at[1] - '0']);
            at++;
        } else if (*template != '{' || (*at != '{' && *at != '}')) {
            g_string_append_c(out, *at);
        } else if (!stands_alone(draft, match->whole)) {
            g_string_append_c(out, *at == '{' ? '(' : ')');
        }
    }
    return arena_strdup(draft->arena, out->str);
}

void rewrite_offer(Draft *draft, const Rewrite *rewrite, const Match *match, Repair repair) {
    const char *text = pattern_expand(draft, match, rewrite->template ?: "NULL");
    Span span = match_span(draft, match);
    repair.edits = *text ? draft_replace(draft, span, text) : draft_remove(draft, span);
    if (rewrite->template) {
        const char *quote = edit_quote(draft->arena, text, QUOTED_BYTES);
        repair.remedy = *quote ? SAY(draft, _("Write `%s`."), quote) : _("Remove it.");
        repair.caveat = _(rewrite->advice);
    } else {
        repair.remedy = _(rewrite->advice);
        repair.cost = COST_PLACEHOLDER - 1; /* its advice beats a placeholder that has none */
        repair.placeholder = true;
    }
    draft_offer(draft, repair);
}
