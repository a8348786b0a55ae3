/* What a review has to say, in words that every format uses. */
#include "app/cli/review/report.h"
#include "base/words.h"

static const char *joined(Arena *arena, const json_t *texts) {
    TextList all = {0};
    for (size_t i = 0; i < json_array_size(texts); i++)
        LIST_PUSH(arena, &all, json_string_value(json_array_get(texts, i)));
    return text_list_join(arena, all, " ");
}

static const char *describe_verdict(Arena *arena, const json_t *diff, const char *change) {
    if (strcmp(change, "same") == 0)
        return member_is_true(diff, "unbounded")
                   ? "Proved the same."
                   : arena_printf(arena, "Proved the same with up to %s a table.",
                                  counted(arena, member_integer(diff, "bound"), "row"));
    if (strcmp(change, "differ") == 0)
        return member_text(diff, "only_when")
                   ? arena_printf(arena, "It behaves differently, but only when %s.",
                                  member_text(diff, "only_when"))
                   : "It behaves differently.";
    if (strcmp(change, "open") == 0)
        return "It can differ only where SQL leaves the result to the engine.";
    return arena_printf(arena, "No difference was found, and none was ruled out: %s.",
                        member_text_or_empty(diff, "reason"));
}

static Remark remark_on_change(Arena *arena, const ReviewReport *report, const json_t *statement,
                               const char *change) {
    const char *notes = joined(arena, json_object_get(statement, "notes"));
    const char *verdict = strcmp(change, "error") == 0   ? "It does not run."
                          : strcmp(change, "added") == 0 ? "It is new."
                          : strcmp(change, "removed") == 0
                              ? "It is gone."
                              : describe_verdict(arena, json_object_get(statement, "diff"), change);
    bool fails =
        gate_stops_change(report->gate, statement) && word_in(change, "error differ open unknown");
    return (Remark){
        statement,
        NULL,
        change,
        fails ? "error" : "note",
        arena_printf(arena, "%s%s%s%s", verdict, *notes ? " " : "", notes,
                     member_is_true(statement, "accepted") ? " A comment accepts this." : ""),
        member_text_or_empty(statement, "shown"),
        .fails = fails};
}

static Remark remark_on_finding(Arena *arena, const ReviewReport *report, const json_t *statement,
                                const json_t *finding) {
    const char *severity = member_text_or_empty(finding, "severity"),
               *remedy = member_text(finding, "remedy");
    return (Remark){statement,
                    finding,
                    member_text_or_empty(finding, "rule"),
                    strcmp(severity, "hint") == 0 ? "note" : severity,
                    arena_printf(arena, "%s%s%s", member_text(finding, "message"),
                                 remedy ? " " : "", remedy ?: ""),
                    member_text_or_empty(finding, "shown"),
                    .line = (int)member_integer(finding, "line"),
                    .fails = gate_stops_finding(report->gate, finding)};
}

Remarks remarks_on(Arena *arena, const ReviewReport *report, const json_t *statement) {
    Remarks remarks = {0};
    const char *change = member_text_or_empty(statement, "change");
    const json_t *findings = json_object_get(statement, "findings");
    if (*change && strcmp(change, "unchanged") != 0)
        LIST_PUSH(arena, &remarks, remark_on_change(arena, report, statement, change));
    if (!member_is_true(statement, "checked") && !word_in(change, "unchanged removed")) {
        bool fails =
            gate_stops_change(report->gate, statement) && !LIST_ANY(remark, remarks, remark->fails);
        LIST_PUSH(arena, &remarks,
                  (Remark){statement, NULL, "unchecked", fails ? "error" : "note",
                           joined(arena, json_object_get(statement, "limits")), "",
                           .fails = fails});
    }
    for (size_t i = 0; i < json_array_size(findings); i++)
        LIST_PUSH(arena, &remarks,
                  remark_on_finding(arena, report, statement, json_array_get(findings, i)));
    LIST_FOREACH (remark, remarks) {
        remark->file = member_text_or_empty(statement, "file");
        remark->line = remark->line ?: (int)member_integer(statement, "line");
    }
    return remarks;
}

