#include "pgcover/corpus/topic.h"

#include "base/words.h"

#include <math.h>
#include <stdint.h>

enum {
    STEM_LETTERS = 5, /* so that "collation" meets COLLATE, and "updatable" UPDATE */
    LEADING_WORDS = 6,
    LONGEST_WORD = 64,
};

/* Rarity is the inverse document frequency. This keeps one odd word from outweighing all others. */
static const double MOST_RARITY = 6;

/* Keywords that prose and C use without meaning them. */
static const char PLAIN_WORDS[] =
    "a access action add after all also always an and any as at back backward before begin both by "
    "call called can case char check class close comment commit const content context continue "
    "copy cost current data datum depends do each else empty end error existing false first "
    "following for force forward from full get handle handler has have hold if in including input "
    "instead int into is it keep last left level like list local location make match method mode "
    "move name new next no node none normal not nothing now null object of off old on one only "
    "option or other out output over path per prior read ref relation release result return right "
    "same second set show simple since size some standard start statement stop support system "
    "target test text than that the then this to true tuple type until use user using valid value "
    "version void when where while with within without work write";

struct Vocabulary {
    Arena *arena;
    GHashTable *statements; /* from a stem's hash to an IntList */
    int count;
};

typedef struct {
    guint stem;
    double weight;
} Term;

struct Topic {
    Arena *arena;
    const Vocabulary *vocabulary;
    LIST(Term) terms;   /* the heaviest first */
    GHashTable *places; /* from a stem's hash to its term's index, plus one */
    double leading;     /* the weight of the first few */
};

typedef void WordVisitor(void *context, guint stem, const char *word, size_t length);

static guint stem_of(const char *word, size_t length, bool whole) {
    char stem[LONGEST_WORD + 1] = "";
    length = MIN(length, (size_t)(whole ? LONGEST_WORD : STEM_LETTERS));
    for (size_t i = 0; i < length; i++)
        stem[i] = g_ascii_tolower(word[i]);
    if (!whole && length > 3 && stem[length - 1] == 's')
        stem[length - 1] = '\0';
    return g_str_hash(stem);
}

static size_t part_length(const char *word, size_t length) {
    size_t end = 1;
    while (end < length && word[end] != '_' &&
           !(g_ascii_isupper(word[end]) && g_ascii_islower(word[end - 1])))
        end++;
    return end;
}

/* A compound counts whole, and by its parts too, though in SQL only for the planner's switches. */
static void visit_words(const char *text, bool is_sql, WordVisitor *visit, void *context) {
    for (size_t length = 0; *text; text += MAX(length, 1)) {
        for (length = 0; g_ascii_isalnum(text[length]) || (length > 0 && text[length] == '_');)
            length++;
        if (length < 2)
            continue;
        bool compound = part_length(text, length) < length;
        visit(context, stem_of(text, length, compound), text, length);
        for (size_t at = 0;
             compound && at < length && (!is_sql || g_str_has_prefix(text, "enable_"));) {
            size_t part = part_length(text + at, length - at);
            visit(context, stem_of(text + at, part, false), text + at, part);
            at += part + (text[at + part] == '_');
        }
    }
}

Vocabulary *vocabulary_new(Arena *arena) {
    return ARENA_MAKE(arena, Vocabulary, arena, arena_new_table(arena, NULL, NULL));
}

static IntList *statements_with_stem(const Vocabulary *vocabulary, guint stem) {
    return g_hash_table_lookup(vocabulary->statements, GUINT_TO_POINTER(stem));
}

static void admit_word(void *context, guint stem, G_GNUC_UNUSED const char *word,
                       G_GNUC_UNUSED size_t length) {
    Vocabulary *vocabulary = context;
    if (!statements_with_stem(vocabulary, stem))
        g_hash_table_insert(vocabulary->statements, GUINT_TO_POINTER(stem),
                            ARENA_NEW(vocabulary->arena, IntList));
}

void vocabulary_admit(Vocabulary *vocabulary, const char *text) {
    visit_words(text, true, admit_word, vocabulary);
}

static void note_word(void *context, guint stem, G_GNUC_UNUSED const char *word,
                      G_GNUC_UNUSED size_t length) {
    Vocabulary *vocabulary = context;
    IntList *list = statements_with_stem(vocabulary, stem);
    if (list && (list->count == 0 || list->items[list->count - 1] != vocabulary->count - 1))
        LIST_PUSH(vocabulary->arena, list, vocabulary->count - 1);
}

void vocabulary_note(Vocabulary *vocabulary, int statement, const char *text) {
    vocabulary->count = statement + 1;
    visit_words(text, true, note_word, vocabulary);
}

