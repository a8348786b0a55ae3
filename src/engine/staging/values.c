#include "engine/staging/values.h"

#include "engine/sqlite/sandbox.h"

#include "base/source.h"
#include "engine/schemas/apply.h"
#include "engine/schemas/clock.h"
#include "sql/syntax/placeholders.h"

TextList settings_statements(Arena *arena, const Dialect *dialect, Settings settings,
                             unsigned wanted) {
    TextList statements = {0};
    g_autoptr(GString) zone = g_string_new(NULL);
    value_write_literal(zone, value_text(settings.time_zone), dialect);
    g_autoptr(GDateTime) clock = g_date_time_new_from_iso8601(settings.clock, NULL);
    switch (dialect->id) {
    case POSTGRES:
        if (wanted & SETTING_TIME_ZONE)
            LIST_PUSH(arena, &statements, arena_printf(arena, "SET LOCAL TIME ZONE %s", zone->str));
        if (wanted & SETTING_CLOCK)
            LIST_PUSH(arena, &statements,
                      arena_printf(arena, "SET LOCAL " CLOCK_SETTING " = '%s'", settings.clock));
        break;
    case MYSQL:
        if (wanted & SETTING_TIME_ZONE)
            LIST_PUSH(arena, &statements, arena_printf(arena, "SET time_zone = %s", zone->str));
        if (wanted & SETTING_CLOCK)
            LIST_PUSH(arena, &statements,
                      arena_printf(arena, "SET timestamp = %" G_GINT64_FORMAT,
                                   g_date_time_to_unix(clock)));
        break;
    case SQLITE:
        if (wanted & SETTING_CLOCK)
            LIST_PUSH(arena, &statements,
                      arena_printf(arena, "PRAGMA " CLOCK_PRAGMA " = '%s'", settings.clock));
        break;
    }
    return statements;
}

const char *staged_clock(Arena *arena, const Dialect *dialect, Settings settings) {
    return dialect_has(dialect, IS_EMBEDDED) ? clock_literal(arena, dialect, settings.clock)
                                             : STOPPED_CLOCK;
}

const char *sql_with_values(Arena *arena, const Dialect *dialect, const char *sql, TextList names,
                            TextList literals, const char *now) {
    const Source *source = source_from_text(arena, "", sql);
    TokenList tokens = lex_text(arena, dialect, sql);
    PlaceholderList placeholders = placeholders_find(arena, dialect, tokens);
    EditList edits = {0};
    LIST_FOREACH (placeholder, placeholders) {
        int index = text_list_index(names, placeholder->name);
        if (index >= 0)
            edits_replace(arena, &edits, placeholder->token->span, literals.items[index]);
    }
    if (now)
        clock_replace(arena, dialect, tokens, now, &edits);
    return edits_apply(arena, source, edits) ?: sql;
}
