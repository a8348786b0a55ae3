/* A named parameter becomes `:name`, in every dialect, so that an example shows it by its name. */
#include "project/statements/statement.h"

#include "base/assembly.h"
#include "base/regex.h"
#include "base/words.h"
#include "engine/schemas/sqldelight.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/placeholders.h"
#include "sql/syntax/print.h"

#include <ctype.h>

enum { NUMBERS_PARAMETERS = POSTGRES }; /* as $1, and has ? as an operator */

typedef struct {
    Edit edit;
    const char *list;
} Expansion;

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    const NamedStatement *statement;
    TokenList tokens;
    bool is_sqlc;
    bool is_formatted; /* by Python's % */
    bool has_names;
    int positions; /* of the parameters that have neither a name nor a number, so far */
    LIST(Expansion) expansions;
} Expander;

/* Each reads a macro that starts at the token, and gives its last token; or NULL. */
typedef const Token *MacroReader(Expander *expander, const Token *token);

static void expand(Expander *expander, Span span, const char *text, const char *list) {
    LIST_PUSH(expander->arena, &expander->expansions, (Expansion){{span, text}, list});
}

static const Token *before(const Expander *expander, const Token *token) {
    return token > expander->tokens.items ? token - 1
                                          : &expander->tokens.items[expander->tokens.count - 1];
}

static bool touches_next(const Token *token) {
    return token->kind != TOKEN_END && token->span.end == token[1].span.start;
}

static const char *parameter_called(Arena *arena, const char *name) {
    char *parameter = arena_printf(arena, ":%s", name);
    for (char *letter = parameter + 1; *letter; letter++)
        if (isascii(*letter) && !g_ascii_isalnum(*letter))
            *letter = '_';
    return parameter;
}

/* Without brackets, PostgreSQL's `tags[:n]` would be a slice. */
static void expand_named(Expander *expander, const Token *first, Span span, const char *name) {
    const Token *previous = before(expander, first);
    bool may_mislead = dialect_has(expander->dialect, NUMBERS_PARAMETERS) &&
                       span.start == first->span.start && previous->kind == TOKEN_SYMBOL &&
                       word_in(previous->text, "[ : )");
    expander->has_names = true;
    expand(expander, span,
           arena_printf(expander->arena, may_mislead ? "(%s)" : "%s",
                        parameter_called(expander->arena, name)),
           NULL);
}

static void expand_list(Expander *expander, Span span, const char *name, bool needs_brackets) {
    Arena *arena = expander->arena;
    TextList members = {0};
    for (int i = 1; i <= LIST_LENGTH; i++)
        LIST_PUSH(arena, &members, arena_printf(arena, "%s_%d", parameter_called(arena, name), i));
    expander->has_names = true;
    expand(
        expander, span,
        arena_printf(arena, needs_brackets ? "(%s)" : "%s", text_list_join(arena, members, ", ")),
        name);
}

/* sqlc */

/* Outside IN, a slice is an array. */
static const Token *read_sqlc_call(Expander *expander, const Token *token) {
    if (!token_is(token, "sqlc") || !token_is(token + 1, ".") ||
        !token_is_keyword_in(token + 2, "arg narg slice embed") || !token_is(token + 3, "(") ||
        token[4].kind == TOKEN_END || !token_is(token + 5, ")"))
        return NULL;
    Span span = span_join(token->span, token[5].span);
    const Token *opener = before(expander, token);
    if (token_is(token + 2, "embed"))
        expand(expander, span,
               arena_printf(expander->arena, "%s.*",
                            print_span(expander->arena, expander->statement->file, token[4].span)),
               NULL);
    else if (token_is(token + 2, "slice") && token_is(opener, "(") &&
             token_is(before(expander, opener), "IN"))
        expand_list(expander, span, token[4].text, false);
    else
        expand_named(expander, token, span, token[4].text);
    return token + 5;
}

