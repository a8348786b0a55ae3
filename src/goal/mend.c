#include "goal/mend.h"

#include "base/source.h"
#include "goal/change.h"
#include "goal/exam.h"
#include "goal/retouch.h"

enum {
    NEAREST = 4, /* how many are changed again for their distance, */
    LIKEST = 3,  /* and how many for their likeness to the reference */
    MOST_TRIED = 15000,
    MOST_JUDGED = 12,
    FEW_WORDS = 8,        /* so many may come and go, however short the queries are */
    TINY_EDIT = 8,        /* one of this size is not worth bettering */
    LONGEST_QUERY = 2000, /* tokens */
    QUOTED_BYTES = 80,
};

static const double JUDGING_SECONDS = 2;

typedef struct Node Node;
struct Node {
    const Node *parent;
    const char *sql;
    Change change; /* to the parent's text */
    int finding;   /* as in MendStep */
    int number;    /* in the order of proposal, which is that of plainness */
    int distance;
    int unlikeness;
    Retouch retouched; /* has no text until it is needed */
};

typedef LIST(Node *) NodeList;

typedef struct {
    const Target *target;
    const Inquiry *inquiry;
    Arena *arena;
    Deadline deadline;
    Exam *exam;
    const Sketch *reference;
    IntList reference_words;
    int most_removed;
    int most_added;
    GHashTable *seen;
    int tried;
    int judged;
    int nearest[NEAREST]; /* the least distances at this depth, in order */
    Node *best;
    Judgement judgement;
} Search;

static bool is_over(const Search *search) {
    return search->tried >= MOST_TRIED || search->judged >= MOST_JUDGED ||
           deadline_passed(search->deadline);
}

static int size_of(const Search *search, Node *node) {
    if (!node->retouched.text)
        node->retouched = retouch_edit(search->arena, search->inquiry->dialect,
                                       search->inquiry->source, node->sql);
    return node->retouched.removed + node->retouched.added + node->retouched.places;
}

/* Past this it is another query, not the user's own mended. */
static bool is_small(const Search *search, Node *node) {
    int size = size_of(search, node);
    bool is_one_rewrite = !node->parent->parent && !node->change.borrowed;
    return node->retouched.removed <= search->most_removed &&
           (is_one_rewrite || node->retouched.added <= search->most_added) &&
           (!search->best || size < size_of(search, search->best));
}

/* Making and scoring nodes */

static void note_distance(Search *search, int distance) {
    for (int i = 0; i < NEAREST; i++) {
        int displaced = MAX(search->nearest[i], distance);
        search->nearest[i] = MIN(search->nearest[i], distance);
        distance = displaced;
    }
}

static void try_node(Search *search, Node node, NodeList *nodes) {
    if (!node.sql || !g_hash_table_add(search->seen, (char *)node.sql))
        return;
    node.number = search->tried++;
    node.distance =
        exam_distance(search->exam, node.sql, search->best ? 0 : search->nearest[NEAREST - 1]);
    if (node.distance == DISTANCE_INVALID)
        return;
    if (node.distance > 0 && node.distance < search->nearest[NEAREST - 1] &&
        is_small(search, &node))
        note_distance(search, node.distance);
    g_autoptr(Arena) scratch = arena_new();
    if (search->reference)
        node.unlikeness = words_apart(words_of(scratch, search->inquiry->dialect, node.sql),
                                      search->reference_words);
    LIST_PUSH(search->arena, nodes, (Node *)arena_copy(search->arena, &node, sizeof node));
}

static void expand(Search *search, const Node *parent, NodeList *nodes) {
    Proposer proposer = {
        search->arena, sketch_read(search->arena, exam_schema(search->exam), parent->sql),
        search->reference, search->target->reference ? NULL : search->inquiry->sandbox};
    if (proposer.sketch)
        propose_all(&proposer);
    LIST_FOREACH (change, proposer.changes)
        if (!is_over(search))
            try_node(search,
                     (Node){parent,
                            edits_apply(search->arena, proposer.sketch->source, change->edits),
                            *change, -1},
                     nodes);
}

/* Choosing among them */

