/* What SQL with no plan may read, so that the searches give it values. Private to this folder. */
#pragma once

#include "reason/workspace/subject.h"

/*
 * Binds what can be of the subject. Every table and column that the rest names counts as
 * read, and its literals are added to `constants`.
 */
void subject_approximate(Subject *subject, ValueList *constants);

/* The same for the triggers of the tables that are used so far, which may refuse rows. */
void approximate_triggers(Schema *schema, ValueList *constants);

/* The same for a script that changes the schema. It adds values that the script may refuse. */
void approximate_migration(Schema *schema, const Source *script, ValueList *constants);
