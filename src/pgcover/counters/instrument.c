#include "pgcover/counters/instrument.h"

#include "base/embedded.h"
#include "base/files.h"
#include "base/process.h"

extern const EmbeddedFile RUNTIME_FILES[];

/* Without atomic updates, two processes could lose a count and so make a line seem reached. */
static const char COMPILER_FLAGS[] =
    "-O0 -fprofile-arcs -ftest-coverage -fprofile-update=atomic -fdata-sections -fno-builtin-fork "
    "-fno-builtin-execl -fno-builtin-execle -fno-builtin-execlp -fno-builtin-execv "
    "-fno-builtin-execve -fno-builtin-execvp";

const char *instrument_prepare(Arena *arena, const char *folder, Error *error) {
    const char *compile[] = {"gcc",
                             "-O1",
                             "-fPIC",
                             ("-DCOUNTERS_VARIABLE=\"" COUNTERS_VARIABLE "\""),
                             ("-DMUTANT_VARIABLE=\"" MUTANT_VARIABLE "\""),
                             ("-DMUTANT_NUMBER=" MUTANT_NUMBER),
                             "-c",
                             "counters.c",
                             NULL};
    if (!file_write(path_join(arena, folder, "counters.c"),
                    embedded_find(RUNTIME_FILES, "counters.c.in")->bytes, error) ||
        !file_write(path_join(arena, folder, "counters.ld"),
                    embedded_find(RUNTIME_FILES, "counters.ld")->bytes, error) ||
        !process_succeeds(&(Launch){compile, .folder = folder}, (Deadline){0}, error))
        return NULL;
    /* The map is added target by target, since a makefile's `LDFLAGS :=` would expand $@ early. */
    return arena_printf(arena,
                        "CFLAGS += %s\n"
                        "LDFLAGS += -fuse-ld=bfd -L%s -l:counters.o -Wl,-T,%s/counters.ld\n"
                        "LDFLAGS += -Wl,--wrap=MemoryContextCheck\n"
                        "%%: private override LDFLAGS += -Wl,-Map=$@" LINK_MAP_SUFFIX "\n",
                        COMPILER_FLAGS, folder, folder);
}
