#include "reason/check/planner.h"

/* Several at once reach the plans that are a last resort. */
enum { MOST_SETTINGS = 4 };

typedef struct {
    const char *before;
    const char *after;
    const char *choices; /* between spaces */
} Knobs;

/* MariaDB and MySQL each refuse the other's switches. Those that are off by default are turned on.
 */
static const char MYSQL_SWITCHES[] =
    "derived_merge=off semijoin=off materialization=off firstmatch=off loosescan=off "
    "index_condition_pushdown=off index_merge=off mrr=on,mrr_cost_based=off "
    "derived_with_keys=off exists_to_in=off in_to_exists=off subquery_cache=off "
    "table_elimination=off outer_join_with_cache=off condition_pushdown_for_derived=off "
    "condition_pushdown_from_having=off split_materialized=off not_null_range_scan=on "
    "block_nested_loop=off batched_key_access=on,mrr_cost_based=off duplicateweedout=off "
    "subquery_to_derived=on derived_condition_pushdown=off skip_scan=off "
    "prefer_ordering_index=off hash_set_operations=off";

static const char POSTGRES_SETTINGS[] =
    "enable_seqscan=off enable_indexscan=off enable_indexonlyscan=off enable_bitmapscan=off "
    "enable_nestloop=off enable_hashjoin=off enable_mergejoin=off enable_hashagg=off "
    "enable_sort=off enable_incremental_sort=off enable_material=off enable_memoize=off "
    "join_collapse_limit=1 from_collapse_limit=1 geqo_threshold=2 constraint_exclusion=on";

static Knobs knobs_of(const Dialect *dialect) {
    switch (dialect->id) {
    case SQLITE:
        return (Knobs){"PRAGMA ", "", "automatic_index=OFF reverse_unordered_selects=ON"};
    case POSTGRES:
        return (Knobs){"SET ", "", POSTGRES_SETTINGS};
    case MYSQL:
        return (Knobs){"SET optimizer_switch = '", "'", MYSQL_SWITCHES};
    }
    g_assert_not_reached();
}

TextList planner_draw(Arena *arena, Random *random, const Dialect *dialect) {
    Knobs knobs = knobs_of(dialect);
    g_auto(GStrv) choices = g_strsplit(knobs.choices, " ", -1);
    int count = (int)g_strv_length(choices);
    TextList statements = {0};
    for (int left = random_between(random, 1, MIN(count, MOST_SETTINGS)); left > 0; left--)
        text_list_add(arena, &statements,
                      arena_printf(arena, "%s%s%s", knobs.before,
                                   choices[random_below(random, count)], knobs.after));
    return statements;
}
