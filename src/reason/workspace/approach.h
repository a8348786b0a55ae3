/*
 * Chance seldom meets several conditions that are not modelled at once, and a result does not show
 * how near it came. So they are met one at a time: the engine first runs the query with all its
 * conditions true, and gets them back one by one as rows are found that pass.
 */
#pragma once

#include "reason/workspace/workspace.h"

/*
 * The database that came nearest to giving the subject another result than empty tables do. It is
 * grown from `bases`, and lives in the workspace's arena. False if none did anything.
 */
bool approach_result(Workspace *workspace, const Subject *subject, DatabaseList bases,
                     Deadline deadline, Database *nearest);
