#include "knowledge/knowledge.h"

#include "base/embedded.h"
#include "base/source.h"
#include "knowledge/entry.h"
#include "knowledge/index.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 64 * 1024 };

/* The only part that changes after opening. */
typedef struct {
    GMutex lock;
    Index *index;
} Searcher;

struct Knowledge {
    Arena *arena;
    KnowledgeList entries;
    Searcher *searcher;
};

static int place_of(KnowledgeList entries, const char *id) {
    for (int i = 0; i < entries.count; i++)
        if (g_ascii_strcasecmp(entries.items[i]->id, id) == 0)
            return i;
    return -1;
}

extern const EmbeddedFile BUILT_IN_ENTRIES[]; /* the files of knowledge/ */

static void add_built_in(Knowledge *knowledge) {
    for (const EmbeddedFile *file = BUILT_IN_ENTRIES; file->name; file++) {
        Error error = {0};
        Source source = {file->name, file->bytes, (int)file->size};
        KnowledgeEntry *entry = entry_parse(knowledge->arena, &source, &error);
        if (!entry)
            g_error("%s", error_format(&error));
        entry->built_in = true;
        LIST_PUSH(knowledge->arena, &knowledge->entries, entry);
    }
}

/* The text dies with the knowledge, so the error must carry its place in words. */
static bool fail_in_file(const Error *inner, Error *error) {
    if (inner->source)
        error_set(error, inner->kind, "%s:%d: %s", inner->source->name,
                  source_position(inner->source, inner->span.start).line, inner->message);
    else
        error_set(error, inner->kind, "%s", inner->message);
    return error_hint(error, "%s",
                      *inner->hint ? inner->hint : "docs/knowledge.md gives an entry's format");
}

static bool add_file(Knowledge *knowledge, const char *path, Error *error) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_set(error, ERROR_INPUT, "%s is not an ordinary file", path);
    Error inner = {0};
    const Source *source = source_read(knowledge->arena, path, &inner);
    if (source && source->length > LARGEST_FILE)
        return error_set(error, ERROR_INPUT, "%s is larger than an entry may be (%d KB)", path,
                         LARGEST_FILE / 1024);
    const KnowledgeEntry *entry = source ? entry_parse(knowledge->arena, source, &inner) : NULL;
    if (!entry)
        return fail_in_file(&inner, error);
    LIST_FOREACH (known, knowledge->entries) {
        if (strcmp((*known)->id, entry->id) != 0)
            continue;
        if (!(*known)->built_in)
            return error_set(error, ERROR_INPUT, "%s: another file has the id %s too", path,
                             entry->id);
        *known = entry;
        return true;
    }
    LIST_PUSH(knowledge->arena, &knowledge->entries, entry);
    return true;
}

static bool is_entry_name(const char *name) {
    return name[0] != '.' && g_str_has_suffix(name, ".md") &&
           g_ascii_strcasecmp(name, "README.md") != 0;
}

static bool add_folder(Knowledge *knowledge, const char *folder, Error *error) {
    g_autoptr(GError) problem = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &problem);
    if (!listing)
        return error_set(error, ERROR_INPUT, "cannot read the knowledge folder: %s",
                         problem->message);
    TextList paths = {0};
    for (const char *name = g_dir_read_name(listing); name; name = g_dir_read_name(listing)) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (is_entry_name(name))
            LIST_PUSH(knowledge->arena, &paths, arena_strdup(knowledge->arena, path));
    }
    if (paths.count == 0)
        return error_set(error, ERROR_INPUT, "%s holds no entry (a file named *.md)", folder);
    text_list_sort(paths);
    LIST_FOREACH (path, paths)
        if (!add_file(knowledge, *path, error))
            return false;
    return true;
}

static int compare_ids(const void *a, const void *b) {
    return strcmp((*(const KnowledgeEntry *const *)a)->id, (*(const KnowledgeEntry *const *)b)->id);
}

