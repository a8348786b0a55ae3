/* How two queries differ in their build, their select lists and their last clauses. */
#include "diagnose/reference/align.h"

#include "diagnose/reference/restyle.h"
#include "sql/syntax/parse.h"

/* A column of a result. */
typedef struct {
    const char *key; /* as of pairing_key */
    const char *text;
    const AstItem *item; /* NULL for one of those that the model's `*` stands for */
} Output;

typedef LIST(Output) OutputList;

static OutputList own_outputs(const Pairing *pairing) {
    OutputList outputs = {0};
    LIST_FOREACH (item, pairing->target->select->items)
        LIST_PUSH(pairing->to->arena, &outputs,
                  (Output){pairing_key(pairing, pairing->to, item->expr),
                           parsed_text(pairing->to, ast_item_span(item)), item});
    return outputs;
}

static OutputList model_outputs(const Pairing *pairing, bool spelt_out) {
    Arena *arena = pairing->to->arena;
    const SelectScope *scope = scopes_first(pairing->from->scopes, pairing->source->query);
    OutputList outputs = {0};
    LIST_FOREACH (item, pairing->source->select->items) {
        FromColumnList columns = spelt_out && item->expr->kind == AST_STAR
                                     ? scope_expand_star(arena, scope, item->expr)
                                     : (FromColumnList){0};
        LIST_FOREACH (column, columns) {
            const char *name = (*column)->name;
            const FromItem *own = pairing_counterpart(pairing, (*column)->owner, name);
            bool qualified = own && block_qualifies(pairing->target, name);
            LIST_PUSH(arena, &outputs,
                      (Output){column_key(arena, own, name),
                               parsed_column(pairing->to, own, name, qualified)});
        }
        if (columns.count == 0)
            LIST_PUSH(arena, &outputs,
                      (Output){pairing_key(pairing, pairing->from, item->expr),
                               translate_span(pairing, item->expr->span), item});
    }
    return outputs;
}

static const Output *find_output(OutputList outputs, const Output *wanted) {
    return LIST_FIND(output, outputs, g_str_equal(output->key, wanted->key));
}

static int count_shared(OutputList own, OutputList theirs) {
    int count = 0;
    LIST_FOREACH (output, theirs)
        count += find_output(own, output) != NULL;
    return count;
}

/* In the user's words, for those that the user has. */
static const char *outputs_text(Arena *arena, OutputList wanted, OutputList own) {
    TextList texts = {0};
    LIST_FOREACH (output, wanted)
        LIST_PUSH(arena, &texts, (find_output(own, output) ?: output)->text);
    return text_list_join(arena, texts, ", ");
}

static Span outputs_span(OutputList own, Span places) {
    return span_join(ast_item_span(own.items[places.start].item),
                     ast_item_span(own.items[places.end - 1].item));
}

/* `gap` counts the user's columns that stand where `wanted` should. */
static void align_gap(Proposer *proposer, const Pairing *pairing, OutputList own, Span gap,
                      OutputList wanted) {
    Arena *arena = proposer->arena;
    const char *text = outputs_text(arena, wanted, own);
    Span clause = pairing->target->outline.clauses[CLAUSE_SELECT];
    int before = gap.start > 0 ? ast_item_span(own.items[gap.start - 1].item).end : -1;
    if (gap.end - gap.start == wanted.count) {
        for (int i = 0; i < wanted.count; i++) {
            const AstExpr *expr = own.items[gap.start + i].item->expr;
            const AstItem *item = wanted.items[i].item;
            propose_text(proposer, item ? fault_of_value(pairing, expr, item->expr) : FAULT_COLUMNS,
                         expr->span, "%s", wanted.items[i].text);
        }
    } else if (span_is_empty(gap)) {
        edits_insert(arena, &propose_change(proposer, FAULT_MISSING_COLUMN, clause)->edits,
                     before >= 0 ? before : own.items[0].item->expr->span.start,
                     arena_printf(arena, before >= 0 ? ", %s" : "%s, ", text));
    } else if (wanted.count == 0) {
        Span extra = outputs_span(own, gap);
        edits_replace(arena, &propose_change(proposer, FAULT_EXTRA_COLUMN, extra)->edits,
                      before >= 0 ? (Span){before, extra.end}
                                  : (Span){extra.start, own.items[gap.end].item->expr->span.start},
                      "");
    } else {
        propose_text(proposer, FAULT_COLUMNS, outputs_span(own, gap), "%s", text);
    }
}

static int same_output(const void *context, int i, int j) {
    const OutputList *both = context;
    return g_str_equal(both[0].items[i].key, both[1].items[j].key);
}

static void align_outputs(Proposer *proposer, const Pairing *pairing) {
    Arena *arena = proposer->arena;
    OutputList own = own_outputs(pairing);
    OutputList theirs = model_outputs(pairing, true);
    if (own.count == 0 || theirs.count == 0)
        return;
    /* A list that has less than half of what `*` gives is better off as `*`. */
    if (2 * count_shared(own, theirs) < theirs.count)
        theirs = model_outputs(pairing, false);
    const int *partners =
        edits_align(arena, own.count, theirs.count, same_output, (OutputList[]){own, theirs});
    int in_place = 0;
    for (int j = 0; j < theirs.count; j++)
        in_place += partners[j] >= 0;
    int shared = count_shared(own, theirs);
    if (in_place < shared) {
        bool shuffled = shared == own.count && shared == theirs.count;
        propose_text(proposer, shuffled ? FAULT_COLUMN_ORDER : FAULT_COLUMNS,
                     outputs_span(own, (Span){0, own.count}), "%s",
                     outputs_text(arena, theirs, own));
        return;
    }
    for (int j = 0, first = 0, next = 0; j <= theirs.count; j++) {
        int partner = j < theirs.count ? partners[j] : own.count;
        if (partner < 0)
            continue;
        align_gap(proposer, pairing, own, (Span){next, partner},
                  (OutputList){theirs.items + first, j - first});
        first = j + 1;
        next = partner + 1;
    }
}

