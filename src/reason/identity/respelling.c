/*
 * With their aliases taken out, the two must have the same tokens. A name may differ if it has the
 * same referents on both sides, and one that does not differ must have them too: an alias may have
 * captured it.
 */
#include "reason/identity/respelling.h"

#include "base/words.h"
#include "reason/identity/referents.h"

enum {
    TABLE_NAMES_MAY_HAVE_CASE = MYSQL,
    NAMES_HAVE_A_COLLATION = MYSQL, /* so é may be É */
    LONGEST_NAME = 63,              /* PostgreSQL cuts longer ones */
};

static const char BEFORE_OPERAND[] =
    "select distinct all where having on by and or not xor when then else case between like ilike "
    "glob regexp rlike div mod returning from in escape zone limit offset";

/* A bracket after one of these holds keywords, or names that are no columns. */
static const char NOT_OF_COLUMNS[] =
    "timestampdiff timestampadd get_format convert normalize index key partition operator columns "
    "json_table weight_string against";

typedef struct {
    const Sketch *left;
    const Sketch *right;
    bool is_renamed;  /* some alias is */
    bool shows_names; /* those of derived columns may reach the data */
} Matching;

static bool is_same_text(const Matching *matching, const Token *a, const Token *b) {
    return strcmp(sketch_text(matching->left, (Passage){a, a + 1}),
                  sketch_text(matching->right, (Passage){b, b + 1})) == 0;
}

/* Either may be NULL. */
static bool is_same_alias(const Sketch *sketch, const Token *a, const Token *b) {
    return a == b || (sketch_same_name(sketch, a, b) &&
                      (!dialect_has(sketch->catalog->dialect, TABLE_NAMES_MAY_HAVE_CASE) ||
                       strcmp(a->text, b->text) == 0));
}

/* Where a name stands */

static const Token *enclosing_bracket(const Sketch *sketch, const Token *token) {
    for (const Token *bracket = token; bracket > sketch->tokens.items;)
        if (token_is(--bracket, "(") && sketch_inside(sketch, bracket).end > token)
            return bracket;
    return NULL;
}

static bool follows_operator(const Sketch *sketch, const Token *token) {
    const Token *before = sketch_before(sketch, token), *earlier = sketch_before(sketch, before);
    if (token_is(before, "("))
        return !token_is_keyword_in(earlier, "extract over as");
    if (token_is(before, ")"))
        return LIST_ANY(block, sketch->blocks, (*block)->distinct_on.end == before);
    if (before->kind == TOKEN_SYMBOL)
        return !word_in(before->text, ":: ] { @ :");
    return !token_is(earlier, ".") && !token_is(earlier, "IS") &&
           (token_is_keyword_in(before, BEFORE_OPERAND) ||
            (token_is(before, "SET") && !token_is_keyword_in(earlier, "character char")));
}

/* Whether the name, with what qualifies it, can be nothing but a column. */
static bool is_operand(const Sketch *sketch, const Token *name) {
    const Token *first = name, *last = name;
    while (token_is(sketch_before(sketch, first), "."))
        first = sketch_before(sketch, sketch_before(sketch, first));
    while (token_is(last + 1, ".") && last[2].kind != TOKEN_END)
        last += 2;
    const Token *next = last + 1, *bracket = enclosing_bracket(sketch, first);
    if (!token_may_be_name(first) || token_is(next, "(") || next->kind == TOKEN_STRING ||
        !follows_operator(sketch, first))
        return false;
    return first != last ||
           (sketch_is_name(sketch, name) && !token_is(next, ":=") &&
            !(token_is(next, "=") && token_is(next + 1, ">")) &&
            !token_is_keyword_in(next, "preceding following row rows by") &&
            !(bracket && token_is_keyword_in(sketch_before(sketch, bracket), NOT_OF_COLUMNS)));
}

static bool may_be_text(const Sketch *sketch, const Token *token) {
    return token->quote == '"' && dialect_has(sketch->catalog->dialect, QUOTED_NAME_MAY_BE_TEXT) &&
           !token_is(sketch_before(sketch, token), ".") && !token_is(token + 1, ".");
}

