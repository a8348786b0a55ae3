#include "sql/function/regex.h"

#include "base/language.h"
#include "base/words.h"
#include "sql/function/structured.h"

#include <stdlib.h>

/* PostgreSQL takes no larger bound. */
enum { LARGEST_BOUND = 255, DEEPEST_GROUP = 20 };

enum { MINDS_CASE, IGNORES_CASE, BY_COLLATION, SIMILAR };

/* Each of these steps past what it names, and says whether that is portable. */

/* A backslash and a sign, or the letter of a class or a control character. */
static bool take_escape(const char **at, const char *letters) {
    char escaped = (*at)[1];
    *at += escaped ? 2 : 1;
    return g_ascii_ispunct(escaped) || (escaped && strchr(letters, escaped));
}

static bool take_named_class(const char **at) {
    size_t length = strspn(*at + 2, G_CSET_a_2_z);
    bool is_known = word_n_in(*at + 2, length, "alpha digit alnum upper lower space xdigit");
    *at += 2 + length;
    if (!is_known || !g_str_has_prefix(*at, ":]"))
        return false;
    *at += 2;
    return true;
}

/* A range lies among the digits or the letters of one case. ICU has sets within sets. */
static bool take_member(const char **at, bool is_first) {
    const char *start = *at;
    if (g_str_has_prefix(start, "[:"))
        return take_named_class(at);
    if (*start == '\\')
        return take_escape(at, "dwsnrt");
    if (*start == '\0' || *start == '[' || (*start == ':' && is_first) || *start == ' ' ||
        (strchr("&-", *start) && start[1] == *start) ||
        (*start == '-' && !is_first && start[1] != ']'))
        return *start == ' ' && *++*at;
    ++*at;
    if (start[1] != '-' || start[2] == ']')
        return true;
    bool is_range = g_ascii_isalnum(*start) && g_ascii_isalnum(start[2]) && *start <= start[2] &&
                    g_ascii_isdigit(*start) == g_ascii_isdigit(start[2]) &&
                    g_ascii_isupper(*start) == g_ascii_isupper(start[2]);
    *at += is_range ? 2 : 0;
    return is_range;
}

/* set: '[' ['^'] member+ ']' */
static bool take_set(const char **at) {
    *at += 1 + ((*at)[1] == '^');
    const char *first = *at;
    while (**at != ']')
        if (!take_member(at, *at == first))
            return false;
    return (*at)++ != first;
}

/* quantifier: ('*' | '+' | '?' | '{' least [',' [most]] '}') ['?'] */
static bool take_quantifier(const char **at) {
    if (**at == '{') {
        char *end = NULL;
        long least = g_ascii_isdigit((*at)[1]) ? strtol(*at + 1, &end, 10) : -1, most = least;
        if (end && *end == ',')
            most = g_ascii_isdigit(*++end) ? strtol(end, &end, 10) : least;
        if (!end || *end != '}' || most < least || most > LARGEST_BOUND)
            return false;
        *at = end;
    }
    *at += 1 + ((*at)[1] == '?');
    return true;
}

bool regex_is_portable(const char *pattern) {
    int depth = 0;
    bool may_repeat = false, is_portable = *pattern != '\0';
    for (const char *at = pattern; *at && is_portable;) {
        char sign = *at;
        if (strchr("*+?{", sign))
            is_portable = may_repeat && take_quantifier(&at);
        else if (sign == '[')
            is_portable = take_set(&at);
        else if (sign == '\\')
            is_portable = take_escape(&at, "dwsDWSnrt");
        else
            at += g_str_has_prefix(at, "(?:") ? strlen("(?:") : 1;
        depth += (sign == '(') - (sign == ')');
        is_portable &= depth >= 0 && depth <= DEEPEST_GROUP && sign != ']' && sign != '}';
        may_repeat = !strchr("*+?{(|^$", sign);
    }
    return is_portable && depth == 0;
}

