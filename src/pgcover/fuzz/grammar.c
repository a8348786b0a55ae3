#include "pgcover/fuzz/grammar.h"

#include "base/files.h"
#include "base/words.h"
#include "pgcover/patch/text.h"
#include "pgcover/patch/token.h"

#include <limits.h>

/* Tokens whose names do not show how they are written, and that are not in the list of keywords. */
static const char *const SPELLINGS[][2] = {
    {"TYPECAST", "::"},    {"DOT_DOT", ".."},    {"COLON_EQUALS", ":="},   {"EQUALS_GREATER", "=>"},
    {"LESS_EQUALS", "<="}, {"NOT_EQUALS", "<>"}, {"GREATER_EQUALS", ">="}, {"NOT_EQUALS", "!="},
};

int grammar_symbol(const Grammar *grammar, const char *name) {
    return GPOINTER_TO_INT(g_hash_table_lookup(grammar->by_name, name)) - 1;
}

bool grammar_symbol_in(const Grammar *grammar, int symbol, const char *names) {
    return keyword_in(grammar->symbols.items[symbol].name, names);
}

static void spell(Grammar *grammar, const char *name, const char *spelling) {
    int symbol = grammar_symbol(grammar, name);
    if (symbol < 0)
        return;
    spelling = arena_strdup(grammar->arena, spelling);
    g_hash_table_insert(grammar->by_spelling, (char *)spelling, GINT_TO_POINTER(symbol + 1));
    grammar->symbols.items[symbol].spelling = spelling;
}

static void spell_tokens(Grammar *grammar, const char *keywords) {
    for (int i = 0; i < grammar->symbols.count; i++) {
        GrammarSymbol *symbol = &grammar->symbols.items[i];
        g_hash_table_insert(grammar->by_name, (char *)symbol->name, GINT_TO_POINTER(i + 1));
        if (symbol->name[0] == '\'')
            spell(grammar, symbol->name, (char[]){symbol->name[1], '\0'});
        else if (g_str_has_suffix(symbol->name, "_LA"))
            symbol->spelling =
                arena_strndup(grammar->arena, symbol->name, strlen(symbol->name) - strlen("_LA"));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS); i++)
        spell(grammar, SPELLINGS[i][0], SPELLINGS[i][1]);
    for (const char *at = keywords; (at = strstr(at, "\nPG_KEYWORD(")); at++) {
        char word[64];
        char name[64];
        if (sscanf(at, " PG_KEYWORD(\"%63[^\"]\", %63[^,]", word, name) == 2)
            spell(grammar, name, word);
    }
}

static void open_rule(Grammar *grammar, int symbol, int line) {
    LIST_PUSH(grammar->arena, &grammar->symbols.items[symbol].rules, grammar->rules.count);
    LIST_PUSH(grammar->arena, &grammar->rules, (GrammarRule){symbol, .action = "", line, INT_MAX});
}

/* Between its two `%%`, a grammar is made of the tokens of C. */
static void read_rules(Grammar *grammar, const char *source) {
    const char *start = strstr(source, "\n%%");
    CLexer lexer = {start ? start + strlen("\n%%") : "", 1};
    for (const char *at = source; start && at < lexer.at; at++)
        lexer.line += *at == '\n';
    for (CToken token; (token = c_next(&lexer)).kind != C_END && !text_after(token.start, "%%");) {
        g_autofree char *name = g_strndup(token.start, token.length);
        int symbol = grammar_symbol(grammar, name);
        if (symbol >= 0 && c_is(c_peek(lexer), ":")) {
            open_rule(grammar, symbol, token.line);
            continue;
        }
        if (grammar->rules.count == 0)
            continue;
        GrammarRule *rule = &grammar->rules.items[grammar->rules.count - 1];
        if (c_is(token, "|")) {
            open_rule(grammar, rule->symbol, token.line);
        } else if (c_is(token, "%")) {
            if (c_is(c_next(&lexer), "prec"))
                c_next(&lexer);
        } else if (c_is(token, "{")) {
            c_skip_to(&lexer, "}");
            rule->action = arena_strndup(grammar->arena, token.start, lexer.at - token.start);
        } else if (symbol >= 0) {
            LIST_PUSH(grammar->arena, &rule->parts, symbol);
            LIST_PUSH(grammar->arena, &grammar->symbols.items[symbol].users,
                      grammar->rules.count - 1);
        }
    }
}

/* Heights only fall, so repeating until none does finds the least, recursive rules included. */
static void measure_heights(Grammar *grammar) {
    LIST_FOREACH (symbol, grammar->symbols)
        symbol->height = symbol->rules.count > 0 ? INT_MAX : 0;
    for (bool changed = true; changed;) {
        changed = false;
        LIST_FOREACH (rule, grammar->rules) {
            int highest = 0;
            LIST_FOREACH (part, rule->parts)
                highest = MAX(highest, grammar->symbols.items[*part].height);
            if (highest >= rule->height - 1)
                continue;
            GrammarSymbol *symbol = &grammar->symbols.items[rule->symbol];
            rule->height = highest + 1;
            symbol->height = MIN(symbol->height, rule->height);
            changed = true;
        }
    }
}

Grammar *grammar_load(Arena *parent, const char *root) {
    g_autoptr(Arena) scratch = arena_new();
    const char *source = file_read(scratch, path_join(scratch, root, GRAMMAR_FILE));
    const char *generated =
        file_read(scratch, path_join(scratch, root, "src/backend/parser/gram.c"));
    const char *keywords =
        file_read(scratch, path_join(scratch, root, "src/include/parser/kwlist.h"));
    Arena *arena = arena_new_child(parent);
    Grammar *grammar =
        ARENA_MAKE(arena, Grammar, .by_name = arena_new_table(arena, g_str_hash, g_str_equal),
                   .by_spelling = arena_new_table(arena, g_str_hash, g_str_equal), .arena = arena);
    if (!source || !generated || !keywords ||
        !(grammar->automaton = automaton_read(grammar, generated)))
        return NULL;
    spell_tokens(grammar, keywords);
    read_rules(grammar, source);
    measure_heights(grammar);
    return automaton_match_rules(grammar->automaton, grammar) ? grammar : NULL;
}

int *grammar_depths(Arena *arena, const Grammar *grammar, int symbol) {
    int *depths = ARENA_ARRAY(arena, int, grammar->symbols.count);
    for (int i = 0; i < grammar->symbols.count; i++)
        depths[i] = i == symbol ? 0 : INT_MAX;
    IntList queue = {0};
    LIST_PUSH(arena, &queue, symbol);
    for (int next = 0; next < queue.count; next++) {
        int inner = queue.items[next];
        LIST_FOREACH (user, grammar->symbols.items[inner].users) {
            int outer = grammar->rules.items[*user].symbol;
            if (depths[outer] != INT_MAX)
                continue;
            depths[outer] = depths[inner] + 1;
            LIST_PUSH(arena, &queue, outer);
        }
    }
    return depths;
}
