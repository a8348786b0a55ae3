/* Finds what a file defines and which names each definition uses, by the shape of its tokens. */
#include "pgcover/patch/symbols.h"
#include "pgcover/patch/text.h"

enum { LONGEST_NAME = 127, DEEPEST_IF = 32 };

typedef struct {
    CodeIndex *index;
    const char *file;
    const char *text;
    FunctionList *functions;
    CLexer lexer;
    const CodeFunction *user; /* whose body is being read, if any */
    int depth;                /* of braces */
    int depths[DEEPEST_IF];   /* what it was at each #if that is open */
    int open_ifs;
    LIST(CodeSymbol *) exported; /* by PG_FUNCTION_INFO_V1 */
} Scanner;

CodeSymbol *symbol_of(CodeIndex *index, CToken token) {
    char name[LONGEST_NAME + 1];
    int length = MIN(token.length, LONGEST_NAME);
    memcpy(name, token.start, length);
    name[length] = '\0';
    CodeSymbol *symbol = g_hash_table_lookup(index->symbols, name);
    if (!symbol) {
        symbol = ARENA_NEW(index->arena, CodeSymbol);
        symbol->name = arena_strdup(index->arena, name);
        g_hash_table_insert(index->symbols, (void *)symbol->name, symbol);
    }
    return symbol;
}

static CodeFunction *define(Scanner *scanner, CToken name, CodeFunction shape) {
    Arena *arena = scanner->index->arena;
    CodeSymbol *symbol = symbol_of(scanner->index, name);
    CodeFunction *function = arena_copy(arena, &shape, sizeof shape);
    function->name = symbol->name;
    function->file = scanner->file;
    LIST_PUSH(arena, &symbol->definitions, function);
    LIST_PUSH(arena, scanner->functions, function);
    return function;
}

/* Uses */

/* The last three tokens of a definition. */
typedef struct {
    CToken before;
    CToken token;
    CToken after;
} Window;

/* Moves the window on, and judges the token that is then in its middle. */
static void note_use(Scanner *scanner, const CodeFunction *user, Window *window, CToken next) {
    *window = (Window){window->token, window->after, next};
    CToken before = window->before;
    if (window->token.kind != C_NAME || c_is_mark(before, ".") || c_is(before, "->"))
        return;
    bool called = c_is_mark(next, "(");
    bool declared = before.kind == C_NAME ? !c_is_any(before, "return else case do")
                                          : !called && c_is_mark(before, "*");
    if (!called && !declared && !c_is_mark(next, ",;)}:[.") && next.kind != C_DIRECTIVE_END)
        return;
    CodeSymbol *symbol = symbol_of(scanner->index, window->token);
    if (declared && !called) {
        symbol->hidden_in = user;
    } else if (!declared && symbol->hidden_in != user) {
        SymbolUse use = {symbol, {user, window->token.line, !called}};
        g_array_append_val(scanner->index->uses, use);
    }
}

/* Directives */

static void read_define(Scanner *scanner) {
    CToken name = c_next(&scanner->lexer);
    if (name.kind != C_NAME)
        return;
    if (*scanner->lexer.at != '(') {
        CodeSymbol *symbol = symbol_of(scanner->index, name);
        symbol->is_constant = true;
        symbol->definition = arena_strndup(scanner->index->arena, scanner->lexer.at,
                                           strcspn(scanner->lexer.at, "\n"));
        return;
    }
    CodeFunction *macro =
        define(scanner, name,
               (CodeFunction){.first_line = name.line, .kind = CODE_MACRO, .is_static = true});
    Window window = {0};
    bool in_parameters = true;
    while (scanner->lexer.in_directive && *scanner->lexer.at) {
        CToken token = c_next(&scanner->lexer);
        if (!in_parameters)
            note_use(scanner, macro, &window, token);
        else if (token.kind == C_NAME)
            symbol_of(scanner->index, token)->hidden_in = macro;
        in_parameters = in_parameters && !c_is_mark(token, ")");
        macro->last_line = token.line;
    }
}

/* A table may take its rows from a header, as that of the WAL's resource managers does. */
static void read_included_rows(Scanner *scanner, CToken name) {
    g_autofree char *path = g_strdup_printf("src/include/%.*s", name.length - 2, name.start + 1);
    g_autofree char *text = index_read(scanner->index, path);
    Window window = {0};
    CLexer lexer = {text};
    for (CToken token; (token = c_next(&lexer)).kind != C_END;) {
        token.line = name.line;
        note_use(scanner, scanner->user, &window, token);
    }
}

/* Each arm of an #if starts at the same depth, though each may open the same brace. */
static void read_directive(Scanner *scanner) {
    CToken word = c_next(&scanner->lexer);
    int top = CLAMP(scanner->open_ifs, 1, DEEPEST_IF) - 1;
    if (c_is(word, "define")) {
        read_define(scanner);
    } else if (c_is(word, "include") && scanner->user && c_peek(scanner->lexer).length > 2) {
        read_included_rows(scanner, c_next(&scanner->lexer));
    } else if (text_after(word.start, "if")) {
        top = MIN(scanner->open_ifs, DEEPEST_IF - 1);
        scanner->depths[top] = scanner->depth;
        scanner->open_ifs++;
    } else if (text_after(word.start, "el") && scanner->depths[top] > 0) {
        scanner->depth = scanner->depths[top];
    } else if (c_is(word, "endif") && scanner->open_ifs > 0) {
        scanner->open_ifs--;
    }
    while (scanner->lexer.in_directive && *scanner->lexer.at)
        c_next(&scanner->lexer);
}

