#include "sql/value/structure.h"

#include "sql/value/array.h"
#include "sql/value/document.h"
#include "sql/value/interval.h"
#include "sql/value/opaque.h"

enum { UUID_DIGITS = 32 };

Type type_structured(Structure structure) {
    Type type = opaque_type(structure == STRUCTURE_UUID       ? "uuid"
                            : structure == STRUCTURE_INTERVAL ? "interval"
                                                              : "json");
    type.structure = structure;
    return type;
}

static bool may_be_element(const Type *type) {
    if (type->kind == TYPE_OPAQUE)
        return type->structure != STRUCTURE_NONE && !type_is_array(type);
    return type->kind != TYPE_NULL && !type->padded && !type->caseless;
}

Type type_array_of(Arena *arena, Type element) {
    Type type = opaque_type("[]");
    type.element = arena_copy(arena, &element, sizeof element);
    type.structure = may_be_element(&element) ? STRUCTURE_ARRAY : STRUCTURE_NONE;
    return type;
}

bool types_are_akin(const Type *a, const Type *b) {
    if (a->structure != b->structure || (a->structure == STRUCTURE_BITS && a->length != b->length))
        return false;
    if (type_is_array(a))
        return a->element->kind == b->element->kind && a->element->zoned == b->element->zoned &&
               types_are_akin(a->element, b->element);
    return a->kind == TYPE_OPAQUE || (a->labels.count == b->labels.count &&
                                      LIST_ALL(label, a->labels, text_list_has(b->labels, *label)));
}

/* A hyphen may follow any group of four digits. */
const char *uuid_respell(Arena *arena, const char *text) {
    char digits[UUID_DIGITS];
    bool braced = *text == '{';
    text += braced;
    for (int i = 0; i < UUID_DIGITS; i++) {
        text += i > 0 && i % 4 == 0 && *text == '-';
        if (!g_ascii_isxdigit(*text))
            return NULL;
        digits[i] = g_ascii_tolower(*text++);
    }
    if (strcmp(text, braced ? "}" : "") != 0)
        return NULL;
    return arena_printf(arena, "%.8s-%.4s-%.4s-%.4s-%.12s", digits, digits + 8, digits + 12,
                        digits + 16, digits + 20);
}

/* NULL if the text is not known to be a value of the type. */
static const char *as_shown(Arena *arena, const Type *type, const char *text) {
    ValueList elements = {0};
    Document *document = NULL;
    Interval interval = {0};
    switch (type->structure) {
    case STRUCTURE_NONE:
        return NULL;
    case STRUCTURE_BITS:
        return strspn(text, "01") == (size_t)type->length && !text[type->length] ? text : NULL;
    case STRUCTURE_UUID:
        return uuid_respell(arena, text);
    case STRUCTURE_INTERVAL:
        return interval_parse(text, &interval) ? interval_format(arena, interval) : NULL;
    case STRUCTURE_ARRAY:
        return array_read(arena, type->element, text, &elements) &&
                       LIST_ALL(each, elements, type_admits(type->element, *each))
                   ? array_write(arena, type->element, elements)
                   : NULL;
    case STRUCTURE_JSON:
        return document_parse(arena, text, &document) == PARSE_DONE ? text : NULL;
    case STRUCTURE_JSONB:
    case STRUCTURE_PLAIN_JSON:
        return document_parse(arena, text, &document) == PARSE_DONE &&
                       (type->structure == STRUCTURE_JSONB || document_is_plain(document))
                   ? document_write(arena, document, LAYOUT_NORMAL)
                   : NULL;
    }
    g_assert_not_reached();
}

bool structure_admits(const Type *type, const char *text) {
    g_autoptr(Arena) scratch = arena_new();
    return g_strcmp0(as_shown(scratch, type, text), text) == 0;
}

bool structure_has_respellings(const Type *type) {
    if (type_is_array(type))
        return (type->element->kind == TYPE_DECIMAL) || structure_has_respellings(type->element);
    return type->structure == STRUCTURE_JSONB || type->structure == STRUCTURE_INTERVAL;
}

static const char *key_of(Arena *arena, const Type *type, const char *text) {
    TextList items = {0};
    Document *document = NULL;
    Interval interval = {0};
    if (type_is_array(type) && array_split(arena, text, &items) == PARSE_DONE) {
        LIST_FOREACH (item, items)
            *item = array_quote(arena, *item ? key_of(arena, type->element, *item) : NULL);
        return text_list_join(arena, items, ",");
    }
    if (type->structure == STRUCTURE_INTERVAL && interval_parse(text, &interval))
        return interval_format(arena, interval_justified(interval));
    /* A decimal is a document too. */
    bool has_numbers = type->structure == STRUCTURE_JSONB || type->kind == TYPE_DECIMAL;
    if (has_numbers && document_parse(arena, text, &document) == PARSE_DONE)
        return document_write(arena, document, LAYOUT_KEY) ?: text;
    return text;
}

Value structure_key(Arena *arena, const Type *type, Value value) {
    return value.kind == VALUE_TEXT && structure_has_respellings(type)
               ? value_text(key_of(arena, type, value.bytes))
               : value;
}
