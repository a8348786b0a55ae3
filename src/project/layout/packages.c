/* Reading the packages of each layout but dbt's. */
#include "base/assembly.h"
#include "base/files.h"
#include "base/regex.h"
#include "engine/schemas/migrations.h"
#include "engine/schemas/reading.h"
#include "engine/schemas/sqldelight.h"
#include "project/layout/dbt.h"
#include "project/layout/yaml.h"

/* What sqlc's users declare because it does not know the engine's own tables. */
static const char STAND_INS[] =
    "(?is)CREATE\\s+TABLE\\s+(?:sqlite_|pg_catalog\\.|information_schema\\.)\\w+\\s*\\(.*?\\)\\s*;";

typedef struct {
    const FileView *view;
    Arena *arena;
    Project *project;
    Packages *packages;
    Error *error;
} Loader;

/* Schemas */

static const Source *with_replacement(Arena *arena, const Source *file, const GRegex *pattern,
                                      const char *text) {
    Assembly assembly = {arena};
    int copied = 0;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, file->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        Span span = {0};
        g_match_info_fetch_pos(match, 0, &span.start, &span.end);
        assembly_copy(&assembly, file, (Span){copied, span.start});
        assembly_replace(&assembly, file, span, text);
        copied = span.end;
    }
    if (copied == 0)
        return file;
    assembly_copy(&assembly, file, (Span){copied, file->length});
    return assembly_finish(&assembly, file->name);
}

static void apply_replacements(const Loader *loader, Package *package) {
    Arena *arena = loader->arena;
    Replacements all = loader->project->replacements;
    g_autoptr(GRegex) stand_ins = g_regex_new(STAND_INS, G_REGEX_RAW, 0, NULL);
    LIST_FOREACH (file, package->steps) {
        *file = with_replacement(arena, *file, stand_ins, "");
        LIST_FOREACH (each, all)
            *file = with_replacement(arena, *file, each->pattern, each->text);
    }
    LIST_FOREACH (statement, package->statements)
        if (LIST_ANY(each, all, g_regex_match(each->pattern, statement->sql->text, 0, NULL)))
            statement_expand(arena, package->dialect, all, statement);
}

static bool is_absent(const Loader *loader, const char *path) {
    return loader->view->commit && !strpbrk(path, "*?[") &&
           view_kind(loader->view, path) == PATH_MISSING;
}

static bool add_file(const Loader *loader, const char *path, SourceList *files) {
    const Source *file = view_read(loader->view, path, loader->error);
    if (file)
        LIST_PUSH(loader->arena, files, file);
    return file != NULL;
}

/* A database has no history, so it is the same in every commit. */
static bool add_schema_path(const Loader *loader, const char *path, Package *package) {
    Arena *arena = loader->arena;
    if (schema_address_dialect(path)) {
        LIST_PUSH(arena, &package->steps,
                  schema_of_database(arena, path, loader->project->cancelled, loader->error));
        return loader->error->kind == ERROR_NONE;
    }
    if (file_starts_with(path, SQLITE_FILE_MAGIC, sizeof SQLITE_FILE_MAGIC)) {
        LIST_PUSH(arena, &package->steps,
                  source_from_text(arena, path,
                                   engine_read_sqlite_schema(arena, path, loader->error) ?: ""));
        return loader->error->kind == ERROR_NONE;
    }
    if (is_absent(loader, path))
        return true;
    PathKind kind = view_kind(loader->view, path);
    TextList matches = kind == PATH_MISSING && strpbrk(path, "*?[") ? view_glob(loader->view, path)
                                                                    : (TextList){0};
    package->needs_engine |= kind == PATH_FOLDER;
    if (kind == PATH_FOLDER)
        return migrations_list(loader->view, path, &package->steps, loader->error);
    LIST_REMOVE_IF(match, &matches, g_str_has_suffix(*match, ".down.sql"));
    return matches.count > 0 ? LIST_ALL(match, matches, add_file(loader, *match, &package->steps))
                             : add_file(loader, path, &package->steps);
}

/* A schema that the project names takes the place of the tool's, for the dialect that it names. */
static Package *add_package(const Loader *loader, const Dialect *dialect, TextList schema,
                            TextList queries) {
    Arena *arena = loader->arena;
    Package *package = ARENA_MAKE(arena, Package, dialect);
    LIST_PUSH(arena, loader->packages, package);
    const Project *project = loader->project;
    if (project->schema.count > 0 &&
        (schema.count == 0 || dialect_has(project->dialect ?: dialect, dialect->id)))
        schema = project->schema;
    if (!LIST_ALL(path, schema, add_schema_path(loader, *path, package)) ||
        !LIST_ALL(
            path, queries,
            statements_read(loader->view, dialect, *path, &package->statements, loader->error)))
        return NULL;
    LIST_FOREACH (file, package->steps)
        *file = statements_cut_out(arena, dialect, *file);
    apply_replacements(loader, package);
    package->script = migrations_join(
        arena, dialect,
        schema_address_dialect(schema.items[0]) ? package->steps.items[0]->name : schema.items[0],
        package->steps);
    return package;
}

