/*
 * A file is written without a name, so that nothing is left of it however the process ends. It is a
 * named draft only for the moment before the rename, or throughout where the file system cannot do
 * that. Its writer locks a draft, so one that is not locked was abandoned and may be removed.
 */
#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FILES "/proc/self/fd"

/* Drafts take the lowest free number, so only so many writers at once would leave a higher one. */
enum { DRAFTS_SWEPT = 16 };

static bool fail(const Output *output, Error *error) {
    return error_set(error, ERROR_SYSTEM, "cannot write %s: %s",
                     output->path ? output->path : "the output", g_strerror(errno));
}

static char *draft_path(const Output *output, int number) {
    g_autofree char *folder = g_path_get_dirname(output->target);
    return g_strdup_printf("%s/.sqlattest-draft-%d", folder, number);
}

static bool is_named(int file, const char *path) {
    struct stat opened;
    struct stat named;
    return fstat(file, &opened) == 0 && lstat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

static void remove_abandoned_drafts(const Output *output) {
    for (int number = 0; number < DRAFTS_SWEPT; number++) {
        g_autofree char *draft = draft_path(output, number);
        int file = open(draft, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (file < 0)
            continue;
        if (flock(file, LOCK_EX | LOCK_NB) == 0 && is_named(file, draft))
            unlink(draft);
        close(file);
    }
}

static int open_nameless(const Output *output) {
    g_autofree char *folder = g_path_get_dirname(output->target);
    return access(OPEN_FILES, X_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
                                         : -1;
}

static int open_draft(Output *output) {
    for (int number = 0;; number++) {
        g_autofree char *draft = draft_path(output, number);
        int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file < 0 && errno != EEXIST)
            return -1;
        if (file < 0)
            continue;
        flock(file, LOCK_EX);
        /* Until it was locked, another writer could take it for abandoned. */
        if (is_named(file, draft)) {
            output->draft = g_steal_pointer(&draft);
            return file;
        }
        close(file);
    }
}

static bool name_draft(Output *output) {
    int file = fileno(output->stream);
    g_autofree char *nameless = g_strdup_printf(OPEN_FILES "/%d", file);
    flock(file, LOCK_EX);
    for (int number = 0; !output->draft; number++) {
        g_autofree char *draft = draft_path(output, number);
        if (linkat(AT_FDCWD, nameless, AT_FDCWD, draft, AT_SYMLINK_FOLLOW) == 0)
            output->draft = g_steal_pointer(&draft);
        else if (errno != EEXIST)
            return false;
    }
    return true;
}

/* The file that a link leads to. Those such as /dev/stdout stand for one that is open already. */
static char *follow_links(const char *path) {
    g_autofree char *real = g_str_has_prefix(path, "/dev/") || g_str_has_prefix(path, "/proc/")
                                ? NULL
                                : realpath(path, NULL);
    return g_strdup(real ? real : path);
}

bool output_open(Output *output, const char *path, Error *error) {
    if (!path || strcmp(path, "-") == 0) {
        *output = (Output){.stream = stdout};
        return true;
    }
    *output = (Output){.path = path, .target = follow_links(path)};
    struct stat old;
    bool exists = lstat(output->target, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        g_clear_pointer(&output->target, g_free);
        output->stream = fopen(path, "we");
        return output->stream || fail(output, error);
    }
    remove_abandoned_drafts(output);
    int file = open_nameless(output);
    if (file < 0 && (file = open_draft(output)) < 0)
        return fail(output, error);
    if (exists)
        fchmod(file, old.st_mode & ACCESSPERMS);
    output->stream = fdopen(file, "w");
    return output->stream || fail(output, error);
}

bool output_commit(Output *output, Error *error) {
    if (fflush(output->stream) != 0 || ferror(output->stream))
        return fail(output, error);
    if (output->target && (fsync(fileno(output->stream)) != 0 || !name_draft(output) ||
                           rename(output->draft, output->target) != 0))
        return fail(output, error);
    g_clear_pointer(&output->draft, g_free);
    g_clear_pointer(&output->target, g_free);
    return true;
}

void output_discard(Output *output) {
    if (output->draft)
        unlink(output->draft);
    if (output->stream && output->path)
        fclose(output->stream);
    g_free(output->draft);
    g_free(output->target);
    *output = (Output){0};
}