/* To MySQL it stays a variable. */
static const Token *read_at_name(Expander *expander, const Token *token) {
    if (!expander->is_sqlc || dialect_has(expander->dialect, USER_VARIABLES))
        return NULL;
    if (token->kind == TOKEN_PARAMETER && *token->text == '@') {
        expand_named(expander, token, token->span, token->text + 1);
        return token;
    }
    if (!token_is(token, "@") || !touches_next(token) || token[1].kind != TOKEN_WORD)
        return NULL;
    expand_named(expander, token, span_join(token->span, token[1].span), token[1].text);
    return token + 1;
}

/* aiosql's :user.id */
static const Token *read_attribute(Expander *expander, const Token *token) {
    if (expander->statement->style != STYLE_YESQL || token->kind != TOKEN_PARAMETER ||
        *token->text != ':' || !token_is(token + 1, ".") || token[2].kind != TOKEN_WORD)
        return NULL;
    expand_named(expander, token, span_join(token->span, token[2].span),
                 arena_printf(expander->arena, "%s__%s", token->text + 1, token[2].text));
    return token + 2;
}

/* SQLDelight, and yesql's lists */

static const Token *read_bare_list(Expander *expander, const Token *token) {
    if (token->kind != TOKEN_PARAMETER || !token_is(before(expander, token), "IN") ||
        expander->statement->style == STYLE_PLAIN)
        return NULL;
    expand_list(expander, token->span,
                *token->text == ':'
                    ? token->text + 1
                    : arena_printf(expander->arena, "list%d", ++expander->positions),
                true);
    return token;
}

/* Its grammar lets blanks follow the colon. */
static const Token *read_spaced_name(Expander *expander, const Token *token) {
    if (expander->statement->style != STYLE_SQLDELIGHT || !token_is(token, ":") ||
        token[1].kind != TOKEN_WORD)
        return NULL;
    expand_named(expander, token, span_join(token->span, token[1].span), token[1].text);
    return token + 1;
}

/* From the table's own CREATE, which SQLDelight's users keep in the same file. */
static TextList columns_of_table(const Expander *expander, const Token *table) {
    TextList names = {0};
    const Source *file = expander->statement->file;
    TokenList tokens = lex_tolerantly(expander->arena, expander->dialect, file, source_span(file));
    const Token *name =
        LIST_FIND(each, tokens,
                  each > tokens.items && token_is_keyword_in(each - 1, "table exists") &&
                      g_ascii_strcasecmp(each->text, table->text) == 0 && token_is(each + 1, "("));
    for (const Token *token = name ? name + 1 : NULL;
         token && token < &tokens.items[name[1].closer]; token++) {
        if (token > name + 1 && token_is(token, "("))
            token = &tokens.items[token->closer];
        else if (token_is(token, "AS") && !token_is(token + 1, "("))
            token = sqldelight_end_of_type(token + 1);
        else if ((token == name + 1 || token_is(token, ",")) &&
                 !token_is_keyword_in(token + 1, "primary unique foreign check constraint"))
            LIST_PUSH(expander->arena, &names, token[1].text);
    }
    return names;
}

/* `VALUES ?` takes a whole row. */
static const Token *read_whole_row(Expander *expander, const Token *token) {
    const Token *values = before(expander, token), *target = before(expander, values);
    if (expander->statement->style != STYLE_SQLDELIGHT || token->kind != TOKEN_PARAMETER ||
        !token_is(values, "VALUES"))
        return NULL;
    TextList names = token_is(target, ")") ? (TextList){0} : columns_of_table(expander, target);
    const Token *opener =
        LIST_FIND(each, expander->tokens,
                  token_is(each, "(") && &expander->tokens.items[each->closer] == target);
    for (const Token *column = opener; column && column < target; column += 2)
        LIST_PUSH(expander->arena, &names, column[1].text);
    LIST_FOREACH (name, names)
        *name = parameter_called(expander->arena, *name);
    if (names.count > 0)
        expand(expander, token->span,
               arena_printf(expander->arena, "(%s)", text_list_join(expander->arena, names, ", ")),
               NULL);
    return token;
}

/* psycopg and PyMySQL */

