/* CSV files as people save them. */
#include "sample.h"

static const char SCHEMA[] = "CREATE TABLE sales (item TEXT, unit_price REAL, day DATE);";
static const char CLEAN[] =
    "'Café',1234.5,'2024-03-25';'Tea, green',0.25,'2024-01-02';NULL,3.0,NULL";

static void test_spellings_give_the_clean_rows(void) {
    static const char *const FILES[] = {
        "item,unit_price,day\nCafé,1234.5,2024-03-25\n\"Tea, green\",0.25,2024-01-02\n,3,\n",
        "\xEF\xBB\xBFItem,Unit Price,Day\r\nCafé,1234.5,2024/3/25\r\n\"Tea, "
        "green\",.25,2024/1/2\r\n,3,",
        "item;unit_price;day\nCafé;1.234,5;25.03.2024\nTea, green;0,25;02.01.2024\n;3;\n",
        "```csv\nitem|unit_price|day\nCafé|1234.5|2024-03-25\nTea, "
        "green|0.25|2024-01-02\n|3|\n```\n",
        "sep=;\nitem;unit_price;day\nCafé;1 234,5;25/03/2024\nTea, "
        "green;0,25;02/01/2024\n;3;NULL\n",
        "item\tunit_price\tday\rCafé\t1,234.5\t3/25/2024\rTea, green\t0.25\t1/2/2024\r\t3\tN/A\r",
        "Sales report,,\nMarch, 2024\n\nitem,unit_price,day\n,,\nCafé,1234.5,25-Mar-2024\n\n"
        "\"Tea, green\",0.25,\"January 2, 2024\"\n,3,\n\n",
        "\"item\",\"unit_price\",\"day\"\n\"Café\",\"1234.5\",\"2024年3月25日\"\n"
        "\"Tea, green\",\"2.5E-1\",\"2024年1月2日\"\n\"\",\"3\",\"\"\n",
        "item, unit_price, day,\nCafé, 1234.5, 2024-03-25,\nitem, unit_price, day,\n"
        "\"Tea, green\", 0.25, 2024-01-02,\n, 3\n",
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(FILES); i++) {
        g_autoptr(Arena) arena = arena_new();
        Error error = {0};
        g_test_message("file %zu", i / 2);
        g_autoptr(DataSet) data =
            sample_open(arena, SQLITE, i % 2 ? SCHEMA : NULL, "in/Sales.csv", FILES[i / 2], &error);
        g_assert_cmpstr(error.message, ==, "");
        g_assert_cmpstr(sample_rows(data, arena, "SELECT * FROM sales"), ==, CLEAN);
    }
}

