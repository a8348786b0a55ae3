/* Matching and joining text. */
#include "base/regex.h"
#include "base/spelling.h"
#include "base/words.h"
#include "diagnose/rules/rule.h"

/* Each value costs a scan of the table, and a longer list was not typed by hand. */
enum { MOST_LISTED = 12 };

static const char *replace_letters(const Review *review, const char *text, const char *from,
                                   const char *to) {
    char *copy = arena_strdup(review->arena, text);
    for (char *p = copy; (p = strpbrk(p, from)); p++)
        *p = to[strchr(from, *p) - from];
    return write_string(review, copy);
}

static const char *pattern_of(const Node *node, const char *operators) {
    bool fits = node->kind == AST_PATTERN && word_in(node->syntax->text, operators);
    return fits && node->args.count == 2 ? node_string(node->right) : NULL;
}

/* Whether a stored row matches. Unknown is no. */
static bool some_row_is_like(const Review *review, const Field *field, const char *pattern) {
    return field && field->column &&
           analysis_has_row(review->analysis,
                            write_sql(review, "SELECT 1 FROM %s WHERE %s LIKE %s LIMIT 1",
                                      write_table(review, field->table),
                                      write_name(review, field->column->name),
                                      write_string(review, pattern)));
}

static void like_without_wildcard(Review *review, Node *node) {
    const char *pattern = pattern_of(node, "like ilike");
    if (!pattern || !pattern[0] || strpbrk(pattern, "%_*?["))
        return;
    bool matches = some_row_is_like(review, node->left->field, pattern);
    Suspicion *suspicion =
        suspect(review, matches ? WEIGHT_SLIGHT : WEIGHT_DOUBT,
                span_join(node->syntax->keyword, node->right->span),
                "With no wildcard, this matches only the whole text `%s`. Should a part do?",
                quote_of(review, node->right));
    /* A Chinese family name comes first. */
    bool starts =
        goal_mentions(review, "start|starts|starting|begin|begins|beginning|开头|开始|打头") ||
        goal_mentions(review,
                      arena_printf(review->arena, "姓%s|姓“%s|姓'%s", pattern, pattern, pattern));
    bool ends = goal_mentions(review, "end|ends|ending|结尾|结束|末尾");
    propose(review, suspicion, node->right->span, "%s",
            write_string(review, arena_printf(review->arena, "%s%s%s", starts && !ends ? "" : "%",
                                              pattern, ends && !starts ? "" : "%")));
}

static void foreign_wildcard(Review *review, Node *node) {
    const char *like = pattern_of(node, "like ilike");
    const char *glob = pattern_of(node, "glob");
    bool has_class =
        like && strchr(like, '[') && strchr(like, ']') && dialect_has(review->dialect, HAS_GLOB);
    if (!has_class && !(like && strpbrk(like, "*?") && !strchr(like, '%')) &&
        !(glob && strchr(glob, '%') && !strchr(glob, '*')))
        return;
    Span span = span_join(node->syntax->keyword, node->right->span);
    Suspicion *suspicion = suspect(review, has_class ? WEIGHT_DOUBT : WEIGHT_QUESTION, span,
                                   "To %s, `%s` matches only itself. Is it meant as a wildcard?",
                                   like ? "LIKE" : "GLOB",
                                   has_class           ? "["
                                   : glob              ? "%"
                                   : strchr(like, '*') ? "*"
                                                       : "?");
    if (has_class)
        propose(review, suspicion, span, node->syntax->negated ? "NOT GLOB %s" : "GLOB %s",
                replace_letters(review, like, "%_", "*?"));
    else
        propose(review, suspicion, node->right->span, "%s",
                like ? replace_letters(review, like, "*?", "%_")
                     : replace_letters(review, glob, "%_", "*?"));
}

