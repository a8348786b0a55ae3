#include "engine/schemas/sqldelight.h"

#include "engine/schemas/splitter.h"
#include "sql/syntax/parse.h"

const Token *sqldelight_end_of_type(const Token *token) {
    int depth = 0;
    for (; token[1].kind != TOKEN_END; token++) {
        const char *text = token->text;
        for (; token->kind == TOKEN_SYMBOL && *text; text++)
            depth += (*text == '<' || *text == '(') - (*text == '>' || *text == ')');
        bool goes_on = token_is(token, ".") || token_is(token + 1, ".") ||
                       token_is(token + 1, "<") || token_is(token + 1, "(") ||
                       token_is(token, ")") || *token->text == '@';
        if (depth <= 0 && !goes_on)
            break;
    }
    return token;
}

/* The columns of CREATE TABLE are in one pair of brackets, and that of ALTER TABLE in none. */
static void copy_table(Assembly *assembly, const Source *file, const SplitStatement *statement) {
    int at = statement->span.start, depth = 0;
    LIST_FOREACH (token, statement->tokens) {
        depth += token_is(token, "(") - token_is(token, ")");
        if (depth == token_is(statement->tokens.items, "CREATE") && token_is(token, "AS") &&
            !token_is(token + 1, "(") && token[1].kind != TOKEN_END) {
            assembly_copy(assembly, file, (Span){at, token[-1].span.end});
            at = sqldelight_end_of_type(token + 1)->span.end;
        }
    }
    assembly_copy(assembly, file, (Span){at, statement->span.end});
}

static void copy_statements(Assembly *assembly, const Dialect *dialect, const Source *file,
                            bool tables) {
    g_auto(Splitter) splitter = {0};
    Error ignored = {0};
    splitter_start(&splitter, dialect, file, &ignored);
    int braces = 0; /* a label may stand before a group of statements */
    for (SplitStatement statement; splitter_next(&splitter, &statement);) {
        const Token *first = statement.tokens.items;
        for (; braces > 0 && token_is(first, "}"); first++) {
            braces--;
            statement.span.start = first->span.end;
        }
        braces += first->kind != TOKEN_END && token_is(first + 1, "{");
        bool defines = token_is(first, "CREATE") || token_is(first, "ALTER");
        bool is_table = token_is(first, "CREATE") && token_is(first + 1, "TABLE");
        if (braces > 0 || !defines || is_table != tables)
            continue;
        if (is_table)
            copy_table(assembly, file, &statement);
        else
            assembly_copy(assembly, file, statement.span);
        assembly_write(assembly, ";\n");
    }
}

void sqldelight_copy_schema(Assembly *assembly, const Dialect *dialect, SourceList files) {
    LIST_FOREACH (file, files)
        copy_statements(assembly, dialect, *file, true);
    LIST_FOREACH (file, files)
        copy_statements(assembly, dialect, *file, false);
}

const Source *sqldelight_migration(Arena *arena, const Dialect *dialect, const Source *file) {
    Assembly assembly = {arena};
    g_auto(Splitter) splitter = {0};
    Error ignored = {0};
    splitter_start(&splitter, dialect, file, &ignored);
    for (SplitStatement statement; splitter_next(&splitter, &statement);) {
        if (token_is(statement.tokens.items, "import"))
            continue;
        if (token_is(statement.tokens.items + 1, "TABLE"))
            copy_table(&assembly, file, &statement);
        else
            assembly_copy(&assembly, file, statement.span);
        assembly_write(&assembly, "\n;\n");
    }
    return assembly_finish(&assembly, file->name);
}
