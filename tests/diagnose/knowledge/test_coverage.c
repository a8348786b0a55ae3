/* Each item of SQLite's FAQ, quirks and result codes has an entry, and a search finds it. */
#include "diagnose/knowledge/knowledge.h"

#include "base/files.h"

static const char MANUAL[] = "/usr/share/doc/sqlite3";

static const struct {
    const char *anchor;
    const char *question;
    const char *id;
} ITEMS[] = {
    {"q1", "create an autoincrement field", "SQL-138"},
    {"q2", "which datatypes are supported", "SQL-139"},
    {"q3", "text in an integer column", "SQL-083"},
    {"q4", "'0' and '0.0' as keys", "SQL-140"},
    {"q5", "several processes at the same time", "SQL-125"},
    {"q6", "is it threadsafe", "SQL-141"},
    {"q7", "list all tables", "SQL-142"},
    {"q8", "size limits", "SQL-143"},
    {"q9", "maximum size of a VARCHAR", "SQL-144"},
    {"q10", "store a BLOB", "SQL-145"},
    {"q11", "add or rename a column", "SQL-146"},
    {"q12", "the file did not get smaller", "SQL-147"},
    {"q13", "commercial product", "SQL-148"},
    {"q14", "apostrophe in a string", "SQL-075"},
    {"q15", "schema has changed", "SQL-134"},
    {"q17", "compiler warnings", "SQL-149"},
    {"q18", "case-insensitive LIKE for Unicode", "SQL-085"},
    {"q19", "INSERT is slow", "SQL-150"},
    {"q20", "recover deleted data", "SQL-151"},
    {"q21", "disk image is malformed", "SQL-129"},
    {"q22", "does it support foreign keys", "SQL-152"},
    {"q23", "SQLITE_OMIT options", "SQL-149"},
    {"q24", "double quotes match every row", "SQL-040"},
    {"q25", "railroad diagrams", "SQL-153"},
    {"q26", "UNIQUE with NULL", "SQL-154"},
    {"q27", "ECCN", "SQL-148"},
    {"q28", "unexpected column name", "SQL-155"},
    {"sqlite_is_embedded_not_client_server", "client-server", "SQL-156"},
    {"flexible_typing", "flexible typing", "SQL-083"},
    {"no_separate_boolean_datatype", "boolean type", "SQL-084"},
    {"no_separate_datetime_datatype", "date type", "SQL-051"},
    {"the_datatype_is_optional", "column with no type", "SQL-139"},
    {"foreign_key_enforcement_is_off_by_default", "foreign key is ignored", "SQL-152"},
    {"primary_keys_can_sometimes_contain_nulls", "NULL in a primary key", "SQL-157"},
    {"aggregate_queries_can_contain_non_aggregate_result_columns_that_are_not_in_the_group_by_"
     "clause",
     "bare column", "SQL-009"},
    {"does_not_do_full_unicode_case_folding_by_default", "upper of non-ASCII letters", "SQL-085"},
    {"double_quoted_string_literals_are_accepted", "double-quoted string", "SQL-040"},
    {"keywords_can_often_be_used_as_identifiers", "keywords as identifiers", "SQL-158"},
    {"dubious_sql_is_allowed_without_any_error_or_warning", "dubious SQL", "SQL-159"},
    {"autoincrement_does_not_work_the_same_as_mysql", "AUTO_INCREMENT", "SQL-138"},
    {"nul_characters_are_allowed_in_text_strings", "NUL character", "SQL-160"},
};

/* What the pattern's first group matches, throughout the page. */
static TextList items_of(Arena *arena, const char *page, const char *pattern) {
    TextList items = {0};
    const char *text = file_read(arena, path_join(arena, MANUAL, page));
    g_assert_nonnull(text);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        LIST_PUSH(arena, &items, arena_own(arena, g_match_info_fetch(match, 1), g_free));
    return items;
}

static const KnowledgeEntry *best_for(const Knowledge *knowledge, Arena *arena, const char *words) {
    KnowledgeList found = knowledge_search(knowledge, arena, words, 1);
    if (found.count == 0)
        g_error("nothing is found for `%s`", words);
    return found.items[0];
}

static void test_faq_and_quirks(const void *knowledge) {
    g_autoptr(Arena) arena = arena_new();
    TextList anchors = items_of(arena, "faq.html", "<a name=\"(q\\d+)\"");
    TextList quirks = items_of(arena, "quirks.html", "<h[12] id=\"(?!overview)(\\w+)\"");
    LIST_FOREACH (quirk, quirks)
        LIST_PUSH(arena, &anchors, *quirk);
    g_assert_cmpint(anchors.count, ==, G_N_ELEMENTS(ITEMS));
    LIST_FOREACH (anchor, anchors)
        if (!TABLE_FIND(item, ITEMS, strcmp(item->anchor, *anchor) == 0))
            g_test_fail_printf("no entry covers #%s", *anchor);
    for (size_t i = 0; i < G_N_ELEMENTS(ITEMS); i++)
        g_assert_cmpstr(best_for(knowledge, arena, ITEMS[i].question)->id, ==, ITEMS[i].id);
}

static bool names(Arena *arena, const KnowledgeEntry *entry, const char *code) {
    return g_regex_match_simple(arena_printf(arena, "\\b%s\\b", code),
                                arena_printf(arena, "%s %s", entry->title, entry->text), 0, 0);
}

static void test_result_codes(const void *knowledge) {
    g_autoptr(Arena) arena = arena_new();
    TextList codes = items_of(arena, "rescode.html", "<h3>\\(\\d+\\) (SQLITE_\\w+)");
    g_assert_cmpint(codes.count, >, 100);
    LIST_FOREACH (code, codes) {
        const char *primary =
            arena_strndup(arena, *code, strchrnul(*code + strlen("SQLITE_"), '_') - *code);
        const KnowledgeEntry *entry = best_for(knowledge, arena, *code);
        if (!names(arena, entry, *code) || !names(arena, entry, primary))
            g_test_fail_printf("%s finds %s", *code, entry->id);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_autoptr(Knowledge) knowledge = knowledge_open(NULL, &(Error){0});
    g_test_add_data_func("/faq-and-quirks", knowledge, test_faq_and_quirks);
    g_test_add_data_func("/result-codes", knowledge, test_result_codes);
    return g_test_run();
}
