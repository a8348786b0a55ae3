/*
 * An array is made of the candidates that its elements would have in a column of their own. A
 * document starts as one that has a wanted value at every place that is read, and each of the
 * others differs from that in one place.
 */
#include "reason/datagen/documents.h"

#include "sql/value/array.h"
#include "sql/value/interval.h"

#include <assert.h>

enum {
    MOST_IN_TIER = 80,
    MOST_READINGS = 24,
    MOST_ELEMENTS = 8, /* of one tier */
    LONGEST_ARRAY = 12,
};

typedef struct {
    Arena *arena;
    Family *family;
    const Type *type; /* of its first member */
} Offerer;

/* `text` may be NULL. */
static void offer(Offerer *offerer, Tier tier, const char *text) {
    Family *family = offerer->family;
    Value value = text ? value_text(text) : value_null();
    if (text && family->tiers[tier].count < MOST_IN_TIER &&
        LIST_ANY(member, family->members, type_admits(&column_at(*member)->type, value)) &&
        !LIST_ANY(known, family->tiers[tier], value_identical(*known, value)))
        LIST_PUSH(offerer->arena, &family->tiers[tier], value);
}

static void offer_seeds(Offerer *offerer, SeedList seeds) {
    LIST_FOREACH (seed, seeds)
        if (seed->value.kind == VALUE_TEXT && strchr("{[", *seed->value.bytes))
            offer(offerer, TIER_APT, seed->value.bytes);
}

/* Documents */

static Document *parsed(Arena *arena, const char *text) {
    Document *document = NULL;
    return document_parse(arena, text, &document) == PARSE_DONE
               ? document
               : document_new(arena, DOCUMENT_NULL, "null");
}

/* A copy with the value at the path, or without what is there if the value is NULL. */
static Document *with_part(Arena *arena, const Document *whole, DocumentPath path,
                           Document *value) {
    if (path.count == 0)
        return value;
    PathStep step = path.items[0];
    Document *copy = document_new(arena, step.key ? DOCUMENT_OBJECT : DOCUMENT_ARRAY, NULL);
    if (whole && whole->kind == copy->kind)
        LIST_APPEND(arena, &copy->entries, whole->entries);
    while (!step.key && copy->entries.count <= step.index)
        LIST_PUSH(arena, &copy->entries,
                  (DocumentEntry){NULL, document_at(copy, 0) ?: parsed(arena, "0")});
    if (step.key && !document_find(copy, step.key))
        LIST_PUSH(
            arena, &copy->entries,
            (DocumentEntry){document_new(arena, DOCUMENT_STRING, step.key), parsed(arena, "0")});
    DocumentEntry *entry =
        step.key ? LIST_FIND(each, copy->entries, strcmp(each->key->text, step.key) == 0)
                 : &copy->entries.items[step.index];
    assert(entry);
    entry->value =
        with_part(arena, entry->value, (DocumentPath){path.items + 1, path.count - 1}, value);
    LIST_REMOVE_IF(each, &copy->entries, !each->value);
    return copy;
}

static const Document *part_at(const Document *whole, DocumentPath path) {
    LIST_FOREACH (step, path)
        whole = !whole      ? NULL
                : step->key ? document_find(whole, step->key)
                            : document_at(whole, step->index);
    return whole;
}

/* The normal form is one that every type of document holds. */
static void offer_document(Offerer *offerer, Tier tier, const Document *document) {
    offer(offerer, tier, document ? document_write(offerer->arena, document, LAYOUT_NORMAL) : NULL);
}

/* Deeper readings come later, so that what they need replaces a scalar. Wanted values come last. */
static Document *document_for_all(Arena *arena, ReadingList readings) {
    Document *all = parsed(arena, "{}");
    for (int wants = 0; wants < 2; wants++) {
        LIST_FOREACH (reading, readings) {
            const Document *there = part_at(all, reading->path);
            if ((reading->wanted.count > 0) == wants &&
                (!there || (wants && there->entries.count == 0)))
                all = with_part(arena, all, reading->path,
                                parsed(arena, wants ? reading->wanted.items[0] : "1"));
        }
    }
    return all;
}