static void wildcard_with_equals(Review *review, Node *node) {
    const char *text = node_is(node, "= <>") ? node_string(node->right) : NULL;
    size_t length = text ? strlen(text) : 0;
    bool is_percentage =
        length > 1 && g_ascii_isdigit(text[length - 2]) && text[0] != '%' && !strchr(text, '-');
    if (length < 2 || !strchr(text, '%'))
        return;
    Span span = span_join(node->syntax->keyword, node->right->span);
    Suspicion *suspicion =
        suspect(review, is_percentage ? WEIGHT_SLIGHT : WEIGHT_QUESTION, span,
                "To `%s`, `%%` is an ordinary character. Is it meant as a wildcard?",
                analysis_text(review->analysis, node->syntax->keyword));
    propose(review, suspicion, span_join(node->left->span, span),
            node_is(node, "=") ? "%s LIKE %s" : "%s NOT LIKE %s", text_of(review, node->left),
            text_of(review, node->right));
}

/* An underscore inside a word, or a percent sign after a number, may be meant as itself. */
static void unescaped_wildcard(Review *review, Node *node) {
    const char *pattern = pattern_of(node, "like ilike");
    if (!pattern || strpbrk(pattern, "!\\") || strstr(pattern, "__"))
        return;
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (const char *p = pattern; *p; p++) {
        bool literal = *p == '_' || (*p == '%' && p > pattern && p[1] == '%');
        g_string_append_printf(escaped, "%s%c", literal ? "!" : "", *p);
    }
    if (escaped->len == strlen(pattern))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_SLIGHT, node->right->span,
                "In this pattern `%s` is a wildcard. Should it match only itself?",
                strchr(pattern, '_') ? "_" : "%");
    propose(review, suspicion, node->right->span, "%s ESCAPE '!'",
            write_string(review, escaped->str));
}

static bool is_words(Review *review, const Node *node) {
    const char *text = node_string(node);
    return text ? text_shape(text) == VALUES_OTHER && !g_ascii_isdigit(text[0])
                : node->type == TYPE_TEXT && node_profile(review, node).shape == VALUES_OTHER;
}

static void replace_pluses(const Review *review, Suspicion *suspicion, const Node *node) {
    if (!node_is(node, "+") || !node->right)
        return;
    replace_pluses(review, suspicion, node->left);
    propose(review, suspicion, node->syntax->keyword, "||");
}

static void plus_joins_text(Review *review, Node *node) {
    if (!node_is(node, "+") || !node->right ||
        (node_is(node->parent, "+") && node->parent->left == node))
        return;
    NodeList operands = {0};
    Node *rest = node;
    for (; node_is(rest, "+") && rest->right; rest = rest->left)
        LIST_PUSH(review->arena, &operands, rest->right);
    LIST_PUSH(review->arena, &operands, rest);
    bool sure = false;
    bool all_text = true;
    TextList texts = {0};
    for (int i = operands.count - 1; i >= 0; i--) {
        const Node *operand = operands.items[i];
        sure = sure || (node_string(operand) && is_words(review, operand));
        all_text = all_text && operand->type == TYPE_TEXT &&
                   (is_words(review, operand) || (operand->field && !review->analysis->has_rows));
        LIST_PUSH(review->arena, &texts, text_of(review, operand));
    }
    if (!sure && !all_text)
        return;
    Suspicion *suspicion =
        suspect(review, sure ? WEIGHT_FAULT : WEIGHT_QUESTION, node->span,
                sure ? N_("`+` adds numbers; it does not join text.")
                     : N_("`+` adds these texts as numbers. Should it join them?"));
    if (dialect_has(review->dialect, C_LOGIC_OPERATORS)) {
        propose(review, suspicion, node->span, "CONCAT(%s)", write_list(review, texts, ", "));
        return;
    }
    replace_pluses(review, suspicion, node);
    suspicion->remedy = _("Write `||`.");
}

/* The stored column that a text is compared with for equality, or NULL. */
static Node *column_compared(const Node *literal) {
    Node *test = literal->parent;
    if (!node_string(literal) || !test || (!node_is(test, "= <>") && test->kind != AST_IN_LIST))
        return NULL;
    Node *column = test->left == literal ? test->right : test->left;
    return column && column->field && column->field->column && column->type == TYPE_TEXT ? column
                                                                                         : NULL;
}

