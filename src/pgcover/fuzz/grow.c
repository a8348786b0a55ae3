/* Writes SQL from the grammar. Where a test has used a rule, its phrase is often taken instead. */
#include "pgcover/fuzz/mutator.h"

#include "base/words.h"
#include "pgcover/psql/quote.h"

#include <limits.h>

/* Rules are picked freely down to the first depth. The second ends any recursion that is left. */
enum { USUAL_DEPTH = 4, DEEPEST = 40 };

#define NAME_SYMBOLS                                                                   \
    "ColId ColLabel name any_name IDENT type_function_name NonReservedWord attr_name " \
    "BareColLabel index_name"
#define COLUMN_SYMBOLS \
    "columnref columnElem index_elem part_elem set_target insert_column_item stats_param"
#define BUILT_IN_SYMBOLS                                                                        \
    "func_name GenericType def_elem reloption_elem var_name var_value generic_option_name "     \
    "opt_class access_method_clause extract_arg NonReservedWord_or_Sconst explain_option_name " \
    "utility_option_name vac_analyze_option_name copy_generic_opt_elem privilege"

typedef struct {
    Mutator *mutator;
    const Grammar *grammar;
    TextList words;
    int wanted_rule;
    const int *depths; /* towards its symbol */
} Grower;

static void say(Grower *grower, const char *word) {
    if (*word)
        LIST_PUSH(grower->mutator->arena, &grower->words, word);
}

static const char *name_here(Grower *grower) {
    Mutator *mutator = grower->mutator;
    const TextList *words = &grower->words;
    if (words->count > 0 && words->count < 5 &&
        g_ascii_strcasecmp(words->items[0], "create") == 0 &&
        g_ascii_strcasecmp(words->items[words->count - 1], "on") != 0 &&
        mutator_chance(mutator, 85))
        return mutator_choice(mutator, "x|y|z");
    const char *clue = mutator->hints->texts.count > 0 && mutator_chance(mutator, 20)
                           ? PICK(mutator, mutator->hints->texts)
                           : "";
    if (*clue)
        return psql_quote_name(mutator->arena, clue);
    const char *before = words->count > 0 ? words->items[words->count - 1] : "(";
    if (words->count > 2 && g_ascii_strcasecmp(before, "exists") == 0)
        before = words->items[words->count - 3];
    return mutator_name(mutator, kind_after(before));
}

static const char *relation_here(Grower *grower) {
    const TextList *words = &grower->words;
    const char *kind = words->count > 0 ? kind_after(words->items[words->count - 1]) : NULL;
    return kind && mutator_chance(grower->mutator, 90) && strcmp(kind, "column") != 0
               ? name_here(grower)
               : mutator_name(grower->mutator, "table");
}

/* What the grammar alone would fill with nonsense. NULL for the rest. */
static const char *sensible(Grower *grower, int symbol) {
    Mutator *mutator = grower->mutator;
    const Grammar *grammar = grower->grammar;
    if (grammar_symbol_in(grammar, symbol, NAME_SYMBOLS))
        return name_here(grower);
    if (grammar_symbol_in(grammar, symbol, "qualified_name"))
        return relation_here(grower);
    if (grammar_symbol_in(grammar, symbol, "columnref"))
        return mutator_operand(mutator);
    if (grammar_symbol_in(grammar, symbol, "columnElem"))
        return mutator_name(mutator, "column");
    if (grammar_symbol_in(grammar, symbol, "RoleSpec"))
        return mutator_name(mutator, "role");
    if (grammar_symbol_in(grammar, symbol, "func_name"))
        return mutator_name(mutator, "function");
    if (grammar_symbol_in(grammar, symbol, "Typename SimpleTypename func_type") &&
        mutator_chance(mutator, 85))
        return mutator_name(mutator, "type");
    if (grammar_symbol_in(grammar, symbol, "a_expr b_expr c_expr") && mutator_chance(mutator, 60))
        return mutator_chance(mutator, 55) ? mutator_operand(mutator)
                                           : mutator_value(mutator, mutator->column_type);
    if (grammar->symbols.items[symbol].rules.count > 0)
        return NULL;
    if (grammar_symbol_in(grammar, symbol, "ICONST FCONST")) {
        const char *number = mutator_number(mutator);
        return number + (*number == '-');
    }
    if (grammar_symbol_in(grammar, symbol, "SCONST"))
        return psql_quote_literal(mutator->arena, mutator_text(mutator));
    if (grammar_symbol_in(grammar, symbol, "Op"))
        return mutator_chance(mutator, 20) ? "||" : mutator_choice(mutator, "~|@>|&&|->|<->|#|<<");
    return grammar_symbol_in(grammar, symbol, "PARAM")           ? "$1"
           : grammar_symbol_in(grammar, symbol, "BCONST XCONST") ? "B'101'"
                                                                 : NULL;
}

