/* The unknown database: a fixed number of optional rows in each table, and the schema's rules. */
#include "reason/solver/encoder.h"

/* Wider ranges would only slow most proofs, so they wait until a model breaks one. */
static const int64_t WIDEST_RANGE = 1 << 24;

static Term within(Encoder *encoder, Term value, int64_t low, int64_t high) {
    Terms *terms = encoder->terms;
    return term_between(terms, term_integer(terms, low), value, term_integer(terms, high));
}

Term term_is_off_calendar(Encoder *encoder, Term point) {
    Terms *terms = encoder->terms;
    return term_or(terms, term_less(terms, point, term_integer(terms, CALENDAR_FIRST_DAY)),
                   term_at_most(terms, term_integer(terms, CALENDAR_LAST_DAY + 1), point));
}

/* Past the calendar's ends PostgreSQL has more years and then infinity, and MySQL a zero date. */
static Term is_special_date(Encoder *encoder, const Column *column, Symbol cell) {
    const Type *type = &column->type;
    if (!type->specials || !column->queried || !encoder_is_strict(encoder))
        return encoder->terms->no;
    if (type->specials & HOLDS_ZERO_DATE)
        return symbol_equal(encoder, cell, symbol_constant(encoder, type_zero_date(type->kind)));
    return term_is_off_calendar(encoder, cell.term);
}

static Term is_special_number(Encoder *encoder, const Type *type, Symbol cell) {
    Term is = symbol_equal(encoder, cell, symbol_special(encoder, SPECIAL_NAN));
    for (int sign = -1; sign <= 1 && (type->specials & HOLDS_INFINITY); sign += 2)
        is =
            term_or(encoder->terms, is, symbol_equal(encoder, cell, symbol_special(encoder, sign)));
    return is;
}

static Term is_among(Encoder *encoder, Symbol cell, TextList labels) {
    TermList options = {0};
    LIST_FOREACH (label, labels)
        LIST_PUSH(encoder->arena, &options,
                  symbol_equal(encoder, cell, symbol_constant(encoder, value_text(*label))));
    return term_any(encoder->terms, options);
}

static Term fits_type(Encoder *encoder, const Column *column, Symbol cell, const char *name) {
    Terms *terms = encoder->terms;
    const Type *type = &column->type;
    if (type->labels.count > 0 && type->kind != TYPE_OPAQUE)
        return is_among(encoder, cell, type->labels);
    if (type->kind == TYPE_INTEGER) {
        Term low = term_at_most(terms, term_integer(terms, type->lowest), cell.term);
        if (type->numeral == NUMERAL_YEAR)
            low = term_or(terms, low, within(encoder, cell.term, 0, 0));
        Term high = term_at_most(terms, cell.term, term_integer(terms, type->highest));
        return term_and(terms, type->lowest < -WIDEST_RANGE ? terms->yes : low,
                        type->highest > WIDEST_RANGE ? terms->yes : high);
    }
    if (type_is_calendar(type->kind)) {
        Term day = term_variable(terms, SORT_INT, "%s", name);
        Term tick = type->kind == TYPE_DATE ? term_integer(terms, 1)
                                            : term_variable(terms, SORT_INT, "%s tick", name);
        return term_or(terms, is_special_date(encoder, column, cell),
                       term_and(terms, within(encoder, day, type->lowest, type->highest),
                                within(encoder, tick, 1, SECONDS_A_DAY)));
    }
    if (type_is_number(type->kind))
        return cell.text == terms->no
                   ? terms->yes
                   : term_implies(terms, cell.text, is_special_number(encoder, type, cell));
    Term least_text = symbol_constant(encoder, value_text("")).term;
    Term least_blob = symbol_constant(encoder, value_blob("", 0)).term;
    Term is_blob = term_at_most(terms, least_blob, cell.term);
    if (type->kind == TYPE_BLOB)
        return is_blob;
    return term_implies(terms, cell.text,
                        term_and(terms, term_at_most(terms, least_text, cell.term),
                                 type->kind == TYPE_ANY ? terms->yes : term_not(terms, is_blob)));
}

/* A range that is so wide seldom matters. */
static void define_range(Encoder *encoder, const Type *type, Symbol cell, Term present) {
    Terms *terms = encoder->terms;
    Term outside = term_overflows(encoder, cell.term, type);
    if (type->numeral == NUMERAL_YEAR)
        return;
    if (type->kind == TYPE_DECIMAL && type->lowest == 0)
        outside = term_or(terms, outside, term_less(terms, cell.term, term_integer(terms, 0)));
    Term fits = term_implies(terms, present, term_or(terms, cell.text, term_not(terms, outside)));
    encoder_define(encoder, COST_LINEAR, fits, fits);
}

