/* Only git's plumbing is used: it writes nothing, and no setting of the user's shapes it. */
#include "base/process.h"
#include "pgcover/patch/reading.h"
#include "pgcover/patch/text.h"

/* For one command. It is far more than any takes, and ends only one that hangs. */
enum { GIT_SECONDS = 600 };

typedef struct {
    Arena *arena;
    const char *folder;
    const atomic_bool *cancelled;
} Repository;

#define GIT(repository, error, ...) run_git(repository, (const char *[]){__VA_ARGS__, NULL}, error)

/* What git printed; NULL if it failed. */
static const char *run_git(const Repository *repository, const char *const *arguments,
                           Error *error) {
    Arena *arena = repository->arena;
    TextList command = {0};
    LIST_PUSH(arena, &command, "git");
    LIST_PUSH(arena, &command, "-C");
    LIST_PUSH(arena, &command, repository->folder);
    do
        LIST_PUSH(arena, &command, *arguments);
    while (*arguments++);

    /* In a hook, these would name another repository than the one asked for. */
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "GIT_DIR");
    environment = g_environ_unsetenv(environment, "GIT_WORK_TREE");
    environment = g_environ_unsetenv(environment, "GIT_DIFF_OPTS");

    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) complaint = g_string_new(NULL);
    Launch launch = {command.items, .environment = (const char *const *)environment};
    Deadline deadline = deadline_after(GIT_SECONDS, repository->cancelled);
    int status = process_capture(&launch, deadline, out, complaint, error);
    if (status == 0)
        return text_without_zeros(arena, out->str, out->len);
    const char *reason = text_after(complaint->str, "fatal: ") ?: complaint->str;
    if (deadline_passed(deadline))
        error_set(error, ERROR_SYSTEM, "%s",
                  deadline_cancelled(deadline) ? "interrupted" : "git does not answer in time");
    else if (status < 0 && error->kind == ERROR_SYSTEM)
        error_hint(error, "install the package git");
    else
        error_set(error, ERROR_INPUT, "git, in %s: %s", repository->folder,
                  text_valid(arena, reason, strcspn(reason, "\n")));
    return NULL;
}

static bool read_commit(const Repository *repository, const char *hash, ChangeList *changes,
                        Error *error) {
    Arena *arena = repository->arena;
    const char *words =
        GIT(repository, error, "rev-list", "-1", "--encoding=UTF-8", "--format=%s%n%b", hash, "--");
    const char *diff = GIT(repository, error, "diff-tree", "--root", "--patch", "--find-renames",
                           "--relative", "--no-commit-id", hash, "--");
    if (!words || !diff)
        return false;
    /* "commit HASH", the subject, the rest */
    TextList lines = text_lines(arena, text_valid(arena, words, strlen(words)));
    Change change = {
        .origin = FROM_GIT,
        .given_id = hash,
        .in_history = GIT(repository, &(Error){0}, "merge-base", "--is-ancestor", hash, "HEAD"),
        .subject = lines.count > 1 ? lines.items[1] : "",
        .message = g_strstrip(text_join(arena, lines, 2, lines.count)),
    };
    if (!diff_parse(arena, hash, diff, &change.files, error))
        return false;
    LIST_FOREACH (file, change.files)
        if (!path_check(file->old_path, hash, error) || !path_check(file->new_path, hash, error))
            return false;
    change_take_targets(arena, &change);
    return changes_add(arena, changes, change, *change.subject ? change.subject : hash, error);
}

bool changes_from_git(Arena *arena, const char *folder, const char *revisions,
                      const atomic_bool *cancelled, ChangeList *changes, Error *error) {
    Repository repository = {arena, folder, cancelled};
    /* With a range, --no-walk has no effect. */
    const char *listed = GIT(&repository, error, "rev-list", "--reverse", "--topo-order",
                             "--no-merges", "--no-walk", "--end-of-options", revisions, "--");
    if (!listed)
        return false;
    TextList hashes = text_lines(arena, listed);
    if (hashes.count == 0) {
        error_set(error, ERROR_INPUT, "%s names no commit, merges aside", revisions);
        return error_hint(error, "a range is OLDER..NEWER, such as origin/master..HEAD");
    }
    if (hashes.count > MOST_CHANGES)
        return error_set(error, ERROR_INPUT, "%s names %d commits, more than the limit of %d",
                         revisions, hashes.count, MOST_CHANGES);
    return LIST_ALL(hash, hashes, read_commit(&repository, *hash, changes, error));
}
