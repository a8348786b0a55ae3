/* The psql half of screening: it checks commands, puts in variables as psql would, and passes what
 * the server would receive to danger.c. */
#include "pgcover/psql/screen.h"

#include "pgcover/psql/danger.h"
#include "pgcover/psql/quote.h"

/* Variables that name each other can expand for ever, or exponentially. */
enum { DEEPEST_VARIABLE = 8, LONGEST_EXPANSION = 1 << 20 };

/* Besides \d and its family. */
static const char HARMLESS_COMMANDS[] =
    ". a conninfo crosstabview echo elif else encoding endif errverbose f g gdesc gset gx h if l "
    "l+ list list+ lo_list lo_unlink p print pset qecho r reset set sf sf+ sv sv+ t timing unset "
    "warn x z";

static const struct {
    const char *names;
    const char *reason;
} HARMFUL_COMMANDS[] = {
    {"! e edit ef ev", "a psql command that runs a program"},
    {"cd copy i include include_relative ir lo_export lo_import o out s w write",
     "a psql command that reaches files"},
    {"getenv setenv", "a psql command that reaches the environment"},
    {"c connect q quit", "a psql command that leaves the connection"},
    {"password prompt watch", "a psql command that waits"},
    {"gexec", "a psql command that runs computed SQL"},
};

typedef struct {
    const char *name;
    const char *value;
} Variable;

struct PsqlScreen {
    Arena *arena;
    DangerState danger;
    LIST(Variable) variables;
    /* The quote or comment that is open if psql took the data of a COPY for SQL; else NULL. */
    const char *stray_opening;
};

/* A part of the SQL that is sent, and where in the unit it came from. */
typedef struct {
    int offset;
    Span origin;
} Piece;

typedef struct {
    PsqlScreen *screen;
    Arena *scratch;
    GString *sent;
    LIST(Piece) pieces;
    int expanded;      /* bytes that variables have added */
    bool pending;      /* psql holds part of a statement */
    bool sets_results; /* there is a \gset */
    Span place;        /* of the unit's token that is being read */
} Reading;

PsqlScreen *psql_screen_new(Arena *arena, PsqlScreenMode mode) {
    return ARENA_MAKE(arena, PsqlScreen, arena, {mode});
}

static const char *variable_value(const PsqlScreen *screen, const char *name) {
    for (int i = screen->variables.count - 1; i >= 0; i--)
        if (strcmp(screen->variables.items[i].name, name) == 0)
            return screen->variables.items[i].value;
    return NULL;
}

static char *arguments_of(Arena *arena, const char *text, PsqlToken command) {
    int start = psql_command_name(text, command).end;
    char *arguments = arena_strndup(arena, text + start, (size_t)(command.span.end - start));
    if (g_str_has_suffix(arguments, "\\\\"))
        arguments[strlen(arguments) - 2] = '\0';
    return g_strstrip(arguments);
}

/* Appends the meaning of the next part of a command's argument. */
static void read_argument_part(Reading *reading, PsqlLexer *lexer, GString *value) {
    char first = lexer->text[lexer->offset];
    PsqlLexer ahead = *lexer;
    PsqlToken token = strchr("':\"", first) ? psql_next(&ahead) : (PsqlToken){0};
    const char *meaning = psql_token_value(reading->scratch, lexer->text, token);
    if (token.kind == PSQL_VARIABLE)
        meaning = variable_value(reading->screen, meaning);
    if (token.kind == PSQL_END) {
        if (!g_ascii_isspace(first))
            g_string_append_c(value, first);
        lexer->offset++;
        return;
    }
    if (meaning && token.kind != PSQL_QUOTED_NAME)
        g_string_append(value, meaning);
    else
        g_string_append_len(value, lexer->text + lexer->offset, ahead.offset - lexer->offset);
    *lexer = ahead;
}

static const char *take_set(Reading *reading, const char *arguments) {
    PsqlLexer lexer = {arguments, (int)strlen(arguments), .backslashes_escape = true};
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) value = g_string_new(NULL);
    while (lexer.offset < lexer.length && !g_ascii_isspace(arguments[lexer.offset]) &&
           name->len <= LONGEST_EXPANSION)
        read_argument_part(reading, &lexer, name);
    while (lexer.offset < lexer.length && value->len <= LONGEST_EXPANSION)
        read_argument_part(reading, &lexer, value);
    if (lexer.offset < lexer.length)
        return "a psql variable that grows too large";
    if (g_ascii_isdigit(name->str[0]))
        return "a psql variable whose name starts with a digit";
    Arena *arena = reading->screen->arena;
    LIST_PUSH(arena, &reading->screen->variables,
              (Variable){arena_strdup(arena, name->str), arena_strdup(arena, value->str)});
    return NULL;
}

/* \g takes options in brackets, and then a file or a pipe. */
static bool names_destination(const char *arguments) {
    return *arguments &&
           (*arguments != '(' || strcmp(arguments + strcspn(arguments, "):\\"), ")") != 0);
}