static void test_utf16(void) {
    g_autoptr(Arena) arena = arena_new();
    size_t size = 0;
    g_autofree char *bytes =
        g_convert("名\tn\n张三\t1\n", -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    g_autoptr(DataSet) data =
        data_open(arena, &(DataSetup){.schema = {"学生.txt", bytes, size}}, &(Error){0});
    g_assert_cmpstr(sample_rows(data, arena, "SELECT 名, n FROM 学生"), ==, "'张三',1");
}

static void test_what_could_be_misread_is_refused(void) {
    static const char *const CASES[][3] = {
        {NULL, "a,day\n1,01/02/2024\n", "the day or the month first"},
        {NULL, "a;b\nx;1.234\n", "decimal mark"},
        {NULL, "a,b\n1,2\n3,4\n5,6,7\n", "has 3 values"},
        {NULL, "a,b\n1,\"x\n2,y\n", "not closed"},
        {NULL, "a,A\n1,2\n", "two columns"},
        {NULL, "1,x\n2,y\n", "names of the columns"},
        {NULL, "a\nCaf\xE9\n", "not UTF-8"},
        {NULL, "\n\n", "empty"},
        {NULL, "PK\3\4", "workbook"},
        {SCHEMA, "item,unit_prise\nx,1\n", "`unit_prise`"},
        {SCHEMA, "item,unit_price\nx,$1\n", "not a number"},
        {SCHEMA, "item,day\nx,45376\n", "count of days"},
        {SCHEMA, "item,day\nx,3/25/24\n", "not a date"},
        {SCHEMA, "item,day\nx,3/25/2024\ny,25/3/2024\n", "not a date"},
        {"CREATE TABLE sales (a INT UNIQUE)", "a\n1\n1\n", "UNIQUE"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        Error error = {0};
        g_test_message("%zu", i);
        g_assert_null(sample_open(arena, SQLITE, CASES[i][0], "sales.csv", CASES[i][1], &error));
        assert_contains(error.message, CASES[i][2]);
    }
}

static void test_doubts_are_noted(void) {
    static const char *const CASES[][4] = {
        {NULL, "a\n1\n2\nthree\n", "'1';'2';'three'", "line 4"},
        {NULL, "a,b\nx,１２\n", "'x','１２'", "plain digits"},
        {NULL, "a,b\n,-\nx,1\n", "NULL,NULL;'x',1", "second header"},
        {NULL, "a,Order Date\nx,45376\n", "'x',45376", "counts of days"},
        {NULL, "a\nx\nCafe\u0301\n", "'x';'Cafe\u0301'", "line 3: U+00E9"},
        {SCHEMA, "item,day\n", "", "no rows"},
        {NULL, "a,b\nx,12%\n", "'x','12%'", "read as text"},
        {NULL, "a,b\nx,\"1,234\"\n", "'x',1234", "thousands"},
        {NULL, "a,b\nx,1\nTotal,1\n", "'x',1;'Total',1", "a total"},
        {SCHEMA, "x,1.5,2024-01-02\n", "'x',1.5,'2024-01-02'", "no header"},
        {"CREATE TABLE sales (a TEXT)", "a\n1/2/2024\n", "'1/2/2024'", "stay as written"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(DataSet) data =
            sample_open(arena, SQLITE, CASES[i][0], "sales.csv", CASES[i][1], &(Error){0});
        g_assert_cmpstr(sample_rows(data, arena, "SELECT * FROM sales"), ==, CASES[i][2]);
        g_assert_cmpint(data_notes(data).count, ==, 1);
        assert_contains(data_notes(data).items[0], CASES[i][3]);
    }
}

static void test_types_come_from_the_cells(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(DataSet) data =
        sample_open(arena, SQLITE, NULL, "t.csv",
                    "zip,big,at,word,order\n01234,9007199254740993,3/25/2024 2:05 PM,NULL,\"\"\n"
                    "99999,-1,1/2/2024 12:00 AM,NA,\n",
                    &(Error){0});
    g_assert_cmpstr(sample_rows(data, arena, "SELECT * FROM t"), ==,
                    "'01234',9007199254740993,'2024-03-25 14:05:00','NULL','';"
                    "'99999',-1,'2024-01-02 00:00:00','NA',NULL");
    assert_contains(data_schema(data)->text, "big INTEGER");
}

static void test_a_wide_row_is_refused(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *commas = g_strnfill(20000, ',');
    Error error = {0};
    g_autoptr(DataSet) padded =
        sample_open(arena, SQLITE, NULL, "t.csv",
                    arena_printf(arena, "a,b%s\n1,2%s\n", commas, commas), &error);
    g_assert_cmpstr(sample_rows(padded, arena, "SELECT * FROM t"), ==, "1,2");
    g_assert_null(
        sample_open(arena, SQLITE, NULL, "t.csv", arena_printf(arena, "a%sb\n", commas), &error));
    assert_contains(error.message, "limit of 2000 columns");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/csv/spellings-give-the-clean-rows", test_spellings_give_the_clean_rows);
    g_test_add_func("/csv/a-wide-row-is-refused", test_a_wide_row_is_refused);
    g_test_add_func("/csv/utf16", test_utf16);
    g_test_add_func("/csv/what-could-be-misread-is-refused", test_what_could_be_misread_is_refused);
    g_test_add_func("/csv/doubts-are-noted", test_doubts_are_noted);
    g_test_add_func("/csv/types-come-from-the-cells", test_types_come_from_the_cells);
    return g_test_run();
}