static Symbol encode_cell(Encoder *encoder, const Table *table, const Column *column, int row,
                          Term present) {
    Terms *terms = encoder->terms;
    const Type *type = &column->type;
    const char *name =
        arena_printf(encoder->arena, "%s%s%s[%d].%s", table->definition->qualifier ?: "",
                     table->definition->qualifier ? "." : "", table->name, row + 1, column->name);
    Symbol cell = symbol_unknown(encoder, type->kind, name, (TermList){0});
    if (column->not_null)
        cell.null = terms->no;
    if (type_is_number(type->kind) &&
        !((type->specials & HOLDS_NAN) && column->queried && encoder_is_strict(encoder)))
        cell.text = terms->no;
    if (type->kind == TYPE_DECIMAL)
        cell.unbounded = type->specials & HOLDS_INFINITY;
    encoder_assert(encoder, term_implies(terms, present, fits_type(encoder, column, cell, name)));

    if (type->kind == TYPE_INTEGER || type->kind == TYPE_DECIMAL)
        define_range(encoder, type, cell, present);
    if (type->kind == TYPE_DATETIME && type->scale != 0 && column->queried &&
        encoder_is_strict(encoder)) {
        Term fraction = term_variable(terms, SORT_REAL, "%s fraction", name);
        encoder_assert(encoder,
                       term_and(terms, term_at_most(terms, term_integer(terms, 0), fraction),
                                term_less(terms, fraction, term_double(terms, 1.0 / TICKS_A_DAY))));
        cell.term = term_add(terms, cell.term, fraction);
    }

    /* SQLite stores a whole number in a NUMERIC column as an integer. */
    if (type->kind == TYPE_NUMBER) {
        cell.whole = term_apply(terms, "is whole", SORT_BOOL, (TermList){&cell.term, 1});
        encoder_define(
            encoder, COST_ROUNDING, cell.whole,
            term_equal(terms, cell.whole,
                       term_and(terms, term_has_scale(terms, cell.term, 0),
                                term_not(terms, term_overflows(encoder, cell.term, type)))));
    } else if (type->kind == TYPE_ANY) {
        encoder_define(encoder, COST_ROUNDING, cell.whole,
                       term_implies(terms, cell.whole, term_has_scale(terms, cell.term, 0)));
    }
    if (type->scale >= 0 &&
        (type->kind == TYPE_DECIMAL || (type->kind == TYPE_REAL && !encoder->strict)))
        encoder_define(encoder, COST_ROUNDING, cell.term,
                       term_has_scale(terms, cell.term, type->scale));
    return cell;
}

/* Whether the column holds the very value of its parent's only key. */
static bool is_exact_reference(const ForeignKey *key) {
    const Expr *value = key->values.items[0];
    const Expr *target = key->parent->row->columns.items[key->parent_columns.items[0]];
    IntList primary = key->parent->primary_key;
    return key->columns.count == 1 && primary.count == 1 && primary.items[0] == target->column &&
           value->kind == EXPR_COLUMN && value->type.kind == target->type.kind &&
           value->type.kind != TYPE_ANY && expr_collation(target) == COLLATION_BINARY;
}

static void encode_row(Encoder *encoder, const Table *table, SymbolicRelation *relation) {
    Terms *terms = encoder->terms;
    int row = relation->rows.count;
    Term present = table == encoder->schema->parameters
                       ? terms->yes
                       : term_variable(terms, SORT_BOOL, "%s.%d[%d] is there", table->name,
                                       table->slot, row + 1);
    if (row > 0)
        encoder_assert(encoder,
                       term_implies(terms, present, relation->rows.items[row - 1].present));
    SymbolList cells = symbols_null(encoder, table->columns.count);
    for (int i = 0; i < cells.count; i++)
        if (column_matters(&table->columns.items[i]) && !table->columns.items[i].generated)
            cells.items[i] = encode_cell(encoder, table, &table->columns.items[i], row, present);
    LIST_FOREACH (key, table->foreign_keys)
        if (is_exact_reference(key))
            cells.items[key->columns.items[0]].refers = key;
    relation_add_cells(encoder, relation, present, cells);
    relation_load(encoder, relation, &relation->rows.items[row], terms->yes);
    for (int i = 0; i < cells.count; i++) {
        const Column *column = &table->columns.items[i];
        if (column->generated)
            cells.items[i] = encode_expr(encoder, column->generated);
        if (column->generated && column->not_null)
            encoder_assert(encoder,
                           term_implies(terms, present, term_not(terms, cells.items[i].null)));
    }
    LIST_FOREACH (check, table->checks)
        encoder_assert(
            encoder,
            term_implies(terms, present,
                         term_not(terms, symbol_is_false(encoder, encode_expr(encoder, *check)))));
}

static bool is_never_null(const Table *table, const Key *key) {
    LIST_FOREACH (column, key->columns)
        if (!table->columns.items[*column].not_null || table->columns.items[*column].generated)
            return false;
    return key->columns.count > 0;
}

static Term precedes(Encoder *encoder, SymbolList a, SymbolList b) {
    Terms *terms = encoder->terms;
    Term less = terms->no;
    for (int i = a.count - 1; i >= 0; i--)
        less = term_or(terms, symbol_less(encoder, a.items[i], b.items[i]),
                       term_and(terms, symbol_equal(encoder, a.items[i], b.items[i]), less));
    return less;
}

