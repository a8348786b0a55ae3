/*
 * Filling in templates. `{a;b;c}` is one of its alternatives, a backslash makes the next
 * character plain, and these are holes:
 *
 *   $i $n $t $d $m $b   an integer, a fraction, text, a date, a date with a time, a condition
 *   $u $a $j            a UUID, an array of integers, a JSON document
 *   $I, $N and so on    a constant of that sort
 *   $x $X $k            an expression, a constant and a column, all of the template's own sort
 *   $y $Y $l            the same three of a second sort
 *   $q $r $e            a subquery: of one column like $x, of two like $x and $y, of any
 *   $o                  a comparison operator
 */
#include "reason/querygen/inventor.h"

static const char SORT_LETTERS[] = "intdmbuaj";

bool inventor_chance(Inventor *inventor, unsigned flavours, int percent) {
    return (flavours & inventor->flavour) && random_percent(&inventor->random, percent);
}

static int weight_of(const Inventor *inventor, const SqlForm *form) {
    bool barred = (form->flavours & QUOTIENT) && inventor->options.no_quotients;
    barred |= (form->flavours & WIDE) && !inventor->options.wide;
    return (form->flavours & inventor->flavour) && !barred ? form->weight : 0;
}

const SqlForm *invent_form(Inventor *inventor, const SqlForm *forms) {
    int total = 0;
    for (const SqlForm *form = forms; form->template; form++)
        total += weight_of(inventor, form);
    const SqlForm *form = forms;
    for (int left = random_below(&inventor->random, total); left >= weight_of(inventor, form);
         form++)
        left -= weight_of(inventor, form);
    return form;
}

const InventedColumn *invent_field(Inventor *inventor, InventedColumns fields, Sort sort) {
    const InventedColumn *picked = NULL;
    int seen = 0;
    LIST_FOREACH (field, fields)
        if ((sort == SORT_COUNT || field->sort == sort) &&
            random_below(&inventor->random, ++seen) == 0)
            picked = field;
    return picked;
}

Sort invent_sort(Inventor *inventor, ExprContext place) {
    const InventedColumn *field = invent_field(inventor, place.own, SORT_COUNT);
    /* Only PostgreSQL compares documents as such. */
    bool compares = field && (field->sort != SORT_DOCUMENT || inventor->flavour & POSTGRES);
    if (compares && inventor_chance(inventor, EVERY, 90))
        return field->sort;
    return inventor_chance(inventor, EVERY, 70) ? SORT_INTEGER : SORT_TEXT;
}

static const char *invent_constant(Inventor *inventor, Sort sort) {
    static const char *const CONSTANTS[SORT_COUNT] = {
        "{0;0;1;1;1;2;2;3;5;10;(-1);(-2)}",
        "{0.5;1.0;1.5;2.0;2.25;0.0;(-1.5)}",
        "{'a';'a';'b';'A';'ab';'B';'';'1';'2';'abc'}",
        "{'2024-01-31';'2024-02-29';'2024-03-05';'2023-12-31'}",
        "{'2024-02-29 00:00:00';'2024-03-05 14:30:00';'2023-12-31 23:59:59'}",
        "{TRUE;FALSE;(1 = 1);(1 = 0)}",
        "CAST('00000000-0000-4000-8000-00000000000{1;2;3}' AS uuid)",
        "{ARRAY[1];ARRAY[1, 2];ARRAY[2, 1, 2];ARRAY[0, NULL];CAST('\\{\\}' AS int[])}",
        "'{\\{\"a\": 1\\};\\{\"a\": \"b\", \"b\": [1, 2]\\};\\{\"a\": null\\};\\{\\};[1, 2];[]}'",
    };
    if (sort == SORT_DOCUMENT && inventor->flavour & POSTGRES)
        return arena_printf(inventor->arena, "CAST(%s AS jsonb)",
                            invent_choice(inventor, CONSTANTS[sort]));
    const char *keyword = sort == SORT_DATE ? "DATE " : sort == SORT_MOMENT ? "TIMESTAMP " : "";
    return arena_printf(inventor->arena, "%s%s",
                        inventor->flavour & (STANDARD_CONSTRUCTORS | STANDARD) ? keyword : "",
                        invent_choice(inventor, CONSTANTS[sort]));
}

static const char *invent_null(const Inventor *inventor, Sort sort) {
    static const char *const TYPES[SORT_COUNT] = {"INTEGER", "DECIMAL(6, 2)", "VARCHAR(9)",
                                                  "DATE",    "TIMESTAMP",     "BOOLEAN",
                                                  "uuid",    "int[]",         "jsonb"};
    return inventor->flavour & LOOSE
               ? "NULL"
               : arena_printf(inventor->arena, "CAST(NULL AS %s)", TYPES[sort]);
}

static const char *invent_leaf(Inventor *inventor, ExprContext place, Sort sort,
                               int column_percent) {
    const InventedColumn *field = invent_field(inventor, place.own, sort);
    const InventedColumn *outer = invent_field(inventor, place.outer, sort);
    if (outer && (!field || inventor_chance(inventor, EVERY, 25)))
        field = outer;
    if (field && inventor_chance(inventor, EVERY, column_percent))
        return field->sql;
    return inventor_chance(inventor, EVERY, 8) ? invent_null(inventor, sort)
                                               : invent_constant(inventor, sort);
}

