#include "pgcover/corpus/excerpt.h"

/* How many statements before a match are taken, needed or not, and for how many matches. */
static const struct {
    int before;
    int matches;
} WIDTHS[] = {{0, 12}, {12, 4}, {80, 2}, {600, 1}};

static TextList excerpt_of_width(Arena *arena, const CorpusProfile *profile, int statement,
                                 int before) {
    const Corpus *corpus = profile->corpus;
    int first = MAX(statement - before,
                    corpus->files.items[corpus->statements.items[statement].file].first_statement);
    return corpus_portable(arena, corpus,
                           dependencies_slice(arena, profile->deps, first, statement));
}

TextList excerpt_narrowly(Arena *arena, const CorpusProfile *profile, int statement) {
    return excerpt_of_width(arena, profile, statement, 0);
}

const char *excerpt_source(Arena *arena, const CorpusProfile *profile, int statement) {
    const CorpusStatement *own = &profile->corpus->statements.items[statement];
    return arena_printf(arena, "%s:%d", profile->corpus->files.items[own->file].path, own->line);
}

CorpusExcerpt excerpt_for(Arena *arena, TrialRunner *runner, const CorpusProfile *profile, int goal,
                          CorpusMatchList matches) {
    bool first = true;
    for (size_t w = 0; w < G_N_ELEMENTS(WIDTHS); w++) {
        for (int i = 0; i < MIN(matches.count, WIDTHS[w].matches) && trial_runner_works(runner);
             i++) {
            const CorpusMatch *match = &matches.items[i];
            TextList statements =
                excerpt_of_width(arena, profile, match->statement, WIDTHS[w].before);
            /* Other settings cost a restart, so whether they matter is tried only once. */
            const char *const settings[] = {
                NULL, corpus_suite_of(profile->corpus, match->statement)->settings};
            for (int k = settings[1] && !first;
                 k <= (settings[1] && !trial_runner_setup(runner)->plain); k++) {
                trial_runner_use_settings(runner, settings[k]);
                TrialResult trial = trial_run(arena, runner, statements, TRIAL_EXACT);
                if (trial.distances[goal] <= match->distance)
                    return (CorpusExcerpt){statements, trial,
                                           excerpt_source(arena, profile, match->statement), i};
            }
            first &= !settings[1];
        }
    }
    return (CorpusExcerpt){0};
}
