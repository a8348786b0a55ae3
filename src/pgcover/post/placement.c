#include "pgcover/post/placement.h"

#include "base/regex.h"
#include "pgcover/corpus/topic.h"
#include "pgcover/patch/text.h"
#include "pgcover/post/rename.h"

enum { FILES_TRIED = 2, MATCHES_A_GOAL = 6, TEST_SECONDS = 300 };

/* Guesses at what says most about where a test belongs. */
enum {
    CHANGED_TOO = 1000,
    CASE_CUT_FROM = 40,
    NAMED_IN_SUBJECT = 60,
    NAMED_IN_MESSAGE = 20,
    MATCHES = 60
};

#define MARK "-- What follows is new.\n"

/* Other tests of a parallel group would see it, or be seen by it. */
static const char MUST_RUN_ALONE[] =
    "(?i)\\bevent\\s+trigger\\b|\\bfor\\s+all\\s+tables\\b|\\bcreate\\s+cast\\b";

/* It acts on what is not the case's own. */
static const char ACTS_ON_ALL[] =
    "(?i)\\ball\\s+\\w+\\s+in\\s+schema\\s+public\\b|\\balter\\s+(database|default|system)\\b|"
    "\\breindex\\b.*\\b(database|system|public)\\b|^(vacuum|analyze|cluster)(\\s+(full|freeze|"
    "analyze))*;|"
    "\\bowned\\s+by\\s+(current|session)_|\\bregression\\b|\\blo_unlink\\b";

static const char READS_CATALOG[] =
    "(?i)\\b(from|join|table)\\s+(pg_\\w+\\b(?!\\s*\\()|information_schema)|^\\\\[dlz]";

/* Its names are of kinds that are not renamed. */
static const char KEEPS_ITS_NAME[] =
    "(?i)\\bcreate\\s+operator\\b|\\bconstraint\\s+\\w+\\s+(primary|unique|exclude)\\b|"
    "_replication_(slot|origin)|\\bprepare\\s+transaction\\b";

/* The module that the change is to, such as "contrib/hstore/"; "" for the core. */
static const char *module_of(Arena *arena, const Change *change) {
    const char *module = NULL;
    LIST_FOREACH (file, change->files) {
        const char *path = file_diff_path(file);
        const char *own = path_module(arena, path);
        if (path_is_built(path) && (!module || !own))
            module = own ? arena_printf(arena, "%s/", own) : "";
    }
    return module ?: "";
}

static bool installs_another(Arena *arena, const char *statement, Tree *tree, const char *module) {
    const char *name = regex_find(arena, statement,
                                  "(?i)^create\\s+extension\\s+(?:if not exists\\s+)?\"?([\\w-]+)");
    return name && !tree_file(tree, arena_printf(arena, "%s%s.control", module, name));
}

bool case_suits_the_suite(Arena *arena, const SqlCase *test_case, const Change *change, Tree *tree,
                          const char *taken) {
    const char *module = module_of(arena, change);
    TextList names = names_made(arena, test_case->statements);
    LIST_FOREACH (text, test_case->statements)
        if (regex_matches(*text, ACTS_ON_ALL) || regex_matches(*text, KEEPS_ITS_NAME) ||
            installs_another(arena, *text, tree, module) ||
            (regex_matches(*text, READS_CATALOG) &&
             !LIST_ANY(name, names, strstr(*text, *name) != NULL)))
            return false;
    return !test_case->settings && !LIST_ANY(name, names, strstr(taken, *name) != NULL);
}

static bool enters_the_change(const PlacementRequest *request, int file) {
    return LIST_ANY(
        goal, request->goals,
        hit_index_file_enters(request->profile->hits, file,
                              request->setup->goals.items[*goal].sites.items[0].routine));
}

static bool names_test(Arena *arena, const char *prose, const char *path) {
    const char *word = regex_find(arena, path, "([a-z]{4,}?)(?:s|_\\w*)?\\.sql$");
    return word && strstr(text_words(arena, prose), arena_printf(arena, " %s", word));
}

/* `nearest` has for each file of the profile its share of the statements that come nearest. */
static double score_of(Arena *arena, const PlacementRequest *request, const char *path,
                       const double *nearest) {
    const Change *change = request->change;
    double score =
        CHANGED_TOO * LIST_ANY(file, change->files, g_strcmp0(file->new_path, path) == 0) +
        CASE_CUT_FROM *
            LIST_ANY(own, request->cases, own->source && g_str_has_prefix(own->source, path));
    const Corpus *corpus = request->profile->corpus;
    const CorpusFile *file =
        corpus ? LIST_FIND(each, corpus->files, strcmp(each->path, path) == 0) : NULL;
    int index = file ? (int)(file - corpus->files.items) : -1;
    if (file && enters_the_change(request, index))
        score += MATCHES * nearest[index] +
                 NAMED_IN_SUBJECT * names_test(arena, change->subject, path) +
                 NAMED_IN_MESSAGE * names_test(arena, change->message, path);
    return score;
}

static double *nearest_by_file(Arena *arena, const PlacementRequest *request) {
    const CorpusProfile *profile = request->profile;
    double *shares =
        profile->hits ? ARENA_ARRAY(arena, double, profile->corpus->files.count) : NULL;
    for (int i = 0; shares && i < request->goals.count; i++) {
        CorpusMatchList matches = hit_index_nearest(
            arena, profile->hits, &request->setup->goals.items[request->goals.items[i]],
            MATCHES_A_GOAL);
        LIST_FOREACH (match, matches)
            shares[profile->corpus->statements.items[match->statement].file] +=
                1.0 / matches.count / request->goals.count;
    }
    return shares;
}

