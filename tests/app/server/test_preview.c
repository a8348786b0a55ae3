/* Previews of files, and the choices that settle how they are loaded. */
#include "served.h"

/* A file object without its braces, so that choices can follow. */
static char *file_of(const char *name, const char *bytes, size_t size) {
    g_autofree char *base64 = g_base64_encode((const guchar *)bytes, size);
    return g_strdup_printf("`name`: `%s`, `base64`: `%s`", name, base64);
}

static char *sheet(const char *name) {
    g_autofree char *path = g_build_filename(SHEETS, name, NULL);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return file_of(name, bytes, size);
}

static Reply *preview(const Served *served, const char *file, const char *choices) {
    Reply *reply = served_post(served, "/api/preview", "{`file`: {%s%s}}", file, choices);
    g_assert_cmpint(reply->status, ==, 200);
    g_assert_null(strstr(reply->body, "--d"));
    g_assert_null(strstr(reply->body, "--e"));
    return reply;
}

static Reply *preview_text(const Served *served, const char *text, const char *choices) {
    g_autofree char *file = file_of("t.csv", text, strlen(text));
    return preview(served, file, choices);
}

static void test_a_sheet_is_settled_step_by_step(void) {
    g_autoptr(Served) served = served_start("");
    g_autofree char *file = sheet("sales-de.csv");
    g_autoptr(Reply) first = preview(served, file, "");
    reply_expect(first, "kind", "`csv`");
    reply_expect(first, "encoding", "null");
    reply_expect(first, "problem/ask", "`encoding`");
    reply_expect(first, "encodings/0",
                 "{`name`: `windows-1252`, `sample`: `Artikel;Stück;Preis;Datum`}");
    g_assert_null(reply_at(first, "text"));

    g_autoptr(Reply) second = preview(served, file, ", `encoding`: `windows-1252`");
    reply_expect(second, "problem/ask", "`dates`");
    reply_expect(second, "problem/column", "`Datum`");
    reply_expect(second, "problem/line", "2");
    reply_expect(second, "rows/1", "[`Käse, groß`, 12, 1234.5, `02/03/2024`]");
    g_autoptr(Reply) refused =
        served_post(served, "/api/data", "{`files`: [{%s, `encoding`: `windows-1252`}]}", file);
    reply_expect(refused, "error/file", "`sales-de.csv`");
    g_assert_cmpstr(reply_text(refused, "error/message"), ==,
                    reply_text(second, "problem/message"));

    g_autoptr(Reply) third = preview(served, file, ", `encoding`: `windows-1252`, `dates`: `mdy`");
    reply_expect(third, "problem", "null");
    reply_expect(third, "table", "`sales-de`");
    reply_expect(third, "separator", "`;`");
    reply_expect(third, "dates", "`mdy`");
    reply_expect(third, "decimal", "`,`");
    reply_expect(third, "row_count", "4");
    reply_expect(third, "columns/1", "{`name`: `Stück`, `type`: `integer`}");
    reply_expect(third, "rows/1/3", "`2024-02-03`");
}

#define SHOWN ", `types`: {`discount`: `number`, `ratio`: `number`}"

static void test_what_libreoffice_saves_is_loaded(void) {
    static const char *const CASES[][4] = {
        {"sales-de.csv", "windows-1252", "`dmy`", "[`Käse, groß`, 12, 1234.5, `2024-03-02`]"},
        {"sales-uk.csv", NULL, "`dmy`", "[`Tea, green`, 12, 1234.5, `2024-03-02`]"},
        {"sales-zh.csv", "GBK", "`ymd`", "[`绿茶`, 12, 1234.5, `2024-03-02`]"},
        {"shown-de.csv", "windows-1252", "`dmy`" SHOWN},
        {"shown-uk.csv", "windows-1252", "`dmy`" SHOWN},
        {"shown-us.csv", NULL, "`mdy`" SHOWN},
    };
    g_autoptr(Served) served = served_start("");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *file = sheet(CASES[i][0]);
        g_autoptr(Reply) first = preview(served, file, "");
        g_assert_cmpstr(json_string_value(reply_at(first, "encodings/0/name")), ==, CASES[i][1]);
        g_autoptr(Reply) reply =
            served_post(served, "/api/data", "{`files`: [{%s, `encoding`: `%s`, `dates`: %s}]}",
                        file, CASES[i][1] ?: "UTF-8", CASES[i][2]);
        if (CASES[i][3]) {
            reply_expect(reply, "tables/0/sample/rows/1", CASES[i][3]);
            continue;
        }
        reply_expect(reply, "tables/0/sample/rows/1/1", "1234.5");
        reply_expect(reply, "tables/0/sample/rows/0/2", "0.125");
        reply_expect(reply, "tables/0/sample/rows/0/3", "1200");
        reply_expect(reply, "tables/0/sample/rows/1/4", "`2024-03-02`");
        reply_expect(reply, "tables/0/sample/rows/1/5", "`2024-03-02 14:30:00`");
        reply_expect(reply, "tables/0/sample/rows/1/10", "null");
    }
}

