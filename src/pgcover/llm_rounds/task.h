/* What a model is asked about, and how. */
#pragma once

#include "llm/settings.h"
#include "pgcover/patch/context.h"
#include "pgcover/psql/screen.h"

/* A target that no case reaches. */
typedef struct {
    int target;             /* an index into the change's */
    const char *nearest;    /* the SQL that gets nearest to it; may be NULL */
    const CodeGuard *guard; /* where that SQL turned away; may be NULL */
} Miss;

typedef LIST(Miss) MissList;

typedef struct {
    const Change *change;         /* located and grouped */
    const ChangeContext *context; /* may be NULL */
    MissList missed;
    TextList cases;        /* the SQL already kept for this change; may be empty */
    bool wants_difference; /* there is a build without the change, and no case differs there */
} RoundTask;

typedef LIST(RoundTask) RoundTaskList;

typedef struct {
    ModelSettings first; /* with no endpoint, there are no rounds */
    ModelSettings later;
    int rounds; /* after the first */
    int context_lines;
    const char *examples_path; /* a data set with reference tests; may be NULL */
    int top_k;
    bool case_per_line;       /* else for each group */
    int group_slack;          /* cases asked for beyond one a group */
    int line_slack;           /* beyond one a line */
    int later_slack;          /* in place of either, after the first round */
    int64_t max_tokens;       /* of prompts and replies together, in one run; 0 is no cap */
    const char *cache_folder; /* made when needed; NULL keeps no replies */
    PsqlScreenMode screening;
} RoundSettings;

/* No endpoint, and the default of everything else. */
RoundSettings round_settings_default(void);