/* The last token of %s or %(name)s. After an operand, the sign is the remainder's. */
static const Token *end_of_format(const Expander *expander, const Token *token) {
    if (token->kind != TOKEN_SYMBOL || !g_str_has_suffix(token->text, "%") ||
        g_str_has_suffix(token->text, "%%") || !touches_next(token))
        return NULL;
    if (token_is(token + 1, "(") && token[2].kind != TOKEN_END && token_is(token + 3, ")") &&
        touches_next(token + 3))
        return token_is_keyword_in(token + 4, "s b t") ? token + 4 : NULL;
    const Token *previous = before(expander, token);
    bool is_remainder = !token->text[1] && token_ends_operand(previous) &&
                        !token_is_keyword_in(previous, "regexp rlike against");
    return !is_remainder && token_is_keyword_in(token + 1, "s b t") && !token_is(token + 2, ".")
               ? token + 1
               : NULL;
}

static const char *next_placeholder(Expander *expander) {
    return dialect_has(expander->dialect, NUMBERS_PARAMETERS)
               ? arena_printf(expander->arena, "$%d", ++expander->positions)
               : "?";
}

static void expand_positional_list(Expander *expander, Span span) {
    TextList members = {0};
    while (members.count < LIST_LENGTH)
        LIST_PUSH(expander->arena, &members, next_placeholder(expander));
    expand(expander, span,
           arena_printf(expander->arena, "(%s)", text_list_join(expander->arena, members, ", ")),
           "after IN");
}

/* After IN, the driver writes out a tuple. */
static const Token *read_format(Expander *expander, const Token *token) {
    const Token *last = end_of_format(expander, token);
    Span span = {token->span.end - 1, last ? last->span.end : 0};
    if (last && last != token + 1 && token_is(before(expander, token), "IN"))
        expand_list(expander, span, token[2].text, true);
    else if (last && token_is(before(expander, token), "IN"))
        expand_positional_list(expander, span);
    else if (last == token + 1)
        expand(expander, span, next_placeholder(expander), NULL);
    else if (last)
        expand_named(expander, token, span, token[2].text);
    return last;
}

static const Token *read_doubled_percent(Expander *expander, const Token *token) {
    const Token *last =
        token_is(token, "%") && touches_next(token) && token_is(token + 1, "%") ? token + 1 : token;
    if (!expander->is_formatted)
        return NULL;
    Span span = span_join(token->span, last->span);
    const char *written = print_span(expander->arena, expander->statement->file, span);
    if (!strstr(written, "%%"))
        return NULL;
    expand(expander, span, regex_replace_all(expander->arena, written, "%%", "%"), NULL);
    return last;
}

/* JDBC's way to write PostgreSQL's operator */
static const Token *read_doubled_mark(Expander *expander, const Token *token) {
    if (!dialect_has(expander->dialect, NUMBERS_PARAMETERS) || token->kind != TOKEN_PARAMETER ||
        strcmp(token->text, "?") != 0 || !touches_next(token) || *token[1].text != '?')
        return NULL;
    expand(expander, (Span){token->span.start, token->span.end + 1}, "?", NULL);
    return token + 1;
}

static MacroReader *const READERS[] = {read_sqlc_call, read_bare_list,       read_spaced_name,
                                       read_whole_row, read_at_name,         read_attribute,
                                       read_format,    read_doubled_percent, read_doubled_mark};

/* Beside a $1, a `:name` would be taken for a part of a slice. */
static void name_numbered_parameters(Expander *expander) {
    LIST_FOREACH (token, expander->tokens)
        if (token->kind == TOKEN_PARAMETER && *token->text == '$' &&
            !LIST_ANY(known, expander->expansions, span_contains(known->edit.span, token->span)))
            expand_named(expander, token, token->span, token->text + 1);
}

