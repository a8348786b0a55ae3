/*
 * PostgreSQL. A database of our own is the better scratch space: not even a qualified name leads
 * out of it. It takes the locale of the database in the address. A schema is the second choice.
 */
#include "engine/drivers/pq.h"

#define TRAITS                                                                                    \
    {                                                                                             \
        .name = "PostgreSQL", .dialect = POSTGRES, .analyze = "ANALYZE", .partial_indexes = true, \
        .expression_indexes = true                                                                \
    }

#define SETTINGS                                                     \
    "SELECT set_config('client_encoding', 'UTF8', false),"           \
    "       set_config('standard_conforming_strings', 'on', false)," \
    "       set_config('transform_null_equals', 'off', false),"      \
    "       set_config('TimeZone', {time_zone}, false),"             \
    "       set_config('DateStyle', 'ISO, MDY', false),"             \
    "       set_config('extra_float_digits', '3', false),"           \
    "       set_config('bytea_output', 'hex', false),"               \
    "       set_config('jit', 'off', false),"                        \
    "       set_config('synchronous_commit', 'off', false),"         \
    "       set_config('application_name', '{scratch}', false)"

/* So that the statement of a killed run ends. Old servers lack the setting, and some refuse it. */
static const char WATCH_CLIENT[] = "DO $$ BEGIN SET client_connection_check_interval = '1s';"
                                   " EXCEPTION WHEN OTHERS THEN END $$";

/* Every user sees the application's name and the database of every session. */
static const LeaseSql LEASE = {
    .mark = (const char *const[]){"SET application_name = '{scratch}'",
                                  "DO $$ BEGIN SET idle_session_timeout = 0;"
                                  " EXCEPTION WHEN undefined_object THEN END $$",
                                  NULL},
    .unused =
        (const char *const[]){
            "SELECT name::text, format('DROP %s IF EXISTS %I %s', kind, name, manner)"
            " FROM (SELECT datname, datdba, 'DATABASE', '' FROM pg_database UNION ALL"
            "       SELECT nspname, nspowner, 'SCHEMA', 'CASCADE' FROM pg_namespace)"
            "      AS space (name, owner, kind, manner)"
            " WHERE name ~ '^sqlattest_' AND pg_get_userbyid(owner) = current_user"
            "   AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE usesysid IS NOT NULL"
            "                   AND name::text IN (application_name, datname::text))",
            "SELECT rolname::text, format('DROP ROLE IF EXISTS %I', rolname) FROM pg_roles"
            " WHERE rolname ~ '^sqlattest_' AND NOT EXISTS (SELECT FROM pg_stat_activity"
            "   WHERE rolname::text IN (application_name, usename::text))",
            NULL},
};

/* A database made from template0 has no function by which such a role could reach further. */
static const AccountSql ACCOUNT = {
    .create = "CREATE ROLE {scratch} LOGIN PASSWORD '{password}'",
    .grant = (const char *const[]){"GRANT {scratch} TO CURRENT_USER",
                                   "GRANT ALL ON DATABASE {scratch} TO {scratch}",
                                   "ALTER SCHEMA public OWNER TO {scratch}", NULL},
    /* The second is for rows whose keys form a cycle, and takes version 15. */
    .grant_in_jail =
        (const char *const[]){
            "ALTER ROLE {scratch} SUPERUSER",
            "DO $$ BEGIN EXECUTE 'GRANT SET ON PARAMETER session_replication_role TO {scratch}';"
            " EXCEPTION WHEN OTHERS THEN END $$",
            NULL},
    .demote = (const char *const[]){"ALTER ROLE {scratch} NOSUPERUSER", NULL},
    .drop = "DROP ROLE IF EXISTS {scratch}",
    /* A function may run as its owner, and before version 16 can make a transaction writable. */
    .share =
        (const char *const[]){
            "SET search_path = pg_catalog",
            "DO $$ DECLARE schema name; BEGIN"
            " FOR schema IN SELECT nspname FROM pg_namespace WHERE nspowner = '{scratch}'::regrole"
            " LOOP EXECUTE format('GRANT USAGE ON SCHEMA %1$I TO PUBLIC;"
            "  REVOKE ALL ON ALL TABLES IN SCHEMA %1$I FROM CURRENT_USER;"
            "  REVOKE ALL ON ALL SEQUENCES IN SCHEMA %1$I FROM CURRENT_USER;"
            "  GRANT SELECT ON ALL TABLES IN SCHEMA %1$I TO PUBLIC;"
            "  GRANT SELECT ON ALL SEQUENCES IN SCHEMA %1$I TO PUBLIC', schema); END LOOP; END $$",
            NULL},
    .size_query = "SELECT pg_database_size('{scratch}')::text",
    .seal = (const char *const[]){"ALTER ROLE {scratch} NOLOGIN",
                                  "ALTER DATABASE {scratch} SET default_transaction_read_only = on",
                                  NULL},
};

