/* UUIDs, arrays, documents and intervals as arguments and results, and PostgreSQL's casts of them.
 */
#include "base/language.h"
#include "sql/function/structured.h"

SignatureStatus check_typed(Signature *signature) {
    signature->result = signature->target ? signature->target->kind : TYPE_NULL;
    return signature->target ? SIGNATURE_VALID : SIGNATURE_UNMODELLED;
}

ValueList array_argument(Call *call, int index) {
    ValueList elements = {0};
    if (value_is_null(call->args[index]) ||
        array_read(call->arena, call->types[index].element, call->args[index].bytes, &elements))
        return elements;
    call_unsure(call, N_("only an array of one dimension that starts at 1 is modelled"));
    return (ValueList){0};
}

Document *document_argument(Call *call, int index) {
    Value text = call->args[index];
    Document *document = NULL;
    if (text.kind == VALUE_TEXT && strlen(text.bytes) == (size_t)text.length &&
        document_parse(call->arena, text.bytes, &document) == PARSE_DONE)
        return document;
    call_unsure(call, N_("versions differ on what they take for JSON"));
    return document_new(call->arena, DOCUMENT_NULL, "null");
}

Interval interval_argument(Call *call, int index) {
    Interval interval = {0};
    if (!interval_parse(call->args[index].bytes, &interval))
        call_unsure(call, N_("an interval is spelt in a way that is not modelled"));
    return interval;
}

CallStatus yield_written(Call *call, const char *text) {
    return text ? yield_bytes(call, text, strlen(text))
                : call_unsure(call, N_("the digits of a number inside a value are not modelled"));
}

CallStatus yield_array(Call *call, ValueList elements) {
    return yield_written(call, array_write(call->arena, call->type->element, elements));
}

CallStatus yield_document(Call *call, const Document *document) {
    Structure structure = call->type->structure;
    DocumentLayout layout = call->type->kind != TYPE_OPAQUE ? LAYOUT_COMPACT
                            : structure == STRUCTURE_JSON   ? LAYOUT_WRITTEN
                                                            : LAYOUT_NORMAL;
    return document ? yield_written(call, document_write(call->arena, document, layout))
                    : yield(call, value_null());
}

CallStatus yield_interval(Call *call, Interval interval) {
    return interval_in_range(interval) ? yield_written(call, interval_format(call->arena, interval))
                                       : call_unsure(call, N_("an interval is too long"));
}

Value cast_part(Call *call, Value value, const Type *from, const Type *to) {
    Call part = {call->arena, call->dialect, &value,       from,
                 1,           .type = to,    .target = to, .settings = call->settings};
    function_call(function_find(call->dialect, "op cast", 1), &part);
    call->settings_read |= part.settings_read;
    if (part.status == CALL_FAILS)
        call_fails(call, part.failure, part.problem);
    else if (part.status == CALL_UNSURE)
        call_unsure(call, part.problem);
    return part.result;
}

/* Casts */

static bool is_plain_text(const Type *type) {
    return type->kind == TYPE_TEXT && type->labels.count == 0;
}

static bool casts_elements(const Type *from, const Type *to) {
    if (from->structure || to->structure)
        return check_structured_cast(from, to) == SIGNATURE_VALID;
    if (is_plain_text(from) || is_plain_text(to))
        return from->kind == to->kind || (from->kind != TYPE_BLOB && !from->zoned);
    bool are_numbers = type_is_number(from->kind) && type_is_number(to->kind) &&
                       MIN(from->kind, to->kind) != TYPE_BOOLEAN;
    return are_numbers || (type_is_calendar(from->kind) && type_is_calendar(to->kind)) ||
           (from->kind == to->kind && types_are_akin(from, to));
}

SignatureStatus check_structured_cast(const Type *from, const Type *to) {
    bool is_modelled = from->kind == TYPE_NULL || is_plain_text(from) ||
                       from->structure == to->structure ||
                       (type_is_document(from) && type_is_document(to)) ||
                       (from->structure == STRUCTURE_JSONB && type_is_number(to->kind));
    if (to->structure == STRUCTURE_BITS)
        is_modelled = from->kind == TYPE_NULL || from->kind == TYPE_INTEGER ||
                      is_plain_text(from) || types_are_akin(from, to);
    if (type_is_array(from) && type_is_array(to))
        is_modelled = casts_elements(from->element, to->element);
    /* The text of an instant is in the session's time zone. */
    if (is_plain_text(to))
        is_modelled = !type_is_array(from) || !from->element->zoned;
    return is_modelled ? SIGNATURE_VALID : SIGNATURE_UNMODELLED;
}

