#include "pgcover/report/page.h"

void page_print(const Page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(markup, -1);
    fputs(valid, page->stream);
}

int page_case_number(const ReportChange *change, int test, int test_case) {
    int number = test_case + 1;
    for (int i = 0; i < test; i++)
        number += change->tests.items[i].cases.count;
    return number;
}