/* Layouts */

static bool read_given(const Loader *loader) {
    const Project *project = loader->project;
    const Dialect *dialect = project->dialect ?: schema_address_dialect(project->schema.items[0]);
    return add_package(loader, dialect ?: dialect_get(SQLITE), project->schema, project->queries);
}

static TextList paths_in(Arena *arena, const json_t *entry, const char *key, const char *config) {
    TextList paths = member_texts(arena, entry, key);
    LIST_FOREACH (path, paths)
        *path = path_resolve(arena, path_resolve(arena, config, ".."), *path);
    return paths;
}

/* The project's dialect can only name a release of the engine, as one file may serve several. */
static bool read_sqlc_entry(const Loader *loader, const char *config, const json_t *entry) {
    const char *engine = member_text(entry, "engine") ?: "postgresql";
    const Dialect *dialect = dialect_find(engine), *wanted = loader->project->dialect;
    TextList schema = paths_in(loader->arena, entry, "schema", config),
             queries = paths_in(loader->arena, entry, "queries", config);
    if (!dialect)
        return error_set(loader->error, ERROR_INPUT,
                         "%s: the engine `%s` is none of postgresql, mysql and sqlite", config,
                         engine);
    if (schema.count + loader->project->schema.count == 0 || queries.count == 0)
        return error_set(loader->error, ERROR_INPUT,
                         "%s: a package needs both `schema` and `queries`", config);
    Package *package = add_package(
        loader, wanted && dialect_has(wanted, dialect->id) ? wanted : dialect, schema, queries);
    if (package)
        LIST_REMOVE_IF(statement, &package->statements, statement->style != STYLE_SQLC);
    return package != NULL;
}

/* A base from before the file was written is taken to have the same folders. */
static bool read_sqlc(const Loader *loader, const char *config) {
    FileView disk = {loader->arena, loader->view->encoding};
    const Source *text =
        view_read(is_absent(loader, config) ? &disk : loader->view, config, loader->error);
    const json_t *root = text ? yaml_read(loader->arena, text, loader->error) : NULL;
    const json_t *entries = json_object_get(root, "sql") ?: json_object_get(root, "packages");
    if (json_array_size(entries) == 0)
        return error_set(loader->error, ERROR_INPUT, "%s lists nothing under `sql` or `packages`",
                         config);
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!read_sqlc_entry(loader, config, json_array_get(entries, i)))
            return false;
    return true;
}

/* By the build script of its module, which is above src/main/sqldelight. */
static const Dialect *sqldelight_dialect(Arena *arena, const char *folder) {
    const char *script = file_read(arena, path_join(arena, folder, "../../../build.gradle.kts"))
                             ?: file_read(arena, path_join(arena, folder, "../../../build.gradle"));
    const char *line = regex_find(arena, script ?: "", "^\\s*dialect\\b.*") ?: "";
    return dialect_get(regex_matches(line, "(?i)postgres") ? POSTGRES
                       : regex_matches(line, "(?i)mysql")  ? MYSQL
                                                           : SQLITE);
}

static int compare_versions(const void *a, const void *b) {
    return strverscmp(strrchr(*(const char *const *)a, '/') ?: "",
                      strrchr(*(const char *const *)b, '/') ?: "");
}

/* The .sq files hold the schema, unless it is derived from the migrations in .sqm files. */
static bool read_sqldelight(const Loader *loader, const char *folder) {
    Arena *arena = loader->arena;
    Package *package =
        ARENA_MAKE(arena, Package, loader->project->dialect ?: sqldelight_dialect(arena, folder),
                   .needs_engine = true);
    LIST_PUSH(arena, loader->packages, package);
    TextList paths = view_walk(loader->view, folder);
    LIST_FOREACH (path, paths)
        *path = path_resolve(arena, folder, *path);
    SourceList files = {0};
    LIST_FOREACH (path, paths)
        if (g_str_has_suffix(*path, ".sq") && add_file(loader, *path, &files))
            statements_split(arena, package->dialect, files.items[files.count - 1],
                             &package->statements);
    LIST_SORT(paths, compare_versions);
    LIST_FOREACH (path, paths)
        if (g_str_has_suffix(*path, ".sqm"))
            add_file(loader, *path, &package->steps);
    LIST_FOREACH (step, package->steps)
        *step = sqldelight_migration(arena, package->dialect, *step);
    bool has_tables =
        LIST_ANY(file, files, regex_matches((*file)->text, "(?i)^\\s*CREATE\\s+TABLE"));
    package->script =
        migrations_join(arena, package->dialect, folder, has_tables ? files : package->steps);
    return loader->error->kind == ERROR_NONE;
}

