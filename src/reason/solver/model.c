/* From a model to a database, and from a false model to facts that rule it out. */
#include "reason/solver/encoder.h"

/* The value of a symbol. Text that is not on the line yet is read as NULL, with its `point`. */
static bool read_symbol(Encoder *encoder, const Prover *prover, Symbol symbol, TypeKind type,
                        Value *value, double *point) {
    *value = symbol.constant ? *symbol.constant : value_null();
    if (symbol.constant || prover_truth(prover, symbol.null))
        return true;
    bool is_text = prover_truth(prover, symbol.text);
    bool is_whole = prover_truth(prover, symbol.whole);
    const char *digits = prover_numeral(prover, symbol.term);
    if (!digits)
        return false;
    *point = numeral_to_double(digits);
    if (is_text && type_is_number(type)) {
        *value = value_real(*point == SPECIAL_NAN ? NAN : *point * INFINITY);
        return true;
    }
    if (is_text) {
        *value = text_line_at(encoder->line, *point);
        if (value_is_null(*value) && type_is_calendar(type) && fabs(*point) > -CALENDAR_FIRST_DAY)
            *value = value_text(*point < 0 ? "-infinity" : "infinity");
        return !value_is_null(*value);
    }
    Decimal decimal = {0};
    if (is_whole && decimal_parse(digits, strlen(digits), &decimal) &&
        (wide_fits(decimal.digits) || (type == TYPE_INTEGER && wide_fits_unsigned(decimal.digits) &&
                                       dialect_has(encoder->schema->dialect, HAS_UNSIGNED)))) {
        *value = value_whole(decimal.digits);
        return true;
    }
    *value = value_real(*point);
    const char *shortest = value_show(encoder->arena, *value);
    if (type == TYPE_DECIMAL && decimal_parse(shortest, strlen(shortest), &decimal))
        decimal_pack(decimal, value);
    return isfinite(*point);
}

typedef struct {
    Value *cell;
    const Type *type;
} Place;

static bool fit_to_type(Arena *arena, const Type *type, Value *cell) {
    /* Opaque values are only stored and compared, so any that differ as these do will serve. */
    if (type->kind == TYPE_OPAQUE && !type_admits(type, *cell))
        return type_sample(arena, type,
                           (unsigned char)cell->bytes[0] % (type->labels.count ?: UCHAR_MAX + 1),
                           cell);
    if (type_is_single_float(type) && cell->kind == VALUE_REAL)
        cell->real = (float)cell->real;
    return type_adopt(arena, type, value_copy(arena, *cell), cell);
}

bool model_read(Encoder *encoder, const Prover *prover, Arena *arena, Database *database) {
    *database = database_new(arena, encoder->schema);
    database->settings = encoder->settings;
    LIST(Mark) marks = {0};
    LIST(Place) places = {0};
    LIST_FOREACH (table, encoder->schema->used) {
        LIST_FOREACH (row, encoder->tables[(*table)->slot].rows) {
            if (!prover_truth(prover, row->present))
                continue;
            Value *values = database_add_row(arena, database, *table);
            for (int i = 0; i < (*table)->columns.count; i++) {
                const Column *column = &(*table)->columns.items[i];
                Symbol cell = row->records[0]->cells[i];
                if (column->generated || prover_truth(prover, cell.null))
                    continue;
                Mark mark = {0};
                bool read =
                    read_symbol(encoder, prover, cell, column->type.kind, &mark.text, &mark.point);
                Value guess = text_line_guess_at(encoder->line, mark.point);
                if (!value_is_null(guess) && prover_truth(prover, cell.text) &&
                    (column->type.kind == TYPE_TEXT || column->type.kind == TYPE_ANY))
                    mark.text = guess;
                values[i] = mark.text;
                if (prover_truth(prover, cell.text) && !type_is_number(column->type.kind)) {
                    LIST_PUSH(encoder->arena, &marks, mark);
                    LIST_PUSH(encoder->arena, &places, (Place){&values[i], &column->type});
                } else if (!read || !fit_to_type(arena, &column->type, &values[i])) {
                    return false;
                }
            }
        }
    }
    if (!text_line_invent(encoder->line, marks.items, marks.count))
        return false;
    for (int i = 0; i < places.count; i++) {
        *places.items[i].cell = marks.items[i].text;
        if (!fit_to_type(arena, places.items[i].type, places.items[i].cell))
            return false;
    }
    return true;
}

static bool assert_broken_definitions(Encoder *encoder, const Prover *prover) {
    for (Cost cost = 0; cost < COST_COUNT; cost++) {
        TermList *definitions = &encoder->definitions[cost];
        if (LIST_ALL(definition, *definitions, prover_truth(prover, *definition)))
            continue;
        LIST_FOREACH (definition, *definitions)
            encoder_assert(encoder, *definition);
        definitions->count = 0;
        return true;
    }
    return false;
}

/* A function is the same whatever column feeds it, but it sees only values of this form. */
static Type argument_type(const BlackBox *box, int index) {
    const Type *own = &box->call->arg_types[index];
    if (own->kind == TYPE_OPAQUE || own->padded || own->numeral != NUMERAL_PLAIN ||
        own->sign == UNSIGNED || own->kind == TYPE_REAL)
        return *own;
    Type type = type_plain(own->kind);
    type.specials = own->specials;
    return type;
}