Knowledge *knowledge_open(const char *folder, Error *error) {
    Arena *arena = arena_new();
    g_autoptr(Knowledge) knowledge = ARENA_NEW(arena, Knowledge);
    *knowledge = (Knowledge){arena, .searcher = ARENA_NEW(arena, Searcher)};
    g_mutex_init(&knowledge->searcher->lock);
    add_built_in(knowledge);
    if (folder && !add_folder(knowledge, folder, error))
        return NULL;
    if (knowledge->entries.items)
        qsort((void *)knowledge->entries.items, knowledge->entries.count,
              sizeof(const KnowledgeEntry *), compare_ids);
    return g_steal_pointer(&knowledge);
}

void knowledge_free(Knowledge *knowledge) {
    if (!knowledge)
        return;
    index_free(knowledge->searcher->index);
    g_mutex_clear(&knowledge->searcher->lock);
    arena_free(knowledge->arena);
}

KnowledgeList knowledge_entries(const Knowledge *knowledge) {
    return knowledge->entries;
}

const KnowledgeEntry *knowledge_find(const Knowledge *knowledge, const char *id) {
    int place = place_of(knowledge->entries, id);
    return place < 0 ? NULL : knowledge->entries.items[place];
}

/* Notes the entries that are named by id. Returns the other words. */
static char *take_ids(const Knowledge *knowledge, Arena *arena, const char *words,
                      IntList *places) {
    g_auto(GStrv) parts = g_strsplit_set(words, " \t\n,;()[]?", -1);
    for (char **part = parts; *part; part++) {
        int place = place_of(knowledge->entries, *part);
        if (place < 0)
            continue;
        if (!int_list_has(*places, place))
            LIST_PUSH(arena, places, place);
        **part = '\0';
    }
    return g_strjoinv(" ", parts);
}

KnowledgeList knowledge_search(const Knowledge *knowledge, Arena *arena, const char *words,
                               int limit) {
    IntList places = {0};
    g_autofree char *rest = take_ids(knowledge, arena, words, &places);
    if (*g_strstrip(rest)) {
        Searcher *searcher = knowledge->searcher;
        g_mutex_lock(&searcher->lock);
        if (!searcher->index)
            searcher->index = index_new(knowledge->entries);
        IntList matches = index_search(searcher->index, arena, rest, limit);
        g_mutex_unlock(&searcher->lock);
        LIST_FOREACH (match, matches)
            if (!int_list_has(places, *match))
                LIST_PUSH(arena, &places, *match);
    }
    KnowledgeList found = {0};
    for (int i = 0; i < MIN(limit, places.count); i++)
        LIST_PUSH(arena, &found, knowledge->entries.items[places.items[i]]);
    return found;
}

static json_t *source_to_json(const KnowledgeSource *source) {
    return json_pack("{s:s, s:s, s:s?}", "work", source->work, "place", source->place, "url",
                     source->url);
}

static json_t *example_to_json(const KnowledgeExample *example) {
    return json_pack("{s:s, s:s}", "sql", example->sql, "outcome", example->outcome);
}

json_t *knowledge_entry_to_json(const KnowledgeEntry *entry) {
    return json_pack("{s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:o, s:o, s:o, s:b}", "id",
                     entry->id, "title", entry->title, "kind", entry->kind, "topic", entry->topic,
                     "scope", entry->scope, "keywords", entry->keywords, "text", entry->text,
                     "setup", entry->setup, "wrong", example_to_json(&entry->wrong), "right",
                     example_to_json(&entry->right), "source", source_to_json(&entry->source),
                     "built_in", entry->built_in);
}

json_t *knowledge_citation_to_json(const KnowledgeEntry *entry) {
    return json_pack("{s:s, s:s, s:o}", "id", entry->id, "title", entry->title, "source",
                     source_to_json(&entry->source));
}

json_t *knowledge_list_to_json(KnowledgeList entries) {
    json_t *array = json_array();
    LIST_FOREACH (entry, entries)
        json_array_append_new(array, knowledge_entry_to_json(*entry));
    return json_pack("{s:o}", "entries", array);
}
