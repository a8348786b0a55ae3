/* The regression tests of a tree, as statements in the order in which they run. */
#pragma once

#include "pgcover/psql/screen.h"

/* Tests that run one after another in one database. */
typedef struct {
    const char *folder;   /* relative to the tree */
    const char *settings; /* lines for postgresql.conf that its makefile asks for; or NULL */
    TextList extensions;  /* that it has pg_regress install */
    int first_file;
    int end_file;
} CorpusSuite;

typedef struct {
    const char *path; /* relative to the tree */
    const char *digest;
    int suite;
    int first_statement;
    int end_statement;
} CorpusFile;

typedef struct {
    const char *text;
    /* What a case can use in its place: the same, or rows like those that it loads from a file.
     * NULL if there is nothing. */
    const char *portable;
    int file;
    int line;
    bool failed;    /* these are known once it has run */
    bool surprises; /* its output is not in its test's expected files */
} CorpusStatement;

typedef struct {
    const char *root;
    LIST(CorpusSuite) suites;
    LIST(CorpusFile) files;
    LIST(CorpusStatement) statements;
} Corpus;

/* The main suite, PL/pgSQL's and contrib's. A tree may have none. */
Corpus *corpus_read(Arena *arena, const char *root, PsqlScreenMode screen);

/* A statement's text, and the words of its file's name. */
const char *corpus_words_of(Arena *arena, const Corpus *corpus, int statement);

/* Those that pg_regress accepts for a test, relative to the tree. */
TextList corpus_expected_files(Arena *arena, const Corpus *corpus, int file);

#define MAIN_SUITE "src/test/regress"

const CorpusSuite *corpus_suite_of(const Corpus *corpus, int statement);

/* A folder for the tests to write in, as seen from inside a jail. */
#define CORPUS_OUTPUT "/cluster/output"