static const char *subquery_of(Inventor *inventor, ExprContext place, const Sort *sorts, int count,
                               QueryUse use) {
    InventedColumns shape = {0};
    for (int i = 0; i < count; i++)
        LIST_PUSH(inventor->arena, &shape, (InventedColumn){.sort = sorts[i]});
    return arena_printf(inventor->arena, "(%s)", invent_subquery(inventor, place, shape, use).sql);
}

static const char *invent_operation(Inventor *inventor, ExprContext place, const SqlForm *forms,
                                    Sort alike) {
    place.height--;
    const char *template = invent_form(inventor, forms)->template;
    const char *sql = invent_text(inventor, place, template, alike);
    bool is_call = g_ascii_isupper(template[0]) && g_str_has_suffix(template, ")") &&
                   template[strcspn(template, " (")] == '(';
    return is_call ? sql : arena_printf(inventor->arena, "(%s)", sql);
}

const char *invent_expr(Inventor *inventor, ExprContext place, Sort sort) {
    bool may_nest = place.nesting > 0 && inventor->fuel > 0 && place.height >= 0;
    if (sort <= SORT_TEXT && inventor_chance(inventor, SQLITE, 6))
        sort = (Sort)random_below(&inventor->random, SORT_TEXT + 1);
    else if (sort == SORT_FRACTION && inventor_chance(inventor, ANY_DIALECT, 15))
        sort = SORT_INTEGER;

    if (sort == SORT_TRUTH && may_nest && inventor_chance(inventor, EVERY, 25))
        return invent_operation(inventor, place, SUBQUERY_TESTS, invent_sort(inventor, place));
    if (may_nest && inventor_chance(inventor, EVERY, 4))
        return subquery_of(inventor, place, &sort, 1, USE_VALUE);
    if (place.height > 0 && inventor_chance(inventor, EVERY, 8))
        return invent_operation(inventor, place, ALIKE, sort);
    if (sort == SORT_TRUTH ? place.height >= 0 && inventor_chance(inventor, EVERY, 92)
                           : place.height > 0 && inventor_chance(inventor, EVERY, 28))
        return invent_operation(inventor, place, OPERATIONS[sort], invent_sort(inventor, place));
    return invent_leaf(inventor, place, sort, 82);
}

static const char *fill_hole(Inventor *inventor, ExprContext place, char hole,
                             const Sort alike[2]) {
    switch (hole) {
    case 'x':
    case 'y':
        return invent_expr(inventor, place, alike[hole == 'y']);
    case 'X':
    case 'Y':
        return invent_constant(inventor, alike[hole == 'Y']);
    case 'k':
    case 'l':
        return invent_leaf(inventor, (ExprContext){place.own}, alike[hole == 'l'], 100);
    case 'q':
    case 'r':
    case 'e':
        return subquery_of(inventor, place, alike, (hole != 'e') + (hole == 'r'), USE_MEMBERS);
    case 'o':
        return invent_choice(inventor, "{=;=;=;<>;<>;<;<=;<=;>;>=;>=}");
    default: {
        Sort sort = (Sort)(strchr(SORT_LETTERS, g_ascii_tolower(hole)) - SORT_LETTERS);
        return g_ascii_isupper(hole) ? invent_constant(inventor, sort)
                                     : invent_expr(inventor, place, sort);
    }
    }
}

/* Where the alternative that starts here ends: at its semicolon or closing brace. */
static const char *alternative_end(const char *at) {
    for (int depth = 0; depth > 0 || (*at != ';' && *at != '}'); at += 1 + (*at == '\\'))
        depth += (*at == '{') - (*at == '}');
    return at;
}

/* Appends the template up to its end, or to the end of the alternative that it starts. */
static void fill(Inventor *inventor, ExprContext place, const char *at, const Sort alike[2],
                 GString *out) {
    for (; *at && *at != ';' && *at != '}'; at++) {
        if (*at == '$') {
            g_string_append(out, fill_hole(inventor, place, *++at, alike));
        } else if (*at == '{') {
            const char *picked = at + 1;
            for (int seen = 1; *at != '}'; at = alternative_end(at + 1))
                if (random_below(&inventor->random, seen++) == 0)
                    picked = at + 1;
            fill(inventor, place, picked, alike, out);
        } else {
            at += *at == '\\';
            g_string_append_c(out, *at);
        }
    }
}

const char *invent_text(Inventor *inventor, ExprContext place, const char *template, Sort alike) {
    g_autoptr(GString) out = g_string_new(NULL);
    fill(inventor, place, template, (Sort[]){alike, invent_sort(inventor, place)}, out);
    return arena_strdup(inventor->arena, out->str);
}

const char *invent_choice(Inventor *inventor, const char *template) {
    return invent_text(inventor, (ExprContext){0}, template, SORT_INTEGER);
}
