/* How many partners each row on the left of a join has. */
#include "diagnose/trace/tracer.h"

enum { MOST_DEGREES = 10000 }; /* different counts of partners; a guard, not a tuning */

/* The count of partners cannot turn the join around, and so may be far slower than the join. */
static const double LEAST_SECONDS = 10;
static const double TIMES_THE_JOIN = 10;

/* The column, named through the first table of `side` that has it. NULL if there is none. */
static const char *qualified(Tracer *tracer, AstFrom *side, const char *column) {
    AstFromList tables = outline_tables(tracer->arena, side);
    LIST_FOREACH (table, tables)
        if (outline_table_name(*table).text && names_find(tracer_columns(tracer, *table), column))
            return arena_printf(tracer->arena, "%s.%s",
                                tracer_text(tracer, outline_table_name(*table).span),
                                tracer_name(tracer, column));
    return NULL;
}

/* What USING or NATURAL stands for. NULL if that cannot be written. */
static const char *shared_columns(Tracer *tracer, const AstFrom *join) {
    TextList names = join->natural ? tracer_columns(tracer, join->right) : (TextList){0};
    LIST_FOREACH (name, join->using)
        LIST_PUSH(tracer->arena, &names, name->text);
    TextList on_the_left = tracer_columns(tracer, join->left);
    const char *condition = "1 = 1";
    LIST_FOREACH (name, names) {
        if (!names_find(on_the_left, *name))
            continue;
        const char *left = qualified(tracer, join->left, *name);
        const char *right = qualified(tracer, join->right, *name);
        if (!left || !right)
            return NULL;
        condition = arena_printf(tracer->arena, "%s AND %s = %s", condition, left, right);
    }
    return condition;
}

/*
 * SQLite would scan a table with no index once for each row on the left. A subquery with a LIMIT it
 * cannot merge into the query around it, and for such a one it builds an index.
 */
static const char *right_side(const Tracer *tracer, const AstFrom *right, const char *condition) {
    const char *text = tracer_text(tracer, right->span);
    Name name = outline_table_name(right);
    if (!dialect_has(tracer->dialect, IS_EMBEDDED) || right->kind == FROM_JOIN || !name.text ||
        strcasestr(condition, "rowid"))
        return text;
    return arena_printf(tracer->arena, "(SELECT * FROM %s LIMIT -1) AS %s", text,
                        tracer_text(tracer, name.span));
}

const FanOut *tracer_fan_out(Tracer *tracer, const AstFrom *join) {
    double seconds = MAX(LEAST_SECONDS, TIMES_THE_JOIN * tracer->seconds);
    const char *condition =
        join->on ? tracer_text(tracer, join->on->span) : shared_columns(tracer, join);
    if (!condition)
        return NULL;
    const char *sql = arena_printf(
        tracer->arena,
        "SELECT partners, count(*) FROM (SELECT (SELECT count(*) FROM %s WHERE %s) AS partners"
        " FROM %s%s) AS traced GROUP BY partners",
        right_side(tracer, join->right, condition), condition,
        tracer_text(tracer, join->left->span),
        dialect_has(tracer->dialect, IS_EMBEDDED) ? " LIMIT -1" : "");
    Run degrees = tracer_run(tracer, sql, (RunLimits){deadline_after(seconds, NULL), MOST_DEGREES});
    if (degrees.status != RUN_DONE)
        return NULL;
    FanOut *fan_out = ARENA_NEW(tracer->arena, FanOut);
    LIST_FOREACH (row, degrees.result.rows) {
        int64_t partners = (*row)[0].integer;
        fan_out->unmatched += partners == 0 ? (*row)[1].integer : 0;
        fan_out->multiplied += partners > 1 ? (*row)[1].integer : 0;
        fan_out->most_matches = MAX(fan_out->most_matches, partners);
    }
    return fan_out;
}
