#include "mutate/grammar.h"

#include "base/files.h"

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
    const char *name = grammar->symbols.items[symbol].name;
    return psql_word_in(name, strlen(name), names);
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

/* Past a comment, a string or a character of C; else past one byte. */
static const char *skip_one(const char *at) {
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (*at != '"' && *at != '\'')
        return at + 1;
    const char quote = *at++;
    while (*at && *at != quote)
        at += 1 + (at[0] == '\\' && at[1]);
    return at + (*at != '\0');
}

static const char *end_of_token(const char *at) {
    if (g_ascii_isalpha(*at) || *at == '%') {
        do
            at++;
        while (g_ascii_isalnum(*at) || *at == '_');
        return at;
    }
    for (int depth = 0; *at;) {
        depth += (*at == '{') - (*at == '}');
        at = skip_one(at);
        if (depth <= 0)
            break;
    }
    return at;
}

typedef struct {
    const char *text;
    int line;
} Word;

typedef LIST(Word) WordList;

/* The names, characters, punctuation and whole actions between the two `%%`. */
static WordList words_of_rules(Arena *arena, const char *source) {
    WordList words = {0};
    const char *start = strstr(source, "\n%%");
    int line = 1;
    for (const char *at = source, *end = NULL; start && *at; at = end) {
        end = at < start + 3 ? at + 1 : end_of_token(at);
        if (at > start + 3 && at[0] == '%' && at[1] == '%')
            break;
        if (at >= start + 3 && !g_ascii_isspace(*at) && *at != '/')
            LIST_PUSH(arena, &words, (Word){arena_strndup(arena, at, (size_t)(end - at)), line});
        for (const char *c = at; c < end; c++)
            line += *c == '\n';
    }
    return words;
}

static void open_rule(Grammar *grammar, int symbol, int line) {
    LIST_PUSH(grammar->arena, &grammar->symbols.items[symbol].rules, grammar->rules.count);
    LIST_PUSH(grammar->arena, &grammar->rules, (GrammarRule){symbol, .action = "", line, INT_MAX});
}

static void read_rules(Grammar *grammar, WordList words) {
    for (int i = 0; i < words.count; i++) {
        const Word *word = &words.items[i];
        int symbol = grammar_symbol(grammar, word->text);
        if (symbol >= 0 && i + 1 < words.count && strcmp(word[1].text, ":") == 0) {
            open_rule(grammar, symbol, word->line);
            continue;
        }
        if (grammar->rules.count == 0)
            continue;
        GrammarRule *rule = &grammar->rules.items[grammar->rules.count - 1];
        if (strcmp(word->text, "|") == 0) {
            open_rule(grammar, rule->symbol, word->line);
        } else if (strcmp(word->text, "%prec") == 0) {
            i++;
        } else if (word->text[0] == '{') {
            rule->action = arena_strdup(grammar->arena, word->text);
        } else if (symbol >= 0) {
            LIST_PUSH(grammar->arena, &rule->parts, symbol);
            LIST_PUSH(grammar->arena, &grammar->symbols.items[symbol].users,
                      grammar->rules.count - 1);
        }
    }
}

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

Grammar *grammar_load(const char *root) {
    g_autoptr(Arena) scratch = arena_new();
    const char *source = file_read(scratch, path_join(scratch, root, GRAMMAR_FILE));
    const char *generated =
        file_read(scratch, path_join(scratch, root, "src/backend/parser/gram.c"));
    const char *keywords =
        file_read(scratch, path_join(scratch, root, "src/include/parser/kwlist.h"));
    Arena *arena = arena_new();
    g_autoptr(Grammar) grammar = ARENA_NEW(arena, Grammar);
    *grammar = (Grammar){.by_name = g_hash_table_new(g_str_hash, g_str_equal),
                         .by_spelling = g_hash_table_new(g_str_hash, g_str_equal),
                         .arena = arena};
    if (!source || !generated || !keywords ||
        !(grammar->automaton = automaton_read(grammar, generated)))
        return NULL;
    spell_tokens(grammar, keywords);
    read_rules(grammar, words_of_rules(scratch, source));
    measure_heights(grammar);
    return automaton_match_rules(grammar->automaton, grammar) ? g_steal_pointer(&grammar) : NULL;
}

void grammar_free(Grammar *grammar) {
    if (!grammar)
        return;
    g_hash_table_unref(grammar->by_name);
    g_hash_table_unref(grammar->by_spelling);
    arena_free(grammar->arena);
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
