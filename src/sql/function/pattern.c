/* LIKE, ILIKE and GLOB. */
#include "base/language.h"
#include "sql/function/builtin.h"

enum { NO_ESCAPE = 0 };

typedef struct {
    gunichar any_run;       /* % or * */
    gunichar any_character; /* _ or ? */
    gunichar escape;
    bool has_sets; /* such as [a-z] */
    Collation collation;
} Syntax;

static gunichar next_character(const char **at) {
    gunichar character = g_utf8_get_char(*at);
    *at = g_utf8_next_char(*at);
    return character;
}

/* Steps past a set whose `[` has been read. One that is never closed matches nothing. */
static bool set_matches(const char **pattern, gunichar character) {
    const char *at = *pattern;
    bool negated = *at == '^';
    at += negated;
    bool found = *at == ']' && character == ']';
    at += *at == ']';
    for (gunichar low = 0; *at != ']';) {
        if (*at == '\0')
            return false;
        gunichar member = next_character(&at);
        if (member == '-' && low != 0 && *at != ']' && *at != '\0') {
            gunichar high = next_character(&at);
            found |= character >= low && character <= high;
            low = 0;
        } else {
            found |= character == member;
            low = member;
        }
    }
    *pattern = at + 1;
    return found != negated;
}

/* Steps past a part of the pattern that stands for one character. */
static bool part_matches(const Syntax *syntax, const char **pattern, gunichar character) {
    gunichar part = next_character(pattern);
    if (part == syntax->any_character)
        return true;
    if (part == '[' && syntax->has_sets)
        return set_matches(pattern, character);
    if (part == syntax->escape)
        part = next_character(pattern);
    return part == character || collation_equates(syntax->collation, part, character);
}

/* On a mismatch only the latest run need grow, so this takes at worst quadratic time. */
static bool pattern_matches(const Syntax *syntax, const char *pattern, const char *text) {
    const char *after_run = NULL, *run_end = NULL;
    while (*text != '\0') {
        if (g_utf8_get_char(pattern) == syntax->any_run) {
            after_run = ++pattern;
            run_end = text;
        } else if (*pattern == '\0' || !part_matches(syntax, &pattern, next_character(&text))) {
            if (!after_run)
                return false;
            pattern = after_run;
            text = run_end = g_utf8_next_char(run_end);
        }
    }
    while (g_utf8_get_char(pattern) == syntax->any_run)
        pattern++;
    return *pattern == '\0';
}

static bool ends_in_escape(const char *pattern, gunichar escape) {
    bool escaped = false;
    while (*pattern != '\0')
        escaped = next_character(&pattern) == escape && !escaped;
    return escaped;
}

static gunichar escape_argument(Call *call) {
    if (call->count < 3)
        return !dialect_has(call->dialect, BACKSLASH_ESCAPES_PATTERNS) ? NO_ESCAPE : '\\';
    const char *text = text_argument(call, 2);
    gunichar escape = g_utf8_get_char(text);
    if (g_utf8_strlen(text, -1) > 1)
        call_fails(call, ERROR_BAD_ESCAPE, N_("an escape must be one character"));
    else if (escape == '%' || escape == '_' ||
             (dialect_has(call->dialect, ESCAPE_MAY_BE_ONE_BYTE) && escape >= 0x80))
        call_unsure(call, N_("versions treat this escape in different ways"));
    return call->status == CALL_DONE ? escape : NO_ESCAPE;
}

/* The variant says which argument is the pattern: the functions take it first. */
enum { PATTERN_FIRST, PATTERN_SECOND };

static CallStatus yield_match(Call *call, const Syntax *syntax) {
    const char *pattern = text_argument(call, call->variant);
    const char *text = padded_argument(call, !call->variant);
    if (!ends_in_escape(pattern, syntax->escape))
        return yield_integer(call, pattern_matches(syntax, pattern, text));
    if (dialect_has(call->dialect, DANGLING_ESCAPE_MATCHES_NOTHING))
        return yield_integer(call, false);
    return call_unsure(call, N_("a pattern ends with its escape"));
}

static CallStatus apply_like(Call *call) {
    Collation collation = dialect_has(call->dialect, LIKE_IGNORES_ASCII_CASE) ? COLLATION_NOCASE
                          : call->collation & COLLATION_EXACT                 ? COLLATION_BINARY
                                                              : call_collation(call);
    return yield_match(call, &(Syntax){'%', '_', escape_argument(call), false, collation});
}

static CallStatus apply_ilike(Call *call) {
    if (!g_str_is_ascii(text_argument(call, 0)) && !g_str_is_ascii(text_argument(call, 1)))
        return call_unsure(call, N_("the case of letters beyond ASCII depends on the locale"));
    return yield_match(call, &(Syntax){'%', '_', escape_argument(call), false, COLLATION_NOCASE});
}

static CallStatus apply_glob(Call *call) {
    return yield_match(call, &(Syntax){'*', '?', NO_ESCAPE, true, COLLATION_BINARY});
}

static SignatureStatus check_match(Signature *signature) {
    SignatureStatus status = signature_expect(signature, "t", TYPE_BOOLEAN);
    if (signature->count < 3 || !dialect_has(signature->dialect, ESCAPE_CHECKED_FIRST))
        return status;
    /* The others reject a bad escape even if the text is NULL. */
    const char *escape = signature_text(signature, 2);
    return escape && g_utf8_strlen(escape, -1) == 1 ? status : SIGNATURE_UNMODELLED;
}

static const Function FUNCTIONS[] = {
    {"op like", ANY_DIALECT, 2, 3, TOTAL, OPERATION_PATTERN, check_match, apply_like,
     PATTERN_SECOND},
    {"op ilike", POSTGRES, 2, 3, TOTAL, OPERATION_PATTERN, check_match, apply_ilike,
     PATTERN_SECOND},
    {"op glob", SQLITE, 2, 2, TOTAL, OPERATION_PATTERN, check_match, apply_glob, PATTERN_SECOND},
    {"like", SQLITE, 2, 3, TOTAL, OPERATION_OTHER, check_match, apply_like, PATTERN_FIRST},
    {"glob", SQLITE, 2, 2, TOTAL, OPERATION_OTHER, check_match, apply_glob, PATTERN_FIRST},
};

FUNCTION_TABLE(PATTERN_TABLE, FUNCTIONS);
