#include "reason/solver/automaton.h"

static void mark_live_states(Automaton *automaton) {
    AutomatonState *states = automaton->states.items;
    for (bool grew = true; grew;) {
        grew = false;
        for (int i = automaton->states.count - 1; i >= 0; i--)
            if (!states[i].is_live &&
                (states[i].accepts ||
                 ARRAY_ANY(next, states[i].next, SYMBOL_COUNT, states[*next].is_live)))
                grew = states[i].is_live = true;
    }
}

static void group_symbols(Automaton *automaton) {
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        int first = 0;
        while (first < symbol &&
               (automaton->alike[first] != first ||
                !LIST_ALL(state, automaton->states, state->next[first] == state->next[symbol])))
            first++;
        automaton->alike[symbol] = (uint8_t)first;
    }
}

const Automaton *automaton_build(Arena *arena, Recipe recipe) {
    Automaton *automaton = ARENA_NEW(arena, Automaton);
    Memory memories[MOST_STATES] = {recipe.start};
    int count = 1;
    for (int i = 0; i < count; i++) {
        AutomatonState state = {.accepts = recipe.accepts(recipe.context, &memories[i])};
        for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
            Memory next = recipe.read(recipe.context, &memories[i], symbol);
            /* Most symbols lead where the one before did. */
            const Memory *known = &memories[symbol > 0 ? state.next[symbol - 1] : 0];
            if (memcmp(known, &next, sizeof next) != 0)
                known =
                    ARRAY_FIND(memory, memories, count, memcmp(memory, &next, sizeof next) == 0);
            if (!known && count == MOST_STATES)
                return NULL;
            state.next[symbol] = (uint8_t)(known ? known - memories : count);
            if (!known)
                memories[count++] = next;
        }
        LIST_PUSH(arena, &automaton->states, state);
    }
    mark_live_states(automaton);
    group_symbols(automaton);
    return automaton;
}

/* A pattern remembers the set of its pieces that could be next. */

typedef struct {
    Pattern pattern;
    Memory *taken; /* for each piece, the symbols that it takes */
    bool truth;
} Matching;

static bool piece_takes(const Piece *piece, Collation collation, int symbol) {
    switch (piece->kind) {
    case PIECE_LITERAL:
        return symbol != SYMBOL_FOREIGN &&
               (symbol == piece->literal ||
                collation_equates(collation, (gunichar)symbol, (gunichar)piece->literal));
    case PIECE_SET:
        return (symbol != SYMBOL_FOREIGN && strchr(piece->members, symbol)) != piece->negated;
    default:
        return true;
    }
}

/* A run may be empty. Once it is reached, it can do all that the pieces before it could. */
static void reach_piece(Pattern pattern, Memory *reached, int index) {
    if (index < pattern.count && pattern.items[index].kind == PIECE_RUN)
        *reached = (Memory){0};
    for (; index < pattern.count && pattern.items[index].kind == PIECE_RUN; index++)
        memory_add(reached, index);
    memory_add(reached, index);
}

static Memory read_matching(const void *context, const Memory *before, int symbol) {
    const Matching *matching = context;
    Pattern pattern = matching->pattern;
    Memory after = {0};
    for (int i = 0; i < pattern.count; i++)
        if (memory_has(before, i) && memory_has(&matching->taken[i], symbol))
            reach_piece(pattern, &after, i + (pattern.items[i].kind != PIECE_RUN));
    return after;
}

static bool accepts_matching(const void *context, const Memory *memory) {
    const Matching *matching = context;
    return memory_has(memory, matching->pattern.count) == matching->truth;
}

const Automaton *automaton_matching(Arena *arena, Pattern pattern, Collation collation,
                                    bool truth) {
    if (pattern.count >= MOST_STATES)
        return NULL;
    Matching matching = {pattern, ARENA_ARRAY(arena, Memory, pattern.count), truth};
    for (int i = 0; i < pattern.count; i++)
        for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++)
            if (piece_takes(&pattern.items[i], collation, symbol))
                memory_add(&matching.taken[i], symbol);
    Recipe recipe = {.read = read_matching, accepts_matching, &matching};
    reach_piece(pattern, &recipe.start, 0);
    return automaton_build(arena, recipe);
}

/* A length remembers how many symbols it has read, until they are enough. */

typedef struct {
    int length;
    bool truth;
} Counting;

static Memory read_counting(const void *context, const Memory *before, G_GNUC_UNUSED int symbol) {
    const Counting *counting = context;
    return (Memory){{(uint8_t)MIN(before->bytes[0] + 1, counting->length)}};
}

static bool accepts_counting(const void *context, const Memory *memory) {
    const Counting *counting = context;
    return (memory->bytes[0] == counting->length) == counting->truth;
}

const Automaton *automaton_as_long(Arena *arena, int length, bool truth) {
    if (length >= MOST_STATES)
        return NULL;
    Counting counting = {MAX(length, 0), truth};
    return automaton_build(arena, (Recipe){.read = read_counting, accepts_counting, &counting});
}

/* A bound remembers how much of it has been read, or else on which side the text left it. */

typedef struct {
    const char *bound;
    bool or_equal;
    bool truth;
} Bounding;

enum { SIDE_OPEN, SIDE_BEFORE, SIDE_AFTER };

static Memory read_bounding(const void *context, const Memory *before, int symbol) {
    const Bounding *bounding = context;
    if (before->bytes[0] != SIDE_OPEN)
        return *before;
    int expected = (unsigned char)bounding->bound[before->bytes[1]];
    if (symbol == SYMBOL_FOREIGN || symbol > expected)
        return (Memory){{SIDE_AFTER}};
    return symbol < expected ? (Memory){{SIDE_BEFORE}}
                             : (Memory){{SIDE_OPEN, (uint8_t)(before->bytes[1] + 1)}};
}

static bool accepts_bounding(const void *context, const Memory *memory) {
    const Bounding *bounding = context;
    bool equal = memory->bytes[0] == SIDE_OPEN && bounding->bound[memory->bytes[1]] == '\0';
    return (memory->bytes[0] == SIDE_AFTER || (equal && bounding->or_equal)) == bounding->truth;
}

const Automaton *automaton_after(Arena *arena, const char *bound, bool or_equal, bool truth) {
    if (strlen(bound) >= MOST_STATES)
        return NULL;
    Bounding bounding = {bound, or_equal, truth};
    return automaton_build(arena, (Recipe){.read = read_bounding, accepts_bounding, &bounding});
}

int automaton_run(const Automaton *automaton, int state, const char *text) {
    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        int byte = (unsigned char)*text;
        state = automaton->states.items[state].next[byte < SYMBOL_COUNT ? byte : SYMBOL_FOREIGN];
    }
    return state;
}

bool automaton_takes(const Automaton *automaton, const char *text) {
    return !automaton || automaton->states.items[automaton_run(automaton, 0, text)].accepts;
}
