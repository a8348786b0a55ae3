#include "lab/knobs.h"

#include "base/files.h"
#include "base/regex.h"

KnobList knobs_read(Arena *arena, const char *source) {
    TextList parts =
        regex_find_all(arena, source, "(?s)\\{\"(\\w+)\",\\s*PGC_.*?\\},\\s*&(\\w+),([^}]*)");
    KnobList knobs = {0};
    for (int i = 0; i < parts.count; i += 3) {
        Knob knob = {parts.items[i],
                     regex_find_all(arena, parts.items[i + 2], "\\b(?:check|assign|show)_\\w+")};
        LIST_PUSH(arena, &knob.c_names, parts.items[i + 1]);
        LIST_PUSH(arena, &knobs, knob);
    }
    return knobs;
}

KnobList knobs_of_tree(Arena *arena, const char *tree) {
    const char *source =
        file_read(arena, path_join(arena, tree, "src/backend/utils/misc/guc_tables.c"));
    if (!source)
        source = file_read(arena, path_join(arena, tree, "src/backend/utils/misc/guc.c"));
    return knobs_read(arena, source ? source : "");
}
