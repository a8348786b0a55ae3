#include "counters/instrument.h"

#include "base/files.h"
#include "base/process.h"

/* Stands in for libgcov, which would write files at exit and zero the counters after a fork. */
static const char RUNTIME[] =
    "#define _GNU_SOURCE\n"
    "#include <dlfcn.h>\n"
    "#include <errno.h>\n"
    "#include <fcntl.h>\n"
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "#include <string.h>\n"
    "#include <sys/mman.h>\n"
    "#include <unistd.h>\n"
    "#pragma GCC visibility push(hidden)\n"
    "extern char counters_start[], counters_end[];\n"
    "void __gcov_init(void *unit) {}\n"
    "void __gcov_exit(void) {}\n"
    "void __gcov_merge_add(void *counters, unsigned count) {}\n"
    "__attribute__((constructor(101))) static void share_counters(void) {\n"
    "    const char *folder = getenv(\"" COUNTERS_VARIABLE "\");\n"
    "    Dl_info self;\n"
    "    if (!folder || !dladdr(share_counters, &self))\n"
    "        return;\n"
    "    int saved = errno;\n"
    "    const char *name = basename(self.dli_fname);\n"
    "    char path[4096];\n"
    "    snprintf(path, sizeof path, \"%s/%.*s\", folder, (int)strcspn(name, \".\"), name);\n"
    "    long size = counters_end - counters_start;\n"
    "    int file = open(path, O_RDWR);\n"
    "    if (file >= 0 && lseek(file, 0, SEEK_END) == size)\n"
    "        mmap(counters_start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0);\n"
    "    if (file >= 0)\n"
    "        close(file);\n"
    "    errno = saved;\n"
    "}\n";

/* 64 KB is a whole number of pages everywhere. */
static const char LAYOUT[] = "SECTIONS {\n"
                             "    .counters (NOLOAD) : {\n"
                             "        . = ALIGN(65536);\n"
                             "        counters_start = .;\n"
                             "        *(.bss.__gcov0.*)\n"
                             "        counters_used = .;\n"
                             "        . = ALIGN(65536);\n"
                             "        counters_end = .;\n"
                             "    }\n"
                             "} INSERT AFTER .bss;\n";

/* Without atomic updates, two processes could lose a count and so make a line seem reached. */
static const char COMPILER_FLAGS[] =
    "-O0 -fprofile-arcs -ftest-coverage -fprofile-update=atomic -fdata-sections -fno-builtin-fork "
    "-fno-builtin-execl -fno-builtin-execle -fno-builtin-execlp -fno-builtin-execv "
    "-fno-builtin-execve -fno-builtin-execvp";

const char *instrument_prepare(Arena *arena, const char *folder, Error *error) {
    const char *compile[] = {"gcc", "-O1", "-fPIC", "-c", "counters.c", NULL};
    if (!file_write(path_join(arena, folder, "counters.c"), RUNTIME, error) ||
        !file_write(path_join(arena, folder, "counters.ld"), LAYOUT, error) ||
        !process_succeeds(&(Launch){compile, .folder = folder}, (Deadline){0}, error))
        return NULL;
    return arena_printf(arena,
                        "CFLAGS += %s\n"
                        "LDFLAGS += -fuse-ld=bfd -L%s -l:counters.o -Wl,-T,%s/counters.ld "
                        "-Wl,-Map=$@" LINK_MAP_SUFFIX "\n",
                        COMPILER_FLAGS, folder, folder);
}
