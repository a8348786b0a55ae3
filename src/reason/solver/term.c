#include "reason/solver/term.h"

#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Past this, bounds are dropped, so that adding or multiplying two of them cannot overflow. */
static const int64_t LARGEST_BOUND = 1 << 30;

/* Flattening a long conjunction into each of its users would cost more than it saves. */
enum { MOST_FLATTENED = 24 };

/* How often to look at the memory: so many terms take about a megabyte. */
enum { TERMS_BETWEEN_LOOKS = 2048 };

bool z3_load(Z3 *z3, Error *error) {
    static const LibrarySymbol SYMBOLS[] = {Z3_FUNCTIONS(LIBRARY_SYMBOL)};
    static const Library LIBRARY = {"libz3.so.4", "libz3-4", SYMBOLS, G_N_ELEMENTS(SYMBOLS)};
    return library_load_any_version(&LIBRARY, z3, error);
}

/* Z3 would go on to give NULL for every term, and unlike formulas would seem the same. */
static void on_z3_error(G_GNUC_UNUSED Z3_context context, Z3_error_code code) {
    if (code == Z3_MEMOUT_FAIL || (code == Z3_EXCEPTION && memory_is_short()))
        memory_exhausted();
}

static Term intern(Terms *terms, Z3_ast ast, TermSort sort, Shape shape, const Term *parts,
                   int count) {
    Term term = g_hash_table_lookup(terms->nodes, ast);
    if (term)
        return term;
    if (g_hash_table_size(terms->nodes) % TERMS_BETWEEN_LOOKS == 0)
        terms->lacks_memory = memory_is_short();
    TermList kept = {arena_copy(terms->arena, parts, sizeof(Term) * (size_t)count), count};
    term = ARENA_MAKE(terms->arena, struct TermNode, ast, terms->count++, sort, shape, kept);
    g_hash_table_insert(terms->nodes, ast, term);
    return term;
}

static Term plain(Terms *terms, Z3_ast ast, TermSort sort) {
    return intern(terms, ast, sort, SHAPE_OTHER, NULL, 0);
}

static Term bound(Term term, bool bounded, int64_t low, int64_t high) {
    term->bounded = bounded && low >= -LARGEST_BOUND && high <= LARGEST_BOUND;
    term->low = term->bounded ? low : 0;
    term->high = term->bounded ? high : 0;
    return term;
}

Terms *terms_new(const Z3 *z3) {
    Z3_config config = z3->Z3_mk_config();
    Z3_context context = z3->Z3_mk_context(config);
    z3->Z3_del_config(config);
    z3->Z3_set_error_handler(context, on_z3_error);
    Terms *terms = g_new(Terms, 1);
    *terms = (Terms){.z3 = *z3,
                     .context = context,
                     .arena = arena_new(),
                     .nodes = g_hash_table_new(NULL, NULL),
                     .sorts = {z3->Z3_mk_bool_sort(context), z3->Z3_mk_int_sort(context),
                               z3->Z3_mk_real_sort(context)}};
    terms->yes = plain(terms, z3->Z3_mk_true(context), SORT_BOOL);
    terms->no = plain(terms, z3->Z3_mk_false(context), SORT_BOOL);
    return terms;
}

void terms_free(Terms *terms) {
    if (!terms)
        return;
    if (!terms->abandoned)
        terms->z3.Z3_del_context(terms->context);
    g_hash_table_unref(terms->nodes);
    arena_free(terms->arena);
    g_free(terms);
}

double numeral_to_double(const char *digits) {
    char *rest = NULL;
    long double value = strtold(digits, &rest);
    return (double)(*rest == '/' ? value / strtold(rest + 1, NULL) : value);
}

static bool is_read_exactly(double number, const char *digits, size_t length) {
    g_autofree char *written = g_strdup_printf("%.0f", number);
    return strlen(written) == length && strncmp(written, digits, length) == 0;
}