static bool borrow(Grower *grower, int rule) {
    Mutator *mutator = grower->mutator;
    TextList donors = mutator->dict->donors[rule];
    if (donors.count == 0)
        return false;
    Parse parse =
        grammar_parse(mutator->arena, grower->grammar, mutator_favourite(mutator, donors));
    const Phrase *picked = NULL;
    int seen = 0;
    LIST_FOREACH (phrase, parse.phrases)
        if (phrase->rule == rule && random_below(mutator->random, ++seen) == 0)
            picked = phrase;
    if (picked)
        say(grower, mutator_rebind(mutator, &parse, picked));
    return picked != NULL;
}

/* The part of a rule that leads on towards the wanted rule; or -1. */
static int leading_part(const Grower *grower, const GrammarRule *rule) {
    for (int i = 0; i < rule->parts.count; i++)
        if (grower->depths[rule->parts.items[i]] < grower->depths[rule->symbol])
            return i;
    return -1;
}

/* Deep down, only the rules that end soonest. */
static int pick_rule(Grower *grower, int symbol, int depth, bool leading) {
    const GrammarSymbol *own = &grower->grammar->symbols.items[symbol];
    int picked = own->rules.items[0];
    int seen = 0;
    bool shortest = depth > 0 && (depth >= USUAL_DEPTH || mutator_chance(grower->mutator, 45));
    LIST_FOREACH (index, own->rules) {
        const GrammarRule *rule = &grower->grammar->rules.items[*index];
        bool fits = leading    ? leading_part(grower, rule) >= 0
                    : shortest ? rule->height == own->height
                               : depth > 0 || rule->parts.count > 0;
        if (fits && random_below(grower->mutator->random, ++seen) == 0)
            picked = *index;
    }
    return picked;
}

static void grow(Grower *grower, int symbol, int depth, bool leading) {
    const GrammarSymbol *own = &grower->grammar->symbols.items[symbol];
    bool arrived = leading && grower->depths[symbol] == 0;
    const char *text = own->spelling || leading ? NULL : sensible(grower, symbol);
    if (text || own->rules.count == 0 || depth > DEEPEST) {
        g_autofree char *keyword = own->spelling ? g_ascii_strup(own->spelling, -1) : NULL;
        say(grower, text ?: arena_strdup(grower->mutator->arena, keyword ?: ""));
        return;
    }
    leading &= !arrived;
    int index = arrived ? grower->wanted_rule : pick_rule(grower, symbol, depth, leading);
    const GrammarRule *rule = &grower->grammar->rules.items[index];
    if (!leading && rule->parts.count > 0 && mutator_chance(grower->mutator, arrived ? 45 : 65) &&
        borrow(grower, index))
        return;
    int lead = leading ? leading_part(grower, rule) : -1;
    for (int i = 0; i < rule->parts.count; i++)
        grow(grower, rule->parts.items[i], i == lead ? depth : depth + 1, i == lead);
}

static const char *joined(Arena *arena, TextList words) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < words.count; i++) {
        bool tight =
            i == 0 || strchr(",)].", words.items[i][0]) || strchr("([.", text->str[text->len - 1]);
        g_string_append_printf(text, "%s%s", tight ? "" : " ", words.items[i]);
    }
    return arena_strdup(arena, text->str);
}

const char *mutator_grow(Mutator *mutator, int symbol, int wanted_rule) {
    const Grammar *grammar = mutator->dict->grammar;
    Grower grower = {mutator, grammar, .wanted_rule = wanted_rule};
    if (wanted_rule != NO_RULE)
        grower.depths =
            grammar_depths(mutator->arena, grammar, grammar->rules.items[wanted_rule].symbol);
    grow(&grower, symbol, 0, wanted_rule != NO_RULE && grower.depths[symbol] != INT_MAX);
    return joined(mutator->arena, grower.words);
}

