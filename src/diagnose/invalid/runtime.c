/* Errors that come while a query runs. The engine gives no place for these. */
#include "diagnose/invalid/strategies.h"

static Span call_span(const Draft *draft, int at) {
    return tokens_span(draft, at, operand_end(draft, at));
}

static void repair_overflow(Draft *draft, int at) {
    if (!sees(draft, at, "SUM|ABS") || !sees(draft, at + 1, "("))
        return;
    Repair repair = {"SQL-067",
                     call_span(draft, at),
                     COST_LIKELY,
                     SAY(draft, _("`%s` is too large for an integer."),
                         draft_quote(draft, call_span(draft, at))),
                     _("Integers have 64 bits."),
                     _("Compute in floating point."),
                     _("Floating point keeps about 15 digits, so the result is approximate.")};
    Span inside = tokens_span(draft, at + 2 + sees(draft, at + 2, "DISTINCT"),
                              token_at(draft, at + 1)->closer);
    repair.edits =
        draft_replace(draft, inside,
                      SAY(draft, "%s%s%s", draft_keywords(draft, "CAST("),
                          draft_text(draft, inside), draft_keywords(draft, " AS REAL)")));
    if (!sees(draft, at + 2, "CAST"))
        draft_offer(draft, repair);
}

static void repair_json_path(Draft *draft, int at) {
    const Token *path = token_at(draft, at);
    if (path->kind != TOKEN_STRING || *path->text == '$' || !sees(draft, at - 1, ",") ||
        g_ascii_strncasecmp(token_at(draft, find_behind(draft, at, "") - 1)->text, "json_", 5) != 0)
        return;
    const char *meant =
        draft_string(draft, SAY(draft, "$%s%s", strchr(".[", *path->text) ? "" : ".", path->text));
    draft_offer_text(
        draft, meant,
        (Repair){"SQL-071", path->span, COST_LIKELY, _("A JSON path starts with `$`.")});
}

/* A column where a label belongs gets its own name for one. */
static void repair_json_labels(Draft *draft, int at) {
    if (!sees(draft, at, "JSON_OBJECT") || !sees(draft, at + 1, "("))
        return;
    Repair repair = {"SQL-072",
                     call_span(draft, at),
                     COST_LIKELY,
                     _("`json_object` takes a label before each value."),
                     .remedy = _("Give each value a label, in single quotes."),
                     .caveat = _("The fix takes a column's name for its label.")};
    bool labelled = false;
    bool whole = true;
    for (int item = at + 2; item < token_at(draft, at + 1)->closer;) {
        int end = find_ahead(draft, item, ",");
        if (!labelled && end == item + 1 && token_at(draft, item)->kind == TOKEN_STRING)
            labelled = true;
        else if (labelled)
            labelled = false;
        else if (operand_end(draft, item) == end && sees_name(draft, end - 1))
            edits_insert(draft->arena, &repair.edits, token_at(draft, item)->span.start,
                         SAY(draft, "%s, ", draft_string(draft, token_at(draft, end - 1)->text)));
        else
            whole = false;
        item = end + 1;
    }
    if (labelled || !whole)
        repair.edits = (EditList){0};
    if (labelled || !whole || repair.edits.count > 0)
        draft_offer(draft, repair);
}

static void repair_json(Draft *draft, int at) {
    if (draft_sqlite_says(draft, "path")) {
        repair_json_path(draft, at);
        return;
    }
    bool is_call = g_ascii_strncasecmp(token_at(draft, at)->text, "json", 4) == 0 &&
                   sees(draft, at + 1, "(") && !sees(draft, at, "JSON_VALID|JSON_EACH|JSON_TREE");
    int value = at + (is_call ? 2 : 0);
    int value_end = is_call ? find_ahead(draft, value, ",") : operand_end(draft, at);
    if ((!is_call && (!sees(draft, value_end, "->|->>") || sees(draft, at - 1, ".|->|->>"))) ||
        sees(draft, at - 1, "THEN") || value_end == value)
        return;
    Span span =
        is_call ? call_span(draft, at) : tokens_span(draft, at, operand_end(draft, value_end + 1));
    const char *text = tokens_text(draft, value, value_end);
    Repair repair = {"SQL-071",
                     span,
                     COST_LIKELY,
                     SAY(draft, _("Some value of `%s` is not well-formed JSON."), text),
                     _("One such value fails the whole query."),
                     _("Test it with `json_valid` first."),
                     _("The fix gives NULL for a value that is not JSON.")};
    if (!sees_literal(draft, value))
        repair.edits = draft_replace(draft, span,
                                     SAY(draft, "%s json_valid(%s) %s %s %s",
                                         draft_keywords(draft, "CASE WHEN"), text,
                                         draft_keywords(draft, "THEN"), draft_text(draft, span),
                                         draft_keywords(draft, "END")));
    else
        repair.remedy = repair.caveat = NULL;
    draft_offer(draft, repair);
}

static void repair_mismatch(Draft *draft, int at) {
    int end = find_ahead(draft, at + 1, "OFFSET|,");
    if (!sees(draft, at, "LIMIT|OFFSET") ||
        (end == at + 2 &&
         g_ascii_string_to_signed(token_at(draft, at + 1)->text, 10, 0, G_MAXINT64, NULL, NULL)))
        return;
    draft_offer(
        draft,
        (Repair){"SQL-066", tokens_span(draft, at + 1, end), COST_LIKELY,
                 SAY(draft, _("`%s` needs a whole number."), token_at(draft, at)->text),
                 .remedy =
                     _("Give one, or round the value as you mean with `CAST(... AS INTEGER)`.")});
}

