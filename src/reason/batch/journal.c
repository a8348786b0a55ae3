#include "reason/batch/journal.h"

#include "base/json.h"
#include "base/words.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* A change to what verdicts mean needs a new format, so that stale ones are worked out again. */
enum { JOURNAL_FORMAT = 2 };

/* Where the line of an answer is. The answers themselves stay on disk. */
typedef struct {
    off_t offset;
    size_t size;
    bool claimed;
} Entry;

struct Journal {
    char *path;
    FILE *file;
    GHashTable *entries; /* of earlier runs, by digest */
    int64_t claimed;
    json_int_t format; /* of the last head that was read */
    bool disposable;
};

static bool fail(const Journal *journal, Error *error) {
    return error_set(error, ERROR_SYSTEM, "cannot write %s: %s", journal->path, g_strerror(errno));
}

/* Unlike flock's, this lock is not inherited, so workers that are still dying do not hold it. */
static bool lock(const Journal *journal, Error *error) {
    struct flock whole = {.l_type = F_WRLCK};
    /* A file system that has no locks must not stop the work. */
    if (fcntl(fileno(journal->file), F_SETLK, &whole) == 0 || (errno != EACCES && errno != EAGAIN))
        return true;
    error_set(error, ERROR_INPUT, "another run is writing %s", journal->path);
    return error_hint(error, "give each run an --output of its own");
}

static void blame_setting(const Journal *journal, const char *name, const json_t *then,
                          const json_t *now, Error *error) {
    g_autofree char *old = json_dumps(then, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    g_autofree char *new = json_dumps(now, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    error_set(error, ERROR_INPUT, "%s holds answers for %s %s, not %s", journal->path, name,
              old ? old : "null", new);
    error_hint(error, "resume with the same options, or delete that file to start afresh");
}

/* What format 1 keeps, a difference, is one however order and errors count. */
static bool may_change(const Journal *journal, const char *name, const json_t *then,
                       const json_t *now) {
    bool was_default = g_strcmp0(json_string_value(then), "bag") == 0 &&
                       g_strcmp0(json_string_value(now), "auto") == 0;
    return journal->format == 1 && (was_default || strcmp(name, "--lenient") == 0);
}

static bool check_head(Journal *journal, const json_t *head, json_t *settings, Error *error) {
    journal->format = member_integer(head, "sqlattest_journal");
    if (journal->format < 1 || journal->format > JOURNAL_FORMAT) {
        error_set(error, ERROR_INPUT, "%s is not a journal%s", journal->path,
                  journal->format ? " of this version of sqlattest" : "");
        error_hint(error, "move or delete that file, or give another --output");
    }
    const char *name = NULL;
    json_t *now = NULL;
    json_object_foreach(settings, name, now) {
        const json_t *then = json_object_get(json_object_get(head, "settings"), name);
        if (!json_equal(then, now) && !may_change(journal, name, then, now))
            blame_setting(journal, name, then, now, error);
    }
    return error->kind == ERROR_NONE;
}

/* A damaged line is passed over, and its pair compared again. */
static void index_line(Journal *journal, json_t *line, Entry entry) {
    const char *digest = NULL;
    const char *verdict = NULL;
    if (json_unpack(line, "{s:s, s:{s:s}}", "pair", &digest, "answer", "verdict", &verdict) == 0 &&
        !(journal->format == 1 && word_in(verdict, "same open")))
        g_hash_table_insert(journal->entries, g_strdup(digest), g_memdup2(&entry, sizeof entry));
}

static bool load(Journal *journal, json_t *settings, Error *error) {
    json_auto_t *head =
        json_pack("{s:i, s:O}", "sqlattest_journal", JOURNAL_FORMAT, "settings", settings);
    g_autofree char *our_head = json_dumps(head, 0);

    g_autofree char *line = NULL;
    size_t capacity = 0;
    off_t whole = 0; /* up to here, lines have their ends */
    for (ssize_t size = 0; (size = getline(&line, &capacity, journal->file)) > 0; whole += size) {
        json_auto_t *json = json_loadb(line, (size_t)size, JSON_ALLOW_NUL, NULL);
        bool is_head = whole == 0 || json_object_get(json, "sqlattest_journal");
        if (is_head && !g_str_has_prefix(our_head, line) &&
            !check_head(journal, json, settings, error))
            return false;
        if (line[size - 1] != '\n')
            break;
        index_line(journal, json, (Entry){whole, (size_t)size});
    }
    if (ferror(journal->file) || ftruncate(fileno(journal->file), whole) != 0 ||
        fseeko(journal->file, 0, SEEK_END) != 0)
        return fail(journal, error);
    journal->disposable = g_hash_table_size(journal->entries) == 0;
    if (whole == 0 || journal->format != JOURNAL_FORMAT)
        fprintf(journal->file, "%s\n", our_head);
    return fflush(journal->file) == 0 || fail(journal, error);
}

Journal *journal_open(const char *path, json_t *settings, Error *error) {
    g_autoptr(Journal) journal = g_new(Journal, 1);
    *journal = (Journal){g_strdup(path),
                         .entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    journal->file = fopen(path, "a+e");
    bool opened = journal->file ? lock(journal, error) && load(journal, settings, error)
                                : fail(journal, error);
    return opened ? g_steal_pointer(&journal) : NULL;
}

void journal_close(Journal *journal) {
    if (!journal)
        return;
    if (journal->disposable)
        unlink(journal->path);
    if (journal->file)
        fclose(journal->file);
    g_hash_table_unref(journal->entries);
    g_free(journal->path);
    g_free(journal);
}

char *journal_find(Journal *journal, const char *digest) {
    Entry *entry = g_hash_table_lookup(journal->entries, digest);
    if (!entry)
        return NULL;
    journal->claimed += !entry->claimed;
    entry->claimed = true;
    g_autofree char *line = g_malloc(entry->size);
    ssize_t size = pread(fileno(journal->file), line, entry->size, entry->offset);
    json_auto_t *json = json_loadb(line, MAX(size, 0), JSON_ALLOW_NUL, NULL);
    return json_dumps(json_object_get(json, "answer"), 0);
}

bool journal_add(Journal *journal, const char *digest, const char *answer, Error *error) {
    journal->disposable = false;
    fprintf(journal->file, "{\"pair\": \"%s\", \"answer\": %s}\n", digest, answer);
    return (fflush(journal->file) == 0 && !ferror(journal->file)) || fail(journal, error);
}

int64_t journal_unclaimed(const Journal *journal) {
    return g_hash_table_size(journal->entries) - journal->claimed;
}

void journal_retire(Journal *journal) {
    journal->disposable = true;
}
