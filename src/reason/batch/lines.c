#include "reason/batch/lines.h"

#include "base/encoding.h"
#include "base/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* So often, a reader that waits on a pipe looks at its workers and for a signal. */
enum { PATIENCE_MILLISECONDS = 100 };

struct Lines {
    const char *name;
    int descriptor;
    const char *encoding; /* NULL until four bytes have come */
    GString *raw;         /* read but not yet decoded */
    GString *text;
    size_t start;   /* of the next line in `text` */
    size_t scanned; /* up to here, that line has no end */
    int64_t number;
    bool ended;
};

Lines *lines_open(const char *path, Error *error) {
    bool is_stdin = strcmp(path, "-") == 0;
    int descriptor = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_set(error, ERROR_SYSTEM, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    Lines *lines = g_new(Lines, 1);
    *lines = (Lines){is_stdin ? "<stdin>" : path, descriptor, .raw = g_string_new(NULL),
                     .text = g_string_new(NULL)};
    return lines;
}

void lines_close(Lines *lines) {
    if (!lines)
        return;
    if (lines->descriptor != STDIN_FILENO)
        close(lines->descriptor);
    g_string_free(lines->raw, true);
    g_string_free(lines->text, true);
    g_free(lines);
}

static bool convert(Lines *lines, Error *error) {
    GString *raw = lines->raw;
    gsize taken = 0;
    gsize size = 0;
    g_autofree char *converted =
        g_convert(raw->str, (gssize)raw->len, "UTF-8", lines->encoding, &taken, &size, NULL);
    if (!converted || (lines->ended && taken < raw->len))
        return error_set(error, ERROR_INPUT, "%s starts like %s text but is not", lines->name,
                         lines->encoding);
    g_string_append_len(lines->text, converted, (gssize)size);
    g_string_erase(raw, 0, (gssize)taken);
    return true;
}

/* UTF-8 passes unchecked, so that a bad byte spoils only its own line. */
static bool decode(Lines *lines, Error *error) {
    GString *raw = lines->raw;
    if (!lines->encoding && raw->len < 4 && !lines->ended)
        return true;
    if (!lines->encoding)
        lines->encoding = encoding_of_wide_text(raw->str, raw->len, error) ?: "UTF-8";
    if (strcmp(lines->encoding, "UTF-8") != 0)
        return convert(lines, error);
    g_string_append_len(lines->text, raw->str, (gssize)raw->len);
    g_string_truncate(raw, 0);
    return true;
}

static ReadStatus refill(Lines *lines, bool patient, Error *error) {
    g_string_erase(lines->text, 0, (gssize)lines->start);
    lines->scanned -= lines->start;
    lines->start = 0;
    if (lines->text->len > (size_t)MOST_SOURCE_MEGABYTES << 20) {
        error_set(error, ERROR_INPUT, "%s has a line longer than the limit of %d MB", lines->name,
                  MOST_SOURCE_MEGABYTES);
        return READ_END;
    }
    struct pollfd input = {lines->descriptor, POLLIN};
    if (poll(&input, 1, patient ? PATIENCE_MILLISECONDS : 0) < 1)
        return READ_LATER;
    char chunk[64 << 10];
    ssize_t size = read(lines->descriptor, chunk, sizeof chunk);
    if (size < 0 && (errno == EINTR || errno == EAGAIN))
        return READ_LATER;
    if (size < 0) {
        error_set(error, ERROR_SYSTEM, "cannot read %s: %s", lines->name, g_strerror(errno));
        return READ_END;
    }
    lines->ended = size == 0;
    g_string_append_len(lines->raw, chunk, size);
    return decode(lines, error) ? READ_DONE : READ_END;
}

/* False if no whole line has come. A line ends with LF, CR LF or CR. */
static bool cut(Lines *lines, Line *line) {
    const GString *text = lines->text;
    size_t end = lines->scanned;
    while (end < text->len && text->str[end] != '\n' && text->str[end] != '\r')
        end++;
    lines->scanned = end;
    size_t next = MIN(end + 1 + (strncmp(text->str + end, "\r\n", 2) == 0), text->len);
    bool may_go_on =
        !lines->ended && next == text->len && (next == 0 || text->str[next - 1] != '\n');
    if (may_go_on || next == lines->start)
        return false;
    *line = (Line){text->str + lines->start, end - lines->start, ++lines->number};
    lines->start = lines->scanned = next;
    return true;
}

/* Files that were joined have a mark in the middle too. False if nothing is left. */
static bool trim(Line *line) {
    size_t mark = source_mark_length(line->bytes, line->size);
    line->bytes += mark;
    line->size -= mark;
    while (line->size > 0 && g_ascii_isspace(line->bytes[line->size - 1]))
        line->size--;
    return line->size > 0;
}

ReadStatus lines_read(Lines *lines, bool patient, Line *line, Error *error) {
    ReadStatus status = READ_DONE;
    while (status == READ_DONE) {
        while (cut(lines, line))
            if (trim(line))
                return READ_DONE;
        status = lines->ended ? READ_END : refill(lines, patient, error);
    }
    return status;
}
