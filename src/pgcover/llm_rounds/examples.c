#include "pgcover/llm_rounds/examples.h"

#include "base/regex.h"
#include "pgcover/patch/text.h"
#include "pgcover/patch/topics.h"

#include <math.h>

/* BM25's usual constants. */
static const double SATURATION = 1.2;
static const double LENGTH_WEIGHT = 0.75;

/* Added to a text score that is 1 for the best example. Guesses: the narrower, the more. */
static const double SAME_FUNCTION = 0.6;
static const double SAME_FILE = 0.4;
static const double SAME_MODULE = 0.2;

enum { SHORTEST_WORD = 3 };

typedef struct {
    const Change *change;
    GHashTable *words; /* to how often each occurs */
    int length;
    TextList files;
    TextList modules;
    TextList functions;
} Document;

struct Examples {
    Arena *arena;
    LIST(Document) documents;
    GHashTable *spread; /* from a word to how many documents have it */
    double mean_length;
};

typedef struct {
    int index;
    double score;
} Ranked;

static int count_of(GHashTable *counts, const char *word) {
    return GPOINTER_TO_INT(g_hash_table_lookup(counts, word));
}

static void count_up(GHashTable *counts, char *word) {
    g_hash_table_insert(counts, word, GINT_TO_POINTER(count_of(counts, word) + 1));
}

static void add_word(Document *document, const char *start, const char *end) {
    if (end - start < SHORTEST_WORD || g_ascii_isdigit(*start))
        return;
    count_up(document->words, g_ascii_strdown(start, end - start));
    document->length++;
}

static bool is_name_part(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

/* A name counts whole and by its parts, so that ExecHashJoin meets "hash join". */
static void add_text(Document *document, const char *text) {
    for (const char *at = text; *at; at += *at != '\0') {
        const char *name = at;
        const char *part = at;
        for (; is_name_part(*at); at++)
            if (*at == '_' || (at > name && g_ascii_isupper(*at) && g_ascii_islower(at[-1]))) {
                add_word(document, part, at);
                part = at + (*at == '_');
            }
        if (part > name)
            add_word(document, part, at);
        add_word(document, name, at);
    }
}

static void add_file(Arena *arena, Document *document, const char *file) {
    const char *module = module_of_file(arena, file);
    text_list_add(arena, &document->files, file);
    if (strcmp(module, "other") != 0)
        text_list_add(arena, &document->modules, module);
}

static Document document_of(Arena *arena, const Change *change) {
    Document document = {
        change, arena_own(arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          (GDestroyNotify)g_hash_table_unref)};
    add_text(&document, change->subject);
    add_text(&document, change->message);
    LIST_FOREACH (file, change->files) {
        add_file(arena, &document, file_diff_path(file));
        LIST_FOREACH (hunk, file->hunks) {
            const char *function = regex_find(arena, hunk->heading, "\\w*(?=\\(|\\z)");
            if (*function)
                text_list_add(arena, &document.functions, function);
            LIST_FOREACH (line, hunk->lines)
                if (line->mark != ' ')
                    add_text(&document, line->text);
        }
    }
    LIST_FOREACH (target, change->targets) {
        add_file(arena, &document, target->file);
        if (change->files.count == 0 && target->code)
            add_text(&document, target->code);
    }
    return document;
}

Examples *examples_new(Arena *parent, ChangeList changes) {
    Arena *arena = arena_new_child(parent);
    Examples *examples = ARENA_MAKE(arena, Examples, arena,
                                    .spread = arena_new_table(arena, g_str_hash, g_str_equal));
    LIST_FOREACH (change, changes)
        if (change->reference_tests && strcasestr(change->reference_tests, "<sql>"))
            LIST_PUSH(arena, &examples->documents, document_of(arena, change));
    LIST_FOREACH (document, examples->documents) {
        examples->mean_length += (double)document->length / examples->documents.count;
        GHashTableIter words;
        g_hash_table_iter_init(&words, document->words);
        for (void *word; g_hash_table_iter_next(&words, &word, NULL);)
            count_up(examples->spread, word);
    }
    return examples;
}

int examples_count(const Examples *examples) {
    return examples->documents.count;
}

static double bm25(const Examples *examples, const Document *document, const Document *query) {
    double damping =
        SATURATION *
        (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * document->length / MAX(examples->mean_length, 1));
    double score = 0;
    GHashTableIter words;
    g_hash_table_iter_init(&words, query->words);
    for (void *word; g_hash_table_iter_next(&words, &word, NULL);) {
        int count = count_of(document->words, word);
        int spread = count_of(examples->spread, word);
        double rarity = log(1 + (examples->documents.count - spread + 0.5) / (spread + 0.5));
        score += rarity * count * (SATURATION + 1) / (count + damping);
    }
    return score;
}

static double nearness(const Document *document, const Document *query) {
    return SAME_FUNCTION * text_lists_overlap(document->functions, query->functions) +
           SAME_FILE * text_lists_overlap(document->files, query->files) +
           SAME_MODULE * text_lists_overlap(document->modules, query->modules);
}

static int compare_ranked(const void *left, const void *right) {
    const Ranked *a = left;
    const Ranked *b = right;
    return a->score > b->score ? -1 : a->score < b->score ? 1 : a->index - b->index;
}

ChangeList examples_like(Arena *arena, const Examples *examples, const Change *change,
                         const ChangeContext *context, int most) {
    Document query = document_of(arena, change);
    for (int i = 0; context && i < change->targets.count; i++)
        if (context->targets[i].function)
            text_list_add(arena, &query.functions, context->targets[i].function->name);

    LIST(Ranked) ranking = {0};
    double best = 0;
    for (int i = 0; i < examples->documents.count; i++) {
        const Document *document = &examples->documents.items[i];
        if (*change->subject && strcmp(document->change->subject, change->subject) == 0)
            continue;
        double score = bm25(examples, document, &query);
        LIST_PUSH(arena, &ranking, (Ranked){i, score});
        best = MAX(best, score);
    }
    LIST_FOREACH (ranked, ranking)
        ranked->score = (best > 0 ? ranked->score / best : 0) +
                        nearness(&examples->documents.items[ranked->index], &query);

    ChangeList likest = {0};
    LIST_SORT(ranking, compare_ranked);
    LIST_FOREACH (ranked, ranking)
        if (likest.count < most && ranked->score > 0)
            LIST_PUSH(arena, &likest, *examples->documents.items[ranked->index].change);
    return likest;
}
