#include "patch/overlay.h"

#include "patch/apply.h"

#include <string.h>

/* The tree with edits on top. The last edit of a file counts. */
typedef struct {
    Arena *arena;
    Tree *tree;
    Overlay edits;
} Draft;

typedef struct {
    const char *obstacle; /* NULL if the change fits */
    int64_t evidence;
} Trial;

typedef enum { CHANGE_ABSENT, CHANGE_PRESENT, CHANGE_MISFIT } Presence;

static OverlayFile read_disk(Tree *tree, const char *path) {
    const TreeFile *file = tree_file(tree, path);
    return file ? (OverlayFile){path, file->text, file->size} : (OverlayFile){path};
}

static OverlayFile read_draft(const Draft *draft, const char *path) {
    for (int i = draft->edits.count - 1; i >= 0; i--)
        if (strcmp(draft->edits.items[i].path, path) == 0)
            return draft->edits.items[i];
    return read_disk(draft->tree, path);
}

static Trial apply_file(Draft *draft, const FileDiff *file, bool backwards, Strictness strictness) {
    Arena *arena = draft->arena;
    const char *from = backwards ? file->new_path : file->old_path;
    const char *to = backwards ? (file->copied ? NULL : file->old_path) : file->new_path;
    bool moves = g_strcmp0(from, to) != 0;
    OverlayFile before = from ? read_draft(draft, from) : (OverlayFile){.text = ""};
    if (!before.text)
        return (Trial){arena_printf(arena, "the tree has no %s", from)};
    if (to && moves && read_draft(draft, to).text)
        return (Trial){arena_printf(arena, "the tree already has another %s", to)};

    Applied after = hunks_apply(arena, file, before.text, before.size, backwards, strictness);
    if (!after.text)
        return (Trial){arena_printf(arena, "%s does not have the lines of the hunk at line %d",
                                    from ?: to, after.misfit->old_start)};
    if (!to && !file->copied && after.size > 0 && file->hunks.count > 0)
        return (Trial){arena_printf(arena, "%s has more lines than the patch deletes", from)};
    if (from && moves && (backwards || !file->copied))
        LIST_PUSH(arena, &draft->edits, (OverlayFile){from});
    if (to)
        LIST_PUSH(arena, &draft->edits, (OverlayFile){to, after.text, after.size});
    return (Trial){NULL, after.evidence};
}

static Trial apply_change(Draft *draft, const Change *change, bool backwards,
                          Strictness strictness) {
    Trial whole = {0};
    for (int i = 0; i < change->files.count && !whole.obstacle; i++) {
        const FileDiff *file = &change->files.items[backwards ? change->files.count - 1 - i : i];
        Trial trial = file->binary ? (Trial){0} : apply_file(draft, file, backwards, strictness);
        whole = (Trial){trial.obstacle, whole.evidence + trial.evidence};
    }
    return whole;
}

/* On a copy of the draft. */
static Trial try_change(const Draft *draft, const Change *change, bool backwards,
                        Strictness strictness) {
    g_autoptr(Arena) scratch = arena_new();
    Draft copy = {scratch, draft->tree};
    LIST_FOREACH (edit, draft->edits)
        LIST_PUSH(scratch, &copy.edits, *edit);
    Trial trial = apply_change(&copy, change, backwards, strictness);
    trial.obstacle = trial.obstacle ? arena_strdup(draft->arena, trial.obstacle) : NULL;
    return trial;
}

/* An addition at the end of a file fits both ways: then the way that matches more lines is right.
 */
static Presence find_presence(const Draft *draft, const Change *change, Strictness *strictness) {
    for (*strictness = 0; *strictness < FIT_COUNT; ++*strictness) {
        Trial forwards = try_change(draft, change, false, *strictness);
        Trial backwards = try_change(draft, change, true, *strictness);
        if (!backwards.obstacle && (forwards.obstacle || backwards.evidence >= forwards.evidence))
            return CHANGE_PRESENT;
        if (!forwards.obstacle)
            return CHANGE_ABSENT;
    }
    return CHANGE_MISFIT;
}

static bool is_exempt(const Change *change) {
    return change->in_history || change->origin == FROM_DATASET || change->origin == FROM_LINES;
}

/* Later changes may rewrite the lines of earlier ones, so a series is undone from its end. */
static bool series_is_present(Tree *tree, ChangeList changes, int count) {
    g_autoptr(Arena) arena = arena_new();
    Draft draft = {arena, tree};
    for (int i = count - 1; i >= 0; i--) {
        Strictness strictness = FIT_EXACT;
        if (is_exempt(&changes.items[i]))
            continue;
        if (find_presence(&draft, &changes.items[i], &strictness) != CHANGE_PRESENT)
            return false;
        apply_change(&draft, &changes.items[i], true, strictness);
    }
    return true;
}

static bool refuse(const Draft *draft, const Change *change, Error *error) {
    error_set(error, ERROR_INPUT, "\"%.80s\" is not in %s and does not apply to it: %s",
              *change->subject ? change->subject : change->given_id, tree_root(draft->tree),
              try_change(draft, change, false, FIT_FUZZY).obstacle);
    return error_hint(error,
                      "give the tree that the patch was made for, with all of the patch "
                      "applied or none of it, and a series oldest first (git log --reverse)");
}

static void lay_edits(Arena *arena, const Draft *draft, Overlay *overlay) {
    LIST_FOREACH (edit, draft->edits) {
        OverlayFile file = read_draft(draft, edit->path);
        OverlayFile laid = read_disk(draft->tree, edit->path);
        if (file.text && laid.text
                ? file.size == laid.size && memcmp(file.text, laid.text, file.size) == 0
                : file.text == laid.text)
            continue;
        file.text = file.text ? arena_copy(arena, file.text, file.size + 1) : NULL;
        tree_lay(draft->tree, &file);
        LIST_PUSH(arena, overlay, file);
    }
}

bool overlay_plan(Arena *arena, ChangeList changes, Tree *tree, Overlay *overlay, Error *error) {
    int present = changes.count;
    while (present > 0 && !series_is_present(tree, changes, present))
        present--;

    g_autoptr(Arena) scratch = arena_new();
    Draft draft = {scratch, tree};
    for (int i = present; i < changes.count; i++) {
        const Change *change = &changes.items[i];
        Strictness strictness = FIT_EXACT;
        Presence presence =
            is_exempt(change) ? CHANGE_PRESENT : find_presence(&draft, change, &strictness);
        if (presence == CHANGE_MISFIT)
            return refuse(&draft, change, error);
        if (presence == CHANGE_ABSENT)
            apply_change(&draft, change, false, strictness);
    }
    lay_edits(arena, &draft, overlay);
    return true;
}
