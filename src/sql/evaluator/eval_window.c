/* Window functions. */
#include "base/language.h"
#include "sql/evaluator/evaluator.h"

/* A partition in its order, and the row whose value is being computed. */
typedef struct {
    Evaluator *evaluator;
    const Rel *rel;
    const Aggregate *call;
    Sorting sorting;
    int *peer_group; /* for each position: how many groups of tied rows lie before it */
    int at;
} Partition;

static int sign_of(double number) {
    return (number > 0) - (number < 0);
}

/* Where `other` lies from the current row's sort key moved by `shift`: before, on or after. */
static int side_by_value(const Partition *partition, int other, double shift) {
    const SortKey *key = &partition->rel->order.items[0];
    Value here = partition->sorting.items[partition->at].keys[0];
    Value there = partition->sorting.items[other].keys[0];
    if (value_is_null(here) || value_is_null(there))
        return compare_by_key(partition->evaluator, there, here, key);
    double distance = value_to_double(there) - value_to_double(here);
    double beyond = (key->descending ? -distance : distance) - shift;
    /* Doubles are exact enough here only away from the edge, or for small whole multiples. */
    double size = fabs(value_to_double(here)) + fabs(value_to_double(there));
    bool exact = size < 1e12 && fmod(value_to_double(here) * 1024, 1) == 0 &&
                 fmod(value_to_double(there) * 1024, 1) == 0 && fmod(shift * 1024, 1) == 0;
    if (!exact && !(size < 1e15 && fabs(beyond) > size * 1e-12))
        eval_stop(partition->evaluator, EVAL_UNSURE,
                  N_("a row is within rounding of a frame's edge"));
    return sign_of(beyond);
}

static int side_of_edge(const Partition *partition, int other, FrameEdge edge) {
    double shift = edge.kind == EDGE_CURRENT ? 0 : value_to_double(edge.offset);
    if (edge.kind == EDGE_PRECEDING)
        shift = -shift;
    FrameUnit unit = partition->rel->frame.unit;
    if (unit == FRAME_ROWS)
        return sign_of(other - partition->at - shift);
    if (unit == FRAME_GROUPS || edge.kind == EDGE_CURRENT)
        return sign_of(partition->peer_group[other] - partition->peer_group[partition->at] - shift);
    return side_by_value(partition, other, shift);
}

static bool in_frame(const Partition *partition, int other) {
    const Frame *frame = &partition->rel->frame;
    bool is_current = other == partition->at;
    bool is_peer = partition->peer_group[other] == partition->peer_group[partition->at];
    if ((frame->exclusion == EXCLUDE_CURRENT_ROW && is_current) ||
        (frame->exclusion == EXCLUDE_GROUP && is_peer) ||
        (frame->exclusion == EXCLUDE_TIES && is_peer && !is_current))
        return false;
    return (frame->from.kind == EDGE_UNBOUNDED ||
            side_of_edge(partition, other, frame->from) >= 0) &&
           (frame->to.kind == EDGE_UNBOUNDED || side_of_edge(partition, other, frame->to) <= 0);
}

static Rows frame_rows(const Partition *partition) {
    Rows rows = {0};
    for (int i = 0; i < partition->sorting.count && eval_step(partition->evaluator); i++)
        if (in_frame(partition, i))
            LIST_PUSH(partition->evaluator->arena, &rows, partition->sorting.items[i].row);
    return rows;
}

static Value argument_on(const Partition *partition, Row row, int index) {
    eval_load(partition->evaluator, partition->rel->input, row);
    return eval_expr(partition->evaluator, partition->call->args.items[index]);
}

/* Engines treat a count that is too small, or not an integer, each in their own way. */
static int64_t count_argument(const Partition *partition, int index, int least) {
    Value count = argument_on(partition, partition->sorting.items[partition->at].row, index);
    if (count.kind == VALUE_INTEGER && count.integer >= least && count.integer <= G_MAXINT32)
        return count.integer;
    eval_stop(partition->evaluator, EVAL_UNSURE, N_("a window function's count is out of range"));
    return 1;
}

static Value shifted_value(const Partition *partition) {
    const Aggregate *call = partition->call;
    int64_t distance = call->args.count > 1 ? count_argument(partition, 1, 0) : 1;
    int64_t other = partition->at + (call->kind == WINDOW_LAG ? -distance : distance);
    if (other >= 0 && other < partition->sorting.count)
        return argument_on(partition, partition->sorting.items[other].row, 0);
    return call->args.count > 2
               ? argument_on(partition, partition->sorting.items[partition->at].row, 2)
               : value_null();
}

static Value framed_value(const Partition *partition) {
    Rows rows = frame_rows(partition);
    AggregateKind kind = partition->call->kind;
    int64_t index = kind == WINDOW_FIRST_VALUE  ? 0
                    : kind == WINDOW_LAST_VALUE ? rows.count - 1
                                                : count_argument(partition, 1, 1) - 1;
    return index >= 0 && index < rows.count ? argument_on(partition, rows.items[index], 0)
                                            : value_null();
}

