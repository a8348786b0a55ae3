/* Making JSON of SQL's values, in every dialect. */
#include "base/language.h"
#include "sql/function/moment.h"
#include "sql/function/structured.h"

static const char *json_of(Call *call, Value value, const Type *type);

/* 2024-03-05T14:30:00+00:00 */
static const char *iso_moment(Call *call, Value value, const Type *type) {
    char *text = arena_strdup(call->arena, coerce_text(call, value, type).bytes);
    bool lacks_minutes = type->zoned && strchr(text, ' ') && text[strlen(text) - 3] != ':';
    return arena_printf(call->arena, "%s%s", g_strdelimit(text, " ", 'T'),
                        lacks_minutes ? ":00" : "");
}

static const char *json_of_array(Call *call, Value array, const Type *element) {
    ValueList elements = {0};
    TextList parts = {0};
    if (!array_read(call->arena, element, array.bytes, &elements))
        call_unsure(call, N_("only an array of one dimension that starts at 1 is modelled"));
    LIST_FOREACH (each, elements)
        LIST_PUSH(call->arena, &parts, json_of(call, *each, element));
    return arena_printf(call->arena, "[%s]", text_list_join(call->arena, parts, ","));
}

static const char *postgres_json(Call *call, Value value, const Type *type) {
    if (type->kind == TYPE_BOOLEAN)
        return value_is_true(value) ? "true" : "false";
    if (type_is_array(type))
        return json_of_array(call, value, type->element);
    if (value.kind == VALUE_BLOB)
        return array_item(call->arena, type, value);
    if (type->kind == TYPE_DATETIME)
        return document_quote(call->arena, iso_moment(call, value, type));
    if (!value_is_number(value))
        return document_quote(call->arena,
                              type_show(call->arena, call->dialect, type, value).bytes);
    const char *digits = coerce_text(call, value, type).bytes;
    return value.kind == VALUE_REAL && !isfinite(value.real) ? document_quote(call->arena, digits)
                                                             : digits;
}

/* MySQL and MariaDB agree only on integers, text and dates. */
static const char *json_of(Call *call, Value value, const Type *type) {
    if (value_is_null(value))
        return "null";
    if (type_is_document(type))
        return value.bytes;
    if (call->dialect->typing == TYPING_STRICT)
        return postgres_json(call, value, type);
    const char *text = coerce_text(call, value, type).bytes;
    return value_is_number(value) ? text : document_quote(call->arena, text);
}

static const char *key_argument(Call *call, int index) {
    const Type *type = &call->types[index];
    if (value_is_null(call->args[index]) ||
        (call->args[index].kind != VALUE_TEXT && call->dialect->typing != TYPING_STRICT))
        call_unsure(call, N_("versions differ on a key of a JSON object that is not text"));
    else if (type_is_document(type) || type_is_array(type))
        call_unsure(call, N_("a key of a JSON object has parts"));
    const char *key = json_of(call, call->args[index], type);
    return *key == '"' ? key : document_quote(call->arena, key);
}

/* JSON that was put together as text, in the form of the result's type. */
static CallStatus yield_json(Call *call, const char *text) {
    Document *document = NULL;
    if (call->type->structure == STRUCTURE_JSON || type_is_array(call->type))
        return yield_written(call, text);
    if (document_parse(call->arena, text, &document) != PARSE_DONE)
        return call_unsure(call, N_("a JSON document is too deep"));
    if (call->type->structure == STRUCTURE_PLAIN_JSON && !structure_admits(call->type, text))
        return call_unsure(call, N_("MySQL and MariaDB write this JSON in different ways"));
    return yield_document(call, document);
}

static CallStatus apply_to_json(Call *call) {
    return yield_json(call, json_of(call, call->args[0], call->types));
}

/* The variant says how the engine spaces what it builds. */
enum { TIGHT, SPACED, WIDE };

static const char *const COMMAS[] = {[TIGHT] = ",", [SPACED] = ", ", [WIDE] = ", "};
static const char *const COLONS[] = {[TIGHT] = ":", [SPACED] = ": ", [WIDE] = " : "};

static const char *pair_at(Call *call, int index) {
    const char *key = key_argument(call, index);
    return arena_printf(call->arena, "%s%s%s", key, COLONS[call->variant],
                        json_of(call, call->args[index + 1], &call->types[index + 1]));
}

static CallStatus apply_object(Call *call) {
    TextList pairs = {0};
    for (int i = 0; i < call->count; i += 2)
        LIST_PUSH(call->arena, &pairs, pair_at(call, i));
    return yield_json(call,
                      arena_printf(call->arena, "{%s}",
                                   text_list_join(call->arena, pairs, COMMAS[call->variant])));
}

static CallStatus apply_array(Call *call) {
    TextList items = {0};
    for (int i = 0; i < call->count; i++)
        LIST_PUSH(call->arena, &items, json_of(call, call->args[i], &call->types[i]));
    return yield_json(call,
                      arena_printf(call->arena, "[%s]",
                                   text_list_join(call->arena, items, COMMAS[call->variant])));
}

