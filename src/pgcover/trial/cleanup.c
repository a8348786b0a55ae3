#include "pgcover/trial/cleanup.h"

#include "base/regex.h"
#include "pgcover/trial/statement.h"

enum { SECONDS = 30, MOST_ROUNDS = 40 };

/* With these options, a query prints its values and nothing else. */
#define BARE " \\g (format=unaligned tuples_only=on expanded=off)"

/* Catalogs of what a case can create, those first whose DROP ... CASCADE takes most with it. */
static const struct {
    const char *name;
    const char *filter;
} CATALOGS[] = {
    {"pg_event_trigger"},
    {"pg_subscription"},
    {"pg_publication"},
    {"pg_extension"},
    {"pg_namespace", "nspname !~ '^pg_'"},
    {"pg_foreign_data_wrapper"},
    {"pg_class", "relkind IN ('r', 'p')"},
    {"pg_class", "relkind IN ('v', 'm', 'S')"},
    {"pg_type", "typcategory <> 'A' OR typtype = 'd'"},
    {"pg_language"},
    {"pg_am"},
    {"pg_proc"},
    {"pg_opfamily"},
    {"pg_opclass"},
    {"pg_operator"},
    {"pg_cast"},
    {"pg_transform"},
    {"pg_collation"},
    {"pg_conversion"},
    {"pg_ts_parser"},
    {"pg_ts_template"},
    {"pg_ts_config"},
    {"pg_ts_dict"},
    {"pg_database", "datname <> current_database()"},
    {"pg_tablespace"},
    {"pg_authid"},
};

static const char OTHER_LEFTOVERS[] =
    "SELECT -1, 'prepared', quote_literal(gid) FROM pg_prepared_xacts UNION ALL "
    "SELECT 0, 'slot', quote_literal(slot_name) FROM pg_get_replication_slots() UNION ALL "
    "SELECT 0, 'origin', quote_literal(roname) FROM pg_replication_origin "
    "WHERE roname !~ '^pg_' UNION ALL "
    "SELECT 0, 'large object', '' FROM pg_largeobject_metadata";

/* How to drop each kind, where that is not DROP kind names CASCADE. `@` stands for the names. */
static const struct {
    const char *kind;
    const char *command;
    bool singly;
} DROPS[] = {
    {"prepared", "ROLLBACK PREPARED @;", true},
    {"slot", "SELECT pg_drop_replication_slot(@);", true},
    {"origin", "SELECT pg_replication_origin_drop(@);", true},
    {"large object", "SELECT count(lo_unlink(oid)) FROM pg_largeobject_metadata;", true},
    {"subscription",
     "ALTER SUBSCRIPTION @ DISABLE;\nALTER SUBSCRIPTION @ SET (slot_name = NONE);\n"
     "DROP SUBSCRIPTION @;",
     true},
    {"foreign-data wrapper", "DROP FOREIGN DATA WRAPPER @ CASCADE;"},
    {"operator family", "DROP OPERATOR FAMILY @ CASCADE;", true},
    {"operator class", "DROP OPERATOR CLASS @ CASCADE;", true},
    {"cast", "DROP CAST @;", true},
    {"transform", "DROP TRANSFORM @;", true},
    {"database", "DROP DATABASE @;", true},
    {"tablespace", "DROP TABLESPACE @;", true},
    {"role", "DROP ROLE @;"},
};

const char *cleanup_digest(Arena *arena, Cluster *cluster) {
    static const char QUERY[] =
        "SELECT sum(hashtext(row)) FROM ("
        "SELECT t::text FROM pg_namespace t WHERE oid < 16384 UNION ALL "
        "SELECT (datname, datdba, datacl, datconnlimit)::text FROM pg_database UNION ALL "
        "SELECT t::text FROM pg_authid t UNION ALL SELECT t::text FROM pg_auth_members t UNION ALL "
        "SELECT t::text FROM pg_db_role_setting t UNION ALL "
        "SELECT t::text FROM pg_default_acl t UNION ALL SELECT t::text FROM pg_language t UNION "
        "ALL "
        "SELECT xmin::text FROM pg_class WHERE oid < 16384 UNION ALL "
        "SELECT xmin::text FROM pg_type WHERE oid < 16384 UNION ALL "
        "SELECT xmin::text FROM pg_proc) AS state(row)" BARE;
    return cluster_send(arena, cluster, QUERY, SECONDS).output;
}

