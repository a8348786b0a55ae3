#include "pgcover/patch/overlay.h"

#include "pgcover/patch/apply.h"

/* The tree with edits on top. The last edit of a file counts. */
typedef struct {
    Arena *arena;
    Tree *tree;
    Overlay edits;
} EditedTree;

typedef struct {
    const char *obstacle; /* NULL if the change fits */
    int64_t evidence;
} Fit;

typedef enum { CHANGE_ABSENT, CHANGE_PRESENT, CHANGE_MISFIT } Presence;

static OverlayFile read_disk(Tree *tree, const char *path) {
    const TreeFile *file = tree_file(tree, path);
    return file ? (OverlayFile){path, file->text, file->size} : (OverlayFile){path};
}

static OverlayFile read_edited(const EditedTree *edited, const char *path) {
    for (int i = edited->edits.count - 1; i >= 0; i--)
        if (strcmp(edited->edits.items[i].path, path) == 0)
            return edited->edits.items[i];
    return read_disk(edited->tree, path);
}

static Fit apply_file(EditedTree *edited, const FileDiff *file, bool backwards,
                      Strictness strictness) {
    Arena *arena = edited->arena;
    const char *from = backwards ? file->new_path : file->old_path;
    const char *to = backwards ? (file->copied ? NULL : file->old_path) : file->new_path;
    bool moves = g_strcmp0(from, to) != 0;
    OverlayFile before = from ? read_edited(edited, from) : (OverlayFile){.text = ""};
    if (!before.text)
        return (Fit){arena_printf(arena, "the tree has no %s", from)};
    if (to && moves && read_edited(edited, to).text)
        return (Fit){arena_printf(arena, "the tree already has another %s", to)};

    Applied after = hunks_apply(arena, file, before.text, before.size, backwards, strictness);
    if (!after.text)
        return (Fit){arena_printf(arena, "%s does not have the lines of the hunk at line %d",
                                  from ?: to, after.misfit->old_start)};
    if (!to && !file->copied && after.size > 0 && file->hunks.count > 0)
        return (Fit){arena_printf(arena, "%s has more lines than the patch deletes", from)};
    if (from && moves && (backwards || !file->copied))
        LIST_PUSH(arena, &edited->edits, (OverlayFile){from});
    if (to)
        LIST_PUSH(arena, &edited->edits, (OverlayFile){to, after.text, after.size});
    return (Fit){NULL, after.evidence};
}

static Fit apply_change(EditedTree *edited, const Change *change, bool backwards,
                        Strictness strictness) {
    Fit whole = {0};
    for (int i = 0; i < change->files.count && !whole.obstacle; i++) {
        const FileDiff *file = &change->files.items[backwards ? change->files.count - 1 - i : i];
        Fit fit = file->binary ? (Fit){0} : apply_file(edited, file, backwards, strictness);
        whole = (Fit){fit.obstacle, whole.evidence + fit.evidence};
    }
    return whole;
}

/* On a copy of the edited tree. */
static Fit try_change(const EditedTree *edited, const Change *change, bool backwards,
                      Strictness strictness) {
    g_autoptr(Arena) scratch = arena_new();
    EditedTree copy = {scratch, edited->tree};
    LIST_APPEND(scratch, &copy.edits, edited->edits);
    Fit fit = apply_change(&copy, change, backwards, strictness);
    fit.obstacle = fit.obstacle ? arena_strdup(edited->arena, fit.obstacle) : NULL;
    return fit;
}

/* An addition at the end of a file fits both ways; the way that matches more lines is right. */
static Presence find_presence(const EditedTree *edited, const Change *change,
                              Strictness *strictness) {
    for (*strictness = 0; *strictness < FIT_COUNT; ++*strictness) {
        Fit forwards = try_change(edited, change, false, *strictness);
        Fit backwards = try_change(edited, change, true, *strictness);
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
    EditedTree edited = {arena, tree};
    for (int i = count - 1; i >= 0; i--) {
        Strictness strictness = FIT_EXACT;
        if (is_exempt(&changes.items[i]))
            continue;
        if (find_presence(&edited, &changes.items[i], &strictness) != CHANGE_PRESENT)
            return false;
        apply_change(&edited, &changes.items[i], true, strictness);
    }
    return true;
}

static bool refuse(const EditedTree *edited, const Change *change, Error *error) {
    error_set(error, ERROR_INPUT, "\"%.80s\" is not in %s and does not apply to it: %s",
              change_title(change), tree_root(edited->tree),
              try_change(edited, change, false, FIT_FUZZY).obstacle);
    return error_hint(error,
                      "give the tree that the patch was made for, with all of the patch "
                      "applied or none of it, and a series oldest first (git log --reverse)");
}

/* The files that end up other than in the tree, each once. */
static Overlay net_edits(Arena *arena, const EditedTree *edited) {
    Overlay overlay = {0};
    LIST_FOREACH (edit, edited->edits) {
        OverlayFile file = read_edited(edited, edit->path);
        OverlayFile laid = read_disk(edited->tree, edit->path);
        bool same = file.text && laid.text
                        ? file.size == laid.size && memcmp(file.text, laid.text, file.size) == 0
                        : file.text == laid.text;
        if (same || LIST_ANY(other, overlay, strcmp(other->path, file.path) == 0))
            continue;
        file.text = file.text ? arena_copy(arena, file.text, file.size + 1) : NULL;
        LIST_PUSH(arena, &overlay, file);
    }
    return overlay;
}

bool overlay_plan(Arena *arena, ChangeList changes, Tree *tree, Overlay *overlay, Error *error) {
    int present = changes.count;
    while (present > 0 && !series_is_present(tree, changes, present))
        present--;

    g_autoptr(Arena) scratch = arena_new();
    EditedTree edited = {scratch, tree};
    for (int i = present; i < changes.count; i++) {
        const Change *change = &changes.items[i];
        Strictness strictness = FIT_EXACT;
        Presence presence =
            is_exempt(change) ? CHANGE_PRESENT : find_presence(&edited, change, &strictness);
        if (presence == CHANGE_MISFIT)
            return refuse(&edited, change, error);
        if (presence == CHANGE_ABSENT)
            apply_change(&edited, change, false, strictness);
    }
    *overlay = net_edits(arena, &edited);
    LIST_FOREACH (file, *overlay)
        tree_lay(tree, file);
    return true;
}

bool overlay_without(Arena *arena, ChangeList changes, int first, int end, Tree *tree,
                     Overlay *overlay) {
    g_autoptr(Arena) scratch = arena_new();
    EditedTree edited = {scratch, tree};
    for (int i = end - 1; i >= first; i--) {
        Change built = {0};
        LIST_FOREACH (file, changes.items[i].files)
            if (path_is_built(file_diff_path(file)))
                LIST_PUSH(scratch, &built.files, *file);
        Strictness strictness = FIT_EXACT;
        while (try_change(&edited, &built, true, strictness).obstacle)
            if (++strictness == FIT_COUNT)
                return false;
        apply_change(&edited, &built, true, strictness);
    }
    *overlay = net_edits(arena, &edited);
    return true;
}
