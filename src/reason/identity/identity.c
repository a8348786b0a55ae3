#include "reason/identity/identity.h"

#include "base/source.h"
#include "reason/identity/respelling.h"
#include "reason/identity/steadiness.h"
#include "sql/syntax/parse.h"

/* Comments that only some servers run, and the hints that can change an outcome. */
static bool has_active_comment(const Subject *subject) {
    return dialect_has(subject->schema->dialect, MYSQL_COMMENTS) &&
           g_regex_match_simple("/\\*M?!|(?s)/\\*\\+.*(SET_VAR|MAX_\\w+_TIME)",
                                subject->source->text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static const Sketch *sketch_subject(Arena *arena, const Subject *subject) {
    const Source *source = source_from_text(arena, "", subject->sql);
    return sketch_new(arena, subject->schema->catalog, source, source_span(source));
}

bool subjects_are_identical(const Workspace *workspace) {
    const Subject *left = &workspace->subjects[0], *right = &workspace->subjects[1];
    if (workspace->subject_count < 2 || !workspace_has_one_schema(workspace) ||
        has_active_comment(left) || has_active_comment(right) ||
        (left->query && right->query &&
         !acceptance_is_shared(&left->query->acceptance, &right->query->acceptance, &(Error){0})))
        return false;
    g_autoptr(Arena) arena = arena_new();
    const Sketch *ours = sketch_subject(arena, left), *theirs = sketch_subject(arena, right);
    Callees callees = {arena, workspace->whole ? whole_engine(workspace->whole) : NULL,
                       workspace->deadline};
    /* They mean the same, so either will do, and one's aliases may leave less in doubt. */
    return sketches_are_alike(ours, theirs) &&
           (statement_is_steady(&callees, workspace->schema, ours) ||
            statement_is_steady(&callees, workspace->schema, theirs));
}