/* Where one argument varies, teaches the function's value for each of the known values. */
static void learn_known_values(Encoder *encoder, const BlackBox *box, ValueList known) {
    Value *args = ARENA_ARRAY(encoder->arena, Value, box->args.count);
    int varying = -1;
    for (int i = 0; i < box->args.count; i++) {
        if (box->args.items[i].constant)
            args[i] = *box->args.items[i].constant;
        else if (varying >= 0)
            return;
        else
            varying = i;
    }
    if (varying < 0)
        return;
    Type type = argument_type(box, varying);
    LIST_FOREACH (value, known)
        if (type_adopt(encoder->arena, &type, *value, &args[varying]) &&
            args[varying].kind == value->kind)
            black_box_learn(encoder, box->call, args);
}

static void learn_at_model(Encoder *encoder, const Prover *prover, const BlackBox *box) {
    Value *args = ARENA_ARRAY(encoder->arena, Value, box->args.count);
    for (int i = 0; i < box->args.count; i++) {
        Type type = argument_type(box, i);
        if (!read_symbol(encoder, prover, box->args.items[i], type.kind, &args[i], &(double){0}) ||
            !type_admits(&type, args[i]))
            return;
    }
    black_box_learn(encoder, box->call, args);
}

bool model_refute(Encoder *encoder, const Prover *prover) {
    if (assert_broken_definitions(encoder, prover))
        return true;
    int facts = encoder->facts.count;
    g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
    for (int i = 0, count = encoder->boxes.count; i < count && encoder_goes_on(encoder); i++) {
        BlackBox box = encoder->boxes.items[i];
        if (!encoder->pool_learnt && g_hash_table_add(calls, (void *)box.call))
            learn_known_values(encoder, &box, encoder->pool);
        if (!encoder->pool_learnt)
            black_box_bracket(encoder, &box);
        learn_at_model(encoder, prover, &box);
    }
    encoder->pool_learnt = true;
    doubles_learn(encoder, prover);
    return encoder->facts.count > facts;
}

Term model_exclusion(Encoder *encoder, const Prover *prover) {
    Terms *terms = encoder->terms;
    TermList changes = {0};
    LIST_FOREACH (table, encoder->schema->used) {
        LIST_FOREACH (row, encoder->tables[(*table)->slot].rows) {
            bool present = prover_truth(prover, row->present);
            LIST_PUSH(encoder->arena, &changes,
                      present ? term_not(terms, row->present) : row->present);
            for (int i = 0; present && i < (*table)->columns.count; i++) {
                Symbol cell = row->records[0]->cells[i];
                bool null = prover_truth(prover, cell.null);
                const char *digits = prover_numeral(prover, cell.term);
                Term kept = null || !digits
                                ? terms->yes
                                : term_equal(terms, cell.term, term_real(terms, digits));
                if ((*table)->columns.items[i].queried)
                    LIST_PUSH(encoder->arena, &changes,
                              null ? term_not(terms, cell.null)
                                   : term_implies(terms, kept, cell.null));
            }
        }
    }
    return term_any(terms, changes);
}

static Term is_from_pool(Encoder *encoder, const Type *type, Symbol cell) {
    TermList options = {0};
    for (int n = 0; n < encoder->rows + 1 + encoder->pool.count; n++) {
        Value value = n < encoder->pool.count ? encoder->pool.items[n] : value_null();
        if (n >= encoder->pool.count)
            type_sample(encoder->arena, type, n - encoder->pool.count, &value);
        if (value.kind >= VALUE_TEXT && type_admits(type, value))
            LIST_PUSH(encoder->arena, &options,
                      symbol_equal(encoder, cell, symbol_constant(encoder, value)));
    }
    return term_any(encoder->terms, options);
}

static Term is_plain(Encoder *encoder, const Type *type, Symbol cell, Plainness plainness) {
    Terms *terms = encoder->terms;
    if (type_is_calendar(type->kind) && !plainness.dates_from_pool) {
        Term half_seconds = term_multiply(terms, term_integer(terms, TICKS_A_DAY * 2), cell.term);
        return type->kind == TYPE_DATE ? terms->yes : term_has_scale(terms, half_seconds, 0);
    }
    if (type->labels.count > 0)
        return terms->yes;
    Term number =
        term_between(terms, term_integer(terms, MAX(type->lowest, -plainness.largest)), cell.term,
                     term_integer(terms, MIN(type->highest, plainness.largest)));
    if (cell.term->sort == SORT_REAL && cell.text != terms->yes)
        number = term_and(terms, number,
                          term_has_scale(terms, cell.term,
                                         type->scale < 0 ? plainness.decimals
                                                         : MIN(type->scale, plainness.decimals)));
    return cell.text == terms->no
               ? number
               : term_if(terms, cell.text, is_from_pool(encoder, type, cell), number);
}

Term tables_are_plain(Encoder *encoder, Plainness plainness) {
    TermList rules = {0};
    LIST_PUSH(encoder->arena, &rules, encoder->usual_zone);
    LIST_PUSH(encoder->arena, &rules, encoder->usual_clock);
    LIST_FOREACH (table, encoder->schema->used) {
        LIST_FOREACH (row, encoder->tables[(*table)->slot].rows) {
            for (int i = 0; i < (*table)->columns.count; i++) {
                const Column *column = &(*table)->columns.items[i];
                if (column_matters(column) && !column->generated)
                    LIST_PUSH(encoder->arena, &rules,
                              term_implies(encoder->terms, row->present,
                                           is_plain(encoder, &column->type,
                                                    row->records[0]->cells[i], plainness)));
            }
        }
    }
    return term_all(encoder->terms, rules);
}
