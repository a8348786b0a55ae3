/* SHOW CREATE writes each statement. The dump programs are not installed with every server. */
#include "base/regex.h"
#include "engine/schemas/dump.h"
#include "engine/schemas/splitter.h"

/* Each with its kind, in an order in which they can be made, but for views of views. */
static const char *const LISTS[] = {
    "SELECT IF(table_type = 'SEQUENCE', 'SEQUENCE', 'TABLE') AS kind, table_name"
    " FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type <> 'VIEW'"
    " ORDER BY 1, 2",
    "SELECT CONCAT(routine_type), routine_name FROM information_schema.routines"
    " WHERE routine_schema = DATABASE() ORDER BY 1, 2",
    "SELECT 'VIEW', table_name FROM information_schema.views WHERE table_schema = DATABASE()"
    " ORDER BY 2",
    "SELECT 'TRIGGER', trigger_name FROM information_schema.triggers"
    " WHERE trigger_schema = DATABASE() ORDER BY event_object_table, action_order, 2",
};

typedef struct {
    const char *kind;
    const char *name; /* in quotes */
    const char *sql;
    const char *mode; /* the sql_mode that a routine or a trigger was made in, and keeps */
    bool is_written;
} Object;

typedef struct {
    Arena *arena;
    Engine *engine;
    Deadline deadline;
    Error *error;
    const char *database; /* in quotes */
    LIST(Object) objects;
    GString *out;
} Dumper;

static const char *quoted(Arena *arena, const char *name) {
    return arena_printf(arena, "`%s`", regex_replace_all(arena, name, "`", "``"));
}

static bool select_rows(const Dumper *dumper, const char *sql, Result *result) {
    return engine_run(dumper->engine, (Statement){sql}, dumper->deadline, dumper->arena, result,
                      dumper->error) == ENGINE_DONE;
}

/* Without what belongs to one server: an owner, a counter, and the name of a scratch space. */
static const char *portable(const Dumper *dumper, const char *sql) {
    g_autoptr(GString) text = g_string_new(sql);
    if (engine_options(dumper->engine).is_confined)
        g_string_replace(text, arena_printf(dumper->arena, "%s.", dumper->database), "", 0);
    return regex_replace_all(
        dumper->arena, text->str,
        " DEFINER=`[^`]*`(?:@`[^`]*`)?|^\\) ENGINE=\\w+\\K AUTO_INCREMENT=\\d+", "");
}

static bool add_object(Dumper *dumper, const char *kind, const char *name) {
    Arena *arena = dumper->arena;
    Object object = {kind, quoted(arena, name)};
    Result shown = {0};
    if (!select_rows(dumper, arena_printf(arena, "SHOW CREATE %s %s", kind, object.name), &shown))
        return false;
    const Value *sql =
        ARRAY_FIND(cell, shown.rows.items[0] + 1, shown.width - 1,
                   cell->kind == VALUE_TEXT &&
                       g_ascii_strncasecmp(cell->bytes, "CREATE ", strlen("CREATE ")) == 0);
    if (!sql)
        return error_set(dumper->error, ERROR_INPUT, "this user may not read the definition of %s",
                         object.name);
    object.sql = portable(dumper, sql->bytes);
    if (strcmp(shown.names[1], "sql_mode") == 0)
        object.mode = shown.rows.items[0][1].bytes;
    LIST_PUSH(arena, &dumper->objects, object);
    return true;
}

static bool is_view(const Object *object) {
    return strcmp(object->kind, "VIEW") == 0;
}

static void write_object(Dumper *dumper, Object *object) {
    if (object->is_written)
        return;
    object->is_written = true;
    LIST_FOREACH (other, dumper->objects)
        if (is_view(object) && is_view(other) &&
            (strstr(object->sql, arena_printf(dumper->arena, "from %s", other->name)) ||
             strstr(object->sql, arena_printf(dumper->arena, "join %s", other->name)) ||
             strstr(object->sql, arena_printf(dumper->arena, "(%s", other->name))))
            write_object(dumper, other);
    if (object->mode)
        g_string_append_printf(dumper->out, "SET sql_mode = '%s';\n", object->mode);
    if (strchr(object->sql, ';'))
        g_string_append_printf(dumper->out, "DELIMITER ;;\n%s\n;;\nDELIMITER ;\n", object->sql);
    else
        g_string_append_printf(dumper->out, "%s;\n", object->sql);
    if (object->mode)
        g_string_append(dumper->out, "SET sql_mode = 'STRICT_TRANS_TABLES';\n");
}

/* The heads of the statements that name the collation. True if each new table's does. */
static bool find_requests(const Dumper *dumper, const Source *source, const char *collation,
                          TextList *requests) {
    bool all_ask = true;
    g_auto(Splitter) splitter = {0};
    splitter_start(&splitter, engine_dialect(dumper->engine), source, dumper->error);
    for (SplitStatement statement; splitter_next(&splitter, &statement);) {
        if (LIST_ANY(token, statement.tokens, g_ascii_strcasecmp(token->text, collation) == 0))
            LIST_PUSH(dumper->arena, requests, arena_strdup(dumper->arena, statement.head));
        else if (g_str_has_prefix(statement.head, "CREATE TABLE "))
            all_ask = false;
    }
    return all_ask && requests->count > 0;
}

static void forget_default_collation(Dumper *dumper, const Source *script) {
    Arena *arena = dumper->arena;
    const char *collation = engine_settings(dumper->engine, arena).collations->name;
    TextList requests = {0};
    if (find_requests(dumper, script, collation, &requests))
        return;
    LIST_FOREACH (object, dumper->objects) {
        g_autofree char *name = g_ascii_strup(object->name, -1);
        g_strdelimit(name, "`", ' ');
        if (!LIST_ANY(head, requests, strstr(*head, name) || strstr(*head, " DATABASE ")))
            object->sql = regex_replace_all(
                arena, object->sql, arena_printf(arena, " COLLATE[ =]%s\\b", collation), "");
    }
}

const char *dump_mysql(Arena *arena, Engine *engine, const Source *script, Deadline deadline,
                       Error *error) {
    TextList name = {0};
    if (!engine_select_texts(engine, "SELECT DATABASE()", deadline, arena, &name, error))
        return NULL;
    if (name.count == 0) {
        error_set(error, ERROR_INPUT, "the address names no database");
        error_hint(error, "write mysql://USER@HOST:PORT/DATABASE");
        return NULL;
    }
    g_autoptr(GString) out = g_string_new("SET foreign_key_checks = 0;\n");
    Dumper dumper = {arena, engine, deadline, error, quoted(arena, name.items[0]), .out = out};
    for (size_t i = 0; i < G_N_ELEMENTS(LISTS); i++) {
        Result list = {0};
        if (!select_rows(&dumper, LISTS[i], &list) ||
            !LIST_ALL(row, list.rows, add_object(&dumper, (*row)[0].bytes, (*row)[1].bytes)))
            return NULL;
    }
    if (script)
        forget_default_collation(&dumper, script);
    else
        g_string_append_printf(out, "USE %s;\n", dumper.database);
    LIST_FOREACH (object, dumper.objects)
        write_object(&dumper, object);
    return arena_strdup(arena, out->str);
}
