/* HSQLDB, whose server answers libpq. The scratch space is a schema. */
#include "engine/pq.h"

static const Recipe RECIPE = {
    .traits = {.name = "HSQLDB",
               .dialect = POSTGRES,
               .truncates_quotients = true,
               .pads_literals = true},
    .create = "CREATE SCHEMA {scratch}",
    .drop = "DROP SCHEMA IF EXISTS {scratch} CASCADE",
    .enter = (const char *const[]){"SET SCHEMA {scratch}",
                                   "SET TIME ZONE INTERVAL '+00:00' HOUR TO MINUTE", NULL},
    .rewind = (const char *const[]){"ROLLBACK", "ALTER SESSION RESET ALL", NULL},
    .cancel_query = "VALUES 'ALTER SESSION ' || SESSION_ID() || ' END STATEMENT'",
};

/* What brings HSQLDB nearest to PostgreSQL. It has these for a whole database, not a session. */
static const struct {
    const char *property;
    const char *value;
    const char *statement;
} SETTINGS[] = {
    {"sql.syntax_pgs", "true", "SET DATABASE SQL SYNTAX PGS TRUE"},
    {"sql.nulls_first", "false", "SET DATABASE SQL NULLS FIRST FALSE"},
    {"sql.nulls_order", "false", "SET DATABASE SQL NULLS ORDER FALSE"},
    {"sql.pad_space", "false", "SET DATABASE COLLATION SQL_TEXT NO PAD"},
    {"sql.char_literal", "false", "SET DATABASE SQL CHARACTER LITERAL FALSE"},
    {"sql.convert_trunc", "false", "SET DATABASE SQL CONVERT TRUNCATE FALSE"},
};

/* Spelling */

static const char *after(const char *text, const char *closer) {
    const char *found = strstr(text, closer);
    return found ? found + strlen(closer) : text + strlen(text);
}

/* The end of the string, quoted name or comment at `start`; else the next byte. */
static const char *token_end(const char *start) {
    if (g_str_has_prefix(start, "--"))
        return after(start, "\n");
    if (g_str_has_prefix(start, "/*"))
        return after(start + 2, "*/");
    if (*start != '\'' && *start != '"')
        return start + 1;
    const char *end = start;
    while (*end == *start)
        end = after(end + 1, (char[]){*start, '\0'});
    return end;
}

/* The server garbles anything but ASCII, so the rest goes as escapes of UTF-16 code units. */
static void append_string(GString *out, const char *quoted) {
    g_autofree gunichar2 *units =
        g_str_is_ascii(quoted) ? NULL : g_utf8_to_utf16(quoted, -1, NULL, NULL, NULL);
    if (!units) {
        g_string_append(out, quoted);
        return;
    }
    g_string_append(out, " U&");
    for (const gunichar2 *unit = units; *unit; unit++)
        if (*unit > 0x7F || *unit == '\\')
            g_string_append_printf(out, "\\%04X", *unit);
        else
            g_string_append_c(out, (char)*unit);
}

/* A bare name means its lower case in PostgreSQL and its upper case here, so the cases trade. */
static char *swap_case(char *name) {
    for (char *p = name; *p; p++)
        *p = g_ascii_isupper(*p) ? g_ascii_tolower(*p) : g_ascii_toupper(*p);
    return name;
}

/* Appends one statement as HSQLDB spells it. False if another follows, which HSQLDB would run. */
static bool respell(GString *out, const char *sql) {
    bool ended = false;
    for (const char *start = sql, *end = NULL; *start; start = end) {
        end = token_end(start);
        bool quoted = *start == '\'' || *start == '"';
        if (*start == ';') {
            ended = true;
        } else if (g_ascii_isspace(*start) || (!quoted && end - start > 1)) {
            g_string_append_c(out, ' ');
        } else if (ended) {
            return false;
        } else if (quoted) {
            g_autofree char *token = g_strndup(start, (size_t)(end - start));
            if (*start == '"')
                g_string_append(out, swap_case(token));
            else
                append_string(out, token);
        } else {
            g_string_append_c(out, *start);
        }
    }
    return true;
}

/* The client */

static EngineStatus hsqldb_query(void *link, const char *sql, Collector *collector, Error *error) {
    g_autoptr(GString) respelt = g_string_new(NULL);
    if (!respell(respelt, sql))
        return driver_reject(error, -1, "only one statement can run at a time");
    if (!g_str_is_ascii(respelt->str))
        return driver_reject(error, -1, "HSQLDB's server takes only ASCII outside of strings");
    EngineStatus status = pq_query(link, g_strstrip(respelt->str), collector, error);
    for (int i = 0; collector->result && i < collector->result->width; i++) {
        char *name = arena_strdup(collector->arena, collector->result->names[i]);
        collector->result->names[i] = swap_case(name);
    }
    return status;
}

static void *hsqldb_connect(const Server *server, Deadline deadline, Error *error) {
    static const PqOption options[] = {{"sslmode", "disable"}, {"gssencmode", "disable"}, {NULL}};
    g_autofree char *url = g_strconcat("postgresql", strstr(server->address, "://"), NULL);
    return pq_connect(url, options, deadline, error);
}

/* Changing a setting changes other people's queries, so it is done only if there can be none. */
static bool apply_setting(Server *server, const char *statement, Error *error) {
    g_autofree char *tables =
        server_ask(server,
                   "SELECT CAST(COUNT(*) AS VARCHAR(20)) FROM information_schema.tables"
                   " WHERE table_schema NOT IN ('INFORMATION_SCHEMA', 'SYSTEM_LOBS')"
                   "   AND table_schema NOT LIKE 'SQLATTEST!_%' ESCAPE '!'",
                   error);
    if (!tables)
        return false;
    if (strcmp(tables, "0") == 0)
        return server_execute(server, statement, NULL, NULL, error) == ENGINE_DONE;
    error_set(error, ERROR_INPUT, "this database is in use, and lacks a setting that checks need");
    return error_hint(error, "use an empty database, or run: %s", statement);
}

static bool hsqldb_identify(Server *server, Error *error) {
    for (size_t i = 0; i < G_N_ELEMENTS(SETTINGS); i++) {
        g_autofree char *query =
            g_strdup_printf("SELECT property_value FROM information_schema.system_properties"
                            " WHERE property_name = '%s'",
                            SETTINGS[i].property);
        g_autofree char *value = server_ask(server, query, error);
        if (!value || (strcmp(value, SETTINGS[i].value) != 0 &&
                       !apply_setting(server, SETTINGS[i].statement, error)))
            return false;
    }
    g_autofree char *version = server_ask(server, "VALUES DATABASE_VERSION()", error);
    if (version)
        server_adopt(server, &RECIPE, version);
    return version != NULL;
}

Engine *hsqldb_open(const char *address, Deadline deadline, Error *error) {
    static const Client client = {hsqldb_connect, pq_disconnect, hsqldb_query, pq_abort,
                                  hsqldb_identify};
    return server_open(&client, address, deadline, error);
}
