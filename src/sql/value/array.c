#include "sql/value/array.h"

static const char SPACES[] = " \t\n\r\v\f";

/* Steps past an item in quotes. */
static ParseStatus take_quoted(const char **at, GString *item) {
    for (++*at; **at != '"'; ++*at) {
        *at += **at == '\\';
        if (**at == '\0')
            return PARSE_INVALID;
        g_string_append_c(item, **at);
    }
    ++*at;
    return PARSE_DONE;
}

static ParseStatus take_item(Arena *arena, const char **at, const char **item) {
    if (**at == '"') {
        g_autoptr(GString) quoted = g_string_new(NULL);
        ParseStatus status = take_quoted(at, quoted);
        *item = arena_strdup(arena, quoted->str);
        return status;
    }
    size_t length = strcspn(*at, ",{}\"\\");
    const char *start = *at;
    *at += length;
    while (length > 0 && strchr(SPACES, start[length - 1]))
        length--;
    *item = arena_strndup(arena, start, length);
    if (g_ascii_strcasecmp(*item, "null") == 0)
        *item = NULL;
    if (**at == '{' || **at == '"' || **at == '\\')
        return PARSE_UNMODELLED;
    return length > 0 ? PARSE_DONE : PARSE_INVALID;
}

ParseStatus array_split(Arena *arena, const char *text, TextList *items) {
    *items = (TextList){0};
    const char *at = text + strspn(text, SPACES);
    if (*at != '{')
        return *at == '[' ? PARSE_UNMODELLED : PARSE_INVALID;
    at += 1 + strspn(at + 1, SPACES);
    for (bool more = *at != '}'; more;) {
        const char *item = NULL;
        ParseStatus status = take_item(arena, &at, &item);
        if (status != PARSE_DONE)
            return status;
        LIST_PUSH(arena, items, item);
        at += strspn(at, SPACES);
        if ((more = *at == ','))
            at += 1 + strspn(at + 1, SPACES);
    }
    if (*at != '}')
        return *at == '\0' ? PARSE_INVALID : PARSE_UNMODELLED;
    return at[1 + strspn(at + 1, SPACES)] == '\0' ? PARSE_DONE : PARSE_INVALID;
}

const char *array_quote(Arena *arena, const char *item) {
    if (!item)
        return "NULL";
    if (*item && !strpbrk(item, ",{}\"\\") && !strpbrk(item, SPACES) &&
        g_ascii_strcasecmp(item, "null") != 0)
        return item;
    g_autoptr(GString) out = g_string_new("\"");
    for (; *item; item++) {
        if (*item == '"' || *item == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *item);
    }
    return arena_printf(arena, "%s\"", out->str);
}

/* NULL where it would have an exponent. */
static const char *real_item(Arena *arena, const Type *element, double real) {
    bool is_single = type_is_single_float(element) && isfinite(real);
    const char *text = value_show(arena, value_real(is_single ? single_as_written(real) : real));
    if (isfinite(real) && (strchr(text, 'e') || fabs(real) >= (is_single ? 1e6 : 1e15) ||
                           (real == 0 && signbit(real))))
        return NULL;
    return g_str_has_suffix(text, ".0") ? arena_strndup(arena, text, strlen(text) - 2) : text;
}

const char *array_item(Arena *arena, const Type *element, Value value) {
    const Dialect *dialect = dialect_get(POSTGRES);
    if (value_is_null(value))
        return array_quote(arena, NULL);
    if (element->kind == TYPE_BOOLEAN)
        return value_is_true(value) ? "t" : "f";
    if (value.kind == VALUE_REAL)
        return real_item(arena, element, value.real);
    if (value.digits == DIGITS_TRIMMED || value.digits == DIGITS_ROUNDED)
        return NULL;
    const char *text = value_show(arena, type_show(arena, dialect, element, value));
    if (value.kind == VALUE_BLOB)
        text = arena_printf(arena, "\\x%.*s", 2 * value.length, text + strlen("x'"));
    return array_quote(arena, text);
}

static bool read_item(Arena *arena, const Type *element, const char *item, Value *value) {
    Decimal number = {0};
    *value = item ? value_text(item) : value_null();
    if (!item || element->kind == TYPE_TEXT || element->kind == TYPE_OPAQUE)
        return true;
    if (element->kind == TYPE_BOOLEAN) {
        *value = value_integer(*item == 't');
        return strcmp(item, "t") == 0 || strcmp(item, "f") == 0;
    }
    if (element->kind == TYPE_BLOB) {
        if (!g_str_has_prefix(item, "\\x") || item[2 + strspn(item + 2, "0123456789abcdef")])
            return false;
        *value = value_from_hex(arena, item + 2);
        return true;
    }
    if (element->kind == TYPE_DECIMAL && decimal_parse(item, strlen(item), &number))
        return decimal_pack(number, value);
    return type_adopt(arena, element, *value, value);
}

bool array_read(Arena *arena, const Type *element, const char *text, ValueList *elements) {
    TextList items = {0};
    *elements = (ValueList){0};
    if (array_split(arena, text, &items) != PARSE_DONE)
        return false;
    LIST_FOREACH (item, items) {
        Value value = {0};
        if (!read_item(arena, element, *item, &value))
            return false;
        LIST_PUSH(arena, elements, value);
    }
    return true;
}

const char *array_write(Arena *arena, const Type *element, ValueList elements) {
    TextList items = {0};
    LIST_FOREACH (value, elements) {
        const char *item = array_item(arena, element, *value);
        if (!item)
            return NULL;
        LIST_PUSH(arena, &items, item);
    }
    return arena_printf(arena, "{%s}", text_list_join(arena, items, ","));
}