/* Each is a file, what its problem names as the way out, that choice, and the last row then. */
static void test_each_refusal_has_a_way_out(void) {
    static const char *const CASES[][4] = {
        {"a;b\nx;1.234\n", "decimal", "`decimal`: `,`", "[`x`, 1234]"},
        {"a;b\nx;1.230\n", "decimal", "`decimal`: `.`", "[`x`, 1.23]"},
        {"a,b\nx,\"1,234\"\n", "decimal", "`decimal`: `,`", "[`x`, 1.234]"},
        {"a,b\nx,3/2/30\n", "dates", "`dates`: `mdy`", "[`x`, `1930-03-02`]"},
        {"a,b\nx,29-03-02\n", "dates", "`dates`: `ymd`", "[`x`, `2029-03-02`]"},
        {"a,day\nx,2.3.24\n", "dates", "`dates`: `mdy`", "[`x`, `2024-02-03`]"},
        {"a,b\n1.2.10,1/2/2024\n", "dates", "`dates`: `dmy`", "[`1.2.10`, `2024-02-01`]"},
        {"a,b\nx,1\ny,2\nz,three\n", "type", "`types`: {`b`: `text`}", "[`z`, `three`]"},
        {"a,b\nx,7%\n", "type", "`types`: {`b`: `number`}", "[`x`, 0.07]"},
        {"a,b\nx,2 kg\n", "type", "`types`: {`b`: `integer`}", "[`x`, 2]"},
        {"a,date\nx,45376\n", "type", "`types`: {`date`: `integer`}", "[`x`, 45376]"},
        {"a:b\nx,y:1\nz,w,v:2\nu,t:3\n", "separator", "`separator`: `:`", "[`u,t`, 3]"},
        {"1,x\n2,y\n", "header", "`header`: false", "[2, `y`]"},
        {"a,1,2\nx,3,4\n", "header", "`header`: true", "[`x`, 3, 4]"},
        {"name\nLee, Bo\nDoe, Al\n", "separator", "`separator`: `;`", "[`Doe, Al`]"},
        {"a,A\n1,2\n", "as_is", "`as_is`: true", "[1, 2]"},
        {"a,b\nx,1\ny,2\nTotal,4\n", "as_is", "`as_is`: true", "[`Total`, 4]"},
        {"a,b\nx,1\nSubtotal,1\ny,2\n", "as_is", "`as_is`: true", "[`y`, 2]"},
        {"a,b\nx,1\n\nask Ann,\n", "as_is", "`as_is`: true", "[`ask Ann`, null]"},
    };
    g_autoptr(Served) served = served_start("");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_test_message("%s", CASES[i][0]);
        g_autoptr(Reply) refused = preview_text(served, CASES[i][0], "");
        g_assert_cmpstr(json_string_value(reply_at(refused, "problem/offer")
                                              ?: reply_at(refused, "problem/ask")),
                        ==, CASES[i][1]);
        g_assert_nonnull(reply_at(refused, "rows/0"));
        g_autofree char *choice = g_strconcat(", ", CASES[i][2], NULL);
        g_autoptr(Reply) settled = preview_text(served, CASES[i][0], choice);
        reply_expect(settled, "problem", "null");
        reply_expect(settled, "rows/-1", CASES[i][3]);
    }
}

