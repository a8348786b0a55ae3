#include "pgcover/cover/job.h"

/* The first change with a line that no test reaches yet, and the script does; or -1. */
static int change_served(const CoverJob *job, const HarnessTest *script, int after) {
    for (int change = after + 1; change < job->changes.count; change++)
        for (int target = 0; target < job->changes.items[change].targets.count; target++)
            if (LIST_HAS(script->goals, job->work[change].targets[target].line) &&
                job->report.changes.items[change].outcomes[target].status == STATUS_MISSED)
                return change;
    return -1;
}

/* One file, named after the first change that it serves, and listed under each. */
static bool write_script(CoverJob *job, const HarnessTest *script, Error *error) {
    Arena *arena = job->arena;
    int first = change_served(job, script, -1);
    if (first < 0 ||
        cover_totals(&job->report).statements + script->statements > job->request.max_statements)
        return true;
    bool tap = script->kind == TEST_TAP;
    int number = 1;
    LIST_FOREACH (earlier, job->report.changes.items[first].tests)
        number += earlier->kind != TEST_SQL;
    const char *name = arena_printf(arena, "%s-%s%d", job->changes.items[first].id,
                                    tap ? "script" : "sessions", number);
    ReportTest test = {script->kind,
                       tap ? arena_printf(arena, "t/%s.pl", name)
                           : arena_printf(arena, "specs/%s.spec", name),
                       script->settings};
    LIST_PUSH(arena, &test.cases,
              (ReportCase){script->text, script->statements, script->origin, script->source});
    const Build *base = NULL;
    for (int change = first; change >= 0; change = change_served(job, script, change)) {
        const Build *own = job->setup.comparisons.items[change].build;
        if (own != base)
            test.fails_on_base =
                own ? harness_test_fails(own, script, job->request.cancelled) : NOT_KNOWN;
        base = own;
        LIST_PUSH(arena, &job->report.changes.items[change].tests, test);
        LIST_FOREACH (goal, script->goals)
            cover_credit(job, change, *goal, 0);
    }
    return cover_write(job, arena_printf(arena, "expected/%s.out", name), script->expected,
                       error) &&
           cover_write(job, arena_printf(arena, "conf/%s.conf", name), script->settings, error) &&
           cover_write(job, test.path, script->text, error);
}

bool cover_write_scripts(CoverJob *job, Error *error) {
    return LIST_ALL(script, job->scripts, write_script(job, script, error));
}
