#include "reason/solver/prover.h"
#include "reason/solver/text_line.h"

static Terms *new_terms(void) {
    Z3 z3 = {0};
    g_assert_true(z3_load(&z3, &(Error){0}));
    return terms_new(&z3);
}

static void test_numerals_are_read_exactly(void) {
    Terms *terms = new_terms();
    g_assert_true(term_real(terms, "1e2") == term_real(terms, "100"));
    g_assert_true(term_real(terms, "-2.5e-3") == term_real(terms, "-1/400"));
    g_assert_true(term_real(terms, "1.5e+20") == term_real(terms, "150000000000000000000"));
    g_assert_true(term_real(terms, "0.1") == term_real(terms, "1/10"));
    g_assert_true(term_double(terms, -0.375) == term_real(terms, "-3/8"));
    g_assert_cmpfloat(term_real(terms, "1e-2")->number, ==, 0.01);
    terms_free(terms);
}

static void test_spellings_of_one_formula_are_one_term(void) {
    Terms *terms = new_terms();
    Term p = term_variable(terms, SORT_BOOL, "p");
    Term q = term_variable(terms, SORT_BOOL, "q");
    Term x = term_variable(terms, SORT_INT, "x");
    g_assert_true(term_and(terms, p, q) == term_and(terms, q, term_and(terms, p, q)));
    g_assert_true(term_and(terms, p, term_not(terms, p)) == terms->no);
    g_assert_true(term_at_most(terms, term_integer(terms, 3), x) ==
                  term_less(terms, term_integer(terms, 2), x));
    Term count = term_count(terms, (TermList){(Term[]){p, q}, 2});
    g_assert_true(term_less(terms, term_integer(terms, 2), count) == terms->no);
    terms_free(terms);
}

static void test_a_cancelled_check_is_undecided(void) {
    Terms *terms = new_terms();
    Prover *prover = prover_new(terms, 0);
    atomic_bool cancelled = true;
    g_assert_cmpint(prover_check(prover, NULL, (Deadline){.cancelled = &cancelled}), ==, UNDECIDED);
    g_assert_cmpint(prover_check(prover, NULL, (Deadline){0}), ==, SATISFIABLE);
    prover_free(prover);
    terms_free(terms);
}

static void test_the_line_keeps_the_order_of_text(void) {
    static const char *const ASCENDING[] = {"",
                                            " ",
                                            "0",
                                            "2023",
                                            "2024-02-29",
                                            "2024-02-29 00:00:00",
                                            "2024-02-29 7",
                                            "2024-02-29T",
                                            "2024-02-30",
                                            "2024-03-01",
                                            "9999-12-32",
                                            "A",
                                            "a",
                                            "aa",
                                            "é"};
    g_autoptr(Arena) arena = arena_new();
    TextLine line = text_line_new(arena);
    int count = G_N_ELEMENTS(ASCENDING);
    double points[G_N_ELEMENTS(ASCENDING)];
    for (int i = 0; i < count; i++)
        g_assert_true(
            text_line_place(&line, value_text(ASCENDING[i * 7 % count]), &points[i * 7 % count]));
    for (int i = 1; i < count; i++)
        g_assert_cmpfloat(points[i - 1], <, points[i]);
    g_assert_cmpfloat(points[9] - points[4], ==, 1);
    g_assert_cmpstr(text_line_at(&line, points[9] + 1).bytes, ==, "2024-03-02");

    Mark between = {(points[12] + points[13]) / 2};
    g_assert_true(text_line_invent(&line, &between, 1));
    g_assert_cmpstr(between.text.bytes, >, "a");
    g_assert_cmpstr(between.text.bytes, <, "aa");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/terms/numerals are read exactly", test_numerals_are_read_exactly);
    g_test_add_func("/terms/spellings of one formula are one term",
                    test_spellings_of_one_formula_are_one_term);
    g_test_add_func("/terms/a cancelled check is undecided", test_a_cancelled_check_is_undecided);
    g_test_add_func("/terms/the line keeps the order of text",
                    test_the_line_keeps_the_order_of_text);
    return g_test_run();
}
