/* Text is only ever inserted, within a line, so that lines keep their numbers. */
#include "pgcover/patch/mutants.h"

#include "base/regex.h"
#include "pgcover/patch/token.h"

/* Leaving these out changes nothing that a test could see, or does not compile. */
static const char NEVER_LEFT_OUT[] =
    "^(Assert|StaticAssert|CHECK_FOR_|PG_|pg_unreachable|pfree|list_free|bms_free|heap_freetuple|"
    "va_|LOCAL_FCINFO|[A-Z_]+_DECL|return$|break$|continue$|goto$)";

typedef struct {
    Arena *arena;
    const char *file;
    IntList lines;
    const char *variable;
    SourceMutantList *mutants;
    const char *copied; /* up to here */
    GString *out;
} Writer;

/* Tokens from `first` up to `end`. */
typedef struct {
    const CToken *first;
    const CToken *end;
} Stretch;

static const char *end_of(Stretch stretch) {
    return stretch.end[-1].start + stretch.end[-1].length;
}

static const char *text_of(Arena *arena, Stretch stretch) {
    return c_text(arena, (CLexer){stretch.first->start}, end_of(stretch));
}

/* The first of its lines that is to be mutated; 0 if none is. */
static int wanted_line(const Writer *writer, Stretch stretch) {
    const CToken *token = ARRAY_FIND(each, stretch.first, stretch.end - stretch.first,
                                     LIST_HAS(writer->lines, each->line));
    return token ? token->line : 0;
}

static void insert(Writer *writer, const char *place, const char *text) {
    g_string_append(g_string_append_len(writer->out, writer->copied, place - writer->copied), text);
    writer->copied = place;
}

/* Gives the test for the new mutant. */
static const char *add_mutant(const Writer *writer, int line, const char *edit) {
    LIST_PUSH(writer->arena, writer->mutants, (SourceMutant){writer->file, line, edit});
    return arena_printf(writer->arena, "%s == %d", writer->variable, writer->mutants->count);
}

/* The first of these tokens that is in no bracket; `end` if there is none. */
static const CToken *find_outer(Stretch stretch, const char *spellings) {
    const CToken *token = stretch.first;
    for (int depth = 0; token < stretch.end && (depth > 0 || !c_is_any(*token, spellings)); token++)
        depth += c_nesting(*token);
    return token;
}

/* `a <= b` for `a < b`, and so on; NULL if it is no such comparison. */
static const char *with_other_bound(Arena *arena, Stretch operand) {
    const CToken *sign = find_outer(operand, "< >");
    if (sign == operand.first || operand.end - sign < 2 || c_is_mark(sign[1], "<>") ||
        find_outer(operand, "?") < operand.end)
        return NULL;
    bool inclusive = c_is_mark(sign[1], "=");
    return arena_printf(arena, "%s %c%s %s", text_of(arena, (Stretch){operand.first, sign}),
                        *sign->start, inclusive ? "" : "=",
                        text_of(arena, (Stretch){sign + 1 + inclusive, operand.end}));
}

static void mutate_operand(Writer *writer, Stretch operand) {
    Arena *arena = writer->arena;
    int line = wanted_line(writer, operand);
    if (line == 0)
        return;
    const char *text = text_of(arena, operand);
    const char *const others[] = {"true", "false", with_other_bound(arena, operand)};
    insert(writer, operand.first->start, "(");
    for (size_t i = 0; i < G_N_ELEMENTS(others) && others[i]; i++) {
        const char *test =
            add_mutant(writer, line, arena_printf(arena, "`%s` becomes `%s`", text, others[i]));
        insert(writer, operand.first->start,
               arena_printf(arena, "%s ? !!(%s) : ", test, others[i]));
    }
    insert(writer, operand.first->start, "!!(");
    insert(writer, end_of(operand), "))");
}

static void mutate_condition(Writer *writer, Stretch condition) {
    bool whole = find_outer(condition, "? ,") < condition.end;
    while (condition.first < condition.end) {
        const CToken *end = whole ? condition.end : find_outer(condition, "&& ||");
        mutate_operand(writer, (Stretch){condition.first, end});
        condition.first = end + 1;
    }
}

/* A call or an assignment, and no declaration. */
static bool has_an_effect(Arena *arena, Stretch statement) {
    const CToken *first = statement.first;
    return statement.end - first > 2 &&
           (c_is_mark(*first, "*(") ||
            (first->kind == C_NAME && c_is_any(first[1], "( = -> . [ + - | &"))) &&
           !regex_matches(arena_strndup(arena, first->start, first->length), NEVER_LEFT_OUT);
}

static void mutate_statement(Writer *writer, Stretch statement) {
    Arena *arena = writer->arena;
    const CToken *first = statement.first;
    int line = wanted_line(writer, statement);
    if (line == 0)
        return;
    const char *text = text_of(arena, statement);
    if (c_is(*first, "return") && statement.end - first == 2 && c_is_any(first[1], "true false")) {
        const char *test =
            add_mutant(writer, line, arena_printf(arena, "`%s` returns the opposite", text));
        insert(writer, first[1].start, arena_printf(arena, "(%s) != ", test));
    } else if (has_an_effect(arena, statement)) {
        const char *test = add_mutant(writer, line, arena_printf(arena, "`%s` is left out", text));
        insert(writer, first->start, arena_printf(arena, "if (%s) {} else ", test));
    }
}

/* Reads a label, the head of a compound statement or a simple statement, and gives what follows. */
static const CToken *read_step(Writer *writer, Stretch rest) {
    const CToken *first = rest.first;
    if (c_is_any(*first, "{ } ; else do"))
        return first + 1;
    if (c_is_any(*first, "case default") || (rest.end - first > 1 && c_is(first[1], ":")))
        return find_outer(rest, ":") + 1;
    if (c_is_any(*first, "if while for switch") && rest.end - first > 2) {
        Stretch inside = {first + 2, find_outer((Stretch){first + 2, rest.end}, ")")};
        if (c_is(*first, "if"))
            mutate_condition(writer, inside);
        return inside.end + 1;
    }
    const CToken *end = find_outer(rest, "; { } if");
    if (end < rest.end && c_is(*end, ";"))
        mutate_statement(writer, (Stretch){first, end});
    return MAX(end, first + 1);
}

OverlayFile mutants_write(Arena *arena, Tree *tree, const char *file, IntList lines,
                          const char *variable, SourceMutantList *mutants) {
    const char *text = tree_file(tree, file)->text;
    g_autoptr(Arena) scratch = arena_new();
    LIST(CToken) tokens = {0};
    CLexer lexer = {text, 1};
    for (CToken token; (token = c_next(&lexer)).kind != C_END;)
        if (!lexer.in_directive && token.kind != C_DIRECTIVE_END)
            LIST_PUSH(scratch, &tokens, token);
    g_autoptr(GString) out = g_string_new(NULL);
    Writer writer = {arena, file, lines, variable, mutants, text, out};
    g_string_printf(out, "extern int %s;\n#line 1\n", variable);
    for (Stretch rest = {tokens.items, tokens.items + tokens.count}; rest.first < rest.end;)
        rest.first = read_step(&writer, rest);
    g_string_append(out, writer.copied);
    return (OverlayFile){file, arena_strdup(arena, out->str), out->len};
}
