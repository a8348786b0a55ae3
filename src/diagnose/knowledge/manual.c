#include "diagnose/knowledge/manual.h"

#include "base/files.h"
#include "base/text.h"
#include "diagnose/knowledge/glossary.h"
#include "diagnose/knowledge/manual_index.h"
#include "diagnose/knowledge/terms.h"

static const char SITE[] = "https://sqlite.org/";

/* Debian's name for it, and those that other systems may give. */
static const char *const FOLDERS[] = {"doc/sqlite3", "doc/sqlite3-doc", "doc/sqlite-doc",
                                      "doc/sqlite", "doc/packages/sqlite3-doc"};

bool manual_is_in(Arena *arena, const char *folder) {
    return g_file_test(path_join(arena, folder, "lang_select.html"), G_FILE_TEST_IS_REGULAR);
}

static const char *find_under(Arena *arena, const char *root) {
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDERS); i++)
        if (manual_is_in(arena, path_join(arena, root, FOLDERS[i])))
            return arena_own(arena, g_build_filename(root, FOLDERS[i], NULL), g_free);
    return NULL;
}

const char *manual_find(Arena *arena) {
    const char *folder = find_under(arena, g_get_user_data_dir());
    for (const char *const *root = g_get_system_data_dirs(); *root && !folder; root++)
        folder = find_under(arena, *root);
    return folder;
}

static TextList english_terms(Arena *arena, const char *words) {
    TextList all = terms_of_question(arena, glossary_to_english(arena, words));
    TextList terms = {0};
    LIST_FOREACH (term, all)
        if (!term_is_filler(*term) && !term_is_chinese(*term) && !term_is_operator(*term))
            LIST_PUSH(arena, &terms, *term);
    return terms;
}

bool manual_search(Arena *arena, const char *words, int limit, ManualMatches *matches,
                   Error *error) {
    TextList terms = english_terms(arena, words);
    return terms.count == 0 || manual_index_search(arena, terms, limit, matches, error);
}

bool manual_title_has(Arena *arena, const char *title, const char *words) {
    TextList terms = english_terms(arena, words);
    return LIST_ALL(term, terms, strcasestr(title, *term) != NULL);
}

bool manual_same_words(Arena *arena, const char *a, const char *b) {
    return strcmp(text_list_join(arena, english_terms(arena, a), " "),
                  text_list_join(arena, english_terms(arena, b), " ")) == 0;
}

json_t *manual_matches_to_json(Arena *arena, const ManualMatches *matches) {
    json_t *array = json_array();
    LIST_FOREACH (section, matches->sections) {
        const char *page = arena_strndup(arena, section->place, strcspn(section->place, "#"));
        json_array_append_new(
            array, json_pack("{s:s, s:s, s:s, s:s, s:s+}", "title", section->title, "place",
                             section->place, "extract", section->extract, "file",
                             text_valid(arena, path_join(arena, matches->folder, page), -1), "url",
                             SITE, section->place));
    }
    return array;
}
