/* The regression tests of a tree, as statements in the order in which they run. */
#pragma once

#include "base/error.h"
#include "psql/screen.h"

/* Tests that run one after another in one database. */
typedef struct {
    const char *folder;   /* relative to the tree */
    const char *settings; /* lines for postgresql.conf that its makefile asks for; or NULL */
    int first_file;
    int end_file;
} Suite;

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
    bool failed; /* known once it has run */
} CorpusStatement;

typedef struct {
    const char *root;
    LIST(Suite) suites;
    LIST(CorpusFile) files;
    LIST(CorpusStatement) statements;
} Corpus;

/* The main suite, PL/pgSQL's and contrib's. A tree may have none. */
Corpus *corpus_read(Arena *arena, const char *root, PsqlScreenMode screen);

const Suite *corpus_suite_of(const Corpus *corpus, int statement);

/* The words of a variable in a makefile, but for those that make would have to expand. */
TextList makefile_words(Arena *arena, const char *makefile, const char *variable);

/* A folder for the tests to write in, as seen from inside a jail. */
#define CORPUS_OUTPUT "/cluster/output"
