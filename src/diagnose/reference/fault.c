#include "diagnose/reference/fault.h"

#include "base/language.h"

/* In a message, %s stands for the clause. */
static const struct {
    const char *rule;
    const char *message;
    const char *cause;
} FAULTS[] = {
    [FAULT_MISSING_CONDITION] = {"SQL-001", N_("A condition is missing from %s."),
                                 N_("Rows that the goal treats differently are treated alike.")},
    [FAULT_EXTRA_CONDITION] = {"SQL-001", N_("This condition in %s is not part of the goal.")},
    [FAULT_CONDITION] = {"SQL-001", N_("This condition in %s is not the one that the goal needs.")},
    [FAULT_LISTED_VALUES] =
        {"SQL-001",
         N_("This condition in %s lists values, and is not the one that the goal needs."),
         N_("A list fits only the rows at hand. Look for what the wanted rows have in common.")},
    [FAULT_MISSING_ASSIGNMENT] = {"SQL-007",
                                  N_("The goal changes a column that SET leaves as it is.")},
    [FAULT_EXTRA_ASSIGNMENT] = {"SQL-007", N_("The goal does not change this column.")},
    [FAULT_IDLE] = {"SQL-045",
                    N_("This part of %s changes nothing once the rest is right. Is it needed?")},
    [FAULT_OPERATOR] = {"SQL-002", N_("This comparison in %s has the wrong operator or boundary."),
                        N_("Look at the rows whose value is at the boundary, or next to it.")},
    [FAULT_CONSTANT] = {"SQL-003", N_("This constant in %s is not the one that the goal needs.")},
    [FAULT_COLUMN] = {"SQL-003", N_("This is the wrong column for %s.")},
    [FAULT_VALUE] = {"SQL-003", N_("This expression in %s does not compute what the goal needs.")},
    [FAULT_MISSING_COLUMN] = {"SQL-007", N_("The select list lacks a column.")},
    [FAULT_EXTRA_COLUMN] = {"SQL-007", N_("The goal does not ask for this column.")},
    [FAULT_COLUMN_ORDER] = {"SQL-007", N_("The columns are not in the goal's order.")},
    [FAULT_COLUMNS] = {"SQL-007", N_("The select list is not what the goal asks for.")},
    [FAULT_REPEATS_KEPT] = {"SQL-008", N_("SELECT keeps repeats that the goal wants once.")},
    [FAULT_REPEATS_LOST] = {"SQL-008", N_("SELECT removes repeats that the goal wants to keep."),
                            N_("Different rows of the tables can give the same values.")},
    [FAULT_SORT] = {"SQL-011", N_("The rows are not sorted as the goal needs."),
                    N_("SQL promises no order beyond the keys of ORDER BY.")},
    [FAULT_LIMIT] = {"SQL-048", N_("The query does not keep as many rows as the goal does.")},
    [FAULT_LOGIC] = {"SQL-013", N_("The conditions in %s are connected in the wrong way."),
                     N_("AND needs both of its sides and OR only one, and AND binds tighter.")},
    [FAULT_GROUPING] = {"SQL-020", N_("The rows are not grouped as the goal needs."),
                        N_("The result has one row for each combination of the keys of GROUP BY.")},
    [FAULT_TABLES] =
        {"SQL-026", N_("FROM does not bring together the tables that the goal needs."),
         N_("Each join can drop rows that have no partner, and repeat those that have several.")},
    [FAULT_JOIN_KIND] = {"SQL-028",
                         N_("This kind of join does not keep the rows that the goal does."),
                         N_("Look at the rows that have no partner on the other side.")},
    [FAULT_NEVER] =
        {"SQL-037",
         N_("This finds rows that have some other partner, not rows that never have this one."),
         N_("A join tests one pair at a time, so it cannot see that a match is absent.")},
    [FAULT_AGGREGATE] = {"SQL-043",
                         N_("This aggregate in %s does not sum up the rows as the goal needs."),
                         N_("Aggregates differ in whether NULL and repeated values count.")},
    [FAULT_DIVISION] = {"SQL-035", N_("This division in %s drops its fraction."),
                        N_("An integer divided by an integer is an integer.")},
    [FAULT_NULL_DROPPED] = {"SQL-049",
                            N_("This condition in %s drops rows with NULL that the goal keeps."),
                            N_("A comparison with NULL is never true.")},
    [FAULT_NULL_VALUE] = {"SQL-054", N_("This is NULL where the goal has a value."),
                          N_("An aggregate of no values, and arithmetic on NULL, give NULL.")},
    [FAULT_EMPTY_GROUPS] =
        {"SQL-055", N_("This condition in %s removes rows that should stay, with nothing counted."),
         N_("WHERE runs after the join and before the groups are made.")},
    [FAULT_COMPOUND] = {"SQL-058", N_("The queries are not combined as the goal needs.")},
};

const char *fault_rule(Fault fault, const char *clause) {
    bool is_output =
        (fault == FAULT_COLUMN || fault == FAULT_VALUE) && g_strcmp0(clause, "SELECT") == 0;
    return FAULTS[is_output ? FAULT_COLUMNS : fault].rule;
}

const char *fault_message(Arena *arena, Fault fault, const char *clause) {
    g_autoptr(GString) message = g_string_new(_(FAULTS[fault].message));
    g_string_replace(message, "%s", clause ?: _("the query"), 1);
    return arena_strdup(arena, message->str);
}

const char *fault_cause(Fault fault) {
    return _(FAULTS[fault].cause);
}
