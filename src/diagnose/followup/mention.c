#include "diagnose/followup/mention.h"

#include "base/regex.h"
#include "diagnose/dataset/run.h"
#include "diagnose/dataset/store.h"
#include "diagnose/findings/traits.h"
#include "diagnose/followup/question.h"
#include "diagnose/knowledge/terms.h"
#include "diagnose/trace/outline.h"
#include "engine/staging/stage_text.h"

enum {
    MOST_VALUES = 2000,  /* of one column that are looked at, the shortest first */
    MOST_NAME_WORDS = 6, /* a longer text is prose, and is named only as a whole */
    MOST_ALIKE = 3,      /* values for the same words */
    MOST_MENTIONS = 6,   /* each costs a trace */
};

/* A run of letters and digits, or one Chinese letter. */
typedef struct {
    const char *folded;
    Span span;
    bool is_capital;
} Word;

typedef LIST(Word) WordList;

typedef struct {
    NamedRow mention;
    int rank; /* among those of as many words */
} Candidate;

typedef struct {
    Arena *arena;
    const MentionSetup *setup;
    const char *question;
    WordList words;
    TextList quotes;
    TextList schema_names;
    LIST(Candidate) candidates;
    bool is_complete;
} Finder;

static bool continues_word(const char *at) {
    return g_unichar_isalnum(g_utf8_get_char(at)) && !term_is_chinese(at);
}

static WordList words_of(Arena *arena, const char *text) {
    WordList words = {0};
    for (const char *at = text, *end; *at; at = end) {
        end = g_utf8_next_char(at);
        while (continues_word(at) && continues_word(end))
            end = g_utf8_next_char(end);
        if (g_unichar_isalnum(g_utf8_get_char(at)))
            LIST_PUSH(arena, &words,
                      (Word){arena_take(arena, g_utf8_casefold(at, end - at)),
                             {(int)(at - text), (int)(end - text)},
                             g_unichar_isupper(g_utf8_get_char(at))});
    }
    return words;
}

static const char *question_at(const Finder *finder, Span span) {
    return arena_strndup(finder->arena, finder->question + span.start, span.end - span.start);
}

static void add_candidate(Finder *finder, NamedRow mention, bool is_whole) {
    bool is_read = names_find(finder->setup->read, mention.table->name) != NULL;
    LIST_PUSH(finder->arena, &finder->candidates, (Candidate){mention, 2 * is_read + is_whole});
}

/* Texts */

/* Whether the words may stand for a value, where "missing" or "7" by itself hardly does. */
static bool can_name(const Finder *finder, const Word *first, const char *text) {
    return text_list_has(finder->quotes, text) || regex_matches(text, "^\\d{4}") ||
           (first > finder->words.items && regex_matches(text, "^[A-Z][a-z]+$") &&
            !names_find(finder->schema_names, text)) ||
           (g_utf8_strlen(text, -1) > 1 &&
            question_rest(finder->arena, text, finder->schema_names).count > 0);
}

/* A part of a value counts if it is a name, or in Chinese if it stands alone in the question. */
static bool is_name_within(const Finder *finder, const Word *asked, const Word *stored,
                           const char *text) {
    if (term_is_chinese(text))
        return text_list_has(question_rest(finder->arena, finder->question, (TextList){0}), text);
    return asked->is_capital || stored->is_capital || text_list_has(finder->quotes, text);
}

static int common_words(WordList a, int i, WordList b, int j) {
    int count = 0;
    while (i + count < a.count && j + count < b.count &&
           g_str_equal(a.items[i + count].folded, b.items[j + count].folded))
        count++;
    return count;
}

static void match_value(Finder *finder, NamedRow mention) {
    WordList asked = finder->words;
    WordList stored = words_of(finder->arena, question_tidy(finder->arena, mention.value.bytes));
    int starts = stored.count > MOST_NAME_WORDS ? 1 : stored.count;
    for (int i = 0; i < asked.count; i++)
        for (int j = 0; j < starts; j++) {
            int count = common_words(asked, i, stored, j);
            bool is_whole = count == stored.count;
            if (count == 0 || (!is_whole && stored.count > MOST_NAME_WORDS))
                continue;
            mention.words = span_join(asked.items[i].span, asked.items[i + count - 1].span);
            const char *text = question_at(finder, mention.words);
            if (can_name(finder, &asked.items[i], text) &&
                (is_whole || is_name_within(finder, &asked.items[i], &stored.items[j], text)))
                add_candidate(finder, mention, is_whole);
        }
}

