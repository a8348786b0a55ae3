#include "pgcover/patch/evaluator.h"

#include "base/words.h"
#include "pgcover/patch/text.h"

enum { FUZZY_LINES = 5 };

static const char BLANKS[] = " \t\r\n";

static const char *skip_blanks(const char *code) {
    return code + strspn(code, BLANKS);
}

static size_t trimmed_length(const char *code) {
    size_t length = strlen(code);
    while (length > 0 && g_ascii_isspace(code[length - 1]))
        length--;
    return length;
}

bool line_is_comment(const char *code) {
    code = skip_blanks(code);
    return *code == '*' || text_after(code, "/*") || text_after(code, "//");
}

bool line_is_declaration(const char *code) {
    static const char qualifiers[] = "static const extern register inline volatile";
    static const char types[] =
        "void bool char short int long float double signed unsigned struct union enum size_t int8 "
        "int16 int32 int64 uint8 uint16 uint32 uint64";
    const char *word = skip_blanks(code);
    while (word_n_in(word, strcspn(word, BLANKS), qualifiers))
        word = skip_blanks(word + strcspn(word, BLANKS));
    size_t length = strcspn(word, BLANKS);
    const char *rest = skip_blanks(word + length);
    while (length > 0 && word[length - 1] == '*')
        length--;
    if (!*rest || !(g_ascii_isupper(*word) || word_n_in(word, length, types)))
        return false;
    rest = skip_blanks(rest + (*rest == '*'));
    return *rest && !strchr("([.-=", *rest);
}

bool line_is_meaningful(const char *code) {
    code = skip_blanks(code);
    bool closes = *code == '}' && trimmed_length(code) == 1;
    return *code && !closes && !text_after(code, "return") && !line_is_comment(code) &&
           !line_is_declaration(code);
}

bool line_is_control(const char *code) {
    code = skip_blanks(code);
    return word_n_in(code, trimmed_length(code), "{ } else break; continue;") ||
           text_after(code, "goto ");
}

static bool same_text(const char *line, size_t length, const char *code) {
    return text_hash(line, length) == text_hash(code, strlen(code));
}

static bool same_but_for_comment(const char *line, const char *code) {
    const char *comment = strstr(line, "/*") ?: strstr(line, "//");
    return same_text(line, strlen(line), code) ||
           (comment && same_text(line, comment - line, code));
}

EvaluatorMatch evaluator_match(Tree *tree, const char *file, int given_line, const char *code) {
    const char *given = tree_line(tree, file, given_line);
    if (given && same_text(given, strlen(given), code))
        return (EvaluatorMatch){given_line, "exact"};
    for (int distance = 0; distance <= FUZZY_LINES; distance++) {
        for (int side = -1; side <= 1; side += 2) {
            const char *near = tree_line(tree, file, given_line + side * distance);
            if (near && same_but_for_comment(near, code))
                return (EvaluatorMatch){given_line + side * distance, "fuzzy"};
        }
    }
    return (EvaluatorMatch){given_line, "line_only"};
}