/* One division rounds correctly, if its operands are exact or it only moves the binary point. */
bool numeral_to_nearest_double(const char *digits, double *nearest) {
    char *slash = NULL;
    double top = g_ascii_strtod(digits, &slash);
    double bottom = *slash == '/' ? g_ascii_strtod(slash + 1, NULL) : 1;
    *nearest = top / bottom;
    bool is_power_of_two = frexp(bottom, &(int){0}) == 0.5;
    return (top == 0 || isnormal(*nearest)) &&
           (*slash != '/' || is_read_exactly(bottom, slash + 1, strlen(slash + 1))) &&
           (is_power_of_two || is_read_exactly(top, digits, (size_t)(slash - digits)));
}

static Term numeral(Terms *terms, Z3_ast ast, TermSort sort) {
    Term term = g_hash_table_lookup(terms->nodes, ast);
    if (term)
        return term;
    term = intern(terms, ast, sort, SHAPE_NUMERAL, NULL, 0);
    term->number = numeral_to_double(terms->z3.Z3_get_numeral_string(terms->context, ast));
    bool small = sort == SORT_INT && fabs(term->number) <= (double)LARGEST_BOUND;
    return bound(term, small, small ? (int64_t)term->number : 0, small ? (int64_t)term->number : 0);
}

static Term numeral_of(Terms *terms, const char *digits, TermSort sort) {
    return numeral(terms, terms->z3.Z3_mk_numeral(terms->context, digits, terms->sorts[sort]),
                   sort);
}

/* The value of an operation on numerals. */
static Term computed(Terms *terms, Z3_ast ast, TermSort sort) {
    Z3_ast value = terms->z3.Z3_simplify(terms->context, ast);
    if (sort == SORT_BOOL || terms->z3.Z3_get_ast_kind(terms->context, value) != Z3_NUMERAL_AST)
        return plain(terms, value, sort);
    return numeral(terms, value, sort);
}

Term term_integer(Terms *terms, int64_t value) {
    return term_whole(terms, value);
}

/* Z3 misreads an exponent in silence, so it gets nothing but fractions. */
Term term_real(Terms *terms, const char *digits) {
    if (strchr(digits, '/'))
        return numeral_of(terms, digits, SORT_REAL);
    g_autoptr(GString) fraction = g_string_new(NULL);
    const char *point = strchr(digits, '.');
    const char *end = digits + strcspn(digits, "eE");
    long exponent = (*end ? strtol(end + 1, NULL, 10) : 0) - (point ? end - point - 1 : 0);
    for (const char *p = digits; p < end; p++)
        if (p != point)
            g_string_append_c(fraction, *p);
    if (exponent < 0)
        g_string_append(fraction, "/1");
    for (long i = 0; i < labs(exponent); i++)
        g_string_append_c(fraction, '0');
    return numeral_of(terms, fraction->str, SORT_REAL);
}

Term term_double(Terms *terms, double value) {
    double denominator = 1;
    while (value * denominator != floor(value * denominator) && denominator < 0x1p1000)
        denominator *= 2;
    if (value * denominator != floor(value * denominator))
        return term_divide(terms, term_double(terms, value * denominator),
                           term_double(terms, denominator));
    g_autofree char *digits = g_strdup_printf(denominator == 1 ? "%.0f" : "%.0f/%.0f",
                                              value * denominator + 0, denominator);
    return numeral_of(terms, digits, denominator == 1 ? SORT_INT : SORT_REAL);
}

Term term_whole(Terms *terms, __int128 value) {
    char digits[24];
    g_snprintf(digits, sizeof digits, "%s%" PRIu64, value < 0 ? "-" : "",
               (uint64_t)(value < 0 ? -value : value));
    return numeral_of(terms, digits, SORT_INT);
}

static Term widened(Terms *terms, Term a) {
    if (a->sort != SORT_INT)
        return a;
    if (a->shape == SHAPE_NUMERAL)
        return term_real(terms, terms->z3.Z3_get_numeral_string(terms->context, a->ast));
    return intern(terms, terms->z3.Z3_mk_int2real(terms->context, a->ast), SORT_REAL, SHAPE_WIDENED,
                  &a, 1);
}

