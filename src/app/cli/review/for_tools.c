/* A review for programs: JSON, JUnit's XML, SARIF, and the workflow commands of GitHub Actions. */
#include "app/cli/command.h"
#include "app/cli/review/report.h"
#include "base/files.h"
#include "base/git.h"
#include "base/words.h"

void review_write_json(const Screen *screen, const ReviewReport *report) {
    json_t *statements = json_deep_copy(report->statements), *statement, *finding;
    size_t i, f;
    json_array_foreach(statements, i, statement) {
        json_object_del(statement, "shown");
        json_object_set_new(statement, "fails", json_boolean(gate_stops(report->gate, statement)));
        json_array_foreach(json_object_get(statement, "findings"), f, finding)
            json_object_del(finding, "shown");
    }
    write_json(screen->stream,
               json_pack("{s:o, s:o, s:o}", "base", text_to_json(report->base), "summary",
                         report_count(report), "statements", statements));
}

/* JUnit */

static const char *xml(Arena *arena, const char *text) {
    return arena_take(arena, g_markup_escape_text(text_printable(arena, text, "\n"), -1));
}

static const char *whole_text(Arena *arena, Remarks remarks) {
    TextList texts = {0};
    LIST_FOREACH (remark, remarks)
        LIST_PUSH(arena, &texts,
                  arena_printf(arena, "%s:%d: %s: %s\n%s", remark->file, remark->line, remark->rule,
                               remark->message, remark->details));
    return xml(arena, text_list_join(arena, texts, "\n"));
}

static void write_test_case(const Screen *screen, const ReviewReport *report,
                            const json_t *statement) {
    Arena *arena = screen->arena;
    Remarks remarks = remarks_on(arena, report, statement);
    const Remark *failing = LIST_FIND(each, remarks, each->fails),
                 *skipped = LIST_FIND(each, remarks, strcmp(each->rule, "unchecked") == 0);
    const char *file = xml(arena, member_text(statement, "file"));
    fprintf(
        screen->stream,
        "    <testcase classname=\"%s\" name=\"%s\" file=\"%s\" line=\"%" G_GINT64_FORMAT "\">\n",
        file, xml(arena, member_text(statement, "name")), file, member_integer(statement, "line"));
    if (failing)
        fprintf(screen->stream, "      <failure type=\"%s\" message=\"%s\">%s</failure>\n",
                xml(arena, failing->rule), xml(arena, failing->message),
                whole_text(arena, remarks));
    else if (skipped)
        fprintf(screen->stream, "      <skipped message=\"%s\"/>\n", xml(arena, skipped->message));
    else if (remarks.count > 0)
        fprintf(screen->stream, "      <system-out>%s</system-out>\n", whole_text(arena, remarks));
    fputs("    </testcase>\n", screen->stream);
}

void review_write_junit(const Screen *screen, const ReviewReport *report) {
    json_auto_t *counts = report_count(report);
    fprintf(screen->stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite "
            "name=\"sqlattest review%s\" tests=\"%zu\" failures=\"%" G_GINT64_FORMAT
            "\" errors=\"0\">\n",
            report->shard.count > 1
                ? arena_printf(screen->arena, " %d/%d", report->shard.index, report->shard.count)
                : "",
            json_array_size(report->statements), member_integer(counts, "failing"));
    for (size_t i = 0; i < json_array_size(report->statements); i++)
        write_test_case(screen, report, json_array_get(report->statements, i));
    fputs("  </testsuite>\n</testsuites>\n", screen->stream);
}

/* Annotations */

/* Nobody wants a mark on each statement that is fine. */
static Remarks annotations_of(Arena *arena, const ReviewReport *report) {
    Remarks remarks = remarks_on_all(arena, report);
    LIST_REMOVE_IF(remark, &remarks, word_in(remark->rule, "same added removed"));
    const char *top = git_top(arena, ".") ?: ".";
    LIST_FOREACH (remark, remarks)
        remark->file = path_relative(arena, top, remark->file);
    return remarks;
}