/* The kind of object that a token names, if it is one that a test made. */
static const char *kind_of_token(Mutator *mutator, const Parse *parse, int token) {
    const Grammar *grammar = mutator->dict->grammar;
    const PsqlStatement *statement = &parse->statement;
    const Phrase *phrase = &parse->phrases.items[parse->owners[token]];
    if (grammar_symbol_in(grammar, phrase->symbol, "unreserved_keyword col_name_keyword"))
        phrase = &parse->phrases.items[phrase->parent];
    if (!grammar_symbol_in(grammar, phrase->symbol, NAME_SYMBOLS) ||
        !statement_has_name_at(statement, token))
        return NULL;
    const char *kind = kind_after(statement_value(mutator->arena, statement, token - 1));
    for (int height = 0; height < 3 && phrase->parent >= 0; height++) {
        phrase = &parse->phrases.items[phrase->parent];
        if (grammar_symbol_in(grammar, phrase->symbol,
                              BUILT_IN_SYMBOLS
                              " columnDef alias_clause common_table_expr func_arg"))
            return NULL;
        if (grammar_symbol_in(grammar, phrase->symbol, COLUMN_SYMBOLS " qualified_name") &&
            statement_at(statement, token + 1, "."))
            return statement_at(statement, token, "information_schema") ? NULL : "qualifier";
        if (grammar_symbol_in(grammar, phrase->symbol, COLUMN_SYMBOLS))
            return phrase->end - phrase->start == 1 &&
                           grammar_symbol_in(grammar, phrase->symbol, "columnref")
                       ? "operand"
                       : "column";
        if (grammar_symbol_in(grammar, phrase->symbol, "qualified_name") &&
            statement_at(statement, token - 2, "information_schema"))
            return NULL;
        if (grammar_symbol_in(grammar, phrase->symbol, "qualified_name"))
            kind = kind && strcmp(kind, "column") != 0 ? kind : "table";
    }
    bool is_new = statement_at(statement, 0, "create") && token < 5 &&
                  !statement_at(statement, token - 1, "on");
    return is_new || (kind && keyword_in(kind, "method language collation")) ? NULL : kind;
}

static const char *name_of_kind(Mutator *mutator, const char *kind) {
    return strcmp(kind, "operand") == 0 ? mutator_operand(mutator) : mutator_name(mutator, kind);
}

const char *mutator_rebind(Mutator *mutator, const Parse *parse, const Phrase *phrase) {
    Arena *arena = mutator->arena;
    const PsqlStatement *statement = &parse->statement;
    int count = phrase->end - phrase->start;
    const char **kinds = ARENA_ARRAY(arena, const char *, count);
    g_autoptr(GHashTable) renamed = g_hash_table_new(g_str_hash, g_str_equal);
    /* The phrase's own aliases and common tables keep their names. */
    for (int i = 0; i < count; i++) {
        kinds[i] = kind_of_token(mutator, parse, phrase->start + i);
        const char *name =
            statement_slice(arena, statement, phrase->start + i, phrase->start + i + 1);
        if (!kinds[i] && statement_has_name_at(statement, phrase->start + i))
            g_hash_table_insert(renamed, (char *)name, (char *)name);
    }
    /* Tables first, since the columns must be theirs. */
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < count; i++) {
            const char *name =
                statement_slice(arena, statement, phrase->start + i, phrase->start + i + 1);
            if (kinds[i] && (strcmp(kinds[i], "table") == 0) == (pass == 0) &&
                strcmp(kinds[i], "qualifier") != 0 && !g_hash_table_contains(renamed, name) &&
                !g_str_has_prefix(name, "pg_"))
                g_hash_table_insert(renamed, (char *)name, (char *)name_of_kind(mutator, kinds[i]));
        }
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        int token = phrase->start + i;
        const char *word = statement_slice(arena, statement, token, token + 1);
        const char *other = kinds[i] ? g_hash_table_lookup(renamed, word) : NULL;
        if (i > 0 &&
            statement->tokens.items[token].span.start > statement->tokens.items[token - 1].span.end)
            g_string_append_c(text, ' ');
        if (!other && g_strcmp0(kinds[i], "qualifier") == 0 &&
            !keyword_in(word, "new old excluded"))
            i++; /* and its dot */
        else
            g_string_append(text, other ?: word);
    }
    return arena_strdup(arena, text->str);
}
