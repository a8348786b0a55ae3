/*
 * The direct way to a fix. The user's query gets the reference's tables, and then every other
 * difference is made up. Each change that turns out not to be needed is taken back, so whatever was
 * right stays as the user wrote it.
 */
#include "diagnose/reference/align.h"
#include "diagnose/reference/attempt.h"

/* Each failed verification gives the test set the database that it lacked. */
enum { MOST_ROUNDS = 3, MOST_TABLE_CHANGES = 4 };

/* The plainest change to FROM that leaves the fewest tables apart; NULL if none helps. */
static Attempt *change_a_table(const Mending *mending, const Attempt *own,
                               const ParsedQuery *model) {
    Proposer proposer = {mending->arena, mending_parse(mending, own->sql), model};
    int least = proposer.parsed ? align_tables_apart(proposer.parsed, model) : 0;
    if (least > 0)
        propose_tables(&proposer);
    Attempt *best = NULL;
    LIST_FOREACH (change, proposer.changes) {
        Attempt *attempt = change->fault == FAULT_TABLES
                               ? attempt_new(mending, own, (QueryChangeList){change, 1})
                               : NULL;
        const ParsedQuery *parsed = attempt ? mending_parse(mending, attempt->sql) : NULL;
        if (!parsed)
            continue;
        int apart = align_tables_apart(parsed, model);
        if (apart < least || (best && apart == least && attempt->unlikeness < best->unlikeness)) {
            least = apart;
            best = attempt;
        }
    }
    return best;
}

static const Attempt *with_tables_of(const Mending *mending, const Attempt *own,
                                     const ParsedQuery *model) {
    for (int i = 0; i < MOST_TABLE_CHANGES; i++) {
        const Attempt *next = change_a_table(mending, own, model);
        if (!next)
            break;
        own = next;
    }
    return own;
}

static Attempt *with_all_changes(const Mending *mending, const Attempt *own,
                                 const ParsedQuery *model, void (*align)(Proposer *proposer)) {
    Proposer proposer = {mending->arena, mending_parse(mending, own->sql), model};
    if (!proposer.parsed)
        return NULL;
    align(&proposer);
    LIST_FOREACH (change, proposer.changes)
        change->clause = change->clause ?: parsed_clause_at(proposer.parsed, change->span);
    return proposer.changes.count > 0 || own->parent ? attempt_new(mending, own, proposer.changes)
                                                     : NULL;
}

Attempt *approach_model(const Mending *mending, const Attempt *own, const ParsedQuery *model) {
    return with_all_changes(mending, with_tables_of(mending, own, model), model, align_queries);
}

/* Without one change and those of some clauses, if it is still right then. */
static Attempt *take_back(const Mending *mending, Attempt *fix, const QueryChange *one,
                          TextList clauses) {
    QueryChangeList kept = {0};
    LIST_FOREACH (change, fix->changes)
        if (!(one && change->edits.items == one->edits.items) &&
            !names_find(clauses, change->clause))
            LIST_PUSH(mending->arena, &kept, *change);
    if (kept.count == fix->changes.count || deadline_passed(mending->deadline))
        return fix;
    Attempt *fewer = attempt_new(mending, fix->parent, kept);
    return fewer && mending_passes(mending, fewer->sql) ? fewer : fix;
}

/*
 * A clause may be right as a whole in another form, and so may two, as when a condition stands in
 * the other. A wrong condition stays out, even if the rest of the fix makes it harmless.
 */
static Attempt *take_back_needless(const Mending *mending, Attempt *fix) {
    QueryChangeList all = fix->changes;
    TextList clauses = {0};
    LIST_FOREACH (change, all)
        if (change->clause)
            text_list_add(mending->arena, &clauses, change->clause);
    for (int b = 0; b < clauses.count; b++)
        for (int a = b; a >= 0; a--)
            fix = take_back(mending, fix, NULL,
                            (TextList){(const char *[]){clauses.items[a], clauses.items[b]}, 2});
    LIST_FOREACH (change, all)
        if (change->fault != FAULT_EXTRA_CONDITION)
            fix = take_back(mending, fix, change, (TextList){0});
    return fix;
}

static Attempt *settle(const Mending *mending, Attempt *whole) {
    for (int round = 0; whole && round < MOST_ROUNDS; round++) {
        if (deadline_passed(mending->deadline) || !mending_passes(mending, whole->sql))
            return NULL;
        Attempt *fix = round < MOST_ROUNDS - 1 ? take_back_needless(mending, whole) : whole;
        if (attempt_verify(mending, fix))
            return fix;
    }
    return NULL;
}

Attempt *approach_reference(const Mending *mending, const Attempt *own) {
    const ParsedQuery *reference = mending->reference;
    Attempt *fix = settle(mending, approach_model(mending, own, reference));
    if (!fix)
        return settle(mending, with_all_changes(mending, own, reference, align_clauses));
    /* The user's other tables may do no harm, as they are joined. */
    Attempt *with_own_tables =
        fix->parent != own
            ? settle(mending, with_all_changes(mending, own, reference, align_queries))
            : NULL;
    return with_own_tables &&
                   !LIST_ANY(change, with_own_tables->changes, g_strcmp0(change->clause, "ON") == 0)
               ? with_own_tables
               : fix;
}
