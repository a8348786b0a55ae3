/* The server's settings as its source declares them, so that C code can be traced to a setting. */
#pragma once

#include "base/arena.h"

/* A setting, and its variable and hooks. */
typedef struct {
    const char *name;
    TextList c_names;
} ServerSetting;

typedef LIST(ServerSetting) ServerSettingList;

/* From the text of guc.c, guc_tables.c or, since 19, guc_parameters.dat. */
ServerSettingList server_settings_parse(Arena *arena, const char *source);

ServerSettingList server_settings_of_tree(Arena *arena, const char *tree);
