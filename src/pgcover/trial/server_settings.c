#include "pgcover/trial/server_settings.h"

#include "base/files.h"
#include "base/regex.h"

ServerSettingList server_settings_parse(Arena *arena, const char *source) {
    TextList parts =
        regex_find_all(arena, source, "(?s)\\{\"(\\w+)\",\\s*PGC_.*?\\},\\s*&(\\w+),([^}]*)");
    if (parts.count == 0)
        parts = regex_find_all(arena, source,
                               "(?s)^\\{ name => '(\\w+)'.*?variable => '(\\w+)'(.*?)^\\}");
    ServerSettingList settings = {0};
    for (int i = 0; i < parts.count; i += 3) {
        ServerSetting setting = {
            parts.items[i],
            regex_find_all(arena, parts.items[i + 2], "\\b(?:check|assign|show)_(?!hook\\b)\\w+")};
        LIST_PUSH(arena, &setting.c_names, parts.items[i + 1]);
        LIST_PUSH(arena, &settings, setting);
    }
    return settings;
}

ServerSettingList server_settings_of_tree(Arena *arena, const char *tree) {
    const char *folder = path_join(arena, tree, "src/backend/utils/misc");
    const char *source = file_read(arena, path_join(arena, folder, "guc_parameters.dat"))
                             ?: file_read(arena, path_join(arena, folder, "guc_tables.c"))
                             ?: file_read(arena, path_join(arena, folder, "guc.c"));
    return server_settings_parse(arena, source ?: "");
}