/* In SIMILAR TO, % and _ are as in LIKE, and the pattern must match all of the text. */
static const char *regex_of_similar(Arena *arena, const char *pattern) {
    g_autoptr(GString) out = g_string_new("^(?:");
    for (const char *at = pattern; *at;) {
        const char *start = at++;
        if (*start == '[')
            at = strchr(at, ']') ? strchr(at, ']') + 1 : at;
        else if (*start == '\\' && *at)
            at++;
        size_t length = (size_t)(at - start);
        /* These mark a part to extract, or end a set in one version and not in another. */
        if ((*start == '\\' && start[1] == '"') ||
            (*start == '[' && strcspn(start + 1, "[\\") < length - 1))
            return "";
        if (*start == '%' || *start == '_' || *start == '(')
            g_string_append(out, *start == '%' ? ".*" : *start == '_' ? "." : "(?:");
        else
            g_string_append_printf(out, "%s%.*s", strchr(".^$", *start) ? "\\" : "", (int)length,
                                   start);
    }
    return arena_printf(arena, "%s)$", out->str);
}

const char *regex_of_pattern(Arena *arena, const Function *function, const char *pattern) {
    return function->variant == SIMILAR ? regex_of_similar(arena, pattern) : pattern;
}

static SignatureStatus check_regex(Signature *signature) {
    const char *pattern = signature_text(signature, 1);
    return pattern && !regex_is_portable(pattern) ? SIGNATURE_UNMODELLED : check_typed(signature);
}

static SignatureStatus check_similar(Signature *signature) {
    const char *pattern = signature_text(signature, 1);
    g_autoptr(Arena) scratch = arena_new();
    return pattern && !regex_is_portable(regex_of_similar(scratch, pattern))
               ? SIGNATURE_UNMODELLED
               : check_typed(signature);
}

/* Beyond ASCII, classes and case depend on the locale. In MySQL, so does the end of a line. */
static bool depends_on_server(const Call *call, const char *text, const char *pattern,
                              bool ignores_case) {
    if (call->variant == BY_COLLATION && strpbrk(text, "\n\r\v\f"))
        return true;
    bool has_classes = ignores_case || strchr(pattern, '\\') || strstr(pattern, "[:");
    return has_classes && !(g_str_is_ascii(text) && g_str_is_ascii(pattern));
}

static CallStatus apply_regex(Call *call) {
    const char *text = padded_argument(call, 0), *pattern = text_argument(call, 1);
    pattern = call->variant == SIMILAR ? regex_of_similar(call->arena, pattern) : pattern;
    bool ignores_case = call->variant == BY_COLLATION
                            ? collation_equates(call_collation(call), 'a', 'A')
                            : call->variant == IGNORES_CASE;
    if (!regex_is_portable(pattern) || depends_on_server(call, text, pattern, ignores_case) ||
        (ignores_case && (strstr(pattern, "[:upper:]") || strstr(pattern, "[:lower:]"))))
        return call_unsure(call, N_("servers may differ on this regular expression"));
    g_autoptr(GError) error = NULL;
    g_autoptr(GRegex) regex = g_regex_new(
        pattern, G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY | (ignores_case ? G_REGEX_CASELESS : 0), 0,
        &error);
    bool matches = regex && g_regex_match_full(regex, text, -1, 0, 0, NULL, &error);
    return error ? call_unsure(call, N_("a regular expression is too hard"))
                 : yield(call, value_integer(matches));
}

#define MATCH(name, dialect, check, variant) \
    TYPED(name, dialect, 2, 2, "ct:b", FALLIBLE, OPERATION_REGEX, check, apply_regex, variant)

static const Function FUNCTIONS[] = {
    MATCH("op regexp", POSTGRES, check_regex, MINDS_CASE),
    MATCH("op iregexp", POSTGRES, check_regex, IGNORES_CASE),
    MATCH("op similar", POSTGRES, check_similar, SIMILAR),
    MATCH("op regexp", MYSQL, check_regex, BY_COLLATION),
};

FUNCTION_TABLE(REGEX_TABLE, FUNCTIONS);
