/* Names that are taken for text, text that is taken for a name, and names taken for aliases. */
#include "base/spelling.h"
#include "diagnose/rules/rule.h"

static bool is_double_quoted(const Node *node) {
    return node->kind == AST_COLUMN && node->syntax->name.quote == '"' && !node->syntax->table.text;
}

/* Whether a constant in this place would be pointless, so that a column must be meant. */
static bool wants_a_column(const Node *node) {
    const Node *parent = node->parent;
    if (!parent)
        return node->place == IN_GROUP_BY || node->place == IN_ORDER_BY;
    if (node_calls(parent, "sum avg total min max") && parent->args.count == 1)
        return true;
    if (parent->syntax->window && span_contains(parent->syntax->window->span, node->span))
        return true;
    bool all_constant = node_is_test(parent) || node_is(parent, "is * / -");
    LIST_FOREACH (arg, parent->args)
        all_constant = all_constant && (node_is_literal(*arg) || (*arg)->kind == AST_NULL);
    return all_constant && parent->left == node;
}

/* Here a constant is odd, but may be a label. */
static bool may_want_a_column(const Node *node) {
    const Node *parent = node->parent;
    if (!parent)
        return node->place == IN_SELECT &&
               !(node->select->host && node->select->host->kind == AST_EXISTS);
    return (parent->left == node &&
            (parent->kind == AST_CAST ||
             node_calls(parent, "count lower upper length trim substr date round"))) ||
           node_is(parent, "+ - * /");
}

static bool has_alias(const Node *node) {
    LIST_FOREACH (item, node->select->syntax->items)
        if (item->expr == node->syntax)
            return item->alias.text != NULL;
    return false;
}

static Spelling nearest_name(const Node *node, const char *text) {
    Spelling spelling = {.written = text};
    const Select *select = node->select;
    if (node->place >= IN_GROUP_BY)
        LIST_FOREACH (item, select->syntax->items)
            if (item->alias.text)
                spelling_offer(&spelling, item->alias.text);
    LIST_FOREACH (range, select->ranges)
        LIST_FOREACH (field, (*range)->fields)
            spelling_offer(&spelling, (*field)->name);
    return spelling;
}

static void quoted_name(Review *review, Node *node) {
    const char *text = node_string(node);
    bool sure = text && wants_a_column(node);
    if (!sure && !(text && may_want_a_column(node)))
        return;
    Spelling spelling = nearest_name(node, text);
    bool is_typo = spelling.distance > 0;
    bool double_quoted =
        is_double_quoted(node) && dialect_has(review->dialect, QUOTED_NAME_MAY_BE_TEXT);
    if (!spelling.best || (is_typo && !double_quoted))
        return;
    Weight weight = sure                                ? WEIGHT_FAULT
                    : has_alias(node) && !double_quoted ? WEIGHT_SLIGHT
                                                        : WEIGHT_QUESTION;
    Suspicion *suspicion = suspect(
        review, weight, node->span,
        is_typo ? N_("There is no column `%s`, so this is a fixed text, not the column `%s`.")
                : N_("`%s` is a fixed text, not the column `%s`."),
        quote_of(review, node), spelling.best);
    suspicion->question = _("Did you mean the column?");
    if (is_typo) {
        suspicion->id = "SQL-040";
        suspicion->cause =
            _("SQLite takes a word in double quotes for text if no column has that name.");
    }
    /* One fix covers each place where the same text stands for the column. */
    const char *name = write_name(review, spelling.best);
    LIST_FOREACH (other, node->select->nodes)
        if (g_strcmp0(node_string(*other), text) == 0 &&
            (wants_a_column(*other) || may_want_a_column(*other)))
            propose(review, suspicion, (*other)->span, "%s", name);
    suspicion->remedy = arena_printf(review->arena, _("Write `%s`."), name);
    suspicion->about_order = node->place == IN_ORDER_BY;
    suspicion->about_choice = true;
}

static void text_names_column(Review *review, Node *node) {
    if (!is_double_quoted(node) || !(node->field || node->alias) || !node_is_test(node->parent) ||
        node->parent->left == node)
        return;
    const Node *subject = node->parent->left;
    /* Who quotes every name means a name. */
    if (!subject->field || !type_is_text(subject->type) ||
        (subject->syntax->name.quote == '"' && subject->field != node->field))
        return;
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, node->span,
                "`%s` is the column of that name. Did you mean the text?", quote_of(review, node));
    propose(review, suspicion, node->span, "%s", write_string(review, node->syntax->name.text));
    suspicion->bonus = 10;
}

static void missing_comma(Review *review, Select *select) {
    for (int i = 0; i < select->items.count; i++) {
        const Node *item = select->items.items[i];
        Name alias = select->syntax->items.items[i].alias;
        if (!alias.text || alias.quote == '\'' ||
            token_is(token_before(review, alias.span.start), "AS"))
            continue;
        const Field *named = select_find(select, alias.text);
        FieldList read = node_fields(review->arena, item);
        LIST_FOREACH (field, read)
            named = catalog_same_name(review->schema->catalog, (*field)->name, alias.text) ? NULL
                                                                                           : named;
        LIST_FOREACH (link, select->links)
            if ((link->from == named && link->to == item->field) ||
                (link->to == named && link->from == item->field))
                named = NULL;
        if (!named)
            continue;
        Suspicion *suspicion = suspect(
            review, item->field ? WEIGHT_QUESTION : WEIGHT_DOUBT, span_join(item->span, alias.span),
            "This shows `%s` under the name `%s`, which is a column too. Is a comma missing?",
            quote_of(review, item), alias.text);
        propose(review, suspicion, span_at(item->span.end), ",");
        suspicion->remedy = _("Put a comma between them.");
        suspicion->bonus = 10;
    }
}

const Rule QUOTE_RULES[] = {
    {"SQL-041", ANY_DIALECT, .node = quoted_name,
     .cause = N_("These quotes make text, which is the same in every row.")},
    {"SQL-040", SQLITE | POSTGRES, .node = text_names_column,
     .cause = N_("Double quotes mark a name; text takes single quotes.")},
    {"SQL-039", ANY_DIALECT, .select = missing_comma,
     .cause = N_("A word after an expression is its alias, even without AS.")},
    {0},
};
