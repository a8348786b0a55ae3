#include "diagnose/dataset/data_file.h"

#include "base/files.h"
#include "base/language.h"
#include "base/regex.h"
#include "base/source.h"
#include "diagnose/dataset/scan.h"
#include "engine/drivers/engine.h"

static bool starts_with(const DataFile *file, const char *magic, size_t size) {
    if (file->bytes)
        return file->size >= size && memcmp(file->bytes, magic, size) == 0;
    return file_starts_with(file->name, magic, size);
}

bool data_file_is_database(const DataFile *file) {
    return starts_with(file, SQLITE_FILE_MAGIC, sizeof SQLITE_FILE_MAGIC);
}

bool data_file_is_archive(const DataFile *file, Error *error) {
    static const struct {
        const char *magic, *what, *advice;
    } KNOWN[] = {
        {"PK\3\4", N_("a workbook or a ZIP archive"), N_("save each sheet as CSV, or unpack it")},
        {"\xD0\xCF\x11\xE0", N_("an Excel workbook"), N_("save each sheet as CSV")},
        {"PGDMP", N_("an archive of pg_dump's"),
         N_("make a script of it with `pg_restore -f dump.sql`")},
        {"\x1F\x8B", N_("compressed"), N_("unpack it first")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN); i++) {
        if (starts_with(file, KNOWN[i].magic, strlen(KNOWN[i].magic))) {
            error_set(error, ERROR_INPUT, _("%s is %s"), file->name, _(KNOWN[i].what));
            return !error_hint(error, "%s", _(KNOWN[i].advice));
        }
    }
    return false;
}

bool data_file_has_mark(const DataFile *file) {
    return starts_with(file, "\xEF\xBB\xBF", 3) || starts_with(file, "\xFF\xFE", 2) ||
           starts_with(file, "\xFE\xFF", 2) || starts_with(file, "\0\0\xFE\xFF", 4);
}

const Source *data_file_decode(Arena *arena, const DataFile *file, const char *usual,
                               Error *error) {
    if (!file->bytes)
        return source_read_as(arena, file->name, usual, error);
    const char *name = arena_strdup(arena, file->name);
    return file->encoding && !data_file_has_mark(file)
               ? source_decode_as(arena, name, file->bytes, file->size, file->encoding, error)
               : source_decode_file(arena, name, file->bytes, file->size, usual, error);
}

bool data_file_is_named_csv(const char *name) {
    return regex_matches(name, "(?i)\\.[ct]sv\\z");
}

bool data_file_is_script(const Source *source) {
    if (data_file_is_named_csv(source->name))
        return false;
    const char *start = sql_skip_filler(source->text);
    return regex_matches(source->name, "(?i)\\.sql\\z") || !*start ||
           sql_starts_with(start, "CREATE INSERT REPLACE PRAGMA BEGIN DROP ALTER SET USE ATTACH "
                                  "DELETE UPDATE WITH SELECT VACUUM COPY LOCK TRUNCATE");
}
