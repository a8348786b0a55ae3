#include "base/progress.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    BAR_COLUMNS = 20,
    USUAL_COLUMNS = 80,
    REDRAW_MICROSECONDS = 100000, /* also the wait before the first, which spares quick jobs */
    LOG_MICROSECONDS = 30 * G_USEC_PER_SEC,
    LONGEST_GUESS_SECONDS = 100 * 3600,
};

Progress progress_start(const char *noun, int64_t total, Deadline deadline) {
    int64_t now = g_get_monotonic_time();
    return (Progress){noun,
                      total,
                      deadline,
                      .started = now,
                      .next_drawing = now + REDRAW_MICROSECONDS,
                      .enabled = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0};
}

Progress progress_start_logged(const char *noun, int64_t total, Deadline deadline) {
    Progress progress = progress_start(noun, total, deadline);
    if (!progress.enabled) {
        progress.enabled = progress.logged = true;
        progress.next_drawing = progress.started + LOG_MICROSECONDS;
    }
    return progress;
}

/* Infinite where nothing sets an end. */
static double seconds_allowed(const Progress *progress) {
    return progress->deadline.end
               ? (double)(progress->deadline.end - progress->started) / G_USEC_PER_SEC
               : INFINITY;
}

static void append_bar(GString *line, const Progress *progress, double seconds) {
    double by_count = progress->total > 0 ? (double)progress->done / (double)progress->total : 0;
    double share = fmax(by_count, seconds / seconds_allowed(progress));
    g_string_append_c(line, '[');
    for (int i = 1; i <= BAR_COLUMNS; i++)
        g_string_append_c(line, i <= share * BAR_COLUMNS ? '#' : '.');
    g_string_append(line, "] ");
}

static void append_time_left(GString *line, const Progress *progress, double seconds) {
    double left = seconds_allowed(progress) - seconds;
    int64_t worked = progress->done - progress->skipped;
    if (progress->total > 0 && worked > 0)
        left = fmin(left, seconds / (double)worked * (double)(progress->total - progress->done));
    if (left > LONGEST_GUESS_SECONDS)
        return;
    int whole = (int)ceil(fmax(left, 0));
    if (whole >= 3600)
        g_string_append_printf(line, ", %d:%02d:%02d left", whole / 3600, whole / 60 % 60,
                               whole % 60);
    else
        g_string_append_printf(line, ", %d:%02d left", whole / 60, whole % 60);
}

/* A line that wraps cannot be redrawn, and a status must not send commands to the terminal. */
static char *fit(const char *text, int columns) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *line = g_string_new(NULL);
    for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
        gunichar letter = g_utf8_get_char(p);
        columns -= 1 + g_unichar_iswide(letter);
        if (columns < 0)
            break;
        g_string_append_unichar(line, g_unichar_iscntrl(letter) ? ' ' : letter);
    }
    return g_string_free(line, false);
}

char *progress_line(const Progress *progress, double seconds, int columns) {
    g_autoptr(GString) line = g_string_new(NULL);
    if (progress->total > 0 || progress->deadline.end)
        append_bar(line, progress, seconds);
    g_string_append_printf(line, "%" G_GINT64_FORMAT, progress->done);
    if (progress->total > 0)
        g_string_append_printf(line, "/%" G_GINT64_FORMAT, progress->total);
    g_string_append_printf(line, " %s", progress->noun);
    append_time_left(line, progress, seconds);
    if (progress->status[0])
        g_string_append_printf(line, "; %s", progress->status);
    return fit(line->str, columns);
}

static int terminal_columns(void) {
    struct winsize size = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                           : USUAL_COLUMNS;
}

void progress_update(Progress *progress, int64_t done, const char *format, ...) {
    progress->done = done;
    int64_t now = g_get_monotonic_time();
    if (!progress->enabled || now < progress->next_drawing)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(progress->status, sizeof progress->status, format, arguments);
    va_end(arguments);
    double seconds = (double)(now - progress->started) / G_USEC_PER_SEC;
    g_autofree char *line =
        progress_line(progress, seconds, progress->logged ? G_MAXINT : terminal_columns() - 1);
    fprintf(stderr, progress->logged ? "%s\n" : "\r%s\033[K", line);
    progress->visible = !progress->logged;
    progress->next_drawing = now + (progress->logged ? LOG_MICROSECONDS : REDRAW_MICROSECONDS);
}

void progress_clear(Progress *progress) {
    if (!progress->visible)
        return;
    fputs("\r\033[K", stderr);
    progress->visible = false;
    progress->next_drawing = 0;
}