static CallStatus refuse_text(Call *call, ParseStatus status, const char *problem) {
    return status == PARSE_INVALID
               ? call_fails(call, ERROR_BAD_VALUE, problem)
               : call_unsure(call, N_("this spelling of a value is not modelled"));
}

/* A cast cuts an element that is too long, and an assignment refuses it. */
static Value cast_element(Call *call, Value value, const Type *from) {
    const Type *to = call->type->element;
    if (to->kind == TYPE_TEXT && to->length > 0 && value.kind == VALUE_TEXT &&
        g_utf8_strlen(value.bytes, -1) > to->length)
        call_unsure(call, N_("an element is too long for its array"));
    return cast_part(call, value, from, to);
}

static CallStatus cast_to_array(Call *call) {
    const Type text = type_plain(TYPE_TEXT);
    bool from_array = type_is_array(call->types);
    ValueList elements = from_array ? array_argument(call, 0) : (ValueList){0};
    TextList items = {0};
    ParseStatus status =
        from_array ? PARSE_DONE : array_split(call->arena, text_argument(call, 0), &items);
    if (status != PARSE_DONE)
        return refuse_text(call, status, N_("text does not spell an array"));
    LIST_FOREACH (item, items)
        LIST_PUSH(call->arena, &elements, *item ? value_text(*item) : value_null());
    LIST_FOREACH (element, elements)
        *element = cast_element(call, *element, from_array ? call->types->element : &text);
    return yield_array(call, elements);
}

static CallStatus cast_to_document(Call *call) {
    const char *text = text_argument(call, 0);
    Document *document = NULL;
    ParseStatus status = document_parse(call->arena, text, &document);
    if (status != PARSE_DONE)
        return refuse_text(call, status, N_("text does not spell JSON"));
    return call->type->structure == STRUCTURE_JSON ? yield(call, value_text(text))
                                                   : yield_document(call, document);
}

static CallStatus cast_from_document(Call *call) {
    const Type text = type_plain(TYPE_TEXT), decimal = type_plain(TYPE_DECIMAL);
    const Document *scalar = document_argument(call, 0);
    bool wants_truth = call->type->kind == TYPE_BOOLEAN;
    if (scalar->kind == DOCUMENT_NULL)
        return call_unsure(call, N_("versions differ on a cast of JSON's null"));
    if (scalar->kind != (wants_truth ? DOCUMENT_BOOLEAN : DOCUMENT_NUMBER))
        return call_fails(call, ERROR_BAD_JSON_KEY,
                          N_("a JSON value is of another kind than the cast's"));
    if (wants_truth)
        return yield(call, value_integer(*scalar->text == 't'));
    Value number = cast_part(call, value_text(scalar->text), &text, &decimal);
    return yield(call, cast_part(call, number, &decimal, call->type));
}

/* An integer gives its lowest bits. Text of another length is cut or refused, by the place. */
static CallStatus cast_to_bits(Call *call) {
    Value value = call->args[0];
    int length = call->type->length;
    if (value.kind != VALUE_INTEGER)
        return structure_admits(call->type, value.bytes)
                   ? yield(call, value)
                   : call_unsure(call, N_("this spelling of bits is not modelled"));
    char *bits = arena_alloc(call->arena, (size_t)length + 1);
    for (int i = 0; i < length; i++)
        bits[i] = (char)('0' + (value.integer >> MIN(length - 1 - i, 63) & 1));
    return yield(call, value_text(bits));
}

CallStatus apply_structured_cast(Call *call) {
    const Type text = type_plain(TYPE_TEXT);
    if (call->type->kind == TYPE_TEXT)
        return yield(call, cast_part(call, call->args[0], &text, call->type));
    if (call->type->structure == STRUCTURE_BITS)
        return cast_to_bits(call);
    if (type_is_array(call->type))
        return cast_to_array(call);
    if (type_is_document(call->type))
        return cast_to_document(call);
    if (call->type->structure == STRUCTURE_INTERVAL)
        return yield_interval(call, interval_argument(call, 0));
    if (call->type->structure != STRUCTURE_UUID)
        return cast_from_document(call);
    const char *uuid = uuid_respell(call->arena, text_argument(call, 0));
    return uuid ? yield(call, value_text(uuid))
                : call_fails(call, ERROR_BAD_VALUE, N_("text does not spell a uuid"));
}