/* Tokens */

/* As names they are equal. Whether they are so as keywords and as text too. */
static bool is_same_word(const Matching *matching, const Token *a, const Token *b) {
    if (may_be_text(matching->left, a) && may_be_text(matching->right, b))
        return is_same_text(matching, a, b);
    return a->kind == b->kind && may_be_text(matching->left, a) == may_be_text(matching->right, b);
}

static bool match_table(Matching *matching, const Token *a, const Token *b) {
    const Sketch *left = matching->left, *right = matching->right;
    Referents ours = referents_of_table(left, a), theirs = referents_of_table(right, b);
    if (!referents_equal(&ours, &theirs))
        return false;
    if (is_same_alias(left, a, b))
        return a->kind == b->kind || token_is(sketch_before(left, a), ".") ||
               (sketch_is_name(left, a) && sketch_is_name(right, b));
    return referent_cte(left, a) && referent_cte(right, b) && sketch_is_name(left, a) &&
           sketch_is_name(right, b);
}

static bool is_whole_row_star(const Sketch *sketch, const Token *name) {
    const SketchBlock *block = sketch_block_at(sketch, name);
    return token_is(name + 1, ".") && token_is(name + 2, "*") &&
           !(block && LIST_ANY(item, block->items,
                               item->value.first == name && item->value.end == name + 3));
}

static bool match_relation(Matching *matching, const Token *a, const Token *b) {
    const Sketch *left = matching->left, *right = matching->right;
    Referents ours = referents_of_relation(left, a), theirs = referents_of_relation(right, b);
    matching->shows_names |= ours.is_whole_row && is_whole_row_star(left, a);
    if (!referents_equal(&ours, &theirs))
        return false;
    if (is_same_alias(left, a, b))
        return a->kind == b->kind || (sketch_is_name(left, a) && sketch_is_name(right, b));
    bool is_of_two_parts =
        !token_is(sketch_before(left, a), ".") && !token_is(sketch_after(left, a + 2), ".");
    return ours.path.count > 0 && !keyword_in(a->text, "excluded old new") &&
           !keyword_in(b->text, "excluded old new") &&
           (sketch_role(left, a) == ROLE_RELATION || (is_of_two_parts && is_operand(left, a)));
}

static int place_in_order(const Sketch *sketch, const Token *name) {
    const SketchItem *item = referent_in_order(sketch, name);
    return item ? (int)(item - sketch_block_at(sketch, name)->first_operand->items.items) : -1;
}

static bool match_column(Matching *matching, const Token *a, const Token *b) {
    const Sketch *left = matching->left, *right = matching->right;
    bool is_same = sketch_same_name(left, a, b);
    bool is_spelt_alike = is_same && is_same_word(matching, a, b);
    int place = place_in_order(left, a);
    if (place >= 0 && place == place_in_order(right, b))
        return true;
    /* Such a word is a keyword or a function, whatever an alias is called. */
    if (is_spelt_alike && !token_is(sketch_before(left, a), ".") &&
        (token_is(a + 1, "(") || token_is_reserved_everywhere(a) ||
         (token_is(a, "BY") && token_is_keyword_in(sketch_before(left, a), "group order"))))
        return true;
    Referents ours = referents_of_column(left, a), theirs = referents_of_column(right, b);
    matching->shows_names |= ours.is_whole_row || theirs.is_whole_row;
    if (!referents_equal(&ours, &theirs) || ours.is_unknowable || theirs.is_unknowable)
        return false;
    if (is_spelt_alike)
        return true;
    return is_operand(left, a) && is_operand(right, b) &&
           !(may_be_text(left, a) && may_be_text(right, b)) &&
           (is_same || (ours.path.count > 0 && !ours.is_vague && !theirs.is_vague));
}

