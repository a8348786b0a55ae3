/* A trace file of the executable targets alone. Each counts 1 if anything executed it, else 0. */
#include "pgcover/report/formats.h"

typedef struct {
    const char *file;
    int line;
    bool hit;
    BranchOutcomes branches;
} Count;

static int compare_counts(const void *left, const void *right, G_GNUC_UNUSED void *context) {
    const Count *a = left;
    const Count *b = right;
    return strcmp(a->file, b->file) ?: (a->line - b->line) ?: b->hit - a->hit;
}

/* Several changes may hold one line: a hit sorts first, and the others are passed over. */
static void write_record(FILE *stream, const char *file, const Count *counts, int count) {
    g_autofree char *path = g_canonicalize_filename(file, NULL);
    fprintf(stream, "TN:sqlattest\nSF:%s\n", g_strdelimit(path, "\r\n", '?'));
    int found = 0;
    int hit = 0;
    for (int i = 0; i < count; i++) {
        if (i > 0 && counts[i].line == counts[i - 1].line)
            continue;
        fprintf(stream, "DA:%d,%d\n", counts[i].line, counts[i].hit);
        for (int k = 0; k < counts[i].branches.count; k++)
            fprintf(stream, "BRDA:%d,0,%d,%s\n", counts[i].line, k,
                    counts[i].branches.taken >> k & 1 ? "1"
                    : counts[i].hit                   ? "0"
                                                      : "-");
        found++;
        hit += counts[i].hit;
    }
    fprintf(stream, "LF:%d\nLH:%d\nend_of_record\n", found, hit);
}

void report_write_lcov(const CoverReport *report, FILE *stream) {
    g_autoptr(Arena) arena = arena_new();
    LIST(Count) counts = {0};
    LIST_FOREACH (change, report->changes) {
        for (int i = 0; i < change->change->targets.count; i++) {
            const Target *target = &change->change->targets.items[i];
            if (target->class == TARGET_EXECUTABLE)
                LIST_PUSH(arena, &counts,
                          (Count){target->file, target->line,
                                  change->outcomes[i].status != STATUS_MISSED,
                                  change->branches ? change->branches[i] : (BranchOutcomes){0}});
        }
    }
    LIST_SORT_WITH(counts, compare_counts, NULL);
    for (int first = 0, end = 0; first < counts.count; first = end) {
        while (end < counts.count && strcmp(counts.items[end].file, counts.items[first].file) == 0)
            end++;
        write_record(stream, report_path(arena, report, counts.items[first].file),
                     &counts.items[first], end - first);
    }
}