/* The integer that a real is known to be, or the real itself. */
static Term narrowed(Terms *terms, Term a) {
    if (a->shape == SHAPE_WIDENED)
        return a->parts.items[0];
    if (a->shape != SHAPE_NUMERAL || a->sort != SORT_REAL || a->number != floor(a->number))
        return a;
    const char *digits = terms->z3.Z3_get_numeral_string(terms->context, a->ast);
    return strchr(digits, '/') ? a : numeral_of(terms, digits, SORT_INT);
}

static void match_sorts(Terms *terms, Term *a, Term *b) {
    *a = narrowed(terms, *a);
    *b = narrowed(terms, *b);
    if ((*a)->sort != (*b)->sort) {
        *a = widened(terms, *a);
        *b = widened(terms, *b);
    }
}

Term term_apply(Terms *terms, const char *name, TermSort sort, TermList arguments) {
    const Z3 *z3 = &terms->z3;
    g_autofree Z3_sort *domain = g_new(Z3_sort, arguments.count + 1);
    g_autofree Z3_ast *asts = g_new(Z3_ast, arguments.count + 1);
    for (int i = 0; i < arguments.count; i++) {
        Term argument = widened(terms, arguments.items[i]);
        domain[i] = terms->sorts[argument->sort];
        asts[i] = argument->ast;
    }
    Z3_func_decl function =
        z3->Z3_mk_func_decl(terms->context, z3->Z3_mk_string_symbol(terms->context, name),
                            (unsigned)arguments.count, domain, terms->sorts[sort]);
    return plain(terms, z3->Z3_mk_app(terms->context, function, (unsigned)arguments.count, asts),
                 sort);
}

Term term_variable(Terms *terms, TermSort sort, const char *format, ...) {
    g_autofree char *name = FORMAT_ARGUMENTS(format);
    return term_apply(terms, g_strdelimit(name, "|\\", '_'), sort, (TermList){0});
}

Term term_fresh(Terms *terms, TermSort sort, const char *prefix) {
    return term_variable(terms, sort, "%s!%d", prefix, terms->count++);
}

Term term_bool(Terms *terms, bool truth) {
    return truth ? terms->yes : terms->no;
}

static bool is_truth(const Terms *terms, Term a) {
    return a == terms->yes || a == terms->no;
}

Term term_not(Terms *terms, Term a) {
    if (is_truth(terms, a))
        return term_bool(terms, a == terms->no);
    if (a->shape == SHAPE_NOT)
        return a->parts.items[0];
    return intern(terms, terms->z3.Z3_mk_not(terms->context, a->ast), SORT_BOOL, SHAPE_NOT, &a, 1);
}

/* A term and its negation end up side by side. */
static int order_key(Term a) {
    return a->shape == SHAPE_NOT ? a->parts.items[0]->serial * 2 + 1 : a->serial * 2;
}

static int compare_terms(const void *a, const void *b) {
    return order_key(*(const Term *)a) - order_key(*(const Term *)b);
}

static GPtrArray *flattened(TermList operands, Shape shape) {
    GPtrArray *flat = g_ptr_array_sized_new((guint)operands.count + 8);
    LIST_FOREACH (operand, operands) {
        bool opens = (*operand)->shape == shape && (*operand)->parts.count <= MOST_FLATTENED;
        TermList parts = opens ? (*operand)->parts : (TermList){operand, 1};
        LIST_FOREACH (part, parts)
            g_ptr_array_add(flat, *part);
    }
    return flat;
}

static Term make_nary(Terms *terms, Z3_ast (*make)(Z3_context, unsigned, const Z3_ast *),
                      TermSort sort, Shape shape, const Term *parts, int count) {
    if (count == 1)
        return parts[0];
    g_autofree Z3_ast *asts = g_new(Z3_ast, count);
    for (int i = 0; i < count; i++)
        asts[i] = parts[i]->ast;
    return intern(terms, make(terms->context, (unsigned)count, asts), sort, shape, parts, count);
}

