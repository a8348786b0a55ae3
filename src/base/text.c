#include "base/text.h"

char *text_valid(Arena *arena, const char *bytes, gssize size) {
    return arena_take(arena, g_utf8_make_valid(bytes, size));
}

char *text_printable(Arena *arena, const char *text, const char *newline) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
        gunichar letter = g_utf8_get_char(p);
        if (letter == '\n' && newline)
            g_string_append(out, newline);
        else if (g_unichar_iscntrl(letter) || letter == 0xFFFE || letter == 0xFFFF)
            g_string_append_printf(out, letter > 0xFF ? "\\u%04x" : "\\x%02x", letter);
        else
            g_string_append_unichar(out, letter);
    }
    return arena_strdup(arena, out->str);
}

const char *counted(Arena *arena, int64_t count, const char *noun) {
    return arena_printf(arena, "%" G_GINT64_FORMAT " %s%s", count, noun,
                        count == 1                    ? ""
                        : g_str_has_suffix(noun, "s") ? "es"
                                                      : "s");
}
