/* report.html: one file, with no script and nothing to fetch. */
#include "base/embedded.h"
#include "pgcover/report/page.h"

extern const EmbeddedFile STYLE_FILES[];

static const char *plural(int count) {
    return count == 1 ? "" : "s";
}

static void write_bar(const Page *page, CoverTotals totals) {
    page_print(page, "<div class=bar>");
    for (int status = STATUS_REACHED; status >= STATUS_MISSED; status--)
        if (totals.statuses[status] > 0)
            page_print(page, "<i class=%s style='flex:%d' title='%d %s'></i>",
                       target_status_name(status), totals.statuses[status], totals.statuses[status],
                       target_status_name(status));
    page_print(page, "</div>");
}

/* The summary */

static void write_tile(const Page *page, const char *tone, int count, const char *label) {
    page_print(page, "<div class='card %s'><b>%d</b>%s</div>\n", count > 0 ? tone : "", count,
               label);
}

static void write_notices(const Page *page, CoverTotals totals) {
    const CoverReport *report = page->report;
    if (report->findings.count > 0)
        page_print(page,
                   "<p class='notice missed'><b>The server crashed or hung %d time%s.</b> "
                   "<a href='#-findings'>See the SQL that did it.</a>\n",
                   report->findings.count, plural(report->findings.count));
    if (totals.tests > 0)
        page_print(page,
                   "<p class='notice warn'><b>Read the expected output before you commit it.</b> "
                   "It records what the server did, right or wrong: a person must confirm that "
                   "it is what the server should do.\n");
    if (report->patch)
        page_print(page,
                   "<p class='notice reached'><a href='./%s'><code>%s</code></a> adds what the "
                   "suites lack to their own files.\n",
                   report->patch, report->patch);
    LIST_FOREACH (warning, report->warnings)
        page_print(page, "<p class='notice warn'>Warning: %s\n", *warning);
}

static void write_summary(const Page *page) {
    const CoverReport *report = page->report;
    CoverTotals totals = cover_totals(report);
    if (totals.changes_compared > 0)
        page_print(page, "<h1>%s</h1>\n", differences_headline(page->arena, report));
    page_print(page,
               totals.changes_compared > 0 ? "<p><b>%d of %d executable lines are executed.</b>\n"
                                           : "<h1>%d of %d executable lines are executed</h1>\n",
               totals.executed, totals.classes[TARGET_EXECUTABLE]);
    page_print(page, "<p class=soft>PostgreSQL %s in <code>%s</code>. ", report->version ?: "",
               report->source);
    page_print(page, "Of %d target%s, %d not executable, %d not compiled in and %d not found.\n",
               totals.targets, plural(totals.targets), totals.classes[TARGET_NOT_EXECUTABLE],
               totals.classes[TARGET_NOT_COMPILED], totals.classes[TARGET_NOT_FOUND]);
    write_bar(page, totals);
    page_print(page, "<div class=tiles>\n");
    write_tile(page, "reached", totals.statuses[STATUS_REACHED], "reached by a test");
    write_tile(page, "startup", totals.statuses[STATUS_STARTUP], "run by start\u2011up alone");
    write_tile(page, "missed", totals.statuses[STATUS_MISSED], "missed");
    write_tile(page, "", totals.beyond_suite, "reached that the existing tests miss");
    write_tile(page, "", totals.statements,
               arena_printf(page->arena, "statement%s in %d case%s", plural(totals.statements),
                            totals.cases, plural(totals.cases)));
    if (totals.branches > 0)
        write_tile(page, "", totals.branches_taken,
                   arena_printf(page->arena, "of %d branches taken", totals.branches));
    if (totals.mutants > 0)
        write_tile(page, "", totals.mutants_noticed,
                   arena_printf(page->arena, "of %d mutants noticed", totals.mutants));
    page_print(page, "</div>\n");
    write_notices(page, totals);
}

