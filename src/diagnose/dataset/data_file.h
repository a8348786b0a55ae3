/* One file of the user's data: what kind it is, and its text. */
#pragma once

#include "diagnose/dataset/choices.h"

typedef struct SheetReport SheetReport;

/*
 * A SQLite database, a SQL script or a CSV file. Its content tells which, and then its name.
 * A CSV file fills the table that it is named after, which is created if the schema has none.
 */
typedef struct {
    const char *name;  /* with NULL bytes, a path to read ("-" is standard input); else a label */
    const char *bytes; /* in any encoding; needed only during data_open */
    size_t size;
    bool lasting;         /* the bytes outlive the data set, so a database is read where it lies */
    const char *encoding; /* iconv's name for that of `bytes`, unless they have a byte-order mark */
    SheetChoices choices;
    SheetReport *report; /* if not NULL, it is told how a CSV file was read, or how far */
} DataFile;

typedef LIST(DataFile) DataFileList;

static inline DataFile data_file_of_text(const char *name, const char *text) {
    return (DataFile){name, text, strlen(text)};
}

bool data_file_is_database(const DataFile *file);

/* If it is a workbook or the like, sets `error` to say what to do with it. */
bool data_file_is_archive(const DataFile *file, Error *error);

bool data_file_has_mark(const DataFile *file);

/* `usual` is the encoding of one that names none, as for source_decode_file. NULL on failure. */
const Source *data_file_decode(Arena *arena, const DataFile *file, const char *usual, Error *error);

bool data_file_is_named_csv(const char *name);

/* Any other text is loaded as CSV. */
bool data_file_is_script(const Source *source);
