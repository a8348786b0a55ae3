/*
 * Finding lines whose numbers are stale. A hunk that stands whole in the file is taken where it is
 * nearest. Otherwise each line goes to the copy of its text that has most of its old neighbours
 * around it; with too few, it is not found, since a wrong line is worse than none.
 */
#include "pgcover/patch/change.h"

#include "pgcover/patch/text.h"

#include <stdlib.h>

enum {
    RADIUS = 8,           /* how far away a line is still a neighbour */
    SLACK = 3,            /* how far a neighbour may have shifted, and still count in part */
    HEAVIEST = 24,        /* the weight of a line is its length, up to this */
    ENOUGH_EVIDENCE = 10, /* more than a few braces and empty lines */
    IN_THE_DIFF = 1000,   /* the evidence of being where the diff puts the same text */
};

/* A line to be found: its text, and its number in some other version of the file. */
typedef struct {
    uint64_t hash;
    int weight;
    int line;
} Mark;

typedef LIST(Mark) MarkList;

/* The hashes of a file's lines, from 1. */
typedef struct {
    uint64_t *hashes;
    int count;
} HashedFile;

typedef struct {
    Arena *arena;
    Tree *tree;
    GHashTable *files; /* path -> HashedFile */
} Locator;

/* A comment after code may come and go. */
static Mark mark_of(const char *text, int line) {
    text += strspn(text, " \t");
    const char *comment = *text ? strstr(text + 1, "/*") : NULL;
    size_t length = comment ? (size_t)(comment - text) : strlen(text);
    return (Mark){text_hash(text, length), (int)MIN(length, HEAVIEST), line};
}

static const HashedFile *hash_file(Locator *locator, const char *path) {
    HashedFile *hashed = g_hash_table_lookup(locator->files, path);
    if (hashed)
        return hashed;
    const TreeFile *file = tree_file(locator->tree, path);
    hashed = ARENA_NEW(locator->arena, HashedFile);
    hashed->count = file ? file->lines.count : 0;
    hashed->hashes = ARENA_ARRAY(locator->arena, uint64_t, hashed->count + 1);
    for (int line = 1; line <= hashed->count; line++)
        hashed->hashes[line] = mark_of(file->lines.items[line - 1], line).hash;
    g_hash_table_insert(locator->files, (void *)path, hashed);
    return hashed;
}

static bool stands_at(const HashedFile *hashed, const Mark *mark, int line) {
    return line >= 1 && line <= hashed->count && hashed->hashes[line] == mark->hash;
}

/* How well the neighbours of marks[index] agree that it is now at `line`. */
static int evidence_for(const HashedFile *hashed, MarkList marks, int index, int line) {
    int evidence = 0;
    for (int i = MAX(index - RADIUS, 0); i <= MIN(index + RADIUS, marks.count - 1); i++) {
        const Mark *other = &marks.items[i];
        int offset = other->line - marks.items[index].line;
        if (i == index || abs(offset) > 2 * RADIUS)
            continue;
        int best = 0;
        for (int shift = -SLACK; shift <= SLACK; shift++)
            if ((offset + shift) * offset > 0 && stands_at(hashed, other, line + offset + shift))
                best = MAX(best, other->weight / (1 + abs(shift)));
        evidence += best;
    }
    return evidence;
}

/* `favoured` says for each line whether the diff adds it; it may be NULL. 0 if not found. */
static int find_mark(const HashedFile *hashed, MarkList marks, int index, const bool *favoured) {
    g_assert(marks.items && index < marks.count);
    const Mark *mark = &marks.items[index];
    int best = 0;
    int best_evidence = -1;
    int copies = 0;
    for (int line = 1; line <= hashed->count; line++) {
        if (!stands_at(hashed, mark, line))
            continue;
        copies++;
        int evidence = evidence_for(hashed, marks, index, line) +
                       (favoured && favoured[line] ? IN_THE_DIFF : 0);
        if (evidence > best_evidence ||
            (evidence == best_evidence && abs(line - mark->line) < abs(best - mark->line))) {
            best = line;
            best_evidence = evidence;
        }
    }
    bool stands_out = copies == 1 && mark->weight + best_evidence >= HEAVIEST;
    return best_evidence >= ENOUGH_EVIDENCE || stands_out ? best : 0;
}