/* Whether an OR adds nothing to a conjunction, which holds one of its operands already. */
static bool is_implied(Term either, const Term *parts, int count) {
    LIST_FOREACH (option, either->parts) {
        TermList needed = (*option)->shape == SHAPE_AND ? (*option)->parts : (TermList){option, 1};
        if (LIST_ALL(term, needed, ARRAY_ANY(part, parts, count, *part == *term)))
            return true;
    }
    return false;
}

static int drop_implied(Term *parts, int count) {
    for (int i = count - 1; i >= 0 && count <= MOST_FLATTENED; i--)
        if (parts[i]->shape == SHAPE_OR && is_implied(parts[i], parts, count))
            memmove((void *)(parts + i), (const void *)(parts + i + 1),
                    sizeof(Term) * (size_t)(--count - i));
    return count;
}

static Term connect(Terms *terms, Shape shape, TermList operands) {
    Term neutral = term_bool(terms, shape == SHAPE_AND);
    Term decisive = term_not(terms, neutral);
    g_autoptr(GPtrArray) flat = flattened(operands, shape);
    Term *parts = (Term *)flat->pdata;
    qsort((void *)parts, flat->len, sizeof(Term), compare_terms);
    int count = 0;
    for (guint i = 0; i < flat->len; i++) {
        Term last = count > 0 ? parts[count - 1] : NULL;
        if (parts[i] == decisive || (last && order_key(parts[i]) == (order_key(last) ^ 1)))
            return decisive;
        if (parts[i] != neutral && parts[i] != last)
            parts[count++] = parts[i];
    }
    if (count == 0)
        return neutral;
    if (shape == SHAPE_AND)
        count = drop_implied(parts, count);
    return make_nary(terms, shape == SHAPE_AND ? terms->z3.Z3_mk_and : terms->z3.Z3_mk_or,
                     SORT_BOOL, shape, parts, count);
}

Term term_all(Terms *terms, TermList operands) {
    return connect(terms, SHAPE_AND, operands);
}

Term term_any(Terms *terms, TermList operands) {
    return connect(terms, SHAPE_OR, operands);
}

Term term_and(Terms *terms, Term a, Term b) {
    if (is_truth(terms, a) || is_truth(terms, b))
        return a == terms->yes || b == terms->no ? b : a;
    return term_all(terms, (TermList){(Term[]){a, b}, 2});
}

Term term_or(Terms *terms, Term a, Term b) {
    if (is_truth(terms, a) || is_truth(terms, b))
        return a == terms->no || b == terms->yes ? b : a;
    return term_any(terms, (TermList){(Term[]){a, b}, 2});
}

Term term_implies(Terms *terms, Term premise, Term conclusion) {
    return term_or(terms, term_not(terms, premise), conclusion);
}

Term term_if(Terms *terms, Term condition, Term then, Term otherwise) {
    if (is_truth(terms, condition) || then == otherwise)
        return condition == terms->no ? otherwise : then;
    if (condition->shape == SHAPE_NOT)
        return term_if(terms, condition->parts.items[0], otherwise, then);
    if (is_truth(terms, then))
        return then == terms->yes ? term_or(terms, condition, otherwise)
                                  : term_and(terms, term_not(terms, condition), otherwise);
    if (is_truth(terms, otherwise))
        return otherwise == terms->yes ? term_implies(terms, condition, then)
                                       : term_and(terms, condition, then);
    match_sorts(terms, &then, &otherwise);
    /* A row's share of SUM(CASE WHEN c THEN 1 ELSE 0 END) is then that of a COUNT. */
    if (then->shape == SHAPE_IF && then->parts.items[2] == otherwise)
        return term_if(terms, term_and(terms, condition, then->parts.items[0]),
                       then->parts.items[1], otherwise);
    Z3_ast ast = terms->z3.Z3_mk_ite(terms->context, condition->ast, then->ast, otherwise->ast);
    Term choice = intern(terms, ast, then->sort, SHAPE_IF, (Term[]){condition, then, otherwise}, 3);
    return bound(choice, then->bounded && otherwise->bounded, MIN(then->low, otherwise->low),
                 MAX(then->high, otherwise->high));
}

