#include "app/cli/cover/show_targets.h"

#include "pgcover/patch/text.h"

enum { MISSES_SHOWN = 5, LINES_OF_OUTPUT = 8 };

/* With `label` before its first line. */
static void show_indented(const Screen *screen, const char *label, const char *text, int first) {
    TextList lines = text_lines(screen->arena, g_strchomp(arena_strdup(screen->arena, text)));
    if (lines.count == 0)
        SAY(screen, "  %-9s(no output)", label);
    for (int i = first; i < MIN(lines.count, first + LINES_OF_OUTPUT); i++)
        SAY(screen, "  %-9s%s", i == first ? label : "", lines.items[i]);
    if (lines.count > first + LINES_OF_OUTPUT)
        SAY(screen, "  %-9s...", "");
}

/* Of long outputs, the part where they first differ. */
static void show_difference(const Screen *screen, const Difference *difference) {
    int alike = 0;
    for (size_t i = 0; difference->with[i] && difference->with[i] == difference->without[i]; i++)
        alike += difference->with[i] == '\n';
    int first = MAX(alike - LINES_OF_OUTPUT / 2, 0);
    show_indented(screen, "", difference->statement, 0);
    show_indented(screen, "with:", difference->with, first);
    show_indented(screen, "without:", difference->without, first);
}

/* The summary */

static void show_differences(const Screen *screen, const CoverReport *report, const char *folder) {
    LIST_FOREACH (change, report->changes) {
        const ReportTest *test = NULL;
        const ReportCase *item = change_difference(change, &test);
        if (item)
            SAY(screen, "  %s/%s: %s", folder, test->path, difference_in_words(&item->difference));
        if (item && report->changes.count == 1)
            show_difference(screen, &item->difference);
    }
}

static void show_count(const Screen *screen, int count, const char *what) {
    if (count > 0)
        SAY(screen, "%7d %s", count, what);
}

static void show_rest(const Screen *screen, int misses) {
    if (misses > MISSES_SHOWN)
        SAY(screen, "          and %d more", misses - MISSES_SHOWN);
}

static void show_misses(const Screen *screen, const CoverReport *report, int missed) {
    int shown = 0;
    LIST_FOREACH (change, report->changes) {
        for (int i = 0; i < change->change->targets.count && shown < MISSES_SHOWN; i++) {
            const Target *target = &change->change->targets.items[i];
            if (target->class != TARGET_EXECUTABLE || change->outcomes[i].status != STATUS_MISSED)
                continue;
            SAY(screen, "          %s:%d: %s", target->file, target->line,
                miss_describe(screen->arena, &change->outcomes[i]));
            shown++;
        }
    }
    show_rest(screen, missed);
}

static void show_mutants(const Screen *screen, const CoverReport *report, CoverTotals totals) {
    SAY(screen, "The tests notice %d of %s of the changed lines", totals.mutants_noticed,
        counted(screen->arena, totals.mutants, "mutant"));
    int shown = 0;
    LIST_FOREACH (change, report->changes)
        LIST_FOREACH (mutant, change->mutants)
            if (!mutant->noticed && shown++ < MISSES_SHOWN)
                SAY(screen, "          not at %s:%d: %s", mutant->file, mutant->line, mutant->edit);
    show_rest(screen, shown);
}

static const char *branches_in_words(Arena *arena, int some, int all) {
    return all > 0 ? arena_printf(arena, ", and %d of %d branches", some, all) : "";
}

