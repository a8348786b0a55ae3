/* The formats of `gen`: those for people and for programs, beside those of project/export. */
#pragma once

#include "app/cli/show.h"
#include "project/export/export.h"

#define SUITE_FORMATS "text|json|sql|sqllogictest|pgtap|pytest|dbt"

/* The name is one of those. */
const SuiteFormat *suite_format_named(const char *name);

/* `arena` is for scratch. */
void suite_writer_add(SuiteWriter *writer, Arena *arena, const Case *test);

/* `rest` holds the fields that follow the cases in JSON; it is released. */
void suite_writer_finish(SuiteWriter *writer, json_t *rest);

void show_suite_summary(const Screen *screen, const Suite *suite, bool is_observed);
void warn_on_stderr(TextList warnings);
