#include "base/progress.h"

static void assert_line(Progress progress, double seconds, int columns, const char *expected) {
    g_autofree char *line = progress_line(&progress, seconds, columns);
    g_assert_cmpstr(line, ==, expected);
}

static void test_guesses_the_time_left_from_the_rate(void) {
    assert_line((Progress){"pairs", 100, .done = 25, .status = "3 differ"}, 30, 80,
                "[#####...............] 25/100 pairs, 1:30 left; 3 differ");
    assert_line((Progress){"pairs", 100, .done = 1}, 60, 80,
                "[....................] 1/100 pairs, 1:39:00 left");
}

static void test_makes_no_guess_from_skipped_work(void) {
    assert_line((Progress){"pairs", 100, .done = 50, .skipped = 50}, 1, 80,
                "[##########..........] 50/100 pairs");
    assert_line((Progress){"pairs", 100, .done = 60, .skipped = 50}, 10, 80,
                "[############........] 60/100 pairs, 0:40 left");
}

static void test_follows_a_deadline(void) {
    Progress progress = {"queries", .deadline = {(int64_t)60 * G_USEC_PER_SEC}, .done = 7};
    assert_line(progress, 45, 80, "[###############.....] 7 queries, 0:15 left");
    assert_line(progress, 61, 80, "[####################] 7 queries, 0:00 left");
}

static void test_only_counts_where_no_end_is_known(void) {
    assert_line((Progress){"pairs", .done = 7}, 5, 80, "7 pairs");
}

static void test_stays_on_one_line(void) {
    assert_line((Progress){"x", .status = "a\n\033[2J漢字"}, 0, 14, "0 x; a  [2J漢");
}

static void test_logged(void) {
    if (g_test_subprocess()) {
        Progress progress = progress_start_logged("tests run", 0, (Deadline){0});
        progress_update(&progress, 1, "too early");
        progress.next_drawing = 0;
        progress_update(&progress, 2, "due");
        progress_update(&progress, 3, "too soon after");
        progress_clear(&progress);
        return;
    }
    g_test_trap_subprocess(NULL, 0, 0);
    g_test_trap_assert_passed();
    g_test_trap_assert_stderr("2 tests run; due\n");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/progress/guesses-the-time-left-from-the-rate",
                    test_guesses_the_time_left_from_the_rate);
    g_test_add_func("/progress/makes-no-guess-from-skipped-work",
                    test_makes_no_guess_from_skipped_work);
    g_test_add_func("/progress/follows-a-deadline", test_follows_a_deadline);
    g_test_add_func("/progress/only-counts-where-no-end-is-known",
                    test_only_counts_where_no_end_is_known);
    g_test_add_func("/progress/stays-on-one-line", test_stays_on_one_line);
    g_test_add_func("/progress/logged", test_logged);
    return g_test_run();
}