Remarks remarks_on_all(Arena *arena, const ReviewReport *report) {
    Remarks all = {0};
    for (size_t i = 0; i < json_array_size(report->statements); i++) {
        Remarks remarks = remarks_on(arena, report, json_array_get(report->statements, i));
        LIST_APPEND(arena, &all, remarks);
    }
    return all;
}

/* Counts */

static void add_to(json_t *counts, const char *key, int64_t more) {
    json_object_set_new(counts, key, json_integer(member_integer(counts, key) + more));
}

json_t *report_count(const ReviewReport *report) {
    json_t *counts =
        json_pack("{s:I, s:i, s:i, s:i, s:i, s:{s:i, s:i, s:i}, s:o*}", "statements",
                  (json_int_t)json_array_size(report->statements), "failing", 0, "unchecked", 0,
                  "partly_checked", 0, "silenced", 0, "findings", "error", 0, "warning", 0, "hint",
                  0, "changes", report->base ? json_object() : NULL);
    for (size_t i = 0; i < json_array_size(report->statements); i++) {
        const json_t *statement = json_array_get(report->statements, i),
                     *findings = json_object_get(statement, "findings");
        bool has_limits = json_array_size(json_object_get(statement, "limits")) > 0;
        add_to(counts, "failing", gate_stops(report->gate, statement));
        add_to(counts, member_is_true(statement, "checked") ? "partly_checked" : "unchecked",
               has_limits);
        add_to(counts, "silenced", member_integer(statement, "silenced"));
        for (size_t f = 0; f < json_array_size(findings); f++)
            add_to(json_object_get(counts, "findings"),
                   member_text_or_empty(json_array_get(findings, f), "severity"), 1);
        if (report->base)
            add_to(json_object_get(counts, "changes"), member_text_or_empty(statement, "change"),
                   1);
    }
    return counts;
}

static void add_count(Arena *arena, TextList *parts, const json_t *counts, const char *key,
                      const char *words) {
    if (member_integer(counts, key) > 0)
        LIST_PUSH(
            arena, parts,
            arena_printf(arena, "%" G_GINT64_FORMAT " %s", member_integer(counts, key), words));
}

const char *report_summary(Arena *arena, const ReviewReport *report) {
    static const char *const CHANGES[][2] = {
        {"error", "not running"}, {"differ", "different"},     {"open", "open"},
        {"unknown", "unknown"},   {"same", "proved the same"}, {"added", "added"},
        {"removed", "removed"},   {"unchanged", "unchanged"}};
    static const char *const SEVERITIES[] = {"error", "warning", "hint"};
    const json_t *counts = arena_own_json(arena, report_count(report));
    TextList changes = {0}, findings = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(CHANGES); i++)
        add_count(arena, &changes, json_object_get(counts, "changes"), CHANGES[i][0],
                  CHANGES[i][1]);
    add_count(arena, &changes, counts, "unchecked", "not checked");
    add_count(arena, &changes, counts, "partly_checked", "checked in part");
    for (size_t i = 0; i < G_N_ELEMENTS(SEVERITIES); i++)
        if (member_integer(json_object_get(counts, "findings"), SEVERITIES[i]) > 0)
            LIST_PUSH(arena, &findings,
                      counted(arena,
                              member_integer(json_object_get(counts, "findings"), SEVERITIES[i]),
                              SEVERITIES[i]));
    if (findings.count == 0)
        LIST_PUSH(arena, &findings, "none");
    add_count(arena, &findings, counts, "silenced", "silenced");
    return arena_printf(
        arena, "%s%s%s. %s: %s.", counted(arena, member_integer(counts, "statements"), "statement"),
        changes.count > 0 ? ": " : "", text_list_join(arena, changes, ", "),
        report->base ? "New findings" : "Findings", text_list_join(arena, findings, ", "));
}