/* Where all the marks stand in a row, nearest to `expected`; 0 if nowhere. */
static int find_whole(const HashedFile *hashed, MarkList marks, int expected) {
    int best = 0;
    for (int line = 1; line + marks.count - 1 <= hashed->count; line++) {
        int i = 0;
        while (i < marks.count && hashed->hashes[line + i] == marks.items[i].hash)
            i++;
        if (i == marks.count && (!best || abs(line - expected) < abs(best - expected)))
            best = line;
    }
    return best;
}

static void locate_diff(Locator *locator, FileDiff *file) {
    const HashedFile *hashed = hash_file(locator, file->new_path);
    int shift = 0;
    LIST_FOREACH (hunk, file->hunks) {
        MarkList marks = {0};
        LIST_FOREACH (line, hunk->lines)
            if (line->mark != '-')
                LIST_PUSH(locator->arena, &marks, mark_of(line->text, line->new_line));
        int start = marks.count > 0 ? find_whole(hashed, marks, hunk->new_start + shift) : 0;
        shift = start ? start - hunk->new_start : shift;
        LIST_FOREACH (line, hunk->lines) {
            int index = line->new_line - hunk->new_start;
            if (line->mark != '-')
                line->tree_line = start ? start + index : find_mark(hashed, marks, index, NULL);
        }
    }
}

/* Targets */

/* The targets of a diff are some of its added lines, in the same order. */
static void follow_diff(Change *change) {
    int next = 0;
    LIST_FOREACH (file, change->files)
        LIST_FOREACH (hunk, file->hunks)
            LIST_FOREACH (line, hunk->lines) {
                Target *target = next < change->targets.count ? &change->targets.items[next] : NULL;
                if (target && line->mark == '+' && target->given_line == line->new_line &&
                    g_strcmp0(target->file, file->new_path) == 0) {
                    target->line = line->tree_line;
                    next++;
                }
            }
}

static const bool *added_lines(Locator *locator, const Change *change, const char *path) {
    bool *added = ARENA_ARRAY(locator->arena, bool, hash_file(locator, path)->count + 1);
    LIST_FOREACH (file, change->files)
        if (g_strcmp0(file->new_path, path) == 0)
            LIST_FOREACH (hunk, file->hunks)
                LIST_FOREACH (line, hunk->lines)
                    added[line->tree_line] |= line->mark == '+';
    return added;
}

/* A data set numbers its targets by another version than its diff does. */
static void find_by_text(Locator *locator, Change *change) {
    Target *targets = change->targets.items;
    for (int first = 0, end = 0; first < change->targets.count; first = end) {
        const char *path = targets[first].file;
        MarkList marks = {0};
        for (; end < change->targets.count && strcmp(targets[end].file, path) == 0; end++)
            LIST_PUSH(locator->arena, &marks, mark_of(targets[end].code, targets[end].given_line));
        const HashedFile *hashed = hash_file(locator, path);
        const bool *added = added_lines(locator, change, path);
        for (int i = 0; i < marks.count; i++) {
            const Mark *mark = &marks.items[i];
            targets[first + i].line = stands_at(hashed, mark, mark->line)
                                          ? mark->line
                                          : find_mark(hashed, marks, i, added);
        }
    }
}

static void take_as_given(Arena *arena, Tree *tree, Change *change) {
    LIST_FOREACH (target, change->targets) {
        const char *text = tree_line(tree, target->file, target->given_line);
        target->line = text ? target->given_line : 0;
        target->code = text_trim(arena, text ?: "");
    }
}

void changes_locate(Arena *arena, ChangeList changes, Tree *tree) {
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    Locator locator = {scratch, tree, files};
    LIST_FOREACH (change, changes) {
        LIST_FOREACH (file, change->files)
            if (file->new_path)
                locate_diff(&locator, file);
        if (change->origin == FROM_LINES)
            take_as_given(arena, tree, change);
        else if (change->origin == FROM_DATASET)
            find_by_text(&locator, change);
        else
            follow_diff(change);
        LIST_FOREACH (target, change->targets) {
            target->class = target->line ? TARGET_NOT_EXECUTABLE : TARGET_NOT_FOUND;
            target->match = !target->line                        ? MATCH_NONE
                            : change->origin == FROM_LINES       ? MATCH_LINE
                            : target->line == target->given_line ? MATCH_EXACT
                                                                 : MATCH_MOVED;
        }
    }
}