void show_cover_summary(const Screen *screen, const CoverReport *report, const char *folder) {
    Arena *arena = screen->arena;
    CoverTotals totals = cover_totals(report);
    const int *statuses = totals.statuses;
    if (totals.changes_compared > 0)
        show_heading(screen, "%s", differences_headline(arena, report));
    show_differences(screen, report, folder);
    if (totals.mutants > 0)
        show_mutants(screen, report, totals);
    show_heading(screen, "%d of %s executed%s", totals.executed,
                 counted(arena, totals.classes[TARGET_EXECUTABLE], "executable line"),
                 branches_in_words(arena, totals.branches_taken, totals.branches));
    show_count(screen, statuses[STATUS_REACHED],
               totals.beyond_suite
                   ? arena_printf(arena, "reached by a test (the existing tests miss %d)",
                                  totals.beyond_suite)
                   : "reached by a test");
    show_count(screen, statuses[STATUS_STARTUP], "executed by start-up alone");
    show_count(screen, statuses[STATUS_MISSED], "missed");
    show_misses(screen, report, statuses[STATUS_MISSED]);
    show_count(screen, totals.classes[TARGET_NOT_EXECUTABLE], "more not executable");
    show_count(screen, totals.classes[TARGET_NOT_COMPILED], "more not compiled in");
    show_count(screen, totals.classes[TARGET_NOT_FOUND], "more not found in the tree");

    SAY(screen, "%s, %s, %s", counted(arena, totals.tests, "test"),
        counted(arena, totals.cases, "case"), counted(arena, totals.statements, "statement"));
    LIST_FOREACH (warning, report->warnings)
        SAY(screen, "Warning: %s", *warning);
    LIST_FOREACH (finding, report->findings)
        show_heading(
            screen, "SQL %s the server: %s%s", finding->kind == INCIDENT_CRASH ? "crashed" : "hung",
            finding->path ? arena_printf(arena, "%s/%s", folder, finding->path) : "see the report",
            finding_remark(finding));
    if (totals.tests > 0)
        SAY(screen, "The expected output records what the server did: confirm that it is right.");
    if (report->patch)
        SAY(screen, "Patch for the suites: %s/%s", folder, report->patch);
    g_autofree char *page = g_build_filename(folder, "report.html", NULL);
    SAY(screen, "Report: %s", page);
}

/* --try */

static void show_reach(const Screen *screen, const ReportChange *change) {
    static const char *const STATES[] = {
        [STATUS_MISSED] = "missed", [STATUS_STARTUP] = "start-up", [STATUS_REACHED] = "reached"};
    for (int i = 0; i < change->change->targets.count; i++) {
        const Target *target = &change->change->targets.items[i];
        const TargetOutcome *outcome = &change->outcomes[i];
        if (target->class != TARGET_EXECUTABLE)
            continue;
        bool near = outcome->status == STATUS_MISSED && outcome->function_entered;
        SAY(screen, "%-8s  %s:%d%s", STATES[outcome->status], target->file, target->line,
            near ? ", though its function ran" : "");
        if (near && outcome->last_guard)
            SAY(screen, "%-8s  it %s", "", miss_describe(screen->arena, outcome));
    }
}

void show_attempt(const Screen *screen, const CoverReport *report, const char *transcript) {
    fprintf(screen->stream, "%s\n", transcript);
    LIST_FOREACH (change, report->changes)
        show_reach(screen, change);
    LIST_FOREACH (finding, report->findings)
        SAY(screen, "The server %s.", finding->kind == INCIDENT_CRASH ? "crashed" : "hung");
    CoverTotals totals = cover_totals(report);
    SAY(screen, "%d of %d executable lines ran.", totals.executed,
        totals.classes[TARGET_EXECUTABLE]);
    if (totals.branches > 0)
        SAY(screen, "%d of %d branches were taken.", totals.branches_taken, totals.branches);
    LIST_FOREACH (change, report->changes) {
        const ReportCase *item = change_difference(change, &(const ReportTest *){0});
        if (!change->base_output)
            continue;
        show_heading(screen, "Without \"%s\", %s.", change_title(change->change),
                     item ? difference_in_words(&item->difference)
                     : change->tests.items[0].fails_on_base == KNOWN_NO
                         ? "it prints the same"
                         : "its output differs, but a test could not rely on that");
        if (item)
            show_difference(screen, &item->difference);
        else if (change->tests.items[0].fails_on_base != KNOWN_NO)
            show_difference(screen, &(Difference){.statement = change->tests.items[0].path,
                                                  transcript,
                                                  change->base_output});
    }
}

/* --untested */

void show_untested(const Screen *screen, const CoverReport *report) {
    Arena *arena = screen->arena;
    LIST_FOREACH (change, report->changes) {
        for (int i = 0; i < change->change->targets.count; i++) {
            const Target *target = &change->change->targets.items[i];
            const BranchOutcomes *branches = &change->branches[i];
            int missed = branches->count - __builtin_popcountll(branches->in_suite);
            const char *path = report_path(arena, report, target->file);
            if (target->class == TARGET_EXECUTABLE && change->outcomes[i].in_suite != KNOWN_YES)
                SAY(screen, "%s:%d: not executed: %s", path, target->line, target->code);
            else if (missed > 0)
                SAY(screen, "%s:%d: %d of %d branches not taken: %s", path, target->line, missed,
                    branches->count, target->code);
        }
    }
    CoverTotals totals = cover_totals(report);
    show_heading(screen, "The existing tests execute %d of %s%s.", totals.lines_in_suite,
                 counted(arena, totals.classes[TARGET_EXECUTABLE], "executable line"),
                 branches_in_words(arena, totals.branches_in_suite, totals.branches));
}
