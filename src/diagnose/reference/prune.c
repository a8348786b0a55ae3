/* Parts of a fix that do nothing. A search finds many: to spoil a condition is a small edit. */
#include "diagnose/reference/attempt.h"

enum { MOST_PRUNED = 8 };

/* The removal that leaves it nearest the reference. What the reference has too may stay. */
static Attempt *without_a_part(const Mending *mending, const Attempt *fix) {
    Proposer proposer = {mending->arena, mending_parse(mending, fix->sql), mending->reference};
    if (proposer.parsed)
        propose_removals(&proposer);
    Attempt *best = NULL;
    LIST_FOREACH (change, proposer.changes) {
        change->fault = FAULT_IDLE;
        Attempt *shorter = attempt_new(mending, fix, (QueryChangeList){change, 1});
        if (shorter && shorter->unlikeness < (best ?: fix)->unlikeness &&
            !deadline_passed(mending->deadline) && mending_passes(mending, shorter->sql))
            best = shorter;
    }
    return best;
}

Attempt *prune_fix(const Mending *mending, Attempt *fix) {
    for (int i = 0; mending->reference && i < MOST_PRUNED; i++) {
        Attempt *shorter = without_a_part(mending, fix);
        if (!shorter)
            break;
        if (!attempt_verify(mending, shorter))
            continue;
        /* A proof is not given up for the sake of a shorter text. */
        if (fix->check->verdict == GOAL_MET && shorter->check->verdict != GOAL_MET)
            break;
        fix = shorter;
    }
    return fix;
}

/* BETWEEN and IN count as the comparisons that they stand for. */
static int count_parts(const ParsedQuery *parsed) {
    int parts = 0;
    LIST_FOREACH (at, parsed->syntax->exprs) {
        const AstExpr *expr = *at;
        if (expr->kind == AST_BETWEEN || expr->kind == AST_IN_LIST)
            parts += expr->args.count - 1;
        else
            parts += syntax_tests(expr) && !syntax_connects(expr) && expr->kind != AST_UNARY;
    }
    LIST_FOREACH (from, parsed->syntax->froms)
        parts += (*from)->kind == FROM_JOIN && (*from)->join == JOIN_FULL;
    return parts;
}

int count_spare_parts(const Mending *mending, const Attempt *fix) {
    const ParsedQuery *parsed = mending->reference ? mending_parse(mending, fix->sql) : NULL;
    return parsed ? MAX(0, count_parts(parsed) - count_parts(mending->reference)) : 0;
}