static const char CANCEL_QUERY[] = "SELECT 'SELECT pg_cancel_backend(' || pg_backend_pid() || ')'";
static const char *const RESET_SESSION[] = {"ROLLBACK", "DISCARD ALL", NULL};

/* Which columns tell of the locale depends on the version, so they are read as JSON. */
static const char SETTINGS_QUERY[] =
    "SELECT concat(coalesce(locale, datcollate), rules), current_setting('TimeZone'),"
    "       concat(format('LC_COLLATE %L LC_CTYPE %L', datcollate, datctype),"
    "              CASE provider WHEN 'c' THEN ' LOCALE_PROVIDER libc'"
    "                WHEN 'i' THEN format(' LOCALE_PROVIDER icu ICU_LOCALE %L', locale)"
    "                WHEN 'b' THEN format(' LOCALE_PROVIDER builtin BUILTIN_LOCALE %L', locale) "
    "END,"
    "              ' ICU_RULES ' || quote_literal(rules))"
    " FROM pg_database AS d, to_jsonb(d) AS j,"
    "      LATERAL (VALUES (j->>'datlocprovider', coalesce(j->>'datlocale', j->>'daticulocale'),"
    "                       j->>'daticurules')) AS l (provider, locale, rules)"
    " WHERE datname = current_database()";

/* C for a linguistic collation, and for C the first linguistic one that the server has. */
static const char OTHER_SETTINGS_QUERY[] =
    "SELECT name, current_setting('TimeZone'), clause FROM pg_database AS d, to_jsonb(d) AS j,"
    " LATERAL (VALUES"
    "  (1, 'C', $$LOCALE 'C'$$ || CASE WHEN j ? 'datlocprovider' THEN ' LOCALE_PROVIDER libc'"
    "                             ELSE '' END, 'B' > 'a'),"
    "  (2, 'en-US', $$LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE 'en-US'$$,"
    "   j ? 'datlocprovider' AND to_regcollation('\"en-US-x-icu\"') IS NOT NULL),"
    "  (3, 'en_US.utf8', $$LOCALE 'en_US.utf8'$$, to_regcollation('\"en_US\"') IS NOT NULL))"
    "  AS c (rank, name, clause, suits)"
    " WHERE datname = current_database() AND suits ORDER BY rank LIMIT 1";

/* Under another encoding, right answers would look wrong. */
static const char REQUIRE_UTF8[] =
    "DO $$ BEGIN IF current_setting('server_encoding') <> 'UTF8' THEN"
    " RAISE 'the database must be in UTF8, or its user must have CREATEDB and its locale suit "
    "UTF8';"
    " END IF; END $$";

const ServerProfile POSTGRES_PROFILE = {
    .traits = TRAITS,
    .create = "CREATE SCHEMA {scratch}",
    .drop = "DROP SCHEMA IF EXISTS {scratch} CASCADE",
    .enter = (const char *const[]){"SET search_path = {scratch}", SETTINGS, WATCH_CLIENT,
                                   REQUIRE_UTF8, NULL},
    .reset_session = RESET_SESSION,
    .cancel_query = CANCEL_QUERY,
    .lease = &LEASE,
    .settings_query = SETTINGS_QUERY,
    .other_settings_query = OTHER_SETTINGS_QUERY,
    .visit = (const char *const[]){"SET default_transaction_read_only = on",
                                   "SET client_encoding = 'UTF8'", NULL},
};

