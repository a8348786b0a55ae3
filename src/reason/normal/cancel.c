/*
 * Cancelling from the inside. A grouped block of the second statement that is proved the same as
 * one of the first is replaced by that. All that is built alike on the two is then one form, so an
 * edit costs a proof of its own block, however many others lie above it.
 */
#include "reason/normal/translator.h"

static bool have_same_hidden(BranchList a, BranchList b) {
    for (int i = 0; i < a.items[0].values.count; i++)
        if (branches_have_hidden(a, i) != branches_have_hidden(b, i))
            return false;
    return true;
}

static GroupedBlock *likeliest_twin(const Translator *translator, const GroupedBlock *block) {
    GroupedBlock *best = NULL;
    int least = G_MAXINT;
    LIST_FOREACH (other, translator->blocks) {
        if (other->bag == block->bag)
            return other;
        int distance = features_distance(other->bag->features, block->bag->features) +
                       abs(other->bag->nesting - block->bag->nesting);
        if (!other->has_twin && distance < least &&
            other->rows.items[0].values.count == block->rows.items[0].values.count) {
            best = other;
            least = distance;
        }
    }
    return best;
}

static bool is_twin(Translator *translator, const GroupedBlock *block, const GroupedBlock *other) {
    Facts *none = facts_none(translator->algebra);
    if (!have_same_hidden(block->rows, other->rows))
        return false;
    return translator->simplifies ? facts_match(none, facts_simplify(none, block->bag),
                                                facts_simplify(none, other->bag))
                                  : facts_match(none, block->bag, other->bag);
}

BranchList translator_cancel(Translator *translator, const Rel *project, BranchList rows) {
    /* The order of the rows that a write reads may count. */
    if (translator->algebra->schema->is_written || translator->depth_in_groups == 0 ||
        rows.count == 0 ||
        !LIST_ANY(source, project->input->sources, (*source)->kind == REL_AGGREGATE))
        return rows;
    GroupedBlock block = {project, rows, branches_bag(translator, rows)};
    if (block.bag->variables.count > 0)
        return rows;
    if (!translator->is_second) {
        LIST_KEEP(translator->arena, &block.rows);
        LIST_PUSH(translator->arena, &translator->blocks, block);
        return rows;
    }
    GroupedBlock *twin = likeliest_twin(translator, &block);
    if (!twin || !is_twin(translator, &block, twin))
        return rows;
    twin->has_twin = true;
    return branches_renamed(translator, twin->project, twin->rows);
}
