/* What a script's statement needs to run in a scratch space. Private to this folder. */
#pragma once

#include "engine/schemas/apply.h"
#include "engine/schemas/splitter.h"
#include "sql/syntax/edit.h"

typedef struct {
    Engine *engine;
    const Source *source;
    ApplyPurpose purpose;
    ScriptNotes *notes;
} Rewriting;

/* Removes owners, tablespaces and the names of MySQL's databases, and stops PostgreSQL's clock. */
EditList rewrite_statement(Arena *arena, const Rewriting *rewriting,
                           const SplitStatement *statement);
