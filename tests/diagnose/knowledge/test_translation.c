/* The catalog is keyed by the English, so an entry that changes loses its translation. */
#include "diagnose/knowledge/knowledge.h"

#include "base/files.h"
#include "base/language.h"

/* SQL in backquotes, and result codes, must come through a translation unchanged. */
static void check_code_is_kept(const char *id, const char *english, const char *chinese) {
    g_autoptr(GRegex) code = g_regex_new("`[^`]*`|SQLITE_[A-Z_]+", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(code, english, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *text = g_strdelimit(g_match_info_fetch(match, 0), "\n", ' ');
        if (!strstr(chinese, text))
            g_test_fail_printf("the translation of %s lacks %s", id, text);
    }
}

static void test_current(const void *knowledge) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) messages = g_hash_table_new(g_str_hash, g_str_equal);
    KnowledgeList entries = knowledge_entries(knowledge);
    LIST_FOREACH (entry, entries) {
        const char *texts[] = {(*entry)->title, (*entry)->scope, (*entry)->text};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
            g_hash_table_add(messages, (char *)texts[i]);
            g_autofree char *quoted = g_strescape(texts[i], NULL);
            if (_(texts[i]) == texts[i])
                g_test_fail_printf("%s needs a translation of msgid \"%s\"", (*entry)->id, quoted);
            check_code_is_kept((*entry)->id, texts[i], _(texts[i]));
        }
    }
    /* None is left over. The other two parts are the comment at the top and the header. */
    g_auto(GStrv) parts = g_strsplit(file_read(arena, CATALOG), "\nmsgid ", -1);
    g_assert_cmpint(g_strv_length(parts) - 2, ==, g_hash_table_size(messages));
}

static void test_json(const void *knowledge) {
    const KnowledgeEntry *entry = knowledge_find(knowledge, "SQL-067");
    json_t *forms[] = {knowledge_entry_to_json(entry), knowledge_citation_to_json(entry)};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_assert_cmpstr(json_string_value(json_object_get(forms[i], "id")), ==, "SQL-067");
        g_assert_cmpstr(json_string_value(json_object_get(forms[i], "title")), ==, "整数溢出");
        json_decref(forms[i]);
    }
}

static void test_titles_are_found(const void *knowledge) {
    g_autoptr(Arena) arena = arena_new();
    KnowledgeList entries = knowledge_entries(knowledge);
    LIST_FOREACH (entry, entries)
        g_assert_cmpstr(knowledge_search(knowledge, arena, _((*entry)->title), 1).items[0]->id, ==,
                        (*entry)->id);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    language_use(language_find("zh"));
    g_autoptr(Knowledge) knowledge = knowledge_open(NULL, &(Error){0});
    g_test_add_data_func("/current", knowledge, test_current);
    g_test_add_data_func("/json", knowledge, test_json);
    g_test_add_data_func("/titles", knowledge, test_titles_are_found);
    return g_test_run();
}
