/* What it takes for two outcomes to be the same, and the attempts to prove that. */
#include "reason/normal/normal.h"

#include "reason/normal/translator.h"
#include "sql/plan/write.h"

/* A proof is tried again without each constraint that it used, while that takes so few steps. */
enum { STEPS_FOR_FEWER_PREMISES = 20000 };

/* An attempt on the statements as they are written gets so many times the steps of reading one. */
enum { STEPS_AS_WRITTEN = 60 };

typedef struct {
    const NormalQuestion *question;
    Translator *translator;
    Algebra *algebra;
    Facts *facts; /* that neither statement fails */
} Attempt;

static Form *prepared(const Attempt *attempt, Form *form) {
    return attempt->translator->simplifies ? facts_simplify(attempt->facts, form) : form;
}

static void add_checks(Translator *translator, const Table *table) {
    Algebra *algebra = translator->algebra;
    for (int i = 0; i < table->checks.count; i++) {
        Summand check = {form_row_variable(algebra, table)->variables};
        Form *is_broken = algebra->no;
        if (premises_allow(algebra->premises, (Premise){PREMISE_CHECK, table, i})) {
            translator->current[table->row->id] =
                translate_row(translator, table, check.variables.items[0]);
            algebra->has_checks = true;
            is_broken = translate_truth(translator, table->checks.items[i], false);
        }
        check.conditions = FORMS(form_not(algebra, is_broken));
        LIST_PUSH(algebra->arena, &algebra->checks[table->slot], summand_close(algebra, &check));
    }
}

/* Numbers compare by value, so their spellings do not count. */
static Form *as_shown(Translator *translator, const Type *type, Datum datum) {
    Form *value = datum_settled(translator, datum).value;
    if (translator->dialect->typing == TYPING_AFFINITY ||
        !type_has_own_form(translator->dialect, type))
        return value;
    FormOperator show = {
        arena_printf(translator->arena, "shown as %s", type_signature(translator, type)),
        .is_strict = true, .is_total = true};
    return form_apply(translator->algebra, algebra_operator(translator->algebra, show),
                      FORMS(value));
}

/* The rows, with their first `width` columns as a client shows them for their values. */
static BranchList shown_rows(Translator *translator, const Rel *rel, int width) {
    BranchList rows = translate_rel(translator, rel);
    LIST_FOREACH (row, rows) {
        row->values = (DatumList){0};
        for (int i = 0; i < width; i++) {
            translator->has_given_up |= !row->records[0][i].value;
            Form *shown =
                translator->has_given_up
                    ? translator->algebra->null
                    : as_shown(translator, &rel_output(rel).items[i]->type, row->records[0][i]);
            LIST_PUSH(translator->arena, &row->values, datum_plain(translator, shown));
        }
    }
    return rows;
}

static Form *relation_of(Translator *translator, FormKind kind, BranchList rows) {
    FormList terms = {0};
    LIST_FOREACH (row, rows) {
        FormList outputs = {0};
        LIST_FOREACH (value, row->values)
            LIST_PUSH(translator->arena, &outputs, value->value);
        LIST_PUSH(translator->arena, &terms, branch_close(translator, row, outputs));
    }
    return form_relation(translator->algebra, kind, terms);
}

static bool rows_are_same(Attempt *attempt, FormKind kind, BranchList left, BranchList right) {
    Form *a = relation_of(attempt->translator, kind, left);
    Form *b = relation_of(attempt->translator, kind, right);
    return !attempt->translator->has_given_up &&
           (a == b || facts_match(attempt->facts, prepared(attempt, a), prepared(attempt, b)));
}

static void add_value(Translator *translator, Branch *row, Form *value) {
    LIST_KEEP(translator->arena, &row->values);
    LIST_PUSH(translator->arena, &row->values, datum_plain(translator, value));
}

