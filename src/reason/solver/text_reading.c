#include "reason/solver/text_reading.h"

#include "sql/function/traits.h"

typedef struct {
    Encoder *encoder;
    Arena *arena;
    const Dialect *dialect;
    TextReadingList readings;
    GHashTable *places; /* from a text's term to the index of its READING_PLACE, plus one */
} Reader;

/* A box with one argument that is unknown, and that is plain text. */
typedef struct {
    const BlackBox *box;
    const char *function;
    const Value **constants;
    int unknown;
} TextCall;

static Term is_text(Reader *reader, Symbol value, const Type *type) {
    Encoder *encoder = reader->encoder;
    Terms *terms = encoder->terms;
    Term text = term_and(terms, term_not(terms, value.null), value.text);
    Symbol least_blob = symbol_constant(encoder, value_blob("", 0));
    return type->kind == TYPE_TEXT ? text
                                   : term_and(terms, text, symbol_less(encoder, value, least_blob));
}

static void add_reading(Reader *reader, TextReading reading, const char *test) {
    g_autoptr(GString) name = g_string_new(NULL);
    LIST_FOREACH (step, reading.steps)
        g_string_append_printf(name, "%s, ", step->name);
    reading.name = arena_printf(reader->arena, "%s%s", name->str, test);
    LIST_PUSH(reader->arena, &reader->readings, reading);
    if (reading.kind == READING_PLACE)
        g_hash_table_insert(reader->places, reading.value, GINT_TO_POINTER(reader->readings.count));
}

/* The start of a reading of the call's result: the way from a root to its argument. */
static TextReading begin_reading(Reader *reader, const TextCall *call, ReadingKind kind) {
    Terms *terms = reader->encoder->terms;
    Symbol argument = call->box->args.items[call->unknown];
    Term defined = is_text(reader, argument, &call->box->call->arg_types[call->unknown]);
    if (!g_hash_table_contains(reader->places, argument.term))
        add_reading(reader,
                    (TextReading){READING_PLACE, argument.term, .defined = defined, argument.term},
                    "place");
    int index = GPOINTER_TO_INT(g_hash_table_lookup(reader->places, argument.term)) - 1;
    g_assert(reader->readings.items);
    TextReading reading = reader->readings.items[index];
    LIST_KEEP(reader->arena, &reading.steps);
    reading.kind = kind;
    reading.value = call->box->result.term;
    reading.defined = term_and(terms, reading.defined, defined);
    return reading;
}

static const char *ascii_argument(const TextCall *call, int index) {
    const Value *constant = call->constants[index];
    return constant && constant->kind == VALUE_TEXT && g_str_is_ascii(constant->bytes)
               ? constant->bytes
               : NULL;
}

/* How LIKE compares characters, as apply_like has it. False if that cannot be told here. */
static bool fold_for_like(Reader *reader, const Expr *call, TextReading *reading) {
    Encoder *encoder = reader->encoder;
    reading->collation = COLLATION_NOCASE;
    if (dialect_has(reader->dialect, LIKE_IGNORES_ASCII_CASE))
        return true;
    encoder->minds_collation |=
        collation_is_setting(call->compares_by) && !(call->compares_by & COLLATION_EXACT);
    reading->collation = call->compares_by & COLLATION_EXACT
                             ? COLLATION_BINARY
                             : collation_of_equality(collation_resolve(
                                   call->compares_by, encoder->settings.collation->collation));
    if (collation_method(reading->collation) != COLLATION_BINARY)
        LIST_PUSH(reader->arena, &reading->steps,
                  (TextStep){STEP_KEEP, arena_printf(reader->arena, "as by %u", reading->collation),
                             dialect_has(reader->dialect, SEARCH_FOLLOWS_COLLATION)
                                 ? FOREIGN_TO_ANY_CHARACTER
                                 : FOREIGN_TO_ANY_TEXT});
    return collation_is_available(reading->collation);
}

/* ILIKE is LIKE on both texts in lower case. */
static bool fold_for_ilike(Reader *reader, const Expr *call, TextReading *reading) {
    TextStep lower = {0};
    if (!text_step_of_case(reader->arena, reader->dialect, STEP_LOWER, call->compares_by, &lower))
        return false;
    LIST_PUSH(reader->arena, &reading->steps, lower);
    LIST_FOREACH (piece, reading->pattern)
        piece->literal = g_ascii_tolower(piece->literal);
    return true;
}

static void read_pattern(Reader *reader, const TextCall *call) {
    const Expr *expr = call->box->call;
    const char *text = ascii_argument(call, 1);
    PatternSyntax syntax = {0};
    Pattern pattern = {0};
    if (call->unknown != 0 || !text || !pattern_syntax_of(reader->dialect, expr, &syntax) ||
        g_ascii_isalpha(syntax.escape) || !pattern_parse(reader->arena, text, syntax, &pattern))
        return;
    TextReading reading = begin_reading(reader, call, READING_MATCH);
    reading.pattern = pattern;
    if (syntax.is_glob ||
        (strcmp(call->function, "op like") == 0 && fold_for_like(reader, expr, &reading)) ||
        (strcmp(call->function, "op ilike") == 0 && fold_for_ilike(reader, expr, &reading)))
        add_reading(reader, reading,
                    arena_printf(reader->arena, "%s %d %u %s", call->function, syntax.escape,
                                 reading.collation, text));
}