static Result ask_values(const Review *review, const Field *field, const char *condition) {
    enum { MOST_VALUES = 2000 }; /* each is then compared with the text for its spelling */
    Result values = {0};
    const char *sql = write_sql(review, "SELECT DISTINCT %s FROM %s WHERE %s LIMIT %d",
                                write_name(review, field->column->name),
                                write_table(review, field->table), condition, MOST_VALUES);
    return analysis_ask(review->analysis, sql, &values) ? values : (Result){0};
}

static void suspect_variants(Review *review, Node *literal, const Node *column, Result variants) {
    const char *text = node_string(literal);
    const char *other = NULL;
    LIST_FOREACH (row, variants.rows)
        if ((*row)[0].kind == VALUE_TEXT && strcmp((*row)[0].bytes, text) != 0)
            other = write_string(review, (*row)[0].bytes);
    if (!other)
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_DOUBT, literal->span,
                                   "Your data has `%s`, which `%s` does not match. Should it?",
                                   other, quote_of(review, literal));
    suspicion->bonus = 20;
    if (variants.rows.count == 1) {
        propose(review, suspicion, literal->span, "%s", other);
        return;
    }
    propose(review, suspicion, column->span, "LOWER(TRIM(%s))", text_of(review, column));
    LIST_FOREACH (value, literal->parent->args) {
        if (!node_string(*value))
            continue;
        g_autofree char *plain = g_strstrip(g_ascii_strdown(node_string(*value), -1));
        propose(review, suspicion, (*value)->span, "%s", write_string(review, plain));
    }
    suspicion->remedy = _("Compare without case and without the spaces at the ends.");
}

static void absent_value(Review *review, Node *node) {
    const Node *column = review->analysis->has_rows ? column_compared(node) : NULL;
    const char *text = node_string(node);
    if (!column || node->parent->args.count > MOST_LISTED || text_shape(text) != VALUES_OTHER ||
        strchr(text, '%'))
        return;
    const Field *field = column->field;
    const char *name = write_name(review, field->column->name);
    Result variants = ask_values(
        review, field,
        write_sql(review, "LOWER(TRIM(%s)) = LOWER(TRIM(%s))", name, write_string(review, text)));
    if (variants.rows.count > 0) {
        suspect_variants(review, node, column, variants);
        return;
    }
    Result values = ask_values(review, field, write_sql(review, "%s IS NOT NULL", name));
    Spelling spelling = {.written = text};
    LIST_FOREACH (row, values.rows)
        if ((*row)[0].kind == VALUE_TEXT)
            spelling_offer(&spelling, (*row)[0].bytes);
    if (!spelling.best)
        return;
    const char *meant = write_string(review, spelling.best);
    Suspicion *suspicion =
        suspect(review, WEIGHT_DOUBT, node->span, "No row has `%s` in `%s`. Did you mean `%s`?",
                quote_of(review, node), quote_of(review, column), meant);
    propose(review, suspicion, node->span, "%s", meant);
}

/* `kind IN ('a, b')` */
static void list_in_one_text(Review *review, Node *node) {
    const char *text =
        node->kind == AST_IN_LIST && node->args.count == 2 ? node_string(node->right) : NULL;
    if (!text || !strchr(text, ','))
        return;
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    TextList values = {0};
    for (char **part = parts; *part; part++)
        LIST_PUSH(review->arena, &values, write_string(review, g_strstrip(*part)));
    Suspicion *suspicion =
        suspect(review, WEIGHT_DOUBT, node->right->span,
                "This list has one text, with commas in it. Did you mean %d?", values.count);
    propose(review, suspicion, node->right->span, "%s", write_list(review, values, ", "));
    suspicion->bonus = 20;
}

