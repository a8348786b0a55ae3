#include "pgcover/patch/tree.h"

#include "base/regex.h"
#include "base/words.h"
#include "pgcover/patch/text.h"

struct Tree {
    Arena *arena;
    const char *root;
    GHashTable *files; /* path -> TreeFile, or NULL for one that is known to be absent */
};

Tree *tree_new(Arena *parent, const char *root) {
    Arena *arena = arena_new_child(parent);
    return ARENA_MAKE(arena, Tree, arena, arena_strdup(arena, root),
                      arena_new_table(arena, g_str_hash, g_str_equal));
}

const char *tree_root(const Tree *tree) {
    return tree->root;
}

void tree_lay(Tree *tree, const OverlayFile *laid) {
    TreeFile *file = NULL;
    if (laid->text) {
        g_autoptr(Arena) scratch = arena_new();
        file = ARENA_NEW(tree->arena, TreeFile);
        file->text = memcpy(arena_alloc(tree->arena, laid->size + 1), laid->text, laid->size);
        file->size = laid->size;
        file->lines = text_lines(tree->arena, text_valid(scratch, laid->text, laid->size));
    }
    g_hash_table_insert(tree->files, arena_strdup(tree->arena, laid->path), file);
}

const TreeFile *tree_file(Tree *tree, const char *path) {
    if (!g_hash_table_contains(tree->files, path) && path_stays_inside(path)) {
        g_autofree char *whole = g_build_filename(tree->root, path, NULL);
        g_autofree char *text = NULL;
        size_t size = 0;
        if (g_file_test(whole, G_FILE_TEST_IS_REGULAR))
            g_file_get_contents(whole, &text, &size, NULL);
        tree_lay(tree, &(OverlayFile){path, text, size});
    }
    return g_hash_table_lookup(tree->files, path);
}

const char *tree_line(Tree *tree, const char *path, int line) {
    const TreeFile *file = tree_file(tree, path);
    return file && line >= 1 && line <= file->lines.count ? file->lines.items[line - 1] : NULL;
}

bool tree_has_folder(const Tree *tree, const char *path) {
    g_autofree char *whole = g_build_filename(tree->root, path, NULL);
    return path_stays_inside(path) && g_file_test(whole, G_FILE_TEST_IS_DIR);
}

bool path_stays_inside(const char *path) {
    if (!*path || *path == '/')
        return false;
    for (const char *part = path; *part; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        if (word_n_in(part, length, ".. .git"))
            return false;
        part += length;
    }
    return true;
}

bool path_is_source(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && word_in(dot, ".c .h .y .l");
}

bool path_is_built(const char *path) {
    return !regex_matches(path, "^doc/|^src/(test|tools)/|(^|/)(expected|specs|t|test)/|\\.md$|"
                                "(^|/)(README[^/]*|meson\\.build)$");
}

const char *path_module(Arena *arena, const char *path) {
    return regex_find(arena, path, "^(?:contrib|src/pl)/[^/]*");
}
