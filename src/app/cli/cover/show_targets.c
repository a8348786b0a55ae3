#include "app/cli/cover/show_targets.h"

#include "pgcover/patch/text.h"

enum { LONGEST_COMMENT = 300, MISSES_SHOWN = 5 };

/* A line in the plain style. Like a heading, it cannot carry commands to the terminal. */
#define SAY(screen, ...) show_heading(&(Screen){(screen)->stream, (screen)->arena}, __VA_ARGS__)

static const char *on_one_line(Arena *arena, const char *text) {
    return text_on_one_line(arena, text, strlen(text));
}

/* --explain */

/* Its opening, on one line. */
static void show_comment(const Screen *screen, const char *title, const char *comment) {
    const char *text = on_one_line(screen->arena, comment);
    if (strlen(text) > LONGEST_COMMENT)
        SAY(screen, "%s%s...", title,
            g_strchomp(arena_strndup(screen->arena, text,
                                     g_utf8_find_prev_char(text, text + LONGEST_COMMENT) - text)));
    else if (*text)
        SAY(screen, "%s%s", title, text);
}

static void show_function(const Screen *screen, const FunctionContext *context) {
    const CodeFunction *function = context->function;
    SAY(screen, "  in %s, lines %d-%d", function->name, function->first_line, function->last_line);
    show_comment(screen, "    about: ", context->comment);
    LIST_FOREACH (chain, context->chains)
        SAY(screen, "    from:  %s", chain_describe(screen->arena, function, chain));
    if (context->chains.count == 0)
        SAY(screen, "    from:  no entry point that could be traced");
}

/* Of the guards, only those that the target before it does not share. */
static void show_target(const Screen *screen, const Target *target, GuardList guards,
                        GuardList before) {
    Arena *arena = screen->arena;
    int shared = 0;
    while (shared < MIN(guards.count, before.count) &&
           strcmp(guard_describe(arena, &guards.items[shared]),
                  guard_describe(arena, &before.items[shared])) == 0)
        shared++;
    int indent = 0;
    for (int i = 0; i < guards.count; i++) {
        const CodeGuard *guard = &guards.items[i];
        bool encloses = guard->kind != GUARD_EXIT;
        if (i >= shared)
            SAY(screen, "    %6d  %*s%s %s:", guard->line, indent, "",
                encloses ? "when" : "past here if", guard_describe(arena, guard));
        indent += 2 * encloses;
    }
    const char *class = target->class == TARGET_NOT_COMPILED     ? "  [not compiled in]"
                        : target->class == TARGET_NOT_EXECUTABLE ? "  [not executable]"
                                                                 : "";
    const char *moved = target->match == MATCH_MOVED
                            ? arena_printf(arena, "  [given as %d]", target->given_line)
                            : "";
    SAY(screen, "  > %6d  %*s%s%s%s", target->line, indent, "", on_one_line(arena, target->code),
        class, moved);
}

static void show_group(const Screen *screen, const Change *change, const ChangeContext *context,
                       int at) {
    const TargetGroup *group = &change->groups.items[at];
    const GroupContext *about = &context->groups[at];
    const char *range = group->last_line > group->first_line
                            ? arena_printf(screen->arena, "-%d", group->last_line)
                            : "";
    fputc('\n', screen->stream);
    show_heading(screen, "%s:%d%s (%s)", group->file, group->first_line, range, about->module);
    if (at == 0 || strcmp(group[-1].file, group->file) != 0)
        show_comment(screen, "  file: ", about->file_comment);
    int functions = 0;
    GuardList before = {0};
    LIST_FOREACH (index, group->targets) {
        const TargetContext *target = &context->targets[*index];
        if (functions < about->functions.count &&
            about->functions.items[functions].function == target->function) {
            show_function(screen, &about->functions.items[functions++]);
            before = (GuardList){0};
        }
        show_target(screen, &change->targets.items[*index], target->guards, before);
        before = target->guards;
    }
}

void show_explanation(const Screen *screen, const Change *change, const ChangeContext *context) {
    Arena *arena = screen->arena;
    show_heading(screen, "%s%s%s", change->id, *change->subject ? ": " : "", change->subject);
    SAY(screen, "%s in %s", counted(arena, change->targets.count, "target"),
        counted(arena, change->groups.count, "group"));
    if (context->features.count > 0)
        SAY(screen, "SQL features: %s", text_list_join(arena, context->features, "; "));
    LIST_FOREACH (target, change->targets)
        if (target->class == TARGET_NOT_FOUND)
            SAY(screen, "not found: %s:%d %s", target->file, target->given_line,
                on_one_line(arena, target->code));
    for (int i = 0; i < change->groups.count; i++)
        show_group(screen, change, context, i);
    fputc('\n', screen->stream);
}

/* The summary */

static void show_count(const Screen *screen, int count, const char *what) {
    if (count > 0)
        SAY(screen, "%7d %s", count, what);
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
    if (missed > shown)
        SAY(screen, "          and %d more", missed - shown);
}

void show_cover_summary(const Screen *screen, const CoverReport *report, const char *folder) {
    Arena *arena = screen->arena;
    CoverTotals totals = cover_totals(report);
    const int *statuses = totals.statuses;
    show_heading(screen, "%d of %s executed", totals.executed,
                 counted(arena, totals.classes[TARGET_EXECUTABLE], "executable line"));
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

    SAY(screen, "%s, %s, %s%s", counted(arena, totals.tests, "test"),
        counted(arena, totals.cases, "case"), counted(arena, totals.statements, "statement"),
        report->base ? arena_printf(arena, "; %s failing without the change",
                                    counted(arena, totals.tests_failing_on_base, "test"))
                     : "");
    LIST_FOREACH (finding, report->findings)
        show_heading(
            screen, "SQL %s the server: %s", finding->kind == INCIDENT_CRASH ? "crashed" : "hung",
            finding->path ? arena_printf(arena, "%s/%s", folder, finding->path) : "see the report");
    if (totals.tests > 0)
        SAY(screen, "The expected output records what the server did: confirm that it is right.");
    g_autofree char *page = g_build_filename(folder, "report.html", NULL);
    SAY(screen, "Report: %s", page);
}
