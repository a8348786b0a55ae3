#include "engine/schemas/reading.h"

#include "base/files.h"
#include "base/regex.h"
#include "base/source.h"
#include "engine/drivers/address.h"
#include "engine/schemas/apply.h"
#include "engine/schemas/dump.h"
#include "engine/throwaway/installation.h"
#include "sql/syntax/print.h"

#include <sys/stat.h>

enum { MOST_MISSING_ROLES = 20 };

typedef struct {
    Arena *arena;
    Throwaways *throwaways;
    const Dialect *dialect;
    const Source *script;
    const atomic_bool *cancelled;
    TextList roles; /* that the script takes for granted */
} Reading;

static const char *postgres_schema(const Reading *reading, Engine *engine, const ScriptNotes *notes,
                                   Deadline deadline, Error *error) {
    const char *dump = dump_postgres(reading->arena, engine, deadline, error);
    LIST_FOREACH (setting, notes->settings)
        if (dump)
            dump =
                arena_printf(reading->arena, "%sALTER DATABASE postgres SET %s;\n", dump, *setting);
    return dump;
}

static const char *mysql_schema(const Reading *reading, Engine *engine, const ScriptNotes *notes,
                                Deadline deadline, Error *error) {
    /* The rows of a test would then need qualifiers, which the scratch space has lost. */
    if (notes->databases.count > 1 || (notes->names_database && !notes->picks_database)) {
        error_set(error, ERROR_UNMODELLED,
                  "the script %s, and only the catalog of one that it picks can be read",
                  notes->databases.count > 1 ? "has several databases"
                                             : "names a database with no USE");
        return NULL;
    }
    const char *dump = dump_mysql(reading->arena, engine, reading->script, deadline, error);
    if (!dump || !notes->picks_database)
        return dump;
    g_autoptr(GString) name = g_string_new(NULL);
    print_name(name, notes->databases.items[0], reading->dialect);
    return arena_printf(reading->arena, "USE %s;\n%s", name->str, dump);
}

static const char *apply_and_dump(const Reading *reading, Error *error) {
    Arena *arena = reading->arena;
    bool is_embedded = dialect_has(reading->dialect, IS_EMBEDDED);
    g_autoptr(Engine) engine = is_embedded ? engine_open_embedded(error)
                                           : throwaways_open(reading->throwaways, reading->dialect,
                                                             (EngineOptions){.is_confined = true},
                                                             reading->cancelled, error);
    Deadline deadline = deadline_after(SCRIPT_SECONDS, reading->cancelled);
    LIST_FOREACH (role, reading->roles)
        if (engine)
            engine_execute(engine, arena_printf(arena, "CREATE ROLE \"%s\"", *role), deadline,
                           &(Error){0});
    ScriptNotes notes = {0};
    if (!engine ||
        !script_apply(arena, engine, reading->script, APPLY_TO_READ, deadline, &notes, error) ||
        (!is_embedded && !engine_restart(engine, deadline, error)))
        return NULL;
    switch (reading->dialect->id) {
    case POSTGRES:
        return postgres_schema(reading, engine, &notes, deadline, error);
    case MYSQL:
        return mysql_schema(reading, engine, &notes, deadline, error);
    case SQLITE:
        return engine_embedded_schema(engine, arena);
    }
    g_assert_not_reached();
}

/* A block of code may grant rights to a role that its real server has. */
static const char *read_with_roles(Reading *reading, Error *error) {
    for (;;) {
        Error failure = {0};
        const char *dump = apply_and_dump(reading, &failure);
        const char *role =
            regex_find(reading->arena, failure.message, "role \"([^\"]+)\" does not exist");
        if (!role || text_list_has(reading->roles, role) ||
            reading->roles.count == MOST_MISSING_ROLES) {
            error_copy(error, &failure);
            return dump;
        }
        LIST_PUSH(reading->arena, &reading->roles, role);
    }
}

static const char *cache_path(const Reading *reading, Error *error) {
    Installation installation = {0};
    if (!installation_find(reading->arena, reading->dialect, &installation, error))
        return NULL;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    /* Another build of this program may read the script in another way. */
    struct stat self = {0};
    stat("/proc/self/exe", &self);
    const char *head =
        arena_printf(reading->arena, "%jd %jd %s %d\n", (intmax_t)self.st_size,
                     (intmax_t)self.st_mtime, installation.stamp, reading->script->piece_count);
    g_checksum_update(sum, (const guchar *)head, -1);
    g_checksum_update(sum, (const guchar *)reading->script->text, reading->script->length);
    return path_in_cache(
        reading->arena, arena_printf(reading->arena, "schemas/%s.sql", g_checksum_get_string(sum)));
}

static const char *read_through_cache(Reading *reading, Error *error) {
    const char *path = cache_path(reading, error);
    const char *kept = path ? file_read(reading->arena, path) : NULL;
    if (!path || (kept && g_utf8_validate(kept, -1, NULL)))
        return kept;
    const char *dump = read_with_roles(reading, error);
    /* A cache that cannot be written only costs time. Others are not to read a schema in it. */
    g_autofree char *folder = g_path_get_dirname(path);
    if (dump && g_mkdir_with_parents(folder, 0700) == 0)
        file_write(path, dump, &(Error){0});
    return dump;
}

const Source *schema_of_script(Arena *arena, Throwaways *throwaways, const Dialect *dialect,
                               const Source *script, const atomic_bool *cancelled, Error *error) {
    Reading reading = {arena, throwaways, dialect, script, cancelled};
    const char *dump = dialect_has(dialect, IS_EMBEDDED) ? apply_and_dump(&reading, error)
                                                         : read_through_cache(&reading, error);
    if (!dump) {
        error_set(error, ERROR_SYSTEM, "cannot read the catalog that %s makes", script->name);
        return NULL;
    }
    const char *prefix = g_str_has_prefix(script->name, "the catalog of ") ? "" : "the catalog of ";
    return source_from_text(arena, arena_printf(arena, "%s%s", prefix, script->name), dump);
}

const Dialect *schema_address_dialect(const char *text) {
    if (g_str_has_prefix(text, "postgresql://") || g_str_has_prefix(text, "postgres://"))
        return dialect_get(POSTGRES);
    if (g_str_has_prefix(text, "mysql://") || g_str_has_prefix(text, "mariadb://"))
        return dialect_get(MYSQL);
    return NULL;
}

const Source *schema_of_database(Arena *arena, const char *address, const atomic_bool *cancelled,
                                 Error *error) {
    Deadline deadline = deadline_after(SCRIPT_SECONDS, cancelled);
    g_autoptr(Engine) engine =
        engine_open_as(address, (EngineOptions){.is_visitor = true}, deadline, error);
    if (!engine)
        return NULL;
    const char *dump = engine_dialect(engine) == dialect_get(POSTGRES)
                           ? dump_postgres(arena, engine, deadline, error)
                           : dump_mysql(arena, engine, NULL, deadline, error);
    const char *name =
        arena_printf(arena, "the catalog of %s", address_without_passwords(arena, address));
    return dump ? source_from_text(arena, name, dump) : NULL;
}
