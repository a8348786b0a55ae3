/* A search, breadth first, of the states that several automata can be in at once. */
#include "reason/solver/automaton.h"

/* Patterns that people write need a few hundred. This many take some milliseconds. */
enum { MOST_VISITS = 20000 };

/* It has no case, and no collation equates it with an ASCII character. */
static const char FOREIGN_SAMPLE[] = "¤";

typedef struct Visit {
    const struct Visit *before;
    int symbol; /* that led here */
    int count;
    uint8_t states[];
} Visit;

typedef struct {
    Arena *arena;
    AutomatonList automata;
    GHashTable *seen;
    LIST(Visit *) queue;
    Visit *spare;
} Search;

static guint visit_hash(const void *key) {
    const Visit *visit = key;
    guint hash = 0;
    for (int i = 0; i < visit->count; i++)
        hash = hash * 31 + visit->states[i];
    return hash;
}

static gboolean visit_equal(const void *a, const void *b) {
    const Visit *x = a, *y = b;
    return memcmp(x->states, y->states, (size_t)x->count) == 0;
}

static int symbol_rank(int symbol) {
    return g_ascii_islower(symbol)   ? 0
           : g_ascii_isalnum(symbol) ? 1
           : g_ascii_isgraph(symbol) ? 2
           : g_ascii_isprint(symbol) ? 3
                                     : 4;
}

/* One of each kind of symbol that the automata tell apart, the most readable first. */
static IntList symbols_to_try(const Search *search, bool with_foreign) {
    IntList symbols = {0};
    for (int rank = 0; rank <= symbol_rank('\n'); rank++)
        for (int symbol = 1; symbol < SYMBOL_COUNT; symbol++)
            if (symbol_rank(symbol) == rank &&
                !LIST_ANY(known, symbols,
                          LIST_ALL(each, search->automata,
                                   (*each)->alike[*known] == (*each)->alike[symbol])))
                LIST_PUSH(search->arena, &symbols, symbol);
    if (with_foreign)
        LIST_PUSH(search->arena, &symbols, SYMBOL_FOREIGN);
    return symbols;
}

static const AutomatonState *state_in(const Search *search, const Visit *visit, int index) {
    return &search->automata.items[index]->states.items[visit->states[index]];
}

/* With no `before`, the start. */
static void enqueue(Search *search, const Visit *before, int symbol) {
    int count = search->automata.count;
    if (!search->spare)
        search->spare = arena_alloc(search->arena, sizeof(Visit) + (size_t)count);
    Visit *visit = search->spare;
    *visit = (Visit){before, symbol, count};
    for (int i = 0; i < count; i++) {
        visit->states[i] = before ? state_in(search, before, i)->next[symbol] : 0;
        if (!state_in(search, visit, i)->is_live)
            return;
    }
    if (g_hash_table_contains(search->seen, visit))
        return;
    g_hash_table_add(search->seen, visit);
    LIST_PUSH(search->arena, &search->queue, g_steal_pointer(&search->spare));
}

static bool all_accept(const Search *search, const Visit *visit) {
    for (int i = 0; i < visit->count; i++)
        if (!state_in(search, visit, i)->accepts)
            return false;
    return true;
}

static const char *text_up_to(Arena *arena, const Visit *visit) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (; visit->before; visit = visit->before)
        g_string_prepend(text, visit->symbol == SYMBOL_FOREIGN ? FOREIGN_SAMPLE
                                                               : (char[]){(char)visit->symbol, 0});
    return arena_strdup(arena, text->str);
}

static TextSearch search_with(Arena *arena, AutomatonList automata, bool with_foreign,
                              const char **text) {
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(visit_hash, visit_equal);
    Search search = {scratch, .seen = seen};
    LIST_FOREACH (automaton, automata)
        if (*automaton)
            LIST_PUSH(scratch, &search.automata, *automaton);
    IntList symbols = symbols_to_try(&search, with_foreign);
    enqueue(&search, NULL, 0);
    for (int i = 0; i < search.queue.count; i++) {
        const Visit *visit = search.queue.items[i];
        if (all_accept(&search, visit)) {
            *text = text_up_to(arena, visit);
            return TEXT_FOUND;
        }
        if (search.queue.count > MOST_VISITS)
            return TEXT_UNKNOWN;
        LIST_FOREACH (symbol, symbols)
            enqueue(&search, visit, *symbol);
    }
    return TEXT_IMPOSSIBLE;
}

TextSearch automata_search_ascii(Arena *arena, AutomatonList automata, const char **text) {
    return search_with(arena, automata, false, text);
}

TextSearch automata_search(Arena *arena, AutomatonList automata, const char **text) {
    TextSearch in_ascii = automata_search_ascii(arena, automata, text);
    return in_ascii == TEXT_IMPOSSIBLE ? search_with(arena, automata, true, text) : in_ascii;
}
