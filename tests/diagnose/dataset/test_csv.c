/* CSV files as people save them. */
#include "sample.h"

static const char SCHEMA[] = "CREATE TABLE sales (item TEXT, unit_price REAL, day DATE);";
static const char CLEAN[] =
    "'Café',1234.5,'2024-03-25';'Tea, green',0.25,'2024-01-02';NULL,3.0,NULL";

static void test_spellings_give_the_clean_rows(void) {
    static const char *const SPELLINGS[] = {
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
        "item;unit_price;day\nCafe\u0301;1 234,50 €;25.03.2024\nTea, green;+0,25;2.1.2024\n;€3;\n",
        "item,unit_price,day\n,(EUR),\nCafé,１２３４．５,2024-03-25\n\"Tea, "
        "green\",0.25,2024-01-02\n"
        ",3,n.a.\nTotal,1237.75,\n\nSource: the till\n",
        "Shop,Corner\nBy,Ann\n\n,item,unit_price,day\n,Café,1234.5,2024-03-25\n"
        ",\"Tea, green\",0.25,2024-01-02\n,,3,\n",
        "| item | unit_price | day |\n|---|---|---|\n| Café | 1234.5 | 2024-03-25 |\n"
        "| Tea, green | 0.25 | 2024-01-02 |\n| | 3 | |\n(3 rows)\n",
        "item,unit_price,day\nCafé,\"$1,234.50\",2024-03-25\n# sold out\n"
        "\"Tea, green\",$0.25,2024-01-02\nNULL,$3.00,NULL\n",
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(SPELLINGS); i++) {
        g_autoptr(Arena) arena = arena_new();
        Error error = {0};
        g_test_message("file %zu", i / 2);
        g_autoptr(DataSet) data = sample_open(arena, SQLITE, i % 2 ? SCHEMA : NULL, "in/Sales.csv",
                                              SPELLINGS[i / 2], &error);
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
        {SCHEMA, "item,unit_price\nx,about 1\n", "not a number"},
        {SCHEMA, "item,unit_price\nx,5\ny,n\n", "not a number"},
        {SCHEMA, "item,\nx,1\ny,2\n", "has no name"},
        {"CREATE TABLE sales (a INT)", "a\n12345678901234567890\n", "too many digits"},
        {NULL, "a\n1\n2\nthree\n", "`three` in `a` is not a number"},
        {NULL, "a,price\nx,1.5\ny,#DIV/0!\n", "not a number"},
        {NULL, "a;b\nx;1.5\ny;2,5\n", "not a number like the others"},
        {NULL, "a,b\nx,12%\n", "percentage"},
        {NULL, "a;b\nx;1,5 kg\ny;2 kg\n", "has a unit"},
        {NULL, "a,b\nx,$1\ny,€2\n", "another currency"},
        {NULL, "a,b\nx,\"1,234\"\n", "decimal mark"},
        {NULL, "a,b\nx,1.234 €\n", "decimal mark"},
        {NULL, "a,Order Date\nx,45376\n", "count of days"},
        {NULL, "a,b\nx,3/25/24\n", "two digits"},
        {NULL, "a,b\nx,3/25/2024\ny,soon\n", "not a date"},
        {NULL, "a,b\n,each\nx,1\ny,2\n", "not a number"},
        {NULL, "a,b\nx,1\ny,2\nTotal,4\n", "do not add up"},
        {NULL, "a,b\nx,1\ny,2\nz,4\n,7\n", "may be a summary"},
        {NULL, "a,b\nx,1\ny,3\nAverage,2\n", "may be a summary"},
        {NULL, "a,b\nx,1\nSubtotal,1\ny,2\n", "subtotal"},
        {NULL, "a,b\nx,1\n\nask Ann\n", "remark below"},
        {NULL, "a,b,c\nx,y,z\nx,z\nx,y,z\n", "which are missing"},
        {NULL, "a,b,c\nx,1,z\nx,2", "cut short"},
        {NULL, "name,city\nAnn,Rome\nLee, Bo,Oslo\n", "has 3 values"},
        {NULL, "name,city\nAnn,Rome\nLee,Bo,Rome\n", "has 3 values"},
        {NULL, "name\nLee, Bo\nDoe, Al\n", "may be a title"},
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

static void test_what_is_left_out_is_noted(void) {
    static const char *const CASES[][4] = {
        {NULL, "a\n1\n2\n2B\n", "'1';'2';'2B'", "line 4"},
        {NULL, "a\n1.1\n1.10\n", "'1.1';'1.10'", "reads back as `1.10`"},
        {NULL, "a,b\n,kg\nx,1\n", "'x',1", "units"},
        {SCHEMA, "item,day\n", "", "no rows"},
        {NULL, "a,b\nx,£12\n", "'x',12", "without its £"},
        {NULL, "a,b\nx,1\nTotal,1\n", "'x',1", "sums up"},
        {SCHEMA, "x,1.5,2024-01-02\n", "'x',1.5,'2024-01-02'", "no header"},
        {SCHEMA, "item,unit_price,\nx,1,2024-01-02\n", "'x',1.0,'2024-01-02'", "taken for `day`"},
        {SCHEMA, "item,unit_price,day\nx,1,,ask\ny,2,\n", "'x',1.0,NULL;'y',2.0,NULL", "no name"},
        {"CREATE TABLE sales (a TEXT)", "seen,a\nyes,x\n", "'x'", "no column `seen`"},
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

static void check_rows(const char *const (*cases)[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_autoptr(Arena) arena = arena_new();
        g_test_message("%s", cases[i][0]);
        g_assert_cmpstr(sample_load(arena, SQLITE, FILES("t.csv", cases[i][0]), "SELECT * FROM t"),
                        ==, cases[i][1]);
    }
}

static void test_codes_lose_nothing(void) {
    static const char *const CASES[][2] = {
        {"a\n1.9\n1.10\n", "'1.9';'1.10'"},
        {"version\n1.10\n1.20\n", "'1.10';'1.20'"},
        {"a\n12E3\n4711\n", "'12E3';'4711'"},
        {"a\n+49\n+1\n", "'+49';'+1'"},
        {"a\n(1)\n(2)\n", "'(1)';'(2)'"},
        {"phone\n555 123 456\n", "'555 123 456'"},
        {"a\n192.168.100.200\n", "'192.168.100.200'"},
        {"a\n12345678901234567890\n", "'12345678901234567890'"},
        {"a\n9007199254740993\n0.5\n", "'9007199254740993';'0.5'"},
        {"a\n0.12345678901234567891\n", "'0.12345678901234567891'"},
        {"a\n1.2\n1.3\n1.2.10\n", "'1.2';'1.3';'1.2.10'"},
        {"title\n1984\n300\nUp\n", "'1984';'300';'Up'"},
        {"a\n500ml\n2l\n", "'500ml';'2l'"},
        {"a\n2024-01-02\n1990\n", "'2024-01-02';'1990'"},
        {"\"a\",\"b\"\n\"NA\",1\n", "'NA',1"},
    };
    check_rows(CASES, G_N_ELEMENTS(CASES));
}

static void test_quantities_are_numbers(void) {
    static const char *const CASES[][2] = {
        {"a\n1.50\n10.25\n3\n", "1.5;10.25;3.0"},
        {"price\n1.5\n12.50\n", "1.5;12.5"},
        {"a\n1.0\n2.25\n", "1.0;2.25"},
        {"a\n1.2E+3\n5e-1\n", "1200.0;0.5"},
        {"a\n+5\n-3\n", "5;-3"},
        {"a;b\nx;+1,5\ny;1,50-\nz;(2,25)\n", "'x',1.5;'y',-1.5;'z',-2.25"},
        {"a;b\nx;1 234,50 €\ny;-5 €\n", "'x',1234.5;'y',-5.0"},
        {"a,b\nx,USD 5\ny,-USD 7\n", "'x',5;'y',-7"},
        {"a,b\nx,\"12,34,567\"\n", "'x',1234567"},
        {"a,b\nx,\"12,500\"\ny,950\n", "'x',12500;'y',950"},
        {"a\n9:05 AM\n1:30 PM\n", "'09:05:00';'13:30:00'"},
        {"\"a\",\"b\"\nNA,NA\n\"x\",1\n", "NULL,NULL;'x',1"},
    };
    check_rows(CASES, G_N_ELEMENTS(CASES));
}

static void test_the_table_is_found(void) {
    static const char *const CASES[][2] = {
        {"name;city;\nAnn;Rome;x\nBo;Oslo;y\n", "'Ann','Rome','x';'Bo','Oslo','y'"},
        {"name;city;\nAnn;Rome;\nBo;Oslo;2\nCy;Bern;3\n",
         "'Ann','Rome',NULL;'Bo','Oslo',2;'Cy','Bern',3"},
        {"name;\nAnn;1\nBo;2\n", "'Ann',1;'Bo',2"},
        {"amount\n1,5\n2,25\n", "1.5;2.25"},
        {"amount\n1\n2\n2,25\n", "1.0;2.0;2.25"},
        {"a,b\nx,1\ny,2,check this\n", "'x',1,NULL;'y',2,'check this'"},
        {"a,b,,\nx,y,,\nz,w,,moved\n", "'x','y',NULL;'z','w','moved'"},
        {"a;b\nx;y\nz;w;moved\n", "'x','y',NULL;'z','w','moved'"},
        {"Our staff\n\nname\nAnn\n", "'Ann'"},
        {"Who,,Sales\na,b,c\nx,y,1\n", "'x','y',1"},
        {"a,b,c\nx,y\nx,y,z\nw\n", "'x','y',NULL;'x','y','z';'w',NULL,NULL"},
        {"a,b\nx,1\ny,2\n,3\n", "'x',1;'y',2;NULL,3"},
        {"a,b\nGood,5\nPoor,1\nAverage,9\n", "'Good',5;'Poor',1;'Average',9"},
        {"a,b\n,-\nx,1\n", "'x',1"},
        {"# By: Ann\n# On: Monday\na\nx\n", "'x'"},
        {"# of pets\n1\n\"\"\n", "1;NULL"},
        {"a,b\nx,1\ny,3\nSum,4\nAverage,2\n", "'x',1;'y',3"},
        {"a,b\nf,1\nTotal,1\nf,2\nTotal,2\n", "'f',1;'Total',1;'f',2;'Total',2"},
    };
    check_rows(CASES, G_N_ELEMENTS(CASES));
    g_autoptr(Arena) arena = arena_new();
    g_assert_cmpstr(
        sample_load(arena, SQLITE,
                    FILES("schema.sql", "CREATE TABLE t (name TEXT)", "t.csv", "name\nLee, Bo\n"),
                    "SELECT * FROM t"),
        ==, "'Lee, Bo'");
}

static void test_each_file_finds_its_table(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *one = "a,b\nx,1\ny,2\n";
    const char *other = "a,b\nz,4\n";
    const char *schema = "CREATE TABLE t (a TEXT, b INT)";
    const char *sum = "SELECT sum(b) FROM t";
    g_assert_cmpstr(
        sample_load(
            arena, SQLITE, FILES("sales 1-12.csv", one, "sales 11-2.csv", other),
            "SELECT sum(b) FROM \"sales 1-12\" UNION ALL SELECT sum(b) FROM \"sales 11-2\""),
        ==, "3;4");
    g_assert_cmpstr(
        sample_load(arena, SQLITE, FILES("a b.csv", one, "ab.csv", other), "SELECT b FROM ab"), ==,
        "4");
    g_assert_cmpstr(
        sample_load(arena, SQLITE,
                    FILES("schema.sql", "CREATE TABLE s_1_12 (a, b); CREATE TABLE s_11_2 (a, b)",
                          "s 11-2.csv", other),
                    "SELECT b FROM s_11_2"),
        ==, "4");
    g_assert_cmpstr(sample_load(arena, SQLITE, FILES("t.csv", one, "./t.csv", one), sum), ==, "3");
    g_assert_cmpstr(sample_load(arena, SQLITE,
                                FILES("schema.sql", schema, "1/t.csv", one, "2/t.csv", other), sum),
                    ==, "7");
    assert_contains(sample_refusal(arena, SQLITE, FILES("1/t.csv", one, "2/t.csv", other)),
                    "both make the table");
    assert_contains(sample_refusal(arena, SQLITE,
                                   FILES("schema.sql", schema, "1/t.csv", one, "2/t.csv",
                                         "a;b\nx;1\ny;2\nz;3\n")),
                    "mostly repeats");
    assert_contains(sample_refusal(arena, SQLITE, FILES("schema.sql", schema, "t (1).csv", one)),
                    "rename the file to t.csv");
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
    g_test_add_func("/csv/what-is-left-out-is-noted", test_what_is_left_out_is_noted);
    g_test_add_func("/csv/codes-lose-nothing", test_codes_lose_nothing);
    g_test_add_func("/csv/quantities-are-numbers", test_quantities_are_numbers);
    g_test_add_func("/csv/the-table-is-found", test_the_table_is_found);
    g_test_add_func("/csv/each-file-finds-its-table", test_each_file_finds_its_table);
    g_test_add_func("/csv/types-come-from-the-cells", test_types_come_from_the_cells);
    return g_test_run();
}