static bool picks_numeral(Term a) {
    return a->shape == SHAPE_IF && a->parts.items[1]->shape == SHAPE_NUMERAL &&
           (a->parts.items[2]->shape == SHAPE_NUMERAL || picks_numeral(a->parts.items[2]));
}

typedef Term Comparator(Terms *terms, Term a, Term b);

/* A choice among numerals, compared with a numeral, is a condition. NULL for anything else. */
static Term compare_choice(Terms *terms, Comparator *relation, Term a, Term b) {
    if (picks_numeral(a) && b->shape == SHAPE_NUMERAL)
        return term_if(terms, a->parts.items[0], relation(terms, a->parts.items[1], b),
                       relation(terms, a->parts.items[2], b));
    if (picks_numeral(b) && a->shape == SHAPE_NUMERAL)
        return term_if(terms, b->parts.items[0], relation(terms, a, b->parts.items[1]),
                       relation(terms, a, b->parts.items[2]));
    return NULL;
}

static bool are_numerals(Term a, Term b) {
    return a->shape == SHAPE_NUMERAL && b->shape == SHAPE_NUMERAL;
}

Term term_equal(Terms *terms, Term a, Term b) {
    match_sorts(terms, &a, &b);
    if (a == b)
        return terms->yes;
    if (is_truth(terms, a) || is_truth(terms, b))
        return term_if(terms, a, b, term_not(terms, b));
    if (are_numerals(a, b) || (a->chain && a->chain == b->chain) ||
        (a->bounded && b->bounded && (a->high < b->low || b->high < a->low)))
        return terms->no;
    Term folded = compare_choice(terms, term_equal, a, b);
    if (folded)
        return folded;
    bool swap = a->serial > b->serial;
    return plain(terms,
                 terms->z3.Z3_mk_eq(terms->context, (swap ? b : a)->ast, (swap ? a : b)->ast),
                 SORT_BOOL);
}

Term term_at_most(Terms *terms, Term a, Term b) {
    match_sorts(terms, &a, &b);
    if (a == b || (a->chain && a->chain == b->chain))
        return term_bool(terms, a->link <= b->link);
    if (a->bounded && b->bounded && (a->high <= b->low || b->high < a->low))
        return term_bool(terms, a->high <= b->low);
    Term folded = compare_choice(terms, term_at_most, a, b);
    if (folded)
        return folded;
    /* x >= 3 and x > 2 become one term. */
    if (a->shape == SHAPE_NUMERAL && a->bounded && b->shape != SHAPE_NUMERAL)
        return term_not(terms, term_at_most(terms, b, term_integer(terms, a->low - 1)));
    Z3_ast ast = terms->z3.Z3_mk_le(terms->context, a->ast, b->ast);
    return (are_numerals(a, b) ? computed : plain)(terms, ast, SORT_BOOL);
}

Term term_less(Terms *terms, Term a, Term b) {
    return term_not(terms, term_at_most(terms, b, a));
}

Term term_between(Terms *terms, Term low, Term value, Term high) {
    return term_and(terms, term_at_most(terms, low, value), term_at_most(terms, value, high));
}

static bool is_numeral(Term a, double value) {
    return a->shape == SHAPE_NUMERAL && a->number == value && (a->sort == SORT_INT || value == 0);
}

