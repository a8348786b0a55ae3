/* The steps of a review. Private to this folder. */
#pragma once

#include "project/review/review.h"
#include "reason/workspace/mentions.h"

/* examine.c: fills `validity`, `findings` and `limits`. False if an engine is lost. */
bool version_examine(Arena *arena, const ReviewOptions *options, Version version,
                     StatementReview *review, Error *error);

/* compare.c: fills `diff` and `notes`, for two versions of which the newer runs. */
bool versions_compare(Arena *arena, const ReviewOptions *options, StatementReview *review,
                      Error *error);

/* silence.c: the comment that silences the word at that place of its file, or with -1 anywhere; or
 * NULL. */
const char *statement_silencer(Arena *arena, const Dialect *dialect,
                               const NamedStatement *statement, const char *word, int offset);

/* footprint.c */

/* The tokens with one space after each, so that layout, comments and case do not count. */
const char *sql_plain(Arena *arena, const Dialect *dialect, const Source *source, Span span);

/* The definitions of all that the SQL may touch. Catalogs that agree on those give the same. */
const char *footprint_of(Arena *arena, const Catalog *catalog, const char *sql);

/* The parts of a footprint. */
const char *column_type_text(Arena *arena, const Catalog *catalog, const CatalogColumn *column);
const char *column_rules_text(Arena *arena, const Catalog *catalog, const CatalogColumn *column);
const char *table_rules_text(Arena *arena, const Catalog *catalog, const CatalogTable *table);
const char *object_text(Arena *arena, const Catalog *catalog,
                        const char *name); /* not a relation */
TextList labels_of_type(const Catalog *catalog, const char *name);
TextList names_mentioned(Arena *arena, const Mentions *mentions);

/* restate.c */

/* A statement of the old schema, in words that mean the same over the new one. */
typedef struct {
    const Source *sql;
    const char *views; /* statements that make the old versions of those that have changed */
    /* If the old words differ in nothing over the new schema but that `*` shows these too: */
    bool only_widens;
    TextList added_columns;
} Restatement;

/* False where there is any doubt. `migration` leads from one to the other, and may be NULL. */
bool statement_restate(Arena *arena, const Catalog *old, const Catalog *new,
                       const Source *migration, const Source *sql, Restatement *restated);
