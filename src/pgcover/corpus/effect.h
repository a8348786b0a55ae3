/* What a statement does to the state that later ones see, judged from its tokens. */
#pragma once

#include "pgcover/trial/statement.h"

typedef enum {
    EFFECT_NONE,
    EFFECT_CREATE,
    EFFECT_CHANGE,
    EFFECT_DROP,
    EFFECT_SETTING,
    EFFECT_RESET, /* of a setting, or of all if there is no name */
    EFFECT_BEGIN,
    EFFECT_COMMIT,
    EFFECT_ROLLBACK,
    EFFECT_SAVEPOINT, /* or anything else that matters only within its transaction */
} EffectKind;

typedef struct {
    EffectKind kind;
    TextList made;    /* the names that it brings into being; for a setting, that one's name */
    bool may_coexist; /* with an older thing of the name, as a function does */
    bool temporary;
    TextList subjects; /* the names of what it changes or drops, columns and keywords among them */
    TextList mentions; /* every word that may be a name, those in its strings too */
} Effect;

Effect effect_of(Arena *arena, const PsqlStatement *statement);
