/*
 * No tool is recognised as such. They agree that a migration is a file or a folder whose name
 * starts with its version, and the few that do otherwise have names that no other uses.
 */
#include "engine/schemas/migrations.h"

#include "base/files.h"
#include "base/json.h"
#include "base/regex.h"
#include "base/source.h"
#include "engine/schemas/markers.h"
#include "engine/schemas/sqldelight.h"

#include <stdlib.h>

/* In the order in which they are applied. */
typedef enum {
    ROLE_BEFORE,
    ROLE_VERSIONED,
    ROLE_BASELINE, /* stands for all up to its version */
    ROLE_REPEATABLE,
    ROLE_AFTER,
    ROLE_PLAIN, /* counts only where none has a version */
    ROLE_SQLDELIGHT,
    ROLE_CODE,
    ROLE_NONE,
} Role;

/* The first that matches a file's path in the folder decides. The group is the version. */
static const struct {
    const char *pattern;
    Role role;
    bool sorts_as_text; /* its version, without any dashes */
} NAMES[] = {
    {"(?i)(?:^|[./])down\\.sql$|(?:^|/)U[\\d._]+__", ROLE_NONE},
    /* Flyway, which looks in subfolders too */
    {"(?:^|/)V(\\d+(?:[._]\\d+)*)(?:__[^/]*)?\\.sql$", ROLE_VERSIONED},
    {"(?:^|/)B(\\d+(?:[._]\\d+)*)__[^/]*\\.sql$", ROLE_BASELINE},
    {"(?:^|/)R__([^/]*)\\.sql$", ROLE_REPEATABLE},
    {"(?:^|/)beforeMigrate((?:__[^/]*)?)\\.sql$", ROLE_BEFORE},
    {"(?:^|/)afterMigrate((?:__[^/]*)?)\\.sql$", ROLE_AFTER},
    /* Prisma, Drizzle and Diesel, whose versions may be dates with dashes */
    {"^(\\d[^/]*)/(?:migration|up)\\.sql$", ROLE_VERSIONED, true},
    {"(?i)^(\\d[^/]*)\\.sql$", ROLE_VERSIONED},
    {"^(\\d+)_[^/]*(?<!_test)\\.go$|(?:^|/)V[\\d._]+__[^/]*\\.(?:java|kt)$", ROLE_CODE},
    {"(?i)^([^/]*)\\.sql$", ROLE_PLAIN},
    {"^(.*)\\.sq$", ROLE_SQLDELIGHT},
};

typedef struct {
    const char *path; /* in the folder */
    Role role;
    const char *version;
    bool sorts_as_text;
    int place; /* in a journal */
    const Source *text;
} Migration;

typedef LIST(Migration) MigrationList;

static MigrationList find_all(const FileView *view, const char *folder) {
    Arena *arena = view->arena;
    TextList paths = view_walk(view, folder);
    MigrationList all = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(NAMES[i].pattern, G_REGEX_RAW, 0, NULL);
        LIST_FOREACH (path, paths) {
            g_autoptr(GMatchInfo) match = NULL;
            if (!*path || !g_regex_match(pattern, *path, 0, &match))
                continue;
            const char *version = arena_take(arena, g_match_info_fetch(match, 1)) ?: "";
            if (NAMES[i].sorts_as_text)
                version = regex_replace_all(arena, version, "-", "");
            LIST_PUSH(
                arena, &all,
                (Migration){g_steal_pointer(path), NAMES[i].role, version, NAMES[i].sorts_as_text});
        }
    }
    return all;
}

/* Runs of digits compare as numbers, and Flyway's 1_2 is 1.2. */
static int compare_versions(const char *a, const char *b) {
    while (*a && *b) {
        if (!g_ascii_isdigit(*a) || !g_ascii_isdigit(*b)) {
            int order = (guchar)(*a == '_' ? '.' : *a) - (guchar)(*b == '_' ? '.' : *b);
            if (order != 0)
                return order;
            a++, b++;
            continue;
        }
        a += strspn(a, "0"), b += strspn(b, "0");
        size_t digits = strspn(a, G_CSET_DIGITS), others = strspn(b, G_CSET_DIGITS);
        int order = digits != others ? (int)digits - (int)others : strncmp(a, b, digits);
        if (order != 0)
            return order;
        a += digits, b += digits;
    }
    return (*a != '\0') - (*b != '\0');
}

/* A baseline follows the migration of its own version. */
static int compare_migrations(const void *left, const void *right) {
    const Migration *a = left, *b = right;
    int phase =
        (int)(a->role - (a->role == ROLE_BASELINE)) - (int)(b->role - (b->role == ROLE_BASELINE));
    if (phase != 0 || a->place != b->place)
        return phase ?: a->place - b->place;
    int order =
        (a->sorts_as_text && b->sorts_as_text ? strcmp : compare_versions)(a->version, b->version);
    return order ?: (int)a->role - (int)b->role ?: strcmp(a->path, b->path);
}

