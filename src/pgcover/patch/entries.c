/* Which functions a statement leads to directly. */
#include "base/regex.h"
#include "pgcover/patch/symbols.h"
#include "pgcover/patch/text.h"

static const struct {
    const char *function;
    EntryKind kind;
} STAGES[] = {
    {"standard_ProcessUtility", ENTRY_UTILITY},
    {"ProcessUtilitySlow", ENTRY_UTILITY},
    {"raw_parser", ENTRY_PARSER},
    {"transformStmt", ENTRY_PARSER},
    {"QueryRewrite", ENTRY_REWRITER},
    {"standard_planner", ENTRY_PLANNER},
    {"standard_ExecutorStart", ENTRY_EXECUTOR},
    {"standard_ExecutorRun", ENTRY_EXECUTOR},
    {"standard_ExecutorFinish", ENTRY_EXECUTOR},
    {"standard_ExecutorEnd", ENTRY_EXECUTOR},
    {"ExecInitNode", ENTRY_EXECUTOR},
    {"ExecInterpExpr", ENTRY_EXECUTOR},
};

const char *entry_kind_name(EntryKind kind) {
    static const char *const names[] = {
        [ENTRY_NONE] = "none",
        [ENTRY_BUILTIN] = "SQL function",
        [ENTRY_EXTENSION] = "extension function",
        [ENTRY_UTILITY] = "utility statement",
        [ENTRY_PARSER] = "parser",
        [ENTRY_REWRITER] = "rewriter",
        [ENTRY_PLANNER] = "planner",
        [ENTRY_EXECUTOR] = "executor",
        [ENTRY_PROCESS] = "server process",
    };
    return names[kind];
}

static CodeFunction *find(CodeIndex *index, const char *name, const char *file) {
    return (CodeFunction *)code_function_named(index, name, file);
}

static void add_sql_name(CodeIndex *index, CodeFunction *function, const char *name) {
    if (!text_list_has(function->sql_names, name))
        LIST_PUSH(index->arena, &function->sql_names, arena_strdup(index->arena, name));
}

/* In each entry of pg_proc.dat, proname comes before prosrc. */
static void read_catalog(CodeIndex *index, const char *text) {
    g_autoptr(Arena) scratch = arena_new();
    TextList names = regex_find_all(scratch, text, "proname => '([^']*)(?s:.*?)prosrc => '([^']*)");
    for (int i = 0; i < names.count; i += 2) {
        CodeFunction *function = find(index, names.items[i + 1], NULL);
        if (function) {
            function->entry = ENTRY_BUILTIN;
            add_sql_name(index, function, names.items[i]);
        }
    }
}

static EntryKind kind_by_name(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(STAGES); i++)
        if (strcmp(name, STAGES[i].function) == 0)
            return STAGES[i].kind;
    /* The server looks such names up in a module that it loads. */
    if (text_after(name, "_PG_"))
        return ENTRY_EXTENSION;
    return g_str_has_suffix(name, "Main") || strcmp(name, "main") == 0 ? ENTRY_PROCESS : ENTRY_NONE;
}

void entries_mark(CodeIndex *index) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, index->symbols);
    for (void *name, *symbol; g_hash_table_iter_next(&each, &name, &symbol);)
        LIST_FOREACH (function, ((CodeSymbol *)symbol)->definitions)
            (*function)->entry = (*function)->entry ?: kind_by_name(name);
    g_autofree char *text = index_read(index, "src/include/catalog/pg_proc.dat");
    read_catalog(index, text);
}

void entries_read_script(CodeIndex *index, const char *file, const char *text) {
    g_autoptr(Arena) scratch = arena_new();
    TextList names = regex_find_all(
        scratch, text,
        "(?i)FUNCTION\\s+(\\w+)\\s*\\([^;]*?'MODULE_PATHNAME'(?:\\s*,\\s*'(\\w+)')?");
    for (int i = 0; i < names.count; i += 2) {
        const char *c_name = *names.items[i + 1] ? names.items[i + 1] : names.items[i];
        CodeFunction *function = find(index, c_name, file);
        if (function && function->entry == ENTRY_EXTENSION)
            add_sql_name(index, function, names.items[i]);
    }
}
