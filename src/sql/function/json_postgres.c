/* PostgreSQL's functions that look into json and jsonb, or change them. */
#include "base/language.h"
#include "sql/function/structured.h"

#include <stdlib.h>

/* A part as a document, or as text in which a string has no quotes and null is NULL. */
static CallStatus yield_part(Call *call, const Document *part) {
    if (!part || type_is_document(call->type))
        return yield_document(call, part);
    if (part->kind == DOCUMENT_NULL)
        return yield(call, value_null());
    return yield_written(call, part->kind == DOCUMENT_STRING
                                   ? part->text
                                   : document_write(call->arena, part, LAYOUT_WRITTEN));
}

/* A scalar of jsonb is kept as an array of one. */
static CallStatus apply_step(Call *call) {
    const Document *document = document_argument(call, 0);
    if (call->args[1].kind == VALUE_TEXT)
        return yield_part(call, document_find(document, text_argument(call, 1)));
    int64_t index = integer_argument(call, 1);
    bool is_alone = document_is_scalar(document) && call->types[0].structure == STRUCTURE_JSONB;
    return yield_part(call, is_alone && (index == 0 || index == -1) ? document
                                                                    : document_at(document, index));
}

/* False if the step of a path is no index. */
static bool index_of(Call *call, const char *step, int64_t *index) {
    char *end = NULL;
    *index = g_ascii_strtoll(step, &end, 10);
    if (*end == '\0' && end != step &&
        (!strchr("-0123456789", *step) || llabs(*index / 2) > INT16_MAX))
        call_unsure(call, N_("an index in a path is spelt in a way that is not modelled"));
    return *end == '\0' && end != step;
}

static Document *follow(Call *call, Document *document, ValueList path) {
    for (int i = 0; i < path.count && document; i++) {
        int64_t index = 0;
        if (value_is_null(path.items[i]))
            return NULL;
        document = document->kind == DOCUMENT_ARRAY && index_of(call, path.items[i].bytes, &index)
                       ? document_at(document, index)
                       : document_find(document, path.items[i].bytes);
    }
    return document;
}

/* The texts after the first argument, which are an array's elements or arguments of their own. */
static ValueList texts_argument(Call *call) {
    return type_is_array(&call->types[1]) ? array_argument(call, 1)
                                          : (ValueList){(Value *)call->args + 1, call->count - 1};
}

static CallStatus apply_path(Call *call) {
    return yield_part(call, follow(call, document_argument(call, 0), texts_argument(call)));
}

static CallStatus apply_typeof(Call *call) {
    static const char *const NAMES[] = {"null", "boolean", "number", "string", "array", "object"};
    return yield(call, value_text(NAMES[document_argument(call, 0)->kind]));
}

/* The variant is the kind that the document must be of. */
static CallStatus apply_length(Call *call) {
    const Document *document = document_argument(call, 0);
    if (document->kind != (DocumentKind)call->variant)
        return call_fails(call, ERROR_BAD_JSON_KEY,
                          call->variant == DOCUMENT_ARRAY ? N_("a JSON value is not an array")
                                                          : N_("a JSON value is not an object"));
    return yield_integer(call, document->entries.count);
}

enum { ENTRY_VALUE, ENTRY_KEY };

static CallStatus apply_entry(Call *call) {
    const Document *document = document_argument(call, 0);
    int64_t position = integer_argument(call, 1);
    if (position < 1 || position > document->entries.count)
        return yield(call, value_null());
    DocumentEntry entry = document->entries.items[position - 1];
    return yield_part(call, call->variant == ENTRY_KEY ? entry.key : entry.value);
}

static bool contains(Call *call, const Document *whole, const Document *part) {
    if (whole->kind != part->kind || document_is_scalar(part))
        return document_scalars_equal(call->arena, whole, part);
    LIST_FOREACH (sought, part->entries) {
        const Document *value = sought->key ? document_find(whole, sought->key->text) : NULL;
        if (sought->key
                ? !value || !contains(call, value, sought->value)
                : !LIST_ANY(entry, whole->entries, contains(call, entry->value, sought->value)))
            return false;
    }
    return true;
}

/* The variant is the argument that must contain the other. At the top, an array may hold a scalar.
 */
static CallStatus apply_contains(Call *call) {
    const Document *whole = document_argument(call, call->variant);
    const Document *part = document_argument(call, !call->variant);
    bool holds_scalar = whole->kind == DOCUMENT_ARRAY && document_is_scalar(part) &&
                        LIST_ANY(entry, whole->entries, contains(call, entry->value, part));
    return yield(call, value_integer(holds_scalar || contains(call, whole, part)));
}

static bool is_string(const Document *document, const char *text) {
    return document->kind == DOCUMENT_STRING && strcmp(document->text, text) == 0;
}

static bool entry_is_called(const DocumentEntry *entry, const char *text) {
    return is_string(entry->key ?: entry->value, text);
}

enum { ANY_KEY, EVERY_KEY };

