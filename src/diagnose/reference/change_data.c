/*
 * With no reference to borrow from, conditions come from the user's rows. To see what tells the
 * wanted rows from the others, the query is run with one more column. Where that says nothing, as
 * under an aggregate, the column's own values are tried, and the roundest thresholds among them.
 */
#include "diagnose/reference/change.h"

#include "diagnose/reference/threshold.h"
#include "sql/syntax/parse.h"

/* Each value and each threshold is a change to try, for each column. */
enum { MOST_VALUES = 40, MOST_THRESHOLDS = 24, MOST_READ = 5000 };
static const double PROBE_SECONDS = 0.3;

/* On few rows many conditions fit. These say how unlikely each is to be what was meant. */
enum { ODD_NUMBER = 2, ODD_DENIAL = 2, ODD_SHOWN = 2, ODD_KEY = 4, NAMED_BY_GOAL = -4 };

typedef struct {
    const char *sign;
    const char *literal;
    int oddness;
    const char *subject;
    Clause clause;
} Trait;

typedef LIST(Trait) TraitList;

/* What is to be tested, and the values that it has. */
typedef struct {
    Proposer *proposer;
    const char *text;
    const AstExpr *comparison; /* the one of the user's that tests it, or NULL */
    ValueList values;          /* in order, each once, with no NULL */
    Span wanted;               /* the places of those in wanted rows; empty if not known */
    bool is_exact; /* no other row looks like a wanted one, so all of those places are needed */
} Tested;

static int compare_values(const void *a, const void *b) {
    return result_compare_rows(a, b, 1);
}

static Deadline probe_deadline(const Proposer *proposer) {
    return deadline_within(proposer->rows->analysis->setup.deadline, PROBE_SECONDS);
}

static ValueList last_column(Arena *arena, const Result *result, const bool *left_out) {
    ValueList values = {0};
    for (int i = 0; i < result->rows.count; i++)
        if (!value_is_null(result->rows.items[i][result->width - 1]) && !(left_out && left_out[i]))
            LIST_PUSH(arena, &values, result->rows.items[i][result->width - 1]);
    LIST_SORT(values, compare_values);
    int kept = 0;
    LIST_FOREACH (value, values)
        if (kept == 0 || compare_values(value, &values.items[kept - 1]) != 0)
            values.items[kept++] = *value;
    values.count = kept;
    return values;
}

static int place_of(ValueList values, const Value *value) {
    return (int)(LIST_FIND(listed, values, compare_values(listed, value) == 0) - values.items);
}

/* The query with the subject as a last column, and with no comparison to hide some of its rows. */
static void read_beside_result(Tested *subject, const Block *block) {
    const Proposer *proposer = subject->proposer;
    Arena *arena = proposer->arena;
    const Result *wanted = proposer->rows->wanted;
    EditList edits = {0};
    edits_insert(arena, &edits, block->outline.clauses[CLAUSE_SELECT].end,
                 arena_printf(arena, ", %s", subject->text));
    if (subject->comparison)
        edits_replace(arena, &edits, subject->comparison->span, " 1 = 1 ");
    const char *sql = edits_apply(arena, proposer->parsed->source, edits);
    Result wide = {0};
    if (block->query != proposer->parsed->syntax->query || !sql ||
        !target_run(proposer->rows, arena, sql, probe_deadline(proposer), &wide) ||
        wide.width != wanted->width + 1)
        return;
    Result narrow = {wanted->width, wide.names, wide.rows};
    const bool *unwanted = result_unmatched(arena, &narrow, wanted, COMPARE_SET);
    int alike = 0;
    for (int i = 0; i < wide.rows.count; i++)
        alike += !unwanted[i];
    subject->is_exact = alike > 0 && alike <= wanted->rows.count;
    ValueList kept = last_column(arena, &wide, unwanted);
    subject->values = last_column(arena, &wide, NULL);
    if (kept.count > 0)
        subject->wanted = (Span){place_of(subject->values, &kept.items[0]),
                                 place_of(subject->values, &kept.items[kept.count - 1]) + 1};
}

