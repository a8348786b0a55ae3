/* One `git cat-file` answers all questions, as a process for each would cost more than a proof. */
#include "base/git.h"

#include "base/files.h"
#include "base/process.h"

#include <sys/socket.h>
#include <unistd.h>

struct GitCommit {
    Arena *arena;
    const char *folder;
    const char *id; /* empty before the first commit */
    Process process;
    FILE *answers;
    const char *complaint; /* the last line that was no answer */
    bool is_lost;
    GHashTable *objects; /* by path, those that have been read */
    GHashTable *ids;     /* by path, those that a folder has listed, in binary */
};

typedef struct {
    char id[65];
    char type[16]; /* empty if there is no such object */
    size_t size;
    char *bytes;
} Answer;

/* Git's warnings come on the same stream. */
static bool read_header(GitCommit *commit, const char *question, Answer *answer) {
    g_autofree char *line = NULL;
    for (size_t room = 0; getline(&line, &room, commit->answers) > 0;) {
        g_auto(GStrv) words = g_strsplit(g_strchomp(line), " ", -1);
        guint count = g_strv_length(words);
        guint64 size = 0;
        if (g_str_has_prefix(line, question) &&
            (g_str_has_suffix(line, " missing") || g_str_has_suffix(line, " ambiguous")))
            return true;
        /* With two words, it tells of a link that leads nowhere. */
        if ((count == 2 || count == 3) && !strchr(line, ':') &&
            g_ascii_string_to_unsigned(words[count - 1], 10, 0, G_MAXINT, &size, NULL)) {
            g_strlcpy(answer->id, words[0], sizeof answer->id);
            g_strlcpy(answer->type, words[count - 2], sizeof answer->type);
            answer->size = size;
            return true;
        }
        commit->complaint = arena_strdup(commit->arena, line);
    }
    return false;
}

static Answer ask(GitCommit *commit, const char *question) {
    Answer answer = {0};
    if (commit->is_lost || strchr(question, '\n'))
        return answer;
    g_autofree char *line = g_strconcat(question, "\n", NULL);
    send(commit->process.input, line, strlen(line), MSG_NOSIGNAL);
    commit->is_lost = !read_header(commit, question, &answer);
    if (!answer.type[0])
        return answer;
    answer.bytes = arena_alloc(commit->arena, answer.size + 1);
    commit->is_lost = fread(answer.bytes, answer.size + 1, 1, commit->answers) != 1;
    answer.bytes[answer.size] = '\0';
    return commit->is_lost ? (Answer){0} : answer;
}

static void close_commit(GitCommit *commit) {
    if (commit->answers)
        fclose(commit->answers);
    process_kill(&commit->process);
}

bool git_check(const GitCommit *commit, Error *error) {
    return !commit->is_lost ||
           error_set(error, ERROR_SYSTEM, "git cannot read the repository of %s: %s",
                     commit->folder, commit->complaint ?: "it has stopped");
}

GitCommit *git_start(Arena *arena, const char *folder, Error *error) {
    static const char *const ARGV[] = {"git", "cat-file", "--batch", "--follow-symlinks", NULL};
    GitCommit *commit = ARENA_MAKE(arena, GitCommit, arena, folder,
                                   .objects = arena_new_table(arena, g_str_hash, g_str_equal),
                                   .ids = arena_new_table(arena, g_str_hash, g_str_equal));
    /* A hook's GIT_DIR would make `folder` the top of the working tree. */
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "GIT_DIR");
    if (!process_start(&commit->process, &(Launch){ARGV, folder, (const char *const *)environment},
                       error))
        return NULL;
    arena_own(arena, commit, (GDestroyNotify)close_commit);
    commit->answers = fdopen(dup(commit->process.output), "r");
    commit->is_lost = !commit->answers;
    return commit;
}

bool git_choose(GitCommit *commit, const char *revision, Error *error) {
    Answer found = ask(commit, arena_printf(commit->arena, "%s^{commit}", revision));
    commit->id = arena_strdup(commit->arena, found.id);
    if (found.type[0] || (strcmp(revision, "HEAD") == 0 && !commit->is_lost))
        return true;
    if (git_check(commit, error)) {
        error_set(error, ERROR_INPUT, "git knows no commit `%s`", revision);
        error_hint(error, "a shallow clone must fetch it first");
    }
    return false;
}

