#include "pgcover/trial/statement.h"

#include "pgcover/psql/quote.h"
#include "pgcover/psql/script.h"

PsqlStatement statement_read(Arena *arena, const char *text) {
    PsqlStatement statement = {text};
    PsqlLexer lexer = {text, (int)strlen(text)};
    for (PsqlToken token = psql_next_code(&lexer); token.kind != PSQL_END;
         token = psql_next_code(&lexer)) {
        if (psql_token_is(text, token, ";") && statement_at(&statement, 0, "copy"))
            break;
        LIST_PUSH(arena, &statement.tokens, token);
    }
    statement.tokens.count -= statement_at(&statement, statement.tokens.count - 1, ";");
    return statement;
}

bool statement_at(const PsqlStatement *statement, int index, const char *spellings) {
    return index >= 0 && index < statement->tokens.count &&
           psql_token_in(statement->text, statement->tokens.items[index], spellings);
}

int statement_find(const PsqlStatement *statement, int start, const char *spellings) {
    for (int i = MAX(start, 0); i < statement->tokens.count; i++)
        if (statement_at(statement, i, spellings))
            return i;
    return -1;
}

int statement_find_outer(const PsqlStatement *statement, int start, const char *spellings) {
    for (int i = MAX(start, 0); i < statement->tokens.count; i++) {
        if (statement_at(statement, i, spellings))
            return i;
        if (statement_at(statement, i, ") ]"))
            break;
        if (statement_at(statement, i, "( ["))
            i = statement_closer(statement, i);
    }
    return -1;
}

int statement_closer(const PsqlStatement *statement, int index) {
    for (int depth = 0; index < statement->tokens.count - 1; index++) {
        depth += statement_at(statement, index, "( [") - statement_at(statement, index, ") ]");
        if (depth <= 0)
            break;
    }
    return index;
}

bool statement_has_name_at(const PsqlStatement *statement, int index) {
    if (index < 0 || index >= statement->tokens.count)
        return false;
    PsqlToken token = statement->tokens.items[index];
    g_autofree char *word =
        g_strndup(statement->text + token.span.start, token.span.end - token.span.start);
    return token.kind == PSQL_QUOTED_NAME || (token.kind == PSQL_WORD && !psql_is_reserved(word));
}

const char *statement_value(Arena *arena, const PsqlStatement *statement, int index) {
    return index >= 0 && index < statement->tokens.count
               ? psql_token_value(arena, statement->text, statement->tokens.items[index])
               : "";
}

static int start_of(const PsqlStatement *statement, int index) {
    const PsqlTokenList *tokens = &statement->tokens;
    if (index < tokens->count)
        return tokens->items[index].span.start;
    return tokens->count > 0 ? tokens->items[tokens->count - 1].span.end : 0;
}

const char *statement_slice(Arena *arena, const PsqlStatement *statement, int start, int end) {
    if (start >= end)
        return "";
    int from = start_of(statement, start);
    return arena_strndup(arena, statement->text + from,
                         (size_t)(statement->tokens.items[end - 1].span.end - from));
}

const char *statement_splice(Arena *arena, const PsqlStatement *statement, int start, int end,
                             const char *replacement) {
    const char *text = statement->text;
    int from = start_of(statement, start);
    const char *after = text + (start < end ? statement->tokens.items[end - 1].span.end : from);
    bool tight = *after == '\0' || strchr(",);", *after);
    bool spaced_before = from == 0 || strchr(" \t\n(", text[from - 1]);
    if (*replacement == '\0' && spaced_before)
        after += strspn(after, " \t\n");
    while (*replacement == '\0' && tight && from > 0 && g_ascii_isspace(text[from - 1]))
        from--;
    bool inserts = start == end && *replacement;
    bool pad_before =
        (inserts && !spaced_before && *replacement != ',') ||
        (from > 0 && g_ascii_isalnum(text[from - 1]) && g_ascii_isalnum(*replacement));
    bool pad_after = (inserts && !tight);
    return arena_printf(arena, "%.*s%s%s%s%s", from, text, pad_before ? " " : "", replacement,
                        pad_after ? " " : "", after);
}

bool statement_is_query(const PsqlStatement *statement) {
    return statement_at(statement, 0, "select values table with (");
}

bool statement_controls_transaction(const PsqlStatement *statement) {
    return statement_at(statement, 0, "begin start commit end rollback abort savepoint release") ||
           (statement_at(statement, 0, "prepare") && statement_at(statement, 1, "transaction"));
}

TextList statements_of(Arena *arena, const char *script) {
    TextList statements = {0};
    PsqlUnitList units = psql_split(arena, script);
    LIST_FOREACH (unit, units) {
        if (unit->kind != PSQL_UNIT_UNTERMINATED)
            LIST_PUSH(arena, &statements, unit->text);
        else if (unit->lacks_semicolon)
            LIST_PUSH(arena, &statements, arena_printf(arena, "%s;", unit->text));
    }
    return statements;
}