static void read_from_table(Tested *subject, const FromItem *range) {
    const Proposer *proposer = subject->proposer;
    const char *sql = arena_printf(proposer->arena, "SELECT DISTINCT %s FROM %s", subject->text,
                                   parsed_text(proposer->parsed, range->from->span));
    Run run = data_run(proposer->rows->analysis->sandbox, proposer->arena, sql,
                       (RunLimits){probe_deadline(proposer), MOST_READ});
    subject->values = last_column(proposer->arena, &run.result, NULL);
    subject->is_exact = false;
}

static bool sums_up(const Proposer *proposer, AstExpr *expr) {
    AstExprList nodes = outline_nodes(proposer->arena, expr);
    return LIST_ANY(node, nodes, outline_is_aggregate(proposer->parsed->schema->dialect, *node));
}

/* `range` is the table of which the subject is a column, or NULL. */
static void read_values(Tested *subject, const Block *block, const FromItem *range) {
    bool merges_rows = block->select->group_by.count > 0 || block->query->limit ||
                       LIST_ANY(item, block->select->items, sums_up(subject->proposer, item->expr));
    if (!range || !merges_rows)
        read_beside_result(subject, block);
    if (range && span_is_empty(subject->wanted))
        read_from_table(subject, range);
}

static int by_oddness(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return ((const Trait *)a)->oddness - ((const Trait *)b)->oddness;
}

/* `at` is the place of the first value above the threshold. */
static void add_threshold(const Tested *subject, int at, bool keeps_high, TraitList *traits) {
    Arena *arena = subject->proposer->arena;
    if (at <= 0 || at >= subject->values.count)
        return;
    Threshold threshold =
        threshold_between(arena, subject->values.items[at - 1], subject->values.items[at]);
    const char *own = subject->comparison ? subject->comparison->text : "";
    const char *liked = *own == (keeps_high ? '>' : '<') ? own : NULL;
    if (threshold.literal)
        LIST_PUSH(arena, traits,
                  (Trait){threshold_sign(threshold, keeps_high, liked), threshold.literal,
                          threshold.oddness + 1});
}

static TraitList thresholds_of(const Tested *subject, bool keeps_high) {
    TraitList traits = {0};
    TraitList others = {0};
    Span wanted = subject->wanted;
    if (!span_is_empty(wanted))
        add_threshold(subject, keeps_high ? wanted.start : wanted.end, keeps_high, &traits);
    if (subject->is_exact)
        return traits;
    /* A row that is not wanted may look like one that is, so the threshold may lie further in. */
    Span places = span_is_empty(wanted) ? (Span){0, subject->values.count} : wanted;
    for (int at = places.start + 1; at < MIN(places.end, places.start + MOST_READ); at++)
        add_threshold(subject, at, keeps_high, &others);
    LIST_SORT_WITH(others, by_oddness, NULL);
    others.count = MIN(others.count, MOST_THRESHOLDS);
    LIST_APPEND(subject->proposer->arena, &traits, others);
    return traits;
}

static TraitList equalities_of(const Tested *subject, const char *sign) {
    const Proposer *proposer = subject->proposer;
    bool denies = g_str_equal(sign, "<>");
    Span places = denies || span_is_empty(subject->wanted) ? (Span){0, subject->values.count}
                                                           : subject->wanted;
    TraitList traits = {0};
    int most = subject->is_exact && !denies ? 1 : MOST_VALUES;
    if (places.end - places.start > most && !subject->comparison)
        return traits;
    for (int i = places.start; i < MIN(places.end, places.start + MOST_VALUES); i++) {
        Value value = subject->values.items[i];
        LIST_PUSH(proposer->arena, &traits,
                  (Trait){sign,
                          edit_literal(proposer->arena, proposer->parsed->schema->dialect, value),
                          1 + ODD_NUMBER * value_is_number(value) + ODD_DENIAL * denies});
    }
    return traits;
}

