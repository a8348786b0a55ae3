/* pg_dump writes nearly all of it. */
#include "base/process.h"
#include "base/regex.h"
#include "base/source.h"
#include "engine/drivers/address.h"
#include "engine/schemas/dump.h"
#include "engine/schemas/splitter.h"
#include "engine/throwaway/installation.h"

/* What it leaves out: that foreign keys are not checked, and the settings of each session. */
static const char OMISSIONS[] =
    "SELECT DISTINCT format('ALTER TABLE %I.%I DISABLE TRIGGER ALL', nspname, relname)"
    " FROM pg_trigger JOIN pg_class AS c ON c.oid = tgrelid"
    "  JOIN pg_namespace AS n ON n.oid = relnamespace WHERE tgisinternal AND tgenabled = 'D'"
    " UNION SELECT format('ALTER DATABASE %I SET %s = %s', current_database(), name,"
    "                     CASE name WHEN 'search_path' THEN value ELSE quote_literal(value) END)"
    " FROM pg_db_role_setting, unnest(setconfig) AS setting, split_part(setting, '=', 1) AS name,"
    "  substr(setting, length(name) + 2) AS value"
    " WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))"
    "  AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = current_user))"
    /* An application's own may be a secret. */
    "  AND name !~ '[.]' ORDER BY 1";

static const char *run_pg_dump(Arena *arena, Engine *engine, Deadline deadline, Error *error) {
    const char *address = engine_address(engine);
    const char *program = installation_find_pg_dump(arena, error);
    TextList name = {0};
    if (!program || !engine_select_texts(engine, "SELECT current_database()::text", deadline, arena,
                                         &name, error))
        return NULL;
    const char *target = engine_options(engine).is_throwaway
                             ? arena_printf(arena, "%s&dbname=%s", address, name.items[0])
                             : address;
    const char *argv[] = {program,
                          "--schema-only",
                          "--no-owner",
                          "--no-privileges",
                          "--no-comments",
                          "--no-publications",
                          "--no-subscriptions",
                          "--no-security-labels",
                          "--no-tablespaces",
                          "--no-password",
                          "--lock-wait-timeout=5s",
                          "--encoding=UTF8",
                          "--dbname",
                          target,
                          NULL};
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) errors = g_string_new(NULL);
    if (process_capture(&(Launch){argv}, deadline, output, errors, error) == 0)
        return arena_take(arena, g_utf8_make_valid(output->str, -1));
    g_autofree char *safe = address_hide_passwords(address, errors->str);
    error_set(error, ERROR_SYSTEM, "pg_dump cannot read the catalog: %s",
              deadline_passed(deadline) ? "it was stopped"
                                        : g_strstrip(g_strdelimit(safe, "\n", ' ')));
    if (strstr(safe, "LOCK TABLE") && strstr(safe, "timeout"))
        error_hint(error, "another session holds a lock on a table; try again when it is done");
    if (strstr(safe, "version mismatch"))
        error_hint(error, "install the package postgresql-client of the server's version");
    return NULL;
}

/* Its settings differ between versions, and a user mapping holds a password. */
static bool is_wanted(const SplitStatement *statement) {
    const char *head = statement->head;
    return g_str_has_prefix(head, "SET ") ? g_str_has_prefix(head, "SET CHECK_FUNCTION_BODIES ")
                                          : !g_str_has_prefix(head, "CREATE USER MAPPING ");
}

const char *dump_postgres(Arena *arena, Engine *engine, Deadline deadline, Error *error) {
    const char *text = run_pg_dump(arena, engine, deadline, error);
    if (!text)
        return NULL;
    TextList statements = {0};
    g_auto(Splitter) splitter = {0};
    splitter_start(&splitter, engine_dialect(engine), source_from_text(arena, "pg_dump", text),
                   error);
    for (SplitStatement statement; splitter_next(&splitter, &statement);) {
        int start = statement.tokens.items[0].span.start;
        if (is_wanted(&statement))
            LIST_PUSH(arena, &statements,
                      arena_strndup(arena, text + start, statement.span.end - start));
    }
    if (error->kind != ERROR_NONE ||
        !engine_select_texts(engine, OMISSIONS, deadline, arena, &statements, error))
        return NULL;
    LIST_PUSH(arena, &statements, "");
    return text_list_join(arena, statements, ";\n");
}
