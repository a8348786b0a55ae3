/* What the files that follow a statement through its schema share; see steadiness.h. */
#pragma once

#include "reason/identity/callee.h"
#include "sql/plan/schema.h"

/* What a write does to a table. */
enum { ON_INSERT = 1 << 0, ON_UPDATE = 1 << 1, ON_DELETE = 1 << 2, ON_MANY_ROWS = 1 << 3 };

typedef struct {
    const Sketch *sketch;
    const CatalogTable *table; /* whose trigger it is; or NULL */
} ReadText;

/* A column that an insert gives a fresh value. */
typedef struct {
    const Sketch *sketch;
    const SketchBlock *write;
    const CatalogTable *table;
    const char *column;
} FreshColumn;

typedef struct {
    const void *thing;
    unsigned events;
} InquiryVisit;

typedef struct {
    Arena *arena;
    Callees *callees;
    const Schema *schema;
    const Catalog *catalog;
    bool writes;
    LIST(ReadText) texts;
    LIST(FreshColumn) fresh;
    LIST(InquiryVisit) visits;
} Inquiry;

/* steadiness.c */

/* Whatever is met again is taken for steady, since its first visit tells. */
bool inquiry_first_meets(Inquiry *inquiry, const void *thing, unsigned events);

/* These spans are of the schema's source. */
Sketch *inquiry_sketch(const Inquiry *inquiry, Span span);
bool span_is_steady(Inquiry *inquiry, Span span);

/* `table` is the one whose trigger it is; or NULL. */
bool text_is_steady(Inquiry *inquiry, const Sketch *sketch, const CatalogTable *table);

/* steadiness_routine.c */
bool functions_are_steady(Inquiry *inquiry, const char *name);
bool trigger_is_steady(Inquiry *inquiry, const DdlStatement *trigger, const CatalogTable *table,
                       unsigned events);

/* steadiness_write.c */

/* Of a domain's default and checks. `type` may be NULL. */
bool type_is_steady(Inquiry *inquiry, const CatalogType *type);
bool write_is_steady(Inquiry *inquiry, const Sketch *sketch, const SketchBlock *write,
                     const SketchTable *target, const CatalogTable *table);

/* Or plainly returned. Ask once all texts are read. */
bool fresh_is_only_stored(const Inquiry *inquiry, const FreshColumn *fresh);
