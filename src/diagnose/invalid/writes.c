/* Mistakes that only INSERT, UPDATE and DELETE can have. */
#include "diagnose/invalid/strategies.h"

#include "sql/syntax/write.h"

static bool starts_assignment(const Draft *draft, int at) {
    int name = sees(draft, at + 1, ".") ? at + 2 : at;
    return sees_name(draft, name) && sees(draft, name + 1, "=");
}

static void repair_assignments(Draft *draft, int set) {
    int end = find_ahead(draft, set + 1, "WHERE|FROM|RETURNING|ORDER|LIMIT|WHEN|;");
    for (int at = set + 2; at < end; at = skip_token(draft, at)) {
        Span gap = {token_at(draft, at - 1)->span.end, token_at(draft, at)->span.end};
        if (sees(draft, at, "AND") && starts_assignment(draft, at + 1))
            draft_offer(draft, (Repair){"SQL-092", token_at(draft, at)->span, COST_CERTAIN,
                                        _("`SET` takes a list with commas, not `AND`."),
                                        .remedy = _("Write a comma."),
                                        .edits = draft_replace(draft, gap, ","), .anywhere = true});
        if (at == draft->blamed && starts_assignment(draft, at) &&
            !sees(draft, at - 1, ",|.|AND|SET"))
            draft_offer(draft, (Repair){"SQL-004", token_at(draft, at)->span, COST_CERTAIN,
                                        _("A comma is missing before this assignment."),
                                        .remedy = _("Write a comma."),
                                        .edits = draft_insert(draft, gap.start, ",")});
    }
    if (starts_assignment(draft, set + 1) && sees(draft, set + 2, ".") &&
        !dialect_has(draft->dialect, MYSQL))
        draft_offer_text(draft, draft_text(draft, token_at(draft, set + 3)->span),
                         (Repair){"SQL-004", tokens_span(draft, set + 1, set + 4), COST_LIKELY,
                                  _("The column that `SET` assigns takes no table's name.")});
}

static void repair_head(Draft *draft) {
    static const char *const MISSING[][2] = {{"DELETE", "FROM"}, {"INSERT", "INTO"}};
    if (sees(draft, 0, "DELETE") && sees(draft, 1, "*"))
        draft_offer(draft, (Repair){"SQL-004", token_at(draft, 1)->span, COST_CERTAIN,
                                    _("`DELETE` removes whole rows, and takes no columns."),
                                    .remedy = SAY(draft, _("Remove `%s`."), "*"),
                                    .edits = draft_remove(draft, token_at(draft, 1)->span)});
    for (size_t i = 0; i < G_N_ELEMENTS(MISSING); i++)
        if (sees(draft, 0, MISSING[i][0]) && sees_name(draft, 1))
            draft_offer_text(
                draft,
                SAY(draft, "%s %s", token_at(draft, 0)->text, draft_keywords(draft, MISSING[i][1])),
                (Repair){"SQL-004", token_at(draft, 0)->span, COST_LIKELY,
                         SAY(draft, _("`%s` is missing here."), MISSING[i][1])});
    if (sees(draft, 0, "UPDATE") && sees_name(draft, 1) && starts_assignment(draft, 2))
        draft_offer_text(draft,
                         SAY(draft, "%s %s", draft_keywords(draft, "SET"),
                             draft_text(draft, token_at(draft, 2)->span)),
                         (Repair){"SQL-004", token_at(draft, 2)->span, COST_LIKELY,
                                  SAY(draft, _("`%s` is missing here."), "SET")});
}

static void repair_target(Draft *draft, const CatalogTable *table, Name column) {
    if (catalog_find_column(draft->catalog, table, column.text) >= 0)
        return;
    Repair repair = {"SQL-006", column.span, COST_PLACEHOLDER,
                     SAY(draft, _("`%s` has no column `%s`."), table->name, column.text)};
    draft_offer(draft, repair);
    LIST_FOREACH (meant, table->columns) {
        repair.cost = misnaming_cost(column.text, meant->name);
        if (repair.cost >= 0)
            draft_offer_text(draft, draft_name(draft, meant->name), repair);
    }
}

static void repair_targets(Draft *draft, const CatalogTable *table, const AstAction *action) {
    LIST_FOREACH (column, action->columns)
        repair_target(draft, table, *column);
    LIST_FOREACH (assignment, action->assignments)
        repair_target(draft, table, assignment->column);
    LIST_FOREACH (row, action->rows) {
        int wanted = action->columns.count ?: table->columns.count;
        if (draft->symptom.code != ERROR_CONSTRAINT && row->count > 0 && row->count != wanted &&
            row->items[0] && row->items[row->count - 1] &&
            (row->count > wanted || action->columns.count > 0 ||
             draft->symptom.code == ERROR_COLUMN_COUNT || dialect_has(draft->dialect, IS_EMBEDDED)))
            draft_offer(
                draft,
                (Repair){
                    "SQL-057", span_join(row->items[0]->span, row->items[row->count - 1]->span),
                    COST_PLACEHOLDER,
                    SAY(draft, _("This row has %s for %s."),
                        count_of(draft->arena, row->count, "%s value", "%s values"),
                        count_of(draft->arena, wanted, "%s column", "%s columns")),
                    .remedy = _("Name the columns after the table, and give one value for each.")});
    }
}

void repair_write(Draft *draft) {
    const AstWrite *write = draft->syntax ? draft->syntax->query->write : NULL;
    if (write && draft->symptom.code == ERROR_CONSTRAINT)
        draft_offer(
            draft,
            (Repair){"SQL-124", write->target->span, COST_PLACEHOLDER,
                     _("On your data this statement breaks a rule of the schema."),
                     write->resolution == RESOLVE_FAIL
                         ? NULL
                         : _("The engine then undoes the whole statement, and no row changes.")});
    if (draft->symptom.code == ERROR_SYNTAX)
        repair_head(draft);
    for (int at = 1; at < draft->tokens.count; at++)
        if (sees(draft, at, "SET") && sees(draft, 0, "INSERT|UPDATE|MERGE|WITH"))
            repair_assignments(draft, at);
    const CatalogTable *table =
        write && write->target->kind == FROM_TABLE
            ? catalog_find_table(draft->catalog, write->target->qualifier.text,
                                 write->target->table.text)
            : NULL;
    if (!table || table->unmodelled)
        return;
    repair_targets(draft, table, &write->action);
    LIST_FOREACH (branch, write->branches)
        repair_targets(draft, table, &branch->action);
}
