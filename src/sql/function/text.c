/* Functions that measure, join and respell text. */
#include "base/language.h"
#include "sql/function/builtin.h"

#include <inttypes.h>

/* Measuring */

static SignatureStatus check_length(Signature *signature) {
    SignatureStatus status = check_integer_of_texts(signature);
    return signature->types[0] == TYPE_BLOB && signature->dialect->typing == TYPING_AFFINITY
               ? SIGNATURE_VALID
               : status;
}

static CallStatus apply_byte_length(Call *call) {
    /* PostgreSQL counts a CHAR's padding in its bytes, but not in its bits. */
    bool is_stripped = call->variant > 1 && call->types[0].padded;
    size_t length =
        is_stripped ? strlen(text_argument(call, 0)) : (size_t)bytes_argument(call).length;
    return yield_integer(call, (Wide)length * call->variant);
}

static CallStatus apply_length(Call *call) {
    if (call->args[0].kind == VALUE_BLOB)
        return yield_integer(call, call->args[0].length);
    return yield_integer(call, g_utf8_strlen(text_argument(call, 0), -1));
}

static CallStatus apply_code_point(Call *call) {
    const char *text = text_argument(call, 0);
    if (*text == '\0' && dialect_has(call->dialect, CODE_OF_EMPTY_TEXT_IS_NULL))
        return yield(call, value_null());
    return yield_integer(call, dialect_has(call->dialect, CODE_IS_FIRST_BYTE)
                                   ? (guchar)*text
                                   : g_utf8_get_char(text));
}

static CallStatus apply_compare(Call *call) {
    Value a = value_text(text_argument(call, 0)), b = value_text(text_argument(call, 1));
    return yield_integer(call, value_compare(a, b, call_collation(call)));
}

/* Joining */

static SignatureStatus check_join(Signature *signature) {
    return signature_expect(signature, "a", TYPE_TEXT);
}

static SignatureStatus check_join_operator(Signature *signature) {
    SignatureStatus status = check_join(signature);
    if (signature->dialect->typing != TYPING_STRICT ||
        ARRAY_ANY(type, signature->types, signature->count,
                  *type == TYPE_TEXT || *type == TYPE_NULL))
        return status;
    return MAX(status, SIGNATURE_INVALID);
}

static SignatureStatus check_join_with(Signature *signature) {
    return signature_expect(signature, "ta", TYPE_TEXT);
}

static CallStatus apply_join_operator(Call *call) {
    const char *a = text_argument(call, 0), *b = text_argument(call, 1);
    if (call_overruns(call, strlen(a) + strlen(b)))
        return call->status;
    return yield(call, value_text(arena_printf(call->arena, "%s%s", a, b)));
}

/* Joins the arguments from `first` on, without the NULLs. */
static CallStatus yield_joined(Call *call, int first, const char *separator) {
    g_autoptr(GString) out = g_string_new(NULL);
    const char *before = "";
    for (int i = first; i < call->count; i++) {
        if (value_is_null(call->args[i]))
            continue;
        const char *part = padded_argument(call, i);
        if (dialect_has(call->dialect, JOINING_EMPTY_TEXT_VARIES) && *part == '\0' &&
            *separator != '\0')
            return call_unsure(call, N_("versions differ on whether empty text is joined"));
        g_string_append(out, before);
        /* PostgreSQL joins a boolean as it prints it, not as it casts it. */
        bool is_initial =
            dialect_has(call->dialect, BOOLEAN_IS_NO_NUMBER) && call->types[i].kind == TYPE_BOOLEAN;
        g_string_append_len(out, part, is_initial ? 1 : -1);
        before = separator;
    }
    return yield_string(call, out);
}

static CallStatus apply_join(Call *call) {
    return yield_joined(call, 0, "");
}

static CallStatus apply_join_with(Call *call) {
    if (value_is_null(call->args[0]))
        return yield(call, value_null());
    return yield_joined(call, 1, text_argument(call, 0));
}

