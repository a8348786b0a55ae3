#include "pgcover/patch/context.h"

#include "base/files.h"
#include "base/regex.h"
#include "pgcover/patch/clues.h"
#include "pgcover/patch/guards.h"
#include "pgcover/patch/text.h"
#include "pgcover/patch/topics.h"

enum { CHAINS_SHOWN = 3 };

typedef struct {
    const char *text; /* "" if it cannot be read */
    COutline outline;
    bool unbuilt;
} ParsedFile;

struct CodeAnalyzer {
    Arena *arena;
    const char *root;
    CodeIndex *index;
    Clang *clang; /* may be NULL */
    const char *warning;
    TextList flags;
    GHashTable *files; /* path -> ParsedFile */
};

/* NULL if it cannot be read. */
static const char *read_text(CodeAnalyzer *analyzer, const char *path) {
    Arena *arena = analyzer->arena;
    return path_stays_inside(path) ? file_read(arena, path_join(arena, analyzer->root, path))
                                   : NULL;
}

/* Those of the build that bear on parsing: configure's -I and -D, and the tree's own folders. */
static TextList read_flags(CodeAnalyzer *analyzer) {
    static const char *const fixed[] = {"-xc", "-w", "-ferror-limit=0", "-D_GNU_SOURCE"};
    static const char *const folders[] = {"src/include", "src/interfaces/libpq", "contrib"};
    Arena *arena = analyzer->arena;
    TextList flags = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        LIST_PUSH(arena, &flags, fixed[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        LIST_PUSH(arena, &flags, arena_printf(arena, "-I%s/%s", analyzer->root, folders[i]));
    const char *makefile = read_text(analyzer, "src/Makefile.global") ?: "";
    TextList configured = regex_find_all(arena, regex_find(arena, makefile, "^CPPFLAGS =.*") ?: "",
                                         "(?<=\\s)-(?:D|I/)\\S*");
    LIST_APPEND(arena, &flags, configured);
    return flags;
}

CodeAnalyzer *analyzer_new(Arena *parent, const char *root) {
    Arena *arena = arena_new_child(parent);
    CodeAnalyzer *analyzer = ARENA_NEW(arena, CodeAnalyzer);
    Error error = {0};
    *analyzer =
        (CodeAnalyzer){.arena = arena,
                       .root = arena_strdup(arena, root),
                       .index = code_index_new(arena, root),
                       .clang = arena_own(arena, clang_load(&error), (GDestroyNotify)clang_unload),
                       .files = arena_new_table(arena, g_str_hash, g_str_equal)};
    analyzer->flags = read_flags(analyzer);
    if (!analyzer->clang)
        analyzer->warning =
            arena_printf(arena,
                         "the conditions that guard each line are not known without "
                         "libclang (%s); install the package libclang-dev",
                         error.message);
    return analyzer;
}

const char *analyzer_warning(const CodeAnalyzer *analyzer) {
    return analyzer->warning;
}

const CodeIndex *analyzer_index(const CodeAnalyzer *analyzer) {
    return analyzer->index;
}

/* Files */

/* Headers, and the C files that others include, leave the first #include to those. */
static bool stands_alone(const char *path, const char *text) {
    return g_str_has_suffix(path, ".c") &&
           (strstr(text, "#include \"postgres") || strstr(text, "#include \"c.h\""));
}

static bool has_object(const char *path) {
    static const char *const endings[] = {".o", ".gcno", "_srv.o"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *object =
            g_strdup_printf("%.*s%s", (int)strlen(path) - 2, path, endings[i]);
        if (g_file_test(object, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

static const ParsedFile *parse_file(CodeAnalyzer *analyzer, const char *path) {
    Arena *arena = analyzer->arena;
    ParsedFile *file = g_hash_table_lookup(analyzer->files, path);
    if (file)
        return file;
    file = ARENA_NEW(arena, ParsedFile);
    g_hash_table_insert(analyzer->files, arena_strdup(arena, path), file);
    file->text = read_text(analyzer, path) ?: "";
    g_autofree char *whole = g_build_filename(analyzer->root, path, NULL);
    bool alone = stands_alone(path, file->text);
    file->unbuilt = alone && !has_object(whole);
    if (!analyzer->clang || !*file->text ||
        !(g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".h")))
        return file;

    TextList flags = analyzer->flags;
    LIST_KEEP(arena, &flags);
    if (!alone)
        LIST_PUSH(arena, &flags, "--include=postgres.h");
    file->outline = outline_parse(arena, analyzer->clang, whole, file->text, flags);
    /* Which of its #ifs hold is then up to each file that includes it. */
    if (!alone)
        file->outline.skipped.count = 0;
    return file;
}

/* The end of the text if it has fewer lines. */
static const char *line_start(const char *text, int line) {
    for (; line > 1 && *text; line--) {
        text = strchrnul(text, '\n');
        text += *text != '\0';
    }
    return text;
}

/* Lines */

static bool is_skipped(IntList skipped, int line) {
    for (int i = 0; i < skipped.count; i += 2)
        if (skipped.items[i] < line && line < skipped.items[i + 1])
            return true;
    return false;
}

TargetContext context_of_line(Arena *arena, CodeAnalyzer *analyzer, const char *file, int line) {
    const ParsedFile *parsed = parse_file(analyzer, file);
    LineGuards found = guards_of_line(arena, &parsed->outline, line);
    TargetContext context = {.function = code_function_at(analyzer->index, file, line),
                             .guards = found.guards,
                             .inactive = is_skipped(parsed->outline.skipped, line),
                             .unbuilt = parsed->unbuilt};
    if (!found.statement) {
        const char *start = line_start(parsed->text, line);
        found.statement = arena_strndup(arena, start, strcspn(start, "\n"));
    }
    clues_add(arena, analyzer->index, found.statement, line, &context.clues);
    for (int i = context.guards.count - 1; i >= 0; i--) {
        const CodeGuard *guard = &context.guards.items[i];
        LIST_FOREACH (label, guard->labels)
            clues_add(arena, analyzer->index, *label, guard->line, &context.clues);
        clues_add(arena, analyzer->index, guard->text, guard->line, &context.clues);
    }
    return context;
}

/* Comments */

/* The words of the comment from `start` to `end`, less its stars, rules and small print. */
static const char *comment_words(Arena *arena, const char *start, const char *end) {
    TextList lines = text_lines(arena, text_valid(arena, start + 2, MAX(end - start - 2, 0)));
    g_autoptr(GString) words = g_string_new(NULL);
    bool in_small_print = false;
    LIST_FOREACH (line, lines) {
        const char *text = *line + strspn(*line, " \t*");
        bool is_blank = !text[strspn(text, "-=* \t")];
        bool is_file_name = !strchr(text, ' ') && path_is_source(text);
        in_small_print = !is_blank && (in_small_print || strstr(text, "Copyright (c)") ||
                                       text_after(text, "IDENTIFICATION"));
        if (!is_blank && !is_file_name && !in_small_print)
            g_string_append_printf(words, "%s\n", text_on_one_line(arena, text, strlen(text)));
        else if (!g_str_has_suffix(words->str, "\n\n"))
            g_string_append_c(words, '\n');
    }
    return text_trim(arena, words->str);
}

static const char *file_comment(Arena *arena, const char *text) {
    const char *end = text_after(text, "/*") ? strstr(text, "*/") : NULL;
    return end ? comment_words(arena, text, end) : "";
}

static const char *comment_above(Arena *arena, const char *text, int line) {
    const char *end = line_start(text, line);
    while (end > text && g_ascii_isspace(end[-1]))
        end--;
    if (end - text < 4 || !text_after(end - 2, "*/"))
        return "";
    const char *start = g_strrstr_len(text, end - text, "\n/*");
    return start && strstr(start, "*/") == end - 2 ? comment_words(arena, start + 1, end - 2) : "";
}

/* Changes */

static GroupContext context_of_group(Arena *arena, CodeAnalyzer *analyzer, const TargetGroup *group,
                                     const TargetContext *targets) {
    const char *text = parse_file(analyzer, group->file)->text;
    GroupContext context = {module_of_file(arena, group->file), file_comment(arena, text)};
    const CodeFunction *last = NULL;
    LIST_FOREACH (index, group->targets) {
        const CodeFunction *function = targets[*index].function;
        if (function && function != last)
            LIST_PUSH(arena, &context.functions,
                      (FunctionContext){function, comment_above(arena, text, function->first_line),
                                        code_chains(arena, function, CHAINS_SHOWN)});
        last = function ?: last;
    }
    return context;
}

ChangeContext context_of_change(Arena *arena, CodeAnalyzer *analyzer, Change *change) {
    ChangeContext context = {ARENA_ARRAY(arena, TargetContext, change->targets.count),
                             ARENA_ARRAY(arena, GroupContext, change->groups.count),
                             features_of_change(arena, change)};
    for (int i = 0; i < change->targets.count; i++) {
        Target *target = &change->targets.items[i];
        if (target->line == 0)
            continue;
        context.targets[i] = context_of_line(arena, analyzer, target->file, target->line);
        if ((context.targets[i].inactive || context.targets[i].unbuilt) &&
            target->class != TARGET_EXECUTABLE)
            target->class = TARGET_NOT_COMPILED;
    }
    for (int i = 0; i < change->groups.count; i++)
        context.groups[i] =
            context_of_group(arena, analyzer, &change->groups.items[i], context.targets);
    return context;
}