static bool read_layout(const Loader *loader, const Layout *layout) {
    switch (layout->kind) {
    case LAYOUT_GIVEN:
        return read_given(loader);
    case LAYOUT_SQLC:
        return read_sqlc(loader, layout->path);
    case LAYOUT_SQLDELIGHT:
        return read_sqldelight(loader, layout->path);
    case LAYOUT_DBT:
        return is_absent(loader, layout->path) ||
               dbt_read(loader->view, loader->project, layout->path, loader->packages,
                        loader->error);
    }
    g_assert_not_reached();
}

/* Choosing */

static bool lies_in(Arena *arena, const char *path, const char *place) {
    return g_pattern_match_simple(place, path) ||
           !g_str_has_prefix(path_relative(arena, place, path), "..");
}

static bool is_excluded(Arena *arena, const Project *project, const char *path) {
    return LIST_ANY(place, project->excluded, lies_in(arena, path, *place));
}

static bool is_wanted(Arena *arena, const Project *project, const NamedStatement *statement) {
    const char *path = statement->file->name;
    return !is_excluded(arena, project, path) &&
           (!project->focus || lies_in(arena, path, project->focus) ||
            strcmp(project->focus, arena_printf(arena, "%s:%s", path, statement->name)) == 0);
}

/* Packages of sqlc's share files, as where one generates code for two drivers. */
static void choose_statements(Arena *arena, const Project *project, Packages *packages) {
    GHashTable *seen = arena_new_table(arena, g_str_hash, g_str_equal);
    LIST_FOREACH (package, *packages)
        LIST_REMOVE_IF(statement, &(*package)->statements,
                       !is_wanted(arena, project, statement) ||
                           !g_hash_table_add(
                               seen, arena_printf(arena, "%s %d %s", (*package)->dialect->name,
                                                  statement->body.start, statement->file->name)));
    LIST_REMOVE_IF(package, packages, (*package)->statements.count == 0);
}

bool project_read(const FileView *view, Project *project, Packages *packages, Error *error) {
    Loader loader = {view, view->arena, project, packages, error};
    LIST_FOREACH (layout, project->layouts)
        if (!is_excluded(view->arena, project, layout->path) && !read_layout(&loader, layout))
            return false;
    choose_statements(view->arena, project, packages);
    return !view->commit || git_check(view->commit, error);
}

bool package_read_schema(Arena *arena, const Project *project, Package *package, Error *error) {
    if (package->schema)
        return true;
    /* A plain script needs no engine, and our own loader tells its faults best. */
    Error ours = {0}, engines = {0};
    package->catalog = package->needs_engine
                           ? NULL
                           : catalog_load(arena, package->dialect, package->script, &ours);
    const Source *read =
        project->throwaways && (!package->catalog || catalog_has_doubts(package->catalog))
            ? schema_of_script(arena, project->throwaways, package->dialect, package->script,
                               project->cancelled, &engines)
            : NULL;
    if (!package->catalog && engines.kind == ERROR_INPUT) {
        error_copy(error, ours.kind == ERROR_INPUT ? &ours : &engines);
        return error_hint(error, "if the application rewrites its schema for this engine, set "
                                 "`replace = OLD -> NEW` under [project] in " PROJECT_CONFIG);
    }
    package->schema = read ?: package->script;
    if (read || !package->catalog)
        package->catalog = catalog_load(arena, package->dialect, package->schema, error);
    return package->catalog && dbt_check_inputs(arena, package, &engines, error);
}

const Source *package_migration(Arena *arena, const Package *old, const Package *new) {
    SourceList added = {0};
    LIST_FOREACH (step, new->steps) {
        const Source **known =
            LIST_FIND(each, old->steps, strcmp((*each)->name, (*step)->name) == 0);
        if (known && strcmp((*known)->text, (*step)->text) != 0)
            return NULL;
        if (!known)
            LIST_PUSH(arena, &added, *step);
    }
    return added.count > 0 && added.count + old->steps.count == new->steps.count
               ? migrations_join(arena, new->dialect, added.items[0]->name, added)
               : NULL;
}