/* `upper(x) = 'abc'` */
static void wrong_case(Review *review, Node *node) {
    const char *text = node_is(node, "= <>") ? node_string(node->right) : NULL;
    if (!text || !node_calls(node->left, "upper lower"))
        return;
    g_autofree char *cased =
        (node_calls(node->left, "upper") ? g_ascii_strup : g_ascii_strdown)(text, -1);
    if (strcmp(cased, text) == 0)
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_FAULT, node->span, "`%s` can never equal `%s`.",
                                   quote_of(review, node->left), quote_of(review, node->right));
    propose(review, suspicion, node->right->span, "%s", write_string(review, cased));
}

static bool is_number_as_text(const Node *node) {
    return (node->kind == AST_CAST ? node->left : node)->type == TYPE_INTEGER &&
           !node_is_literal(node);
}

/* The parts that `||` or CONCAT puts together. */
static NodeList pieces_of(const Review *review, Node *node) {
    return node_calls(node, "concat") ? node->args : node_flatten(review->arena, node, "||");
}

/* `id LIKE '%12%'` */
static void like_on_number(Review *review, Node *node) {
    if (node->kind != AST_PATTERN || !word_in(node->syntax->text, "like ilike") ||
        node->args.count != 2 || !is_number_as_text(node->left))
        return;
    const Node *number = node->left->kind == AST_CAST ? node->left->left : node->left;
    NodeList pieces = pieces_of(review, node->right);
    const char *pattern = node_string(node->right);
    const char *digits = pattern ? regex_find(review->arena, pattern, "^(?=.*%)%?(\\d+)%?$") : NULL;
    Node **value =
        LIST_FIND(piece, pieces, pieces.count > 1 && g_strcmp0(node_string(*piece), "%") != 0);
    if (!digits && !value)
        return;
    /* Who casts knows that it is text, and may be building a search box. */
    Suspicion *suspicion = suspect(
        review, number == node->left ? WEIGHT_QUESTION : WEIGHT_DOUBT, node->span,
        "This matches the digits of `%s`, so 1 also finds 10 and 21. Did you mean that one number?",
        quote_of(review, number));
    propose(review, suspicion, node->span, node->syntax->negated ? "%s <> %s" : "%s = %s",
            text_of(review, number), digits ?: text_of(review, *value));
}

/* `ids LIKE '%' || id || '%'` */
static void number_in_text_list(Review *review, Node *node) {
    NodeList pieces = node->kind == AST_PATTERN && node->args.count == 2
                          ? pieces_of(review, node->right)
                          : (NodeList){0};
    if (pieces.count != 3 || !is_number_as_text(pieces.items[1]) || is_number_as_text(node->left) ||
        g_strcmp0(node_string(pieces.items[0]), "%") != 0 ||
        g_strcmp0(node_string(pieces.items[2]), "%") != 0)
        return;
    Suspicion *suspicion = suspect(
        review, WEIGHT_QUESTION, node->right->span,
        "This also finds `%s` inside a longer number, as 1 in 10. Is `%s` a list with commas?",
        quote_of(review, pieces.items[1]), quote_of(review, node->left));
    propose(review, suspicion, node->left->span,
            node_calls(node->right, "concat") ? "CONCAT(',', %s, ',')" : "',' || %s || ','",
            text_of(review, node->left));
    propose(review, suspicion, pieces.items[0]->span, "'%%,'");
    propose(review, suspicion, pieces.items[2]->span, "',%%'");
    suspicion->remedy = _("Match it with the commas on both sides.");
}

static void text_equals_number(Review *review, Node *node) {
    if (!(node_is(node, "= <>") || node->kind == AST_IN_LIST) || !node->right ||
        !node->left->field || node->left->type != TYPE_TEXT ||
        (node->left->exact && node->left->exact->labels.count > 0))
        return;
    Suspicion *suspicion = NULL;
    for (int i = 1; i < node->args.count; i++) {
        const Node *value = node->args.items[i];
        if (value->kind != AST_NUMBER)
            continue;
        suspicion = suspicion
                        ?: suspect(review, WEIGHT_QUESTION, node->span,
                                   "This turns `%s` into a number, so '7up' equals 7 and any word "
                                   "equals 0. Should it be compared as text?",
                                   quote_of(review, node->left));
        propose(review, suspicion, value->span, "'%s'", text_of(review, value));
    }
}

