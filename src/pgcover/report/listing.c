/* The coloured source in report.html. */
#include "pgcover/report/page.h"

enum { LINES_AROUND = 4 };

typedef struct {
    const Page *page;
    const ReportChange *change;
    GHashTable *unshown; /* "file:line" -> the index of a target, + 1 */
    const char *reason;  /* for the missed lines just above, to be written under the last */
} Listing;

static char *place_key(const Listing *listing, const char *file, int line) {
    return arena_printf(listing->page->arena, "%s:%d", file, line);
}

/* The index of a target that is still to be shown, or -1. */
static int target_at(const Listing *listing, const char *file, int line) {
    return GPOINTER_TO_INT(g_hash_table_lookup(listing->unshown, place_key(listing, file, line))) -
           1;
}

/* Rows */

static void give_reason(Listing *listing, const char *next) {
    if (listing->reason && g_strcmp0(listing->reason, next) != 0)
        page_print(listing->page,
                   "<tr class='missed why'><td><td><td colspan=2>\u2191 Missed: %s\n",
                   listing->reason);
    listing->reason = next;
}

static void write_verdict(const Listing *listing, const Target *target,
                          const TargetOutcome *outcome) {
    const Page *page = listing->page;
    if (target->class != TARGET_EXECUTABLE) {
        page_print(page, "%s",
                   target->class == TARGET_NOT_COMPILED ? "not compiled in" : "not executable");
        return;
    }
    if (outcome->status == STATUS_REACHED) {
        int number = page_case_number(listing->change, outcome->test, outcome->test_case);
        page_print(page, "<a href='#%s-case-%d'>case %d</a>", listing->change->change->id, number,
                   number);
    } else {
        page_print(page, "%s", outcome->status == STATUS_MISSED ? "missed" : "start-up alone");
    }
    if (outcome->in_suite == KNOWN_YES && outcome->status != STATUS_STARTUP)
        page_print(page, " \u00B7 in existing tests");
    else if (outcome->in_suite == KNOWN_NO && outcome->status == STATUS_REACHED)
        page_print(page, " \u00B7 <b>newly tested</b>");
}

/* `line` is in the tree, or 0. */
static void write_row(Listing *listing, const char *file, int line, char mark, const char *text) {
    const Page *page = listing->page;
    int index = target_at(listing, file, line);
    const Target *target = index >= 0 ? &listing->change->change->targets.items[index] : NULL;
    const TargetOutcome *outcome = target ? &listing->change->outcomes[index] : NULL;
    bool executable = target && target->class == TARGET_EXECUTABLE;
    bool missed = executable && outcome->status == STATUS_MISSED;
    /* Lines that are not code do not part a run of missed ones. */
    if (executable || !(target || mark == '+'))
        give_reason(listing, missed ? miss_describe(page->arena, outcome) : NULL);

    const char *style = executable              ? target_status_name(outcome->status)
                        : target || mark == '+' ? "added"
                        : mark == '-'           ? "removed"
                                                : "context";
    page_print(page, "<tr class=%s><td>%.0d<td>%c<td>%s<td>", style, line, mark, text);
    if (target) {
        write_verdict(listing, target, outcome);
        const BranchOutcomes *branches =
            listing->change->branches ? &listing->change->branches[index] : NULL;
        if (branches && !missed && __builtin_popcountll(branches->taken) < branches->count)
            page_print(page, " \u00B7 %d of %d branches", __builtin_popcountll(branches->taken),
                       branches->count);
        g_hash_table_remove(listing->unshown, place_key(listing, file, line));
    }
    page_print(page, "\n");
}

static void write_heading(Listing *listing, const char *heading) {
    give_reason(listing, NULL);
    page_print(listing->page, "<tr class=hunk><td>\u22EF<td><td>%s<td>\n", heading);
}

static void open_file(const Listing *listing, const char *path, const char *remark, bool unfolded) {
    page_print(
        listing->page,
        "<details class=card%s><summary><code>%s</code> <span class=soft>%s</span></summary>\n"
        "<table class=code><col><col><col><col>\n",
        unfolded ? " open" : "", path, remark);
}

static void close_file(Listing *listing) {
    give_reason(listing, NULL);
    page_print(listing->page, "</table></details>\n");
}

/* The diff */

static const char *remark_on(Arena *arena, const FileDiff *file) {
    if (file->renamed || file->copied)
        return arena_printf(arena, "%s from %s", file->copied ? "copied" : "renamed",
                            file->old_path);
    return file->binary ? "not text" : !file->old_path ? "new" : !file->new_path ? "deleted" : "";
}

static void write_diff(Listing *listing, const FileDiff *file) {
    const char *path = file_diff_path(file);
    open_file(listing, path, remark_on(listing->page->arena, file),
              file->new_path && path_is_source(path));
    LIST_FOREACH (hunk, file->hunks) {
        write_heading(listing, hunk->heading);
        LIST_FOREACH (line, hunk->lines)
            write_row(listing, path, line->tree_line, line->mark, line->text);
    }
    close_file(listing);
}

/* Source around the other targets */

/* Writes the lines around a target, from after `shown`. Returns the last. */
static int write_excerpt(Listing *listing, int index, int shown) {
    const ReportChange *change = listing->change;
    const Target *target = &change->change->targets.items[index];
    Tree *tree = listing->page->report->tree;
    int around = tree ? LINES_AROUND : 0;
    int line = MAX(target->line - around, shown + 1);
    const CodeFunction *function =
        change->context ? change->context->targets[index].function : NULL;
    if (shown == 0 || line > shown + 1)
        write_heading(listing, function ? function->name : "");
    for (int last = target->line + around; line <= last; line++) {
        const char *text = tree ? tree_line(tree, target->file, line) : target->code;
        if (target_at(listing, target->file, line) >= 0)
            last = line + around;
        if (text)
            write_row(listing, target->file, line, ' ', text);
    }
    return line - 1;
}

static void write_excerpts(Listing *listing) {
    const Change *change = listing->change->change;
    const char *open = NULL;
    int shown = 0;
    LIST_FOREACH (group, change->groups) {
        LIST_FOREACH (index, group->targets) {
            if (target_at(listing, group->file, change->targets.items[*index].line) < 0)
                continue;
            if (g_strcmp0(open, group->file) != 0) {
                if (open)
                    close_file(listing);
                open = group->file;
                shown = 0;
                open_file(listing, open, change->files.count > 0 ? "targets outside the diff" : "",
                          true);
            }
            shown = write_excerpt(listing, *index, shown);
        }
    }
    if (open)
        close_file(listing);
}

void page_write_listing(const Page *page, const ReportChange *change) {
    g_autoptr(GHashTable) unshown = g_hash_table_new(g_str_hash, g_str_equal);
    Listing listing = {page, change, unshown};
    for (int i = 0; i < change->change->targets.count; i++) {
        const Target *target = &change->change->targets.items[i];
        if (target->line > 0)
            g_hash_table_insert(unshown, place_key(&listing, target->file, target->line),
                                GINT_TO_POINTER(i + 1));
    }
    LIST_FOREACH (file, change->change->files)
        write_diff(&listing, file);
    write_excerpts(&listing);
    LIST_FOREACH (target, change->change->targets)
        if (target->line == 0)
            page_print(page,
                       "<p class='notice warn'>Not found in the tree: <code>%s:%d %s</code>\n",
                       target->file, target->given_line, target->code);
}