static void repair_escape(Draft *draft, int at) {
    const Token *escape = token_at(draft, at + 1);
    if (!sees(draft, at, "ESCAPE") || g_utf8_strlen(escape->text, -1) == 1)
        return;
    Repair repair = {"SQL-086", escape->span, COST_LIKELY,
                     _("`ESCAPE` takes exactly one character.")};
    const Token *pattern = token_at(draft, at - 1);
    if (strcmp(escape->text, "\\\\") == 0 && pattern->kind == TOKEN_STRING) {
        g_autoptr(GString) single = g_string_new(pattern->text);
        g_string_replace(single, "\\\\", "\\", 0);
        repair.remedy = _("Write each backslash once.");
        repair.edits =
            draft_both(draft, draft_replace(draft, pattern->span, draft_string(draft, single->str)),
                       draft_replace(draft, escape->span, "'\\'"));
    }
    draft_offer(draft, repair);
}

/* A recursive step with no WHERE, join or LIMIT can never run dry. */
static void repair_endless(Draft *draft, int at) {
    if (!sees(draft, at, "AS") || !sees(draft, at + 1, "(") ||
        !sees(draft, at + 2, "SELECT|VALUES"))
        return;
    int name = sees(draft, at - 1, ")") ? find_behind(draft, at - 1, "") - 1 : at - 1;
    int step = find_ahead(draft, at + 2, "UNION");
    int end = find_ahead(draft, step, "");
    int self = find_ahead(draft, step, token_at(draft, name)->text);
    if (self >= end)
        return;
    bool bounded = find_ahead(draft, step, "WHERE|ON|LIMIT") < end;
    draft_offer(
        draft,
        (Repair){"SQL-068", tokens_span(draft, find_ahead(draft, step, "SELECT"), end), COST_LIKELY,
                 bounded ? _("This recursion did not end within the limits.")
                         : _("Nothing stops this recursion."),
                 bounded ? _("Its condition may always hold, or the data may have a cycle.")
                         : _("It goes on until a step adds no row, and each step adds one."),
                 _("Bound it with a condition in `WHERE`, such as on a counter of steps.")});
}

/* SQLite's rarer errors have no code or place, but most name their function or table. */
static void describe_named(Draft *draft, int at) {
    static const char *const LEADS[] = {": ", "table ", "argument of ", "argument to ", "window "};
    const char *message = SAY(draft, "%s ", draft->symptom.message);
    const char *name = token_at(draft, at)->text;
    bool named = sees(draft, at + 1, "(") && strcasestr(message, SAY(draft, "%s()", name));
    for (size_t i = 0; i < G_N_ELEMENTS(LEADS); i++)
        named = named || strcasestr(message, SAY(draft, "%s%s ", LEADS[i], name));
    if (named && draft->blamed < 0 && sees_name(draft, at))
        draft_offer(draft, (Repair){"SQL-065", call_span(draft, at), COST_PLACEHOLDER,
                                    SAY(draft, _("The query fails: %s."), draft->symptom.message)});
}

static void repair_zero_divisor(Draft *draft, int at) {
    int end = operand_end(draft, at + 1);
    if (!sees(draft, at, "/|%") || end == at + 1 || sees(draft, at + 1, "NULLIF") ||
        (sees_literal(draft, at + 1) && g_ascii_strtod(token_at(draft, at + 1)->text, NULL) != 0))
        return;
    Span divisor = tokens_span(draft, at + 1, end);
    draft_offer_text(
        draft, SAY(draft, "%s%s, 0)", draft_keywords(draft, "NULLIF("), draft_text(draft, divisor)),
        (Repair){"SQL-123", divisor, COST_LIKELY,
                 SAY(draft, _("`%s` is 0 in some row."), draft_quote(draft, divisor)),
                 _("One division by zero fails the whole statement."),
                 .caveat = _("The fix gives NULL for those rows.")});
}

static const struct {
    ErrorCode symptom;
    void (*look_at)(Draft *draft, int at);
} SUSPECTS[] = {
    {ERROR_OVERFLOW, repair_overflow},        {ERROR_BAD_JSON, repair_json},
    {ERROR_BAD_JSON_KEY, repair_json_labels}, {ERROR_INPUT, describe_named},
    {ERROR_BAD_VALUE, repair_mismatch},       {ERROR_BAD_ESCAPE, repair_escape},
    {ERROR_SYSTEM, repair_endless},           {ERROR_ZERO_DIVISOR, repair_zero_divisor},
};

void repair_runtime(Draft *draft) {
    for (size_t i = 0; i < G_N_ELEMENTS(SUSPECTS); i++)
        for (int at = 0; SUSPECTS[i].symptom == draft->symptom.code && at < draft->tokens.count;
             at++)
            SUSPECTS[i].look_at(draft, at);
    if (draft->symptom.code == ERROR_SYSTEM)
        draft_offer(draft,
                    (Repair){draft->symptom.timed_out ? "SQL-068" : "SQL-069",
                             tokens_span(draft, 0, draft->tokens.count - 1), COST_PLACEHOLDER,
                             SAY(draft, _("The query was stopped: %s."), draft->symptom.message),
                             _("It may be right but costly. Tables joined with no condition are a "
                               "common cause.")});
}
