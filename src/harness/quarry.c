#include "harness/quarry.h"

#include "base/regex.h"
#include "harness/kit.h"
#include "lab/statement.h"
#include "mine/excerpt.h"

enum {
    STEM_LENGTH = 6,
    HEAD_LINES = 12, /* of a function, where its variables are declared */
    LINES_BEFORE_GOAL = 60,
    LINES_BEFORE_CALL = 6,
    NEAREST_CALLS = 3,
    LONGEST_WORKLOAD = 80,
    MOST_WRITERS = 2,
    LEADS_A_GOAL = 3,
    LEADS_A_WRITER = 2,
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
    Quarry *quarry;
    const HarnessRequest *request;
    Tree *tree;
    LIST(Writer) writers;
    GHashTable *workloads; /* from a text to its index, plus one */
} Scout;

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
    LIST_FOREACH (word, words) {
        g_autofree char *lower = g_ascii_strdown(*word, (gssize)MIN(strlen(*word), STEM_LENGTH));
        *word = arena_strdup(arena, lower);
    }
    return distinct(arena, words);
}

static void add_lines(const Scout *scout, GString *code, const char *file, int first, int last) {
    const TreeFile *source = tree_file(scout->tree, file);
    for (int line = MAX(first, 1); source && line <= MIN(last, source->lines.count); line++)
        g_string_append_printf(code, "%s\n", source->lines.items[line - 1]);
}

static TextList names_in(Arena *arena, const char *code, const char *pattern) {
    return distinct(
        arena,
        regex_find_all(arena, regex_replace_all(arena, code, "(?s)/\\*.*?\\*/", ""), pattern));
}

/* With the names in the macros among them, for a setting often hides in one. */
static TextList names_through_macros(const Scout *scout, GString *code, const char *file) {
    TextList names = names_in(scout->arena, code->str, IDENTIFIER);
    LIST_FOREACH (name, names) {
        const CodeFunction *macro =
            scout->request->index ? code_function_named(scout->request->index, *name, file) : NULL;
        if (macro && macro->kind == CODE_MACRO)
            add_lines(scout, code, macro->file, macro->first_line, macro->last_line);
    }
    return names_in(scout->arena, code->str, IDENTIFIER);
}

static Trail follow(const Scout *scout, int index) {
    const HarnessRequest *request = scout->request;
    const Goal *goal = &request->brief->goals.items[index];
    const Graph *own = goal_function(goal, request->brief->build->atlas);
    const TargetContext *context = request->contexts ? request->contexts[index] : NULL;
    g_autoptr(GString) code = g_string_new(NULL);
    GuardList guards = context ? context->guards : (GuardList){0};
    LIST_FOREACH (guard, guards)
        g_string_append_printf(code, "%s\n", guard->text);
    add_lines(scout, code, goal->file, goal->line, goal->line);
    Trail trail = {shelf_nearest(request->shelf, index).distance,
                   .conditions = names_through_macros(scout, code, goal->file)};

    add_lines(scout, code, goal->file, own->first_line,
              MIN(own->first_line + HEAD_LINES, goal->line));
    add_lines(scout, code, goal->file, MAX(own->first_line, goal->line - LINES_BEFORE_GOAL),
              goal->line);
    g_autoptr(GString) titles = g_string_new(own->name);
    g_string_append_printf(titles, " %s",
                           regex_replace_all(scout->arena, goal->file, "^src/backend/", ""));
    int calls = 0;
    LIST_FOREACH (approach, goal->approaches) {
        if (approach->handicap == 0 || calls++ >= NEAREST_CALLS)
            continue;
        add_lines(scout, code, approach->file, approach->line - LINES_BEFORE_CALL, approach->line);
        g_string_append_printf(titles, " %s", approach->function->name);
    }
    trail.names = names_through_macros(scout, code, goal->file);
    trail.words = stems_of(scout->arena, titles->str);
    return trail;
}

static void add_workload(Scout *scout, Workload workload, int goal) {
    if (workload.statements.count == 0 || workload.statements.count > LONGEST_WORKLOAD)
        return;
    Quarry *quarry = scout->quarry;
    char *key = arena_printf(scout->arena, "%d%s", workload.writes_wal,
                             text_list_join(scout->arena, workload.statements, "\n"));
    if (!g_hash_table_contains(scout->workloads, key)) {
        LIST_PUSH(scout->arena, &quarry->workloads, workload);
        g_hash_table_insert(scout->workloads, key, GINT_TO_POINTER(quarry->workloads.count));
    }
    IntList *aims =
        &quarry->workloads.items[GPOINTER_TO_INT(g_hash_table_lookup(scout->workloads, key)) - 1]
             .aims;
    if (!int_list_has(*aims, goal))
        LIST_PUSH(scout->arena, aims, goal);
}