/* `rtrim(file, '.txt')` */
static void trims_a_word(Review *review, Node *node) {
    bool is_standard = node->kind == AST_CALL && g_str_equal(node->syntax->name.text, "op trim") &&
                       node->args.count == 3;
    if (!is_standard && !(node_calls(node, "ltrim rtrim") && node->args.count == 2))
        return;
    const Node *value = is_standard ? node->right : node->left;
    const char *word = node_string(node->args.items[node->args.count - 1]);
    bool is_end =
        is_standard ? g_str_equal(node_string(node->left), "trailing") : node_calls(node, "rtrim");
    if (!word || !regex_matches(word, "^(?!.*(abc|ABC|012|[%_])).*[A-Za-z]{2}") ||
        (is_standard && g_str_equal(node_string(node->left), "both")))
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_QUESTION, node->span,
                                   "This strips any of the letters of `%s`, in any order and "
                                   "number. Did you mean that word, once?",
                                   write_string(review, word));
    const char *text = text_of(review, value);
    long length = g_utf8_strlen(word, -1);
    propose(review, suspicion, node->span, "CASE WHEN %s LIKE %s THEN %s ELSE %s END", text,
            write_string(review, arena_printf(review->arena, is_end ? "%%%s" : "%s%%", word)),
            is_end ? write_sql(review, "SUBSTR(%s, 1, LENGTH(%s) - %ld)", text, text, length)
                   : write_sql(review, "SUBSTR(%s, %ld)", text, length + 1),
            text);
    suspicion->remedy = _("Test for the word, and cut off its length.");
}

static const char DIGITS[] = N_("LIKE compares text, and to it a number is only a row of digits.");
static const char LIKE_WILDCARDS[] =
    N_("LIKE has two wildcards: `%` for any run of characters, and `_` for one.");
static const char EXACT_MATCH[] = N_("`=` compares text exactly, with its case and its spaces.");

const Rule TEXT_RULES[] = {
    {"SQL-034", ANY_DIALECT, .node = like_without_wildcard, .cause = LIKE_WILDCARDS,
     .cues = "contain|contains|containing|start|starts|starting|begin|begins|end|ends|ending|包含|"
             "含有|姓|开头|结尾"},
    {"SQL-034", ANY_DIALECT, .node = foreign_wildcard,
     .cause = N_("LIKE's wildcards are `%` and `_`. `*`, `?` and `[...]` belong to GLOB.")},
    {"SQL-034", ANY_DIALECT, .node = wildcard_with_equals,
     .cause = N_("Only LIKE reads wildcards.")},
    {"SQL-086", ANY_DIALECT, .node = unescaped_wildcard, .cause = LIKE_WILDCARDS,
     .cues = "underscore|percent|literal|literally"},
    {"SQL-053", SQLITE | MYSQL, .node = plus_joins_text,
     .cause = N_("Arithmetic turns text into a number, and a word into 0.")},
    {"SQL-031", ANY_DIALECT, .node = absent_value, .cause = EXACT_MATCH},
    {"SQL-031", ANY_DIALECT, .node = list_in_one_text,
     .cause = N_("Each value of a list needs its own quotes.")},
    {"SQL-031", SQLITE | POSTGRES, .node = wrong_case, .cause = EXACT_MATCH},
    {"SQL-109", ANY_DIALECT, .node = like_on_number, .cause = DIGITS},
    {"SQL-109", ANY_DIALECT, .node = number_in_text_list, .cause = DIGITS},
    {"SQL-115", MYSQL, .node = text_equals_number,
     .cause = N_(
         "MySQL compares text with a number as numbers, by the digits that the text starts with.")},
    {"SQL-120", SQLITE | POSTGRES, .node = trims_a_word,
     .cause =
         N_("The second argument of a trim is a set of characters, not a prefix or a suffix.")},
    {0},
};
