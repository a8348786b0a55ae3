#include "engine/drivers/address.h"
#include "expect.h"

static void test_shows_no_password(void) {
    static const char *const cases[][2] = {
        {"postgresql://ann:s3%40:t@db:5432/shop", "postgresql://ann:***@db:5432/shop"},
        {"postgresql://ann:a/b@c@db/shop", "postgresql://ann:***@db/shop"},
        {"postgresql://db:1/?password=x;y&sslpassword=z",
         "postgresql://db:1/?password=***&sslpassword=***"},
        {"mysql://ann@db:3306", "mysql://ann@db:3306"},
        {"odbc:DSN=a;Pwd={x;}}y};UID=ann", "odbc:DSN=a;Pwd=***;UID=ann"},
        {"odbc:PASSWORD = x&y", "odbc:PASSWORD = ***"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shown = address_hide_passwords(cases[i][0], cases[i][0]);
        g_assert_cmpstr(shown, ==, cases[i][1]);
    }
}

static void test_leaves_passwords_out(void) {
    static const char *const cases[][2] = {
        {"postgresql://postgres:postgres@db:5432/shop", "postgresql://postgres@db:5432/shop"},
        {"postgresql://db:1/?password=x;y&sslmode=require&sslpassword=z",
         "postgresql://db:1/?sslmode=require"},
        {"mysql://ann@db:3306", "mysql://ann@db:3306"},
        {"odbc:DSN=a;Pwd={x;}}y};UID=ann", "odbc:DSN=a;UID=ann"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(address_without_passwords(arena, cases[i][0]), ==, cases[i][1]);
}

static void test_hides_passwords_in_messages(void) {
    g_autofree char *url = address_hide_passwords("mysql://ann:a%20b@db", "a%20b is a b");
    g_assert_cmpstr(url, ==, "*** is ***");
    g_autofree char *odbc = address_hide_passwords("odbc:PWD={x;y}", "bad x;y");
    g_assert_cmpstr(odbc, ==, "bad ***");
}

static void test_refuses_an_ambiguous_url(void) {
    g_assert_true(address_check_url("postgresql://ann:a%40b@db/shop", &(Error){0}));
    g_assert_true(address_check_url("postgresql:///shop", &(Error){0}));
    g_assert_false(address_check_url("postgresql://ann:a@b@db/shop", &(Error){0}));
    g_assert_false(address_check_url("postgresql://ann:a/b@db/shop", &(Error){0}));
}

static void test_names_the_known_engines(void) {
    Error error = expect_no_open("oracle:ann/hush");
    g_assert_cmpint(error.kind, ==, ERROR_INPUT);
    g_assert_null(strstr(error.message, "hush"));
    expect_contains(error.hint, "odbc:");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/address/shows-no-password", test_shows_no_password);
    g_test_add_func("/address/leaves-passwords-out", test_leaves_passwords_out);
    g_test_add_func("/address/hides-passwords-in-messages", test_hides_passwords_in_messages);
    g_test_add_func("/address/refuses-an-ambiguous-url", test_refuses_an_ambiguous_url);
    g_test_add_func("/address/names-the-known-engines", test_names_the_known_engines);
    return g_test_run();
}
