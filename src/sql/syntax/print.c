#include "sql/syntax/print.h"

#include "base/words.h"
#include "sql/syntax/lexer.h"

/* Beyond our parser's own: reserved in SQLite, PostgreSQL, MySQL or HSQLDB. */
static const char KEYWORDS[] =
    "accessible add alter analyse analyze any array asc asensitive asymmetric at authorization"
    " autoincrement before bigint binary blob both by call cascade cast change char character"
    " collation column commit concurrently condition continue convert corresponding cube"
    " cume_dist current_catalog current_date current_role current_schema current_time"
    " current_timestamp current_user cursor database databases dec decimal declare deferrable"
    " delayed delete dense_rank desc describe deterministic distinctrow div do double drop dual"
    " each elseif empty enclosed end escape escaped every exit explain false first_value float"
    " for force freeze fulltext function generated get grant grouping groups if ignore ilike"
    " index infile initially inout insensitive insert int integer interval isnull iterate key"
    " keys kill lag last_value lateral lead leading leave linear lines load localtime"
    " localtimestamp lock long loop match maxvalue mod modifies nothing notnull nth_value ntile"
    " numeric of offset only optimize option optionally out outfile over overlaps partition"
    " percent_rank placing precision procedure purge raise range rank read reads real recursive"
    " regexp release rename repeat replace require resignal restrict return returning revoke"
    " rlike rollup row row_number rows schema schemas sensitive separator session_user show"
    " signal similar smallint some spatial specific sql ssl starting stored straight_join"
    " symmetric system tablesample terminated tinyint to trailing transaction trigger true undo"
    " unlock unsigned update usage use user varchar variadic varying verbose virtual while window"
    " with write xor zerofill";

static bool needs_quotes(const char *name, const Dialect *dialect) {
    if (!g_ascii_isalpha(name[0]) && name[0] != '_')
        return true;
    for (const char *p = name; *p; p++)
        if ((!g_ascii_isalnum(*p) && *p != '_') ||
            (dialect_has(dialect, FOLDS_NAMES) && g_ascii_isupper(*p)))
            return true;
    return word_is_reserved(name) || keyword_in(name, KEYWORDS);
}

void print_name(GString *out, const char *name, const Dialect *dialect) {
    if (!needs_quotes(name, dialect)) {
        g_string_append(out, name);
        return;
    }
    char quote = dialect->name_quotes[0];
    g_string_append_c(out, quote);
    for (const char *p = name; *p; p++) {
        if (*p == quote)
            g_string_append_c(out, quote);
        g_string_append_c(out, *p);
    }
    g_string_append_c(out, quote);
}

char *print_span(Arena *arena, const Source *source, Span span) {
    return arena_strndup(arena, source->text + span.start, span.end - span.start);
}
