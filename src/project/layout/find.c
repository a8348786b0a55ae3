/* A project's root, its config file, and the tools that it uses. */
#include "base/config.h"
#include "base/files.h"
#include "base/regex.h"
#include "engine/schemas/reading.h"
#include "project/layout/project.h"

static const struct {
    const char *name;
    LayoutKind kind;
} TOOL_FILES[] = {
    {"sqlc.yaml", LAYOUT_SQLC},
    {"sqlc.yml", LAYOUT_SQLC},
    {"sqlc.json", LAYOUT_SQLC},
    {"dbt_project.yml", LAYOUT_DBT},
};

/* Other people's code, and what a build makes. */
static const char SKIPPED[] =
    ".* node_modules vendor testdata build target dbt_packages dbt_modules venv site-packages";

static const char GROUP[] = "project";
static const char *const KEYS[] = {"dialect", "schema", "queries", "exclude",
                                   "replace", "ignore", "fail-on", NULL};

/* The config file */

static TextList items_of(Arena *arena, const Config *config, const char *key) {
    return regex_find_all(arena, config_get(config, GROUP, key) ?: "", "[^,\\s](?:[^,]*[^,\\s])?");
}

static TextList paths_of(Arena *arena, const Config *config, const char *key, const char *root) {
    TextList paths = items_of(arena, config, key);
    LIST_FOREACH (path, paths)
        *path = schema_address_dialect(*path) ? *path : path_resolve(arena, root, *path);
    return paths;
}

static bool read_replacements(Arena *arena, const Config *config, Project *project, Error *error) {
    TextList items = items_of(arena, config, "replace");
    LIST_FOREACH (item, items) {
        TextList pair = regex_find_all(arena, *item, "^(\\S.*?)\\s*->\\s*(.*)$");
        if (pair.count == 0)
            return error_set(error, ERROR_INPUT, "%s: `replace` takes OLD -> NEW, not `%s`",
                             config->path, *item);
        g_autofree char *text = g_regex_escape_string(pair.items[0], -1);
        /* It is never a part of a longer word. */
        GRegex *pattern =
            g_regex_new(arena_printf(arena, "(?:(?<!\\w)|(?!\\w))%s(?:(?<!\\w)|(?!\\w))", text),
                        G_REGEX_RAW, 0, NULL);
        LIST_PUSH(
            arena, &project->replacements,
            (Replacement){arena_own(arena, pattern, (GDestroyNotify)g_regex_unref), pair.items[1]});
    }
    return true;
}

static bool read_config(Arena *arena, const char *path, Project *project, Error *error) {
    Config config = {0};
    const Source *own =
        g_file_test(path, G_FILE_TEST_EXISTS) ? source_read(arena, path, error) : NULL;
    if (error->kind != ERROR_NONE ||
        !(own ? config_parse(arena, own, &config, error) : config_load(arena, &config, error)) ||
        !config_check_keys(&config, GROUP, KEYS, error))
        return false;
    const char *dialect = config_get(&config, GROUP, "dialect");
    if (dialect && !dialect_find(dialect))
        return error_set(error, ERROR_INPUT,
                         "%s: `dialect` takes sqlite, postgres or mysql, not `%s`", config.path,
                         dialect);
    project->dialect = project->dialect ?: dialect ? dialect_find(dialect) : NULL;
    project->fail_on = project->fail_on ?: config_get(&config, GROUP, "fail-on");
    if (project->schema.count == 0)
        project->schema = paths_of(arena, &config, "schema", project->root);
    if (project->queries.count == 0)
        project->queries = paths_of(arena, &config, "queries", project->root);
    project->excluded = paths_of(arena, &config, "exclude", project->root);
    project->ignored = items_of(arena, &config, "ignore");
    return read_replacements(arena, &config, project, error);
}

/* Tools */

static void add_layout(Arena *arena, Project *project, LayoutKind kind, const char *path) {
    if (!LIST_ANY(known, project->layouts, strcmp(known->path, path) == 0))
        LIST_PUSH(arena, &project->layouts, (Layout){kind, path});
}

static void note_file(Arena *arena, Project *project, const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const __typeof__(*TOOL_FILES) *tool =
        TABLE_FIND(each, TOOL_FILES, strcmp(each->name, name) == 0);
    if (tool)
        add_layout(arena, project, tool->kind, path_resolve(arena, ".", path));
    else if (g_str_has_suffix(name, ".sq"))
        add_layout(
            arena, project, LAYOUT_SQLDELIGHT,
            path_resolve(arena, ".",
                         regex_find(arena, path, "^(?:.*/)?sqldelight(?=/)") ?: project->root));
}

