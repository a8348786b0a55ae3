#include "patch/context.h"

#include "base/files.h"
#include "patch/clues.h"
#include "patch/guards.h"
#include "patch/text.h"
#include "patch/topics.h"

#include <string.h>

enum { CHAINS_SHOWN = 3 };

typedef struct {
    const char *text; /* "" if it cannot be read */
    Outline outline;
    bool unbuilt;
} Surveyed;

struct Surveyor {
    Arena *arena;
    const char *root;
    CodeIndex *index;
    Clang *clang; /* may be NULL */
    const char *warning;
    TextList flags;
    GHashTable *files; /* path -> Surveyed */
};

/* NULL if it cannot be read. */
static const char *read_text(Surveyor *surveyor, const char *path) {
    Arena *arena = surveyor->arena;
    return path_stays_inside(path) ? file_read(arena, path_join(arena, surveyor->root, path))
                                   : NULL;
}

/* Those of the build that bear on parsing: configure's -I and -D, and the tree's own folders. */
static TextList read_flags(Surveyor *surveyor) {
    static const char *const fixed[] = {"-xc", "-w", "-ferror-limit=0", "-D_GNU_SOURCE"};
    static const char *const folders[] = {"src/include", "src/interfaces/libpq", "contrib"};
    Arena *arena = surveyor->arena;
    TextList flags = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        LIST_PUSH(arena, &flags, fixed[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        LIST_PUSH(arena, &flags, arena_printf(arena, "-I%s/%s", surveyor->root, folders[i]));
    const char *setting = strstr(read_text(surveyor, "src/Makefile.global") ?: "", "\nCPPFLAGS =");
    g_auto(GStrv) words = g_strsplit_set(
        setting ? arena_strndup(arena, setting + 1, strcspn(setting + 1, "\n")) : "", " \t", -1);
    for (char **word = words; *word; word++)
        if (text_after(*word, "-D") || text_after(*word, "-I/"))
            LIST_PUSH(arena, &flags, arena_strdup(arena, *word));
    return flags;
}

Surveyor *surveyor_new(const char *root) {
    Arena *arena = arena_new();
    Surveyor *surveyor = ARENA_NEW(arena, Surveyor);
    Error error = {0};
    *surveyor = (Surveyor){.arena = arena,
                           .root = arena_strdup(arena, root),
                           .index = code_index_new(root),
                           .clang = clang_load(&error),
                           .files = g_hash_table_new(g_str_hash, g_str_equal)};
    surveyor->flags = read_flags(surveyor);
    if (!surveyor->clang)
        surveyor->warning =
            arena_printf(arena,
                         "the conditions that guard each line are not known without "
                         "libclang (%s); install the package libclang-dev",
                         error.message);
    return surveyor;
}

void surveyor_free(Surveyor *surveyor) {
    if (!surveyor)
        return;
    g_hash_table_unref(surveyor->files);
    clang_unload(surveyor->clang);
    code_index_free(surveyor->index);
    arena_free(surveyor->arena);
}

const char *surveyor_warning(const Surveyor *surveyor) {
    return surveyor->warning;
}

const CodeIndex *surveyor_index(const Surveyor *surveyor) {
    return surveyor->index;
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

static const Surveyed *survey(Surveyor *surveyor, const char *path) {
    Arena *arena = surveyor->arena;
    Surveyed *file = g_hash_table_lookup(surveyor->files, path);
    if (file)
        return file;
    file = ARENA_NEW(arena, Surveyed);
    g_hash_table_insert(surveyor->files, arena_strdup(arena, path), file);
    file->text = read_text(surveyor, path) ?: "";
    g_autofree char *whole = g_build_filename(surveyor->root, path, NULL);
    bool alone = stands_alone(path, file->text);
    file->unbuilt = alone && !has_object(whole);
    if (!surveyor->clang || !*file->text ||
        !(g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".h")))
        return file;

    TextList flags = {0};
    LIST_FOREACH (flag, surveyor->flags)
        LIST_PUSH(arena, &flags, *flag);
    if (!alone)
        LIST_PUSH(arena, &flags, "--include=postgres.h");
    file->outline = outline_parse(arena, surveyor->clang, whole, file->text, flags);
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

TargetContext context_of_line(Arena *arena, Surveyor *surveyor, const char *file, int line) {
    const Surveyed *surveyed = survey(surveyor, file);
    Approach approach = guards_of_line(arena, &surveyed->outline, line);
    TargetContext context = {.function = code_function_at(surveyor->index, file, line),
                             .guards = approach.guards,
                             .inactive = is_skipped(surveyed->outline.skipped, line),
                             .unbuilt = surveyed->unbuilt};
    if (!approach.statement) {
        const char *start = line_start(surveyed->text, line);
        approach.statement = arena_strndup(arena, start, strcspn(start, "\n"));
    }
    clues_add(arena, surveyor->index, approach.statement, line, &context.clues);
    for (int i = context.guards.count - 1; i >= 0; i--) {
        const Guard *guard = &context.guards.items[i];
        LIST_FOREACH (label, guard->labels)
            clues_add(arena, surveyor->index, *label, guard->line, &context.clues);
        clues_add(arena, surveyor->index, guard->text, guard->line, &context.clues);
    }
    return context;
}

/* Comments */

/* The words of the comment from `start` to `end`, less its stars, rules and small print. */
static const char *comment_words(Arena *arena, const char *start, const char *end) {
    TextList lines = text_lines(arena, text_mend(arena, start + 2, MAX(end - start - 2, 0)));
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

static GroupContext context_of_group(Arena *arena, Surveyor *surveyor, const Group *group,
                                     const TargetContext *targets) {
    const char *text = survey(surveyor, group->file)->text;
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

ChangeContext context_of_change(Arena *arena, Surveyor *surveyor, Change *change) {
    ChangeContext context = {ARENA_ARRAY(arena, TargetContext, change->targets.count),
                             ARENA_ARRAY(arena, GroupContext, change->groups.count),
                             features_of_change(arena, change)};
    for (int i = 0; i < change->targets.count; i++) {
        Target *target = &change->targets.items[i];
        if (target->line == 0)
            continue;
        context.targets[i] = context_of_line(arena, surveyor, target->file, target->line);
        if ((context.targets[i].inactive || context.targets[i].unbuilt) &&
            target->class != TARGET_EXECUTABLE)
            target->class = TARGET_NOT_COMPILED;
    }
    for (int i = 0; i < change->groups.count; i++)
        context.groups[i] =
            context_of_group(arena, surveyor, &change->groups.items[i], context.targets);
    return context;
}
