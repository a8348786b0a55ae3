#include "mine/excerpt.h"

/* How many statements before the lead are taken whether or not they seem needed, and for how many
 * leads. */
static const struct {
    int before;
    int leads;
} WIDTHS[] = {{0, 12}, {12, 4}, {80, 2}, {600, 1}};

static TextList excerpt_of_width(Arena *arena, const Survey *survey, int statement, int before) {
    const Corpus *corpus = survey->corpus;
    int first = MAX(statement - before,
                    corpus->files.items[corpus->statements.items[statement].file].first_statement);
    return corpus_portable(arena, corpus, lineage_slice(arena, survey->lineage, first, statement));
}

TextList excerpt_narrowly(Arena *arena, const Survey *survey, int statement) {
    return excerpt_of_width(arena, survey, statement, 0);
}

const char *excerpt_source(Arena *arena, const Survey *survey, int statement) {
    const CorpusStatement *own = &survey->corpus->statements.items[statement];
    return arena_printf(arena, "%s:%d", survey->corpus->files.items[own->file].path, own->line);
}

Excerpt excerpt_for(Arena *arena, Lab *lab, const Survey *survey, int goal, LeadList leads) {
    bool first = true;
    for (size_t w = 0; w < G_N_ELEMENTS(WIDTHS); w++) {
        for (int i = 0; i < MIN(leads.count, WIDTHS[w].leads) && lab_works(lab); i++) {
            const Lead *lead = &leads.items[i];
            TextList statements =
                excerpt_of_width(arena, survey, lead->statement, WIDTHS[w].before);
            /* A change of settings costs a restart, so only once is it tried whether they matter.
             */
            const char *const settings[] = {
                NULL, corpus_suite_of(survey->corpus, lead->statement)->settings};
            for (int k = settings[1] && !first; k <= (settings[1] && !lab_brief(lab)->plain); k++) {
                lab_use_settings(lab, settings[k]);
                Trial trial = lab_try(arena, lab, statements, PACE_EXACT);
                if (trial.distances[goal] <= lead->distance)
                    return (Excerpt){statements, trial,
                                     excerpt_source(arena, survey, lead->statement), i};
            }
            first &= !settings[1];
        }
    }
    return (Excerpt){0};
}