Term term_sum(Terms *terms, TermList addends) {
    g_autoptr(GPtrArray) flat = flattened(addends, SHAPE_SUM);
    Term *parts = (Term *)flat->pdata;
    TermSort sort = SORT_INT;
    int count = 0;
    for (guint i = 0; i < flat->len; i++) {
        if (is_numeral(parts[i], 0))
            continue;
        parts[count] = narrowed(terms, parts[i]);
        sort = MAX(sort, parts[count]->sort);
        count++;
    }
    if (count == 0)
        return term_integer(terms, 0);
    bool bounded = true;
    bool constant = true;
    int64_t low = 0;
    int64_t high = 0;
    for (int i = 0; i < count; i++) {
        parts[i] = sort == SORT_REAL ? widened(terms, parts[i]) : parts[i];
        bounded = bounded && parts[i]->bounded;
        constant = constant && parts[i]->shape == SHAPE_NUMERAL;
        low += parts[i]->low;
        high += parts[i]->high;
    }
    qsort((void *)parts, (size_t)count, sizeof(Term), compare_terms);
    Term sum = make_nary(terms, terms->z3.Z3_mk_add, sort, SHAPE_SUM, parts, count);
    return constant && count > 1 ? computed(terms, sum->ast, sort) : bound(sum, bounded, low, high);
}

Term term_add(Terms *terms, Term a, Term b) {
    return term_sum(terms, (TermList){(Term[]){a, b}, 2});
}

Term term_subtract(Terms *terms, Term a, Term b) {
    return term_add(terms, a, term_multiply(terms, term_integer(terms, -1), b));
}

Term term_multiply(Terms *terms, Term a, Term b) {
    match_sorts(terms, &a, &b);
    if (b->shape == SHAPE_NUMERAL ? a->shape != SHAPE_NUMERAL
                                  : a->shape != SHAPE_NUMERAL && a->serial > b->serial)
        return term_multiply(terms, b, a);
    if (is_numeral(a, 0) || narrowed(terms, a) == term_integer(terms, 1))
        return a->number == 0 ? a : b;
    Z3_ast ast = terms->z3.Z3_mk_mul(terms->context, 2, (Z3_ast[]){a->ast, b->ast});
    if (are_numerals(a, b))
        return computed(terms, ast, a->sort);
    int64_t ends[] = {a->low * b->low, a->low * b->high};
    return bound(plain(terms, ast, a->sort), a->shape == SHAPE_NUMERAL && a->bounded && b->bounded,
                 MIN(ends[0], ends[1]), MAX(ends[0], ends[1]));
}

Term term_abs(Terms *terms, Term a) {
    return term_if(terms, term_less(terms, a, term_integer(terms, 0)),
                   term_multiply(terms, term_integer(terms, -1), a), a);
}

Term term_divide(Terms *terms, Term a, Term b) {
    Term one = term_real(terms, "1");
    bool by_constant = b->shape == SHAPE_NUMERAL;
    Z3_ast ast = terms->z3.Z3_mk_div(terms->context, (by_constant ? one : widened(terms, a))->ast,
                                     widened(terms, b)->ast);
    return by_constant ? term_multiply(terms, computed(terms, ast, SORT_REAL), a)
                       : plain(terms, ast, SORT_REAL);
}

Term term_floor_divide(Terms *terms, Term a, Term b) {
    if (is_numeral(b, 1))
        return a;
    Z3_ast ast = terms->z3.Z3_mk_div(terms->context, a->ast, b->ast);
    return (are_numerals(a, b) ? computed : plain)(terms, ast, SORT_INT);
}

Term term_floor(Terms *terms, Term a) {
    a = narrowed(terms, a);
    if (a->sort == SORT_INT)
        return a;
    Z3_ast ast = terms->z3.Z3_mk_real2int(terms->context, a->ast);
    return (a->shape == SHAPE_NUMERAL ? computed : plain)(terms, ast, SORT_INT);
}

Term term_indicator(Terms *terms, Term condition) {
    return term_if(terms, condition, term_integer(terms, 1), term_integer(terms, 0));
}

Term term_count(Terms *terms, TermList conditions) {
    g_autofree Term *ones = g_new(Term, conditions.count + 1);
    for (int i = 0; i < conditions.count; i++)
        ones[i] = term_indicator(terms, conditions.items[i]);
    return term_sum(terms, (TermList){ones, conditions.count});
}

void terms_chain(Terms *terms, TermList ascending) {
    int chain = ++terms->count;
    for (int i = 0; i < ascending.count; i++) {
        ascending.items[i]->chain = chain;
        ascending.items[i]->link = i;
    }
}