/* Lines of a rank, a kind and a name, parted by bars. NULL on failure. */
static const char *list_leftovers(Arena *arena, Cluster *cluster) {
    g_autoptr(GString) query = g_string_new("SELECT rank, type, identity FROM (");
    for (size_t i = 0; i < G_N_ELEMENTS(CATALOGS); i++)
        g_string_append_printf(query,
                               "%sSELECT %zu, tableoid, oid FROM %s WHERE oid >= 16384 AND (%s)",
                               i > 0 ? " UNION ALL " : "", i + 1, CATALOGS[i].name,
                               CATALOGS[i].filter ? CATALOGS[i].filter : "true");
    g_string_append_printf(query,
                           ") AS made(rank, catalog, oid), pg_identify_object(catalog, oid, 0) "
                           "UNION ALL %s ORDER BY 1, 2, 3" BARE,
                           OTHER_LEFTOVERS);
    Reply reply = cluster_send(arena, cluster, query->str, SECONDS);
    return reply.failed ? NULL : reply.output;
}

static const char *unqualified(Arena *arena, const char *name) {
    /* A temporary function or type is not found without its schema. */
    bool keep = g_str_has_prefix(name, "pg_temp") && strchr(name, '(');
    const char *plain =
        regex_replace_all(arena, name, "\\b(public|pg_catalog|pg_temp(_[0-9]+)?)\\.", "");
    return arena_printf(arena, "%s%s", keep ? "pg_temp." : "", plain);
}

/* Drops the leftovers of the first kind. `last` gets the list of their names. */
static const char *drop_command(Arena *arena, const char *leftovers, const char **last) {
    TextList fields = regex_find_all(arena, leftovers, "^[^|\n]*\\|([^|\n]*)\\|([^\n]*)");
    if (fields.count == 0)
        return NULL;
    const char *kind = fields.items[0];
    TextList names = {0};
    for (int i = 0; i < fields.count; i += 2)
        if (strcmp(fields.items[i], kind) == 0)
            LIST_PUSH(arena, &names, unqualified(arena, fields.items[i + 1]));
    g_autofree char *upper = g_ascii_strup(kind, -1);
    g_autoptr(GString) command = g_string_new(arena_printf(arena, "DROP %s @ CASCADE;", upper));
    for (size_t i = 0; i < G_N_ELEMENTS(DROPS); i++) {
        if (strcmp(DROPS[i].kind, kind) != 0)
            continue;
        g_string_assign(command, DROPS[i].command);
        names.count = DROPS[i].singly ? 1 : names.count;
    }
    *last = text_list_join(arena, names, ", ");
    g_string_replace(command, "@", *last, 0);
    return arena_strdup(arena, command->str);
}

static bool perform(Arena *arena, Cluster *cluster, const char *script, TextList *cleanup) {
    TextList statements = statements_of(arena, script);
    LIST_FOREACH (statement, statements) {
        if (cluster_send(arena, cluster, *statement, SECONDS).failed)
            return false;
        LIST_PUSH(arena, cleanup, *statement);
    }
    return true;
}

/* RESET for a lone setting, DISCARD ALL for more, and NULL if the session holds nothing. */
static const char *session_reset(Arena *arena, TextList statements) {
    const char *reset = NULL;
    LIST_FOREACH (text, statements) {
        PsqlStatement statement = statement_read(arena, *text);
        const char *own = NULL;
        if (statement_at(&statement, 0, "set") &&
            !statement_at(&statement, 1, "local transaction constraints"))
            own = statement_at(&statement, 2, "= to") || statement_at(&statement, 1, "role")
                      ? arena_printf(arena, "RESET %s;", statement_slice(arena, &statement, 1, 2))
                      : "DISCARD ALL;";
        else if ((statement_at(&statement, 0, "prepare listen") &&
                  !statement_controls_transaction(&statement)) ||
                 statement_find(&statement, 0, "hold pg_advisory_lock pg_advisory_lock_shared") >=
                     0 ||
                 strstr(*text, "set_config"))
            own = "DISCARD ALL;";
        if (own)
            reset = !reset || g_ascii_strcasecmp(reset, own) == 0 ? own : "DISCARD ALL;";
    }
    return reset;
}

bool cleanup_run(Arena *arena, Cluster *cluster, TextList statements, TextList *cleanup) {
    static const char NO_TRANSACTION[] = "25P01";
    Reply probe = cluster_send(arena, cluster, "SAVEPOINT probe;", SECONDS);
    const char *reset = session_reset(arena, statements);
    if ((strcmp(probe.sqlstate, NO_TRANSACTION) != 0 &&
         !perform(arena, cluster, "ROLLBACK;", cleanup)) ||
        (reset && !perform(arena, cluster, reset, cleanup)))
        return false;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const char *names = NULL;
        const char *leftovers = list_leftovers(arena, cluster);
        const char *command = leftovers ? drop_command(arena, leftovers, &names) : NULL;
        if (!command)
            return leftovers != NULL;
        if (perform(arena, cluster, command, cleanup))
            continue;
        /* A role cannot go while it holds privileges. */
        if (!g_str_has_prefix(command, "DROP ROLE") ||
            !perform(arena, cluster, arena_printf(arena, "DROP OWNED BY %s;\n%s", names, command),
                     cleanup))
            return false;
    }
    return false;
}
