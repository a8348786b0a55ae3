/* Binding a workspace's queries and closing its schemas, anew each time. Private to this folder. */
#pragma once

#include "reason/workspace/workspace.h"

/* It stops early, and is no failure, if a subject is stranded. */
bool workspace_draft(Workspace *workspace, Error *error);

/* The first subject that has no plan, and no engine to run it; or NULL. */
const Subject *workspace_find_stranded(const Workspace *workspace);
