/* Functions that find or cut out a part of a text. Positions count characters from 1. */
#include "base/language.h"
#include "sql/function/builtin.h"

static int64_t length_of(const char *text) {
    return g_utf8_strlen(text, -1);
}

static CallStatus yield_between(Call *call, const char *start, const char *end) {
    return yield_bytes(call, start, (size_t)(end - start));
}

/* The characters from position `from` up to but without `to`, as far as there are any. */
static CallStatus yield_slice(Call *call, const char *text, int64_t from, int64_t to) {
    int64_t end = length_of(text) + 1;
    from = CLAMP(from, 1, end);
    to = CLAMP(to, from, end);
    const char *start = g_utf8_offset_to_pointer(text, from - 1);
    return yield_between(call, start, g_utf8_offset_to_pointer(start, to - from));
}

static SignatureStatus check_slice(Signature *signature) {
    /* A part of a blob is a blob. */
    return signature_expect(signature, "ti",
                            signature->types[0] == TYPE_ANY ? TYPE_ANY : TYPE_TEXT);
}

/* Given text for a position, PostgreSQL takes it for a regular expression. */
static SignatureStatus check_postgres_substring(Signature *signature) {
    SignatureStatus status = check_slice(signature);
    return signature->types[1] == TYPE_TEXT ? SIGNATURE_UNMODELLED : status;
}

static int64_t optional_count(Call *call, int index) {
    return call->count > index ? count_argument(call, index) : INT32_MAX;
}

/* A negative position counts from the end, and a negative count reaches back. */
static CallStatus apply_sqlite_substring(Call *call) {
    const char *text = text_argument(call, 0);
    int64_t from = count_argument(call, 1), count = optional_count(call, 2);
    if (from < 0)
        from += length_of(text) + 1;
    return yield_slice(call, text, MIN(from, from + count), MAX(from, from + count));
}

static CallStatus apply_postgres_substring(Call *call) {
    int64_t from = count_argument(call, 1), count = optional_count(call, 2);
    if (count < 0)
        return call_fails(call, ERROR_BAD_VALUE, N_("a substring has a negative length"));
    return yield_slice(call, text_argument(call, 0), from, from + count);
}

static CallStatus apply_mysql_substring(Call *call) {
    const char *text = text_argument(call, 0);
    int64_t from = count_argument(call, 1), count = optional_count(call, 2);
    if (from < 0)
        from += length_of(text) + 1;
    return yield_slice(call, text, from, from > 0 ? from + count : from);
}

/* In PostgreSQL, a negative count says how many characters to leave out. */
static int64_t kept_count(Call *call, const char *text) {
    int64_t count = count_argument(call, 1);
    return count < 0 && dialect_has(call->dialect, NEGATIVE_COUNT_FROM_OTHER_END)
               ? length_of(text) + count
               : count;
}

static CallStatus apply_left(Call *call) {
    const char *text = text_argument(call, 0);
    return yield_slice(call, text, 1, 1 + kept_count(call, text));
}

static CallStatus apply_right(Call *call) {
    const char *text = text_argument(call, 0);
    return yield_slice(call, text, length_of(text) + 1 - kept_count(call, text), INT32_MAX);
}

/* Trimming. The variant says which ends. */

enum { TRIM_LEADING = 1, TRIM_TRAILING = 2, TRIM_BOTH = TRIM_LEADING | TRIM_TRAILING };

