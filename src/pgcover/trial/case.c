#include "pgcover/trial/case.h"

#include "pgcover/trial/statement.h"

int case_size(const SqlCase *test_case) {
    int size = 0;
    LIST_FOREACH (statement, test_case->statements)
        size += (*statement)[0] != '\\';
    return size;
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
