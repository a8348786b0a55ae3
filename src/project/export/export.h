/* Cases as tests that other programs run. They are written one at a time. */
#pragma once

#include "project/statements/statement.h"
#include "reason/gen/gen.h"

#include <stdio.h>

/* Every file that is written into a folder has this in its first line. No other is replaced. */
#define WRITTEN_MARK "Written by sqlattest gen"

typedef struct SuiteWriter SuiteWriter;

typedef struct {
    const char *name;
    unsigned dialects;
    const char *file_pattern; /* with a * for the statement; NULL if the format is no test */
    const char *support;      /* the file that the tests in a folder share; may be NULL */
    void (*start)(SuiteWriter *writer);
    void (*add)(SuiteWriter *writer, Arena *arena, const Case *test); /* `arena` is for scratch */
    void (*finish)(SuiteWriter *writer);                              /* may be NULL */
} SuiteFormat;

struct SuiteWriter {
    const SuiteFormat *format;
    FILE *stream;
    Workspace *workspace;
    const NamedStatement *statement;
    const char *root;     /* the folder that the runner starts in */
    const char *folder;   /* that holds the test */
    bool shares_support;  /* else the test has its own copy */
    bool holds_statement; /* there is no file to read it from; `root` is then not needed */
    int64_t cases;        /* so far, with the one at hand */
    int64_t left_out;
};

/* Scripts that make their own schema. */
extern const SuiteFormat SQL_FORMAT;
extern const SuiteFormat LOGIC_TEST_FORMAT;

/* For a database that the project's migrations have made. */
extern const SuiteFormat SERVER_LOGIC_TEST_FORMAT;
extern const SuiteFormat PGTAP_FORMAT;
extern const SuiteFormat PYTEST_FORMAT;
extern const SuiteFormat DBT_FORMAT;

/* The text of a format's `support`. */
const char *support_text(Arena *arena, const char *name);