static LeadList leads_to(const Scout *scout, const Goal *goal, int most) {
    const Survey *survey = scout->request->survey;
    return survey && survey->corpus ? reach_leads(scout->arena, survey->reach, goal, most)
                                    : (LeadList){0};
}

static void add_excerpt(Scout *scout, const Lead *lead, bool writes_wal, int goal) {
    const Survey *survey = scout->request->survey;
    add_workload(scout,
                 (Workload){excerpt_narrowly(scout->arena, survey, lead->statement),
                            excerpt_source(scout->arena, survey, lead->statement),
                            .writes_wal = writes_wal},
                 goal);
}

static void find_writers(Scout *scout) {
    const CodeIndex *index = scout->request->index;
    const CodeFunction *insert = index ? code_function_named(index, "XLogInsert", NULL) : NULL;
    CallList calls = insert ? insert->callers : (CallList){0};
    LIST_FOREACH (call, calls) {
        g_autoptr(GString) code = g_string_new(NULL);
        add_lines(scout, code, call->caller->file, call->caller->first_line, call->line);
        LIST_PUSH(scout->arena, &scout->writers,
                  (Writer){call, names_in(scout->arena, code->str, RECORD_NAME)});
    }
}

/* Code that replays or decodes a record names it as the code does that wrote it. */
static double *weigh_writers(const Scout *scout, const Trail *trail) {
    double *weights = ARENA_ARRAY(scout->arena, double, scout->writers.count);
    TextList records =
        regex_find_all(scout->arena, text_list_join(scout->arena, trail->names, " "), RECORD_NAME);
    LIST_FOREACH (record, records) {
        int sharers = 0;
        LIST_FOREACH (writer, scout->writers)
            sharers += text_list_has(writer->records, *record);
        for (int i = 0; i < scout->writers.count && sharers <= MOST_SHARERS; i++)
            if (text_list_has(scout->writers.items[i].records, *record))
                weights[i] += 1.0 / sharers;
    }
    return weights;
}

static void add_writers_of(Scout *scout, int goal) {
    double *weights = weigh_writers(scout, &scout->quarry->trails[goal]);
    for (int taken = 0; taken < MIN(MOST_WRITERS, scout->writers.count); taken++) {
        int best = 0;
        for (int i = 1; i < scout->writers.count; i++)
            best = weights[i] > weights[best] ? i : best;
        if (weights[best] == 0)
            return;
        weights[best] = 0;
        const CodeCall *call = scout->writers.items[best].call;
        Goal write = goal_new(scout->arena, scout->request->brief->build->atlas, NULL,
                              call->caller->file, call->line);
        LeadList leads = leads_to(scout, &write, LEADS_A_WRITER);
        LIST_FOREACH (lead, leads)
            add_excerpt(scout, lead, true, goal);
    }
}

static void add_workloads_for(Scout *scout, int goal) {
    Trail *trail = &scout->quarry->trails[goal];
    LeadList leads = leads_to(scout, &scout->request->brief->goals.items[goal], LEADS_A_GOAL);
    add_workload(scout,
                 (Workload){shelf_nearest(scout->request->shelf, goal).statements, "a near miss"},
                 goal);
    LIST_FOREACH (lead, leads) {
        if (lead->distance > trail->plain)
            break;
        trail->plain = lead->distance;
        add_excerpt(scout, lead, false, goal);
    }
    add_writers_of(scout, goal);
}

static int by_nearness(const void *left, const void *right, void *context) {
    const Trail *trails = context;
    int a = ((const Workload *)left)->aims.items[0];
    int b = ((const Workload *)right)->aims.items[0];
    return trails[a].plain != trails[b].plain ? trails[a].plain - trails[b].plain : a - b;
}

Quarry *quarry_new(Arena *arena, const HarnessRequest *request, IntList goals) {
    Quarry *quarry = ARENA_NEW(arena, Quarry);
    *quarry = (Quarry){request, goals, ARENA_ARRAY(arena, Trail, request->brief->goals.count),
                       .general = statements_of(arena, kit_file("workload.sql")->bytes)};
    g_autoptr(Tree) tree = tree_new(request->brief->build->tree);
    g_autoptr(GHashTable) workloads = g_hash_table_new(g_str_hash, g_str_equal);
    Scout scout = {arena, quarry, request, tree, .workloads = workloads};
    find_writers(&scout);
    LIST_FOREACH (goal, goals) {
        quarry->trails[*goal] = follow(&scout, *goal);
        add_workloads_for(&scout, *goal);
    }
    if (quarry->workloads.count > 1)
        qsort_r(quarry->workloads.items, (size_t)quarry->workloads.count, sizeof(Workload),
                by_nearness, quarry->trails);
    return quarry;
}
