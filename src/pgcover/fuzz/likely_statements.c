/* Which statements of the corpus a search for a difference should start from. */
#include "pgcover/corpus/excerpt.h"
#include "pgcover/fuzz/fuzzer.h"

/* Guesses. */
enum { MATCHES_A_GOAL = 6, MOST_ON_TOPIC = 3000, MOST_WEIGHED = 300, USUAL_WEIGHT = 200 };

/* By the topic of each with its set-up, which should be light. */
static IntList ranked(Arena *arena, const CorpusProfile *profile, const Topic *topic,
                      IntList statements) {
    g_autoptr(Arena) scratch = arena_new();
    double *scores = ARENA_ARRAY(scratch, double, profile->corpus->statements.count);
    statements.count = MIN(statements.count, MOST_WEIGHED);
    LIST_KEEP(arena, &statements);
    LIST_FOREACH (number, statements) {
        double own = topic_affinity(topic, profile->corpus->statements.items[*number].portable);
        double whole = topic_affinity(
            topic, text_list_join(scratch, excerpt_narrowly(scratch, profile, *number), " "));
        scores[*number] =
            (own + whole) / (1 + (double)hit_index_weight(profile->hits, *number) / USUAL_WEIGHT);
    }
    sort_by_falling_score(statements, scores);
    return statements;
}

static bool may_pass_through(const FuzzRequest *request, const BuildComparison *comparison,
                             int statement) {
    int file = request->profile->corpus->statements.items[statement].file;
    return comparison->goals.count == 0 || !hit_index_knows_file(request->profile->hits, file) ||
           LIST_ANY(
               goal, comparison->goals,
               hit_index_file_enters(request->profile->hits, file,
                                     request->setup->goals.items[*goal].sites.items[0].routine));
}

/* Those that the change adds to the suite, or whose output it may have changed. */
static IntList telling_statements(Arena *arena, const FuzzRequest *request,
                                  const BuildComparison *comparison) {
    const Corpus *corpus = request->profile->corpus;
    IntList found = {0};
    for (int i = 0; i < corpus->statements.count; i++) {
        const CorpusStatement *statement = &corpus->statements.items[i];
        if (statement->portable &&
            (change_adds_line(&request->changes.items[comparison->change],
                              corpus->files.items[statement->file].path, statement->line) ||
             (statement->surprises && may_pass_through(request, comparison, i))))
            LIST_PUSH(arena, &found, i);
    }
    return found;
}

/* The lightest for each goal, then the next lightest, and so on. */
static IntList reaching_statements(Arena *arena, const FuzzRequest *request,
                                   const BuildComparison *comparison) {
    IntList found = {0};
    for (int rank = 0; rank < MATCHES_A_GOAL; rank++) {
        LIST_FOREACH (goal, comparison->goals) {
            CorpusMatchList matches = hit_index_nearest(
                arena, request->profile->hits, &request->setup->goals.items[*goal], rank + 1);
            if (rank < matches.count && matches.items[rank].distance == 0)
                int_list_add(arena, &found, matches.items[rank].statement);
        }
    }
    return found;
}

IntList statements_to_compare(Arena *arena, const FuzzRequest *request,
                              const BuildComparison *comparison, const Topic *topic) {
    IntList all = {0};
    if (!request->profile->hits)
        return all;
    g_autoptr(Arena) scratch = arena_new();
    IntList on_topic = topic_statements(scratch, topic, MOST_ON_TOPIC);
    LIST_REMOVE_IF(statement, &on_topic, !may_pass_through(request, comparison, *statement));
    const IntList lists[] = {
        ranked(scratch, request->profile, topic, telling_statements(scratch, request, comparison)),
        ranked(scratch, request->profile, topic, on_topic),
        reaching_statements(scratch, request, comparison),
    };
    for (int i = 0; i < MOST_WEIGHED; i++)
        for (size_t k = 0; k < G_N_ELEMENTS(lists); k++)
            if (i < lists[k].count)
                int_list_add(arena, &all, lists[k].items[i]);
    return all;
}