Topic *topic_new(Arena *arena, const Vocabulary *vocabulary) {
    return ARENA_MAKE(arena, Topic, arena, vocabulary,
                      .places = arena_new_table(arena, NULL, NULL));
}

static int place_of(const Topic *topic, guint stem) {
    return GPOINTER_TO_INT(g_hash_table_lookup(topic->places, GUINT_TO_POINTER(stem))) - 1;
}

typedef struct {
    Topic *topic;
    double weight;
} WeightedText;

/* A word that comes again gains a little, up to double what it would have alone. */
static void add_word(void *context, guint stem, const char *word, size_t length) {
    const WeightedText *weighted = context;
    Topic *topic = weighted->topic;
    const IntList *users = statements_with_stem(topic->vocabulary, stem);
    bool in_capitals = g_ascii_isupper(word[0]) && length > 1 && g_ascii_isupper(word[1]);
    bool plain = keyword_n_in(word, length, PLAIN_WORDS) ||
                 (word[length - 1] == 's' && keyword_n_in(word, length - 1, PLAIN_WORDS));
    if (!users || (!in_capitals && (plain || length < 3)))
        return;
    double rarity =
        CLAMP(log((topic->vocabulary->count + 1.0) / (users->count + 1)), 0.5, MOST_RARITY);
    double weight = weighted->weight * rarity * (in_capitals && !plain ? 1.5 : 1);
    int place = place_of(topic, stem);
    if (place < 0) {
        LIST_PUSH(topic->arena, &topic->terms, (Term){stem, weight});
        g_hash_table_insert(topic->places, GUINT_TO_POINTER(stem),
                            GINT_TO_POINTER(topic->terms.count));
        return;
    }
    Term *term = &topic->terms.items[place];
    term->weight = MAX(term->weight, MIN(MAX(term->weight, weight) + weight / 4, 2 * weight));
}

static int by_falling_weight(const void *left, const void *right, G_GNUC_UNUSED void *context) {
    double difference = ((const Term *)right)->weight - ((const Term *)left)->weight;
    return (difference > 0) - (difference < 0);
}

void topic_add(Topic *topic, const char *text, double weight) {
    visit_words(text, false, add_word, &(WeightedText){topic, weight});
    LIST_SORT_WITH(topic->terms, by_falling_weight, NULL);
    topic->leading = 0;
    for (int i = 0; i < topic->terms.count; i++) {
        g_hash_table_insert(topic->places, GUINT_TO_POINTER(topic->terms.items[i].stem),
                            GINT_TO_POINTER(i + 1));
        topic->leading += i < LEADING_WORDS ? topic->terms.items[i].weight : 0;
    }
}

/* Only so many of a topic's words count, so that a bit can stand for each. */
enum { MOST_TERMS = 32 };

typedef struct {
    const Topic *topic;
    uint32_t seen;
    double sum;
} Tally;

static void tally_word(void *context, guint stem, G_GNUC_UNUSED const char *word,
                       G_GNUC_UNUSED size_t length) {
    Tally *tally = context;
    int place = place_of(tally->topic, stem);
    if (place < 0 || place >= MOST_TERMS || tally->seen >> place & 1)
        return;
    tally->seen |= 1U << place;
    tally->sum += tally->topic->terms.items[place].weight;
}

double topic_affinity(const Topic *topic, const char *text) {
    if (!topic || topic->terms.count == 0)
        return 0;
    Tally tally = {topic};
    visit_words(text, true, tally_word, &tally);
    return tally.sum / topic->leading;
}

static int by_falling_score(const void *left, const void *right, void *scores) {
    double difference = ((const double *)scores)[*(const int *)right] -
                        ((const double *)scores)[*(const int *)left];
    return (difference > 0) - (difference < 0);
}

void sort_by_falling_score(IntList indexes, const double *scores) {
    LIST_SORT_WITH(indexes, by_falling_score, scores);
}

IntList topic_statements(Arena *arena, const Topic *topic, int most) {
    g_autoptr(Arena) scratch = arena_new();
    double *scores = ARENA_ARRAY(scratch, double, topic->vocabulary->count);
    IntList found = {0};
    for (int i = 0; i < MIN(topic->terms.count, MOST_TERMS); i++) {
        const Term *term = &topic->terms.items[i];
        LIST_FOREACH (statement, *statements_with_stem(topic->vocabulary, term->stem)) {
            if (scores[*statement] == 0)
                LIST_PUSH(scratch, &found, *statement);
            scores[*statement] += term->weight;
        }
    }
    sort_by_falling_score(found, scores);
    found.count = MIN(found.count, most);
    LIST_KEEP(arena, &found);
    return found;
}
