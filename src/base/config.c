#include "base/config.h"

#include "base/source.h"
#include "base/spelling.h"

/*
 * GKeyFile cannot read this file. It refuses comments that start with `;`, lets a repeated key
 * replace the first, and reports a bad line by its text, which may hold a key, not by its number.
 */

static const char *const GROUPS[] = {"model",       "diagnose", "grader", "cover",
                                     "cover.later", "project",  NULL};

static bool fail(const Source *source, int line, const char *problem, Error *error) {
    return error_set(error, ERROR_INPUT, "%s:%d: %s", source->name, line, problem);
}

static bool is_quoted(const char *value) {
    size_t length = strlen(value);
    return length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
}

static const char *unquote(Arena *arena, const char *value) {
    return is_quoted(value) ? arena_strndup(arena, value + 1, strlen(value) - 2)
                            : arena_strdup(arena, value);
}

/* A misspelt name would be passed over, and with it a setting such as `share = schema`. */
static bool check_spelling(const Config *config, const char *written, const char *const *names,
                           Error *error) {
    Spelling spelling = {.written = written};
    if (g_strv_contains(names, written))
        return true;
    for (; *names; names++)
        spelling_offer(&spelling, *names);
    if (!spelling.best)
        return true;
    error_set(error, ERROR_INPUT, "%s: `%s` means nothing here", config->path, written);
    return error_hint(error, "did you mean `%s`?", spelling.best);
}

static bool has_comment(const char *value) {
    return !is_quoted(value) && g_regex_match_simple("(^|\\s)[#;]", value, 0, 0);
}

bool config_parse(Arena *arena, const Source *source, Config *config, Error *error) {
    *config = (Config){.path = source->name};
    g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", source->text, 0, 0);
    const char *group = NULL;
    for (int i = 0; lines[i]; i++) {
        char *line = g_strstrip(lines[i]);
        if (*line == '\0' || *line == '#' || *line == ';')
            continue;
        if (*line == '[' && g_str_has_suffix(line, "]")) {
            group = g_strstrip(arena_strndup(arena, line + 1, strlen(line) - 2));
            if (!check_spelling(config, group, GROUPS, error))
                return false;
            continue;
        }
        char *equals = strchr(line, '=');
        if (!equals || equals == line)
            return fail(source, i + 1, "expected `[group]` or `key = value`", error);
        if (!group)
            return fail(source, i + 1, "a group such as [model] must come first", error);
        char *key = g_strchomp(arena_strndup(arena, line, equals - line));
        if (config_get(config, group, g_strdelimit(key, "_", '-')))
            return fail(source, i + 1, "this key is already set in its group", error);
        const char *value = g_strchug(equals + 1);
        if (has_comment(value))
            return fail(source, i + 1, "put a comment on its own line, or the value in quotes",
                        error);
        LIST_PUSH(arena, &config->entries, (ConfigEntry){group, key, unquote(arena, value)});
    }
    return true;
}

/* g_get_user_config_dir would remember its first answer, and accept a relative path. */
static const char *usual_path(Arena *arena) {
    const char *home = g_getenv("XDG_CONFIG_HOME");
    if (!home || !g_path_is_absolute(home))
        home = arena_printf(arena, "%s/.config", g_get_home_dir());
    return arena_printf(arena, "%s/sqlattest/config.ini", home);
}

bool config_load(Arena *arena, Config *config, Error *error) {
    const char *named = g_getenv("SQLATTEST_CONFIG");
    bool is_named = named && *named;
    *config = (Config){.path = is_named ? arena_strdup(arena, named) : usual_path(arena)};
    if (!is_named && !g_file_test(config->path, G_FILE_TEST_EXISTS))
        return true;
    const Source *source = source_read(arena, config->path, error);
    if (source)
        return config_parse(arena, source, config, error);
    if (error->source) {
        /* With its place, the error would show the line. */
        Error placed = *error;
        *error = (Error){0};
        fail(placed.source, source_position(placed.source, placed.span.start).line, placed.message,
             error);
        error_hint(error, "%s", placed.hint);
    }
    return false;
}

const char *config_get(const Config *config, const char *group, const char *key) {
    LIST_FOREACH (entry, config->entries)
        if (strcmp(entry->group, group) == 0 && strcmp(entry->key, key) == 0)
            return entry->value;
    return NULL;
}

bool config_check_keys(const Config *config, const char *group, const char *const *keys,
                       Error *error) {
    return LIST_ALL(entry, config->entries,
                    strcmp(entry->group, group) != 0 ||
                        check_spelling(config, entry->key, keys, error));
}