static const char *full_message(Arena *arena, const Remark *remark) {
    return arena_printf(arena, "%s: %s%s%s", member_text(remark->statement, "name"),
                        remark->message, *remark->details ? "\n\n" : "", remark->details);
}

static json_t *rule_to_sarif(const Remark *remark) {
    const json_t *citation = json_object_get(remark->finding, "citation");
    const char *title = member_text(citation, "title")
                            ?: strcmp(remark->rule, "unchecked") == 0
                               ? "The statement was not checked"
                               : "What a change does to a statement";
    return json_pack("{s:s, s:{s:s}}", "id", remark->rule, "shortDescription", "text", title);
}

static json_t *result_to_sarif(Arena *arena, const Remark *remark) {
    const json_t *finding = remark->finding;
    json_t *region = json_pack("{s:i, s:O*, s:O*, s:O*}", "startLine", remark->line, "startColumn",
                               json_object_get(finding, "column"), "endLine",
                               json_object_get(finding, "end_line"), "endColumn",
                               json_object_get(finding, "end_column"));
    return json_pack("{s:s, s:s, s:{s:s}, s:[{s:{s:{s:s}, s:o}}]}", "ruleId", remark->rule, "level",
                     remark->level, "message", "text", full_message(arena, remark), "locations",
                     "physicalLocation", "artifactLocation", "uri",
                     arena_take(arena, g_uri_escape_string(remark->file, "/", false)), "region",
                     region);
}

void review_write_sarif(const Screen *screen, const ReviewReport *report) {
    Arena *arena = screen->arena;
    Remarks remarks = annotations_of(arena, report);
    json_t *rules = json_array(), *results = json_array();
    TextList ids = {0};
    LIST_FOREACH (remark, remarks) {
        if (!text_list_has(ids, remark->rule))
            json_array_append_new(rules, rule_to_sarif(remark));
        text_list_add(arena, &ids, remark->rule);
        json_array_append_new(results, result_to_sarif(arena, remark));
    }
    write_json(screen->stream, json_pack("{s:s, s:s, s:[{s:{s:{s:s, s:s, s:o}}, s:s, s:o}]}",
                                         "$schema", "https://json.schemastore.org/sarif-2.1.0.json",
                                         "version", "2.1.0", "runs", "tool", "driver", "name",
                                         "sqlattest", "version", SQLATTEST_VERSION, "rules", rules,
                                         "columnKind", "unicodeCodePoints", "results", results));
}

/* A line break would let a statement's text start a command of its own. */
static const char *for_github(Arena *arena, const char *text, const char *signs) {
    GString *out = g_string_new(NULL);
    for (const char *at = text_printable(arena, text, "\n"); *at; at++)
        g_string_append_printf(out, strchr(signs, *at) ? "%%%02X" : "%c", *at);
    return arena_take(arena, g_string_free(out, false));
}

void review_write_github(const Screen *screen, const ReviewReport *report) {
    Arena *arena = screen->arena;
    Remarks remarks = annotations_of(arena, report);
    LIST_FOREACH (remark, remarks) {
        fprintf(screen->stream, "::%s file=%s,line=%d",
                strcmp(remark->level, "note") == 0 ? "notice" : remark->level,
                for_github(arena, remark->file, "%\n:,"), remark->line);
        if (remark->finding && member_integer(remark->finding, "end_line") == remark->line)
            fprintf(screen->stream, ",col=%" G_GINT64_FORMAT ",endColumn=%" G_GINT64_FORMAT,
                    member_integer(remark->finding, "column"),
                    member_integer(remark->finding, "end_column"));
        fprintf(screen->stream, ",title=sqlattest %s::%s\n",
                for_github(arena, remark->rule, "%\n:,"),
                for_github(arena, full_message(arena, remark), "%\n"));
    }
    fprintf(screen->stream, "%s\n", report_summary(arena, report));
}
