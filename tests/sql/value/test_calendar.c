#include "sql/value/calendar.h"

static void test_known_days(void) {
    g_assert_cmpint(calendar_day((CivilDate){1970, 1, 1}), ==, 0);
    g_assert_cmpint(calendar_day((CivilDate){2024, 3, 5}), ==, 19787);
    g_assert_cmpint(calendar_day((CivilDate){1, 1, 1}), ==, CALENDAR_FIRST_DAY);
    g_assert_cmpint(calendar_day((CivilDate){9999, 12, 31}), ==, CALENDAR_LAST_DAY);
    g_assert_cmpint(calendar_day((CivilDate){2023, 2, 31}), ==,
                    calendar_day((CivilDate){2023, 3, 3}));
}

static void test_every_day_matches_glib(void) {
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, 1, G_DATE_JANUARY, 1);
    for (int day = CALENDAR_FIRST_DAY; day <= CALENDAR_LAST_DAY; day++) {
        CivilDate civil = calendar_civil(day);
        g_assert_cmpint(civil.year, ==, g_date_get_year(&date));
        g_assert_cmpint(civil.month, ==, g_date_get_month(&date));
        g_assert_cmpint(civil.day, ==, g_date_get_day(&date));
        g_assert_cmpint(calendar_weekday(day), ==, g_date_get_weekday(&date) % 7);
        g_assert_cmpint(calendar_day(civil), ==, day);
        g_date_add_days(&date, 1);
    }
}

static void test_text_reads_back(void) {
    static const char *const TEXTS[] = {"2024-02-29", "0001-01-01 00:00:00",
                                        "9999-12-31 23:59:59.999999"};
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++) {
        Moment moment;
        g_assert_true(calendar_parse(value_text(TEXTS[i]), &moment));
        g_assert_cmpstr(calendar_format(arena, moment).bytes, ==, TEXTS[i]);
    }
    Moment time;
    g_assert_true(calendar_parse_time(value_text("14:30:07.25"), &time));
    g_assert_cmpint(time.second, ==, 52207);
    g_assert_cmpint(time.micro, ==, 250000);
    g_assert_cmpstr(calendar_format_time(arena, time).bytes, ==, "14:30:07.25");
}

static void test_other_spellings_are_refused(void) {
    static const char *const TEXTS[] = {"",
                                        "2023-02-29",
                                        "1900-02-29",
                                        "2024-13-01",
                                        "2024-00-10",
                                        "2024-3-5",
                                        "2024-03-05 ",
                                        "2024-03-05T14:30:00",
                                        "2024-03-05 24:00:00",
                                        "2024-03-05 14:30"};
    Moment moment;
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++)
        g_assert_false(calendar_parse(value_text(TEXTS[i]), &moment));
    g_assert_false(calendar_parse(value_integer(20240305), &moment));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/calendar/known-days", test_known_days);
    g_test_add_func("/calendar/every-day-matches-glib", test_every_day_matches_glib);
    g_test_add_func("/calendar/text-reads-back", test_text_reads_back);
    g_test_add_func("/calendar/other-spellings-are-refused", test_other_spellings_are_refused);
    return g_test_run();
}