/* For LIKE. Engines differ in the case of letters beyond ASCII, so those match anything. */
static TextList search_patterns(const Finder *finder) {
    Arena *arena = finder->arena;
    TextList all = terms_of_question(arena, finder->question);
    TextList terms = {0};
    LIST_FOREACH (term, all)
        if (term_is_chinese(*term) && !term_is_filler(*term))
            text_list_add(arena, &terms, *term);
    LIST_FOREACH (word, finder->words) {
        const char *text = question_at(finder, word->span);
        if (!term_is_chinese(text) &&
            (can_name(finder, word, text) || LIST_ANY(quote, finder->quotes, strstr(*quote, text))))
            text_list_add(arena, &terms,
                          regex_replace_all(arena, arena_take(arena, g_ascii_strdown(text, -1)),
                                            "(*UTF)(?![a-z])\\p{L&}", "_"));
    }
    return terms;
}

static void search_column(Finder *finder, const DataTable *table, const char *column,
                          TextList patterns) {
    Arena *arena = finder->arena;
    const Dialect *dialect = data_dialect(finder->setup->data);
    TextList tests = {0};
    LIST_FOREACH (pattern, patterns)
        LIST_PUSH(arena, &tests, arena_printf(arena, "lower(v) LIKE '%%%s%%'", *pattern));
    const char *sql =
        arena_printf(arena,
                     "SELECT v FROM (SELECT CAST(%s AS %s) AS v FROM %s) AS t WHERE %s GROUP BY v "
                     "ORDER BY length(v), v",
                     respell_name(arena, dialect, column),
                     dialect_has(dialect, CASTS_TO_SIGNED) ? "CHAR" : "TEXT",
                     store_sql_name_of(arena, finder->setup->data, table->name),
                     text_list_join(arena, tests, " OR "));
    Run run = data_run(finder->setup->data, arena, sql,
                       (RunLimits){finder->setup->deadline, MOST_VALUES});
    finder->is_complete = finder->is_complete && run.status == RUN_DONE;
    LIST_FOREACH (row, run.result.rows)
        if ((*row)[0].kind == VALUE_TEXT && !deadline_passed(finder->setup->deadline))
            match_value(finder, (NamedRow){table, column, (*row)[0]});
}

static bool holds_numbers(const DataColumn *column) {
    return regex_matches(column->type, "(?i)int|serial|real|floa|doub|numeric|decimal");
}

static void search_table(Finder *finder, const DataTable *table, TextList patterns) {
    LIST_FOREACH (column, table->columns)
        if (!holds_numbers(column) && !regex_matches(column->type, "(?i)bool|blob|bytea|binary"))
            search_column(finder, table, column->name, patterns);
}

/* Numbers */

static const char *single_key(const DataTable *table) {
    const char *key = NULL;
    int keys = 0;
    LIST_FOREACH (column, table->columns)
        if (column->primary_key && keys++ == 0 && holds_numbers(column))
            key = column->name;
    return keys == 1 ? key : NULL;
}

static const char *column_called(Arena *arena, const DataTable *table, const char *word) {
    const DataColumn *column = LIST_FIND(each, table->columns, names_equal(each->name, word));
    if (column)
        return holds_numbers(column) ? column->name : NULL;
    g_autofree char *escaped = g_regex_escape_string(word, -1);
    bool is_key = regex_matches(table->name, arena_printf(arena, "(?i)^%s(e?s)?$", escaped)) ||
                  regex_matches(word, "号$");
    return is_key ? single_key(table) : NULL;
}

static void add_numbered(Finder *finder, const char *phrase, const char *word, const char *digits) {
    const MentionSetup *setup = finder->setup;
    int start = (int)(strstr(finder->question, phrase) - finder->question);
    LIST_FOREACH (table, setup->description.tables) {
        const char *column = column_called(finder->arena, table, word);
        if (!column)
            continue;
        /* Many tables have an `id`, and the query's first is the likeliest to be meant. */
        add_candidate(finder,
                      (NamedRow){table, column, value_integer(g_ascii_strtoll(digits, NULL, 10)),
                                 .words = {start, start + (int)strlen(phrase)}},
                      setup->read.count > 0 && names_equal(setup->read.items[0], table->name));
    }
}

