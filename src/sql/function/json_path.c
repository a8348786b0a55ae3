/* The JSON functions of SQLite and MySQL, which find a part by a path such as $.a[0]. */
#include "base/language.h"
#include "sql/function/structured.h"

/* Versions differ on repeated keys, on escapes and on the digits of a number. */
static Document *plain_argument(Call *call, int index) {
    Document *document = document_argument(call, index);
    if (call->status == CALL_DONE &&
        (!document_is_plain(document) || strstr(call->args[index].bytes, "\\u") ||
         strstr(call->args[index].bytes, "\\/")))
        call_unsure(call, N_("versions read this JSON in different ways"));
    return document;
}

/* SQLite's arrows also take a key or an index for a path of one step. */
static bool read_path(Arena *arena, Value written, bool abbreviates, DocumentPath *path) {
    const char *text = value_show(arena, written);
    if (abbreviates && *text != '$')
        text = arena_printf(arena, written.kind == VALUE_INTEGER ? "$[%s]" : "$.%s", text);
    return written.kind != VALUE_BLOB && document_parse_path(arena, text, path) &&
           (!abbreviates || *value_show(arena, written) == '$' || path->count == 1);
}

static SignatureStatus check_path_at(Signature *signature, int index, bool abbreviates) {
    const Value *path =
        signature->constants && index < signature->count ? signature->constants[index] : NULL;
    g_autoptr(Arena) scratch = arena_new();
    return path && !read_path(scratch, *path, abbreviates, &(DocumentPath){0})
               ? SIGNATURE_UNMODELLED
               : check_typed(signature);
}

static SignatureStatus check_path(Signature *signature) {
    return check_path_at(signature, 1, false);
}

static SignatureStatus check_arrow(Signature *signature) {
    return check_path_at(signature, 1, true);
}

static SignatureStatus check_contains(Signature *signature) {
    return check_path_at(signature, 2, false);
}

enum { FULL_PATH, ANY_PATH };

/* What the first argument has at the path in another, if the call has so many; or NULL. */
static const Document *part_argument(Call *call, int index) {
    const Document *part = plain_argument(call, 0);
    DocumentPath path = {0};
    if (index < call->count &&
        !read_path(call->arena, call->args[index], call->variant == ANY_PATH, &path))
        call_unsure(call, N_("this JSON path is not modelled"));
    for (int i = 0; i < path.count && part; i++) {
        PathStep step = path.items[i];
        if (!step.key && step.index == 0 && part->kind != DOCUMENT_ARRAY &&
            dialect_has(call->dialect, PATHS_TAKE_SCALARS_FOR_ARRAYS))
            call_unsure(call, N_("versions differ on the first element of what is no array"));
        part = step.key ? document_find(part, step.key) : document_at(part, step.index);
    }
    return part;
}

/* SQLite */

/* A scalar as a value of SQL, and anything else as its text. */
static CallStatus yield_value(Call *call, const Document *part) {
    if (!part || part->kind == DOCUMENT_NULL)
        return yield(call, value_null());
    if (part->kind == DOCUMENT_BOOLEAN)
        return yield(call, value_integer(*part->text == 't'));
    if (part->kind == DOCUMENT_NUMBER)
        return yield(call, coerce_if_numeric(call, value_text(part->text)));
    return part->kind == DOCUMENT_STRING ? yield_written(call, part->text)
                                         : yield_document(call, part);
}

static CallStatus yield_sqlite_type(Call *call, const Document *part) {
    static const char *const NAMES[] = {
        [DOCUMENT_STRING] = "text", [DOCUMENT_ARRAY] = "array", [DOCUMENT_OBJECT] = "object"};
    if (part && part->kind == DOCUMENT_NUMBER)
        return yield(call, value_text(strchr(part->text, '.') ? "real" : "integer"));
    return yield(call, part ? value_text(NAMES[part->kind] ?: part->text) : value_null());
}