/* It has an expected file for each kind of build, and we have only one to ask. */
static bool depends_on_the_build(Arena *arena, const Corpus *corpus, int file) {
    return corpus_expected_files(arena, corpus, file).count > 1;
}

/* In a module any file will do, and in the core only one that has to do with the change. */
static IntList likely_files(Arena *arena, const PlacementRequest *request, const char *module) {
    const Corpus *corpus = request->own->corpus;
    const double *nearest = nearest_by_file(arena, request);
    double *scores = ARENA_ARRAY(arena, double, corpus->files.count);
    IntList files = {0};
    for (int file = 0; file < corpus->files.count; file++) {
        const char *path = corpus->files.items[file].path;
        if (!g_str_has_prefix(path, *module ? module : MAIN_SUITE) ||
            !g_str_has_suffix(path, ".sql") || g_str_has_suffix(path, "/test_setup.sql"))
            continue;
        scores[file] = score_of(arena, request, path, nearest);
        if (*module || (scores[file] > 0 && !depends_on_the_build(arena, corpus, file)))
            LIST_PUSH(arena, &files, file);
    }
    sort_by_falling_score(files, scores);
    files.count = MIN(files.count, FILES_TRIED);
    return files;
}

/* A module's tests have its extension, so with `bare` the cases neither create nor drop one. */
static const char *compose(Arena *arena, const PlacementRequest *request, bool bare) {
    g_autoptr(GString) sql = g_string_new(NULL);
    const char *title = change_title(request->change);
    g_string_printf(sql, "\n--\n-- %s\n--\n", text_on_one_line(arena, title, strlen(title)));
    LIST_FOREACH (own, request->cases) {
        g_string_append(sql, own > request->cases.items ? "\n" : "");
        LIST_FOREACH (text, own->statements)
            if (!bare || !regex_matches(*text, "(?i)^(create|drop) extension"))
                g_string_append_printf(sql, "%s\n", *text);
    }
    return arena_strdup(arena, sql->str);
}

static const char *statements_text(Arena *arena, const Corpus *corpus, IntList statements) {
    TextList texts = {0};
    LIST_FOREACH (index, statements)
        LIST_PUSH(arena, &texts, corpus->statements.items[*index].text);
    return text_list_join(arena, texts, "\n");
}

/* What `sql` prints after `before`, in a new session after `earlier`. NULL if that goes wrong. */
static const char *output_after(Arena *arena, const PlacementRequest *request,
                                const CorpusSuite *suite, const char *earlier, const char *before,
                                const char *sql, Error *error) {
    ClusterOptions options = {suite ? suite->settings : NULL,
                              .cancelled = request->setup->cancelled};
    g_autoptr(Cluster) cluster = cluster_open(request->setup->build, &options, error);
    if (!cluster)
        return NULL;
    const char *preamble = suite ? suite_preamble(arena, suite) : "";
    if (*earlier)
        cluster_run_script(arena, cluster, "regression",
                           arena_printf(arena, "%s\n%s\n", preamble, earlier), TEST_SECONDS);
    Reply reply = cluster_run_script(
        arena, cluster, "regression",
        arena_printf(arena, "%s\n%s\n" MARK "%s", preamble, before, sql), TEST_SECONDS);
    const char *mark = reply.outcome == CLUSTER_OK ? strstr(reply.output, MARK) : NULL;
    return mark ? mark + strlen(MARK) : NULL;
}

static const char *output_at_end(Arena *arena, const PlacementRequest *request, int index,
                                 const char *sql, Error *error) {
    const Corpus *corpus = request->own->corpus;
    const CorpusFile *file = &corpus->files.items[index];
    IntList own = {0};
    for (int i = file->first_statement; i < file->end_statement; i++)
        LIST_PUSH(arena, &own, i);
    IntList needed = own.count > 0 ? dependencies_of_file(arena, request->own->deps, index) : own;
    return output_after(arena, request, &corpus->suites.items[file->suite],
                        statements_text(arena, corpus, needed), statements_text(arena, corpus, own),
                        sql, error);
}

Placement cases_place(Arena *arena, const PlacementRequest *request, Error *error) {
    const char *module = module_of(arena, request->change);
    const char *whole = compose(arena, request, false);
    const char *sql = compose(arena, request, true);
    const char *extensions =
        text_list_join(arena, regex_find_all(arena, whole, "(?i)^create extension.*"), "\n");
    const char *alone = output_after(arena, request, NULL, extensions, "", sql, error);
    IntList files = *module || !regex_matches(sql, MUST_RUN_ALONE)
                        ? likely_files(arena, request, module)
                        : (IntList){0};
    LIST_FOREACH (file, files)
        if (alone && g_strcmp0(output_at_end(arena, request, *file, sql, error), alone) == 0)
            return (Placement){request->own->corpus->files.items[*file].path, *file, sql, alone};
    if (!alone || *module || files.count > 0)
        return (Placement){0};
    return (Placement){arena_printf(arena, MAIN_SUITE "/sql/%s.sql", request->new_name), -1,
                       sql + 1, alone};
}