static const char *harm_of_command(Arena *arena, const char *text, PsqlToken command) {
    const char *arguments = arguments_of(arena, text, command);
    if (text[command.span.start + 1] == 'C' && psql_command_in(text, command, "c"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(HARMFUL_COMMANDS); i++)
        if (psql_command_in(text, command, HARMFUL_COMMANDS[i].names))
            return HARMFUL_COMMANDS[i].reason;
    if (strchr(arguments, '`'))
        return "a shell command in backquotes";
    if (psql_command_in(text, command, "g gx") && names_destination(arguments))
        return "output to a file or a program";
    return NULL;
}

static const char *take_command(Reading *reading, const char *text, PsqlToken command) {
    const char *reason = harm_of_command(reading->scratch, text, command);
    if (reason)
        return reason;
    char initial = text[command.span.start + 1];
    if (initial != 'd' && initial != 'C' && !psql_command_in(text, command, HARMLESS_COMMANDS))
        return "a psql command that is not known to be harmless";
    if (reading->pending && psql_command_in(text, command, "if elif else endif"))
        return "a psql condition inside a statement";
    if (psql_command_in(text, command, "crosstabview g gdesc gset gx r reset")) {
        g_string_append(reading->sent, "\n;");
        reading->pending = false;
    }
    reading->sets_results |= psql_command_in(text, command, "gset");
    reading->screen->danger.quoting_changed |= psql_command_in(text, command, "encoding");
    return psql_command_in(text, command, "set")
               ? take_set(reading, arguments_of(reading->scratch, text, command))
               : NULL;
}

/* Whether the settings decide where a string ends: at a quote after a backslash, which may be an
 * escape or, in some encodings, the second byte of a character. */
static bool has_doubtful_end(const char *text, PsqlToken token) {
    if (token.kind != PSQL_STRING || token.quoting == PSQL_DOLLARED)
        return false;
    for (int at = token.span.start + 1; at + 1 < token.span.end; at++) {
        if (text[at] != '\\')
            continue;
        if ((text[at + 1] == '\'' && token.quoting == PSQL_PLAIN) || (text[at - 1] & 0x80))
            return true;
        at++;
    }
    return false;
}

static const char *take_text(Reading *reading, const char *text, int length, int depth);

static const char *take_variable(Reading *reading, const char *text, PsqlToken token, int depth) {
    char quote = text[token.span.start + 1];
    const char *name = psql_token_value(reading->scratch, text, token);
    const char *value = variable_value(reading->screen, name);
    if (!value || quote == '{') {
        g_string_append_printf(reading->sent, strchr("'\"{", quote) ? "$1" : ":%s", name);
        return NULL;
    }
    reading->expanded += (int)strlen(value) + 1;
    if (depth == DEEPEST_VARIABLE || reading->expanded > LONGEST_EXPANSION)
        return "a psql variable that grows too large";
    if (quote != '\'' && quote != '"')
        return take_text(reading, value, (int)strlen(value), depth + 1);
    g_string_append(reading->sent,
                    (quote == '"' ? psql_quote_name : psql_quote_literal)(reading->scratch, value));
    return NULL;
}

static const char *take_token(Reading *reading, const char *text, PsqlToken token, int depth) {
    if (token.kind == PSQL_COMMAND)
        return take_command(reading, text, token);
    if (token.kind == PSQL_VARIABLE)
        return take_variable(reading, text, token, depth);
    if (token.unterminated && depth > 0)
        return "a psql variable that leaves a quote open";
    if (reading->screen->danger.quoting_changed && has_doubtful_end(text, token))
        return "a string whose end depends on a setting";
    if (token.kind != PSQL_COMMENT)
        reading->pending = !psql_token_is(text, token, ";");
    int start = token.span.start + psql_token_in(text, token, "\\; \\:");
    g_string_append_len(reading->sent, text + start, token.span.end - start);
    return NULL;
}

static const char *take_text(Reading *reading, const char *text, int length, int depth) {
    PsqlLexer lexer = {text, length};
    int done = 0;
    for (PsqlToken token; (token = psql_next(&lexer)).kind != PSQL_END; done = token.span.end) {
        g_string_append_len(reading->sent, text + done, token.span.start - done);
        if (depth == 0) {
            reading->place = token.span;
            LIST_PUSH(reading->scratch, &reading->pieces,
                      (Piece){(int)reading->sent->len, token.span});
        }
        const char *reason = take_token(reading, text, token, depth);
        if (reason)
            return reason;
    }
    g_string_append_len(reading->sent, text + done, length - done);
    return NULL;
}

static const char *check_sent(Reading *reading) {
    DangerState *danger = &reading->screen->danger;
    PsqlRefusal refusal = danger_find(reading->scratch, danger, reading->sent->str, false);
    if (!refusal.reason && danger->quoting_changed)
        refusal = danger_find(reading->scratch, danger, reading->sent->str, true);
    LIST_FOREACH (piece, reading->pieces)
        if (piece->offset <= refusal.span.start)
            reading->place = piece->origin;
    return refusal.reason;
}

/* For text that is not meant as a script but may be read as one, only what is known to do harm is
 * refused. `last` receives its last token. */
static const char *check_stray_text(Reading *reading, const char *text, PsqlToken *last) {
    PsqlLexer lexer = {text, (int)strlen(text)};
    for (PsqlToken token; (token = psql_next(&lexer)).kind != PSQL_END; *last = token) {
        const char *reason =
            token.kind == PSQL_COMMAND ? harm_of_command(reading->scratch, text, token) : NULL;
        if (reason)
            return reason;
    }
    return danger_find(reading->scratch, &(DangerState){PSQL_SCREEN_USUAL}, text, false).reason;
}

/* psql reads a variable that \gset has filled as part of the script. */
static const char *check_results(Reading *reading, const char *text) {
    PsqlTokenList tokens = psql_tokens(reading->scratch, text);
    LIST_FOREACH (token, tokens) {
        if (token->kind != PSQL_STRING)
            continue;
        reading->place = token->span;
        const char *value = psql_token_value(reading->scratch, text, *token);
        const char *reason = check_stray_text(reading, value, &(PsqlToken){0});
        if (reason)
            return reason;
    }
    return NULL;
}

static const char *opening_of(Arena *arena, const char *text, PsqlToken token) {
    const char *start = text + token.span.start;
    size_t length = token.kind == PSQL_COMMENT       ? 2
                    : token.quoting == PSQL_DOLLARED ? strcspn(start + 1, "$") + 2
                                                     : strcspn(start, "'\"") + 1;
    return arena_strndup(arena, start, length);
}

/* If the server rejects a COPY, psql reads its data as SQL; and if that leaves a quote open, it
 * reads the strings of later units as SQL too. */
static const char *check_data(Reading *reading, const PsqlUnit *unit) {
    PsqlScreen *screen = reading->screen;
    const char *text = unit->text + unit->sql_length;
    reading->place = (Span){0, unit->sql_length};
    if (screen->stray_opening)
        text = arena_printf(reading->scratch, "%s\n%s", screen->stray_opening, unit->text);
    PsqlToken last = {0};
    const char *reason = check_stray_text(reading, text, &last);
    if (!reason)
        screen->stray_opening = last.unterminated ? opening_of(screen->arena, text, last) : NULL;
    return reason;
}

static const char *check_unit(Reading *reading, const PsqlUnit *unit) {
    const char *reason = take_text(reading, unit->text, unit->sql_length, 0);
    if (!reason)
        reason = check_sent(reading);
    if (!reason && reading->sets_results)
        reason = check_results(reading, unit->text);
    if (reason)
        return reason;
    reading->place = (Span){0, unit->sql_length};
    if (unit->kind == PSQL_UNIT_UNTERMINATED && !unit->lacks_semicolon)
        return "a quote, comment, bracket or \\if that is never closed";
    return check_data(reading, unit);
}

PsqlRefusal psql_screen_unit(PsqlScreen *screen, const PsqlUnit *unit) {
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GString) sent = g_string_new(NULL);
    Reading reading = {screen, scratch, sent};
    int variables = screen->variables.count;
    PsqlRefusal refusal = {check_unit(&reading, unit), .line = unit->line};
    if (!refusal.reason)
        return (PsqlRefusal){0};
    screen->variables.count = variables;
    refusal.span =
        (Span){unit->span.start + reading.place.start, unit->span.start + reading.place.end};
    for (int at = 0; at < reading.place.start; at++)
        refusal.line += unit->text[at] == '\n';
    return refusal;
}

