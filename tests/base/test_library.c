#include "base/library.h"

int answer(void);

#define FUNCTIONS(X) X(Api, answer)

typedef struct {
    FUNCTIONS(LIBRARY_FIELD)
} Api;

static const LibrarySymbol SYMBOLS[] = {FUNCTIONS(LIBRARY_SYMBOL)};

/* LD_LIBRARY_PATH leads to libanswer.so.4.9 and libanswer.so.4.13. */
static int answer_of(const char *file, Error *error) {
    Api api = {0};
    Library library = {file, "answers", SYMBOLS, G_N_ELEMENTS(SYMBOLS)};
    return library_load_any_version(&library, &api, error) ? api.answer() : 0;
}

static void test_prefers_its_own_version(void) {
    g_assert_cmpint(answer_of("libanswer.so.4.9", &(Error){0}), ==, 9);
}

static void test_takes_the_newest_other(void) {
    g_assert_cmpint(answer_of("libanswer.so.3", &(Error){0}), ==, 13);
}

static void test_names_what_is_missing(void) {
    Error error = {0};
    g_assert_cmpint(answer_of("libansw.so.4", &error), ==, 0);
    g_assert_true(g_str_has_prefix(error.message, "cannot load libansw.so.4"));
    g_assert_cmpstr(error.hint, ==, "install the package answers");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/library/prefers its own version", test_prefers_its_own_version);
    g_test_add_func("/library/takes the newest other", test_takes_the_newest_other);
    g_test_add_func("/library/names what is missing", test_names_what_is_missing);
    return g_test_run();
}