static SignatureStatus check_text_and_count(Signature *signature) {
    return signature_expect(signature, "tit", TYPE_TEXT);
}

static CallStatus yield_repeated(Call *call, const char *text, int64_t count) {
    if (MAX((int64_t)strlen(text), 1) * count > LONGEST_TEXT)
        return call_unsure(call, N_("a text is too long"));
    g_autoptr(GString) out = g_string_new(NULL);
    for (int64_t i = 0; i < count; i++)
        g_string_append(out, text);
    return yield_string(call, out);
}

static CallStatus apply_repeat(Call *call) {
    return yield_repeated(call, text_argument(call, 0), count_argument(call, 1));
}

static SignatureStatus check_text_of_integers(Signature *signature) {
    return signature_expect(signature, "i", TYPE_TEXT);
}

static CallStatus apply_space(Call *call) {
    return yield_repeated(call, " ", count_argument(call, 0));
}

enum { PAD_LEFT, PAD_RIGHT };

static CallStatus apply_pad(Call *call) {
    const char *text = text_argument(call, 0);
    const char *filler = call->count > 2 ? text_argument(call, 2) : " ";
    int64_t width = count_argument(call, 1), length = g_utf8_strlen(text, -1);
    if (dialect_has(call->dialect, PADDING_MAY_BE_NULL) && width < 0)
        return yield(call, value_null());
    bool is_odd = *filler == '\0' || (call->types[0].kind != TYPE_TEXT && !g_str_is_ascii(filler));
    if (width > LONGEST_TEXT || (dialect_has(call->dialect, PADDING_MAY_BE_NULL) && is_odd))
        return call_unsure(call, N_("versions pad this text in different ways"));
    if (width <= length)
        return yield_bytes(call, text,
                           (size_t)(g_utf8_offset_to_pointer(text, MAX(width, 0)) - text));
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = filler; length < width && *filler != '\0'; length++) {
        g_string_append_unichar(out, g_utf8_get_char(at));
        at = *g_utf8_next_char(at) != '\0' ? g_utf8_next_char(at) : filler;
    }
    return yield_string(call, g_string_insert(out, call->variant == PAD_LEFT ? -1 : 0, text));
}

/* Respelling */

typedef enum { CASE_LOWER, CASE_UPPER, CASE_TITLE } LetterCase;

static bool has_letter_beyond_ascii(const char *text, bool cased_only) {
    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        if (letter >= 0x80 && (!cased_only || g_unichar_isupper(letter) ||
                               g_unichar_islower(letter) || g_unichar_istitle(letter)))
            return true;
    }
    return false;
}

static CallStatus apply_case(Call *call) {
    char *text = arena_strdup(call->arena, text_argument(call, 0));
    if (dialect_has(call->dialect, CASE_FOLLOWS_LOCALE) &&
        has_letter_beyond_ascii(text, call->variant != CASE_TITLE))
        return call_unsure(call, N_("the case of letters beyond ASCII depends on the locale"));
    for (char *at = text; *at != '\0'; at++) {
        bool starts_word = at == text || !g_ascii_isalnum(at[-1]);
        bool upper = call->variant == CASE_UPPER || (call->variant == CASE_TITLE && starts_word);
        *at = upper ? g_ascii_toupper(*at) : g_ascii_tolower(*at);
    }
    return yield(call, value_text(text));
}

static CallStatus apply_reverse(Call *call) {
    g_autofree char *reversed = g_utf8_strreverse(text_argument(call, 0), -1);
    return yield_bytes(call, reversed, strlen(reversed));
}

static CallStatus apply_replace(Call *call) {
    const char *text = text_argument(call, 0);
    const char *old = text_argument(call, 1), *new = text_argument(call, 2);
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *found;
         *old != '\0' && !call_overruns(call, out->len) && (found = strstr(text, old));
         text = found + strlen(old))
        g_string_append(g_string_append_len(out, text, found - text), new);
    return yield_string(call, g_string_append(out, text));
}