static CToken next_token(Scanner *scanner) {
    CToken token;
    while ((token = c_next(&scanner->lexer)).kind == C_DIRECTIVE)
        read_directive(scanner);
    return token;
}

/* Definitions */

static bool starts_line(const Scanner *scanner, CToken token) {
    return token.start == scanner->text || token.start[-1] == '\n';
}

/* Up to the brace that closes the one just read. `user` is NULL in a type. Returns its line. */
static int read_body(Scanner *scanner, const CodeFunction *user, bool is_enum) {
    Window window = {0};
    CToken token = {0};
    bool expects_constant = is_enum;
    scanner->user = user;
    for (scanner->depth = 1; scanner->depth > 0 && (token = next_token(scanner)).kind != C_END;) {
        if (c_is_mark(token, "{}"))
            scanner->depth += c_nesting(token);
        if (user)
            note_use(scanner, user, &window, token);
        if (expects_constant && token.kind == C_NAME)
            symbol_of(scanner->index, token)->is_constant = true;
        expects_constant = is_enum && c_is_mark(token, ",");
    }
    scanner->depth = 0;
    scanner->user = NULL;
    return token.line;
}

/* What has been read of a declaration at file level. */
typedef struct {
    int first_line;
    CToken name; /* the last outside brackets */
    CLexer parameters;
    int brackets;
    bool is_static;
    bool is_enum;
} Head;

static void read_definition(Scanner *scanner, const Head *head, CToken before) {
    bool is_function = c_is_mark(before, ")");
    if (head->name.kind != C_NAME || !(is_function || c_is_mark(before, "="))) {
        read_body(scanner, NULL, head->is_enum);
        return;
    }
    CodeFunction *function = define(scanner, head->name,
                                    (CodeFunction){.first_line = head->first_line,
                                                   .kind = is_function ? CODE_FUNCTION : CODE_TABLE,
                                                   .is_static = head->is_static});
    Window window = {0};
    for (CLexer lexer = head->parameters; is_function && lexer.at <= before.start;)
        note_use(scanner, function, &window, c_next(&lexer));
    function->last_line = read_body(scanner, function, false);
}

static void extend_head(Scanner *scanner, Head *head, CToken token) {
    head->first_line = head->first_line ?: token.line;
    head->brackets = MAX(head->brackets + c_nesting(token), 0);
    if (token.kind != C_NAME)
        return;
    if (head->brackets > 0) {
        if (c_is(head->name, "PG_FUNCTION_INFO_V1"))
            LIST_PUSH(scanner->index->arena, &scanner->exported, symbol_of(scanner->index, token));
        return;
    }
    head->name = token;
    head->parameters = scanner->lexer;
    head->is_static = head->is_static || c_is(token, "static");
    head->is_enum = head->is_enum || c_is(token, "enum");
}

/* Grammars and scanners */

/* The function that bison or flex makes of the rules, such as base_yyparse. */
static CToken generated_name(const Scanner *scanner) {
    const char *option = strstr(scanner->text, "prefix=\"");
    const char *prefix = option ? strchr(option, '"') + 1 : "yy";
    const char *name =
        arena_printf(scanner->index->arena, "%.*s%s", (int)strcspn(prefix, "\"\n"), prefix,
                     g_str_has_suffix(scanner->file, ".y") ? "parse" : "lex");
    return (CToken){C_NAME, name, (int)strlen(name)};
}

static bool is_section_mark(const Scanner *scanner, CToken token) {
    return text_after(token.start, "%%") && starts_line(scanner, token);
}

static void read_rules(Scanner *scanner, CToken mark) {
    CodeFunction *rules =
        define(scanner, generated_name(scanner), (CodeFunction){.first_line = mark.line});
    Window window = {0};
    CToken token;
    while ((token = next_token(scanner)).kind != C_END && !is_section_mark(scanner, token))
        note_use(scanner, rules, &window, token);
    rules->last_line = token.line;
    next_token(scanner);
}

void scan_source(CodeIndex *index, const char *file, const char *text) {
    Scanner scanner = {index, file, text, ARENA_NEW(index->arena, FunctionList), {text, 1}};
    g_hash_table_insert(index->files, (void *)file, scanner.functions);
    Head head = {0};
    CToken before = {0};
    for (CToken token; (token = next_token(&scanner)).kind != C_END; before = token) {
        /* Neither `extern "C" {` nor a grammar's `%{` starts a body. */
        if (c_is_mark(token, "{") && before.kind != C_STRING && !c_is_mark(before, "%"))
            read_definition(&scanner, &head, before);
        else if (is_section_mark(&scanner, token))
            read_rules(&scanner, token);
        else if (!c_is_mark(token, ";{}")) {
            extend_head(&scanner, &head, token);
            continue;
        }
        head = (Head){0};
    }
    LIST_FOREACH (symbol, scanner.exported)
        LIST_FOREACH (function, (*symbol)->definitions)
            if ((*function)->file == file)
                (*function)->entry = ENTRY_EXTENSION;
}