static void align_distinct(Proposer *proposer, const Pairing *pairing) {
    if (pairing->target->select->distinct != pairing->source->select->distinct)
        propose_distinct(proposer, pairing->target);
}

static const Fault CLAUSE_FAULTS[CLAUSE_COUNT] = {FAULT_COLUMNS,  FAULT_TABLES,    FAULT_CONDITION,
                                                  FAULT_GROUPING, FAULT_CONDITION, FAULT_VALUE,
                                                  FAULT_SORT,     FAULT_LIMIT};

/* A NULL body removes the clause. */
static void replace_clause(Proposer *proposer, const Outline *outline, Clause clause,
                           const char *body) {
    Arena *arena = proposer->arena;
    const char *own = parsed_text(proposer->parsed, outline->clauses[clause]);
    const char *wanted = body ? arena_printf(arena, "%s %s", clause_keyword(clause), body) : "";
    if (words_same(arena, proposer->parsed->schema->dialect, own, wanted))
        return;
    Fault fault = CLAUSE_FAULTS[clause];
    if (fault == FAULT_CONDITION && (!*own || !body))
        fault = body ? FAULT_MISSING_CONDITION : FAULT_EXTRA_CONDITION;
    change_clause(proposer, propose_change(proposer, fault, blame_clause(outline, clause)), outline,
                  clause, body);
}

static void align_derived_tables(Proposer *proposer, const Pairing *pairing) {
    LIST_FOREACH (range, pairing->source->ranges) {
        const FromItem *own = pairing_counterpart(pairing, *range, "");
        if ((*range)->from->query && own && own->from->query)
            align_query(proposer, NULL, own->from->query, (*range)->from->query);
    }
}

/* The changes are in the order of the text, as those that insert at one place must be. */
static void align_selects(Proposer *proposer, const Pairing *pairing) {
    const Outline *outline = &pairing->target->outline;
    align_distinct(proposer, pairing);
    align_outputs(proposer, pairing);
    align_derived_tables(proposer, pairing);
    align_joins_and_where(proposer, pairing);
    replace_clause(proposer, outline, CLAUSE_GROUP_BY, translate_clause(pairing, CLAUSE_GROUP_BY));
    align_having(proposer, pairing);
    for (Clause clause = CLAUSE_WINDOW; clause < CLAUSE_COUNT; clause++)
        replace_clause(proposer, outline, clause, translate_clause(pairing, clause));
}

static void replace_as_written(Proposer *proposer, const AstQuery *own, const AstQuery *theirs,
                               Clause first) {
    const ParsedQuery *model = proposer->reference;
    Outline outline = outline_of(proposer->parsed->tokens, own);
    Outline other = outline_of(model->tokens, theirs);
    for (Clause clause = first; clause < CLAUSE_COUNT; clause++) {
        Span body = parsed_clause_body(model, &other, clause);
        replace_clause(proposer, &outline, clause,
                       span_is_empty(body) ? NULL : parsed_text(model, body));
    }
}

void align_query(Proposer *proposer, const Pairing *outer, const AstQuery *own,
                 const AstQuery *theirs) {
    if (own->kind != theirs->kind || own->ctes.count != theirs->ctes.count)
        return;
    for (int i = 0; i < own->ctes.count; i++)
        align_query(proposer, NULL, own->ctes.items[i].query, theirs->ctes.items[i].query);
    if (own->kind == QUERY_SELECT) {
        align_selects(proposer,
                      &(Pairing){proposer->reference, parsed_block_of(proposer->reference, theirs),
                                 proposer->parsed, parsed_block_of(proposer->parsed, own),
                                 .outer = outer});
    } else if (own->kind == QUERY_SET) {
        align_query(proposer, outer, own->left, theirs->left);
        if (own->set != theirs->set || own->all != theirs->all)
            propose_text(proposer, FAULT_COMPOUND, own->keyword, "%s",
                         parsed_text(proposer->reference, theirs->keyword));
        align_query(proposer, outer, own->right, theirs->right);
        replace_as_written(proposer, own, theirs, CLAUSE_ORDER_BY);
    } else if (own->kind == QUERY_NESTED) {
        align_query(proposer, outer, own->left, theirs->left);
    }
}

void align_queries(Proposer *proposer) {
    align_query(proposer, NULL, proposer->parsed->syntax->query,
                proposer->reference->syntax->query);
}

void align_clauses(Proposer *proposer) {
    const AstQuery *own = proposer->parsed->syntax->query;
    const AstQuery *theirs = proposer->reference->syntax->query;
    if (own->kind == QUERY_SELECT && theirs->kind == QUERY_SELECT &&
        own->ctes.count + theirs->ctes.count == 0)
        replace_as_written(proposer, own, theirs, CLAUSE_SELECT);
}

int align_tables_apart(const ParsedQuery *own, const ParsedQuery *model) {
    const Block *a = parsed_block_of(own, own->syntax->query);
    const Block *b = parsed_block_of(model, model->syntax->query);
    if (!a || !b)
        return 0;
    int apart = 0;
    LIST_FOREACH (table, own->schema->catalog->tables)
        apart += abs(block_count_uses(a, *table) - block_count_uses(b, *table));
    return apart;
}