static void write_contents(const Page *page) {
    page_print(
        page,
        "<div class=card><table class=list><tr><th>Change<th>Without it<th><th class=count>Executed"
        "<th class=count>Missed<th class=count>Statements\n");
    LIST_FOREACH (change, page->report->changes) {
        CoverTotals totals = cover_totals_of_change(change);
        const ReportCase *differing = change_difference(change, &(const ReportTest *){0});
        page_print(page, "<tr><td><a href='#%s'>%s</a><td>%s<td>", change->change->id,
                   change_title(change->change),
                   differing ? difference_in_words(&differing->difference) : "");
        write_bar(page, totals);
        page_print(page, "<td class=count>%d of %d<td class=count>%.0d<td class=count>%.0d\n",
                   totals.executed, totals.classes[TARGET_EXECUTABLE],
                   totals.statuses[STATUS_MISSED], totals.statements);
    }
    page_print(page, "</table></div>\n");
}

/* Changes */

static void write_case(const Page *page, const ReportChange *change, int test, int index) {
    static const char *const origins[] = {
        [ORIGIN_MINED] = "mined from existing tests",
        [ORIGIN_TEMPLATE] = "from a template",
        [ORIGIN_SEARCH] = "found by search",
        [ORIGIN_MODEL] = "proposed by a model",
        [ORIGIN_USER] = "written by you",
    };
    const ReportCase *item = &change->tests.items[test].cases.items[index];
    int number = page_case_number(change, test, index);
    page_print(page,
               "<div class=case id='%s-case-%d'><p><b>Case %d</b> <span class=soft>%d statement%s, "
               "%s%s%s%s%s</span></p><pre>%s</pre></div>\n",
               change->change->id, number, number, item->statements, plural(item->statements),
               origins[item->origin], item->source ? ": " : "", item->source ?: "",
               item->placed_in ? "; the patch adds it to " : "", item->placed_in ?: "", item->text);
}

static void write_test(const Page *page, const ReportChange *change, int index) {
    static const char *const kinds[] = {
        [TEST_SQL] = "SQL",
        [TEST_SETTINGS] = "SQL with server settings",
        [TEST_ISOLATION] = "isolation spec",
        [TEST_TAP] = "TAP test",
    };
    const ReportTest *test = &change->tests.items[index];
    g_autofree char *address = g_uri_escape_string(test->path, "/", false);
    page_print(
        page,
        "<div class=card><header><a href='./%s'><code>%s</code></a> <span class=tag>%s</span>",
        address, test->path, kinds[test->kind]);
    if (test->fails_on_base == KNOWN_YES)
        page_print(
            page,
            "<span class='tag reached'>fails without the change: a real regression test</span>");
    else if (test->fails_on_base == KNOWN_NO)
        page_print(page, "<span class='tag warn'>passes without the change too</span>");
    page_print(page, "</header>\n");
    if (test->settings)
        page_print(page, "<div class=case><p><b>Settings</b></p><pre>%s</pre></div>\n",
                   test->settings);
    for (int i = 0; i < test->cases.count; i++)
        write_case(page, change, index, i);
    page_print(page, "</div>\n");
}

static void write_difference(const Page *page, const ReportChange *change) {
    const ReportTest *test = NULL;
    const ReportCase *item = change_difference(change, &test);
    if (!item)
        return;
    int number = page_case_number(change, (int)(test - change->tests.items),
                                  (int)(item - test->cases.items));
    page_print(page,
               "<div class=card><header><b>%s, %s</b> in <a "
               "href='#%s-case-%d'>case %d</a></header>"
               "<pre>%s</pre><div class=sides><div class=case><p><span class='tag reached'>with "
               "it</span></p><pre>%s</pre></div>"
               "<div class=case><p><span class='tag missed'>without "
               "it</span></p><pre>%s</pre></div></div></div>\n",
               base_in_words(page->report), difference_in_words(&item->difference),
               change->change->id, number, number, item->difference.statement,
               *item->difference.with ? item->difference.with : "(no output)",
               *item->difference.without ? item->difference.without : "(no output)");
}

static void write_mutants(const Page *page, const ReportChange *change) {
    if (change->mutants.count == 0)
        return;
    page_print(page, "<div class=card><table class=list><tr><th>Line<th>Mutant<th>The tests\n");
    LIST_FOREACH (mutant, change->mutants)
        page_print(page, "<tr><td><code>%s:%d</code><td>%s<td><span class='tag %s'>%s</span>\n",
                   strrchr(mutant->file, '/') + 1, mutant->line, mutant->edit,
                   mutant->noticed ? "reached" : "missed",
                   mutant->noticed ? "notice\u00A0it" : "miss\u00A0it");
    page_print(page, "</table></div>\n");
}

