/* Models as statements, whose places lead back from the compiled SQL to their templates. */
#include "project/layout/dbt.h"

#include "base/assembly.h"
#include "base/files.h"
#include "base/regex.h"
#include "project/layout/yaml.h"
#include "sql/plan/catalog.h"
#include "sql/syntax/parse.h"

typedef struct {
    Span span;           /* without the blanks around it */
    const char *pattern; /* of what it may be rendered as, with a * for each tag */
} TemplateLine;

typedef LIST(TemplateLine) TemplateLines;

/* The next line that is not blank, without its blanks. It is empty at the end. */
static Span next_line(const char *text, int from) {
    Span line = {from + (int)strspn(text + from, " \t\r\n")};
    line.end = (int)(strchrnul(text + line.start, '\n') - text);
    while (line.end > line.start && g_ascii_isspace(text[line.end - 1]))
        line.end--;
    return line;
}

static TemplateLines lines_of(Arena *arena, const Source *file) {
    TemplateLines lines = {0};
    for (Span line = next_line(file->text, 0); !span_is_empty(line);
         line = next_line(file->text, line.end)) {
        const char *text = arena_strndup(arena, file->text + line.start, line.end - line.start);
        const char *pattern =
            strchr(text, '{')
                ? regex_replace_all(arena, text, "\\s*\\{[{%#].*?(?:[}%#]\\}|$)\\s*", "*")
                : NULL;
        LIST_PUSH(arena, &lines, (TemplateLine){line, pattern});
    }
    return lines;
}

/* A line that is only a tag would match anything. */
static bool renders_as(const Source *file, const TemplateLine *line, const char *text) {
    size_t length = line->span.end - line->span.start;
    if (!line->pattern)
        return strlen(text) == length && strncmp(file->text + line->span.start, text, length) == 0;
    return line->pattern[strspn(line->pattern, "*,")] &&
           g_pattern_match_simple(line->pattern, text);
}

/* The next line that fits; or, as in a loop, an earlier one. -1 for what a macro has written. */
static int find_origin(const Source *file, TemplateLines lines, int next, const char *text) {
    for (int i = next; i < lines.count; i++)
        if (renders_as(file, &lines.items[i], text))
            return i;
    for (int i = next - 1; i >= 0; i--)
        if (renders_as(file, &lines.items[i], text))
            return i;
    return -1;
}

static const Source *trace_to_template(Arena *arena, const Source *file, const char *sql) {
    TemplateLines lines = lines_of(arena, file);
    Assembly assembly = {arena};
    int next = 0, copied = 0;
    for (Span line = next_line(sql, 0); !span_is_empty(line) && lines.count > 0;
         line = next_line(sql, line.end)) {
        const char *text = arena_strndup(arena, sql + line.start, line.end - line.start);
        int found = find_origin(file, lines, next, text);
        assembly_write(&assembly, arena_strndup(arena, sql + copied, line.start - copied));
        assembly_replace(&assembly, file,
                         lines.items[found >= 0 ? found : MIN(next, lines.count - 1)].span, text);
        next = found >= 0 ? found + 1 : next;
        copied = line.end;
    }
    return assembly_finish(&assembly, file->name);
}

static const DbtModel *describe_model(Arena *arena, const DbtArtifacts *artifacts, const char *id,
                                      const json_t *node) {
    const char *relation = member_text(node, "relation_name");
    DbtModel *model = ARENA_MAKE(
        arena, DbtModel, .output = dbt_input(arena, artifacts, id),
        .version = regex_find(arena, id, "^\\w+\\.\\w+\\.\\w+\\.v(.+)"),
        .is_incremental = g_strcmp0(member_text(json_object_get(node, "config"), "materialized"),
                                    "incremental") == 0,
        .reads_itself = relation && strstr(member_text_or_empty(node, "compiled_code"), relation));
    TextList parents = member_texts(arena, json_object_get(node, "depends_on"), "nodes");
    LIST_FOREACH (parent, parents)
        LIST_PUSH(arena, &model->inputs, dbt_input(arena, artifacts, *parent));
    if (model->reads_itself) {
        LIST_PUSH(arena, &model->inputs, model->output);
        model->inputs.items[model->inputs.count - 1].call = "this";
    }
    return model;
}

static int compare_files(const void *a, const void *b) {
    return strcmp(((const NamedStatement *)a)->file->name, ((const NamedStatement *)b)->file->name);
}

static bool check_adapter(const Project *project, const DbtArtifacts *artifacts, Error *error) {
    const char *adapter =
        member_text_or_empty(json_object_get(artifacts->manifest, "metadata"), "adapter_type");
    if (project->dialect ? dialect_has(project->dialect, POSTGRES)
                         : strcmp(adapter, "postgres") == 0)
        return true;
    error_set(error, ERROR_UNMODELLED,
              "%s is compiled for %s, and dbt's models are read only as PostgreSQL's SQL",
              artifacts->folder, adapter);
    return error_hint(error, "to read them as that all the same, give --dialect postgres");
}

bool dbt_read(const FileView *view, Project *project, const char *path, Packages *packages,
              Error *error) {
    Arena *arena = view->arena;
    DbtArtifacts artifacts = {0};
    if (!dbt_get_artifacts(view, project, path, &artifacts, error) ||
        !check_adapter(project, &artifacts, error))
        return false;
    Package *package = ARENA_MAKE(arena, Package, project->dialect ?: dialect_get(POSTGRES),
                                  dbt_schema(view, &artifacts), .needs_engine = true);
    LIST_PUSH(arena, packages, package);
    const char *id;
    json_t *node;
    json_object_foreach(json_object_get(artifacts.manifest, "nodes"), id, node) {
        if (!dbt_is_own_model(&artifacts, node))
            continue;
        const Source *file = view_read(
            view,
            path_resolve(arena, artifacts.folder, member_text_or_empty(node, "original_file_path")),
            error);
        if (!file)
            return false;
        LIST_PUSH(arena, &package->statements,
                  (NamedStatement){
                      member_text_or_empty(node, "name"), file, STYLE_DBT, source_span(file),
                      .body = source_span(file), .line = 1, .is_script = true, .is_taken = true,
                      .sql = trace_to_template(arena, file, dbt_sql(arena, &artifacts, node)),
                      .model = describe_model(arena, &artifacts, id, node)});
    }
    LIST_SORT(package->statements, compare_files);
    return true;
}

bool dbt_check_inputs(Arena *arena, Package *package, const Error *cause, Error *error) {
    if (!LIST_ANY(statement, package->statements, statement->model))
        return true;
    if (package->schema == package->script)
        return error_set(error, ERROR_SYSTEM,
                         "a server of PostgreSQL must work out the columns of dbt's models, but %s",
                         *cause->message ? cause->message : "--engine none forbids one");

    LIST_FOREACH (statement, package->statements) {
        if (!statement->model)
            continue;
        const DbtInput *missing =
            LIST_FIND(input, statement->model->inputs,
                      !catalog_find_table(package->catalog, input->qualifier, input->table));
        if (missing)
            statement->obstacle = arena_printf(
                arena, "the columns of {{ %s }} are not known; `dbt docs generate` records them",
                missing->call);
    }
    return true;
}
