/* The classes that come from what a write does to rows, and from what can refuse it. */
#include "base/language.h"
#include "reason/classes/classifier.h"

static Expr *exists(Schema *schema, Rel *rows) {
    return expr_subquery(schema, EXPR_EXISTS, rows, NULL);
}

/* Whether the change leaves a row of its table alone. */
static Expr *spares_a_row(Schema *schema, const RowChange *change) {
    TableRows all = table_read(schema, change->table, change->among);
    ChangedRows rows = change_read(schema, change);
    Expr *is_same =
        expr_compare(schema, COMPARE_EQUAL, rows.position, all.position, COLLATION_BINARY);
    return exists(
        schema,
        rel_filter(schema, all.rel,
                   expr_not(schema, exists(schema, rel_filter(schema, rows.rel, is_same)))));
}

/* NULL unless it is an update. */
static Expr *takes_new_values(Schema *schema, const RowChange *change, ChangedRows rows) {
    Expr *stays = NULL;
    LIST_FOREACH (column, change->assigned)
        if (change->kind == WRITE_UPDATE)
            stays = expr_connect(schema, EXPR_AND, stays,
                                 expr_compare(schema, COMPARE_SAME, rows.before.items[*column],
                                              rows.after.items[*column], COLLATION_BINARY));
    return stays ? expr_not(schema, stays) : NULL;
}

static void classify_change(Classifier *classifier, const RowChange *change) {
    static const char *const VERBS[] = {[WRITE_NOTHING] = N_("kept"),
                                        [WRITE_INSERT] = N_("inserted"),
                                        [WRITE_UPDATE] = N_("updated"),
                                        [WRITE_DELETE] = N_("deleted")};
    Schema *schema = classifier->schema;
    const char *table = change->table->name;
    const char *verb = _(VERBS[change->kind]);
    const char *done =
        change->cause ? arena_printf(classifier->arena, "%s %s", verb, change->cause) : verb;
    ChangedRows rows = change_read(schema, change);
    Rel *acts = rel_filter(schema, rows.rel, takes_new_values(schema, change, rows));
    class_add(classifier, acts, _("a row of %s is %s"), table, done);
    class_add(classifier, rel_filter(schema, acts, spares_a_row(schema, change)),
              change->kind == WRITE_INSERT ? _("a row of %s is %s beside an old one")
                                           : _("a row of %s is %s beside one that is not"),
              table, done);
    const AstWrite *syntax = change->syntax;
    bool counts_vary = syntax && !change->cause && syntax->action.rows.count == 0;
    /* REPLACE inserts its row either way, so only this tells that there was no conflict. */
    bool is_replaced =
        syntax && syntax->action.kind == WRITE_INSERT && change->kind == WRITE_DELETE;
    if (counts_vary || is_replaced)
        class_add(classifier, probe_row_count(classifier, rows.rel, COMPARE_EQUAL, 0),
                  _("no row of %s is %s"), table, done);
    if (counts_vary)
        class_add(classifier, probe_row_count(classifier, rows.rel, COMPARE_GREATER, 1),
                  _("several rows of %s are %s"), table, done);
}

/* A case that fails for two reasons would pass without either of the constraints. */
static void classify_refusals(Classifier *classifier, CaveatList caveats) {
    Schema *schema = classifier->schema;
    Expr **clear = ARENA_ARRAY(classifier->arena, Expr *, caveats.count);
    for (int i = 0; i < caveats.count; i++)
        clear[i] = expr_not(schema, exists(schema, caveats.items[i].rows));
    Rel *one = rel_attach(schema, rel_new(schema, REL_VALUES), NULL, NULL);
    LIST_PUSH(classifier->arena, &one->rows, (ExprList){0});
    LIST_FOREACH (caveat, caveats) {
        if (!caveat->sqlstate)
            continue;
        Expr *alone = expr_new(schema, EXPR_AND, TYPE_BOOLEAN);
        LIST_PUSH(classifier->arena, &alone->args, exists(schema, caveat->rows));
        LIST_FOREACH (other, caveats)
            if (other < caveat || (other > caveat && other->sqlstate))
                LIST_PUSH(classifier->arena, &alone->args, clear[other - caveats.items]);
        class_add(classifier, rel_filter(schema, one, alone), _("it fails only because %s"),
                  caveat->message)
            ->refusal = caveat;
    }
}

bool classify_write(Classifier *classifier, const Query *query) {
    const Write *write = query->write;
    if (!write)
        return false;
    LIST_FOREACH (change, write->changes)
        if (!change->is_further)
            classify_change(classifier, change);
    LIST_FOREACH (plan, write->written)
        classify_rel(classifier, *plan);
    classify_refusals(classifier, write->caveats);
    return query->syntax->query->write != NULL;
}
