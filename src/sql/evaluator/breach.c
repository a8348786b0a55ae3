#include "sql/evaluator/breach.h"

#include "sql/evaluator/validity.h"

static bool row_breaks(Evaluator *evaluator, Arena *arena, const Database *database,
                       const Table *table, int index, const RowRule *rule) {
    const Value *row = database_rows(database, table).items[index];
    if (rule->reference)
        return row_parent(evaluator, arena, database, table, row, rule->reference) ==
               PARENT_MISSING;
    if (rule->key) {
        Table keyed = *table;
        keyed.keys.items = rule->key;
        keyed.keys.count = 1;
        return row_collides(evaluator, arena, database, &keyed, row, index);
    }
    Value verdict = {0};
    return eval_on_row(evaluator, arena, database, table, row, rule->check, &verdict) !=
               EVAL_DONE ||
           !(value_is_null(verdict) || value_is_true(verdict));
}

bool database_breaks(Evaluator *evaluator, Arena *arena, const Database *database,
                     const Table *table, const RowRule *rule) {
    for (int i = 0; i < database_rows(database, table).count; i++)
        if (row_breaks(evaluator, arena, database, table, i, rule))
            return true;
    return false;
}

const RowRule *database_find_breach(Evaluator *evaluator, Arena *arena, const Database *database,
                                    RuleStanding standing) {
    LIST_FOREACH (table, database->schema->used)
        LIST_FOREACH (rule, (*table)->rules)
            if (rule->standing == standing &&
                database_breaks(evaluator, arena, database, *table, rule))
                return rule;
    return NULL;
}
