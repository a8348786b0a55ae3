#include "reason/batch/report.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

bool report_is_file(const char *path) {
    struct stat status;
    /* /dev/stdout may well lead to a file, but nothing can be put beside it. */
    return path && strcmp(path, "-") != 0 && !g_str_has_prefix(path, "/dev/") &&
           (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

static bool fail(const Report *report, Error *error) {
    return error_set(error, ERROR_SYSTEM, "cannot write %s: %s",
                     report->spool ? "a temporary file" : "the output", g_strerror(errno));
}

static bool open_spool(Report *report, Error *error) {
    g_autofree char *path = NULL;
    g_autoptr(GError) failure = NULL;
    int descriptor = g_file_open_tmp("sqlattest-XXXXXX", &path, &failure);
    if (descriptor < 0)
        return error_set(error, ERROR_SYSTEM, "%s", failure->message);
    unlink(path);
    report->spool = fdopen(descriptor, "w+");
    return report->spool || fail(report, error);
}

static void write_head(const Report *report) {
    if (report->format->head)
        report->format->head(report->output.stream, report->shard, &report->counts);
}

bool report_open(Report *report, Error *error) {
    if (report_is_file(report->path))
        return open_spool(report, error);
    if (!output_open(&report->output, report->path, error))
        return false;
    if (report->format->is_document)
        return open_spool(report, error);
    write_head(report);
    return true;
}

bool report_add(Report *report, Arena *scratch, const json_t *record, Error *error) {
    FILE *stream = report->spool ? report->spool : report->output.stream;
    report->format->record(stream, scratch, record, report->counts.pairs == 0);
    report->counts.pairs++;
    report->counts.outcomes[record_outcome(record)]++;
    return (fflush(stream) == 0 && !ferror(stream)) || fail(report, error);
}

static bool unspool(Report *report, Error *error) {
    if (!report->output.stream && !output_open(&report->output, report->path, error))
        return false;
    write_head(report);
    rewind(report->spool);
    char chunk[64 << 10];
    for (size_t size = 0; (size = fread(chunk, 1, sizeof chunk, report->spool)) > 0;)
        fwrite(chunk, 1, size, report->output.stream);
    return !ferror(report->spool) || fail(report, error);
}

bool report_commit(Report *report, Error *error) {
    if (report->spool && !unspool(report, error))
        return false;
    if (report->format->tail)
        fputs(report->format->tail, report->output.stream);
    return output_commit(&report->output, error);
}

void report_close(Report *report) {
    g_clear_pointer(&report->spool, fclose);
    output_discard(&report->output);
}