static void test_a_choice_that_does_not_fit_is_refused(void) {
    static const char *const CASES[][3] = {
        {"a\n1/2/2024\n25/3/2024\n", ", `dates`: `mdy`", "`25/3/2024` in `a` is no date"},
        {"a;b\nx;1,5\n", ", `decimal`: `.`", "`1,5` in `b` is no number"},
        {"a\n1\n1.5\n", ", `types`: {`a`: `integer`}", "not a whole number"},
        {"a\n2024-01-02 10:00\n", ", `types`: {`a`: `date`}", "time of day"},
        {"a\n50%\n", ", `types`: {`a`: `integer`}", "`50%` in `a` is not a whole"},
        {"a\n1 kg\n2 g\n", ", `types`: {`a`: `number`}", "has a unit"},
        {"a\n24/03/02\n", ", `types`: {`a`: `date`}", "two digits"},
        {"a\n\x81\n", ", `encoding`: `windows-1252`", "0x81 is not windows-1252"},
        {"a\nb\n", ", `encoding`: `latin-99`", "no encoding"},
        {"a\n\xE9\n", ", `encoding`: `UTF-8//IGNORE`", "no encoding"},
    };
    g_autoptr(Served) served = served_start("");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Reply) reply = preview_text(served, CASES[i][0], CASES[i][1]);
        g_test_message("%s", reply->body);
        g_assert_nonnull(strstr(reply_text(reply, "problem/message"), CASES[i][2]));
        g_assert_true(json_is_string(reply_at(reply, "problem/ask")));
    }
    for (const char *const *choice =
             (const char *[]){"`separator`: `;;`", "`dates`: `ydm`", "`decimal`: 1",
                              "`types`: {`a`: `blob`}", NULL};
         *choice; choice++)
        expect_refusal(served_post(served, "/api/preview",
                                   "{`file`: {`name`: `t.csv`, `text`: `a`, %s}}", *choice),
                       400, "bad_request");
}

static void test_a_named_encoding_yields_only_to_a_mark(void) {
    g_autoptr(Served) served = served_start("");
    g_autoptr(Reply) named = preview_text(served, "a\né\n", ", `encoding`: `windows-1252`");
    reply_expect(named, "rows", "[[`Ã©`]]");
    g_autoptr(Reply) marked = preview_text(served, "\uFEFFa\né\n", ", `encoding`: `windows-1252`");
    reply_expect(marked, "encoding", "`UTF-8`");
    reply_expect(marked, "rows", "[[`é`]]");
}

static void test_the_whole_file_is_checked(void) {
    g_autoptr(Served) served = served_start("");
    g_autoptr(GString) text = g_string_new("名字,n\n");
    for (int i = 0; i < 9000; i++)
        g_string_append(text, "张三,1\n");
    g_string_append(text, "李四,many\n");
    g_autofree char *file = file_of("t.csv", text->str, text->len);
    g_autoptr(Reply) reply =
        served_post(served, "/api/preview", "{`file`: {%s}, `lang`: `zh`}", file);
    reply_expect(reply, "cut_short", "true");
    g_assert_true(g_str_has_prefix(text->str, reply_text(reply, "text")));
    g_assert_cmpuint(json_array_size(reply_at(reply, "rows")), ==, 10);
    reply_expect(reply, "row_count", "9001");
    reply_expect(reply, "problem/line", "9002");
    g_assert_nonnull(strstr(reply_text(reply, "problem/message"), "不是数字"));
    g_autoptr(Reply) quick =
        served_post(served, "/api/preview", "{`file`: {%s}, `text_only`: true}", file);
    g_assert_cmpstr(reply_text(quick, "text"), ==, reply_text(reply, "text"));
    g_assert_null(reply_at(quick, "rows"));
}

#define BYTES(text) text, sizeof(text) - 1

static void test_kinds(void) {
    static const struct {
        const char *name, *bytes;
        size_t size;
        const char *kind;
    } CASES[] = {
        {"a", BYTES("CREATE TABLE t (a, b);"), "script"},
        {"a.txt", BYTES("-- caf\xE9\nINSERT INTO t VALUES (1);"), "script"},
        {"a.txt", BYTES("a\tb\n1\t2\n"), "csv"},
        {"a.txt", BYTES("Dear Ann,\nthe query is wrong.\nBo\n"), "text"},
        {"a.csv", BYTES(""), "csv"},
        {"a.csv", BYTES("SQLite format 3\0..."), "database"},
        {"a.xlsx", BYTES("PK\3\4"), "binary"},
        {"a.png", BYTES("\x89PNG\r\n\x1A\n\0\0\0\rIHDR"), "binary"},
    };
    g_autoptr(Served) served = served_start("");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *file = file_of(CASES[i].name, CASES[i].bytes, CASES[i].size);
        g_autoptr(Reply) reply = preview(served, file, "");
        g_assert_cmpstr(reply_text(reply, "kind"), ==, CASES[i].kind);
    }
}