/* An aggregate joins such pieces, and then encloses them. */

/* In json_agg an array or a row starts on a new line, unless it is the first. */
static const char NEW_LINE[] = "\n ";

static CallStatus apply_item(Call *call) {
    bool starts_line =
        !value_is_null(call->args[0]) && (call->variant || type_is_array(call->types));
    return yield_written(call, arena_printf(call->arena, "%s%s", starts_line ? NEW_LINE : "",
                                            json_of(call, call->args[0], call->types)));
}

static CallStatus apply_pair(Call *call) {
    return yield_written(call, pair_at(call, 0));
}

/* (pieces, opener, closer). If it sees NULL for the pieces, there are none. */
static CallStatus apply_enclose(Call *call) {
    const char *pieces = value_is_null(call->args[0]) ? "" : call->args[0].bytes;
    pieces += g_str_has_prefix(pieces, NEW_LINE) ? strlen(NEW_LINE) : 0;
    return yield_json(call, arena_printf(call->arena, "%s%s%s", call->args[1].bytes, pieces,
                                         call->args[2].bytes));
}

static bool servers_agree_on(const Type *type) {
    return type->kind == TYPE_NULL || type_is_document(type) ||
           (type->kind == TYPE_INTEGER && type->numeral == NUMERAL_PLAIN) ||
           (type->kind == TYPE_TEXT && !type->padded) || type->kind == TYPE_DATE;
}

static SignatureStatus check_values(Signature *signature) {
    const Type *types = signature->whole_types;
    if (!types || (signature->dialect->typing == TYPING_COERCING &&
                   ARRAY_ANY(type, types, signature->count, !servers_agree_on(type))))
        return SIGNATURE_UNMODELLED;
    return check_typed(signature);
}

/* MySQL sorts the keys, and MariaDB does not. */
static bool keys_are_sorted(const Signature *signature) {
    for (int i = 0; i < signature->count; i += 2) {
        const char *key = signature_text(signature, i);
        const char *last = i > 0 ? signature_text(signature, i - 2) : NULL;
        if (!key || (last && (strlen(last) != strlen(key) ? strlen(last) > strlen(key)
                                                          : strcmp(last, key) >= 0)))
            return false;
    }
    return true;
}

static SignatureStatus check_pairs(Signature *signature) {
    if (signature->count % 2 ||
        (signature->dialect->typing == TYPING_COERCING && !keys_are_sorted(signature)))
        return SIGNATURE_UNMODELLED;
    return check_values(signature);
}

#define OBJECT(name, dialect, prototype, spacing)                                              \
    TYPED(name, dialect, 0, MANY, prototype, SEES_NULL_FALLIBLE, OPERATION_BUILD, check_pairs, \
          apply_object, spacing)
#define ARRAY(name, dialect, prototype, spacing)                                       \
    TYPED(name, dialect, 0, MANY, prototype, SEES_NULL, OPERATION_BUILD, check_values, \
          apply_array, spacing)
#define PIECE(name, dialects, count, prototype, nulls, ...) \
    TYPED(name, dialects, count, count, prototype, nulls, OPERATION_BUILD, check_typed, __VA_ARGS__)

static const Function FUNCTIONS[] = {
    OBJECT("json_build_object", POSTGRES, "x:j", WIDE),
    OBJECT("jsonb_build_object", POSTGRES, "x:B", TIGHT),
    OBJECT("op row as json", POSTGRES, "x:j", TIGHT),
    OBJECT("json_object", SQLITE, "x:J", TIGHT),
    OBJECT("json_object", MYSQL, "x:M", SPACED),
    ARRAY("json_build_array", POSTGRES, "x:j", SPACED),
    ARRAY("jsonb_build_array", POSTGRES, "x:B", TIGHT),
    ARRAY("json_array", SQLITE, "x:J", TIGHT),
    ARRAY("json_array", MYSQL, "x:M", SPACED),
    PIECE("to_json", POSTGRES, 1, "X:j", TOTAL, apply_to_json),
    PIECE("to_jsonb", POSTGRES, 1, "X:B", TOTAL, apply_to_json),
    PIECE("array_to_json", POSTGRES, 1, "A:j", TOTAL, apply_to_json),
    PIECE("json_quote", SQLITE, 1, "x:J", SEES_NULL, apply_to_json),
    PIECE("op json item", POSTGRES | SQLITE, 1, "x:t", SEES_NULL, apply_item),
    PIECE("op json row item", POSTGRES, 1, "x:t", SEES_NULL, apply_item, true),
    PIECE("op json pair", POSTGRES, 2, "x:t", SEES_NULL_FALLIBLE, apply_pair, WIDE),
    PIECE("op json pair", SQLITE, 2, "x:t", SEES_NULL, apply_pair, TIGHT),
    PIECE("op enclose", POSTGRES, 3, "t:t", TOTAL, apply_enclose),
    PIECE("op enclose even none", POSTGRES | SQLITE, 3, "t:t", SEES_NULL, apply_enclose),
};

FUNCTION_TABLE(JSON_BUILD_TABLE, FUNCTIONS);