static void read_search(Reader *reader, const TextCall *call, int needle, bool anywhere) {
    const char *text = call->box->args.count == 2 ? ascii_argument(call, needle) : NULL;
    Collation collation = collation_of_equality(call->box->call->compares_by);
    if (!text || !*text || collation_method(collation) != COLLATION_BINARY)
        return;
    TextReading reading = begin_reading(reader, call, READING_MATCH);
    Terms *terms = reader->encoder->terms;
    encoder_assert(reader->encoder,
                   term_implies(terms, reading.defined,
                                term_at_most(terms, term_integer(terms, 0), reading.value)));
    reading.pattern = pattern_around(reader->arena, anywhere, text, true);
    add_reading(reader, reading, arena_printf(reader->arena, "%s %s", call->function, text));
}

static void read_length(Reader *reader, const TextCall *call, bool in_bytes) {
    TextReading reading = begin_reading(reader, call, READING_LENGTH);
    if (in_bytes)
        LIST_PUSH(reader->arena, &reading.steps,
                  (TextStep){STEP_KEEP, "bytes", FOREIGN_TO_ANY_TEXT});
    add_reading(reader, reading, "length");
}

static void read_step(Reader *reader, const TextCall *call) {
    TextStep step = {0};
    if (!text_step_of_call(reader->arena, reader->dialect, call->box->call, call->constants, &step))
        return;
    TextReading reading = begin_reading(reader, call, READING_PLACE);
    LIST_PUSH(reader->arena, &reading.steps, step);
    /* With these constants it cannot fail. */
    encoder_assert(reader->encoder,
                   term_implies(reader->encoder->terms, reading.defined,
                                is_text(reader, call->box->result, &call->box->call->type)));
    add_reading(reader, reading, "place");
}

static void read_call(Reader *reader, const TextCall *call) {
    const Function *function = call->box->call->function;
    const char *name = function->name;
    if (function->operation == OPERATION_PATTERN)
        read_pattern(reader, call);
    else if (strcmp(name, "instr") == 0 || strcmp(name, "strpos") == 0)
        read_search(reader, call, 1, true);
    else if (strcmp(name, "position") == 0)
        read_search(reader, call, 0, true);
    else if (strcmp(name, "starts_with") == 0)
        read_search(reader, call, 1, false);
    else if (strcmp(name, "char_length") == 0 || strcmp(name, "character_length") == 0)
        read_length(reader, call, false);
    else if (strcmp(name, "length") == 0 || strcmp(name, "octet_length") == 0)
        read_length(reader, call,
                    function->apply == function_find(reader->dialect, "octet_length", 1)->apply);
    else
        read_step(reader, call);
}

/* Other types have a form of their own as text, as CHAR has its padding. */
static bool is_plain_text(const Type *type) {
    return (type->kind == TYPE_TEXT || type->kind == TYPE_ANY) && !type->padded;
}

static void read_box(Reader *reader, const BlackBox *box) {
    TextCall call = {box, box->call->function->name,
                     ARENA_ARRAY(reader->arena, const Value *, box->args.count), -1};
    for (int i = 0; i < box->args.count; i++) {
        const Value *constant = call.constants[i] = box->args.items[i].constant;
        bool is_count = constant && constant->kind == VALUE_INTEGER;
        if ((!constant && call.unknown >= 0) ||
            (!is_count && !is_plain_text(&box->call->arg_types[i])))
            return;
        call.unknown = constant ? call.unknown : i;
    }
    if (call.unknown >= 0 && box->call->args.items)
        read_call(reader, &call);
}

/* A text that is only compared needs no automaton, so this adds no root. */
static void read_key(Reader *reader, const BlackBox *box) {
    if (strcmp(box->call->function->name, "collation key") != 0 ||
        !g_hash_table_contains(reader->places, box->args.items[0].term))
        return;
    TextReading reading = begin_reading(reader, &(TextCall){box}, READING_KEY);
    reading.collation =
        collation_resolve(box->call->compares_by, reader->encoder->settings.collation->collation);
    if (collation_is_available(reading.collation))
        add_reading(reader, reading, "key");
}

static void read_limits(Reader *reader, const Table *table) {
    Encoder *encoder = reader->encoder;
    LIST_FOREACH (row, encoder->tables[table->slot].rows) {
        for (int i = 0; i < table->columns.count; i++) {
            const Column *column = &table->columns.items[i];
            Symbol cell = row->records[0]->cells[i];
            if (column->type.kind == TYPE_TEXT && column->type.length > 0 && !column->generated &&
                g_hash_table_contains(reader->places, cell.term))
                add_reading(reader,
                            (TextReading){READING_LIMIT, cell.term,
                                          .defined = term_and(encoder->terms, row->present,
                                                              is_text(reader, cell, &column->type)),
                                          .limit = column->type.length},
                            arena_printf(reader->arena, "limit %d", column->type.length));
        }
    }
}

TextReadingList text_readings_of(Encoder *encoder) {
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    Reader reader = {encoder, encoder->arena, encoder->schema->dialect, .places = places};
    /* A box comes after those that make its arguments. */
    LIST_FOREACH (box, encoder->boxes)
        read_box(&reader, box);
    LIST_FOREACH (box, encoder->boxes)
        read_key(&reader, box);
    LIST_FOREACH (table, encoder->schema->used)
        read_limits(&reader, *table);
    return reader.readings;
}