static int by_distance(const void *left, const void *right) {
    const Node *a = *(Node *const *)left;
    const Node *b = *(Node *const *)right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return a->unlikeness != b->unlikeness ? a->unlikeness - b->unlikeness : a->number - b->number;
}

static int by_likeness(const void *left, const void *right) {
    const Node *a = *(Node *const *)left;
    const Node *b = *(Node *const *)right;
    return a->unlikeness != b->unlikeness ? a->unlikeness - b->unlikeness
                                          : by_distance(left, right);
}

static void sort_nodes(NodeList nodes, GCompareFunc compare) {
    if (nodes.count > 1)
        qsort((void *)nodes.items, nodes.count, sizeof(Node *), compare);
}

static bool is_plainer(const Search *search, Node *a, Node *b) {
    int order = size_of(search, a) - size_of(search, b);
    return order < 0 || (order == 0 && a->change.fault < b->change.fault);
}

/* The smallest that passes the exam. A rule's own fix comes first, as its finding explains more. */
static Node *next_finalist(const Search *search, NodeList nodes) {
    Node *finalist = NULL;
    LIST_FOREACH (node, nodes) {
        if ((*node)->distance == 0 && (*node)->finding >= 0)
            return *node;
        if ((*node)->distance == 0 && is_small(search, *node) &&
            (!finalist || is_plainer(search, *node, finalist)))
            finalist = *node;
    }
    return finalist;
}

static bool holds_up(Search *search, Node *node) {
    size_of(search, node);
    const char *sql = node->retouched.text;
    if (exam_distance(search->exam, sql, 0) > 0 || !exam_confirm(search->exam, sql) ||
        !inquiry_runs(search->inquiry, sql, NULL))
        return false;
    search->judged++;
    Judgement judgement = judge_query(
        search->target, sql, deadline_within(search->inquiry->setup.deadline, JUDGING_SECONDS));
    if (judgement.verdict == GOAL_MISSED)
        exam_add(search->exam, &judgement.witness.database);
    else
        search->judgement = judgement;
    return judgement.verdict != GOAL_MISSED;
}

static void judge_finalists(Search *search, NodeList nodes) {
    Node *finalist = NULL;
    while (search->judged < MOST_JUDGED && !deadline_passed(search->inquiry->setup.deadline) &&
           (finalist = next_finalist(search, nodes))) {
        if (holds_up(search, finalist)) {
            search->best = finalist;
            return;
        }
        /* The exam may have grown, and a near miss is a good start for another change. */
        finalist->distance = MAX(1, exam_distance(search->exam, finalist->sql, DISTANCE_FAR));
    }
}

static bool is_among(NodeList nodes, const Node *node) {
    LIST_FOREACH (other, nodes)
        if (*other == node)
            return true;
    return false;
}

static void take_first(const Search *search, NodeList nodes, int count, NodeList *taken) {
    LIST_FOREACH (node, nodes) {
        if (count > 0 && (*node)->distance > 0 && !is_among(*taken, *node) &&
            is_small(search, *node)) {
            LIST_PUSH(search->arena, taken, *node);
            count--;
        }
    }
}

static NodeList choose_parents(const Search *search, NodeList nodes) {
    NodeList parents = {0};
    sort_nodes(nodes, by_distance);
    take_first(search, nodes, NEAREST, &parents);
    sort_nodes(nodes, by_likeness);
    take_first(search, nodes, search->reference ? LIKEST : 0, &parents);
    return parents;
}

/* Returns the single change that comes nearest the goal, or NULL. */
static const Node *explore(Search *search, Node *root) {
    const Node *lead = NULL;
    NodeList parents = {&root, 1};
    for (int depth = 1; depth <= MOST_STEPS && !is_over(search); depth++) {
        NodeList nodes = {0};
        for (int i = 0; i < NEAREST; i++)
            search->nearest[i] = DISTANCE_FAR;
        for (int i = 0; depth == 1 && i < search->inquiry->findings.count; i++)
            try_node(search, (Node){root, search->inquiry->findings.items[i].fix, .finding = i},
                     &nodes);
        bool had_one = search->best != NULL;
        LIST_FOREACH (parent, parents)
            if (!is_over(search))
                expand(search, *parent, &nodes);
        judge_finalists(search, nodes);
        /* Two small changes may still beat one large one. */
        if (search->best &&
            (had_one || search->best->finding >= 0 || size_of(search, search->best) <= TINY_EDIT))
            break;
        parents = choose_parents(search, nodes);
        if (depth == 1 && parents.count > 0 && parents.items[0]->distance < root->distance * 3 / 4)
            lead = parents.items[0];
    }
    return lead;
}