static bool match_names(Matching *matching, const Token *a, const Token *b) {
    switch (sketch_role(matching->left, a)) {
    case ROLE_ALIAS:
    case ROLE_DEFINED:
        matching->is_renamed |= !is_same_alias(matching->left, a, b);
        return true;
    case ROLE_SCHEMA:
        return is_same_alias(matching->left, a, b);
    case ROLE_TABLE:
        return match_table(matching, a, b);
    case ROLE_RELATION:
        return match_relation(matching, a, b);
    case ROLE_UNKNOWN:
        return (token_is(a + 1, ".") ? match_relation : match_column)(matching, a, b);
    }
    g_assert_not_reached();
}

/* The lexer takes b'01', U&'a' and ?| in pieces, and MySQL's `sum (` is not its `sum(`. */
static bool is_glued(const Sketch *sketch, const Token *token) {
    const Token *next = token + 1;
    bool has_operators = dialect_has(sketch->catalog->dialect, DEFINABLE_OPERATORS);
    return token->span.end == next->span.start &&
           ((token_is_keyword_in(token, "b u") &&
             (next->kind == TOKEN_STRING || (has_operators && token_is(next, "&")))) ||
            (token->kind == TOKEN_WORD && token_is(next, "(") &&
             catalog_has_routine(sketch->catalog, token->text) &&
             dialect_has(sketch->catalog->dialect, ROUTINES_NEED_DELIMITER)) ||
            (has_operators && token->kind == TOKEN_PARAMETER && token->text[0] == '?' &&
             next->kind == TOKEN_SYMBOL && strchr("|&-#", next->text[0])));
}

static bool match_tokens(Matching *matching, const Token *a, const Token *b) {
    if (sketch_role(matching->left, a) != sketch_role(matching->right, b) ||
        is_glued(matching->left, a) != is_glued(matching->right, b))
        return false;
    return token_may_be_name(a) && token_may_be_name(b) ? match_names(matching, a, b)
                                                        : is_same_text(matching, a, b);
}

static const Token *skip_aliases(const Sketch *sketch, const Token *token) {
    while (sketch_role(sketch, token) == ROLE_ALIAS)
        token++;
    return token;
}

/* Aliases */

static bool have_one_shape(const SketchBlock *a, const SketchBlock *b) {
    return a->kind == b->kind && a->items.count == b->items.count &&
           a->tables.count == b->tables.count;
}

static bool have_one_list(const Matching *matching, const Token *a, const Token *b) {
    if (!a || !b)
        return a == b;
    for (const Token *end = sketch_inside(matching->left, a).end; a < end; a++, b++)
        if (b->kind == TOKEN_END || !sketch_same_name(matching->left, a, b))
            return false;
    return true;
}

/* A column with no alias is named by its text, or after a word in it that is no qualifier. */
static bool have_one_label(const Matching *matching, const SketchItem *a, const SketchItem *b) {
    const Token *ours = a->alias ?: sketch_column(matching->left, a->value);
    const Token *theirs = b->alias ?: sketch_column(matching->right, b->value);
    if (ours || theirs)
        return sketch_same_name(matching->left, ours, theirs);
    if (!dialect_has(matching->left->catalog->dialect, CALLS_AND_CASTS_NAME_COLUMNS))
        return strcmp(sketch_text(matching->left, a->value),
                      sketch_text(matching->right, b->value)) == 0;
    if (a->value.end - a->value.first != b->value.end - b->value.first)
        return false;
    for (ours = a->value.first, theirs = b->value.first; ours < a->value.end; ours++, theirs++)
        if (!sketch_same_name(matching->left, ours, theirs) &&
            (!token_is(ours + 1, ".") || token_is(ours + 2, "*")))
            return false;
    return true;
}

