#include "reason/solver/text_step.h"

#include "sql/function/traits.h"

/* Each recipe follows the automaton of the results while it reads the step's argument. */
typedef struct {
    const TextStep *step;
    const Automaton *results;
} Undoing;

static uint8_t next_of(const Undoing *undoing, int state, int symbol) {
    return undoing->results->states.items[state].next[symbol];
}

static bool accepts_at(const Undoing *undoing, int state) {
    return undoing->results->states.items[state].accepts;
}

/* A change of characters remembers the set of states that the results may be in. */

static void add_reachable(const Undoing *undoing, Memory *set, int state) {
    if (memory_has(set, state))
        return;
    memory_add(set, state);
    for (int symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        add_reachable(undoing, set, next_of(undoing, state, symbol));
}

static Memory read_changed(const void *context, const Memory *before, int symbol) {
    const Undoing *undoing = context;
    StepKind kind = undoing->step->kind;
    ForeignFate fate = symbol == SYMBOL_FOREIGN ? undoing->step->foreign : FOREIGN_STAYS;
    int changed = kind == STEP_LOWER   ? g_ascii_tolower((char)symbol)
                  : kind == STEP_UPPER ? g_ascii_toupper((char)symbol)
                                       : symbol;
    Memory after = {0};
    for (int state = 0; state < undoing->results->states.count; state++) {
        if (!memory_has(before, state))
            continue;
        for (int any = 0; fate == FOREIGN_TO_ANY_TEXT && any < SYMBOL_COUNT; any++)
            add_reachable(undoing, &after, next_of(undoing, state, any));
        for (int any = 0; fate == FOREIGN_TO_ANY_CHARACTER && any < SYMBOL_COUNT; any++)
            memory_add(&after, next_of(undoing, state, any));
        memory_add(&after, next_of(undoing, state, changed));
    }
    return after;
}

static bool accepts_changed(const void *context, const Memory *memory) {
    const Undoing *undoing = context;
    for (int state = 0; state < undoing->results->states.count; state++)
        if (memory_has(memory, state) && accepts_at(undoing, state))
            return true;
    return false;
}

/* The others keep the state of the result so far in their first byte. */

static bool accepts_first(const void *context, const Memory *memory) {
    return accepts_at(context, memory->bytes[0]);
}

static Memory read_wrapped(const void *context, const Memory *before, int symbol) {
    return (Memory){{next_of(context, before->bytes[0], symbol)}};
}

static bool accepts_wrapped(const void *context, const Memory *memory) {
    const Undoing *undoing = context;
    return accepts_at(undoing,
                      automaton_run(undoing->results, memory->bytes[0], undoing->step->after));
}

/* The second byte counts the characters, for as long as that matters. */
static Memory read_sliced(const void *context, const Memory *before, int symbol) {
    const TextStep *step = ((const Undoing *)context)->step;
    Memory after = *before;
    int position = before->bytes[1];
    bool before_end = position < step->skipped + MAX(step->count, 0);
    if (position >= step->skipped && (before_end || step->count < 0))
        after.bytes[0] = next_of(context, before->bytes[0], symbol);
    after.bytes[1] += before_end;
    return after;
}

/* Byte n is the state after the last `count` - n characters, or all if there are fewer. */
static Memory read_tail(const void *context, const Memory *before, int symbol) {
    const Undoing *undoing = context;
    Memory after = {0};
    for (int n = 0; n < undoing->step->count; n++)
        after.bytes[n] = next_of(undoing, before->bytes[n + 1], symbol);
    return after;
}

/* The second byte is the state with the spaces at the end, and the third whether text has begun. */
static Memory read_trimmed(const void *context, const Memory *before, int symbol) {
    const TextStep *step = ((const Undoing *)context)->step;
    if (symbol == ' ' && step->trims_start && !before->bytes[2])
        return *before;
    uint8_t next = next_of(context, before->bytes[1], symbol);
    return (Memory){{symbol == ' ' && step->trims_end ? before->bytes[0] : next, next, true}};
}

const Automaton *text_step_undo(Arena *arena, const TextStep *step, const Automaton *results) {
    if (!results)
        return NULL;
    Undoing undoing = {step, results};
    Recipe recipe = {.accepts = accepts_first, .context = &undoing};
    switch (step->kind) {
    case STEP_KEEP:
    case STEP_LOWER:
    case STEP_UPPER:
        recipe = (Recipe){.read = read_changed, accepts_changed, &undoing};
        memory_add(&recipe.start, 0);
        break;
    case STEP_WRAP:
        recipe = (Recipe){.read = read_wrapped, accepts_wrapped, &undoing};
        recipe.start.bytes[0] = (uint8_t)automaton_run(results, 0, step->before);
        break;
    case STEP_SLICE:
        recipe.read = read_sliced;
        break;
    case STEP_TAIL:
        recipe.read = read_tail;
        break;
    case STEP_TRIM:
        recipe.read = read_trimmed;
        break;
    }
    return automaton_build(arena, recipe);
}

/* Which calls are steps. */

bool text_step_of_case(Arena *arena, const Dialect *dialect, StepKind kind, Collation collation,
                       TextStep *step) {
    *step =
        (TextStep){kind, arena_printf(arena, "case %d by %u", kind, collation),
                   dialect_has(dialect, CASE_FOLLOWS_LOCALE) ? FOREIGN_TO_ANY_TEXT : FOREIGN_STAYS};
    return collation < COLLATION_LANGUAGE;
}

static bool read_wrap(Arena *arena, const Value *const *constants, int count, TextStep *step) {
    const char *sides[] = {"", ""};
    int side = 0;
    for (int i = 0; i < count; i++) {
        if (!constants[i])
            side = 1;
        else if (constants[i]->kind == VALUE_TEXT && g_str_is_ascii(constants[i]->bytes))
            sides[side] = arena_printf(arena, "%s%s", sides[side], constants[i]->bytes);
        else
            return false;
    }
    *step = (TextStep){STEP_WRAP,
                       arena_printf(arena, "wrap %zu %s %zu %s", strlen(sides[0]), sides[0],
                                    strlen(sides[1]), sides[1]),
                       .before = sides[0], .after = sides[1]};
    return true;
}

/* Dialects agree only on positions and counts that are not negative. -1 for any other value. */
static int small_count(const Value *constant) {
    bool is_small = constant && constant->kind == VALUE_INTEGER && constant->integer >= 0 &&
                    constant->integer < MOST_STATES / 2;
    return is_small ? (int)constant->integer : -1;
}

static bool make_part(Arena *arena, StepKind kind, int skipped, int count, TextStep *step) {
    *step = (TextStep){kind, arena_printf(arena, "part %d %d %d", kind, skipped, count),
                       .skipped = skipped, .count = count};
    return skipped >= 0 && (kind != STEP_TAIL || count < (int)sizeof(Memory));
}

static bool make_trim(Arena *arena, bool start, bool end, TextStep *step) {
    *step = (TextStep){STEP_TRIM, arena_printf(arena, "trim %d %d", start, end),
                       .trims_start = start, .trims_end = end};
    return true;
}

static bool is_one_of(const Expr *call, const char *names) {
    g_autofree char *spaced = g_strdup_printf("|%s|", call->function->name);
    return strstr(names, spaced);
}

bool text_step_of_call(Arena *arena, const Dialect *dialect, const Expr *call,
                       const Value *const *constants, TextStep *step) {
    int count = call->args.count;
    if (strcmp(call->function->name, "||") == 0 || is_one_of(call, "|concat|"))
        return read_wrap(arena, constants, count, step);
    if (is_one_of(call, "|op trim|") && count == 2 && constants[0])
        return make_trim(arena, strcmp(constants[0]->bytes, "trailing") != 0,
                         strcmp(constants[0]->bytes, "leading") != 0, step);
    if (constants[0])
        return false;
    if (is_one_of(call, "|lower|lcase|upper|ucase|"))
        return text_step_of_case(arena, dialect,
                                 is_one_of(call, "|lower|lcase|") ? STEP_LOWER : STEP_UPPER,
                                 call->compares_by, step);
    if (is_one_of(call, "|trim|btrim|ltrim|rtrim|") && count == 1)
        return make_trim(arena, !is_one_of(call, "|rtrim|"), !is_one_of(call, "|ltrim|"), step);
    int last = small_count(constants[count - 1]);
    if (is_one_of(call, "|left|right|") && last >= 0)
        return make_part(arena, is_one_of(call, "|left|") ? STEP_SLICE : STEP_TAIL, 0, last, step);
    return is_one_of(call, "|substr|substring|mid|") && last >= 0 &&
           make_part(arena, STEP_SLICE, small_count(constants[1]) - 1, count == 3 ? last : -1,
                     step);
}