/* The order of rows means nothing, so Z3 need look at only one: that of a key. */
static void sort_rows(Encoder *encoder, const SymbolicRelation *relation, const Key *key) {
    Terms *terms = encoder->terms;
    const SymbolList *keys = relation_map(encoder, relation, key->parts, encode_keys);
    /* If a lone column has room above, absent rows can ascend too, and then comparisons fold. */
    TypeKind type = key->parts.items[0]->type.kind;
    bool chains = key->parts.count == 1 && type != TYPE_BOOLEAN && type != TYPE_ANY &&
                  expr_collation(key->parts.items[0]) == COLLATION_BINARY;
    TermList chain = {0};
    for (int i = 0; i < relation->rows.count; i++) {
        LIST_PUSH(encoder->arena, &chain, keys[i].items[0].term);
        /* The chain of an earlier question would fold away the facts that justify it. */
        keys[i].items[0].term->chain = 0;
        if (i > 0)
            encoder_assert(
                encoder, term_implies(terms, chains ? terms->yes : relation->rows.items[i].present,
                                      precedes(encoder, keys[i - 1], keys[i])));
    }
    if (chains)
        terms_chain(terms, chain);
}

static void encode_key(Encoder *encoder, const SymbolicRelation *relation, const Key *key) {
    Terms *terms = encoder->terms;
    const SymbolList *keys = relation_map(encoder, relation, key->parts, encode_keys);
    Term *counts = ARENA_ARRAY(encoder->arena, Term, relation->rows.count);
    for (int i = 0; i < relation->rows.count && encoder_goes_on(encoder); i++) {
        relation_load(encoder, relation, &relation->rows.items[i], terms->yes);
        counts[i] =
            term_and(terms, relation->rows.items[i].present, encode_holds(encoder, key->condition));
        for (int part = 0; !key->nulls_collide && part < keys[i].count; part++)
            counts[i] = term_and(terms, counts[i], term_not(terms, keys[i].items[part].null));
        for (int j = 0; j < i; j++)
            encoder_assert(encoder,
                           term_implies(terms, term_and(terms, counts[i], counts[j]),
                                        term_not(terms, symbols_same(encoder, keys[i], keys[j]))));
    }
}

static Term has_parent(Encoder *encoder, const ForeignKey *key, SymbolList values) {
    Terms *terms = encoder->terms;
    TermList options = {0};
    LIST_FOREACH (parent, encoder->tables[key->parent->slot].rows) {
        Term matches = parent->present;
        for (int i = 0; i < values.count; i++) {
            int column = key->parent_columns.items[i];
            Collation collation = expr_collation(key->parent->row->columns.items[column]);
            matches =
                term_and(terms, matches,
                         symbol_same(encoder, symbol_collated(encoder, values.items[i], collation),
                                     symbol_collated(
                                         encoder, record_cell(encoder, parent->records[0], column),
                                         collation)));
        }
        LIST_PUSH(encoder->arena, &options, matches);
    }
    return term_any(terms, options);
}

static void encode_foreign_key(Encoder *encoder, const SymbolicRelation *relation,
                               const ForeignKey *key) {
    Terms *terms = encoder->terms;
    const SymbolList *values = relation_map(encoder, relation, key->values, encode_exprs);
    for (int i = 0; i < relation->rows.count && encoder_goes_on(encoder); i++) {
        TermList nulls = {0};
        LIST_FOREACH (value, values[i])
            LIST_PUSH(encoder->arena, &nulls, value->null);
        Term exempt = (key->match_full ? term_all : term_any)(terms, nulls);
        Term refers = term_and(terms, term_not(terms, term_any(terms, nulls)),
                               has_parent(encoder, key, values[i]));
        encoder_assert(encoder, term_implies(terms, relation->rows.items[i].present,
                                             term_or(terms, exempt, refers)));
    }
}

void encode_tables(Encoder *encoder) {
    const Schema *schema = encoder->schema;
    encoder->tables = ARENA_ARRAY(encoder->arena, SymbolicRelation, schema->used.count);
    LIST_FOREACH (table, schema->used) {
        SymbolicRelation *relation = &encoder->tables[(*table)->slot];
        relation->sources = (*table)->row->sources;
        while (relation->rows.count < (*table == schema->parameters ? 1 : encoder->rows))
            encode_row(encoder, *table, relation);
        encoder->guard = encoder->terms->yes;
        const Key *sorting = NULL;
        LIST_FOREACH (key, (*table)->keys)
            if (is_never_null(*table, key) &&
                (!sorting || key->columns.items == (*table)->primary_key.items))
                sorting = key;
        if (sorting)
            sort_rows(encoder, relation, sorting);
        LIST_FOREACH (key, (*table)->keys)
            encode_key(encoder, relation, key);
    }
    encoder->guard = encoder->terms->yes;
    LIST_FOREACH (table, schema->used)
        LIST_FOREACH (key, (*table)->foreign_keys)
            encode_foreign_key(encoder, &encoder->tables[(*table)->slot], key);
}
