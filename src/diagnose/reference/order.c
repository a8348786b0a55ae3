/* The order of expected rows: whether it counts, and which of a query's rows may change places. */
#include "diagnose/reference/verify.h"

#include "diagnose/reference/parsed.h"

/* "Ordered by" is also what customers do. */
static const char ASKS_FOR_ORDER[] =
    "\\b(sort(s|ed|ing)?(?! of)|order(ed)? ((them|it|the \\w+) )?by(?! "
    "(an?|each|(?-i:[A-Z][a-z]+))\\b)|"
    "ranked by|in (\\w+ )?order(?! to)|(a|de)scending|(alphabet|chronolog)ical(ly)?|a to z|"
    "(\\w+est|most \\w+) (first|last|to \\w+st)|high to low|low to high)\\b|"
    "排序|排列|[升降倒逆正顺]序|[从由][高低大小多少早晚新旧远近长短][到至]";
static const char WAIVES_ORDER[] =
    "\\b((any|no particular) order|(not|never) (be )?sorted|no need to sort)\\b|"
    "(不|无)(用|必|需要?|须|要求?|限)?(排序|顺序)|任意顺序|顺序(不限|任意|无关)";

static bool matches(const char *pattern, const char *text) {
    return text && g_utf8_validate(text, -1, NULL) &&
           g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

Comparison expected_comparison(const Analysis *analysis) {
    const char *goal = analysis->setup.goal;
    if (matches(WAIVES_ORDER, goal))
        return COMPARE_BAG;
    return matches(ASKS_FOR_ORDER, goal) ? COMPARE_LIST : analysis_comparison(analysis);
}

static Outline outline_of_query(const ParsedQuery *parsed) {
    return outline_of(parsed->tokens, parsed->syntax->query);
}

bool expected_same_sort(const GoalTarget *target, const char *sql) {
    g_autoptr(Arena) arena = arena_new();
    const Analysis *analysis = target->analysis;
    const ParsedQuery *parsed = parsed_read(arena, analysis->schema, sql);
    if (!parsed || !analysis->syntax)
        return false;
    Outline own = outline_of(analysis->tokens, analysis->syntax->query);
    return g_str_equal(parsed_text(parsed, outline_of_query(parsed).clauses[CLAUSE_ORDER_BY]),
                       analysis_text(analysis, own.clauses[CLAUSE_ORDER_BY]));
}

/* All its rows, with ties broken by every column in turn. */
static bool run_untied(const GoalTarget *target, const ParsedQuery *parsed, const char *direction,
                       Deadline deadline, Result *result) {
    g_autoptr(GString) sql = g_string_new_len(
        parsed->source->text, outline_of_query(parsed).clauses[CLAUSE_ORDER_BY].end);
    for (int i = 0; i < target->wanted->width; i++)
        g_string_append_printf(sql, ", %d %s", i + 1, direction);
    return target_run(target, parsed->arena, sql->str, deadline, result);
}

static bool is_reversed(const Result *a, const Result *b, int first, int last) {
    for (int i = first; i <= last; i++)
        if (result_compare_rows(a->rows.items[i], b->rows.items[first + last - i], a->width) != 0)
            return false;
    return true;
}

/* A run of ties is a stretch of one result that the other has backwards. */
static bool *find_ties(Arena *arena, const Result *rising, const Result *falling, int count) {
    bool *tied = ARENA_ARRAY(arena, bool, count);
    for (int first = 0, last = 0; first < count; first = ++last) {
        while (last < rising->rows.count - 1 && !is_reversed(rising, falling, first, last))
            last++;
        for (int i = first + 1; i <= MIN(last, count - 1); i++)
            tied[i] = true;
    }
    return tied;
}

bool expected_fits_ties(const GoalTarget *target, const char *sql, const Result *got,
                        Deadline deadline) {
    if (target->comparison != COMPARE_LIST || !result_equal(got, target->wanted, COMPARE_BAG))
        return false;
    g_autoptr(Arena) arena = arena_new();
    const ParsedQuery *parsed = parsed_read(arena, target->analysis->schema, sql);
    Result rising = {0};
    Result falling = {0};
    if (!parsed || parsed->syntax->query->order.count == 0 ||
        !run_untied(target, parsed, "ASC", deadline, &rising) ||
        !run_untied(target, parsed, "DESC", deadline, &falling) ||
        rising.rows.count != falling.rows.count)
        return false;
    Result loose = *got;
    loose.tied = find_ties(arena, &rising, &falling, got->rows.count);
    /* A new key under which all rows tie sorts nothing. */
    bool sorts = ARRAY_ANY(tied, loose.tied + 1, got->rows.count - 1, !*tied);
    return (sorts || expected_same_sort(target, sql)) &&
           result_equal(&loose, target->wanted, COMPARE_LIST);
}