void propose_constants_of_data(Proposer *proposer, const AstExpr *comparison) {
    const ParsedQuery *parsed = proposer->parsed;
    const Block *block = parsed_block_at(parsed, comparison->span);
    const AstExpr *tested = comparison->args.items[0];
    const AstExpr *constant = comparison->args.items[1];
    if (!proposer->rows || !block ||
        (constant->kind != AST_NUMBER && !parsed_is_text(parsed, constant)))
        return;
    Tested subject = {proposer, parsed_text(parsed, tested->span), comparison};
    read_values(&subject, block, parsed_resolve(parsed, tested));
    const char *sign = comparison->text;
    bool bounds = !g_str_equal(sign, "=") && !g_str_equal(sign, "<>");
    TraitList traits = bounds ? thresholds_of(&subject, *sign == '>') : (TraitList){0};
    traits = traits.count > 0 ? traits : equalities_of(&subject, sign);
    LIST_FOREACH (trait, traits) {
        bool same_sign = g_str_equal(trait->sign, sign);
        Span span = same_sign ? constant->span : span_join(comparison->keyword, constant->span);
        Span gap = {same_sign ? span.start : comparison->keyword.end, constant->span.start};
        propose_text(proposer, FAULT_CONSTANT, span, "%s%s%s", same_sign ? "" : trait->sign,
                     parsed_text(parsed, gap), trait->literal)
            ->span = constant->span;
    }
}

static bool is_named_by_goal(const Proposer *proposer, const char *text) {
    const char *goal = proposer->rows->analysis->setup.goal;
    size_t quote = *text == '\'';
    const char *bare = arena_strndup(proposer->arena, text + quote, strlen(text) - 2 * quote);
    return goal && strlen(bare) > 1 && strcasestr(goal, bare);
}

static void add_traits(const Tested *subject, Clause clause, int oddness, TraitList *all) {
    const Proposer *proposer = subject->proposer;
    TraitList kinds[] = {equalities_of(subject, "="), thresholds_of(subject, true),
                         thresholds_of(subject, false), equalities_of(subject, "<>")};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        LIST_FOREACH (trait, kinds[i])
            LIST_PUSH(proposer->arena, all,
                      (Trait){trait->sign, trait->literal,
                              trait->oddness + oddness +
                                  NAMED_BY_GOAL * is_named_by_goal(proposer, trait->literal),
                              subject->text, clause});
}

static bool is_key(const CatalogTable *table, const char *column) {
    return LIST_ANY(key, table->constraints,
                    key->kind == CONSTRAINT_PRIMARY_KEY &&
                        LIST_ANY(part, key->parts, names_equal(part->column.text, column)));
}

static void add_column_traits(Proposer *proposer, const Block *block, const FromItem *range,
                              const char *name, TraitList *traits) {
    Tested subject = {proposer,
                      parsed_column(proposer->parsed, range, name, block_qualifies(block, name))};
    read_values(&subject, block, range);
    bool names_rows =
        LIST_ANY(item, block->select->items, names_equal(item->expr->name.text, name)) &&
        !LIST_ANY(value, subject.values, value_is_number(*value));
    add_traits(&subject, CLAUSE_WHERE,
               ODD_KEY * (range->table && is_key(range->table, name)) + ODD_SHOWN * names_rows +
                   NAMED_BY_GOAL * is_named_by_goal(proposer, name),
               traits);
}

static void add_group_traits(Proposer *proposer, const Block *block, TraitList *traits) {
    TextList aggregates = {0};
    LIST_FOREACH (item, block->select->items)
        if (sums_up(proposer, item->expr))
            LIST_PUSH(proposer->arena, &aggregates,
                      parsed_text(proposer->parsed, item->expr->span));
    LIST_PUSH(proposer->arena, &aggregates, "COUNT(*)");
    LIST_FOREACH (aggregate, aggregates) {
        Tested subject = {proposer, *aggregate};
        read_values(&subject, block, NULL);
        add_traits(&subject, CLAUSE_HAVING, 0, traits);
    }
}

void propose_conditions_of_data(Proposer *proposer, const Block *block) {
    TraitList traits = {0};
    if (block->select->group_by.count > 0)
        add_group_traits(proposer, block, &traits);
    LIST_FOREACH (range, block->ranges)
        LIST_FOREACH (name, (*range)->names)
            if (**name && !deadline_passed(proposer->rows->analysis->setup.deadline))
                add_column_traits(proposer, block, *range, *name, &traits);
    LIST_SORT_WITH(traits, by_oddness, NULL);
    for (int i = 0; i < traits.count && proposer->changes.count < MOST_CHANGES; i++) {
        const Trait *trait = &traits.items[i];
        propose_condition(
            proposer, block, trait->clause,
            arena_printf(proposer->arena, "%s %s %s", trait->subject, trait->sign, trait->literal),
            false)
            ->guessed = true;
    }
}
