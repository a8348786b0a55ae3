#include "diagnose/knowledge/knowledge.h"

#include "base/embedded.h"
#include "base/language.h"
#include "base/regex.h"
#include "base/source.h"
#include "diagnose/knowledge/entry.h"
#include "diagnose/knowledge/index.h"

enum { LARGEST_FILE = 64 * 1024 };

struct Knowledge {
    Arena *arena;
    KnowledgeList entries;
    Index *index;
};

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
    return LIST_ALL(path, paths, add_file(knowledge, *path, error));
}

static int compare_ids(const void *a, const void *b) {
    return strcmp((*(const KnowledgeEntry *const *)a)->id, (*(const KnowledgeEntry *const *)b)->id);
}

Knowledge *knowledge_open(const char *folder, Error *error) {
    Arena *arena = arena_new();
    g_autoptr(Knowledge) knowledge = ARENA_MAKE(arena, Knowledge, arena, .index = index_new(arena));
    add_built_in(knowledge);
    if (folder && !add_folder(knowledge, folder, error))
        return NULL;
    LIST_SORT(knowledge->entries, compare_ids);
    return g_steal_pointer(&knowledge);
}

void knowledge_free(Knowledge *knowledge) {
    if (knowledge)
        arena_free(knowledge->arena);
}

KnowledgeList knowledge_entries(const Knowledge *knowledge) {
    return knowledge->entries;
}

const KnowledgeEntry *knowledge_find(const Knowledge *knowledge, const char *id) {
    const KnowledgeEntry **found =
        LIST_FIND(entry, knowledge->entries, g_ascii_strcasecmp((*entry)->id, id) == 0);
    return found ? *found : NULL;
}

/* "SQL-038" for `sql-38`; NULL for a word of another form. */
static const char *as_built_in_id(Arena *arena, const char *word) {
    static const char PREFIX[] = "SQL-";
    guint64 number = 0;
    bool fits = g_ascii_strncasecmp(word, PREFIX, strlen(PREFIX)) == 0 &&
                g_ascii_string_to_unsigned(word + strlen(PREFIX), 10, 0, 999, &number, NULL);
    return fits ? arena_printf(arena, "%s%03d", PREFIX, (int)number) : NULL;
}

/* Adds the entries that are named by id to `found`, and returns the other words. */
static const char *take_ids(const Knowledge *knowledge, Arena *arena, const char *words,
                            KnowledgeList *found) {
    /* A number is an id only by itself: in "top 10" it is none. */
    const char *number = regex_find(arena, words, "(?i)\\A\\s*(?:sql ?|#)?(\\d{1,3})\\s*\\z");
    words = number ? arena_printf(arena, "SQL-%s", number) : words;
    g_auto(GStrv) parts = g_strsplit_set(words, " \t\n,;()[]?", -1);
    for (char **part = parts; *part; part++) {
        const char *id = as_built_in_id(arena, *part);
        const KnowledgeEntry *entry =
            knowledge_find(knowledge, *part) ?: knowledge_find(knowledge, id ?: "");
        if (entry && !LIST_HAS(*found, entry))
            LIST_PUSH(arena, found, entry);
        if (entry || id)
            **part = '\0';
    }
    return g_strstrip((char *)arena_own(arena, g_strjoinv(" ", parts), g_free));
}

const char *knowledge_without_ids(const Knowledge *knowledge, Arena *arena, const char *words) {
    return take_ids(knowledge, arena, words, &(KnowledgeList){0});
}

KnowledgeList knowledge_search(const Knowledge *knowledge, Arena *arena, const char *words,
                               int limit) {
    KnowledgeList found = {0};
    const char *rest = take_ids(knowledge, arena, words, &found);
    IntList places = index_search(knowledge->index, knowledge->entries, arena, rest, limit);
    LIST_FOREACH (place, places)
        if (!LIST_HAS(found, knowledge->entries.items[*place]))
            LIST_PUSH(arena, &found, knowledge->entries.items[*place]);
    found.count = CLAMP(limit, 0, found.count);
    return found;
}

static json_t *source_to_json(const KnowledgeSource *source) {
    return json_pack("{s:s, s:s, s:s?}", "work", source->work, "place", source->place, "url",
                     source->url);
}

static json_t *example_to_json(const KnowledgeExample *example) {
    return json_pack("{s:s, s:s}", "sql", example->sql, "outcome", example->outcome);
}

/* A scope starts with where the rule holds. Its later parts are contrasts, unless they add one. */
static json_t *dialects_to_json(const KnowledgeEntry *entry) {
    static const char *const NAMES[] = {"sqlite", "postgres", "mysql"};
    g_autoptr(Arena) arena = arena_new();
    const char *holding = regex_replace_all(arena, entry->scope,
                                            ";(?![^;]*\\b(too|also|when|where|for)\\b)[^;]*", "");
    json_t *dialects = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        if (strcasestr(holding, NAMES[i]) || g_str_equal(entry->dialect, NAMES[i]))
            json_array_append_new(dialects, json_string(NAMES[i]));
    return dialects;
}

json_t *knowledge_entry_to_json(const KnowledgeEntry *entry) {
    return json_pack("{s:s, s:s, s:s, s:s, s:s, s:o, s:s, s:s, s:s, s:s, s:o, s:o, s:o, s:b}", "id",
                     entry->id, "title", _(entry->title), "kind", entry->kind, "topic",
                     entry->topic, "dialect", entry->dialect, "dialects", dialects_to_json(entry),
                     "scope", _(entry->scope), "keywords", entry->keywords, "text", _(entry->text),
                     "setup", entry->setup, "wrong", example_to_json(&entry->wrong), "right",
                     example_to_json(&entry->right), "source", source_to_json(&entry->source),
                     "built_in", entry->built_in);
}

json_t *knowledge_citation_to_json(const KnowledgeEntry *entry) {
    return json_pack("{s:s, s:s, s:o}", "id", entry->id, "title", _(entry->title), "source",
                     source_to_json(&entry->source));
}

json_t *knowledge_list_to_json(KnowledgeList entries) {
    json_t *array = json_array();
    LIST_FOREACH (entry, entries)
        json_array_append_new(array, knowledge_entry_to_json(*entry));
    return json_pack("{s:o}", "entries", array);
}
