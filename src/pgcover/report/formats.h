/* The writers behind cover_report_write, and the words that they share. */
#pragma once

#include "pgcover/report/report.h"

#include <stdio.h>

void report_write_json(const CoverReport *report, FILE *stream);
void report_write_lcov(const CoverReport *report, FILE *stream);
void report_write_html(const CoverReport *report, FILE *stream);

const char *target_status_name(TargetStatus status);
const char *case_origin_name(CaseOrigin origin);
const char *difference_kind_name(DifferenceKind kind);
const char *test_kind_name(TestKind kind);
