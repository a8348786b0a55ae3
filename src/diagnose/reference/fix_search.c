#include "diagnose/reference/fix_search.h"

#include "base/source.h"
#include "diagnose/reference/change.h"
#include "diagnose/reference/restyle.h"
#include "diagnose/reference/test_set.h"

/* Guesses that trade the depth of the search against its time. */
enum {
    NEAREST = 4, /* how many are changed again for their distance, */
    LIKEST = 3,  /* and how many for their likeness to the reference */
    MOST_TRIED = 15000,
    MOST_VERIFIED = 12,
    FEW_WORDS = 8,        /* so many may come and go, however short the queries are */
    TINY_EDIT = 8,        /* one of this size is not worth bettering */
    LONGEST_QUERY = 2000, /* tokens */
    QUOTED_BYTES = 80,
};

/* Of the time that is left. The rest is for verifying what is found, in so many seconds each. */
static const double SEARCH_SHARE = 0.8;
static const double VERIFY_SECONDS = 2;

typedef struct Node Node;
struct Node {
    const Node *parent;
    const char *sql;
    QueryChange change; /* to the parent's text */
    int finding;        /* as in FixStep */
    int number;         /* in the order of proposal, which is that of plainness */
    int distance;
    int unlikeness;
    Restyled restyled; /* has no text until it is needed */
};

typedef LIST(Node *) NodeList;

typedef struct {
    const GoalTarget *target;
    const Analysis *analysis;
    Arena *arena;
    Deadline deadline;
    TestSet *set;
    const ParsedQuery *reference;
    IntList reference_words;
    int most_removed;
    int most_added;
    GHashTable *seen;
    int tried;
    int verified;
    int nearest[NEAREST]; /* the least distances at this depth, in order */
    Node *best;
    GoalCheck check;
} Search;

static bool is_over(const Search *search) {
    return search->tried >= MOST_TRIED || search->verified >= MOST_VERIFIED ||
           deadline_passed(search->deadline);
}

static int size_of(const Search *search, Node *node) {
    if (!node->restyled.text)
        node->restyled = restyle_edit(search->arena, search->analysis->dialect,
                                      search->analysis->source, node->sql);
    return node->restyled.removed + node->restyled.added + node->restyled.places;
}

/* Past this it is another query, not the user's own repaired. */
static bool is_small(const Search *search, Node *node) {
    int size = size_of(search, node);
    bool is_one_rewrite = !node->parent->parent && !node->change.borrowed;
    return node->restyled.removed <= search->most_removed &&
           (is_one_rewrite || node->restyled.added <= search->most_added) &&
           (!search->best || size < size_of(search, search->best));
}

/* Making and scoring nodes */

/* Keeps the least distances in order. The last is the bound past which scoring may stop. */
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
        test_set_distance(search->set, node.sql, search->best ? 0 : search->nearest[NEAREST - 1]);
    if (node.distance == DISTANCE_INVALID)
        return;
    if (node.distance > 0 && node.distance < search->nearest[NEAREST - 1] &&
        is_small(search, &node))
        note_distance(search, node.distance);
    g_autoptr(Arena) scratch = arena_new();
    if (search->reference)
        node.unlikeness = words_apart(words_of(scratch, search->analysis->dialect, node.sql),
                                      search->reference_words);
    LIST_PUSH(search->arena, nodes, (Node *)arena_copy(search->arena, &node, sizeof node));
}