static CallStatus apply_has_keys(Call *call) {
    const Document *document = document_argument(call, 0);
    ValueList keys = texts_argument(call);
    LIST_FOREACH (key, keys) {
        if (value_is_null(*key))
            continue;
        bool has = is_string(document, key->bytes) ||
                   LIST_ANY(entry, document->entries, entry_is_called(entry, key->bytes));
        if (has != (call->variant == EVERY_KEY))
            return yield(call, value_integer(has));
    }
    return yield(call, value_integer(call->variant == EVERY_KEY));
}

/* Two objects merge. In any other pair, what is not an array counts as an array of itself. */
static CallStatus apply_concatenate(Call *call) {
    Document *sides[] = {document_argument(call, 0), document_argument(call, 1)};
    bool merges = sides[0]->kind == DOCUMENT_OBJECT && sides[1]->kind == DOCUMENT_OBJECT;
    Document *both = document_new(call->arena, merges ? DOCUMENT_OBJECT : DOCUMENT_ARRAY, NULL);
    for (int i = 0; i < 2; i++) {
        if (sides[i]->kind == both->kind)
            LIST_APPEND(call->arena, &both->entries, sides[i]->entries);
        else
            LIST_PUSH(call->arena, &both->entries, (DocumentEntry){NULL, sides[i]});
    }
    return yield_document(call, both);
}

static CallStatus apply_delete(Call *call) {
    Document *document = document_argument(call, 0);
    bool by_index = value_is_number(call->args[1]);
    if (document_is_scalar(document) || (by_index && document->kind == DOCUMENT_OBJECT))
        return call_fails(call, ERROR_BAD_JSON_KEY,
                          N_("nothing can be deleted from this JSON value"));
    const Document *doomed = by_index ? document_at(document, integer_argument(call, 1)) : NULL;
    ValueList keys = by_index ? (ValueList){0} : texts_argument(call);
    LIST_REMOVE_IF(entry, &document->entries,
                   entry->value == doomed ||
                       LIST_ANY(key, keys, key->bytes && entry_is_called(entry, key->bytes)));
    return yield_document(call, document);
}

/* An index past an end of an array adds the value at that end. */
static void add_entry(Call *call, Document *parent, const char *step, Document *value) {
    bool is_object = parent->kind == DOCUMENT_OBJECT;
    DocumentEntry entry = {is_object ? document_new(call->arena, DOCUMENT_STRING, step) : NULL,
                           value};
    LIST_PUSH(call->arena, &parent->entries, entry);
    if (!is_object && *step == '-') {
        DocumentEntry *entries = parent->entries.items;
        memmove(entries + 1, entries, sizeof entry * (size_t)(parent->entries.count - 1));
        entries[0] = entry;
    }
}

/* (document, path, value[, whether to add it if it is missing]) */
static CallStatus apply_set(Call *call) {
    Document *document = document_argument(call, 0), *value = document_argument(call, 2);
    ValueList path = array_argument(call, 1);
    bool adds = call->count < 4 || value_is_true(call->args[3]);
    if (document_is_scalar(document))
        return call_fails(call, ERROR_BAD_JSON_KEY, N_("nothing can be set in a JSON scalar"));
    Document *parent = document;
    for (int i = 0; i < path.count && parent && !document_is_scalar(parent); i++) {
        const char *step = path.items[i].bytes;
        if (!step || (parent->kind == DOCUMENT_ARRAY && !index_of(call, step, &(int64_t){0})))
            return adds && step
                       ? call_fails(call, ERROR_BAD_VALUE, N_("a path has a key for an array"))
                       : call_unsure(call, N_("this path is not modelled"));
        Document *child = follow(call, parent, (ValueList){&path.items[i], 1});
        if (i == path.count - 1 && child)
            *child = *value;
        else if (i == path.count - 1 && adds)
            add_entry(call, parent, step, value);
        parent = child;
    }
    return yield_document(call, document);
}

static Document *without_nulls(Document *document) {
    LIST_REMOVE_IF(entry, &document->entries,
                   without_nulls(entry->value)->kind == DOCUMENT_NULL && entry->key);
    return document;
}

static CallStatus apply_strip_nulls(Call *call) {
    return yield_document(call, without_nulls(document_argument(call, 0)));
}

/* Digits that sort as the number does: those of a negative one are turned over. */
static const char *sortable_number(Call *call, const char *text) {
    enum { WIDTH = 24 };
    bool is_negative = *text == '-';
    const char *whole = text + is_negative;
    int digits = (int)strcspn(whole, ".");
    const char *fraction = whole + digits + (whole[digits] == '.');
    if (digits > WIDTH || strlen(fraction) > WIDTH)
        call_unsure(call, N_("a number in JSON has too many digits"));
    char *key = arena_printf(call->arena, "%*.*s%-*s", WIDTH, digits, whole, WIDTH, fraction);
    for (char *digit = g_strdelimit(key, " ", '0'); is_negative && *digit; digit++)
        *digit = (char)('9' - (*digit - '0'));
    return arena_printf(call->arena, "%d%s", !is_negative, key);
}

