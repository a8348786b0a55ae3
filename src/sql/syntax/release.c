#include "sql/syntax/release.h"

#include "base/language.h"

static const struct {
    unsigned releases;
    const char *name;
} GROUPS[] = {
    {ON_POSTGRES & ~ON_POSTGRES_FROM_14, "PostgreSQL 13"},
    {ON_POSTGRES & ~ON_POSTGRES_FROM_16, N_("PostgreSQL before 16")},
    {ON_POSTGRES_FROM_16, N_("PostgreSQL from 16 on")},
    {ON_MARIADB, "MariaDB"},
    {ON_MYSQL_8, "MySQL 8"},
    {ON_MYSQL_8_LINUX, N_("MySQL 8 on Linux")},
    {ON_MYSQL & ~ON_CASELESS_FILES, N_("a server on Linux")},
};

/* The name of those that refuse it. */
static const char *refuser(const Dialect *dialect, const Restriction *restriction) {
    unsigned others = dialect_get(dialect->id)->releases & ~restriction->releases;
    for (size_t i = 0; i < G_N_ELEMENTS(GROUPS); i++)
        if (GROUPS[i].releases == others)
            return _(GROUPS[i].name);
    return dialect->title;
}

/* The first reason why one of these servers refuses the statement, or NULL. */
static const Restriction *reason_against(const Acceptance *acceptance, unsigned releases) {
    return LIST_FIND(reason, acceptance->reasons, releases & ~reason->releases);
}

Acceptance acceptance_start(const Dialect *dialect, const Source *source) {
    return (Acceptance){dialect, source, dialect->releases};
}

static bool refuse(const Acceptance *acceptance, const Restriction *last, Error *error) {
    const Dialect *dialect = acceptance->dialect;
    if (error->kind != ERROR_NONE)
        return false;
    error_at(error, last->code, acceptance->source, last->span, "%s %s", refuser(dialect, last),
             _(last->complaint));
    const Restriction *earlier = reason_against(acceptance, last->releases & dialect->releases);
    if (earlier)
        return error_hint(error, _("and %s %s"), refuser(dialect, earlier), _(earlier->complaint));
    return last->hint && error_hint(error, "%s", _(last->hint));
}

bool acceptance_restrict(Arena *arena, Acceptance *acceptance, Restriction restriction,
                         Error *error) {
    if (!(acceptance->releases & ~restriction.releases))
        return true;
    if (!(acceptance->releases & restriction.releases))
        return refuse(acceptance, &restriction, error);
    acceptance->releases &= restriction.releases;
    LIST_PUSH(arena, &acceptance->reasons, restriction);
    return true;
}

static bool doubt_database(const Acceptance *acceptance, Error *error) {
    error_at(error, ERROR_UNMODELLED, acceptance->source, acceptance->database_span,
             _("the schema does not say that its tables are in the database `%s`"),
             acceptance->database);
    return error_hint(error, _("start it with `USE %s;`"), acceptance->database);
}

bool acceptance_name_database(Acceptance *acceptance, const char *name, Span span, Error *error) {
    bool agrees = !acceptance->database || strcmp(acceptance->database, name) == 0;
    acceptance->database = name;
    acceptance->database_span = span;
    return agrees || doubt_database(acceptance, error);
}

bool acceptance_is_shared(const Acceptance *a, const Acceptance *b, Error *error) {
    if (g_strcmp0(a->database, b->database) != 0)
        return doubt_database(b->database ? b : a, error);
    const Acceptance *refused = reason_against(b, a->releases) ? b : a;
    const Restriction *reason = reason_against(refused, (refused == a ? b : a)->releases);
    if (!reason)
        return true;
    error_at(error, ERROR_UNMODELLED, refused->source, reason->span, "%s %s",
             refuser(refused->dialect, reason), _(reason->complaint));
    for (int i = 0; dialect_at(i); i++) {
        const Dialect *narrow = dialect_at(i);
        if (narrow->releases && !(narrow->releases & ~(a->releases & b->releases)))
            return error_hint(error,
                              flags_or_plain("name the server, as in --dialect %s",
                                             _("only some servers take it, such as %s")),
                              narrow->full_name);
    }
    return reason->hint && error_hint(error, "%s", _(reason->hint));
}