static void write_change(const Page *page, const ReportChange *change) {
    const Change *given = change->change;
    CoverTotals totals = cover_totals_of_change(change);
    page_print(page, "<section id='%s'><h2>%s</h2>\n<p class=soft>", given->id,
               change_title(given));
    if (*given->subject)
        page_print(page, "<code>%s</code> \u00B7 ", given->given_id);
    page_print(page, "%d of %d executable lines ", totals.executed,
               totals.classes[TARGET_EXECUTABLE]);
    if (change->context)
        LIST_FOREACH (feature, change->context->features)
            page_print(page, "<span class=tag>%s</span>", *feature);
    page_print(page, "</p>\n");
    if (*given->message)
        page_print(page, "<details class=card><summary>Message</summary><pre>%s</pre></details>\n",
                   given->message);
    write_difference(page, change);
    page_write_listing(page, change);
    write_mutants(page, change);
    for (int i = 0; i < change->tests.count; i++)
        write_test(page, change, i);
    page_print(page, "</section>\n");
}

/* The run */

static void write_findings(const Page *page) {
    page_print(page, "<h2 id='-findings'>SQL that crashed or hung the server</h2>\n");
    LIST_FOREACH (finding, page->report->findings) {
        page_print(
            page,
            "<div class=card><header><span class='tag missed'>%s</span> <code>%s</code>%s</header>"
            "<pre>%s</pre>",
            finding->kind == INCIDENT_CRASH ? "crash" : "hang", finding->path ?: "",
            finding_remark(finding), finding->sql);
        if (finding->detail)
            page_print(page, "<pre class='case soft'>%s</pre>", finding->detail);
        page_print(page, "</div>\n");
    }
}

static void write_rounds(const Page *page) {
    page_print(page,
               "<h2>Model rounds</h2>\n<div class=card><table class=list><tr><th>Round<th>Model"
               "<th class=count>Calls<th class=count>Failed<th class=count>Tokens sent"
               "<th class=count>Tokens received<th class=count>Cases kept"
               "<th class=count>Reached after it\n");
    LIST_FOREACH (round, page->report->rounds)
        page_print(page,
                   "<tr><td>%d<td>%s<td class=count>%d<td class=count>%d<td class=count>%lld"
                   "<td class=count>%lld<td class=count>%d of %d<td class=count>%d\n",
                   round->round, round->model ?: "", round->calls, round->failed_calls,
                   (long long)round->prompt_tokens, (long long)round->reply_tokens,
                   round->cases_kept, round->cases_proposed, round->reached);
    page_print(page, "</table></div>\n");
}

static void write_footer(const Page *page) {
    const CoverReport *report = page->report;
    page_print(page, "<footer>Written by sqlattest %s", SQLATTEST_VERSION);
    if (report->corpus)
        page_print(page, " \u00B7 existing tests from <code>%s</code>", report->corpus);
    if (report->base)
        page_print(page, " \u00B7 compared with <code>%s</code>", report->base);
    LIST_FOREACH (timing, report->timings)
        page_print(page, " \u00B7 %s %.1f s", timing->phase, timing->seconds);
    page_print(page, "</footer>\n");
}

void report_write_html(const CoverReport *report, FILE *stream) {
    g_autoptr(Arena) arena = arena_new();
    const Page *page = &(Page){stream, arena, report};
    fprintf(stream,
            "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
            "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
            "<meta http-equiv=Content-Security-Policy "
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
            "<title>Patch coverage</title>\n<style>\n%s</style>\n<body>\n",
            STYLE_FILES->bytes);
    write_summary(page);
    if (report->changes.count > 1)
        write_contents(page);
    LIST_FOREACH (change, report->changes) {
        write_change(page, change);
        arena_clear(arena);
    }
    if (report->findings.count > 0)
        write_findings(page);
    if (report->rounds.count > 0)
        write_rounds(page);
    write_footer(page);
}
