#include "pgcover/corpus/selection.h"

#include "pgcover/corpus/topic.h"
#include "pgcover/patch/text.h"

/* A new function is entered only by way of its callers, so the nearest old one stands for it. */
static bool is_affected(const FileSelection *selection, int file) {
    const HitIndex *hits = selection->hits;
    LIST_FOREACH (goal, selection->setup->goals) {
        const GoalRoute *nearest_known = NULL;
        LIST_FOREACH (route, goal->routes) {
            if (!nearest_known && hit_index_knew_routine(hits, route->routine))
                nearest_known = route;
            if (nearest_known && (nearest_known->remaining > 0 || route->remaining == 0) &&
                hit_index_file_enters(hits, file, route->routine))
                return true;
        }
    }
    return false;
}

static bool holds_a_goal(const TrialSetup *setup, const CorpusSuite *suite) {
    g_autoptr(Arena) arena = arena_new();
    const char *module = path_module(arena, suite->folder);
    return module && LIST_ANY(goal, setup->goals,
                              g_str_has_prefix(goal->file, arena_printf(arena, "%s/", module)));
}

/* A file's share of the statements that have most of the changes' words, for its size. */
static double *topicality(Arena *arena, const FileSelection *selection) {
    enum { MOST_STATEMENTS = 300, SMALL_FILE = 300 };
    const Corpus *corpus = selection->corpus;
    Vocabulary *vocabulary = vocabulary_new(arena);
    vocabulary_admit(vocabulary, selection->about);
    vocabulary_admit(vocabulary, text_words(arena, selection->about));
    for (int i = 0; i < corpus->statements.count; i++)
        vocabulary_note(vocabulary, i, corpus_words_of(arena, corpus, i));
    Topic *topic = topic_new(arena, vocabulary);
    topic_add(topic, selection->about, 1);
    IntList statements = topic_statements(arena, topic, MOST_STATEMENTS);
    double *scores = ARENA_ARRAY(arena, double, corpus->files.count);
    for (int rank = 0; rank < statements.count; rank++) {
        const CorpusFile *file =
            &corpus->files.items[corpus->statements.items[statements.items[rank]].file];
        scores[file - corpus->files.items] +=
            1.0 / (rank + 10) / (SMALL_FILE + file->end_statement - file->first_statement);
    }
    return scores;
}

bool file_needs_running(const FileSelection *selection, int file) {
    return !hit_index_knows_file(selection->hits, file) ||
           (selection->build_changed && is_affected(selection, file));
}

IntList files_by_relevance(Arena *arena, const FileSelection *selection) {
    const Corpus *corpus = selection->corpus;
    g_autoptr(Arena) scratch = arena_new();
    double *scores = topicality(scratch, selection);
    IntList files = {0};
    for (int file = 0; file < corpus->files.count; file++) {
        const CorpusSuite *suite = &corpus->suites.items[corpus->files.items[file].suite];
        bool own = holds_a_goal(selection->setup, suite);

        /* An extension is tested by its own suite alone. */
        if (!own && (selection->setup->build->extension ||
                     (!selection->all_modules && g_str_has_prefix(suite->folder, "contrib/"))))
            continue;

        LIST_PUSH(arena, &files, file);
        scores[file] += own; /* which outweighs any topicality */
    }
    sort_by_falling_score(files, scores);
    return files;
}
