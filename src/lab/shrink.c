/* Whole statements go first, by halving, and then parts of statements, the largest first. */
#include "lab/case.h"
#include "lab/statement.h"
#include "psql/quote.h"

enum {
    HASTY_COST = 1,
    EXACT_COST = 5,
    LONG_STRING = 30,
    STATEMENTS_A_POINT = 10,
    STATEMENT_EFFORT = 900,
    PART_EFFORT = 120
};

#define CLAUSES "where group having window order limit offset returning union intersect except for"

typedef struct {
    Arena *arena;
    Lab *lab;
    IntList goals;
    Pace pace;
    TextList best;
    int failures; /* of the best; a smaller case must not work by a new error */
    int effort_left;
    Distance near_enough;
} Shrinker;

static bool accept(Shrinker *shrinker, TextList candidate, bool new_errors_allowed) {
    g_autoptr(Arena) scratch = arena_new();
    shrinker->effort_left -= (shrinker->pace == PACE_HASTY ? HASTY_COST : EXACT_COST) +
                             candidate.count / STATEMENTS_A_POINT;
    Trial trial = lab_try(scratch, shrinker->lab, candidate, shrinker->pace);
    bool near = trial.ran;
    LIST_FOREACH (goal, shrinker->goals)
        near &= trial.distances[*goal] <= shrinker->near_enough;
    if (!near || (trial.failures > shrinker->failures && !new_errors_allowed))
        return false;
    shrinker->best = candidate;
    shrinker->failures = trial.failures;
    return true;
}

static bool may_go_on(const Shrinker *shrinker) {
    return shrinker->effort_left > 0 && lab_works(shrinker->lab);
}

/* From the end, since users come after what they use, and a hasty trial then reruns least. */
static void drop_statements(Shrinker *shrinker, int effort) {
    shrinker->effort_left = effort;
    for (int size = MAX(shrinker->best.count / 2, 1); may_go_on(shrinker); size = (size + 1) / 2) {
        int before = shrinker->best.count;
        for (int end = before; end > 0 && may_go_on(shrinker); end -= size) {
            int start = MAX(end - size, 0);
            if (end - start < shrinker->best.count)
                accept(shrinker,
                       statements_replace(shrinker->arena, shrinker->best, start, end - start,
                                          (TextList){0}),
                       false);
        }
        if (size == 1 && shrinker->best.count == before)
            break;
    }
}

typedef struct {
    int start;
    int end;
    const char *replacement;
} Cut;

typedef LIST(Cut) CutList;

/* The end of a list's item or of a clause: one of `enders`, a closing bracket, or the end. */
static int end_of_part(const Statement *statement, int start, const char *enders) {
    int end = statement_find_outer(statement, start, enders);
    return end >= 0 ? end : statement->tokens.count;
}

static void add_cuts_at(Arena *arena, const Statement *statement, int i, CutList *cuts) {
    static const char ITEM_ENDS[] = ", ) ] from on " CLAUSES;
    if (statement_at(statement, i, ",")) {
        int end = end_of_part(statement, i + 1, ITEM_ENDS);
        int list_end = end_of_part(statement, i + 1, ITEM_ENDS + 2);
        LIST_PUSH(arena, cuts, (Cut){i, end, ""});
        if (list_end > end)
            LIST_PUSH(arena, cuts, (Cut){i, list_end, ""});
    } else if (statement_at(statement, i, "( select values")) {
        int end = end_of_part(statement, i + 1, ITEM_ENDS);
        if (statement_at(statement, end, ","))
            LIST_PUSH(arena, cuts, (Cut){i + 1, end + 1, ""});
    } else if (i > 0 && statement_at(statement, i, CLAUSES) &&
               !statement_at(statement, i, "order")) {
        LIST_PUSH(arena, cuts, (Cut){i, end_of_part(statement, i + 1, ") " CLAUSES), ""});
    } else if (statement_at(statement, i, "and or")) {
        LIST_PUSH(arena, cuts, (Cut){i, end_of_part(statement, i + 1, "and or , ) " CLAUSES), ""});
    } else if (statement->tokens.items[i].kind == PSQL_STRING &&
               statement->tokens.items[i].quoting != PSQL_DOLLARED) {
        const char *text = statement_value(arena, statement, i);
        long length = g_utf8_validate(text, -1, NULL) ? g_utf8_strlen(text, -1) : 0;
        if (length > LONG_STRING)
            LIST_PUSH(
                arena, cuts,
                (Cut){i, i + 1,
                      psql_quote_literal(
                          arena, arena_strndup(arena, text,
                                               (size_t)(g_utf8_offset_to_pointer(text, length / 3) -
                                                        text)))});
    } else if (statement->tokens.items[i].kind == PSQL_NUMBER &&
               statement_at(statement, i + 1, ")") &&
               statement_at(statement, i - 4, "generate_series")) {
        int64_t number = g_ascii_strtoll(statement_value(arena, statement, i), NULL, 10);
        if (number >= 50)
            LIST_PUSH(arena, cuts,
                      (Cut){i, i + 1, arena_printf(arena, "%" G_GINT64_FORMAT, number / 10)});
    }
}

