/* A source tree, read only: files by their relative paths, as lines, read once. */
#pragma once

#include "base/arena.h"

/* A file's contents in place of what is on disk. */
typedef struct {
    const char *path; /* relative to the tree, and within it */
    const char *text; /* NULL if the file is deleted */
    size_t size;
} OverlayFile;

typedef LIST(OverlayFile) Overlay;

typedef struct Tree Tree;

/* Nothing is read yet. Texts that the tree hands out live as long as it does. */
Tree *tree_new(Arena *parent, const char *root);

const char *tree_root(const Tree *tree);

/* From now on the tree reads as if the file were so. The disk is not touched. */
void tree_lay(Tree *tree, const OverlayFile *laid);

typedef struct {
    const char *text; /* the bytes as they are, and a zero */
    size_t size;
    TextList lines; /* valid UTF-8, without their ends; line N is items[N - 1] */
} TreeFile;

/* NULL if there is no such regular file, or the path leaves the tree. */
const TreeFile *tree_file(Tree *tree, const char *path);

/* A line, counted from 1; NULL if there is none. */
const char *tree_line(Tree *tree, const char *path, int line);

bool tree_has_folder(const Tree *tree, const char *path);

/* Whether a path is relative, not empty, and free of `..` and `.git`. */
bool path_stays_inside(const char *path);

/* Whether it is that of a C, yacc or lex file. */
bool path_is_source(const char *path);

/* Whether the file can matter to a server, unlike those of the manual and the tests. */
bool path_is_built(const char *path);

/* The module that holds a path, such as "contrib/hstore"; NULL for the core. */
const char *path_module(Arena *arena, const char *path);
