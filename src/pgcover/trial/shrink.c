/* Whole statements go first, by halving, and then parts of statements, the largest first. */
#include "base/reduce.h"
#include "pgcover/psql/quote.h"
#include "pgcover/trial/case.h"
#include "pgcover/trial/statement.h"

/*
 * Effort is counted in trials, weighted by a guess at their cost, and not in seconds: so the result
 * does not depend on the machine's speed.
 */
enum {
    ROLLBACK_COST = 1,
    EXACT_COST = 5,
    LONG_STRING = 30,
    STATEMENTS_A_POINT = 10,
    STATEMENT_EFFORT = 900,
    PART_EFFORT = 120,
    PART_EFFORT_FOR_DIFFERENCE = 600, /* there are few of those, and they are the ones to be read */
};

#define CLAUSES "where group having window order limit offset returning union intersect except for"

typedef struct {
    Arena *arena;
    TrialRunner *runner;
    CaseAim aim;
    TrialMode mode;
    TextList best;
    int failures; /* of the best; a smaller case must not work by a new error */
    int effort_left;
    Distance near_enough;
    int64_t rows; /* that the best prints; nor may it print more, unless just one */
} Shrinker;

static bool accept(Shrinker *shrinker, TextList candidate, bool is_first) {
    g_autoptr(Arena) scratch = arena_new();
    shrinker->effort_left -= (shrinker->mode == TRIAL_ROLLBACK ? ROLLBACK_COST : EXACT_COST) +
                             candidate.count / STATEMENTS_A_POINT;
    TrialResult trial = trial_run(scratch, shrinker->runner, candidate, shrinker->mode);
    bool near = trial.ran;
    LIST_FOREACH (goal, shrinker->aim.goals)
        near &= trial.distances[*goal] <= shrinker->near_enough;
    int64_t rows = 0;
    for (int i = 0; near && i < candidate.count; i++)
        rows = MAX(rows, *trial.replies[i].output ? trial.replies[i].rows : 0);
    bool worse = trial.failures > shrinker->failures || rows > MAX(shrinker->rows, 1);
    if (!near || (worse && !is_first) ||
        (shrinker->aim.comparison &&
         !case_meets_aim(shrinker->runner, shrinker->aim, candidate, &trial, shrinker->mode)))
        return false;
    shrinker->best = candidate;
    shrinker->failures = trial.failures;
    shrinker->rows = rows;
    return true;
}

static bool may_go_on(const Shrinker *shrinker) {
    return shrinker->effort_left > 0 && trial_runner_works(shrinker->runner);
}

static int drop_run(void *context, int first, int count) {
    Shrinker *shrinker = context;
    if (!may_go_on(shrinker))
        return REDUCE_STOP;
    if (count < shrinker->best.count)
        accept(shrinker, statements_without(shrinker->arena, shrinker->best, first, count), false);
    return shrinker->best.count;
}

/* One statement's going may free another, so single ones are offered until none goes. */
static void drop_statements(Shrinker *shrinker, int effort) {
    shrinker->effort_left = effort;
    int longest = MAX(shrinker->best.count / 2, 1);
    while (reduce_list(shrinker->best.count, longest, drop_run, shrinker))
        longest = 1;
}

typedef struct {
    int start;
    int end;
    const char *replacement;
} Cut;

typedef LIST(Cut) CutList;

/* The end of a list's item or of a clause: one of `enders`, a closing bracket, or the end. */
static int end_of_part(const PsqlStatement *statement, int start, const char *enders) {
    int end = statement_find_outer(statement, start, enders);
    return end >= 0 ? end : statement->tokens.count;
}

