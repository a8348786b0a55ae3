#include "pgcover/patch/guards.h"

#include "base/words.h"
#include "pgcover/patch/text.h"

typedef struct {
    Arena *arena;
    int line;
    LineGuards found;
} Walk;

/* The parenthesis after a keyword, or the whole call of a macro that stands for both. */
typedef struct {
    CLexer start;
    const char *end;
    int last_line;
} Head;

static Head head_of(const CNode *node) {
    CLexer lexer = node->start;
    CToken word = c_next(&lexer);
    if (!c_is_mark(c_peek(lexer), "("))
        return (Head){node->start, lexer.at, word.line};
    c_next(&lexer);
    CLexer inside = lexer;
    CToken closing = c_skip_to(&lexer, ")");
    return c_is_any(word, "if switch while for") ? (Head){inside, closing.start, closing.line}
                                                 : (Head){node->start, lexer.at, closing.line};
}

/* Of a for loop's head, the middle. */
static Head condition_of(const CNode *node) {
    Head head = head_of(node);
    if (c_is(c_peek(node->start), "for")) {
        c_skip_to(&head.start, ";");
        CLexer lexer = head.start;
        head.end = c_skip_to(&lexer, ";").start;
    }
    return head;
}

static CodeGuard guard_of(const Walk *walk, GuardKind kind, Head head, bool holds) {
    return (CodeGuard){.kind = kind,
                       .line = c_peek(head.start).line,
                       .last_line = head.last_line,
                       .text = c_text(walk->arena, head.start, head.end),
                       .holds = holds};
}

static void add_guard(Walk *walk, CodeGuard guard) {
    if (*guard.text && !(guard.holds && word_in(guard.text, "true 1 PG_TRY()")))
        LIST_PUSH(walk->arena, &walk->found.guards, guard);
}

/* Exits */

static bool never_returns(CLexer lexer) {
    static const char calls[] = "PG_RE_THROW pg_unreachable proc_exit ereturn exit abort";
    CToken name = c_next(&lexer);
    c_next(&lexer);
    CToken argument = c_next(&lexer);
    if (c_is_any(name, "ereport elog"))
        return c_is_any(argument, "ERROR FATAL PANIC");
    return c_is_any(name, calls) || text_after(name.start, "PG_RETURN_") ||
           text_after(name.start, "SRF_RETURN_") || text_after(name.start, "RETURN_");
}

/* Whether control never comes to what follows it. */
static bool leaves(const CNode *node) {
    const CNode *children = node->children.items;
    int count = node->children.count;
    switch (node->kind) {
    case NODE_JUMP:
        return true;
    case NODE_PLAIN:
        return never_returns(node->start);
    case NODE_BLOCK:
        /* The semicolon after a macro's own is a statement. */
        while (count > 0 && c_is_mark(c_peek(children[count - 1].start), ";"))
            count--;
        return count > 0 && leaves(&children[count - 1]);
    case NODE_IF:
        return count == 2 && leaves(&children[0]) && leaves(&children[1]);
    default:
        return false;
    }
}

/* What must be so for control to get past a statement. */
static void add_exits(Walk *walk, const CNode *node) {
    if (node->kind != NODE_IF || node->children.count == 0)
        return;
    const CNode *otherwise = node->children.count > 1 ? &node->children.items[1] : NULL;
    if (leaves(&node->children.items[0])) {
        add_guard(walk, guard_of(walk, GUARD_EXIT, head_of(node), false));
        if (otherwise)
            add_exits(walk, otherwise);
    } else if (otherwise && leaves(otherwise)) {
        add_guard(walk, guard_of(walk, GUARD_EXIT, head_of(node), true));
    }
}

/* The way down */

static void walk_node(Walk *walk, const CNode *node);

static const char *label_of(Arena *arena, const CNode *node) {
    CLexer lexer = node->start;
    CToken word = c_next(&lexer);
    CLexer value = lexer;
    if (c_is(word, "case"))
        return c_text(arena, value, c_skip_to(&lexer, ":").start);
    return c_text(arena, node->start, c_is(word, "default") ? lexer.at : head_of(node).end);
}

/* The labels that lead to the block's statement `at`, straight or by falling through. */
static TextList labels_before(Arena *arena, const CNode *block, int at) {
    const CNode *children = block->children.items;
    while (at >= 0 && children[at].kind != NODE_CASE)
        at--;
    int first = at;
    while (first > 0 && !leaves(&children[first - 1]))
        first--;
    TextList labels = {0};
    for (int i = MAX(first, 0); i <= at; i++)
        if (children[i].kind == NODE_CASE)
            LIST_PUSH(arena, &labels, label_of(arena, &children[i]));
    return labels;
}