/* Adds to each row what decides its place by the first `count` keys. */
static BranchList with_keys(Translator *translator, const Query *query, BranchList rows,
                            int count) {
    Algebra *algebra = translator->algebra;
    LIST_KEEP(translator->arena, &rows);
    LIST_FOREACH (row, rows) {
        for (int i = 0; i < count; i++) {
            const SortKey *key = &query->order.items[i];
            Form *value = form_key(algebra, expr_sort_collation(key->expr),
                                   row->records[0][query->width + i].value);
            add_value(translator, row, value);
            add_value(translator, row,
                      form_if(algebra, form_is_null(algebra, value),
                              form_integer(algebra, key->nulls_first),
                              form_integer(algebra, key->descending)));
        }
    }
    return rows;
}

/* Adds to each row the number of rows before it. */
static BranchList with_ranks(Translator *translator, const Query *query, BranchList rows) {
    BranchList others = branches_renamed(translator, query->root, rows);
    LIST_FOREACH (other, others)
        other->values = (DatumList){(Datum *)other->records[0] + query->width, query->order.count};
    LIST_KEEP(translator->arena, &rows);
    LIST_FOREACH (row, rows)
        add_value(translator, row,
                  branches_count(translator, branches_before(translator, others, query->order,
                                                             row->records[0] + query->width)));
    return rows;
}

/* The right keeps the order if it starts with the same keys, or gives each row the same rank. */
static bool lists_are_same(Attempt *attempt, BranchList left, BranchList right) {
    Translator *translator = attempt->translator;
    const Query *model = attempt->question->left, *other = attempt->question->right;
    int count = model->order.count;
    if (count == 0)
        return facts_prove(
                   attempt->facts,
                   facts_simplify(attempt->facts,
                                  form_less(attempt->algebra, branches_count(translator, left),
                                            form_integer(attempt->algebra, 2)))) &&
               rows_are_same(attempt, FORM_BAG, left, right);
    if (count <= other->order.count &&
        rows_are_same(attempt, FORM_BAG, with_keys(translator, model, left, count),
                      with_keys(translator, other, right, count)))
        return true;
    return count != other->order.count &&
           rows_are_same(attempt, FORM_BAG, with_ranks(translator, model, left),
                         with_ranks(translator, other, right));
}

/* What one statement does. */
typedef struct {
    Form *fails;
    Form *is_unsure;
    BranchList rows;
    BranchList *tables; /* for each used table, if either statement may change it */
} Effect;

static const Contents *contents_of(const Query *query, const Table *table) {
    return query->write ? LIST_FIND(each, query->write->contents, each->table == table) : NULL;
}

static void add_caveats(Translator *translator, CaveatList caveats, Effect *effect) {
    Algebra *algebra = translator->algebra;
    LIST_FOREACH (caveat, caveats) {
        Form **own = caveat->sqlstate ? &effect->fails : &effect->is_unsure;
        Form *is_decided = caveat->sqlstate ? effect->is_unsure : effect->fails;
        Form *holds = branches_exist(translator, translate_rel(translator, caveat->rows));
        *own = form_or(algebra,
                       FORMS(*own, form_and(algebra, FORMS(holds, form_not(algebra, is_decided)))));
    }
}

static Effect effect_of(Attempt *attempt, const Query *query) {
    Translator *translator = attempt->translator;
    TableList used = attempt->algebra->schema->used;
    translator->draws.count = 0;
    Effect effect = {attempt->algebra->no, attempt->algebra->no,
                     shown_rows(translator, query->root, query->width),
                     ARENA_ARRAY(translator->arena, BranchList, used.count)};
    LIST_FOREACH (table, used) {
        const Contents *contents = contents_of(query, *table);
        if (contents || contents_of(attempt->question->left, *table) ||
            contents_of(attempt->question->right, *table))
            effect.tables[(*table)->slot] = shown_rows(
                translator, contents ? contents->rows : (*table)->row, (*table)->columns.count);
    }
    if (query->write)
        add_caveats(translator, query->write->caveats, &effect);
    return effect;
}

static bool prove(Facts *facts, Form *goal) {
    return facts_prove(facts, facts_simplify(facts, goal));
}

