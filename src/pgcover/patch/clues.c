#include "pgcover/patch/clues.h"

#include "pgcover/patch/text.h"
#include "pgcover/patch/token.h"

static const char NOISE[] =
    "if else for while do switch case default return break goto continue sizeof const static "
    "struct void int char bool long double unsigned true false NULL _";
static const char REPORTS[] =
    "elog errmsg errmsg_internal errmsg_plural errdetail errdetail_internal errdetail_plural "
    "errhint errcontext GUC_check_errdetail GUC_check_errmsg";

const char *clue_kind_name(ClueKind kind) {
    static const char *const names[] = {
        [CLUE_NUMBER] = "number",   [CLUE_STRING] = "string",     [CLUE_CHAR] = "char",
        [CLUE_MESSAGE] = "message", [CLUE_CONSTANT] = "constant", [CLUE_NODE] = "node",
        [CLUE_CALL] = "call",       [CLUE_NAME] = "name",
    };
    return names[kind];
}

/* Strings that stand side by side are one. A zero ends the value. */
static const char *literal_value(Arena *arena, CToken token, CLexer *lexer) {
    g_autoptr(GString) value = g_string_new(NULL);
    for (;; token = c_next(lexer)) {
        c_append_unquoted(value, token.start, token.length);
        if (token.kind != C_STRING || c_peek(*lexer).kind != C_STRING)
            return text_valid(arena, value->str, strlen(value->str));
    }
}

static const char *number_value(Arena *arena, CToken token) {
    bool is_hex = token.length > 1 && g_ascii_tolower(token.start[1]) == 'x';
    while (strchr(is_hex ? "uUlL" : "uUlLfF", token.start[token.length - 1]))
        token.length--;
    return arena_strndup(arena, token.start, token.length);
}

/* The call that a token is directly within. */
typedef struct {
    CToken name;
    int argument;
} Frame;

static bool names_node(Frame frame) {
    return frame.argument == 0 ? c_is_any(frame.name, "castNode makeNode")
                               : frame.argument == 1 && c_is(frame.name, "IsA");
}

static Clue name_clue(Arena *arena, const CodeIndex *index, CToken token, CToken next,
                      Frame frame) {
    const char *name = arena_strndup(arena, token.start, token.length);
    if (c_is_any(token, NOISE))
        return (Clue){.text = ""};
    if (c_is_mark(next, "("))
        return (Clue){CLUE_CALL, name};
    if (text_after(name, "T_") || names_node(frame))
        return (Clue){CLUE_NODE, text_after(name, "T_") ?: name};
    bool in_capitals = token.length > 1 && !strpbrk(name, G_CSET_a_2_z);
    return (Clue){in_capitals || code_is_constant(index, name) ? CLUE_CONSTANT : CLUE_NAME, name};
}

static bool is_new(ClueList clues, Clue clue) {
    return *clue.text &&
           !LIST_ANY(old, clues, old->kind == clue.kind && strcmp(old->text, clue.text) == 0);
}

void clues_add(Arena *arena, const CodeIndex *index, const char *code, int line, ClueList *clues) {
    g_autoptr(Arena) scratch = arena_new();
    LIST(Frame) frames = {0};
    LIST_PUSH(scratch, &frames, (Frame){0});
    CLexer lexer = {code, line};
    CToken before = {0};
    for (CToken token; (token = c_next(&lexer)).kind != C_END; before = token) {
        Frame *frame = &frames.items[frames.count - 1];
        Clue clue = {.text = ""};
        if (token.kind == C_NAME) {
            clue = name_clue(arena, index, token, c_peek(lexer), *frame);
        } else if (token.kind == C_NUMBER) {
            clue = (Clue){CLUE_NUMBER, number_value(arena, token)};
        } else if (token.kind == C_STRING || token.kind == C_CHAR) {
            bool reported = c_is_any(frame->name, REPORTS);
            clue.kind = token.kind == C_CHAR ? CLUE_CHAR : reported ? CLUE_MESSAGE : CLUE_STRING;
            clue.text = literal_value(arena, token, &lexer);
        } else if (c_is_mark(token, "(")) {
            LIST_PUSH(scratch, &frames, (Frame){before});
        } else {
            frame->argument += c_is_mark(token, ",");
            frames.count -= c_is_mark(token, ")") && frames.count > 1;
        }
        clue.line = line;
        if (is_new(*clues, clue))
            LIST_PUSH(arena, clues, clue);
    }
}