static int by_falling_size(const void *left, const void *right) {
    const Cut *a = left;
    const Cut *b = right;
    int difference = (b->end - b->start) - (a->end - a->start);
    return difference != 0 ? difference : a->start - b->start;
}

static void trim_statement(Shrinker *shrinker, int index, GHashTable *refused) {
    Arena *arena = shrinker->arena;
    for (bool trimmed = true; trimmed;) {
        Statement statement = statement_read(arena, shrinker->best.items[index]);
        CutList cuts = {0};
        for (int i = 0; i < statement.tokens.count; i++)
            add_cuts_at(arena, &statement, i, &cuts);
        if (cuts.count > 1)
            qsort(cuts.items, (size_t)cuts.count, sizeof(Cut), by_falling_size);
        trimmed = false;
        for (int i = 0; i < cuts.count && !trimmed && may_go_on(shrinker); i++) {
            const Cut *cut = &cuts.items[i];
            const char *part = statement_slice(arena, &statement, cut->start, cut->end);
            if (g_hash_table_contains(refused, part))
                continue;
            const char *shorter =
                statement_splice(arena, &statement, cut->start, cut->end, cut->replacement);
            trimmed =
                accept(shrinker, statements_with(arena, shrinker->best, index, shorter), false);
            if (!trimmed)
                g_hash_table_add(refused, (char *)part);
        }
    }
}

static void trim_statements(Shrinker *shrinker) {
    int effort = MAX(PART_EFFORT / shrinker->best.count, 3 * EXACT_COST);
    for (int i = shrinker->best.count - 1; i >= 0; i--) {
        g_autoptr(GHashTable) refused = g_hash_table_new(g_str_hash, g_str_equal);
        shrinker->effort_left = effort;
        trim_statement(shrinker, i, refused);
    }
}

static void shrink_at(Shrinker *shrinker) {
    drop_statements(shrinker, STATEMENT_EFFORT);
    TextList untrimmed = shrinker->best;
    trim_statements(shrinker);
    if (shrinker->best.items != untrimmed.items)
        drop_statements(shrinker, STATEMENT_EFFORT);
}

TextList case_shrink(Arena *arena, Lab *lab, TextList statements, IntList goals) {
    Shrinker shrinker = {arena, lab, goals};
    /* At the fastest pace whose result an exact trial bears out. */
    for (int pace = lab_can_hurry(arena, statements) ? PACE_HASTY : PACE_WARM; pace >= PACE_EXACT;
         pace--) {
        shrinker.pace = (Pace)pace;
        if (!accept(&shrinker, statements, true))
            continue;
        shrink_at(&shrinker);
        shrinker.pace = PACE_EXACT;
        if (pace == PACE_EXACT || accept(&shrinker, shrinker.best, false))
            return shrinker.best;
    }
    return statements;
}

TextList case_trim(Arena *arena, Lab *lab, TextList statements, int goal, Distance distance,
                   Pace pace, int effort) {
    Shrinker shrinker = {arena, lab, {&goal, 1}, pace, statements, .near_enough = distance};
    if (accept(&shrinker, statements, true))
        drop_statements(&shrinker, effort);
    return shrinker.best;
}
