/* What the parts of report.html share. */
#pragma once

#include "pgcover/report/formats.h"

typedef struct {
    FILE *stream;
    Arena *arena;
    const CoverReport *report;
} Page;

/* Like fprintf, with every argument escaped: markup can come only from the format. */
void page_print(const Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The number that a case goes by: its place among all of its change's, from 1. */
int page_case_number(const ReportChange *change, int test, int test_case);

/* A change's diff, and the source around the targets that the diff does not show. */
void page_write_listing(const Page *page, const ReportChange *change);
