#include "diagnose/dataset/accent.h"

#include "base/source.h"

int accent_find_loose(const char *text) {
    enum { FIRST_COMBINING_MARK = 0x300 };
    gunichar previous = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar letter = *at & 0x80 ? g_utf8_get_char(at) : (gunichar)*at;
        if (letter >= FIRST_COMBINING_MARK && g_unichar_compose(previous, letter, &(gunichar){0}))
            return (int)(at - text);
        previous = letter;
    }
    return -1;
}

const Source *accent_compose(Arena *arena, const Source *source) {
    if (accent_find_loose(source->text) < 0)
        return source;
    char *text = g_utf8_normalize(source->text, source->length, G_NORMALIZE_NFC);
    return source_from_text(arena, source->name, arena_take(arena, text));
}