/* Drizzle applies those that its journal lists, in that order. */
static bool follow_journal(const FileView *view, const char *folder, MigrationList *all,
                           Error *error) {
    Arena *arena = view->arena;
    const char *path = path_join(arena, folder, "meta/_journal.json");
    if (view_kind(view, path) == PATH_MISSING)
        return true;
    const Source *text = view_read(view, path, error);
    json_auto_t *journal = text ? json_loads(text->text, 0, NULL) : NULL;
    const json_t *entries = json_object_get(journal, "entries");
    if (!json_is_array(entries))
        return error_set(error, ERROR_INPUT, "%s is not a journal of Drizzle's", path);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *name =
            arena_printf(arena, "%s.sql", member_text_or_empty(json_array_get(entries, i), "tag"));
        Migration *listed = LIST_FIND(each, *all, strcmp(each->path, name) == 0);
        if (!listed)
            return error_set(error, ERROR_INPUT, "%s lists %s, which is missing", path, name);
        *listed = (Migration){listed->path, ROLE_VERSIONED, "", .place = (int)i + 1};
    }
    LIST_REMOVE_IF(each, all, each->place == 0);
    return true;
}

static bool has_role(MigrationList all, Role role) {
    return LIST_ANY(each, all, each->role == role);
}

static bool choose(const FileView *view, const char *folder, MigrationList *all, Error *error) {
    const Migration *code = LIST_FIND(each, *all, each->role == ROLE_CODE);
    if (code) {
        error_set(error, ERROR_INPUT,
                  "the migration %s/%s is a program, which only its tool can run", folder,
                  code->path);
        return error_hint(error, "give a dump, or the address of a database that is up to date");
    }
    if (!follow_journal(view, folder, all, error))
        return false;
    bool has_versions = has_role(*all, ROLE_VERSIONED) || has_role(*all, ROLE_BASELINE);
    bool has_sql = has_versions || has_role(*all, ROLE_PLAIN) || has_role(*all, ROLE_REPEATABLE);
    LIST_REMOVE_IF(each, all,
                   each->role == ROLE_NONE || (each->role == ROLE_PLAIN && has_versions) ||
                       (each->role == ROLE_SQLDELIGHT && has_sql));
    LIST_SORT(*all, compare_migrations);
    if (all->count > 0)
        return true;
    error_set(error, ERROR_INPUT, "the folder %s has no migration", folder);
    return error_hint(error, "give the one that holds the .sql files, or a folder for each");
}

/* Atlas calls its baseline a checkpoint. */
static void start_from_baseline(MigrationList *all) {
    int last = -1;
    LIST_FOREACH (each, *all)
        if (each->role == ROLE_BASELINE ||
            (strstr(each->text->text, "atlas:checkpoint") &&
             regex_matches(each->text->text, "^--\\s*atlas:checkpoint")))
            last = (int)(each - all->items);
    LIST_REMOVE_IF(each, all, each - all->items < last && each->role != ROLE_BEFORE);
}

bool migrations_list(const FileView *view, const char *folder, SourceList *files, Error *error) {
    MigrationList all = find_all(view, folder);
    if (!choose(view, folder, &all, error))
        return false;
    int64_t size = 0;
    LIST_FOREACH (each, all) {
        const char *path = arena_take(view->arena, g_build_filename(folder, each->path, NULL));
        each->text = view_read(view, path, error);
        if (each->text && (size += each->text->length) > (int64_t)MOST_SOURCE_MEGABYTES << 20)
            error_set(error, ERROR_INPUT, "the migrations in %s have more than %d MB", folder,
                      MOST_SOURCE_MEGABYTES);
        if (!each->text || error->kind != ERROR_NONE)
            return false;
    }
    start_from_baseline(&all);
    LIST_FOREACH (each, all)
        LIST_PUSH(view->arena, files, each->text);
    return true;
}

const Source *migrations_join(Arena *arena, const Dialect *dialect, const char *name,
                              SourceList files) {
    Assembly assembly = {arena};
    SourceList delight = {0};
    LIST_FOREACH (file, files) {
        if (g_str_has_suffix((*file)->name, ".sq"))
            LIST_PUSH(arena, &delight, *file);
        else
            markers_copy_up(&assembly, *file);
    }
    sqldelight_copy_schema(&assembly, dialect, delight);
    return assembly_finish(&assembly, name);
}

const Source *migrations_read(Arena *arena, const Dialect *dialect, const char *folder,
                              const char *encoding, Error *error) {
    SourceList files = {0};
    return migrations_list(&(FileView){arena, encoding}, folder, &files, error)
               ? migrations_join(arena, dialect, folder, files)
               : NULL;
}