/* With the value there, and where that is in an array, also in a second element. */
static void offer_with(Offerer *offerer, Tier tier, const Document *all, DocumentPath path,
                       const char *json) {
    Arena *arena = offerer->arena;
    offer_document(offerer, tier, with_part(arena, all, path, parsed(arena, json)));
    LIST_KEEP(arena, &path);
    PathStep *first = LIST_FIND(step, path, !step->key && step->index == 0);
    if (!first)
        return;
    first->index = 1;
    offer_document(offerer, tier, with_part(arena, all, path, parsed(arena, json)));
}

static void vary_reading(Offerer *offerer, const Document *all, const Reading *reading) {
    /* 10 sorts before 9 as text. */
    static const char *const PLAIN[] = {"1", "9", "10", "\"a\"", "\"b\""};
    static const char *const ODD[] = {"null", "true", "false",  "\"1\"", "1.5",
                                      "\"\"", "[]",   "[1, 2]", "{}"};
    LIST_FOREACH (wanted, reading->wanted)
        offer_with(offerer, TIER_APT, all, reading->path, *wanted);
    const Document *there = part_at(all, reading->path);
    Tier tier = there && !document_is_scalar(there) ? TIER_ODD : TIER_PLAIN;
    for (size_t i = 0; i < G_N_ELEMENTS(PLAIN); i++)
        offer_with(offerer, tier, all, reading->path, PLAIN[i]);
    offer_document(offerer, TIER_NEAR, with_part(offerer->arena, all, reading->path, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(ODD); i++)
        offer_with(offerer, i == 0 && tier == TIER_PLAIN ? TIER_NEAR : TIER_ODD, all, reading->path,
                   ODD[i]);
}

static void grow_documents(Offerer *offerer, SeedList seeds, ReadingList readings) {
    Arena *arena = offerer->arena;
    readings.count = MIN(readings.count, MOST_READINGS);
    const Document *all = document_for_all(arena, readings);
    bool is_object = all->kind == DOCUMENT_OBJECT;
    if (LIST_ANY(reading, readings, reading->wanted.count > 0))
        offer_document(offerer, TIER_APT, all);
    if (offerer->type->kind == TYPE_OPAQUE)
        offer_seeds(offerer, seeds);
    bool has_parts = LIST_ANY(reading, readings, reading->path.count > 0);
    for (int n = 1; is_object && n <= (has_parts ? 1 : 4); n++)
        offer_document(offerer, has_parts ? TIER_NEAR : TIER_PLAIN,
                       with_part(arena, all, (DocumentPath){&(PathStep){"n"}, 1},
                                 parsed(arena, arena_printf(arena, "%d", n))));
    offer(offerer, TIER_NEAR, is_object ? "{}" : "[]");
    LIST_FOREACH (reading, readings)
        vary_reading(offerer, all, reading);
    if (!is_object)
        offer_document(offerer, TIER_PLAIN, all);
}

/* Arrays */

static void offer_array(Offerer *offerer, Tier tier, Value *elements, int count) {
    offer(offerer, tier,
          array_write(offerer->arena, offerer->type->element, (ValueList){elements, count}));
}

static Family family_of_elements(Offerer *offerer, const Dialect *dialect, SeedList seeds,
                                 ReadingList readings) {
    Arena *arena = offerer->arena;
    Table *table = ARENA_NEW(arena, Table);
    LIST_PUSH(arena, &table->columns, (Column){"element", *offerer->type->element});
    Family elements = {0};
    LIST_PUSH(arena, &elements.members, (ColumnRef){table, 0});
    SeedList own = {0};
    LIST_FOREACH (seed, seeds)
        if (!type_admits(offerer->type, seed->value))
            LIST_PUSH(arena, &own, *seed);
    family_grow(arena, dialect, &elements, own, readings);
    return elements;
}

/* Most have one element, so that arrays which are read side by side are equally long. */
static void grow_arrays(Offerer *offerer, Family elements, SeedList seeds) {
    ValueList best = {0};
    offer_seeds(offerer, seeds);
    for (Tier tier = 0; tier < TIER_EXTREME; tier++) {
        ValueList values = elements.tiers[tier];
        values.count = MIN(values.count, MOST_ELEMENTS);
        bool is_best = tier == TIER_APT || tier == TIER_PLAIN;
        LIST_FOREACH (value, values) {
            offer_array(offerer, is_best ? TIER_APT : tier, value, 1);
            if (is_best && !LIST_ANY(known, best, value_identical(*known, *value)))
                LIST_PUSH(offerer->arena, &best, *value);
        }
    }
    offer_array(offerer, TIER_PLAIN, NULL, 0);
    for (int i = 0; i + 1 < best.count; i++)
        offer_array(offerer, TIER_PLAIN, &best.items[i], 2);
    offer_array(offerer, TIER_PLAIN, best.items, MIN(best.count, 3));
    if (best.count == 0)
        return;
    Value first = best.items[0], second = best.items[best.count > 1], null = value_null();
    offer_array(offerer, TIER_NEAR, (Value[]){second, first}, 2);
    offer_array(offerer, TIER_NEAR, (Value[]){first, first}, 2);
    offer_array(offerer, TIER_ODD, (Value[]){first, null}, 2);
    offer_array(offerer, TIER_ODD, &null, 1);
    /* A number may be a length. */
    Value many[LONGEST_ARRAY];
    for (int i = 0; i < LONGEST_ARRAY; i++)
        many[i] = best.items[i % best.count];
    LIST_FOREACH (seed, seeds)
        for (int more = 0; seed->value.kind == VALUE_INTEGER && more < 2; more++)
            if (seed->value.integer > 2 && seed->value.integer < LONGEST_ARRAY)
                offer_array(offerer, TIER_NEAR, many, (int)seed->value.integer + more);
}

/* Intervals */

/* A number that an interval meets is its length in microseconds, or else in seconds. */
static void grow_intervals(Offerer *offerer, SeedList seeds) {
    static const char *const PLAIN[] = {"01:00:00", "1 day", "2 days", "00:01:00"};
    static const char *const ODD[] = {"00:00:00", "-1 days", "24:00:00",       "1 mon",
                                      "30 days",  "1 year",  "1 day 12:00:00", "00:00:00.5"};
    LIST_FOREACH (seed, seeds) {
        Interval span = {0};
        double number = value_is_number(seed->value) ? value_to_double(seed->value) : NAN;
        if (fabs(number) < 0x1p53)
            span = interval_justified(
                (Interval){.micros = (int64_t)(fabs(number) < 1e6 ? number * 1e6 : number)});
        else if (seed->value.kind != VALUE_TEXT || !interval_parse(seed->value.bytes, &span))
            continue;
        for (int side = -1; side <= 1; side++) {
            Interval near = {span.months, span.days, span.micros + (int64_t)side * MICROS_A_SECOND};
            offer(offerer, compare_holds(seed->op, side) ? TIER_APT : TIER_NEAR,
                  interval_format(offerer->arena, near));
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(PLAIN); i++)
        offer(offerer, TIER_PLAIN, PLAIN[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(ODD); i++)
        offer(offerer, TIER_ODD, ODD[i]);
}

static bool holds_documents(const Type *type, bool is_read) {
    return type_is_document(type) ||
           (is_read && (type->kind == TYPE_TEXT || type->kind == TYPE_ANY) &&
            type->labels.count == 0);
}

bool shapes_match(const Type *a, bool a_is_read, const Type *b, bool b_is_read) {
    if (holds_documents(a, a_is_read) || holds_documents(b, b_is_read))
        return holds_documents(a, a_is_read) == holds_documents(b, b_is_read);
    return MAX(a->structure, b->structure) <= STRUCTURE_UUID || types_are_akin(a, b);
}

/* Values that an engine took, for SQL that has no plan, are left as they are. */
void family_grow(Arena *arena, const Dialect *dialect, Family *family, SeedList seeds,
                 ReadingList readings) {
    Offerer offerer = {arena, family, &column_at(family->members.items[0])->type};
    bool is_probed = LIST_ANY(member, family->members,
                              column_at(*member)->type.kind == TYPE_OPAQUE &&
                                  column_at(*member)->type.labels.count > 0);
    if (is_probed)
        family_grow_candidates(arena, dialect, family, seeds);
    if (type_is_array(offerer.type))
        grow_arrays(&offerer, family_of_elements(&offerer, dialect, seeds, readings), seeds);
    else if (holds_documents(offerer.type, readings.count > 0))
        grow_documents(&offerer, seeds, readings);
    else if (offerer.type->structure == STRUCTURE_INTERVAL)
        grow_intervals(&offerer, seeds);
    else if (!is_probed)
        family_grow_candidates(arena, dialect, family, seeds);
}