/* Both fail or neither, and what an engine does is known. From then on, neither fails. */
static bool failures_are_same(Attempt *attempt, const Effect *left, const Effect *right) {
    Algebra *algebra = attempt->algebra;
    Facts *facts = attempt->facts;
    Form *fails[] = {facts_simplify(facts, left->fails), facts_simplify(facts, right->fails)};
    attempt->facts = facts_assume(facts, form_not(algebra, fails[0]));
    return prove(facts, form_not(algebra, left->is_unsure)) &&
           prove(facts, form_not(algebra, right->is_unsure)) &&
           facts_prove(attempt->facts, form_not(algebra, fails[1])) &&
           facts_prove(facts_assume(facts, form_not(algebra, fails[1])),
                       form_not(algebra, fails[0]));
}

static bool outcomes_are_same(Attempt *attempt) {
    const NormalQuestion *question = attempt->question;
    TableList used = attempt->algebra->schema->used;
    LIST_FOREACH (table, used)
        add_checks(attempt->translator, *table);
    Effect left = effect_of(attempt, question->left);
    Algebra *algebra = attempt->algebra;
    if (!attempt->translator->simplifies)
        algebra->most_steps = MIN(algebra->most_steps, algebra->steps * STEPS_AS_WRITTEN);
    attempt->translator->is_second = true;
    Effect right = effect_of(attempt, question->right);
    if (!failures_are_same(attempt, &left, &right))
        return false;
    for (int slot = 0; slot < used.count; slot++)
        if (left.tables[slot].count + right.tables[slot].count > 0 &&
            !rows_are_same(attempt, FORM_BAG, left.tables[slot], right.tables[slot]))
            return false;
    if (question->comparison == COMPARE_LIST && question->left->width > 0)
        return lists_are_same(attempt, left.rows, right.rows);
    return rows_are_same(attempt, question->comparison == COMPARE_SET ? FORM_SET : FORM_BAG,
                         left.rows, right.rows);
}

typedef struct {
    Arena *arena;
    const Schema *schema;
    const NormalQuestion *question;
    bool simplifies;
    int64_t steps;        /* that are left */
    PremiseList premises; /* of the last proof */
} Series;

/* NULL allows all premises. */
static bool attempt_under(Series *series, const PremiseList *allowed) {
    g_autoptr(Arena) scratch = arena_new();
    const NormalQuestion *question = series->question;
    Premises *premises = premises_new(scratch, series->schema, allowed);
    Algebra *algebra =
        algebra_new(scratch, series->schema, premises, series->steps, question->deadline);
    Attempt attempt = {question, translator_new(algebra, question->choices_agree), algebra,
                       facts_none(algebra)};
    attempt.translator->simplifies = series->simplifies;
    bool is_proved = outcomes_are_same(&attempt) && !attempt.translator->has_given_up;
    series->steps -= algebra->steps;
    if (is_proved) {
        series->premises = premises->used;
        LIST_KEEP(series->arena, &series->premises);
    }
    return is_proved;
}

/* Rules fire whether or not the proof needs them. Often it needs none. */
static void drop_needless(Series *series, int64_t steps_of_proof) {
    series->steps = 2 * steps_of_proof;
    if (series->premises.count == 0 || attempt_under(series, &(PremiseList){0}))
        return;
    series->steps = STEPS_FOR_FEWER_PREMISES;
    PremiseList doubted = series->premises;
    for (int i = 0; i < doubted.count && doubted.count > 1 && series->steps > 0; i++) {
        PremiseList others = series->premises;
        LIST_KEEP(series->arena, &others);
        LIST_REMOVE_IF(each, &others, premises_have((PremiseList){&doubted.items[i], 1}, *each));
        if (others.count < series->premises.count)
            attempt_under(series, &others);
    }
}

/*
 * First as they are written: what both have is then one form that is never opened, so a small edit
 * of a large query costs little more than reading it.
 */
NormalAnswer normal_prove(Arena *arena, const Schema *schema, const NormalQuestion *question) {
    Series series = {arena, schema, question, .steps = question->most_steps};
    if (question->left->width != question->right->width)
        return (NormalAnswer){0};
    NormalAnswer answer = {attempt_under(&series, NULL)};
    if (!answer.is_proved) {
        series.simplifies = true;
        answer.is_proved = attempt_under(&series, NULL);
    }
    answer.steps = question->most_steps - series.steps;
    if (answer.is_proved)
        drop_needless(&series, answer.steps);
    answer.premises = premises_describe(arena, schema, series.premises);
    return answer;
}
