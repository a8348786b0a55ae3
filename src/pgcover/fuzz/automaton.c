/* Runs bison's LALR tables as its own skeleton does, but only to learn the structure. */
#include "base/regex.h"
#include "pgcover/fuzz/grammar.h"

struct Automaton {
    IntList pact, defact, pgoto, defgoto, table, check, r1, r2;
    int final_state;
    int token_count;
    int no_action;   /* in pact: take the default */
    int table_error; /* in table */
    int *rules;      /* from bison's numbers to the grammar's */
};

/* PostgreSQL's scanner looks ahead for these, and passes on a token named with _LA. */
static const char *const LOOKAHEADS[][3] = {
    {"not", "between in like ilike similar", "NOT_LA"},
    {"nulls", "first last", "NULLS_LA"},
    {"with", "time ordinality", "WITH_LA"},
    {"without", "time", "WITHOUT_LA"},
    {"format", "json", "FORMAT_LA"},
};

static const char *body_of(const char *code, const char *name) {
    g_autofree char *heading = g_strdup_printf(" %s[] =", name);
    const char *start = strstr(code, heading);
    return start ? strchr(start, '{') : NULL;
}

static IntList read_array(Arena *arena, const char *code, const char *name) {
    IntList numbers = {0};
    for (const char *at = body_of(code, name); at && (*at == '{' || *at == ',');) {
        char *end = NULL;
        LIST_PUSH(arena, &numbers, (int)strtol(at + 1, &end, 10));
        at = end + strspn(end, " \n");
    }
    return numbers;
}

static int read_macro(const char *code, const char *name) {
    g_autofree char *heading = g_strdup_printf("#define %s ", name);
    const char *at = strstr(code, heading);
    return at ? (int)strtol(at + strlen(heading) + strspn(at + strlen(heading), " ("), NULL, 10)
              : 0;
}

static void read_names(Grammar *grammar, const char *code) {
    Arena *arena = grammar->arena;
    TextList names = regex_find_all(arena, body_of(code, "yytname") ?: "",
                                    "\\G[{,]\\s*\"((?:\\\\.|[^\"\\\\])*)\"");
    LIST_FOREACH (name, names)
        LIST_PUSH(arena, &grammar->symbols, (GrammarSymbol){*name});
}

Automaton *automaton_read(Grammar *grammar, const char *generated) {
    Arena *arena = grammar->arena;
    Automaton *automaton = ARENA_MAKE(
        arena, Automaton, read_array(arena, generated, "yypact"),
        read_array(arena, generated, "yydefact"), read_array(arena, generated, "yypgoto"),
        read_array(arena, generated, "yydefgoto"), read_array(arena, generated, "yytable"),
        read_array(arena, generated, "yycheck"), read_array(arena, generated, "yyr1"),
        read_array(arena, generated, "yyr2"), read_macro(generated, "YYFINAL"),
        read_macro(generated, "YYNTOKENS"), read_macro(generated, "YYPACT_NINF"),
        read_macro(generated, "YYTABLE_NINF"));
    read_names(grammar, generated);
    bool whole = automaton->pact.count > 0 && automaton->pact.count == automaton->defact.count &&
                 automaton->table.count == automaton->check.count &&
                 automaton->r1.count == automaton->r2.count &&
                 automaton->pgoto.count == automaton->defgoto.count &&
                 automaton->token_count + automaton->pgoto.count == grammar->symbols.count;
    return whole ? automaton : NULL;
}

/* Both list a symbol's rules in the same order. Bison's first two are its own. */
bool automaton_match_rules(Automaton *automaton, const Grammar *grammar) {
    automaton->rules = ARENA_ARRAY(grammar->arena, int, automaton->r1.count);
    g_autofree int *seen = g_new0(int, grammar->symbols.count);
    for (int number = 2; number < automaton->r1.count; number++) {
        int symbol = automaton->r1.items[number];
        IntList rules = grammar->symbols.items[symbol].rules;
        if (seen[symbol] == rules.count)
            return false;
        automaton->rules[number] = rules.items[seen[symbol]++];
    }
    return true;
}

static int spelt(const Grammar *grammar, const char *spelling, const char *otherwise) {
    int symbol = GPOINTER_TO_INT(g_hash_table_lookup(grammar->by_spelling, spelling)) - 1;
    return symbol >= 0 ? symbol : grammar_symbol(grammar, otherwise);
}

