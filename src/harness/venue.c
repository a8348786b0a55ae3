#include "harness/venue.h"

#include "base/files.h"
#include "harness/kit.h"

#include <sys/stat.h>
#include <unistd.h>

enum { PREPARE_SECONDS = 120 };

static const char PREPARE[] = "gcc -O2 -shared -fPIC -x c at_exit.c.in -o at_exit.so -ldl && "
                              "mkdir bin && install initdb.sh bin/initdb";

struct Venue {
    Jail *jail;
    Tally *tally;
};

static bool hand_in(const Venue *venue, const char *name, const char *text, Error *error) {
    g_autofree char *path = g_build_filename(venue->jail->home, name, NULL);
    unlink(path); /* what ran in the jail may have left a link that leads out of it */
    return file_write(path, text ? text : "", error) && chmod(path, 0644) == 0;
}

Venue *venue_open(const Build *build, const atomic_bool *cancelled, Error *error) {
    static const char *const NEEDED[] = {"at_exit.c.in", "initdb.sh", "run.sh"};
    g_autoptr(Venue) venue = g_new0(Venue, 1);
    *venue = (Venue){jail_open(build, NULL, error), tally_new(build->atlas)};
    if (!venue->jail)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(NEEDED); i++)
        if (!hand_in(venue, NEEDED[i], kit_file(NEEDED[i])->bytes, error))
            return NULL;
    return jail_run(venue->jail, PREPARE, deadline_after(PREPARE_SECONDS, cancelled), error)
               ? g_steal_pointer(&venue)
               : NULL;
}

void venue_close(Venue *venue) {
    if (!venue)
        return;
    jail_close(venue->jail);
    tally_free(venue->tally);
    g_free(venue);
}

bool venue_can_run_scripts(Venue *venue, Deadline deadline) {
    Error ignored = {0};
    return jail_run(venue->jail, "command -v prove && perl -MIPC::Run -MTest::More -e 1", deadline,
                    &ignored);
}

Showing venue_run(Arena *arena, Venue *venue, const HarnessTest *test, Manner manner,
                  Deadline deadline) {
    Error error = {0};
    tally_clear(venue->tally);
    if (!hand_in(venue, "test", test->text, &error) ||
        !hand_in(venue, "expected", test->expected, &error) ||
        !hand_in(venue, "settings", test->settings, &error))
        return (Showing){.cut_short = true, .output = "", .tally = venue->tally};
    Launch launch = jail_launch(arena, venue->jail,
                                arena_printf(arena, "exec sh run.sh %s %s",
                                             test->kind == TEST_TAP ? "script" : "spec",
                                             manner == MANNER_QUICK ? "quick" : "faithful"));
    g_autoptr(GString) output = g_string_new(NULL);
    meter_drain(venue->jail->meter, NULL);
    int64_t start = g_get_monotonic_time();
    int status = process_run(&launch, NULL, deadline, output, &error);
    meter_drain(venue->jail->meter, venue->tally);
    return (Showing){status == 0, status < 0, arena_strdup(arena, output->str),
                     (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC, venue->tally};
}

IntList showing_reached(Arena *arena, const Showing *showing, const Brief *brief, IntList goals) {
    IntList reached = {0};
    LIST_FOREACH (goal, goals)
        if (showing->passed && tally_reaches(showing->tally, brief->goals.items[*goal].spots))
            LIST_PUSH(arena, &reached, *goal);
    return reached;
}