static CallStatus trim_characters(Call *call, const char *start, const char *set, int ends) {
    const char *end = start + strlen(start);
    while ((ends & TRIM_LEADING) && start < end && g_utf8_strchr(set, -1, g_utf8_get_char(start)))
        start = g_utf8_next_char(start);
    while ((ends & TRIM_TRAILING) && start < end &&
           g_utf8_strchr(set, -1, g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    return yield_between(call, start, end);
}

static CallStatus trim_copies(Call *call, const char *start, const char *word, int ends) {
    const char *end = start + strlen(start);
    ptrdiff_t size = (ptrdiff_t)strlen(word);
    while ((ends & TRIM_LEADING) && size > 0 && g_str_has_prefix(start, word))
        start += size;
    while ((ends & TRIM_TRAILING) && size > 0 && end - start >= size &&
           memcmp(end - size, word, (size_t)size) == 0)
        end -= size;
    return yield_between(call, start, end);
}

static CallStatus yield_trimmed(Call *call, int first, int ends) {
    const char *text = text_argument(call, first);
    const char *unwanted = call->count > first + 1 ? text_argument(call, first + 1) : " ";
    return dialect_has(call->dialect, TRIM_TAKES_WHOLE_TEXT)
               ? trim_copies(call, text, unwanted, ends)
               : trim_characters(call, text, unwanted, ends);
}

static CallStatus apply_trim(Call *call) {
    return yield_trimmed(call, 0, call->variant);
}

static CallStatus apply_trim_operator(Call *call) {
    const char *ends = text_argument(call, 0);
    return yield_trimmed(call, 1,
                         strcmp(ends, "leading") == 0    ? TRIM_LEADING
                         : strcmp(ends, "trailing") == 0 ? TRIM_TRAILING
                                                         : TRIM_BOTH);
}

/* Searching. The variant says which argument is sought. */

enum { NEEDLE_FIRST, NEEDLE_SECOND };

/* Of the engines' searches, only MySQL's follow the collation. */
static const char *searchable_argument(Call *call, int index) {
    const char *text = text_argument(call, index);
    if (!dialect_has(call->dialect, SEARCH_FOLLOWS_COLLATION) ||
        collation_method(call->collation) == COLLATION_BINARY)
        return text;
    if (!g_str_is_ascii(text) || call->collation >= COLLATION_LANGUAGE ||
        (call->collation & COLLATION_CASE))
        call_unsure(call, N_("versions search such text in different ways"));
    return arena_take(call->arena, g_ascii_strdown(text, -1));
}

static CallStatus apply_position(Call *call) {
    const char *needle = searchable_argument(call, call->variant);
    const char *text = searchable_argument(call, !call->variant);
    int64_t from = call->count > 2 ? count_argument(call, 2) : 1;
    if (call->count > 2 && *needle == '\0')
        return call_unsure(call, N_("versions differ on where empty text is found"));
    if (from < 1 || from > length_of(text) + 1)
        return yield_integer(call, 0);
    const char *found = strstr(g_utf8_offset_to_pointer(text, from - 1), needle);
    return yield_integer(call, found ? g_utf8_pointer_to_offset(text, found) + 1 : 0);
}

static SignatureStatus check_position(Signature *signature) {
    return signature_expect(signature, "tti", TYPE_INTEGER);
}

static SignatureStatus check_starts_with(Signature *signature) {
    return signature_expect(signature, "t", TYPE_BOOLEAN);
}

static CallStatus apply_starts_with(Call *call) {
    return yield_integer(call, g_str_has_prefix(text_argument(call, 0), text_argument(call, 1)));
}

/* Splitting */

static SignatureStatus check_split(Signature *signature) {
    return signature_expect(signature, "tti", TYPE_TEXT);
}

/* Where each field starts, and then where one more would. */
static IntList field_starts(Arena *arena, const char *text, const char *delimiter) {
    int size = (int)strlen(delimiter);
    IntList starts = {0};
    LIST_PUSH(arena, &starts, 0);
    for (const char *at = text; size > 0 && (at = strstr(at, delimiter)); at += size)
        LIST_PUSH(arena, &starts, (int)(at - text) + size);
    LIST_PUSH(arena, &starts, (int)strlen(text) + size);
    return starts;
}

static CallStatus apply_split_part(Call *call) {
    const char *text = text_argument(call, 0), *delimiter = text_argument(call, 1);
    int64_t field = count_argument(call, 2);
    if (field == 0)
        return call_fails(call, ERROR_BAD_VALUE, N_("fields count from 1"));
    IntList starts = field_starts(call->arena, text, delimiter);
    if (field < 0)
        field += starts.count;
    if (field < 1 || field >= starts.count)
        return yield(call, value_text(""));
    return yield_between(call, text + starts.items[field - 1],
                         text + starts.items[field] - strlen(delimiter));
}

static bool can_overlap_itself(const char *word) {
    for (const char *tail = word + 1; *tail != '\0'; tail++)
        if (g_str_has_prefix(word, tail))
            return true;
    return false;
}

static CallStatus apply_substring_index(Call *call) {
    const char *text = text_argument(call, 0), *delimiter = text_argument(call, 1);
    int64_t count = count_argument(call, 2);
    if (count == 0 || *delimiter == '\0')
        return yield(call, value_text(""));
    if (count < 0 && can_overlap_itself(delimiter))
        return call_unsure(call, N_("the way to search from the end depends on the character set"));
    IntList starts = field_starts(call->arena, text, delimiter);
    int last = starts.count - 1;
    if (count < 0)
        return yield(call, value_text(text + starts.items[MAX(last + count, 0)]));
    return yield_between(call, text, text + starts.items[MIN(count, last)] - strlen(delimiter));
}

#define PART(name, dialects, least, most, ...) \
    { name, dialects, least, most, TOTAL, OPERATION_OTHER, __VA_ARGS__ }
#define FALLIBLE_PART(name, least, most, ...) \
    { name, POSTGRES, least, most, FALLIBLE, OPERATION_OTHER, __VA_ARGS__ }

static const Function FUNCTIONS[] = {
    PART("substr", SQLITE, 2, 3, check_slice, apply_sqlite_substring),
    PART("substring", SQLITE, 2, 3, check_slice, apply_sqlite_substring),
    FALLIBLE_PART("substr", 2, 3, check_slice, apply_postgres_substring),
    FALLIBLE_PART("substring", 2, 3, check_postgres_substring, apply_postgres_substring),
    PART("substr", MYSQL, 2, 3, check_slice, apply_mysql_substring),
    PART("substring", MYSQL, 2, 3, check_slice, apply_mysql_substring),
    PART("mid", MYSQL, 2, 3, check_slice, apply_mysql_substring),
    PART("left", SERVERS, 2, 2, check_slice, apply_left),
    PART("right", SERVERS, 2, 2, check_slice, apply_right),

    PART("op trim", SERVERS, 2, 3, check_text_of_texts, apply_trim_operator),
    PART("trim", SQLITE | POSTGRES, 1, 2, check_text_of_texts, apply_trim, TRIM_BOTH),
    PART("btrim", POSTGRES, 1, 2, check_text_of_texts, apply_trim, TRIM_BOTH),
    PART("ltrim", SQLITE | POSTGRES, 1, 2, check_text_of_texts, apply_trim, TRIM_LEADING),
    PART("rtrim", SQLITE | POSTGRES, 1, 2, check_text_of_texts, apply_trim, TRIM_TRAILING),
    PART("trim", MYSQL, 1, 1, check_text_of_texts, apply_trim, TRIM_BOTH),
    PART("ltrim", MYSQL, 1, 1, check_text_of_texts, apply_trim, TRIM_LEADING),
    PART("rtrim", MYSQL, 1, 1, check_text_of_texts, apply_trim, TRIM_TRAILING),

    PART("instr", SQLITE | MYSQL, 2, 2, check_position, apply_position, NEEDLE_SECOND),
    PART("strpos", POSTGRES, 2, 2, check_position, apply_position, NEEDLE_SECOND),
    PART("position", SERVERS, 2, 2, check_position, apply_position, NEEDLE_FIRST),
    PART("locate", MYSQL, 2, 3, check_position, apply_position, NEEDLE_FIRST),
    PART("starts_with", POSTGRES, 2, 2, check_starts_with, apply_starts_with),

    FALLIBLE_PART("split_part", 3, 3, check_split, apply_split_part),
    PART("substring_index", MYSQL, 3, 3, check_split, apply_substring_index),
};

FUNCTION_TABLE(SUBSTRING_TABLE, FUNCTIONS);