static void test_a_schema_beside_the_file_counts(void) {
    g_autoptr(Served) served = served_start("");
    for (const char *const *dialect = (const char *[]){"sqlite", "postgres", "mysql", NULL};
         *dialect; dialect++) {
        g_autoptr(Reply) reply = served_post(
            served, "/api/preview",
            "{`dialect`: `%s`, `file`: {`name`: `T.csv`, `text`: `7,1/2/2024`, `dates`: `dmy`}, "
            "`beside`: [{`name`: `s.sql`, `text`: `CREATE TABLE t (a TEXT, b DATE)`}]}",
            *dialect);
        reply_expect(reply, "problem", "null");
        reply_expect(reply, "columns",
                     "[{`name`: `a`, `type`: `text`}, {`name`: `b`, `type`: `date`}]");
        reply_expect(reply, "rows", "[[`7`, `2024-02-01`]]");
    }
    g_autoptr(Reply) alone = served_post(served, "/api/preview",
                                         "{`file`: {`name`: `t.csv`, `text`: `a\\n7`}, "
                                         "`beside`: [{`name`: `s.sql`, `text`: `CREATE TABLE`}]}");
    reply_expect(alone, "problem", "null");
    reply_expect(alone, "rows", "[[7]]");
}

#define DATED "{`files`: [{`name`: `t.csv`, `text`: `a\\n1/2/2024`, `dates`: `%s`}]}"

static void test_other_choices_make_other_data(void) {
    g_autoptr(Served) served = served_start("");
    g_autoptr(Reply) one = served_post(served, "/api/data", DATED, "dmy");
    g_autoptr(Reply) other = served_post(served, "/api/data", DATED, "mdy");
    g_assert_cmpstr(reply_text(one, "id"), !=, reply_text(other, "id"));
    g_autoptr(Reply) twice =
        served_post(served, "/api/data", "{`files`: [{`name`: `t.csv`, `text`: `a,A\\n1,2`}]}");
    reply_expect(twice, "error/file", "`t.csv`");
}

static void test_an_engine_gets_what_was_chosen(const void *dialect) {
    g_autoptr(Served) served = served_start("--timeout 100");
    g_autofree char *file = sheet("shown-de.csv");
    g_autoptr(Reply) data = served_post(
        served, "/api/data",
        "{`dialect`: `%s`, `files`: [{%s, `encoding`: `windows-1252`, `dates`: `dmy`" SHOWN "}]}",
        (const char *)dialect, file);
    reply_expect(data, "tables/0/sample/rows/0/0", "`Äpfel`");
    reply_expect(data, "tables/0/sample/rows/0/2", "0.125");
    reply_expect(data, "tables/0/sample/rows/1/4", "`2024-03-02`");
    reply_expect(data, "tables/0/columns/4/type", "`DATE`");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/preview/step-by-step", test_a_sheet_is_settled_step_by_step);
    g_test_add_func("/preview/libreoffice", test_what_libreoffice_saves_is_loaded);
    g_test_add_func("/preview/ways-out", test_each_refusal_has_a_way_out);
    g_test_add_func("/preview/misfit-choices", test_a_choice_that_does_not_fit_is_refused);
    g_test_add_func("/preview/named-encoding", test_a_named_encoding_yields_only_to_a_mark);
    g_test_add_func("/preview/whole-file", test_the_whole_file_is_checked);
    g_test_add_func("/preview/kinds", test_kinds);
    g_test_add_func("/preview/schema-beside", test_a_schema_beside_the_file_counts);
    g_test_add_func("/preview/ids", test_other_choices_make_other_data);
    g_test_add_data_func("/engines/postgres", "postgres", test_an_engine_gets_what_was_chosen);
    g_test_add_data_func("/engines/mysql", "mysql", test_an_engine_gets_what_was_chosen);
    return g_test_run();
}
