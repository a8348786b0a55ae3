/* Pairs the statements of two versions, and tells those that need no work. */
#include "project/review/steps.h"
#include "sql/syntax/parse.h"

typedef struct {
    Arena *arena;
    const Project *project;
    Error *error;
} Planner;

typedef LIST(Version) Versions;

static Versions versions_of(Arena *arena, Packages packages) {
    Versions versions = {0};
    LIST_FOREACH (package, packages)
        LIST_FOREACH (statement, (*package)->statements)
            LIST_PUSH(arena, &versions, (Version){statement, *package});
    return versions;
}

/* What makes two versions one statement, the surest first. A number is no name: it shifts. */
typedef enum { BY_TEXT_IN_FILE, BY_NAME_IN_FILE, BY_TEXT, BY_NAME, MATCH_COUNT } Match;

static char *key_of(Arena *arena, Version version, Match match) {
    const NamedStatement *statement = version.statement;
    bool has_label = !span_is_empty(statement->label);
    bool by_text = match == BY_TEXT || match == BY_TEXT_IN_FILE;
    if (match == BY_NAME && !has_label && !statement->is_script)
        return NULL;
    return arena_printf(arena, "%s\n%s\n%s\n%s", version.package->dialect->name,
                        match <= BY_NAME_IN_FILE ? statement->file->name : "",
                        by_text && !has_label ? "" : statement->name,
                        by_text ? statement->sql->text : "");
}

/* An old version that is taken loses its statement. Only within a file may a key be ambiguous. */
static void pair_by(Arena *arena, Match match, ReviewItems items, Versions olds) {
    GHashTable *by_key = arena_new_table(arena, g_str_hash, g_str_equal);
    for (int i = olds.count - 1; i >= 0; i--) {
        char *key = olds.items[i].statement ? key_of(arena, olds.items[i], match) : NULL;
        if (key)
            g_hash_table_insert(by_key, key,
                                match > BY_NAME_IN_FILE && g_hash_table_contains(by_key, key)
                                    ? NULL
                                    : &olds.items[i]);
    }
    LIST_FOREACH (item, items) {
        const char *key = item->old.statement ? NULL : key_of(arena, item->new, match);
        Version *old = key ? g_hash_table_lookup(by_key, key) : NULL;
        if (old && old->statement) {
            item->old = *old;
            old->statement = NULL;
        }
    }
}

static bool has_same_sql(Arena *arena, const ReviewItem *item) {
    const Source *old = item->old.statement->sql, *new = item->new.statement->sql;
    const Dialect *dialect = item->new.package->dialect;
    return strcmp(old->text, new->text) == 0 ||
           strcmp(sql_plain(arena, dialect, old, source_span(old)),
                  sql_plain(arena, dialect, new, source_span(new))) == 0;
}

static bool has_unseen_edit(const ReviewItem *item) {
    const NamedStatement *old = item->old.statement, *new = item->new.statement;
    return new->model &&strcmp(old->file->text, new->file->text) != 0 &&
           (strstr(old->file->text, "is_incremental") || strstr(new->file->text, "is_incremental"));
}

/* A migration may change rows and leave the schema as it was. */
static bool has_other_schema(const Planner *planner, const ReviewItem *item) {
    if (!package_read_schema(planner->arena, planner->project, item->new.package, planner->error))
        return false;
    if (!package_read_schema(planner->arena, planner->project, item->old.package, planner->error)) {
        *planner->error->hint = '\0';
        return error_hint(planner->error, "that is in the base, so review without --base");
    }
    const Catalog *old = item->old.package->catalog, *new = item->new.package->catalog;
    g_autoptr(Arena) arena = arena_new();
    const Source *sql = item->old.statement->sql,
                 *migration = package_migration(arena, item->old.package, item->new.package);
    return strcmp(footprint_of(arena, old, sql->text), footprint_of(arena, new, sql->text)) != 0 ||
           (migration && !statement_restate(arena, old, new, migration, sql, &(Restatement){0}));
}

static void compare_with_base(const Planner *planner, ReviewItems *items, Packages old) {
    Versions olds = versions_of(planner->arena, old);
    for (Match match = 0; match < MATCH_COUNT; match++)
        pair_by(planner->arena, match, *items, olds);
    LIST_FOREACH (item, *items) {
        if (!item->old.statement || planner->error->kind != ERROR_NONE)
            continue;
        item->may_have_broken =
            strcmp(item->old.package->script->text, item->new.package->script->text) != 0;
        item->has_other_schema = item->may_have_broken && has_other_schema(planner, item);
        item->has_unseen_edit = has_unseen_edit(item);
        item->is_unchanged =
            !item->has_other_schema && !item->has_unseen_edit && has_same_sql(planner->arena, item);
        /* Then the new schema serves both. */
        if (!item->may_have_broken)
            item->old.package = item->new.package;
    }
    LIST_FOREACH (version, olds)
        if (version->statement)
            LIST_PUSH(planner->arena, items, (ReviewItem){.old = *version, true});
}

bool review_plan(Arena *arena, const Project *project, Packages new, const Packages *old,
                 ReviewItems *items, Error *error) {
    Planner planner = {arena, project, error};
    Versions versions = versions_of(arena, new);
    LIST_FOREACH (version, versions)
        LIST_PUSH(arena, items, (ReviewItem){*version, .has_base = old != NULL});
    if (old)
        compare_with_base(&planner, items, *old);
    return error->kind == ERROR_NONE &&
           LIST_ALL(item, *items,
                    item->is_unchanged || !item->new.statement ||
                        package_read_schema(arena, project, item->new.package, error));
}
