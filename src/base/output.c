#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(const Output *output, Error *error) {
    return error_set(error, ERROR_SYSTEM, "cannot write %s: %s",
                     output->path ? output->path : "the output", g_strerror(errno));
}

bool output_open(Output *output, const char *path, Error *error) {
    if (!path || strcmp(path, "-") == 0) {
        *output = (Output){.stream = stdout};
        return true;
    }
    *output = (Output){.path = path};
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        output->stream = fopen(path, "we");
        return output->stream || fail(output, error);
    }
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return fail(output, error);
    output->draft = g_steal_pointer(&draft);
    output->stream = fdopen(descriptor, "w");
    return output->stream || fail(output, error);
}

bool output_commit(Output *output, Error *error) {
    if (fflush(output->stream) != 0 || ferror(output->stream))
        return fail(output, error);
    if (output->draft &&
        (fsync(fileno(output->stream)) != 0 || rename(output->draft, output->path) != 0))
        return fail(output, error);
    g_clear_pointer(&output->draft, g_free);
    return true;
}

void output_discard(Output *output) {
    if (output->stream && output->path)
        fclose(output->stream);
    if (output->draft)
        unlink(output->draft);
    g_free(output->draft);
    *output = (Output){0};
}
