#include "diagnose/reference/attempt.h"

#include "base/source.h"

static const double VERIFY_SECONDS = 2;

const ParsedQuery *mending_parse(const Mending *mending, const char *sql) {
    return parsed_read(mending->arena, test_set_schema(mending->set), sql);
}

int mending_unlikeness(const Mending *mending, const char *sql) {
    if (!mending->reference)
        return 0;
    g_autoptr(Arena) scratch = arena_new();
    return words_apart(words_of(scratch, mending->analysis->dialect, sql),
                       mending->reference_words);
}

bool mending_passes(const Mending *mending, const char *sql) {
    return sql && test_set_distance(mending->set, sql, 0) == 0 &&
           test_set_confirm(mending->set, sql);
}

Attempt *attempt_new(const Mending *mending, const Attempt *parent, QueryChangeList changes) {
    Arena *arena = mending->arena;
    EditList edits = {0};
    LIST_FOREACH (change, changes)
        LIST_APPEND(arena, &edits, change->edits);
    const char *sql = edits_apply(arena, source_from_text(arena, "edit", parent->sql), edits);
    return sql ? ARENA_MAKE(arena, Attempt, parent, sql, changes, -1,
                            .unlikeness = mending_unlikeness(mending, sql))
               : NULL;
}

int attempt_size(const Mending *mending, Attempt *attempt) {
    if (!attempt->restyled.text)
        attempt->restyled = restyle_edit(mending->arena, mending->analysis->dialect,
                                         mending->analysis->source, attempt->sql);
    return attempt->restyled.removed + attempt->restyled.added + attempt->restyled.places;
}

bool attempt_verify(const Mending *mending, Attempt *attempt) {
    const Analysis *analysis = mending->analysis;
    attempt_size(mending, attempt);
    const char *sql = attempt->restyled.text;
    if (!analysis_runs(analysis, sql, NULL))
        return false;
    GoalCheck check = verify_query(mending->target, sql,
                                   deadline_within(analysis->setup.deadline, VERIFY_SECONDS));
    if (check.verdict == GOAL_MISSED)
        test_set_add(mending->set, &check.witness.database);
    else
        attempt->check = arena_copy(mending->arena, &check, sizeof check);
    return attempt->check != NULL;
}
