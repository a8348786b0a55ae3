#include "engine/sqlite/errors.h"

/* The first whose words are in the message fits. A name follows words that end in a space. */
static const struct {
    const char *words;
    ErrorCode code;
} MESSAGES[] = {
    {": syntax error", ERROR_SYNTAX},
    {"unrecognized token", ERROR_SYNTAX},
    {"incomplete input", ERROR_SYNTAX},
    {"no such column: ", ERROR_NO_COLUMN},
    {"ambiguous column name: ", ERROR_AMBIGUOUS_COLUMN},
    {"no such table: ", ERROR_NO_TABLE},
    {"no tables specified", ERROR_NO_COLUMN},
    {"no such function: ", ERROR_NO_FUNCTION},
    {"wrong number of arguments to function ", ERROR_ARGUMENT_COUNT},
    {"DISTINCT aggregates must have", ERROR_ARGUMENT_COUNT},
    {"misuse of", ERROR_MISPLACED_AGGREGATE},
    {"aggregate functions are not allowed", ERROR_MISPLACED_AGGREGATE},
    {"HAVING clause on a non-aggregate", ERROR_MISPLACED_AGGREGATE},
    {"required before HAVING", ERROR_MISPLACED_AGGREGATE},
    {"JOIN clause is required before", ERROR_SYNTAX},
    {"join type", ERROR_SYNTAX},
    {"clause should come after", ERROR_SYNTAX},
    {"same number of result columns", ERROR_COLUMN_COUNT},
    {"sub-select returns", ERROR_COLUMN_COUNT},
    {"row value misused", ERROR_COLUMN_COUNT},
    {"BY term", ERROR_NO_OUTPUT_COLUMN},
    {"cannot join using column ", ERROR_NO_USING_COLUMN},
    {"integer overflow", ERROR_OVERFLOW},
    {"json_object() ", ERROR_BAD_JSON_KEY},
    {"JSON", ERROR_BAD_JSON},
    {"datatype mismatch", ERROR_BAD_VALUE},
    {"ESCAPE expression", ERROR_BAD_ESCAPE},
    {"too big", ERROR_VALUE_TOO_LARGE},
    {"constraint failed", ERROR_CONSTRAINT},
};

void sqlite_read_error(Error *error, const char *message, int offset) {
    if (error->kind != ERROR_NONE)
        return;
    ErrorCode code = ERROR_INPUT;
    const char *name = "";
    for (size_t i = 0; code == ERROR_INPUT && i < G_N_ELEMENTS(MESSAGES); i++) {
        const char *found = strstr(message, MESSAGES[i].words);
        code = found ? MESSAGES[i].code : code;
        if (found && g_str_has_suffix(MESSAGES[i].words, " "))
            name = found + strlen(MESSAGES[i].words);
    }
    error_at(error, code, NULL, (Span){offset, offset}, "%s", message);
    const char *stops = code == ERROR_ARGUMENT_COUNT    ? "("
                        : code == ERROR_NO_USING_COLUMN ? " "
                                                        : "";
    g_snprintf(error->subject, sizeof error->subject, "%.*s", (int)strcspn(name, stops), name);
}
