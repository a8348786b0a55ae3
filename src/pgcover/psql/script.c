#include "pgcover/psql/script.h"

#include "base/words.h"

static const char STATEMENT_WORDS[] =
    "abort alter analyse analyze begin call checkpoint close cluster comment commit copy create "
    "deallocate declare delete discard do drop end execute explain fetch grant import insert "
    "listen load lock merge move notify prepare reassign refresh reindex release reset revoke "
    "rollback savepoint security select set show start table truncate unlisten update vacuum "
    "values with";

static const char SENDING_COMMANDS[] = "g gx gset gexec gdesc crosstabview watch";

enum { HEAD_LENGTH = 5 };

/* The statement being read. */
typedef struct {
    PsqlToken head[HEAD_LENGTH]; /* its first tokens */
    PsqlToken previous;
    int tokens;
    int brackets;
    int blocks; /* BEGIN and CASE in the body of a routine */
} OpenStatement;

typedef struct {
    Arena *arena;
    PsqlLexer lexer;
    int line;
    int counted;         /* `line` is that of this offset */
    int next_terminator; /* the last `\.` found, to spare a search; the length if there is none */

    /* Of the unit being read. */
    OpenStatement statement;
    bool pending;   /* psql holds SQL that it has not sent */
    int conditions; /* open \ifs */
    int copies;     /* statements that wait for data */
    int brackets_at_if;
} Splitter;

bool psql_starts_statement(const char *word, size_t length) {
    return keyword_n_in(word, length, STATEMENT_WORDS);
}

static bool is(const Splitter *splitter, PsqlToken token, const char *spelling) {
    return psql_token_is(splitter->lexer.text, token, spelling);
}

static bool is_any(const Splitter *splitter, PsqlToken token, const char *spellings) {
    return psql_token_in(splitter->lexer.text, token, spellings);
}

static int line_end(const PsqlLexer *lexer, int offset) {
    return (int)(strchrnul(lexer->text + offset, '\n') - lexer->text);
}

static bool defines_routine(const Splitter *splitter) {
    const PsqlToken *head = splitter->statement.head;
    return is(splitter, head[0], "create") &&
           is_any(splitter, head[is(splitter, head[1], "or") ? 3 : 1], "function procedure");
}

static void follow_string_setting(Splitter *splitter) {
    const PsqlToken *word = splitter->statement.head;
    if (!is_any(splitter, *word++, "set reset"))
        return;
    word += is_any(splitter, *word, "session local");
    if (!is_any(splitter, *word, "standard_conforming_strings all"))
        return;
    const char *value = psql_token_value(splitter->arena, splitter->lexer.text, word[2]);
    splitter->lexer.backslashes_escape = keyword_in(value, "off false no 0");
}

static void end_statement(Splitter *splitter) {
    follow_string_setting(splitter);
    splitter->statement = (OpenStatement){0};
}

static void take_word(Splitter *splitter, PsqlToken token) {
    OpenStatement *statement = &splitter->statement;
    if (statement->brackets > 0)
        return;
    if (is(splitter, statement->previous, "from") && is(splitter, statement->head[0], "copy"))
        splitter->copies += is_any(splitter, token, "stdin stdout");
    if (!defines_routine(splitter))
        return;
    if (is(splitter, token, "begin") || (statement->blocks > 0 && is(splitter, token, "case")))
        statement->blocks++;
    else if (statement->blocks > 0 && is(splitter, token, "end"))
        statement->blocks--;
}

static void take_sql(Splitter *splitter, PsqlToken token) {
    OpenStatement *statement = &splitter->statement;
    splitter->pending = true;
    if (token.kind == PSQL_WORD) {
        take_word(splitter, token);
    } else if (is(splitter, token, "(")) {
        statement->brackets++;
    } else if (is(splitter, token, ")")) {
        statement->brackets -= statement->brackets > 0;
    } else if (statement->brackets == 0 && statement->blocks == 0 &&
               is_any(splitter, token, "; \\;")) {
        splitter->pending = !is(splitter, token, ";");
        end_statement(splitter);
        return;
    }
    if (statement->tokens < HEAD_LENGTH)
        statement->head[statement->tokens++] = token;
    statement->previous = token;
}

static bool copies_from_script(const Splitter *splitter, PsqlToken command) {
    const char *text = splitter->lexer.text;
    PsqlLexer arguments = {text, command.span.end, psql_command_name(text, command).end,
                           .as_server = true};
    PsqlToken previous = {0};
    for (PsqlToken token; (token = psql_next_code(&arguments)).kind != PSQL_END; previous = token)
        if (is(splitter, previous, "from") && is_any(splitter, token, "stdin stdout"))
            return true;
    return false;
}

static void take_command(Splitter *splitter, PsqlToken token) {
    const char *text = splitter->lexer.text;
    if (psql_command_in(text, token, SENDING_COMMANDS) || psql_command_in(text, token, "r reset")) {
        splitter->pending = false;
        end_statement(splitter);
    } else if (psql_command_in(text, token, "if")) {
        splitter->conditions++;
        splitter->brackets_at_if = splitter->statement.brackets;
    } else if (splitter->conditions > 0 && psql_command_in(text, token, "elif else endif")) {
        /* psql forgets the brackets of a branch that is not taken. */
        splitter->statement.brackets = MIN(splitter->statement.brackets, splitter->brackets_at_if);
        splitter->conditions -= psql_command_in(text, token, "endif");
    } else if (psql_command_in(text, token, "copy")) {
        splitter->copies += copies_from_script(splitter, token);
    }
}