/* The first buckets take one row more when the rows do not divide evenly. */
static Value bucket_number(const Partition *partition) {
    int64_t buckets = count_argument(partition, 0, 1);
    int64_t size = partition->sorting.count / buckets;
    int64_t larger = partition->sorting.count % buckets;
    int64_t at = partition->at;
    return value_integer(1 + (at < larger * (size + 1) ? at / (size + 1) : (at - larger) / size));
}

static int rows_before_group(const Partition *partition, int group) {
    int count = 0;
    while (count < partition->sorting.count && partition->peer_group[count] < group)
        count++;
    return count;
}

static Value window_value(const Partition *partition) {
    int group = partition->peer_group[partition->at];
    int size = partition->sorting.count;
    switch (partition->call->kind) {
    case WINDOW_ROW_NUMBER:
        return value_integer(partition->at + 1);
    case WINDOW_RANK:
        return value_integer(rows_before_group(partition, group) + 1);
    case WINDOW_DENSE_RANK:
        return value_integer(group + 1);
    case WINDOW_PERCENT_RANK:
        return value_real((double)rows_before_group(partition, group) / MAX(1, size - 1));
    case WINDOW_CUME_DIST:
        return value_real((double)rows_before_group(partition, group + 1) / size);
    case WINDOW_NTILE:
        return bucket_number(partition);
    case WINDOW_LAG:
    case WINDOW_LEAD:
        return shifted_value(partition);
    case WINDOW_FIRST_VALUE:
    case WINDOW_LAST_VALUE:
    case WINDOW_NTH_VALUE:
        return framed_value(partition);
    default:
        return eval_fold(partition->evaluator, partition->rel, 0, frame_rows(partition));
    }
}

/* All the values of a row, so that only true duplicates are alike. */
static const Value *whole_row(Evaluator *evaluator, const Rel *input, Row row, int *width) {
    ValueList values = {0};
    for (int i = 0; i < input->sources.count; i++)
        for (int column = 0; column < input->sources.items[i]->columns.count; column++)
            LIST_PUSH(evaluator->arena, &values, row[i] ? row[i][column] : value_null());
    *width = values.count;
    return values.items;
}

static Partition partition_of(Evaluator *evaluator, const Rel *rel, Rows input, IntList members) {
    Partition partition = {.evaluator = evaluator,
                           .rel = rel,
                           .call = &rel->aggregates.items[0],
                           .sorting = {evaluator,
                                       ARENA_ARRAY(evaluator->arena, Entry, members.count),
                                       members.count, rel->order},
                           .peer_group = ARENA_ARRAY(evaluator->arena, int, members.count)};
    Sorting *sorting = &partition.sorting;
    bool sees_ties = window_sees_ties(rel);
    for (int i = 0; i < members.count; i++) {
        Row row = input.items[members.items[i]];
        eval_load(evaluator, rel->input, row);
        sorting->items[i] = (Entry){row, eval_sort_keys(evaluator, rel->order), .index = i};
        if (sees_ties)
            sorting->items[i].looks = whole_row(evaluator, rel->input, row, &sorting->look_count);
    }
    sorting_sort(sorting);
    if (sees_ties)
        sorting_settle(evaluator, sorting, 0, sorting->count);
    for (int i = 1; i < members.count; i++)
        partition.peer_group[i] = partition.peer_group[i - 1] +
                                  (compare_by_keys(evaluator, sorting->items[i - 1].keys,
                                                   sorting->items[i].keys, rel->order) != 0);
    return partition;
}

/* Tied rows have one rank and one frame, which spares a tall table most of its work. */
static bool shares_last_value(const Partition *partition) {
    int at = partition->at;
    return at > 0 && partition->peer_group[at] == partition->peer_group[at - 1] &&
           !window_sees_ties(partition->rel) && partition->rel->frame.exclusion == EXCLUDE_NOTHING;
}

Rows eval_window(Evaluator *evaluator, const Rel *rel) {
    Rows input = eval_rel(evaluator, rel->input);
    Groups groups = group_rows(evaluator, rel->input, input, rel->exprs);
    Rows rows = {0};
    LIST_FOREACH (group, groups) {
        Partition partition = partition_of(evaluator, rel, input, group->members);
        Value *record = NULL;
        for (; partition.at < partition.sorting.count && eval_step(evaluator); partition.at++) {
            if (!shares_last_value(&partition)) {
                record = ARENA_NEW(evaluator->arena, Value);
                *record = eval_doubtful(evaluator, window_value(&partition), DOUBT_STORING);
            }
            LIST_PUSH(
                evaluator->arena, &rows,
                row_extended(evaluator, rel, partition.sorting.items[partition.at].row, record));
        }
    }
    return rows;
}