/* The last of its statements that starts at or before the line; -1 if none does. */
static int child_at(const CNode *block, int line) {
    int at = 0;
    while (at < block->children.count && block->children.items[at].start.line <= line)
        at++;
    return at - 1;
}

static bool is_label(const CNode *node) {
    return node->kind == NODE_CASE || node->kind == NODE_LABEL;
}

static void walk_block(Walk *walk, const CNode *block) {
    const CNode *children = block->children.items;
    int at = child_at(block, walk->line);
    if (at < 0)
        return;
    /* Of several statements on the line, the first runs first. */
    while (at > 0 && children[at - 1].start.line == walk->line && !is_label(&children[at - 1]))
        at--;
    /* A jump to a label goes around the exits before it. */
    int first = at;
    while (first > 0 && !is_label(&children[first]))
        first--;
    bool inside = walk->line <= children[at].last_line;
    for (int i = first; i < at + !inside; i++)
        add_exits(walk, &children[i]);
    if (inside)
        walk_node(walk, &children[at]);
}

/* Within a condition, && and || make guards of the operands on earlier lines. */
static void walk_condition(Walk *walk, Head head) {
    GuardList *guards = &walk->found.guards;
    Head alternative = head;
    Head operand = head;
    int settled = guards->count;
    CLexer lexer = head.start;
    int depth = 0;
    for (CToken token; (token = c_next(&lexer)).start < head.end && token.line < walk->line;) {
        depth += c_nesting(token);
        bool is_or = c_is(token, "||");
        if (depth > 0 || (!is_or && !c_is(token, "&&")))
            continue;
        if (is_or)
            guards->count = settled;
        Head done = {is_or ? alternative.start : operand.start, token.start, token.line};
        add_guard(walk, guard_of(walk, GUARD_IF, done, !is_or));
        operand.start = lexer;
        if (is_or) {
            alternative.start = lexer;
            settled = guards->count;
        }
    }
    walk->found.statement = c_text(walk->arena, operand.start, head.end);
}

static void walk_branch(Walk *walk, const CNode *node) {
    Head head = condition_of(node);
    const CNode *body = node->children.items;
    if (walk->line <= head.last_line || node->children.count == 0) {
        walk_condition(walk, head);
        return;
    }
    CodeGuard guard = guard_of(walk, node->kind == NODE_IF ? GUARD_IF : GUARD_LOOP, head, true);
    if (node->kind == NODE_SWITCH) {
        guard.kind = GUARD_CASE;
        guard.labels = labels_before(walk->arena, body, child_at(body, walk->line));
    } else if (node->children.count == 2 && walk->line > body->last_line) {
        guard.holds = false;
        body++;
    }
    if (node->kind != NODE_SWITCH || guard.labels.count > 0)
        add_guard(walk, guard);
    if (walk->line >= body->start.line)
        walk_node(walk, body);
}

static void walk_node(Walk *walk, const CNode *node) {
    CLexer lexer = node->start;
    switch (node->kind) {
    case NODE_BLOCK:
    case NODE_DO:
        walk_block(walk, node);
        break;
    case NODE_IF:
    case NODE_SWITCH:
    case NODE_LOOP:
        walk_branch(walk, node);
        break;
    case NODE_PLAIN:
    case NODE_JUMP:
        walk->found.statement = c_text(walk->arena, node->start, c_skip_to(&lexer, ";").start);
        break;
    default:
        break;
    }
}

LineGuards guards_of_line(Arena *arena, const COutline *outline, int line) {
    Walk walk = {arena, line};
    walk_block(&walk, &outline->bodies);
    return walk.found;
}

const char *guard_describe(Arena *arena, const CodeGuard *guard) {
    if (guard->kind == GUARD_LOOP)
        return arena_printf(arena, "the loop on %s runs", guard->text);
    if (strcmp(guard->text, "PG_TRY()") == 0)
        return "the block under PG_TRY() raises an error";
    if (guard->kind != GUARD_CASE)
        return arena_printf(arena, "%s is %s", guard->text, guard->holds ? "true" : "false");
    const char *text = arena_printf(arena, "%s is", guard->text);
    LIST_FOREACH (label, guard->labels)
        text = arena_printf(arena, "%s%s %s", text, label == guard->labels.items ? "" : " or",
                            strcmp(*label, "default") == 0 ? "a value with no case" : *label);
    return text;
}