/* Whole tokens are replaced, so that a test can do the same. Comments stay as they are. */
static void add_replacement(Expander *expander, const Replacement *replacement) {
    Arena *arena = expander->arena;
    const NamedStatement *statement = expander->statement;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(replacement->pattern, statement->file->text, statement->body.end,
                            statement->body.start, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        Span found = {0}, span = {G_MAXINT, 0};
        g_match_info_fetch_pos(match, 0, &found.start, &found.end);
        LIST_FOREACH (token, expander->tokens)
            if (spans_overlap(token->span, found))
                span = span_join(span, span_join(token->span, found));
        if (span.end > 0 &&
            !LIST_ANY(known, expander->expansions, spans_overlap(known->edit.span, span)))
            expand(
                expander, span,
                arena_take(arena, g_regex_replace_literal(replacement->pattern,
                                                          print_span(arena, statement->file, span),
                                                          -1, 0, replacement->text, 0, NULL)),
                NULL);
    }
}

static int compare_expansions(const void *a, const void *b) {
    return ((const Expansion *)a)->edit.span.start - ((const Expansion *)b)->edit.span.start;
}

static void find_expansions(Expander *expander, Replacements replacements) {
    TokenList tokens = expander->tokens;
    expander->is_sqlc =
        expander->statement->style == STYLE_SQLC ||
        LIST_ANY(token, tokens, token_is(token, "sqlc") && token_is(token + 1, "."));
    expander->is_formatted = LIST_ANY(token, tokens, end_of_format(expander, token));
    for (const Token *token = tokens.items; token->kind != TOKEN_END; token++) {
        const Token *last = NULL;
        bool is_plain_word = token->kind == TOKEN_WORD && !token_is(token, "sqlc");
        for (size_t i = 0; !last && !is_plain_word && i < G_N_ELEMENTS(READERS); i++)
            last = READERS[i](expander, token);
        token = last ?: token;
    }
    if (expander->has_names && dialect_has(expander->dialect, NUMBERS_PARAMETERS))
        name_numbered_parameters(expander);
    LIST_FOREACH (replacement, replacements)
        add_replacement(expander, replacement);
    LIST_SORT(expander->expansions, compare_expansions);
}

void statement_expand(Arena *arena, const Dialect *dialect, Replacements replacements,
                      NamedStatement *statement) {
    statement->macros = (MacroList){0};
    const Source *file = statement->file;
    Expander expander = {arena, dialect, statement,
                         lex_tolerantly(arena, dialect, file, statement->body)};
    find_expansions(&expander, replacements);
    if (expander.expansions.count == 0 && span_contains(statement->body, source_span(file))) {
        statement->sql = file;
        return;
    }
    Assembly assembly = {arena};
    int copied = statement->body.start;
    LIST_FOREACH (expansion, expander.expansions) {
        Span span = expansion->edit.span;
        assembly_copy(&assembly, file, (Span){copied, span.start});
        int start = assembly.length;
        assembly_replace(&assembly, file, span, expansion->edit.text);
        LIST_PUSH(
            arena, &statement->macros,
            (Macro){{start, assembly.length}, print_span(arena, file, span), expansion->list});
        copied = span.end;
    }
    assembly_copy(&assembly, file, (Span){copied, statement->body.end});
    statement->sql = assembly_finish(&assembly, statement_address(arena, statement));
}

void statement_note_lists(Arena *arena, const NamedStatement *statement, TextList *assumptions) {
    LIST_FOREACH (macro, statement->macros)
        if (macro->list)
            text_list_add(
                arena, assumptions,
                arena_printf(arena, "the list %s has 1 to %d values", macro->list, LIST_LENGTH));
}

const char *statement_respell(Arena *arena, const Dialect *dialect, const NamedStatement *statement,
                              const char *sql) {
    TokenList tokens = lex_text(arena, dialect, sql);
    EditList edits = {0};
    int done = 0;
    LIST_FOREACH (token, tokens) {
        for (int i = 0; token->span.start >= done && i < statement->macros.count; i++) {
            const Macro *macro = &statement->macros.items[i];
            Span span = {token->span.start,
                         token->span.start + macro->span.end - macro->span.start};
            if (strncmp(sql + span.start, statement->sql->text + macro->span.start,
                        span.end - span.start) == 0 &&
                LIST_ANY(last, tokens, last->span.end == span.end)) {
                edits_replace(arena, &edits, span, macro->written);
                done = span.end;
            }
        }
    }
    return edits_apply(arena, source_from_text(arena, "", sql), edits);
}