/* With nothing to look for, SQLite ignores the third argument, and once kept the first's type. */
static SignatureStatus check_sqlite_replace(Signature *signature) {
    const char *old = signature_text(signature, 1);
    bool is_text = type_is_text(signature->types[0]) || (old && *old != '\0');
    return signature_expect(signature, "t", is_text ? TYPE_TEXT : TYPE_ANY);
}

static CallStatus apply_sqlite_replace(Call *call) {
    if (value_is_null(call->args[0]) || value_is_null(call->args[1]))
        return yield(call, value_null());
    if (*text_argument(call, 1) != '\0')
        return value_is_null(call->args[2]) ? yield(call, value_null()) : apply_replace(call);
    if (call->args[0].kind != VALUE_TEXT)
        return call_unsure(call, N_("versions differ on the type of what is not replaced"));
    return yield(call, call->args[0]);
}

static CallStatus apply_translate(Call *call) {
    const char *old = text_argument(call, 1), *new = text_argument(call, 2);
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = text_argument(call, 0); *at != '\0'; at = g_utf8_next_char(at)) {
        const char *found = g_utf8_strchr(old, -1, g_utf8_get_char(at));
        glong index = found ? g_utf8_pointer_to_offset(old, found) : 0;
        if (!found)
            g_string_append_unichar(out, g_utf8_get_char(at));
        else if (index < g_utf8_strlen(new, -1))
            g_string_append_unichar(out, g_utf8_get_char(g_utf8_offset_to_pointer(new, index)));
    }
    return yield_string(call, out);
}

static CallStatus apply_characters(Call *call) {
    g_autoptr(GString) out = g_string_new(NULL);
    for (int i = 0; i < call->count; i++) {
        int64_t code = value_is_null(call->args[i]) ? 0 : count_argument(call, i);
        if (code <= 0 || !g_unichar_validate((gunichar)code))
            return call_unsure(call, N_("a number is not that of a character"));
        g_string_append_unichar(out, (gunichar)code);
    }
    return yield_string(call, out);
}

static SignatureStatus check_hex(Signature *signature) {
    signature->result = TYPE_TEXT;
    return signature->types[0] == TYPE_OPAQUE ? SIGNATURE_UNMODELLED : SIGNATURE_VALID;
}

static CallStatus apply_hex(Call *call) {
    g_autoptr(GString) out = g_string_new(NULL);
    if (dialect_has(call->dialect, HEX_OF_NUMBERS) && value_is_number(call->args[0])) {
        if (call->args[0].kind != VALUE_INTEGER)
            return call_unsure(call, N_("a fraction is written in hexadecimal"));
        g_string_printf(out, "%" PRIX64, (uint64_t)call->args[0].integer);
    } else if (!value_is_null(call->args[0])) {
        Value bytes = bytes_argument(call);
        for (int i = 0; i < bytes.length; i++)
            g_string_append_printf(out, "%02X", (guchar)bytes.bytes[i]);
    }
    return yield_string(call, out);
}

static CallStatus apply_md5(Call *call) {
    g_autofree char *sum =
        g_compute_checksum_for_string(G_CHECKSUM_MD5, text_argument(call, 0), -1);
    return yield_bytes(call, sum, strlen(sum));
}

#define TEXT(name, dialects, least, most, nulls, ...) \
    { name, dialects, least, most, nulls, OPERATION_OTHER, __VA_ARGS__ }

