/* Most errors of a mutant are about a name or a type, and the server's message says which. */
#include "base/regex.h"
#include "pgcover/fuzz/mutator.h"
#include "pgcover/trial/case.h"

typedef struct {
    Mutator *mutator;
    TextList statements;
    int index;
    const char *error;
    TextList parts; /* what the message's pattern captured */
    Parse parse;
} Fault;

typedef TextList Repair(const Fault *fault);

static const char *part(const Fault *fault, int number) {
    return fault->parts.items[number];
}

static TextList with_text(const Fault *fault, const char *text) {
    return statements_with(fault->mutator->arena, fault->statements, fault->index, text);
}

/* `before` is a pattern for what may go with the name, such as its qualifier. */
static TextList rename_to(const Fault *fault, const char *before, const char *name,
                          const char *other) {
    Arena *arena = fault->mutator->arena;
    const char *pattern = arena_printf(arena, "(?i)%s\\b\\Q%s\\E\\b", before, name);
    return with_text(fault, regex_replace_all(arena, fault->parse.statement.text, pattern, other));
}

static TextList prepare(const Fault *fault, const char *recipe, const char *subject) {
    return statements_splice(fault->mutator->arena, fault->statements, fault->index, 0,
                             mutator_fill(fault->mutator, recipe, subject));
}

/* The token above the message's caret, found by the text that is quoted there; or -1. */
static int blamed_token(const Fault *fault) {
    Arena *arena = fault->mutator->arena;
    TextList lines = regex_find_all(arena, fault->error,
                                    "^(LINE [0-9]+: (?:\\.\\.\\.)?)(.*?)(?:\\.\\.\\.)?\n( *)\\^");
    const PsqlStatement *statement = &fault->parse.statement;
    const char *quoted = lines.count == 3 ? strstr(statement->text, lines.items[1]) : NULL;
    if (!quoted)
        return -1;
    ptrdiff_t offset = quoted - statement->text + (ptrdiff_t)strlen(lines.items[2]) -
                       (ptrdiff_t)strlen(lines.items[0]);
    const PsqlToken *token = LIST_FIND(each, statement->tokens, each->span.end > offset);
    return token ? (int)(token - statement->tokens.items) : -1;
}

/* The smallest expression around a token; NULL if there is none. */
static const Phrase *expression_at(const Fault *fault, int token) {
    const Parse *parse = &fault->parse;
    if (token < 0 || token >= parse->statement.tokens.count)
        return NULL;
    for (int at = parse->owners[token]; at >= 0; at = parse->phrases.items[at].parent)
        if (grammar_symbol_in(fault->mutator->dict->grammar, parse->phrases.items[at].symbol,
                              "a_expr b_expr c_expr"))
            return &parse->phrases.items[at];
    return NULL;
}

/* In the recipe, {@} is the expression. */
static TextList rewrite_at(const Fault *fault, int token, const char *recipe) {
    Mutator *mutator = fault->mutator;
    const Phrase *phrase = expression_at(fault, token);
    return phrase ? with_phrase(mutator, fault->statements, fault->index, &fault->parse, phrase,
                                mutator_fill(mutator, recipe,
                                             phrase_text(mutator->arena, &fault->parse, phrase)))
                  : (TextList){0};
}

/* A column of that type if the case has one, or else a constant. */
static TextList give_type(const Fault *fault, int token, const char *spoken) {
    static const char *const NAMES[][2] = {
        {"integer", "int4"},
        {"bigint", "int8"},
        {"smallint", "int2"},
        {"boolean", "bool"},
        {"double precision", "float8"},
        {"real", "float4"},
        {"character", "bpchar"},
        {"character varying", "varchar"},
        {"unknown", "text"},
        {"timestamp with time zone", "timestamptz"},
        {"timestamp without time zone", "timestamp"},
    };
    Mutator *mutator = fault->mutator;
    const char *const(*known)[2] = TABLE_FIND(name, NAMES, strcmp((*name)[0], spoken) == 0);
    const char *type = known ? (*known)[1] : spoken;
    for (int tries = 0; tries < 3 && !statement_at(&fault->parse.statement, 0, "insert"); tries++) {
        mutator->column_type = NULL;
        const char *column = mutator_name(mutator, "column");
        if (g_strcmp0(mutator->column_type, type) == 0)
            return rewrite_at(fault, token, column);
    }
    mutator->column_type = type;
    return rewrite_at(fault, token, "{value}");
}

static TextList supply_table(const Fault *fault) {
    return mutator_has_tables(fault->mutator)
               ? rename_to(fault, "", part(fault, 0), mutator_name(fault->mutator, "table"))
               : prepare(fault, "CREATE TABLE {@} (a int, b text);", part(fault, 0));
}

static TextList add_column(const Fault *fault) {
    Mutator *mutator = fault->mutator;
    const PsqlStatement *statement = &fault->parse.statement;
    if (mutator_has_tables(mutator) && mutator_chance(mutator, 80))
        return rename_to(fault, "", part(fault, 0), mutator_name(mutator, "column"));
    bool subscripted =
        statement_at(statement, statement_find(statement, 0, part(fault, 0)) + 1, "[");
    return prepare(fault, "ALTER TABLE {@};",
                   arena_printf(mutator->arena, "%s ADD %s int%s", part(fault, 1), part(fault, 0),
                                subscripted ? "[]" : ""));
}

static TextList swap_column(const Fault *fault) {
    const char *hinted =
        regex_find(fault->mutator->arena, fault->error, "reference the column \"(.*?)\"");
    Mutator *mutator = fault->mutator;
    LIST_REMOVE_IF(column, &mutator->columns, g_str_has_suffix(*column, part(fault, 0)));
    /* The column is there, and cannot be seen from that place. */
    if (!hinted && strstr(fault->error, "cannot be referenced"))
        return rewrite_at(fault, blamed_token(fault), "{0|1|2}");
    return rename_to(fault, "(\\w+\\.)?", part(fault, 0), hinted ?: mutator_operand(mutator));
}