static const ServerProfile OWN_DATABASE_PROFILE = {
    .traits = TRAITS,
    .create = "CREATE SCHEMA public",
    /* Testing the database's name makes this harmless should it ever run in another. */
    .drop = "DO $$ DECLARE schema name; BEGIN"
            " FOR schema IN SELECT nspname FROM pg_namespace"
            "  WHERE current_database() = '{scratch}' AND nspname !~ '^(pg_|information_schema$)'"
            " LOOP EXECUTE format('DROP SCHEMA %I CASCADE', schema); END LOOP; END $$",
    .enter = (const char *const[]){"SET search_path = public", SETTINGS, WATCH_CLIENT, NULL},
    .reset_session = RESET_SESSION,
    .cancel_query = CANCEL_QUERY,
    .account = &ACCOUNT,
};

static void *postgres_connect(const ServerEngine *server, Deadline deadline, Error *error) {
    const PqOption options[] = {{"dbname", server->database},
                                {"user", server->account_password ? server->scratch : NULL},
                                {"password", server->account_password ?: server->password},
                                {"fallback_application_name", "sqlattest"},
                                {NULL}};
    return pq_connect(server->engine.address, options, deadline, error);
}

#define CREATE_DATABASE "CREATE DATABASE {scratch} TEMPLATE template0 ENCODING 'UTF8' {locale}"

/* ENGINE_REJECTED means that the user may not, and that nothing is left behind. */
static EngineStatus move_to_own_database(ServerEngine *server, int major_version, Error *error) {
    /* Copying the files is quicker, but forces checkpoints, which a server in use would feel. */
    const char *create = server->engine.options.is_throwaway && major_version >= 15
                             ? CREATE_DATABASE " STRATEGY file_copy"
                             : CREATE_DATABASE;
    server->cleanup = major_version >= 13 ? "DROP DATABASE IF EXISTS {scratch} WITH (FORCE)"
                                          : "DROP DATABASE IF EXISTS {scratch}";
    EngineStatus status = server_create(server, create, error);
    if (status == ENGINE_DONE) {
        /* A password file may list the password for the first database only. */
        server->password = arena_strdup(server->arena, pq_password(server->link));
        server->database = server->scratch;
        if (server_reconnect(server, error))
            return ENGINE_DONE;
        server->database = NULL;
        if (server_execute(server, server->cleanup, NULL, NULL, error) != ENGINE_DONE)
            return ENGINE_LOST;
        status = ENGINE_REJECTED;
    }
    if (status == ENGINE_REJECTED)
        server->cleanup = NULL;
    return status;
}

static bool postgres_identify(ServerEngine *server, Error *error) {
    g_autofree char *version = server_query_text(server, "SHOW server_version", error);
    if (!version)
        return false;
    version[strcspn(version, " ")] = '\0';

    server_set_profile(server, &POSTGRES_PROFILE, version);
    return true;
}

static bool postgres_improve(ServerEngine *server, Error *error) {
    if (server->engine.options.shared) {
        server->database = server->engine.options.shared;
        server->profile = &OWN_DATABASE_PROFILE;
        return true;
    }
    /* That saves a third of a start. Other sessions begin there, so no user's code may. */
    if (server->engine.options.is_first && !server->engine.options.is_confined) {
        server->scratch = "postgres";
        server->profile = &OWN_DATABASE_PROFILE;
        return server_execute_all(server, (const char *[]){"DROP SCHEMA public", NULL}, error);
    }
    Error failure = {0};
    int major_version = (int)g_ascii_strtoll(strchr(server->engine.version, ' '), NULL, 10);
    EngineStatus status = move_to_own_database(server, major_version, &failure);
    /* A server of our own refuses only for want of room. */
    if (status != ENGINE_DONE && (status != ENGINE_REJECTED || server->engine.options.is_throwaway))
        return error_set(error, failure.code == ERROR_OUT_OF_MEMORY ? failure.code : ERROR_SYSTEM,
                         "%s", failure.message);
    if (status == ENGINE_DONE)
        server->profile = &OWN_DATABASE_PROFILE;
    return true;
}

const Client POSTGRES_CLIENT = {postgres_connect,  pq_disconnect,    pq_query, pq_abort,
                                postgres_identify, postgres_improve, pq_copy};