/* The offset of the next line after `from` that is just `\.`, or the length of the script. */
static int find_terminator(Splitter *splitter, int from) {
    const PsqlLexer *lexer = &splitter->lexer;
    if (splitter->next_terminator > from)
        return splitter->next_terminator;
    for (int end = from; end < lexer->length; end = line_end(lexer, end + 1)) {
        const char *line = lexer->text + end + 1;
        if (line[0] == '\\' && line[1] == '.' && strchr("\n", line[2 + (line[2] == '\r')]))
            return splitter->next_terminator = end + 1;
    }
    return splitter->next_terminator = lexer->length;
}

/* A COPY that is meant to fail has no data, and a later `\.` is that of another. Only the server
 * knows which it is, so what reads as a whole statement or as a command is taken for one. */
static bool reads_as_sql(const Splitter *splitter, Span lines) {
    PsqlLexer lexer = {splitter->lexer.text, lines.end, lines.start};
    PsqlToken token = psql_next_code(&lexer);
    /* \D is no \d, but the usual marker for a column's default. */
    if (token.kind == PSQL_COMMAND)
        return psql_command_in(lexer.text, token, "copy d d+ echo else endif if set") &&
               lexer.text[token.span.start + 1] != 'D';
    if (!is_any(splitter, token, STATEMENT_WORDS) || strchr("\t,", lexer.text[token.span.end]))
        return false;
    while (token.kind != PSQL_END && !is(splitter, token, ";"))
        token = psql_next_code(&lexer);
    return token.kind != PSQL_END;
}

/* Passes over one COPY's data, which starts after the line that the lexer is in. */
static bool skip_data(Splitter *splitter) {
    PsqlLexer *lexer = &splitter->lexer;
    int start = line_end(lexer, lexer->offset);
    int terminator = find_terminator(splitter, start);
    if (terminator == lexer->length || reads_as_sql(splitter, (Span){start, terminator}))
        return false;
    lexer->offset = terminator + 2;
    return true;
}

static bool line_has_more(const Splitter *splitter) {
    PsqlLexer rest = splitter->lexer;
    rest.length = line_end(&rest, rest.offset);
    return psql_next_code(&rest).kind != PSQL_END;
}

static int line_at(Splitter *splitter, int offset) {
    for (; splitter->counted < offset; splitter->counted++)
        splitter->line += splitter->lexer.text[splitter->counted] == '\n';
    return splitter->line;
}

static PsqlUnitKind kind_of(const Splitter *splitter, PsqlToken first) {
    if (first.kind != PSQL_COMMAND)
        return PSQL_UNIT_STATEMENT;
    return psql_command_in(splitter->lexer.text, first, "if") ? PSQL_UNIT_CONDITIONAL
                                                              : PSQL_UNIT_COMMAND;
}

/* Unlike psql_next_code, this shows a comment that never ends. */
static PsqlToken next_token(Splitter *splitter) {
    PsqlToken token = psql_next(&splitter->lexer);
    while (token.kind == PSQL_COMMENT && !token.unterminated)
        token = psql_next(&splitter->lexer);
    return token;
}

static PsqlUnit read_unit(Splitter *splitter, PsqlToken token) {
    PsqlUnit unit = {kind_of(splitter, token), .line = line_at(splitter, token.span.start),
                     .span = token.span};
    bool lacks_data = false;
    bool in_quote = false;
    for (; token.kind != PSQL_END; token = next_token(splitter)) {
        (token.kind == PSQL_COMMAND ? take_command : take_sql)(splitter, token);
        in_quote = token.unterminated;
        if (!splitter->pending && splitter->copies > 0 && !line_has_more(splitter)) {
            if (!unit.sql_length)
                unit.sql_length = token.span.end - unit.span.start;
            for (; splitter->copies > 0; splitter->copies--)
                lacks_data = !skip_data(splitter);
        }
        unit.span.end = splitter->lexer.offset;
        if (!splitter->pending && splitter->conditions == 0 && splitter->copies == 0)
            break;
    }
    int length = unit.span.end - unit.span.start;
    unit.text = arena_strndup(splitter->arena, splitter->lexer.text + unit.span.start, length);
    if (!unit.sql_length || unit.kind == PSQL_UNIT_CONDITIONAL)
        unit.sql_length = length;
    if (token.kind == PSQL_END) {
        const OpenStatement *statement = &splitter->statement;
        unit.kind = PSQL_UNIT_UNTERMINATED;
        unit.lacks_semicolon = !in_quote && !splitter->conditions && !splitter->copies &&
                               !statement->brackets && !statement->blocks &&
                               statement->previous.span.end == unit.span.end;
    } else if (lacks_data) {
        unit.text = arena_printf(splitter->arena, "%s\n\\.", unit.text);
    }
    return unit;
}

PsqlUnitList psql_split(Arena *arena, const char *script) {
    Splitter splitter = {arena, {script, (int)strlen(script)}, .line = 1};
    PsqlUnitList units = {0};
    for (PsqlToken token; (token = next_token(&splitter)).kind != PSQL_END;)
        if (!is(&splitter, token, ";"))
            LIST_PUSH(arena, &units, read_unit(&splitter, token));
    return units;
}