static TextList create_object(const Fault *fault) {
    return prepare(fault, "CREATE {@};",
                   arena_printf(fault->mutator->arena, "%s %s", part(fault, 0), part(fault, 1)));
}

static TextList swap_object(const Fault *fault) {
    return rename_to(fault, "", part(fault, 1),
                     mutator_name(fault->mutator, kind_after(part(fault, 0))));
}

static TextList take_new_name(const Fault *fault) {
    return rename_to(fault, "", part(fault, 0), mutator_fill(fault->mutator, "{new}", ""));
}

static TextList drop_qualifier(const Fault *fault) {
    Arena *arena = fault->mutator->arena;
    return with_text(
        fault, regex_replace_all(arena, fault->parse.statement.text,
                                 arena_printf(arena, "(?i)\\b\\Q%s\\E\\.", part(fault, 0)), ""));
}

static TextList add_qualifier(const Fault *fault) {
    Arena *arena = fault->mutator->arena;
    TextList qualifiers =
        regex_find_all(arena, fault->parse.statement.text, "\\b([a-zA-Z]\\w*)\\.");
    if (qualifiers.count == 0)
        qualifiers = fault->mutator->tables;
    return qualifiers.count > 0
               ? rewrite_at(fault, blamed_token(fault),
                            arena_printf(arena, "%s.{@}", PICK(fault->mutator, qualifiers)))
               : (TextList){0};
}

static TextList retype_blamed(const Fault *fault) {
    return give_type(fault, blamed_token(fault), part(fault, 0));
}

static TextList retype_operand(const Fault *fault) {
    int token = blamed_token(fault);
    return token < 0 ? (TextList){0} : give_type(fault, token + 1, part(fault, 0));
}

static TextList aggregate_blamed(const Fault *fault) {
    return rewrite_at(fault, blamed_token(fault), "{min|max|count}({@})");
}

static TextList simplify_blamed(const Fault *fault) {
    return rewrite_at(fault, blamed_token(fault),
                      mutator_chance(fault->mutator, 50) ? "{operand}" : "1");
}

static TextList call_properly(const Fault *fault) {
    Mutator *mutator = fault->mutator;
    const CatalogItem *picked = NULL;
    int seen = 0;
    LIST_FOREACH (function, mutator->dict->functions)
        if (strcmp(function->name, part(fault, 0)) == 0 &&
            random_below(mutator->random, ++seen) == 0)
            picked = function;
    const Phrase *phrase = expression_at(fault, blamed_token(fault));
    return picked && phrase ? with_phrase(mutator, fault->statements, fault->index, &fault->parse,
                                          phrase, mutator_call(mutator, picked))
                            : simplify_blamed(fault);
}

static TextList cascade(const Fault *fault) {
    const PsqlStatement *statement = &fault->parse.statement;
    int end = statement->tokens.count;
    return with_text(fault,
                     statement_splice(fault->mutator->arena, statement, end, end, "CASCADE"));
}

static TextList add_partition(const Fault *fault) {
    return prepare(fault, "CREATE TABLE {new} PARTITION OF {@} DEFAULT;", part(fault, 0));
}

/* The first pattern that the message matches decides. */
static const struct {
    const char *pattern;
    Repair *repair;
} REPAIRS[] = {
    {"column \"(\\w+)\" of relation \"(\\w+)\" does not exist", add_column},
    {"column \"?(?:\\w+\\.)?(\\w+)\"? (?:named in .* )?does not exist", swap_column},
    {"(?:relation|table|view) \"(\\w+)\" does not exist", supply_table},
    {"(role|schema|sequence|publication) \"(\\w+)\" does not exist", create_object},
    {"(\\w+) \"(\\w+)\" .*does not exist", swap_object},
    {"\"(\\w+)\" .*already exists", take_new_name},
    {"FROM-clause entry for table \"(\\w+)\"", drop_qualifier},
    {"column reference .* is ambiguous", add_qualifier},
    {"is of type (.*) but (?:default )?expression is", retype_blamed},
    {"must be type (.*), not type", retype_blamed},
    {"invalid input syntax for type (.*?):", retype_blamed},
    {"out of range for type (.*)", retype_blamed},
    {"types (.*) and .* cannot be matched", retype_blamed},
    {"operator (?:does not exist|is not unique): ([\\w ]*\\w) [^\\w ]", retype_operand},
    {"must appear in the GROUP BY", aggregate_blamed},
    {"function (\\w+)\\(.*\\) (?:does not exist|is not unique)", call_properly},
    {"not allowed in|cannot use|cannot cast|there is no parameter|not supported by type",
     simplify_blamed},
    {"because other objects depend", cascade},
    {"no partition of relation \"(\\w+)\" found", add_partition},
};

TextList mutator_repair(Mutator *mutator, TextList statements, int index, const char *error) {
    Fault fault = {mutator, statements, index, error,
                   .parse = mutator_parse(mutator, statements.items[index])};
    const char *message = regex_find(mutator->arena, error, "^ERROR:  (.*)");
    mutator_focus(mutator, statements.items[index]);
    for (size_t i = 0; message && fault.parse.phrases.count > 0 && i < G_N_ELEMENTS(REPAIRS); i++)
        if ((fault.parts = regex_find_all(mutator->arena, message, REPAIRS[i].pattern)).count > 0)
            return REPAIRS[i].repair(&fault);
    return (TextList){0};
}
