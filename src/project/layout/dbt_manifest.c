/* Only dbt can render its templates, so the SQL comes from a manifest that it has written. */
#include "base/files.h"
#include "base/process.h"
#include "base/regex.h"
#include "project/layout/dbt.h"
#include "project/layout/yaml.h"

#include <glib/gstdio.h>
#include <unistd.h>

enum { COMPILE_SECONDS = 1800 };

const json_t *dbt_node(const DbtArtifacts *artifacts, const char *id) {
    return json_object_get(json_object_get(artifacts->manifest, "nodes"), id)
               ?: json_object_get(json_object_get(artifacts->manifest, "sources"), id);
}

static bool is_own(const DbtArtifacts *artifacts, const json_t *node) {
    return g_strcmp0(
               member_text(node, "package_name"),
               member_text(json_object_get(artifacts->manifest, "metadata"), "project_name")) == 0;
}

bool dbt_is_own_model(const DbtArtifacts *artifacts, const json_t *node) {
    return is_own(artifacts, node) && g_strcmp0(member_text(node, "resource_type"), "model") == 0 &&
           g_strcmp0(member_text(node, "language"), "python") != 0;
}

static const json_t *read_json(const FileView *view, const char *folder, const char *name) {
    const Source *text = view_read(view, path_join(view->arena, folder, name), &(Error){0});
    return text ? arena_own_json(view->arena, json_loads(text->text, JSON_DECODE_INT_AS_REAL, NULL))
                : NULL;
}

/* Whether the manifest is up to date */

static const char *text_of_file(const FileView *view, const DbtArtifacts *artifacts,
                                const json_t *node) {
    const char *path =
        path_join(view->arena, artifacts->folder, member_text_or_empty(node, "original_file_path"));
    const Source *file = view_read(view, path, &(Error){0});
    return file ? g_strstrip(arena_strdup(view->arena, file->text)) : "";
}

/* A checkout writes its files in any order, but within moments. A commit has no times. */
static bool is_edited_since(const FileView *view, const char *path, const char *made) {
    enum { SLACK_SECONDS = 2 };
    GStatBuf edit, making;
    return !view->commit && g_stat(path, &edit) == 0 && g_stat(made, &making) == 0 &&
           edit.st_mtime > making.st_mtime + SLACK_SECONDS;
}

/* `dbt parse` writes a manifest without the SQL, and leaves the compiled files. Those have their
 * ephemeral inputs pasted in, which only the manifest could tell apart. */
static bool has_compiled_code(const FileView *view, const DbtArtifacts *artifacts,
                              const char *target, json_t *model) {
    Arena *arena = view->arena;
    if (member_text(model, "compiled_code"))
        return true;
    const char *own = member_text_or_empty(model, "original_file_path");
    const char *path = arena_printf(arena, "%s/compiled/%s/%s", target,
                                    member_text_or_empty(model, "package_name"), own);
    const Source *file = view_read(view, path, &(Error){0});
    return file && !strstr(file->text, "__dbt__cte__") &&
           !is_edited_since(view, path_join(arena, artifacts->folder, own), path) &&
           json_object_set_new(model, "compiled_code", text_to_json(file->text)) == 0;
}

/* The unit tests that `gen` writes change no model. */
static bool is_settings(const FileView *view, const char *path) {
    return regex_matches(path, "\\.ya?ml$") &&
           !regex_matches(file_read(view->arena, path) ?: "", "\\A(?:#.*\\n)*unit_tests:");
}

static TextList files_of_models(const FileView *view, const DbtArtifacts *artifacts,
                                const json_t *settings) {
    TextList folders = member_texts(view->arena, settings, "model-paths"), all = {0};
    if (folders.count == 0)
        LIST_PUSH(view->arena, &folders, "models");
    LIST_FOREACH (folder, folders) {
        TextList files = view_walk(view, path_join(view->arena, artifacts->folder, *folder));
        LIST_FOREACH (file, files)
            LIST_PUSH(view->arena, &all, path_resolve(view->arena, *folder, *file));
    }
    return all;
}

/* The manifest has the text of each model and macro, but not that of the settings. */
static bool is_up_to_date(const FileView *view, const DbtArtifacts *artifacts,
                          const json_t *settings, const char *target) {
    Arena *arena = view->arena;
    TextList known = {0};
    const char *id;
    json_t *node;
    json_object_foreach(json_object_get(artifacts->manifest, "macros"), id, node) {
        if (is_own(artifacts, node) &&
            !strstr(text_of_file(view, artifacts, node), member_text_or_empty(node, "macro_sql")))
            return false;
    }
    json_object_foreach(json_object_get(artifacts->manifest, "nodes"), id, node) {
        if (!dbt_is_own_model(artifacts, node))
            continue;
        const char *template = text_of_file(view, artifacts, node);
        if (strcmp(template, member_text_or_empty(node, "raw_code")) != 0 ||
            !has_compiled_code(view, artifacts, target, node))
            return false;
        LIST_PUSH(arena, &known, member_text_or_empty(node, "original_file_path"));
    }
    json_object_foreach(json_object_get(artifacts->manifest, "disabled"), id, node) {
        LIST_PUSH(arena, &known,
                  member_text_or_empty(json_array_get(node, 0), "original_file_path"));
    }
    TextList files = files_of_models(view, artifacts, settings);
    LIST_PUSH(arena, &files, "dbt_project.yml");
    return artifacts->manifest &&
           !LIST_ANY(file, files,
                     g_str_has_suffix(*file, ".sql")
                         ? !text_list_has(known, *file)
                         : is_settings(view, path_join(arena, artifacts->folder, *file)) &&
                               is_edited_since(view, path_join(arena, artifacts->folder, *file),
                                               path_join(arena, target, "manifest.json")));
}

