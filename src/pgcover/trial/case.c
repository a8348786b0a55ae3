#include "pgcover/trial/case.h"

#include "base/regex.h"
#include "pgcover/trial/statement.h"

int case_size(const SqlCase *test_case) {
    int size = 0;
    LIST_FOREACH (statement, test_case->statements)
        size += (*statement)[0] != '\\';
    return size;
}

bool case_meets_aim(TrialRunner *runner, CaseAim aim, TextList statements, const TrialResult *trial,
                    TrialMode mode) {
    if (!trial_reaches_all(trial, aim.goals))
        return false;
    if (!aim.comparison)
        return true;
    g_autoptr(Arena) arena = arena_new();
    DifferenceKind kind =
        trial_compare(arena, runner, aim.comparison, statements, trial, mode).kind;
    return kind != DIFFERENCE_NONE && (kind != DIFFERENCE_ASSERTION || !aim.without_assertions);
}

bool case_enters(const TrialSetup *setup, const SqlCase *test_case,
                 const BuildComparison *comparison) {
    return LIST_ANY(goal, test_case->goals,
                    setup->goals.items[*goal].kind != GOAL_WAYPOINT &&
                        LIST_HAS(comparison->goals, *goal));
}

bool case_needs_extension(const SqlCase *test_case) {
    return LIST_ANY(text, test_case->statements,
                    regex_matches(*text, "(?i)\\bcreate\\s+extension\\b"));
}

TextList case_body(const SqlCase *test_case) {
    return (TextList){test_case->statements.items,
                      test_case->statements.count - test_case->cleanup};
}

bool case_origin_named(const char *name, CaseOrigin *origin) {
    for (CaseOrigin each = ORIGIN_MINED; each <= ORIGIN_USER; each++) {
        if (g_strcmp0(case_origin_name(each), name) == 0) {
            *origin = each;
            return true;
        }
    }
    return false;
}

SqlCase case_keep(Arena *arena, const SqlCase *test_case) {
    SqlCase copy = *test_case;
    LIST_KEEP(arena, &copy.statements);
    LIST_KEEP(arena, &copy.goals);
    LIST_FOREACH (statement, copy.statements)
        *statement = arena_strdup(arena, *statement);
    copy.settings = copy.settings ? arena_strdup(arena, copy.settings) : NULL;
    copy.source = copy.source ? arena_strdup(arena, copy.source) : NULL;
    return copy;
}

TextList statements_replace(Arena *arena, TextList statements, int start, int count,
                            TextList others) {
    TextList result = {0};
    for (int i = 0; i < start; i++)
        LIST_PUSH(arena, &result, statements.items[i]);
    LIST_APPEND(arena, &result, others);
    for (int i = start + count; i < statements.count; i++)
        LIST_PUSH(arena, &result, statements.items[i]);
    return result;
}

TextList statements_splice(Arena *arena, TextList statements, int start, int count,
                           const char *script) {
    return statements_replace(arena, statements, start, count, statements_of(arena, script));
}

TextList statements_with(Arena *arena, TextList statements, int index, const char *other) {
    return statements_replace(arena, statements, index, 1, (TextList){&other, 1});
}

TextList statements_without(Arena *arena, TextList statements, int start, int count) {
    return statements_replace(arena, statements, start, count, (TextList){0});
}

bool statements_equal(TextList statements, TextList others) {
    for (int i = 0; i < MIN(statements.count, others.count); i++)
        if (strcmp(statements.items[i], others.items[i]) != 0)
            return false;
    return statements.count == others.count;
}