/* Text that sorts by its bytes as the scalar does: null, strings, numbers, false and true. */
static CallStatus apply_sort_key(Call *call) {
    static const char RANKS[] = {[DOCUMENT_NULL] = 'a',
                                 [DOCUMENT_STRING] = 'b',
                                 [DOCUMENT_NUMBER] = 'c',
                                 [DOCUMENT_BOOLEAN] = 'd'};
    const Document *scalar = document_argument(call, 0);
    if (!document_is_scalar(scalar))
        return call_unsure(call, N_("the order of JSON arrays and objects is not modelled"));
    const char *key = scalar->text;
    if (scalar->kind == DOCUMENT_STRING)
        key = value_collation_key(call->arena, value_text(key), call_collation(call)).bytes;
    else if (scalar->kind == DOCUMENT_NUMBER)
        key = sortable_number(call, key);
    return yield_written(call, arena_printf(call->arena, "%c%s", RANKS[scalar->kind], key));
}

#define JSON(name, least, most, prototype, nulls, operation, ...) \
    TYPED(name, POSTGRES, least, most, prototype, nulls, operation, check_typed, __VA_ARGS__)
#define PATH(name, most, prototype, apply) \
    JSON(name, 2, most, prototype, PARTIAL, OPERATION_PATH, apply)
#define TEST(name, prototype, ...) \
    JSON(name, 2, 2, prototype, TOTAL, OPERATION_CONTAINS, __VA_ARGS__)
#define OF_ONE(name, prototype, nulls, ...) \
    TYPED(name, POSTGRES, 1, 1, prototype, nulls, OPERATION_DOCUMENT, check_typed, __VA_ARGS__)

static const Function FUNCTIONS[] = {
    PATH("op ->", 2, "Dt:D", apply_step),
    PATH("op ->", 2, "Di:D", apply_step),
    PATH("op ->>", 2, "Dt:t", apply_step),
    PATH("op ->>", 2, "Di:t", apply_step),
    PATH("op #>", 2, "DT:D", apply_path),
    PATH("op #>>", 2, "DT:t", apply_path),
    PATH("json_extract_path", MANY, "jt:j", apply_path),
    PATH("jsonb_extract_path", MANY, "Bt:B", apply_path),
    PATH("json_extract_path_text", MANY, "jt:t", apply_path),
    PATH("jsonb_extract_path_text", MANY, "Bt:t", apply_path),
    TEST("op @>", "BB:b", apply_contains, 0),
    TEST("op <@", "BB:b", apply_contains, 1),
    TEST("op ?", "Bt:b", apply_has_keys, ANY_KEY),
    TEST("op ?|", "BT:b", apply_has_keys, ANY_KEY),
    TEST("op ?&", "BT:b", apply_has_keys, EVERY_KEY),
    TEST("jsonb_exists", "Bt:b", apply_has_keys, ANY_KEY),
    OF_ONE("json_typeof", "j:t", TOTAL, apply_typeof),
    OF_ONE("jsonb_typeof", "B:t", TOTAL, apply_typeof),
    OF_ONE("json_array_length", "j:i", FALLIBLE, apply_length, DOCUMENT_ARRAY),
    OF_ONE("jsonb_array_length", "B:i", FALLIBLE, apply_length, DOCUMENT_ARRAY),
    OF_ONE("op count of keys", "D:i", FALLIBLE, apply_length, DOCUMENT_OBJECT),
    OF_ONE("jsonb_strip_nulls", "B:B", TOTAL, apply_strip_nulls),
    OF_ONE("op sort key", "B:t", TOTAL, apply_sort_key),
    JSON("op entry", 2, 2, "Dl:D", PARTIAL, OPERATION_ENTRY, apply_entry, ENTRY_VALUE),
    JSON("op entry as text", 2, 2, "Dl:t", PARTIAL, OPERATION_ENTRY, apply_entry, ENTRY_VALUE),
    JSON("op key of entry", 2, 2, "Dl:t", PARTIAL, OPERATION_DOCUMENT, apply_entry, ENTRY_KEY),
    JSON("op ||", 2, 2, "BB:B", TOTAL, OPERATION_CONTAINS, apply_concatenate),
    JSON("op -", 2, 2, "Bt:B", FALLIBLE, OPERATION_CONTAINS, apply_delete),
    JSON("op -", 2, 2, "Bi:B", FALLIBLE, OPERATION_DOCUMENT, apply_delete),
    JSON("op -", 2, 2, "BT:B", FALLIBLE, OPERATION_CONTAINS, apply_delete),
    JSON("jsonb_set", 3, 4, "BTBb:B", FALLIBLE, OPERATION_PATH, apply_set),
};

FUNCTION_TABLE(POSTGRES_JSON_TABLE, FUNCTIONS);