static void search_numbers(Finder *finder) {
    TextList found = regex_find_all(finder->arena, finder->question,
                                    "(*UTF)(?i)((\\b[a-z_]\\w*|号)(?: (?:with "
                                    ")?(?:id|number|no\\.))? ?[=#为是]? ?\\b(\\d{1,18})"
                                    "\\b(?![-.:]\\d| ?(?:rows?|times|[行条次]))(?: ?号)?)");
    for (int i = 0; i < found.count; i += 3)
        add_numbered(finder, found.items[i], found.items[i + 1], found.items[i + 2]);
    found = regex_find_all(finder->arena, finder->question, "(\\b(\\d{1,18}) ?号)");
    for (int i = 0; i < found.count; i += 2)
        add_numbered(finder, found.items[i], "号", found.items[i + 1]);
}

/* Choosing */

static int compare_candidates(const void *left, const void *right, G_GNUC_UNUSED void *context) {
    const Candidate *a = left;
    const Candidate *b = right;
    int longer = (b->mention.words.end - b->mention.words.start) -
                 (a->mention.words.end - a->mention.words.start);
    return longer ?: b->rank - a->rank;
}

static int compare_places(const void *left, const void *right, G_GNUC_UNUSED void *context) {
    return ((const NamedRow *)left)->words.start - ((const NamedRow *)right)->words.start;
}

/* Words go to their best candidate, and to a few more of the same column that are as good. */
static bool is_free(const Candidate *candidate, const Candidate *chosen, int count) {
    const NamedRow *mention = &candidate->mention;
    int alike = 0;
    for (const Candidate *other = chosen; other < chosen + count; other++) {
        if (!span_overlaps(other->mention.words, mention->words))
            continue;
        if (compare_candidates(other, candidate, NULL) != 0 ||
            other->mention.column != mention->column ||
            value_identical(other->mention.value, mention->value) || ++alike == MOST_ALIKE)
            return false;
    }
    return true;
}

static NamedRows choose(Finder *finder) {
    NamedRows mentions = {.is_complete = finder->is_complete};
    LIST_SORT_WITH(finder->candidates, compare_candidates, NULL);
    Candidate chosen[MOST_MENTIONS];
    LIST_FOREACH (candidate, finder->candidates)
        if (mentions.list.count < MOST_MENTIONS &&
            is_free(candidate, chosen, mentions.list.count)) {
            chosen[mentions.list.count] = *candidate;
            LIST_PUSH(finder->arena, &mentions.list, candidate->mention);
        }
    LIST_SORT_WITH(mentions.list, compare_places, NULL);
    /* Words that lost their place to the limit are no strangers to the tables. */
    mentions.is_complete = mentions.is_complete && mentions.list.count < MOST_MENTIONS &&
                           !deadline_passed(finder->setup->deadline);

    g_autoptr(GString) rest = g_string_new(NULL);
    int done = 0;
    LIST_FOREACH (mention, mentions.list) {
        if (mention->words.start >= done)
            g_string_append_printf(rest, "%s" QUESTION_VALUE,
                                   question_at(finder, (Span){done, mention->words.start}));
        done = mention->words.end;
    }
    mentions.rest = arena_printf(finder->arena, "%s%s", rest->str, finder->question + done);
    return mentions;
}

TextList mention_schema_names(Arena *arena, const DataDescription *description) {
    TextList names = {0};
    LIST_FOREACH (table, description->tables) {
        LIST_PUSH(arena, &names, table->name);
        LIST_FOREACH (column, table->columns)
            LIST_PUSH(arena, &names, column->name);
    }
    return names;
}

NamedRows mentions_find(Arena *arena, const MentionSetup *setup, const char *question) {
    Finder finder = {arena,
                     setup,
                     question,
                     words_of(arena, question),
                     question_quotes(arena, question),
                     mention_schema_names(arena, &setup->description),
                     .is_complete = true};
    search_numbers(&finder);
    TextList patterns = search_patterns(&finder);
    /* The query's own tables go first, in case the time runs out. */
    LIST_FOREACH (table, setup->description.tables)
        if (patterns.count > 0 && names_find(setup->read, table->name))
            search_table(&finder, table, patterns);
    LIST_FOREACH (table, setup->description.tables)
        if (patterns.count > 0 && !names_find(setup->read, table->name) && !table->is_view)
            search_table(&finder, table, patterns);
    return choose(&finder);
}