static void expand(Search *search, const Node *parent, NodeList *nodes) {
    Proposer proposer = {
        search->arena, parsed_read(search->arena, test_set_schema(search->set), parent->sql),
        search->reference, search->target->reference ? NULL : search->analysis->sandbox};
    if (proposer.parsed)
        propose_all(&proposer);
    LIST_FOREACH (change, proposer.changes)
        if (!is_over(search))
            try_node(search,
                     (Node){parent,
                            edits_apply(search->arena, proposer.parsed->source, change->edits),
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
    LIST_SORT(nodes, compare);
}

static bool is_plainer(const Search *search, Node *a, Node *b) {
    int order = size_of(search, a) - size_of(search, b);
    return order < 0 || (order == 0 && a->change.fault < b->change.fault);
}

/* The smallest that passes the tests. A rule's own fix goes first: its finding explains more. */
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

static bool is_verified(Search *search, Node *node) {
    size_of(search, node);
    const char *sql = node->restyled.text;
    if (test_set_distance(search->set, sql, 0) > 0 || !test_set_confirm(search->set, sql) ||
        !analysis_runs(search->analysis, sql, NULL))
        return false;
    search->verified++;
    GoalCheck check = verify_query(
        search->target, sql, deadline_within(search->analysis->setup.deadline, VERIFY_SECONDS));
    if (check.verdict == GOAL_MISSED)
        test_set_add(search->set, &check.witness.database);
    else
        search->check = check;
    return check.verdict != GOAL_MISSED;
}

static void verify_finalists(Search *search, NodeList nodes) {
    Node *finalist = NULL;
    while (search->verified < MOST_VERIFIED && !deadline_passed(search->analysis->setup.deadline) &&
           (finalist = next_finalist(search, nodes))) {
        if (is_verified(search, finalist)) {
            search->best = finalist;
            return;
        }
        /* The test set may have grown, and a near miss is a good start for another change. */
        finalist->distance = MAX(1, test_set_distance(search->set, finalist->sql, DISTANCE_FAR));
    }
}

static void take_first(const Search *search, NodeList nodes, int count, NodeList *taken) {
    LIST_FOREACH (node, nodes) {
        if (count > 0 && (*node)->distance > 0 && !LIST_HAS(*taken, *node) &&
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
        for (int i = 0; depth == 1 && i < search->analysis->findings.count; i++)
            try_node(search, (Node){root, search->analysis->findings.items[i].fix, .finding = i},
                     &nodes);
        bool had_one = search->best != NULL;
        LIST_FOREACH (parent, parents)
            if (!is_over(search))
                expand(search, *parent, &nodes);
        verify_finalists(search, nodes);
        /* Two small changes may still beat one large one. */
        if (search->best &&
            (had_one || search->best->finding >= 0 || size_of(search, search->best) <= TINY_EDIT))
            break;
        parents = choose_parents(search, nodes);
        /* A change is worth pointing at only if it gets a good part of the way. */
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

static const char *describe_change(Arena *arena, const Source *source, const QueryChange *change) {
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

static void add_steps(const Search *search, const Node *node, GoalFix *found) {
    if (!node->parent)
        return;
    add_steps(search, node->parent, found);
    Arena *arena = search->analysis->arena;
    FixStep step = {node->change.fault, .finding = node->finding};
    if (node->finding < 0) {
        const ParsedQuery *parsed =
            parsed_read(search->arena, test_set_schema(search->set), node->parent->sql);
        step.span = edits_trace_back(
            edits_between(search->arena, search->analysis->source->text, node->parent->sql),
            node->change.span);
        step.clause =
            node->change.clause ? node->change.clause : parsed_clause_at(parsed, node->change.span);
        step.remedy = describe_change(arena, parsed->source, &node->change);
    }
    LIST_PUSH(arena, &found->steps, step);
}

GoalFix fix_search(const GoalTarget *target, const GoalCheck *missed) {
    const Analysis *analysis = target->analysis;

    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    Search search = {target, analysis, arena, analysis_share(analysis, SEARCH_SHARE), .seen = seen};
    g_autoptr(TestSet) set =
        analysis->tokens.count <= LONGEST_QUERY ? test_set_new(target, search.deadline) : NULL;
    GoalFix found = {0};
    if (!set)
        return found;
    search.set = set;
    test_set_add(set, &missed->witness.database);
    if (target->reference) {
        search.reference = parsed_read(arena, test_set_schema(set), target->reference->text);
        search.reference_words = words_of(arena, analysis->dialect, target->reference->text);
    }
    int own_words = words_of(arena, analysis->dialect, analysis->source->text).count;
    search.most_removed = MAX(FEW_WORDS, own_words / 2);
    search.most_added = MAX(FEW_WORDS, MAX(own_words, search.reference_words.count) / 2);

    Node root = {.sql = analysis->source->text,
                 .distance = test_set_distance(set, analysis->source->text, DISTANCE_FAR)};
    g_hash_table_add(seen, (char *)root.sql);
    const Node *lead = root.distance < DISTANCE_FAR ? explore(&search, &root) : NULL;
    if (search.best || lead)
        add_steps(&search, search.best ? search.best : lead, &found);
    found.fix = search.best ? arena_strdup(analysis->arena, search.best->restyled.text) : NULL;
    found.check = search.check;
    return found;
}
