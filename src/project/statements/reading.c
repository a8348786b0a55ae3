/* From a path, as a user gives it, to statements. */
#include "base/files.h"
#include "base/spelling.h"
#include "project/statements/statement.h"
#include "reason/workspace/mentions.h"
#include "sql/syntax/parse.h"

const char *statement_address(Arena *arena, const NamedStatement *statement) {
    bool is_file = span_is_empty(statement->label) && statement->is_script;
    return is_file ? statement->file->name
                   : arena_printf(arena, "%s:%s", statement->file->name, statement->name);
}

bool statement_writes(const Dialect *dialect, const NamedStatement *statement) {
    g_autoptr(Arena) arena = arena_new();
    return mentions_of_text(arena, &(Catalog){dialect}, statement->sql->text).writes;
}

/* Most files are the same in two versions of a project. */
static NamedStatements split(const FileView *view, const Dialect *dialect, const Source *file) {
    char *key = view->memo ? arena_printf(view->arena, "statements %s %s\n%s", dialect->name,
                                          file->name, file->text)
                           : NULL;
    NamedStatements *found = key ? g_hash_table_lookup(view->memo, key) : NULL;
    if (found)
        return *found;
    found = ARENA_NEW(view->arena, NamedStatements);
    statements_split(view->arena, dialect, file, found);
    if (key)
        g_hash_table_insert(view->memo, key, found);
    return *found;
}

/* A file that only defines things, or is empty, may lie among the queries. */
static bool read_each(const FileView *view, const Dialect *dialect, TextList paths,
                      NamedStatements *all, Error *error) {
    LIST_FOREACH (path, paths) {
        if (!g_str_has_suffix(*path, ".sql") && !g_str_has_suffix(*path, ".sq"))
            continue;
        const Source *file = view_read(view, *path, error);
        if (!file)
            return false;
        NamedStatements found = split(view, dialect, file);
        LIST_FOREACH (statement, found)
            if (statement->is_taken || !span_is_empty(statement->label))
                LIST_PUSH(view->arena, all, *statement);
    }
    return true;
}

static bool pick(Arena *arena, NamedStatements found, const char *path, const char *name,
                 NamedStatements *all, Error *error) {
    Spelling spelling = {.written = name};
    const NamedStatement *chosen = NULL;
    LIST_FOREACH (statement, found) {
        spelling_offer(&spelling, statement->name);
        if (strcmp(statement->name, name) != 0)
            continue;
        if (chosen)
            return error_set(
                error, ERROR_INPUT, "two statements are called `%s`, at %s:%d and %s:%d", name,
                chosen->file->name, chosen->line, statement->file->name, statement->line);
        chosen = statement;
    }
    if (!chosen)
        return error_set(error, ERROR_INPUT, "%s has no statement `%s`", path, name) ||
               (spelling.best && error_hint(error, "did you mean `%s`?", spelling.best));
    LIST_PUSH(arena, all, *chosen);
    return true;
}

static bool lacks_in_commit(const FileView *view, NamedStatements found, const char *name) {
    return view->commit && !LIST_ANY(statement, found, strcmp(statement->name, name) == 0);
}

bool statements_read(const FileView *view, const Dialect *dialect, const char *path,
                     NamedStatements *all, Error *error) {
    Arena *arena = view->arena;
    PathKind kind = view_kind(view, path);
    const char *colon = kind == PATH_MISSING ? strrchr(path, ':') : NULL;
    const char *container = colon ? arena_strndup(arena, path, colon - path) : NULL;
    if (container && (view_kind(view, container) != PATH_MISSING || strcmp(container, "-") == 0)) {
        NamedStatements found = {0};
        return statements_read(view, dialect, container, &found, error) &&
               (lacks_in_commit(view, found, colon + 1) ||
                pick(arena, found, container, colon + 1, all, error));
    }
    if (kind == PATH_FOLDER) {
        TextList paths = view_walk(view, path);
        LIST_FOREACH (each, paths)
            *each = path_resolve(arena, path, *each);
        return read_each(view, dialect, paths, all, error);
    }
    if (kind == PATH_MISSING && strpbrk(path, "*?["))
        return read_each(view, dialect, view_glob(view, path), all, error);
    if (kind == PATH_MISSING && view->commit)
        return true;
    const Source *file = view_read(view, container ?: path, error);
    NamedStatements found = file ? split(view, dialect, file) : (NamedStatements){0};
    LIST_APPEND(arena, all, found);
    return file != NULL;
}
