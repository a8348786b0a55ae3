#include "diagnose/reference/fault.h"

/* In a message, @ stands for the clause. */
static const struct {
    const char *rule;
    const char *message;
    const char *cause;
} FAULTS[] = {
    [FAULT_MISSING_CONDITION] = {"SQL-001", "A condition is missing from @.",
                                 "Rows that the goal treats differently are treated alike."},
    [FAULT_EXTRA_CONDITION] = {"SQL-001", "This condition in @ is not part of the goal."},
    [FAULT_CONDITION] = {"SQL-001", "This condition in @ is not the one that the goal needs."},
    [FAULT_OPERATOR] = {"SQL-002", "This comparison in @ has the wrong operator or boundary.",
                        "Look at the rows whose value is at the boundary, or next to it."},
    [FAULT_CONSTANT] = {"SQL-003", "This constant in @ is not the one that the goal needs."},
    [FAULT_COLUMN] = {"SQL-003", "This is the wrong column for @."},
    [FAULT_VALUE] = {"SQL-003", "This expression in @ does not compute what the goal needs."},
    [FAULT_MISSING_COLUMN] = {"SQL-007", "The select list lacks a column."},
    [FAULT_EXTRA_COLUMN] = {"SQL-007", "The goal does not ask for this column."},
    [FAULT_COLUMN_ORDER] = {"SQL-007", "The columns are not in the goal's order."},
    [FAULT_COLUMNS] = {"SQL-007", "The select list is not what the goal asks for."},
    [FAULT_REPEATS_KEPT] = {"SQL-008", "@ keeps repeats that the goal wants once."},
    [FAULT_REPEATS_LOST] = {"SQL-008", "@ removes repeats that the goal wants to keep.",
                            "Different rows of the tables can give the same values."},
    [FAULT_SORT] = {"SQL-011", "The rows are not sorted as the goal needs.",
                    "SQL promises no order beyond the keys of ORDER BY."},
    [FAULT_LIMIT] = {"SQL-048", "The query does not keep as many rows as the goal does."},
    [FAULT_LOGIC] = {"SQL-013", "The conditions in @ are connected in the wrong way.",
                     "AND needs both of its sides and OR only one, and AND binds tighter."},
    [FAULT_GROUPING] = {"SQL-020", "The rows are not grouped as the goal needs.",
                        "The result has one row for each combination of the keys of GROUP BY."},
    [FAULT_TABLES] =
        {"SQL-026", "FROM does not bring together the tables that the goal needs.",
         "Each join can drop rows that have no partner, and repeat those that have several."},
    [FAULT_JOIN_KIND] = {"SQL-028", "This kind of join does not keep the rows that the goal does.",
                         "Look at the rows that have no partner on the other side."},
    [FAULT_NEVER] =
        {"SQL-037",
         "This finds rows that have some other partner, not rows that never have this one.",
         "A join tests one pair at a time, so it cannot see that a match is absent."},
    [FAULT_AGGREGATE] = {"SQL-043",
                         "This aggregate in @ does not sum up the rows as the goal needs.",
                         "Aggregates differ in whether NULL and repeated values count."},
    [FAULT_DIVISION] = {"SQL-035", "This division in @ drops its fraction.",
                        "An integer divided by an integer is an integer."},
    [FAULT_NULL_DROPPED] = {"SQL-049",
                            "This condition in @ drops rows with NULL that the goal keeps.",
                            "A comparison with NULL is never true."},
    [FAULT_NULL_VALUE] = {"SQL-054", "This is NULL where the goal has a value.",
                          "An aggregate of no values, and arithmetic on NULL, give NULL."},
    [FAULT_EMPTY_GROUPS] =
        {"SQL-055", "This condition in @ removes rows that should stay, with nothing counted.",
         "WHERE runs after the join and before the groups are made."},
    [FAULT_COMPOUND] = {"SQL-058", "The queries are not combined as the goal needs."},
};

const char *fault_rule(Fault fault, const char *clause) {
    bool is_output =
        (fault == FAULT_COLUMN || fault == FAULT_VALUE) && g_str_equal(clause, "SELECT");
    return FAULTS[is_output ? FAULT_COLUMNS : fault].rule;
}

const char *fault_message(Arena *arena, Fault fault, const char *clause) {
    g_autoptr(GString) message = g_string_new(FAULTS[fault].message);
    g_string_replace(message, "@", clause, 1);
    message->str[0] = g_ascii_toupper(message->str[0]);
    return arena_strdup(arena, message->str);
}

const char *fault_cause(Fault fault) {
    return FAULTS[fault].cause;
}
