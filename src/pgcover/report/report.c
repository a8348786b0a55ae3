#include "pgcover/report/report.h"

#include "base/files.h"
#include "base/output.h"
#include "pgcover/patch/text.h"
#include "pgcover/report/formats.h"

const char *target_status_name(TargetStatus status) {
    static const char *const names[] = {
        [STATUS_MISSED] = "missed", [STATUS_STARTUP] = "startup", [STATUS_REACHED] = "reached"};
    return names[status];
}

const char *case_origin_name(CaseOrigin origin) {
    static const char *const names[] = {
        [ORIGIN_MINED] = "mined", [ORIGIN_TEMPLATE] = "template", [ORIGIN_SEARCH] = "search",
        [ORIGIN_MODEL] = "model", [ORIGIN_USER] = "user",
    };
    return names[origin];
}

const char *test_kind_name(TestKind kind) {
    static const char *const names[] = {
        [TEST_SQL] = "sql",
        [TEST_SETTINGS] = "settings",
        [TEST_ISOLATION] = "isolation",
        [TEST_TAP] = "tap",
    };
    return names[kind];
}

static const struct {
    const char *name;
    const char *words;
} DIFFERENCES[] = {
    [DIFFERENCE_ROWS] = {"rows", "the result differs"},
    [DIFFERENCE_PLAN] = {"plan", "the plan differs"},
    [DIFFERENCE_TEXT] = {"text", "the deparsed text differs"},
    [DIFFERENCE_ERROR] = {"error", "the error differs"},
    [DIFFERENCE_CRASH] = {"crash", "the server crashes"},
    [DIFFERENCE_ASSERTION] = {"assertion", "an assertion fails"},
};

const char *difference_kind_name(DifferenceKind kind) {
    return DIFFERENCES[kind].name;
}

const char *difference_in_words(const Difference *difference) {
    if (difference->kind == DIFFERENCE_ERROR && !strstr(difference->without, "ERROR: "))
        return "the error is not raised";
    if (difference->kind == DIFFERENCE_ERROR && !strstr(difference->with, "ERROR: "))
        return "an error is raised";
    return DIFFERENCES[difference->kind].words;
}

static bool shares_a_base(const CoverReport *report) {
    return report->base && report->changes.count > 1;
}

const char *base_in_words(const CoverReport *report) {
    return shares_a_base(report) ? "On the base" : "Without the change";
}

const char *finding_remark(const ReportFinding *finding) {
    return finding->on_base == KNOWN_YES  ? " (the base crashes too)"
           : finding->on_base == KNOWN_NO ? " (the base does not crash)"
                                          : "";
}

const char *differences_headline(Arena *arena, const CoverReport *report) {
    CoverTotals totals = cover_totals(report);
    if (totals.changes_compared == 1)
        return totals.changes_shown > 0 ? "A test fails without the change"
                                        : "No test was found that fails without the change";
    return arena_printf(arena, "%d of %d changes have a test that fails %s", totals.changes_shown,
                        totals.changes_compared,
                        shares_a_base(report) ? "on the base" : "without them");
}

const ReportCase *change_difference(const ReportChange *change, const ReportTest **test) {
    LIST_FOREACH (each, change->tests) {
        const ReportCase *found =
            LIST_FIND(own, each->cases, own->difference.kind != DIFFERENCE_NONE);
        if (found) {
            *test = each;
            return found;
        }
    }
    return NULL;
}

const char *report_path(Arena *arena, const CoverReport *report, const char *file) {
    const char *within = report->extension ? text_after(file, report->extension_in_tree) : NULL;
    return within && *within == '/' ? path_join(arena, report->extension, within + 1)
                                    : path_join(arena, report->source, file);
}

const char *miss_describe(Arena *arena, const TargetOutcome *outcome) {
    if (outcome->last_guard)
        return arena_printf(arena, "got as far as line %d, and goes on only if %s",
                            outcome->last_guard->line, guard_describe(arena, outcome->last_guard));
    return outcome->function_entered ? "its function ran, but did not come this far"
                                     : "nothing ran its function";
}

/* The sets of functions are kept apart, since several changes may share one. */
typedef struct {
    CoverTotals totals;
    GHashTable *functions;
    GHashTable *reached;
} Sums;

static void add_targets(Sums *sums, const ReportChange *change) {
    CoverTotals *totals = &sums->totals;
    for (int i = 0; i < change->change->targets.count; i++) {
        TargetClass class = change->change->targets.items[i].class;
        totals->targets++;
        totals->classes[class]++;
        if (class != TARGET_EXECUTABLE)
            continue;
        const TargetOutcome *outcome = &change->outcomes[i];
        totals->statuses[outcome->status]++;
        totals->executed += outcome->status != STATUS_MISSED;
        totals->lines_in_suite += outcome->in_suite == KNOWN_YES;
        BranchOutcomes branches = change->branches ? change->branches[i] : (BranchOutcomes){0};
        totals->branches += branches.count;
        totals->branches_taken += __builtin_popcountll(branches.taken);
        totals->branches_in_suite += __builtin_popcountll(branches.in_suite);
        totals->beyond_suite += outcome->status == STATUS_REACHED && outcome->in_suite == KNOWN_NO;
        void *function = change->context ? (void *)change->context->targets[i].function : NULL;
        totals->functions += function && g_hash_table_add(sums->functions, function);
        totals->functions_reached += function && outcome->status != STATUS_MISSED &&
                                     g_hash_table_add(sums->reached, function);
    }
}

static CoverTotals add_up(const ReportChange *changes, int count) {
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    Sums sums = {.functions = functions, .reached = reached};
    for (int i = 0; i < count; i++) {
        add_targets(&sums, &changes[i]);
        sums.totals.changes_compared += changes[i].compared;
        sums.totals.changes_shown +=
            LIST_ANY(test, changes[i].tests, test->fails_on_base == KNOWN_YES);
        sums.totals.mutants += changes[i].mutants.count;
        LIST_FOREACH (mutant, changes[i].mutants)
            sums.totals.mutants_noticed += mutant->noticed;
        LIST_FOREACH (test, changes[i].tests) {
            sums.totals.tests++;
            sums.totals.tests_failing_on_base += test->fails_on_base == KNOWN_YES;
            sums.totals.cases += test->cases.count;
            LIST_FOREACH (test_case, test->cases)
                sums.totals.statements += test_case->statements;
        }
    }
    return sums.totals;
}

CoverTotals cover_totals_of_change(const ReportChange *change) {
    return add_up(change, 1);
}

CoverTotals cover_totals(const CoverReport *report) {
    return add_up(report->changes.items, report->changes.count);
}

bool cover_report_write(const CoverReport *report, const char *folder, Error *error) {
    static const struct {
        const char *name;
        void (*write)(const CoverReport *report, FILE *stream);
    } files[] = {
        {"coverage.info", report_write_lcov},
        {"report.html", report_write_html},
        {"report.json", report_write_json},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(folder, files[i].name, NULL);
        g_auto(Output) output = {0};
        if (!output_open(&output, path, error))
            return false;
        files[i].write(report, output.stream);
        if (!output_commit(&output, error))
            return false;
    }
    return true;
}