static void look_in(Arena *arena, Project *project, bool goes_down) {
    TextList files = goes_down ? folder_walk(arena, project->root, SKIPPED) : (TextList){0};
    LIST_FOREACH (file, files)
        note_file(arena, project, path_join(arena, project->root, *file));
    for (size_t i = 0; !goes_down && i < G_N_ELEMENTS(TOOL_FILES); i++)
        if (g_file_test(path_join(arena, project->root, TOOL_FILES[i].name), G_FILE_TEST_EXISTS))
            note_file(arena, project, path_join(arena, project->root, TOOL_FILES[i].name));
}

static bool folder_has(Arena *arena, const char *folder, const char *name) {
    return g_file_test(path_join(arena, folder, name), G_FILE_TEST_EXISTS);
}

static bool is_root(Arena *arena, const char *folder) {
    return folder_has(arena, folder, PROJECT_CONFIG) ||
           TABLE_FIND(tool, TOOL_FILES, folder_has(arena, folder, tool->name));
}

/* The nearest root around the folder, within its repository; or NULL. */
static const char *root_around(Arena *arena, const char *folder) {
    while (!is_root(arena, folder)) {
        const char *parent = path_resolve(arena, folder, "..");
        if (folder_has(arena, folder, ".git") ||
            strcmp(path_relative(arena, parent, folder), ".") == 0)
            return NULL;
        folder = parent;
    }
    return folder;
}

static bool find_layouts(Arena *arena, Project *project, Error *error) {
    if (project->schema.count > 0 && project->queries.count == 0 && project->focus)
        LIST_PUSH(arena, &project->queries, project->focus);
    if (project->queries.count > 0) {
        project->layouts.count = 0;
        add_layout(arena, project, LAYOUT_GIVEN, project->root);
        return project->schema.count > 0 ||
               error_set(error, ERROR_INPUT, "queries need a schema: give --schema");
    }
    if (project->layouts.count == 0)
        look_in(arena, project, false);
    if (project->layouts.count == 0)
        look_in(arena, project, true);
    if (project->layouts.count > 0)
        return true;
    error_set(error, ERROR_INPUT, "%s has no sqlc.yaml, dbt_project.yml or folder of SQLDelight's",
              project->root);
    return error_hint(
        error, "give --schema and --queries, or set them under [project] in " PROJECT_CONFIG);
}

const char *project_find_function(Arena *arena, const Project *project, const char *name) {
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    const char *definition = arena_printf(
        arena, "(?i)\\bCREATE\\s+(?:OR\\s+REPLACE\\s+)?FUNCTION\\s[^(;]*\\b%s\"?\\s*\\(", escaped);
    TextList files = folder_walk(arena, project->root, SKIPPED);
    const char **found =
        LIST_FIND(file, files,
                  g_str_has_suffix(*file, ".sql") &&
                      regex_matches(file_read(arena, path_join(arena, project->root, *file)) ?: "",
                                    definition));
    return found ? path_resolve(arena, project->root, *found) : NULL;
}

bool project_find(Arena *arena, const char *path, Project *project, Error *error) {
    path = path_resolve(arena, ".", path);
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    const char *without_name = regex_find(arena, path, "^(.*):");
    const char *file = without_name && !g_file_test(path, G_FILE_TEST_EXISTS) ? without_name : path;
    if (!g_file_test(file, G_FILE_TEST_EXISTS))
        return error_set(error, ERROR_INPUT, "there is no file or folder %s", file);
    const char *folder = is_folder ? path : path_resolve(arena, file, "..");
    bool is_config = !is_folder && g_str_has_suffix(path, ".ini");
    project->root = is_config ? folder : root_around(arena, folder) ?: folder;
    if (!is_folder && !g_str_has_suffix(file, ".sq"))
        note_file(arena, project, path);
    if (!is_config && project->layouts.count == 0 && g_strcmp0(path, project->root) != 0)
        project->focus = path;
    return read_config(arena, is_config ? path : path_resolve(arena, project->root, PROJECT_CONFIG),
                       project, error) &&
           find_layouts(arena, project, error);
}