/* Putting the steps in words */

static const char *describe_edit(Arena *arena, const Source *source, const Edit *edit) {
    const char *new = edit_quote(arena, edit->text, QUOTED_BYTES);
    const char *old = g_strstrip(source_quote(arena, source, edit->span, QUOTED_BYTES));
    if (*old && *new)
        return arena_printf(arena, "write `%s` in place of `%s`", new, old);
    return arena_printf(arena, "%s `%s`", *new ? "add" : "remove", *new ? new : old);
}

static const char *describe_change(Arena *arena, const Source *source, const Change *change) {
    enum { MOST_TOLD = 2 };
    g_autoptr(GString) out = g_string_new(NULL);
    int told = 0;
    LIST_FOREACH (edit, change->edits) {
        const char *phrase = describe_edit(arena, source, edit);
        if (!g_str_equal(phrase, "add `(`") && !strstr(out->str, phrase) && told++ < MOST_TOLD)
            g_string_append_printf(out, "%s%s", told > 1 ? ", and " : "", phrase);
    }
    g_string_append(out, told > MOST_TOLD                       ? ", and so on."
                         : told == 1 && change->edits.count > 2 ? " each time."
                                                                : ".");
    out->str[0] = g_ascii_toupper(out->str[0]);
    return arena_strdup(arena, out->str);
}

static void add_steps(const Search *search, const Node *node, Mend *mend) {
    if (!node->parent)
        return;
    add_steps(search, node->parent, mend);
    Arena *arena = search->inquiry->arena;
    MendStep step = {node->change.fault, .finding = node->finding};
    if (node->finding < 0) {
        const Sketch *sketch =
            sketch_read(search->arena, exam_schema(search->exam), node->parent->sql);
        step.span = edits_trace_back(
            edits_between(search->arena, search->inquiry->source->text, node->parent->sql),
            node->change.span);
        step.clause =
            node->change.clause ? node->change.clause : sketch_clause_at(sketch, node->change.span);
        step.remedy = describe_change(arena, sketch->source, &node->change);
    }
    LIST_PUSH(arena, &mend->steps, step);
}

Mend mend_query(const Target *target, const Judgement *missed) {
    const Inquiry *inquiry = target->inquiry;
    Deadline whole = inquiry->setup.deadline;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    /* The rest of the time is for judging what is found. */
    Search search = {target, inquiry, arena,
                     whole.end ? deadline_within(whole, deadline_seconds_left(whole) * 0.8) : whole,
                     .seen = seen};
    g_autoptr(Exam) exam =
        inquiry->tokens.count <= LONGEST_QUERY ? exam_new(target, search.deadline) : NULL;
    Mend mend = {0};
    if (!exam)
        return mend;
    search.exam = exam;
    exam_add(exam, &missed->witness.database);
    if (target->reference) {
        search.reference = sketch_read(arena, exam_schema(exam), target->reference->text);
        search.reference_words = words_of(arena, inquiry->dialect, target->reference->text);
    }
    int own_words = words_of(arena, inquiry->dialect, inquiry->source->text).count;
    search.most_removed = MAX(FEW_WORDS, own_words / 2);
    search.most_added = MAX(FEW_WORDS, MAX(own_words, search.reference_words.count) / 2);

    Node root = {.sql = inquiry->source->text,
                 .distance = exam_distance(exam, inquiry->source->text, DISTANCE_FAR)};
    g_hash_table_add(seen, (char *)root.sql);
    const Node *lead = root.distance < DISTANCE_FAR ? explore(&search, &root) : NULL;
    if (search.best || lead)
        add_steps(&search, search.best ? search.best : lead, &mend);
    mend.fix = search.best ? arena_strdup(inquiry->arena, search.best->retouched.text) : NULL;
    mend.judgement = search.judgement;
    return mend;
}
