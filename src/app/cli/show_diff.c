#include "app/cli/show_diff.h"

static void show_both(const Screen *screen, const Diff *diff, const char *const *names) {
    show_example(screen, &diff->example);
    for (int i = 0; i < MOST_SUBJECTS; i++) {
        const Result *result = &diff->results[i];
        const char *name = names[i];
        show_table_changes(screen, arena_printf(screen->arena, "after %s", name), &diff->example,
                           result);
        const char *title = arena_printf(screen->arena, "%s %s", name,
                                         result_fails(result)            ? "fails"
                                         : diff->verdict == VERDICT_OPEN ? "may return"
                                                                         : "returns");
        show_abridged(screen, title, result,
                      result_unmatched(screen->arena, result, &diff->results[!i], diff->comparison),
                      "<>"[i]);
    }
}

static void show_disagreement(const Screen *screen, const Disagreement *found,
                              const char *const *names) {
    fputc('\n', screen->stream);
    show_heading(
        screen,
        "The engine and the evaluator disagree about %s on this database, so it decides nothing:",
        names[found->subject]);
    show_example(screen, &found->example);
    show_table_changes(screen, "the evaluator expects", &found->example, &found->expected);
    show_abridged(screen, "the evaluator expects", &found->expected, NULL, ' ');
    show_table_changes(screen, "the engine leaves", &found->example, &found->actual);
    show_abridged(screen, "the engine returns", &found->actual, NULL, ' ');
}

void show_diff(const Screen *screen, const Diff *diff, const char *both, const char *const *names) {
    const char *bound = counted(screen->arena, diff->bound, "row");
    if (diff->verdict == VERDICT_SAME) {
        show_heading(screen, "The %s are the same on %s%s.", both,
                     diff_describe_extent(screen->arena, diff),
                     diff->stretched ? ", however many times each row is counted" : "");
        if (diff->constraints.count > 0)
            fprintf(screen->stream, "The proof rests on %s.\n",
                    text_list_join(screen->arena, diff->constraints, ", "));
    } else if (diff->verdict == VERDICT_UNKNOWN) {
        show_heading(screen, "Unknown: %s.", diff->reason);
    } else if (diff->verdict == VERDICT_OPEN) {
        show_heading(screen,
                     "Up to %s a table, the %s can differ only where SQL leaves the result to "
                     "the engine, as here:",
                     bound, both);
        show_both(screen, diff, names);
    } else {
        const Result *left = &diff->results[0], *right = &diff->results[1];
        if (left->width != right->width && !result_fails(left) && !result_fails(right))
            show_heading(screen, "The %s differ: one has %s and the other %d. For example:", both,
                         counted(screen->arena, left->width, "column"), right->width);
        else if (diff->only_when)
            show_heading(screen, "The %s differ only when %s, as on this database:", both,
                         diff->only_when);
        else
            show_heading(screen, "The %s differ on this database:", both);
        show_both(screen, diff, names);
        if (diff->replayed_on)
            fprintf(screen->stream, "\nBoth ran on %s.\n", diff->replayed_on);
        else
            fputs("\nOnly the reference evaluator ran them; --engine replays them on a server.\n",
                  screen->stream);
    }
    show_list(screen, "Assuming:", diff->assumptions);
    show_list(screen, "Warnings:", diff->warnings);
    if (diff->disagreement)
        show_disagreement(screen, diff->disagreement, names);
}