/* Compiling */

/* A profile of our own, so that no macro reaches the user's warehouse. JSON is YAML too. */
static bool write_profile(Arena *arena, const Project *project, const char *scratch, Error *error) {
    g_autoptr(Engine) engine = throwaways_open(project->throwaways, dialect_get(POSTGRES),
                                               (EngineOptions){0}, project->cancelled, error);
    if (!engine)
        return false;
    g_autofree char *sockets =
        g_uri_unescape_string(regex_find(arena, engine_address(engine), "[?&]host=([^&]*)"), NULL);
    json_auto_t *profile =
        json_pack("{s:{s:s, s:{s:{s:s, s:s, s:i, s:s, s:s, s:s, s:s}}}}", "sqlattest", "target",
                  "dev", "outputs", "dev", "type", "postgres", "host", sockets, "port", 5432,
                  "user", "postgres", "password", "", "dbname", "postgres", "schema", "dev");
    return file_write(path_join(arena, scratch, "profiles.yml"),
                      arena_take(arena, json_dumps(profile, 0)), error);
}

/* Git has no packages, so a commit borrows those of the working tree. */
static const char *check_out(const FileView *view, const char *folder, const char *scratch,
                             Error *error) {
    Arena *arena = view->arena;
    const char *copy = path_join(arena, scratch, "project");
    g_autofree char *packages =
        g_canonicalize_filename(path_join(arena, folder, "dbt_packages"), NULL);
    if (!git_extract(view->commit, folder, copy, error))
        return NULL;
    if (g_file_test(packages, G_FILE_TEST_IS_DIR))
        (void)!symlink(packages, path_join(arena, copy, "dbt_packages"));
    return copy;
}

static const json_t *compile_in(const FileView *view, const Project *project, const char *folder,
                                const char *scratch, Error *error) {
    Arena *arena = view->arena;
    const char *copy = view->commit ? check_out(view, folder, scratch, error) : folder;
    const char *argv[] = {"dbt",
                          "compile",
                          "--quiet",
                          "--no-use-colors",
                          "--no-send-anonymous-usage-stats",
                          "--select",
                          "resource_type:model",
                          "--project-dir",
                          ".",
                          "--profile",
                          "sqlattest",
                          "--target",
                          "dev",
                          "--profiles-dir",
                          scratch,
                          "--target-path",
                          scratch,
                          "--log-path",
                          scratch,
                          NULL};
    if (!copy || !write_profile(arena, project, scratch, error))
        return NULL;
    if (process_succeeds(&(Launch){argv, copy}, deadline_after(COMPILE_SECONDS, project->cancelled),
                         error))
        return read_json(&(FileView){arena}, scratch, "manifest.json");
    error_hint(error, "if the models need your warehouse to compile, run `dbt compile` yourself");
    return NULL;
}

static const json_t *compile(const FileView *view, const Project *project, const char *folder,
                             Error *error) {
    g_autofree char *program = g_find_program_in_path("dbt");
    if (!program || !project->throwaways) {
        error_set(error, ERROR_INPUT, "%s has no up-to-date manifest with compiled SQL%s", folder,
                  view->commit ? " in the base" : "");
        error_hint(error, view->commit
                              ? "put dbt, with dbt-postgres, on the PATH"
                              : "run `dbt compile`, or put dbt, with dbt-postgres, on the PATH");
        return NULL;
    }
    g_autoptr(GError) problem = NULL;
    g_autofree char *scratch = g_dir_make_tmp("sqlattest-dbt-XXXXXX", &problem);
    if (!scratch) {
        error_set(error, ERROR_SYSTEM, "%s", problem->message);
        return NULL;
    }
    const json_t *manifest = compile_in(view, project, folder, scratch, error);
    folder_remove(scratch);
    return manifest;
}

bool dbt_get_artifacts(const FileView *view, Project *project, const char *path,
                       DbtArtifacts *artifacts, Error *error) {
    Arena *arena = view->arena;
    const Source *text = view_read(view, path, error);
    const json_t *settings = text ? yaml_read(arena, text, error) : NULL;
    if (!settings)
        return false;
    const char *folder = path_resolve(arena, path, "..");
    const char *chosen = g_getenv("DBT_TARGET_PATH") ?: member_text(settings, "target-path");
    const char *target = path_resolve(arena, folder, chosen ?: "target");
    *artifacts = (DbtArtifacts){
        folder, project->compiles_dbt ? NULL : read_json(view, target, "manifest.json"),
        read_json(&(FileView){arena}, target, "catalog.json")};
    if (is_up_to_date(view, artifacts, settings, target))
        return true;
    project->compiles_dbt = true;
    artifacts->manifest = compile(view, project, folder, error);
    return artifacts->manifest ||
           error_set(error, ERROR_SYSTEM, "dbt has written no manifest for %s", folder);
}
