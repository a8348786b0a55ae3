#include "pgcover/llm_rounds/reply.h"

#include "base/words.h"
#include "pgcover/psql/blocks.h"
#include "pgcover/psql/script.h"

enum { MOST_CASES = 100 };

static const char FENCE[] = "```";
static const char SQL_FENCES[] = "pgsql plpgsql postgres postgresql psql sql";

typedef struct {
    Arena *arena;
    TextList cases;
} Extraction;

/* What follows the last `mark`, or all of the text. */
static const char *after_last(const char *text, const char *mark) {
    for (const char *found; (found = strcasestr(text, mark));)
        text = found + strlen(mark);
    return text;
}

static const char *next_line(const char *text) {
    const char *end = strchrnul(text, '\n');
    return *end ? end + 1 : end;
}

/* A model that takes the tags for XML escapes operators. An entity inside a string may be meant. */
static bool is_escaped(const char *sql) {
    PsqlLexer lexer = {sql, (int)strlen(sql), .as_server = true};
    for (PsqlToken token; (token = psql_next_code(&lexer)).kind != PSQL_END;) {
        const char *rest = sql + token.span.end;
        size_t length = strspn(rest, "agilmopqstu");
        if (token.kind == PSQL_OPERATOR && rest[-1] == '&' && rest[length] == ';' &&
            keyword_n_in(rest, length, "amp apos gt lt quot"))
            return true;
    }
    return false;
}

static void unwrap(GString *sql) {
    static const char *const ENTITIES[][2] = {
        {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"}, {"&amp;", "&"}};
    if (g_str_has_prefix(sql->str, "<![CDATA[")) {
        g_string_erase(sql, 0, strlen("<![CDATA["));
        if (g_str_has_suffix(sql->str, "]]>"))
            g_string_truncate(sql, sql->len - strlen("]]>"));
    } else if (g_str_has_prefix(sql->str, FENCE)) {
        g_string_erase(sql, 0, next_line(sql->str) - sql->str);
        if (g_str_has_suffix(sql->str, FENCE))
            g_string_truncate(sql, sql->len - strlen(FENCE));
    }
    if (is_escaped(sql->str))
        for (size_t i = 0; i < G_N_ELEMENTS(ENTITIES); i++)
            g_string_replace(sql, ENTITIES[i][0], ENTITIES[i][1], 0);
}

/* `whole` is false for a block that the reply ends in. */
static void take_block(Extraction *extraction, const char *text, size_t length, bool whole) {
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GString) sql = g_string_new(psql_dedent(scratch, text, length));
    unwrap(sql);
    PsqlUnitList units = psql_split(scratch, sql->str);
    if (units.count > 0 && units.items[units.count - 1].kind == PSQL_UNIT_UNTERMINATED) {
        PsqlUnit last = units.items[units.count - 1];
        if (!whole) {
            g_string_truncate(sql, (size_t)last.span.start);
            units.count--;
        } else if (last.lacks_semicolon) {
            g_string_insert_c(sql, last.span.end, ';');
        }
    }
    const char *found = g_strstrip(arena_strdup(extraction->arena, sql->str));
    if (units.count > 0 && extraction->cases.count < MOST_CASES)
        text_list_add(extraction->arena, &extraction->cases, found);
}

static void take_tagged(Extraction *extraction, const char *reply) {
    TextList blocks = psql_tagged_blocks(extraction->arena, reply);
    LIST_FOREACH (block, blocks) {
        /* Prose may have named the tag before it was used. */
        const char *sql = after_last(*block, "<sql>");
        take_block(extraction, sql, strlen(sql), true);
    }
    const char *rest = after_last(reply, "</sql>");
    const char *unclosed = after_last(rest, "<sql>");
    if (unclosed != rest && !strstr(unclosed, FENCE))
        take_block(extraction, unclosed, strlen(unclosed), false);
}

/* By text, so that JSON which is cut short or stands in prose is read too. */
static void take_json(Extraction *extraction, const char *reply) {
    static const char KEY[] = "\"sql\"";
    for (const char *at = reply; (at = strcasestr(at, KEY));) {
        at += strlen(KEY);
        at += strspn(at, " \t\r\n");
        if (*at != ':' || at[1 + strspn(at + 1, " \t\r\n")] != '"')
            continue;
        json_auto_t *sql = json_loads(at + 1, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
        if (sql)
            take_block(extraction, json_string_value(sql), json_string_length(sql), true);
    }
}

static void take_fenced(Extraction *extraction, const char *reply) {
    for (const char *at = reply; (at = strstr(at, FENCE));) {
        const char *language = at + strspn(at, "` ");
        size_t length = strcspn(language, " \r\n");
        const char *body = next_line(language);
        const char *end = strstr(body, FENCE);
        if (length == 0 || keyword_n_in(language, length, SQL_FENCES))
            take_block(extraction, body - 1, (end ? (size_t)(end - body) : strlen(body)) + 1, end);
        if (!end)
            return;
        at = end + strspn(end, "`");
    }
}

/* Prose writes "Create a table"; SQL does not. */
static bool starts_like_sql(const char *line) {
    size_t length = 0;
    while (g_ascii_isalpha(line[length]))
        length++;
    return psql_starts_statement(line, length) &&
           g_ascii_isupper(line[0]) == g_ascii_isupper(line[1]);
}

static void take_bare(Extraction *extraction, const char *reply) {
    while (*reply && !starts_like_sql(reply + strspn(reply, " \t")))
        reply = next_line(reply);
    PsqlUnitList units = psql_split(extraction->arena, reply);
    int end = 0;
    LIST_FOREACH (unit, units) {
        if (unit->kind != PSQL_UNIT_COMMAND && !starts_like_sql(unit->text))
            break;
        end = unit->span.end;
    }
    take_block(extraction, reply, (size_t)end, false);
}

TextList reply_cases(Arena *arena, const char *reply) {
    static void (*const WAYS[])(Extraction *, const char *) = {take_tagged, take_json, take_fenced,
                                                               take_bare};
    reply = after_last(reply, "</think>");
    const char *unfinished = strcasestr(reply, "<think>");
    if (unfinished)
        reply = arena_strndup(arena, reply, (size_t)(unfinished - reply));
    Extraction extraction = {arena};
    for (size_t i = 0; i < G_N_ELEMENTS(WAYS) && extraction.cases.count == 0; i++)
        WAYS[i](&extraction, reply);
    return extraction.cases;
}