static const Function FUNCTIONS[] = {
    TEXT("length", SQLITE | POSTGRES, 1, 1, TOTAL, check_length, apply_length),
    TEXT("char_length", SERVERS, 1, 1, TOTAL, check_length, apply_length),
    TEXT("character_length", SERVERS, 1, 1, TOTAL, check_length, apply_length),
    TEXT("length", MYSQL, 1, 1, TOTAL, check_length, apply_byte_length, 1),
    TEXT("octet_length", ANY_DIALECT, 1, 1, TOTAL, check_length, apply_byte_length, 1),
    TEXT("bit_length", SERVERS, 1, 1, TOTAL, check_length, apply_byte_length, 8),
    TEXT("unicode", SQLITE, 1, 1, PARTIAL, check_integer_of_texts, apply_code_point),
    TEXT("ascii", SERVERS, 1, 1, TOTAL, check_integer_of_texts, apply_code_point),
    TEXT("strcmp", MYSQL, 2, 2, TOTAL, check_integer_of_texts, apply_compare),

    TEXT("||", SQLITE | POSTGRES, 2, 2, TOTAL, check_join_operator, apply_join_operator),
    TEXT("concat", SQLITE | POSTGRES, 1, MANY, SEES_NULL, check_join, apply_join),
    TEXT("concat", MYSQL, 1, MANY, TOTAL, check_join, apply_join),
    TEXT("concat_ws", ANY_DIALECT, 2, MANY, SEES_NULL, check_join_with, apply_join_with),
    /* MySQL makes NULL of a text that is too long for a packet. */
    TEXT("repeat", POSTGRES, 2, 2, TOTAL, check_text_and_count, apply_repeat),
    TEXT("repeat", MYSQL, 2, 2, PARTIAL, check_text_and_count, apply_repeat),
    TEXT("space", MYSQL, 1, 1, PARTIAL, check_text_of_integers, apply_space),
    TEXT("lpad", POSTGRES, 2, 3, TOTAL, check_text_and_count, apply_pad, PAD_LEFT),
    TEXT("rpad", POSTGRES, 2, 3, TOTAL, check_text_and_count, apply_pad, PAD_RIGHT),
    TEXT("lpad", MYSQL, 2, 3, PARTIAL, check_text_and_count, apply_pad, PAD_LEFT),
    TEXT("rpad", MYSQL, 2, 3, PARTIAL, check_text_and_count, apply_pad, PAD_RIGHT),

    TEXT("lower", ANY_DIALECT, 1, 1, TOTAL, check_text_of_texts, apply_case, CASE_LOWER),
    TEXT("upper", ANY_DIALECT, 1, 1, TOTAL, check_text_of_texts, apply_case, CASE_UPPER),
    TEXT("lcase", MYSQL, 1, 1, TOTAL, check_text_of_texts, apply_case, CASE_LOWER),
    TEXT("ucase", MYSQL, 1, 1, TOTAL, check_text_of_texts, apply_case, CASE_UPPER),
    TEXT("initcap", POSTGRES, 1, 1, TOTAL, check_text_of_texts, apply_case, CASE_TITLE),
    TEXT("reverse", SERVERS, 1, 1, TOTAL, check_text_of_texts, apply_reverse),
    TEXT("replace", SQLITE, 3, 3, SEES_NULL, check_sqlite_replace, apply_sqlite_replace),
    TEXT("replace", SERVERS, 3, 3, TOTAL, check_text_of_texts, apply_replace),
    TEXT("translate", POSTGRES, 3, 3, TOTAL, check_text_of_texts, apply_translate),
    TEXT("char", SQLITE, 0, MANY, SEES_NULL, check_text_of_integers, apply_characters),
    TEXT("chr", POSTGRES, 1, 1, FALLIBLE, check_text_of_integers, apply_characters),
    TEXT("hex", SQLITE, 1, 1, SEES_NULL, check_hex, apply_hex),
    TEXT("hex", MYSQL, 1, 1, TOTAL, check_hex, apply_hex),
    TEXT("md5", SERVERS, 1, 1, TOTAL, check_text_of_texts, apply_md5),
};

FUNCTION_TABLE(TEXT_TABLE, FUNCTIONS);