static CallStatus apply_value(Call *call) {
    return yield_value(call, part_argument(call, 1));
}

static CallStatus apply_part(Call *call) {
    return yield_document(call, part_argument(call, 1));
}

static CallStatus apply_sqlite_type(Call *call) {
    return yield_sqlite_type(call, part_argument(call, 1));
}

static CallStatus apply_array_length(Call *call) {
    const Document *part = part_argument(call, 1);
    return part ? yield_integer(call, part->kind == DOCUMENT_ARRAY ? part->entries.count : 0)
                : yield(call, value_null());
}

/* Also the number of rows of json_each. */
static CallStatus apply_length(Call *call) {
    const Document *part = part_argument(call, 1);
    return part ? yield_integer(call, document_is_scalar(part) ? 1 : part->entries.count)
                : yield(call, value_null());
}

enum { EACH_KEY = ANY_PATH + 1, EACH_VALUE, EACH_TYPE, EACH_ATOM };

/* A column of json_each: (document, position). A scalar is its own only entry. */
static CallStatus apply_each(Call *call) {
    const Document *document = plain_argument(call, 0);
    int64_t index = integer_argument(call, 1) - 1;
    bool is_alone = document_is_scalar(document);
    if (index < 0 || index >= (is_alone ? 1 : document->entries.count))
        return yield(call, value_null());
    const DocumentEntry *entry = is_alone ? NULL : &document->entries.items[index];
    const Document *value = entry ? entry->value : document;
    if (call->variant == EACH_KEY)
        return entry && !entry->key ? yield_integer(call, index)
                                    : yield_value(call, entry ? entry->key : NULL);
    if (call->variant == EACH_TYPE)
        return yield_sqlite_type(call, value);
    return yield_value(call,
                       call->variant == EACH_ATOM && !document_is_scalar(value) ? NULL : value);
}

/* Both */

/* Engines stretch the grammar, but none takes a word or nothing for JSON. */
static CallStatus apply_valid(Call *call) {
    Value text = call->args[0];
    if (value_is_null(text))
        return call->dialect->typing == TYPING_AFFINITY
                   ? call_unsure(call, N_("versions differ on whether NULL is valid JSON"))
                   : yield(call, text);
    if (text.kind == VALUE_TEXT &&
        (text.length == 0 || (g_ascii_isalpha(*text.bytes) && !strchr("tfnTFN", *text.bytes))))
        return yield(call, value_integer(false));
    document_argument(call, 0);
    return yield(call, value_integer(true));
}

/* MySQL */

/* MariaDB keeps a part of the text as it is, or spaces it but leaves its keys in their order. */
static CallStatus apply_mysql_part(Call *call) {
    const Document *part = part_argument(call, 1);
    if (part && g_strcmp0(document_write(call->arena, part, LAYOUT_NORMAL),
                          document_write(call->arena, part, LAYOUT_WRITTEN)) != 0)
        call_unsure(call, N_("MySQL and MariaDB write this JSON in different ways"));
    return yield_document(call, part);
}

static CallStatus apply_unquote(Call *call) {
    const Document *document = plain_argument(call, 0);
    return document->kind == DOCUMENT_STRING ? yield_written(call, document->text)
                                             : yield(call, call->args[0]);
}

/* MySQL calls a large number unsigned. */
static CallStatus apply_mysql_type(Call *call) {
    static const char *const NAMES[] = {"NULL", "BOOLEAN", "INTEGER", "STRING", "ARRAY", "OBJECT"};
    const Document *document = plain_argument(call, 0);
    bool is_number = document->kind == DOCUMENT_NUMBER;
    if (is_number && (strlen(document->text) > 9 || !type_is_document(call->types)))
        call_unsure(call, N_("versions name the type of this number in different ways"));
    return yield(
        call,
        value_text(is_number && strchr(document->text, '.') ? "DOUBLE" : NAMES[document->kind]));
}

