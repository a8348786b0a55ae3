/* Values inside JSON documents. */
#include "diagnose/rules/rule.h"

static bool extracts_text(const Node *node) {
    return node_is(node, "->> #>>") ||
           node_calls(node, "json_unquote json_extract_path_text jsonb_extract_path_text");
}

/* Whether the key's name says that it holds words or a date, which sort rightly as text. */
static bool is_named_as_text(const Review *review, const Node *node) {
    g_autofree char *words =
        g_strdelimit(g_strdup(text_of(review, node->args.items[node->args.count - 1])), "_", ' ');
    return text_mentions(
        words,
        "name|title|label|slug|email|code|type|status|city|date|time|timestamp|at|on|text|key");
}

static const char *write_as_number(const Review *review, const Node *node) {
    return write_sql(review,
                     dialect_has(review->dialect, CASTS_TO_SIGNED) ? "CAST(%s AS DOUBLE)"
                                                                   : "CAST(%s AS NUMERIC)",
                     text_of(review, node));
}

static void sorted_as_text(Review *review, Node *node) {
    Node *value = node_meant(node);
    if (!extracts_text(value) || !value->left || !node_is_sorted_on(node))
        return;
    const Node *bound =
        node_is_test(node->parent) ? node->parent->args.items[node->parent->left == node] : NULL;
    ValueShape shape = bound && node_string(bound) ? text_shape(node_string(bound)) : VALUES_OTHER;
    bool meets_numeral = shape == VALUES_INTEGER_TEXT || shape == VALUES_REAL_TEXT;
    if (bound ? !meets_numeral : is_named_as_text(review, value))
        return;
    Suspicion *suspicion =
        suspect(review, meets_numeral ? WEIGHT_QUESTION : WEIGHT_DOUBT, node->span,
                "`%s` is text even where the document has a number, and '9' comes after '10'. "
                "Should it be compared as a number?",
                quote_of(review, value));
    /* jsonb sorts numbers as numbers, and does not fail on a value that is none. */
    if (!node->parent && !node->alias && node_is(value, "->> #>>") &&
        node_has_structure(value->left, STRUCTURE_JSONB))
        propose(review, suspicion, value->syntax->keyword, "%.2s", value->syntax->text);
    else
        propose(review, suspicion, node->span, "%s", write_as_number(review, value));
    suspicion->about_order = node->place == IN_ORDER_BY;
    suspicion->bonus = 15;
}

/* `(doc -> 'k')::text = 'a'`, and in SQLite `doc -> 'k' = 'a'` */
static void compared_with_quotes(Review *review, Node *node) {
    const Node *test = node->parent;
    if (!test || test->left != node || !test->right ||
        !(node_is(test, "= <>") || test->kind == AST_IN_LIST || test->kind == AST_PATTERN))
        return;
    bool is_cast = node->kind == AST_CAST && node->type == TYPE_TEXT;
    const Node *path = is_cast                                        ? node->left
                       : dialect_has(review->dialect, DATES_ARE_TEXT) ? node
                                                                      : NULL;
    const char *text = node_string(test->right);
    if (!path || !node_is(path, "-> #>") || !text || !g_unichar_isalpha(g_utf8_get_char(text)) ||
        word_in(text, "true false null"))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_FAULT, node->span,
                "`%s` keeps the double quotes of a JSON string, so it never matches `%s`.",
                quote_of(review, node), quote_of(review, test->right));
    propose(
        review, suspicion, node->span, "%s%s>%s", text_of(review, path->left),
        analysis_text(review->analysis, (Span){path->left->span.end, path->syntax->keyword.end}),
        analysis_text(review->analysis, (Span){path->syntax->keyword.end, path->right->span.end}));
    suspicion->evident = true;
}

/* A column that may be NULL, and that makes the value NULL if it is. */
static bool has_null_column(const Node *node) {
    if (node->field)
        return node_is_nullable(node);
    bool is_strict =
        node->kind == AST_CAST || node_calls(node, "to_json to_jsonb") || node_is(node, "-> #>");
    return node->kind == AST_NULL || node->kind == AST_SUBQUERY ||
           (is_strict && node->left && (node_is(node, "-> #>") || has_null_column(node->left)));
}

static void null_wipes_document(Review *review, Node *node) {
    bool sets = node_calls(node, "jsonb_set jsonb_insert") && node->args.count >= 3;
    bool merges =
        (node_is(node, "||") && node_has_structure(node->left, STRUCTURE_JSONB)) ||
        (node_calls(node, "json_patch json_merge_patch json_merge_preserve") && node->right);
    const Node *value = sets ? node->args.items[2] : merges ? node->right : NULL;
    if (!value || !has_null_column(value))
        return;
    Suspicion *suspicion =
        suspect(review, node->place == IN_SET ? WEIGHT_RISK : WEIGHT_DOUBT, value->span,
                "Where `%s` is NULL, the whole document becomes NULL.", quote_of(review, value));
    suspicion->question = _("Should the rest of it stay?");
    propose(review, suspicion, value->span, sets ? "COALESCE(%s, 'null')" : "COALESCE(%s, '{}')",
            text_of(review, value));
}

static void sets_in_null_document(Review *review, Node *node) {
    bool changes = node_calls(node, "jsonb_set json_set json_insert json_patch") ||
                   (node_is(node, "||") && node_has_structure(node->left, STRUCTURE_JSONB));
    if (!changes || node->place != IN_SET || !node->left || !node->left->field ||
        !node_is_nullable(node->left) || !node->left->field->column ||
        !span_is_empty(node->left->field->column->definition->syntax.default_value))
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_DOUBT, node->left->span,
                                   "Where `%s` is NULL it stays NULL, and the new value is lost. "
                                   "Should it start as an empty document?",
                                   quote_of(review, node->left));
    propose(review, suspicion, node->left->span, "COALESCE(%s, '{}')", text_of(review, node->left));
}

static const char NULL_DOCUMENT[] =
    N_("These functions give NULL if an argument is SQL's NULL, which is not JSON's null.");

const Rule JSON_RULES[] = {
    {"SQL-105", POSTGRES | MYSQL, .node = sorted_as_text,
     .cause = N_("`->>` gives text, whatever type the value has in the document.")},
    {"SQL-105", ANY_DIALECT, .node = compared_with_quotes,
     .cause =
         N_("`->` gives JSON, in which a string has quotes; `->>` gives the text inside them.")},
    {"SQL-106", ANY_DIALECT, .node = null_wipes_document, .cause = NULL_DOCUMENT},
    {"SQL-106", ANY_DIALECT, .node = sets_in_null_document, .cause = NULL_DOCUMENT},
    {0},
};