static int symbol_of(Arena *arena, const Grammar *grammar, const PsqlStatement *statement,
                     int index) {
    if (index == statement->tokens.count)
        return 0;
    PsqlToken token = statement->tokens.items[index];
    for (size_t i = 0; token.kind == PSQL_WORD && i < G_N_ELEMENTS(LOOKAHEADS); i++)
        if (statement_at(statement, index, LOOKAHEADS[i][0]) &&
            statement_at(statement, index + 1, LOOKAHEADS[i][1]) &&
            grammar_symbol(grammar, LOOKAHEADS[i][2]) >= 0)
            return grammar_symbol(grammar, LOOKAHEADS[i][2]);
    switch (token.kind) {
    case PSQL_WORD:
        return spelt(grammar, statement_value(arena, statement, index), "IDENT");
    case PSQL_QUOTED_NAME:
        return grammar_symbol(grammar, "IDENT");
    case PSQL_STRING:
        return grammar_symbol(grammar, token.quoting == PSQL_BITS ? "BCONST" : "SCONST");
    case PSQL_NUMBER:
        return grammar_symbol(grammar,
                              g_ascii_string_to_signed(statement_value(arena, statement, index), 10,
                                                       0, G_MAXINT32, NULL, NULL)
                                  ? "ICONST"
                                  : "FCONST");
    case PSQL_PARAMETER:
        return grammar_symbol(grammar, "PARAM");
    case PSQL_OPERATOR:
    case PSQL_PUNCTUATION:
        return spelt(grammar, statement_value(arena, statement, index), "Op");
    default:
        return -1;
    }
}

/* Positive to shift to a state, negative to reduce by a rule, and 0 for an error. */
static int action_for(const Automaton *automaton, int state, int symbol) {
    int index = automaton->pact.items[state] + symbol;
    if (automaton->pact.items[state] == automaton->no_action || index < 0 ||
        index >= automaton->check.count || automaton->check.items[index] != symbol)
        return -automaton->defact.items[state];
    return automaton->table.items[index] == automaton->table_error ? 0
                                                                   : automaton->table.items[index];
}

static int state_after(const Automaton *automaton, int state, int symbol) {
    int own = symbol - automaton->token_count;
    int index = automaton->pgoto.items[own] + state;
    return index >= 0 && index < automaton->check.count && automaton->check.items[index] == state
               ? automaton->table.items[index]
               : automaton->defgoto.items[own];
}

typedef struct {
    int state;
    int start;
    int phrase; /* -1 for a token */
} Frame;

typedef LIST(Frame) Stack;

static void reduce(Arena *arena, const Automaton *automaton, int number, int position, Stack *stack,
                   Parse *parse) {
    int symbol = automaton->r1.items[number];
    LIST_PUSH(arena, &parse->phrases,
              (Phrase){automaton->rules[number], symbol, position, position, -1});
    Phrase *phrase = &parse->phrases.items[parse->phrases.count - 1];
    for (int i = 0; i < automaton->r2.items[number]; i++) {
        Frame part = stack->items[--stack->count];
        phrase->start = part.start;
        if (part.phrase < 0)
            parse->owners[part.start] = parse->phrases.count - 1;
        else
            parse->phrases.items[part.phrase].parent = parse->phrases.count - 1;
    }
    LIST_PUSH(arena, stack,
              (Frame){state_after(automaton, stack->items[stack->count - 1].state, symbol),
                      phrase->start, parse->phrases.count - 1});
}

/* A shift-reduce loop, in which each reduction makes a phrase. Symbol 0 is the end of the input. */
Parse grammar_parse(Arena *arena, const Grammar *grammar, const char *text) {
    const Automaton *automaton = grammar->automaton;
    Parse parse = {statement_read(arena, text)};
    parse.owners = ARENA_ARRAY(arena, int, parse.statement.tokens.count + 1);
    Stack stack = {0};
    LIST_PUSH(arena, &stack, (Frame){0});
    int position = 0;
    for (int symbol = symbol_of(arena, grammar, &parse.statement, 0); symbol >= 0;) {
        int action = action_for(automaton, stack.items[stack.count - 1].state, symbol);
        if (action == automaton->final_state)
            return parse;
        if (action == 0 || (action > 0 && symbol == 0))
            break;
        if (action < 0) {
            reduce(arena, automaton, -action, position, &stack, &parse);
            continue;
        }
        LIST_PUSH(arena, &stack, (Frame){action, position++, -1});
        symbol = symbol_of(arena, grammar, &parse.statement, position);
    }
    parse.phrases.count = 0;
    return parse;
}