static bool contains(Call *call, const Document *whole, const Document *part) {
    if (whole->kind == DOCUMENT_ARRAY &&
        (LIST_ANY(entry, whole->entries, entry->value->kind == DOCUMENT_ARRAY) ||
         LIST_ANY(entry, part->entries, !entry->key && entry->value->kind == DOCUMENT_ARRAY)))
        call_unsure(call, N_("versions differ on what an array of arrays contains"));
    if (whole->kind == DOCUMENT_ARRAY && part->kind != DOCUMENT_ARRAY)
        return LIST_ANY(entry, whole->entries, contains(call, entry->value, part));
    if (whole->kind != part->kind || document_is_scalar(part))
        return document_scalars_equal(call->arena, whole, part);
    LIST_FOREACH (sought, part->entries) {
        const Document *value = sought->key ? document_find(whole, sought->key->text) : whole;
        if (!value || !contains(call, value, sought->value))
            return false;
    }
    return true;
}

/* (document, part[, path]) */
static CallStatus apply_contains(Call *call) {
    const Document *whole = part_argument(call, 2), *part = plain_argument(call, 1);
    return whole ? yield(call, value_integer(contains(call, whole, part)))
                 : call_unsure(call, N_("versions differ on what a missing part contains"));
}

/* Text that is no JSON makes each of them fail. */
#define READS(name, dialect, least, most, prototype, operation, ...) \
    TYPED(name, dialect, least, most, prototype, PARTIAL_FALLIBLE, operation, __VA_ARGS__)
#define EACH(name, prototype, operation, column) \
    TYPED(name, SQLITE, 2, 2, prototype, PARTIAL, operation, check_typed, apply_each, column)

static const Function FUNCTIONS[] = {
    READS("json_extract", SQLITE, 2, 2, "wt:Q", OPERATION_PATH, check_path, apply_value),
    READS("op ->>", SQLITE, 2, 2, "wx:a", OPERATION_PATH, check_arrow, apply_value, ANY_PATH),
    READS("op ->", SQLITE, 2, 2, "wx:J", OPERATION_PATH, check_arrow, apply_part, ANY_PATH),
    READS("json", SQLITE, 1, 1, "w:J", OPERATION_DOCUMENT, check_typed, apply_part),
    READS("json_type", SQLITE, 1, 2, "wt:t", OPERATION_PATH, check_path, apply_sqlite_type),
    READS("json_array_length", SQLITE, 1, 2, "wt:l", OPERATION_PATH, check_path,
          apply_array_length),
    READS("op count of entries", SQLITE, 1, 1, "w:l", OPERATION_DOCUMENT, check_typed,
          apply_length),
    EACH("op key of entry", "wl:a", OPERATION_DOCUMENT, EACH_KEY),
    EACH("op entry", "wl:Q", OPERATION_ENTRY, EACH_VALUE),
    EACH("op type of entry", "wl:t", OPERATION_DOCUMENT, EACH_TYPE),
    EACH("op entry as atom", "wl:a", OPERATION_ENTRY, EACH_ATOM),
    TYPED("json_valid", SQLITE | MYSQL, 1, 1, "w:l", SEES_NULL, OPERATION_DOCUMENT, check_typed,
          apply_valid),
    READS("json_extract", MYSQL, 2, 2, "wt:M", OPERATION_PATH, check_path, apply_mysql_part),
    READS("json_unquote", MYSQL, 1, 1, "M:u", OPERATION_DOCUMENT, check_typed, apply_unquote),
    READS("json_length", MYSQL, 1, 2, "wt:l", OPERATION_PATH, check_path, apply_length),
    READS("json_type", MYSQL, 1, 1, "w:u", OPERATION_DOCUMENT, check_typed, apply_mysql_type),
    READS("json_contains", MYSQL, 2, 3, "wwt:l", OPERATION_CONTAINS, check_contains,
          apply_contains),
};

FUNCTION_TABLE(JSON_PATH_TABLE, FUNCTIONS);
