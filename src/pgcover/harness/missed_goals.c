#include "pgcover/harness/missed_goals.h"

#include "base/regex.h"
#include "pgcover/corpus/excerpt.h"
#include "pgcover/harness/support.h"
#include "pgcover/trial/statement.h"

/* Guesses. More code gives more names that are beside the point; more workloads, more runs. */
enum {
    STEM_LENGTH = 6,
    HEAD_LINES = 12, /* of a function, where its variables are declared */
    LINES_BEFORE_GOAL = 60,
    LINES_BEFORE_CALL = 6,
    NEAREST_CALLS = 3,
    LONGEST_WORKLOAD = 80,
    MOST_WRITERS = 2,
    MATCHES_A_GOAL = 3,
    MATCHES_A_WRITER = 2,
    MOST_SHARERS = 4, /* a name that more writers use tells nothing */
};

#define IDENTIFIER "\\b[A-Za-z_]\\w*"
#define RECORD_NAME "\\b(?:xl_\\w+|[a-z]+xlog[A-Z]\\w+|XLOG_\\w+)"

/* A call that writes a WAL record. */
typedef struct {
    const CodeCall *call;
    TextList records; /* the types and kinds of record that its function names */
} Writer;

typedef struct {
    Arena *arena;
    MissedGoals *missed;
    const HarnessRequest *request;
    Tree *tree;
    LIST(Writer) writers;
    GHashTable *workloads; /* from a text to its index, plus one */
} Collector;

static TextList distinct(Arena *arena, TextList texts) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    TextList kept = {0};
    LIST_FOREACH (text, texts)
        if (g_hash_table_add(seen, (char *)*text))
            LIST_PUSH(arena, &kept, *text);
    return kept;
}

TextList stems_of(Arena *arena, const char *text) {
    TextList words = regex_find_all(arena, text, "[A-Z]{3,}(?![a-z])|[A-Za-z][a-z]{2,}");
    LIST_FOREACH (word, words)
        *word = arena_take(arena, g_ascii_strdown(*word, (gssize)MIN(strlen(*word), STEM_LENGTH)));
    return distinct(arena, words);
}

static void add_lines(const Collector *collector, GString *code, const char *file, int first,
                      int last) {
    const TreeFile *source = tree_file(collector->tree, file);
    for (int line = MAX(first, 1); source && line <= MIN(last, source->lines.count); line++)
        g_string_append_printf(code, "%s\n", source->lines.items[line - 1]);
}

static TextList names_in(Arena *arena, const char *code, const char *pattern) {
    return distinct(
        arena,
        regex_find_all(arena, regex_replace_all(arena, code, "(?s)/\\*.*?\\*/", ""), pattern));
}

/* With the names in the macros among them, for a setting often hides in one. */
static TextList names_through_macros(const Collector *collector, GString *code, const char *file) {
    TextList names = names_in(collector->arena, code->str, IDENTIFIER);
    LIST_FOREACH (name, names) {
        const CodeFunction *macro =
            collector->request->index ? code_function_named(collector->request->index, *name, file)
                                      : NULL;
        if (macro && macro->kind == CODE_MACRO)
            add_lines(collector, code, macro->file, macro->first_line, macro->last_line);
    }
    return names_in(collector->arena, code->str, IDENTIFIER);
}

static GoalFacts collect_facts(const Collector *collector, int index) {
    const HarnessRequest *request = collector->request;
    const LineGoal *goal = &request->setup->goals.items[index];
    const Graph *own = goal_function(goal, request->setup->build->map);
    const TargetContext *context = request->contexts ? request->contexts[index] : NULL;
    g_autoptr(GString) code = g_string_new(NULL);
    GuardList guards = context ? context->guards : (GuardList){0};
    LIST_FOREACH (guard, guards)
        g_string_append_printf(code, "%s\n", guard->text);
    add_lines(collector, code, goal->file, goal->line, goal->line);
    GoalFacts facts = {case_store_nearest(request->store, index).distance,
                       .conditions = names_through_macros(collector, code, goal->file)};

    add_lines(collector, code, goal->file, own->first_line,
              MIN(own->first_line + HEAD_LINES, goal->line));
    add_lines(collector, code, goal->file, MAX(own->first_line, goal->line - LINES_BEFORE_GOAL),
              goal->line);
    g_autoptr(GString) titles = g_string_new(own->name);
    g_string_append_printf(titles, " %s",
                           regex_replace_all(collector->arena, goal->file, "^src/backend/", ""));
    int calls = 0;
    LIST_FOREACH (route, goal->routes) {
        if (route->remaining == 0 || calls++ >= NEAREST_CALLS)
            continue;
        add_lines(collector, code, route->file, route->line - LINES_BEFORE_CALL, route->line);
        g_string_append_printf(titles, " %s", route->function->name);
    }
    facts.names = names_through_macros(collector, code, goal->file);
    facts.words = stems_of(collector->arena, titles->str);
    return facts;
}