static void add_cuts_at(Arena *arena, const PsqlStatement *statement, int i, CutList *cuts) {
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

/* What wraps a query or a value may go: the statement around it, a cast, or a call. */
static void add_unwrappings_at(Arena *arena, const PsqlStatement *statement, int i, CutList *cuts) {
    if (statement_at(statement, i, "::") && !statement_at(statement, i + 2, "( [ ."))
        LIST_PUSH(arena, cuts, (Cut){i, MIN(i + 2, statement->tokens.count), ""});
    if (!statement_at(statement, i, "("))
        return;
    int end = statement_closer(statement, i);
    const char *inner = statement_slice(arena, statement, i + 1, end);
    if (statement_at(statement, i + 1, "select") && end > i + 2 &&
        statement_find_outer(statement, i + 1, ", from as " CLAUSES) < 0) {
        const char *value = statement_slice(arena, statement, i + 2, end);
        LIST_PUSH(arena, cuts,
                  (Cut){i, end + 1, end == i + 3 ? value : arena_printf(arena, "(%s)", value)});
    }
    if (statement_at(statement, i + 1, "select with insert update delete"))
        LIST_PUSH(arena, cuts, (Cut){0, statement->tokens.count, inner});
    else if (!statement_at(statement, 0, "create") && statement_has_name_at(statement, i - 1) &&
             end > i + 1 && statement_find_outer(statement, i + 1, ",") < 0)
        LIST_PUSH(arena, cuts, (Cut){i - 1, end + 1, inner});
}

static int by_falling_size(const void *left, const void *right) {
    const Cut *a = left;
    const Cut *b = right;
    int difference = (b->end - b->start) - (a->end - a->start);
    return difference != 0 ? difference : a->start - b->start;
}

/* If COPY fails before it reads them, psql takes its rows for the start of the next statement. */
static void drop_copy_rows(Shrinker *shrinker, int index) {
    const char *text = shrinker->best.items[index];
    const char *rows = g_str_has_suffix(text, "\n\\.") ? strstr(text, ";\n") : NULL;
    if (rows && strcmp(rows, ";\n\\.") != 0)
        accept(
            shrinker,
            statements_with(shrinker->arena, shrinker->best, index,
                            arena_printf(shrinker->arena, "%.*s;\n\\.", (int)(rows - text), text)),
            false);
}

static void trim_statement(Shrinker *shrinker, int index, GHashTable *refused) {
    Arena *arena = shrinker->arena;
    for (bool trimmed = true; trimmed;) {
        PsqlStatement statement = statement_read(arena, shrinker->best.items[index]);
        CutList cuts = {0};
        for (int i = 0; i < statement.tokens.count; i++) {
            add_cuts_at(arena, &statement, i, &cuts);
            add_unwrappings_at(arena, &statement, i, &cuts);
        }
        LIST_SORT(cuts, by_falling_size);
        trimmed = false;
        for (int i = 0; i < cuts.count && !trimmed && may_go_on(shrinker); i++) {
            const Cut *cut = &cuts.items[i];
            const char *part =
                arena_printf(arena, "%s\n%s", cut->replacement,
                             statement_slice(arena, &statement, cut->start, cut->end));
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
    int whole = shrinker->aim.comparison ? PART_EFFORT_FOR_DIFFERENCE : PART_EFFORT;
    int effort = MAX(whole / shrinker->best.count, 3 * EXACT_COST);
    for (int i = shrinker->best.count - 1; i >= 0; i--) {
        g_autoptr(GHashTable) refused = g_hash_table_new(g_str_hash, g_str_equal);
        shrinker->effort_left = effort;
        drop_copy_rows(shrinker, i);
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

TextList case_shrink(Arena *arena, TrialRunner *runner, TextList statements, CaseAim aim) {
    Shrinker shrinker = {arena, runner, aim};
    /* In the fastest mode whose result an exact trial bears out. */
    for (int mode = can_roll_back(arena, statements) ? TRIAL_ROLLBACK : TRIAL_WARM;
         mode >= TRIAL_EXACT; mode--) {
        shrinker.mode = (TrialMode)mode;
        if (!accept(&shrinker, statements, true))
            continue;
        shrink_at(&shrinker);
        shrinker.mode = TRIAL_EXACT;
        if (mode == TRIAL_EXACT || accept(&shrinker, shrinker.best, false))
            return shrinker.best;
    }
    return statements;
}

TextList case_trim(Arena *arena, TrialRunner *runner, TextList statements, int goal,
                   Distance distance, TrialMode mode, int effort) {
    Shrinker shrinker = {arena, runner, {{&goal, 1}}, mode, statements, .near_enough = distance};
    if (accept(&shrinker, statements, true))
        drop_statements(&shrinker, effort);
    return shrinker.best;
}