/* Whether every column that is not the result's has the same name on both sides. */
static bool keeps_column_names(const Matching *matching) {
    const Sketch *left = matching->left, *right = matching->right;
    for (int i = 0; i < left->ctes.count; i++)
        if (!have_one_list(matching, left->ctes.items[i].columns, right->ctes.items[i].columns))
            return false;
    for (int i = 0; i < left->blocks.count; i++) {
        const SketchBlock *a = left->blocks.items[i], *b = right->blocks.items[i];
        for (int n = 0; a->bracket && n < a->items.count; n++)
            if (!have_one_label(matching, &a->items.items[n], &b->items.items[n]))
                return false;
        for (int n = 0; n < a->tables.count; n++) {
            const SketchTable *ours = &a->tables.items[n], *theirs = &b->tables.items[n];
            if (!have_one_list(matching, ours->columns, theirs->columns) ||
                (ours->name && ours->bracket && !ours->columns &&
                 !is_same_alias(left, ours->alias, theirs->alias)))
                return false;
        }
    }
    return true;
}

static bool match_aliases(Matching *matching) {
    const Sketch *left = matching->left, *right = matching->right;
    if (left->blocks.count != right->blocks.count || left->ctes.count != right->ctes.count)
        return false;
    for (int i = 0; i < left->blocks.count; i++) {
        const SketchBlock *a = left->blocks.items[i], *b = right->blocks.items[i];
        if (!have_one_shape(a, b))
            return false;
        matching->shows_names |= a->is_natural;
        for (int n = 0; n < a->items.count; n++)
            matching->is_renamed |=
                !is_same_alias(left, a->items.items[n].alias, b->items.items[n].alias);
        for (int n = 0; n < a->tables.count; n++)
            matching->is_renamed |=
                !is_same_alias(left, a->tables.items[n].alias, b->tables.items[n].alias);
    }
    return true;
}

/* Whether the token may use a name, or make data of one, in a way that is not followed here. */
static bool forbids_renaming(const Sketch *sketch, const Token *token) {
    const Dialect *dialect = sketch->catalog->dialect;
    const Token *before = sketch_before(sketch, token);
    if (token_is(token, "."))
        return before->kind == TOKEN_STRING || token[1].kind == TOKEN_STRING;
    /* The lexer takes the end of the slice [1:n] for a parameter. */
    if (token->kind == TOKEN_PARAMETER)
        return token->text[0] == ':' && dialect_has(dialect, HAS_ARRAYS) &&
               LIST_ANY(other, sketch->tokens, token_is(other, "["));
    /* SQLite calls a second column x "x:1", and MySQL drops the spaces before an alias. */
    return (token_may_be_name(token) || sketch_role(sketch, token) == ROLE_ALIAS) &&
           (strlen(token->text) >= LONGEST_NAME || strchr(token->text, ':') ||
            g_ascii_isspace(token->text[0]) ||
            (dialect_has(dialect, NAMES_HAVE_A_COLLATION) && !g_str_is_ascii(token->text)) ||
            (token_is(token, "U") && is_glued(sketch, token)) ||
            token_is_keyword_in(token, "xmlforest xmlattributes"));
}

/* The field of `(row).name` is a name that a derived table may have given. */
static bool selects_field(const Sketch *sketch, const Token *token) {
    const Token *before = sketch_before(sketch, token);
    return token_is(token, ".") && (token_is(before, ")") || token_is(before, "]"));
}

static bool allows_renaming(const Sketch *sketch) {
    return !sketch->hides_names &&
           !LIST_ANY(token, sketch->tokens, forbids_renaming(sketch, token));
}

bool sketches_are_alike(const Sketch *left, const Sketch *right) {
    Matching matching = {left, right};
    if (left->is_lost || right->is_lost || !match_aliases(&matching))
        return false;
    const Token *a = left->tokens.items, *b = right->tokens.items;
    for (; a->kind != TOKEN_END && b->kind != TOKEN_END;
         a = skip_aliases(left, a + 1), b = skip_aliases(right, b + 1)) {
        if (!match_tokens(&matching, a, b))
            return false;
        matching.shows_names |= selects_field(left, a);
    }
    return a->kind == b->kind &&
           (!matching.is_renamed || (allows_renaming(left) && allows_renaming(right))) &&
           (!matching.shows_names || keeps_column_names(&matching));
}