static void add_workload(Collector *collector, Workload workload, int goal) {
    if (workload.statements.count == 0 || workload.statements.count > LONGEST_WORKLOAD)
        return;
    MissedGoals *missed = collector->missed;
    char *key = arena_printf(collector->arena, "%d%s", workload.writes_wal,
                             text_list_join(collector->arena, workload.statements, "\n"));
    if (!g_hash_table_contains(collector->workloads, key)) {
        LIST_PUSH(collector->arena, &missed->workloads, workload);
        g_hash_table_insert(collector->workloads, key, GINT_TO_POINTER(missed->workloads.count));
    }
    IntList *aims = &missed->workloads
                         .items[GPOINTER_TO_INT(g_hash_table_lookup(collector->workloads, key)) - 1]
                         .aims;
    int_list_add(collector->arena, aims, goal);
}

static CorpusMatchList matches_to(const Collector *collector, const LineGoal *goal, int most) {
    const CorpusProfile *profile = collector->request->profile;
    return profile && profile->corpus
               ? hit_index_nearest(collector->arena, profile->hits, goal, most)
               : (CorpusMatchList){0};
}

static void add_excerpt(Collector *collector, const CorpusMatch *match, bool writes_wal, int goal) {
    const CorpusProfile *profile = collector->request->profile;
    add_workload(collector,
                 (Workload){excerpt_narrowly(collector->arena, profile, match->statement),
                            excerpt_source(collector->arena, profile, match->statement),
                            .writes_wal = writes_wal},
                 goal);
}

static void find_writers(Collector *collector) {
    const CodeIndex *index = collector->request->index;
    const CodeFunction *insert = index ? code_function_named(index, "XLogInsert", NULL) : NULL;
    CallList calls = insert ? insert->callers : (CallList){0};
    LIST_FOREACH (call, calls) {
        g_autoptr(GString) code = g_string_new(NULL);
        add_lines(collector, code, call->caller->file, call->caller->first_line, call->line);
        LIST_PUSH(collector->arena, &collector->writers,
                  (Writer){call, names_in(collector->arena, code->str, RECORD_NAME)});
    }
}

/* Code that replays or decodes a record names it as the code does that wrote it. */
static double *weigh_writers(const Collector *collector, const GoalFacts *facts) {
    double *weights = ARENA_ARRAY(collector->arena, double, collector->writers.count);
    TextList records = regex_find_all(
        collector->arena, text_list_join(collector->arena, facts->names, " "), RECORD_NAME);
    LIST_FOREACH (record, records) {
        int sharers = 0;
        LIST_FOREACH (writer, collector->writers)
            sharers += text_list_has(writer->records, *record);
        for (int i = 0; i < collector->writers.count && sharers <= MOST_SHARERS; i++)
            if (text_list_has(collector->writers.items[i].records, *record))
                weights[i] += 1.0 / sharers;
    }
    return weights;
}

static void add_writers_of(Collector *collector, int goal) {
    double *weights = weigh_writers(collector, &collector->missed->facts[goal]);
    for (int taken = 0; taken < MIN(MOST_WRITERS, collector->writers.count); taken++) {
        int best = 0;
        for (int i = 1; i < collector->writers.count; i++)
            best = weights[i] > weights[best] ? i : best;
        if (weights[best] == 0)
            return;
        weights[best] = 0;
        const CodeCall *call = collector->writers.items[best].call;
        LineGoal write = goal_new(collector->arena, collector->request->setup->build->map, NULL,
                                  call->caller->file, call->line);
        CorpusMatchList matches = matches_to(collector, &write, MATCHES_A_WRITER);
        LIST_FOREACH (match, matches)
            add_excerpt(collector, match, true, goal);
    }
}

static void add_workloads_for(Collector *collector, int goal) {
    GoalFacts *facts = &collector->missed->facts[goal];
    CorpusMatchList matches =
        matches_to(collector, &collector->request->setup->goals.items[goal], MATCHES_A_GOAL);
    add_workload(
        collector,
        (Workload){case_store_nearest(collector->request->store, goal).statements, "a near miss"},
        goal);
    LIST_FOREACH (match, matches) {
        if (match->distance > facts->plain)
            break;
        facts->plain = match->distance;
        add_excerpt(collector, match, false, goal);
    }
    add_writers_of(collector, goal);
}

static int by_nearness(const void *left, const void *right, void *context) {
    const GoalFacts *facts = context;
    int a = ((const Workload *)left)->aims.items[0];
    int b = ((const Workload *)right)->aims.items[0];
    return facts[a].plain != facts[b].plain ? facts[a].plain - facts[b].plain : a - b;
}

MissedGoals *missed_goals_new(Arena *arena, const HarnessRequest *request, IntList goals) {
    MissedGoals *missed =
        ARENA_MAKE(arena, MissedGoals, request, goals,
                   ARENA_ARRAY(arena, GoalFacts, request->setup->goals.count),
                   .general = statements_of(arena, support_file("workload.sql")->bytes));
    Tree *tree = tree_new(arena, request->setup->build->tree);
    g_autoptr(GHashTable) workloads = g_hash_table_new(g_str_hash, g_str_equal);
    Collector collector = {arena, missed, request, tree, .workloads = workloads};
    find_writers(&collector);
    LIST_FOREACH (goal, goals) {
        missed->facts[*goal] = collect_facts(&collector, *goal);
        add_workloads_for(&collector, *goal);
    }
    LIST_SORT_WITH(missed->workloads, by_nearness, missed->facts);
    return missed;
}