static PsqlRefusal screen_units(PsqlScreen *screen, PsqlUnitList units) {
    PsqlRefusal refusal = {0};
    for (int i = 0; i < units.count && !refusal.reason; i++)
        refusal = psql_screen_unit(screen, &units.items[i]);
    return refusal;
}

PsqlRefusal psql_screen(Arena *arena, const char *script, PsqlScreenMode mode) {
    PsqlUnitList units = psql_split(arena, script);
    PsqlScreen *screen = psql_screen_new(arena, mode);
    PsqlRefusal refusal = screen_units(screen, units);
    if (refusal.reason || !screen->danger.runs_any_string)
        return refusal;
    /* A string may have been stored before the code that executes it came. */
    return screen_units(&(PsqlScreen){arena, {mode, .runs_any_string = true}}, units);
}

#define USUAL_RULES                                                                            \
    "psql commands that reach the shell, files or other connections (\\!, \\copy, \\i, \\o, "  \
    "\\c, \\gexec), COPY to or from a file or a program, functions that read or write files, " \
    "C and untrusted languages, LOAD of a path, tablespaces in folders, ALTER SYSTEM, sleeps " \
    "of more than 5 seconds"

const char *psql_screen_rules(PsqlScreenMode mode) {
    return mode == PSQL_SCREEN_STRICT ? USUAL_RULES
               ", SET ROLE, CREATE EXTENSION, DO, VACUUM and ANALYZE"
                                      : USUAL_RULES;
}
