/* MySQL itself. What its driver does alike for MariaDB is in test_mariadb.c. */
#include "base/library.h"
#include "contract.h"

#define CIPHER "SHOW SESSION STATUS WHERE Variable_name = 'Ssl_cipher' AND Value <> ''"

static Result ask(Arena *arena, Engine *engine, const char *sql) {
    Result result = {0};
    Error error = {0};
    engine_run(engine, (Statement){sql}, NO_DEADLINE, arena, &result, &error);
    g_assert_cmpstr(error.message, ==, "");
    return result;
}

/* The server made its certificates there, and an authority that signed them. */
static const char *data_folder(Arena *arena, const char *address) {
    g_autoptr(Engine) engine = expect_open(address);
    return ask(arena, engine, "SELECT @@datadir").rows.items[0]->bytes;
}

/* Each {} in the options stands for that folder. */
static const char *with_options(Arena *arena, const char *address, const char *folder,
                                const char *options) {
    g_autoptr(GString) text = g_string_new(options);
    g_string_replace(text, "{}", folder, 0);
    return arena_printf(arena, "%s?%s", address, text->str);
}

static const char *add_user(Arena *arena, const char *address, const char *name,
                            const char *demand) {
    g_autoptr(Engine) owner = expect_open(address);
    expect_done(owner, arena_printf(arena, "CREATE USER %s@'127.0.0.1' IDENTIFIED BY 'hush' %s",
                                    name, demand));
    expect_done(owner,
                arena_printf(arena, "GRANT ALL ON `sqlattest\\_%%`.* TO %s@'127.0.0.1'", name));
    return arena_printf(arena, "mysql://%s:hush%s", name, strchr(address, '@'));
}

static void test_encrypts_as_the_mode_says(const void *address) {
    static const struct {
        const char *options;
        bool encrypts;
    } CASES[] = {
        {"", true},
        {"ssl-mode=disabled", false},
        {"ssl-mode=DISABLED&ssl-ca={}ca.pem", false},
        {"ssl-mode=PREFERRED", true},
        {"ssl-mode=REQUIRED", true},
        {"ssl-mode=REQUIRED&ssl-ca={}client-cert.pem", true},
        {"ssl-mode=VERIFY_CA&ssl-ca={}ca.pem", true},
        {"ssl-ca={}ca.pem", true},
    };
    g_autoptr(Arena) arena = arena_new();
    const char *folder = data_folder(arena, address);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_test_message("%s", CASES[i].options);
        g_autoptr(Engine) engine =
            expect_open(with_options(arena, address, folder, CASES[i].options));
        g_assert_cmpint(ask(arena, engine, CIPHER).rows.count, ==, CASES[i].encrypts);
    }
}

/* The client's certificate stands for an authority that did not sign the server's. */
static void test_refuses_what_it_cannot_verify(const void *address) {
    static const char *const OPTIONS[] = {
        "ssl-ca={}client-cert.pem",
        "ssl-ca={}missing.pem",
        "ssl-mode=VERIFY_CA&ssl-ca={}client-cert.pem",
        "ssl-mode=VERIFY_IDENTITY&ssl-ca={}client-cert.pem",
    };
    g_autoptr(Arena) arena = arena_new();
    const char *folder = data_folder(arena, address);
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++) {
        g_test_message("%s", OPTIONS[i]);
        expect_contains(expect_no_open(with_options(arena, address, folder, OPTIONS[i])).message,
                        "SSL");
    }
}

static unsigned long connector_version(void) {
    unsigned long (*version)(void) = NULL;
    Library connector = {"libmariadb.so.3", NULL, &(LibrarySymbol){"mysql_get_client_version"}, 1};
    g_assert_true(library_load(&connector, (void *)&version, &(Error){0}));
    return version();
}

/* The server's certificate names no host. */
static void test_checks_the_name(const void *address) {
    if (connector_version() >= 30400) {
        g_test_skip("this connector checks no name on loopback");
        return;
    }
    g_autoptr(Arena) arena = arena_new();
    const char *strict = with_options(arena, address, data_folder(arena, address),
                                      "ssl-mode=VERIFY_IDENTITY&ssl-ca={}ca.pem");
    expect_contains(expect_no_open(strict).message, "SSL");
}

static void test_serves_a_user_who_must_encrypt(const void *address) {
    g_autoptr(Arena) arena = arena_new();
    const char *ann = add_user(arena, address, "ann", "REQUIRE SSL");
    g_autoptr(Engine) engine = expect_open(ann);
    expect_status(engine, "SELECT SLEEP(1000)", deadline_after(0.2, NULL), ENGINE_TIMED_OUT);
    create_digits(engine);
    expect_contains(expect_no_open(with_options(arena, ann, "", "ssl-mode=DISABLED")).message,
                    "Access denied");
}

static void test_shows_a_certificate(const void *address) {
    g_autoptr(Arena) arena = arena_new();
    const char *bob = add_user(arena, address, "bob", "REQUIRE X509");
    expect_contains(expect_no_open(bob).message, "Access denied");
    engine_close(expect_open(with_options(arena, bob, data_folder(arena, address),
                                          "ssl-cert={}client-cert.pem&ssl-key={}client-key.pem")));
}

static void test_clears_up_after_a_kill(const void *address) {
    contract_check_sweep(address, address, COUNT_SCRATCH_SCHEMAS, "KILL CONNECTION_ID()");
}

static void test_mends_a_lost_session(const void *address) {
    contract_check_lost_session(address, "KILL CONNECTION_ID()");
}

static void test_refusals_have_codes(const void *address) {
    g_autoptr(Engine) engine = expect_open(address);
    g_assert_cmpstr(engine_traits(engine)->name, ==, "MySQL");
    contract_check_error_codes(engine, "42000 42S02 42S22 42000 23000 HY000 23000", false);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    if (!test_server_have_mysql("/mysql"))
        return g_test_run();
    g_autoptr(TestServer) server = test_server_start("mysql");
    const char *address = test_server_address(server);
    contract_add_server("mysql", address);
#define ADD(name, test) g_test_add_data_func("/mysql/" name, address, test)
    ADD("encrypts-as-the-mode-says", test_encrypts_as_the_mode_says);
    ADD("refuses-what-it-cannot-verify", test_refuses_what_it_cannot_verify);
    ADD("checks-the-name", test_checks_the_name);
    ADD("serves-a-user-who-must-encrypt", test_serves_a_user_who_must_encrypt);
    ADD("shows-a-certificate", test_shows_a_certificate);
    ADD("clears-up-after-a-kill", test_clears_up_after_a_kill);
    ADD("mends-a-lost-session", test_mends_a_lost_session);
    ADD("refusals-have-codes", test_refusals_have_codes);
    return g_test_run();
}