/* Each entry is a mode, a space, a name, a zero and an id in binary. */
static void read_tree(const GitCommit *commit, const char *path, const Answer *tree,
                      GitObject *object) {
    for (const char *entry = tree->bytes; entry < tree->bytes + tree->size;
         entry += strlen(entry) + 1 + strlen(commit->id) / 2) {
        const char *name = strchr(entry, ' ') + 1;
        LIST_PUSH(commit->arena, &object->names, name);
        if (!g_str_has_prefix(entry, "100"))
            LIST_PUSH(commit->arena, &object->folders, name);
        else
            g_hash_table_insert(commit->ids, (char *)path_join(commit->arena, path, name),
                                (char *)name + strlen(name) + 1);
    }
    text_list_sort(object->names);
}

/* Most files are as the working tree has them, which a digest tells sooner than git does. */
static bool read_from_disk(const GitCommit *commit, const char *path, const char *id,
                           GitObject *object) {
    guint8 digest[32];
    gsize length = strlen(commit->id) / 2;
    char *bytes = NULL;
    if (length > sizeof digest || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &bytes, &object->size, NULL))
        return false;
    object->bytes = arena_own(commit->arena, bytes, g_free);
    const char *header = arena_printf(commit->arena, "blob %zu", object->size);
    g_autoptr(GChecksum) sum =
        g_checksum_new(length == sizeof digest ? G_CHECKSUM_SHA256 : G_CHECKSUM_SHA1);
    g_checksum_update(sum, (const guchar *)header, (gssize)strlen(header) + 1);
    g_checksum_update(sum, (const guchar *)bytes, (gssize)object->size);
    g_checksum_get_digest(sum, digest, &length);
    return memcmp(digest, id, length) == 0;
}

static GitObject read_object(GitCommit *commit, const char *path, const char *relative) {
    if (!*commit->id)
        return (GitObject){PATH_MISSING};
    GitObject object = {PATH_FILE};
    const char *id = g_hash_table_lookup(commit->ids, relative);
    if (id && read_from_disk(commit, path, id, &object))
        return object;
    Answer answer = ask(commit, arena_printf(commit->arena, "%s:./%s", commit->id, relative));
    if (strcmp(answer.type, "blob") == 0)
        return (GitObject){PATH_FILE, answer.bytes, answer.size};
    object = (GitObject){strcmp(answer.type, "tree") == 0 ? PATH_FOLDER : PATH_MISSING};
    if (object.kind == PATH_FOLDER)
        read_tree(commit, relative, &answer, &object);
    return object;
}

GitObject git_read(GitCommit *commit, const char *path) {
    const char *relative = path_relative(commit->arena, commit->folder, path);
    GitObject *known = g_hash_table_lookup(commit->objects, relative);
    if (known)
        return *known;
    GitObject object = read_object(commit, path, relative);
    g_hash_table_insert(commit->objects, (char *)relative,
                        arena_copy(commit->arena, &object, sizeof object));
    return object;
}

static bool extract(GitCommit *commit, const char *path, const char *target, int depth,
                    Error *error) {
    GitObject object = git_read(commit, path);
    if (object.kind == PATH_FILE)
        return file_write_bytes(target, object.bytes, object.size, error);
    /* A crafted tree could name a place outside the target. */
    return depth == 0 ||
           LIST_ALL(name, object.names,
                    **name == '.' || strchr(*name, '/') ||
                        extract(commit, path_join(commit->arena, path, *name),
                                path_join(commit->arena, target, *name), depth - 1, error));
}

bool git_extract(GitCommit *commit, const char *folder, const char *target, Error *error) {
    enum { DEEPEST = 16 }; /* links may form a circle */
    return extract(commit, folder, target, DEEPEST, error) && git_check(commit, error);
}

const char *git_top(Arena *arena, const char *folder) {
    const char *path = arena_take(arena, g_canonicalize_filename(folder, NULL));
    while (!g_file_test(path_join(arena, path, ".git"), G_FILE_TEST_EXISTS)) {
        if (strcmp(path, "/") == 0)
            return NULL;
        path = arena_take(arena, g_path_get_dirname(path));
    }
    return path;
}
